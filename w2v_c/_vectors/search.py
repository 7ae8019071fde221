"""Exact nearest neighbours by cosine, in bounded memory. Rows are measured as they are read, never cached."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from .._kernels import fastest_module
from .._kernels.ranking import keep_best, keep_best_analogies, unit_float_rows
from .._support.arrays import row_norms, unit_rows
from .._support.threads import Crew, run_all, slices, usable_cores

_THREAD_COST = 1 << 20  # numbers that a core scans in the time that it takes to start a thread
_PARTS_PER_THREAD = 4  # so that a thread that starts late leaves its share to the others
_BLOCK = 1 << 20  # numbers in a block of converted rows
_TABLE = 1 << 18  # cosines in a block
_PANELS = 192  # rows; a whole number of every kernel's panels

type Ranking = tuple[np.ndarray, np.ndarray]


def _as_float32(array: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(array, np.float32)


def unit_length(vectors: np.ndarray) -> np.ndarray:
    """Return a vector, or each row of a matrix, scaled to length 1. A zero vector stays zero."""
    units = unit_float_rows(vectors)
    return unit_rows(vectors) if units is None else units


def all_cosines(vectors: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """Return the dot product of `unit` with each row scaled to length 1: the cosine, if `unit` has length 1."""
    if unit.shape != vectors.shape[1:]:
        raise ValueError(f"expected a vector of {vectors.shape[1]} numbers, not one of shape {unit.shape}")
    scores, unit = np.empty(len(vectors), np.float32), _as_float32(unit)
    cosines = getattr(fastest_module(), "cosines", _cosines_without_simd)
    is_ready = vectors.dtype == np.float32 and vectors.flags.c_contiguous
    # Threads start one after another, so n of them take n * _THREAD_COST + size / n, which is least at this n.
    workers = math.isqrt(vectors.size // _THREAD_COST)
    workers = min(workers, usable_cores()) if workers > 1 else 1
    if workers == 1 and (is_ready or vectors.size <= _BLOCK):
        cosines(vectors if is_ready else _as_float32(vectors), unit, scores)
        return scores
    step = math.ceil(len(vectors) / (workers * _PARTS_PER_THREAD)) if is_ready else _BLOCK // vectors.shape[1]
    parts = iter(slices(len(vectors), step))

    def score(_: int) -> None:
        for part in parts:
            cosines(_as_float32(vectors[part]), unit, scores[part])

    with Crew(workers) as crew:
        crew.each(score)
    return scores


def _cosines_without_simd(rows: np.ndarray, unit: np.ndarray, out: np.ndarray) -> None:
    np.divide(rows @ unit, np.maximum(row_norms(rows), 1e-30), out=out)


def _empty_heaps(rows: int, count: int) -> Ranking:
    return np.full((rows, count), -np.inf, np.float32), np.full((rows, count), -1, np.int64)


def _in_order(best: np.ndarray, indices: np.ndarray) -> Ranking:
    order = np.arange(len(best))[:, None], np.lexsort((indices, -best), axis=-1)
    return best[order], indices[order]


def best_of(scores: np.ndarray, count: int) -> Ranking:
    """Return the `count` highest scores in each row, and their columns, best first. A NaN leaves a column of -1."""
    heaps = _empty_heaps(len(scores), min(count, scores.shape[1]))
    if heaps[0].size:
        keep_best(_as_float32(scores), 0, *heaps)
    return _in_order(*heaps)


def cosine_table(rows: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Return the cosine of each of `units` with each of `rows`."""
    rows, units = _as_float32(rows), _as_float32(units)
    with_simd = getattr(fastest_module(), "cosine_table", None)
    return with_simd(rows, units) if with_simd else units @ unit_length(rows).T


def _scan(
    vectors: np.ndarray, units: np.ndarray, keep: Callable[..., None], shape: tuple[int, int], workers: int
) -> Ranking:
    """Return rankings of `shape` (queries, answers). `keep` merges each block of cosines into one thread's heaps."""
    if not all(shape):
        return _empty_heaps(*shape)
    units = _as_float32(units)
    block = _PANELS * max(min(_TABLE // len(units), _BLOCK // vectors.shape[1]) // _PANELS, 1)
    parts = slices(len(vectors), block)
    workers = min(workers, len(parts), 1 + len(vectors) // (64 * shape[1]))  # each has heaps of its own
    queue = iter(parts)

    def scan(_: int) -> Ranking:
        heaps = _empty_heaps(*shape)
        for part in queue:
            keep(cosine_table(vectors[part], units), part.start, *heaps)
        return heaps

    with Crew(workers, parts.clear) as crew:
        best, indices = _in_order(*map(np.hstack, zip(*crew.each(scan), strict=True)))
    return best[:, : shape[1]], indices[:, : shape[1]]


def nearest(vectors: np.ndarray, units: np.ndarray, count: int) -> Ranking:
    """Return, for each of `units`, its `count` highest cosines and their rows, best first."""
    best, indices = _empty_heaps(len(units), min(count, len(vectors)))
    parts, cores = slices(len(units), 1024), usable_cores()
    side_by_side = cores if len(vectors) < 1 << 14 else 1  # with few rows, the threads share out the queries

    def rank(part: slice) -> None:
        best[part], indices[part] = _scan(vectors, units[part], keep_best, best[part].shape, cores // side_by_side)

    run_all(rank, parts, side_by_side)
    return best, indices


def answer_analogies(vectors: np.ndarray, questions: np.ndarray, count: int, multiply: bool) -> np.ndarray:
    """Return, for each row of indices (a, b, c), the `count` best rows by b - a + c, or by b * c / a.

    Questions share their words, so each word's cosines are found once and then only combined.
    """
    words, places = np.unique(questions.astype(np.int64), return_inverse=True)
    keep = partial(keep_best_analogies, questions=places.reshape(-1, 3).astype(np.int64), multiply=multiply)
    shape = len(questions), min(count, len(vectors))
    return _scan(vectors, unit_length(vectors[words]), keep, shape, usable_cores())[1]
