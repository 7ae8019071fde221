"""Reads chosen columns of a table as Arrow arrays, a batch at a time: from a file, a data frame or a dict."""

import json
import os
import re
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import chain
from typing import Any

lazy import narwhals as nw
lazy import pyarrow as pa
lazy import pyarrow.compute as pc
lazy from pyarrow import csv, parquet

from .._support import files
from .._support.checks import import_extra
from .._support.locations import compression_of, is_path, local_path, name_of
from .._support.signatures import WrongFormatError, identify
from ._delimited import Header, Records, find_header, folded, looks_delimited, whole_records, with_plain_newlines

type Column = str | int  # a name, or a place from 0 in a table that has no header

FORMATS = ("csv", "tsv", "jsonl", "parquet")
_SUFFIXES = {"csv": "csv", "tsv": "tsv", "tab": "tsv", "jsonl": "jsonl", "ndjson": "jsonl", "json": "jsonl"}
_PARQUET_ROWS = 1 << 14
_NAMES_LISTED = 30
_SHORT = reprlib.Repr(maxstring=60)


@dataclass(frozen=True)
class Decoding:
    """How to read a file. `format` is "csv", "tsv", "jsonl" or "parquet"; by default the file tells."""

    encoding: str = "utf-8"
    errors: str = "strict"
    format: str | None = None


@dataclass
class Batch:
    """Some rows of the chosen columns."""

    columns: list[Any]
    names: Sequence[Any]
    where: Callable[[int], str]  # a row's place, for a message
    is_text: bool = False  # every cell is a string, whatever it stands for

    def keeping(self, mask: Any) -> Batch:
        """Return the rows for which the Arrow array `mask` is true."""
        if not mask.false_count:
            return self
        columns = [column.filter(mask) for column in self.columns]
        return Batch(columns, self.names, lambda row: self.where(pc.indices_nonzero(mask)[row].as_py()), self.is_text)

    def without_rows_of(self, cells: Sequence[Any]) -> Batch:
        """Return the rows of a batch of text that differ from `cells`."""
        return self.keeping(reduce(pc.or_, map(pc.not_equal, self.columns, cells, strict=True)))

    def without_empty_rows(self) -> Batch:
        """Return the batch less the rows of bare delimiters that spreadsheets write."""
        return self.without_rows_of([""] * len(self.columns)) if self.is_text else self


def is_file(source: Any) -> bool:
    """Return whether `source` is a path or an open file."""
    return is_path(source) or hasattr(type(source), "read")


def format_of(source: Any, start: bytes, encoding: str = "utf-8") -> str | None:
    """Return the kind of table in a file that starts with these bytes, or None if it seems to be none."""
    if found := identify(start):
        if found.name == "parquet":
            return "parquet"
        if not found.is_text:
            return None
    text = start.decode(encoding, "ignore").removeprefix("\ufeff").replace("\r\n", "\n")
    if re.match(r'\s*(\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:', text):
        return "jsonl"
    name = re.sub(r"^(https?://[^?#]*).*", r"\1", name_of(source)).lower()
    suffix = os.path.splitext(name.removesuffix(compression_of(os.path.basename(name))))[1][1:]
    if suffix == "parquet":
        return suffix
    return _SUFFIXES.get(suffix) or {"": None, "\t": "tsv"}.get(looks_delimited(text), "csv")


def listed(names: Iterable[Any]) -> str:
    """Return the names of columns for a message."""
    shown = [_SHORT.repr(name) for name in names]
    return ", ".join(shown[:_NAMES_LISTED]) + ", ..." * (len(shown) > _NAMES_LISTED)


def places_of(wanted: Sequence[Column], names: Sequence[Any], table_name: str) -> list[int]:
    """Return where each column is. Letter case and spacing count only where they tell two names apart."""
    places = []
    for column in wanted:
        found = [place for place, name in enumerate(names) if name == column]
        if not found and isinstance(column, int):
            found = [column] if 0 <= column < len(names) else []
        elif not found:
            found = [place for place, name in enumerate(names) if folded(name) == folded(column)]
        if len(found) > 1:
            raise ValueError(f"{table_name} has {len(found)} columns named {column!r}; rename all but one")
        if not found:
            lack = f"only {len(names)} columns" if isinstance(column, int) else f"no column {column!r}; its columns are"
            raise ValueError(f"{table_name} has {lack}: {listed(names)}")
        places += found
    return places


def _plain(column: Any) -> Any:
    """Return one array, of a type that every Arrow function takes."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(pa.dictionary(column.type.index_type, _plain_type(column.type.value_type)))
        column = column.cast(column.type.value_type)
    column = column.cast(_plain_type(column.type))
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def _plain_type(kind: Any) -> Any:
    if pa.types.is_string(kind) or pa.types.is_string_view(kind):
        return pa.large_string()
    return pa.large_binary() if pa.types.is_binary_view(kind) else kind


def _as_array(values: Any, name: Any, where: Callable[[int], str]) -> Any:
    """Return a column in Arrow's form. The error for mixed types names the first row that differs."""
    try:
        return _plain(values.to_arrow() if hasattr(values, "to_arrow") else pa.array(values, from_pandas=True))
    except UnicodeEncodeError as error:
        row = next(
            (row for row, cell in enumerate(values) if error.object in (cell if type(cell) is list else [cell])), 0
        )
        raise ValueError(
            f"{where(row)}: column {name!r} has half of a surrogate pair; skip those with unicode_errors='ignore'"
        ) from None
    except (pa.ArrowException, OverflowError) as error:
        cells = [(row, cell) for row, cell in enumerate(values) if not (cell is None or isinstance(cell, float))]
        for row, cell in cells:
            if type(cell) is not type(cells[0][1]):
                raise TypeError(
                    f"{where(row)}: column {name!r} mixes types, with {cell!r:.40} after {cells[0][1]!r:.40}; "
                    "convert it to one type"
                ) from None
        raise TypeError(f"{where(0)} or later: column {name!r} has values of no one type: {error}") from None


class Table:
    """A table that is open for one reading."""

    name = "the table"

    def names(self) -> list[Any]:
        """Return the names of the columns or, if there is no header, the first row."""
        raise NotImplementedError

    def batches(self, wanted: Sequence[Column]) -> Iterator[Batch]:
        """Yield the `wanted` columns."""
        raise NotImplementedError


class Frame(Table):
    """A dict of columns, or any data frame that Narwhals takes."""

    def __init__(self, table: Any) -> None:
        import_extra("pyarrow", "tables")
        import_extra("narwhals", "tables")
        if isinstance(table, pa.RecordBatch):
            table = pa.Table.from_batches([table])
        self.frame: Any = table if isinstance(table, Mapping) else nw.from_native(table, pass_through=True)
        if not isinstance(self.frame, Mapping | nw.DataFrame | nw.LazyFrame):
            raise TypeError(
                f"expected a pandas, Polars or Arrow table, a dict of columns or a path, not {type(table).__name__}"
            )

    def names(self) -> list[Any]:
        """Return the names of the columns."""
        if isinstance(self.frame, nw.LazyFrame):
            return self.frame.collect_schema().names()
        return list(self.frame if isinstance(self.frame, Mapping) else self.frame.columns)

    def batches(self, wanted: Sequence[Column]) -> Iterator[Batch]:
        """Yield the `wanted` columns, whole."""
        frame, names, where = self.frame, self.names(), "row {}".format
        names = [names[place] for place in places_of(wanted, names, self.name)]
        if isinstance(frame, nw.LazyFrame):
            frame = frame.select(list(dict.fromkeys(names))).collect()
        get = frame.__getitem__ if isinstance(frame, Mapping) else frame.get_column
        columns = [_as_array(get(name), name, where) for name in names]
        if len(set(map(len, columns))) > 1:
            raise ValueError(f"the columns {listed(names)} differ in length: {listed(map(len, columns))}")
        yield Batch(columns, names, where)


class _Parquet(Table):
    def __init__(self, source: Any) -> None:
        import_extra("pyarrow", "tables")
        self.name = name_of(source)
        if files.is_plain_file(source):
            source = local_path(source)
        else:  # the table of contents is at the end
            with files.reading(source, binary=True) as file:
                source = pa.BufferReader(files.read_bytes(file, self.name, -1))
        try:
            self.file = parquet.ParquetFile(source, pre_buffer=False, buffer_size=files.BLOCK_SIZE)
        except pa.ArrowInvalid as error:
            raise ValueError(f"{self.name} is not a whole Parquet file: {error}") from None

    def names(self) -> list[Any]:
        return self.file.schema_arrow.names

    def batches(self, wanted: Sequence[Column]) -> Iterator[Batch]:
        names, first = [self.names()[place] for place in places_of(wanted, self.names(), self.name)], 1
        with self.file:
            for batch in self.file.iter_batches(_PARQUET_ROWS, columns=list(dict.fromkeys(names))):
                yield Batch([_plain(batch[name]) for name in names], names, partial(self._where, first))
                first += len(batch)

    def _where(self, first: int, row: int) -> str:
        return f"{self.name}, row {first + row}"


class Delimited(Table):
    """CSV or TSV. If any of the wanted columns is a name, the file has a header, which a title may precede."""

    def __init__(self, blocks: Iterator[str], name: str, usual_delimiter: str) -> None:
        self.name, self.usual_delimiter = name, usual_delimiter
        self.start, self.blocks = next(blocks, ""), blocks

    def _header(self, wanted: Sequence[Column] = ()) -> Header | None:
        names = [name for name in wanted if isinstance(name, str)]
        return find_header(self.start, self.usual_delimiter, names, may_have_title=bool(names or not wanted))

    def names(self) -> list[Any]:
        """Return the cells of the first row."""
        return header.names if (header := self._header()) else []

    def batches(self, wanted: Sequence[Column]) -> Iterator[Batch]:
        """Yield the `wanted` columns as strings."""
        import_extra("pyarrow", "tables")
        if (header := self._header(wanted)) is None:
            return
        places = places_of(wanted, header.names, self.name)
        has_header = any(isinstance(column, str) for column in wanted)
        names = [header.names[place] if has_header else place + 1 for place in places]
        skipped = header.line + has_header
        blocks = filter(None, chain(self.start.split("\n", skipped)[-1:], self.blocks))
        for records in whole_records(blocks, header.delimiter, self.name, skipped + 1):
            if not records.text.strip():
                continue
            batch = Batch(self._parse(records, len(header.names), places), names, partial(self._where, records), True)
            # Files joined with `cat` repeat their header.
            yield batch.without_rows_of(names) if has_header and len(names) > 1 else batch

    def _where(self, records: Records, row: int) -> str:
        return f"{self.name}, line {records.line_of(row)}"

    def _parse(self, records: Records, width: int, places: list[int]) -> list[Any]:
        ragged = []

        def note(row: Any) -> str:
            ragged.append(row)
            return "error" if row.text.strip(records.delimiter + " \t") else "skip"

        data, chosen = records.text.encode(), list(dict.fromkeys(map(str, places)))
        quote = '"' if records.has_quoting else False
        try:
            table = csv.read_csv(
                pa.BufferReader(data),
                csv.ReadOptions(column_names=list(map(str, range(width))), use_threads=False, block_size=len(data) + 1),
                csv.ParseOptions(
                    delimiter=records.delimiter, quote_char=quote, newlines_in_values=True, invalid_row_handler=note
                ),
                csv.ConvertOptions(include_columns=chosen, column_types=dict.fromkeys(chosen, pa.large_string())),
            )
        except pa.ArrowInvalid as error:
            if not ragged:
                raise ValueError(f"{self.name}, line {records.line} or later: {error}") from None
            row = ragged[-1]
            raise ValueError(
                f"{self._where(records, row.number - 1)}: expected {width} fields with {records.delimiter!r} between "
                f"them, found {row.actual_columns}: {row.text!r:.60}"
            ) from None
        records.skipped = [row.number - 1 for row in ragged]
        return [pc.utf8_trim_whitespace(table[str(place)].combine_chunks()) for place in places]


class _JsonLines(Table):
    """An object on each line, or one array of objects. A field that an object lacks is a missing value."""

    def __init__(self, blocks: Iterator[str], name: str, errors: str) -> None:
        self.name, self.errors = name, errors
        self.groups = self._groups(blocks)
        self.first = next(self.groups, ([], str))

    def _groups(self, blocks: Iterator[str]) -> Iterator[tuple[list[dict[str, Any]], Callable[[int], str]]]:
        line = 1
        for block in blocks:
            if line == 1 and re.match(r"\s*\[\s*\{", block):
                objects = self._parse("".join([block, *blocks]), 1)
                places, unit = list(range(1, len(objects) + 1)), "record"
            else:
                lines = {number: text for number, text in enumerate(block.split("\n"), line) if text.strip()}
                objects, places, unit = (
                    [self._parse(text, number) for number, text in lines.items()],
                    list(lines),
                    "line",
                )
            where = partial(self._where, unit, places)
            for row, found in enumerate(objects):
                if type(found) is not dict:
                    raise ValueError(f"{where(row)}: expected a JSON object, found {found!r:.60}")
            if objects:
                yield objects, where
            line += block.count("\n")

    def _where(self, unit: str, places: list[int], row: int) -> str:
        return f"{self.name}, {unit} {places[row]}"

    def _parse(self, text: str, line: int) -> Any:
        try:
            parsed = json.loads(text)
        except json.JSONDecodeError as error:
            raise ValueError(
                f"{self.name}, line {line + error.lineno - 1}: expected a JSON object on each line, or one array of "
                f"them; {error.msg}, at character {error.colno}"
            ) from None
        if self.errors != "strict" and "\\ud" in text.lower():  # an escape may be half of a character
            return json.loads(json.dumps(parsed, ensure_ascii=False).encode(errors=self.errors))
        return parsed

    def names(self) -> list[Any]:
        return list(dict.fromkeys(chain.from_iterable(self.first[0])))

    def batches(self, wanted: Sequence[Column]) -> Iterator[Batch]:
        import_extra("pyarrow", "tables")
        if not (names := self.names()):
            return
        names = [names[place] for place in places_of(wanted, names, self.name)]
        for objects, where in chain([self.first], self.groups):
            yield Batch([_as_array([row.get(name) for row in objects], name, where) for name in names], names, where)


def open_table(source: Any, start: bytes, decoding: Decoding) -> Table:
    """Open a file that `files.peeking` gave. One that shows no other format is taken for CSV."""
    kind = decoding.format or format_of(source, start, decoding.encoding)
    if kind == "parquet":
        return _Parquet(source)
    if kind is None and (found := identify(start)):
        raise WrongFormatError(name_of(source), found)
    blocks = with_plain_newlines(files.read_text(source, decoding.encoding, errors=decoding.errors))
    if kind == "jsonl":
        return _JsonLines(blocks, name_of(source), decoding.errors)
    return Delimited(blocks, name_of(source), "\t" if kind == "tsv" else ",")


def read_columns(table: Any, wanted: Sequence[Column], decoding: Decoding) -> Iterator[Batch]:
    """Yield the `wanted` columns of a data frame, a file, a folder or a list of files."""
    sources = table if isinstance(table, list | tuple) else [table]
    if not all(map(is_file, sources)):
        yield from Frame(table).batches(wanted)
        return
    for source in sources:
        for file in files.files_under(source) if is_path(source) else [source]:
            with files.peeking(file) as (start, opened):
                if start:  # Spark leaves an empty _SUCCESS beside its files
                    yield from open_table(opened, start, decoding).batches(wanted)


def cast(batch: Batch, place: int, convert: Callable[[Any], Any], expected: str) -> Any:
    """Return `convert` of a column. If it fails, the error names the first cell that is not as `expected`."""
    column = batch.columns[place]
    try:
        return convert(column)
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        good, bad = 0, len(column)
    while bad - good > 1:
        middle = (good + bad) // 2
        try:
            convert(column[:middle])
            good = middle
        except pa.ArrowInvalid, pa.ArrowNotImplementedError:
            bad = middle
    found = column[good].as_py()
    raise ValueError(f"{batch.where(good)}: column {batch.names[place]!r} has {found!r:.60}; expected {expected}")
