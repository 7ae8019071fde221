"""Starting weights, rows for words that are added, and the factors that lock rows."""

from typing import Any

import numpy as np

from .._support.threads import run_all, slices, usable_cores


def random_rows(count: int, size: int, seed: Any, bound: float | None = None) -> np.ndarray:
    """Starting vectors, uniform within `bound` of zero: by default 1 / size, as in gensim."""
    bound = bound or 1 / max(size, 1)
    rows, seeds = np.empty((count, size), np.float32), np.random.SeedSequence(seed)
    parts = slices(count, (1 << 23) // max(size, 1))

    def fill(work: tuple[slice, np.random.SeedSequence]) -> None:
        part = np.random.default_rng(work[1]).random(dtype=np.float32, out=rows[work[0]])
        part *= 2 * bound
        part -= bound

    run_all(fill, zip(parts, [seeds, *seeds.spawn(len(parts))], strict=False), usable_cores())
    return rows


def random_outputs(count: int, size: int, seed: int | None, offset: float = 0) -> np.ndarray:
    """Starting output weights: random, of length up to about 1, plus one shared vector of length `offset`.

    From zeros, as in the C tool, the input vectors hardly move until the outputs have grown.
    """
    rows = random_rows(count, size, None if seed is None else [seed, 0, 1], 2 / max(size, 100) ** 0.5)
    rows += np.float32(offset / size**0.5)
    return rows


def output_offset(words: int, alpha: float, targets: int) -> float:
    """The length of the vector that the outputs of negative sampling start out sharing.

    Most pairs must score below zero, and the model has no bias term for that. Against a long shared
    vector, the inputs need only a short common part, so their cosines say more. It is shorter where
    a step would overshoot along it: one that sums many `targets`, or that holds one of few `words` twice.
    """
    return min((2 / (alpha * targets)) ** 0.5, 3.5, words / 500)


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
