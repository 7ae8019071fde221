"""List the words nearest to a word, or to the sum of several."""

from argparse import ArgumentParser, Namespace
from typing import Any

from . import _common
lazy from .train import SENTENCE_MARK

EXAMPLES = """
  w2v similar vectors.bin paris
  w2v similar vectors.bin russian river
  w2v similar model.w2v yale --space in-out
  w2v similar vectors.bin                     (asks for words)
"""


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of this command."""
    _common.add_vectors_argument(parser)
    parser.add_argument("words", nargs="*", metavar="WORD", help="without any, read queries from standard input")
    parser.add_argument("-n", "--topn", type=int, default=10, help="how many to list (default: %(default)s)")
    parser.add_argument("--space", default="in-in", help="in-in, in-out or out-out; the last two need a whole model")
    _common.add_json_flag(parser)


def show_neighbours(options: Namespace, model: Any, wv: Any, positive: list[str], negative: list[str]) -> None:
    """Print the words nearest to the sum of `positive` less that of `negative`."""
    keys = [[_common.key_for(wv, word) for word in words] for words in (positive, negative)]
    if options.space == "in-in":
        found = wv.most_similar(*keys, topn=options.topn + 1)
    elif hasattr(model, "neighbours"):
        found = model.neighbours(*keys, topn=options.topn + 1, space=options.space)
    else:
        raise ValueError(f"{options.vectors} has no OUT vectors; use a word2vec model from `w2v train --save-model`")
    records = [{"word": word, "similarity": score} for word, score in found if word != SENTENCE_MARK]
    _common.show(options, records[: options.topn])


def run(options: Namespace) -> int:
    """Run this command."""
    model, wv = _common.open_model(options)
    return _common.answer_each(options.words, "words", lambda words: show_neighbours(options, model, wv, words, []))
