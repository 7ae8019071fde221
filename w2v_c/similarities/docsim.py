"""Cosines of a query with every document of a corpus that is held in memory.

The other indexes are here too, under gensim's import path.
"""

from typing import Any

import numpy as np

from .._linalg import bags
from ._base import MatrixIndex, documents_in_columns, is_mostly_unused
from .sharded import Similarity
from .softcosine import SoftCosineSimilarity
from .wmd import WmdSimilarity

__all__ = ["MatrixSimilarity", "Similarity", "SoftCosineSimilarity", "SparseMatrixSimilarity", "WmdSimilarity"]


class MatrixSimilarity(MatrixIndex):
    """An index of cosines that holds its documents as a dense array, as suits topic vectors.

    Parameters
    ----------
    corpus : iterable of list of (int, float), or matrix
        Bags of words or vectors, read once; or a matrix with a document in each row.
    num_best : int, optional
        Answer with this many (position, cosine) pairs, instead of a cosine for each document.
    dtype : numpy.dtype, default numpy.float32
        The type of the stored numbers.
    num_features : int, optional
        The length of a vector. By default, one more than the largest id. A matrix needs it.
    chunksize : int, default 256
        How many queries are scored at once, in iteration and with `num_best`.
    corpus_len : int, optional
        Not needed: the documents are counted as they are read.

    Attributes
    ----------
    index : numpy.ndarray
        A row of length 1 for each document.

    Examples
    --------
    >>> index = MatrixSimilarity([[(0, 3), (1, 4)], [(1, 1)]])
    >>> index[[(0, 1)]]
    array([0.6, 0. ], dtype=float32)
    """

    def __init__(
        self,
        corpus: Any,
        num_best: int | None = None,
        dtype: Any = np.float32,
        num_features: int | None = None,
        chunksize: int = 256,
        corpus_len: int | None = None,
    ) -> None:
        super().__init__(num_best, chunksize, normalize=True)
        batches = bags.batches(documents_in_columns(corpus, num_features), num_features, dense_ok=True)
        parts = [bags.unit_length(batch).astype(dtype) for batch in batches]
        self.num_features = num_features or max((part.shape[1] for part in parts), default=0)
        if not self.num_features:
            raise ValueError("cannot index a corpus with no features; pass num_features, or documents with terms")
        if not num_features and is_mostly_unused(self.num_features, sum(part.size for part in parts)):
            raise ValueError(
                f"the largest term id is {self.num_features - 1:,}, and a dense index keeps that many numbers "
                "for each document; use SparseMatrixSimilarity, or pass num_features if that is meant"
            )
        self.index = np.zeros((sum(part.shape[0] for part in parts), self.num_features), dtype)
        stop = len(self.index)
        while parts:  # each part is freed as it is copied
            part = parts.pop()
            stop, rows = stop - part.shape[0], self.index[stop - part.shape[0] : stop]
            if bags.is_sparse(part):
                bags.widened(part, self.num_features).toarray(out=rows)
            else:
                rows[:] = part


class SparseMatrixSimilarity(MatrixIndex):
    """An index of cosines that holds its documents as a CSR matrix, as suits TF-IDF vectors.

    Its memory follows the number of entries, however large the ids are.

    Parameters
    ----------
    corpus : iterable of list of (int, float), or matrix
        Bags of words, read once; or a matrix with a document in each row.
    num_features, num_terms : int, optional
        Two names for the length of a vector. By default, one more than the largest id. A matrix needs it.
    num_docs, num_nnz : int, optional
        Not needed: documents and entries are counted as they are read.
    num_best : int, optional
        Answer with this many (position, cosine) pairs, instead of a cosine for each document.
    chunksize : int, default 500
        How many queries are scored at once, in iteration and with `num_best`.
    dtype : numpy.dtype, default numpy.float32
        The type of the stored numbers.
    maintain_sparsity : bool, default False
        Answer a corpus of queries with a sparse matrix.
    normalize_queries, normalize_documents : bool, default True
        Scale them to length 1. With neither, the scores are dot products.

    Attributes
    ----------
    index : scipy.sparse.csr_matrix
        A row for each document.

    Examples
    --------
    >>> index = SparseMatrixSimilarity([[(0, 3), (1, 4)], [(1, 1)]], num_best=1)
    >>> index[[(1, 2)]]
    [(1, 1.0)]
    """

    def __init__(
        self,
        corpus: Any,
        num_features: int | None = None,
        num_terms: int | None = None,
        num_docs: int | None = None,
        num_nnz: int | None = None,
        num_best: int | None = None,
        chunksize: int = 500,
        dtype: Any = np.float32,
        maintain_sparsity: bool = False,
        normalize_queries: bool = True,
        normalize_documents: bool = True,
    ) -> None:
        super().__init__(num_best, chunksize, normalize_queries)
        self.maintain_sparsity = maintain_sparsity
        features = num_features or num_terms or getattr(corpus, "num_terms", None)
        rows = bags.whole(documents_in_columns(corpus, features), features)
        self.index = (bags.unit_length(rows) if normalize_documents else rows).astype(dtype)
