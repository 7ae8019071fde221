"""An index of Word Mover's Distances."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy.spatial.distance import cdist

from .._linalg import bags
from .._support.arrays import unit_rows
from .._support.keys import as_keys, is_iterable, unboxed
from .._support.threads import slices
from ..matutils import full2sparse_clipped
from ._base import SimilarityIndex

_ROUNDING = 1e-5  # how far a computed bound may lie above the computed distance


def _token_lists(corpus: Any, name: str) -> np.ndarray:
    if isinstance(corpus, str | bytes):
        raise TypeError(f"{name} is a {type(corpus).__name__}; pass lists of tokens, such as text.split()")
    documents = (as_keys(tokens, f"{name}[{number}]") for number, tokens in enumerate(unboxed(corpus)))
    return np.fromiter(map(list, documents), object)


class WmdSimilarity(SimilarityIndex):
    """An index that scores lists of tokens by 1 / (1 + their Word Mover's Distance). Needs the ``wmd`` extra.

    That extra's library, POT, has no wheel for Python 3.15, and takes about six minutes to compile.

    Words without a vector are left out, and a document that has no others scores 0. With `num_best`, the
    relaxed distance of Kusner et al. (2015) rules out most documents cheaply; the answer is still exact.

    Parameters
    ----------
    corpus : iterable of list of str
        The documents, read once.
    kv_model : KeyedVectors
        The word vectors.
    num_best : int, optional
        Answer with this many (position, score) pairs, instead of a score for each document.
    chunksize : int, default 256
        How many queries are scored at once, in iteration.

    Attributes
    ----------
    corpus : list of list of str
        The documents.
    wv : KeyedVectors
        The word vectors.
    """

    _transient = ("_counts",)

    def __init__(self, corpus: Any, kv_model: Any, num_best: int | None = None, chunksize: int = 256) -> None:
        super().__init__(num_best, chunksize, normalize=False)
        if not hasattr(kv_model, "wmdistance"):
            raise TypeError(f"kv_model is a {type(kv_model).__name__}; pass word vectors, such as model.wv")
        self.corpus, self.wv = _token_lists(corpus, "corpus").tolist(), kv_model

    @property
    def index(self) -> np.ndarray:
        """The positions of the documents."""
        return np.arange(len(self))

    def __len__(self) -> int:
        """Return the number of documents."""
        return len(self.corpus)

    def _width(self) -> int:
        return self.wv.vector_size

    def _own_batches(self) -> Iterable[Any]:
        return (_token_lists(self.corpus[part], "corpus") for part in slices(len(self), self.chunksize))

    def _batches(self, query: Any, normalize: bool) -> tuple[bool, Iterable[Any]]:
        if isinstance(query, str | bytes):
            raise TypeError(f"the query is a {type(query).__name__}; pass a list of tokens, such as text.split()")
        items = list(unboxed(query))
        is_corpus = bool(items) and is_iterable(items[0]) and not isinstance(items[0], str | np.generic)
        return is_corpus, [_token_lists(items if is_corpus else [items], "query")]

    def _scores(self, batch: Any) -> np.ndarray:
        distances = [self.wv.wmdistance(document, query) for query in batch for document in self.corpus]
        return 1 / (1 + np.reshape(distances, (len(batch), len(self))))

    def _best(self, batch: Any, count: int) -> list[bags.Bag]:
        words, counts = self._counts
        known = [number for number, word in enumerate(words) if word in self.wv]
        if not (known and count):
            return [[] for _ in batch]
        vectors, counts = unit_rows(self.wv[[words[number] for number in known]]), counts[:, known]
        return [self._nearest(query, self._lower_bounds(query, vectors, counts), count) for query in batch]

    @cached_property
    def _counts(self) -> tuple[list[Any], Any]:
        """The words of the corpus, and a row of their counts for each document."""
        ids: dict[Any, int] = {}
        counts = [[(ids.setdefault(word, len(ids)), n) for word, n in Counter(text).items()] for text in self.corpus]
        return list(ids), bags.from_pairs(counts)

    def _lower_bounds(self, query: Sequence[Any], vectors: np.ndarray, counts: Any) -> np.ndarray:
        """Return each document's distance if every word of one side could move to its nearest on the other."""
        bounds = np.full(len(self), np.inf)
        bag = Counter(word for word in query if word in self.wv)
        if not bag:
            return bounds
        filled = np.flatnonzero(np.diff(counts.indptr))
        costs = cdist(unit_rows(self.wv[list(bag)]), vectors)
        from_documents = (counts @ costs.min(axis=0))[filled] / bags.row_sums(counts, counts.data)[filled]
        from_query = sum(
            weight / bag.total() * np.minimum.reduceat(row[counts.indices], counts.indptr[filled])
            for weight, row in zip(bag.values(), costs, strict=True)
        )
        bounds[filled] = np.maximum(from_documents, from_query)
        return bounds

    def _nearest(self, query: Sequence[Any], bounds: np.ndarray, count: int) -> bags.Bag:
        distances = np.full(len(self), np.inf)
        nearest: list[float] = []  # a heap of the `count` smallest distances, the largest first
        for position in np.argsort(bounds)[: np.isfinite(bounds).sum()]:
            if len(nearest) == count and bounds[position] > nearest[0] + _ROUNDING:
                break
            distances[position] = distance = self.wv.wmdistance(self.corpus[position], query)
            (heapq.heappushpop_max if len(nearest) == count else heapq.heappush_max)(nearest, distance)
        return full2sparse_clipped(1 / (1 + distances), count)
