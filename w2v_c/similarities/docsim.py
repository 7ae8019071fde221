"""Cosines of a query with every document of a corpus that is held in memory."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy

from .._formats.saveload import SaveLoad
from .._linalg import bags
from .._support.arrays import unit_rows
from .._support.threads import slices
from ..matutils import full2sparse_clipped


def _documents_in_columns(value: Any, features: int | None) -> Any:
    """Here gensim takes a matrix with a document in each row; one that only fits the other way is turned."""
    if not bags.is_matrix(value):
        return value
    if features is None:
        raise ValueError("with a matrix, pass num_features, to say which way its documents lie")
    if value.shape == (features, features):
        advice = "if they are its columns, pass matutils.Sparse2Corpus(matrix) or Dense2Corpus(matrix)"
        warnings.warn(f"taking the rows of this square matrix as the documents; {advice}", stacklevel=3)
    return value if value.shape[1] != features == value.shape[0] else value.T


class _Similarity(SaveLoad):
    index: Any
    maintain_sparsity = False

    def __init__(self, num_best: int | None, chunksize: int, normalize: bool) -> None:
        self.num_best, self.chunksize, self.normalize = num_best, chunksize, normalize

    def __len__(self) -> int:
        return self.index.shape[0]

    def __str__(self) -> str:
        return f"{type(self).__name__}<{len(self)} docs, {self.index.shape[1]} features>"

    def _scores(self, batch: Any) -> Any:
        batch = batch.astype(self.index.dtype)
        if not bags.is_sparse(self.index):
            return (batch.toarray() if bags.is_sparse(batch) else batch) @ self.index.T
        scores = (self.index @ scipy.sparse.csr_matrix(batch).T).T
        return scores.tocsr() if self.maintain_sparsity else scores.toarray()

    def _query(self, query: Any, normalize: bool) -> Any:
        features = self.index.shape[1]
        is_one_row = bags.is_sparse(query) and query.shape[0] == 1 < features
        if is_one_row or (isinstance(query, np.ndarray) and query.ndim == 1):
            is_corpus, corpus = False, query.reshape(-1, 1)
        elif isinstance(query, np.ndarray) or bags.is_sparse(query):
            is_corpus, corpus = True, _documents_in_columns(query, features)
        else:
            is_corpus, query = bags.split_kind(query)
            if not is_corpus:
                vector = bags.as_dense(query, features)
                return self.index @ (unit_rows(vector) if normalize else vector).astype(self.index.dtype)
            corpus = query
        batches = bags.batches(corpus, features, dense_ok=True)
        scores = [self._scores(bags.unit_length(batch) if normalize else batch) for batch in batches]
        if self.maintain_sparsity:
            matrix = bags.stacked(scores, len(self))
            return matrix if is_corpus else matrix.toarray()[0]
        matrix = np.concatenate([np.zeros((0, len(self)), self.index.dtype), *scores])
        return matrix if is_corpus else matrix[0]

    def get_similarities(self, query: Any) -> Any:
        """The dot products of a query, or of each of a corpus, with the documents."""
        return self._query(query, normalize=False)

    def _best(self, scores: Any) -> Any:
        if self.num_best is None:
            return scores
        if bags.is_sparse(scores):
            best = [full2sparse_clipped(row.toarray()[0], self.num_best) for row in scores]
            return bags.widened(bags.from_pairs(best), len(self))
        return full2sparse_clipped(scores, self.num_best) if scores.ndim == 1 else [self._best(row) for row in scores]

    def __getitem__(self, query: Any) -> Any:
        """The cosines of a query, or of each of a corpus; with `num_best`, the best (document, cosine) pairs."""
        return self._best(self._query(query, self.normalize))

    def __iter__(self) -> Iterator[Any]:
        """The answer for each indexed document as the query."""
        for part in slices(len(self), self.chunksize):
            yield from self._best(self._scores(self.index[part]))


class MatrixSimilarity(_Similarity):
    """Holds the documents as a dense array, as suits topic vectors."""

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
        batches = bags.batches(_documents_in_columns(corpus, num_features), num_features, dense_ok=True)
        parts = [bags.unit_length(batch).astype(dtype) for batch in batches]
        self.num_features = num_features or max((part.shape[1] for part in parts), default=0)
        if not self.num_features:
            raise ValueError("cannot index a corpus with no features; pass num_features, or documents with terms")
        dense = [bags.widened(part, self.num_features).toarray() if bags.is_sparse(part) else part for part in parts]
        self.index = np.concatenate([np.zeros((0, self.num_features), dtype), *dense])


class SparseMatrixSimilarity(_Similarity):
    """Holds the documents as a CSR matrix, as suits TF-IDF vectors."""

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
        rows = bags.whole(_documents_in_columns(corpus, features), features)
        self.index = (bags.unit_length(rows) if normalize_documents else rows).astype(dtype)
