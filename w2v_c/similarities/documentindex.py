"""`DocumentIndex`: from raw texts to ranked search results."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import compress, count, filterfalse, islice
from typing import Any, NamedTuple

import numpy as np
import scipy

from .._formats import registry
from .._formats.saveload import SaveLoad
from .._kernels.bags import count_ids
from .._kernels.concordance import sum_rows
from .._linalg import bags
from .._support.arrays import split_rows, unit_rows
from .._support.checks import check_choice, check_integer, check_number
from .._support.keys import is_iterable, unboxed
from ..corpora import Dictionary
from ..corpora.encoded import SENTENCE_END, UNKNOWN
from ..matutils import argsort
from ..models import LpiModel, LsiModel, PlsaModel, TfidfModel, Word2Vec
from ._concordance import Concordance, Query, matching_spans
from ._spaces import _Aspects, _DualEmbedding, _Topics, trained_on, weighted
from ._terms import STOP_WORDS, Analyzer, CustomAnalyzer, Tokenizer, Version1Analyzer

TERM_WEIGHTS = {"tfidf": 1.0, "lsi": 0.1, "plsa": 0.5, "lpi": 0.3, "desm": 0.7}
_LEARNED_FROM = 3  # documents that must have a word before a latent model is trusted with it
_FEEDBACK_HITS, _FEEDBACK_WEIGHT = 10, 0.75  # the customary values for Rocchio's method
_LEAST_SCORE = 1e-4  # below it is rounding error


class Hit(NamedTuple):
    """One result of a search.

    Attributes
    ----------
    id : object
        The document's id.
    score : float
        A mix of cosines, which is at most 1, plus at most `exact_weight` for holding the query's words.
    snippet : str
        Up to 200 characters on one line: the passage that matches best, or else the start.
    """

    id: Any
    score: float
    snippet: str


class DocumentIndex(SaveLoad):
    """A search index over raw texts.

    A score is `term_weight` times the TF-IDF cosine, plus the rest times the `method`'s cosine, plus
    `exact_weight` times a measure of how literally the document holds the query. So documents that hold
    a name or a title come first, and those that are only about the same things follow. With "lsi", the
    query is moved towards its ten best hits before the cosines are taken, unless `term_weight` is 0.

    Parameters
    ----------
    texts : iterable of str, mapping or pandas.Series
        The documents. The keys of a mapping and the labels of a Series are their ids.
    method : {"lsi", "tfidf", "plsa", "lpi", "desm"}
        How to find documents that use other words than the query. "tfidf" finds none.
    ids : iterable, optional
        A different id for each text. The default for a list is 0, 1, 2...
    num_topics : int, optional
        The size of the method's vectors: by default 100, or 64 for "plsa", and fewer for a small collection.
    term_weight : float, optional
        The share of the TF-IDF cosine, from 0 to 1. Each method has its own default. Words that are in
        fewer than three documents raise it, unless it is 0.
    model : Word2Vec, optional
        For "desm": a model of lower-case words without accents. Without it, one is trained on the texts.
    stop_words : iterable of str, optional
        Words that count only as part of a phrase. The default is a short English list.
    tokenizer : callable, optional
        Takes a text or a query, and returns its tokens, whose case and accents are then folded. By default
        words are runs of letters and digits, and overlapping pairs of letters in scripts without spaces.
        `save` keeps only its name; if `load` cannot find that, pass it again as `tokenizer=`.
    exact_weight : float, optional
        What holding the whole query, word for word, adds to a score. By default 1, or 0 if `term_weight` is 0.
    **options
        Passed to the method's model.

    Attributes
    ----------
    ids : list
        The id of each document.
    vectors : numpy.ndarray
        A row for each document, in the method's space.
    dictionary : Dictionary
        The terms, without the stop words.

    Examples
    --------
    >>> index = DocumentIndex({"a": "York has a new minster.", "b": "A week in New York.", "c": "Stocks fell."})
    >>> [hit.id for hit in index.search("new york")]
    ['b', 'a']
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
        *,
        tokenizer: Tokenizer | None = None,
        exact_weight: float | None = None,
        **options: Any,
    ) -> None:
        self.method = check_choice("method", method, TERM_WEIGHTS)
        term_weight = TERM_WEIGHTS[method] if term_weight is None else term_weight
        self.term_weight = check_number("term_weight", term_weight, 0, 1)
        self.exact_weight = check_number("exact_weight", bool(term_weight) if exact_weight is None else exact_weight, 0)
        if model is not None and (method != "desm" or options or num_topics):
            raise ValueError("model= is for method='desm', and takes the place of num_topics and training options")
        if model is not None and not hasattr(model, "keyed_vectors"):
            raise TypeError(f"model must be a whole Word2Vec, with its output weights, not a {type(model).__name__}")
        if method == "tfidf" and (options or num_topics or self.term_weight != 1):
            raise ValueError("method='tfidf' has no model, so it takes no num_topics, term_weight or options")
        if isinstance(stop_words, str):
            raise TypeError(f"stop_words must be a collection of words, not the str {stop_words!r}")
        if tokenizer is not None and not callable(tokenizer):
            raise TypeError(f"tokenizer must be a function from a text to its tokens, not {tokenizer!r:.50}")
        self.tokenizer, self._has_version_1_terms = tokenizer, False
        self._uses_feedback = method == "lsi" and self.term_weight > 0
        entries = () if stop_words is None else unboxed(stop_words)
        self.stop_words = frozenset(term for entry in entries for term in self._terms(entry, "a stop word"))
        self.ids: list[Any] = []
        self._documents_added = 0
        self._concordance, self.dictionary = Concordance(), Dictionary()
        self._counts = scipy.sparse.csr_matrix((0, 0))
        term_ids = self._append(*self._checked(texts, ids))
        self._count_terms()
        if not self._counts.nnz:
            raise ValueError("there is nothing to index: no text has a word that is not a stop word")
        # The last place stands for every word that is added later.
        self._learned = np.append((np.bincount(self._counts.indices) >= _LEARNED_FROM) | (model is not None), False)
        self._space: Any = None
        fitted = self._counts, self._tfidf
        if method == "desm":
            model = model or trained_on(self._sentences(term_ids), num_topics, options)
            self._space = _DualEmbedding(model, *fitted, self.dictionary)
        elif method != "tfidf":
            # Topics find related words only if there are far fewer of them than documents.
            usual = max(min(64 if method == "plsa" else 100, min(self._counts.shape) // 2), 1)
            topics = usual if num_topics is None else num_topics
            kind = {"lsi": LsiModel, "plsa": PlsaModel, "lpi": LpiModel}[method]
            self._space = (_Aspects if method == "plsa" else _Topics)(kind, *fitted, num_topics=topics, **options)
        self.vectors = self._vectors_of(self._counts)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def _analyzer(self) -> Analyzer:
        if self._has_version_1_terms:
            return Version1Analyzer()
        return Analyzer() if self.tokenizer is None else CustomAnalyzer(self.tokenizer)

    def _terms(self, text: str, name: str) -> list[str]:
        if not isinstance(text, str):
            raise TypeError(f"{name} must be a str, not {text!r:.50}")
        return self._analyzer.terms(text)

    def _next_ids(self, number: int) -> list[Any]:
        """Count on from the documents added so far, past any id that was given, such as a label of a Series."""
        return list(islice(filterfalse(set(self.ids).__contains__, count(self._documents_added)), number))

    def _checked(self, texts: Any, ids: Any, replace: bool = False) -> tuple[list[str], list[Any]]:
        """Return the texts and their ids as lists, or raise."""
        if isinstance(texts, str | bytes):
            raise TypeError(f"texts is one {type(texts).__name__}; pass a list of texts")
        if hasattr(texts, "columns"):
            raise TypeError("texts is a table; pass the column that holds them, as in table['text']")
        if isinstance(ids, str):
            raise TypeError(f"ids is the str {ids!r}; pass a list with an id for each text")
        if ids is None and hasattr(texts, "keys"):
            ids = texts.keys()
        texts = list(texts.values() if isinstance(texts, Mapping) else unboxed(texts))
        ids = self._next_ids(len(texts)) if ids is None else list(unboxed(ids))
        if len(ids) != len(texts):
            raise ValueError(f"got {len(texts)} texts but {len(ids)} ids")
        known, seen = set(() if replace else self.ids), set()
        for each, text in zip(ids, texts, strict=True):
            if not isinstance(text, str):
                raise TypeError(f"a text must be a str, but the one with the id {each!r} is {text!r:.50}")
            if each in known:
                raise ValueError(f"the index already has the id {each!r}; pass other ids=, or replace=True")
            if each in seen:
                raise ValueError(f"the id {each!r} is given to two documents; pass ids= that all differ")
            seen.add(each)
        return [text.strip() for text in texts], ids

    def _append(self, texts: list[str], ids: list[Any]) -> np.ndarray:
        """Store and count texts. Return the dictionary's id for each of their words."""
        tokens = self._concordance.add(texts, self._analyzer)
        terms, known = list(self._concordance.numbers), self.dictionary.token2id
        id_of_token = np.full(len(terms), UNKNOWN, np.int32)
        id_of_token[0] = SENTENCE_END
        for token in np.flatnonzero(np.bincount(tokens))[1:].tolist():
            if terms[token] not in self.stop_words:
                id_of_token[token] = known.setdefault(terms[token], len(known))
        term_ids = id_of_token[tokens]
        counts = scipy.sparse.csr_matrix(count_ids(term_ids, len(known)), shape=(len(texts), len(known)))
        self._counts = bags.stacked([self._counts, counts])
        self.ids += ids
        self._documents_added += len(ids)
        return term_ids

    def _sentences(self, term_ids: np.ndarray) -> list[list[str]]:
        """Return the terms of each document, given what `_append` returned."""
        term_ids = term_ids[term_ids != UNKNOWN]
        words = np.array(list(self.dictionary.token2id), object)[term_ids]
        starts = np.append(0, np.flatnonzero(term_ids == SENTENCE_END) + 1)
        return [sentence[:-1].tolist() for sentence in split_rows(words, starts)]

    def _count_terms(self) -> None:
        """Bring the dictionary's counts and the TF-IDF weights up to date."""
        terms = {number: term for term, number in self.dictionary.token2id.items()}
        self.dictionary = Dictionary.from_corpus(self._counts.T, terms)
        if self.ids:
            self._tfidf = TfidfModel(dictionary=self.dictionary, smartirs="ltc")
            self._by_term = self._tfidf._transform(self._counts).astype(np.float32).T.tocsr()

    def _vectors_of(self, counts: Any) -> np.ndarray:
        if self._space is None:
            return np.zeros((counts.shape[0], 0), np.float32)
        return self._space.documents(counts).astype(np.float32)

    def _keep(self, is_kept: np.ndarray) -> None:
        if not is_kept.all():
            self.ids = list(compress(self.ids, is_kept))
            self._counts, self.vectors = self._counts[is_kept], self.vectors[is_kept]
            self._concordance.keep(is_kept)

    def add(
        self, texts: Iterable[str] | Mapping[Any, str], ids: Iterable[Any] | None = None, replace: bool = False
    ) -> None:
        """Index more texts. Their new words are found by term matching; the method's model is not refitted.

        Parameters
        ----------
        texts : iterable of str, mapping or pandas.Series
            The documents. The keys of a mapping and the labels of a Series are their ids.
        ids : iterable, optional
            An id for each text. The default for a list counts on from the documents added so far, past ids in use.
        replace : bool
            Let a text take the place of the document that has its id. Otherwise that is an error.
        """
        texts, ids = self._checked(texts, ids, replace)
        known, new = len(self), set(ids)
        self._append(texts, ids)
        self.vectors = np.concatenate([self.vectors, self._vectors_of(self._counts[known:])])
        self._keep(np.array([row >= known or each not in new for row, each in enumerate(self.ids)], bool))
        self._count_terms()

    def remove(self, ids: Iterable[Any]) -> None:
        """Remove documents. The method's model is not refitted, and `dictionary` keeps their terms.

        Parameters
        ----------
        ids : iterable
            Their ids. If one is not in the index, a KeyError is raised and none is removed.
        """
        if isinstance(ids, str) or not is_iterable(ids):
            raise TypeError(f"ids is the {type(ids).__name__} {ids!r}; pass a list of ids")
        unwanted = set(unboxed(ids))
        if unknown := unwanted.difference(self.ids):
            raise KeyError(f"no document has the id {unknown.pop()!r}")
        self._keep(np.array([each not in unwanted for each in self.ids], bool))
        self._count_terms()

    def _bag_of(self, query: Query) -> bags.Bag:
        """Return the counts of those terms of a query that some document has."""
        counts: dict[str, float] = dict(Counter(query.terms))
        for letter, pairs in query.letters.items() if type(self._analyzer) is Analyzer else ():
            del counts[letter]
            for pair in pairs:  # together they weigh as one term
                counts.setdefault(pair, len(pairs) ** -0.5)
        ids, frequencies = self.dictionary.token2id, self.dictionary.dfs
        return sorted((ids[term], times) for term, times in counts.items() if term in ids and frequencies[ids[term]])

    def _scores(self, bag: bags.Bag, exact: np.ndarray | float) -> np.ndarray:
        """Return, for each document, `exact` plus the mix of the TF-IDF cosine and the method's cosine."""
        terms, weights = weighted(bag, self._tfidf)
        matches = sum_rows(self._by_term.indptr, self._by_term.indices, self._by_term.data, terms, weights, len(self))
        if not bag or self._space is None or not (direction := self._space.query(bag)).any():
            return matches + exact
        # A model knows little of a rare or new word, so that part of the query is left to term matching.
        learned = float(weights**2 @ self._learned.take(terms, mode="clip"))
        share = (1 - self.term_weight) * (learned if self.term_weight else 1)
        literal = (1 - share) * matches + exact
        scores = literal + share * (self.vectors @ direction.astype(np.float32))
        if not self._uses_feedback:
            return scores
        # Rocchio's feedback: move the query towards its best hits, each of which counts by its score.
        best = argsort(scores, _FEEDBACK_HITS, reverse=True)
        direction = unit_rows(direction + _FEEDBACK_WEIGHT * unit_rows(scores[best].clip(0) @ self.vectors[best]))
        return literal + share * (self.vectors @ direction.astype(np.float32))

    def search(self, query: str, topn: int = 10) -> list[Hit]:
        """Return the best documents, best first.

        Parameters
        ----------
        query : str
            Words, a name or a whole text. If no document has any of its words, a warning says so.
        topn : int
            The most hits to return.

        Returns
        -------
        list of Hit
        """
        topn, terms = check_integer("topn", topn, 0), self._terms(query, "a query")
        found = Query(self._concordance, terms, self.stop_words)
        bag = self._bag_of(found)
        scores = self._scores(bag, self.exact_weight * found.exact_scores() if self.exact_weight else 0.0)
        if not bag and not scores.any():
            warnings.warn(f"nothing found for {query!r}: {_why_nothing(found)}", stacklevel=2)
            return []
        best = argsort(scores, topn, reverse=True)
        if self.method != "desm" or self.term_weight:  # IN-OUT cosines alone can all be negative
            best = best[scores[best] > _LEAST_SCORE]
        rows = best.tolist()
        ids, snippets = map(self.ids.__getitem__, rows), found.snippets(rows, self._analyzer)
        return list(map(Hit._make, zip(ids, scores[best].tolist(), snippets, strict=True)))

    def matches(self, query: str, text: str) -> list[tuple[int, int]]:
        """Return where a text has the words of a query, so that they can be marked.

        Parameters
        ----------
        query : str
            A query. Its stop words count only where the text has the whole of it.
        text : str
            Any text, such as the snippet of a hit.

        Returns
        -------
        list of (int, int)
            The start and stop of each match, in order. They do not overlap.

        Examples
        --------
        >>> DocumentIndex(["A café in İzmir"]).matches("izmir cafe", "A café in İzmir")
        [(2, 6), (10, 15)]
        """
        wanted, terms = self._terms(query, "a query"), self._terms(text, "a text")
        return matching_spans(wanted, terms, text, self.stop_words, self._analyzer)


def _why_nothing(query: Query) -> str:
    if query.keywords:
        return f"no indexed document has any of its words ({', '.join(query.keywords)})"
    return "it has only stop words" if query.terms else "it has no words"


@registry.migration(DocumentIndex, to_version=2)
def _keep_version_1_answers(state: dict[str, Any]) -> None:
    """Keep the old terms and ranking: the first format has only the start of each text, so it cannot be redone."""
    state["_concordance"] = Concordance()
    state["_concordance"].add(state.pop("snippets"), Version1Analyzer())
    state.update(tokenizer=None, _has_version_1_terms=True, exact_weight=0.0, _uses_feedback=False)
    state.update(_documents_added=len(state["ids"]))
