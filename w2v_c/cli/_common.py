"""What the subcommands share: their flags, their inputs and their output."""

import json
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
lazy from difflib import get_close_matches

lazy from .._formats import fasttext, gensim, native, word2vec
lazy from .._formats.saveload import SaveLoad
lazy from .._support.files import check_writable, files_under, read_bytes, reading
lazy from ..corpora import rawtext
lazy from ..corpora.sources import TextSource
lazy from ..models import KeyedVectors
lazy from ..models.fasttext import load_facebook_model

_FLAG_NAMES = {
    "vector_size": "--size",
    "min_count": "--min-count",
    "epochs": "--iter",
    "workers": "--threads",
    "num_topics": "--topics",
    "term_weight": "--term-weight",
    "encoding=": "--encoding",
    "unicode_errors=": "--unicode-errors ",
    "temp_dir=": "--temp-dir",
}


def in_flags(message: str) -> str:
    """A library's message with its arguments spelt as this command's flags."""
    return re.sub(rf"(?<![\w/.'])({'|'.join(_FLAG_NAMES)})(?![\w./]\w)", lambda match: _FLAG_NAMES[match[0]], message)


def add_c_flag(parser: ArgumentParser, name: str, help: str, *aliases: str, **options: Any) -> None:
    """A flag of the C tool, with one dash or two."""
    shown = "" if options.get("default") is None else " (default: %(default)s)"
    parser.add_argument(f"-{name}", f"--{name}", *aliases, help=help + shown, **options)


def add_corpus_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", metavar="TEXT", help="files, which may be compressed; folders; or - for stdin"
    )
    add_c_flag(parser, "train", "another way to name such a text", action="append", metavar="TEXT")
    parser.add_argument("--lower", action="store_true", help="lower-case the text")
    parser.add_argument(
        "--tokenize", action="store_true", help="drop punctuation; without it, words end only at spaces"
    )
    parser.add_argument("--encoding", default="utf-8", help="of the text (default: %(default)s)")


def corpus_files(options: Namespace, outputs: Iterable[str | None] = ()) -> list[Any]:
    """The texts to read, once each of `outputs` is known to be writable and not one of them."""
    names = [*(options.train or ()), *options.inputs]
    if not names:
        raise ValueError("name a text to read: a file, a folder, or - for standard input")
    files = [file for name in names for file in ([sys.stdin.buffer] if name == "-" else files_under(name))]
    if not files:
        raise ValueError(f"there are no files in {', '.join(names)}")
    check_outputs(outputs, [*names, *files, getattr(options, "read_vocab", None)])
    return files


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[Any]) -> None:
    taken = {os.path.realpath(file) for file in inputs if isinstance(file, str)}
    for output in filter(None, outputs):
        check_writable(output)
        if os.path.realpath(output) in taken:
            raise ValueError(f"{output} is also an input or another output; choose another name")
        if not taken.isdisjoint(map(str, Path(output).resolve().parents)):
            raise ValueError(f"{output} is in an input folder, where the next run would read it as text")
        taken.add(os.path.realpath(output))


def text_source(options: Namespace, files: list[Any]) -> Any:

    def prepare(text: bytes) -> bytes:
        text = rawtext.lower(text) if options.lower else text
        return rawtext.without_punctuation(text) if options.tokenize else text

    return TextSource(files, options.encoding, prepare=prepare if options.lower or options.tokenize else None)


def add_vectors_argument(parser: ArgumentParser) -> None:
    parser.add_argument("vectors", metavar="VECTORS", help="a saved model, or a word2vec, GloVe or fastText file")
    parser.add_argument("--encoding", default="utf-8", help="of its words (default: %(default)s)")
    parser.add_argument("--unicode-errors", default="strict", choices=("strict", "replace", "ignore"))


def open_model(options: Namespace) -> tuple[Any, Any]:
    """What the file holds, whatever its format, and that thing's vectors."""
    path = options.vectors
    with reading(path) as file:
        start = read_bytes(file, path, 1 << 16)
    if native.is_native(start) or gensim.is_pickle(start):
        model = SaveLoad.load(path)
    elif start.startswith(fasttext.MAGIC):
        model = load_facebook_model(path, options.encoding)
    else:
        model = KeyedVectors.load_word2vec_format(
            path, None, word2vec.looks_binary(start), options.encoding, options.unicode_errors
        )
    wv = getattr(model, "wv", model)
    if not isinstance(wv, KeyedVectors):
        raise ValueError(f"{path} holds a {type(model).__name__}, which has no word vectors")
    return model, wv


def open_saved(path: str, kind: Any, maker: str) -> Any:
    """The `kind` of thing that `path` must hold."""
    with reading(path) as file:
        start = read_bytes(file, path, 16)
    saved = SaveLoad.load(path) if native.is_native(start) or gensim.is_pickle(start) else None
    if not isinstance(saved, kind):
        raise ValueError(f"{path} is not {maker}")
    return saved


def key_for(wv: Any, word: str) -> Any:
    """The key that a typed word or phrase stands for. An unknown one is an error that suggests near spellings."""
    spellings = [word, "_".join(word.split()), *([int(word)] if word.removeprefix("-").isdecimal() else [])]
    for key in spellings:
        if key in wv.key_to_index:
            return key
    if word in wv:
        return word
    near = get_close_matches("_".join(word.lower().split()), [str(key) for key in wv.index_to_key[:200_000]], 5, 0.75)
    raise KeyError(f"{word!r} is not in the vocabulary" + (f"; did you mean {', '.join(near)}?" if near else ""))


def add_json_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def show(options: Namespace, records: list[dict[str, Any]]) -> None:
    """Print records as JSON, or one a line between tabs."""
    if options.json:
        print(json.dumps(records, ensure_ascii=False, default=str))
        return
    for record in records:
        cells = (f"{value:.4f}" if isinstance(value, float) else str(value) for value in record.values())
        print(*(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", cell) for cell in cells), sep="\t")


def answer_each(query: list[str], prompt: str, answer: Callable[[list[str]], int | None]) -> int:
    """Answer the query on the command line or, without one, each line typed or piped in."""
    if query:
        return answer(query) or 0
    status, is_typed = 0, sys.stdin.isatty()
    while True:
        if is_typed:
            print(f"{prompt} (Ctrl-D to leave)> ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        if not line:
            return 0 if is_typed else status
        try:
            status |= line.split() and answer(line.split()) or 0
        except (KeyError, ValueError) as error:
            print(error.args[0], file=sys.stderr)
            status = 1
        sys.stdout.flush()


def say(message: str) -> None:
    print(message, file=sys.stderr)
