import io
import pickle

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from w2v_c import FastText, KeyedVectors
from w2v_c._vectors import queries, search
from w2v_c.models.fasttext import FastTextKeyedVectors, load_facebook_vectors, save_facebook_model

LETTERS = list("abcdefgh")


def filled(keys=LETTERS, dtype=np.float32):
    wv = KeyedVectors(6, dtype=dtype)
    wv.add_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 6)) * np.arange(1, len(keys) + 1)[:, None])
    return wv


@pytest.fixture(scope="module")
def subwords(sentences):
    return FastText(sentences[:200], vector_size=8, min_n=5, max_n=6, bucket=200, epochs=1, workers=1)


TAKE_TOKENS = [
    "n_similarity(tokens, other)",
    "n_similarity(other, tokens)",
    "get_mean_vector(tokens)",
    "doesnt_match(tokens)",
    "rank_by_centrality(tokens)",
    "distances(other[0], tokens)",
    "most_similar_to_given(other[0], tokens)",
    "most_similar(other[0], among=tokens)",
    "most_similar_batch(tokens)",
    "most_similar_batch(other, among=tokens)",
    "most_similar_batch(other, negatives=tokens)",
    "vectors_for_all(tokens).index_to_key",
    "recommend(tokens)",
    "recommend(other, among=tokens)",
    "evaluate_next_item([tokens], topn=3)",
    "wmdistance(tokens, other)",
    "wmdistance(other, tokens)",
]


@pytest.mark.parametrize("call", [*TAKE_TOKENS, "allocate_vecattrs(tokens, [int] * 3)"])
@pytest.mark.parametrize("text", ["abc", b"abc", np.str_("abc")])
def test_a_str_is_never_taken_for_its_letters(call, text):
    with pytest.raises(TypeError, match="is a (str|bytes)"):
        eval(f"wv.{call}", {"wv": filled(), "tokens": text, "other": ["d", "e", "f"]})


@pytest.mark.parametrize("keys", [LETTERS, list(range(70, -10, -10))], ids=["words", "ids"])
@pytest.mark.parametrize(
    "call", [*TAKE_TOKENS, "most_similar(tokens)", "most_similar_cosmul(tokens)", "__getitem__(tokens)"]
)
def test_any_holder_of_keys_answers_as_a_list(call, keys):
    arrow, pandas, _ = map(pytest.importorskip, ("pyarrow", "pandas", "ot"))

    def answer(hold):
        return repr(eval(f"wv.{call}", {"wv": filled(keys), "tokens": hold(keys[:3]), "other": keys[3:6]}))

    for hold in (
        tuple,
        iter,
        np.array,
        arrow.array,
        lambda few: list(arrow.array(few)),
        lambda few: pandas.Series(few, [5, 1, 0]),
    ):
        assert answer(hold) == answer(list)


def test_added_keys_are_plain():
    arrow = pytest.importorskip("pyarrow")
    wv = KeyedVectors(1)
    wv.add_vectors(np.array(["a", "b"]), [[1], [2]])
    wv[arrow.array([3, 4])] = [[3], [4]]
    wv[np.int64(5)], wv[arrow.scalar("c")], wv["x", "y"] = [5], [6], [7]
    wv.add_vector(arrow.scalar(3), [8])
    assert repr(wv.index_to_key) == repr(["a", "b", 3, 4, 5, "c", ("x", "y")])
    assert wv[arrow.scalar(3)] == 8 and arrow.scalar("c") in wv and arrow.scalar("z") not in wv and None not in wv
    with pytest.raises(ValueError, match="missing value"):
        wv.add_vectors(["d", None], [[1], [2]])
    assert "d" not in wv


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.float16])
def test_cosmul_scores_vectors_as_it_does_their_keys(dtype):
    wv = filled(dtype=dtype)
    shifted = 1 - cdist(wv["a", "b", "c"], wv.vectors, "cosine") / 2
    expected = shifted[0] * shifted[1] / (shifted[2] + 1e-6)
    for query in ((["a", "b"], ["c"]), ([wv["a"], 32 * wv["b"]], [wv["c"]]), (wv["a", "b"], wv["c"])):
        np.testing.assert_allclose(wv.most_similar_cosmul(*query, topn=None), expected, rtol=1e-4)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.float16])
def test_a_mean_matches_numpy(dtype):
    wv, given = filled(dtype=dtype), np.arange(6.0)
    units = wv.vectors / np.linalg.norm(wv.vectors.astype(float), axis=1, keepdims=True)
    np.testing.assert_allclose(wv.get_normed_vectors(), units, atol=1e-6)
    np.testing.assert_allclose(
        wv.get_mean_vector(["a", "?", "c"], [1, 9, -3]), (units[0] - 3 * units[2]) / 4, atol=1e-6
    )
    np.testing.assert_allclose(wv.get_mean_vector(["b", given]), (units[1] + given) / 2, atol=1e-6)
    assert wv.get_mean_vector(["?"]).tolist() == [0] * 6


@pytest.mark.parametrize("rows", [1, 2, 5, 7, 64, 1001])
@pytest.mark.parametrize("layout", [np.float32, np.float64, np.asfortranarray])
@pytest.mark.parametrize("threads", [1, 3])
def test_one_query_ranks_as_scipy_does(rows, layout, threads, monkeypatch):
    monkeypatch.setattr(search, "_THREAD_COST", 1)
    monkeypatch.setattr(search, "_BLOCK", 500)
    monkeypatch.setattr(search, "usable_cores", lambda: threads)
    random = np.random.default_rng(0)
    wv, query = KeyedVectors(37), random.normal(size=37)
    wv.add_vectors(range(rows), random.normal(size=(rows, 37)))
    wv.vectors = layout(wv.vectors)
    cosines = 1 - cdist([query], wv.vectors, "cosine")[0]
    np.testing.assert_allclose(wv.most_similar(query, topn=None), cosines, atol=1e-6)
    assert [key for key, _ in wv.most_similar(query, topn=70)] == np.argsort(-cosines)[:70].tolist()


@pytest.mark.parametrize("heap_limit", [0, 100])
def test_ties_keep_their_order_and_nan_is_left_out(heap_limit, monkeypatch):
    monkeypatch.setattr(queries, "_HEAP_LIMIT", heap_limit)
    wv = KeyedVectors(2)
    wv.add_vectors(LETTERS[:5], [[1, 0], [np.nan, 1], [0, 1], [2, 0], [4, 0]])
    assert wv.most_similar(np.array([1.0, 0])) == [("a", 1), ("d", 1), ("e", 1), ("c", 0)]


def test_a_sentence_vector_is_fasttexts(subwords, tmp_path):
    fasttext = pytest.importorskip("fasttext")
    save_facebook_model(subwords, tmp_path / "model.bin")
    theirs, ours = fasttext.load_model(str(tmp_path / "model.bin")), load_facebook_vectors(tmp_path / "model.bin")
    for text in ("t0w0 a", "of unseen t1w2 a t1w2", "a b", ""):
        for sentence in (text, text.split()):
            np.testing.assert_allclose(ours.get_sentence_vector(sentence), theirs.get_sentence_vector(text), atol=1e-6)
    with pytest.raises(TypeError, match="bytes"):
        ours.get_sentence_vector(b"t0w0")


@pytest.mark.parametrize(
    "call",
    ["get_sentence_vector({})", "get_mean_vector({})", "doesnt_match({})", "wmdistance({}, ['t2w0'])", "recommend({})"],
)
def test_a_word_without_ngrams_counts_as_unknown(subwords, call):
    pytest.importorskip("ot")
    words = ["t0w0", "unseen", "t1w0"]
    with_it, without = (eval("wv." + call.format(each), {"wv": subwords.wv}) for each in (["a", *words], words))
    assert repr(with_it) == repr(without) and not subwords.wv["a"].any()


def test_an_unseen_word_has_a_rank(subwords):
    wv = subwords.wv
    assert wv.rank("unseen", wv.most_similar("unseen")[2][0]) == 3
    assert wv.closer_than("t0w0", "unseen") == [
        key for key in wv.index_to_key if key != "t0w0" and wv.distance("t0w0", key) < wv.distance("t0w0", "unseen")
    ]


def test_subword_vectors_load_from_the_word2vec_format(tmp_path):
    with pytest.warns(UserWarning, match="repeat"):
        wv = FastTextKeyedVectors.load_word2vec_format(io.BytesIO(b"3 2\na 1 0\na 5 5\nb 3 4\n"))
    assert type(wv) is FastTextKeyedVectors and "c" not in wv
    wv["c"], wv["a"] = [0, 2], [2, 0]
    wv.save(tmp_path / "saved")
    for copy in (FastTextKeyedVectors.load(tmp_path / "saved"), pickle.loads(pickle.dumps(wv))):
        copy.adjust_vectors()
        assert copy.vectors.tolist() == [[2, 0], [3, 4], [0, 2]]
        assert copy.get_sentence_vector(["a", "unseen", "c"]).tolist() == [0.5, 0.5]


def test_vectors_and_counts_cannot_go_to_one_file(tmp_path):
    with pytest.raises(ValueError, match="out"):
        filled().vectors_for_all(LETTERS).save_word2vec_format(tmp_path / "out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_failed_addition_changes_nothing():
    wv = KeyedVectors(2, count=1)
    for add in (lambda: wv.add_vector("a", [1]), lambda: wv.add_vectors(["a"], [[1, 2]], {"size": [1, 2]})):
        with pytest.raises(ValueError):
            add()
    assert wv.index_to_key == [None] and not wv.key_to_index


def test_no_class_is_more_than_four_deep():
    assert len(FastTextKeyedVectors.__mro__[:-1]) <= 4
