"""Runs packages built on gensim with and without `patch_gensim`, and compares: `python tests/outside/downstream.py`."""

import subprocess
import sys
import tempfile
from contextlib import chdir

import numpy as np

LIBRARY = sys.argv[2] if len(sys.argv) > 2 else None


def recovery(vectors, groups):
    """The share of each item's five nearest neighbours that are in its own group."""
    units, groups = vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.asarray(groups)
    return (groups[np.argsort(-units @ units.T, axis=1)[:, 1:6]] == groups[:, None]).mean()


def karate_club():
    """Zachary's karate club, and the side that each member took."""
    import networkx

    graph = networkx.karate_club_graph()
    return graph, [graph.nodes[node]["club"] for node in graph]


def assert_trained_by_library(kind):
    assert kind.__module__.split(".")[0] == LIBRARY, f"{kind} is not {LIBRARY}'s"


def node2vec():
    from node2vec import Node2Vec

    graph, clubs = karate_club()
    model = Node2Vec(graph, dimensions=32, num_walks=20, quiet=True, seed=1).fit(window=10, min_count=1)
    assert_trained_by_library(type(model))
    return recovery(model.wv[list(map(str, graph))], clubs)


def pecanpy():
    import networkx
    from pecanpy import pecanpy

    graph, clubs = karate_club()
    walker = pecanpy.SparseOTF.from_mat(networkx.to_numpy_array(graph), list(map(str, graph)), random_state=1)
    assert_trained_by_library(pecanpy.Word2Vec)
    return recovery(walker.embed(dim=32, num_walks=20, epochs=5), clubs)


def spec2vec():
    """Generated spectra in ten families, each of which shares a pool of peaks."""
    import gensim
    from matchms import Spectrum
    from spec2vec import SpectrumDocument, calc_vector
    from spec2vec.model_building import train_new_word2vec_model
    from spec2vec.serialization import export_model, import_model

    random, families = np.random.default_rng(0), np.arange(300) % 10
    pools = random.integers(50, 900, (10, 120))
    peaks = [
        np.unique([*random.choice(pools[family], 12), *random.integers(50, 900, 28)]).astype(float)
        for family in families
    ]
    documents = [
        SpectrumDocument(Spectrum(mz, random.uniform(0.2, 1, len(mz)), metadata={"precursor_mz": 950.0}))
        for mz in peaks
    ]
    train_new_word2vec_model(documents, [5, 15], "spectra.model", progress_logger=True, workers=1)
    model = gensim.models.Word2Vec.load("spectra.model")
    assert_trained_by_library(type(model))
    assert model.window == 500 and len(gensim.models.Word2Vec.load("spectra_iter_5.model").wv) == len(model.wv)
    if LIBRARY == "w2v_c":
        export_model(model, "model.json", "weights.npy")
        assert np.array_equal(import_model("model.json", "weights.npy").wv.vectors, model.wv.vectors)
    return recovery(np.array([calc_vector(model, document, 0.5) for document in documents]), families)


def fastnode2vec():
    from fastnode2vec import Graph, Node2Vec

    graph, clubs = karate_club()
    assert_trained_by_library(Node2Vec.__base__)
    model = Node2Vec(Graph(list(graph.edges), directed=False, weighted=False), dim=32, walk_length=80, window=10)
    try:
        model.train(epochs=100)
    except TypeError as error:
        assert "_do_train_job" in str(error)
        return float("inf")  # refused, as it must be
    return recovery(model.wv[list(graph)], clubs)


if __name__ == "__main__" and LIBRARY:
    if LIBRARY == "w2v_c":
        __import__("w2v_c").patch_gensim()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        print(f"\n{globals()[sys.argv[1]]()}")
elif __name__ == "__main__":
    for job in ("node2vec", "pecanpy", "spec2vec", "fastnode2vec"):
        commands = ([sys.executable, __file__, job, library] for library in ("gensim", "w2v_c"))
        theirs, ours = (float(subprocess.check_output(command).split()[-1]) for command in commands)
        print(f"{job}: gensim {theirs:.3f}, w2v_c {'refused' if ours == float('inf') else f'{ours:.3f}'}")
        assert ours >= theirs - 0.06, job
