import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.distance import cdist, cosine
from scipy.stats import ortho_group
from support import topic_sentences

from w2v_c import FastText, KeyedVectors, Word2Vec
from w2v_c._vectors import alignment

KEYS = [f"k{number}" for number in range(200)]


def of(keys, vectors):
    wv = KeyedVectors(vectors.shape[1], dtype=vectors.dtype)
    wv.add_vectors(keys, vectors, {"count": np.arange(len(keys), 0, -1)})
    return wv


@pytest.fixture
def pair(monkeypatch):
    """Two noisy views of one space, whose keys are in other orders and overlap in part."""
    monkeypatch.setattr(alignment, "_BLOCK_ROWS", 64)
    random = np.random.default_rng(0)
    vectors = random.normal(size=(200, 10)) * random.uniform(1, 5, (200, 1))
    turned = (vectors + random.normal(size=(200, 10)) / 5) @ ortho_group.rvs(10, random_state=0)
    return of(KEYS[:180], vectors[:180].astype(np.float32)), of(KEYS[:9:-1], turned[:9:-1].astype(np.float32))


def by_scipy(first, second):
    return orthogonal_procrustes(*(rows / np.linalg.norm(rows, axis=1, keepdims=True) for rows in (first, second)))[0]


@pytest.mark.parametrize(("restrict_vocab", "shared"), [(None, KEYS[10:180]), (120, KEYS[80:120])])
def test_the_rotation_is_scipys(pair, restrict_vocab, shared):
    wv, other = pair
    aligned = wv.aligned_to(other, restrict_vocab=restrict_vocab)
    np.testing.assert_allclose(aligned.vectors, wv.vectors @ by_scipy(wv[shared], other[shared]), atol=1e-4)
    assert aligned.index_to_key == wv.index_to_key and aligned.vectors.dtype == np.float32


def test_the_copy_shares_nothing_even_with_mapped_vectors(pair, tmp_path):
    pair[0].save(tmp_path / "saved")
    wv = KeyedVectors.load(tmp_path / "saved", mmap="r")
    aligned = wv.aligned_to(pair[1])
    assert aligned.get_vecattr("k1", "count") == 179
    aligned["k0"], aligned["new"] = np.ones(10), np.ones(10)
    aligned.set_vecattr("k1", "count", 0)
    assert len(wv) == 180 and "new" not in wv and wv.get_vecattr("k1", "count") == 179
    np.testing.assert_array_equal(wv.vectors, pair[0].vectors)


@pytest.mark.parametrize("hold", [dict, list, iter, np.array])
def test_a_dictionary_translates_the_words_that_it_lacks(pair, hold):
    wv, other = pair[0], of([key.upper() for key in pair[1].index_to_key], pair[1].vectors)
    pairs = [(key, key.upper()) for key in KEYS[10:40]]
    aligned = wv.aligned_to(other, hold([*pairs, ("k50", "unknown"), ("unknown", "K50")]))
    rotation = by_scipy(wv[KEYS[10:40]], other[[second for _, second in pairs]])
    np.testing.assert_allclose(aligned.vectors, wv.vectors @ rotation, atol=1e-4)
    assert all(other.similar_by_vector(aligned[key], 1)[0][0] == key.upper() for key in KEYS[40:180])


def test_small_vectors_go_into_a_larger_space_whole(pair):
    wv = pair[0]
    larger = of(KEYS[:180], wv.vectors @ ortho_group.rvs(16, random_state=1)[:10])
    aligned = wv.aligned_to(larger)
    np.testing.assert_allclose(aligned.vectors, larger.vectors, atol=1e-4)
    assert aligned.vector_size == 16 and larger.most_changed(wv)[0][1] < 1e-5
    with pytest.raises(ValueError, match="smaller vectors to the larger"):
        larger.aligned_to(wv)


def test_ngrams_are_rotated_too(sentences):
    wv = FastText(sentences[:200], vector_size=8, bucket=100, epochs=1, workers=1).wv
    wv.vectors_vocab = np.random.default_rng(0).normal(size=wv.vectors.shape).astype(np.float32)
    wv.adjust_vectors()
    rotation = ortho_group.rvs(8, random_state=0)
    aligned = wv.aligned_to(of(wv.index_to_key, wv.vectors @ rotation))
    aligned.adjust_vectors()
    np.testing.assert_allclose(aligned["t0w0", "unseen"], wv["t0w0", "unseen"] @ rotation, atol=1e-5)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"dictionary": {"k20": "k20"}}, ValueError, "only 1 keys .* at least 10"),
        ({"dictionary": [("k20", "k20")] * 50}, ValueError, "only 1 keys"),
        ({"dictionary": "words.txt"}, TypeError, "is a str"),
        ({"dictionary": ["ab"]}, TypeError, "is a str"),
        ({"dictionary": [("a", "b", "c")]}, ValueError, "pair"),
        ({"dictionary": {}, "restrict_vocab": 5}, ValueError, "restrict_vocab"),
        ({"other": of(["x"], np.ones((1, 10)))}, ValueError, "only 0 keys"),
        ({"other": of(KEYS, np.full((200, 10), np.nan))}, ValueError, "NaN"),
        ({"other": Word2Vec()}, TypeError, "model.wv"),
    ],
)
def test_what_cannot_be_aligned_is_an_error(pair, arguments, error, message):
    with pytest.raises(error, match=message):
        pair[0].aligned_to(**{"other": pair[1], **arguments})


def test_changes_are_the_distances_left_after_aligning(pair):
    wv, other = pair
    other["k50"], other["k60"] = -other["k50"], np.roll(other["k60"], 1)
    shared = KEYS[10:180]
    distances = cdist(wv[shared] @ by_scipy(wv[shared], other[shared]), other[shared], "cosine").diagonal()
    changes = wv.most_changed(other, topn=None)
    assert dict(changes) == pytest.approx(dict(zip(shared, distances, strict=True)), abs=1e-5)
    assert [key for key, _ in changes[:2]] == ["k50", "k60"] and wv.most_changed(other, 3) == changes[:3]


def test_words_that_change_topic_are_found(model):
    swap = {"t0w3": "t5w3", "t5w3": "t0w3"}
    later = [[swap.get(word, word) for word in sentence] for sentence in topic_sentences(seed=1)]
    other = Word2Vec(later, vector_size=16, sg=1, epochs=2, workers=1, sample=0, seed=2).wv
    assert {key for key, _ in model.wv.most_changed(other, 2)} == set(swap)
    assert cosine(model.wv.aligned_to(other)["t1w0"], other["t1w0"]) < 0.1
