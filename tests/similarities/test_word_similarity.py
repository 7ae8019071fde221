import pickle

import numpy as np
import pytest
from scipy import sparse

from w2v_c import FastText, KeyedVectors
from w2v_c._kernels.shortlist import Shortlists
from w2v_c.corpora import Dictionary
from w2v_c.matutils import Sparse2Corpus
from w2v_c.models import TfidfModel
from w2v_c.similarities import (
    SoftCosineSimilarity,
    SparseTermSimilarityMatrix,
    UniformTermSimilarityIndex,
    WmdSimilarity,
    WordEmbeddingSimilarityIndex,
)

WORDS = [f"w{number}" for number in range(300)]
RANDOM = np.random.default_rng(0)
VECTORS = RANDOM.standard_normal((300, 12), np.float32)
TEXTS = [[*RANDOM.choice(WORDS[30:], 9).tolist(), f"unknown{number % 3}"] for number in range(80)]
DICTIONARY = Dictionary(TEXTS)
BAGS = [DICTIONARY.doc2bow(text) for text in TEXTS]


@pytest.fixture(scope="module")
def wv():
    wv = KeyedVectors(12)
    wv.add_vectors(WORDS, VECTORS)
    return wv


def greedy_matrix(index, columns, symmetric=True, dominant=False, nonzero_limit=100):
    """The rule for filling the columns, on a dense array."""
    matrix = np.zeros((len(columns), len(columns)))
    limit = len(columns) if nonzero_limit is None else nonzero_limit

    def takes(column, value):
        entries = matrix[:, column]
        return np.count_nonzero(entries) < limit and not (dominant and abs(entries).sum() + abs(value) >= 1)

    for column in columns:
        pairs = index.most_similar(DICTIONARY[column], limit - np.count_nonzero(matrix[:, column]))
        offers = {DICTIONARY.token2id[term]: value for term, value in pairs if term in DICTIONARY.token2id}
        for row in sorted(offers, key=columns.index):
            value = offers[row]
            if not matrix[row, column] and takes(column, value) and (not symmetric or takes(row, value)):
                matrix[row, column] = value
                matrix[column, row] = value if symmetric else matrix[column, row]
    return matrix + np.eye(len(columns))


class OneByOne(WordEmbeddingSimilarityIndex):
    def most_similar(self, t1, topn=10):
        return super().most_similar(t1, topn)


@pytest.mark.parametrize("kind", [WordEmbeddingSimilarityIndex, OneByOne])
@pytest.mark.parametrize(
    ("of_index", "options", "by_idf"),
    [
        ({}, {}, False),
        ({}, {"nonzero_limit": 5}, True),
        ({}, {"nonzero_limit": 0}, False),
        ({"threshold": 0.5}, {"nonzero_limit": None}, False),
        ({"exponent": 5}, {"dominant": True}, True),
        ({"threshold": -1, "exponent": 3}, {"symmetric": False, "nonzero_limit": 250}, False),
        ({"kwargs": {"restrict_vocab": 100}}, {"nonzero_limit": 7}, False),
    ],
)
def test_the_term_matrix_follows_the_greedy_rule(kind, of_index, options, by_idf, wv, monkeypatch):
    monkeypatch.setattr("w2v_c.similarities._term_matrix._BATCH", 64)
    index, tfidf = kind(wv, **of_index), TfidfModel(BAGS) if by_idf else None
    columns = sorted(DICTIONARY.keys(), key=lambda term: (-tfidf.idfs[term] if by_idf else 0, term))
    matrix = SparseTermSimilarityMatrix(index, DICTIONARY, tfidf, **options).matrix
    assert (matrix.format, matrix.dtype) == ("csc", np.float32)
    np.testing.assert_allclose(matrix.toarray(), greedy_matrix(index, columns, **options), atol=1e-5)


@pytest.mark.parametrize("options", [{"nonzero_limit": 9}, {"dominant": True}, {"symmetric": False}])
def test_the_term_matrix_equals_gensims(options, wv):
    gensim = pytest.importorskip("gensim")
    their_wv = gensim.models.KeyedVectors(12)
    their_wv.add_vectors(WORDS, VECTORS)
    index, tfidf = gensim.similarities.WordEmbeddingSimilarityIndex(their_wv), TfidfModel(BAGS)
    theirs = gensim.similarities.SparseTermSimilarityMatrix(index, DICTIONARY, tfidf, **options)
    ours = SparseTermSimilarityMatrix(WordEmbeddingSimilarityIndex(wv), DICTIONARY, tfidf, **options)
    np.testing.assert_allclose(ours.matrix.toarray(), theirs.matrix.toarray(), atol=1e-5)


def test_subwords_give_unknown_terms_their_neighbours():
    wv = FastText([WORDS], vector_size=12, min_count=1, bucket=5000, epochs=1, workers=1).wv
    batched, single = (
        SparseTermSimilarityMatrix(kind(wv), DICTIONARY, symmetric=False, nonzero_limit=8).matrix.toarray()
        for kind in (WordEmbeddingSimilarityIndex, OneByOne)
    )
    np.testing.assert_allclose(batched, single, atol=1e-5)
    assert np.count_nonzero(batched[:, DICTIONARY.token2id["unknown0"]]) > 1


@pytest.mark.parametrize("count", [1, 7, 100, 900])
def test_shortlists_equal_a_stable_sort(count):
    scores = np.random.default_rng(count).integers(-50, 50, (5, 700)).astype(np.float32)
    scores[0], scores[1], scores[2, ::2] = np.arange(700), 3, np.nan
    lists = Shortlists(5, count, -20)
    for start in range(0, 700, 90):
        lists.add(scores[:, start : start + 90].copy(), start)
    for row, best, places in zip(scores, *lists.ranking(), strict=True):
        expected = [place for place in np.argsort(-row, kind="stable")[:count] if row[place] > -20]
        assert places.tolist() == expected + [-1] * (count - len(expected))
        np.testing.assert_array_equal(best[: len(expected)], row[expected])


@pytest.mark.parametrize("of_queries", [True, False, "maintain"])
@pytest.mark.parametrize("of_documents", [True, False, "maintain"])
def test_inner_products_and_the_index_match_the_formula(of_queries, of_documents):
    similar = sparse.random(20, 20, 0.1, random_state=0).toarray() / 4 + np.eye(20)  # not symmetric
    rows = sparse.random(12, 20, 0.3, random_state=1).toarray()
    rows[5] = 0
    terms, bags = SparseTermSimilarityMatrix(sparse.csr_matrix(similar)), list(Sparse2Corpus(sparse.csc_matrix(rows.T)))

    def scaled(how):
        soft = np.sqrt(np.diag(rows @ similar @ rows.T)).clip(1e-30)[:, None]
        return rows / soft * (np.linalg.norm(rows, axis=1)[:, None] if how == "maintain" else 1) if how else rows

    normalized, expected = (of_queries, of_documents), scaled(of_queries) @ similar @ scaled(of_documents).T
    index = SoftCosineSimilarity(iter(bags), terms, chunksize=5, normalized=normalized)
    for answer in (
        terms.inner_product(bags, iter(bags), normalized).toarray(),
        np.vstack([terms.inner_product(bag, bags, normalized) for bag in bags]),
        np.hstack([terms.inner_product(bags, bag, normalized) for bag in bags]),
        index[bags],
        [index[bag] for bag in bags],
        list(index),
    ):
        np.testing.assert_allclose(answer, expected, atol=1e-12)
    assert terms.inner_product(bags[0], bags[1], normalized) == pytest.approx(expected[0, 1])
    index.num_best = 3
    assert [position for position, _ in index[bags[2]]] == np.argsort(-expected[2])[:3].tolist()


def test_the_soft_index_and_its_parts_save_and_pickle(wv, tmp_path):
    source = WordEmbeddingSimilarityIndex(wv, kwargs={"restrict_vocab": 200})
    source.save(tmp_path / "source")
    assert list(type(source).load(tmp_path / "source").most_similar("w3")) == list(source.most_similar("w3"))
    index = SoftCosineSimilarity(BAGS, SparseTermSimilarityMatrix(source, DICTIONARY), num_best=4)
    expected = index[BAGS]
    index.save(tmp_path / "index")
    for copy in (SoftCosineSimilarity.load(tmp_path / "index", mmap="r"), pickle.loads(pickle.dumps(index))):
        assert copy[BAGS] == expected and copy.corpus == BAGS and copy.normalized == (True, True)


def test_word_movers_scores_match_the_distances_with_and_without_pruning(wv, tmp_path, monkeypatch):
    pytest.importorskip("ot")
    corpus, queries = [["unknown0"], *TEXTS, [], TEXTS[3]], [TEXTS[3][:6], ["w1", "w1", "w2"], ["unknown1"]]
    expected = np.array([[1 / (1 + wv.wmdistance(text, query)) for text in corpus] for query in queries])
    WmdSimilarity(iter(corpus), wv).save(tmp_path / "index")
    index = WmdSimilarity.load(tmp_path / "index")
    np.testing.assert_allclose(index[queries], expected)
    np.testing.assert_allclose(index[np.array(queries[0])], expected[0])
    calls, distance = [], KeyedVectors.wmdistance
    monkeypatch.setattr(KeyedVectors, "wmdistance", lambda *arguments: calls.append(1) or distance(*arguments))
    index.num_best = 4
    best = [[(place, row[place]) for place in np.argsort(-row, kind="stable")[:4] if row[place]] for row in expected]
    assert index[queries] == best and len(calls) < len(corpus)
    index.num_best = 1000
    assert len(index[queries[0]]) == len(TEXTS) + 1
    assert [pairs[0] for pairs in WmdSimilarity(TEXTS[:3], wv, 2)] == [(0, 1), (1, 1), (2, 1)]


def gapped_dictionary():
    dictionary = Dictionary()
    dictionary.token2id = {"a": 0, "b": 2**31 - 2}
    return dictionary


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda wv: SparseTermSimilarityMatrix(wv, DICTIONARY), TypeError, "WordEmbeddingSimilarityIndex"),
        (lambda wv: SparseTermSimilarityMatrix(WordEmbeddingSimilarityIndex(wv)), ValueError, "dictionary"),
        (lambda wv: SparseTermSimilarityMatrix(OneByOne(wv), gapped_dictionary()), ValueError, "compactify"),
        (
            lambda wv: SparseTermSimilarityMatrix(OneByOne(wv), Dictionary([["a"]]), TfidfModel(BAGS)),
            ValueError,
            "tfidf",
        ),
        (lambda wv: WordEmbeddingSimilarityIndex(wv, -1, 0.5), ValueError, "negative cosines"),
        (lambda wv: SoftCosineSimilarity(BAGS, sparse.eye(3)), TypeError, "SparseTermSimilarityMatrix"),
        (lambda wv: SoftCosineSimilarity(BAGS, SparseTermSimilarityMatrix(sparse.eye(3))), ValueError, "out of range"),
        (lambda wv: WmdSimilarity(["a text"], wv), TypeError, r"corpus\[0\] is a str"),
        (lambda wv: WmdSimilarity(TEXTS, wv)["a text"], TypeError, "list of tokens"),
    ],
)
def test_bad_arguments_are_named(call, error, message, wv):
    with pytest.raises(error, match=message):
        call(wv)


def test_a_matrix_that_gives_negative_lengths_is_an_error():
    dictionary = Dictionary([["a", "b", "c"]])
    terms = SparseTermSimilarityMatrix(UniformTermSimilarityIndex(dictionary, -0.9), dictionary)
    with pytest.raises(ValueError, match="dominant=True"):
        terms.inner_product([(0, 1), (1, 1), (2, 1)], [(0, 1)], (True, True))


def test_one_value_for_normalized_is_answered_with_the_pair():
    terms = SparseTermSimilarityMatrix(sparse.eye(len(DICTIONARY), format="csc"))
    with pytest.raises(TypeError, match=r"\(True, True\)"):
        terms.inner_product(BAGS[0], BAGS[1], normalized=True)
