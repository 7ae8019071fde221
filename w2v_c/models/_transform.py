"""What the models of bags of words share: `model[bag]`, `model[corpus]`, and listing topics."""

import logging
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .._formats import registry
from .._formats.saveload import SaveLoad
from .._linalg import bags
from .._support.checks import check_integer, check_workers
from .._support.limits import MAX_TERM_ID, MAX_VECTOR_SIZE
from ..matutils import Dense2Corpus, Sparse2Corpus, argsort, full2sparse
from ..utils import FakeDict

logger = logging.getLogger(__name__)


class Transformation(SaveLoad):
    """A model that maps a bag of words, or each bag of a corpus, to another: ``model[bow]``."""

    def _transform(self, batch: Any, **options: Any) -> Any:
        """Map a CSR matrix with a row for each document to a sparse or a dense one."""
        raise NotImplementedError

    def _apply(self, bow: Any, **options: Any) -> Any:
        if bags.is_matrix(bow):
            terms = getattr(self, "num_terms", None)
            if bow.shape[0] != terms and bow.shape[1] == terms:
                raise ValueError(f"expected a column for each document, but this is {bow.shape}; pass its transpose")
            bow = Sparse2Corpus(bow) if bags.is_sparse(bow) else Dense2Corpus(bow)
        is_corpus, bow = bags.split_kind(bow)
        if is_corpus:
            return TransformedCorpus(self, bow, options)
        if bags.is_vector(bow):
            return next(iter(TransformedCorpus(self, [bow], options)))
        return self._transform_bag(list(bow), **options)

    def _transform_bag(self, bag: bags.Bag, **options: Any) -> bags.Bag:
        return next(iter(TransformedCorpus(self, [bag], options)))

    def __getitem__(self, bow: Any) -> Any:
        """Map one bag of words, or each bag of a corpus.

        Parameters
        ----------
        bow : list of (int, float), or a corpus
            One bag of words, an iterable of bags, or a matrix with a column for each document.

        Returns
        -------
        list of (int, float), or TransformedCorpus
            The new bag, or a corpus that maps each document as it is read.
        """
        return self._apply(bow)


class TransformedCorpus(bags.MatrixCorpus):
    """A corpus whose documents a model maps as they are read: what ``model[corpus]`` returns.

    Parameters
    ----------
    model : Transformation
        The model.
    corpus : iterable of list of (int, float)
        The documents.
    options : dict
        Keywords of the model's ``__getitem__``.
    """

    def __init__(self, model: Transformation, corpus: Any, options: dict[str, Any]) -> None:
        self.obj, self.corpus, self._options = model, corpus, options

    def _batches(self) -> Iterator[Any]:
        return (self.obj._transform(batch, **self._options) for batch in bags.batches(self.corpus))

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, docno: Any) -> Any:
        return self.obj._apply(self.corpus[docno], **self._options)


class NumberedTerms(SaveLoad, FakeDict):
    """The `id2word` of a model that was given none: a `FakeDict` that can be saved."""


@registry.migration(NumberedTerms, to_version=2)
def _rename_count(state: dict[str, Any]) -> None:
    state["num_terms"] = state.pop("count")


class TopicModel(Transformation):
    """Maps a document to `num_topics` numbers: its product with the topic matrix, unless a subclass says otherwise."""

    # The id of each row of the topic matrix, where ids lie far apart as hashed ones do. Otherwise row i is id i.
    _term_ids: np.ndarray | None = None

    def __init__(self, corpus: Any, num_topics: int, id2word: Mapping[int, Any] | None, workers: int | None) -> None:
        if corpus is None and id2word is None:
            raise ValueError("pass a corpus or id2word, to say how many terms there are")
        self.num_topics = check_integer("num_topics", num_topics, 1, MAX_VECTOR_SIZE)
        self.workers, self.id2word = check_workers(workers), id2word
        if isinstance(id2word, FakeDict):
            self.num_terms, self.id2word = len(id2word), NumberedTerms(len(id2word))
        else:
            self.num_terms = 0 if id2word is None else int(max(id2word.keys(), default=-1)) + 1

    def __str__(self) -> str:
        return f"{type(self).__name__}<num_terms={self.num_terms}, num_topics={self.num_topics}>"

    def _read(self, corpus: Any, is_first: bool = True) -> Any:
        """Return the corpus as one matrix, with a column for each row of the topic matrix.

        The first corpus sets the terms, if `id2word` did not. A later one can add only to `_term_ids`.
        """
        is_hashed = self._term_ids is not None and isinstance(self.id2word, NumberedTerms)
        takes_new_terms = self.id2word is None or is_hashed
        rows = bags.whole(corpus, None if takes_new_terms else self.num_terms)
        if takes_new_terms and rows.shape[1] > self.num_terms:
            self.num_terms, self.id2word = rows.shape[1], NumberedTerms(rows.shape[1])
        named = 0 if isinstance(self.id2word, NumberedTerms) else len(self.id2word or ())
        if self._term_ids is not None:
            self._term_ids = np.union1d(self._term_ids, rows.indices)
        elif is_first and rows.nnz and bags.are_scattered(self.num_terms, named):
            used = np.unique(rows.indices)
            self._term_ids = used if bags.are_scattered(self.num_terms, len(used)) else None
        return rows if self._term_ids is None else self._columns(rows)

    def _columns(self, batch: Any) -> Any:
        """Return `batch` with a column for each row of the topic matrix."""
        return bags.widened(batch, self.num_terms) if self._term_ids is None else bags.columns_of(batch, self._term_ids)

    def _read_all(self, corpus: Any) -> Any:
        rows = self._read([] if corpus is None else corpus)
        if not rows.count_nonzero():
            raise ValueError("the corpus is empty: no document has a term")
        return rows

    def _topic_matrix(self) -> np.ndarray:
        """Return a matrix with a row for each term and a column for each topic."""
        raise NotImplementedError

    def get_topics(self) -> np.ndarray:
        """Return each topic's weight for each term.

        Returns
        -------
        numpy.ndarray
            A row for each topic and a column for each id below `num_terms`. With hashed ids that is huge;
            `show_topic` is not.
        """
        if self._term_ids is None:
            return np.array(self._topic_matrix().T)
        topics = np.zeros((self._topic_matrix().shape[1], self.num_terms), self._topic_matrix().dtype)
        topics[:, self._term_ids] = self._topic_matrix().T
        return topics

    def show_topic(self, topicno: int, topn: int = 10) -> list[tuple[Any, float]]:
        """List the terms that weigh most in a topic.

        Parameters
        ----------
        topicno : int
            The topic's number, from 0.
        topn : int, default 10
            How many terms to list.

        Returns
        -------
        list of (str, float)
            The terms and their weights, by falling absolute weight.
        """
        topics, names = self._topic_matrix(), self.id2word or {}
        if not 0 <= topicno < topics.shape[1]:
            raise IndexError(f"there is no topic {topicno}: the model has {topics.shape[1]}, numbered from 0")
        weights = topics[:, topicno]
        rows = argsort(-np.abs(weights), topn)
        terms = rows if self._term_ids is None else self._term_ids[rows]
        ranked = zip(terms.tolist(), weights[rows].tolist(), strict=True)
        return [(names[term], weight) for term, weight in ranked if term in names]

    def print_topic(self, topicno: int, topn: int = 10) -> str:
        """Write a topic as a sum, such as ``0.700*"cat" + 0.300*"dog"``.

        Parameters
        ----------
        topicno : int
            The topic's number, from 0.
        topn : int, default 10
            How many terms to list.

        Returns
        -------
        str
            The sum.
        """
        return " + ".join(f'{weight:.3f}*"{word}"' for word, weight in self.show_topic(topicno, topn))

    def show_topics(
        self, num_topics: int = -1, num_words: int = 10, log: bool = False, formatted: bool = True
    ) -> list[tuple[int, Any]]:
        """List the first topics with their weightiest terms.

        Parameters
        ----------
        num_topics : int, default -1
            How many topics to list; all, if negative.
        num_words : int, default 10
            How many terms to list for each.
        log : bool, default False
            Also log each topic, at level INFO.
        formatted : bool, default True
            Give each topic as `print_topic` does, or else as `show_topic` does.

        Returns
        -------
        list of tuple
            The number of each topic, and its terms.
        """
        numbers = range(self._topic_matrix().shape[1])[: num_topics if num_topics >= 0 else None]
        shown = [
            (number, (self.print_topic if formatted else self.show_topic)(number, num_words)) for number in numbers
        ]
        if log:
            for number, topic in shown:
                logger.info("topic #%d: %s", number, topic)
        return shown

    def print_topics(self, num_topics: int = 20, num_words: int = 10) -> list[tuple[int, Any]]:
        """Log the first topics as sums, and return them.

        Parameters
        ----------
        num_topics : int, default 20
            How many topics to list; all, if negative.
        num_words : int, default 10
            How many terms to list for each.

        Returns
        -------
        list of (int, str)
            The number of each topic, and its sum.
        """
        return self.show_topics(num_topics, num_words, log=True)

    def _scaled(self, products: np.ndarray, **options: Any) -> np.ndarray:
        return products

    def _transform(self, batch: Any, **options: Any) -> np.ndarray:
        topics = self._topic_matrix()
        return self._scaled(self._columns(batch).astype(topics.dtype, copy=False) @ topics, **options)

    def _transform_bag(self, bag: bags.Bag, **options: Any) -> bags.Bag:
        rows, weights = bags.entries_of(bag, self.num_terms if self._term_ids is None else MAX_TERM_ID + 1)
        if self._term_ids is not None:
            rows, is_known = bags.places_among(self._term_ids, rows)
            weights = weights * is_known
        return full2sparse(self._scaled(weights @ self._topic_matrix()[rows], **options))
