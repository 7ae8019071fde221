import numpy as np
import pytest
from scipy.spatial.distance import cdist
from support import topic_sentences

from w2v_c import KeyedVectors
from w2v_c._vectors import baskets

ITEMS = np.arange(100, 400)


@pytest.fixture
def wv():
    random = np.random.default_rng(0)
    wv = KeyedVectors(8)
    wv.add_vectors(ITEMS, random.normal(size=(300, 8)) * random.uniform(1, 9, (300, 1)))
    return wv


def by_scipy(wv, basket, topn, history=None, repeats=False):
    known = [item for item in basket if item in ITEMS]
    if not known:
        return []
    rows = wv[known[-(history or len(known)) :]]
    distances = cdist([(rows / np.linalg.norm(rows, axis=1, keepdims=True)).mean(axis=0)], wv.vectors, "cosine")[0]
    return [item for item in ITEMS[np.argsort(distances)].tolist() if repeats or item not in known][:topn]


OPTIONS = [{"history": None}, {"history": 1}, {"history": 3, "repeats": True}]


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("basket", [[100], [130, 5, 101, 250, 101, 999], [5, 999], []])
def test_recommendations_are_scipys(wv, basket, options):
    assert [item for item, _ in wv.recommend(basket, 7, **options)] == by_scipy(wv, basket, 7, **options)


def test_recommendations_can_be_limited_to_what_is_in_stock(wv):
    assert {item for item, _ in wv.recommend([100], among=[100, 120, 140, 999])} == {120, 140}


@pytest.mark.parametrize("options", OPTIONS)
def test_the_hit_rate_is_scipys(wv, options, monkeypatch):
    monkeypatch.setattr(baskets, "_SESSIONS_AT_ONCE", 70)
    random = np.random.default_rng(1)
    sessions = [random.integers(70, 400, length).tolist() for length in random.choice([0, 1, 2, 3, 9, 150], 200)]
    hits = [each[-1] in by_scipy(wv, each[:-1], 60, **options) for each in sessions if len(each) > 1]
    assert wv.evaluate_next_item(iter(sessions), 60, **options) == np.mean(hits) > 0.05


def test_a_trained_model_beats_chance(model):
    sessions = topic_sentences(300, seed=1, length=3)
    assert model.wv.evaluate_next_item(sessions, 23) == model.wv.evaluate_next_item(sessions, 23, history=1) > 0.8


@pytest.mark.parametrize(
    ("sessions", "error", "message"),
    [
        ([["100", "101"]], ValueError, "of one type"),
        ([[100], []], ValueError, "two or more"),
        ([[100, None]], ValueError, "missing value"),
        ([100, 101], TypeError, "not a list of tokens"),
        ("sessions.txt", TypeError, "sessions is a str"),
    ],
)
def test_sessions_that_cannot_be_scored_are_an_error(wv, sessions, error, message):
    with pytest.raises(error, match=message):
        wv.evaluate_next_item(sessions)


def test_an_integer_id_is_not_taken_for_a_row(model):
    assert model.wv.recommend([0, 1]) == []
