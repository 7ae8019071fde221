"""The one trainer: epochs, the learning rate, callbacks, progress, checks for divergence and checkpoints."""

import logging
import math
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any, Protocol

import numpy as np

from . import tuning
from .backends import Backend
from .checkpoint import Checkpoint
from .corpus import Corpus
from .epochs import Epoch, Size, Tally
from .progress import Progress

logger = logging.getLogger("w2v_c.models.word2vec")


class StopTraining(Exception):
    """Raise this in a callback to end training there."""


class DivergenceError(ValueError):
    """Training ruined the vectors: the loss is not a number, or is far above what it was before."""


class Task(Protocol):
    """What one model is to learn. It is asked again after callbacks, which may change the model."""

    model: Any  # what callbacks are given
    epochs: int
    seed: int

    def alphas(self) -> tuple[float, float]:
        """The learning rates at the start and at the end of the run."""

    def plan(self, corpus: Any) -> Any:
        """What the backend trains. Its `matrices`, by name, are all that changes."""

    def start(self, plan: Any, corpus: Any, threads: int) -> float:
        """Do what comes before the first step. Returns the loss of a decision then, or 0 if it is a guess's."""

    def identity(self) -> dict[str, Any]:
        """Everything of the model's that the result depends on, as plain values."""

    def record(self, finished: list[Tally], alpha: float, is_over: bool) -> None:
        """Let the model show its weights as they stand, the epochs that are finished, and the rate reached."""


def fit(
    task: Task,
    corpus: Corpus,
    backend: Backend,
    callbacks: Sequence[Any] = (),
    checkpoint: Checkpoint | None = None,
    progress: Progress | None = None,
) -> Tally:
    """Train, and return the tally of the finished epochs."""
    progress = progress or Progress(None, False)
    with closing(backend), progress:
        return _Run(task, corpus, backend, callbacks, checkpoint, progress).train()


@dataclass
class _Position:
    """How far a run has come: all that a checkpoint needs beside the weights."""

    seed: int
    size: Size  # that the current epoch was planned for
    starting_loss: float | None = None
    step: int = 0
    current: Tally = field(default_factory=Tally)
    finished: list[Tally] = field(default_factory=list)


@dataclass
class _Run:
    task: Task
    corpus: Corpus
    backend: Backend
    callbacks: Sequence[Any]
    checkpoint: Checkpoint | None
    progress: Progress

    def train(self) -> Tally:
        self.position = _Position(self.task.seed, self.corpus.size)
        self.latest: deque[Tally] = deque(maxlen=2)  # the last step alone may be a few words
        self._plan()
        self._resume()
        try:
            with suppress(StopTraining):
                self._notify("on_train_begin")
                while len(self.position.finished) < self.task.epochs:
                    self._notify("on_epoch_begin")
                    self._train_epoch()
                    self._notify("on_epoch_end")
        finally:
            self._record(is_over=True)
        with suppress(StopTraining):
            for callback in self.callbacks:
                callback.on_train_end(self.task.model)
        return Tally.sum(self.position.finished)

    def _plan(self) -> None:
        self.plan = self.task.plan(self.corpus)
        # By the size known at the start, so that a resumed run has the same number of threads.
        self.backend.prepare(self.plan, self.corpus.size.rough_words(), self.task.epochs, self.task.alphas()[0])

    def _notify(self, event: str) -> None:
        if self.callbacks and event != "on_epoch_begin":
            self.backend.publish(self.plan)
            self._record()
        for callback in self.callbacks:
            getattr(callback, event)(self.task.model)

    def _record(self, is_over: bool = False) -> None:
        self.task.record(self.position.finished, self._alpha_after(len(self.position.finished)), is_over)

    def _alpha_after(self, epochs: int) -> float:
        first, last = self.task.alphas()
        return first + (last - first) * epochs / self.task.epochs

    def _resume(self) -> None:
        if self.checkpoint is None:
            return
        own = {"corpus": [*self.corpus.size, self.corpus.checksum()], "workers": self.backend.identity}
        if saved := self.checkpoint.restore(self.task.identity() | own, self.plan.matrices):
            finished = [Tally(**tally) for tally in saved["finished"]]
            size = Size(*saved.get("size", self.corpus.size))  # format version 1 has none
            self.position = _Position(
                saved["seed"], size, saved["starting_loss"], saved["step"], Tally(**saved["current"]), finished
            )
            self.progress.done = Tally.sum(finished).words + self.position.current.words

    def _save(self) -> None:
        if self.checkpoint is not None:
            self.backend.publish(self.plan)
            self.checkpoint.save(self.plan.matrices, asdict(self.position))

    def _train_epoch(self) -> None:
        position, started = self.position, time.monotonic()
        number = len(position.finished)
        if is_read_anew := self.corpus.begin_epoch(bool(self.callbacks)):
            position.size = self.corpus.size
        if is_read_anew or self.callbacks:
            self._plan()
        if position.starting_loss is None:
            position.starting_loss = self.task.start(self.plan, self.corpus, self.backend.threads)
        seed = int(np.random.SeedSequence([position.seed, number]).generate_state(1, np.uint64)[0])
        epoch = Epoch(number, seed, self._alpha_after(number), self._alpha_after(number + 1), position.size)

        steps = islice(self.backend.steps(self.plan, self.corpus, epoch), position.step, None)
        while self._train_until_checkpoint(steps):
            self._save()
        tally, is_last = position.current, number + 1 == self.task.epochs
        self._check_size(tally, number)
        if is_last:
            self.backend.publish(self.plan)
            self._check_loss(Tally.sum(self.latest), tuning.RUINED_AT_END)
        position.finished.append(tally)
        position.step, position.current = 0, Tally()
        if self.checkpoint is not None and (self.checkpoint.is_due() or is_last):
            self._save()
        seconds = max(time.monotonic() - started, 1e-9)
        logger.info(
            "EPOCH %d: training on %d raw words (%d effective words) took %.1fs, %.0f effective words/s",
            *(number, tally.words, tally.trained, seconds, tally.trained / seconds),
        )

    def _train_until_checkpoint(self, steps: Iterator[Any]) -> bool:
        """Returns whether it paused, with every thread at rest, before the steps ran out."""
        paused = False

        def until_due() -> Iterator[Any]:
            nonlocal paused
            for step in steps:
                yield step
                if paused := self.checkpoint is not None and self.checkpoint.is_due():
                    return

        with closing(self.backend.run(self.plan, until_due())) as tallies:
            for tally in tallies:
                self.position.current.add(tally)
                self.position.step += 1
                self.progress.advance(tally.words)
                self.latest.append(tally)
                self._check_loss(tally, tuning.RUINED_AT_ONCE)
        return paused

    def _check_loss(self, tally: Tally, factor: float) -> None:
        """Raise if the loss is not a number, or is `factor` times both a guess's and the model's before training."""
        before = max(math.log(2), self.position.starting_loss or 0)
        # The second term keeps a handful of unlucky decisions from counting.
        if not tally.loss <= before * (factor * tally.decisions + 10 * math.sqrt(tally.decisions)) + 1e-3:
            found = "is not a number"
            if math.isfinite(tally.loss):
                found = f"is {tally.loss / tally.decisions / before:.3g} times what it was before training"
            alpha = self.task.alphas()[0]
            raise DivergenceError(f"training diverged: the loss {found}; lower alpha, which is {alpha:g}")

    def _check_size(self, tally: Tally, number: int) -> None:
        if not tally.words:
            raise RuntimeError(
                f"the corpus gave no tokens in epoch {number}; if it can be read only once, pass iter(corpus)"
            )
        planned, found = self.position.size, Size(tally.words, tally.sentences)
        if any(
            told is not None and abs(told - real) > told / 10
            for told, real in zip(planned, (tally.words, tally.sentences), strict=True)
        ):
            logger.warning(
                "EPOCH %d: the learning rate was planned for a corpus of %s, but it had %s", number, planned, found
            )
        self.position.size = found
