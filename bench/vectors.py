"""Files and queries, on random vectors under the corpus's words."""

import tempfile
from collections import Counter
from importlib import import_module
from pathlib import Path

import numpy as np


def vectors_file(run, rows, size, binary):
    path = Path(run.work, f"vectors-{rows}-{size}.{'bin' if binary else 'txt'}")
    if not path.exists():
        from .quality import as_ours

        words = [word for word, _ in Counter(Path(run.corpus).read_text().split()).most_common(rows)]
        keys = words + [f"filler{number}" for number in range(rows - len(words))]
        vectors = np.random.default_rng(0).standard_normal((rows, size), np.float32) / 4
        as_ours(keys, vectors).save_word2vec_format(path, binary=binary)
    return str(path)


def use(run, library, task, rows, size):
    load = import_module(f"{library}.models").KeyedVectors.load_word2vec_format
    if task.startswith("load"):
        path = vectors_file(run, rows, size, task == "load binary")
        with run:
            load(path, binary=task == "load binary")
        return
    wv = load(vectors_file(run, rows, size, True), binary=True)
    queries = wv.index_to_key[:1000]
    wv.most_similar(queries[0])  # lets gensim fill its cache of norms
    with tempfile.TemporaryDirectory() as folder, run:
        if task.startswith("save"):
            wv.save_word2vec_format(f"{folder}/vectors", binary=task == "save binary")
        elif task == "analogies":
            wv.evaluate_word_analogies(f"{run.data}/eval/questions-words.txt")
        elif task == "1,000 queries" and library == "w2v_c":
            wv.most_similar_batch(queries)
        else:
            for query in queries[: 100 if task == "most_similar" else None]:
                wv.most_similar(query)
    if task == "most_similar":
        run.seconds /= 100
