"""`PlsaModel`: probabilistic latent semantic analysis (Hofmann 1999), fitted by tempered EM."""

import logging
import math
from collections.abc import Mapping
from functools import reduce
from operator import iadd
from typing import Any

import numpy as np

from .._kernels import fastest_module
from .._linalg import bags
from .._linalg.bags import csr_arrays, even_cuts
from .._support.checks import check_integer, check_number
from .._support.threads import Crew
from ._transform import TopicModel, Transformation

logger = logging.getLogger(__name__)

_FLOOR = 1e-12  # keeps products of two chances clear of float32's slow, subnormal numbers
_LOWEST_BETA = 0.5
_ALWAYS_TRIED_BETA = 0.8  # tempering goes on down to here even if it has not helped yet
_WARM_UP = 10  # steps from a random start in which the likelihood may hardly move


def _normalised(sums: np.ndarray, axis: int) -> np.ndarray:
    sums /= np.maximum(sums.sum(axis=axis, keepdims=True, dtype=np.float64), 1e-30).astype(np.float32)
    return np.maximum(sums, _FLOOR, out=sums)


class Em:
    """EM steps on one matrix of counts. `documents` holds P(topic | document), and `words` P(word | topic)."""

    def __init__(self, counts: Any, crew: Crew) -> None:
        self.indptr, self.indices, self.data = csr_arrays(counts)
        self.crew, self.parts = crew, even_cuts(self.indptr, crew.size)
        self.total = float(counts.data.sum())

    def _pass(
        self, documents: np.ndarray, words: np.ndarray, document_sums: Any = None, with_word_sums: bool = False
    ) -> tuple[float, Any]:
        """Run the E step. Add to `document_sums`, if given, and return the likelihood and the words' sums."""

        def work(member: int) -> tuple[float, Any]:
            part = self.parts[member]
            word_sums = np.zeros_like(words) if with_word_sums else None  # each thread has its own
            sums = None if document_sums is None else document_sums[part], word_sums
            counts = self.indptr[part.start : part.stop + 1], self.indices, self.data
            return fastest_module().plsa_pass(*counts, documents[part], words, *sums), word_sums

        likelihoods, word_sums = zip(*self.crew.each(work), strict=True)
        return sum(likelihoods) / (self.total or 1), reduce(iadd, word_sums) if with_word_sums else None

    def likelihood(self, documents: np.ndarray, words: np.ndarray) -> float:
        """Return the mean log P(word given document) of a token."""
        return self._pass(documents, words)[0]

    def step(self, documents: np.ndarray, words: np.ndarray, beta: float) -> tuple[np.ndarray, np.ndarray, float]:
        """Return the next estimates, and the likelihood of the given ones, which is tempered if `beta` is below 1."""
        if beta != 1:
            documents, words = documents**beta, words**beta
        document_sums = np.zeros_like(documents)
        likelihood, word_sums = self._pass(documents, words, document_sums, with_word_sums=True)
        document_sums *= documents
        word_sums *= words
        return _normalised(document_sums, 1), _normalised(word_sums, 0), likelihood

    def fold_in(self, tempered_words: np.ndarray, beta: float, steps: int) -> np.ndarray:
        """Estimate `documents` in so many `steps`, with the words' chances held fixed."""
        documents = np.full((len(self.indptr) - 1, tempered_words.shape[1]), 1 / tempered_words.shape[1], np.float32)
        for _ in range(steps):
            documents, sums = documents**beta, np.zeros_like(documents)
            self._pass(documents, tempered_words, sums)
            documents = _normalised(sums * documents, 1)
        return documents


class PlsaModel(TopicModel):
    """Probabilistic latent semantic analysis: fits each topic's chances of words, and each document's of topics.

    ``model[bow]`` folds a document in, and gives its chances of topics. While fitting, a share of the counts is
    held out. When their likelihood stops rising, `beta` is lowered; when that no longer helps, fitting ends with a
    few steps on all the counts.

    Parameters
    ----------
    corpus : iterable of list of (int, float), or matrix
        The bags of words, or a matrix with a column for each document. It is read once, and held in memory.
    num_topics : int, default 100
        The number of topics: at most that of the documents, and of the terms.
    id2word : Dictionary or mapping of int to str, optional
        The terms. Without it they are the ids up to the highest in the corpus.
    iterations : int, default 300
        The most EM steps.
    held_out : float, default 0.1
        The share of the counts to hold out, up to 0.5. With 0 it is plain EM at a fixed `beta`.
    tempering : float, default 0.9
        What `beta` is multiplied by each time.
    beta : float, default 1.0
        The first exponent of the E step. Lower gives smoother topics.
    tolerance : float, default 1e-4
        The least gain in a token's log likelihood that counts as rising.
    fold_in_steps : int, default 30
        The EM steps for a new document.
    seed : int or None, default 1
        Seeds the starting point and the held-out counts.
    workers : int, optional
        The most threads to use. The default is every usable core.

    Attributes
    ----------
    word_topics : numpy.ndarray
        The chance of each word in each topic: a row for each term, as in `Projection.u`.
    document_topics : numpy.ndarray
        The chance of each topic in each document: a row for each document.
    likelihood_history : list of float
        The mean log likelihood of a token after each step, on the held-out counts if there are any.

    Examples
    --------
    >>> corpus = [[(0, 2), (1, 1)], [(0, 1), (1, 2)], [(2, 3), (3, 1)], [(2, 1), (3, 1)]]
    >>> model = PlsaModel(corpus, num_topics=2, held_out=0)
    >>> round(sum(chance for topic, chance in model[[(0, 1)]]), 3)
    1.0
    """

    def __init__(
        self,
        corpus: Any = None,
        num_topics: int = 100,
        id2word: Mapping[int, Any] | None = None,
        iterations: int = 300,
        held_out: float = 0.1,
        tempering: float = 0.9,
        beta: float = 1.0,
        tolerance: float = 1e-4,
        fold_in_steps: int = 30,
        seed: int | None = 1,
        workers: int | None = None,
    ) -> None:
        super().__init__(corpus, num_topics, id2word, workers)
        self.iterations = check_integer("iterations", iterations, 1)
        self.held_out = check_number("held_out", held_out, 0, 0.5)
        self.tempering, self.beta = check_number("tempering", tempering, 0.1, 1), check_number("beta", beta, 0.01, 1)
        self.tolerance, self.seed = check_number("tolerance", tolerance, 0), seed
        self.fold_in_steps = check_integer("fold_in_steps", fold_in_steps, 1)
        counts = _as_counts(self._read_all(corpus))
        if self.num_topics > min(counts.shape):
            raise ValueError(
                f"num_topics={num_topics} is more than {counts.shape[0]} documents of {counts.shape[1]} terms allow"
            )
        random = np.random.default_rng(seed)
        documents = _normalised(random.random((counts.shape[0], self.num_topics), np.float32), 1)
        words = _normalised(random.random((counts.shape[1], self.num_topics), np.float32), 0)
        self.likelihood_history: list[float] = []
        with self._crew(counts) as crew:
            steps = self.iterations
            if self.held_out:
                kept, held = self._split(counts, random)
                documents, words = self._temper(Em(kept, crew), Em(held, crew), documents, words)
                steps = _WARM_UP
            self.document_topics, self.word_topics = self._converge(Em(counts, crew), documents, words, steps)

    def _crew(self, counts: Any) -> Crew:
        # A thread zeroes and adds up sums for every word, so it needs several counts a word to pay off.
        return Crew(min(self.workers, 1 + counts.nnz // max(4 * counts.shape[1], 20_000)))

    def _split(self, counts: Any, random: np.random.Generator) -> tuple[Any, Any]:
        if (counts.data == np.round(counts.data)).all():
            aside = random.binomial(counts.data.astype(np.int64), self.held_out)
        else:
            aside = counts.data * (random.random(counts.nnz) < self.held_out)
        kept, held = bags.with_data(counts, counts.data - aside), bags.with_data(counts, aside.astype(float))
        # A word that is only among the held-out counts has no chance under any model.
        held.data *= np.bincount(kept.indices, kept.data, counts.shape[1])[held.indices] > 0
        kept.eliminate_zeros()
        held.eliminate_zeros()
        return kept, held

    def _temper(
        self, training: Em, held: Em, documents: np.ndarray, words: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        best, best_beta, best_state = -math.inf, self.beta, (documents, words)
        before, steps_at_beta = -math.inf, 0
        for _ in range(self.iterations):
            documents, words, _ = training.step(documents, words, self.beta)
            likelihood, steps_at_beta = held.likelihood(documents, words), steps_at_beta + 1
            self.likelihood_history.append(likelihood)
            if likelihood > best:
                best, best_beta, best_state = likelihood, self.beta, (documents, words)
            if likelihood < before + self.tolerance and steps_at_beta >= _WARM_UP:
                has_stopped_helping = self.beta < best_beta and self.beta < _ALWAYS_TRIED_BETA
                if self.tempering == 1 or self.beta * self.tempering < _LOWEST_BETA or has_stopped_helping:
                    break
                self.beta, steps_at_beta = self.beta * self.tempering, 0
            before = likelihood
        self.beta = best_beta
        logger.info("held-out log likelihood %.4f at beta %.3f", best, best_beta)
        return best_state

    def _converge(self, em: Em, documents: np.ndarray, words: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
        history: list[float] = []
        for _ in range(steps):
            documents, words, likelihood = em.step(documents, words, self.beta)
            history.append(likelihood)
            if len(history) > 2 * _WARM_UP and abs(history[-1] - history[-2]) < self.tolerance:
                break
        self.likelihood_history = self.likelihood_history or history
        return documents, words

    def _topic_matrix(self) -> np.ndarray:
        return self.word_topics

    def _transform_bag(self, bag: bags.Bag, **options: Any) -> bags.Bag:
        return Transformation._transform_bag(self, bag)  # folding in is no product with the topic matrix

    def _transform(self, batch: Any, **options: Any) -> np.ndarray:
        counts = _as_counts(self._columns(batch))
        terms, places = np.unique(counts.indices, return_inverse=True)  # a query needs only its own words' rows
        words = self.word_topics[terms]
        counts = bags.with_data(counts, counts.data * (words.max(axis=1) > _FLOOR)[places])
        counts.indices[:] = places
        with self._crew(counts) as crew:
            documents = Em(counts, crew).fold_in(words**self.beta, self.beta, self.fold_in_steps)
        return documents * (bags.row_sums(counts, counts.data) > 0)[:, None]


def _as_counts(rows: Any) -> Any:
    if (rows.data < 0).any():
        raise ValueError(f"PLSA needs counts or other weights of 0 or more, not {rows.data.min():g}")
    return rows
