"""Print the rank, score, id and start of the documents nearest to a query."""

from argparse import ArgumentParser, Namespace

from . import _common
lazy from ..similarities import DocumentIndex

EXAMPLES = """
  w2v search notes.idx heart attack
  w2v search notes.idx "wing flutter" --topn 3 --json
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("index", metavar="INDEX", help="from `w2v index`")
    parser.add_argument("query", nargs="*", metavar="WORD", help="without any, read queries from standard input")
    parser.add_argument("-n", "--topn", type=int, default=10, help="how many to list (default: %(default)s)")
    _common.add_json_flag(parser)


def run(options: Namespace) -> int:
    index = _common.open_saved(options.index, DocumentIndex, "an index from `w2v index`")

    def answer(words: list[str]) -> int:
        hits = enumerate(index.search(" ".join(words), options.topn), 1)
        records = [{"rank": rank, "score": hit.score, "id": hit.id, "snippet": hit.snippet} for rank, hit in hits]
        _common.show(options, records)
        return not records

    return _common.answer_each(options.query, "query", answer)
