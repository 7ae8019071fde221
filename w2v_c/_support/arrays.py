"""Small operations on the rows of NumPy arrays."""

import math
from itertools import pairwise

import numpy as np


def row_norms(rows: np.ndarray) -> np.ndarray:
    """The length of each row, without a temporary copy of the matrix."""
    return np.sqrt(np.einsum("...i,...i->...", rows, rows, dtype=np.promote_types(rows.dtype, np.float32)))


def unit_rows(rows: np.ndarray) -> np.ndarray:
    """Each row scaled to length 1. A zero row stays zero."""
    if rows.ndim == 1 and rows.dtype == np.float32:  # the commonest call, in a quarter of the time
        return rows / (math.sqrt(rows.dot(rows)) or 1)
    norms = row_norms(rows)[..., None]
    return rows / np.where(norms == 0, 1, norms)


def split_rows(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """An object array of the runs of `values` between `starts`."""
    runs = (values[start:stop] for start, stop in pairwise(starts.tolist()))
    return np.fromiter(runs, object, len(starts) - 1)
