"""A small sweep on generated sessions against the C tool's update, and the start from the corpus."""

import numpy as np
import pytest
from support import purity

from w2v_c import FastText, Word2Vec
from w2v_c._training import tuning
from w2v_c._training.backends.replicas import Replicas
from w2v_c._training.backends.threads import Threads
from w2v_c._training.start import neighbour_vectors
from w2v_c._training.weights import random_rows
from w2v_c.corpora.encoded import Reading

GROUPS = 12


def sessions(count, length, mean_run=1, skew=1.0):
    """Item i is in group i % GROUPS. A session takes 70% of its items from one group."""
    random = np.random.default_rng(0)
    popularity = np.arange(1, 26) ** -skew
    ranks = random.choice(25, (count, length), p=popularity / popularity.sum())
    own, other = random.integers(GROUPS, size=(count, 1)), random.integers(GROUPS, size=ranks.shape)
    items = ranks * GROUPS + np.where(random.random(ranks.shape) < 0.7, own, other)
    return [np.repeat(row, random.geometric(1 / mean_run, length)).tolist() for row in items]


def recovery(wv):
    units, groups = wv.get_normed_vectors(), np.array(wv.index_to_key) % GROUPS
    return (groups[np.argsort(-units @ units.T)[:, 1:11]] == groups[:, None]).mean()


CORPORA = {"runs": sessions(1500, 8, 4), "long": sessions(300, 60), "skewed": sessions(1500, 15, skew=1.6)}
CHOICES = {
    "sg": [0, 1],
    "negative": [0, 1, 5, 20, 50],
    "window": [2, 5, 15, 100],
    "vector_size": [16, 48],
    "epochs": [1, 3],
    "sample": [0, 1e-2],
    "alpha": [0.01, 0.025, 0.1],
    "ns_exponent": [-0.5, 0.75, 1],
}


@pytest.mark.parametrize("cell", range(24))
def test_at_random_settings_the_tiled_kernel_is_as_good_as_the_pairwise_update(cell):
    random, corpus = np.random.default_rng(cell), list(CORPORA.values())[cell % len(CORPORA)]
    settings = {name: values[random.integers(len(values))] for name, values in CHOICES.items()}
    settings.update(hs=int(not settings["negative"]), workers=1)
    tiled, pairwise = (recovery(Word2Vec(corpus, kernel=kernel, **settings).wv) for kernel in ("auto", "blas"))
    assert tiled > 0.94 * pairwise, settings


@pytest.mark.parametrize("objective", [{}, {"hs": 1, "negative": 0}], ids=str)
def test_the_start_from_the_corpus_pays_on_a_short_run(objective, monkeypatch):
    started = recovery(Word2Vec(CORPORA["runs"], epochs=1, workers=1, **objective).wv)
    monkeypatch.setattr("w2v_c._training.task.start_from_corpus", lambda *_: None)
    assert started > 0.4 > recovery(Word2Vec(CORPORA["runs"], epochs=1, workers=1, **objective).wv)


@pytest.mark.parametrize("threads", [1, 3])
def test_neighbour_vectors_match_numpy_on_any_number_of_threads(threads):
    corpus = sessions(200, 6, 2)
    model = Word2Vec(vector_size=10, window=2, sample=0, min_count=1)
    model.build_vocab(corpus)
    plan, rows = model._plan(), [[model.wv.get_index(item) for item in session] for session in corpus]
    pairs = np.zeros((len(model.wv),) * 2)
    for row in rows:
        for at, word in enumerate(row):
            for side in (row[:at][::-1], row[at + 1 :]):
                np.add.at(pairs[word], [other for other in side if other != word][:2], 1)
    expected, weights = random_rows(len(pairs), 10, 5, 1).astype(float), plan.counts**-0.5
    for _ in range(tuning.START_PASSES):
        means = (pairs * weights) @ expected / (pairs @ weights)[:, None]
        means -= np.average(means, axis=0, weights=plan.counts)
        expected, weights = means / np.linalg.norm(means, axis=1, keepdims=True), np.ones(len(pairs))
    ids = np.concatenate([[*row, -1] for row in rows]).astype(np.int32)
    np.testing.assert_allclose(neighbour_vectors(plan, ids, 5, threads), expected, atol=1e-3)


def test_the_start_leaves_locked_rows_and_a_users_own_weights_alone(sentences):
    locked, own = Word2Vec(vector_size=8, epochs=1), Word2Vec(vector_size=8, epochs=1, alpha=1e-9, min_alpha=0)
    for model in (locked, own):
        model.build_vocab(sentences)
    locked.wv.vectors_lockf[:], own.wv.vectors[7] = 0, 1
    for model in (locked, own):
        before = model.wv.vectors.copy()
        model.train(sentences)
        np.testing.assert_allclose(model.wv.vectors, before, atol=1e-6)


@pytest.mark.parametrize("sg", [0, 1])
def test_words_that_share_most_of_their_ngrams_train_stably(sentences, sg):
    corpus = [[f"{word}_of_the_very_same_catalogue" for word in sentence] for sentence in sentences]
    assert purity(FastText(corpus, sg=sg, alpha=0.1, vector_size=16, bucket=20_000, sample=0, workers=1).wv) > 0.95


@pytest.mark.default_tuning
@pytest.mark.parametrize("backend", [Threads, Replicas])
def test_a_small_run_takes_few_threads(model, backend):
    backend = backend(Reading(1024))
    backend.prepare(model._plan(), 3000, 5, 0.025)
    assert backend.threads == 1


def test_the_default_workers_respect_a_cpu_quota(monkeypatch):
    monkeypatch.setattr("os.process_cpu_count", lambda: 96)
    monkeypatch.setattr("w2v_c._support.threads._cores_in_quota", lambda: 3)
    assert Word2Vec().workers == 3


def test_fine_tuning_keeps_what_was_known_and_places_the_new_words(model, sentences):
    known = model.wv.vectors_for_all([word for word in model.wv.index_to_key if not word.endswith("w3")])
    known.unit_normalize_all()
    before = known.vectors.copy()
    tuned = Word2Vec.from_pretrained(known, iter([s for s in sentences if s[0] < "t4"]), workers=1, sample=0).wv
    assert tuned.index_to_key[: len(known)] == known.index_to_key and len(tuned) == len(known) + 4
    np.testing.assert_array_equal(known.vectors, before)
    np.testing.assert_allclose(tuned["t7w0"], 3 * known["t7w0"], rtol=1e-5)
    assert np.vecdot(tuned.get_normed_vectors()[: len(known)], before).min() > 0.9
    assert all(tuned.most_similar(f"t{topic}w3")[0][0][:2] == f"t{topic}" for topic in range(4))
    with pytest.raises(ValueError, match="vector_size"):
        Word2Vec.from_pretrained(known, sentences, vector_size=5)


def test_the_start_draws_on_the_whole_of_a_wide_window():
    """In sorted sets, such as the peaks of a spectrum, the nearest items say little of the set."""
    sets = [sorted(set(session)) for session in CORPORA["long"]]
    model = Word2Vec(sets, window=500, sample=0, epochs=1, alpha=1e-6, min_alpha=0, workers=1)
    assert recovery(model.wv) > 0.8
