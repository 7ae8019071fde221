"""Runs a gensim script or tool, unedited, on w2v_c."""

import io
import os
import pkgutil
import runpy
import sys
from types import ModuleType

from ._compat.patch import patch_gensim

_USAGE = """usage: python -m w2v_c.run script.py [arguments ...]
       python -m w2v_c.run -m module [arguments ...]

Runs the script or module as Python would, with gensim's import paths leading to w2v_c."""


def _new_main() -> ModuleType:
    """`runpy`'s public functions lend theirs only for the call, but exit handlers and threads outlast it."""
    main = sys.modules["__main__"] = ModuleType("__main__")
    return main


def _run_module(name: str, sets_argv: bool = True) -> None:
    _new_main()
    runpy._run_module_as_main(name, sets_argv)  # type: ignore[attr-defined]  # what `python -m` itself calls


def _run_script(path: str) -> None:
    is_folder_or_zip = pkgutil.get_importer(path) is not None
    if not sys.flags.safe_path:
        sys.path[0] = os.path.dirname(os.path.realpath(path))
    if is_folder_or_zip:
        sys.path[: 0 if sys.flags.safe_path else 1] = [path]
    patch_gensim()
    if is_folder_or_zip:
        _run_module("__main__", sets_argv=False)
        return
    with io.open_code(path) as file:
        source = file.read()
    main = _new_main()
    main.__file__ = path
    exec(pkgutil.read_code(io.BytesIO(source)) or compile(source, path, "exec"), vars(main))


def _main(arguments: list[str]) -> int | str:
    match arguments:
        case ["-h" | "--help"]:
            print(_USAGE)
        case ["-m", module, *_]:
            patch_gensim()
            if module.partition(".")[0] == "gensim":  # an alias has no code of its own to run
                module = "w2v_c" + module.removeprefix("gensim")
            sys.argv = arguments[1:]
            _run_module(module)
        case [script, *_] if not script.startswith("-"):
            if not os.path.exists(script):
                return f"w2v_c.run: there is no file {script}"
            sys.argv = arguments
            _run_script(os.path.abspath(script))
        case _:
            print(_USAGE, file=sys.stderr)
            return 2
    return 0


if __name__ == "__main__":
    sys.exit(_main(sys.argv[1:]))
