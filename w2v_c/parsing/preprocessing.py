"""Filters from text to text, and `preprocess_string`, which chains them and returns tokens.

`STOPWORDS` is scikit-learn's English list. Assigning another set to it changes what the filters remove.
"""

import glob
import re
import string
from collections.abc import Callable, Iterable, Set
from functools import lru_cache
from typing import Any

lazy from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS as STOPWORDS

from .._support.files import Path, name_of, read_bytes, reading
from .._support.keys import as_tokens, unboxed
from .porter import CACHED_WORDS, PorterStemmer, _stem

__all__ = [
    "DEFAULT_FILTERS",
    "RE_NONALPHA",
    "RE_NUMERIC",
    "RE_PUNCT",
    "RE_TAGS",
    "RE_WHITESPACE",
    "STOPWORDS",
    "lower_to_unicode",
    "preprocess_documents",
    "preprocess_string",
    "read_file",
    "read_files",
    "remove_short_tokens",
    "remove_stopword_tokens",
    "remove_stopwords",
    "split_alphanum",
    "split_on_space",
    "stem",
    "stem_text",
    "strip_multiple_whitespaces",
    "strip_non_alphanum",
    "strip_numeric",
    "strip_punctuation",
    "strip_short",
    "strip_tags",
]

RE_PUNCT = re.compile(f"[{re.escape(string.punctuation)}]+")
RE_TAGS = re.compile("<[^>]+>")
RE_NUMERIC = re.compile("[0-9]+")
RE_NONALPHA = re.compile(r"\W")
RE_WHITESPACE = re.compile(r"\s+")
_LETTER_DIGIT_BOUNDARY = re.compile("(?<=[a-z])(?=[0-9])|(?<=[0-9])(?=[a-z])")
_PUNCTUATION_TO_SPACE = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_MIN_LENGTH = 3


def _as_text(text: Any, name: str = "the text") -> str:
    if isinstance(text, str):
        return text
    if isinstance(text, bytes | bytearray):
        return text.decode()
    raise TypeError(f"{name} must be a str or bytes, not {text!r:.50}")


def remove_stopword_tokens(tokens: Iterable[str], stopwords: Iterable[str] | None = None) -> list[str]:
    """Return the tokens that are not stop words.

    Parameters
    ----------
    tokens : iterable of str
        The words.
    stopwords : iterable of str, optional
        The words to remove, by default `STOPWORDS`. Letter case matters.

    Returns
    -------
    list of str
    """
    stopwords = STOPWORDS if stopwords is None else stopwords
    if not isinstance(stopwords, Set):
        stopwords = set(as_tokens(stopwords, "stopwords"))
    return [token for token in as_tokens(tokens, "tokens") if token not in stopwords]


def remove_stopwords(s: str | bytes, stopwords: Iterable[str] | None = None) -> str:
    """Remove the stop words from a text.

    Parameters
    ----------
    s : str or bytes
        The text. Bytes are read as UTF-8.
    stopwords : iterable of str, optional
        The words to remove, by default `STOPWORDS`. Letter case matters.

    Returns
    -------
    str

    Examples
    --------
    >>> remove_stopwords("The cat is on the mat")
    'The cat mat'
    """
    return " ".join(remove_stopword_tokens(_as_text(s).split(), stopwords))


def remove_short_tokens(tokens: Iterable[str], minsize: int = _MIN_LENGTH) -> list[str]:
    """Return the tokens that have at least `minsize` characters.

    Parameters
    ----------
    tokens : iterable of str
        The words.
    minsize : int, default 3
        The length of the shortest word that is kept.

    Returns
    -------
    list of str
    """
    return [token for token in as_tokens(tokens, "tokens") if len(token) >= minsize]


def strip_short(s: str | bytes, minsize: int = _MIN_LENGTH) -> str:
    """Remove the words that have fewer than `minsize` characters.

    Parameters
    ----------
    s : str or bytes
        The text. Bytes are read as UTF-8.
    minsize : int, default 3
        The length of the shortest word that is kept.

    Returns
    -------
    str
    """
    return " ".join(remove_short_tokens(_as_text(s).split(), minsize))


def strip_punctuation(s: str | bytes) -> str:
    """Replace each run of ASCII punctuation with a space.

    Parameters
    ----------
    s : str or bytes
        The text. Bytes are read as UTF-8.

    Returns
    -------
    str
    """
    return RE_PUNCT.sub(" ", _as_text(s))


def strip_tags(s: str | bytes) -> str:
    """Remove everything from each `<` to the next `>`.

    Parameters
    ----------
    s : str or bytes
        The text. Bytes are read as UTF-8.

    Returns
    -------
    str
    """
    text = _as_text(s)
    end = text.rfind(">") + 1  # past it, the search would run to the end from every "<"
    return RE_TAGS.sub("", text[:end]) + text[end:]


def strip_numeric(s: str | bytes) -> str:
    """Remove the digits 0 to 9.

    Parameters
    ----------
    s : str or bytes
        The text. Bytes are read as UTF-8.

    Returns
    -------
    str
    """
    return RE_NUMERIC.sub("", _as_text(s))


def strip_non_alphanum(s: str | bytes) -> str:
    """Replace each character that is not a letter, a digit or `_` with a space.

    Parameters
    ----------
    s : str or bytes
        The text. Bytes are read as UTF-8.

    Returns
    -------
    str
    """
    return RE_NONALPHA.sub(" ", _as_text(s))


def strip_multiple_whitespaces(s: str | bytes) -> str:
    """Replace each run of white space with one space.

    Parameters
    ----------
    s : str or bytes
        The text. Bytes are read as UTF-8.

    Returns
    -------
    str
    """
    return RE_WHITESPACE.sub(" ", _as_text(s))


def split_alphanum(s: str | bytes) -> str:
    """Put a space wherever a digit meets a letter from `a` to `z`.

    Parameters
    ----------
    s : str or bytes
        The text. Bytes are read as UTF-8.

    Returns
    -------
    str
    """
    return _LETTER_DIGIT_BOUNDARY.sub(" ", _as_text(s))


def stem_text(text: str | bytes) -> str:
    """Replace each word with its lower-case Porter stem.

    Parameters
    ----------
    text : str or bytes
        The text. Bytes are read as UTF-8.

    Returns
    -------
    str
    """
    return PorterStemmer().stem_sentence(_as_text(text))


stem = stem_text


def lower_to_unicode(text: str | bytes, encoding: str = "utf8", errors: str = "strict") -> str:
    """Return a text in lower case.

    Parameters
    ----------
    text : str or bytes
        The text.
    encoding, errors : str
        How to read bytes, as in `bytes.decode`.

    Returns
    -------
    str
    """
    return _as_text(text.decode(encoding, errors) if isinstance(text, bytes) else text).lower()


def split_on_space(s: str | bytes) -> list[str]:
    """Split a line at its spaces, but not at other white space inside it.

    Parameters
    ----------
    s : str or bytes
        The text. Bytes are read as UTF-8.

    Returns
    -------
    list of str
    """
    return list(filter(None, _as_text(s).strip().split(" ")))


DEFAULT_FILTERS: list[Callable[[str], str]] = [
    lower_to_unicode,
    strip_tags,
    strip_punctuation,
    strip_multiple_whitespaces,
    strip_numeric,
    remove_stopwords,
    strip_short,
    stem_text,
]
_FUSED_FILTERS = DEFAULT_FILTERS.copy()  # users edit the public list


class _Terms(dict[str, str]):
    """Each word's stem, or "" for a stop word or a short one. A plain dict is much quicker than `lru_cache`."""

    def __init__(self, stopwords: frozenset[str]) -> None:
        self.stopwords = stopwords

    def __missing__(self, word: str) -> str:
        if len(self) >= CACHED_WORDS:
            self.clear()
        term = self[word] = "" if len(word) < _MIN_LENGTH or word in self.stopwords else _stem(word)
        return term


_terms_without = lru_cache(maxsize=1)(_Terms)


def _apply_fused_filters(text: str) -> list[str]:
    """Do the work of the default filters with one split, and one table in place of three regular expressions."""
    data = strip_tags(text.lower()).encode(errors="surrogatepass")
    words = data.translate(_PUNCTUATION_TO_SPACE, b"0123456789").decode(errors="surrogatepass").split()
    return list(filter(None, map(_terms_without(STOPWORDS).__getitem__, words)))


def preprocess_string(s: str | bytes, filters: Iterable[Callable[[str], str]] = DEFAULT_FILTERS) -> list[str]:
    """Pass a text through filters, and split the result at white space.

    Parameters
    ----------
    s : str or bytes
        The text. Bytes are read as UTF-8.
    filters : list of callable, optional
        Functions from text to text, applied in order. `DEFAULT_FILTERS` lower-case the text; remove tags,
        punctuation, digits, stop words and words of under three letters; and stem what is left.

    Returns
    -------
    list of str

    Examples
    --------
    >>> preprocess_string("<p>The 2 ponies were running!</p>")
    ['poni', 'run']
    >>> preprocess_string("<p>The 2 ponies</p>", [strip_tags, strip_numeric])
    ['The', 'ponies']
    """
    text = _as_text(s)
    if filters == _FUSED_FILTERS and isinstance(STOPWORDS, frozenset):
        return _apply_fused_filters(text)
    for apply in filters:
        text = apply(text)
    return text.split()


def preprocess_documents(docs: Iterable[str | bytes]) -> list[list[str]]:
    """Apply `preprocess_string`, with its default filters, to each of several texts.

    Parameters
    ----------
    docs : iterable of str or bytes
        The texts, such as a list or a data frame's column.

    Returns
    -------
    list of list of str
    """
    if isinstance(docs, str | bytes):
        raise TypeError("docs is one text; pass a list of texts, or call preprocess_string")
    return [preprocess_string(_as_text(text, f"docs[{number}]")) for number, text in enumerate(unboxed(docs))]


def read_file(path: Path) -> bytes:
    """Return the contents of a file.

    Parameters
    ----------
    path : str or path
        A file, which may be compressed or remote.

    Returns
    -------
    bytes
    """
    with reading(path) as file:
        return read_bytes(file, name_of(path), -1)


def read_files(pattern: str) -> list[bytes]:
    """Return the contents of the files that match a pattern, in the order of their names.

    Parameters
    ----------
    pattern : str
        A pattern for `glob`, such as `texts/*.txt`.

    Returns
    -------
    list of bytes
    """
    return list(map(read_file, sorted(glob.glob(pattern))))
