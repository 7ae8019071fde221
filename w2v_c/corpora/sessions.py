"""An event log as a corpus: the items of each user or visit, in order."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from datetime import timedelta
from functools import partial, reduce
from itertools import pairwise
from typing import Any, Literal

import numpy as np
lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from .._support.checks import check_choice, check_number
from .._support.keys import as_keys
from ._ids import MISSING_MARKS, is_missing, joined, numbered, typed
from ._numbered import PIECE, NumberedSource
from ._tables import FORMATS, Batch, Column, Decoding, cast, read_columns
from .encoded import SENTENCE_END

_SECONDS = {"ms": 1e-3, "s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hour": 3600}
_SECONDS |= {"d": 86400, "day": 86400, "w": 604800, "week": 604800}
_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


class Sessions(NumberedSource):
    """The sequences of items in an event log, as a corpus that can be read any number of times.

    Needs the ``tables`` extra. The log is read at once, and kept in four bytes for each event.

    Parameters
    ----------
    table : DataFrame, dict, path or list of paths
        A pandas, Polars or Arrow table; a dict of columns; or CSV, TSV, JSONL or Parquet files, or a folder of them.
    by : str or list of str
        The column, or columns, that the events of one session share, such as a user id. For a file with no header,
        give each column as its place from 0.
    item : str
        The column of item ids. They keep their type. Those in CSV and TSV are integers if all are whole numbers.
    order : str, optional
        A column of times or numbers to sort each session by. Without it, and among ties, rows keep their order.
    gap : timedelta, str or float, optional
        Start a new session after a longer pause than this. For times, a duration such as "30min", "2h" or "7d"; for
        numbers, a number in the same unit.
    missing : {"error", "skip"}, default "error"
        What to do with a row that lacks one of these values.
    time_format : str, optional
        How `order` is written, as for `strptime`, if it is text that is neither a number nor ISO 8601.
    encoding : str, default "utf-8"
        Of a text file.
    unicode_errors : str, default "strict"
        What to do with bytes that do not decode, as in `bytes.decode`.
    format : {"csv", "tsv", "jsonl", "parquet"}, optional
        Of a file. By default its name and content tell.

    Examples
    --------
    >>> log = {"user": ["ann", "bob", "ann", "ann"], "product": [7, 8, 9, 8], "minute": [5, 1, 2, 90]}
    >>> list(Sessions(log, by="user", item="product", order="minute", gap=30))
    [[9, 7], [8], [8]]
    """

    def __init__(
        self,
        table: Any,
        by: Column | Sequence[Column],
        item: Column,
        order: Column | None = None,
        *,
        gap: timedelta | np.timedelta64 | str | float | None = None,
        missing: Literal["error", "skip"] = "error",
        time_format: str | None = None,
        encoding: str = "utf-8",
        unicode_errors: str = "strict",
        format: str | None = None,
    ) -> None:
        check_choice("missing", missing, ("error", "skip"))
        check_choice("format", format, (None, *FORMATS))
        if order is None and (gap is not None or time_format is not None):
            raise ValueError("gap= and time_format= need order=, the column of times")
        owners = [by] if isinstance(by, str | int) else list(by)
        if not owners:
            raise ValueError("by= names no column")
        pause = None if gap is None else _checked_gap(gap)
        wanted = [item, *owners, *([] if order is None else [order])]
        parts: list[list[Any]] = [[] for _ in wanted]
        is_text = True
        for batch in read_columns(table, wanted, Decoding(encoding, unicode_errors, format)):
            batch = _complete_rows(batch.without_empty_rows(), missing)
            if len(batch.columns[0]):
                is_text &= batch.is_text
                if order is not None:
                    batch.columns[-1] = _sortable(batch, time_format)
                for part, column in zip(parts, batch.columns, strict=True):
                    part.append(column)
        if not parts[0]:
            raise ValueError("the table has no events: no row has all of " + ", ".join(map(repr, wanted)))
        columns = (joined(parts.pop(0), name) for name in wanted)
        items, keys = numbered(next(columns), item)
        keys, items = typed(keys.to_pylist(), items) if is_text else (as_keys(keys), items)
        groups = reduce(_paired, (numbered(next(columns), name)[0] for name in owners))
        rows, self._offsets = _sessions(groups, next(columns, None), pause, order)
        self._items = items[rows].astype(np.int32, copy=False)
        super().__init__(keys)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __repr__(self) -> str:
        return f"Sessions<{len(self):,} sessions, {len(self._items):,} events>"

    def without_last(self) -> Sessions:
        """Return the sessions less the last item of each, to train on before `evaluate_next_item` asks for those.

        Returns
        -------
        Sessions
            It has none for a session of one item.
        """
        shorter = copy(self)
        shorter._items = np.delete(self._items, self._offsets[1:] - 1)
        shorter._offsets = np.unique(self._offsets - np.arange(len(self._offsets)))
        return shorter

    def pieces(self) -> Iterator[np.ndarray]:
        """Yield the offsets of runs of sessions."""
        cuts = np.unique(np.searchsorted(self._offsets, [*range(0, len(self._items), PIECE), len(self._items)]))
        return (self._offsets[start : stop + 1] for start, stop in pairwise(cuts))

    def _numbers(self, piece: np.ndarray) -> np.ndarray:
        return np.insert(self._items[piece[0] : piece[-1]], piece[1:] - piece[0], SENTENCE_END)


def _checked_gap(gap: Any) -> timedelta | float:
    if isinstance(gap, np.timedelta64):
        gap = gap.astype("timedelta64[us]").item()
    elif isinstance(gap, str):
        found = re.fullmatch(rf"(\d+\.?\d*) *(?:({'|'.join(_SECONDS)})s?)?", gap.strip())
        if not found:
            raise ValueError(f"gap must be a number or a duration such as '90s', '30min', '2h' or '7d', not {gap!r}")
        gap = timedelta(seconds=float(found[1]) * _SECONDS[found[2]]) if found[2] else float(found[1])
    check_number("gap", gap.total_seconds() if isinstance(gap, timedelta) else gap, 0)
    return gap


def _complete_rows(batch: Batch, missing: str) -> Batch:
    masks = [is_missing(column, MISSING_MARKS if batch.is_text else ("",)) for column in batch.columns]
    for name, column, mask in zip(batch.names, batch.columns, masks, strict=True):
        if mask.true_count and missing == "error":
            row = pc.index(mask, True).as_py()
            mark = f" ({column[row].as_py()!r})" if batch.is_text and column[row].as_py() else ""
            raise ValueError(
                f"{batch.where(row)}: column {name!r} has a missing value{mark}; "
                "pass missing='skip' to leave out such rows"
            )
    return batch.keeping(pc.invert(reduce(pc.or_, masks)))


def _sortable(batch: Batch, time_format: str | None) -> Any:
    """Return the last column as numbers or times. Text is never sorted as text, which would put "10" before "9"."""
    column = batch.columns[-1]
    if pa.types.is_large_string(column.type):
        if time_format is not None:
            return cast(batch, -1, partial(pc.strptime, format=time_format, unit="s"), f"a time as {time_format}")
        advice = "a number, or a time like 2026-03-31 14:05:00, as in every row; for other times, pass time_format="
        is_number = re.fullmatch(r"[-+]?\d*\.?\d+([eE][-+]?\d+)?", column[0].as_py())
        return cast(batch, -1, _as_numbers if is_number else _as_times, advice)
    if time_format is not None:
        raise ValueError(f"time_format= is for text, but column {batch.names[-1]!r} holds {column.type}")
    if pa.types.is_date(column.type):
        return column.cast(pa.timestamp("ms"))
    if pa.types.is_decimal(column.type):
        return column.cast(pa.float64() if column.type.scale else pa.int64())
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_timestamp, pa.types.is_duration, pa.types.is_time)
    if not any(is_kind(column.type) for is_kind in kinds):
        raise TypeError(f"column {batch.names[-1]!r} holds {column.type}; order= needs numbers or times")
    return column


def _as_numbers(column: Any) -> Any:
    try:
        return column.cast(pa.int64())  # a float would round a time in nanoseconds
    except pa.ArrowInvalid:
        return column.cast(pa.float64())


def _as_times(column: Any) -> Any:
    first = column[0].as_py()
    if re.match(r"\d{4}/", first):
        column = pc.replace_substring(column, "/", "-")
    if re.search(r" (UTC|[-+]\d\d:?\d\d)$", first):  # as BigQuery and Git write a zone
        column = pc.replace_substring_regex(pc.replace_substring(column, " UTC", "Z"), r" ([-+])", r"\1")
    has_zone = re.search(r":.*(Z|UTC|[-+][\d:]+)$", first)
    return column.cast(pa.timestamp("ns", "UTC" if has_zone else None))


def _paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return a number for each distinct pair."""
    return numbered(pa.array(first.astype(np.int64) << 32 | second), "by")[0]


def _stable_order(values: np.ndarray) -> np.ndarray:
    """Return a stable argsort. Where each value fits in one integer with its row, sorting those is far quicker."""
    if (values[1:] >= values[:-1]).all():
        return np.arange(len(values))
    row_bits = len(values).bit_length()
    if values.dtype.kind == "i" and (span := int(values.max()) - int(values.min())) < 1 << 63:
        keys = values.astype(np.int64) - values.min()
        step = int(np.gcd.reduce(keys)) if span >> (63 - row_bits) else 1  # such as whole seconds, in nanoseconds
        if not span // step >> (63 - row_bits):
            keys //= step
            keys <<= row_bits
            keys |= np.arange(len(keys))
            keys.sort()
            keys &= (1 << row_bits) - 1
            return keys
    return np.argsort(values, kind="stable")


def _sessions(groups: np.ndarray, times: Any, gap: Any, name: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows in the order of their sessions, and where among them each session starts and the last ends."""
    if times is None:
        rows = _stable_order(groups)
    else:
        unit = getattr(times.type, "unit", None)
        if gap is not None and isinstance(gap, timedelta) != bool(unit):
            kind = "times, so give gap a unit, as in '30min'" if unit else "numbers, so gap must be one in their unit"
            raise ValueError(f"column {name!r} holds {kind}")
        if unit:
            times = times.view(pa.int64() if times.type.bit_width == 64 else pa.int32())
            gap = None if gap is None else gap // timedelta(microseconds=1) * 1000 // _NANOSECONDS[unit]
        times = times.to_numpy()
        rows = _stable_order(times)
        rows = rows[_stable_order(groups[rows])]
    is_start = np.diff(groups[rows]) != 0
    if gap is not None:
        is_start |= np.diff(times[rows].astype(np.float64 if times.dtype.kind == "f" else np.int64, copy=False)) > gap
    return rows, np.concatenate([[0], np.flatnonzero(is_start) + 1, [len(rows)]])
