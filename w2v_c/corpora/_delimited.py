"""The layout of CSV and TSV text: its delimiter, its header, and where its records end."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

DELIMITERS = ",\t;|"
_TITLE_LINES = 30  # that may stand above a header
_LONGEST_RECORD = 1 << 26  # characters; a longer one comes from a quote that was never closed
_QUOTED = r'"(?:[^"]++|"")*+"'


@dataclass
class Header:
    """The first record of a table, which lies `line` lines into the text."""

    names: list[str]
    delimiter: str
    line: int


@dataclass
class Records:
    """Whole records, of which the first is on `line` of the file. Without `has_quoting`, a quote is plain text."""

    text: str
    line: int
    delimiter: str
    has_quoting: bool
    skipped: Sequence[int] = ()  # records that hold only blanks and gave no row

    def line_of(self, row: int) -> int:
        """Return the line on which a row starts. Empty lines are no records."""
        for record in self.skipped:
            row += record <= row
        pattern = _record(self.delimiter, strict=False) if self.has_quoting else r".*\n"
        records = (found for found in re.finditer(pattern, self.text) if found[0] != "\n")
        return self.line + self.text.count("\n", 0, next(islice(records, row, None)).start())


def folded(name: object) -> str:
    """Return a column's name without what differs between two typings of it."""
    return " ".join(str(name).split()).casefold()


def with_plain_newlines(blocks: Iterable[str]) -> Iterator[str]:
    """Yield text in blocks of whole lines, each of which ends in LF."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    held: list[str] = []
    for block in blocks:
        lines, newline, rest = newlines.decode(block).rpartition("\n")
        if newline:
            yield "".join([*held, lines, newline])
            held.clear()
        held.append(rest)
    if last := "".join(held) + newlines.decode("", final=True):
        yield last.removesuffix("\n") + "\n"


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    except csv.Error:  # a cell is longer than that module's limit
        return line.split(delimiter)


def find_header(
    text: str, usual_delimiter: str, names: Sequence[str] = (), may_have_title: bool = True
) -> Header | None:
    """Return the first line that has all of `names` or, failing that, the first that has several cells."""
    lines = text.split("\n", _TITLE_LINES)[:_TITLE_LINES]
    headers = [
        [Header(_cells(line, delimiter), delimiter, number) for delimiter in usual_delimiter + DELIMITERS]
        for number, line in enumerate(lines)
        if line.strip(DELIMITERS + " ") and not re.fullmatch(r'"?sep=."?', line)  # Excel's hint
    ]
    if not may_have_title and headers:  # no line may be passed over, but for a comment
        first = next((readings for readings in headers if not lines[readings[0].line].startswith("# ")), headers[0])
        return next((header for header in first if len(header.names) > 1), first[0])
    wanted = set(map(folded, names))
    for readings in headers if wanted else ():
        if fitting := [header for header in readings if wanted <= set(map(folded, header.names))]:
            return max(fitting, key=lambda header: len(header.names))
    for readings in headers:
        if split := [header for header in readings if sum(map(bool, header.names)) > 1]:
            return split[0]
    return headers[0][0] if headers else None


def looks_delimited(text: str) -> str:
    """Return the delimiter if `text` plainly starts with a header and rows, and "" if it may be running text."""
    first, _, rest = text.lstrip().partition("\n")
    for delimiter in ",\t;":
        names = _cells(first, delimiter)
        are_names = all(re.fullmatch(r"[^\W\d][\w.-]*( \w+)?", name) for name in names[not names or not names[0] :])
        if len(names) < 2 or not are_names or delimiter + " " in first:
            continue
        try:
            rows = list(islice(filter(None, csv.reader(io.StringIO(rest), delimiter=delimiter)), 50))
        except csv.Error:
            continue
        rows = rows[:-1] if len(rows) > 2 else rows  # the text may end inside the last
        # Tabs alone may simply stand between the tokens of a corpus.
        has_cells = delimiter != "\t" or any(" " in cell for row in rows for cell in row)
        if len(rows) > 1 and has_cells and all(len(row) == len(names) for row in rows):
            return delimiter
    return ""


def _field(delimiter: str, strict: bool) -> str:
    end = re.escape(delimiter) + r"\n"
    plain = rf'[^"{end}]*+' if strict else rf'(?!")[^{end}]*+'
    return rf"(?:{_QUOTED} *+|{plain})"


def _record(delimiter: str, strict: bool) -> str:
    """Return the pattern of a record. If `strict`, a field that holds a quote must itself be quoted."""
    field = _field(delimiter, strict)
    return rf'(?:[^"\n]*+\n|{field}(?:{re.escape(delimiter)}{field})*+\n)'


def whole_records(blocks: Iterable[str], delimiter: str, name: str, line: int) -> Iterator[Records]:
    """Regroup blocks of lines so that none ends inside a quoted field.

    Some programs quote the fields of a TSV file as in CSV, and others never do. It is of the second kind from
    the first block that breaks the rules of quoting.
    """
    is_tsv, has_quoting, held = delimiter == "\t", True, ""
    field = _field(delimiter, is_tsv)
    complete = re.compile(rf"{_record(delimiter, is_tsv)}*+")
    unfinished = re.compile(rf'(?:{field}{re.escape(delimiter)})*+"(?:[^"]++|"")*+')
    for block in chain(blocks, [""]):
        text, held = held + block, ""
        if has_quoting and '"' in text and (found := complete.match(text)) and found.end() < len(text):
            if block and len(text) - found.end() < _LONGEST_RECORD and unfinished.fullmatch(text, found.end()):
                text, held = text[: found.end()], text[found.end() :]
            elif is_tsv:
                has_quoting = False
            else:
                raise ValueError(
                    f"{name}, line {line + text.count('\n', 0, found.end())}: a quoted field is not closed where it "
                    'ends; write a quote inside it as ""'
                )
        if text:
            yield Records(text, line, delimiter, has_quoting)
            line += text.count("\n")
