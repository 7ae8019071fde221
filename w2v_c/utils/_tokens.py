"""Decoding and tokenising text."""

import re
from collections.abc import Iterator
lazy import html

lazy from .._text import forms, splitting

PAT_ALPHABETIC = re.compile(r"[^\W\d]+")  # gensim's pattern, which agrees with `simple_tokenize` on ASCII
_ENTITY = re.compile(r"&#?\w+;")


def to_unicode(text: str | bytes, encoding: str = "utf8", errors: str = "strict") -> str:
    """Return `text` as a `str`.

    Parameters
    ----------
    text : str or bytes
        Text, which is decoded if it is bytes.
    encoding, errors : str
        As for `bytes.decode`.
    """
    if isinstance(text, str):
        return text
    try:
        return str(text, encoding, errors)
    except TypeError:
        raise TypeError(f"expected a text, as a str or bytes, not {text!r:.50}") from None


def to_utf8(text: str | bytes, errors: str = "strict", encoding: str = "utf8") -> bytes:
    """Return `text` as UTF-8.

    Parameters
    ----------
    text : str or bytes
        Text, which is first decoded if it is bytes.
    errors, encoding : str
        As for `bytes.decode`.
    """
    return to_unicode(text, encoding, errors).encode()


def deaccent(text: str | bytes) -> str:
    """Return `text` without the accents of Latin, Greek and Cyrillic, or the vowel points of Arabic and Hebrew.

    The marks of other scripts, such as Hindi's vowel signs, spell their words, and stay.

    Parameters
    ----------
    text : str or bytes
        Text; bytes are UTF-8.

    Examples
    --------
    >>> deaccent("Šéf's café")
    "Sef's cafe"
    """
    return forms.without_accents(to_unicode(text))


def decode_htmlentities(text: str) -> str:
    """Return `text` with its named and numbered HTML entities decoded.

    Parameters
    ----------
    text : str
        Text. An entity must end with a semicolon, so the `&copy=1` of a URL stays.

    Examples
    --------
    >>> decode_htmlentities("caf&eacute; &#38; bar")
    'café & bar'
    """
    return _ENTITY.sub(_decoded_entity, text)


def _decoded_entity(match: re.Match[str]) -> str:
    decoded = html.unescape(match[0])
    is_partial = len(decoded) > 1 and decoded.endswith(";")  # `unescape` finds &not in &notation;
    return match[0] if is_partial else decoded


def simple_tokenize(text: str) -> Iterator[str]:
    """Return an iterator over the words of `text`, as `tokenize` does with no options.

    Parameters
    ----------
    text : str
        Text.
    """
    return tokenize(text)


def _normalised(text: str, lower: bool, deacc: bool) -> str:
    text = forms.composed(forms.lowered(text) if lower else text)
    return forms.without_accents(text) if deacc else text


def tokenize(
    text: str | bytes,
    lowercase: bool = False,
    deacc: bool = False,
    encoding: str = "utf8",
    errors: str = "strict",
    to_lower: bool = False,
    lower: bool = False,
) -> Iterator[str]:
    """Return an iterator over the runs of letters, combining marks and underscores in `text`.

    Accents are composed (NFC). Chinese, Japanese, Thai and other scripts that are written without spaces
    are cut into overlapping pairs of letters.

    Parameters
    ----------
    text : str or bytes
        Text, which is decoded if it is bytes.
    lowercase, to_lower, lower : bool
        Lower-case the text. These are three names for one option.
    deacc : bool
        Remove accents, as `deaccent` does.
    encoding, errors : str
        As for `bytes.decode`.

    Examples
    --------
    >>> list(tokenize("Route 66, हिन्दी, 東京都"))
    ['Route', 'हिन्दी', '東京', '京都']
    """
    text = _normalised(to_unicode(text, encoding, errors), lowercase or to_lower or lower, deacc)
    return iter(splitting.ALPHABETIC.words(text))


def simple_preprocess(doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15) -> list[str]:
    """Return the lower-case tokens of a document, but for the shortest, the longest and those that start with `_`.

    Parameters
    ----------
    doc : str or bytes
        Text, which is split as by `tokenize`. Bytes that are not UTF-8 are skipped.
    deacc : bool
        Remove accents, as `deaccent` does.
    min_len : int
        The fewest characters in a token.
    max_len : int
        The most characters in a token, not counting combining marks.

    Examples
    --------
    >>> simple_preprocess("A Café in İzmir, since 1923!")
    ['café', 'in', 'izmir', 'since']
    """
    text = _normalised(to_unicode(doc, errors="ignore"), True, deacc)
    tokens = splitting.ALPHABETIC.words(text, min_len, max_len)
    return [token for token in tokens if token[0] != "_"] if "_" in text else tokens
