"""Reads files of rated pairs and of analogy questions. A line of data is either read or named in an error."""

import csv
import logging
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from .._support.files import name_of, read_lines

logger = logging.getLogger("w2v_c.models.keyedvectors")

type IsKnown = Callable[[str], bool]
type Question = tuple[str, ...]

_UNIT_SEPARATOR = "\x1f"  # stands in for a delimiter of several characters, which `csv` does not take
_RATING_COLUMN = re.compile(
    r"scor(e|ing)|rating|similarity|relatedness|simlex|human|gold|\b(sim|mean|value|label)\b", re.I
)
_WORD_COLUMN = re.compile(r"(word|w|term|token|concept|item)[ _-]?[12ab]", re.I)
_MISSING = re.compile(r"n\.?/?[ad]\.?|nan|none|null|nil|missing|unknown|inf(inity)?|tbd", re.I)
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
# Two words and a rating with any usual delimiter. A title that ends in a year does not match.
_PAIR_SPLIT_OTHERWISE = re.compile(
    r"""[^\s,;|]+([\s,;|]) *[^\s,;|]+[\s,;|]+["']?[-+]?(\d{1,3}|\d*[.,]\d+)["']?[\s,;|]*"""
)


class Row(NamedTuple):
    """A line that is neither blank nor a comment."""

    where: str
    text: str
    cells: list[str]
    fields: list[str]  # the cells, but for empty ones at either end


def _split(line: str, delimiter: str | None) -> list[str]:
    """Return the cells of a line, without quotes or padding."""
    delimiter = None if delimiter == " " else delimiter
    cells = line.split(delimiter)  # stands if there is no quote mark, or if it is part of a word
    if '"' in line:
        if delimiter is None or len(delimiter) > 1 or delimiter in '"\r\n':
            delimiter = " " if delimiter is None else _UNIT_SEPARATOR
            line = delimiter.join(cells)
        for text in (line, re.sub(f'" +(?={re.escape(delimiter)})', '"', line)):
            with suppress(csv.Error):  # one line at a time, so that an open quote cannot swallow the next
                cells = next(csv.reader([text.rstrip()], delimiter=delimiter, skipinitialspace=True, strict=True))
                break
    return cells if delimiter is None else list(map(str.strip, cells))


def _rows(source: Any, delimiter: str | None, encoding: str, is_known: IsKnown) -> Iterator[Row]:
    """Yield the rows of a file. `#` starts a comment, unless the word that it starts is known, as a hashtag may be."""
    name = name_of(source)
    for number, line in enumerate(read_lines(source, encoding), 1):
        text, cells = line.strip(), _split(line, delimiter)
        fields = cells
        if "" in cells:
            filled = [place for place, cell in enumerate(cells) if cell]
            fields = cells[filled[0] : filled[-1] + 1] if filled else []
        if fields and not text.startswith("# ") and (not fields[0].startswith("#") or is_known(fields[0])):
            yield Row(f"{name}, line {number}", text, cells, fields)


def read_questions(source: Any, encoding: str, is_known: IsKnown) -> list[tuple[str, list[Question]]]:
    """Return the name and the questions of each section of a file."""
    sections: list[tuple[str, list[Question]]] = []
    for where, text, _, fields in _rows(source, None, encoding, is_known):
        # A question may start with a word such as ":)".
        if fields[0].startswith(":") and (len(fields) != 4 or fields[0] == ":"):
            sections.append((" ".join(fields).lstrip(":").strip(), []))
        elif len(fields) == 4 and sections:
            sections[-1][1].append(tuple(fields))
        elif len(fields) == 4:
            raise ValueError(f"{where}: a question before any ': section' line; if it is a title, start it with '# '")
        elif sections:
            raise ValueError(f"{where}: expected four words with spaces between them, found {text!r:.80}")
        else:
            logger.info("%s: taken for a title", where)
    if not any(questions for _, questions in sections):
        raise ValueError(f"{name_of(source)} has no questions: expected ': section' lines, then four words a line")
    return sections


def _as_number(text: str) -> float | None:
    try:
        number = float(text.replace(",", ".") if "," in text and _DECIMAL_COMMA.fullmatch(text) else text)
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in text else None


def _chosen_columns(rows: list[Row]) -> list[Row]:
    """Return `rows` cut down to (word, word, rating), if a header names those among other columns or in other order."""
    for place, header in enumerate(rows):
        words = [column for column, name in enumerate(header.cells) if _WORD_COLUMN.fullmatch(name)]
        ratings = [column for column, name in enumerate(header.cells) if _RATING_COLUMN.match(name)]
        if len(words) == 2 and len(ratings) == 1:
            columns, width = words + ratings, len(header.cells)
            return rows[:place] + [
                row._replace(fields=[row.cells[column] for column in columns])
                if len(row.cells) > max(columns) and not any(row.cells[width:])
                else row._replace(fields=[row.text])
                for row in rows[place:]
            ]
        if _as_number(header.fields[-1]) is not None and len(header.fields) >= 3:
            break
    return rows


def _names_columns(row: Row) -> bool:
    return len(row.fields) >= 3 and _RATING_COLUMN.search(row.fields[2]) is not None


def _is_heading(row: Row, is_known: IsKnown) -> bool:
    """Return whether a row above the first pair is a title or column names, and cannot be a damaged pair."""
    if _PAIR_SPLIT_OTHERWISE.fullmatch(row.text) or row.text.count('"') % 2:
        return False
    words, rest = row.fields[:2], row.fields[2:]
    if len(words) == 2 and any(is_known(word) or _as_number(word) is not None for word in words):
        return False
    return not rest or (rest[0][:1].isalpha() and not _MISSING.fullmatch(rest[0]))


def _fault(row: Row, delimiter: str | None) -> str:
    """Say why a row is not a pair."""
    if len(row.fields) == 3 and all(row.fields):
        return f"the rating {row.fields[2]!r:.40} is not a number; correct the line, or start it with '# ' to skip it"
    problem = f"expected two words and a rating with delimiter={delimiter!r} between them, found {row.text!r:.80}"
    other = _PAIR_SPLIT_OTHERWISE.fullmatch(row.text)
    return f"{problem}; is the delimiter {other[1]!r}?" if other and other[1] != delimiter else problem


def read_pairs(source: Any, delimiter: str | None, encoding: str, is_known: IsKnown) -> list[tuple[str, str, float]]:
    """Return the (word, word, rating) rows of a file, which may have a title and column names above them."""
    if delimiter == "":
        raise ValueError("delimiter is empty; pass None to split at white space")
    rows = _chosen_columns(list(_rows(source, delimiter, encoding, is_known)))
    ratings = [_as_number(row.fields[2]) if len(row.fields) == 3 and all(row.fields) else None for row in rows]
    first_pair = next((place for place, rating in enumerate(ratings) if rating is not None), len(rows))
    header = next((place for place in range(first_pair) if _names_columns(rows[place])), -1)
    commas = [row for row in rows[first_pair:] if "," in row.text and _DECIMAL_COMMA.fullmatch(row.fields[-1])]
    if commas and all(_THOUSANDS.fullmatch(row.fields[-1]) for row in commas):
        raise ValueError(
            f"{commas[0].where}: the comma in {commas[0].fields[-1]!r} could mark decimals or thousands; "
            "write ratings with a decimal point and no other mark"
        )
    pairs = []
    for place, (row, rating) in enumerate(zip(rows, ratings, strict=True)):
        is_header = header >= 0 and (place < header or row.fields == rows[header].fields)  # joined files repeat it
        if rating is not None:
            pairs.append((row.fields[0], row.fields[1], rating))
        elif is_header or (header < 0 and place < first_pair and _is_heading(row, is_known)):
            logger.info("%s: taken for a title or column names", row.where)
        else:
            raise ValueError(f"{row.where}: {_fault(row, delimiter)}")
    if not pairs:
        raise ValueError(f"{name_of(source)} has no line of two words and a rating, split by delimiter={delimiter!r}")
    return pairs
