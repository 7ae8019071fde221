import os
import pickle
import shutil
import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from w2v_c.matutils import Dense2Corpus
from w2v_c.similarities import MatrixSimilarity, Similarity, SparseMatrixSimilarity

# Sparse documents, then dense ones with negative weights, so that shards are of both kinds.
ROWS = np.vstack([sparse.random(17, 12, 0.2, random_state=0).toarray(), np.random.default_rng(0).normal(size=(13, 12))])
UNITS = ROWS / np.linalg.norm(ROWS, axis=1, keepdims=True).clip(1e-30)
COSINES, BAGS = UNITS @ UNITS.T, list(Dense2Corpus(ROWS.T))


def assert_close(answer, expected):
    np.testing.assert_allclose(answer, expected, atol=1e-6)


@pytest.mark.parametrize("shardsize", [1, 7, 100])
@pytest.mark.parametrize("form", [list, iter, "dense", "sparse"])
def test_a_growing_index_gives_the_cosines(form, shardsize, tmp_path):
    index = Similarity(tmp_path / "index", None, 12, shardsize=shardsize, chunksize=4)
    assert index[BAGS[0]].shape == (0,)
    for start, stop in [(0, 3), (3, 3), (3, 19), (19, 30)]:
        rows = ROWS[start:stop] if form == "dense" else sparse.csr_matrix(ROWS[start:stop])
        index.add_documents(rows if isinstance(form, str) else form(BAGS[start:stop]))
        assert_close(index[BAGS[1]], COSINES[1, :stop])
        index.save()
        index = Similarity.load(tmp_path / "index")
    assert len(index) == 30 and len(os.listdir(tmp_path)) - 1 == len(index.shards) == -(-30 // shardsize)
    for answer in (index[BAGS], index[ROWS], list(index), [index.similarity_by_id(n) for n in range(30)]):
        assert_close(answer, COSINES)
    index.num_best = 3
    best = np.argsort(-abs(COSINES[20:]))[:, :3]
    for answer in (index[BAGS[20:]], [index[bag] for bag in BAGS[20:]], list(index)[20:]):
        assert_close(answer, np.stack([best, np.take_along_axis(COSINES[20:], best, 1)], axis=2))


@pytest.mark.parametrize("corpus", [BAGS, ROWS])
def test_documents_can_be_scaled_to_sum_to_one(corpus, tmp_path):
    index = Similarity(tmp_path / "index", corpus, 12, shardsize=8, norm="l1")
    assert_close(index.vector_by_id(29), ROWS[29] / abs(ROWS[29]).sum())
    with pytest.raises(ValueError, match="docpos"):
        index.vector_by_id(30)


def test_an_earlier_save_survives_additions_but_not_another_index(tmp_path):
    index = Similarity(tmp_path / "index", BAGS[:5], 12, shardsize=8)
    index.save(tmp_path / "early")
    index.add_documents(BAGS[5:])
    assert_close(pickle.loads(pickle.dumps(index))[BAGS], COSINES)
    assert_close(Similarity.load(tmp_path / "early")[BAGS], COSINES[:, :5])
    Similarity(tmp_path / "index", BAGS[::-1], 12, shardsize=8)
    with pytest.raises(ValueError, match="overwritten"):
        Similarity.load(tmp_path / "early")[BAGS]


def test_shards_are_found_after_a_move(tmp_path):
    (tmp_path / "old").mkdir()
    index = Similarity(tmp_path / "old" / "index", BAGS, 12, shardsize=8)
    index.save()
    index.save(tmp_path / "apart")
    shutil.move(tmp_path / "old", tmp_path / "new")
    assert_close(Similarity.load(tmp_path / "new" / "index")[BAGS], COSINES)
    apart = Similarity.load(tmp_path / "apart")
    with pytest.raises(FileNotFoundError, match="check_moved"):
        apart[BAGS]
    apart.output_prefix = str(tmp_path / "new" / "index")
    apart.check_moved()
    assert_close(apart[BAGS], COSINES)


def test_destroy_deletes_only_the_indexs_own_files(tmp_path):
    for name in ("news.txt", "news.9"):
        (tmp_path / name).write_text("mine")
    index = Similarity(tmp_path / "news", BAGS[:20], 12, shardsize=8)
    index.save()
    with pytest.raises(ValueError, match="shards"):
        index.save(tmp_path / "news.1")
    index.add_documents(BAGS[20:21])
    index.destroy()
    assert sorted(os.listdir(tmp_path)) == ["news.9", "news.txt"] and len(index) == 0


KINDS = [MatrixSimilarity, SparseMatrixSimilarity, lambda corpus, **options: Similarity(None, corpus, **options)]


class Draining:
    """Like a reader of a queue: not an iterator, yet what it has yielded is gone."""

    def __init__(self, documents):
        self.documents = iter(documents)

    def __iter__(self):
        yield from self.documents


@pytest.mark.parametrize("kind", KINDS)
def test_no_document_of_a_draining_corpus_is_lost(kind):
    assert_close(kind(Draining(BAGS), num_features=12)[Draining(BAGS)], COSINES)


@pytest.mark.parametrize("kind", KINDS[1:])
def test_memory_does_not_follow_the_largest_id(kind):
    top = 2**31 - 2
    bags = [[(5, 3), (top, 4)], [(top, 1)], [(top - 9, 1)]]
    tracemalloc.start()
    try:
        index = kind(bags, num_features=top + 1)
        assert_close(index[[(7, 3), (top, 4)]], [0.64, 0.8, 0])
        assert_close([index[bags], list(index)], [[[1, 0.8, 0], [0.8, 1, 0], [0, 0, 1]]] * 2)
        assert tracemalloc.get_traced_memory()[1] < 1 << 24
    finally:
        tracemalloc.stop()
    with pytest.raises(ValueError, match="SparseMatrixSimilarity"):
        MatrixSimilarity(bags)


def test_a_sparse_answer_holds_the_same_best_scores():
    index = SparseMatrixSimilarity(BAGS, maintain_sparsity=True, chunksize=7)
    assert_close(index[BAGS].toarray(), COSINES)
    index.num_best = 1
    assert_close(index[BAGS[17:]].toarray(), np.eye(30)[17:])
    index.num_best = 3
    assert index[BAGS[29:]].indices.tolist() == np.argsort(-abs(COSINES[29]))[:3].tolist()
