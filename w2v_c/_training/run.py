"""One call of `train`: its epochs, with callbacks, progress, checks for divergence and checkpoints."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from .checkpoint import Checkpoint
from .epochs import Engine, Epoch, Size, Tally, check_loss
from .plan import Plan
from .progress import Progress

logger = logging.getLogger("w2v_c.models.word2vec")


class StopTraining(Exception):
    """Raise this in a callback to end training there."""


@dataclass
class Position:
    """How far a run has come: all that a checkpoint needs beside the weights."""

    seed: int
    starting_loss: float | None = None
    step: int = 0
    current: Tally = field(default_factory=Tally)
    finished: list[Tally] = field(default_factory=list)


@dataclass
class Run:
    engine: Engine
    size: Size
    epochs: int
    position: Position
    progress: Progress
    alphas: Callable[[], tuple[float, float]]  # asked before each epoch, as a callback may change them
    checkpoint: Checkpoint | None = None

    def resume(self, plan: Plan) -> None:
        if self.checkpoint is not None and (saved := self.checkpoint.restore(plan.matrices)):
            tallies = {"current": Tally(**saved["current"]), "finished": [Tally(**t) for t in saved["finished"]]}
            self.position = Position(**{**saved, **tallies})
            self.progress.done = self.total().words + self.position.current.words

    def total(self) -> Tally:
        return Tally.sum(self.position.finished)

    def alpha_after(self, epochs: int) -> float:
        first, last = self.alphas()
        return first + (last - first) * epochs / self.epochs

    def train_epoch(self, plan: Plan) -> Tally:
        position, started = self.position, time.monotonic()
        number = len(position.finished)
        first = self.alpha_after(0)
        seed = int(np.random.SeedSequence([position.seed, number]).generate_state(1, np.uint64)[0])
        epoch = Epoch(number, seed, self.alpha_after(number), self.alpha_after(number + 1), self.size)
        if position.starting_loss is None:
            position.starting_loss = self.engine.starting_loss(plan)

        steps = islice(self.engine.steps(plan, epoch), position.step, None)
        while self._train_until_checkpoint(plan, steps, first):
            self._save(plan)
        tally = position.current
        self._check_size(tally, number)
        position.finished.append(tally)
        position.step, position.current = 0, Tally()
        if self.checkpoint is not None and (self.checkpoint.is_due() or number + 1 == self.epochs):
            self._save(plan)
        seconds = max(time.monotonic() - started, 1e-9)
        logger.info(
            "EPOCH %d: training on %d raw words (%d effective words) took %.1fs, %.0f effective words/s",
            *(number, tally.words, tally.trained, seconds, tally.trained / seconds),
        )
        return tally

    def _train_until_checkpoint(self, plan: Plan, steps: Iterator[Any], alpha: float) -> bool:
        """Returns whether it paused, with every thread at rest, before the steps ran out."""
        paused = False

        def until_due() -> Iterator[Any]:
            nonlocal paused
            for step in steps:
                yield step
                if paused := self.checkpoint is not None and self.checkpoint.is_due():
                    return

        with closing(self.engine.run(plan, until_due())) as tallies:
            for tally in tallies:
                self.position.current.add(tally)
                self.position.step += 1
                self.progress.advance(tally.words)
                if not math.isfinite(tally.loss):
                    check_loss(tally, 0, alpha)
        return paused

    def _save(self, plan: Plan) -> None:
        if self.checkpoint is not None:
            self.engine.publish(plan)
            self.checkpoint.save(plan.matrices, self.position)

    def _check_size(self, tally: Tally, number: int) -> None:
        if not tally.words:
            raise RuntimeError(
                f"the corpus gave no tokens in epoch {number}; if it can be read only once, pass iter(corpus)"
            )
        found = Size(tally.words, tally.sentences)
        if any(
            told is not None and abs(told - real) > told / 10
            for told, real in zip(self.size, (tally.words, tally.sentences), strict=True)
        ):
            logger.warning(
                "EPOCH %d: the learning rate was planned for a corpus of %s, but it had %s", number, self.size, found
            )
        self.size = found
