"""How `DocumentIndex` turns raw text into terms."""

import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

lazy import regex

from .._support.keys import as_tokens
from .._text.forms import folded, lowered
from .._text.splitting import TERMS

type Tokenizer = Callable[[str], Iterable[str]]

_LONGEST_GAP = 100  # characters that a user's tokeniser is expected to skip between two tokens

STOP_WORDS = frozenset(
    """a about above after again against all also am an and any anyone are as at be because been before being
    below between both but by can could did do does doing done down during each either few for from further had
    has have having he her here hers him his how however i if in into is it its itself just may me might more
    most much must my no nor not now of off on once only or other our out over own s same shall she should so
    some such t than that the their them then there these they this those through thus to too under until up
    upon us very was we were what when where whether which while who whom whose why will with within without
    would you your""".split()  # noqa: SIM905
)


class Analyzer:
    """Splits text into words by the package's tokeniser, and folds each word into a term."""

    fold: Callable[[str], str] = staticmethod(folded)

    def split(self, text: str) -> list[str]:
        """Return the words of `text`, as they are written."""
        return TERMS.words(text)

    def spans(self, text: str, count: int) -> Any:
        """Return where each of the first `count` words starts and stops."""
        return TERMS.spans(text, count)

    def span(self, text: str, first: int, last: int) -> tuple[int, int]:
        """Return where the word numbered `first` starts, and where that numbered `last` stops."""
        return TERMS.span(text, first, last)

    def terms(self, text: str) -> list[str]:
        """Return the folded words of `text`."""
        return list(map(self.fold, self.split(text)))


class CustomAnalyzer(Analyzer):
    """Splits text by a user's function."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer

    def split(self, text: str) -> list[str]:
        """Return the function's tokens, but for the spaces and punctuation that segmenters give too."""
        tokens = as_tokens(self.tokenizer(text), "what tokenizer returns")
        for token in tokens:
            if not isinstance(token, str):
                raise TypeError(f"tokenizer must return strings, not {token!r:.50}")
        return [token for token in tokens if token.isalnum() or TERMS.words(token)]

    def spans(self, text: str, count: int) -> Any:
        """Return where the tokens are found in turn. One that the function has rewritten gets an empty span."""
        spans, at, lower = [], 0, lowered(text)
        for token in self.split(text)[:count]:
            start = lower.find(lowered(token), at, at + _LONGEST_GAP + len(token))
            spans.append((at, at) if start < 0 else (start, start + len(token)))
            at = spans[-1][1]
        return spans

    def span(self, text: str, first: int, last: int) -> tuple[int, int]:
        """Return where the token numbered `first` starts, and where that numbered `last` stops."""
        spans = self.spans(text, last + 1)
        return spans[first][0], spans[last][1]


class Version1Analyzer(CustomAnalyzer):
    """Gives the terms that an index in the first file format holds: with their accents, and never cut into pairs."""

    fold = staticmethod(str)

    def __init__(self) -> None:
        super().__init__(
            lambda text: regex.findall(r"[\p{L}\p{N}\p{M}]+", unicodedata.normalize("NFKC", text).casefold())
        )
