import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import svds
from support import purity

from w2v_c._linalg.svd import truncated_svd
from w2v_c._training import cooccurrence, glove
from w2v_c.models import CooccurrenceSvd, Glove, cooccurrence_matrix


def test_the_textbook_example():
    corpus = [line.split() for line in ("I like deep learning .", "I like NLP .", "I enjoy flying .")]
    matrix, words = cooccurrence_matrix(corpus, window=1)
    pairs = [
        "I like",
        "I like",
        "I enjoy",
        "like deep",
        "like NLP",
        "enjoy flying",
        "deep learning",
        "learning .",
        "NLP .",
        "flying .",
    ]
    expected = np.zeros((8, 8))
    for pair in pairs:
        expected[tuple(map(words.index, pair.split()))] += 1
    np.testing.assert_array_equal(matrix.toarray(), expected + expected.T)


@pytest.mark.parametrize(
    ("kind", "weights"), [("flat", [1, 1, 1]), ("ramped", [1, 2 / 3, 1 / 3]), ("harmonic", [1, 1 / 2, 1 / 3])]
)
def test_counts_match_a_plain_loop_across_blocks_and_threads(sentences, monkeypatch, kind, weights):
    monkeypatch.setattr(cooccurrence, "_BLOCK", 1001)
    monkeypatch.setattr(cooccurrence, "_PART", 500)
    matrix, words = cooccurrence_matrix(iter(sentences[:400]), window=3, distance_weights=kind, min_count=15, workers=3)
    expected = np.zeros(matrix.shape)
    for sentence in sentences[:400]:
        ids = [words.index(word) for word in sentence if word in words]
        for distance, weight in enumerate(weights, 1):
            np.add.at(expected, (ids[:-distance], ids[distance:]), weight) if len(ids) > distance else None
    np.testing.assert_allclose(matrix.toarray(), expected + expected.T)


@pytest.mark.parametrize("weighting", ["counts", "ppmi", "coals"])
def test_the_svd_model_matches_numpy(sentences, weighting):
    model = CooccurrenceSvd(
        sentences, vector_size=8, weighting=weighting, singular_exponent=0.7, distance_weights="flat"
    )
    counts = cooccurrence_matrix(sentences, min_count=5)[0].toarray()
    sums, total = counts.sum(axis=1), counts.sum()
    matrix = {
        "counts": counts,
        "ppmi": np.log((counts / sums[:, None] / (sums**0.75 / (sums**0.75).sum())).clip(1)),
        "coals": np.sqrt(
            ((total * counts - np.outer(sums, sums)) / np.sqrt(np.outer(*[sums * (total - sums)] * 2))).clip(0)
        ),
    }[weighting]
    left, values, _ = np.linalg.svd(matrix)
    expected = left[:, :8] * values[:8] ** 0.7
    np.testing.assert_allclose(model.wv.vectors @ model.wv.vectors.T, expected @ expected.T, rtol=1e-3, atol=1e-3)
    assert purity(model.wv) > 0.95


@pytest.mark.parametrize("shape", [(1500, 4000), (4000, 1500)])
@pytest.mark.parametrize("decay", [0.5, 2.5])
def test_the_iterative_svd_matches_scipy(shape, decay):
    matrix = sparse.diags(np.arange(1.0, shape[0] + 1) ** -decay) @ sparse.random(*shape, 0.01, random_state=0)
    left, values = truncated_svd(matrix, 40, workers=2)
    np.testing.assert_allclose(values, np.sort(svds(matrix, 40, random_state=0)[1])[::-1], rtol=2e-3)
    np.testing.assert_allclose(left.T @ left, np.eye(40), atol=2e-3)
    np.testing.assert_allclose(np.linalg.norm(matrix.T @ left, axis=0), values, rtol=5e-3)


def test_the_iterative_svd_invents_nothing_past_the_rank():
    block = sparse.random(5, 1400, 0.05, random_state=0)
    assert len(truncated_svd(sparse.vstack([block] * 300), 20, workers=1)[1]) == 5
    np.testing.assert_allclose(truncated_svd(sparse.identity(1500), 50, workers=1)[1], np.ones(50), rtol=1e-4)


def test_glove_fits_the_log_counts_alike_on_any_number_of_threads(sentences):
    model = Glove(sentences, vector_size=16, epochs=30, workers=1)
    counts = cooccurrence_matrix(sentences, window=10, distance_weights="harmonic", min_count=5)[0].tocoo()
    words, contexts = model.wv.vectors - model.context_vectors, model.context_vectors
    fitted = (
        (words[counts.row] * contexts[counts.col]).sum(axis=1)
        + model.biases[0, counts.row]
        + model.biases[1, counts.col]
    )
    cost = (np.minimum(counts.data / 10, 1) ** 0.75 * (fitted - np.log(counts.data)) ** 2).mean() / 2
    assert cost == pytest.approx(model.loss_history[-1], rel=0.2) and cost < model.loss_history[0] / 5
    np.testing.assert_array_equal(Glove(sentences, vector_size=16, epochs=30, workers=3).wv.vectors, model.wv.vectors)


def test_glove_starts_no_more_threads_or_blocks_than_it_has_work_for(sentences):
    few, many = (Glove(sentences[:250], vector_size=4, epochs=2, workers=workers) for workers in (2, 1024))
    np.testing.assert_array_equal(few.wv.vectors, many.wv.vectors)
    assert glove.groups_and_threads(3000, 1024) == (16, 1)
    assert glove.groups_and_threads(10**6, 1024) == (16, 16)
    assert glove.groups_and_threads(10**9, 48) == (64, 48)


def test_glove_learns_the_topics():
    random = np.random.default_rng(0)
    topics = np.where(
        random.random((6000, 12)) < 0.7, random.integers(6, size=(6000, 1)), random.integers(6, size=(6000, 12))
    )
    corpus = [[f"t{topic}w{random.integers(15)}" for topic in row] for row in topics]
    assert purity(Glove(corpus, vector_size=16).wv) > 0.95


@pytest.mark.parametrize("kind", [Glove, CooccurrenceSvd])
def test_they_take_files_save_and_fail_like_word2vec(kind, corpus_file, tmp_path):
    model = kind(corpus_file=corpus_file, vector_size=8)
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(kind.load(tmp_path / "model", mmap="r").wv.vectors, model.wv.vectors)
    for corpus, options, error, message in [
        (["plain text"], {}, TypeError, "is a str"),
        ([["a", "b"]], {}, RuntimeError, "min_count"),
        ([["a"]] * 9, {}, RuntimeError, "nothing to learn"),
        ([["a", "b"]] * 9, {"window": 0}, ValueError, "window"),
    ]:
        with pytest.raises(error, match=message):
            kind(corpus, **options)


def test_glove_divergence_names_alpha(sentences):
    with pytest.raises(ValueError, match="alpha"):
        Glove(sentences, alpha=500, epochs=2)
