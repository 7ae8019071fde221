"""Phrases, and the peers of fastText, GloVe and co-occurrence SVD."""

import os
import subprocess
import tempfile
from collections import Counter
from importlib import import_module

import numpy as np

from .inputs import token_lists


def phrases(run, library):
    models = import_module(f"{library}.models")
    corpus = models.word2vec.LineSentence(run.corpus)
    with run:
        frozen = models.Phrases(corpus).freeze()
        tokens = sum(map(len, frozen[corpus]))
    return {"thousand phrases": len(frozen.phrasegrams) / 1e3, "million tokens": tokens / 1e6}


def official_fasttext(run, sg, epochs):
    import fasttext

    settings = {"model": "skipgram" if sg else "cbow", "lr": 0.025, "t": 1e-3, "epoch": epochs, "verbose": 0}
    with run:
        model = fasttext.train_unsupervised(run.corpus, thread=run.workers, **settings)
    from .quality import word_scores

    return word_scores(run, model.words, np.stack([model.get_word_vector(word) for word in model.words]))


def scipy_ppmi_svd(run, window=5):
    from scipy import sparse
    from sklearn.utils.extmath import randomized_svd

    with run:
        counts = Counter(token for tokens in token_lists(run.corpus) for token in tokens)
        index = {word: number for number, (word, count) in enumerate(counts.most_common()) if count >= 5}
        lines = (
            [index[token] for token in tokens if token in index] + [-1] * window for tokens in token_lists(run.corpus)
        )
        ids = np.fromiter((number for line in lines for number in line), np.int32)
        matrix = sparse.csr_matrix((len(index), len(index)), dtype=np.float32)
        for distance in range(1, window + 1):
            left, right = ids[:-distance], ids[distance:]
            both = (left >= 0) & (right >= 0)
            matrix += sparse.csr_matrix((np.ones(both.sum(), np.float32), (left[both], right[both])), matrix.shape)
        matrix = (matrix + matrix.T).tocoo()
        sums = np.asarray(matrix.sum(axis=1)).ravel()
        contexts = sums**0.75 / (sums**0.75).sum()
        matrix.data = np.log(matrix.data / sums[matrix.row] / contexts[matrix.col]).clip(0)
        matrix.eliminate_zeros()
        left, values, _ = randomized_svd(matrix.tocsr(), 100, random_state=run.seed)
    from .quality import word_scores

    return word_scores(run, index, left * np.sqrt(values))


def stanford_glove(run, folder, epochs):
    script = (
        '"$0/vocab_count" -min-count 5 < "$1" > vocab'
        ' && "$0/cooccur" -vocab-file vocab -window-size 10 -memory 8 < "$1" > pairs'
        ' && "$0/shuffle" -memory 8 < pairs > shuffled'
        ' && "$0/glove" -input-file shuffled -vocab-file vocab -save-file vectors -vector-size 100 -x-max 10'
        ' -iter "$2" -threads "$3"'
    )
    from w2v_c import KeyedVectors

    from .training import scores_of

    with tempfile.TemporaryDirectory() as work:
        arguments = [os.path.abspath(folder), os.path.abspath(run.corpus), str(epochs), str(run.workers)]
        with run:
            subprocess.run(["sh", "-c", script, *arguments], cwd=work, check=True, capture_output=True)
        return scores_of(run, KeyedVectors.load_word2vec_format(f"{work}/vectors.txt"))
