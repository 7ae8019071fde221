import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from w2v_c import FastText, KeyedVectors, Phrases, Word2Vec
from w2v_c._formats import gensim
from w2v_c._formats.saveload import SaveLoad
from w2v_c.corpora import Dictionary
from w2v_c.models import FrozenPhrases, TfidfModel

DATA = Path(__file__).parents[1] / "data"
OLD = DATA / "gensim-3.8"
ANSWERS = json.loads((OLD / "answers.json").read_text())


def and_resaved(model):
    model.save(buffer := io.BytesIO())
    return model, SaveLoad.load(io.BytesIO(buffer.getvalue()))


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *[(name, Word2Vec) for name in ("word2vec", "word2vec-split", "word2vec-hs")],
        *[(name, KeyedVectors) for name in ("vectors", "fasttext-vectors")],
        ("fasttext", FastText),
    ],
)
def test_gensim_3s_word_models_answer_alike_and_train_on(name, kind):
    for model in and_resaved(kind.load(OLD / name)):
        wv = getattr(model, "wv", model)
        for key, vector in ANSWERS[name]:
            np.testing.assert_allclose(wv[key], vector, atol=1e-6)
        assert wv.get_vecattr("york", "count") == 15 and len(wv.most_similar("adx")) == 10
        if model is not wv:
            before = wv["aex"].copy()
            model.build_vocab([["later", "aex"]] * 9, update=True)
            model.train(ANSWERS["sentences"], epochs=5)
            assert "later" in wv.key_to_index and not np.array_equal(wv["aex"], before)


def test_gensim_3s_tree_and_locks_are_kept():
    np.testing.assert_allclose(Word2Vec.load(OLD / "word2vec-hs").score([ANSWERS["query"]]), ANSWERS["score"], 0.03)
    model = Word2Vec.load(OLD / "word2vec-split", mmap="r")
    model.train(ANSWERS["sentences"], epochs=5)
    assert model.wv["adx"].tolist() == dict(ANSWERS["word2vec"])["adx"]


@pytest.mark.parametrize(
    ("name", "kind"), [("phrases", Phrases), ("phrases-npmi", Phrases), ("phraser", FrozenPhrases)]
)
def test_gensim_3s_phrases_join_alike(name, kind):
    for model in and_resaved(kind.load(OLD / name)):
        assert model[ANSWERS["query"]] == ANSWERS[name] != ANSWERS["query"]


def test_gensim_3s_dictionary_and_weights():
    bag = Dictionary.load(OLD / "dictionary").doc2bow(ANSWERS["query"])
    np.testing.assert_array_equal(bag, ANSWERS["dictionary"])
    np.testing.assert_allclose(TfidfModel.load(OLD / "tfidf")[bag], ANSWERS["tfidf"])


@pytest.mark.parametrize("name", ["doc2vec-dbow", "doc2vec-dm-hs", "doc2vec-concat"])
def test_gensim_3s_doc2vec_gets_gensim_4s_layout(name):
    states = []
    for folder in (OLD, DATA / "gensim-4"):
        saved = gensim._Unpickler(io.BytesIO((folder / name).read_bytes())).load()
        gensim._complete(saved, "", name, None)
        states.append(saved.state)
        for part, expected in json.loads((folder / "answers.json").read_text())[name].items():
            vectors = gensim._build(saved.state[part], {})
            assert [[key, vectors[key].tolist()] for key, _ in expected] == expected
    old, new = states
    assert new.keys() - old.keys() == {"lifecycle_events"}
    assert all(old[name] == new[name] for name in ("sg", "hs", "dm_concat", "layer1_size", "cbow_mean", "null_word"))
    assert all(old["dv"].state[name] == new["dv"].state[name] for name in ("index_to_key", "key_to_index"))


def test_a_foreign_object_outside_the_callbacks_is_refused():
    content = (OLD / "word2vec").read_bytes().replace(b"callbacks", b"my_things")
    with pytest.raises(pickle.UnpicklingError, match="refusing to load __main__.Counter"):
        Word2Vec.load(io.BytesIO(content))


def test_ngrams_with_gensims_early_hash_are_refused():
    content = (OLD / "fasttext").read_bytes().replace(b"compatible_hash", b"something_other")
    with pytest.raises(ValueError, match="too old.*hashed"):
        FastText.load(io.BytesIO(content))


def test_the_flags_of_a_pickled_dtype_are_not_trusted():
    whole = (OLD / "vectors").read_bytes()
    flags = b"J\xff\xff\xff\xffK\x00t"  # they end a dtype's state, and 63 says that the items are pointers
    assert flags in whole
    wv = KeyedVectors.load(io.BytesIO(whole.replace(flags, flags.replace(b"\x00", b"\x3f"))))
    assert not wv.vectors.dtype.hasobject and wv["adx"].tolist() == dict(ANSWERS["vectors"])["adx"]


def test_an_index_of_gensims_is_refused_by_its_name():
    # A sparse matrix's class has a lower-case name, and fails before the index that holds it is built.
    content = (
        b"\x80\x02cgensim.similarities.docsim\nSparseMatrixSimilarity\n)\x81cscipy.sparse._csr\ncsr_matrix\n)\x81."
    )
    with pytest.raises(pickle.UnpicklingError, match=r"docsim.SparseMatrixSimilarity; w2v_c opens gensim's Word2Vec"):
        SaveLoad.load(io.BytesIO(content))
