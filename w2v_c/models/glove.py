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


class Glove(PairModel):
    """Fits word . context + two biases to each log count, weighted by min(count / `x_max`, 1) ** `power`.

    `alpha` is AdaGrad's rate. `wv` holds the sum of each word's two vectors.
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
        blocks = self._shuffled_blocks(matrix)
        del matrix
        sides = np.ones((2, len(keys), 2 * size + 2), np.float32)
        sides[:, :, :size] = random_rows(2 * len(keys), size, seed, 0.5 / size).reshape(2, -1, size)
        sides[:, :, 2 * size] = 0
        self.loss_history: list[float] = []
        self._train(blocks, sides, progress)
        self.context_vectors, self.biases = sides[1, :, :size].copy(), sides[:, :, 2 * size].copy()
        self.wv = KeyedVectors._of(keys, sides[0, :, :size] + self.context_vectors, counts)

    def _shuffled_blocks(self, matrix: Any) -> list[list[np.ndarray]]:
        """The entries, in a square of blocks. Those on one diagonal share no row, so they train side by side."""
        groups = max(16, 1 << (self.workers - 1).bit_length())
        logs = np.log(matrix.data, dtype=np.float32)
        starts, entries = arrange_entries(
            matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), logs, groups
        )
        blocks = np.split(entries, starts[1:-1])

        def shuffle(work: tuple[np.ndarray, np.random.Generator]) -> None:
            block, random = work
            block[:] = block.take(random.permutation(len(block)), axis=0)

        run_all(shuffle, zip(blocks, np.random.default_rng(self.seed).spawn(len(blocks)), strict=True), self.workers)
        return [[blocks[row * groups + (row + shift) % groups] for row in range(groups)] for shift in range(groups)]

    def _train(self, diagonals: list[list[np.ndarray]], sides: np.ndarray, show_progress: bool | None) -> None:
        loops, total = fastest_module(), sum(len(block) for diagonal in diagonals for block in diagonal)

        def work(member: int, blocks: Any, costs: list[float]) -> None:
            for number, block in blocks:
                for part in slices(len(block), 1 << 18):
                    if not stopped:
                        costs[number] += loops.glove_pass(
                            block[part], *sides, math.log(self.x_max), self.power, self.alpha
                        )

        stopped: list[bool] = []
        crew = Crew(self.workers if total > 100_000 else 1, lambda: stopped.append(True))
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
