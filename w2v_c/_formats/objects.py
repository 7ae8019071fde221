"""Turns a model's attributes into JSON and arrays, and back, without running anything from the file."""

import os
import sys
from collections.abc import Callable, Mapping
from datetime import date, datetime
from importlib import import_module
from types import MethodType, ModuleType
from typing import Any
lazy from uuid import UUID

import numpy as np
lazy from scipy import sparse

from .._support.arrays import split_rows
from . import registry
from .native import Tensors

_PLAIN = {str, int, float, bool, type(None)}
_COLLECTIONS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_HARMLESS_BUILTINS = {f"builtins:{function.__qualname__}": function for function in (hash, list, str.split)}
VERSION_KEY = "_format_version"  # travels with a state to `__setstate__`, which takes it out


class MissingFunction:
    """Stands for a saved function that was not at hand when loading. Only using it is an error."""

    def __init__(self, name: str, attribute: str) -> None:
        self.name, self.attribute = name, attribute

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        raise RuntimeError(
            f"this model's {self.attribute} is the function {self.name}, which was not found when it was loaded; "
            f"import its module first, or pass it: load(path, {self.attribute}=function)"
        )


def name_of_function(function: Any) -> str:
    """Return `module:qualified.name`. A name that cannot be looked up again has angle brackets."""
    if isinstance(function, MissingFunction):
        return function.name
    if isinstance(function, MethodType) or not isinstance(getattr(function, "__self__", None), ModuleType | None):
        return f"{type(function.__self__).__module__}:<a bound {function.__qualname__}>"  # its object is not saved
    if getattr(function, "__objclass__", None) is str:
        return f"builtins:{function.__qualname__}"
    if not (hasattr(function, "__qualname__") and hasattr(function, "__module__")):
        return f"{type(function).__module__}:<a {type(function).__qualname__}>"
    module = registry.public_module(function) if registry.is_ours(function) else function.__module__
    return f"{module}:{function.__qualname__}"


def find_imported(name: str) -> Any:
    """Return what `module:qualified.name` refers to, if that module is already imported and defines it."""
    module, _, path = name.partition(":")
    if name in _HARMLESS_BUILTINS:
        return _HARMLESS_BUILTINS[name]
    if module.startswith("w2v_c.") and "__main__" not in module and path.isidentifier():
        try:
            ours = getattr(import_module(module), path)
        except ImportError, AttributeError:
            return None
        return ours if callable(ours) and registry.is_ours(ours) else None
    found: Any = None if module.partition(".")[0] in sys.stdlib_module_names else sys.modules.get(module)
    for part in path.split("."):
        found = getattr(found, "__dict__", {}).get(part)
    found = found.__func__ if isinstance(found, staticmethod) else found
    return found if callable(found) and name_of_function(found) == name else None


def restore_function(name: str, attribute: str, functions: Mapping[str, Callable[..., Any]]) -> Any:
    """Return the function passed for `attribute`, or else the one called `name`, or else a stand-in."""
    return functions.get(attribute) or find_imported(name) or MissingFunction(name, attribute)


class Describer:
    """Describes values as JSON, and gathers their arrays in `tensors`."""

    def __init__(self) -> None:
        self.tensors: Tensors = {}
        self._names: dict[int, tuple[str, np.ndarray]] = {}

    def state(self, value: object, state: Mapping[str, Any], path: str) -> dict[str, Any]:
        """Describe one of our objects by its `state`."""
        cls = type(value)
        described = {name: self.describe(item, f"{path}.{name}".lstrip(".")) for name, item in state.items()}
        return {"object": registry.saved_name(cls), "subclass": name_of_function(cls), "state": described}

    def describe(self, value: Any, path: str) -> Any:
        """Describe `value`. `path` is the attributes that lead to it, which name its arrays."""
        if type(value) in _PLAIN:
            return value
        if isinstance(value, np.generic) and value.dtype.kind in "biufU":
            return value.item()
        if isinstance(value, np.ndarray):
            return self._array(value, path)
        if registry.saved_name(type(value)):
            return self.state(value, value.__getstate__(), path)
        for name, kind in _COLLECTIONS.items():
            if isinstance(value, kind):
                return {name: self._items(list(value), path)}
        if isinstance(value, Mapping):
            return {"keys": self._items(list(value), path), "values": self._items(list(value.values()), path)}
        if isinstance(value, bytes):
            return {"bytes": value.hex()}
        if isinstance(value, date) and value == value:  # pandas' NaT is no date
            return {"datetime" if isinstance(value, datetime) else "date": value.isoformat()}
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, np.random.RandomState):
            return {"random": self.describe(value.get_state(), path)}
        if hasattr(value, "tocsr"):
            matrix = value if value.format == "csc" else value.tocsr()
            parts = self._items([matrix.data, matrix.indices, matrix.indptr], path)
            return {"sparse": matrix.format, "parts": parts, "shape": list(map(int, matrix.shape))}
        if callable(value):
            return {"function": name_of_function(value)}
        if isinstance(value, UUID):
            return {"uuid": str(value)}
        raise TypeError(f"cannot save {path}, a {type(value).__name__}, in this format; use pickle, or ignore=")

    def _items(self, items: list[Any], path: str) -> list[Any]:
        if set(map(type, items)) <= _PLAIN:
            return items
        return [self.describe(item, f"{path}.{place}") for place, item in enumerate(items)]

    def _array(self, array: np.ndarray, path: str) -> Any:
        if array.dtype.kind in "biuf":
            name, _ = self._names.setdefault(id(array), (path, array))
            if name == path:
                self.tensors[name] = np.require(array, array.dtype.newbyteorder("<"), "C")
            return {"array": name}
        items = array.ravel().tolist()
        if array.ndim == 1 and items and all(isinstance(item, np.ndarray) and item.ndim == 1 for item in items):
            starts = np.cumsum([0, *map(len, items)])
            return {"ragged": self._items([np.concatenate(items), starts], path)}
        return {"objects": self._items(items, path), "shape": array.shape, "dtype": array.dtype.str}


class Restorer:
    """Rebuilds the values that a `Describer` of format `version` described."""

    def __init__(self, tensors: Tensors, version: int, functions: Mapping[str, Callable[..., Any]]) -> None:
        self.tensors, self.version, self.functions = tensors, version, functions

    def restore(self, value: Any, attribute: str = "") -> Any:
        """Rebuild a value that was saved in `attribute`."""
        if isinstance(value, list):
            is_plain = dict not in set(map(type, value))
            return value if is_plain else [self.restore(item, attribute) for item in value]
        if not isinstance(value, dict):
            return value
        kind = next(iter(value))
        if kind == "object":
            return self.build(value)
        content = self.restore(value[kind], attribute)
        match kind:
            case "array":
                return self.tensors[content]
            case "keys":
                return dict(zip(content, self.restore(value["values"], attribute), strict=True))
            case "bytes":
                return bytes.fromhex(content)
            case "date":
                return date.fromisoformat(content)
            case "datetime":
                return datetime.fromisoformat(content)
            case "uuid":
                return UUID(content)
            case "function":
                return restore_function(content, attribute, self.functions)
            case "random":
                random = np.random.RandomState()
                random.set_state(content)
                return random
            case "sparse":
                layout = sparse.csc_matrix if content == "csc" else sparse.csr_matrix
                matrix = layout(tuple(self.restore(value["parts"])), value["shape"])
                matrix.check_format()
                return matrix
            case "ragged":
                return split_rows(np.asarray(content[0]), content[1])
            case "objects":
                return np.fromiter(content, object, len(content)).astype(value["dtype"]).reshape(value["shape"])
        return _COLLECTIONS[kind](content)

    def build(self, value: dict[str, Any], wanted: type = object) -> Any:
        """Rebuild one of our objects, as the user's subclass if that is `wanted` or was saved and is imported."""
        saved_as = value["object"].rpartition(":")[2]  # version 1 put the module first
        cls: Any = registry.find_class(saved_as, value["subclass"].partition(":")[0])
        if cls is None:
            raise ValueError(f"the file holds a {value['object']}, which this version of w2v_c does not have")
        for subclass in (find_imported(value["subclass"]), wanted):
            if isinstance(subclass, type) and issubclass(subclass, cls) and not registry.is_ours(subclass):
                cls = subclass
        instance = cls.__new__(cls)
        state = {name: self.restore(item, name) for name, item in value["state"].items()}
        instance.__setstate__(state | {VERSION_KEY: self.version})
        return instance
