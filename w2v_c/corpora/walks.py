"""A graph as a corpus: the random walks of DeepWalk and node2vec."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from .._kernels.walks import Walker, running_shares
from .._support.checks import check_choice, check_integer, check_number
from .._support.keys import as_keys
from .._support.threads import slices
from ._edges import Edges, Layout, read_edges
from ._numbered import PIECE, NumberedSource
from ._tables import FORMATS, Column, Decoding

_BIAS_LIMIT = 1e100  # of p and q, so that no product of them overflows


class RandomWalks(NumberedSource):
    """Random walks on a graph, as a corpus that gives the same walks each time it is read.

    Training makes them on its own threads as it needs them. They depend on `seed`, and not on the number of threads.

    Parameters
    ----------
    edges : path, table, array, iterable of tuples, sparse matrix or NetworkX graph
        A file or table has an edge in each row: two nodes, and perhaps a weight. Nodes keep their type; those in a
        text file are integers if all are whole numbers. Tables, CSV and Parquet need the ``tables`` extra.
    p : float, default 1
        node2vec's return parameter: a walk goes back with 1/p times the weight of that edge.
    q : float, default 1
        node2vec's in-out parameter: a walk moves two edges away from its last node with 1/q times the weight.
        With `p` and `q` at 1, the walks are DeepWalk's.
    num_walks : int, default 10
        Walks from each node.
    walk_length : int, default 80
        Nodes in a walk, unless it meets a node with no way out.
    directed : bool, optional
        Whether an edge leads only from its source. By default, False for a list of edges; a matrix or a NetworkX
        graph is taken as it is.
    weight : str, int or bool, optional
        The column or NetworkX attribute of the weights, or False for none. By default the one named "weight", the
        third of three columns with no header, or a matrix's values. The weights of a repeated edge add up.
    source, target : str or int, optional
        The columns of the nodes, by name or by place from 0, if there are others that could be taken for them.
    nodes : iterable, optional
        Further nodes. One that has no edge gets walks of itself alone, and so a vector that is never trained.
    seed : int, default 1
        Of the walks and their order.
    header : bool, optional
        Whether a text file starts with the names of its columns. By default its first rows tell.
    encoding : str, default "utf-8"
        Of a text file.
    unicode_errors : str, default "strict"
        What to do with bytes that do not decode, as in `bytes.decode`.
    format : {"text", "csv", "tsv", "jsonl", "parquet"}, optional
        Of a file. By default its name and content tell.

    Attributes
    ----------
    nodes : list
        Every node.

    Examples
    --------
    >>> sorted(RandomWalks([("a", "b"), ("b", "c")], directed=True, num_walks=1))
    [['a', 'b', 'c'], ['b', 'c'], ['c']]
    """

    changes = is_generated = True  # so that training makes the walks again for each epoch, and stores none

    def __init__(
        self,
        edges: Any,
        p: float = 1.0,
        q: float = 1.0,
        *,
        num_walks: int = 10,
        walk_length: int = 80,
        directed: bool | None = None,
        weight: Column | bool | None = None,
        source: Column | None = None,
        target: Column | None = None,
        nodes: Iterable[Any] = (),
        seed: int = 1,
        header: bool | None = None,
        encoding: str = "utf-8",
        unicode_errors: str = "strict",
        format: str | None = None,
    ) -> None:
        self.p = check_number("p", p, 1 / _BIAS_LIMIT, _BIAS_LIMIT)
        self.q = check_number("q", q, 1 / _BIAS_LIMIT, _BIAS_LIMIT)
        self.num_walks = check_integer("num_walks", num_walks, 1)
        self.walk_length = check_integer("walk_length", walk_length, 1, 1 << 30)
        self.seed = check_integer("seed", seed, 0, 1 << 63)
        check_choice("format", format, (None, "text", *FORMATS))
        graph = read_edges(edges, Layout(source, target, weight, header), Decoding(encoding, unicode_errors, format))
        keys = graph.keys
        if further := as_keys(nodes, "nodes"):
            keys = list(dict.fromkeys([*keys, *further]))
            if graph.keys and {type(node) for node in further}.isdisjoint(map(type, graph.keys)):
                raise TypeError(f"nodes= has {further[0]!r}, but the edges have nodes like {keys[0]!r}; use one type")
        if not keys:
            raise ValueError("the graph is empty: it has no edges")
        one_way = bool(graph.is_directed if directed is None else directed and graph.is_directed is not False)
        self._adjacency = _adjacency(graph, len(keys), one_way)
        super().__init__(keys)

    @property
    def nodes(self) -> list[Any]:
        """Every node."""
        return self._keys

    def __len__(self) -> int:
        return self.num_walks * len(self._keys)

    def __repr__(self) -> str:
        return f"RandomWalks<{len(self):,} walks on {len(self._keys):,} nodes, p={self.p:g}, q={self.q:g}>"

    def pieces(self) -> Iterator[tuple[int, np.ndarray]]:
        """Yield the number of a walk, and the nodes at which it and the next ones start."""
        random, count = np.random.default_rng(self.seed), len(self._keys)
        step = 1 + PIECE // self.walk_length
        # Each round starts once from every node, in a new order. A small graph has several rounds in a piece.
        for rounds in slices(self.num_walks, step // count):
            in_order = np.tile(np.arange(count, dtype=np.int32), (rounds.stop - rounds.start, 1))
            starts = random.permuted(in_order, axis=1).ravel()
            yield from ((rounds.start * count + run.start, starts[run]) for run in slices(len(starts), step))

    def _numbers(self, piece: tuple[int, np.ndarray]) -> np.ndarray:
        first_number, starts = piece
        return Walker(*self._adjacency, self.p, self.q).walk(starts, self.walk_length, self.seed, first_number)


def _adjacency(graph: Edges, node_count: int, one_way: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Return what `Walker` takes: the rows' offsets, their sorted targets, and their running shares of weight."""
    ends, weights = graph.ends, graph.weights
    if weights is not None:
        ends, weights = ends[weights > 0], weights[weights > 0]
    sources, targets = ends.astype(np.int64).T
    pairs = sources << 32 | targets
    if not one_way:
        is_link = sources != targets  # a loop is its own way back
        pairs = np.concatenate([pairs, (targets << 32 | sources)[is_link]])
        weights = None if weights is None else np.concatenate([weights, weights[is_link]])
    if weights is None:
        pairs.sort()
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    else:
        pairs, places = np.unique(pairs, return_inverse=True)
        weights = np.bincount(places, weights / weights.max(initial=0))
    offsets = np.searchsorted(pairs, np.arange(node_count + 1) << 32)
    shares = None if weights is None or (weights == weights[:1]).all() else running_shares(offsets, weights)
    return offsets, pairs.astype(np.int32), shares
