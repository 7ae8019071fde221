"""Aligning two models and scoring next-item recommendations, against the same jobs written with gensim and SciPy."""

import lzma
from importlib import import_module

import numpy as np
from scipy.linalg import orthogonal_procrustes

import w2v_c


def keyed_vectors(library, keys, vectors):
    wv = import_module(f"{library}.models").KeyedVectors(vectors.shape[1])
    wv.add_vectors(keys, vectors)
    return wv


def align(run, library, rows=200_000, size=300):
    """Rotate one noisy view of a space onto another. The score is the mean cosine of a key's two vectors."""
    random = np.random.default_rng(run.seed)
    keys, vectors = [f"word{number}" for number in range(rows)], random.standard_normal((rows, size), np.float32)
    rotation = np.linalg.qr(random.standard_normal((size, size), np.float32))[0]
    turned = (vectors + random.standard_normal((rows, size), np.float32)) @ rotation
    wv, other = keyed_vectors(library, keys, vectors), keyed_vectors(library, keys[::-1], turned[::-1])
    with run:
        if library == "w2v_c":
            aligned = wv.aligned_to(other)
        else:
            shared = [key for key in wv.index_to_key if key in other]
            units = [each.get_normed_vectors()[[each.key_to_index[key] for key in shared]] for each in (wv, other)]
            aligned = keyed_vectors(library, wv.index_to_key, wv.vectors @ orthogonal_procrustes(*units)[0])
    cosines = [aligned.get_vector(key, True) @ other.get_vector(key, True) for key in keys[:1000]]
    return {"cosine": float(np.mean(cosines))}


def next_item(run, library):
    """The hit rate of one set of vectors on the last purchase of each customer."""
    with lzma.open(f"{run.data}/sessions/retail.txt.xz", "rt") as file:
        sessions = [items for line in file if len(items := line.split()) > 1]
    trained = w2v_c.Word2Vec([session[:-1] for session in sessions], sg=1, min_count=1, workers=1, seed=run.seed).wv
    wv = keyed_vectors(library, trained.index_to_key, trained.vectors)
    with run:
        if library == "w2v_c":
            return {"hit rate": wv.evaluate_next_item(sessions)}
        hits = 0
        for *basket, item in sessions:
            seen = set(basket)
            found = [key for key, _ in wv.most_similar(basket[-1], topn=10 + len(seen)) if key not in seen]
            hits += item in found[:10]
        return {"hit rate": hits / len(sessions)}
