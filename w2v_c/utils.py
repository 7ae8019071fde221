"""Tokenising and vocabulary helpers, under gensim's names."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from typing import Any

lazy import smart_open

from ._support.files import replacing

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = range(3)
type TrimRule = Callable[[Any, int, int], int]

PAT_ALPHABETIC = re.compile(r"[^\W\d]+")


def to_unicode(text: str | bytes, encoding: str = "utf8", errors: str = "strict") -> str:
    return text if isinstance(text, str) else str(text, encoding, errors)


def to_utf8(text: str | bytes, errors: str = "strict", encoding: str = "utf8") -> bytes:
    return to_unicode(text, encoding, errors).encode()


any2unicode, any2utf8 = to_unicode, to_utf8


def deaccent(text: str | bytes) -> str:
    """`text` without its accents."""
    text = to_unicode(text)
    if text.isascii():
        return text
    parts = unicodedata.normalize("NFD", text)
    return unicodedata.normalize("NFC", "".join(c for c in parts if unicodedata.category(c) != "Mn"))


def simple_tokenize(text: str) -> Iterator[str]:
    return iter(PAT_ALPHABETIC.findall(text))


def tokenize(
    text: str | bytes,
    lowercase: bool = False,
    deacc: bool = False,
    encoding: str = "utf8",
    errors: str = "strict",
    to_lower: bool = False,
    lower: bool = False,
) -> Iterator[str]:
    """The runs of letters and underscores in `text`."""
    text = to_unicode(text, encoding, errors)
    if lowercase or to_lower or lower:
        text = text.lower()
    return simple_tokenize(deaccent(text) if deacc else text)


def simple_preprocess(doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15) -> list[str]:
    """The lower-cased tokens of `doc` that are neither too short nor too long."""
    tokens = tokenize(doc, lower=True, deacc=deacc, errors="ignore")
    return [token for token in tokens if min_len <= len(token) <= max_len and token[0] != "_"]


def keep_vocab_item(word: Any, count: int, min_count: int, trim_rule: TrimRule | None = None) -> bool:
    verdict = RULE_DEFAULT if trim_rule is None else trim_rule(word, count, min_count)
    return verdict == RULE_KEEP or (verdict != RULE_DISCARD and count >= min_count)


def prune_vocab(vocab: MutableMapping[Any, int], min_reduce: int, trim_rule: TrimRule | None = None) -> int:
    """Remove the words counted fewer than `min_reduce` times. Returns the sum of their counts."""
    rare = [word for word, count in vocab.items() if not keep_vocab_item(word, count, min_reduce, trim_rule)]
    return sum(vocab.pop(word) for word in rare)


def save_as_line_sentence(corpus: Iterable[Iterable[str]], filename: Any) -> None:
    """Write one sentence a line, as `corpus_file=` and `LineSentence` read it."""
    with replacing(filename) as file:
        for sentence in corpus:
            file.write(" ".join(sentence).encode() + b"\n")


def open(uri: Any, mode: str = "r", **options: Any) -> Any:
    """`smart_open.open`: local, compressed and remote files."""
    return smart_open.open(uri, mode, **options)
