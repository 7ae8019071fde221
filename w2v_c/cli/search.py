"""Print the rank, score, id and matching passage of the best documents for a query."""

import os
import re
import sys
from argparse import ArgumentParser, Namespace

from . import _common
lazy from ..similarities import DocumentIndex

EXAMPLES = """
  w2v search notes.idx heart attack
  w2v search notes.idx "wing flutter" --topn 3 --json
"""
_BOLD_RED, _PLAIN = "\x1b[1;31m", "\x1b[0m"


def _printable(value: object) -> str:
    """Return `value` with a space for each control character, so that a document cannot steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(value))


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments."""
    parser.add_argument("index", metavar="INDEX", help="from `w2v index`")
    parser.add_argument("query", nargs="*", metavar="WORD", help="without any, read queries from standard input")
    parser.add_argument("-n", "--topn", type=int, default=10, help="how many to list (default: %(default)s)")
    parser.add_argument(
        "--mark",
        default="auto",
        choices=("auto", "color", "stars", "none"),
        help="how to mark the matching words (default: color at a terminal, none in a pipe)",
    )
    _common.add_json_flag(parser)


def _marks(style: str) -> tuple[str, str]:
    """Return what goes before and after a match."""
    if style == "auto" and sys.stdout.isatty():
        style = "stars" if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" else "color"
    return {"color": (_BOLD_RED, _PLAIN), "stars": ("**", "**")}.get(style, ("", ""))


def _marked(snippet: str, matches: list[tuple[int, int]], marks: tuple[str, str]) -> str:
    snippet = _printable(snippet)
    for start, stop in reversed(matches):
        snippet = snippet[:start] + snippet[start:stop].join(marks) + snippet[stop:]
    return snippet


def run(options: Namespace) -> int:
    """Answer each query. The status is 1 if one has no hits."""
    index = _common.open_saved(options.index, DocumentIndex, "an index from `w2v index`")
    marks = _marks(options.mark)

    def answer(words: list[str]) -> int:
        query, records = " ".join(words), []
        for rank, hit in enumerate(index.search(query, options.topn), 1):
            matches = index.matches(query, hit.snippet)
            records.append({"rank": rank, "score": hit.score, "id": hit.id, "snippet": hit.snippet, "matches": matches})
            if not options.json:
                print(rank, f"{hit.score:.4f}", _printable(hit.id), _marked(hit.snippet, matches, marks), sep="\t")
        if options.json:
            _common.show(options, records)
        return 0 if records else 1

    return _common.answer_each(options.query, "query", answer)
