"""Similarities and neighbours. A query's *terms* are keys or NumPy vectors."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import starmap
from numbers import Real
from operator import imul
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.spatial.distance import cdist

from .._kernels.ranking import best_places
from .._support.checks import check_integer, import_extra
from .._support.keys import as_key, as_keys, as_tokens, unboxed
from .search import all_cosines, nearest, unit_length
from .store import Store, has_integer_keys, is_key, row_of

logger = logging.getLogger("w2v_c.models.keyedvectors")

type Neighbours = list[tuple[Any, float]]
type Query = tuple[np.ndarray, set[int]]  # a vector of length 1, and the rows to leave out of the answer

# Few of a long query's own keys rank high, so a batch first leaves room for this many, and asks again if short.
_FIRST_SPARE = 8
_HEAP_LIMIT = 4096  # for more answers than this, and over an eighth of the rows, sorting them all beats a heap


class Scope(NamedTuple):
    """The vectors that a search covers, and the row of each."""

    vectors: np.ndarray
    rows: Sequence[int]


def scope_of(wv: Store, start: int = 0, end: int | None = None, restrict_vocab: Any = None, among: Any = None) -> Scope:
    """Return the first `restrict_vocab` rows, or else those from `start` to `end`; of these, only `among`."""
    if restrict_vocab is not None and isinstance(restrict_vocab, Iterable):
        raise TypeError("restrict_vocab is a number of keys; to search within given keys, pass among=")
    span = slice(check_integer("restrict_vocab", restrict_vocab, 0)) if restrict_vocab else slice(start, end or None)
    covered = range(len(wv.vectors))[span]
    if among is None:
        return Scope(wv.vectors[span], covered)
    rows = sorted(row for row in {row_of(wv, key) for key in as_keys(among, "among")} if row in covered)
    return Scope(wv.vectors[rows], rows)


def as_terms(items: Any, name: str) -> list[Any]:
    """Return a list of plain keys and vectors. The rows of a matrix are vectors."""
    items = list(items) if isinstance(items, np.ndarray) and items.ndim == 2 else as_tokens(items, name)
    return [item if type(item) is str or isinstance(item, np.ndarray) else as_key(item) for item in items]


def known_keys(wv: Store, tokens: Any, name: str) -> list[Any]:
    """Return those of `tokens` that have a vector, as plain keys."""
    return [key for key in as_keys(tokens, name) if key in wv.key_to_index or wv._has_vector(key)]


def _is_vector(wv: Store, item: Any) -> bool:
    """Return whether `item` is one vector, rather than an array of keys."""
    if not isinstance(item, np.ndarray) or item.ndim != 1:
        return False
    return item.dtype.kind == "f" or (
        item.dtype.kind in "iu" and len(item) == wv.vector_size and not has_integer_keys(wv)
    )


def _weighted_terms(wv: Store, items: Any, weight: float) -> list[tuple[Any, float]]:
    """Return one side of a query as (term, weight) pairs."""
    if items is None:
        return []
    if type(items) is not list and (is_key(wv, items) or _is_vector(wv, items)):
        items = [items]
    pairs = []
    for item in items:
        if type(item) is str or (isinstance(item, np.ndarray) and item.ndim):
            pairs.append((item, weight))
        elif is_key(wv, item):
            pairs.append((unboxed(item), weight))
        elif len(item) == 2 and isinstance(item[1], Real):
            pairs.append((item[0], float(item[1])))
        else:
            raise TypeError(f"a query term is a key, a NumPy vector or a (key, weight) pair, not {item!r:.60}")
    return pairs


def vector_of(wv: Store, term: Any, norm: bool = False) -> np.ndarray:
    """Return a key's vector, of length 1 if `norm`, or a given vector as it is."""
    if not isinstance(term, np.ndarray):
        return wv.get_vector(term, norm)
    if term.shape != (wv.vector_size,) or np.count_nonzero(np.isfinite(term)) < len(term):
        raise ValueError(f"a query vector must be {wv.vector_size} finite numbers; this has shape {term.shape}")
    return term


def _rows_of_keys(wv: Store, terms: Iterable[Any]) -> set[int]:
    return {row_of(wv, term, -1) for term in terms if not isinstance(term, np.ndarray)} - {-1}


def _weighted_sum(wv: Store, pairs: list[tuple[Any, float]], norm: bool) -> np.ndarray:
    """Return the sum of weight × vector. `norm` scales the vectors of keys to length 1, but not given vectors."""
    keys = [term for term, _ in pairs if not isinstance(term, np.ndarray)]
    if len(keys) == len(pairs):
        vectors = unit_length(wv._vectors_of(keys)) if norm else wv._vectors_of(keys)
    else:
        vectors = np.array([vector_of(wv, term, norm) for term, _ in pairs])
    dtype = np.promote_types(wv.vectors.dtype, np.float32)
    return np.array([weight for _, weight in pairs], dtype).dot(vectors.astype(dtype, copy=False))


def mean_vector(wv: Store, terms: list[Any], weights: Any = None, norm: bool = True, skip: bool = True) -> np.ndarray:
    """Return the weighted mean of `terms`, or zeros if there are none. `skip` leaves out keys with no vector."""
    weights = [1.0] * len(terms) if weights is None else list(map(float, weights))
    if len(weights) != len(terms):
        raise ValueError(f"got {len(terms)} keys but {len(weights)} weights")
    pairs, total = [], 0.0
    for term, weight in zip(terms, weights, strict=True):
        if not skip or isinstance(term, np.ndarray) or term in wv.key_to_index or wv._has_vector(term):
            pairs.append((term, weight))
            total += abs(weight)
    mean = _weighted_sum(wv, pairs, norm)
    return mean if total in (0, 1) else mean / total


def query_of(wv: Store, positive: Any, negative: Any = None) -> Query:
    """Return the direction that `most_similar` searches in, and the rows of the query's own keys."""
    if type(positive) is str and negative is None:
        # Scaled twice, as in the general case, so that both round alike.
        return unit_length(wv.get_vector(positive, True)), {wv.key_to_index.get(positive, -1)}
    pairs = _weighted_terms(wv, positive, 1) + _weighted_terms(wv, negative, -1)
    if not pairs:
        raise ValueError("cannot compute similarity with no input")
    return unit_length(_weighted_sum(wv, pairs, True)), _rows_of_keys(wv, [term for term, _ in pairs])


def _candidates_needed(wv: Store, topn: int, skipped: int) -> int:
    """Return how many rows hold `topn` answers, if the skipped rows and those without a key all come first."""
    return int(topn) + skipped + max(len(wv.index_to_key) - len(wv.key_to_index), 0)


def _with_keys(wv: Store, scope: Scope, ranked: Iterable[tuple[int, float]], skip: set[int], topn: int) -> Neighbours:
    """Turn (place in `scope`, score) pairs into the first `topn` (key, score) pairs. A place of -1 is no answer."""
    keys, rows = wv.index_to_key, scope.rows
    return [
        (key, score)
        for place, score in ranked
        if place >= 0 and (row := rows[place]) not in skip and (key := keys[row]) is not None
    ][: int(topn)]


def top_keys(wv: Store, scope: Scope, scores: np.ndarray, skip: set[int], topn: int | None) -> Any:
    """Return the `topn` keys with the highest scores, but for the rows in `skip`; for None, all the scores."""
    if topn is None:
        return scores
    count = _candidates_needed(wv, topn, len(skip))
    if count <= _HEAP_LIMIT or 8 * count < len(scores):
        return _with_keys(wv, scope, best_places(scores, count), skip, topn)
    places = np.argsort(-scores, kind="stable")[: min(count, int(np.count_nonzero(~np.isnan(scores))))]
    return _with_keys(wv, scope, zip(places.tolist(), scores[places].tolist(), strict=True), skip, topn)


def neighbours(wv: Store, scope: Scope, query: Query, topn: int | None) -> Any:
    """Return the answer to one query."""
    return top_keys(wv, scope, all_cosines(scope.vectors, query[0]), query[1], topn)


def neighbours_of_each(wv: Store, scope: Scope, queries: Sequence[Query], topn: int) -> list[Neighbours]:
    """Return the answers to many queries, reading the vectors far fewer times than there are queries."""
    answers: list[Neighbours] = [[] for _ in queries]
    pending, spare = list(range(len(queries) if topn >= 1 else 0)), _FIRST_SPARE
    while pending:
        spare = min(spare, max(len(queries[number][1]) for number in pending))
        directions = np.stack([queries[number][0] for number in pending])
        scores, places = nearest(scope.vectors, directions, _candidates_needed(wv, topn, spare))
        for number, *ranking in zip(pending, places.tolist(), scores.tolist(), strict=True):
            answers[number] = _with_keys(wv, scope, zip(*ranking, strict=True), queries[number][1], topn)
        pending = [number for number in pending if len(answers[number]) < int(topn) and len(queries[number][1]) > spare]
        spare *= 4
    return answers


def most_similar_batch(
    wv: Store, positives: Any, negatives: Any, topn: int, restrict_vocab: int | None, among: Any
) -> list[Neighbours]:
    """Return the answer of `most_similar` for each of `positives`, with the matching one of `negatives`."""
    for name, value in (("queries", positives), ("negatives", negatives)):
        if isinstance(value, str | bytes):
            raise TypeError(f"{name} is a {type(value).__name__}; pass a list with one entry for each query")
    positives = list(positives)
    if negatives is None and all(isinstance(key, str | int) and key in wv.key_to_index for key in positives):
        units = unit_length(wv._vectors_of(positives))
        queries = [(unit, {wv.key_to_index[key]}) for unit, key in zip(units, positives, strict=True)]
    else:
        negatives = [None] * len(positives) if negatives is None else list(negatives)
        if len(negatives) != len(positives):
            raise ValueError(f"got {len(positives)} queries but {len(negatives)} negatives")
        queries = [query_of(wv, *sides) for sides in zip(positives, negatives, strict=True)]
    return neighbours_of_each(wv, scope_of(wv, 0, None, restrict_vocab, among), queries, topn)


def neighbours_by_cosmul(wv: Store, scope: Scope, positive: Any, negative: Any, topn: int | None) -> Any:
    """Rank by the product of (1 + cosine) / 2 over the positive terms, divided by that over the negative ones."""
    above, below = _weighted_terms(wv, positive, 1), _weighted_terms(wv, negative, 1)
    if not above:
        raise ValueError("cannot compute similarity with no input")

    def factor(term: Any, power: float) -> np.ndarray:
        # A key is scaled twice, so that it rounds as its vector of length 1 does.
        shifted = all_cosines(scope.vectors, unit_length(vector_of(wv, term, norm=True)) / 2)  # half of each cosine
        shifted += 0.5
        return shifted if power == 1 else np.maximum(shifted, 0) ** power  # rounding can leave a cosine below -1

    scores = reduce(imul, starmap(factor, above))
    scores /= (reduce(imul, starmap(factor, below)) if below else 1) + 1e-6
    return top_keys(wv, scope, scores, _rows_of_keys(wv, [term for term, _ in above + below]), topn)


def cosine(first: np.ndarray, second: np.ndarray) -> Any:
    """Return the cosine of two vectors as a float32; 0 if either is zero."""
    first, second = first.astype(np.float64), second.astype(np.float64)
    return np.float32(first.dot(second) / (math.sqrt(first.dot(first) * second.dot(second)) or 1))


def closer_rows(wv: Store, key1: Any, key2: Any) -> list[int]:
    """Return the rows, other than its own, that are closer to `key1` than `key2` is."""
    distances = 1 - all_cosines(wv.vectors, wv.get_vector(key1, True))
    if (row := row_of(wv, key2, -1)) >= 0:
        limit = distances[row]
    else:  # a word known only by its n-grams, or a KeyError
        limit = 1 - cosine(wv.get_vector(key1), wv.get_vector(key2))
    is_closer = distances < limit
    is_closer[list(_rows_of_keys(wv, [key1]))] = False
    rows = np.flatnonzero(is_closer).tolist()
    return rows if len(wv.key_to_index) == len(wv) else [row for row in rows if wv.index_to_key[row] is not None]


def rank_by_centrality(wv: Store, words: Any, norm: bool) -> list[tuple[Any, Any]]:
    """Return (dot product with the direction of the mean, word) pairs, highest first."""
    words = as_keys(words, "words")
    known = known_keys(wv, words, "words")
    if len(known) < len(words):
        logger.warning("ignoring words that have no vector: %s", set(words) - set(known))
    if not known:
        raise ValueError("cannot select a word from an empty list: none of these has a vector")
    vectors = wv._vectors_of(known).astype(np.float32, copy=False)
    vectors = unit_length(vectors) if norm else vectors
    scored = zip(vectors @ unit_length(vectors.sum(axis=0)), known, strict=True)
    return sorted(scored, key=lambda pair: pair[0], reverse=True)


def word_movers_distance(wv: Store, document1: Any, document2: Any, norm: bool) -> float:
    """Return the least cost of moving one document's words onto the other's."""
    bags = Counter(known_keys(wv, document1, "document1")), Counter(known_keys(wv, document2, "document2"))
    transport = import_extra("ot", "wmd")
    if not all(bags):
        return math.inf
    vectors = [wv._vectors_of(list(bag)) for bag in bags]
    costs = cdist(*(map(unit_length, vectors) if norm else vectors))
    shares = (np.array(list(bag.values())) / bag.total() for bag in bags)
    return float(transport.emd2(*shares, costs))
