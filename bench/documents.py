"""Bags of words, topic models and search."""

import lzma
from bisect import bisect_left
from collections import Counter, defaultdict
from importlib import import_module
from itertools import islice
from pathlib import Path

import numpy as np

from .inputs import token_lists


def weighted_lines(run, library, texts, one_by_one=False):
    package = import_module(library)
    with run:
        dictionary = package.corpora.Dictionary(texts)
        dictionary.filter_extremes()
        bags = (
            [dictionary.doc2bow(text) for text in texts]
            if library == "gensim" or one_by_one
            else dictionary.docs2bows(texts)
        )
        return package.matutils.corpus2csc(package.models.TfidfModel(bags)[bags], len(dictionary))


def tfidf(run, library, one_by_one=False):
    matrix = weighted_lines(run, library, list(token_lists(run.corpus)), one_by_one)
    return {"million entries": matrix.nnz / 1e6, "mean weight": matrix.data.mean()}


def lsi(run, library, topics=200):
    from scipy.sparse.linalg import svds
    from sklearn.utils.extmath import randomized_svd

    from w2v_c.corpora import LineSentence

    from .measure import Run

    matrix = weighted_lines(Run(), "w2v_c", LineSentence(run.corpus)).astype(np.float32)
    reference = Path(run.work, f"{Path(run.corpus).name}-singular-values.npy")
    package = import_module(library) if library in ("gensim", "w2v_c") else None
    with run:
        if library == "svds":
            values = np.sort(svds(matrix, topics, return_singular_vectors="u")[1])[::-1]
        elif library == "sklearn":
            values = randomized_svd(matrix, topics, random_state=run.seed)[1]
        else:
            corpus = package.matutils.Sparse2Corpus(matrix)
            values = package.models.LsiModel(corpus, topics, dict.fromkeys(range(matrix.shape[0]), "")).projection.s
    if library == "svds":
        np.save(reference, values)
    return {"worst error": float(np.abs(values / np.load(reference) - 1).max())} if reference.exists() else {}


def reuters(run):
    """(topic, text) for each story."""
    with lzma.open(Path(run.data, "reuters.tsv.xz"), "rt") as file:
        return [tuple(line.rstrip("\n").split("\t")[2:4]) for line in file]


def plsa(run, library, topics=64):
    """KL-NMF runs 50 iterations. The others then run as many as they need to reach that likelihood."""
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import CountVectorizer

    from w2v_c.models import PlsaModel

    counts = CountVectorizer(stop_words="english", min_df=2, dtype=np.float32).fit_transform(
        text for _, text in reuters(run)
    )
    goal, entries = Path(run.work, "nmf-likelihood.txt"), counts.tocoo()

    def likelihood(documents, words):
        products = np.einsum("ij,ij->i", documents[entries.row], words[entries.col])
        chances = products / (documents @ words.sum(axis=0))[entries.row]
        return float(entries.data @ np.log(chances.clip(1e-30), dtype=float) / entries.data.sum(dtype=float))

    if library == "sklearn":
        nmf = NMF(
            topics, beta_loss="kullback-leibler", solver="mu", init="random", max_iter=50, tol=0, random_state=run.seed
        )
        with run:
            documents, words = nmf.fit_transform(counts), nmf.components_.T
        goal.write_text(repr(likelihood(documents, words)))
    elif library == "enstop":
        from enstop.plsa import plsa_fit  # its estimator fails on NumPy 2

        def fit(iterations):
            options = {"n_iter": iterations, "n_iter_per_test": 1000, "tolerance": 0, "random_state": run.seed}
            documents, words = plsa_fit(counts, topics, np.ones(counts.shape[0], np.float32), **options)
            return documents, words.T

        needed = bisect_left(range(64), float(goal.read_text()), 1, key=lambda count: likelihood(*fit(count)))
        with run:
            documents, words = fit(needed)
    else:
        settings = {"held_out": 0, "tolerance": 0, "workers": run.workers}
        history = np.array(PlsaModel(counts.T, topics, iterations=200, **settings).likelihood_history)
        reached = np.flatnonzero(history >= float(goal.read_text()))
        with run:
            model = PlsaModel(counts.T, topics, iterations=reached[0] if len(reached) else 200, **settings)
        documents, words = model.document_topics, model.word_topics
    return {"log likelihood": likelihood(documents, words)}


def large_lpi(run):
    from w2v_c.models import LpiModel

    from .measure import Run

    matrix = weighted_lines(Run(), "w2v_c", list(islice(token_lists(run.corpus), 100_000)))
    with run:
        LpiModel(matrix, 100, workers=run.workers)


def read_table(path):
    return [line.split("\t")[:2] for line in path.read_text().splitlines()]


def mean_average_precision(index, folder):
    relevant = defaultdict(set)
    for query, document in read_table(folder / "qrels.tsv"):
        relevant[query].add(document)
    precisions = []
    for query, text in read_table(folder / "queries.tsv"):
        if query in relevant:
            ranks = [rank for rank, hit in enumerate(index.search(text, len(index)), 1) if hit.id in relevant[query]]
            precisions.append(sum(found / rank for found, rank in enumerate(ranks, 1)) / len(relevant[query]))
    return float(np.mean(precisions))


def retrieval(run, **settings):
    from w2v_c.similarities import DocumentIndex

    scores = {}
    for folder in sorted(Path(run.data, "retrieval").iterdir()):
        with run:
            index = DocumentIndex(dict(read_table(folder / "docs.tsv")), **settings)
        scores[f"MAP {folder.name}"] = mean_average_precision(index, folder)
    return scores


def clustering(run, method, topics=10):
    """k-means on the stories of the ten commonest topics, against their labels."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import normalized_mutual_info_score

    from w2v_c.similarities import DocumentIndex

    stories = reuters(run)
    common = dict(Counter(topic for topic, _ in stories).most_common(topics))
    labels, texts = zip(*(story for story in stories if story[0] in common), strict=True)
    with run:
        index = DocumentIndex(texts, method)
    points = index._by_term.T if method == "tfidf" else index.vectors
    return {
        "NMI": normalized_mutual_info_score(
            labels, KMeans(topics, n_init=10, random_state=run.seed).fit_predict(points)
        )
    }
