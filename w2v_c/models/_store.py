"""The storage half of `KeyedVectors`: keys, their vectors and their attributes."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar

import numpy as np

from .._formats.saveload import SaveLoad
from .._support.arrays import row_norms, unit_rows
from .._support.checks import check_integer
from .._support.limits import MAX_VECTOR_SIZE, MAX_VOCABULARY
from .._training.weights import with_random_rows

INTEGERS = (int, np.integer)


class VectorStore(SaveLoad):
    # Slots keep these caches out of `__dict__`, from which some packages rebuild the object.
    __slots__ = ("_integer_keys", "_room")
    _integer_keys: tuple[int, int, bool]
    _room: dict[str, np.ndarray]
    _gensim_lists: ClassVar[tuple[str, ...]] = ()  # empty attributes, which `patch_gensim` asks for

    def __init__(self, vector_size: int, count: int = 0, dtype: Any = np.float32, mapfile_path: Any = None) -> None:
        self.vector_size = check_integer("vector_size", vector_size, 0, MAX_VECTOR_SIZE)
        self.index_to_key: list[Any] = [None] * check_integer("count", count, 0, MAX_VOCABULARY)
        self.key_to_index: dict[Any, int] = {}
        self.next_index = 0
        self.vectors: np.ndarray = np.zeros((count, self.vector_size), dtype)
        self.norms: np.ndarray | None = None
        self.expandos: dict[str, np.ndarray] = {}
        vars(self).update({name: [] for name in self._gensim_lists})

    def __str__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in super().__getstate__().items() if name not in self._gensim_lists}
        state["norms"] = None
        keys, indices = self.index_to_key, self.key_to_index
        if list(indices) == keys and list(indices.values()) == list(range(len(keys))):
            del state["key_to_index"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        vars(self).pop("mapfile_path", None)
        vars(self).update({name: [] for name in self._gensim_lists})
        if "key_to_index" not in state:
            self._set_keys(self.index_to_key)

    def _set_keys(self, keys: list[Any]) -> None:
        self.index_to_key = keys
        self.key_to_index = dict(zip(keys, range(len(keys)), strict=True))

    # Looking up

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter(self.vectors)

    def _has_integer_keys(self) -> bool:
        stamp = id(self.key_to_index), len(self.key_to_index)
        if getattr(self, "_integer_keys", ())[:2] != stamp:
            kinds = set(map(type, self.key_to_index))
            self._integer_keys = (*stamp, any(issubclass(kind, INTEGERS) for kind in kinds))
        return self._integer_keys[2]

    def get_index(self, key: Any, default: Any = None) -> int:
        """The row of `key`. Where no key is an integer, an integer stands for its own row."""
        index = self.key_to_index.get(key)
        if index is not None:
            return index
        if isinstance(key, INTEGERS) and 0 <= key < len(self) and not self._has_integer_keys():
            return int(key)
        if default is not None:
            return default
        raise KeyError(f"Key '{key}' not present")

    def has_index_for(self, key: Any) -> bool:
        return self.get_index(key, -1) >= 0

    def __contains__(self, key: Any) -> bool:
        return key in self.key_to_index or (type(key) is not str and self.has_index_for(key))

    def _is_key(self, item: Any) -> bool:
        """Whether `item` is meant as one key, rather than a vector or several keys."""
        if isinstance(item, tuple | frozenset):
            try:
                return item in self.key_to_index
            except TypeError:
                return False
        return isinstance(item, str | bytes) or not isinstance(item, Iterable)

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        """The vector of `key`, read-only; with `norm`, scaled to length 1."""
        vector = self.vectors[self.key_to_index.get(key) or self.get_index(key)]
        vector = unit_rows(vector) if norm else vector
        vector.setflags(write=False)
        return vector

    def _vectors_of(self, keys: Iterable[Any]) -> np.ndarray:
        keys = list(keys)
        rows = list(map(self.key_to_index.get, keys))
        if None in rows:
            return np.array([self.get_vector(key) for key in keys])
        return np.asarray(self.vectors)[np.array(rows, np.intp)]

    def __getitem__(self, key_or_keys: Any) -> np.ndarray:
        if type(key_or_keys) is str or self._is_key(key_or_keys):
            return self.get_vector(key_or_keys)
        if not len(vectors := self._vectors_of(key_or_keys)):
            raise ValueError("cannot look up an empty list of keys")
        return vectors

    def get_normed_vectors(self) -> np.ndarray:
        return unit_rows(self.vectors)

    def fill_norms(self, force: bool = False) -> None:
        """Set `norms` to the current length of each vector. No query depends on it."""
        self.norms = row_norms(self.vectors)

    def unit_normalize_all(self) -> None:
        """Scale every vector to length 1, in place. Training cannot sensibly go on afterwards."""
        norms = row_norms(self.vectors)
        self.vectors /= np.where(norms == 0, 1, norms)[:, None]
        self.fill_norms()

    # Attributes of keys

    def allocate_vecattrs(self, attrs: Iterable[str] | None = None, types: Iterable[Any] | None = None) -> None:
        """Give each attribute an array with a place for every key. With no arguments, resize those there are."""
        kinds = dict.fromkeys(self.expandos) if attrs is None else dict(zip(attrs, types or (), strict=True))
        for attr, kind in kinds.items():
            dtype = np.dtype(object if kind is not None and np.dtype(kind).kind in "US" else kind)
            values = self.expandos.setdefault(attr, np.zeros(0, dtype))
            if kind is not None and values.dtype != object and not _fits(dtype, values.dtype):
                raise TypeError(f"the attribute {attr!r} holds {values.dtype}, so it cannot take {dtype}")
            if len(values) != len(self):
                self.expandos[attr] = self._resized(f"expandos.{attr}", values)

    def set_vecattr(self, key: Any, attr: str, val: Any) -> None:
        index = self.get_index(key)
        self.allocate_vecattrs([attr], [type(val)])
        self.expandos[attr][index] = val

    def get_vecattr(self, key: Any, attr: str) -> Any:
        return self.expandos[attr][self.get_index(key)]

    # Changing the set of keys

    def _resized(self, name: str, array: np.ndarray) -> np.ndarray:
        """`array` with a row for each key. Spare room is kept, so that adding keys one by one is not quadratic."""
        if len(array) >= len(self):
            return array[: len(self)]
        if not hasattr(self, "_room"):
            self._room = {}
        room = self._room.get(name)
        in_room = room is not None and array.base is room and array.ctypes.data == room.ctypes.data
        if room is None or not in_room or array.strides != room.strides or len(room) < len(self):
            room = self._room[name] = np.zeros((max(len(self), len(array) * 5 // 4), *array.shape[1:]), array.dtype)
            room[: len(array)] = array
        room[len(array) : len(self)] = 0
        return room[: len(self)]

    def add_vector(self, key: Any, vector: Any) -> int:
        """Set the vector of `key`, using a place left free by `count=` if there is one. Returns its row."""
        index = getattr(self, "next_index", len(self))
        if key in self.key_to_index or index >= len(self) or self.index_to_key[index] is not None:
            self.add_vectors([key], [vector], replace=True)
        else:
            self.vectors[index] = self._as_rows([vector], 1)[0]
            self.index_to_key[index], self.key_to_index[key], self.next_index = key, index, index + 1
        return self.key_to_index[key]

    def _as_rows(self, weights: Any, count: int) -> np.ndarray:
        rows = np.asarray(weights, self.vectors.dtype)
        if rows.shape != (count, self.vector_size) and (count or rows.size):
            raise ValueError(
                f"expected {count} vectors of {self.vector_size} numbers, not an array of shape {rows.shape}"
            )
        return rows.reshape(count, self.vector_size)

    def add_vectors(
        self, keys: Any, weights: Any, extras: Mapping[str, Any] | None = None, replace: bool = False
    ) -> None:
        """Add keys with their vectors and attributes. A key that is there keeps its own, unless `replace`."""
        if self._is_key(keys):
            keys, weights = [keys], np.reshape(weights, (1, -1))
        keys = list(keys)
        rows = self._as_rows(weights, len(keys))
        columns = {attr: np.asarray(values) for attr, values in (extras or {}).items()}
        if any(values.shape != (len(keys),) for values in columns.values()):
            raise ValueError(f"each of extras must have one value for each of the {len(keys)} keys")
        self.allocate_vecattrs(columns, [values.dtype for values in columns.values()])
        places: dict[Any, int] = {}
        for place, key in enumerate(keys):
            if replace or (key not in self.key_to_index and key not in places):
                places[key] = place
        if any(key in self.key_to_index for key in places) and not self.vectors.flags.writeable:
            raise ValueError("these vectors are read-only; load them without mmap, or with mmap='c', to change them")
        self._append_keys([key for key in places if key not in self.key_to_index])
        self.vectors = self._resized("vectors", self.vectors)
        if places:
            indices, chosen = [self.key_to_index[key] for key in places], list(places.values())
            self.vectors[indices] = rows[chosen]
            for attr, values in columns.items():
                self.expandos[attr][indices] = values[chosen]
        self.norms = None

    def _append_keys(self, keys: list[Any]) -> None:
        self.key_to_index.update(zip(keys, range(len(self), len(self) + len(keys)), strict=True))
        self.index_to_key.extend(keys)
        self.allocate_vecattrs()

    def __setitem__(self, keys: Any, weights: Any) -> None:
        if not isinstance(keys, list | np.ndarray):
            keys, weights = [keys], np.reshape(weights, (1, -1))
        self.add_vectors(keys, weights, replace=True)

    def resize_vectors(self, seed: Any = 0) -> None:
        """Give each key that has no vector yet a random one."""
        self.vectors = with_random_rows(self.vectors, len(self), seed)
        self.allocate_vecattrs()
        self.norms = None

    def _row_arrays(self) -> tuple[str, ...]:
        """The attributes that may have a row for each key."""
        return "vectors", "vectors_lockf"

    def _take(self, rows: np.ndarray) -> None:
        """Keep these rows alone, in this order."""
        self.allocate_vecattrs()
        self.expandos = {attr: values[rows] for attr, values in self.expandos.items()}
        for name in self._row_arrays():
            if len(getattr(self, name, ())) == len(self):
                setattr(self, name, np.asarray(getattr(self, name))[rows])
        self._set_keys([self.index_to_key[row] for row in rows.tolist()])
        self.key_to_index.pop(None, None)
        self.next_index = len(self.key_to_index)
        self.norms = None

    def sort_by_descending_frequency(self) -> None:
        if len(self):
            self._take(np.argsort(self.expandos["count"], kind="stable")[::-1])

    def remove_keys(self, keys: Any) -> None:
        """Remove one key or several, with their vectors and attributes. An unknown key is a KeyError."""
        rows = [self.get_index(key) for key in ([keys] if self._is_key(keys) else keys)]
        self._take(np.delete(np.arange(len(self)), rows))

    def __delitem__(self, keys: Any) -> None:
        self.remove_keys(keys)


def _fits(given: np.dtype, held: np.dtype) -> bool:
    return np.can_cast(given, held, "same_kind") or (given.kind in "iu" and held.kind in "iu")
