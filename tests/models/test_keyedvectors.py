import itertools

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from w2v_c import KeyedVectors

KEYS = [f"k{number}" for number in range(300)]


def filled(kind=KeyedVectors, keys=KEYS):
    wv = kind(12)
    wv.add_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 12)).astype(np.float32))
    return wv


@pytest.fixture
def theirs():
    return filled(pytest.importorskip("gensim.models").KeyedVectors)


def assert_alike(ours, theirs):
    if isinstance(theirs, list | tuple):
        assert type(ours) is type(theirs) and len(ours) == len(theirs)
        for pair in zip(ours, theirs, strict=True):
            assert_alike(*pair)
    else:
        assert ours == (theirs if isinstance(theirs, str) else pytest.approx(theirs, abs=2e-5))


@pytest.mark.parametrize(
    "call",
    [
        "most_similar(['k1', ('k2', 0.5)], ['k3'])",
        "most_similar('k1', topn=None, restrict_vocab=50)",
        "most_similar('k1', clip_start=100, clip_end=120, topn=99)",
        "most_similar_cosmul(['k1', 'k2'], ['k3'])",
        "similar_by_vector(np.arange(12.0), 3)",
        "similarity('k1', 'k2')",
        "n_similarity(['k1', 'k2'], ['k3'])",
        "distances('k1', ['k2', 'k3'])",
        "closer_than('k1', 'k2')",
        "rank('k1', 'k2')",
        "rank_by_centrality(['k1', 'k2', 'k3', 'k4', 'unknown'])",
        "doesnt_match(['k1', 'k2', 'k3', 'k4'])",
        "get_mean_vector(['k1', 'unknown', 'k2'], [1, 5, -2], post_normalize=True)",
        "most_similar_to_given('k1', ['k5', 'k6', 'k7'])",
        "relative_cosine_similarity('k1', 'k2')",
        "wmdistance(['k1', 'k1', 'k2', '?'], ['k2', 'k3'])",
        "__getitem__([7, 'k2'])",
    ],
)
def test_queries_answer_as_gensim_does(theirs, call):
    assert_alike(*(eval(f"wv.{call}", {"wv": wv, "np": np}) for wv in (filled(), theirs)))


def test_every_public_name_of_gensims_is_here():
    gensim = pytest.importorskip("gensim")
    retired = "init_sims word_vec words_closer_than index2entity index2word vocab vectors_norm seeded_vector"
    retired += " similarity_unseen_docs load_binary_data load_fasttext_format init_post_load"
    for name in ("Word2Vec", "KeyedVectors", "FastText", "Phrases", "TfidfModel"):
        public = {member for member in dir(getattr(gensim.models, name)) if member[0] != "_"}
        assert public - set(dir(getattr(__import__("w2v_c").models, name))) <= set(retired.split()), name


def test_evaluation_gives_gensims_answers(theirs, tmp_path):
    random = np.random.default_rng(1)
    lines = [": first"]
    for a, b, c in (random.choice(KEYS, 3, replace=False).tolist() for _ in range(200)):
        answer = theirs.most_similar([b, c], [a], topn=2)[random.integers(2)][0]
        lines += [f"{a} {b.upper()} {c} {answer}", *[": second", "k1 k2 k3 unknown"] * (len(lines) == 50)]
    (tmp_path / "questions").write_text("\n".join(lines))
    (tmp_path / "pairs").write_text("# rated\n" + "".join(f"k{n}\tK{2 * n}\t{n % 7}\n" for n in range(200)))
    for options in ({}, {"restrict_vocab": 250, "dummy4unknown": True}):
        answers = filled().evaluate_word_analogies(tmp_path / "questions", **options)
        assert answers == theirs.evaluate_word_analogies(str(tmp_path / "questions"), **options) and answers[0] > 0.2
        pairs = [wv.evaluate_word_pairs(str(tmp_path / "pairs"), **options) for wv in (filled(), theirs)]
        assert_alike(*([*pearson, *spearman, unknown] for pearson, spearman, unknown in pairs))


def test_analogies_can_be_answered_by_cosmul(tmp_path):
    wv = filled()
    questions = [
        (a, b, c, wv.most_similar_cosmul([b, c], [a])[0][0]) for a, b, c in itertools.permutations(KEYS[:6], 3)
    ]
    (tmp_path / "questions").write_text(": all\n" + "\n".join(map(" ".join, questions)))
    assert wv.evaluate_word_analogies(tmp_path / "questions", similarity_function="most_similar_cosmul")[0] == 1
    assert wv.evaluate_word_analogies(tmp_path / "questions")[0] < 1


def test_a_batch_answers_as_single_queries_do():
    wv = filled(keys=[f"k{number}" for number in range(3000)])
    queries = [*wv.index_to_key[:1100], ["k1", "k2"], wv["k3"]]
    for options in ({}, {"restrict_vocab": 7}, {"among": KEYS[5:50]}):
        answers = wv.most_similar_batch(queries, topn=4, **options)
        assert_alike(
            answers[::50] + answers[-2:],
            [wv.most_similar(each, topn=4, **options) for each in queries[::50] + queries[-2:]],
        )
    assert_alike(wv.most_similar_batch(KEYS[:9]), [wv.most_similar(key) for key in KEYS[:9]])
    assert_alike(wv.most_similar_batch([["k1", "k2"]], negatives=["k3"])[0], wv.most_similar(["k1", "k2"], "k3"))
    assert {key for key, _ in wv.most_similar("k1", among=["k1", "k8", "k9"])} == {"k8", "k9"}


@pytest.mark.parametrize(("rows", "size", "queries"), [(1, 1, 1), (50, 7, 5), (20_000, 33, 70), (400, 100, 2100)])
def test_batches_rank_as_numpy_does(rows, size, queries):
    random = np.random.default_rng(0)
    wv, asked = KeyedVectors(size), random.standard_normal((queries, size))
    wv.add_vectors(list(range(rows)), random.standard_normal((rows, size)))
    cosines = 1 - cdist(asked, wv.vectors, "cosine")
    found = np.array(wv.most_similar_batch(list(asked), topn=3))
    np.testing.assert_allclose(found[:, :, 1], -np.sort(-cosines)[:, :3], atol=1e-5)
    np.testing.assert_allclose(found[:, :, 1], np.take_along_axis(cosines, found[:, :, 0].astype(int), 1), atol=1e-5)


def test_cosines_are_true_after_any_change():
    wv = filled()
    wv.most_similar("k0")
    wv.vectors[1] *= 50
    wv["k2"], wv["k3"] = 80 * wv["k0"], np.zeros(12)
    scores = dict(wv.most_similar("k0", topn=300))
    assert scores["k2"] == pytest.approx(1) and scores["k1"] == pytest.approx(wv.similarity("k0", "k1"), abs=1e-6)
    assert scores["k3"] == wv.similarity("k3", "k0") == 0 and not wv.most_similar("k3", topn=None).any()


def test_among_integer_keys_an_integer_is_never_a_row():
    wv = filled(keys=[10, 20, 30])
    assert 0 not in wv and np.int64(20) in wv and 0 in filled()
    with pytest.raises(KeyError):
        wv[0]
    assert {key for key, _ in wv.most_similar(10)} == {20, 30}


def test_adding_and_removing_keys_keeps_rows_and_attributes_together():
    wv = KeyedVectors(2, count=2)
    wv.add_vector("a", [1, 0])
    assert wv.most_similar([np.ones(2)]) == [("a", pytest.approx(0.5**0.5))]
    for number in range(40):
        wv.add_vector(f"k{number}", [number, 1])
        wv.set_vecattr(f"k{number}", "rank", number)
    wv.add_vectors(["a", "b", "b"], [[5, 5], [6, 6], [7, 7]], extras={"rank": np.array([-1, -2, -3])})
    wv.remove_keys(["k0", "k7"])
    assert (
        wv[["a", "b", "k8"]].tolist() == [[1, 0], [6, 6], [8, 1]]
        and "k7" not in wv
        and len(wv) == len(wv.vectors) == 40
    )
    assert [wv.get_vecattr(key, "rank") for key in ("a", "b", "k8")] == [0, -2, 8]
    with pytest.raises(ValueError, match="shape"):
        wv.add_vectors(["c"], [[1, 2, 3]])
    assert "c" not in wv


def test_an_indexer_gets_the_unit_query():
    class Indexer:
        def most_similar(self, vector, topn):
            return float(np.linalg.norm(vector)), topn

    assert filled().most_similar("k1", topn=3, indexer=Indexer()) == (pytest.approx(1), 3)


def test_it_can_be_rebuilt_from_the_attributes_that_spec2vec_expects(model):
    model.wv.most_similar("t0w0")
    assert 0 in model.wv
    assert set(vars(model.wv)) == {
        "vector_size", "index_to_key", "key_to_index", "next_index", "norms", "vectors", "vectors_lockf", "expandos",
    }  # fmt: skip
    rebuilt = KeyedVectors(16)
    rebuilt.__dict__ = {name: value for name, value in vars(model.wv).items() if name != "expandos"}
    assert rebuilt.most_similar("t0w0") == model.wv.most_similar("t0w0")
