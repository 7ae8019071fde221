"""Chooses the keys that a picture, a clustering or an export is made of."""

from typing import Any

import numpy as np

from .._support.checks import check_integer
from .._support.keys import as_keys
from .._vectors.store import filled_rows
from ..models import KeyedVectors


def chosen_keys(wv: KeyedVectors, words: Any, limit: int | None = None) -> list[Any]:
    """Return `words` without repeats, or else the first `limit` keys."""
    if hasattr(wv, "wv"):
        raise TypeError(f"wv is a {type(wv).__name__}; pass its vectors, model.wv")
    if words is not None:
        return list(dict.fromkeys(as_keys(words, "words")))
    rows = filled_rows(wv)[: None if limit is None else check_integer("limit", limit, 0)]
    return [wv.index_to_key[row] for row in rows.tolist()]


def finite_vectors(wv: KeyedVectors, keys: list[Any]) -> np.ndarray:
    """Return the vectors of `keys`, or name one that holds NaN or infinity."""
    vectors = wv[keys]
    if not (is_finite := np.isfinite(vectors).all(axis=1)).all():
        raise ValueError(f"the vector of {keys[is_finite.argmin()]!r} holds NaN or infinity")
    return vectors
