import pickle

import numpy as np
import pytest
from scripts_of_the_world import SENTENCES
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.utils import estimator_checks
from support import run_python, topic_sentences

from w2v_c import FastText, KeyedVectors
from w2v_c.sklearn import EmbeddingVectorizer

TOKENS = topic_sentences(200, length=8)
TEXTS = [" ".join(tokens).upper() + "!" for tokens in TOKENS]


def small(**settings):
    return EmbeddingVectorizer(vector_size=16, **settings)


@pytest.mark.parametrize("pooling", ["mean", "tfidf", "sif"])
def test_pooling_matches_numpy_even_for_words_unseen_in_fit(model, pooling):
    wv, before = model.wv, model.wv.vectors.copy()
    counts = CountVectorizer(vocabulary=wv.index_to_key).transform(TEXTS).toarray()
    weights = {
        "mean": 1,
        "tfidf": TfidfVectorizer(vocabulary=wv.index_to_key).fit(TEXTS[:40]).idf_,
        "sif": 1e-3 / (1e-3 + counts[:40].sum(axis=0) / counts[:40].sum()),
    }[pooling]
    expected = normalize(counts * weights, "l1") @ wv.vectors
    if pooling == "sif":
        first = np.linalg.svd(expected[:40])[2][0]
        expected -= np.outer(expected @ first, first)
    vectorizer = EmbeddingVectorizer(model, pooling=pooling, normalize=False).fit(TEXTS[:40])
    np.testing.assert_allclose(vectorizer.transform(TEXTS), expected, atol=1e-4)
    np.testing.assert_allclose(vectorizer.set_params(normalize=True).transform(TOKENS), normalize(expected), atol=1e-3)
    assert clone(vectorizer).vectors is model and np.array_equal(wv.vectors, before)


def test_a_grid_search_over_a_pipeline_learns_the_topics():
    search = GridSearchCV(
        make_pipeline(small(), LogisticRegression()), {"embeddingvectorizer__pooling": ["mean", "sif"]}, cv=2
    )
    assert search.fit(TEXTS, [text[:2] for text in TEXTS]).best_score_ > 0.95


# check_estimator skips whatever takes text. These are its checks that need no table of numbers.
@pytest.mark.parametrize(
    "check",
    """estimator_cloneable estimator_repr no_attributes_set_in_init parameters_default_constructible valid_tag_types
    get_params_invariance set_params do_not_raise_errors_in_init_or_set_params mixin_order
    estimator_tags_renamed""".split(),  # noqa: SIM905
)
def test_estimator_check(check):
    getattr(estimator_checks, f"check_{check}")("EmbeddingVectorizer", EmbeddingVectorizer())


@pytest.mark.parametrize("pooling", ["mean", "tfidf", "sif"])
def test_the_transformer_contract_holds_on_text(pooling):
    vectorizer = small(pooling=pooling)
    with pytest.raises(NotFittedError):
        vectorizer.transform(TEXTS)
    parameters, rows = vectorizer.get_params(), vectorizer.fit_transform(iter(TEXTS))
    assert vectorizer.get_params() == parameters and rows.dtype == np.float32
    for again in vectorizer, pickle.loads(pickle.dumps(vectorizer)), clone(vectorizer).fit(TOKENS):
        np.testing.assert_allclose(again.transform(TEXTS[:9][::-1]), rows[:9][::-1], atol=1e-4)
    assert not vectorizer.transform(["", "zebra", []]).any() and vectorizer.transform([]).shape == (0, 16)


def test_tables_go_in_and_come_out():
    pandas = pytest.importorskip("pandas")
    table = pandas.DataFrame({"text": TEXTS, "stars": 1}, range(5, 205))
    for column in "text", ["text"]:
        result = make_column_transformer((small(), column)).set_output(transform="pandas").fit_transform(table)
        assert result.index.equals(table.index) and result.columns[-1].endswith("embeddingvectorizer15")
        np.testing.assert_array_equal(result, small().fit_transform(TEXTS))
    with pytest.raises(ValueError, match="2 columns"):
        small().fit(table)


def test_pretrained_keys_are_found_by_spelling_subwords_and_number(sentences):
    wv = KeyedVectors(4)
    wv.add_vectors(["Bush", "bush", "cafe", 7], np.eye(4))
    rows = EmbeddingVectorizer(wv).fit_transform(["Bush", "BUSH", "Café", [7, 0]])
    np.testing.assert_array_equal(rows, np.eye(4))
    subwords = FastText(sentences[:99], vector_size=4, bucket=99, min_count=1, epochs=1).wv
    np.testing.assert_allclose(
        EmbeddingVectorizer(subwords, normalize=False).fit_transform(["New"])[0], subwords["new"]
    )


def test_every_script_gets_a_vector():
    sentences, queries, _ = zip(*SENTENCES.values(), strict=True)
    assert small(epochs=1).fit(sentences).transform(queries).any(axis=1).all()


@pytest.mark.parametrize(
    ("settings", "texts", "error", "message"),
    [
        ({}, "one text", ValueError, "one str"),
        ({}, ["a", float("nan")], TypeError, r"X\[1\] is nan"),
        ({}, ["?", ""], ValueError, "no text"),
        ({"pooling": "max"}, TEXTS, ValueError, "pooling"),
        ({"vectors": "vectors.txt"}, TEXTS, TypeError, "load_word2vec_format"),
        ({"vectors": KeyedVectors(2)}, TEXTS, ValueError, "none of the words"),
        ({"tokenizer": str.lower}, TEXTS, TypeError, "tokenizer returns is a str"),
    ],
)
def test_bad_input_is_named(settings, texts, error, message):
    with pytest.raises(error, match=message):
        small(**settings).fit(texts)


def test_the_package_does_not_load_scikit_learn():
    assert run_python("import sys, w2v_c; w2v_c.Word2Vec; print('sklearn' in sys.modules)").stdout == "False\n"


def test_raw_texts_find_the_words_of_token_lists_with_capitals():
    vectorizer = small().fit([["Café", "noir"], ["Thé", "vert"]])
    np.testing.assert_array_equal(vectorizer.transform(["Café"]), vectorizer.transform([["Café"]]))
    assert vectorizer.transform(["Café"]).any()


@pytest.mark.parametrize("setting", [{"normalize": "l1"}, {"tokenizer": "split"}])
def test_a_str_is_no_norm_or_tokenizer(setting):
    with pytest.raises((TypeError, ValueError), match=next(iter(setting))):
        small(**setting).fit(TEXTS)
