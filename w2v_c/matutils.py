"""Vector helpers, and conversions between lists of (id, weight) pairs and matrices, under gensim's names."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._linalg import bags
from ._linalg.bags import Bag, MatrixCorpus
from ._support.checks import check_choice


def argsort(x: Any, topn: int | None = None, reverse: bool = False) -> np.ndarray:
    """The indices of the `topn` smallest values of `x` in order, or with `reverse` the largest."""
    values = -np.asarray(x, np.float64) if reverse else np.asarray(x)
    if topn is None or topn >= len(values):
        return np.argsort(values, kind="stable")
    best = np.sort(np.argpartition(values, max(topn, 0))[: max(topn, 0)])
    return best[np.argsort(values[best], kind="stable")]


def unitvec(vec: Any, norm: str = "l2", return_norm: bool = False) -> Any:
    """An array, sparse matrix or bag of words divided by its `norm`: "l2", "l1" or "unique"."""
    check_choice("norm", norm, ("l1", "l2", "unique"))
    is_matrix = isinstance(vec, np.ndarray) or bags.is_sparse(vec)
    vec = vec if is_matrix else list(vec)
    values = vec.tocsr().data if bags.is_sparse(vec) else vec if is_matrix else [weight for _, weight in vec]
    order = {"l2": 2, "l1": 1, "unique": 0}[norm]
    length = float(np.linalg.norm(np.asarray(values, float).ravel(), order)) or 1.0
    result = vec / length if is_matrix else [(term, weight / length) for term, weight in vec]
    return (result, length) if return_norm else result


def cossim(vec1: Bag, vec2: Bag) -> float:
    """The cosine of two bags of words."""
    first, second = dict(vec1), dict(vec2)
    product = sum(float(first[term]) * second[term] for term in first.keys() & second.keys())
    return float(product / (math.hypot(*first.values()) * math.hypot(*second.values()) or 1))


def sparse2full(doc: Bag, length: int) -> np.ndarray:
    return bags.as_dense(doc, length).astype(np.float32)


def full2sparse(vec: Any, eps: float = 1e-9) -> Bag:
    return next(bags.bags_of(np.asarray(vec, float).reshape(1, -1), eps))


dense2vec = full2sparse


def full2sparse_clipped(vec: Any, topn: int, eps: float = 1e-9) -> Bag:
    """The `topn` entries of greatest size, greatest first."""
    values = np.asarray(vec, float)
    best = argsort(np.abs(values), topn, reverse=True)
    return [(term, value) for term, value in zip(best.tolist(), values[best].tolist(), strict=True) if abs(value) > eps]


def scipy2sparse(vec: Any, eps: float = 1e-9) -> Bag:
    """The bag of words for a sparse matrix of one row."""
    (bag,) = bags.bags_of(vec.tocsr())
    return [pair for pair in bag if abs(pair[1]) > eps]


def any2sparse(vec: Any, eps: float = 1e-9) -> Bag:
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
    """The corpus as a SciPy CSC matrix with a column for each document."""
    rows = bags.whole(corpus, getattr(corpus, "num_terms", None) if num_terms is None else num_terms)
    if num_docs not in (None, rows.shape[0]):
        raise ValueError(f"num_docs is {num_docs}, but the corpus has {rows.shape[0]} documents")
    return rows.astype(dtype).T


def corpus2dense(corpus: Any, num_terms: int, num_docs: int | None = None, dtype: Any = np.float32) -> np.ndarray:
    """The corpus as an array with a column for each document."""
    return corpus2csc(corpus, num_terms, dtype, num_docs).toarray()


class Sparse2Corpus(MatrixCorpus):
    """A sparse matrix as a corpus."""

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
    """An array as a corpus."""

    def __init__(self, dense: np.ndarray, documents_columns: bool = True) -> None:
        self.dense = np.asarray(dense).T if documents_columns else np.asarray(dense)

    def _batches(self) -> Iterator[Any]:
        return bags.batches(self.dense.T, dense_ok=True)

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, key: Any) -> Any:
        rows = self.dense[key]
        return full2sparse(rows) if rows.ndim == 1 else Dense2Corpus(rows, documents_columns=False)
