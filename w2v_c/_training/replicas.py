"""Training in rounds: replicas work on private copies of rows, which are then merged in a fixed order."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from .._kernels.rows import merge_rows
from .._support.threads import Crew, run_all, slices
from .epochs import Engine, Epoch, Job, Tally, run_lock_free
from .plan import Plan

type Changes = dict[str, tuple[np.ndarray, np.ndarray]]  # for each matrix, some rows and their new values

GROWTH = 0.125  # a round is at most this share of the words so far, over the number of replicas


class Rounds(NamedTuple):
    """Replicas drift apart fastest early on, so rounds start short and grow with what has been learned."""

    shortest: int  # words, of all replicas together

    def length(self, epoch: Epoch, done: int, replicas: int) -> int:
        """How many words the round covers that starts `done` words into `epoch`."""
        words = epoch.size.rough_words()
        shortest = min(max(words // 64, 4096), self.shortest)  # or a small corpus would be over in a few merges
        grown = int((epoch.number * words + done) * GROWTH / replicas)
        return max(shortest, min(grown, words // 16), 512 * replicas)


THREAD_ROUNDS = Rounds(1 << 16)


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
        self.plan = replace(plan, matrices={name: np.empty_like(matrix) for name, matrix in plan.matrices.items()})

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
    """Merges the changes of `replicas` replicas into `matrices`, a part of the rows at a time."""

    def __init__(self, matrices: dict[str, np.ndarray], replicas: int) -> None:
        self.matrices = matrices
        self.places = {name: np.zeros((len(matrix), replicas), np.int32) for name, matrix in matrices.items()}

    def merge(self, part: int, parts: int, changes: list[Changes]) -> dict[str, np.ndarray]:
        """Returns the rows that changed in each matrix."""
        return {
            name: merge_rows(matrix, [each[name] for each in changes], self.places[name], part, parts)
            for name, matrix in self.matrices.items()
        }


class ReplicaThreads(Engine):
    """Reproducible training: what each replica sees does not depend on how the threads are scheduled."""

    def steps(self, plan: Plan, epoch: Epoch) -> Iterator[Any]:
        unit = max(THREAD_ROUNDS.length(replace(epoch, number=0), 0, self.workers) // self.workers // 2, 512)
        jobs, done = epoch.jobs(self.stretches(unit)), 0
        while batch := list(
            islice(jobs, THREAD_ROUNDS.length(epoch, done, self.workers) // unit // self.workers * self.workers)
        ):
            done += len(batch) * unit
            yield batch

    def run(self, plan: Plan, steps: Iterable[Any]) -> Generator[Tally]:
        replicas = [Replica(plan) for _ in range(self.workers)]
        merger = Merger(plan.matrices, self.workers)
        with Crew(self.workers, plan.abort) as crew:
            for jobs in steps:
                results = crew.each(lambda number, jobs: replicas[number].train(jobs[number :: self.workers]), jobs)
                crew.each(merger.merge, self.workers, [changes for _, changes in results])
                yield Tally.sum(tally for tally, _ in results)
