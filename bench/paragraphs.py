"""Doc2Vec on labelled documents, long and short, and the fine-tuning of pretrained vectors."""

import lzma
from importlib import import_module
from pathlib import Path

import numpy as np


def labelled(data, name):
    """The labels and the token lists of a file of lines "label, tab, text"."""
    with lzma.open(Path(data, f"labelled/{name}.tsv.xz"), "rt") as file:
        rows = [line.rstrip("\n").split("\t", 1) for line in file]
    return np.array([label for label, _ in rows]), [text.split() for _, text in rows]


def tagged(library, texts):
    document = import_module(f"{library}.models.doc2vec").TaggedDocument
    return [document(words, [number]) for number, words in enumerate(texts)]


def accuracy(vectors, labels):
    """Of logistic regression, over five folds."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold, cross_val_score

    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return float(cross_val_score(LogisticRegression(max_iter=1000), vectors, labels, cv=folds).mean())


def doc2vec(run, library, texts, task, **settings):
    """Times `task`, which is "train" or "infer", and scores the vectors that it gives."""
    labels, texts = labelled(run.data, texts)
    trainer, documents = import_module(f"{library}.models").Doc2Vec, tagged(library, texts)
    settings |= {"workers": run.workers, "seed": run.seed}
    if task == "train":
        with run:
            vectors = trainer(documents, **settings).dv.vectors
    else:
        model = trainer(documents, **settings)
        with run:
            vectors = model.infer_vectors(texts) if library == "w2v_c" else list(map(model.infer_vector, texts))
    return {"accuracy": accuracy(vectors, labels)}


def fine_tune(run, frozen_first):
    """Adapts vectors of length 1 from the corpus to short sentences, with some words hidden, to be learned as new.

    A hidden word's rank is that of its true vector among all, by the cosine with its new one.
    """
    from w2v_c import Word2Vec

    known, (_, texts) = Word2Vec(corpus_file=run.corpus, sg=1, workers=run.workers).wv, labelled(run.data, "polarity")
    known.unit_normalize_all()
    words, counts = np.unique([word for text in texts for word in text if word in known], return_counts=True)
    hidden = words[(counts >= 20) & (counts <= 100)][::10].tolist()
    given = known.vectors_for_all([word for word in known.index_to_key if word not in set(hidden)])
    with run:
        if frozen_first:
            tuned = Word2Vec.from_pretrained(given, texts, workers=run.workers).wv
        else:
            model = Word2Vec(sg=1, workers=run.workers)
            model.wv = tuned = given
            model.build_vocab(texts, update=True)
            model.train(texts)
    ranks = [(known.vectors @ tuned[word] >= known[word] @ tuned[word]).sum() for word in hidden]
    before, after = (wv.evaluate_word_pairs(Path(run.data, "eval/men.tsv"))[1][0] for wv in (known, tuned))
    return {"MEN before": before, "MEN after": after, "median rank": float(np.median(ranks))}
