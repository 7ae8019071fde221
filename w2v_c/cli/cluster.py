"""Group words by k-means."""

from argparse import ArgumentParser, Namespace

from . import _common
lazy from ..analysis import cluster_words

EXAMPLES = """
  w2v cluster vectors.bin -k 200 --limit 20000
  w2v cluster vectors.bin cat dog red blue paris rome -k 3 --json
"""


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of this command."""
    _common.add_vectors_argument(parser)
    parser.add_argument("words", nargs="*", metavar="WORD", help="(default: every word)")
    parser.add_argument("-k", "--clusters", type=int, required=True)
    parser.add_argument("--limit", type=int, metavar="N", help="take the first N words")
    parser.add_argument("--seed", type=int, default=1)
    _common.add_json_flag(parser)


def run(options: Namespace) -> None:
    """Run this command."""
    wv = _common.open_model(options)[1]
    words = [_common.key_for(wv, word) for word in options.words] or wv.index_to_key
    clusters = cluster_words(wv, options.clusters, words[: options.limit], seed=options.seed)
    _common.show(
        options, [{"word": word, "cluster": clusters[word]} for word in sorted(clusters, key=clusters.__getitem__)]
    )
