"""The normal forms of text: composed, in lower case, without accents, and folded for search."""

import re
import unicodedata
from functools import cache

lazy import regex

from .splitting import ALPHANUMERIC

_LATIN_NAME = re.compile(r"LATIN SMALL (?:LETTER|LIGATURE) ([A-Z]{1,2})(?: WITH .*)?")


def composed(text: str) -> str:
    """Return `text` in Unicode's form NFC, without soft hyphens."""
    if text.isascii():
        return text
    text = text.replace("\N{SOFT HYPHEN}", "")
    return text if ALPHANUMERIC.is_composed(text) else unicodedata.normalize("NFC", text)


def lowered(text: str) -> str:
    """Return `text` in lower case."""
    # str.lower turns Turkish İ into i and a second dot.
    return text.lower() if text.isascii() else text.lower().replace("i\N{COMBINING DOT ABOVE}", "i")


@cache
def _accents(*scripts: str) -> regex.Pattern[str]:
    letters = "".join(rf"\p{{{script}}}" for script in scripts)
    return regex.compile(rf"(?<=[{letters}])\p{{Mn}}+")


def _without_accents(text: str, *scripts: str) -> str:
    return unicodedata.normalize("NFC", _accents(*scripts).sub("", unicodedata.normalize("NFD", text)))


def without_accents(text: str) -> str:
    """Return `text` without accents and optional vowel points. Marks that spell a word, as in Hindi, stay."""
    return text if text.isascii() else _without_accents(text, "Latin", "Greek", "Cyrillic", "Arabic", "Hebrew")


@cache
def _base_letters(character: str) -> str:
    """Return "o" for "ø" and "ae" for "æ", which have no decomposition but are named for their letters."""
    if regex.match(r"\p{Default_Ignorable_Code_Point}|\N{ARABIC TATWEEL}", character):
        return ""
    name = _LATIN_NAME.fullmatch(unicodedata.name(character, ""))
    return name[1].lower() if name else character


def folded(word: str) -> str:
    """Return the one spelling that search gives to all forms of a word, whatever their case, width and accents."""
    if word.isascii():
        return word.lower()
    word = unicodedata.normalize("NFKC", word).upper().casefold()  # through capitals, so that ı meets i
    # Cyrillic loses only its marks of stress, which have no composed form, and the optional dots of ё.
    # Others, such as й, are letters of their own.
    word = _accents("Cyrillic").sub("", unicodedata.normalize("NFC", word)).replace("ё", "е")
    return "".join(map(_base_letters, _without_accents(word, "Latin", "Greek", "Arabic", "Hebrew")))
