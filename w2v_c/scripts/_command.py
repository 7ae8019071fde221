"""The command line that the converters share."""

from argparse import ArgumentParser
from collections.abc import Callable


def converter_parser(description: str, source: str, target: str) -> ArgumentParser:
    """Return a parser with `--input` and `--output`, which `source` and `target` describe."""
    parser = ArgumentParser(description=description)
    parser.add_argument("-i", "--input", required=True, help=source)
    parser.add_argument("-o", "--output", required=True, help=target)
    return parser


def run(parser: ArgumentParser, convert: Callable[..., object]) -> None:
    """Call `convert` with the input, the output and any other options. A bad file ends with a message."""
    options = vars(parser.parse_args())
    try:
        convert(options.pop("input"), options.pop("output"), **options)
    except (EOFError, ImportError, OSError, ValueError) as error:
        parser.exit(1, f"{error}\n")
