import numpy as np
import pytest
from scipy import sparse
from support import topic_sentences

from w2v_c import Word2Vec, matutils
from w2v_c._support.arrays import unit_rows
from w2v_c.similarities import DocumentIndex, MatrixSimilarity, SparseMatrixSimilarity

TEXTS = [" ".join(sentence).upper() + "." for sentence in topic_sentences(400, length=8)]
METHODS = ["tfidf", "lsi", "plsa", "lpi", "desm"]


@pytest.mark.parametrize("kind", [MatrixSimilarity, SparseMatrixSimilarity])
def test_an_index_gives_cosines_for_bags_and_matrices_alike(kind, tmp_path):
    rows = sparse.random(30, 12, 0.3, "csr", random_state=0)
    bags, units = list(matutils.Sparse2Corpus(rows.T)), unit_rows(rows.toarray())
    expected = units @ units.T
    for corpus in (bags, rows, rows.T, iter(bags)):
        index = kind(corpus, num_features=12)
        for answer in (
            index[bags],
            index[rows],
            list(index),
            [index[bag] for bag in bags],
            [index[row] for row in rows],
        ):
            np.testing.assert_allclose(answer, expected, atol=1e-6)
    index.num_best = 3
    index.save(tmp_path / "index")
    assert [document for document, _ in kind.load(tmp_path / "index")[bags[4]]] == np.argsort(-expected[4])[:3].tolist()
    with pytest.raises(ValueError, match="12"):
        index[[(12, 1)]]


def build(method):
    return DocumentIndex(TEXTS, method, **{} if method == "tfidf" else {"num_topics": 8})


@pytest.mark.parametrize("method", METHODS)
def test_search_ranks_the_topic_first_and_finds_documents_without_the_word(method):
    hits = build(method).search("the t2w20?", topn=25)
    assert all(hit.snippet.startswith("T2") and hit.snippet == TEXTS[hit.id] for hit in hits)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert any("T2W20" not in hit.snippet for hit in hits) == (method != "tfidf")


@pytest.mark.parametrize("method", METHODS)
def test_documents_can_be_added_after_a_load(method, tmp_path):
    index = build(method)
    index.save(tmp_path / "index")
    loaded = DocumentIndex.load(tmp_path / "index")
    assert loaded.search("t5w3") == index.search("t5w3")
    loaded.add({"new": "t5w3 t5w3 Zürich", "empty": ""})
    assert [hit.id for hit in loaded.search("ZÜRICH")] == ["new"] and loaded.search("t5w3 zürich")[0].id == "new"
    with pytest.raises(ValueError, match="'new'"):
        loaded.add({"new": "again"})
    assert len(loaded) == 402


@pytest.mark.parametrize("method", METHODS)
def test_a_tiny_collection_works(method):
    texts = ["cats chase mice", "dogs chase cats", "stocks fell sharply", "stocks and bonds rose"]
    assert DocumentIndex(texts, method).search("bonds") == [(3, pytest.approx(1.64, abs=0.05), texts[3])]


@pytest.mark.parametrize("method", METHODS)
def test_rare_words_in_a_query_are_not_drowned_by_a_common_one(method):
    index = build(method)
    index.add({"wanted": "kubernetes helm chart"})
    assert index.search("kubernetes helm t1w0")[0].id == "wanted"


def test_desm_is_the_mean_cosine_of_in_vectors_with_the_out_centroid(sentences):
    model = Word2Vec(sentences, vector_size=8, epochs=2)
    hit = DocumentIndex(TEXTS, "desm", model=model, term_weight=0).search("t1w1 t1w2")[0]
    words = model.wv.index_to_key
    counts = np.array([[text.lower()[:-1].split().count(word) for word in words] for text in [*TEXTS, "t1w1 t1w2."]])
    weights = (1 + np.log2(counts.clip(1))) * (counts > 0) * np.log2(401 / (counts[:-1] > 0).sum(axis=0).clip(1))
    centroids = unit_rows(weights[:-1] @ unit_rows(model.syn1neg))
    cosines = model.wv.get_normed_vectors() @ unit_rows(centroids - centroids.mean(axis=0))[hit.id]
    assert hit.score == pytest.approx(np.average(cosines, weights=weights[-1]), abs=1e-5)


@pytest.mark.parametrize(
    ("query", "reason"), [("zebra", "no indexed document.*zebra"), ("of the", "stop words"), ("?", "no words")]
)
def test_a_query_without_a_known_word_says_why(query, reason):
    with pytest.warns(UserWarning, match=reason):
        assert build("lsi").search(query) == []


@pytest.mark.parametrize("kind", [MatrixSimilarity, SparseMatrixSimilarity])
def test_a_term_that_stands_twice_counts_as_its_sum(kind):
    index, query = kind([[(0, 1), (0, 2)], [(1, 1)]], num_features=2), [(0, 1), (0, 2), (1, 4)]
    np.testing.assert_allclose([index[query], index[[query]][0]], [[0.6, 0.8]] * 2, rtol=1e-6)
