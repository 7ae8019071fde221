"""The `.bin` files of fastText's unsupervised models."""

import struct
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from .._support.files import name_of, naming_other_formats, read_bytes, reading, replacing
from .._support.limits import MAX_TOKEN_LENGTH, MAX_VECTOR_SIZE
from .._support.signatures import FASTTEXT_MAGIC
from .._support.threads import slices

VERSION = 12
HIERARCHICAL, NEGATIVE, SOFTMAX = 1, 2, 3  # losses
CBOW, SKIP_GRAM, SUPERVISED = 1, 2, 3  # models
SETTINGS = ("dim", "ws", "epoch", "min_count", "neg", "word_ngrams", "loss", "model", "bucket", "minn", "maxn",
            "lr_update_rate", "t")  # fmt: skip
_SETTINGS_LAYOUT = "<12id"


@dataclass
class Contents:
    """What a file holds. `settings` has the names in `SETTINGS`, and `tokens` is the length of the corpus."""

    settings: dict[str, Any]
    words: list[str]
    counts: np.ndarray
    tokens: int
    word_rows: np.ndarray
    ngram_rows: np.ndarray
    outputs: np.ndarray | None


class _Stream:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self.file, self.name = file, name
        self.held, self.at = b"", 0

    def _need(self, size: int) -> None:
        while len(self.held) - self.at < size:
            block = read_bytes(self.file, self.name)
            if not block:
                raise EOFError(f"{self.name} is cut short, or is not a fastText .bin file")
            self.held, self.at = self.held[self.at :] + block, 0

    def take(self, size: int) -> memoryview:
        self._need(size)
        self.at += size
        return memoryview(self.held)[self.at - size : self.at]

    def unpack(self, layout: str) -> Any:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def word(self) -> bytes:
        while (end := self.held.find(b"\0", self.at)) < 0:
            if len(self.held) - self.at > MAX_TOKEN_LENGTH:
                raise ValueError(f"{self.name} has a word past the limit of {MAX_TOKEN_LENGTH:,} bytes")
            self._need(len(self.held) - self.at + 1)
        return bytes(self.take(end + 1 - self.at)[:-1])

    def rows(self, count: int, size: int) -> np.ndarray:
        # It grows as it is read, so a false count allocates nothing.
        data = bytearray()
        while (missing := 4 * count * size - len(data)) > 0:
            self._need(1)
            data += self.take(min(missing, len(self.held) - self.at))
        return np.frombuffer(data, "<f4").reshape(count, size)


def read(source: Any, encoding: str, with_outputs: bool) -> Contents:
    """Read a file, leaving out its output matrix unless `with_outputs`."""
    name = name_of(source)
    with naming_other_formats(source, "fasttext"), reading(source, binary=True) as file:
        stream = _Stream(file, name)
        is_signed = stream.take(4) == FASTTEXT_MAGIC
        if not is_signed:  # files from before 2017 start with the settings
            stream.at = 0
        elif (version := stream.unpack("<i")[0]) > VERSION:
            raise ValueError(f"{name} has fastText format version {version}; w2v_c reads up to {VERSION}")
        settings = dict(zip(SETTINGS, stream.unpack(_SETTINGS_LAYOUT), strict=True))
        entries, word_count, labels, tokens = stream.unpack("<3iq")
        size = settings["dim"]
        if not (1 <= size <= MAX_VECTOR_SIZE and 1 <= settings["model"] <= 3 and settings["bucket"] >= 0):
            raise ValueError(f"{name} is not a fastText .bin file; for a .vec file, use load_word2vec_format")
        pruned = stream.unpack("<q")[0] if is_signed else -1
        words, counts = [], []
        for _ in range(entries):
            words.append(stream.word().decode(encoding, "backslashreplace"))
            counts.append(stream.unpack("<qb")[0])
        if pruned >= 0 or (is_signed and stream.unpack("<?")[0]):
            raise NotImplementedError(f"{name} is a quantised fastText model; only full, unsupervised ones load")
        if settings["model"] == SUPERVISED:
            raise NotImplementedError(f"{name} is a supervised fastText model; only unsupervised ones load")
        shape = word_count + settings["bucket"], size
        if min(word_count, labels) < 0 or entries != word_count + labels or stream.unpack("<2q") != shape:
            raise ValueError(f"{name} is corrupt: its input matrix does not fit its words and buckets")
        del words[word_count:], counts[word_count:]  # tokens that start with __label__ come last, and have no rows
        word_rows, ngram_rows, outputs = stream.rows(word_count, size), stream.rows(settings["bucket"], size), None
        if with_outputs:
            if stream.unpack("<?2q" if is_signed else "<2q")[-2:] != (word_count, size):
                raise ValueError(f"{name} is corrupt: its output matrix does not fit its words")
            outputs = stream.rows(word_count, size)
    return Contents(settings, words, np.array(counts, np.int64), tokens, word_rows, ngram_rows, outputs)


def write(target: Any, contents: Contents, encoding: str) -> None:
    """Write a file that fastText loads."""
    words = [word.encode(encoding) for word in contents.words]
    if bad := [word for word in words if b"\0" in word]:
        raise ValueError(f"the word {bad[0]!r} cannot be written: fastText ends a word at a NUL")
    with replacing(target, binary=True) as file:
        file.write(FASTTEXT_MAGIC + struct.pack("<i", VERSION))
        file.write(struct.pack(_SETTINGS_LAYOUT, *(contents.settings[name] for name in SETTINGS)))
        file.write(struct.pack("<3i2q", len(words), len(words), 0, contents.tokens, -1))
        entries = zip(words, contents.counts.tolist(), strict=True)
        file.write(b"".join(word + struct.pack("<xqb", int(count), 0) for word, count in entries))
        for parts in ([contents.word_rows, contents.ngram_rows], [contents.outputs]):
            matrices = [part for part in parts if part is not None]
            file.write(struct.pack("<?2q", False, sum(map(len, matrices)), contents.settings["dim"]))
            for matrix in matrices:
                for rows in slices(len(matrix), (1 << 22) // matrix.shape[1]):
                    file.write(np.ascontiguousarray(matrix[rows], "<f4").data)
