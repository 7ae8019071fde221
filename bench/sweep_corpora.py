"""The sweep's corpora: text, sessions, graph walks and generated sequences, each with a score for its vectors."""

import lzma
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import scipy

from .paragraphs import accuracy, labelled
from .quality import as_ours

NEIGHBOURS = 10
GROUPS = 40


@dataclass
class Corpus:
    sentences: list
    score: Callable  # of a KeyedVectors
    chance: float  # a score up to this says nothing


def with_chance(sentences, score, margin):
    """Chance is the score of random vectors, plus a `margin` for the score's own noise."""
    keys, counts = np.unique(np.concatenate(sentences), return_counts=True)
    keys = keys[counts >= 5].tolist()
    return Corpus(
        sentences, score, score(as_ours(keys, np.random.default_rng(0).normal(size=(len(keys), 16)))) + margin
    )


def nearest(wv, keys):
    return [[key for key, _ in found] for found in wv.most_similar_batch(keys, topn=NEIGHBOURS)]


def text(corpus_file, data, words=1_000_000):
    """Scored by the Spearman correlation on MEN."""
    sentences = []
    with open(corpus_file) as file:
        while words > 0 and (line := file.readline()):
            sentences.append(line.split())
            words -= len(sentences[-1])
    return Corpus(sentences, lambda wv: wv.evaluate_word_pairs(Path(data, "eval/men.tsv"))[1][0], 0.08)


def retail(_, data):
    """Each customer's last item is held out, and should be among the nearest to the one before."""
    with lzma.open(Path(data, "sessions/retail.txt.xz"), "rt") as file:
        sessions = [items for items in map(str.split, file) if len(items) > 2]

    def hit_rate(wv):
        pairs = [items[-2:] for items in sessions if items[-2] in wv]
        found = nearest(wv, [before for before, _ in pairs])
        return np.mean([last in near for (_, last), near in zip(pairs, found, strict=True)])

    return with_chance([items[:-1] for items in sessions], hit_rate, 0.015)


def graph_walks(name, walks, length, _, data):
    """Scored by the share of a node's nearest neighbours that have a label in common with it."""
    with lzma.open(Path(data, f"graphs/{name}.edges.xz"), "rt") as file:
        edges = np.loadtxt(file, np.int64, usecols=(0, 1))
    links = scipy.sparse.csr_array((np.ones(2 * len(edges)), (edges.ravel(), edges[:, ::-1].ravel())))
    degrees, random = np.diff(links.indptr), np.random.default_rng(0)
    steps = [random.permutation(np.tile(np.flatnonzero(degrees), walks))]
    for _ in range(length - 1):
        steps.append(links.indices[links.indptr[steps[-1]] + random.integers(degrees[steps[-1]])])
    labels = defaultdict(set)
    for node, *names in map(str.split, Path(data, f"graphs/{name}.labels").read_text().splitlines()):
        labels[node].update(names)

    def agreement(wv):
        nodes = sorted(node for node in wv.index_to_key if labels[node])[:: len(wv) // 4000 + 1]
        found = zip(nodes, nearest(wv, nodes), strict=True)
        return np.mean([bool(labels[node] & labels[other]) for node, near in found for other in near])

    return with_chance(np.stack(steps, axis=1).astype(str).tolist(), agreement, 0.015)


def planted(*_, sessions, length, items, skew, mean_run=1):
    """A session draws 70% of its items from one group. Scored by the share of neighbours from an item's group."""
    random = np.random.default_rng(0)
    popularity = np.arange(1, items // GROUPS + 1) ** -float(skew)
    ranks = random.choice(len(popularity), (sessions, length), p=popularity / popularity.sum())
    sizes = np.arange(1, GROUPS + 1) ** -max(skew - 1.0, 0)
    own, other = (random.choice(GROUPS, shape, p=sizes / sizes.sum()) for shape in ((sessions, 1), ranks.shape))
    ids = ranks * GROUPS + np.where(random.random(ranks.shape) < 0.7, own, other)
    sentences = [np.repeat(row, random.geometric(1 / mean_run, length)).astype(str).tolist() for row in ids]

    def purity(wv):
        keys = sorted(wv.index_to_key)[:: len(wv) // 4000 + 1]
        found = zip(keys, nearest(wv, keys), strict=True)
        return np.mean([(int(key) - int(other)) % GROUPS == 0 for key, near in found for other in near])

    return with_chance(sentences, purity, 0.04)


def labelled_documents(name, _, data):
    """Scored by the accuracy of logistic regression on the documents' vectors, in order."""
    labels, texts = labelled(data, name)
    return Corpus(texts, lambda dv: accuracy(dv.vectors, labels), 0.56)


CORPORA = {
    "text": text,
    "retail": retail,
    "blogcatalog": partial(graph_walks, "blogcatalog", 2, 30),
    "ppi": partial(graph_walks, "ppi", 3, 30),
    "sparse": partial(planted, sessions=30_000, length=5, items=16_000, skew=0.5),
    "skewed": partial(planted, sessions=6000, length=30, items=4000, skew=1.8),
    "repeats": partial(planted, sessions=6000, length=8, items=2000, skew=1, mean_run=4),
}
DOCUMENTS = {name: partial(labelled_documents, name) for name in ("reviews", "polarity")}
