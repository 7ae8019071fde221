"""What the indexes of documents share: reading a query, and picking the best answers."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import scipy

from .._formats.saveload import SaveLoad
from .._linalg import bags
from .._support.arrays import unit_rows
from .._support.checks import check_integer
from .._support.threads import slices
from ..matutils import full2sparse_clipped

_SMALL_WIDTH = 1 << 22  # features; an array with a number for each costs little


def documents_in_columns(value: Any, features: int | None) -> Any:
    """Turn a matrix that has a document in each row, as gensim's indexes take it, into a corpus.

    One that only fits with a document in each column is left as it is, as is anything but a matrix.
    """
    if not bags.is_matrix(value):
        return value
    if features is None:
        raise ValueError("with a matrix, pass num_features, to say which way its documents lie")
    if value.shape == (features, features):
        advice = "if they are its columns, pass matutils.Sparse2Corpus(matrix) or Dense2Corpus(matrix)"
        warnings.warn(f"taking the rows of this square matrix as the documents; {advice}", stacklevel=3)
    fits_only_as_columns = value.shape[0] == features and value.shape[1] != features
    return value if fits_only_as_columns else value.T


def query_batches(query: Any, features: int, dense_ok: bool = True) -> tuple[bool, Iterator[Any]]:
    """Return whether `query` is a corpus, and its documents as the rows of matrices."""
    is_one_row = bags.is_sparse(query) and query.shape[0] == 1 and features > 1
    if is_one_row or (isinstance(query, np.ndarray) and query.ndim == 1):
        is_corpus, corpus = False, query.reshape(1, -1).T
    elif isinstance(query, np.ndarray) or bags.is_sparse(query):
        is_corpus, corpus = True, documents_in_columns(query, features)
    else:
        is_corpus, query = bags.split_kind(query)
        corpus = query if is_corpus else [query]
    return is_corpus, bags.batches(corpus, features, dense_ok)


def is_mostly_unused(features: int, entries: int) -> bool:
    """Return whether an array as long as the largest id would dwarf the entries, as with hashed ids."""
    return features > max(entries, _SMALL_WIDTH)


class SimilarityIndex(SaveLoad):
    """Scores queries against its documents, a batch at a time."""

    maintain_sparsity = False

    def __init__(self, num_best: int | None, chunksize: int, normalize: bool) -> None:
        self.num_best = None if num_best is None else check_integer("num_best", num_best, 0)
        self.chunksize, self.normalize = check_integer("chunksize", chunksize, 0) or 1, normalize

    def __len__(self) -> int:
        """Return the number of documents."""
        raise NotImplementedError

    def __str__(self) -> str:
        """Return the class and the size of the index."""
        return f"{type(self).__name__}<{len(self)} docs, {self._width()} features>"

    def _width(self) -> int:
        raise NotImplementedError

    def _scores(self, batch: Any) -> Any:
        """Return a row of scores for each query of the batch."""
        raise NotImplementedError

    def _own_batches(self) -> Iterable[Any]:
        """Return the documents as batches of queries."""
        raise NotImplementedError

    def _batches(self, query: Any, normalize: bool) -> tuple[bool, Iterable[Any]]:
        is_corpus, batches = query_batches(query, self._width())
        return is_corpus, map(bags.unit_length, batches) if normalize else batches

    def _best(self, batch: Any, count: int) -> list[bags.Bag]:
        scores = self._scores(batch)
        return [full2sparse_clipped(row.toarray()[0] if bags.is_sparse(row) else row, count) for row in scores]

    def _answer(self, query: Any, normalize: bool, count: int | None) -> Any:
        is_corpus, batches = self._batches(query, normalize)
        if count is not None:
            # In chunks, so that the whole table of scores is never held.
            chunks = (batch[part] for batch in batches for part in slices(batch.shape[0], self.chunksize or 1))
            best = [pairs for chunk in chunks for pairs in self._best(chunk, count)]
            return self._as_lists_or_matrix(best) if is_corpus else best[0]
        scores = list(map(self._scores, batches))
        if self.maintain_sparsity:
            matrix = bags.stacked(scores, len(self))
            return matrix if is_corpus else matrix.toarray()[0]
        matrix = scores[0] if len(scores) == 1 else np.concatenate([np.zeros((0, len(self)), np.float32), *scores])
        return matrix if is_corpus else matrix[0]

    def _as_lists_or_matrix(self, best: list[bags.Bag]) -> Any:
        if not self.maintain_sparsity:
            return best
        # Built by hand, so that each row's entries stay best first.
        positions, scores = np.reshape([pair for pairs in best for pair in pairs], (-1, 2)).T
        starts = np.cumsum([0, *map(len, best)])
        return scipy.sparse.csr_matrix((scores.copy(), positions.astype(np.int64), starts), (len(best), len(self)))

    def get_similarities(self, query: Any) -> Any:
        """Score a query against every document, whatever `num_best` is.

        A cosine index does not scale the query to length 1 here, as it does in `index[query]`.

        Parameters
        ----------
        query : document or corpus
            As for `index[query]`.

        Returns
        -------
        numpy.ndarray
            A score for each document; for a corpus, a row of them for each query.
        """
        return self._answer(query, False, None)

    def __getitem__(self, query: Any) -> Any:
        """Score a query against every document.

        Parameters
        ----------
        query : document or corpus
            One document, in the form of those that were indexed, or several.

        Returns
        -------
        numpy.ndarray or list of (int, float)
            A score for each document. With `num_best`, the (position, score) pairs whose scores are furthest
            from 0, best first, without scores of 0. For a corpus, one such answer for each query.
        """
        return self._answer(query, self.normalize, self.num_best)

    def __iter__(self) -> Iterator[Any]:
        """Yield the answer for each indexed document as the query."""
        for batch in self._own_batches():
            count = self.num_best
            yield from self._scores(batch) if count is None else self._as_lists_or_matrix(self._best(batch, count))


class MatrixIndex(SimilarityIndex):
    """Scores by dot products with the rows of `index`, a dense array or a CSR matrix."""

    index: Any
    _transient = ("_narrowed",)
    _narrowed: tuple[Any, ...] = (None,)  # an `index`, the terms that it uses, and its columns for them

    def __len__(self) -> int:
        """Return the number of documents."""
        return self.index.shape[0]

    def _width(self) -> int:
        return self.index.shape[1]

    def _own_batches(self) -> Iterable[Any]:
        return (self.index[part] for part in slices(len(self), self.chunksize or 1))

    def _has_hashed_ids(self) -> bool:
        return bags.is_sparse(self.index) and is_mostly_unused(self._width(), self.index.nnz)

    def _in_used_columns(self, batch: Any) -> tuple[Any, Any]:
        """Return the index and the batch with only the columns that the index uses."""
        if self._narrowed[0] is not self.index:
            terms = np.union1d(self.index.indices, np.int32(0))  # never empty
            self._narrowed = self.index, terms, bags.columns_of(self.index, terms)
        _, terms, index = self._narrowed
        return index, bags.columns_of(batch, terms)

    def _scores(self, batch: Any) -> Any:
        index, batch = self.index, batch.astype(self.index.dtype)
        if not bags.is_sparse(index):
            return (batch.toarray() if bags.is_sparse(batch) else batch) @ index.T
        batch = scipy.sparse.csr_matrix(batch)
        if self._has_hashed_ids():
            index, batch = self._in_used_columns(batch)
        if self.maintain_sparsity:
            return (index @ batch.T).T.tocsr()
        return (index @ batch.toarray()[0])[None] if batch.shape[0] == 1 else (index @ batch.T).T.toarray()

    def _answer(self, query: Any, normalize: bool, count: int | None) -> Any:
        if isinstance(query, np.ndarray) or bags.is_sparse(query) or self._has_hashed_ids():
            return super()._answer(query, normalize, count)
        is_corpus, query = bags.split_kind(query)
        if is_corpus:
            return super()._answer(query, normalize, count)
        vector = bags.as_dense(query, self._width())  # for one bag, quicker than making a sparse matrix
        scores = self.index @ (unit_rows(vector) if normalize else vector).astype(self.index.dtype)
        return scores if count is None else full2sparse_clipped(scores, count)
