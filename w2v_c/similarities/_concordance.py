"""The texts of an index and the position of every word in them, for exact matches and snippets."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from .._formats.saveload import SaveLoad
from .._kernels.concordance import Matcher, excerpt, positions_by_word
from .._kernels.tokens import TokenTable
from .._text.splitting import is_lone_letter
from ..corpora.sources import in_batches
from ._terms import Analyzer

_PASSAGE_WORDS = 20  # about as many as fit in a snippet, with some to spare on both sides
_MOST_PAIRS = 32  # in a longer query, a pair would add less than 0.001 to a score
_MOST_WORDS = 2**31 - 1
_END = ""  # the word, numbered 0, that follows each document


def _starts_of(lengths: Iterable[int] | np.ndarray) -> np.ndarray:
    return np.cumulative_sum(np.asarray(lengths, np.int64), include_initial=True)


class Concordance(SaveLoad):
    """Texts, and their terms in order. Stop words are kept, as titles hold them."""

    _transient = ("_postings",)

    def __init__(self) -> None:
        self.numbers = {_END: 0}  # of each term
        self.tokens, self.token_starts = np.zeros(0, np.int32), np.zeros(1, np.int64)
        self.utf8, self.byte_starts = np.zeros(0, np.uint8), np.zeros(1, np.int64)

    def __len__(self) -> int:
        return len(self.token_starts) - 1

    def add(self, texts: list[str], analyzer: Analyzer) -> np.ndarray:
        """Add texts, and return their part of `tokens`. If the analyzer raises, no text is added."""
        table, numbers = TokenTable(), self.numbers
        ids = np.concatenate([self.tokens[:0], *map(table.encode_lists, in_batches(map(analyzer.split, texts)))])
        terms = (analyzer.fold(word) or word for word in table.keys(np.arange(len(table))))
        # The table ends each text with -1, which picks the final 0.
        tokens = np.array([*(numbers.setdefault(term, len(numbers)) for term in terms), 0], np.int32)[ids]
        if len(self.tokens) + len(tokens) > _MOST_WORDS:
            raise ValueError(f"an index can hold at most {_MOST_WORDS:,} words")
        encoded = [text.encode(errors="surrogatepass") for text in texts]
        self.token_starts = np.append(self.token_starts, len(self.tokens) + 1 + np.flatnonzero(tokens == 0))
        self.byte_starts = np.append(self.byte_starts, len(self.utf8) + _starts_of(list(map(len, encoded)))[1:])
        self.tokens = np.append(self.tokens, tokens)
        self.utf8 = np.append(self.utf8, np.frombuffer(b"".join(encoded), np.uint8))
        vars(self).pop("_postings", None)
        return tokens

    def keep(self, is_kept: np.ndarray) -> None:
        """Remove all but the texts that a mask chooses."""
        words, sizes = np.diff(self.token_starts), np.diff(self.byte_starts)
        self.tokens, self.token_starts = self.tokens[is_kept.repeat(words)], _starts_of(words[is_kept])
        self.utf8, self.byte_starts = self.utf8[is_kept.repeat(sizes)], _starts_of(sizes[is_kept])
        vars(self).pop("_postings", None)

    def texts(self, rows: list[int]) -> Iterator[str]:
        """Yield some of the texts."""
        utf8, starts, stops = self.utf8.data, self.byte_starts[rows].tolist(), self.byte_starts[1:][rows].tolist()
        for start, stop in zip(starts, stops, strict=True):
            yield str(utf8[start:stop], "utf-8", "surrogatepass")

    @cached_property
    def _postings(self) -> tuple[np.ndarray, np.ndarray]:
        """The positions in `tokens`, sorted by term, and where those of each term begin."""
        # The compiled loops trust these arrays, which may have come from a file.
        counts, ends = np.bincount(self.tokens), np.flatnonzero(self.tokens == 0) + 1
        if (
            len(counts) > len(self.numbers)
            or not np.array_equal(self.token_starts, [0, *ends.tolist()])
            or self.token_starts[-1] != len(self.tokens)
        ):
            raise ValueError("this index is damaged; build it again")
        firsts = _starts_of(np.pad(counts, (0, len(self.numbers) - len(counts))))
        return positions_by_word(self.tokens, firsts), firsts

    def occurrences(self, numbers: np.ndarray) -> np.ndarray:
        """Return how often the terms with these numbers occur."""
        firsts = self._postings[1]
        return firsts[numbers + 1] - firsts[numbers]

    def positions(self, numbers: list[int]) -> np.ndarray:
        """Return the positions in `tokens` of the terms with these numbers, in order."""
        positions, firsts = self._postings
        parts = [positions[firsts[number] : firsts[number + 1]] for number in numbers]
        return parts[0] if len(parts) == 1 else np.sort(np.concatenate([positions[:0], *parts]))

    def terms_with(self, letter: str) -> dict[str, int]:
        """Return the terms that hold a letter, with their numbers."""
        return {term: number for term, number in self.numbers.items() if letter in term}


class Query:
    """The terms of one query, in order, and where a concordance has them."""

    def __init__(self, concordance: Concordance, terms: list[str], stop_words: frozenset[str]) -> None:
        self.concordance, self.terms = concordance, terms
        self.slot_of = {term: slot for slot, term in enumerate(dict.fromkeys(terms), 1)}
        self.keywords = [term for term in self.slot_of if term not in stop_words]
        # One letter of an unspaced script stands for every indexed pair that holds it.
        self.letters = {term: concordance.terms_with(term) for term in self.slot_of if is_lone_letter(term)}
        self.numbers = np.array([0, *(concordance.numbers.get(term, 0) for term in self.slot_of)])  # of each slot
        self.occurrences = concordance.occurrences(self.numbers) * (self.numbers > 0)
        slots = np.zeros(len(concordance.numbers), np.int32)
        for letter, pairs in self.letters.items():
            numbers = np.array(list(pairs.values()), np.intp)
            slots[numbers] = self.slot_of[letter]
            self.occurrences[self.slot_of[letter]] = concordance.occurrences(numbers).sum()
        slots[self.numbers] = np.arange(len(self.numbers))  # a pair that the query spells out stands for itself
        slots[0] = 0
        self.query = np.array([self.slot_of[term] for term in terms], np.int32)
        self.frequencies = self.occurrences[self.query].tolist()  # of each of `terms`
        self.matcher = Matcher(concordance.tokens, concordance.token_starts, slots, self.query)

    def _add_to_holders(self, scores: np.ndarray, amount: float, first: int, length: int) -> None:
        rarest = min(range(first, first + length), key=self.frequencies.__getitem__)
        if self.frequencies[rarest]:
            pairs = self.letters.get(self.terms[rarest])
            numbers = list(pairs.values()) if pairs else [self.concordance.numbers[self.terms[rarest]]]
            self.matcher.add_to_holders(scores, amount, first, length, rarest, self.concordance.positions(numbers))

    def exact_scores(self) -> np.ndarray:
        """Return how literally each document holds the query: 1 for all of it, word for word.

        Short of that, it is the share of the query's pairs of adjacent words that the document holds, over
        the number of pairs. A pair is much of a name, but says little about a long question.
        Two stop words say nothing, and would take longest to find.
        """
        whole, partial = np.zeros((2, len(self.concordance)), np.float32)
        pairs = len(self.terms) - 1
        if self.keywords or pairs > 0:  # one stop word is no title
            self._add_to_holders(whole, 1, 0, len(self.terms))
        for first in range(pairs if 1 < pairs <= _MOST_PAIRS else 0):
            if any(term in self.keywords for term in self.terms[first : first + 2]):
                self._add_to_holders(partial, 1 / pairs**2, first, 2)
        return np.maximum(whole, partial)

    def snippets(self, rows: list[int], analyzer: Analyzer) -> list[str]:
        """Return, for each of these documents, the passage that matches best, or else the start."""
        weights = np.zeros(len(self.occurrences))
        slots = [self.slot_of[term] for term in self.keywords or self.slot_of]
        weights[slots] = np.log1p(len(self.concordance.tokens) / (1 + self.occurrences[slots]))  # a rare word says more
        passages = self.matcher.best_passages(rows, weights, _PASSAGE_WORDS)
        return [
            excerpt(text, *analyzer.span(text, *passage)) if passage else excerpt(text, 0, 0)
            for text, passage in zip(self.concordance.texts(rows), passages, strict=True)
        ]


def matching_spans(
    wanted: list[str], terms: list[str], text: str, stop_words: frozenset[str], analyzer: Analyzer
) -> list[tuple[int, int]]:
    """Return where a text, whose terms are `terms`, has the `wanted` ones. Stop words count only in the whole run."""
    keywords = set(wanted) - stop_words
    places = {place for place, term in enumerate(terms) if term in keywords}
    for place in range(len(terms)):
        if terms[place : place + len(wanted)] == wanted:
            places.update(range(place, place + len(wanted)))
    word_spans = analyzer.spans(text, len(terms))
    spans = [(int(word_spans[place][0]), int(word_spans[place][1])) for place in places]
    spans += [
        match.span() for letter in filter(is_lone_letter, keywords) for match in re.finditer(re.escape(letter), text)
    ]
    return _merged(spans)


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return spans in order, with those that overlap joined and empty ones left out."""
    merged: list[tuple[int, int]] = []
    for start, stop in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(stop, merged[-1][1])
        elif start < stop:
            merged.append((start, stop))
    return merged
