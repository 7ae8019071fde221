"""Runs packages built on gensim, with no gensim installed: `python -m w2v_c.run tests/outside/downstream.py`."""

import tempfile
from contextlib import chdir
from pathlib import Path

import gensim
import numpy as np


def recovery(vectors, groups):
    """The share of each item's five nearest neighbours that are in its own group."""
    units, groups = vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.asarray(groups)
    return (groups[np.argsort(-units @ units.T, axis=1)[:, 1:6]] == groups[:, None]).mean()


def karate_club():
    """Zachary's karate club, and the side that each member took."""
    import networkx

    graph = networkx.karate_club_graph()
    return graph, [graph.nodes[node]["club"] for node in graph]


def assert_ours(kind):
    assert kind.__module__.split(".")[0] == "w2v_c", f"{kind} is not w2v_c's"


def node2vec():
    from node2vec import Node2Vec

    graph, clubs = karate_club()
    model = Node2Vec(graph, dimensions=32, num_walks=20, quiet=True, seed=1).fit(window=10, min_count=1)
    assert_ours(type(model))
    return recovery(model.wv[list(map(str, graph))], clubs)


def karateclub():
    from karateclub import DeepWalk
    from karateclub.node_embedding.neighbourhood import deepwalk

    graph, clubs = karate_club()
    model = DeepWalk(dimensions=32, epochs=5)
    model.fit(graph)
    assert_ours(deepwalk.Word2Vec)
    return recovery(model.get_embedding(), clubs)


def nlpaug():
    """The share of the words that it replaces by one of the same topic."""
    from nlpaug.augmenter.word import WordEmbsAug

    random = np.random.default_rng(0)
    topics = [[f"{topic}{letter}" for letter in "abcdefghij"] for topic in ("red", "tan", "sky", "ash")]
    model = gensim.models.Word2Vec([random.choice(topics[n % 4], 9).tolist() for n in range(2000)], sample=0)
    model.wv.save_word2vec_format("vectors.bin", binary=True)
    augmenter = WordEmbsAug("word2vec", "vectors.bin", top_k=5, aug_p=1, aug_max=None)
    assert_ours(type(augmenter.model.model))
    words = model.wv.index_to_key
    replaced = augmenter.augment(" ".join(words))[0].split()
    return np.mean([new != old and new[:3] == old[:3] for old, new in zip(words, replaced, strict=True)])


def spec2vec():
    """Generated spectra in ten families, each of which shares a pool of peaks."""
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
    assert_ours(type(model))
    assert model.window == 500 and len(gensim.models.Word2Vec.load("spectra_iter_5.model").wv) == len(model.wv)
    export_model(model, "model.json", "weights.npy")
    assert np.array_equal(import_model("model.json", "weights.npy").wv.vectors, model.wv.vectors)
    return recovery(np.array([calc_vector(model, document, 0.5) for document in documents]), families)


def fastnode2vec():
    """It feeds its walks through a private method of gensim's, so it must be refused: 1 if it is."""
    from fastnode2vec import Graph, Node2Vec

    graph, clubs = karate_club()
    assert_ours(Node2Vec.__base__)
    model = Node2Vec(Graph(list(graph.edges), directed=False, weighted=False), dim=32, walk_length=80, window=10)
    try:
        model.train(epochs=100)
    except TypeError as error:
        return float("_do_train_job" in str(error))
    return 0


# The least score of each. gensim's own are 0.965 in node2vec and 0.464 in spec2vec.
FLOORS = {node2vec: 0.9, karateclub: 0.9, nlpaug: 0.9, spec2vec: 0.4, fastnode2vec: 1}

if __name__ == "__main__":
    assert not list(Path(np.__file__).parents[1].glob("gensim*")), "gensim is installed"
    for job, floor in FLOORS.items():
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            score = job()
        print(f"{job.__name__}: {score:.3f}")
        assert score >= floor, job.__name__
