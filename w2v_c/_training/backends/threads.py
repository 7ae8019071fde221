"""Training on threads that share the weights without locks."""

from collections.abc import Generator, Iterable, Iterator
from typing import Any

import numpy as np

from ..._kernels.tokens import TokenTable
from ..._support.threads import Pool, ordered_map, usable_cores
from ...corpora.encoded import Reading
from .. import corpus, tuning
from ..corpus import Counted, Given, LocalCorpus
from ..epochs import Epoch, Job, Size, Tally
from ..plan import Plan
from ..vocabulary import PruningCounter
from . import TextBackend


class Threads(TextBackend):
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.threads = self.identity = reading.workers

    def count(self, given: Given, keep: bool, counter: PruningCounter | None) -> Counted:
        source = given.open()
        return corpus.count(source, self.reading, keep and not source.is_generated, counter)

    def open(self, given: Given, kept: Any, keys: list[Any], table: TokenTable, told: Size) -> LocalCorpus:
        source = given.open() if kept is None else kept.index_by(keys).source
        return LocalCorpus(source, self.reading, table, kept, told)

    def prepare(self, plan: Plan, words: int, epochs: int, alpha: float) -> None:
        bearable = words * epochs / tuning.WORDS_FOR_A_THREAD
        self.threads = min(self.reading.workers, max(int(bearable), 2 if bearable >= 2 / 8 else 1))
        if self.threads > 2:  # a thread that waits for a core comes back with stale rows
            self.threads = min(self.threads, usable_cores())
        choose_hot_rows(plan, self.threads, words, alpha)

    def steps(self, plan: Plan, corpus: LocalCorpus, epoch: Epoch) -> Iterator[Any]:
        # By the workers asked for, so that a checkpoint's steps are the same on any machine.
        return epoch.jobs(corpus.stretches(job_length(plan, epoch.size.rough_words(), self.reading.workers)))

    def run(self, plan: Plan, steps: Iterable[Any]) -> Generator[Tally]:
        return run_lock_free(plan, steps, self.threads)


def job_length(plan: Plan, words: int, workers: int) -> int:
    """Short enough to keep every thread busy to the end of so many words."""
    return min(max(words // (8 * workers * plan.chunk_length), 1), tuning.LONGEST_JOB) * plan.chunk_length


def run_lock_free(plan: Plan, jobs: Iterable[Job], threads: int) -> Generator[Tally]:
    kernels = Pool(plan.new_kernel)

    def work(job: Job) -> Tally:
        with kernels.borrow() as kernel:
            return job.run(kernel)

    # Even one worker gets a thread of its own, so that reading and Ctrl-C need not wait for it.
    return ordered_map(work, jobs, threads, plan.abort, in_background=True)


def choose_hot_rows(plan: Plan, threads: int, words: int, alpha: float) -> None:
    """Give each thread its own copies of the leading rows of each matrix, which threads would fight over."""
    if threads == 1:
        return
    step = (
        alpha / tuning.DEFAULT_ALPHA * (plan.context_weight / tuning.DEFAULT_CONTEXT if plan.skip_gram else 1)
    )  # against the defaults'
    stale = min(tuning.MOST_STALE / max(step, 1), words / 64 / plan.chunk_length)
    plan.merge_every = max(round(stale / threads), 1)
    uses = plan.kept_shares() * plan.chunk_length
    touches = {"inputs": uses} if plan.predicts_words else {}
    if plan.noise is not None:
        touches["outputs"] = uses + plan.noise * uses.sum() * plan.negative / 4
    if plan.path_starts is not None and plan.path_steps is not None:
        touches["nodes"] = np.bincount(plan.path_steps >> 1, np.repeat(uses, np.diff(plan.path_starts)))
    for name, each in touches.items():
        # An input row settles in a few steps, so changes made apart for longer would overshoot when added.
        wait = 1 if name == "inputs" else plan.merge_every
        plan.hot_rows[name] = _worthwhile_prefix(each), _worthwhile_prefix(each * wait)


def _worthwhile_prefix(touches: np.ndarray) -> int:
    gains = np.minimum(touches, 4 * tuning.HOT_TOUCHES) - tuning.HOT_TOUCHES
    return int(np.argmax(np.concatenate([[0], np.cumsum(gains)])))
