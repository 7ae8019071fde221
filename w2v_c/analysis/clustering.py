"""k-means on the directions of word vectors."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import scipy

from .._support.arrays import unit_rows
from .._support.checks import check_integer
from .._vectors.search import nearest
from ..models import KeyedVectors
from ._keys import chosen_keys, finite_vectors


def _spread_centres(units: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Draw centres by k-means++ on a sample: a row's chance grows with its distance from the centres so far."""
    sample = units[random.permutation(len(units))[: max(10 * count, 1000)]]
    chosen, distances = [0], np.full(len(sample), np.inf)
    while len(chosen) < count:
        distances = np.minimum(distances, np.maximum(1 - sample @ sample[chosen[-1]], 1e-12))
        chosen.append(random.choice(len(sample), p=distances / distances.sum()))
    return sample[chosen]


def _k_means(units: np.ndarray, count: int, iterations: int, random: np.random.Generator) -> tuple[float, np.ndarray]:
    """Return the summed cosine of the rows with their centres, and each row's cluster."""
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
    """Cluster the rows of a matrix by k-means on their directions. Small inputs get the best of several starts.

    Parameters
    ----------
    vectors : numpy.ndarray of shape (rows, size)
        The rows.
    clusters, iterations, seed : int
        As in `cluster_words`.

    Returns
    -------
    numpy.ndarray of shape (rows,)
        The cluster of each row.
    """
    clusters = check_integer("clusters", clusters, 1, len(vectors))
    units, random = unit_rows(vectors.astype(np.float32, copy=False)), np.random.default_rng(seed)
    starts = min(max(1_000_000 // (len(units) * clusters), 1), 10)
    runs = (_k_means(units, clusters, check_integer("iterations", iterations, 1), random) for _ in range(starts))
    return max(runs, key=lambda run: run[0])[1]


def cluster_words(
    wv: KeyedVectors, clusters: int, words: Iterable[Any] | None = None, iterations: int = 20, seed: int | None = 1
) -> dict[Any, int]:
    """Cluster words by k-means on the directions of their vectors.

    Parameters
    ----------
    wv : KeyedVectors
        The vectors.
    clusters : int
        How many clusters to make.
    words : list of str or int, optional
        The keys to cluster. By default, all.
    iterations : int, default 20
        The most rounds of k-means to run.
    seed : int or None, default 1
        Seeds the first centres.

    Returns
    -------
    dict
        The cluster of each key, from 0 to ``clusters - 1``.

    Examples
    --------
    >>> wv = KeyedVectors(2)
    >>> wv.add_vectors(["cat", "dog", "tax"], [[4, 3], [3, 4], [-1, 0]])
    >>> found = cluster_words(wv, 2)
    >>> found["cat"] == found["dog"] != found["tax"]
    True
    """
    keys = chosen_keys(wv, words)
    labels = cluster_rows(finite_vectors(wv, keys), clusters, iterations, seed)
    return dict(zip(keys, labels.tolist(), strict=True))
