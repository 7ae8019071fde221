"""Short queries for names and for known documents, and classifying short texts."""

import lzma
import re
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

import numpy as np

from .documents import reuters

TOPN = 10
QUERIES = 300


def labelled(run, name):
    """(label, text) for each line."""
    if name == "reuters":
        return reuters(run)
    with lzma.open(Path(run.data, "labelled", f"{name}.tsv.xz"), "rt") as file:
        return [tuple(line.rstrip("\n").split("\t", 1)) for line in file]


def short_queries(texts, seed):
    """Names of one to three words, and phrases that only one text has, each with the texts that hold it.

    A name is a run of words that 10 to 100 texts hold, and that accounts for half the texts of one of its words.
    """
    random, documents = Random(seed), [re.findall(r"[^\W_]+", text.lower()) for text in texts]
    frequency = Counter(word for words in documents for word in set(words))
    names, known = {}, {}
    for length in (1, 2, 3):
        holders = defaultdict(set)
        for number, words in enumerate(documents):
            for phrase in zip(*(words[start:] for start in range(length)), strict=False):
                holders[phrase].add(number)
        rarest = {phrase: min(map(frequency.get, phrase)) for phrase in holders if "".join(phrase).isalpha()}
        common = [phrase for phrase in rarest if TOPN <= len(holders[phrase]) <= 100]
        common = [phrase for phrase in common if 2 * len(holders[phrase]) >= rarest[phrase]]
        unique = [phrase for phrase, least in rarest.items() if len(holders[phrase]) == 1 and least <= 100]
        for queries, phrases in (names, common), (known, unique):
            queries |= {" ".join(phrase): holders[phrase] for phrase in random.sample(phrases, QUERIES // 3)}
    return names, known


def searcher(library, texts, **settings):
    """Indexes the texts, and returns a function from a query to the numbers of the best of them."""
    if library == "w2v_c":
        from w2v_c.similarities import DocumentIndex

        index = DocumentIndex(texts, **settings)
        return lambda query: [hit.id for hit in index.search(query, TOPN)]

    import bm25s

    retriever = bm25s.BM25()
    retriever.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)

    def search(query):
        tokens = bm25s.tokenize(query, return_ids=False, show_progress=False)
        return retriever.retrieve(tokens, k=TOPN, show_progress=False).documents[0].tolist()

    return search


def indexing(run, library, collection="reviews"):
    texts = [text for _, text in labelled(run, collection)]
    searcher(library, texts[:20])  # imports the library
    with run:
        searcher(library, texts)


def known_items(run, library, collection="reviews", **settings):
    """Times the queries, one at a time."""
    texts = [text for _, text in labelled(run, collection)]
    names, known = short_queries(texts, run.seed)
    search = searcher(library, texts, **settings)
    with run:
        found = {query: search(query) for query in [*names, *known]}
    held = [len(holders.intersection(found[query])) / TOPN for query, holders in names.items()]
    ranks = [
        sum(1 / rank for rank, hit in enumerate(found[query], 1) if hit in holders) for query, holders in known.items()
    ]
    return {"hits with the name": float(np.mean(held)), "known-item MRR": float(np.mean(ranks))}


def classify(run, library, collection="polarity", **settings):
    """Logistic regression on the vectors of the texts, trained on four fifths of them."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import train_test_split
    from sklearn.pipeline import make_pipeline

    from w2v_c.sklearn import EmbeddingVectorizer

    labels, texts = zip(*labelled(run, collection), strict=True)
    train, test, train_labels, test_labels = train_test_split(texts, labels, test_size=0.2, random_state=run.seed)
    vectorizer = TfidfVectorizer() if library == "sklearn" else EmbeddingVectorizer(n_jobs=run.workers, **settings)
    with run:
        accuracy = make_pipeline(vectorizer, LogisticRegression()).fit(train, train_labels).score(test, test_labels)
    return {"accuracy": accuracy}
