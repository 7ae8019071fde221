"""Runs a gensim script or tool, unedited, on w2v_c."""

import os
import runpy
import sys

from ._compat.patch import patch_gensim

_USAGE = """usage: python -m w2v_c.run script.py [arguments ...]
       python -m w2v_c.run -m module [arguments ...]

Runs the script or module as Python would, with gensim's import paths leading to w2v_c."""


def _main(arguments: list[str]) -> int | str:
    match arguments:
        case ["-h" | "--help"]:
            print(_USAGE)
        case ["-m", module, *_]:
            patch_gensim()
            if module.partition(".")[0] == "gensim":  # an alias has no code of its own to run
                module = "w2v_c" + module.removeprefix("gensim")
            sys.argv = arguments[1:]
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case [script, *_] if not script.startswith("-"):
            if not os.path.exists(script):
                return f"w2v_c.run: there is no file {script}"
            if not sys.flags.safe_path:
                sys.path[0] = os.path.dirname(os.path.realpath(script))
            patch_gensim()
            sys.argv = arguments
            runpy.run_path(script, run_name="__main__")
        case _:
            print(_USAGE, file=sys.stderr)
            return 2
    return 0


if __name__ == "__main__":
    sys.exit(_main(sys.argv[1:]))
