"""`python -m w2v_c.downloader`: describe or download the catalogue's corpora and models."""

import json
from argparse import ArgumentParser
from collections.abc import Sequence

from . import info, load


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command with `arguments`, by default those of the command line."""
    parser = ArgumentParser(description="Describe or download corpora and models.")
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("-d", "--download", metavar="NAME", help="download it, and print its path")
    action.add_argument(
        "-i", "--info", metavar="NAME", nargs="?", const="", help="describe it, or everything; `name` lists the names"
    )
    options = parser.parse_args(arguments)
    try:
        if options.download is not None:
            print(load(options.download, return_path=True))
        else:
            print(json.dumps(info(name_only=True) if options.info == "name" else info(options.info or None), indent=4))
    except (ImportError, OSError, ValueError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
