"""Saves small models and their answers with the installed gensim, 3.8 or 4: `python make_gensim_samples.py FOLDER`."""

import json
import os
import random
import sys

import gensim
from gensim.models import Doc2Vec, FastText, Phrases, TfidfModel, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.doc2vec import TaggedDocument
from gensim.models.phrases import Phraser

IS_OLD = gensim.__version__.startswith("3.")
SMALL = {"size" if IS_OLD else "vector_size": 4, "min_count": 1, "workers": 1}
chance = random.Random(0)
SENTENCES = [["abc"[n % 3] + chance.choice("defghi") + "x" for _ in range(8)] for n in range(60)]
SENTENCES = [words + ["new", "york", "of", "żółć"] * (n % 4 == 0) for n, words in enumerate(SENTENCES)]
QUERY = ["adx", "aex", "new", "york", "of", "żółć", "bdx"]
answers = {"sentences": SENTENCES, "query": QUERY}


class Counter(CallbackAny2Vec):
    def __init__(self):
        self.epochs = []


def save(name, model, answer, **options):
    if not IS_OLD:
        model.lifecycle_events = None  # they describe the machine
    model.save(os.path.join(sys.argv[1], name), **options)
    answers[name] = answer


def vectors(wv, keys=("adx", "żółć")):
    return [[key, wv[key].tolist()] for key in keys]


def save_doc2vec(name, tags, keys, **options):
    documents = [TaggedDocument(words, tags(n)) for n, words in enumerate(SENTENCES)]
    model = Doc2Vec(documents, vector_size=4, min_count=1, workers=1, window=2, **options)
    save(name, model, {"wv": vectors(model.wv), "dv": vectors(model.docvecs if IS_OLD else model.dv, keys)})


save_doc2vec("doc2vec-dbow", lambda n: [n], [0, 59], dm=0)
save_doc2vec("doc2vec-dm-hs", lambda n: [f"doc{n}"], ["doc0", "doc59"], hs=1, negative=0)
save_doc2vec("doc2vec-concat", lambda n: [n, "abc"[n % 3]], [0, 59, "a", "c"], dm_concat=1)
if IS_OLD:
    model = Word2Vec(SENTENCES, callbacks=[Counter()], **SMALL)
    model.trainables.vectors_lockf[model.wv.vocab["adx"].index] = 0
    model.wv.most_similar("adx")
    save("word2vec", model, vectors(model.wv))
    save("word2vec-split", model, vectors(model.wv), sep_limit=50)
    save("vectors", model.wv, vectors(model.wv))
    model = Word2Vec(SENTENCES, sg=1, hs=1, negative=0, **SMALL)
    answers["score"] = model.score([QUERY], 1).tolist()
    save("word2vec-hs", model, vectors(model.wv))
    model = FastText(SENTENCES, bucket=20, **SMALL)
    save("fasttext", model, vectors(model.wv, ["adx", "żółć", "żółty"]))
    save("fasttext-vectors", model.wv, answers["fasttext"])
    phrases = Phrases(SENTENCES, 1, 1, common_terms=["of"])
    save("phrases", phrases, phrases[QUERY])
    save("phraser", Phraser(phrases), Phraser(phrases)[QUERY])
    phrases = Phrases(SENTENCES, 1, 0.9, scoring="npmi", delimiter=b"-")
    save("phrases-npmi", phrases, phrases[QUERY])
    dictionary = gensim.corpora.Dictionary(SENTENCES)
    save("dictionary", dictionary, dictionary.doc2bow(QUERY))
    tfidf = TfidfModel(dictionary=dictionary)
    save("tfidf", tfidf, tfidf[answers["dictionary"]])
with open(os.path.join(sys.argv[1], "answers.json"), "w") as file:
    json.dump(answers, file)
