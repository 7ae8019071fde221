"""A corpus as int32 ids: counted and encoded in one threaded pass, then read by every epoch."""

import errno
import io
import logging
import os
import tempfile
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

import numpy as np

from .._kernels.tokens import TokenTable, limit_sentences, translate
from .._support.files import Path
from .._support.keys import as_keys
from .._support.threads import Pool, ordered_map, run_all, slices
from .sources import Source

logger = logging.getLogger(__name__)

SENTENCE_END, UNKNOWN = -1, -2
MEMORY_BUDGET = 1 << 30
_CONTEXT = 1 << 15  # ids kept to each side where a stream is cut inside a sentence
_RUN = 1 << 20


@dataclass(frozen=True)
class Reading:
    """How a corpus is read: on how many threads, and where its ids go once they outgrow memory."""

    workers: int = 1
    memory_budget: int = MEMORY_BUDGET
    temp_dir: Path | None = None


class Stretch(NamedTuple):
    """ids[start:stop] is the work; the rest is context. ids[0] is at `position` in the corpus."""

    ids: np.ndarray
    start: int
    stop: int
    position: int

    def size(self) -> tuple[int, int]:
        """Count the words and the sentences of the work."""
        ends = int(np.count_nonzero(self.ids[self.start : self.stop] == SENTENCE_END))
        return self.stop - self.start - ends, ends


@dataclass
class Counts:
    """How often each distinct token occurs, in order of first appearance."""

    counts: np.ndarray
    keys_at: Callable[[np.ndarray], list[Any]]  # most tokens are too rare to be worth making objects of

    @classmethod
    def of(cls, frequencies: Mapping[Any, int] | Counts) -> Counts:
        """Take the counts from a mapping of each token to its frequency."""
        if isinstance(frequencies, Counts):
            return frequencies
        if not hasattr(frequencies, "items"):
            raise TypeError(f"word frequencies must map each word to its count, not be {frequencies!r:.60}")
        if not isinstance(frequencies, Mapping):
            frequencies = dict(frequencies.items())  # a pandas Series iterates over its counts
        keys = as_keys(list(frequencies))
        counts = np.array(list(frequencies.values()), None if keys else np.int64)
        if counts.dtype.kind not in "iuf" or not (np.isfinite(counts) & (counts >= 0)).all():
            raise ValueError("word frequencies must be numbers of 0 or more")
        return cls(counts, lambda places: [keys[place] for place in places.tolist()])

    def as_dict(self) -> dict[Any, int]:
        """Return each token's count."""
        return dict(zip(self.keys_at(np.arange(len(self.counts))), self.counts.tolist(), strict=True))


class IdStore:
    """A growing run of ids: in memory up to a budget, then in a temporary file that has no name."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.length = 0
        self._file: IO[bytes] = io.BytesIO()

    def append(self, ids: np.ndarray) -> None:
        """Add `ids` at the end."""
        if isinstance(self._file, io.BytesIO) and 4 * (self.length + len(ids)) > self.reading.memory_budget:
            in_memory = self._file
            folder = self.reading.temp_dir and os.path.expanduser(self.reading.temp_dir)
            self._file = tempfile.TemporaryFile(prefix="w2v_c-", dir=folder)  # noqa: SIM115
            weakref.finalize(self, _discard, self._file)
            self._file.write(in_memory.getbuffer())
        self._file.write(ids.data)
        self._file.flush()
        self.length += len(ids)

    def ids(self) -> np.ndarray:
        """Return all the ids. A file is mapped anew each time, so its pages leave memory with the array."""
        if isinstance(self._file, io.BytesIO):
            return np.frombuffer(self._file.getbuffer(), np.int32, self.length)
        return np.memmap(self._file, np.int32, "r+", shape=self.length)


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # closing retries a write that found the disk full
        file.close()


def lookup_table(keys: Sequence[Any], objects: dict[Any, int] | None = None) -> TokenTable:
    """Make a table that encodes each of `keys` as its index, and anything else as UNKNOWN."""
    table = TokenTable(objects)
    table.encode_lists([list(keys)])
    if len(table) != len(keys):
        raise ValueError("the vocabulary holds a key twice")
    table.frozen = True
    return table


def encode_pieces(source: Source, tables: Pool[TokenTable], workers: int) -> Iterator[tuple[TokenTable, np.ndarray]]:
    """Yield each piece's ids in order, with the table that they belong to."""

    def encode(numbered: tuple[int, Any]) -> tuple[TokenTable, np.ndarray]:
        with tables.borrow() as table:
            table.start_piece(numbered[0])
            return table, source.encode(table, numbered[1])

    open_length = 0
    threads = workers if source.encodes_without_gil else 1
    for table, ids in ordered_map(encode, enumerate(source.pieces()), threads):
        if source.max_sentence_length:
            ids, open_length = limit_sentences(ids, open_length, source.max_sentence_length)
        if len(ids):
            yield table, ids


class EncodedCorpus:
    """One reading of a source. `index_by` a vocabulary, then go through `stretches` any number of times.

    With a frozen `table` the corpus is encoded straight to its ids, and not counted. Without `keep`,
    or where the disk has no room, `stretches` reads the source again.
    """

    def __init__(self, source: Source, reading: Reading, keep: bool, table: TokenTable | None = None) -> None:
        self.source, self.reading = source, reading
        self.length = self.sentence_count = 0
        self.store = IdStore(reading) if keep else None
        self.table = TokenTable() if table is None else table
        self._runs: list[tuple[TokenTable, slice]] = []
        objects = self.table.objects
        tables = Pool(lambda: TokenTable(objects) if table is None else table)
        for owner, ids in encode_pieces(source, tables, reading.workers):
            self._keep(owner, ids)
            self.length += len(ids)
            self.sentence_count += int(np.count_nonzero(ids == SENTENCE_END))
        if table is None and tables.members:
            self.table = _merge(tables.members, reading.workers)

    @property
    def word_count(self) -> int:
        """The number of tokens, known or not."""
        return self.length - self.sentence_count

    def _keep(self, table: TokenTable, ids: np.ndarray) -> None:
        if self.store is None:
            return
        start = self.length
        if self._runs and self._runs[-1][0] is table and start - self._runs[-1][1].start < _RUN:
            start = self._runs.pop()[1].start
        self._runs.append((table, slice(start, self.length + len(ids))))
        try:
            self.store.append(ids)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            folder = self.reading.temp_dir or tempfile.gettempdir()
            if self.source.one_shot:
                advice = "it can be read only once; give temp_dir= a folder with more room"
                raise OSError(error.errno, f"no room in {folder} for the encoded corpus, and {advice}") from error
            logger.warning("no room in %s for the encoded corpus; reading the text again each epoch", folder)
            self.store, self._runs = None, []

    def counts(self) -> Counts:
        """Return how often each token occurs. Call this before `index_by`."""
        table, order = self.table, self.table.in_corpus_order()
        return Counts(table.counts()[order], lambda places: table.keys(order[places]))

    def index_by(self, keys: Sequence[Any]) -> EncodedCorpus:
        """Make each token's id its index in `keys`, or UNKNOWN."""
        target = lookup_table(keys, self.table.objects)
        store, workers = self.store, self.reading.workers if self.length > _RUN else 1
        if store is not None:
            tables = list(dict.fromkeys(table for table, _ in self._runs))
            found = run_all(lambda table: target.absorb(table, np.arange(len(table))), tables, workers)
            new_ids = dict(zip(tables, found, strict=True))
            run_all(lambda run: translate(store.ids()[run[1]], new_ids[run[0]]), self._runs, workers)
            self._runs = [(target, run) for run in slices(self.length, _RUN)]
        self.table = target
        return self

    def checksum(self) -> int:
        """Return a checksum of the ids, to tell one corpus from another."""
        crc = 0
        for ids, start, stop, _ in () if self.source.changes else self.stretches(_RUN):
            crc = zlib.crc32(ids[start:stop].data, crc)
        return crc

    def stretches(self, length: int) -> Iterator[Stretch]:
        """Yield the corpus in stretches of `length` ids."""
        if self.store is None:
            yield from stream(encoded_ids(self.source, self.table, self.reading.workers), length)
        else:
            for run in slices(self.length, length):
                yield Stretch(self.store.ids(), run.start, run.stop, 0)


def _merge(tables: list[TokenTable], workers: int) -> TokenTable:
    """Return one table with the counts of all. A table only grows, so the ids that it gave out stay valid."""
    while len(tables) > 1:
        pairs = list(zip(tables[::2], tables[1::2], strict=False))
        run_all(lambda pair: pair[0].absorb(pair[1], np.arange(len(pair[1]))), pairs, workers)
        tables = tables[::2]
    return tables[0]


def encoded_ids(source: Source, table: TokenTable, workers: int) -> Iterator[np.ndarray]:
    """Yield one reading of a source, encoded by the frozen `table` a piece at a time."""
    return (ids for _, ids in encode_pieces(source, Pool(lambda: table), workers))


def stream(pieces: Iterable[np.ndarray], length: int) -> Iterator[Stretch]:
    """Yield the stretches that a stored corpus would give, taking its pieces as they are needed."""
    held, start, position = np.zeros(0, np.int32), 0, 0
    for batch in _batches(pieces, max(length, _CONTEXT)):
        held = np.concatenate([held, *batch])
        while start + length + _CONTEXT <= len(held):
            yield Stretch(held, start, start + length, position)
            start += length
        done = max(start - _CONTEXT, 0)
        held, start, position = held[done:], start - done, position + done
    for run in slices(len(held) - start, length):
        yield Stretch(held, start + run.start, start + run.stop, position)


def _batches(pieces: Iterable[np.ndarray], length: int) -> Iterator[list[np.ndarray]]:
    batch, total = [], 0
    for ids in pieces:
        batch.append(ids)
        total += len(ids)
        if total >= length:
            yield batch
            batch, total = [], 0
    yield batch
