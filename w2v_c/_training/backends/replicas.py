"""Training in rounds: replicas work on private copies of rows, which are then merged in a fixed order."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from ..._kernels.rows import merge_rows
from ..._support.threads import Crew, run_all, slices
from .. import tuning
from ..corpus import LocalCorpus
from ..epochs import Epoch, Job, Tally
from ..plan import Plan
from .threads import Threads, run_lock_free

type Changes = dict[str, tuple[np.ndarray, np.ndarray]]  # for each matrix, some rows and their new values


def round_length(shortest: int, epoch: Epoch, done: int, replicas: int) -> int:
    """How many words, of all replicas together, the round covers that starts `done` words into `epoch`."""
    words = epoch.size.rough_words()
    shortest = min(max(words // 64, 4096), shortest)  # or a small corpus would be over in a few merges
    grown = int((epoch.number * words + done) * tuning.ROUND_GROWTH / replicas)
    return max(shortest, min(grown, words // 16), 512 * replicas)


def merge_overshoot(alpha: float) -> float:
    return 1 + (tuning.MERGE_OVERSHOOT - 1) * min(tuning.DEFAULT_ALPHA / alpha, 1)


class Replica:
    """A kernel that leaves the shared weights alone."""

    def __init__(self, plan: Plan) -> None:
        self.plan = replace(plan, replica=True)
        self.kernel = self.plan.new_kernel()

    def train(self, jobs: Iterable[Job]) -> tuple[Tally, Changes]:
        """The changes stay valid until the next call."""
        tally = Tally()
        for job in jobs:
            tally.add(job.run(self.kernel))
        return tally, {name: self.kernel.views[name].take_changes() for name in self.plan.matrices}


class Team:
    """One replica of several lock-free threads, which share a whole copy of the weights."""

    def __init__(self, plan: Plan, threads: int) -> None:
        self.shared, self.threads = plan.matrices, threads
        self.plan = replace(
            plan, matrices={name: np.empty(matrix.shape, np.float32) for name, matrix in plan.matrices.items()}
        )

    def train(self, jobs: Iterable[Job]) -> tuple[Tally, Changes]:
        for name in self.shared:
            self._over_rows(name, np.copyto)
        tally, changes = Tally.sum(run_lock_free(self.plan, jobs, self.threads)), {}
        for name, own in self.plan.matrices.items():
            moved = self._over_rows(name, lambda own, shared: (own != shared).any(axis=1))
            rows = np.flatnonzero(np.concatenate(moved)).astype(np.int32)
            changes[name] = rows, own[rows]
        return tally, changes

    def _over_rows(self, name: str, function: Callable[[np.ndarray, np.ndarray], Any]) -> list[Any]:
        own, shared = self.plan.matrices[name], self.shared[name]
        parts = slices(len(own), (1 << 19) // own.shape[1])
        return run_all(lambda part: function(own[part], shared[part]), parts, self.threads)


class Merger:
    """Merges the changes of `replicas` replicas into the plan's matrices, a part of the rows at a time."""

    def __init__(self, plan: Plan, replicas: int) -> None:
        self.matrices, self.overshoot = plan.matrices, plan.merge_overshoot
        self.places = {name: np.zeros((len(matrix), replicas), np.int32) for name, matrix in plan.matrices.items()}

    def merge(self, part: int, parts: int, changes: list[Changes]) -> dict[str, np.ndarray]:
        """Returns the rows that changed in each matrix."""
        return {
            name: merge_rows(matrix, [each[name] for each in changes], self.places[name], part, parts, self.overshoot)
            for name, matrix in self.matrices.items()
        }


class Replicas(Threads):
    """Reproducible training: what each replica sees does not depend on how the threads are scheduled."""

    def prepare(self, plan: Plan, words: int, epochs: int, alpha: float) -> None:
        words_for_each = tuning.WORDS_FOR_A_REPLICA * max(alpha / tuning.DEFAULT_ALPHA, 1)
        self.threads = min(self.reading.workers, max(int(words * epochs / words_for_each), 1))
        plan.merge_overshoot = merge_overshoot(alpha)

    def steps(self, plan: Plan, corpus: LocalCorpus, epoch: Epoch) -> Iterator[Any]:
        return super().steps(plan, corpus, epoch) if self.threads == 1 else self._rounds(corpus, epoch)

    def _rounds(self, corpus: LocalCorpus, epoch: Epoch) -> Iterator[list[Job]]:
        shortest, count = tuning.SHORTEST_THREAD_ROUND, self.threads
        unit = max(round_length(shortest, replace(epoch, number=0), 0, count) // count // 2, 512)
        jobs, done = epoch.jobs(corpus.stretches(unit)), 0
        while batch := list(islice(jobs, round_length(shortest, epoch, done, count) // unit // count * count)):
            done += len(batch) * unit
            yield batch

    def run(self, plan: Plan, steps: Iterable[Any]) -> Generator[Tally]:
        if self.threads == 1:
            yield from super().run(plan, steps)
            return
        replicas = [Replica(plan) for _ in range(self.threads)]
        merger = Merger(plan, self.threads)
        with Crew(self.threads, plan.abort) as crew:
            for jobs in steps:
                results = crew.each(lambda number, jobs: replicas[number].train(jobs[number :: self.threads]), jobs)
                crew.each(merger.merge, self.threads, [changes for _, changes in results])
                yield Tally.sum(tally for tally, _ in results)
