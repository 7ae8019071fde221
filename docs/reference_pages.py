"""Writes the reference's sources: a page for each public module and class, which autodoc fills in."""

import shutil
from importlib import import_module
from inspect import ismodule
from pathlib import Path

from public_api import is_ours, public_members, public_objects

OBJECTS = public_objects()


def parent(path: str) -> str:
    return path.rpartition(".")[0]


MODULES = sorted({parent(path) for path in OBJECTS})


def top_modules() -> list[str]:
    """The modules that are not listed on the page of their package."""
    return [module for module in MODULES if parent(module) == "w2v_c" or parent(module) not in MODULES]


def short_name(module: str, package: str = "w2v_c") -> str:
    return module.removeprefix(f"{package}.")


def directive(name: str, argument: str = "", options: tuple[str, ...] = (), lines: list[str] | None = None) -> str:
    return "\n   ".join([f".. {name}:: {argument}", *options, "", *(lines or [])]) + "\n"


def heading(text: str, rule: str) -> str:
    return f"{text}\n{rule * len(text)}\n"


def class_page(path: str) -> list[str]:
    module, _, name = path.rpartition(".")
    members = ", ".join(name for name, _ in public_members(OBJECTS[path]))
    foreign_bases = ", ".join(base.__name__ for base in OBJECTS[path].__mro__ if not is_ours(base))
    options = (f":members: {members}", f":inherited-members: {foreign_bases}") if members else ()
    return [heading(name, "="), directive("currentmodule", module), directive("autoclass", name, options)]


def module_page(module: str) -> list[str]:
    paths = [path for path in OBJECTS if parent(path) == module]
    classes = [path for path in paths if isinstance(OBJECTS[path], type)]
    names = [short_name(path, module) for path in paths]
    submodules = [each for each in MODULES if parent(each) == module and each not in top_modules()]
    parts = [heading(module, "="), directive("automodule", module)]
    parts.append(directive("autosummary", options=(":signatures: none",), lines=names))
    if others := other_names(module, names):
        parts.append(f"Also in this module: {', '.join(others)}.\n")
    parts.append(directive("toctree", options=(":hidden:",), lines=classes))
    if submodules:
        entries = [f"{short_name(each, module)} <{each}>" for each in submodules]
        parts += ["Its modules hold more:\n", directive("toctree", options=(":maxdepth: 1",), lines=entries)]
    return parts + [directive("autofunction", name) for name in names if f"{module}.{name}" not in classes]


def other_names(module: str, described: list[str]) -> list[str]:
    """The module's constants, and links for what another page describes."""
    paths = {id(value): path for path, value in OBJECTS.items()}
    members = {name: getattr(import_module(module), name) for name in import_module(module).__all__}
    return [
        f":py:obj:`{name} <{paths[id(value)]}>`" if id(value) in paths else f"``{name}``"
        for name, value in members.items()
        if name not in described and not ismodule(value)
    ]


def write_reference(folder: Path) -> None:
    pages = {module: module_page(module) for module in MODULES}
    pages |= {path: class_page(path) for path, value in OBJECTS.items() if isinstance(value, type)}
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, parts in pages.items():
        (folder / f"{name}.rst").write_text("\n".join(parts))
