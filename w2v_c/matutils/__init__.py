"""Vector helpers, and conversions between lists of (id, weight) pairs and matrices, under gensim's names."""

import math
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from .._linalg import bags
from .._linalg.bags import Bag, MatrixCorpus
from .._support.checks import check_choice
from ._distances import cossim, hellinger, isbow, jaccard, jaccard_distance, jensen_shannon, kullback_leibler

__all__ = [
    "Dense2Corpus",
    "Scipy2Corpus",
    "Sparse2Corpus",
    "any2sparse",
    "argsort",
    "corpus2csc",
    "corpus2dense",
    "cossim",
    "dense2vec",
    "full2sparse",
    "full2sparse_clipped",
    "hellinger",
    "isbow",
    "ismatrix",
    "jaccard",
    "jaccard_distance",
    "jensen_shannon",
    "kullback_leibler",
    "pad",
    "ret_normalized_vec",
    "scipy2sparse",
    "sparse2full",
    "unitvec",
    "veclen",
    "zeros_aligned",
]


def argsort(x: Any, topn: int | None = None, reverse: bool = False) -> np.ndarray:
    """Return the indices of the smallest values of `x`, in order.

    Parameters
    ----------
    x : array_like
        The values.
    topn : int, optional
        How many indices to return; by default, all.
    reverse : bool
        Start from the largest value.

    Examples
    --------
    >>> argsort([3, 9, 5], topn=2, reverse=True).tolist()
    [1, 2]
    """
    values = -np.asarray(x, np.float64) if reverse else np.asarray(x)
    if topn is None or topn >= len(values):
        return np.argsort(values, kind="stable")
    best = np.sort(np.argpartition(values, max(topn, 0))[: max(topn, 0)])
    return best[np.argsort(values[best], kind="stable")]


def unitvec(vec: Any, norm: str = "l2", return_norm: bool = False) -> Any:
    """Return a vector divided by its length, in the form that it came in. A zero vector stays zero.

    Parameters
    ----------
    vec : array, sparse matrix or list of (int, float)
        The vector.
    norm : {"l2", "l1", "unique"}
        The length: Euclidean, the sum of absolute values, or the number of non-zero entries.
    return_norm : bool
        Return a pair of the result and the length.

    Examples
    --------
    >>> unitvec([(0, 3.0), (7, 4.0)])
    [(0, 0.6), (7, 0.8)]
    """
    check_choice("norm", norm, ("l1", "l2", "unique"))
    is_matrix = isinstance(vec, np.ndarray) or bags.is_sparse(vec)
    vec = vec if is_matrix else list(vec)
    if not is_matrix and vec and np.isscalar(vec[0]):
        raise TypeError(f"vec starts with {vec[0]!r}, not an (id, weight) pair; pass numbers as a NumPy array")
    values = vec.tocsr().data if bags.is_sparse(vec) else vec if is_matrix else [weight for _, weight in vec]
    order = {"l2": 2, "l1": 1, "unique": 0}[norm]
    length = float(np.linalg.norm(np.asarray(values, float).ravel(), order)) or 1.0
    result = vec / length if is_matrix else ret_normalized_vec(vec, length)
    return (result, length) if return_norm else result


def veclen(vec: Bag) -> float:
    """Return the Euclidean length of a bag of words.

    Parameters
    ----------
    vec : list of (int, float)
        The bag.
    """
    return math.hypot(*(weight for _, weight in vec))


def ret_normalized_vec(vec: Bag, length: float) -> Bag:
    """Return a bag of words with its weights divided by `length`.

    Parameters
    ----------
    vec : list of (int, float)
        The bag.
    length : float
        The divisor.
    """
    return [(term, weight / length) for term, weight in vec]


def ismatrix(m: Any) -> bool:
    """Return whether `m` is a sparse matrix, or an array of numbers with two dimensions.

    Parameters
    ----------
    m : object
        Anything.
    """
    return bags.is_matrix(m)


def pad(mat: np.ndarray, padrow: int, padcol: int) -> np.ndarray:
    """Return a matrix with zeros added below it and to its right.

    Parameters
    ----------
    mat : array
        The matrix.
    padrow, padcol : int
        How many rows and columns to add. A negative number adds none.
    """
    return np.pad(mat, [(0, max(padrow, 0)), (0, max(padcol, 0))])


def zeros_aligned(shape: Any, dtype: Any, order: Literal["C", "F"] = "C", align: int = 128) -> np.ndarray:
    """Return an array of zeros whose first byte is aligned in memory.

    Parameters
    ----------
    shape : int or tuple of int
        The shape.
    dtype : numpy.dtype
        The type.
    order : {"C", "F"}
        Whether rows or columns are contiguous.
    align : int
        The address is a multiple of this.
    """
    memory = np.zeros(int(np.prod(shape)) * np.dtype(dtype).itemsize + align, np.uint8)
    return np.ndarray(shape, dtype, memory, offset=-memory.ctypes.data % align, order=order)


def sparse2full(doc: Bag, length: int) -> np.ndarray:
    """Return a bag of words as an array of float32.

    Parameters
    ----------
    doc : list of (int, float)
        The bag.
    length : int
        The number of terms.
    """
    return bags.as_dense(doc, length).astype(np.float32)


def full2sparse(vec: Any, eps: float = 1e-9) -> Bag:
    """Return an array as a bag of words. Also named `dense2vec`.

    Parameters
    ----------
    vec : array_like
        A weight for each term.
    eps : float
        Weights of this size or less are left out.
    """
    return next(bags.bags_of(np.asarray(vec, float).reshape(1, -1), eps))


dense2vec = full2sparse


def full2sparse_clipped(vec: Any, topn: int, eps: float = 1e-9) -> Bag:
    """Return the entries of greatest size as (id, weight) pairs, greatest first.

    Parameters
    ----------
    vec : array_like
        A weight for each term.
    topn : int
        The most pairs to return.
    eps : float
        Weights of this size or less are left out.
    """
    values = np.asarray(vec, float)
    best = argsort(np.abs(values), topn, reverse=True)
    return [(term, value) for term, value in zip(best.tolist(), values[best].tolist(), strict=True) if abs(value) > eps]


def scipy2sparse(vec: Any, eps: float = 1e-9) -> Bag:
    """Return a sparse matrix of one row as a bag of words.

    Parameters
    ----------
    vec : sparse matrix
        The row.
    eps : float
        Weights of this size or less are left out.
    """
    (bag,) = bags.bags_of(vec.reshape(1, -1).tocsr() if vec.ndim == 1 else vec.tocsr())
    return [pair for pair in bag if abs(pair[1]) > eps]


def any2sparse(vec: Any, eps: float = 1e-9) -> Bag:
    """Return any kind of vector as a bag of words.

    Parameters
    ----------
    vec : array, sparse matrix or list of (int, float)
        The vector.
    eps : float
        Weights of this size or less are left out.
    """
    if isinstance(vec, np.ndarray):
        return full2sparse(vec, eps)
    if bags.is_sparse(vec):
        return scipy2sparse(vec, eps)
    return [(int(term), float(weight)) for term, weight in vec if abs(weight) > eps]


def corpus2csc(
    corpus: Any,
    num_terms: int | None = None,
    dtype: Any = np.float64,
    num_docs: int | None = None,
    num_nnz: int | None = None,
    printprogress: int = 0,
) -> Any:
    """Return a corpus as a SciPy CSC matrix with a column for each document.

    Parameters
    ----------
    corpus : iterable of list of (int, float)
        Bags of words.
    num_terms : int, optional
        The number of rows; by default, as many as the corpus needs.
    dtype : numpy.dtype
        The type of the weights.
    num_docs : int, optional
        The number of documents, which is checked.
    num_nnz, printprogress : int
        Have no effect. gensim uses them to allocate memory and to log.

    Examples
    --------
    >>> corpus2csc([[(0, 1.0)], [(2, 5.0)]]).shape
    (3, 2)
    """
    rows = bags.whole(corpus, getattr(corpus, "num_terms", None) if num_terms is None else num_terms)
    if num_docs not in (None, rows.shape[0]):
        raise ValueError(f"num_docs is {num_docs}, but the corpus has {rows.shape[0]} documents")
    return rows.astype(dtype).T


def corpus2dense(corpus: Any, num_terms: int, num_docs: int | None = None, dtype: Any = np.float32) -> np.ndarray:
    """Return a corpus as an array with a column for each document.

    Parameters
    ----------
    corpus : iterable of list of (int, float)
        Bags of words.
    num_terms : int
        The number of rows.
    num_docs : int, optional
        The number of documents, which is checked.
    dtype : numpy.dtype
        The type of the weights.
    """
    return corpus2csc(corpus, num_terms, dtype, num_docs).toarray()


class Sparse2Corpus(MatrixCorpus):
    """A sparse matrix as a corpus of bags of words, which can be indexed and sliced.

    Parameters
    ----------
    sparse : sparse matrix
        The weights.
    documents_columns : bool
        Whether a document is a column, or else a row.
    """

    def __init__(self, sparse: Any, documents_columns: bool = True) -> None:
        self.sparse = (sparse if documents_columns else sparse.T).tocsc()

    def _batches(self) -> Iterator[Any]:
        return bags.batches(self.sparse)

    def __len__(self) -> int:
        return self.sparse.shape[1]

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, int | np.integer):
            if not -len(self) <= key < len(self):
                raise IndexError(f"there is no document {key}: the corpus has {len(self)}")
            number, matrix = key % len(self), self.sparse
            part = slice(matrix.indptr[number], matrix.indptr[number + 1])
            return sorted(zip(matrix.indices[part].tolist(), matrix.data[part].tolist(), strict=True))
        return Sparse2Corpus(self.sparse[:, key])


class Dense2Corpus(MatrixCorpus):
    """An array as a corpus of bags of words, which can be indexed and sliced.

    Parameters
    ----------
    dense : array
        The weights.
    documents_columns : bool
        Whether a document is a column, or else a row.
    """

    def __init__(self, dense: np.ndarray, documents_columns: bool = True) -> None:
        self.dense = np.asarray(dense).T if documents_columns else np.asarray(dense)

    def _batches(self) -> Iterator[Any]:
        return bags.batches(self.dense.T, dense_ok=True)

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, key: Any) -> Any:
        rows = self.dense[key]
        return full2sparse(rows) if rows.ndim == 1 else Dense2Corpus(rows, documents_columns=False)


class Scipy2Corpus:
    """A sequence of arrays or sparse rows as a corpus of bags of words.

    Parameters
    ----------
    vecs : iterable of array or sparse matrix
        A vector for each document.
    """

    def __init__(self, vecs: Any) -> None:
        self.vecs = vecs

    def __iter__(self) -> Iterator[Bag]:
        return map(any2sparse, self.vecs)

    def __len__(self) -> int:
        return self.vecs.shape[0] if bags.is_sparse(self.vecs) else len(self.vecs)
