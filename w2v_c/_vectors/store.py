"""Keeps keys, their vectors and their attributes in step.

The data lives in the plain attributes of a `KeyedVectors`, which users assign to, so these are functions of it.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

import numpy as np

from .._support.keys import as_keys, unboxed

INTEGERS = (int, np.integer)


class Store(Protocol):
    """What this package needs of a `KeyedVectors`."""

    vector_size: int
    index_to_key: list[Any]
    key_to_index: dict[Any, int]
    next_index: int
    vectors: np.ndarray
    norms: np.ndarray | None
    expandos: dict[str, np.ndarray]
    _integer_keys: tuple[int, int, bool]  # the id and length of `key_to_index`, and whether it then held an integer
    _buffers: dict[str, np.ndarray]  # for each array that has grown, the larger one that it is a view of

    def __len__(self) -> int: ...
    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray: ...
    def _has_vector(self, key: Any) -> bool: ...
    def _vectors_of(self, keys: list[Any]) -> np.ndarray: ...
    def _row_arrays(self) -> tuple[str, ...]: ...
    def _after_setting(self, rows: list[int]) -> None: ...


def has_integer_keys(wv: Store) -> bool:
    """Return whether any key is an integer. The keys are scanned again only after they change."""
    indices = wv.key_to_index
    identity, length, answer = getattr(wv, "_integer_keys", (0, 0, False))
    if length != len(indices) or identity != id(indices):
        answer = any(issubclass(kind, INTEGERS) for kind in set(map(type, indices)))
        wv._integer_keys = id(indices), len(indices), answer
    return answer


def row_of(wv: Store, key: Any, default: Any = None) -> int:
    """Return the row of `key`, or `default` if one is given. Where no key is an integer, an integer is a row."""
    row = wv.key_to_index.get(key)
    if row is None and type(key) is not str:
        if isinstance(key, INTEGERS):
            row = int(key) if 0 <= key < len(wv.index_to_key) and not has_integer_keys(wv) else None
        elif (plain := unboxed(key)) is not key and isinstance(plain, str | int):  # an Arrow scalar or a tensor
            return row_of(wv, plain, default)
    if row is None and default is None:
        raise KeyError(f"Key '{key}' not present")
    return default if row is None else row


def is_key(wv: Store, item: Any) -> bool:
    """Return whether `item` is meant as one key, rather than a vector or several keys."""
    if isinstance(item, (str, int, bytes)):
        return True
    if isinstance(item, (tuple, frozenset)):
        try:
            return item in wv.key_to_index
        except TypeError:
            return False
    return not hasattr(item, "__iter__") or getattr(item, "ndim", None) == 0


def one_or_many(wv: Store, keys: Any) -> list[Any]:
    """Return one key, or several, as a list of plain keys."""
    return as_keys([keys] if is_key(wv, keys) else keys, "keys")


def filled_rows(wv: Store) -> np.ndarray:
    """Return the rows that have a key. The others are places that `count=` made and nothing has filled."""
    if len(wv.key_to_index) == len(wv):
        return np.arange(len(wv))
    return np.flatnonzero([key is not None for key in wv.index_to_key])


def set_keys(wv: Store, keys: list[Any]) -> None:
    """Make `keys` the keys, leaving the arrays as they are."""
    wv.index_to_key, wv.key_to_index = keys, dict(zip(keys, range(len(keys)), strict=True))


def append_keys(wv: Store, keys: list[Any]) -> None:
    """Add new keys, with zeros for their attributes and no vectors yet."""
    wv.key_to_index.update(zip(keys, range(len(wv), len(wv) + len(keys)), strict=True))
    wv.index_to_key.extend(keys)
    for attr in wv.expandos:
        allocate_attribute(wv, attr)


def allocate_attribute(wv: Store, attr: str, kind: Any = None) -> np.ndarray:
    """Return the array of an attribute, with a place for every key and able to hold values of type `kind`."""
    values = wv.expandos.get(attr)
    if values is None:
        values = wv.expandos[attr] = np.zeros(len(wv), object if np.dtype(kind).kind in "US" else kind)
    elif kind is not None and values.dtype != kind and values.dtype != object:
        are_integers = np.dtype(kind).kind in "iu" and values.dtype.kind in "iu"
        if not (are_integers or np.can_cast(kind, values.dtype, "same_kind")):
            raise TypeError(f"the attribute {attr!r} holds {values.dtype}, so it cannot take {np.dtype(kind)}")
    if len(values) != len(wv.index_to_key):
        values = wv.expandos[attr] = resized(wv, f"expandos.{attr}", values)
    return values


def resized(wv: Store, name: str, array: np.ndarray) -> np.ndarray:
    """Return `array` with a row for each key. Spare rows are kept, so that adding keys one by one is not quadratic."""
    count = len(wv)
    if len(array) >= count:
        return array[:count]
    if not hasattr(wv, "_buffers"):
        wv._buffers = {}
    buffer = wv._buffers.get(name)
    is_prefix = buffer is not None and array.base is buffer and array.strides == buffer.strides
    if buffer is None or not is_prefix or len(buffer) < count or not np.may_share_memory(array[:1], buffer[:1]):
        buffer = wv._buffers[name] = np.empty((max(count, len(array) * 5 // 4), *array.shape[1:]), array.dtype)
        buffer[: len(array)] = array
    buffer[len(array) : count] = 0
    return buffer[:count]


def set_vector(wv: Store, key: Any, vector: Any) -> int:
    """Set the vector of one key, which takes the next empty place if it is new, and return its row."""
    row = wv.key_to_index.get(key)
    is_new = row is None
    row = getattr(wv, "next_index", len(wv)) if row is None else row
    if row >= len(wv.vectors) or (is_new and wv.index_to_key[row] is not None) or not wv.vectors.flags.writeable:
        add_vectors(wv, [key], [vector], {}, replace=True)
        return wv.key_to_index[key]
    if np.shape(vector) != (wv.vector_size,):
        raise ValueError(f"expected a vector of {wv.vector_size} numbers, not an array of shape {np.shape(vector)}")
    wv.vectors[row], wv.norms = vector, None
    if is_new:
        wv.index_to_key[row], wv.key_to_index[key], wv.next_index = key, row, row + 1
    wv._after_setting([row])
    return row


def add_vectors(wv: Store, keys: list[Any], weights: Any, extras: Mapping[str, Any], replace: bool) -> None:
    """Add keys with their vectors and attributes."""
    given = np.asarray(weights, wv.vectors.dtype)
    if given.shape != (len(keys), wv.vector_size) and (keys or given.size):
        raise ValueError(f"expected {len(keys)} vectors of {wv.vector_size} numbers, not the shape {given.shape}")
    columns = {attr: np.asarray(values) for attr, values in extras.items()}
    for attr, values in columns.items():
        if values.shape != (len(keys),):
            raise ValueError(f"extras[{attr!r}] must have one value for each of the {len(keys)} keys")
        allocate_attribute(wv, attr, values.dtype)
    places: dict[Any, int] = {}
    for place, key in enumerate(keys):
        if replace or (key not in wv.key_to_index and key not in places):
            places[key] = place
    new_keys = [key for key in places if key not in wv.key_to_index]
    if len(new_keys) < len(places) and not wv.vectors.flags.writeable:
        raise ValueError("these vectors are read-only; load them without mmap, or with mmap='c', to change them")
    append_keys(wv, new_keys)
    wv.vectors, wv.norms = resized(wv, "vectors", wv.vectors), None
    rows = [wv.key_to_index[key] for key in places]
    if rows:
        chosen = slice(None) if len(places) == len(keys) else list(places.values())
        wv.vectors[rows] = given[chosen]
        for attr, values in columns.items():
            wv.expandos[attr][rows] = values[chosen]
        wv._after_setting(rows)


def keep_rows(wv: Store, rows: np.ndarray) -> None:
    """Keep only these rows, in this order."""
    wv.expandos = {attr: allocate_attribute(wv, attr)[rows] for attr in wv.expandos}
    for name in wv._row_arrays():
        if len(getattr(wv, name, ())) == len(wv):
            setattr(wv, name, np.asarray(getattr(wv, name)).take(rows, axis=0))
    set_keys(wv, [wv.index_to_key[row] for row in rows.tolist()])
    wv.key_to_index.pop(None, None)
    wv.next_index, wv.norms, wv._buffers = len(wv.key_to_index), None, {}


def copy_attributes(source: Store, target: Store, keys: Iterable[Any]) -> None:
    """Give `target`, whose keys are `keys`, the attributes that those keys have in `source`."""
    rows = np.array([row_of(source, key, -1) for key in keys], np.intp)
    for attr in source.expandos:
        values = allocate_attribute(source, attr)
        target.expandos[attr] = target.expandos.get(attr, np.zeros(len(rows))).astype(values.dtype)
        target.expandos[attr][rows >= 0] = values[rows[rows >= 0]]
