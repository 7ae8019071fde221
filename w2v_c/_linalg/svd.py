"""The truncated SVD of a sparse matrix, by block Lanczos on its Gram matrix."""

from functools import reduce
from typing import Any

import numpy as np

from .._kernels import fastest_module
from .._support.threads import Crew
from .bags import csr_arrays, even_cuts

_DENSE_LIMIT = 1200  # up to this size the Gram matrix is formed and solved exactly
_ZERO = 1e-13  # an eigenvalue this far below the largest is rounding error


def truncated_svd(
    matrix: Any, rank: int, workers: int, seed: int | None = 0, tolerance: float = 1e-3
) -> tuple[np.ndarray, np.ndarray]:
    """Return the first `rank` left singular vectors and values, or as many as the matrix has.

    Iteration ends when no value has moved by more than `tolerance` of itself.
    """
    is_wide = matrix.shape[0] <= matrix.shape[1]
    tall = (matrix.T if is_wide else matrix).tocsr()
    if not tall.nnz:
        return np.zeros((matrix.shape[0], 0)), np.zeros(0)
    if tall.shape[1] <= max(_DENSE_LIMIT, 5 * rank):
        exact = tall.astype(np.float64)
        squares, vectors = _largest_eigenpairs((exact.T @ exact).toarray(), rank)
    else:
        for dtype in (np.float32, np.float64):
            squares, vectors = _lanczos(tall, rank, dtype, workers, np.random.default_rng(seed), tolerance)
            if len(squares) == rank and squares[-1] > 1e-5 * squares[0]:  # or float32 cannot resolve the last
                break
    values = np.sqrt(squares)
    left = vectors if is_wide else tall @ vectors / values.astype(vectors.dtype)
    return with_fixed_signs(left), values


def with_fixed_signs(vectors: np.ndarray) -> np.ndarray:
    """Make each column's entry of greatest size positive, in place, so that results can be compared."""
    if vectors.size:
        vectors *= np.where(vectors.max(axis=0) >= -vectors.min(axis=0), 1, -1).astype(vectors.dtype)
    return vectors


def _largest_eigenpairs(symmetric: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the largest `count` eigenvalues that are not zero, largest first, and their vectors."""
    values, vectors = np.linalg.eigh(symmetric)
    kept = np.flatnonzero(values > _ZERO * values[-1])[::-1][:count]
    return values[kept], vectors[:, kept]


def _lanczos(
    tall: Any, rank: int, dtype: Any, workers: int, random: np.random.Generator, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the largest `rank` eigenvalues of ``tall.T @ tall``, and their vectors."""
    loops, size = fastest_module(), tall.shape[1]
    width = loops.PANEL_WIDTH
    indptr, indices, data = csr_arrays(tall)
    scale = float(np.abs(data).max())  # keeps the squares within float32
    data = data / np.float32(scale or 1)
    parts = even_cuts(indptr, min(workers, 1 + tall.nnz // (20 * size)))

    def product(member: int, panel: np.ndarray) -> np.ndarray:
        out = np.zeros_like(panel)
        loops.add_gram_product(indptr[parts[member].start : parts[member].stop + 1], indices, data, panel, out)
        return out

    limit = min(size, 12 * rank + 32 * width) // width * width
    basis, projected = np.empty((limit, size), dtype), np.zeros((limit, limit))
    block = random.standard_normal((width, size), dtype)
    used, check_at, before = 0, 2 * rank + width, np.zeros(rank)
    with Crew(len(parts)) as crew:
        while used < limit:
            basis[used : used + width] = _orthonormal(block, basis[:used], random)
            block = reduce(np.add, crew.each(product, basis[used : used + width].T.copy())).T.copy()
            used += width
            overlaps = block @ basis[:used].T
            projected[used - width : used, :used] = overlaps
            block -= overlaps @ basis[:used]
            if used >= check_at:
                now = np.sqrt(np.maximum(np.linalg.eigvalsh(projected[:used, :used])[-rank:], 0))
                rounding_error = np.sqrt(np.finfo(dtype).eps) * 1e-2 * now[-1]
                if (now - before <= tolerance * now + rounding_error).all():
                    break
                check_at, before = used + max(rank // 3, width), now
    squares, coefficients = _largest_eigenpairs(projected[:used, :used], rank)
    return squares * scale**2, basis[:used].T @ coefficients.astype(dtype)


def _orthonormal(block: np.ndarray, basis: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return orthonormal rows outside `basis` that span `block`, with random ones where it has too few directions."""
    for attempt in range(8):
        values, vectors = np.linalg.eigh((block @ block.T).astype(np.float64))
        if attempt and values[0] > 0.5:  # little was lost in the last projection, so it was accurate
            return ((vectors / np.sqrt(values)).T.astype(block.dtype)) @ block
        is_lost = values <= max(values[-1] * 10 * np.finfo(block.dtype).eps, 1e-30)
        block = (vectors / np.sqrt(np.where(is_lost, 1, values))).T.astype(block.dtype) @ block
        block[is_lost] = random.standard_normal((is_lost.sum(), block.shape[1])) / np.sqrt(block.shape[1])
        block -= (block @ basis.T) @ basis
    raise np.linalg.LinAlgError("the SVD could not find new directions; does the matrix hold NaN?")


def merged_svd(columns: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """Return what `truncated_svd` does, for a dense matrix with few columns."""
    columns = columns.astype(np.float64, copy=False)
    squares, coefficients = _largest_eigenpairs(columns.T @ columns, rank)
    return with_fixed_signs(columns @ (coefficients / np.sqrt(squares))), np.sqrt(squares)
