"""Rotates one set of vectors into the space of another, by orthogonal Procrustes."""

from typing import Any

import numpy as np

from .._support.checks import check_integer
from .._support.keys import as_keys, as_tokens
from .._support.threads import slices
from .search import unit_length
from .store import Store

_BLOCK_ROWS = 8192  # bounds the memory for copies of rows

type Anchors = tuple[list[Any], list[Any]]  # keys of the source, and the key in the target that matches each


def shared_keys(source: Store, target: Store, restrict_vocab: int | None) -> list[Any]:
    """Return the keys that are among the first `restrict_vocab` of both sets."""
    count = check_integer("restrict_vocab", restrict_vocab, 0) if restrict_vocab else max(len(source), len(target))
    return [key for key in source.index_to_key[:count] if target.key_to_index.get(key, count) < count]


def dictionary_anchors(source: Store, target: Store, dictionary: Any) -> Anchors:
    """Return the entries of a dictionary whose two keys both have a vector."""
    if isinstance(dictionary, str | bytes) or hasattr(dictionary, "columns"):  # a table iterates over its columns
        raise TypeError(f"dictionary is a {type(dictionary).__name__}; pass a dict or a list of (key, other key) pairs")
    entries = dictionary.items() if hasattr(dictionary, "items") else dictionary
    pairs = [as_keys(entry, "an entry of dictionary") for entry in as_tokens(entries, "dictionary")]
    for pair in pairs:
        if len(pair) != 2:
            raise ValueError(f"an entry of dictionary must be a (key, other key) pair, not {pair!r:.60}")
    pairs = [pair for pair in pairs if source._has_vector(pair[0]) and target._has_vector(pair[1])]
    return [first for first, _ in pairs], [second for _, second in pairs]


def best_rotation(source: Store, target: Store, anchors: Anchors) -> np.ndarray:
    """Return the matrix R with orthonormal rows that maximises the sum of cos(x R, y) over the anchors (x, y).

    With X and Y the anchors' unit vectors and U S Vᵀ the SVD of XᵀY, R is U Vᵀ.
    """
    if source.vector_size > target.vector_size:
        raise ValueError(
            f"no rotation takes vectors of size {source.vector_size} into a space of size {target.vector_size}; "
            "align the smaller vectors to the larger"
        )
    # With fewer anchors than dimensions many rotations fit them, and each puts the other keys somewhere else.
    needed, found = max(min(source.vector_size, len(source.key_to_index)), 1), len(set(anchors[0]))
    if found < needed:
        raise ValueError(
            f"only {found} keys are matched in both sets of vectors, and a rotation needs at least {needed}; "
            "check that the keys are spelled alike, or give more pairs as dictionary="
        )
    products = np.zeros((source.vector_size, target.vector_size))
    for part in slices(len(anchors[0]), _BLOCK_ROWS):
        products += unit_length(source._vectors_of(anchors[0][part])).T @ unit_length(
            target._vectors_of(anchors[1][part])
        )
    if not np.isfinite(products).all():
        raise ValueError("cannot align vectors that hold NaN or infinity")
    left, _, right = np.linalg.svd(products, full_matrices=False)
    return left @ right


def rotation_between(source: Store, target: Store, dictionary: Any, restrict_vocab: int | None) -> np.ndarray:
    """Return the best rotation for the pairs of `dictionary`, or else for the shared keys."""
    if dictionary is None:
        keys = shared_keys(source, target, restrict_vocab)
        return best_rotation(source, target, (keys, keys))
    if restrict_vocab:
        raise ValueError("restrict_vocab chooses among the shared keys, so it cannot go with a dictionary")
    return best_rotation(source, target, dictionary_anchors(source, target, dictionary))


def rotated(vectors: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    """Return `vectors @ rotation`, in the type of `vectors`."""
    result = np.empty((len(vectors), rotation.shape[1]), vectors.dtype)
    rotation = rotation.astype(np.promote_types(vectors.dtype, np.float32))
    for part in slices(len(vectors), _BLOCK_ROWS):
        result[part] = vectors[part] @ rotation
    return result


def most_changed(source: Store, target: Store, topn: int | None, restrict_vocab: int | None) -> list[tuple[Any, float]]:
    """Align the two sets on their shared keys, and return the `topn` that stay farthest apart by cosine."""
    keys = shared_keys(source, target, restrict_vocab)
    if source.vector_size > target.vector_size:
        source, target = target, source
    rotation = best_rotation(source, target, (keys, keys))
    distances = np.empty(len(keys))
    for part in slices(len(keys), _BLOCK_ROWS):
        before, after = (unit_length(each._vectors_of(keys[part])) for each in (source, target))
        cosines = np.einsum("ij,ij->i", rotated(before, rotation), after)
        # A zero vector has no direction that could have changed.
        distances[part] = np.where(before.any(axis=1) & after.any(axis=1), np.maximum(1 - cosines, 0), 0)
    order = np.argsort(-distances, kind="stable")[: None if topn is None else check_integer("topn", topn, 0)]
    return [(keys[place], distances.item(place)) for place in order.tolist()]
