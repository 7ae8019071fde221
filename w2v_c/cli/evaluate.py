"""Score vectors on analogy questions and on rated word pairs."""

from argparse import ArgumentParser, Namespace

from . import _common
lazy from .._support.checks import check_integer
lazy from .._vectors.evaluation import accuracy

EXAMPLES = """
  w2v evaluate vectors.bin --analogies questions-words.txt --restrict 30000
  w2v evaluate vectors.bin --pairs wordsim353.tsv --pairs simlex999.txt --json
"""


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of this command."""
    _common.add_vectors_argument(parser)
    parser.add_argument(
        "--analogies", action="append", default=[], metavar="FILE", help="': section' lines, and four words a line"
    )
    parser.add_argument(
        "--pairs", action="append", default=[], metavar="FILE", help="two words and a rating on each line"
    )
    parser.add_argument("--delimiter", default="\t", help="of the pairs (default: a tab)")
    parser.add_argument(
        "--restrict", type=int, default=300_000, metavar="N", help="use the first N words (default: %(default)s)"
    )
    parser.add_argument("--case-sensitive", action="store_true")
    _common.add_json_flag(parser)


def run(options: Namespace) -> None:
    """Run this command."""
    if not options.analogies and not options.pairs:
        raise ValueError("name something to score on: --analogies FILE or --pairs FILE")
    scope = {
        "restrict_vocab": check_integer("--restrict", options.restrict, 1),
        "case_insensitive": not options.case_sensitive,
    }
    _common.check_outputs([], [*options.analogies, *options.pairs])
    wv, results = _common.open_model(options)[1], []
    for path in options.analogies:
        sections = wv.evaluate_word_analogies(path, **scope)[1]
        asked = [len(section["correct"]) + len(section["incorrect"]) for section in sections]
        if not asked[-1]:
            raise ValueError(f"no question in {path} has all four of its words in {options.vectors}")
        results += [
            (path, each["section"], accuracy(each), f"{count} questions")
            for each, count in zip(sections, asked, strict=True)
            if count
        ]
    for path in options.pairs:
        pearson, spearman, unknown = wv.evaluate_word_pairs(path, options.delimiter, **scope)
        coverage = f"{100 - unknown:.0f}% of pairs"
        results += [(path, "Pearson", float(pearson[0]), coverage), (path, "Spearman", float(spearman[0]), coverage)]
    _common.show(options, [dict(zip(("file", "measure", "score", "coverage"), row, strict=True)) for row in results])
