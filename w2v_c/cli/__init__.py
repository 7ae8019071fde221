"""The `w2v` command. A subcommand imports the library only when it runs, so that `--help` is quick."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from pickle import UnpicklingError
from typing import Any, NoReturn

from .. import __version__
lazy from .._kernels import resolve_kernel
lazy from .._support.signatures import WrongFormatError
lazy from ._common import describe, in_flags

COMMANDS = (
    "train",
    "phrases",
    "similar",
    "analogy",
    "evaluate",
    "convert",
    "cluster",
    "plot",
    "index",
    "search",
    "demo",
)
_EXAMPLES = """examples:
  w2v demo
  w2v train texts/ --lower --tokenize --output vectors.txt
  w2v similar vectors.txt paris
  w2v train --help
"""
_MISTAKES = (
    OSError,
    ValueError,
    TypeError,
    LookupError,
    EOFError,
    RuntimeError,
    ImportError,
    MemoryError,
    UnpicklingError,
)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options, allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _parsers() -> tuple[_Parser, dict[str, _Parser]]:
    parser = _Parser(prog="w2v", description="Train and explore word vectors, and search documents.", epilog=_EXAMPLES)
    parser.add_argument("--version", action="store_true", help="print the version and the kernel in use")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f".{name}", __name__)
        summary = (module.__doc__ or "").strip()
        command = subparsers.add_parser(name, help=summary, description=summary, epilog="examples:" + module.EXAMPLES)
        module.add_arguments(command)
        command.set_defaults(run=module.run, command=name)
    return parser, subparsers.choices


def _explain(error: BaseException, options: argparse.Namespace) -> str:
    if isinstance(error, WrongFormatError):
        return f"{error.file_name} is {describe(error.found)}"
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    text = str(error.args[0] if isinstance(error, KeyError) else error)
    if isinstance(error, UnicodeDecodeError):
        can_skip = "unicode_errors" in options and "vectors" not in options
        text = error.reason + ", or skip bad bytes with --unicode-errors ignore" * can_skip
    return in_flags(" ".join(text.split())) or type(error).__name__


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, by default this process's, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for letters that the console's encoding lacks
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    parser, commands = _parsers()
    if arguments and arguments[0] in commands:
        options = commands[arguments[0]].parse_intermixed_args(arguments[1:])
    elif parser.parse_args(arguments).version:
        print(f"w2v_c {__version__}, kernel {resolve_kernel('auto')}")
        return 0
    else:
        parser.print_help()
        return 2
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: print(f"w2v {options.command}: {message}", file=sys.stderr)
        try:
            status = options.run(options) or 0
            sys.stdout.flush()
            return status
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit would flush it again
            return 141
        except KeyboardInterrupt:
            return 130
        except _MISTAKES as error:
            print(f"w2v {options.command}: {_explain(error, options)}", file=sys.stderr)
            return 1
