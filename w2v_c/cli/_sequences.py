"""The flags of `w2v train` that make its corpus from an event log or a graph."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from . import _common
lazy from ..corpora import RandomWalks, Sessions

_SESSION_FLAGS = ("by", "item", "order", "gap", "time_format", "missing")
_GRAPH_FLAGS = ("p", "q", "num_walks", "walk_length", "directed", "source", "target", "weight", "header")


def add_arguments(parser: ArgumentParser) -> None:
    """Add the flags."""
    column: dict[str, Any] = {"type": _common.column, "metavar": "COLUMN"}
    log = parser.add_argument_group("sessions", "Train skip-gram on the items of an event log.")
    log.add_argument("--by", action="append", help="what the events of a session share; may be repeated", **column)
    log.add_argument("--item", help="the item ids", **column)
    log.add_argument("--order", help="times or numbers to sort by (default: the order of the rows)", **column)
    log.add_argument("--gap", help="a longer pause starts a new session: 30min, 2h, 7d, or a number for numbers")
    log.add_argument("--time-format", metavar="FORMAT", help="of times that are not ISO 8601, as for strptime")
    log.add_argument("--missing", choices=("error", "skip"), help="at a row that lacks a value (default: error)")
    graph = parser.add_argument_group("graphs", "Train skip-gram on DeepWalk or node2vec walks.")
    graph.add_argument("--graph", action="store_true", help="the input is a list of edges")
    graph.add_argument("-p", "--p", type=float, help="lower turns back more often (default: 1)")
    graph.add_argument("-q", "--q", type=float, help="lower moves away more often (default: 1)")
    graph.add_argument("--num-walks", type=int, metavar="N", help="from each node (default: 10)")
    graph.add_argument("--walk-length", type=int, metavar="N", help="in nodes (default: 80)")
    graph.add_argument("--directed", action="store_true", default=None, help="edges lead only from their source")
    graph.add_argument("--source", help="of an edge, in a table with other columns", **column)
    graph.add_argument("--target", help="likewise", **column)
    weights = graph.add_mutually_exclusive_group()
    weights.add_argument("--weight", help="(default: the one named weight, or the third of three unnamed)", **column)
    weights.add_argument("--unweighted", dest="weight", action="store_const", const=False, help="ignore weights")
    graph.add_argument("--header", action=BooleanOptionalAction, help="whether the first row names the columns")


def _given(options: Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names if getattr(options, name) is not None}


def corpus(options: Namespace, files: list[Any]) -> Sessions | RandomWalks | None:
    """Return the sessions or walks that the flags ask for, or None if the input is text."""
    sessions, walks = _given(options, _SESSION_FLAGS), _given(options, _GRAPH_FLAGS)
    if walks and not options.graph:
        name, value = next(iter(walks.items()))
        flag = {"weight": "unweighted", "header": "no-header"}[name] if value is False else name.replace("_", "-")
        raise ValueError(f"--{flag} needs --graph")
    if not (sessions or options.graph):
        return None
    if sessions and options.graph:
        raise ValueError(f"--{next(iter(sessions)).replace('_', '-')} is for sessions, and does not apply to --graph")
    for flag in ("column", "lower", "tokenize", "scheduler", "read_vocab"):
        if getattr(options, flag):
            raise ValueError(f"--{flag.replace('_', '-')} is for text, and does not apply to sessions or graphs")
    reading = {"encoding": options.encoding, "unicode_errors": options.unicode_errors, "format": options.format}
    if sessions:
        if not {"by", "item"} <= sessions.keys():
            raise ValueError("sessions need both --by and --item")
        return Sessions(files, **sessions, **reading)
    if len(files) > 1:
        raise ValueError(f"--graph reads one file of edges, not {len(files)}; join them and pipe them in as -")
    return RandomWalks(files[0], **walks, **_given(options, ("seed",)), **reading)
