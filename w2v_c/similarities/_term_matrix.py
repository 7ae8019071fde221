"""Builds the matrix of a `SparseTermSimilarityMatrix` from each term's nearest neighbours."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import scipy

from .._support.arrays import unit_rows
from .._support.threads import run_all, slices, usable_cores
from .._vectors.search import cosine_table
lazy from .._kernels.shortlist import Shortlists
lazy from .._kernels.termsim import TermEntries

_BATCH = 2048  # columns. Later batches leave out the columns that earlier ones have filled.
_BATCH_NUMBERS = 1 << 22
_QUERIES, _ROWS = 512, 192  # the sides of a table of cosines that stays in the cache


def _nearest(vectors: np.ndarray, units: np.ndarray, count: int, floor: float) -> tuple[np.ndarray, np.ndarray]:
    """Return each unit's `count` highest cosines above `floor`, and their rows; past the last, NaN and -1."""

    def search(part: slice) -> tuple[np.ndarray, np.ndarray]:
        queries = np.ascontiguousarray(units[part], np.float32)
        lists = Shortlists(len(queries), count, floor)
        for rows in slices(len(vectors), _ROWS):
            lists.add(cosine_table(vectors[rows], queries), rows.start)
        return lists.ranking()

    cores = usable_cores()
    parts = slices(len(units), min(_QUERIES, math.ceil(len(units) / cores)))
    cosines, rows = zip(*run_all(search, parts, cores), strict=True)
    return np.concatenate(cosines), np.concatenate(rows)


class TermMatrixBuilder:
    """Fills the columns one after another, each with those of its neighbours that still have room."""

    def __init__(self, dictionary: Any, tfidf: Any, symmetric: bool, dominant: bool, limit: int, dtype: Any) -> None:
        self.ids: Mapping[Any, int] = dictionary.token2id
        self.terms = sorted(self.ids, key=self.ids.__getitem__)
        order = len(self.terms)
        if sorted(self.ids.values()) != list(range(order)):
            raise ValueError("the dictionary's ids have gaps or repeats; call its compactify() first")
        self.columns = np.arange(order, dtype=np.int32)
        if tfidf is not None:
            if max(tfidf.idfs, default=-1) >= order:
                raise ValueError(f"tfidf has more terms than the dictionary's {order}; make it from this dictionary")
            idfs = np.array([tfidf.idfs.get(term, -np.inf) for term in range(order)])
            self.columns = self.columns[np.argsort(-idfs, kind="stable")]
        self.place_in_order = np.argsort(self.columns)
        self.symmetric, self.dominant, self.limit, self.dtype = symmetric, dominant, limit, dtype
        self.entries = TermEntries(order, limit, symmetric, dominant)

    def _offer(self, columns: np.ndarray, neighbours: np.ndarray, values: np.ndarray) -> None:
        if not np.isfinite(values).all():
            term = self.terms[columns[np.isfinite(values).all(axis=1).argmin()]]
            raise ValueError(f"a similarity of {term!r} is NaN or infinite")
        # Only a limit on the sum makes the order matter.
        visits = (
            np.argsort(self.place_in_order[neighbours])
            if self.dominant
            else np.broadcast_to(np.arange(values.shape[1]), values.shape)
        )
        rounded = np.ascontiguousarray(values.astype(self.dtype), np.float64)
        self.entries.fill(columns, np.ascontiguousarray(neighbours, np.int32), rounded, visits.astype(np.int32, "C"))

    def fill_one_by_one(self, most_similar: Callable[..., Any]) -> None:
        """Ask `most_similar(term, topn=)` about each term."""
        for column in self.columns.reshape(-1, 1):
            if room := int(self.entries.room[column[0]]):
                pairs = list(most_similar(self.terms[column[0]], topn=room))
                neighbours = np.array([[self.ids.get(term, -1) for term, _ in pairs]], np.int32)
                self._offer(column, neighbours, np.array([[value for _, value in pairs]], float))

    def fill_from_vectors(self, wv: Any, searched: int | None, threshold: float, exponent: float) -> None:
        """Search the first `searched` of the word vectors for a batch of terms at a time."""
        vectors = wv.vectors[:searched]
        id_of_row = np.array([*(self.ids.get(key, -1) for key in wv.index_to_key[:searched]), -1], np.int32)
        known = self.columns[[self.terms[column] in wv for column in self.columns.tolist()]]
        for part in slices(len(known), max(min(_BATCH, _BATCH_NUMBERS // (self.limit + 1)), 1)):
            columns = known[part][self.entries.room[known[part]] > 0]
            if not len(columns):
                continue
            units = unit_rows(wv[[self.terms[column] for column in columns.tolist()]])
            cosines, rows = _nearest(vectors, units, int(self.entries.room[columns].max()) + 1, threshold)
            self._offer(columns, id_of_row[rows], np.where(rows < 0, 1, cosines).astype(float) ** exponent)

    def matrix(self) -> Any:
        """Return the CSC matrix, with ones on its diagonal."""
        values, rows, columns = self.entries.arrays()
        order = len(self.terms)
        chosen = scipy.sparse.csc_matrix((values.astype(self.dtype), (rows, columns)), (order, order))
        return (chosen + chosen.T if self.symmetric else chosen) + scipy.sparse.identity(order, self.dtype, "csc")
