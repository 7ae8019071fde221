"""Index documents for `w2v search`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from itertools import chain, count
from pathlib import Path
from typing import Any

from . import _common
lazy from .._support import files
lazy from .._support.locations import is_remote, local_path
lazy from .._support.signatures import identify
lazy from ..corpora._columns import refuse_table, table_format, texts_of
lazy from ..corpora._tables import read_columns
lazy from ..models import Word2Vec
lazy from ..similarities import DocumentIndex

EXAMPLES = """
  w2v index notes/ --output notes.idx                (a document in each file)
  w2v index abstracts.txt --method lpi -o papers.idx (a document on each line)
  w2v index posts.csv --column title --column body -o posts.idx
  w2v index new-notes/ --output notes.idx --add
"""
_FILES_TRIED = 100  # of an index, to find the folder that its ids start from


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments."""
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help="a folder of text files, or a file with a document in each line or row (- for stdin)",
    )
    parser.add_argument("-o", "--output", required=True, metavar="INDEX")
    parser.add_argument("--method", choices=("tfidf", "lsi", "plsa", "lpi", "desm"), help="(default: lsi)")
    parser.add_argument("--topics", type=int, help="(default: 100; plsa: 64; fewer for a small collection)")
    parser.add_argument("--term-weight", type=float, help="the share of plain term matching in the score, from 0 to 1")
    parser.add_argument("--model", metavar="FILE", help="desm: a model from `w2v train --save-model`")
    parser.add_argument(
        "--add", action="store_true", help="add to the index that is there, replacing files that it has"
    )
    _common.add_table_flags(parser)
    _common.add_encoding_flags(parser)


def _file_of(document: Any) -> str:
    """Return the file in a document's id, which is `file` or `file:line`."""
    file, colon, line = str(document).rpartition(":")
    return file if colon and line.isdecimal() else str(document)


def _resolved(path: Any) -> str:
    return os.path.realpath(local_path(path, archive=False))


def _base_folder(index: Any, output: str, source: str) -> str:
    """Return the folder that an index's ids start from, which is where the command was first run.

    The index has that folder's path from itself and from the root, as it may have moved with its documents
    or without them. For an index that has neither, every likely folder is tried.
    """
    home = Path(_resolved(output)).parent
    likely = [Path.cwd(), home, *home.parents, Path(_resolved(source)), *Path(_resolved(source)).parents]
    folders = [os.path.normpath(home / folder) for folder in getattr(index, "base_folders", likely)]
    names = list(dict.fromkeys(map(_file_of, index.ids)))[:_FILES_TRIED]
    return max(folders, key=lambda folder: sum(os.path.isfile(os.path.join(folder, name)) for name in names))


def _path_from(folder: Any, path: str) -> str:
    """Return `path` from `folder`, unless it is remote or on another drive."""
    if is_remote(local_path(path)):
        return path
    path = os.path.abspath(local_path(path, archive=False))
    return os.path.relpath(path, folder) if Path(path).drive == Path(folder).drive else path


def _is_text(path: str, options: Namespace) -> bool:
    if path.lower().endswith(".zip"):
        return False
    with files.peeking(path) as (start, _):
        if ((found := identify(start)) and not found.is_text) or table_format(path, start, _common.decoding(options)):
            return False
    # UTF-16 is text, and reading it gives an error that names its encoding.
    return start.startswith((b"\xff\xfe", b"\xfe\xff")) or "\0" not in start[:4096].decode(options.encoding, "replace")


def _read_folder(names: dict[str, str], options: Namespace) -> dict[str, str]:
    """Return the text of each file under its name."""
    texts, others = {}, []
    for path, name in names.items():
        if _is_text(path, options):
            texts[name] = "".join(files.read_text(path, options.encoding, errors=options.unicode_errors))
        else:
            others.append(path)
    if others:
        _common.say(f"left out {len(others)} files that are not text, such as {others[0]}; a table needs --column")
    return texts


def _read_lines(source: Any, name: str, options: Namespace) -> dict[str, str]:
    """Return each line or row that is not blank under `name:number`."""
    if options.column:
        batches = read_columns(source, options.column, _common.decoding(options))
        rows = enumerate(chain.from_iterable(map(texts_of, batches)), 1)
        return {f"{name}:{number}": text for number, text in rows if text.strip()}
    with files.peeking(source) as (start, source):
        refuse_table(source, start, _common.decoding(options))
        if found := identify(start):
            raise ValueError(f"{options.source} holds no documents: it is {_common.describe(found)}")
        lines = enumerate(files.read_lines(source, options.encoding, errors=options.unicode_errors), 1)
        return {f"{name}:{number}": line for number, line in lines if line.strip()}


def _read(paths: list[str], folder: str, known: list[Any], options: Namespace) -> tuple[dict[str, str], list[Any]]:
    """Return the documents by their ids, and those of the `known` ids that they replace."""
    if options.source == "-":  # has no name to be known by, so it never replaces anything
        used = set(map(_file_of, known))
        name = next(name for number in count(1) if (name := f"stdin-{number}") not in used)
        return _read_lines(sys.stdin.buffer, name, options), []
    known_names = {_resolved(os.path.join(folder, name)): name for name in set(map(_file_of, known))}
    names = {path: known_names.get(_resolved(path)) or _path_from(folder, path) for path in paths}
    # A file that the index has as one document stays one, even when it is named alone.
    are_documents = not options.column and (
        os.path.isdir(local_path(options.source)) or set(known).issuperset(names.values())
    )
    texts = _read_folder(names, options) if are_documents else {}
    for path in () if are_documents else paths:
        texts |= _read_lines(path, names[path], options)
    read = set(texts if are_documents else names.values())
    return texts, [document for document in known if document in read or _file_of(document) in read]


def run(options: Namespace) -> None:
    """Build the index, or add to it."""
    paths = [] if options.source == "-" else files.files_under(options.source)
    source = sys.stdin.buffer if options.source == "-" else options.source
    _common.check_outputs([options.output], [source, *paths, options.model])
    if options.add:
        if options.method or options.topics or options.model or options.term_weight is not None:
            raise ValueError("--add keeps the method and settings of the index that is there")
        index = _common.open_saved(options.output, DocumentIndex, "an index from `w2v index`")
        folder = _base_folder(index, options.output, options.source)
        texts, replaced = _read(paths, folder, index.ids, options)
        if replaced:
            index.remove(replaced)
            _common.say(f"replaced {len(replaced):,} documents")
        index.add(texts)
    else:
        folder = os.getcwd()
        texts, _ = _read(paths, folder, [], options)
        model = options.model and _common.open_saved(options.model, Word2Vec, "a model from `w2v train --save-model`")
        index = DocumentIndex(texts, options.method or "lsi", None, options.topics, options.term_weight, model)
    index.base_folders = [_path_from(Path(_resolved(options.output)).parent, folder), folder]
    index.save(options.output)
    _common.say(f"{len(index):,} documents and {len(index.dictionary):,} terms in {options.output}")
