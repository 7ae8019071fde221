"""The names under which our classes and functions are saved, and the migrations of their saved state.

A class is saved under its own name, without its module, so it can move. A function is saved under its
public import path, wherever it is defined.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any
lazy import pkgutil

type State = dict[str, Any]
type Migration = Callable[[State], None]

VERSION = 2  # of the native format

_PACKAGES_WITH_CLASSES = ("models", "corpora", "similarities", "_vectors", "_training")
_MODULES_WITH_FUNCTIONS = ("utils", "matutils", "parsing.preprocessing", "models.phrases", "models.tfidfmodel")

_classes: dict[str, type] = {}
_names: dict[type, str] = {}
_migrations: dict[type, list[tuple[int, Migration]]] = {}


def is_ours(definition: Any) -> bool:
    """Return whether this package defines the class or function."""
    return str(getattr(definition, "__module__", "")).startswith("w2v_c.")


def register(cls: type, name: str) -> None:
    """Save instances of `cls` under `name`."""
    other = _classes.get(name, cls)
    if (other.__module__, other.__qualname__) != (cls.__module__, cls.__qualname__):
        raise TypeError(f"{other.__module__} already saves a class as {name!r}; give this one a saved_as= of its own")
    _classes[name], _names[cls] = cls, name


def saved_name(cls: type) -> str | None:
    """Return the saved name of `cls` or, if it is a user's subclass, of its nearest base of ours; else None."""
    return next((_names[base] for base in cls.__mro__ if base in _names), None)


def find_class(name: str, likely_module: str = "") -> type | None:
    """Return the class that is saved as `name`, importing our modules until one defines it."""
    modules = _modules_with_classes(likely_module)
    while name not in _classes and (module := next(modules, None)):
        with suppress(ImportError):  # it has moved, or needs an extra that is not installed
            import_module(module)
    return _classes.get(name)


def _modules_with_classes(likely_module: str) -> Iterator[str]:
    if likely_module.removeprefix("w2v_c.").partition(".")[0] in _PACKAGES_WITH_CLASSES:
        yield "w2v_c." + likely_module.removeprefix("w2v_c.")
    for package in _PACKAGES_WITH_CLASSES:
        for module in pkgutil.iter_modules(import_module(f"w2v_c.{package}").__path__, f"w2v_c.{package}."):
            yield module.name


def public_module(function: Any) -> str:
    """Return the module from which users import one of our functions."""
    for module in (f"w2v_c.{name}" for name in _MODULES_WITH_FUNCTIONS if "._" in function.__module__):
        if getattr(sys.modules.get(module), function.__qualname__, None) is function:
            return module
    return function.__module__


def migration(cls: type, to_version: int) -> Callable[[Migration], Migration]:
    """Register a function that edits, in place, the state of a `cls` saved before format `to_version`.

    It runs for subclasses too. Pickles and gensim's files that carry no version count as version 1.
    """

    def add(migrate: Migration) -> Migration:
        _migrations.setdefault(cls, []).append((to_version, migrate))
        return migrate

    return add


def upgrade(cls: type, state: State, version: int) -> None:
    """Run the migrations that the state of a `cls` has missed: oldest first, and base classes first."""
    steps = [step for base in reversed(cls.__mro__) for step in _migrations.get(base, ())]
    for to_version, migrate in sorted(steps, key=lambda step: step[0]):
        if version < to_version:
            migrate(state)
