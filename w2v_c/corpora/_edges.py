"""Reads a graph from an edge-list file, a table, pairs, a sparse matrix or NetworkX."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, permutations
from typing import Any

import numpy as np
lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from .._kernels.tokens import TokenTable
from .._support import files
from .._support.keys import as_keys, as_tokens, is_iterable
from .._support.locations import name_of
from .._support.signatures import identify
from ._delimited import find_header, folded, with_plain_newlines
from ._ids import MISSING_MARKS, are_integers, is_missing, joined, numbered, typed
from ._tables import (
    Batch,
    Column,
    Decoding,
    Delimited,
    Frame,
    Table,
    cast,
    format_of,
    is_file,
    listed,
    open_table,
    places_of,
)
from .encoded import SENTENCE_END

type Where = Callable[[int], str]

_COMMENT = re.compile(r"^[ \t]*[#%].*|[ \t]#[ \t].*", re.MULTILINE)
_ATTRIBUTES = re.compile(r"[ \t]\{(?:.*'weight': (?:np\.\w+\()?([^,)}]+))?.*\}")  # as NetworkX writes them


@dataclass
class Edges:
    """Edge i leads from keys[ends[i, 0]] to keys[ends[i, 1]]."""

    keys: list[Any]
    ends: np.ndarray
    weights: np.ndarray | None
    is_directed: bool | None = None  # if the input itself says


@dataclass(frozen=True)
class Layout:
    """The arguments of `RandomWalks` that say where the parts of an edge are."""

    source: Column | None
    target: Column | None
    weight: Column | bool | None
    header: bool | None

    def refuse_columns(self, kind: str, weight_names: bool = False) -> None:
        """Raise if a column is named for an input that has none."""
        names_weight = not (self.weight is None or isinstance(self.weight, bool) or weight_names)
        if names_weight or (self.source, self.target, self.header) != (None, None, None):
            raise ValueError(f"{kind} has no columns for source=, target=, weight= or header= to choose")

    def columns(self, names: Sequence[Any], has_header: bool, name: str) -> list[Column]:
        """Return the columns of the source, the target and, if there is one, the weight."""
        others: list[Any] = [each for each in names if each != ""] if has_header else list(range(len(names)))
        weight: Any = self.weight
        if weight is None or weight is True:
            usual = (each for each in others if folded(each) == "weight" or (each == 2 and len(names) == 3))
            weight = next(usual, False)
            if weight is False and self.weight:
                raise ValueError(f"{name} has no column of weights; its columns are: {listed(names)}")
        ends: list[Any] = [self.source, self.target]
        if self.source is None:
            ends = [each for each in others if weight is False or folded(each) != folded(weight)]
            pairs = [pair for pair in permutations(ends, 2) if has_header and _are_end_names(pair)]
            if len(pairs) == 1 or (len(ends) > 2 and not has_header and self.weight is not None):
                ends = list(pairs[0] if pairs else ends[:2])
            if len(ends) != 2:
                advice = "name two as source= and target=" if len(names) > 2 else "an edge needs two"
                raise ValueError(f"{name} has the columns {listed(names)}; {advice}")
        return [*ends, *[weight] * (weight is not False)]

    def has_header(self, first_row: Sequence[str], second_row: Sequence[str]) -> bool | None:
        """Return whether a file's first row names its columns, or None if these two rows do not tell."""
        if self.header is not None:
            return self.header
        if any(isinstance(column, str) for column in (self.source, self.target, self.weight)):
            return True
        if any(map(_is_number, first_row)):
            return False
        are_numbers_below = len(second_row) > 1 and all(map(_is_number, second_row[2:] or second_row))
        if are_numbers_below or any(map(_are_end_names, permutations(first_row, 2))):
            return True
        return None


def _are_end_names(pair: Sequence[Any]) -> bool:
    names = " ".join(folded(name).replace(" ", "_") for name in pair)
    return bool(re.fullmatch(r"(source|src|from)(\w*) (target|dst|dest|destination|to)\2|(node|id)_?1 \4_?2", names))


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", cell))


def _checked_weights(weights: Any, where: Where) -> np.ndarray:
    try:
        numbers = np.asarray(weights, np.float64)
    except ValueError, TypeError:
        numbers = np.array([float(weight) if _is_number(str(weight)) else np.nan for weight in weights])
    for edge in np.flatnonzero(~(np.isfinite(numbers) & (numbers >= 0)))[:1].tolist():
        found = weights[edge].item() if isinstance(weights[edge], np.generic) else weights[edge]
        raise ValueError(
            f"{where(edge)}: a weight must be a number of 0 or more, not {found!r:.40}; weight=False ignores weights"
        )
    return numbers


def _keys_from_text(names: list[str], numbers: np.ndarray, name: str) -> tuple[list[Any], np.ndarray]:
    """Return the nodes of a text file. "NA" may be a node among words, but is a missing value among integers."""
    marks = set(MISSING_MARKS).intersection(names)
    if marks and len(marks) < len(names) and are_integers(node for node in names if node not in marks):
        raise ValueError(f"{name} has the missing value {min(marks)!r} among its nodes; remove those edges")
    return typed(names, numbers)


def _from_table(table: Table, wanted: list[Column], ends_unless_header: Sequence[str] = ()) -> Edges:
    sources, targets, weights, is_text = [], [], [], False
    for batch in map(Batch.without_empty_rows, table.batches(wanted)):
        for name, column in zip(batch.names, batch.columns, strict=True):
            if (missing := is_missing(column)).true_count:
                raise ValueError(f"{batch.where(pc.index(missing, True).as_py())}: column {name!r} has a missing value")
        sources.append(batch.columns[0])
        targets.append(batch.columns[1])
        is_text = batch.is_text
        if len(wanted) > 2:
            as_floats = partial(pc.cast, target_type=pa.float64(), safe=False)
            numbers = cast(batch, 2, as_floats, "a weight such as 0.5; weight=False ignores weights")
            weights.append(_checked_weights(numbers.to_numpy(), batch.where))
    if not sum(map(len, sources)):
        return Edges([], np.zeros((0, 2), np.int32), None)
    both = f"{wanted[0]} and {wanted[1]}"
    numbers, values = numbered(joined(sources + targets, both), both)
    if ends_unless_header and np.count_nonzero(np.isin(numbers, numbers[[0, len(numbers) // 2]])) == 2:
        raise ValueError(
            f"{table.name} starts with {listed(ends_unless_header)}, which may be a header or an edge; "
            "pass header=True or header=False"
        )
    keys, numbers = _keys_from_text(values.to_pylist(), numbers, table.name) if is_text else (as_keys(values), numbers)
    return Edges(keys, numbers.reshape(2, -1).T, np.concatenate(weights) if weights else None)


def _from_delimited(table: Delimited, layout: Layout) -> Edges:
    names = [column for column in (layout.source, layout.target, layout.weight) if isinstance(column, str)]
    first = find_header(table.start, table.usual_delimiter, names)
    if first is None:
        return _from_table(table, [0, 1])
    second = find_header(table.start.split("\n", first.line + 1)[-1], first.delimiter)
    has_header = layout.has_header(first.names, second.names if second else ())
    wanted = layout.columns(first.names, bool(has_header), table.name)
    if has_header:
        wanted = [first.names[column] if isinstance(column, int) else column for column in wanted]
    return _from_table(table, wanted, first.names if has_header is None else ())


def _without_comments(text: str) -> str:
    text = _COMMENT.sub("", text) if "#" in text or "%" in text else text
    return _ATTRIBUTES.sub(lambda found: f" {found[1] or 1}", text) if "{" in text else text


def _line_of(text: str, first_line: int, name: str, skipped: int, row: int) -> str:
    lines = [number for number, line in enumerate(text.split("\n"), first_line) if line.strip()]
    return f"{name}, line {lines[skipped + row]}"


def _from_spaced(blocks: Iterator[str], name: str, layout: Layout) -> Edges:
    """Read lines whose fields stand between white space."""
    nodes, ends, weights = TokenTable(), [np.zeros((0, 2), np.int32)], []
    line, width, places = 1, 0, [0, 1]
    for text in blocks:
        first_line, line, skipped = line, line + text.count("\n"), 0
        if not text.strip():
            continue
        if not width:
            first, second, *_ = (row.split() for row in [*re.split(r"\n\s*", text.lstrip(), maxsplit=2), ""])
            skipped, width = int(bool(layout.has_header(first, second))), len(first)
            places = places_of(layout.columns(first, bool(skipped), name), first, name)
        fields = TokenTable()
        ids = fields.encode_text(text.lstrip().encode())
        widths = np.diff(np.flatnonzero(ids == SENTENCE_END), prepend=-1) - 1
        for row in np.flatnonzero(widths != width)[:1].tolist():
            raise ValueError(
                f"{_line_of(text, first_line, name, 0, row)}: expected {width} fields as on the first line, found "
                f"{widths[row]}; if names hold spaces, use a .csv or .tsv file"
            )
        rows = ids.reshape(-1, width + 1)[skipped:]
        ends.append(nodes.encode_ids(fields, rows[:, places[:2]].ravel()).reshape(-1, 2))
        if len(places) > 2:
            cells = fields.keys(rows[:, places[2]].astype(np.int64))
            weights.append(_checked_weights(cells, partial(_line_of, text, first_line, name, skipped)))
    keys, numbers = _keys_from_text(nodes.keys(np.arange(len(nodes))), np.concatenate(ends), name)
    return Edges(keys, numbers, np.concatenate(weights) if weights else None)


def _from_file(file: Any, layout: Layout, decoding: Decoding) -> Edges:
    """Read a table, or an edge list with white space or commas between its fields."""
    with files.peeking(file) as (start, source):
        name, found = name_of(source), identify(start)
        if found and found.name == "matrix market":
            raise ValueError(f"{name} is a Matrix Market file; pass scipy.io.mmread(path)")
        if (decoding.format or format_of(source, start, decoding.encoding) or "text") != "text":
            table = open_table(source, start, decoding)
        else:
            text = files.read_text(source, decoding.encoding, errors=decoding.errors)
            blocks = map(_without_comments, with_plain_newlines(text))
            head = next(blocks, "")
            first_line = head.lstrip().partition("\n")[0].strip()
            # A tab is white space like any other, unless a name beside it holds a space.
            if (
                "\t" in first_line
                and " " not in re.sub(r"\s*\t\s*", "", first_line)
                or not re.search("[,;\t]", first_line)
            ):
                return _from_spaced(chain([head], blocks), name, layout)
            table = Delimited(chain([head], blocks), name, "\t" if "\t" in first_line else ",")
        if isinstance(table, Delimited):
            return _from_delimited(table, layout)
        return _from_table(table, layout.columns(table.names(), True, name))


def _from_pairs(pairs: Any, layout: Layout, nodes: Sequence[Any] = ()) -> Edges:
    """Read an array or any iterable of (source, target) or (source, target, weight)."""
    if not (isinstance(pairs, np.ndarray) and pairs.ndim == 2):
        pairs = [as_tokens(pair, f"edges[{number}]") for number, pair in enumerate(pairs)]
        for number, pair in enumerate(pairs):
            if len(pair) != len(pairs[0]):
                raise ValueError(f"edges[{number}] has {len(pair)} values, but edges[0] has {len(pairs[0])}")
    width = len(pairs[0]) if len(pairs) else 2
    if width > 3 and width == len(pairs) and layout.source is None:
        raise ValueError("edges must have a row for each edge; pass an adjacency matrix as scipy.sparse.csr_array(it)")
    if width > 3 and isinstance(pairs, np.ndarray) and len(pairs) == 2 and layout.source is None:
        raise ValueError(f"edges must have a row for each edge, but has the shape {pairs.shape}; pass edges.T")
    places = places_of(layout.columns(range(width), False, "edges"), range(width), "edges")
    table = TokenTable()
    table.encode_lists([list(nodes)])
    if not isinstance(pairs, np.ndarray):
        ids = table.encode_lists([[pair[place] for place in places[:2]] for pair in pairs])
    elif np.can_cast(pairs.dtype, np.int64):
        ids = table.encode_array(np.ascontiguousarray(pairs[:, places[:2]], np.int64))
    else:
        ids = table.encode_lists(pairs[:, places[:2]].tolist())
    weights = None
    if len(places) > 2:
        cells = pairs[:, places[2]] if isinstance(pairs, np.ndarray) else [pair[places[2]] for pair in pairs]
        weights = _checked_weights(cells, "edges[{}]".format)
    return Edges(table.keys(np.arange(len(table))), ids.reshape(-1, 3)[:, :2], weights)


def _from_matrix(matrix: Any, layout: Layout) -> Edges:
    layout.refuse_columns("a sparse matrix")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"an adjacency matrix must be square, not of shape {matrix.shape}")
    entries = matrix.tocoo()
    ends = np.stack([entries.row, entries.col], axis=1)
    if layout.weight is False:
        return Edges(list(range(matrix.shape[0])), ends[entries.data != 0], None, True)
    weights = _checked_weights(entries.data, lambda entry: f"edges{ends[entry].tolist()}")
    return Edges(list(range(matrix.shape[0])), ends, weights, True)


def _from_networkx(graph: Any, layout: Layout) -> Edges:
    layout.refuse_columns("a NetworkX graph", weight_names=True)
    name = "weight" if layout.weight is None or isinstance(layout.weight, bool) else layout.weight
    if layout.weight and graph.number_of_edges() and not any(name in data for *_, data in graph.edges(data=True)):
        raise ValueError(f"no edge of the graph has the attribute {name!r}")
    pairs = graph.edges() if layout.weight is False else graph.edges(data=name, default=1)
    edges = _from_pairs(pairs, Layout(0, 1, None, None), list(graph))
    edges.is_directed = graph.is_directed()
    return edges


def read_edges(edges: Any, layout: Layout, decoding: Decoding) -> Edges:
    """Read any form of graph. NetworkX and SciPy are known by their methods, so neither is imported."""
    if (layout.source is None) != (layout.target is None):
        raise ValueError("pass both source= and target=, or neither")
    if is_file(edges):
        return _from_file(edges, layout, decoding)
    if hasattr(type(edges), "tocoo"):
        return _from_matrix(edges, layout)
    if hasattr(type(edges), "is_directed") and hasattr(edges, "adj"):
        return _from_networkx(edges, layout)
    if type(edges) is dict or hasattr(type(edges), "columns"):
        table = Frame(edges)
        return _from_table(table, layout.columns(table.names(), table.names()[:2] != [0, 1], table.name))
    if not is_iterable(edges):
        raise TypeError(f"edges must be a path, a table, pairs, a sparse matrix or a NetworkX graph, not {edges!r:.60}")
    return _from_pairs(edges, layout)
