"""Opens downloaded files. The catalogue leaves that to a script for each, so their contents decide here."""

import csv
import io
import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

from .._formats.saveload import SaveLoad
from .._support.files import peeking, read_lines, reading
from .._support.signatures import identify
from ..corpora.readers import Text8Corpus
from ..models import KeyedVectors
from ..models.fasttext import load_facebook_vectors
from ._transfer import Entry

_LONGEST_FIELD = (1 << 31) - 1


def open_model(path: str) -> Any:
    """Load vectors or a saved model."""
    with peeking(path) as (start, _):
        found = identify(start)
    match found and found.name:
        case "native" | "pickle":
            return SaveLoad.load(path)
        case "fasttext":
            return load_facebook_vectors(path)
        case name:
            return KeyedVectors.load_word2vec_format(path, binary=name == "word2vec binary")


def open_corpus(path: str, entry: Entry) -> Any:
    """Open a corpus in the form that its entry describes."""
    if entry.get("record_format") != "dict":
        return Text8Corpus(path)
    if entry.get("num_records") == -1:  # not a run of records, but one object that holds a data set's splits
        with reading(path) as file:
            return json.load(file)
    return Records(path, list(entry.get("fields", ())))


class Records:
    """The dicts in a file of JSON lines, or in a table whose header names `fields`."""

    def __init__(self, fname: str, fields: list[str]) -> None:
        self.fname, self.fields = fname, fields

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Read the file from its start."""
        with peeking(self.fname) as (start, _):
            is_json = start.decode("utf-8-sig", "ignore").lstrip().startswith("{")
        return self._json_lines() if is_json else self._table_rows()

    def _json_lines(self) -> Iterator[dict[str, Any]]:
        for number, line in enumerate(read_lines(self.fname), 1):
            if line.strip():
                try:
                    yield json.loads(line)
                except json.JSONDecodeError as error:
                    raise ValueError(f"{self.fname}, line {number}: not JSON ({error.msg})") from None

    def _table_rows(self) -> Iterator[dict[str, Any]]:
        csv.field_size_limit(_LONGEST_FIELD)  # whole articles are fields, and the limit is not a reader's own
        with reading(self.fname) as file, io.TextIOWrapper(file, "utf-8-sig", newline="") as text:
            header = text.readline()
            rows = csv.DictReader(chain([header], text), delimiter="\t" if "\t" in header else ",")
            if not (self.fields and set(self.fields) <= set(rows.fieldnames or ())):
                raise ValueError(
                    f"{self.fname} is neither JSON lines nor a table with the fields that the catalogue lists; "
                    "get its path with return_path=True, and read it as its entry describes"
                )
            yield from rows
