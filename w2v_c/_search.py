"""Exact nearest neighbours by cosine, in bounded memory. Rows are measured as they are read, never cached."""

from collections.abc import Callable

import numpy as np

from ._kernels import fastest_module
from ._kernels.ranking import keep_best, keep_best_analogies
from ._threads import Crew, slices, usable_cores
from .matutils import row_norms, unit_rows

_THREAD_WORTH = 1 << 21  # numbers
_BLOCK = 1 << 20  # numbers in a block of scores or of converted rows

Ranking = tuple[np.ndarray, np.ndarray]


def _as_float32(array: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(array, np.float32)


def all_cosines(vectors: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """The cosine of each row with a vector of length 1."""
    if unit.shape != vectors.shape[1:]:
        raise ValueError(f"expected a vector of {vectors.shape[1]} numbers, not one of shape {unit.shape}")
    scores, unit = np.empty(len(vectors), np.float32), _as_float32(unit)
    cosines = getattr(fastest_module(), "cosines", _cosines_without_simd)
    workers = min(usable_cores(), 1 + vectors.size // _THREAD_WORTH)
    is_ready = vectors.dtype == np.float32 and vectors.flags.c_contiguous
    parts = slices(len(vectors), -(-len(vectors) // workers) if is_ready else _BLOCK // vectors.shape[1])

    def score(member: int) -> None:
        for part in parts[member::workers]:
            cosines(_as_float32(vectors[part]), unit, scores[part])

    with Crew(workers) as crew:
        crew.each(score)
    return scores


def _cosines_without_simd(rows: np.ndarray, unit: np.ndarray, out: np.ndarray) -> None:
    np.divide(rows @ unit, np.maximum(row_norms(rows), 1e-30), out=out)


def _empty_heaps(rows: int, count: int) -> Ranking:
    return np.full((rows, count), -np.inf, np.float32), np.full((rows, count), -1, np.int64)


def _in_order(best: np.ndarray, indices: np.ndarray) -> Ranking:
    order = np.lexsort((indices, -best), axis=-1)
    return np.take_along_axis(best, order, -1), np.take_along_axis(indices, order, -1)


def best_of(scores: np.ndarray, count: int) -> Ranking:
    """The `count` highest scores in each row, and their columns, best first. A NaN leaves -1 in its place."""
    heaps = _empty_heaps(len(scores), min(count, scores.shape[1]))
    if heaps[0].size:
        keep_best(_as_float32(scores), 0, *heaps)
    return _in_order(*heaps)


def _scan(vectors: np.ndarray, units: np.ndarray, block: int, keep: Callable[[np.ndarray, int], None]) -> None:
    units = _as_float32(units)
    for part in slices(len(vectors), min(block, _BLOCK // vectors.shape[1])):
        keep(units @ unit_rows(_as_float32(vectors[part])).T, part.start)


def nearest(vectors: np.ndarray, units: np.ndarray, count: int) -> Ranking:
    """For each of `units`, the `count` rows with the highest cosines, and those cosines, best first."""
    best, indices = _empty_heaps(len(units), min(count, len(vectors)))
    for part in slices(len(units) if best.size else 0, 1024):

        def keep(scores: np.ndarray, start: int, part: slice = part) -> None:
            keep_best(scores, start, best[part], indices[part])

        _scan(vectors, units[part], _BLOCK // (part.stop - part.start), keep)
    return _in_order(best, indices)


def answer_analogies(vectors: np.ndarray, questions: np.ndarray, count: int, multiply: bool) -> np.ndarray:
    """For each row of indices (a, b, c), the `count` best rows by b - a + c, or by b * c / a.

    Questions share their words, so each word's cosines are found once and then only combined.
    """
    words, places = np.unique(questions, return_inverse=True)
    places = np.ascontiguousarray(places.reshape(-1, 3), np.int64)
    best, indices = _empty_heaps(len(questions), min(count, len(vectors)))
    if best.size:
        _scan(
            vectors,
            unit_rows(vectors[words]),
            max(_BLOCK // len(words), 256),
            lambda scores, start: keep_best_analogies(scores, start, best, indices, places, multiply),
        )
    return _in_order(best, indices)[1]
