"""Turns whatever a user passes as a corpus into pieces that the compiled encoder takes."""

import codecs
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np

from .._kernels.tokens import TokenTable
from .._support.files import BLOCK_SIZE, is_plain_file, read_lines, read_text
from .._support.keys import as_tokens, is_column, is_iterable, unboxed
from .._support.limits import MAX_TOKEN_LENGTH
from .._support.locations import is_path, is_remote, is_stream, local_path, name_of
from ._ranges import ByteRange, byte_ranges

ARRAY_PIECE = 1 << 17
COLUMN_PIECE = 1 << 8  # sentences
LIST_PIECE = 1 << 13  # tokens; few enough to be encoded while they are still in the cache


class Source:
    """A corpus, as pieces that can be encoded independently."""

    changes = False  # it may yield other sentences each time it is read
    is_generated = False  # it gives the same sentences each time, and they are made again in place of being stored
    one_shot = False
    encodes_without_gil = True
    max_sentence_length: int | None = None  # set by text sources, whose pieces may end inside a sentence

    def pieces(self) -> Iterator[Any]:
        """Yield the corpus in order, in parts that `encode` takes."""
        raise NotImplementedError

    def encode(self, table: TokenTable, piece: Any) -> np.ndarray:
        """Return the ids that `table` gives to one piece. Threads call this at once, each with its own table."""
        raise NotImplementedError

    def sentences(self) -> Iterator[list[Any]]:
        """Yield the corpus as lists of tokens."""
        raise NotImplementedError


class MissingCorpusError(FileNotFoundError, TypeError):
    """Also a TypeError, which is what gensim raises."""


class TextSource(Source):
    """Files with one sentence a line, split as by `str.split`.

    `prepare` may rewrite the text first. `errors` names a codec error handler, such as "ignore".
    """

    def __init__(
        self,
        files: Iterable[Any],
        encoding: str = "utf-8",
        max_sentence_length: int | None = None,
        prepare: Callable[[bytes], bytes] | None = None,
        block_size: int = BLOCK_SIZE,
        errors: str = "strict",
    ) -> None:
        self.files = list(files)
        self.encoding, self.errors = encoding, errors
        self.max_sentence_length = max_sentence_length or sys.maxsize // 2
        self.prepare = prepare
        self.block_size = block_size
        for file in self.files:
            if not is_path(file):
                self.one_shot = True
            elif not is_remote(path := local_path(file)):
                if not os.path.exists(path):
                    raise MissingCorpusError(f"the corpus file {file} does not exist")
                if os.path.isdir(path):
                    raise TypeError(f"{file} is a folder; pass its files as a list, or PathLineSentences(folder)")
                self.one_shot |= is_stream(path)

    def pieces(self) -> Iterator[Any]:
        """Yield UTF-8 that is cut between tokens or, where threads can read it themselves, its place in the file."""
        is_utf8 = codecs.lookup(self.encoding).name == "utf-8" and self.errors == "strict"
        for file in self.files:
            if is_utf8 and is_plain_file(file) and os.path.getsize(local_path(file)):  # some mounts tell no size
                yield from byte_ranges(file, self.block_size)
            else:
                yield from self._decoded(file)

    def _decoded(self, file: Any) -> Iterator[bytes]:
        held = ""
        for block in read_text(file, self.encoding, self.block_size, self.errors):
            text = held + block
            held = "" if not text or text[-1].isspace() else text.rsplit(None, 1)[-1]
            if len(held) > MAX_TOKEN_LENGTH:
                raise ValueError(
                    f"{name_of(file)}: the token that starts {held[:30]!r} is longer than the limit of "
                    f"{MAX_TOKEN_LENGTH:,} bytes"
                )
            yield text[: len(text) - len(held)].encode()
        yield held.encode() + b"\n"

    def text_of(self, piece: Any) -> bytes:
        """Return the UTF-8 of one of `pieces`."""
        if not isinstance(piece, ByteRange):
            return piece
        try:
            return piece.read()
        except ValueError as error:
            fault = error
        deque(self._decoded(piece.file), maxlen=0)  # only a reading from the start can name the line
        raise fault

    def encode(self, table: TokenTable, piece: Any) -> np.ndarray:
        """Return the ids of one piece's text."""
        text = self.text_of(piece)
        return table.encode_text(text if self.prepare is None else self.prepare(text))

    def sentences(self) -> Iterator[list[str]]:
        """Yield the tokens of each line that has any."""
        for file in self.files:
            lines = read_lines(file, self.encoding, self.errors)
            if self.prepare is not None:
                lines = (self.prepare(line.encode()).decode() for line in lines)
            yield from split_lines(lines, self.max_sentence_length)


def split_lines(lines: Iterable[str], max_length: int | None) -> Iterator[list[str]]:
    """Yield the tokens of each line that has any, in parts of at most `max_length`."""
    for tokens in filter(None, map(str.split, lines)):
        if max_length is None or len(tokens) <= max_length:
            yield tokens
        else:
            yield from (tokens[start : start + max_length] for start in range(0, len(tokens), max_length))


class ArraySource(Source):
    """An integer matrix with a sentence in each row."""

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows

    def pieces(self) -> Iterator[np.ndarray]:
        """Yield runs of rows."""
        step = 1 + ARRAY_PIECE // (1 + self.rows.shape[1])
        return (self.rows[start : start + step] for start in range(0, len(self.rows), step))

    def encode(self, table: TokenTable, piece: np.ndarray) -> np.ndarray:
        """Return the ids of some rows."""
        return table.encode_array(np.ascontiguousarray(piece, np.int64))

    def sentences(self) -> Iterator[list[int]]:
        """Yield each row as a list."""
        return (row.tolist() for row in self.rows)


class ListSource(Source):
    """Any iterable of token lists."""

    encodes_without_gil = False

    def __init__(self, corpus: Iterable[Any], changes: bool = False) -> None:
        self.corpus = corpus
        self.one_shot = isinstance(corpus, Iterator)
        self.changes = changes and not self.one_shot

    def pieces(self) -> Iterator[list[list[Any]]]:
        """Yield batches of sentences."""
        return in_batches(self.sentences())

    def encode(self, table: TokenTable, piece: list[list[Any]]) -> np.ndarray:
        """Return the ids of a batch."""
        return table.encode_lists(piece)

    def sentences(self) -> Iterator[list[Any]]:
        """Yield each sentence as a list, or raise an error that says which is none."""
        # A generator may fill and yield the same list again, so those of a lazy corpus are copied.
        is_lazy = not isinstance(self.corpus, list | tuple)
        for number, sentence in enumerate(_rows_of(self.corpus)):
            yield _as_sentence(sentence, number) if type(sentence) is not list else sentence[:] if is_lazy else sentence


def in_batches(sentences: Iterable[list[Any]]) -> Iterator[list[list[Any]]]:
    """Group sentences into lists of about `LIST_PIECE` tokens."""
    batch, tokens = [], 0
    for sentence in sentences:
        batch.append(sentence)
        tokens += len(sentence) + 1
        if tokens >= LIST_PIECE:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch


def _as_sentence(sentence: Any, number: int) -> list[Any]:
    if isinstance(sentence, Mapping):  # such as a row of a table, whose keys are not its text
        raise TypeError(f"sentences[{number}] is a mapping; pass the field that holds its list of tokens")
    return as_tokens(sentence, f"sentences[{number}]")


def _rows_of(corpus: Any) -> Iterable[Any]:
    """Return the rows of a corpus. Arrow and Polars convert a slice far faster than its rows one by one."""
    if not (is_column(corpus) and hasattr(corpus, "slice")):
        return corpus
    starts = range(0, len(corpus), COLUMN_PIECE)
    return chain.from_iterable(unboxed(corpus.slice(start, COLUMN_PIECE)) for start in starts)


class KnowsItsSource:
    """A corpus of ours that can offer a faster `Source` than iterating over it."""

    def _source(self) -> Source:
        raise NotImplementedError


def source_of(sentences: Any = None, corpus_file: Any = None, encoding: str = "utf-8") -> Source:
    """Return the `Source` for whatever a user passed as a corpus, without reading any of it, or raise TypeError."""
    if (sentences is None) == (corpus_file is None):
        raise TypeError("pass a corpus either as sentences or as corpus_file=, and not both")
    if corpus_file is not None:
        files = corpus_file if isinstance(corpus_file, list | tuple) else [corpus_file]
        for file in files:
            if not is_path(file) and not hasattr(file, "read"):
                raise TypeError(f"corpus_file must be a path or a list of paths, not {file!r:.60}")
        return TextSource(files, encoding)
    if isinstance(sentences, Source):
        return sentences
    if is_path(sentences) or isinstance(sentences, bytes):
        raise TypeError(
            f"sentences is {sentences!r:.60}; pass a path as corpus_file=, or lists of tokens (text.split())"
        )
    if isinstance(sentences, KnowsItsSource) and _iterates_as_written(sentences):
        return sentences._source()
    is_matrix = isinstance(sentences, np.ndarray) and sentences.ndim == 2 and not hasattr(sentences, "mask")
    if is_matrix and np.can_cast(sentences.dtype, np.int64):
        return ArraySource(np.asarray(sentences))
    # Iterating over a table gives its columns, or their names.
    if hasattr(type(sentences), "columns") and hasattr(sentences, "shape"):
        raise TypeError(f"sentences is a {type(sentences).__name__}; pass the column that holds its lists of tokens")
    if isinstance(sentences, Mapping) or not is_iterable(sentences):
        raise TypeError(f"sentences must be an iterable of token lists, not {type(sentences).__name__}")
    return ListSource(sentences, changes=not (type(sentences) in (list, tuple) or is_column(sentences)))


def _iterates_as_written(corpus: Any) -> bool:
    """Return False for a user's subclass that yields something else."""
    return type(corpus).__iter__.__module__.startswith("w2v_c.")
