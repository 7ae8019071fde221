"""Join words that belong together, as in new_york. Takes the flags of word2phrase."""

import os
import sys
from argparse import ArgumentParser, Namespace
from tempfile import TemporaryDirectory

from . import _common
from ._common import add_c_flag
lazy from .._support.checks import check_integer
lazy from ..corpora.phrased import PhrasedSource
lazy from ..corpora.sources import TextSource
lazy from ..models import Phrases
lazy from ..utils import save_as_line_sentence

EXAMPLES = """
  w2v phrases -train text8 -output text8-phrases -threshold 200
  w2v phrases texts/ --lower --tokenize --passes 2 --output phrased.txt
"""


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of this command."""
    _common.add_corpus_arguments(parser)
    add_c_flag(parser, "output", "write the text here (default: standard output)", "-o", metavar="FILE")
    add_c_flag(parser, "min-count", "pairs no more frequent than this are never joined", type=int, default=5)
    add_c_flag(parser, "threshold", "higher gives fewer phrases", type=float, default=100)
    add_c_flag(parser, "debug", "0 is silent", type=int, default=2)
    parser.add_argument("--passes", type=int, default=1, help="each pass can double a phrase's length (default: 1)")


def run(options: Namespace) -> None:
    """Run this command."""
    with TemporaryDirectory(prefix="w2v_c-") as folder:
        _join_phrases(options, os.path.join(folder, "text"))


def _join_phrases(options: Namespace, spool: str) -> None:
    passes = check_integer("--passes", options.passes, 1)
    source = _common.text_source(options, _common.corpus_files(options, [options.output]))
    if source.one_shot or options.column:  # each pass reads the text again
        save_as_line_sentence(source.sentences(), spool)
        source = TextSource([spool])
    for number in range(1, passes + 1):
        phrases = Phrases(source, options.min_count, options.threshold, scoring="word2phrase")
        if not phrases.corpus_word_count:
            raise ValueError("the text is empty: it has no words")
        source = PhrasedSource(source, phrases._finder())
        if options.debug:
            _common.say(
                f"pass {number}: {len(phrases.export_phrases()):,} phrases in {phrases.corpus_word_count:,} words"
            )
    save_as_line_sentence(source.sentences(), options.output or sys.stdout.buffer)
