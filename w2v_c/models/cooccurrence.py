"""Word vectors from counts: the co-occurrence matrix, and its truncated SVD."""

from typing import Any

import numpy as np

from .._linalg.svd import truncated_svd
from .._support.checks import check_choice, check_integer, check_number
from .._support.limits import MAX_VECTOR_SIZE
from .._training import cooccurrence
from .._training.corpus import count
from ..corpora.encoded import Counts, EncodedCorpus, lookup_table
from ..corpora.sources import source_of
from ._counting import TextModel
from .keyedvectors import KeyedVectors


class PairModel(TextModel):
    """A model of the co-occurrence matrix. Further keywords say how the corpus is read, as for `Word2Vec`."""

    def __init__(self, window: int, distance_weights: str, **reading: Any) -> None:
        super().__init__(**reading)
        self.window = check_integer("window", window, 1, cooccurrence.MAX_WINDOW)
        self.distance_weights = check_choice("distance_weights", distance_weights, cooccurrence.DISTANCE_WEIGHTS)

    def _count_pairs(self, sentences: Any, corpus_file: Any) -> tuple[Any, list[Any], np.ndarray]:
        source = source_of(sentences, corpus_file, self.encoding)
        counter = self._pruning_counter(self.trim_rule)
        raw, self.corpus_total_words, self.corpus_count, kept = count(source, self._reading(), True, counter)
        keys, counts, _ = self._select(Counts.of(raw), self.min_count, self.trim_rule)
        corpus = kept.index_by(keys) if kept else EncodedCorpus(source, self._reading(), True, lookup_table(keys))
        weights = cooccurrence.weights_by_distance(self.distance_weights, self.window)
        return cooccurrence.count_pairs(corpus, len(keys), weights, self.workers), keys, counts

    def _pairs_to_learn(self, sentences: Any, corpus_file: Any) -> tuple[Any, list[Any], np.ndarray]:
        matrix, keys, counts = self._count_pairs(sentences, corpus_file)
        if not matrix.nnz:
            raise RuntimeError("there is nothing to learn: no sentence has two words that are in the vocabulary")
        return matrix, keys, counts

    def __str__(self) -> str:
        return f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.wv.vector_size}>"


def cooccurrence_matrix(
    sentences: Any = None,
    corpus_file: Any = None,
    window: int = 5,
    distance_weights: str = "flat",
    min_count: int = 1,
    **reading: Any,
) -> tuple[Any, list[Any]]:
    """Count how often each two words stand near each other.

    Parameters
    ----------
    sentences : iterable of list of str, optional
        The corpus, in any form that `Word2Vec` takes.
    corpus_file : path or list of paths, optional
        Text files with one sentence a line, in place of `sentences`.
    window : int, default 5
        How many words to each side count as neighbours, after rare words are dropped.
    distance_weights : {"flat", "ramped", "harmonic"}, default "flat"
        A pair at distance d counts as 1, (window + 1 - d) / window, or 1 / d.
    min_count : int, default 1
        Words that occur less often are dropped.
    **reading
        `max_final_vocab`, `max_vocab_size`, `trim_rule`, `workers`, `encoding`, `memory_budget` and `temp_dir`, as
        for `CooccurrenceSvd`.

    Returns
    -------
    matrix : scipy.sparse.csr_matrix
        The symmetric matrix of summed weights.
    words : list
        The word of each row and column, commonest first.

    Examples
    --------
    >>> matrix, words = cooccurrence_matrix([["a", "b", "a"]], window=1)
    >>> words, matrix.toarray().tolist()
    (['a', 'b'], [[0.0, 2.0], [2.0, 0.0]])
    """
    return PairModel(window, distance_weights, min_count=min_count, **reading)._count_pairs(sentences, corpus_file)[:2]


class CooccurrenceSvd(PairModel):
    """Word vectors from the truncated SVD, U S V', of the weighted co-occurrence matrix.

    The constructor fits the model. Where the matrix has a lower rank than `vector_size`, the last columns are zero.

    Parameters
    ----------
    sentences : iterable of list of str, optional
        The corpus, in any form that `Word2Vec` takes.
    corpus_file : path or list of paths, optional
        Text files with one sentence a line, in place of `sentences`.
    vector_size : int, default 100
        The number of dimensions.
    window : int, default 5
        How many words to each side count as neighbours, after rare words are dropped.
    weighting : {"ppmi", "coals", "counts"}, default "ppmi"
        Positive pointwise mutual information, the square root of positive correlations, or the raw counts.
    singular_exponent : float, default 0.5
        The vectors are the rows of ``U * S ** singular_exponent``.
    context_exponent : float, default 0.75
        The power of the context counts in PPMI.
    distance_weights : {"flat", "ramped", "harmonic"}, default "ramped"
        A pair at distance d counts as 1, (window + 1 - d) / window, or 1 / d.
    seed : int or None, default 1
        Seeds the iterative SVD of a large matrix.
    **reading
        The keywords under Other Parameters.

    Other Parameters
    ----------------
    min_count : int, default 5
        Words that occur less often are dropped.
    max_final_vocab : int, optional
        Raise `min_count` until at most this many words are left.
    max_vocab_size : int, optional
        While counting, drop the rarest words whenever there are more than this many.
    trim_rule : callable, optional
        A function of (word, count, min_count) that keeps or drops a word, as for `Word2Vec`.
    workers : int, optional
        The most threads to use. The default is every usable core.
    encoding : str, default "utf-8"
        The encoding of `corpus_file`.
    memory_budget : int, default 1 GiB
        Bytes of the encoded corpus to hold in memory; a larger one goes to a temporary file.
    temp_dir : path, optional
        The folder for that file.

    Attributes
    ----------
    wv : KeyedVectors
        The word vectors.
    singular_values : numpy.ndarray
        The diagonal of S, largest first.

    Examples
    --------
    >>> corpus = [["cats", "chase", "mice"], ["dogs", "chase", "cats"]] * 5
    >>> CooccurrenceSvd(corpus, vector_size=2).wv["cats"].shape
    (2,)
    """

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: Any = None,
        vector_size: int = 100,
        window: int = 5,
        weighting: str = "ppmi",
        singular_exponent: float = 0.5,
        context_exponent: float = 0.75,
        distance_weights: str = "ramped",
        seed: int | None = 1,
        **reading: Any,
    ) -> None:
        super().__init__(window, distance_weights, **reading)
        self.vector_size = check_integer("vector_size", vector_size, 1, MAX_VECTOR_SIZE)
        self.weighting = check_choice("weighting", weighting, cooccurrence.WEIGHTINGS)
        self.singular_exponent = check_number("singular_exponent", singular_exponent)
        self.context_exponent, self.seed = check_number("context_exponent", context_exponent, 0), seed
        matrix, keys, counts = self._pairs_to_learn(sentences, corpus_file)
        matrix = cooccurrence.weighted(matrix, weighting, context_exponent)
        left, self.singular_values = truncated_svd(matrix, self.vector_size, self.workers, seed)
        vectors = np.zeros((len(keys), self.vector_size), np.float32)
        vectors[:, : left.shape[1]] = left * self.singular_values**singular_exponent
        self.wv = KeyedVectors._of(keys, vectors, counts)
