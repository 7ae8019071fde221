"""Scores word vectors on analogy questions and on rated word pairs."""

import logging
import math
from collections.abc import Callable
from typing import Any

import numpy as np
lazy from scipy import stats

from .._support.files import name_of, read_lines
from .._vectors.search import answer_analogies
from ._queries import VectorQueries

logger = logging.getLogger("w2v_c.models.keyedvectors")

type Section = dict[str, Any]
_CANDIDATES = 5  # beyond a question's own words, which may come back in another case


def _rows_by_word(vectors: VectorQueries, count: int | None, fold: Callable[[str], str]) -> dict[str, int]:
    """The first row of each of the first `count` keys, as a file would spell it."""
    keys = vectors.index_to_key[:count]
    return dict(zip(map(fold, map(str, reversed(keys))), range(len(keys) - 1, -1, -1), strict=True))


def _read_questions(source: Any, fold: Callable[[str], str]) -> list[tuple[str, list[tuple[str, ...]]]]:
    sections: list[tuple[str, list[tuple[str, ...]]]] = []
    for number, line in enumerate(read_lines(source), 1):
        words = tuple(fold(line).split())
        if words and words[0].startswith(":") and (len(words) != 4 or words[0] == ":"):
            sections.append((line.strip().lstrip(":").strip(), []))
        elif len(words) == 4 and sections:
            sections[-1][1].append(words)
        elif len(words) == 4:
            raise ValueError(f"{name_of(source)}, line {number}: a question before any ': section' header")
        elif words:
            logger.warning("%s, line %d: skipped, as it does not have four words", name_of(source), number)
    if not any(questions for _, questions in sections):
        raise ValueError(f"{name_of(source)} has no questions: expected ': section' lines, then four words a line")
    return sections


def accuracy(section: Section) -> float:
    asked = len(section["correct"]) + len(section["incorrect"])
    return len(section["correct"]) / asked if asked else 0.0


def score_analogies(
    vectors: VectorQueries, source: Any, count: int | None, ignore_case: bool, count_unknown: bool, multiply: bool
) -> tuple[float, list[Section]]:
    fold: Callable[[str], str] = str.upper if ignore_case else str
    sections = _read_questions(source, fold)
    rows = _rows_by_word(vectors, count, fold)
    known = list({question for _, group in sections for question in group if all(map(rows.__contains__, question))})
    asked = np.array([[rows[word] for word in question[:3]] for question in known], np.int64)
    candidates = answer_analogies(vectors.vectors[:count], asked, _CANDIDATES + 3, multiply)
    is_right = {}
    for question, own, ranked in zip(known, asked.tolist(), candidates.tolist(), strict=True):
        others = [row for row in ranked if row >= 0 and row not in own][:_CANDIDATES]
        words = (fold(str(vectors.index_to_key[row])) for row in others)
        is_right[question] = next((word for word in words if word not in question[:3]), None) == question[3]
    sections.append(("Total accuracy", [question for _, group in sections for question in group]))
    results = []
    for name, group in sections:
        section: Section = {"section": name, "correct": [], "incorrect": []}
        for question in group:
            if count_unknown or question in is_right:
                section["correct" if is_right.get(question) else "incorrect"].append(question)
        logger.info("%s: %.1f%% (%d correct)", name, 100 * accuracy(section), len(section["correct"]))
        results.append(section)
    if not known:
        logger.warning("no question in %s has all four of its words among the vectors", name_of(source))
    return accuracy(results[-1]), results


def _read_pairs(source: Any, delimiter: str, encoding: str) -> list[tuple[str, str, float]]:
    pairs: list[tuple[str, str, float]] = []
    for number, line in enumerate(read_lines(source, encoding), 1):
        fields = [field.strip() for field in line.strip().strip(delimiter or "").split(delimiter)]
        if line.startswith("#") or not any(fields):
            continue
        try:
            first, second, rating = fields
            pairs.append((first, second, float(rating)))
        except ValueError:
            if pairs:  # before the first pair, it is a title or the column names
                logger.warning("%s, line %d: skipped, as it is not two words and a number", name_of(source), number)
        else:
            if not math.isfinite(pairs[-1][2]):
                raise ValueError(f"{name_of(source)}, line {number}: the rating is {rating}")
    if not pairs:
        raise ValueError(f"{name_of(source)} has no line of two words and a number, split by delimiter={delimiter!r}")
    return pairs


def score_pairs(
    vectors: VectorQueries,
    source: Any,
    delimiter: str,
    encoding: str,
    count: int | None,
    ignore_case: bool,
    count_unknown: bool,
) -> tuple[Any, Any, float]:
    fold: Callable[[str], str] = str.upper if ignore_case else str
    pairs = _read_pairs(source, delimiter, encoding)
    rows = _rows_by_word(vectors, count, fold)
    ratings, similarities, unknown = [], [], 0
    for first, second, rating in pairs:
        keys = [vectors.index_to_key[rows[word]] for word in (fold(first), fold(second)) if word in rows]
        unknown += len(keys) < 2
        if len(keys) == 2 or count_unknown:
            ratings.append(rating)
            similarities.append(vectors.similarity(*keys) if len(keys) == 2 else 0.0)
    if len(ratings) < 2:
        raise ValueError(
            f"{name_of(source)}: only {len(ratings)} of its {len(pairs)} pairs have both words in {vectors}"
        )
    pearson, spearman = stats.pearsonr(ratings, similarities), stats.spearmanr(ratings, similarities)
    logger.info("%s: Pearson %.4f, Spearman %.4f, %d unknown pairs", name_of(source), pearson[0], spearman[0], unknown)
    return pearson, spearman, 100 * unknown / len(pairs)
