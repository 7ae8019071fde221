"""One epoch: the corpus cut into jobs, each with its learning rate, and run on lock-free threads."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from .._kernels.kernel import Kernel
from .._support.threads import Pool, ordered_map
from ..corpora.encoded import Stretch
from .plan import Plan

LONGEST_JOB = 16  # chunks
DIVERGED = 1.2  # times the loss before training


class DivergenceError(ValueError):
    """Training made the model worse than it began."""


@dataclass
class Tally:
    """What some training did. The loss is summed over `decisions`, which make up `predictions`."""

    trained: int = 0
    loss: float = 0
    decisions: float = 0
    predictions: float = 0
    words: int = 0
    sentences: int = 0

    def add(self, other: Tally) -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)

    @classmethod
    def sum(cls, tallies: Iterable[Tally]) -> Tally:
        total = cls()
        for tally in tallies:
            total.add(tally)
        return total


class Size(NamedTuple):
    """What is known of a corpus's size before it is read. At least one is."""

    words: int | None
    sentences: int | None

    def rough_words(self) -> int:
        return self.words or 20 * (self.sentences or 0)

    def share(self, words: int, sentences: int) -> float:
        """The part of the corpus that so many words and sentences are."""
        done = (words if self.words is not None else 0) + (sentences if self.sentences is not None else 0)
        return min(done / max((self.words or 0) + (self.sentences or 0), 1), 1)


class Job(NamedTuple):
    stretch: Stretch
    seed: int
    start_alpha: float
    end_alpha: float

    def run(self, kernel: Kernel) -> Tally:
        ids, start, stop, position = self.stretch
        result = kernel.train(ids, start, stop, self.seed, position, self.start_alpha, self.end_alpha)
        return Tally(*result, *self.stretch.size())


@dataclass(frozen=True)
class Epoch:
    """The learning rate falls from `start_alpha` to `end_alpha` over a corpus of `size`."""

    number: int
    seed: int
    start_alpha: float
    end_alpha: float
    size: Size

    def alpha_at(self, words: int, sentences: int) -> float:
        return self.start_alpha + (self.end_alpha - self.start_alpha) * self.size.share(words, sentences)

    def jobs(self, stretches: Iterable[Stretch]) -> Iterator[Job]:
        words = sentences = 0
        for stretch in stretches:
            start_alpha = self.alpha_at(words, sentences)
            more_words, more_sentences = stretch.size()
            words, sentences = words + more_words, sentences + more_sentences
            yield Job(stretch, self.seed, start_alpha, self.alpha_at(words, sentences))


def job_length(plan: Plan, words: int, workers: int) -> int:
    """Short enough to keep every thread busy to the end of so many words."""
    return min(max(words // (8 * workers * plan.chunk_length), 1), LONGEST_JOB) * plan.chunk_length


def run_lock_free(plan: Plan, jobs: Iterable[Job], workers: int) -> Generator[Tally]:
    kernels = Pool(plan.new_kernel)

    def work(job: Job) -> Tally:
        with kernels.borrow() as kernel:
            return job.run(kernel)

    # Even one worker gets a thread of its own, so that reading and Ctrl-C need not wait for it.
    return ordered_map(work, jobs, workers, plan.abort, in_background=True)


type Stretches = Callable[[int], Iterable[Stretch]]


class Engine:
    """Runs epochs on lock-free threads. Subclasses run them on replicas."""

    def __init__(self, stretches: Stretches, workers: int) -> None:
        self.stretches, self.workers = stretches, workers

    def steps(self, plan: Plan, epoch: Epoch) -> Iterator[Any]:
        """The work of one epoch, in steps that are the same each time."""
        return epoch.jobs(self.stretches(job_length(plan, epoch.size.rough_words(), self.workers)))

    def run(self, plan: Plan, steps: Iterable[Any]) -> Generator[Tally]:
        """Take the steps, and report each."""
        return run_lock_free(plan, steps, self.workers)

    def starting_loss(self, plan: Plan) -> float:
        """The loss for each decision of the model as it stands, on the start of the corpus."""
        for stretch in self.stretches(plan.chunk_length):
            tally = Job(stretch, 0, 0, 0).run(replace(plan, replica=True).new_kernel())
            return tally.loss / tally.decisions if tally.decisions else 0
        return 0

    def publish(self, plan: Plan) -> None:
        """Bring the weights in `plan` up to date."""

    def close(self) -> None:
        """Release whatever was held for training."""


def check_loss(tally: Tally, starting_loss: float, alpha: float) -> None:
    """Raise if the loss is not a number, or is clearly above both a guess's and the `starting_loss`."""
    limit = max(math.log(2), starting_loss)
    # The second term keeps a handful of unlucky decisions from counting.
    if not tally.loss <= limit * (DIVERGED * tally.decisions + 10 * math.sqrt(tally.decisions)) + 1e-3:
        found = "is not a number"
        if math.isfinite(tally.loss):
            found = f"is {tally.loss / tally.decisions / limit:.3g} times what it was before training"
        raise DivergenceError(f"training diverged: the loss {found}; lower alpha, which is {alpha:g}")
