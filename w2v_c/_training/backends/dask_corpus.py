"""A corpus that a Dask cluster's workers read, count and hold, each its own shards."""

import io
import logging
import os
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial, update_wrapper
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ... import __version__
from ..._support.checks import import_extra
from ..._support.files import is_path, is_plain_file, is_remote
from ..._support.locations import local_path
from ...corpora.encoded import SENTENCE_END, EncodedCorpus, Reading
from ...corpora.sources import ListSource, MissingCorpusError, Source, TextSource
from ..corpus import Given
from ..epochs import Size
from .dask_state import Pinned, WorkerLost, call_on, pin

logger = logging.getLogger("w2v_c.models.word2vec")

ATTEMPTS = 5  # at one piece of work, beyond one for each worker that the cluster had
PATIENCE = 120  # seconds to wait for a worker when there is none
_STAYING = ("init", "running", "paused")


class _Part(NamedTuple):
    """Part `number` of `parts` of a file, cut between lines."""

    path: str
    number: int
    parts: int


class _Lines(io.RawIOBase):
    def __init__(self, part: _Part) -> None:
        self.name = f"{part.path} (part {part.number + 1} of {part.parts})"
        self.file = open(local_path(part.path), "rb")  # noqa: SIM115
        size = self.file.seek(0, os.SEEK_END)
        self.end, start = (self._line_after(n * size // part.parts) for n in (part.number + 1, part.number))
        self.file.seek(start)

    def _line_after(self, offset: int) -> int:
        self.file.seek(offset)
        while offset and not (self.file.readline(1 << 20) or b"\n").endswith(b"\n"):
            pass
        return self.file.tell()

    def read(self, size: int = -1) -> bytes:
        data = self.file.read(min(size, self.end - self.file.tell()))
        if not data:
            self.file.close()
        return data


def _encode(source: Source, reading: Reading) -> Pinned:
    source.one_shot = True  # a full disk is then an error, and the source need not be kept
    corpus = EncodedCorpus(source, reading, keep=True)
    corpus.source = Source()
    return pin(corpus)


def _read_files(parts: list[_Part], encoding: str, reading: Reading) -> Pinned:
    files = [_Lines(part) if part.parts > 1 else part.path for part in parts]
    return _encode(TextSource(files, encoding), reading)


def _read_partitions(partitions: list[Any], reading: Reading) -> Pinned:
    return _encode(ListSource(chain.from_iterable(partitions)), reading)


def _measure(corpus: EncodedCorpus) -> tuple[int, int]:
    return corpus.word_count, corpus.sentence_count


def _count(corpus: EncodedCorpus) -> Counter[Any]:
    return Counter(corpus.counts().as_dict())


def _head(corpus: EncodedCorpus, keys: list[Any], length: int) -> np.ndarray:
    stretch = next(corpus.index_by(keys).stretches(length), None)
    return np.concatenate([stretch.ids[: length - 1] if stretch else [], [SENTENCE_END]]).astype(np.int32)


def _missing(parts: list[_Part]) -> list[str]:
    return [part.path for part in parts if not is_remote(part.path) and not os.path.isfile(local_path(part.path))]


class ClusterCorpus:
    """One share of the corpus for each worker that the cluster has now. A lost worker's share moves to another."""

    def __init__(self, client: Any, given: Given, reading: Reading) -> None:
        bag, files, encoding, _ = given
        import_extra("distributed", "dask")
        self.client, self.encoding, self.reading = client, encoding, reading
        paths = list(files) if isinstance(files, list | tuple) else [files]
        if not (hasattr(bag, "to_delayed") and files is None or bag is None and all(map(is_path, paths))):
            raise TypeError(
                "with client=, pass corpus_file= paths that the workers can read, or a Dask bag of token lists"
            )
        self.threads = list(self._workers().values())
        count = len(self.threads)
        if bag is None:
            can_cut = len(paths) < 2 * count and not encoding.lower().replace("_", "-").startswith(("utf-16", "utf-32"))
            cuts = [count if can_cut and len(paths) % count and is_plain_file(path) else 1 for path in paths]
            shards = [_Part(os.fspath(path), n, cut) for path, cut in zip(paths, cuts, strict=True) for n in range(cut)]
        else:
            shards = bag.to_delayed()
        self.is_bag, self.shares = bag is not None, [shards[number::count] for number in range(count)]
        self.addresses: list[str] = []
        self.encoded: list[Any] = []
        self.word_count, self.sentence_count = map(sum, zip(*self.surviving(lambda: self.each(_measure)), strict=True))

    def _workers(self) -> dict[str, int]:
        """The threads of each worker, once each is known to run this version."""

        def version() -> str:  # nested, so that it travels as code and runs where w2v_c is missing
            try:
                return str(__import__("w2v_c").__version__)
            except ImportError:
                return "none"

        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            staying = self._staying()
            versions = self.client.run(version, workers=list(staying), on_error="ignore") if staying else {}
            for address, theirs in versions.items():
                if theirs != __version__:
                    raise RuntimeError(f"the worker {address} has w2v_c version {theirs}, and the client {__version__}")
            if versions:
                return {address: staying[address] for address in sorted(versions)}
            time.sleep(0.1)
        raise TimeoutError(f"the cluster has had no worker for {PATIENCE} seconds")

    def _staying(self) -> dict[str, int]:
        """The threads of each worker that is not retiring. One that is retiring is listed, but starts no task."""
        workers = self.client.scheduler_info(n_workers=-1)["workers"]
        return {address: info["nthreads"] for address, info in workers.items() if info["status"] in _STAYING}

    def _is_whole(self) -> bool:
        return set(self.addresses) <= set(self._staying())

    def submit(self, share: int, function: Callable[..., Any], *arguments: Any) -> Any:
        """Start `function(*arguments)` on the worker that holds `share`. The first argument may be `Pinned`."""
        key = f"{function.__name__}-{uuid.uuid4().hex}"
        return self.client.submit(call_on, function, *arguments, workers=[self.addresses[share]], key=key)

    def gather(self, futures: list[Any]) -> list[Any]:
        """Their results. A task pinned to a dead worker would wait for ever, so this watches the workers."""
        outcome: Future[list[Any]] = Future()

        def fetch() -> None:
            try:
                outcome.set_result(self.client.gather(futures))
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=fetch, daemon=True).start()
        while not wait([outcome], timeout=0.5).done or outcome.exception():
            if not self._is_whole():
                self.client.cancel(futures)
                raise WorkerLost
            if outcome.done():
                break
        return outcome.result()

    def each(self, function: Callable[[EncodedCorpus], Any]) -> list[Any]:
        return self.gather([self.submit(share, function, corpus) for share, corpus in enumerate(self.encoded)])

    def surviving[Result](self, work: Callable[[], Result]) -> Result:
        """`work()` once the shares are read, and again from the start if a worker is lost on the way."""
        for _ in range(attempts := ATTEMPTS + len(self.shares)):
            try:
                self._place()
                return work()
            except WorkerLost:
                logger.warning("a worker was lost; moving its share of the corpus")
        raise RuntimeError(
            f"workers were lost {attempts} times in a row with no progress; "
            "do they run out of memory, or is their lifetime too short to read their share of the corpus?"
        )

    def _place(self) -> None:
        if self.addresses and self._is_whole():
            return
        alive = list(self._workers())
        placed = [address if address in alive else "" for address in self.addresses or [""] * len(self.shares)]
        moved = [share for share, address in enumerate(placed) if not address]
        for share in moved:
            placed[share] = min(alive, key=placed.count)
        self.addresses, self.encoded = placed, self.encoded or [None] * len(placed)
        for share in () if self.is_bag else moved:
            found = self.client.run(_missing, self.shares[share], workers=[placed[share]], on_error="ignore")
            for path in found.get(placed[share], ()):
                raise MissingCorpusError(f"the corpus file {path} does not exist on the worker {placed[share]}")
        for share in moved:
            reading = Reading(self.threads[share], self.reading.memory_budget, self.reading.temp_dir)
            if self.is_bag:
                task = import_extra("dask", "dask").delayed(_read_partitions, pure=False)(self.shares[share], reading)
                self.encoded[share] = self.client.compute(task, workers=[placed[share]])
            else:
                self.encoded[share] = self.submit(share, _read_files, self.shares[share], self.encoding, reading)

    def frequencies(self) -> Counter[Any]:
        """Every token's count, added up pairwise on the workers."""

        def add_up() -> Counter[Any]:
            counts = [(share, self.submit(share, _count, corpus)) for share, corpus in enumerate(self.encoded)]
            while len(counts) > 1:
                pairs = zip(counts[::2], counts[1::2], strict=False)
                summed = [(share, self.submit(share, Counter.__add__, a, b)) for (share, a), (_, b) in pairs]
                counts = summed + counts[2 * len(summed) :]
            return self.gather([counts[0][1]])[0]

        return self.surviving(add_up)

    def index_by(self, keys: list[Any], size: Size) -> None:
        """Have the workers turn each token into its index in `keys`, when they first need it."""
        self.keys, self.vocabulary_size, self.size = list(keys), len(keys), size

    def begin_epoch(self, after_callbacks: bool) -> bool:
        return False

    def head(self, length: int) -> np.ndarray:
        """About `length` ids: the first of each share."""
        head = partial(_head, keys=self.keys, length=length // len(self.shares) + 2)
        return np.concatenate(self.surviving(lambda: self.each(update_wrapper(head, _head))))

    def checksum(self) -> list[int]:
        return self.surviving(lambda: self.each(EncodedCorpus.checksum))
