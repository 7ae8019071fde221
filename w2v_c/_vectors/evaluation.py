"""Scores vectors on analogy questions and on rated word pairs."""

import logging
import unicodedata
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
lazy from scipy import stats

from .._support.checks import check_integer
from .._support.files import name_of, naming_other_formats
from .evaluation_files import Question, read_pairs, read_questions
from .queries import cosine
from .search import answer_analogies
from .store import Store

logger = logging.getLogger("w2v_c.models.keyedvectors")

type Section = dict[str, Any]
_CANDIDATES = 8  # a question's own three words, the answer, and room for those words in other letter cases


def _first_rows(keys: list[Any], spell: Callable[[str], str]) -> dict[str, int]:
    """Return the first row with each spelling of the keys."""
    rows = range(len(keys) - 1, -1, -1)
    return {spell(str(key)): row for key, row in zip(reversed(keys), rows, strict=True) if key is not None}


class Lexicon:
    """Finds the row of a word from a file, among the first `count` keys.

    The key spelled exactly like the word wins. Failing that, with `ignore_case`, it is the first key that differs
    only in letter case. `maße` and `masse` differ in more than that, although both are `MASSE` in capitals.
    """

    def __init__(self, wv: Store, count: int | None, ignore_case: bool) -> None:
        self.keys = wv.index_to_key[: None if count is None else check_integer("restrict_vocab", count, 0)]
        self.ignore_case, self._indices = ignore_case, wv.key_to_index
        self._rows_by = cache(partial(_first_rows, self.keys))

    def row(self, word: str) -> int | None:
        """Return the row of `word`, or None if it is unknown."""
        if (row := self._indices.get(word)) is not None and row < len(self.keys):
            return row
        exact = self._rows_by(str)  # with integer keys as a file spells them
        if word not in exact:
            word = unicodedata.normalize("NFC", word)  # macOS tools may write an accent apart from its letter
        row = exact.get(word)
        if row is None and self.ignore_case:
            row = self._rows_by(str.lower).get(word.lower())
            if row is None:  # capitals that do not lower to the same word, as STRASSE for straße
                row = self._rows_by(str.upper).get(word) if word.isupper() else exact.get(word.upper())
        return row

    def knows(self, word: str) -> bool:
        """Return whether `word` has a row."""
        return self.row(word) is not None

    def spelling(self, row: int) -> str:
        """Return a text that is equal for two rows if they count as one word."""
        return str(self.keys[row]).lower() if self.ignore_case else str(self.keys[row])


def accuracy(section: Section) -> float:
    """Return the share of a section's questions that were answered right, or 0 if it has none."""
    asked = len(section["correct"]) + len(section["incorrect"])
    return len(section["correct"]) / asked if asked else 0.0


def _is_right(lexicon: Lexicon, question: list[int], candidates: list[int]) -> bool:
    """Return whether the best candidate that is not one of the question's first three words is its fourth."""
    *given, expected = question
    for row in candidates:
        if row >= 0 and row not in given and lexicon.keys[row] is not None:
            if row == expected:
                return True
            if (word := lexicon.spelling(row)) not in map(lexicon.spelling, given):
                return word == lexicon.spelling(expected)
    return False


def score_analogies(
    wv: Store, lexicon: Lexicon, source: Any, encoding: str, count_unknown: bool, multiply: bool
) -> tuple[float, list[Section]]:
    """Return what `evaluate_word_analogies` does."""
    with naming_other_formats(source):
        sections = read_questions(source, encoding, lexicon.knows)
    questions = [question for _, group in sections for question in group]
    rows = {word: row for word in set().union(*questions) if (row := lexicon.row(word)) is not None}
    known = [question for question in dict.fromkeys(questions) if all(map(rows.__contains__, question))]
    if not known:
        logger.warning("no question in %s has all four of its words among the vectors", name_of(source))
    asked = np.array([[rows[word] for word in question] for question in known], np.int64).reshape(-1, 4)
    candidates = answer_analogies(wv.vectors[: len(lexicon.keys)], asked[:, :3], _CANDIDATES, multiply)
    is_right: dict[Question, bool] = {
        question: _is_right(lexicon, *ranking)
        for question, *ranking in zip(known, asked.tolist(), candidates.tolist(), strict=True)
    }
    results: list[Section] = []
    for name, group in sections:
        results.append({"section": name, "correct": [], "incorrect": []})
        for question in group:
            if count_unknown or question in is_right:
                shown = tuple(map(str.upper, question)) if lexicon.ignore_case else question
                results[-1]["correct" if is_right.get(question) else "incorrect"].append(shown)
    total = {kind: [question for each in results for question in each[kind]] for kind in ("correct", "incorrect")}
    results.append({"section": "Total accuracy", **total})
    for section in results:
        logger.info("%s: %.1f%% (%d correct)", section["section"], 100 * accuracy(section), len(section["correct"]))
    return accuracy(results[-1]), results


def score_pairs(
    wv: Store, lexicon: Lexicon, source: Any, delimiter: str | None, encoding: str, count_unknown: bool
) -> tuple[Any, Any, float]:
    """Return what `evaluate_word_pairs` does."""
    with naming_other_formats(source):
        pairs = read_pairs(source, delimiter, encoding, lexicon.knows)
    row_of = cache(lexicon.row)
    ratings, similarities, unknown = [], [], 0
    for first, second, rating in pairs:
        if (row := row_of(first)) is not None and (other := row_of(second)) is not None:
            similarities.append(cosine(wv.vectors[row], wv.vectors[other]))
        else:
            unknown += 1
            if not count_unknown:
                continue
            similarities.append(0.0)
        ratings.append(rating)
    if len(ratings) < 2:
        raise ValueError(f"{name_of(source)}: only {len(ratings)} of its {len(pairs)} pairs have both words in {wv}")
    return stats.pearsonr(ratings, similarities), stats.spearmanr(ratings, similarities), 100 * unknown / len(pairs)
