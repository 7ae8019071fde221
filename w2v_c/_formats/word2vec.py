"""The text and binary vector files of the C tool."""

import codecs
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from .._kernels.floats import format_rows, parse_binary_rows, parse_text_rows
from .._support.files import (
    BLOCK_SIZE,
    is_plain_file,
    local_path,
    located,
    name_of,
    naming_other_formats,
    read_bytes,
    read_lines,
    read_text,
    reading,
    replacing,
)
from .._support.limits import MAX_TOKEN_LENGTH, MAX_VECTOR_SIZE
from .._support.signatures import (
    CONTROL,
    FIELD,
    HEADER,
    WrongFormatError,
    has_empty_key,
    identify,
    starts_with_text_row,
    trailing_numbers,
)
from .._support.streams import is_text_file
from .._support.threads import ordered_map, slices, usable_cores

_LONGEST_LINE = MAX_TOKEN_LENGTH + 32 * MAX_VECTOR_SIZE
_TITLE_LINES = 5
_UNCOUNTED_KEY = "<unk>"  # GloVe writes this row last, and leaves it out of the header's count
_COUNT_DIGITS = 18  # so that a count fits 64 bits


class _Rows:
    """Keys and vectors, growing with what has been read and never with what a header claims."""

    def __init__(self, size: int, dtype: Any, expected: float, file_size: int) -> None:
        self.keys: list[str] = []
        self.expected = expected
        self.vectors = np.empty((int(min(expected, file_size // (2 * size + 1))), size), dtype)

    def add(self, keys: list[str], rows: np.ndarray) -> None:
        start = len(self.keys)
        self.keys += keys
        if len(self.keys) > len(self.vectors):
            capacity = max(len(self.keys), int(min(self.expected, 1.5 * len(self.keys))))
            self.vectors.resize((capacity, rows.shape[1]), refcheck=False)
        self.vectors[start : len(self.keys)] = rows

    def finish(self) -> tuple[list[str], np.ndarray]:
        self.vectors.resize((len(self.keys), self.vectors.shape[1]), refcheck=False)
        return self.keys, self.vectors


@dataclass
class Reader:
    """Reads one file. The fields are the arguments of `KeyedVectors.load_word2vec_format`."""

    source: Any
    binary: bool = False
    encoding: str = "utf-8"
    errors: str = "strict"
    limit: int | None = None
    dtype: Any = np.float32
    no_header: bool = False

    def read(self) -> tuple[list[str], np.ndarray]:
        """Return every row's key and vector, repeated keys included."""
        self.name = name_of(self.source)
        if self.binary and self.no_header:
            raise NotImplementedError("no_header=True is for the text format; a binary file needs its header")
        with naming_other_formats(self.source, "word2vec", "word2vec binary"), closing(self._blocks()) as blocks:
            return self._read_binary(blocks) if self.binary else self._read_text(self._whole_lines(blocks))

    def _blocks(self) -> Any:
        is_wide = codecs.lookup(self.encoding).name.startswith(("utf-16", "utf-32"))
        if not self.binary and (is_wide or is_text_file(self.source)):
            text, self.encoding = read_text(self.source, self.encoding), "utf-8"
            yield from (block.encode(errors="surrogateescape") for block in text)
            return
        with reading(self.source, binary=True) as file:
            yield read_bytes(file, self.name).removeprefix(codecs.BOM_UTF8)
            yield from iter(lambda: read_bytes(file, self.name), b"")

    def _whole_lines(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        held = b""
        for block in blocks:
            if b"\n" not in block:
                block = block.replace(b"\r", b"\n")
            cut = block.rfind(b"\n") + 1
            if cut:
                yield b"".join([held, memoryview(block)[:cut]])
                held = b""
            held += block[cut:]
            if len(held) > _LONGEST_LINE:
                raise ValueError(f"{self.name} has a line past the limit of {_LONGEST_LINE:,} bytes")
        yield held + b"\n"

    def _start(self, count: int | None, size: int, line: int) -> _Rows:
        if not 1 <= size <= MAX_VECTOR_SIZE:
            raise ValueError(f"{self.name}, line {line}: a vector size of {size} is outside 1 to {MAX_VECTOR_SIZE:,}")
        file_size = os.path.getsize(local_path(self.source)) if is_plain_file(self.source) else 0
        spare = 0 if self.binary else 1  # for the uncounted key
        expected = min(math.inf if count is None else count + spare, self.limit or math.inf)
        return _Rows(size, self.dtype, expected, 0 if count is None else file_size)

    def _check_count(self, count: int | None, found: int, has_more: bool) -> None:
        if count is None or (found == self.limit and 0 < found <= count):  # no header, or `limit` ended the read
            return
        if has_more:
            raise ValueError(
                f"{self.name}: the header says {count} rows, but the file has more (limit= reads a prefix)"
            )
        if found < count:
            raise EOFError(f"{self.name}: the header says {count} rows, but the file ends after {found}")

    def _decode(self, keys: list[bytes], unit: str, numbers: Iterable[int]) -> list[str]:
        try:
            return [key.decode(self.encoding, self.errors) for key in keys]
        except UnicodeDecodeError as error:
            number = next(n for key, n in zip(keys, numbers, strict=False) if key.endswith(error.object))
            advice = "pass the file's encoding=, or unicode_errors='replace' for words cut in mid-character"
            raise located(error, f"{self.name}, {unit} {number}", advice) from None

    def _check_finite(self, rows: np.ndarray, unit: str, numbers: Any) -> np.ndarray:
        with np.errstate(over="ignore"):
            rows = rows.astype(self.dtype, copy=False)
        if not np.isfinite(rows).all():
            number = numbers[np.flatnonzero(~np.isfinite(rows).all(axis=1))[0]]
            raise ValueError(f"{self.name}, {unit} {number}: a number is NaN, infinite or too large for {rows.dtype}")
        return rows

    # The text format

    def _find_header(self, text: bytes) -> tuple[int | None, int, int]:
        """Return the row count if there is one, the vector size, and how many lines come before the rows."""
        lines = [(n, line) for n, line in enumerate(text.split(b"\n", 200)[:200], 1) if line.strip()]
        if not lines:
            raise EOFError(f"{self.name} is empty")
        for place, (number, line) in enumerate([] if self.no_header else lines[:_TITLE_LINES]):
            if header := HEADER.fullmatch(line):
                count, size = map(int, header.groups())
                rows_follow = any(len(row.split()) > size > 1 for _, row in lines[place + 1 : place + 2])
                if place == 0 or (rows_follow and trailing_numbers(lines[0][1].split()) < size):
                    return count, size, number
        size = trailing_numbers(FIELD.findall(lines[0][1]))
        if has_empty_key(lines[0][1], size + 1):
            following = [trailing_numbers(FIELD.findall(row)) for _, row in lines[1:2]]
            if following != [size]:  # so its first number is no key
                size += 1
        if not size:
            advice = "neither a header nor a key and its numbers" + self._advice(text[:4096])
            raise ValueError(f"{self.name}, line {lines[0][0]}: {lines[0][1][:40]!r} is {advice}")
        return None, size, 0

    def _advice(self, sample: bytes) -> str:
        if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return "; the file looks like UTF-16, so pass encoding='utf-16'"
        if CONTROL.search(sample) or "\ufffd" in sample.partition(b" ")[2].decode(errors="replace"):
            return "; the file does not look like text, so try binary=True"
        return ""

    def _parse_odd_line(self, line: bytes, number: int, size: int) -> tuple[bytes, list[float]]:
        """Parse a line that the compiled parser left: a key with spaces, an unusual number, or a mistake."""
        if has_empty_key(line, size):
            return b"", [float(field) for field in FIELD.findall(line)]
        matches = list(FIELD.finditer(line))
        fields = [match[0] for match in matches]
        found = trailing_numbers(fields)
        if found < size or (found > size and found == len(fields) - 1):
            key = fields[0][:40].decode(errors="replace")
            problem = f"expected {size} numbers after {key!r}, found {found}"
            if found < len(fields) - 1:
                problem = f"expected {size} numbers after {key!r}, but {fields[-found - 1][:20]!r} is not one"
            raise ValueError(f"{self.name}, line {number}: {problem}{self._advice(line)}")
        return line[matches[0].start() : matches[-size - 1].end()], [float(field) for field in fields[-size:]]

    def _read_text(self, blocks: Iterator[bytes]) -> tuple[list[str], np.ndarray]:
        first = next(blocks) + next(blocks, b"")
        count, size, line = self._find_header(first)
        result = self._start(count, size, max(line, 1))
        precision = np.float64 if np.dtype(self.dtype).itemsize > 4 else np.float32

        def parse(text: bytes) -> tuple[bytes, int, np.ndarray, np.ndarray]:
            lines = text.count(b"\n")
            rows = np.empty((min(lines, len(text) // (2 * size) + 1), size), precision)
            return text, lines, rows, parse_text_rows(text, rows)

        has_more = False
        body = chain([first.split(b"\n", line)[-1]], blocks)
        with closing(ordered_map(parse, body, usable_cores())) as parsed:
            for text, lines, rows, table in parsed:
                wanted = int(min(len(table), result.expected - len(result.keys)))
                table, has_more = table[:wanted], wanted < len(table)
                numbers = table[:, 0] + line + 1
                keys = [text[start:end] for start, end in table[:, 1:3].tolist()]
                for odd in np.flatnonzero(table[:, 2] < 0):
                    start, end = text.rfind(b"\n", 0, table[odd, 1]) + 1, table[odd, 3]
                    keys[odd], values = self._parse_odd_line(text[start:end], numbers[odd], size)
                    with np.errstate(over="ignore"):
                        rows[odd] = values
                result.add(self._decode(keys, "line", numbers), self._check_finite(rows[:wanted], "line", numbers))
                line += lines
                if has_more:
                    break
        if len(result.keys) - 1 == count and result.keys[-1] != _UNCOUNTED_KEY:
            has_more = True
        self._check_count(count, len(result.keys), has_more)
        return result.finish()

    # The binary format

    def _read_binary(self, blocks: Iterator[bytes]) -> tuple[list[str], np.ndarray]:
        start = next(blocks)
        first_line, _, data = start.partition(b"\n")
        header = HEADER.fullmatch(first_line)
        if header is None:
            if (found := identify(start)) and found.is_text:
                raise WrongFormatError(self.name, found)
            raise ValueError(f"{self.name}, line 1: binary=True needs a header of two numbers, not {first_line[:40]!r}")
        count, size = map(int, header.groups())
        result = self._start(count, size, 1)
        if starts_with_text_row(data, size):
            raise ValueError(f"{self.name} is in the text format; pass binary=False")
        rows = np.empty((2 * BLOCK_SIZE // (4 * size) + 2, size), np.float32)
        while len(result.keys) < result.expected:
            keys, used = parse_binary_rows(data, rows[: int(min(len(rows), result.expected - len(result.keys)))])
            numbers = range(len(result.keys) + 1, count + 1)
            result.add(self._decode(keys, "row", numbers), self._check_finite(rows[: len(keys)], "row", numbers))
            data = data[used:]
            if len(data) > _LONGEST_LINE:
                raise ValueError(f"{self.name}, row {len(result.keys) + 1}: a key is past the length limit")
            if not keys:
                if (block := next(blocks, None)) is None:
                    break
                data += block
        has_more = len(result.keys) == count and any(block.strip() for block in chain([data], blocks))
        self._check_count(count, len(result.keys), has_more)
        return result.finish()


def encode_keys(keys: Iterable[Any], binary: bool, prefix: str = "") -> list[bytes]:
    """Return the keys as they are written, and refuse any that would not be read back as it is."""
    names = [f"{prefix}{key}".encode() for key in keys]
    joined = b"".join(names)
    if any(blank in joined for blank in (b" ", b"\t", b"\r", b"\n")):
        for name in names:
            fields = FIELD.findall(name)
            if fields == [name] or not name or (binary and b" " not in name and b"\n" not in name):
                continue
            ambiguous = not fields or name != name.strip(b" \t") or trailing_numbers(fields) == len(fields) - 1
            if binary or ambiguous or b"\n" in name or b"\r" in name:
                raise ValueError(
                    f"the key {name.decode()!r} cannot be written in the {'binary' if binary else 'text'} format, "
                    "where white space ends a key; replace it with '_', or use save()"
                )
    return names


def write_vectors(
    target: Any,
    names: Sequence[bytes],
    vectors: np.ndarray,
    order: np.ndarray,
    binary: bool,
    count: int | None,
    append: bool = False,
) -> None:
    """Write the rows of `vectors` in `order` under `names`, after a header if there is a `count`."""

    def format_part(part: slice) -> Any:
        rows = vectors[order[part]]
        rows = rows if rows.dtype.itemsize > 4 and not binary else np.ascontiguousarray(rows, np.float32)
        if not np.isfinite(rows).all():
            name = names[part][int(np.argmin(np.isfinite(rows).all(axis=1)))]
            raise ValueError(f"the vector of {name.decode()!r} holds NaN or infinity; nothing was written")
        if rows.dtype == np.float32:
            return format_rows(list(names[part]), rows, binary)
        lines = zip(names[part], rows.tolist(), strict=True)
        return b"".join(b"%s %s\n" % (name, " ".join(map(repr, row)).encode()) for name, row in lines)

    with replacing(target, append, binary) as file:
        if count is not None:
            file.write(b"%d %d\n" % (count, vectors.shape[1]))
        for data in ordered_map(format_part, slices(len(names), (1 << 18) // vectors.shape[1]), usable_cores()):
            file.write(data)


def read_counts(source: Any, encoding: str = "utf-8", errors: str = "strict") -> dict[str, int]:
    """Read a vocabulary file, which has a key and its count on each line."""
    counts: dict[str, int] = {}
    with naming_other_formats(source):
        for number, line in enumerate(read_lines(source, encoding, errors), 1):
            key, blank, count = line.rpartition(" ")
            if not count.isdecimal():  # a tab, or blanks at the end
                key, blank, count = line.replace("\t", " ").rstrip(" ").rpartition(" ")
                key = line[: len(key)]
            if blank and count.isdecimal() and len(count) <= _COUNT_DIGITS:
                counts.setdefault(key.strip(" \t"), int(count))
            elif line.strip():
                problem = f"expected a key and its count, found {line[:40]!r}"
                raise ValueError(f"{name_of(source)}, line {number}: {problem}")
    return counts


def write_counts(target: Any, names: Sequence[bytes], counts: Iterable[Any], append: bool = False) -> None:
    """Write a key and its count on each line."""
    with replacing(target, append) as file:
        file.writelines(b"%s %s\n" % (name, str(count).encode()) for name, count in zip(names, counts, strict=True))
