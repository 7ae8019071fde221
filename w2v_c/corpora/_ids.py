"""Numbers the ids in a column. In text, an integer or a missing value is a string like any other."""

import re
from typing import Any

import numpy as np
lazy import pyarrow as pa
lazy import pyarrow.compute as pc

# As R, pandas, spreadsheets and databases write a missing value.
MISSING_MARKS = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "None", r"\N")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,30}")
# As pandas writes a column of integers that once had a missing value, and as numpy.savetxt writes any.
_WHOLE_FLOAT = re.compile(r"(0|-?[1-9][0-9]{0,14})\.0+|-?[0-9]\.[0-9]{18}e\+(0[0-9]|1[0-4])")


def are_integers(ids: Any) -> bool:
    """Return whether each string is an integer as Python writes it. "007" is not, as 7 would be another id."""
    return all(map(_INTEGER.fullmatch, ids))


def typed(ids: list[str], numbers: np.ndarray) -> tuple[list[Any], np.ndarray]:
    """Return distinct strings as integers if they all are, and `numbers` into them. "7.0" and "7" become one id."""
    if are_integers(ids):
        return list(map(int, ids)), numbers
    if not all(_INTEGER.fullmatch(id) or (_WHOLE_FLOAT.fullmatch(id) and float(id).is_integer()) for id in ids):
        return ids, numbers
    places: dict[int, int] = {}
    merged = [places.setdefault(int(float(id) if "." in id else id), len(places)) for id in ids]
    return list(places), np.array(merged, np.int32)[numbers]


def is_missing(column: Any, marks: tuple[str, ...] = ("",)) -> Any:
    """Return an Arrow mask of the cells that are null, NaN or one of `marks`."""
    missing = pc.is_null(column, nan_is_null=True)
    if pa.types.is_large_string(column.type):
        return pc.or_(missing, pc.is_in(column, pa.array(marks, column.type)))
    return missing


def joined(parts: list[Any], name: Any) -> Any:
    """Return the batches of a column as one array."""
    try:
        tables = [pa.table([part], ["column"]) for part in parts]
        return pa.concat_tables(tables, promote_options="permissive")["column"].combine_chunks()
    except pa.ArrowInvalid, pa.ArrowTypeError:
        kinds = " and ".join(sorted({str(part.type).removeprefix("large_") for part in parts}))
        raise TypeError(f"column {name!r} mixes types ({kinds}); convert it to one type") from None


def numbered(column: Any, name: Any) -> tuple[np.ndarray, Any]:
    """Return a number for each cell, in order of first appearance, and the Arrow array of the distinct values."""
    if pa.types.is_nested(column.type):
        raise TypeError(f"column {name!r} holds {column.type}; expected one id in each row")
    if isinstance(column, pa.ExtensionArray):  # such as UUIDs
        numbers, values = numbered(column.storage, name)
        return numbers, column.type.wrap_array(values)
    encoded = column.dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary
