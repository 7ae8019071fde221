"""`DocumentIndex`: from raw texts to ranked search results."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import scipy

from .._formats.saveload import SaveLoad
from .._linalg import bags
from .._support.arrays import unit_rows
from .._support.checks import check_choice, check_integer, check_number
from ..corpora import Dictionary
from ..matutils import argsort
from ..models import LpiModel, LsiModel, PlsaModel, TfidfModel, Word2Vec
from ._terms import STOP_WORDS, words_of

TERM_WEIGHTS = {"tfidf": 1.0, "lsi": 0.1, "plsa": 0.5, "lpi": 0.3, "desm": 0.7}
_SNIPPET_LENGTH = 200
_LEARNED_FROM = 3  # documents


class Hit(NamedTuple):
    id: Any
    score: float
    snippet: str


class _Topics(SaveLoad):
    """Places documents and queries by LSI or LPI of their TF-IDF weights."""

    def __init__(self, kind: Any, counts: Any, tfidf: TfidfModel, **options: Any) -> None:
        self.tfidf, self.terms = tfidf, counts.shape[1]
        self.model = kind(self._weights(counts).T, **options)

    def _weights(self, counts: Any) -> Any:
        return self.tfidf._transform(counts[:, : self.terms])

    def documents(self, counts: Any) -> np.ndarray:
        return unit_rows(self.model._transform(self._weights(counts)))

    def query(self, counts: Any) -> np.ndarray:
        return self.documents(counts)[0]


class _Aspects(_Topics):
    """PLSA models the counts themselves. The cosine of square roots is the overlap of two distributions."""

    def _weights(self, counts: Any) -> Any:
        return counts[:, : self.terms]

    def documents(self, counts: Any) -> np.ndarray:
        return np.sqrt(self.model._transform(self._weights(counts)))


class _DualEmbedding(SaveLoad):
    """DESM (Mitra et al. 2016): the mean cosine of the query's IN vectors with a document's OUT centroid.

    Words count by their TF-IDF weights. The mean centroid is taken off, as long documents all lie near it.
    """

    def __init__(self, model: Word2Vec, counts: Any, tfidf: TfidfModel, dictionary: Dictionary) -> None:
        self.tfidf, outputs = tfidf, model.keyed_vectors("out", centred=False)
        terms = [dictionary[term] for term in range(counts.shape[1])]
        rows = np.array([outputs.key_to_index.get(term, -1) for term in terms], np.intp)
        if (rows < 0).all():
            raise ValueError("the model knows none of the texts' words; it must be trained on lower-case words")
        self.inputs, self.outputs = (unit_rows(wv.vectors[rows]) * (rows >= 0)[:, None] for wv in (model.wv, outputs))
        self.centre = np.zeros(model.vector_size)
        self.centre = self.documents(counts).mean(axis=0)

    def _weights(self, counts: Any) -> Any:
        return self.tfidf._transform(counts[:, : len(self.inputs)])

    def documents(self, counts: Any) -> np.ndarray:
        centroids = unit_rows(self._weights(counts) @ self.outputs)
        return unit_rows(centroids - self.centre) * centroids.any(axis=1, keepdims=True)

    def query(self, counts: Any) -> np.ndarray:
        weights = self._weights(counts)
        return (weights @ self.inputs)[0] / (weights.sum() or 1)


class DocumentIndex(SaveLoad):
    """Searches raw `texts`, which are strings or a mapping from ids to them.

    A score is `term_weight` times the TF-IDF cosine plus the rest times the `method`'s cosine; rare
    words in a query raise the first share. For "desm", `model` is a `Word2Vec` of lower-case words;
    without it, one is trained on the texts. Further keywords go to the method's model.
    """

    def __init__(
        self,
        texts: Iterable[str] | Mapping[Any, str],
        method: str = "lsi",
        ids: Iterable[Any] | None = None,
        num_topics: int | None = None,
        term_weight: float | None = None,
        model: Word2Vec | None = None,
        stop_words: Iterable[str] | None = STOP_WORDS,
        **options: Any,
    ) -> None:
        self.method = check_choice("method", method, TERM_WEIGHTS)
        self.term_weight = check_number(
            "term_weight", TERM_WEIGHTS[method] if term_weight is None else term_weight, 0, 1
        )
        if model is not None and (method != "desm" or options or num_topics):
            raise ValueError("model= is for method='desm', and takes the place of num_topics and training options")
        if method == "tfidf" and (options or num_topics or self.term_weight != 1):
            raise ValueError("method='tfidf' has no model, so it takes no num_topics, term_weight or options")
        if isinstance(stop_words, str):
            raise TypeError(f"stop_words must be a collection of words, not the str {stop_words!r}")
        self.stop_words = frozenset(word for entry in stop_words or () for word in words_of(entry))
        self.ids: list[Any] = []
        self.snippets: list[str] = []
        self.dictionary, self._counts = Dictionary(), scipy.sparse.csr_matrix((0, 0))
        self._space: Any = None
        documents = self._add_terms(texts, ids)
        if not self._counts.nnz:
            raise ValueError("there is nothing to index: no text has a word that is not a stop word")
        fitted = self._counts, self._tfidf
        # The last place stands for every word that is added later.
        self._learned = np.append((np.bincount(self._counts.indices) >= _LEARNED_FROM) | (model is not None), False)
        if method == "desm":
            self._space = _DualEmbedding(model or _trained_on(documents, num_topics, options), *fitted, self.dictionary)
        elif method != "tfidf":
            # Topics find related words only if there are far fewer of them than documents.
            usual = max(min(64 if method == "plsa" else 100, min(self._counts.shape) // 2), 1)
            topics = usual if num_topics is None else num_topics
            kind = {"lsi": LsiModel, "plsa": PlsaModel, "lpi": LpiModel}[method]
            self._space = (_Aspects if method == "plsa" else _Topics)(kind, *fitted, num_topics=topics, **options)
        self.vectors = self._place(self._counts)

    def __len__(self) -> int:
        return len(self.ids)

    def _words(self, text: str) -> list[str]:
        if not isinstance(text, str):
            raise TypeError(f"a text or a query must be a str, not {text!r:.50}")
        return [word for word in words_of(text) if word not in self.stop_words]

    def _add_terms(self, texts: Any, ids: Iterable[Any] | None) -> list[list[str]]:
        if isinstance(texts, str):
            raise TypeError("texts is one str; pass a list of texts")
        if isinstance(texts, Mapping):
            texts, ids = texts.values(), texts.keys() if ids is None else ids
        texts = list(texts)
        ids = list(range(len(self), len(self) + len(texts)) if ids is None else ids)
        if len(ids) != len(texts):
            raise ValueError(f"got {len(texts)} texts but {len(ids)} ids")
        seen = set(self.ids)
        for each in ids:
            if each in seen:
                raise ValueError(f"the id {each!r} is given to two documents")
            seen.add(each)
        documents = list(map(self._words, texts))
        self.dictionary.add_documents(documents, prune_at=None)
        self._counts = bags.stacked([self._counts, self.dictionary.docs2bows(documents).sparse.T])
        self.ids += ids
        self.snippets += [" ".join(text.lstrip()[: 2 * _SNIPPET_LENGTH].split())[:_SNIPPET_LENGTH] for text in texts]
        if self.ids:
            self._tfidf = TfidfModel(dictionary=self.dictionary, smartirs="ltc")
            self._by_term = self._tfidf._transform(self._counts).astype(np.float32).T.tocsr()
        return documents

    def _place(self, counts: Any) -> np.ndarray:
        if self._space is None:
            return np.zeros((counts.shape[0], 0), np.float32)
        return self._space.documents(counts).astype(np.float32)

    def add(self, texts: Iterable[str] | Mapping[Any, str], ids: Iterable[Any] | None = None) -> None:
        """Index more texts. Their new words are found by term matching; the method's model is not refitted."""
        known = len(self)
        self._add_terms(texts, ids)
        self.vectors = np.concatenate([self.vectors, self._place(self._counts[known:])])

    def _scores(self, query: str) -> np.ndarray | None:
        words = self._words(query)
        counts = bags.whole([self.dictionary.doc2bow(words)], len(self.dictionary))
        weights = self._tfidf._transform(counts)
        matches = (weights.astype(np.float32) @ self._by_term).toarray()[0]
        direction = self._space.query(counts) if self._space is not None else np.zeros(0)
        if direction.any():
            # A model knows little of a rare or new word, so that part of the query is left to term matching.
            is_learned = self._learned.take(weights.indices, mode="clip")
            share = (1 - self.term_weight) * (1 if self.term_weight == 0 else (weights.data[is_learned] ** 2).sum())
            return (1 - share) * matches + share * (self.vectors @ direction.astype(np.float32))
        if counts.nnz:
            return matches
        reason = f"no indexed document has any of its words ({', '.join(words)})" if words else "it has only stop words"
        warnings.warn(f"nothing found for {query!r}: {reason if words_of(query) else 'it has no words'}", stacklevel=3)
        return None

    def search(self, query: str, topn: int = 10) -> list[Hit]:
        """The best documents, best first. A query with no known word gives none, and a warning that says why."""
        topn, scores = check_integer("topn", topn, 0), self._scores(query)
        if scores is None:
            return []
        floor = 1e-4 if self.method != "desm" or self.term_weight else -np.inf  # IN-OUT cosines can all be negative
        best = argsort(scores, topn, reverse=True).tolist()
        return [Hit(self.ids[row], float(scores[row]), self.snippets[row]) for row in best if scores[row] > floor]


def _trained_on(documents: list[list[str]], size: int | None, options: dict[str, Any]) -> Word2Vec:
    epochs = min(max(2_000_000 // sum(map(len, documents)), 5), 50)
    defaults = {"sg": 1, "window": 30, "min_count": 1, "epochs": epochs, "vector_size": size or 100}
    return Word2Vec(documents, **{**defaults, **options})
