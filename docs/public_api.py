"""Finds what is public in w2v_c, for the reference pages and for the tests of its docstrings."""

import inspect
import pkgutil
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import w2v_c

OPERATORS = ("__getitem__", "__setitem__", "__contains__", "__iter__", "__call__")


def is_ours(definition: Any) -> bool:
    return str(getattr(definition, "__module__", "")).startswith("w2v_c.")


def public_modules() -> list[str]:
    """The modules that have an `__all__` and no private part in their path, packages before their modules."""
    names = [module.name for module in pkgutil.walk_packages(w2v_c.__path__, "w2v_c.")]
    names = [name for name in names if "._" not in name and not name.startswith("w2v_c.cli")]
    return [name for name in names if hasattr(import_module(name), "__all__")] + ["w2v_c"]


def public_objects() -> dict[str, Any]:
    """Each public class and function once, by the first path that leads to it."""
    paths: dict[Any, str] = {}
    for module in map(import_module, public_modules()):
        for name in module.__all__:
            value = getattr(module, name)
            if callable(value) and is_ours(value) and value.__name__ == name:
                paths.setdefault(value, f"{module.__name__}.{name}")
    return {path: value for value, path in paths.items()}


def public_members(cls: type) -> Iterator[tuple[str, Any]]:
    """The methods and properties that `cls` has from this package, as functions: its own, then those it inherits."""
    for name in dict.fromkeys(name for base in cls.__mro__ for name in vars(base)):
        member = inspect.getattr_static(cls, name)
        function = getattr(member, "fget", None) or getattr(member, "__func__", None) or getattr(member, "func", member)
        if is_ours(function) and inspect.isfunction(function):
            is_documented_operator = name in OPERATORS and function.__doc__
            if is_documented_operator or not name.startswith("_"):
                yield name, function
