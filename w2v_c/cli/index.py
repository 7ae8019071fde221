"""Index documents for `w2v search`."""

import os
from argparse import ArgumentParser, Namespace

from . import _common
lazy from .._support.files import files_under, read_bytes, read_lines, read_text, reading
lazy from ..models import Word2Vec
lazy from ..similarities import DocumentIndex

EXAMPLES = """
  w2v index notes/ --output notes.idx                (a document in each file)
  w2v index abstracts.txt --method lpi -o papers.idx (a document on each line)
  w2v index new-notes/ --output notes.idx --add
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="a folder of text files, or a file with a document on each line"
    )
    parser.add_argument("-o", "--output", required=True, metavar="INDEX")
    parser.add_argument("--method", choices=("tfidf", "lsi", "plsa", "lpi", "desm"), help="(default: lsi)")
    parser.add_argument("--topics", type=int, help="(default: 100; plsa: 64; fewer for a small collection)")
    parser.add_argument("--term-weight", type=float, help="the share of plain term matching in the score, from 0 to 1")
    parser.add_argument("--model", metavar="FILE", help="desm: a model from `w2v train --save-model`")
    parser.add_argument("--add", action="store_true", help="add to the index that is there")
    parser.add_argument("--encoding", default="utf-8", help="of the text (default: %(default)s)")


def _is_binary(path: str, encoding: str) -> bool:
    with reading(path) as file:
        start = read_bytes(file, path, 4096)
    return not start.startswith((b"\xff\xfe", b"\xfe\xff")) and "\0" in start.decode(encoding, "replace")


def run(options: Namespace) -> None:
    source = os.path.relpath(options.source)
    files = list(map(os.path.normpath, files_under(source)))
    _common.check_outputs([options.output], [source, *files, options.model])
    if options.add and (options.method or options.topics or options.model or options.term_weight is not None):
        raise ValueError("--add keeps the method and settings of the index that is there")
    if os.path.isdir(source):
        if binary := [file for file in files if _is_binary(file, options.encoding)]:
            _common.say(f"left out {len(binary)} files that are not text, such as {binary[0]}")
        texts = {file: "".join(read_text(file, options.encoding)) for file in files if file not in binary}
    else:
        lines = enumerate(read_lines(source, options.encoding), 1)
        texts = {f"{source}:{number}": line for number, line in lines if line.strip()}
    if options.add:
        index = _common.open_saved(options.output, DocumentIndex, "an index from `w2v index`")
        if known := texts.keys() & index.ids:
            _common.say(f"kept {len(known)} documents as they were indexed; to refresh them, index without --add")
        index.add({name: text for name, text in texts.items() if name not in known})
    else:
        model = options.model and _common.open_saved(options.model, Word2Vec, "a model from `w2v train --save-model`")
        index = DocumentIndex(texts, options.method or "lsi", None, options.topics, options.term_weight, model)
    index.save(options.output)
    _common.say(f"{len(index):,} documents and {len(index.dictionary):,} terms in {options.output}")
