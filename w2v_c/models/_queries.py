"""The query half of `KeyedVectors`: similarities and neighbours."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.spatial.distance import cdist

from .._support.arrays import unit_rows
from .._support.checks import import_extra
from .._vectors.search import all_cosines, best_of, nearest
from ._store import VectorStore

logger = logging.getLogger(__name__)

type Neighbours = list[tuple[Any, float]]


class _Scope(NamedTuple):
    """The rows that a search covers."""

    vectors: np.ndarray
    rows: Sequence[int]


class VectorQueries(VectorStore):
    def _weighted(self, items: Any, sign: float) -> list[tuple[Any, float]]:
        """A query's terms, each a key or a vector, with their weights."""
        if items is None:
            return []
        if self._is_key(items) or (isinstance(items, np.ndarray) and items.ndim == 1 and self._is_vector(items)):
            return [(items, sign)]
        terms = []
        for item in items:
            if self._is_key(item) or isinstance(item, np.ndarray):
                terms.append((item, sign))
            elif len(item) == 2 and isinstance(item[1], Real):
                terms.append((item[0], float(item[1])))
            else:
                raise TypeError(f"a query term is a key, a NumPy vector or a (key, weight) pair, not {item!r:.60}")
        return terms

    def _is_vector(self, array: np.ndarray) -> bool:
        is_whole_numbers = array.dtype.kind in "iu" and len(array) == self.vector_size
        return array.dtype.kind == "f" or (is_whole_numbers and not self._has_integer_keys())

    def _vector_of(self, term: Any, norm: bool) -> np.ndarray:
        if not isinstance(term, np.ndarray):
            return self.get_vector(term, norm=norm)
        if term.shape != (self.vector_size,) or not np.isfinite(term).all():
            raise ValueError(f"a query vector must be {self.vector_size} finite numbers; this has shape {term.shape}")
        return term

    def _own_rows(self, terms: Iterable[Any]) -> set[int]:
        return {self.get_index(term, -1) for term in terms if not isinstance(term, np.ndarray)} - {-1}

    def get_mean_vector(
        self,
        keys: Any,
        weights: Any = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> np.ndarray:
        """The weighted mean of the vectors of `keys`. Vectors given in their place are taken as they are."""
        if len(keys) == 0:
            raise ValueError("cannot compute a mean with no input")
        weights = [1] * len(keys) if weights is None else weights
        if len(weights) != len(keys):
            raise ValueError(f"got {len(keys)} keys but {len(weights)} weights")
        mean, total = np.zeros(self.vector_size, np.promote_types(self.vectors.dtype, np.float32)), 0.0
        named = []
        for key, weight in zip(keys, map(float, weights), strict=True):
            is_vector = isinstance(key, np.ndarray)
            if is_vector or not ignore_missing or key in self:
                total += abs(weight)
                if is_vector or len(keys) < 4:
                    mean += weight * self._vector_of(key, pre_normalize)
                else:
                    named.append((key, weight))
        if named:
            found, factors = zip(*named, strict=True)
            vectors = self._vectors_of(found)
            mean += np.array(factors, mean.dtype) @ (unit_rows(vectors) if pre_normalize else vectors)
        return unit_rows(mean) if post_normalize else mean / (total or 1)

    def _query(self, positive: Any, negative: Any) -> tuple[np.ndarray, set[int]]:
        """The direction that a query asks about, and the rows of its own keys."""
        pairs = self._weighted(positive, 1) + self._weighted(negative, -1)
        terms, weights = [term for term, _ in pairs], [weight for _, weight in pairs]
        return self.get_mean_vector(terms, weights, post_normalize=True, ignore_missing=False), self._own_rows(terms)

    def _scope(self, start: int, end: int | None, restrict_vocab: int | None, among: Any) -> _Scope:
        if restrict_vocab is not None and isinstance(restrict_vocab, Iterable):
            raise TypeError("restrict_vocab is a number of keys; to search within given keys, pass among=")
        span = slice(restrict_vocab) if restrict_vocab else slice(start, end or None)
        covered = range(len(self.vectors))[span]
        if among is None:
            return _Scope(self.vectors[span], covered)
        rows = sorted(row for row in set(map(self.get_index, among)) if row in covered)
        return _Scope(self.vectors[rows], rows)

    def _free_rows(self) -> int:
        """How many places made by `count=` are still empty."""
        return max(len(self) - len(self.key_to_index), 0)

    def _name(self, scope: _Scope, scores: np.ndarray, places: np.ndarray, skip: set[int], topn: int) -> Neighbours:
        ranked = zip(places.tolist(), scores.tolist(), strict=True)
        rows = ((scope.rows[place], score) for place, score in ranked if place >= 0)
        named = ((self.index_to_key[row], score) for row, score in rows if row not in skip)
        return [pair for pair in named if pair[0] is not None][:topn]

    def _rank(self, scope: _Scope, scores: np.ndarray, skip: set[int], topn: int | None) -> Any:
        if topn is None:
            return scores
        best, places = best_of(scores[None], int(topn) + len(skip) + self._free_rows())
        return self._name(scope, best[0], places[0], skip, int(topn))

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
        among: Iterable[Any] | None = None,
    ) -> Any:
        """The (key, cosine) pairs nearest to the sum of `positive` minus `negative`, without those keys.

        Terms are keys, vectors or (key, weight) pairs. `restrict_vocab` searches the first so many
        keys, and `among` only the given ones. `topn=None` returns every cosine, in row order.
        """
        if topn is not None and topn < 1:
            return []
        direction, own = self._query(positive, negative)
        if indexer is not None and topn is not None:
            if among is not None or restrict_vocab or clip_start or clip_end:
                raise ValueError("an indexer searches all that it holds; it cannot be restricted to some keys")
            return indexer.most_similar(direction, topn)
        scope = self._scope(clip_start, clip_end, restrict_vocab, among)
        return self._rank(scope, all_cosines(scope.vectors, direction), own, topn)

    def most_similar_batch(
        self,
        queries: Iterable[Any],
        topn: int = 10,
        restrict_vocab: int | None = None,
        among: Iterable[Any] | None = None,
        negatives: Iterable[Any] | None = None,
    ) -> list[Neighbours]:
        """`most_similar(query, negative)` for each of `queries`, in one pass over the vectors."""
        if isinstance(queries, str):
            raise TypeError("queries is one str; pass a list of queries, or call most_similar")
        queries = list(queries)
        if negatives is None and all(isinstance(query, str | int) and query in self.key_to_index for query in queries):
            rows = [self.key_to_index[query] for query in queries]
            asked = list(zip(unit_rows(self.vectors[rows]), ({row} for row in rows), strict=True))
        else:
            negatives = [None] * len(queries) if negatives is None else negatives
            asked = [self._query(*pair) for pair in zip(queries, negatives, strict=True)]
        if topn < 1 or not asked:
            return [[] for _ in asked]
        scope = self._scope(0, None, restrict_vocab, among)
        count = topn + max(len(own) for _, own in asked) + self._free_rows()
        best, places = nearest(scope.vectors, np.stack([direction for direction, _ in asked]), count)
        return [self._name(scope, best[n], places[n], own, topn) for n, (_, own) in enumerate(asked)]

    def most_similar_cosmul(
        self, positive: Any = None, negative: Any = None, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """`most_similar` by the multiplicative objective of Levy and Goldberg (2014)."""
        if topn is not None and topn < 1:
            return []
        above, below = self._weighted(positive, 1), self._weighted(negative, 1)
        if not above:
            raise ValueError("cannot compute similarity with no input")
        scope = self._scope(0, None, restrict_vocab, None)

        def product(terms: list[tuple[Any, float]]) -> Any:
            cosines = [(all_cosines(scope.vectors, self._vector_of(term, True)), power) for term, power in terms]
            return math.prod(((1 + each) / 2) ** power for each, power in cosines)

        own = self._own_rows(term for term, _ in above + below)
        return self._rank(scope, product(above) / (product(below) + np.float32(1e-6)), own, topn)

    def similar_by_key(self, key: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(self, vector: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.similar_by_key(np.asarray(vector), topn, restrict_vocab)

    def similarity(self, w1: Any, w2: Any) -> Any:
        """The cosine of two keys' vectors; 0 if either is zero."""
        return _cosine(self[w1], self[w2])

    def distance(self, w1: Any, w2: Any) -> Any:
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Sequence[Any], ws2: Sequence[Any]) -> Any:
        """The cosine of the mean vectors of two lists of keys."""
        if not (len(ws1) and len(ws2)):
            raise ZeroDivisionError("n_similarity needs at least one key in each list")
        return _cosine(*(self.get_mean_vector(keys, pre_normalize=False) for keys in (ws1, ws2)))

    @staticmethod
    def cosine_similarities(vector_1: np.ndarray, vectors_all: np.ndarray) -> np.ndarray:
        return all_cosines(np.asarray(vectors_all), unit_rows(np.asarray(vector_1)))

    def distances(self, word_or_vector: Any, other_words: Iterable[Any] = ()) -> np.ndarray:
        """Cosine distances to `other_words`, or to every key if there are none."""
        vector = self.get_vector(word_or_vector) if self._is_key(word_or_vector) else word_or_vector
        others = self._vectors_of(other_words)
        return 1 - self.cosine_similarities(vector, others if len(others) else self.vectors)

    def most_similar_to_given(self, key1: Any, keys_list: Sequence[Any]) -> Any:
        return keys_list[int(np.argmax(self.cosine_similarities(self[key1], self[list(keys_list)])))]

    def closer_than(self, key1: Any, key2: Any) -> list[Any]:
        """The keys that are closer to `key1` than `key2` is."""
        distances, own, keys = self.distances(key1), self.get_index(key1), self.index_to_key
        closer = np.flatnonzero(distances < distances[self.get_index(key2)]).tolist()
        return [keys[row] for row in closer if row != own and keys[row] is not None]

    def rank(self, key1: Any, key2: Any) -> int:
        return len(self.closer_than(key1, key2)) + 1

    def relative_cosine_similarity(self, wa: Any, wb: Any, topn: int = 10) -> float:
        """The similarity of two keys over the summed similarities of `wa`'s `topn` neighbours."""
        neighbours = self.similar_by_key(wa, topn)
        if not neighbours:
            raise ValueError(f"{wa!r} has no neighbours to compare with")
        return float(self.similarity(wa, wb)) / sum(score for _, score in neighbours)

    def rank_by_centrality(self, words: Iterable[Any], use_norm: bool = True) -> list[tuple[Any, Any]]:
        """(similarity to the mean of all, word), most central first. Unknown words are left out."""
        words = list(words)
        known = [word for word in words if word in self]
        if len(known) < len(words):
            logger.warning("ignoring words that have no vector: %s", set(words) - set(known))
        if not known:
            raise ValueError("cannot select a word from an empty list: none of these has a vector")
        vectors = self._vectors_of(known).astype(np.float32, copy=False)
        vectors = unit_rows(vectors) if use_norm else vectors
        scored = zip(vectors @ unit_rows(vectors.mean(axis=0)), known, strict=True)
        return sorted(scored, key=lambda pair: pair[0], reverse=True)

    def doesnt_match(self, words: Iterable[Any]) -> Any:
        return self.rank_by_centrality(words)[-1][1]

    def wmdistance(self, document1: Iterable[Any], document2: Iterable[Any], norm: bool = True) -> float:
        """The Word Mover's Distance of two token lists; infinite if either has no known word."""
        transport = import_extra("ot", "wmd")
        if isinstance(document1, str) or isinstance(document2, str):
            raise TypeError("wmdistance takes lists of tokens (text.split()), not strings")
        bags = [Counter(token for token in document if token in self) for document in (document1, document2)]
        if not all(bags):
            return float("inf")
        costs = cdist(*(unit_rows(vectors) if norm else vectors for vectors in map(self._vectors_of, bags)))
        return float(transport.emd2(*(np.array(list(bag.values())) / bag.total() for bag in bags), costs))


def _cosine(first: np.ndarray, second: np.ndarray) -> Any:
    first, second = first.astype(np.float64), second.astype(np.float64)
    return np.float32(first @ second / (np.sqrt((first @ first) * (second @ second)) or 1))
