import itertools
import tracemalloc

import numpy as np
import pytest
import scipy
from support import topic_sentences

from w2v_c import matutils
from w2v_c._support.threads import Crew
from w2v_c.corpora import Dictionary, MmCorpus, _term_counts
from w2v_c.models import LpiModel, LsiModel, PlsaModel, TfidfModel
from w2v_c.models.lpimodel import neighbour_graph
from w2v_c.models.plsamodel import Em

TEXTS = [[], *(a + b[:3] for a, b in zip(topic_sentences(150), topic_sentences(150, seed=1), strict=True)), []]
DICTIONARY = Dictionary(TEXTS)
BAGS = [DICTIONARY.doc2bow(text) for text in TEXTS]
COUNTS = matutils.corpus2csc(BAGS)


def dense(corpus, width=None):
    return matutils.corpus2dense(corpus, width or len(DICTIONARY), dtype=float)


def test_the_dictionary_and_its_bags_equal_gensims():
    ours, theirs = Dictionary(iter(TEXTS)), pytest.importorskip("gensim.corpora").Dictionary(TEXTS)
    for step in (
        "add_documents([[b'new', 'é', 't0w0']])",
        "doc2bow(['z', 'y'], True)",
        "filter_extremes(4, 0.1, 60)",
        "filter_n_most_frequent(3)",
    ):
        for each in (ours, theirs):
            eval(f"each.{step}", {"each": each})
        for name in ("token2id", "dfs", "cfs", "num_docs", "num_pos", "num_nnz"):
            assert getattr(ours, name) == getattr(theirs, name), (step, name)
        assert (
            list(ours.docs2bows(TEXTS))
            == [ours.doc2bow(text) for text in TEXTS]
            == [theirs.doc2bow(text) for text in TEXTS]
        )


def test_pruning_keeps_the_dictionary_small_and_the_common_words(monkeypatch):
    monkeypatch.setattr(_term_counts, "BATCH", 10)
    pruned = Dictionary(([f"rare{number}", "common"] for number in range(500)), prune_at=20)
    assert len(pruned) <= 30 and pruned.dfs[pruned.token2id["common"]] == pruned.num_docs == 500


@pytest.mark.parametrize(
    "options",
    [{}, {"normalize": False}, {"pivot": 3, "slope": 0.4}, {"wlocal": np.sqrt, "wglobal": lambda df, total: total / df}]
    + [{"smartirs": "".join(letters)} for letters in zip("bnaldLn", itertools.cycle("ftpn"), itertools.cycle("cnub"))],
)
def test_tfidf_equals_gensims(options):
    theirs = pytest.importorskip("gensim.models").TfidfModel(dictionary=DICTIONARY, **options)
    ours = TfidfModel(dictionary=DICTIONARY, **options)
    expected = dense([theirs[bag] if bag else [] for bag in BAGS])
    for result in (ours[BAGS], ours[COUNTS], ours[iter(BAGS)], [ours[bag] for bag in BAGS]):
        np.testing.assert_allclose(dense(result), expected, atol=1e-9)


def test_a_matrix_market_file_goes_both_ways_with_gensim(tmp_path):
    path = str(tmp_path / "corpus.mm")
    MmCorpus.serialize(path, BAGS, DICTIONARY)
    assert list(MmCorpus(path)) == BAGS and MmCorpus(path)[3] == BAGS[3]
    theirs = pytest.importorskip("gensim.corpora").MmCorpus
    theirs.serialize(path + "2", theirs(path))
    assert list(MmCorpus(path + "2")) == BAGS


def test_lsi_projects_on_the_singular_vectors():
    left, values, _ = np.linalg.svd(COUNTS.toarray())
    for corpus in (BAGS, COUNTS, iter(BAGS)):
        model = LsiModel(corpus, 6, DICTIONARY)
        np.testing.assert_allclose(model.projection.s, values[:6])
        np.testing.assert_allclose(np.abs(dense(model[BAGS], 6)), np.abs(left[:, :6].T @ COUNTS), atol=1e-7)
    assert model.show_topic(0)[0][0] == DICTIONARY[np.abs(left[:, 0]).argmax()] and len(model.print_topics()) == 6


def test_lsi_adds_documents_and_gives_no_more_topics_than_the_rank():
    model = LsiModel(BAGS[:40], 60, DICTIONARY)
    assert len(model.projection.s) == 39
    model.add_documents(BAGS[40:], decay=0.5)
    weights = np.where(np.arange(len(BAGS)) < 40, 0.5, 1)
    np.testing.assert_allclose(model.projection.s, np.linalg.svd(COUNTS.toarray() * weights)[1][:60], rtol=1e-3)


@pytest.mark.parametrize("beta", [1, 0.7])
def test_plsa_matches_numpy_em_step_for_step(beta):
    random, counts = np.random.default_rng(0), COUNTS.T.toarray()[1:-1]
    documents, words = random.dirichlet(np.ones(5), len(counts)), random.dirichlet(np.ones(counts.shape[1]), 5).T
    ours = documents.astype(np.float32), np.ascontiguousarray(words, np.float32)
    with Crew(3) as crew:
        em = Em(scipy.sparse.csr_matrix(counts), crew)
        for _ in range(8):
            assert em.likelihood(*ours) == pytest.approx(
                (counts * np.log(documents @ words.T)).sum() / counts.sum(), rel=1e-5
            )
            posterior = (documents[:, None] * words[None]) ** beta
            expected = counts[:, :, None] * posterior / posterior.sum(axis=2, keepdims=True)
            documents = expected.sum(axis=1) / counts.sum(axis=1)[:, None]
            words = expected.sum(axis=0) / expected.sum(axis=(0, 1))
            ours = em.step(*ours, beta)[:2]
            np.testing.assert_allclose(ours[0], documents, atol=1e-4)
            np.testing.assert_allclose(ours[1], words, atol=1e-5)


def test_plain_em_never_lowers_the_likelihood_and_folding_in_agrees_with_it():
    model = PlsaModel(BAGS, 8, held_out=0, iterations=150, tolerance=0)
    assert np.diff(model.likelihood_history).min() > -1e-6
    assert np.abs(dense(model[BAGS], 8).T - model.document_topics)[1:-1].mean() < 0.01 and model[[]] == []


def test_tempering_stops_by_itself_and_finds_topics():
    model = PlsaModel(BAGS, 16, DICTIONARY, iterations=1000)
    assert model.beta < 1 and len(model.likelihood_history) < 1000
    assert np.mean([len({word[:2] for word, _ in model.show_topic(topic, 3)}) == 1 for topic in range(16)]) > 0.7
    np.testing.assert_allclose(model.get_topics().sum(axis=1), 1, atol=1e-4)


@pytest.mark.parametrize(("documents", "terms"), [(60, 12), (15, 40)])
def test_lpi_matches_scipys_generalised_eigensolver(documents, terms):
    x = np.random.default_rng(0).random((terms, documents)) ** 4
    units = x / np.linalg.norm(x, axis=0)
    cosines = units.T @ units - np.eye(documents)
    near = cosines >= np.sort(cosines, axis=1)[:, [-4]]
    s = cosines * (near | near.T)
    np.testing.assert_allclose(neighbour_graph(scipy.sparse.csr_matrix(x.T), 4, 2).toarray(), s, atol=1e-6)
    z, d = scipy.linalg.orth(x).T @ x, np.diag(s.sum(axis=1))
    values, maps = scipy.linalg.eigh(z @ (d - s) @ z.T, z @ d @ z.T)
    model = LpiModel(scipy.sparse.csc_matrix(x), 5, neighbours=4)
    np.testing.assert_allclose(model.eigenvalues, values[1:6], atol=1e-5)
    np.testing.assert_allclose(
        np.abs(dense(model[scipy.sparse.csc_matrix(x)], 5)), np.abs(maps[:, 1:6].T @ z), atol=1e-3
    )


def test_lpi_takes_duplicate_empty_and_isolated_documents():
    bags = [*BAGS, *[BAGS[1]] * 30, [(500, 1)]]
    points = dense(LpiModel(bags, 8, neighbours=5)[bags], 8).T
    assert np.isfinite(points).all() and not points[0].any() and np.abs(points[-1]).max() < 1e-6
    np.testing.assert_allclose(points[1], points[-2])


@pytest.mark.parametrize("kind", [LsiModel, PlsaModel, LpiModel])
def test_each_reduction_saves_and_names_a_bad_id(kind, tmp_path):
    model = kind(TfidfModel(BAGS)[BAGS], 4, DICTIONARY)
    model.save(tmp_path / "model")
    assert kind.load(tmp_path / "model", mmap="r")[BAGS[1]] == model[BAGS[1]] == model[BAGS][1] != []
    for bad in ([(9999, 1)], [(-1, 1)]):
        with pytest.raises(ValueError, match=str(bad[0][0])):
            model[bad]
        with pytest.raises(ValueError, match=str(bad[0][0])):
            kind([*BAGS, bad], 4, DICTIONARY)
    assert model[COUNTS.toarray()][1] == model[COUNTS][1] == model[BAGS[1]]
    with pytest.raises(ValueError, match="transpose"):
        model[COUNTS.T]
    with pytest.raises(TypeError, match="doc2bow"):
        model[["a", "token"]]


@pytest.mark.parametrize("kind", [TfidfModel, LsiModel, LpiModel])
def test_one_bag_is_mapped_and_checked_as_a_corpus_is(kind):
    model = kind(BAGS) if kind is TfidfModel else kind(BAGS, 5)
    np.testing.assert_allclose(dense([model[bag[::-1]] for bag in BAGS]), dense(model[BAGS]), atol=1e-9)
    for bag, message in (([(0, np.nan)], "NaN"), ([(-1, 1)], "whole number"), (["some", "words"], "pairs")):
        with pytest.raises((ValueError, TypeError), match=message):
            model[bag]


HASHES = np.sort(np.random.default_rng(0).choice(2**31 - 9, len(DICTIONARY), replace=False)).tolist()
HASHED = [[(HASHES[term], count) for term, count in bag] for bag in BAGS]


@pytest.fixture
def little_memory():
    tracemalloc.start()
    yield
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


@pytest.mark.parametrize("options", [{}, {"smartirs": "atu"}, {"normalize": lambda bag: bag}])
def test_tfidf_of_hashed_ids_takes_memory_by_terms(options, little_memory):
    expected = [[(HASHES[term], weight) for term, weight in bag] for bag in TfidfModel(BAGS, **options)[BAGS]]
    model = TfidfModel(HASHED, **options)
    assert list(model[HASHED]) == expected and dict(model[HASHED[1]]) == pytest.approx(dict(expected[1]))
    assert Dictionary.from_corpus(HASHED).dfs == model.dfs


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("kind", [LsiModel, PlsaModel, LpiModel])
def test_topics_of_hashed_ids_are_those_of_small_ones(kind, named, little_memory, tmp_path):
    names = {HASHES[term]: token for term, token in DICTIONARY.items()} if named else None
    kind(HASHED, 4, names).save(tmp_path / "model")
    model, small = kind.load(tmp_path / "model"), kind(BAGS, 4, DICTIONARY)
    unseen = [[(2**31 - 2, 1), *bag, (7, 1)] for bag in HASHED]
    for result in (model[unseen], [model[bag] for bag in unseen]):
        np.testing.assert_allclose(dense(result, 4), dense(small[BAGS], 4), atol=1e-6)
    word = small.show_topic(0)[0][0]
    assert model.show_topic(0)[0][0] == (word if named else str(HASHES[DICTIONARY.token2id[word]]))


def test_lsi_takes_new_hashed_ids_in_later_documents(little_memory):
    model, small = LsiModel([], 5), LsiModel(BAGS[:3], 5, DICTIONARY)
    model.add_documents(HASHED[:3])
    model.add_documents(HASHED[3:])
    small.add_documents(BAGS[3:])
    np.testing.assert_allclose(dense(model[HASHED], 5), dense(small[BAGS], 5), atol=1e-6)


def test_topics_of_scattered_ids_keep_their_columns():
    topics = LsiModel([[(3, 3), (300_000, 4)]], 1).get_topics()
    assert topics.shape == (1, 300_001) and topics[0, [3, 300_000]] == pytest.approx([0.6, 0.8])


def test_an_id_that_stands_twice_in_a_bag_counts_as_one_term():
    model = TfidfModel([[(0, 1), (1, 1), (0, 2)], [(2, 1)]])
    assert model.dfs == {0: 1, 1: 1, 2: 1} and dict(model[[(0, 1), (1, 4), (0, 2)]]) == pytest.approx({0: 0.6, 1: 0.8})


def test_a_generator_may_reuse_its_list_or_yield_generators():
    def reusing():
        shared = []
        for bag in BAGS:
            shared[:] = bag
            yield shared

    model = TfidfModel(reusing())
    assert model.dfs == DICTIONARY.dfs
    assert list(model[reusing()]) == list(model[map(iter, BAGS)]) == list(model[BAGS])
