"""Training on a Dask cluster, in the rounds of `replicas`.

Every worker holds the model. In a round each trains on its share of the corpus, sends each part of
the rows it touched to the worker that merges that part, and takes in the merged rows.
"""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from operator import getitem
from typing import Any, NamedTuple

import numpy as np

from ..._kernels.rows import parts_of
from ..._kernels.tokens import TokenTable
from ..._support.threads import run_all
from ...corpora.encoded import EncodedCorpus, Reading, Stretch
from .. import tuning
from ..corpus import Counted, Given, checked_size
from ..epochs import Epoch, Job, Size, Tally
from ..plan import Plan
from ..vocabulary import PruningCounter
from . import TextBackend
from .dask_corpus import ClusterCorpus
from .dask_state import Pinned, WorkerLost, pin
from .replicas import Changes, Merger, Replica, Team, merge_overshoot, round_length
from .threads import choose_hot_rows, job_length

SNAPSHOT_SECONDS = 600  # the most training that a lost worker can cost


class Round(NamedTuple):
    """The part of an epoch from `start` to `stop`, each between 0 and 1."""

    epoch: Epoch
    start: float
    stop: float


class Host:
    """A worker's copy of the model, with as many replicas as `replicas` gives for its share."""

    def __init__(self, plan: Plan, corpus: EncodedCorpus, keys: list[Any], share: int, replicas: list[int]) -> None:
        self.matrices = {name: np.array(matrix) for name, matrix in plan.matrices.items()}
        self.plan = replace(plan, matrices=self.matrices)
        self.corpus, self.share, self.shares = corpus.index_by(keys), share, len(replicas)
        own, threads = replicas[share], corpus.reading.workers
        self.replicas = [Team(self.plan, threads) if threads > own else Replica(self.plan) for _ in range(own)]
        self.merger = Merger(self.plan, sum(replicas))

    def take_in(self, *merged: Changes) -> dict[str, np.ndarray]:
        for share, changes in enumerate(merged):
            for name, (rows, values) in changes.items() if share != self.share else ():
                self.matrices[name][rows] = values
        return self.matrices

    def train(self, step: Round, *merged: Changes) -> list[Any]:
        """Returns the changes for each part's merger, and then the tally."""
        self.take_in(*merged)
        count = len(self.replicas)
        jobs = self._jobs(step)
        results = run_all(lambda number: self.replicas[number].train(jobs[number::count]), range(count), count)
        parts = zip(*(self._split(changes) for _, changes in results), strict=True)
        return [*map(list, parts), Tally.sum(tally for tally, _ in results)]

    def _jobs(self, step: Round) -> list[Job]:
        """The round in equal parts, the same number of them for each thread."""
        epoch, store, threads = step.epoch, self.corpus.store, self.corpus.reading.workers
        assert store is not None
        ids, length = store.ids(), int((step.stop - step.start) * store.length)
        each = 1 + length // threads // job_length(self.plan, length, threads)
        places = np.linspace(step.start, step.stop, threads * each + 1)
        cuts = (places * store.length).round().astype(int).tolist()
        alphas = (epoch.start_alpha + (epoch.end_alpha - epoch.start_alpha) * places).tolist()
        return [
            Job(Stretch(ids, start, stop, self.share << 48), epoch.seed, *rates)
            for (start, stop), rates in zip(pairwise(cuts), pairwise(alphas), strict=True)
        ]

    def _split(self, changes: Changes) -> list[Changes]:
        parts: list[Changes] = [{} for _ in range(self.shares)]
        for name, (rows, values) in changes.items():
            owners = parts_of(rows, self.shares)
            for share, part in enumerate(parts):
                chosen = np.flatnonzero(owners == share)
                part[name] = rows[chosen], values[chosen]
        return parts

    def merge(self, *parts: list[Changes]) -> Changes:
        changed = self.merger.merge(self.share, self.shares, [changes for part in parts for changes in part])
        return {name: (rows, self.matrices[name][rows]) for name, rows in changed.items()}


class Cluster(TextBackend):
    """The client's weights are a snapshot. After a worker is lost, the rounds since then are run again."""

    def __init__(self, client: Any, reading: Reading, deterministic: bool) -> None:
        self.client, self.reading, self.deterministic = client, reading, deterministic
        self.threads, self.identity = reading.workers, "a cluster"
        self._plan: Plan | None = None
        self._addresses: list[str] = []
        self._hosts: list[Any] = []
        self._merged: list[Any] = []
        self._unsaved: list[Round] = []
        self._done = 0  # how many of the unsaved rounds the hosts have run
        self._started_at = self._saved_at = time.monotonic()
        self._snapshot_seconds: float = SNAPSHOT_SECONDS

    def count(self, given: Given, keep: bool, counter: PruningCounter | None) -> Counted:
        if counter is not None:
            raise ValueError("max_vocab_size prunes in one process; on a cluster use min_count or max_final_vocab")
        corpus = ClusterCorpus(self.client, given, self.reading)
        return Counted(corpus.frequencies(), corpus.word_count, corpus.sentence_count, corpus if keep else None)

    def open(self, given: Given, kept: Any, keys: list[Any], table: TokenTable, told: Size) -> ClusterCorpus:
        self.corpus: ClusterCorpus = kept or ClusterCorpus(self.client, given, self.reading)
        self.corpus.index_by(keys, checked_size(self.corpus.word_count, self.corpus.sentence_count, told))
        # Fewer replicas need fewer rounds, so a worker's threads are one, unless each run must be the same.
        self._replicas = [threads if self.deterministic else 1 for threads in self.corpus.threads]
        return self.corpus

    def prepare(self, plan: Plan, words: int, epochs: int, alpha: float) -> None:
        choose_hot_rows(plan, tuning.MOST_STALE, words, alpha)  # a worker may have any number of threads
        plan.merge_overshoot = merge_overshoot(alpha)

    def steps(self, plan: Plan, corpus: ClusterCorpus, epoch: Epoch) -> Iterator[Round]:
        done, words, replicas = 0, epoch.size.rough_words(), sum(self._replicas)
        while done < words:
            length = round_length(tuning.SHORTEST_CLUSTER_ROUND, epoch, done, replicas) if replicas > 1 else 1 << 22
            stop = min(done + length, words)
            yield Round(epoch, done / words, stop / words)
            done = stop

    def _start(self, plan: Plan) -> None:
        corpus = self.corpus
        if self._hosts and (self._plan is None or self._addresses != corpus.addresses):
            # A worker was lost. If they have a short lifetime, the next snapshot must come before the next loss.
            self._snapshot_seconds = min((time.monotonic() - self._started_at) / 4, SNAPSHOT_SECONDS)
        self.close()
        self._addresses, self._started_at = list(corpus.addresses), time.monotonic()
        for share, encoded in enumerate(corpus.encoded):
            try:
                sent = corpus.client.scatter(
                    [(plan, corpus.keys)], workers=[corpus.addresses[share]], hash=False, timeout=5
                )
            except (OSError, TimeoutError) as error:
                raise WorkerLost from error
            self._hosts.append(corpus.submit(share, _start_host, encoded, sent[0], share, self._replicas))
        self._plan, self._done = plan, 0

    def _submit(self, step: Round) -> list[Any]:
        """Send one round to the scheduler. Returns the futures of its tallies."""
        corpus, count = self.corpus, len(self._hosts)
        pieces = []
        for share, host in enumerate(self._hosts):
            result = corpus.submit(share, Host.train, host, step, *self._merged)
            where = [corpus.addresses[share]]
            pieces.append(corpus.client.map(getitem, [result] * (count + 1), range(count + 1), workers=where))
        self._merged = [
            corpus.submit(share, Host.merge, host, *(each[share] for each in pieces))
            for share, host in enumerate(self._hosts)
        ]
        return [each[count] for each in pieces]

    def _surviving(self, plan: Plan, work: Callable[..., Any]) -> Any:
        """`work()` on hosts that hold `plan` and have run the unsaved rounds."""

        def attempt() -> tuple[bool, Any]:
            try:
                if self._plan is not plan or self._addresses != self.corpus.addresses:
                    self._start(plan)
                while self._done < len(self._unsaved):
                    self.corpus.gather(self._submit(self._unsaved[self._done]))
                    self._done += 1
                    if self._is_snapshot_due():
                        self._snapshot(plan)
                        return False, None  # progress, so the attempts are counted anew
                return True, work()
            except WorkerLost:
                self._plan = None
                raise

        while True:
            is_done, result = self.corpus.surviving(attempt)
            if is_done:
                return result

    def run(self, plan: Plan, steps: Iterable[Any]) -> Generator[Tally]:
        for step in steps:
            tallies = self._surviving(plan, lambda step=step: self.corpus.gather(self._submit(step)))
            self._unsaved.append(step)
            self._done += 1
            if step.stop == 1 or self._is_snapshot_due():
                self.publish(plan)
            yield Tally.sum(tallies)

    def _ask(self, method: Any, *arguments: Any) -> Any:
        return self.corpus.gather([self.corpus.submit(0, method, self._hosts[0], *arguments)])[0]

    def _is_snapshot_due(self) -> bool:
        return time.monotonic() - self._saved_at > self._snapshot_seconds

    def _snapshot(self, plan: Plan) -> None:
        """Copy the hosts' weights to the client, after which the rounds that they have run need no repeating."""
        if self._done:
            for name, matrix in self._ask(Host.take_in, *self._merged).items():
                plan.matrices[name][:] = matrix
            self._unsaved, self._done, self._saved_at = self._unsaved[self._done :], 0, time.monotonic()

    def publish(self, plan: Plan) -> None:
        if self._unsaved:
            self._surviving(plan, lambda: self._snapshot(plan))

    def close(self) -> None:
        self._plan, self._hosts, self._merged = None, [], []


def _start_host(corpus: EncodedCorpus, sent: tuple[Plan, list[Any]], share: int, replicas: list[int]) -> Pinned:
    return pin(Host(sent[0], corpus, sent[1], share, replicas))
