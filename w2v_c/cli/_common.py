"""What the subcommands share: their flags, their inputs and their output."""

import json
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from typing import Any
lazy import glob
lazy from difflib import get_close_matches

lazy from .._formats.saveload import SaveLoad
lazy from .._support import files
lazy from .._support.signatures import Format, WrongFormatError, identify
lazy from ..corpora import rawtext
lazy from ..corpora._columns import ColumnSource
lazy from ..corpora._tables import Decoding
lazy from ..models import KeyedVectors
lazy from ..models.fasttext import load_facebook_model

_FLAG_NAMES = {
    "vector_size": "--size",
    "min_count": "--min-count",
    "epochs": "--iter",
    "workers": "--threads",
    "num_topics": "--topics",
    "term_weight": "--term-weight",
    "encoding='": "--encoding '",
    "encoding=": "--encoding",
    "unicode_errors=": "--unicode-errors ",
    "temp_dir=": "--temp-dir",
    "missing='skip'": "--missing skip",
    "weight=False": "--unweighted",
    "header=True": "--header",
    "header=False": "--no-header",
    "num_walks": "--num-walks",
    "walk_length": "--walk-length",
    **{f"{name}=": f"--{name.replace('_', '-')}" for name in ("gap", "order", "time_format", "source", "target")},
}


def in_flags(message: str) -> str:
    """Return a library's message with its arguments spelt as this command's flags."""
    return re.sub(
        rf"(?<![\w/.'])({'|'.join(_FLAG_NAMES)})(?:(?<=')|(?![\w./]\w))", lambda match: _FLAG_NAMES[match[0]], message
    )


def add_c_flag(parser: ArgumentParser, name: str, help: str, *aliases: str, **options: Any) -> None:
    """Add a flag of the C tool, with one dash or two."""
    shown = "" if options.get("default") is None else " (default: %(default)s)"
    parser.add_argument(f"-{name}", f"--{name}", *aliases, help=help + shown, **options)


def add_corpus_arguments(parser: ArgumentParser) -> None:
    """Add the texts to read, and the flags for decoding and preparing them."""
    parser.add_argument(
        "inputs", nargs="*", metavar="TEXT", help="files, which may be compressed; folders; or - for stdin"
    )
    add_c_flag(parser, "train", "another way to name such a text", action="append", metavar="TEXT")
    parser.add_argument("--lower", action="store_true", help="lower-case the text")
    parser.add_argument(
        "--tokenize", action="store_true", help="drop punctuation; without it, words end only at spaces"
    )
    add_table_flags(parser)
    add_encoding_flags(parser)


def column(name: str) -> str | int:
    """Return a column's name or, for a number from 1, its place from 0."""
    return int(name) - 1 if name.isdecimal() and int(name) else name


def add_table_flags(parser: ArgumentParser) -> None:
    """Add the flags that take the text from a table."""
    parser.add_argument(
        "--column",
        action="append",
        type=column,
        help="read this column of CSV, TSV, JSONL or Parquet; by number from 1 if there is no header; may be repeated",
    )
    parser.add_argument(
        "--format",
        choices=("text", "csv", "tsv", "jsonl", "parquet"),
        help="of the input (default: its name and content tell)",
    )


def decoding(options: Namespace) -> Decoding:
    """Return how the flags say to read a file."""
    if options.format == "text" and options.column:
        raise ValueError("--column is for tables, and does not apply to --format text")
    return Decoding(options.encoding, options.unicode_errors, options.format)


def add_encoding_flags(parser: ArgumentParser) -> None:
    """Add the flags that say how to decode the input."""
    parser.add_argument("--encoding", default="utf-8", help="of the input (default: %(default)s)")
    parser.add_argument(
        "--unicode-errors",
        default="strict",
        choices=("strict", "replace", "ignore"),
        help="at bytes that do not decode: stop (the default), put U+FFFD, or skip them",
    )


def corpus_files(options: Namespace, outputs: Iterable[str | None] = ()) -> list[Any]:
    """List the texts to read, once each of `outputs` is known to be writable and not one of them."""
    names = [*(options.train or ()), *options.inputs]
    if not names:
        raise ValueError("name a text to read: a file, a folder, or - for standard input")
    texts = [file for name in names for file in ([sys.stdin.buffer] if name == "-" else files.files_under(name))]
    if not texts:
        raise ValueError(f"there are no files in {', '.join(names)}")
    check_outputs(outputs, [*names, *texts, getattr(options, "read_vocab", None)])
    return texts


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[Any]) -> None:
    """Refuse an output that cannot be written or is an input. With no output named, that is the standard output."""
    files.check_outputs([*filter(None, outputs)] or [sys.stdout], inputs)


def text_source(options: Namespace, texts: list[Any]) -> Any:
    """Return the corpus in `texts`, decoded and prepared as the flags say."""

    def prepare(text: bytes) -> bytes:
        text = rawtext.lower(text) if options.lower else text
        return rawtext.without_punctuation(text) if options.tokenize else text

    preparing = prepare if options.lower or options.tokenize else None
    return ColumnSource(texts, options.column or (), decoding(options), preparing)


def add_vectors_argument(parser: ArgumentParser) -> None:
    """Add the file of vectors, and the flags for decoding its words."""
    parser.add_argument("vectors", metavar="VECTORS", help="a saved model, or a word2vec, GloVe or fastText file")
    add_encoding_flags(parser)


def vector_files(options: Namespace) -> list[Any]:
    """List what `open_model` reads: the file, and the arrays that gensim keeps beside it."""
    if options.vectors == "-":
        return [sys.stdin.buffer]
    return [options.vectors, *glob.glob(glob.escape(files.local_path(options.vectors)) + ".*.np[yz]")]


def open_model(options: Namespace) -> tuple[Any, Any]:
    """Return what the file of vectors holds, whatever its format, and its word vectors."""
    inputs = vector_files(options)
    check_outputs([], inputs)
    with files.peeking(inputs[0]) as (start, source):
        found = identify(start)
        match found and found.name:
            case "native" | "pickle":
                model = SaveLoad.load(source)
            case "fasttext":
                model = load_facebook_model(source, options.encoding)
            case _ if found and not found.name.startswith("word2vec"):
                raise WrongFormatError(options.vectors, found)
            case name:
                codec = options.encoding, options.unicode_errors
                model = KeyedVectors.load_word2vec_format(source, None, name == "word2vec binary", *codec)
    wv = getattr(model, "wv", model)
    if not isinstance(wv, KeyedVectors):
        advice = "; use `w2v search`" if hasattr(model, "search") else ""
        raise ValueError(f"{options.vectors} holds a {type(model).__name__}, which has no word vectors{advice}")
    return model, wv


def open_saved(path: str, kind: Any, description: str) -> Any:
    """Return the instance of `kind` that `path` must hold, which an error calls `description`."""
    check_outputs([], [path])
    with files.peeking(path) as (start, source):
        found = identify(start)
        saved = SaveLoad.load(source) if found and found.name in ("native", "pickle") else None
    if not isinstance(saved, kind):
        raise ValueError(f"{path} is not {description}" + (f": it is {describe(found)}" if found else ""))
    return saved


def describe(found: Format) -> str:
    """Name a format, and the command that takes it."""
    return f"{found.description}; {found.command_advice or found.advice}"


def key_for(wv: Any, word: str) -> Any:
    """Return the key that a typed word or phrase stands for. The error for an unknown one suggests spellings."""
    spellings = [word, "_".join(word.split()), *([int(word)] if word.removeprefix("-").isdecimal() else [])]
    for key in spellings:
        if key in wv.key_to_index:
            return key
    if word in wv:
        return word
    near = get_close_matches("_".join(word.lower().split()), [str(key) for key in wv.index_to_key[:200_000]], 5, 0.75)
    raise KeyError(f"{word!r} is not in the vocabulary" + (f"; did you mean {', '.join(near)}?" if near else ""))


def add_json_flag(parser: ArgumentParser) -> None:
    """Add the flag that `show` reads."""
    parser.add_argument("--json", action="store_true", help="print JSON")


def show(options: Namespace, records: list[dict[str, Any]]) -> None:
    """Print records as JSON, or one a line between tabs."""
    if options.json:
        is_unicode = (sys.stdout.encoding or "utf-8").lower().startswith("utf")
        print(json.dumps(records, ensure_ascii=not is_unicode, default=str))
        return
    for record in records:
        cells = (f"{value:.4f}" if isinstance(value, float) else str(value) for value in record.values())
        print(*(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", cell) for cell in cells), sep="\t")


def answer_each(query: list[str], prompt: str, answer: Callable[[list[str]], int | None]) -> int:
    """Answer the query on the command line or, without one, each line typed or piped in."""
    if query:
        return answer(query) or 0
    check_outputs([], [sys.stdin])
    status, is_typed = 0, sys.stdin.isatty()
    while True:
        if is_typed:
            print(f"{prompt} (Ctrl-D to leave)> ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline().removeprefix("\ufeff")
        if not line:
            return 0 if is_typed else status
        try:
            status |= line.split() and answer(line.split()) or 0
        except (KeyError, ValueError) as error:
            say(error.args[0])
            status = 1
        sys.stdout.flush()


def say(message: str) -> None:
    """Print to the standard error, which keeps it apart from the results."""
    print(message, file=sys.stderr)
