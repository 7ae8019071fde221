"""Similarities and distances between two bags of words or distributions."""

import math
from collections.abc import Collection, Set
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np
lazy from scipy import special

from .._linalg import bags
from .._linalg.bags import Bag
from .._support.keys import as_keys, as_tokens
from .._support.limits import MAX_TERM_ID


def cossim(vec1: Bag, vec2: Bag) -> float:
    """Return the cosine of two bags of words, or 0 if one is empty.

    Parameters
    ----------
    vec1, vec2 : list of (int, float)
        Bags of words.

    Examples
    --------
    >>> cossim([(0, 3.0), (1, 4.0)], [(1, 1.0)])
    0.8
    """
    first, second = dict(vec1), dict(vec2)
    product = sum(float(first[term]) * second[term] for term in first.keys() & second.keys())
    return float(product / (math.hypot(*first.values()) * math.hypot(*second.values()) or 1))


def isbow(vec: Any) -> bool:
    """Return whether `vec` is a bag of words, judging by its first entry. An empty list is one.

    Parameters
    ----------
    vec : object
        Anything. A matrix is a bag if its rows are (id, weight) pairs.
    """
    if bags.is_sparse(vec):
        return vec.ndim == 2 and vec.shape[1] == 2
    if not isinstance(vec, Collection) or isinstance(vec, str | bytes):
        return False
    return all(
        isinstance(pair, tuple | list | np.ndarray) and len(pair) == 2 and all(isinstance(part, Real) for part in pair)
        for pair in islice(vec, 1)
    )


def _dense(vec: Any) -> Any:
    return vec.toarray() if bags.is_sparse(vec) else vec


def _entries(vec: Any, num_features: int | None) -> tuple[np.ndarray, np.ndarray, int | None]:
    """Return the ids and weights of a bag or a vector, and the length of a vector."""
    # A matrix of one row is a vector, even if it is as wide as a pair.
    if isbow(vec) and not (bags.is_matrix(vec) and vec.shape[0] == 1):
        return *bags.entries_of(_dense(vec), num_features or MAX_TERM_ID + 1), None
    weights = np.asarray(_dense(vec), float)
    if weights.size not in weights.shape:
        raise ValueError(f"expected a vector or a bag of words, not an array of shape {weights.shape}")
    return np.arange(weights.size), weights.ravel(), weights.size


def _aligned(vec1: Any, vec2: Any, num_features: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Return the weights of two bags or vectors, over the ids that either has."""
    (ids1, weights1, length1), (ids2, weights2, length2) = _entries(vec1, num_features), _entries(vec2, num_features)
    if None not in (length1, length2) and length1 != length2:
        raise ValueError(f"the vectors differ in length: {length1} and {length2}")
    if (weights1 < 0).any() or (weights2 < 0).any():
        raise ValueError("a distribution cannot have a negative weight; to compare such vectors, use their cosine")
    ids = np.union1d(ids1, ids2)
    first = np.bincount(ids.searchsorted(ids1), weights1, len(ids))
    return first, np.bincount(ids.searchsorted(ids2), weights2, len(ids))


def _divergence(first: np.ndarray, second: np.ndarray) -> float:
    if not (first.any() and second.any()):
        return math.nan
    return float(special.rel_entr(first / first.sum(), second / second.sum()).sum())


def kullback_leibler(vec1: Any, vec2: Any, num_features: int | None = None) -> float:
    """Return the Kullback-Leibler divergence of `vec1` from `vec2`, in nats; NaN if either is all zeros.

    Parameters
    ----------
    vec1, vec2 : list of (int, float), array or sparse matrix
        Distributions. Each is scaled to sum to 1.
    num_features : int, optional
        How many ids there are. A bag with a higher id is an error.
    """
    return _divergence(*_aligned(vec1, vec2, num_features))


def jensen_shannon(vec1: Any, vec2: Any, num_features: int | None = None) -> float:
    """Return the Jensen-Shannon divergence, in nats: the mean divergence of two distributions from their mean.

    Parameters
    ----------
    vec1, vec2 : list of (int, float), array or sparse matrix
        Distributions.
    num_features : int, optional
        How many ids there are. A bag with a higher id is an error.
    """
    first, second = _aligned(vec1, vec2, num_features)
    return (_divergence(first, first + second) + _divergence(second, first + second)) / 2


def hellinger(vec1: Any, vec2: Any) -> float:
    """Return the Hellinger distance of two distributions, from 0 to 1.

    Parameters
    ----------
    vec1, vec2 : list of (int, float), array or sparse matrix
        Distributions. They are not scaled.

    Examples
    --------
    >>> hellinger([(0, 1.0)], [(1, 1.0)])
    1.0
    """
    first, second = _aligned(vec1, vec2)
    return math.sqrt(np.square(np.sqrt(first) - np.sqrt(second)).sum() / 2)


def jaccard(vec1: Any, vec2: Any) -> float:
    """Return the Jaccard distance of two collections of items, or gensim's variant for two bags of words.

    That variant is 1 minus the shared weight over the sum of both bags' weights, so equal bags give 0.5.

    Parameters
    ----------
    vec1, vec2 : list of (int, float), or iterable
        Two bags of words, or two collections of tokens or other items.
    """
    vec1, vec2 = as_tokens(_dense(vec1), "vec1"), as_tokens(_dense(vec2), "vec2")
    if not (isbow(vec1) and isbow(vec2)):
        return jaccard_distance(set(as_keys(vec1)), set(as_keys(vec2)))
    first, second = _aligned(vec1, vec2)
    return 1 - float(np.minimum(first, second).sum() / (first.sum() + second.sum() or 1))


def jaccard_distance(set1: Set[Any], set2: Set[Any]) -> float:
    """Return 1 minus the share of their union that two sets have in common; 1 if both are empty.

    Parameters
    ----------
    set1, set2 : set
        Any items.
    """
    return 1 - len(set1 & set2) / (len(set1 | set2) or 1)
