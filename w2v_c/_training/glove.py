"""GloVe for the trainer: the co-occurrence matrix as its corpus, its task, and the backend that runs it."""

import math
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from .._kernels import fastest_module
from .._kernels.cooccurrence import arrange_entries
from .._support.threads import Crew, run_all, slices
from . import tuning
from .backends import Backend
from .epochs import Epoch, Size, Tally
from .weights import random_rows


def groups_and_threads(entries: int, workers: int) -> tuple[int, int]:
    """The side of the square of blocks, a power of two, and how many threads its diagonals keep busy."""
    groups = tuning.GLOVE_GROUPS
    while groups < workers and entries >= (2 * groups) ** 2 * tuning.GLOVE_SMALLEST_TASK:
        groups *= 2
    return groups, max(min(workers, groups, entries // (groups * tuning.GLOVE_SMALLEST_TASK)), 1)


class Pairs:
    """The entries, shuffled, in a square of blocks. Those on one diagonal share no row, so they train side by side."""

    def __init__(self, matrix: Any, workers: int, seed: int | None) -> None:
        groups, self.threads = groups_and_threads(matrix.nnz, workers)
        self.size = Size(matrix.nnz, None)
        logs = np.log(matrix.data, dtype=np.float32)
        starts, self._entries = arrange_entries(
            matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), logs, groups
        )
        blocks = np.split(self._entries, starts[1:-1])

        def shuffle(work: tuple[np.ndarray, np.random.Generator]) -> None:
            block, random = work
            block[:] = block.take(random.permutation(len(block)), axis=0)

        run_all(shuffle, zip(blocks, np.random.default_rng(seed).spawn(len(blocks)), strict=True), self.threads)
        self.diagonals = [
            [blocks[row * groups + (row + shift) % groups] for row in range(groups)] for shift in range(groups)
        ]

    def begin_epoch(self, after_callbacks: bool) -> bool:
        return False

    def checksum(self) -> int:
        return zlib.crc32(self._entries.data)


class GlovePlan(NamedTuple):
    matrices: dict[str, np.ndarray]  # words and contexts; a row holds a vector, its AdaGrad sums, a bias and its sum
    log_x_max: float
    power: float


class GloveTask:
    """A `Task`. `show` is given the vectors and the biases of the words and of the contexts."""

    def __init__(self, model: Any, words: int, show: Callable[[np.ndarray, np.ndarray], None]) -> None:
        self.model, self.epochs, self.seed, self._show = model, model.epochs, 0, show
        size = model.vector_size
        self._sides = np.ones((2, words, 2 * size + 2), np.float32)
        self._sides[:, :, :size] = random_rows(2 * words, size, model.seed, 0.5 / size).reshape(2, -1, size)
        self._sides[:, :, 2 * size] = 0

    def alphas(self) -> tuple[float, float]:
        return self.model.alpha, self.model.alpha  # AdaGrad lowers it for each weight

    def plan(self, corpus: Pairs) -> GlovePlan:
        matrices = {"words": self._sides[0], "contexts": self._sides[1]}
        return GlovePlan(matrices, math.log(self.model.x_max), self.model.power)

    def start(self, plan: GlovePlan, corpus: Pairs, threads: int) -> float:
        """The cost of a pair under zero vectors."""
        logs = np.concatenate([diagonal[0][:, 2] for diagonal in corpus.diagonals]).view(np.float32)
        costs = np.exp(plan.power * np.minimum(logs - plan.log_x_max, 0)) * logs**2 / 2
        return float(costs.sum() / max(len(costs), 1))

    def identity(self) -> dict[str, Any]:
        return {
            name: getattr(self.model, name) for name in ("vector_size", "epochs", "alpha", "x_max", "power", "seed")
        }

    def record(self, finished: list[Tally], alpha: float, is_over: bool) -> None:
        self.model.loss_history, size = [tally.mean_loss for tally in finished], self.model.vector_size
        self._show(self._sides[:, :, :size], self._sides[:, :, 2 * size])


class Diagonals(Backend):
    """A step is one diagonal of blocks. The result does not depend on how the threads are scheduled."""

    def __init__(self, threads: int) -> None:
        self.threads, self.identity = threads, "any"

    def prepare(self, plan: GlovePlan, words: int, epochs: int, alpha: float) -> None:
        self._alpha = alpha

    def steps(self, plan: GlovePlan, corpus: Pairs, epoch: Epoch) -> Iterator[list[np.ndarray]]:
        return iter(corpus.diagonals)

    def run(self, plan: GlovePlan, steps: Iterable[list[np.ndarray]]) -> Generator[Tally]:
        loops, settings = fastest_module(), (plan.log_x_max, plan.power, self._alpha)
        stopped: list[bool] = []

        def work(member: int, blocks: Iterator[tuple[int, np.ndarray]], costs: list[float]) -> None:
            for number, block in blocks:
                for part in slices(len(block), 1 << 18):
                    if not stopped:
                        costs[number] += loops.glove_pass(block[part], *plan.matrices.values(), *settings)

        with Crew(self.threads, lambda: stopped.append(True)) as crew:
            for diagonal in steps:
                costs, pairs = [0.0] * len(diagonal), sum(map(len, diagonal))
                crew.each(work, enumerate(diagonal), costs)
                yield Tally(pairs, sum(costs), pairs, pairs, pairs)
