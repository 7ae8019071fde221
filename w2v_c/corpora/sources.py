"""Turns whatever a user passes as a corpus into pieces that the compiled encoder takes."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np

from .._kernels.tokens import TokenTable
from .._support.files import BLOCK_SIZE, is_path, is_remote, name_of, read_lines, read_text
from .._support.keys import as_tokens, is_column, is_iterable, unboxed
from .._support.limits import MAX_TOKEN_LENGTH

ARRAY_PIECE = 1 << 17
COLUMN_PIECE = 1 << 8  # sentences
LIST_PIECE = 1 << 13  # tokens; few enough to be encoded while they are still in the cache


class Source:
    """A corpus, as pieces that can be encoded independently."""

    changes = False  # it may yield other sentences each time it is read
    one_shot = False
    encodes_without_gil = True
    max_sentence_length: int | None = None  # set by text sources, whose pieces may end inside a sentence

    def pieces(self) -> Iterator[Any]:
        raise NotImplementedError

    def encode(self, table: TokenTable, piece: Any) -> np.ndarray:
        raise NotImplementedError

    def sentences(self) -> Iterator[list[Any]]:
        raise NotImplementedError


class MissingCorpusError(FileNotFoundError, TypeError):
    """Also a TypeError, which is what gensim raises."""


class TextSource(Source):
    """Files with one sentence a line, split as by `str.split`. `prepare` may rewrite the text first."""

    def __init__(
        self,
        files: Iterable[Any],
        encoding: str = "utf-8",
        max_sentence_length: int | None = None,
        prepare: Callable[[bytes], bytes] | None = None,
        block_size: int = BLOCK_SIZE,
    ) -> None:
        self.files = list(files)
        self.encoding = encoding
        self.max_sentence_length = max_sentence_length or sys.maxsize // 2
        self.prepare = prepare
        self.block_size = block_size
        for file in self.files:
            if not is_path(file):
                self.one_shot = True
            elif not is_remote(file):
                path = os.path.expanduser(file)
                if not os.path.exists(path):
                    raise MissingCorpusError(f"the corpus file {file} does not exist")
                if os.path.isdir(path):
                    raise TypeError(f"{file} is a folder; pass its files as a list, or PathLineSentences(folder)")
                self.one_shot |= not os.path.isfile(path)

    def pieces(self) -> Iterator[bytes]:
        """UTF-8, cut between tokens."""
        for file in self.files:
            held = ""
            for block in read_text(file, self.encoding, self.block_size):
                text = held + block
                held = "" if not text or text[-1].isspace() else text.rsplit(None, 1)[-1]
                if len(held) > MAX_TOKEN_LENGTH:
                    raise ValueError(
                        f"{name_of(file)}: the token that starts {held[:30]!r} is longer than the limit of "
                        f"{MAX_TOKEN_LENGTH:,} bytes"
                    )
                yield text[: len(text) - len(held)].encode()
            yield held.encode() + b"\n"

    def encode(self, table: TokenTable, piece: bytes) -> np.ndarray:
        return table.encode_text(piece if self.prepare is None else self.prepare(piece))

    def sentences(self) -> Iterator[list[str]]:
        for file in self.files:
            lines = read_lines(file, self.encoding)
            if self.prepare is not None:
                lines = (self.prepare(line.encode()).decode() for line in lines)
            yield from split_lines(lines, self.max_sentence_length)


def split_lines(lines: Iterable[str], max_length: int | None) -> Iterator[list[str]]:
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
        step = 1 + ARRAY_PIECE // (1 + self.rows.shape[1])
        return (self.rows[start : start + step] for start in range(0, len(self.rows), step))

    def encode(self, table: TokenTable, piece: np.ndarray) -> np.ndarray:
        return table.encode_array(np.ascontiguousarray(piece, np.int64))

    def sentences(self) -> Iterator[list[int]]:
        return (row.tolist() for row in self.rows)


class ListSource(Source):
    """Any iterable of token lists."""

    encodes_without_gil = False

    def __init__(self, corpus: Iterable[Any], changes: bool = False) -> None:
        self.corpus = corpus
        self.one_shot = isinstance(corpus, Iterator)
        self.changes = changes and not self.one_shot

    def pieces(self) -> Iterator[list[list[Any]]]:
        return in_batches(self.sentences())

    def encode(self, table: TokenTable, piece: list[list[Any]]) -> np.ndarray:
        return table.encode_lists(piece)

    def sentences(self) -> Iterator[list[Any]]:
        # A generator may fill and yield the same list again, so those of a lazy corpus are copied.
        is_lazy = not isinstance(self.corpus, list | tuple)
        for number, sentence in enumerate(_rows_of(self.corpus)):
            yield _as_sentence(sentence, number) if type(sentence) is not list else sentence[:] if is_lazy else sentence


def in_batches(sentences: Iterable[list[Any]]) -> Iterator[list[list[Any]]]:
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
    """False for a user's subclass that yields something else."""
    return type(corpus).__iter__.__module__.startswith("w2v_c.")
