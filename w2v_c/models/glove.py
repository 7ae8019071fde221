"""`Glove`: the weighted least-squares model of Pennington, Socher and Manning (2014)."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._support.checks import check_integer, check_number, check_positive
from .._support.files import Path
from .._support.limits import MAX_VECTOR_SIZE
from .._training.checkpoint import Checkpoint
from .._training.glove import Diagonals, GloveTask, Pairs
from .._training.progress import Progress
from .._training.trainer import fit
from .cooccurrence import PairModel
from .keyedvectors import KeyedVectors


class Glove(PairModel):
    """Word vectors whose dot products, with two biases, fit the log of each co-occurrence count.

    The constructor trains the model. A pair weighs ``min(count / x_max, 1) ** power`` in the squared error.

    Parameters
    ----------
    sentences : iterable of list of str, optional
        The corpus, in any form that `Word2Vec` takes.
    corpus_file : path or list of paths, optional
        Text files with one sentence a line, in place of `sentences`.
    vector_size : int, default 100
        The number of dimensions.
    window : int, default 10
        How many words to each side count as neighbours, after rare words are dropped.
    epochs : int, default 15
        Passes over the co-occurrence matrix.
    alpha : float, default 0.05
        AdaGrad's learning rate.
    x_max : float, default 10
        The count from which a pair has full weight. The paper's 100 suits billions of words.
    power : float, default 0.75
        The exponent of the weight of rarer pairs.
    distance_weights : {"flat", "ramped", "harmonic"}, default "harmonic"
        A pair at distance d counts as 1, (window + 1 - d) / window, or 1 / d.
    seed : int or None, default 1
        Seeds the starting vectors and the order of the pairs.
    progress : bool, optional
        Whether to show a progress bar. By default, only in a terminal or a notebook.
    callbacks, checkpoint, checkpoint_seconds
        As for `Word2Vec`. A seed always gives the same vectors, so there is no `deterministic`.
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
        For each word, the sum of its word vector and its context vector.
    context_vectors : numpy.ndarray
        The context vectors, in the order of `wv`.
    biases : numpy.ndarray
        Two rows: the biases of the words and of the contexts.
    loss_history : list of float
        The mean weighted error of each epoch.

    Examples
    --------
    >>> corpus = [["cats", "chase", "mice"], ["dogs", "chase", "cats"]] * 5
    >>> Glove(corpus, vector_size=8).wv["cats"].shape
    (8,)
    """

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: Any = None,
        vector_size: int = 100,
        window: int = 10,
        epochs: int = 15,
        alpha: float = 0.05,
        x_max: float = 10,
        power: float = 0.75,
        distance_weights: str = "harmonic",
        seed: int | None = 1,
        progress: bool | None = None,
        *,
        callbacks: Iterable[Any] = (),
        checkpoint: Path | None = None,
        checkpoint_seconds: float = 300,
        **reading: Any,
    ) -> None:
        super().__init__(window, distance_weights, **reading)
        self.vector_size = check_integer("vector_size", vector_size, 1, MAX_VECTOR_SIZE)
        self.epochs, self.alpha = check_integer("epochs", epochs, 1), check_positive("alpha", alpha)
        self.x_max, self.power = check_positive("x_max", x_max), check_number("power", power, 0)
        self.seed = None if seed is None else check_integer("seed", seed, 0)
        saving = None if checkpoint is None else Checkpoint(checkpoint, checkpoint_seconds, corpus_file)
        matrix, keys, counts = self._pairs_to_learn(sentences, corpus_file)
        pairs = Pairs(matrix, self.workers, self.seed)
        del matrix
        self.loss_history: list[float] = []

        def show(vectors: np.ndarray, biases: np.ndarray) -> None:
            self.context_vectors, self.biases = vectors[1].copy(), biases.copy()
            self.wv = KeyedVectors._of(list(keys), vectors[0] + vectors[1], counts)

        bar = Progress(pairs.size.rough_words() * self.epochs, progress, unit="pairs")
        fit(GloveTask(self, len(keys), show), pairs, Diagonals(pairs.threads), tuple(callbacks or ()), saving, bar)
