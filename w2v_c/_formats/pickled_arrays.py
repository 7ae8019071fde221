"""Rebuilds the NumPy arrays in a pickle from their bytes.

NumPy's own unpickling trusts a dtype's flags, so a damaged file could make it take numbers for pointers.
"""

from typing import Any

import numpy as np


class PickledDtype:
    """A dtype of numbers, strings or objects. Of its pickled state, only the byte order counts."""

    def __init__(self, name: str, *_: Any) -> None:
        self.dtype = np.dtype(name)
        if self.dtype.kind not in "biufcUSO":
            raise ValueError(f"it has an array of {self.dtype}")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class PickledArray:
    """Stands for an array until the whole pickle is read."""

    def __init__(self, *_: Any) -> None:
        self.array = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        shape, kind, is_fortran, data = state[-4:]
        if kind.dtype.hasobject:
            self.array = np.fromiter(map(with_arrays, data), object).reshape(shape)
        else:
            self.array = from_buffer(data, kind, shape, "F" if is_fortran else "C")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.array, dtype, copy=copy)


def from_buffer(data: bytes | str, kind: PickledDtype, shape: Any, order: Any) -> np.ndarray:
    """Return a writable array with these bytes, which Python 2 pickled as a string."""
    data = data.encode("latin-1") if isinstance(data, str) else data
    return np.frombuffer(data, kind.dtype).reshape(shape, order=order).astype(kind.dtype.newbyteorder("="), "C")


def scalar(kind: PickledDtype, data: bytes | str) -> Any:
    """Return the NumPy scalar with these bytes."""
    data = data.encode("latin-1") if isinstance(data, str) else data
    return np.frombuffer(data, kind.dtype)[0] if kind.dtype.itemsize else kind.dtype.type()


def with_arrays(value: Any) -> Any:
    """Return `value` with real arrays and dtypes in place of their stand-ins. A dict is changed in place."""
    if isinstance(value, PickledArray):
        return value.array
    if isinstance(value, PickledDtype):
        return value.dtype
    if isinstance(value, dict) and _may_hold_arrays(value.values()):
        value.update({key: with_arrays(item) for key, item in value.items()})
    if type(value) in (list, tuple) and _may_hold_arrays(value):
        return type(value)(map(with_arrays, value))
    return value


def _may_hold_arrays(items: Any) -> bool:
    return any(issubclass(kind, PickledArray | PickledDtype | dict | list | tuple) for kind in set(map(type, items)))
