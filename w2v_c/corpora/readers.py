"""Corpora that read sentences from text files. Training reads them at compiled speed."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import Any

from .._support.checks import check_integer
from .._support.files import files_under, read_lines
from .._support.locations import Path, is_path, local_path
from .sources import KnowsItsSource, ListSource, Source, TextSource, split_lines

MAX_WORDS_IN_BATCH = 10_000


class LineSentence(KnowsItsSource):
    r"""A corpus with one sentence a line, split as by `str.split`. Blank lines are skipped.

    Parameters
    ----------
    source : path or file
        A path or URL, which may be compressed, or an open file, which is rewound for each reading if it can be.
    max_sentence_length : int, default 10_000
        A longer line is yielded in parts of this many tokens.
    limit : int, optional
        Read only this many lines.
    encoding : str, default "utf-8"
        The encoding of the text.

    Examples
    --------
    >>> import io
    >>> list(LineSentence(io.StringIO("the cat sat\nthe end")))
    [['the', 'cat', 'sat'], ['the', 'end']]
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
    """`LineSentence` over each file in a folder and its subfolders, in order of name. Hidden files are left out.

    Parameters
    ----------
    source : path
        The folder, or one file.
    max_sentence_length : int, default 10_000
        A longer line is yielded in parts of this many tokens.
    limit : int, optional
        Read only this many lines of each file.
    encoding : str, default "utf-8"
        The encoding of the text.

    Attributes
    ----------
    input_files : list of str
        The files that are read.
    """

    def __init__(
        self,
        source: Path,
        max_sentence_length: int = MAX_WORDS_IN_BATCH,
        limit: int | None = None,
        encoding: str = "utf-8",
    ) -> None:
        super().__init__(source, max_sentence_length, limit, encoding)
        if not os.path.exists(local_path(source)):
            raise ValueError(f"{source} is neither a file nor a folder")
        self.input_files = files_under(source)

    def _files(self) -> list[Any]:
        return self.input_files


class _RunningText(TextSource):
    """A file whose line ends count as spaces."""

    def pieces(self) -> Iterator[Any]:
        yield from super().pieces()
        yield None  # the one line end that counts

    def text_of(self, piece: Any) -> bytes:
        return b"\n" if piece is None else super().text_of(piece).replace(b"\n", b" ").replace(b"\r", b" ")

    def sentences(self) -> Iterator[list[str]]:
        tokens = (token for piece in self.pieces() for token in self.text_of(piece).decode().split())
        while sentence := list(islice(tokens, self.max_sentence_length)):
            yield sentence


class Text8Corpus(KnowsItsSource):
    """Running text, such as text8, cut into sentences of equal length. Line ends count as spaces.

    Parameters
    ----------
    fname : path
        The file, which may be compressed.
    max_sentence_length : int, default 10_000
        The number of tokens in each sentence but the last.
    encoding : str, default "utf-8"
        The encoding of the text.
    """

    def __init__(self, fname: Path, max_sentence_length: int = MAX_WORDS_IN_BATCH, encoding: str = "utf-8") -> None:
        self.fname = fname
        self.max_sentence_length = check_integer("max_sentence_length", max_sentence_length, 1)
        self.encoding = encoding

    def __iter__(self) -> Iterator[list[str]]:
        return self._source().sentences()

    def _source(self) -> Source:
        return _RunningText([self.fname], self.encoding, self.max_sentence_length)


class BrownCorpus:
    """The tagged Brown corpus as NLTK ships it, with tokens of the form ``word/tag``.

    Parameters
    ----------
    dirname : path
        The folder that holds its files.
    """

    def __init__(self, dirname: Path) -> None:
        self.dirname = dirname

    def __iter__(self) -> Iterator[list[str]]:
        paths = sorted(entry.path for entry in os.scandir(local_path(self.dirname)) if entry.is_file())
        for sentence in TextSource(paths).sentences():
            tagged = [token.split("/") for token in sentence if token.count("/") == 1]
            if words := [f"{word.lower()}/{tag[:2]}" for word, tag in tagged if tag[:2].isalpha()]:
                yield words
