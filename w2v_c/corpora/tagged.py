"""Documents with tags, as `Doc2Vec` reads them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from .._support.files import read_lines
from .._support.keys import as_key, as_keys, as_tokens, is_column, is_iterable
from .._support.locations import is_path
from .sources import ListSource, TextSource, source_of


class TaggedDocument(NamedTuple):
    """One document for `Doc2Vec`.

    Parameters
    ----------
    words : list of str
        Its tokens.
    tags : list of str or int
        Its names or labels, each of which gets a vector. Usually one that no other document has.
    """

    words: Any
    tags: Any

    def __str__(self) -> str:
        """Return the class, the words and the tags."""
        return f"{type(self).__name__}<{self.words}, {self.tags}>"


class TaggedLineDocument:
    """One document a line, split at white space, and tagged with its line's number from 0.

    Parameters
    ----------
    source : path or open file
        The text, which may be compressed or remote.
    encoding : str, default "utf-8"
        Its encoding.
    """

    def __init__(self, source: Any, encoding: str = "utf-8") -> None:
        if not is_path(source) and not hasattr(source, "read"):
            raise TypeError(f"source must be a path or an open file, not {source!r:.60}")
        self.source, self.encoding = source, encoding

    def __iter__(self) -> Iterator[TaggedDocument]:
        """Yield each line as a document, a blank one too."""
        if not is_path(self.source) and self.source.seekable():
            self.source.seek(0)
        return _numbered([self.source], self.encoding)


def _numbered(files: list[Any], encoding: str) -> Iterator[TaggedDocument]:
    lines = (line for file in files for line in read_lines(file, encoding))
    return (TaggedDocument(line.split(), [number]) for number, line in enumerate(lines))


class TaggedSource(ListSource):
    """The words of tagged documents. A reading leaves all their `tags`, and their `tag_counts` and `lengths`."""

    def __init__(self, documents: Any, corpus_file: Any, encoding: str) -> None:
        self.tags: list[Any] = []
        self.tag_counts: list[int] = []
        self.lengths: list[int] = []
        self.files: TextSource | None = None
        if (documents is None) == (corpus_file is None):
            raise TypeError("pass a corpus either as documents or as corpus_file=, and not both")
        if corpus_file is not None:
            self.files = source_of(documents, corpus_file, encoding)  # type: ignore[assignment]
            self.one_shot = self.files is not None and self.files.one_shot
        else:
            _check_corpus(documents, "TaggedDocument, or a path as corpus_file=")
            is_data = type(documents) in (list, tuple, TaggedLineDocument) or is_column(documents)
            super().__init__(documents, changes=not is_data)

    def sentences(self) -> Iterator[list[Any]]:
        """Yield each document's words."""
        documents: Iterable[Any] = _numbered(self.files.files, self.files.encoding) if self.files else self.corpus
        is_lazy = not isinstance(documents, list | tuple)
        tags: list[Any] = []
        counts, lengths = [], []
        for number, document in enumerate(documents):
            try:
                words, own = document.words, document.tags
            except AttributeError:
                raise TypeError(f"documents[{number}] is {document!r:.60}, not a TaggedDocument(words, tags)") from None
            if type(words) is not list:
                words = as_tokens(words, f"documents[{number}].words")
            elif is_lazy:
                words = words[:]  # a generator may fill and yield the same list again
            if type(own) is not list:
                own = _tag_list(own, number)
            tags += own
            counts.append(len(own))
            lengths.append(len(words))
            yield words
        if counts:  # an iterable that has drained leaves those of its one reading
            self.tags, self.tag_counts, self.lengths = _tag_keys(tags, counts), counts, lengths


def words_of(documents: Any) -> Iterator[list[Any]]:
    """Yield the words of each document, which is a list of tokens or a `TaggedDocument`."""
    _check_corpus(documents, "lists of tokens or of TaggedDocument")
    for number, document in enumerate(documents):
        words = getattr(document, "words", document)
        # A copy, as a generator may fill and yield the same list again.
        yield words[:] if type(words) is list else as_tokens(words, f"documents[{number}]")


def _check_corpus(documents: Any, expected: str) -> None:
    if hasattr(type(documents), "columns") and hasattr(documents, "shape"):
        raise TypeError(f"documents is a {type(documents).__name__}; pass the column that holds the documents")
    # A corpus may have a method `words`, and a pandas column has an attribute for each label.
    is_one_document = isinstance(documents, tuple) and hasattr(documents, "words")
    if is_path(documents) or isinstance(documents, Mapping) or not is_iterable(documents) or is_one_document:
        raise TypeError(f"pass an iterable of {expected}, not {documents!r:.60}")


def _tag_keys(tags: list[Any], counts: list[int]) -> list[Any]:
    """Return `tags` as plain keys, or name the document of the first that is none."""
    try:
        return as_keys(tags)
    except TypeError, ValueError:
        owners = (number for number, count in enumerate(counts) for _ in range(count))
        for number, tag in zip(owners, tags, strict=True):
            try:
                as_key(tag)
            except (TypeError, ValueError) as error:
                raise type(error)(f"documents[{number}].tags: {error}") from None
        raise


def _tag_list(tags: Any, number: int) -> list[Any]:
    if isinstance(tags, str | bytes) or not is_iterable(tags):
        example = number if tags is None else tags
        raise TypeError(f"documents[{number}].tags is {tags!r:.60}; pass a list of tags, such as [{example!r:.60}]")
    return as_tokens(tags)
