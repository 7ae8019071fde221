"""Small models of every kind, and questions to put to them.

Run with a released version, `python old_samples.py ARCHIVE.zip` saves each model natively and as a pickle,
with its answers.
"""

import io
import json
import pickle
import sys
import zipfile

import numpy as np

from w2v_c import FastText, KeyedVectors, Phrases, Word2Vec, corpora, matutils, models, similarities, utils

_random = np.random.RandomState(0)
SENTENCES = [[f"{'abc'[n % 3]}{word}x" for word in _random.choice(list("defghi"), 8)] for n in range(60)]
SENTENCES = [words + ["new", "york", "of", "old"] * (n % 4 == 0) for n, words in enumerate(SENTENCES)]
QUERY = ["adx", "aex", "new", "york", "of", "old", "bdx"]
BAG = [(0, 2), (3, 1), (7, 1)]


def build():
    small = {"vector_size": 4, "min_count": 1, "workers": 1}
    dictionary = corpora.Dictionary(SENTENCES)
    bags = [dictionary.doc2bow(words) for words in SENTENCES]
    odd_keys = KeyedVectors(2)
    odd_keys.add_vectors(["adx", 7, (1, "a"), b"b"], np.arange(8.0).reshape(4, 2))
    odd_keys.set_vecattr(7, "tag", "noun")
    scanned, untrained, grown = Word2Vec(**small), Word2Vec(**small), Word2Vec(SENTENCES, hs=1, **small)
    scanned.scan_vocab(SENTENCES)
    untrained.build_vocab(SENTENCES, keep_raw_vocab=True)
    grown.build_vocab([["later", "words"]] * 3, update=True)
    fasttext = FastText(SENTENCES, bucket=20, **small)
    npmi = Phrases(SENTENCES, 1, 0.5, scoring="npmi", connector_words={"of"})
    texts = [" ".join(words) for words in SENTENCES]
    return {
        "word2vec": Word2Vec(SENTENCES, **small),
        "word2vec-hs": Word2Vec(SENTENCES, sg=1, hs=1, negative=0, **small),
        "word2vec-softmax": Word2Vec(SENTENCES, softmax=True, **small),
        "word2vec-lambda": Word2Vec(SENTENCES, trim_rule=lambda *_: utils.RULE_DEFAULT, **small),
        "word2vec-grown": grown,
        "word2vec-scanned": scanned,
        "word2vec-untrained": untrained,
        "fasttext": fasttext,
        "fasttext-hs": FastText(SENTENCES, bucket=20, hs=1, negative=0, **small),
        "fasttext-vectors": fasttext.wv,
        "vectors": odd_keys,
        "glove": models.Glove(SENTENCES, **small),
        "svd": models.CooccurrenceSvd(SENTENCES, **small),
        "phrases": Phrases(SENTENCES, 1, 1),
        "phrases-npmi": npmi,
        "phrases-word2phrase": Phrases(SENTENCES, 1, 5, scoring=models.phrases.word2phrase_scorer),
        "phrases-frozen": npmi.freeze(),
        "dictionary": dictionary,
        "renumbering": corpora.Dictionary(SENTENCES[1:2]).merge_with(dictionary),
        "tfidf": models.TfidfModel(bags),
        "tfidf-smart": models.TfidfModel(dictionary=dictionary, smartirs="Lpu"),
        "tfidf-unitvec": models.TfidfModel(bags, normalize=matutils.unitvec),
        "lsi": models.LsiModel(bags, num_topics=3, id2word=dictionary),
        "plsa": models.PlsaModel(bags, num_topics=3),
        "lpi": models.LpiModel(bags, num_topics=3),
        "dense-similarity": similarities.MatrixSimilarity(bags[:9], num_features=len(dictionary)),
        "sparse-similarity": similarities.SparseMatrixSimilarity(bags[:9], num_features=len(dictionary)),
        "index-tfidf": similarities.DocumentIndex(texts, "tfidf"),
        **{f"index-{m}": similarities.DocumentIndex(texts, m, num_topics=3) for m in ("lsi", "plsa", "lpi", "desm")},
    }


def answers(name, model):
    """Labels, which must stay the same, and numbers, which must stay close."""
    kind, wv = name.partition("-")[0], getattr(model, "wv", model)
    if name == "word2vec-scanned":
        pairs = sorted(model.raw_vocab.items())
    elif isinstance(wv, KeyedVectors):
        pairs = wv.most_similar("adx", topn=3) + list(enumerate(wv["unseen" if kind == "fasttext" else "adx"]))
        if getattr(model, "hs", 0):
            pairs += enumerate(model.score([QUERY]))
        elif name in ("word2vec", "word2vec-softmax"):
            pairs += model.predict_output_word(QUERY[:2], topn=2)
    elif kind == "phrases":
        pairs = [(word, 0) for word in model[QUERY]] + sorted(model.find_phrases(SENTENCES).items())
    elif kind == "dictionary":
        pairs = model.doc2bow(QUERY) + sorted(model.dfs.items())
    elif kind == "index":
        pairs = [((hit.id, hit.snippet), hit.score) for hit in model.search("adx", 3)]
    else:
        pairs = list(enumerate(model[BAG])) if name.endswith("similarity") else model[BAG]
    return [str(label) for label, _ in pairs], [float(number) for _, number in pairs]


if __name__ == "__main__":
    with zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED) as archive:
        for name, model in build().items():
            model.save(buffer := io.BytesIO())
            archive.writestr(f"{name}.w2v", buffer.getvalue())
            archive.writestr(f"{name}.pickle", pickle.dumps(model))
            archive.writestr(f"{name}.json", json.dumps(answers(name, model)))
