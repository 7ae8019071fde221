"""What the models of bags of words share: `model[bag]`, `model[corpus]`, and listing topics."""

import logging
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .._formats.saveload import SaveLoad
from .._linalg import bags
from .._support.checks import check_integer, check_workers
from .._support.limits import MAX_VECTOR_SIZE
from ..matutils import Dense2Corpus, Sparse2Corpus, argsort, full2sparse

logger = logging.getLogger(__name__)


class Transformation(SaveLoad):
    def _transform(self, batch: Any, **options: Any) -> Any:
        """A CSR matrix with a row for each document, mapped to a sparse or a dense one."""
        raise NotImplementedError

    def _apply(self, bow: Any, **options: Any) -> Any:
        if bags.is_matrix(bow):
            if bow.shape[0] != getattr(self, "num_terms", None) == bow.shape[1]:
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
        """One bag of words mapped, or a corpus that maps each of its documents as it is read."""
        return self._apply(bow)


class TransformedCorpus(bags.MatrixCorpus):
    def __init__(self, model: Transformation, corpus: Any, options: dict[str, Any]) -> None:
        self.obj, self.corpus, self._options = model, corpus, options

    def _batches(self) -> Iterator[Any]:
        return (self.obj._transform(batch, **self._options) for batch in bags.batches(self.corpus))

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, docno: Any) -> Any:
        return self.obj._apply(self.corpus[docno], **self._options)


class NumberedTerms(SaveLoad, Mapping[int, str]):
    """The `id2word` of a model that was given none."""

    def __init__(self, count: int) -> None:
        self.count = count

    def __getitem__(self, term: int) -> str:
        if not 0 <= term < self.count:
            raise KeyError(term)
        return str(term)

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.count))

    def __len__(self) -> int:
        return self.count


class TopicModel(Transformation):
    """Maps documents to `num_topics` numbers."""

    def __init__(self, corpus: Any, num_topics: int, id2word: Mapping[int, Any] | None, workers: int | None) -> None:
        if corpus is None and id2word is None:
            raise ValueError("pass a corpus or id2word, to say how many terms there are")
        self.num_topics = check_integer("num_topics", num_topics, 1, MAX_VECTOR_SIZE)
        self.workers, self.id2word = check_workers(workers), id2word
        self.num_terms = 0 if id2word is None else max(id2word.keys(), default=-1) + 1

    def __str__(self) -> str:
        return f"{type(self).__name__}<num_terms={self.num_terms}, num_topics={self.num_topics}>"

    def _read(self, corpus: Any) -> Any:
        """The corpus as one matrix. The first one read sets the terms, if `id2word` did not."""
        rows = bags.whole(corpus, None if self.id2word is None else self.num_terms)
        if self.id2word is None:
            self.num_terms, self.id2word = rows.shape[1], NumberedTerms(rows.shape[1])
        return rows

    def _read_all(self, corpus: Any) -> Any:
        rows = self._read([] if corpus is None else corpus)
        if not rows.count_nonzero():
            raise ValueError("the corpus is empty: no document has a term")
        return rows

    def _topic_matrix(self) -> np.ndarray:
        """A row for each term and a column for each topic."""
        raise NotImplementedError

    def get_topics(self) -> np.ndarray:
        """A row for each topic, with its weight for each term."""
        return np.array(self._topic_matrix().T)

    def show_topic(self, topicno: int, topn: int = 10) -> list[tuple[Any, float]]:
        """The `topn` terms that weigh most in a topic."""
        topics, names = self._topic_matrix(), self.id2word or {}
        if not 0 <= topicno < topics.shape[1]:
            raise IndexError(f"there is no topic {topicno}: the model has {topics.shape[1]}, numbered from 0")
        weights = topics[:, topicno]
        return [
            (names[term], float(weights[term])) for term in argsort(-np.abs(weights), topn).tolist() if term in names
        ]

    def print_topic(self, topicno: int, topn: int = 10) -> str:
        return " + ".join(f'{weight:.3f}*"{word}"' for word, weight in self.show_topic(topicno, topn))

    def show_topics(
        self, num_topics: int = -1, num_words: int = 10, log: bool = False, formatted: bool = True
    ) -> list[tuple[int, Any]]:
        """(number, terms) for the first `num_topics` topics, or for all if that is negative."""
        numbers = range(self._topic_matrix().shape[1])[: num_topics if num_topics >= 0 else None]
        shown = [
            (number, (self.print_topic if formatted else self.show_topic)(number, num_words)) for number in numbers
        ]
        for number, topic in shown if log else ():
            logger.info("topic #%d: %s", number, topic)
        return shown

    def print_topics(self, num_topics: int = 20, num_words: int = 10) -> list[tuple[int, Any]]:
        return self.show_topics(num_topics, num_words, log=True)


class LinearModel(TopicModel):
    """Maps a document to its product with the topic matrix."""

    def _finished(self, products: np.ndarray, **options: Any) -> np.ndarray:
        return products

    def _transform(self, batch: Any, **options: Any) -> np.ndarray:
        topics = self._topic_matrix()
        return self._finished(bags.widened(batch, self.num_terms).astype(topics.dtype, copy=False) @ topics, **options)

    def _transform_bag(self, bag: bags.Bag, **options: Any) -> bags.Bag:
        ids, weights = bags.entries_of(bag, self.num_terms)
        return full2sparse(self._finished(weights @ self._topic_matrix()[ids], **options))
