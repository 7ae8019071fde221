"""Ids that were read from text, where a number or a missing value is a string like any other."""

import re
from typing import Any

lazy import pyarrow as pa
lazy import pyarrow.compute as pc

# As R, pandas, spreadsheets and databases write a missing value.
MISSING_MARKS = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "None", r"\N")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,30}")


def are_integers(ids: Any) -> bool:
    """Return whether each string is an integer as Python writes it. "007" is not, as 7 would be another id."""
    return all(map(_INTEGER.fullmatch, ids))


def typed(ids: list[str]) -> list[Any]:
    """Return distinct strings as integers if they all are."""
    return list(map(int, ids)) if are_integers(ids) else ids


def is_missing(column: Any, marks: tuple[str, ...] = ("",)) -> Any:
    """Return an Arrow mask of the cells that are null, NaN or one of `marks`."""
    missing = pc.is_null(column, nan_is_null=True)
    if pa.types.is_large_string(column.type):
        return pc.or_(missing, pc.is_in(column, pa.array(marks, column.type)))
    return missing
