"""The text in the columns of a table, and the guard that keeps a table from being read as plain text."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from .._support import files
from .._support.locations import name_of
from ._tables import Batch, Column, Decoding, cast, format_of, listed, open_table, read_columns
from .sources import TextSource, split_lines

_TABLE_NAMES = {"csv": "CSV", "tsv": "TSV", "jsonl": "JSON", "parquet": "Parquet"}


def table_format(source: Any, start: bytes, decoding: Decoding) -> str | None:
    """Return the kind of table in a file that starts with these bytes, or None for anything else."""
    if decoding.format == "text" or not start.strip():
        return None
    return decoding.format or format_of(source, start, decoding.encoding)


def refuse_table(source: Any, start: bytes, decoding: Decoding) -> None:
    """Raise if a file that `files.peeking` gave is a table, and name its columns."""
    if kind := table_format(source, start, decoding):
        try:
            names = open_table(source, start, replace(decoding, format=kind)).names()
        except ValueError as error:
            raise ValueError(f"{error}; if it is plain text, pass --format text") from None
        others = {"parquet": "", "jsonl": ", or pass --format text"}.get(
            kind, " (by number from 1 if there is no header), or pass --format text"
        )
        raise ValueError(
            f"{name_of(source)} is a {_TABLE_NAMES[kind]} table with the columns {listed(names)}; "
            f"name the one that holds the text with --column{others}"
        )


def _texts(batch: Batch, place: int) -> list[str]:
    column = batch.columns[place]
    if pa.types.is_list(column.type) or pa.types.is_large_list(column.type) or pa.types.is_fixed_size_list(column.type):
        kind = column.type.value_type
        if not (pa.types.is_nested(kind) or pa.types.is_floating(kind)):
            rows = column.cast(pa.large_list(pa.large_string())).to_pylist()
            return [" ".join("_".join(token.split()) for token in row or () if token) for row in rows]
    if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):  # as older Parquet writers store text
        column = cast(batch, place, lambda cells: cells.cast(pa.large_string()), "text in UTF-8")
    if column.null_count == len(column):
        return [""] * len(column)
    if not pa.types.is_large_string(column.type):
        where = batch.where(pc.index(pc.is_valid(column), True).as_py())
        raise TypeError(f"{where}: column {batch.names[place]!r} holds {column.type}, not text or lists of tokens")
    return column.fill_null("").to_pylist()


def texts_of(batch: Batch) -> list[str]:
    """Return the text of each row: its cells with spaces between them. A missing value is no text."""
    columns = [_texts(batch, place) for place in range(len(batch.columns))]
    return columns[0] if len(columns) == 1 else list(map(" ".join, zip(*columns, strict=True)))


class ColumnSource(TextSource):
    """Tables with a sentence in each row of `columns` or, with no columns, files that must be plain text."""

    def __init__(self, texts: Sequence[Any], columns: Sequence[Column], decoding: Decoding, prepare: Any) -> None:
        super().__init__(texts, decoding.encoding, prepare=prepare, errors=decoding.errors)
        self.columns, self.decoding = columns, decoding

    def _plain_files(self) -> Iterator[TextSource]:
        for file in self.files:
            with files.peeking(file) as (start, source):
                refuse_table(source, start, self.decoding)
                plain = copy(self)
                plain.files = [source]
                yield plain

    def pieces(self) -> Iterator[Any]:
        """Yield UTF-8 with a row on each line."""
        if not self.columns:
            for plain in self._plain_files():
                yield from TextSource.pieces(plain)
            return
        for batch in read_columns(self.files, self.columns, self.decoding):
            lines = (text.replace("\n", " ").replace("\r", " ").replace("\0", " ") + "\n" for text in texts_of(batch))
            yield "".join(lines).encode()

    def sentences(self) -> Iterator[list[str]]:
        """Yield the tokens of each row or line that has any."""
        if not self.columns:
            for plain in self._plain_files():
                yield from TextSource.sentences(plain)
            return
        for piece in self.pieces():
            text = piece if self.prepare is None else self.prepare(piece)
            yield from split_lines(text.decode().split("\n"), None)
