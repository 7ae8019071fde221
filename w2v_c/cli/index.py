"""Index documents for `w2v search`."""

import os
from argparse import ArgumentParser, Namespace

from . import _common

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


def run(options: Namespace) -> None:
    from .._files import files_under, read_lines, read_text
    from ..models import Word2Vec
    from ..similarities import DocumentIndex

    source, files = options.source, files_under(options.source)
    _common.check_outputs([options.output], [*files, options.model])
    if options.add and (options.method or options.topics or options.model or options.term_weight is not None):
        raise ValueError("--add keeps the method and settings of the index that is there")
    if os.path.isdir(source):
        texts = {file: "".join(read_text(file, options.encoding)) for file in files}
    else:
        lines = enumerate(read_lines(source, options.encoding), 1)
        texts = {f"{source}:{number}": line for number, line in lines if line.strip()}
    if options.add:
        index = DocumentIndex.load(options.output)
        index.add(texts)
    else:
        model = options.model and Word2Vec.load(options.model)
        index = DocumentIndex(texts, options.method or "lsi", None, options.topics, options.term_weight, model)
    index.save(options.output)
    _common.say(f"{len(index):,} documents and {len(index.dictionary):,} terms in {options.output}")
