"""The matrix of which words stand near which, and the ways to weight it."""

from typing import Any

import numpy as np
import scipy

from .._kernels.cooccurrence import count_rows, occurrences
from .._support.threads import Pool, run_all
from ..corpora.encoded import UNKNOWN, EncodedCorpus, Stretch

DISTANCE_WEIGHTS = ("flat", "ramped", "harmonic")
WEIGHTINGS = ("ppmi", "coals", "counts")
MAX_WINDOW = 10_000
_BLOCK = 1 << 24  # ids
_PART = 1 << 22  # the most entries that one thread may produce at a time


def weights_by_distance(kind: str, window: int) -> np.ndarray:
    """Return the weight of a pair at each distance from 1 to `window`."""
    distances = np.arange(1.0, window + 1)
    return {"flat": np.ones(window), "ramped": (window + 1 - distances) / window, "harmonic": 1 / distances}[kind]


def count_pairs(corpus: EncodedCorpus, words: int, weights: np.ndarray, workers: int) -> Any:
    """Return the symmetric CSR matrix of summed weights. Words outside the vocabulary are dropped before windowing."""
    total = None
    for stretch in corpus.stretches(_BLOCK):
        block = _count_block(stretch, words, weights, workers)
        total = block if total is None else total + block
    return total


def _count_block(stretch: Stretch, words: int, weights: np.ndarray, workers: int) -> Any:
    ids, start, stop, _ = stretch
    margin = 1 << 20
    runs = [ids[max(start - margin, 0) : start], ids[start:stop], ids[stop : stop + margin]]
    before, own, after = (run[run != UNKNOWN] for run in runs)
    ids = np.concatenate([before, own, after])
    starts, places = occurrences(ids, len(before), len(before) + len(own), words)
    work = np.diff(starts) * 2 * len(weights)
    room = np.concatenate([[0], np.cumsum(np.minimum(work, words))])
    cuts = np.unique([0, *np.flatnonzero(np.diff(np.cumsum(work) // _PART)) + 1, words]).tolist()
    scratch = Pool(lambda: np.zeros(words))

    def count(rows: tuple[int, int]) -> Any:
        first, last = rows
        with scratch.borrow() as sums:
            arrays = count_rows(ids, starts, places, weights, first, last, sums, room[last] - room[first])
        part = scipy.sparse.csr_matrix(arrays, shape=(last - first, words))
        part.sort_indices()
        return part

    return scipy.sparse.vstack(run_all(count, zip(cuts, cuts[1:], strict=False), workers), format="csr")


def weighted(counts: Any, weighting: str, context_exponent: float) -> Any:
    """Return the counts as float32 weights, without those that come out at 0 or below."""
    sums = np.asarray(counts.sum(axis=1)).ravel()  # of the columns too
    total, entries = sums.sum(), np.diff(counts.indptr)
    data = counts.data.astype(np.float32)
    with np.errstate(divide="ignore", invalid="ignore"):
        if weighting == "ppmi":
            contexts = sums**context_exponent
            data /= np.repeat(sums.astype(np.float32), entries)
            data /= (contexts / contexts.sum()).astype(np.float32)[counts.indices]
            np.log(data, out=data)
        elif weighting == "coals":
            shares = (sums / total).astype(np.float32)
            spreads = np.sqrt(shares * (1 - shares))
            data = data / np.float32(total) - np.repeat(shares, entries) * shares[counts.indices]
            data = np.sqrt(data / (np.repeat(spreads, entries) * spreads[counts.indices]))
    data[~(np.isfinite(data) & (data > 0))] = 0
    result = scipy.sparse.csr_matrix((data, counts.indices.copy(), counts.indptr.copy()), shape=counts.shape)
    result.eliminate_zeros()
    return result
