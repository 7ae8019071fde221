"""k-means on the directions of word vectors."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import scipy

from .._support.arrays import unit_rows
from .._support.checks import check_integer
from .._vectors.search import nearest
from ..models import KeyedVectors


def _spread_centres(units: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """k-means++ on a sample: each centre is drawn with a chance that grows with its distance from the others."""
    sample = units[random.permutation(len(units))[: max(10 * count, 1000)]]
    chosen, distances = [0], np.full(len(sample), np.inf)
    while len(chosen) < count:
        distances = np.minimum(distances, np.maximum(1 - sample @ sample[chosen[-1]], 1e-12))
        chosen.append(random.choice(len(sample), p=distances / distances.sum()))
    return sample[chosen]


def _k_means(units: np.ndarray, count: int, iterations: int, random: np.random.Generator) -> tuple[float, np.ndarray]:
    centres, labels = _spread_centres(units, count, random), np.zeros(0)
    for _ in range(iterations):
        cosines, found = (each[:, 0] for each in nearest(centres, units, 1))
        if np.array_equal(found, labels):
            break
        labels = found
        members = scipy.sparse.csr_matrix(
            (np.ones(len(units), np.float32), (labels, np.arange(len(units)))), (count, len(units))
        )
        centres = unit_rows(members @ units)
        empty = np.flatnonzero(~centres.any(axis=1))
        centres[empty] = units[np.argsort(cosines)[: len(empty)]]
    return float(cosines.sum()), labels


def cluster_rows(vectors: np.ndarray, clusters: int, iterations: int = 20, seed: int | None = 1) -> np.ndarray:
    """A cluster number for each row. Small inputs get the best of several starts."""
    clusters = check_integer("clusters", clusters, 1, len(vectors))
    units, random = unit_rows(vectors.astype(np.float32)), np.random.default_rng(seed)
    starts = min(max(1_000_000 // (len(units) * clusters), 1), 10)
    runs = (_k_means(units, clusters, check_integer("iterations", iterations, 1), random) for _ in range(starts))
    return max(runs, key=lambda run: run[0])[1]


def cluster_words(
    wv: KeyedVectors, clusters: int, words: Iterable[Any] | None = None, iterations: int = 20, seed: int | None = 1
) -> dict[Any, int]:
    """The cluster number of each of `words`, or of every key."""
    keys = wv.index_to_key if words is None else list(words)
    labels = cluster_rows(wv.vectors if words is None else wv[keys], clusters, iterations, seed)
    return dict(zip(keys, labels.tolist(), strict=True))
