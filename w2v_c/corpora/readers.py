"""Corpora that read sentences from text files. Training reads them at compiled speed."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import Any

from .._support.checks import check_integer
from .._support.files import Path, is_path, read_lines
from .sources import KnowsItsSource, ListSource, Source, TextSource, split_lines

MAX_WORDS_IN_BATCH = 10_000


class LineSentence(KnowsItsSource):
    """One sentence a line, split at white space, from a path or an open file.

    A line of more than `max_sentence_length` tokens is yielded in parts. `limit` reads only the
    first lines.
    """

    def __init__(
        self,
        source: Any,
        max_sentence_length: int = MAX_WORDS_IN_BATCH,
        limit: int | None = None,
        encoding: str = "utf-8",
    ) -> None:
        self.source = source
        self.max_sentence_length = check_integer("max_sentence_length", max_sentence_length, 1)
        self.limit = limit
        self.encoding = encoding

    def _files(self) -> list[Any]:
        return [self.source]

    def __iter__(self) -> Iterator[list[str]]:
        for file in self._files():
            if not is_path(file) and file.seekable():
                file.seek(0)
            yield from split_lines(islice(read_lines(file, self.encoding), self.limit), self.max_sentence_length)

    def _source(self) -> Source:
        if self.limit is None and all(map(is_path, self._files())):
            return TextSource(self._files(), self.encoding, self.max_sentence_length)
        rewinds = all(is_path(file) or file.seekable() for file in self._files())
        return ListSource(self if rewinds else iter(self))


class PathLineSentences(LineSentence):
    """`LineSentence` over each file in a folder, in order of name. Hidden files are left out."""

    def __init__(
        self,
        source: Path,
        max_sentence_length: int = MAX_WORDS_IN_BATCH,
        limit: int | None = None,
        encoding: str = "utf-8",
    ) -> None:
        super().__init__(source, max_sentence_length, limit, encoding)
        if os.path.isdir(source):
            names = sorted(name for name in os.listdir(source) if not name.startswith("."))
            self.input_files = [os.path.join(source, name) for name in names]
        elif os.path.isfile(source):
            self.input_files = [os.fspath(source)]
        else:
            raise ValueError(f"{source} is neither a file nor a folder")

    def _files(self) -> list[Any]:
        return self.input_files


class _RunningText(TextSource):
    """A file whose line ends count as spaces."""

    def pieces(self) -> Iterator[bytes]:
        for piece in super().pieces():
            yield piece.replace(b"\n", b" ").replace(b"\r", b" ")
        yield b"\n"

    def sentences(self) -> Iterator[list[str]]:
        tokens = (token for piece in self.pieces() for token in piece.decode().split())
        while sentence := list(islice(tokens, self.max_sentence_length)):
            yield sentence


class Text8Corpus(KnowsItsSource):
    """Running text, such as text8, in sentences of `max_sentence_length` tokens."""

    def __init__(self, fname: Path, max_sentence_length: int = MAX_WORDS_IN_BATCH, encoding: str = "utf-8") -> None:
        self.fname = fname
        self.max_sentence_length = check_integer("max_sentence_length", max_sentence_length, 1)
        self.encoding = encoding

    def __iter__(self) -> Iterator[list[str]]:
        return self._source().sentences()

    def _source(self) -> Source:
        return _RunningText([self.fname], self.encoding, self.max_sentence_length)


class BrownCorpus:
    """The tagged Brown corpus as NLTK ships it, with tokens of the form `word/tag`."""

    def __init__(self, dirname: Path) -> None:
        self.dirname = dirname

    def __iter__(self) -> Iterator[list[str]]:
        paths = sorted(entry.path for entry in os.scandir(self.dirname) if entry.is_file())
        for sentence in TextSource(paths).sentences():
            tagged = [token.split("/") for token in sentence if token.count("/") == 1]
            if words := [f"{word.lower()}/{tag[:2]}" for word, tag in tagged if tag[:2].isalpha()]:
                yield words
