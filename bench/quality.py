"""The scores behind the quality gate. Every side's vectors go through the same code."""

from pathlib import Path

import numpy as np

from w2v_c import KeyedVectors

RATED_PAIRS = ("wordsim353.tsv", "simlex999.txt", "men.tsv")


def as_ours(keys, vectors):
    result = KeyedVectors(vectors.shape[1])
    result.add_vectors(list(keys), vectors)
    return result


def word_scores(run, keys, vectors):
    if not run.data:
        return {}
    wv, folder = as_ours(keys, vectors), Path(run.data, "eval")
    return {
        "analogy": wv.evaluate_word_analogies(folder / "questions-words.txt", restrict_vocab=30_000)[0],
        "similarity": float(np.mean([wv.evaluate_word_pairs(folder / name)[1][0] for name in RATED_PAIRS])),
    }


def group_scores(keys, vectors, groups):
    """The share of the 10 nearest neighbours that are in an item's own group, among the 20,000 commonest."""
    wv = as_ours(keys[:20_000], vectors[:20_000])
    asked = wv.index_to_key[:: max(len(wv) // 2000, 1)]
    answers = zip(asked, wv.most_similar_batch(asked), strict=True)
    hits = [(int(key) - int(other)) % groups == 0 for key, neighbours in answers for other, _ in neighbours]
    return {"recovery": float(np.mean(hits))}
