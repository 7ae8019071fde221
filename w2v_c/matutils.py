"""Vector helpers, and conversions between lists of (id, weight) pairs and matrices, under gensim's names."""

from typing import Any

import numpy as np


def argsort(x: Any, topn: int | None = None, reverse: bool = False) -> np.ndarray:
    """The indices of the `topn` smallest values of `x` in order, or with `reverse` the largest."""
    values = -np.asarray(x, np.float64) if reverse else np.asarray(x)
    if topn is None or topn >= len(values):
        return np.argsort(values, kind="stable")
    best = np.sort(np.argpartition(values, max(topn, 0))[: max(topn, 0)])
    return best[np.argsort(values[best], kind="stable")]


def row_norms(rows: np.ndarray) -> np.ndarray:
    """The length of each row, without a temporary copy of the matrix."""
    return np.sqrt(np.einsum("...i,...i->...", rows, rows, dtype=np.promote_types(rows.dtype, np.float32)))


def unit_rows(rows: np.ndarray) -> np.ndarray:
    """Each row scaled to length 1. A zero row stays zero."""
    norms = row_norms(rows)[..., None]
    return rows / np.where(norms == 0, 1, norms)
