"""`Glove`: the weighted least-squares model of Pennington, Socher and Manning (2014)."""

import logging
import math
from typing import Any

import numpy as np

from .._kernels import fastest_module
from .._kernels.cooccurrence import arrange_entries
from .._support.checks import check_integer, check_number, check_positive
from .._support.limits import MAX_VECTOR_SIZE
from .._support.threads import Crew, run_all, slices
from .._training.epochs import DIVERGED, DivergenceError
from .._training.progress import Progress
from .._training.weights import random_rows
from .cooccurrence import PairModel
from .keyedvectors import KeyedVectors

logger = logging.getLogger(__name__)

_FEWEST_GROUPS = 16  # of rows, and of columns; up to this many workers, the order of updates is the same
_SMALLEST_TASK = 3000  # entries; fewer take less time than handing them to a thread


def _groups_and_threads(entries: int, workers: int) -> tuple[int, int]:
    """Return the side of the square of blocks, a power of two, and how many threads its diagonals keep busy."""
    groups = _FEWEST_GROUPS
    while groups < workers and entries >= (2 * groups) ** 2 * _SMALLEST_TASK:
        groups *= 2
    return groups, max(min(workers, groups, entries // (groups * _SMALLEST_TASK)), 1)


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
        **reading: Any,
    ) -> None:
        super().__init__(window, distance_weights, **reading)
        self.vector_size = size = check_integer("vector_size", vector_size, 1, MAX_VECTOR_SIZE)
        self.epochs, self.alpha = check_integer("epochs", epochs, 1), check_positive("alpha", alpha)
        self.x_max, self.power, self.seed = check_positive("x_max", x_max), check_number("power", power, 0), seed
        matrix, keys, counts = self._pairs_to_learn(sentences, corpus_file)
        groups, threads = _groups_and_threads(matrix.nnz, self.workers)
        diagonals = self._shuffled_diagonals(matrix, groups, threads)
        del matrix
        # For words and for contexts, a row holds: the vector, its AdaGrad sums, the bias, and its AdaGrad sum.
        sides = np.ones((2, len(keys), 2 * size + 2), np.float32)
        sides[:, :, :size] = random_rows(2 * len(keys), size, seed, 0.5 / size).reshape(2, -1, size)
        sides[:, :, 2 * size] = 0
        self.loss_history: list[float] = []
        self._train(diagonals, sides, threads, progress)
        self.context_vectors, self.biases = sides[1, :, :size].copy(), sides[:, :, 2 * size].copy()
        self.wv = KeyedVectors._of(keys, sides[0, :, :size] + self.context_vectors, counts)

    def _shuffled_diagonals(self, matrix: Any, groups: int, threads: int) -> list[list[np.ndarray]]:
        """The entries, in a square of blocks. Those on one diagonal share no row, so they train side by side."""
        logs = np.log(matrix.data, dtype=np.float32)
        starts, entries = arrange_entries(
            matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), logs, groups
        )
        blocks = np.split(entries, starts[1:-1])

        def shuffle(work: tuple[np.ndarray, np.random.Generator]) -> None:
            block, random = work
            block[:] = block.take(random.permutation(len(block)), axis=0)

        run_all(shuffle, zip(blocks, np.random.default_rng(self.seed).spawn(len(blocks)), strict=True), threads)
        return [[blocks[row * groups + (row + shift) % groups] for row in range(groups)] for shift in range(groups)]

    def _train(
        self, diagonals: list[list[np.ndarray]], sides: np.ndarray, threads: int, show_progress: bool | None
    ) -> None:
        loops, total = fastest_module(), sum(len(block) for diagonal in diagonals for block in diagonal)

        def work(member: int, blocks: Any, costs: list[float]) -> None:
            for number, block in blocks:
                for part in slices(len(block), 1 << 18):
                    if not stopped:
                        costs[number] += loops.glove_pass(
                            block[part], *sides, math.log(self.x_max), self.power, self.alpha
                        )

        stopped: list[bool] = []
        crew = Crew(threads, lambda: stopped.append(True))
        with crew, Progress(total * self.epochs, show_progress, unit="pairs") as progress:
            for epoch in range(self.epochs):
                cost = 0.0
                for diagonal in diagonals:
                    costs = [0.0] * len(diagonal)
                    crew.each(work, enumerate(diagonal), costs)
                    cost += sum(costs) / total
                    progress.advance(sum(map(len, diagonal)))
                self.loss_history.append(cost)
                logger.info("EPOCH %d: cost %.6f", epoch, cost)
        untrained = sum(self._untrained_cost(block) for diagonal in diagonals for block in diagonal) / total
        if not cost <= DIVERGED * untrained + 0.01:
            raise DivergenceError(f"training diverged: the cost is {cost:.3g}; lower alpha, which is {self.alpha:g}")

    def _untrained_cost(self, block: np.ndarray) -> float:
        logs = block[:, 2].view(np.float32)
        return float((np.exp(self.power * np.minimum(logs - math.log(self.x_max), 0)) * logs**2).sum()) / 2
