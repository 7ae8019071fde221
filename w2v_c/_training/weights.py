"""A model's weights: how they start, how they follow the vocabulary, and the factors that lock rows."""

import warnings
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from .._support.threads import run_all, slices, usable_cores
from .tree import Paths
from .vocabulary import Memo, counts_of

# By id, the matrices whose padding is known to be zero. Several models may share one.
_padded: WeakValueDictionary[int, np.ndarray] = WeakValueDictionary()


def random_rows(count: int, size: int, seed: Any, bound: float | None = None) -> np.ndarray:
    """Starting vectors, uniform within `bound` of zero: by default 1 / size, as in gensim."""
    bound = bound or 1 / max(size, 1)
    rows, seeds = np.empty((count, size), np.float32), np.random.SeedSequence(seed)
    parts = slices(count, (1 << 23) // max(size, 1))

    def fill(work: tuple[slice, np.random.SeedSequence]) -> None:
        part = np.random.default_rng(work[1]).random(dtype=np.float32, out=rows[work[0]])
        part *= 2 * bound
        part -= bound

    threads = usable_cores() if len(parts) > 1 else 1
    run_all(fill, zip(parts, [seeds, *seeds.spawn(len(parts))], strict=False), threads)
    return rows


def with_random_rows(vectors: np.ndarray, count: int, seed: Any) -> np.ndarray:
    """`vectors`, cut to `count` rows or continued with random ones."""
    if len(vectors) >= count:
        return vectors[:count]
    if not len(vectors):
        return random_rows(count, vectors.shape[1], seed).astype(vectors.dtype, copy=False)
    added = random_rows(count - len(vectors), vectors.shape[1], None if seed is None else [seed, len(vectors)])
    return np.concatenate([vectors, added], dtype=vectors.dtype)


def with_zero_rows(matrix: np.ndarray, count: int) -> np.ndarray:
    if len(matrix) >= count:
        return matrix
    grown = np.zeros((count, matrix.shape[1]), np.float32)
    grown[: len(matrix)] = matrix
    return grown


def as_locks(name: str, locks: object, rows: int) -> np.ndarray | None:
    """One float32 factor for each row, or None if all are 1. A single factor stands for every row."""
    factors = np.asarray(locks, np.float32).reshape(-1)
    if len(factors) not in (1, rows) or not np.isfinite(factors).all():
        raise ValueError(f"{name} must hold 1 or {rows} finite numbers; it has {len(factors)}")
    return None if (factors == 1).all() else np.ascontiguousarray(np.broadcast_to(factors, rows))


def padded_zeros(count: int, size: int) -> np.ndarray:
    """A matrix whose rows each start on a cache line, and so lie on fewer of them."""
    stride = (size + 15) // 16 * 16
    buffer = np.zeros(count * stride + 16, np.float32)
    start = -buffer.ctypes.data % 64 // 4
    matrix = buffer[start : start + count * stride].reshape(count, stride)[:, :size]
    _padded[id(matrix)] = matrix
    return matrix


def checked(array: Any, name: str, rows: int | None, size: int) -> np.ndarray:
    """`array` as contiguous float32, if it has the right shape."""
    if array is None:
        raise RuntimeError(f"{name} is missing: was the objective changed after build_vocab?")
    array = np.require(array, np.float32, ["C", "A"])
    if array.shape != (len(array) if rows is None else rows, size):
        raise ValueError(f"{name} has shape {array.shape}, but the model needs ({rows}, {size})")
    return array


def trainable(array: Any, name: str, rows: int | None, size: int) -> np.ndarray:
    """`array`, or a private float32 copy if it cannot be trained in place."""
    return np.require(checked(array, name, rows, size), None, ["W", "E"])


def forget_vectors(wv: Any) -> None:
    for name in wv._row_arrays():
        setattr(wv, name, np.ones(1, np.float32) if "lockf" in name else np.zeros((0, wv.vector_size), np.float32))


def carry_vectors(wv: Any, keys: list[Any], seed: int | None, kind: str = "words") -> None:
    """Lay out `wv`'s rows for a new vocabulary. A word that stays keeps its vector."""
    if not (known := len(wv.vectors)):
        return forget_vectors(wv)
    rows = np.array([wv.key_to_index.get(key, -1) for key in keys], np.intp)
    stays = (rows >= 0) & (rows < known)
    if dropped := known - int(stays.sum()):
        advice = "to keep them and add more, pass update=True"
        warnings.warn(f"the new vocabulary lacks {dropped} of the model's {kind}; {advice}", stacklevel=4)
    for name in wv._row_arrays():
        old: Any = getattr(wv, name, ())
        if "lockf" not in name:
            new = random_rows(len(keys), wv.vector_size, seed)
        elif len(old) == known > 1:
            new = np.ones(len(keys), np.float32)
        else:
            continue
        new[stays] = old[rows[stays]]
        setattr(wv, name, new)


class OutputWeights:
    """The `matrices` that a model predicts with: "outputs" has a row for each word, and "nodes" those of the tree."""

    def __init__(self) -> None:
        self.matrices: dict[str, np.ndarray] = {}
        self.keys: list[Any] | None = None  # the one that each row of the outputs belongs to
        self._memo = Memo()

    def reset(self, names: list[str], words: int, size: int) -> None:
        self.matrices = {name: padded_zeros(words, size) for name in names}
        self.keys = None

    def readable(self, name: str, public_name: str, rows: int | None, size: int) -> np.ndarray:
        padded = _padded.get(id(self.matrices.get(name)))
        if padded is not None and padded.shape == (rows or len(padded), size):
            return padded
        return checked(self.matrices.get(name), public_name, rows, size)

    def trainable(self, name: str, public_name: str, rows: int | None, size: int) -> np.ndarray:
        self.matrices[name] = np.require(self.readable(name, public_name, rows, size), None, ["W", "E"])
        return self.matrices[name]

    def tree(self, wv: Any) -> Paths:
        """The paths of the words that have one: of all, after `follow`."""
        if "code" not in wv.expandos or "nodes" not in self.matrices:
            raise RuntimeError("hs=1 was set after the vocabulary was built; call build_vocab again")
        codes, points, nodes = wv.expandos["code"], wv.expandos["point"], len(self.matrices["nodes"])
        known = next((row + 1 for row in range(len(codes) - 1, -1, -1) if np.ndim(codes[row])), len(codes))
        # An object array's bytes say which objects it holds, as long as copies keep those alive.
        inputs = codes.tobytes(), points.tobytes(), nodes
        return self._memo.get(
            "tree", inputs, lambda: (Paths.of(codes[:known], points[:known], nodes), [*codes, *points])
        )[0]

    def follow(self, wv: Any) -> None:
        """Make the tree and the outputs follow `wv`, where keys have been added, removed or sorted."""
        codes: Any = wv.expandos.get("code", ())
        if "nodes" in self.matrices and len(codes) and (len(codes) < len(wv) or not np.ndim(codes[-1])):
            tree, nodes = self.tree(wv), self.matrices["nodes"]
            wv.expandos.update(tree.grafted(counts_of(wv), len(nodes)).as_attributes())
            self.matrices["nodes"] = with_zero_rows(nodes, len(nodes) + len(wv) - (len(tree.starts) - 1))
        if self.keys != wv.index_to_key:
            if (outputs := self.matrices.get("outputs")) is not None:
                self.matrices["outputs"] = _rows_for(wv.index_to_key, outputs, self.keys)
            self.keys = list(wv.index_to_key)


def _rows_for(keys: list[Any], outputs: np.ndarray, owners: list[Any] | None) -> np.ndarray:
    """The rows for `keys` of `outputs`, which has one for each of `owners`."""
    if owners and len(owners) == len(outputs) and keys[: len(owners)] != owners:
        old_rows = dict(zip(owners, range(len(owners)), strict=True))
        rows = [old_rows.get(key, -1) for key in keys]
        is_renaming = len(keys) == len(owners) and all(row in (-1, at) for at, row in enumerate(rows))
        if not is_renaming:
            outputs = with_zero_rows(outputs, len(owners) + 1)[rows]
    known, outputs = len(outputs), with_zero_rows(outputs, len(keys))
    if 0 < known < len(keys):  # new words take on what the old ones share
        outputs[known:] = outputs[:known].mean(axis=0)
    return outputs
