import gzip
import io
import pickle
import sys
import tracemalloc
from collections import Counter

import numpy as np
import pytest
import scipy.sparse
import scipy.stats

from w2v_c import Word2Vec
from w2v_c.corpora import RandomWalks
from w2v_c.corpora.encoded import EncodedCorpus, IdStore, Reading


def steps(walks):
    return {step for walk in walks for step in zip(walk, walk[1:], strict=False)}


def shares_from(walks, node):
    counts = Counter(b for walk in walks for a, b in zip(walk, walk[1:], strict=False) if a == node)
    return {target: count / counts.total() for target, count in counts.items()}


@pytest.mark.parametrize("p, q", [(1, 1), (0.25, 0.25), (4, 0.5), (0.2, 5), (30, 30), (1e-9, 1), (1e9, 1e9), (1, 1e-9)])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("directed", [False, True])
def test_transitions_have_the_exact_probabilities(p, q, weighted, directed):
    random, size = np.random.default_rng(3), 12
    matrix = (random.random((size, size)) < 0.22) * (random.uniform(0.2, 3, (size, size)) if weighted else 1.0)
    matrix[0, 1:] = matrix[1:, 0] = matrix[3, 3] = 1  # a hub, and a loop
    matrix = matrix if directed else np.maximum(matrix, matrix.T)
    walks = np.array(list(RandomWalks(scipy.sparse.csr_array(matrix), p, q, num_walks=1500, walk_length=8)))

    bias = np.where(np.eye(size), 1 / p, np.where(matrix > 0, 1, 1 / q))
    exact = bias[:, None, :] * matrix[None, :, :]
    later, first = np.zeros_like(exact), np.zeros_like(matrix)
    np.add.at(later, (walks[:, :-2], walks[:, 1:-1], walks[:, 2:]), 1)
    np.add.at(first, (walks[:, 0], walks[:, 1]), 1)
    for seen, weights in ((later, exact), (first, matrix)):
        chances, totals = weights / weights.sum(-1, keepdims=True), seen.sum(-1, keepdims=True)
        assert not seen[chances == 0].any()
        below, above = scipy.stats.binom.cdf(seen, totals, chances), scipy.stats.binom.sf(seen - 1, totals, chances)
        assert np.minimum(below, above).min() > 1e-6


def test_a_hub_with_extreme_biases_takes_memory_for_its_edges_only():
    star = np.stack([np.zeros(50_000, int), np.arange(1, 50_001)], axis=1)
    tracemalloc.start()
    walks = RandomWalks(star, p=1e12, q=1e12, num_walks=1, walk_length=20)
    assert EncodedCorpus(walks, Reading(), keep=False).word_count == 50_001 * 20
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * len(star)


def test_walks_depend_on_the_seed_and_not_on_the_threads():
    edges = np.random.default_rng(0).integers(500, size=(3000, 2))
    walks = RandomWalks(edges, 0.5, 2, seed=5)
    listed = list(walks)
    assert len(listed) == len(walks) and Counter(walk[0] for walk in listed) == dict.fromkeys(walks.nodes, 10)
    assert len(set(map(tuple, listed))) == len(listed)
    assert listed == list(pickle.loads(pickle.dumps(walks))) != list(RandomWalks(edges, 0.5, 2, seed=6))
    for workers in (1, 3):
        ids = EncodedCorpus(walks, Reading(workers), keep=True).index_by(range(500)).store.ids()
        assert ids.reshape(-1, 81)[:, :80].tolist() == listed


def test_training_stores_no_walk(monkeypatch):
    stored = []
    monkeypatch.setattr(IdStore, "append", lambda self, ids: stored.append(len(ids)))
    model = Word2Vec(RandomWalks([(1, 2), (2, 3)]), vector_size=4, epochs=2)
    assert model.corpus_total_words == 3 * 10 * 80 and not stored


def test_dead_ends_and_lone_nodes_end_a_walk():
    walks = RandomWalks([("a", "b", 1), ("b", "c", 2), ("c", "a", 0)], 2, 2, directed=True, nodes=["z"], num_walks=1)
    assert sorted(walks) == [["a", "b", "c"], ["b", "c"], ["c"], ["z"]]
    assert set(Word2Vec(walks, min_count=1, vector_size=4).wv.index_to_key) == set("abcz")
    assert list(RandomWalks([], nodes=[1], num_walks=1)) == [[1]]
    assert list(RandomWalks([(1, 1, 0)], num_walks=1)) == [[1]]


def test_repeated_edges_add_their_weights_but_count_once_without_any():
    edges = [(0, 1, 1), (1, 0, 2), (0, 2, 1)]
    assert shares_from(RandomWalks(edges, num_walks=100), 0) == pytest.approx({1: 0.75, 2: 0.25}, abs=0.02)
    assert shares_from(RandomWalks(edges, num_walks=100, weight=False), 0)[1] == pytest.approx(0.5, abs=0.02)


def test_vectors_recover_two_communities():
    edges = [(a, b) for a in range(40) for b in range(a) if a % 2 == b % 2] + [(0, 1)]
    wv = Word2Vec(RandomWalks(edges, q=2, walk_length=20), sg=1, sample=0, vector_size=16, workers=1).wv
    assert all(wv.most_similar(node, topn=1)[0][0] % 2 == node % 2 for node in range(40))


EDGES = [(1, 2, 0.5), (2, 30, 2), (30, 1, 1), (30, 4, 1)]
FILES = {
    "plain.txt": "1 2 0.5\n2 30 2\n30 1 1\n30 4 1",
    "snap.txt": "\ufeff# Nodes: 4\r\n# From\tTo\r\n1\t2\t0.5\r\n\r\n2\t30\t2 # strong\r\n30\t1\t1\r\n  30  4  1.0\r\n",
    "header.edges": "% konect\nu v Weight\n1 2 .5\n2 30 2\n30 1 1\n30 4 1\n",
    "networkx.edgelist": "1 2 {'weight': 0.5}\n2 30 {'a': 1, 'weight': 2}\n30 1 {}\n30 4 {'a': 3}\n",
    "floats.txt": "1 2.0 0.5\n2 3.000000000000000000e+01 2\n30 1.0 1\n30 4.0 1",
    "bare.csv": "1,2,0.5\n2,30,2\n30,1,1\n30,4,1\n",
    "commas.txt": "1, 2, 0.5\n2, 30, 2\n30, 1, 1\n30, 4, 1\n",
    "gephi.csv": "Id;Source;Target;Weight\n0;1;2;0.5\n1;2;30;2\n;;;\n2;30;1;1\n3;30;4;1\n",
    "pandas.csv": ",a,b,weight\n0,1,2,0.5\n1,2,30,2\n2,30,1,1\n3,30,4,1\n",
    "edges.jsonl": "".join(f'{{"from": {a}, "to": {b}, "weight": {c}}}\n' for a, b, c in EDGES),
}


def same_walks(edges, **options):
    walks, expected = RandomWalks(edges, num_walks=200, **options), RandomWalks(EDGES, num_walks=200)
    assert sorted(walks.nodes) == [1, 2, 4, 30] and set(map(type, walks.nodes)) == {int}
    assert steps(walks) == steps(expected)
    assert shares_from(walks, 2) == pytest.approx({1: 0.2, 30: 0.8}, abs=0.02)


@pytest.mark.parametrize("name", FILES)
def test_each_kind_of_file_gives_the_same_graph(name, tmp_path):
    pytest.importorskip("pyarrow")
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(FILES[name].encode()))
    same_walks(tmp_path / f"{name}.gz")


def test_an_edge_list_needs_no_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    same_walks(io.BytesIO(FILES["snap.txt"].encode()))
    with pytest.raises(ImportError, match=r"\[tables\]"):
        RandomWalks(io.BytesIO(FILES["bare.csv"].encode()))


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_tables_give_the_same_graph(library):
    pytest.importorskip("pyarrow")
    module = pytest.importorskip(library)
    make = module.table if library == "pyarrow" else module.DataFrame
    a, b, weights = map(list, zip(*EDGES, strict=True))
    same_walks(make({"a": a, "b": b, "weight": weights}))
    same_walks(make({"n": weights, "x": a, "y": b}), source="x", target="y", weight="n")
    with pytest.raises(ValueError, match="'n', 'x', 'y'; name two as source= and target="):
        RandomWalks(make({"n": weights, "x": a, "y": b}))
    with pytest.raises(TypeError, match="mixes types"):
        RandomWalks(make({"a": a, "b": list("wxyz")}))


def test_named_ends_keep_their_direction_in_any_order():
    pytest.importorskip("pyarrow")
    assert steps(RandomWalks({"Target": [2], "kind": ["x"], "Source": [1]}, directed=True)) == {(1, 2)}


def test_arrays_and_generators_give_the_same_graph():
    same_walks(np.array(EDGES))
    same_walks(np.array([(a, b, 2 * c) for a, b, c in EDGES], np.int32))
    same_walks(iter(EDGES))


def test_networkx_graphs_keep_their_direction_weights_and_nodes():
    networkx = pytest.importorskip("networkx")
    graph = networkx.Graph()
    graph.add_weighted_edges_from(EDGES, "strength")
    same_walks(graph, weight="strength")
    with pytest.raises(ValueError, match="attribute 'strenght'"):
        RandomWalks(graph, weight="strenght")
    assert steps(RandomWalks(networkx.DiGraph([(1, 2)]))) == {(1, 2)}
    assert steps(RandomWalks(networkx.DiGraph([(1, 2)]), directed=False)) == {(1, 2), (2, 1)}
    grid = networkx.grid_2d_graph(3, 3)
    grid.add_node("alone")
    assert set(Word2Vec(RandomWalks(grid), vector_size=4).wv.index_to_key) == set(grid)


def test_names_in_a_file_stay_as_they_are_written(tmp_path):
    pytest.importorskip("pyarrow")
    for text, nodes in {
        "007 7\n7 8\n": ["007", "7", "8"],
        "the of\nthe 2\n": ["the", "of", "2"],
        "New York\tOslo\nOslo\tNA\n": ["New York", "Oslo", "NA"],
        "ann #dogs\n#a comment\nann C#\n": ["ann", "#dogs", "C#"],
    }.items():
        assert RandomWalks(io.BytesIO(text.encode())).nodes == nodes
    (tmp_path / "e.csv").write_text("user,friend\nann,bob\n")
    with pytest.raises(ValueError, match="may be a header or an edge"):
        RandomWalks(tmp_path / "e.csv")
    assert RandomWalks(tmp_path / "e.csv", header=True).nodes == ["ann", "bob"]
    assert len(RandomWalks(tmp_path / "e.csv", header=False).nodes) == 4


@pytest.mark.parametrize(
    "edges, options, message",
    [
        (b"# c\n1 2\n\n3\n", {}, "line 4: expected 2 fields"),
        (b"1 2 1\n\n2 3 -1\n", {}, "line 3: a weight must be a number of 0 or more, not '-1'"),
        (b"1 2 1\n2 3 likes\n", {}, "line 2: a weight .* not 'likes'"),
        (b"1 2\n2 NA\n", {}, "missing value 'NA'"),
        (b"1 2 3 4\n", {}, "name two as source="),
        (b"%%MatrixMarket matrix coordinate\n2 2 1\n1 2 1\n", {}, "mmread"),
        (b"", {}, "empty"),
        ([(1, 2), (1, 2, 3)], {}, r"edges\[1\] has 3 values"),
        ([(1, None)], {}, "missing value"),
        ([(1, 2, np.nan)], {}, r"edges\[0\]: a weight"),
        (["ab"], {}, r"edges\[0\] is a str"),
        ([(1, 2)], {"p": 0}, "p must be"),
        ([(1, 2)], {"nodes": ["1"]}, "use one type"),
        (np.ones((5, 5)), {}, "adjacency matrix"),
        (scipy.sparse.eye_array(2, 3), {}, "square"),
    ],
)
def test_a_bad_graph_is_explained(edges, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        RandomWalks(io.BytesIO(edges) if isinstance(edges, bytes) else edges, **options)


@pytest.mark.parametrize("weight", [None, False])
def test_an_array_with_an_edge_in_each_column_is_refused(weight):
    with pytest.raises(ValueError, match=r"edges\.T"):
        RandomWalks(np.array([[0, 1, 2, 3], [1, 2, 3, 0]]), weight=weight)
