"""node2vec by a peer, from a file of edges to a file of vectors. This runs on the peer's own Python."""

import json
import os
import sys
import time

import numpy as np


def pecanpy(path, workers, seed, p, q):
    from pecanpy.pecanpy import SparseOTF

    started = time.perf_counter()
    graph = SparseOTF(p=p, q=q, workers=workers, random_state=seed)
    graph.read_edg(path, weighted=False, directed=False)
    vectors = graph.embed(dim=128, num_walks=10, walk_length=80, window_size=10, epochs=1)
    return time.perf_counter() - started, graph.nodes, vectors


def ensmallen(path, workers, seed, p, q):
    from ensmallen import Graph, models

    started = time.perf_counter()
    graph = Graph.from_csv(
        edge_path=path,
        edge_list_separator="\t",
        edge_list_header=False,
        sources_column_number=0,
        destinations_column_number=1,
        directed=False,
        verbose=False,
    )
    # Its window is never shrunk, so 5 has about as many pairs as word2vec's 10.
    model = models.SkipGram(
        embedding_size=128,
        window_size=5,
        number_of_negative_samples=5,
        walk_length=80,
        iterations=10,
        return_weight=1 / p,
        explore_weight=1 / q,
        epochs=1,
        random_state=seed,
        verbose=False,
    )
    vectors = model.fit_transform(graph)[0]
    return time.perf_counter() - started, graph.get_node_names(), vectors


if __name__ == "__main__":
    library, settings, output = sys.argv[1], json.loads(sys.argv[2]), sys.argv[3]
    os.environ["RAYON_NUM_THREADS"] = os.environ["NUMBA_NUM_THREADS"] = str(settings["workers"])
    seconds, nodes, vectors = {"pecanpy": pecanpy, "ensmallen": ensmallen}[library](**settings)
    np.savez(output, seconds=seconds, nodes=np.array(nodes).astype(int), vectors=vectors)
