"""A corpus as training sees it: counted once, then read by each epoch, and never opened just for a look."""

import logging
import os
import zlib
from collections import deque
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple, Protocol

import numpy as np

from .._kernels.tokens import TokenTable
from .._support.locations import is_remote, local_path
from ..corpora.encoded import Counts, EncodedCorpus, Reading, Stretch, encoded_ids, stream
from ..corpora.sources import ListSource, Source, TextSource, source_of
from .epochs import Size
from .vocabulary import PruningCounter

logger = logging.getLogger("w2v_c.models.word2vec")


class Given(NamedTuple):
    """A corpus as the user passed it. A model that reads it in its own way adds the `source` that does."""

    sentences: Any
    file: Any
    encoding: str
    source: Source | None = None

    def open(self) -> Source:
        return self.source or source_of(self.sentences, self.file, self.encoding)

    def is_same(self, other: Given) -> bool:
        return self.sentences is other.sentences and self.file is other.file


class Counted(NamedTuple):
    """The counts of a corpus, and its ids if they were kept."""

    counts: Counts | Mapping[Any, int]
    words: int
    sentences: int
    kept: Any


class Corpus(Protocol):
    """What the trainer asks of a corpus. The backend that opened it may ask more."""

    size: Size

    def begin_epoch(self, after_callbacks: bool) -> bool:
        """Get ready for an epoch. Returns whether that read the corpus anew."""

    def checksum(self) -> Any:
        """A plain value that tells this corpus from another."""


def count(source: Source, reading: Reading, keep: bool, counter: PruningCounter | None) -> Counted:
    """Count a corpus, in bounded memory if there is a `counter`. With `keep`, the same pass encodes it."""
    keep |= source.one_shot
    if counter is None:
        encoded = EncodedCorpus(source, reading, keep)
        return Counted(encoded.counts(), encoded.word_count, encoded.sentence_count, encoded if keep else None)
    sentences, kept = counter.watch(source.sentences()), None
    if source.one_shot or (keep and source.changes):  # it may give nothing the second time
        kept = EncodedCorpus(ListSource(sentences), reading, True)
        kept.source = source
    deque(sentences, maxlen=0)
    return Counted(Counts.of(counter.frequencies), counter.word_count, counter.sentence_count, kept)


def checked_size(words: int, sentences: int, told: Size) -> Size:
    size = Size(words, sentences)
    if not words:
        raise RuntimeError("the corpus is empty: it has no tokens, or is an iterator that was used up")
    if any(stated not in (None, real) for stated, real in zip(told, size, strict=True)):
        logger.warning("train() was told of a corpus of %s; going by its real %s", told, size)
    return size


def _file_versions(source: Source) -> list[tuple[int, int]] | None:
    """What changes when a source's local files do, or None if it is not made of files."""
    source = getattr(source, "source", source)  # as under phrases
    if not isinstance(source, TextSource) or source.one_shot:
        return None
    paths = (path for path in map(local_path, source.files) if not is_remote(path) and os.path.exists(path))
    return [(status.st_mtime_ns, status.st_size) for status in map(os.stat, paths)]


class LocalCorpus:
    """A source in this process. Its ids are stored, unless it may give other sentences each time that it is read.

    Such a source is streamed while its epoch trains, or if it has tags, which a kernel needs first, read before it.
    """

    def __init__(self, source: Source, reading: Reading, table: TokenTable, kept: EncodedCorpus | None, told: Size):
        self.source, self.reading, self.table = source, reading, table
        self.vocabulary_size = len(table)
        self.size, self._versions = told, _file_versions(source)
        self._streams = source.changes and not hasattr(source, "tags")
        self._encoded = kept
        self._is_fresh = True  # no epoch has read `_encoded` yet
        self._begun: Iterator[np.ndarray] | None = None  # a reading that `head` began, from its start
        if kept is None and not (self._streams and any(told)):
            self._encoded = EncodedCorpus(source, reading, not source.is_generated, table)
        if self._encoded is not None:
            self.size = checked_size(self._encoded.word_count, self._encoded.sentence_count, told)

    def begin_epoch(self, after_callbacks: bool) -> bool:
        was_fresh, self._is_fresh = self._is_fresh, False
        if self._streams:
            # An iterable may drain a queue or a file. Then the ids from counting it are all that there is.
            if self._encoded is not None and self._encoded.store is not None:
                encoded, self._encoded = self._encoded, None
                if not len(self.head(1)):
                    self._encoded, self._begun, self._streams, self.source = encoded, None, False, _Drained()
            return False
        if self.source.one_shot or not (after_callbacks or (self.source.changes and not was_fresh)):
            return False
        versions, self._versions = self._versions, _file_versions(self.source)
        if versions is not None and versions == self._versions:
            return False
        encoded = EncodedCorpus(self.source, self.reading, True, self.table)
        if self.source.changes and not encoded.length:
            return False
        self._encoded, self.size = encoded, checked_size(encoded.word_count, encoded.sentence_count, Size(None, None))
        return True

    def _stored(self) -> EncodedCorpus | None:
        return self._encoded if not self._streams and self._encoded and self._encoded.store else None

    def _pieces(self) -> Iterator[np.ndarray]:
        begun, self._begun = self._begun, None
        return begun or encoded_ids(self.source, self.table, self.reading.workers)

    def head(self, length: int) -> np.ndarray:
        """The first `length` ids. Those of a stream are held for the coming epoch, which reads on from there."""
        if stored := self._stored():
            return next(stored.stretches(length)).ids[:length]
        pieces, held, total = self._pieces(), [np.zeros(0, np.int32)], 0
        while total < length and (ids := next(pieces, None)) is not None:
            held.append(ids)
            total += len(ids)
        head = np.concatenate(held)
        self._begun = chain([head], pieces)
        return head[:length]

    def stretches(self, length: int) -> Iterator[Stretch]:
        return stored.stretches(length) if (stored := self._stored()) else stream(self._pieces(), length)

    def checksum(self) -> int | None:
        source: Any = self.source
        if source.is_generated:
            crc = 0
            for ids in encoded_ids(source, self.table, self.reading.workers):
                crc = zlib.crc32(ids.data, crc)
            return crc
        if self._encoded is None or source.changes:
            return None
        tags = repr((source.tags, source.tag_counts)) if hasattr(source, "tags") else ""
        return zlib.crc32(tags.encode(errors="backslashreplace"), self._encoded.checksum())


class _Drained(Source):
    one_shot = True
