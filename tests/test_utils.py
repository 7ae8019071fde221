import io
import math

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.spatial import distance

from w2v_c import matutils, utils
from w2v_c.corpora import LineSentence

BAGS = [[(0, 1.0), (4, 2.0)], [], [(2, 1.0)]]


class Unopenable:
    def __iter__(self):
        raise AssertionError("the corpus was opened")


def test_chunks_and_flattening():
    assert list(utils.grouper(iter(range(5)), 2)) == list(utils.chunkize(range(5), 2, 9)) == [[0, 1], [2, 3], [4]]
    assert next(utils.chunkize(BAGS, 2, as_numpy=True))[0].dtype == np.float32
    assert utils.flatten([1, ["ab", (2, [3])], []]) == [1, "ab", 2, 3]
    with pytest.raises(ValueError, match="chunksize"):
        next(utils.grouper("abc", 0))


def test_is_corpus_loses_no_document():
    answer, corpus = utils.is_corpus(iter(BAGS))
    assert answer and list(corpus) == BAGS
    assert all(utils.is_corpus(each)[0] for each in (BAGS, [[]], Unopenable(), matutils.Dense2Corpus(np.eye(2))))
    assert not any(utils.is_corpus(each)[0] for each in (BAGS[0], [], None, "ab", [["12", "34"]], np.eye(2), [1]))


def test_corpora_are_repeated_and_cut():
    assert list(utils.RepeatCorpus(BAGS, 7)) == list(utils.RepeatCorpus(iter(BAGS), 7)) == (BAGS * 3)[:7]
    assert list(utils.RepeatCorpus([], 7)) == [] and list(utils.RepeatCorpusNTimes(BAGS, 2)) == BAGS * 2
    with pytest.raises(TypeError, match="only once"):
        utils.RepeatCorpusNTimes(iter(BAGS), 2)
    for most in (None, 2, 9):
        clipped = utils.ClippedCorpus(BAGS, most)
        assert list(clipped) == list(utils.ClippedCorpus(iter(BAGS), most)) == BAGS[:most]
        assert len(clipped) == len(BAGS[:most])
    for part, expected in [(slice(0, None, 2), BAGS[::2]), (slice(None, None, -1), BAGS[::-1]), ([2], BAGS[2:])]:
        assert list(utils.SlicedCorpus(BAGS, part)) == expected and len(utils.SlicedCorpus(BAGS, part)) == len(expected)
    assert dict(utils.dict_from_corpus(BAGS)) == {term: str(term) for term in range(5)}
    assert utils.get_max_id([[]]) == utils.get_max_id([]) == -1


def test_counts_are_merged_and_trimmed():
    counts = utils.merge_counts({"a": 1, "b": 3}, {"a": 2, "c": 9, "d": 1})
    utils.trim_vocab_by_freq(counts, 2)
    assert counts == {"a": 3, "b": 3, "c": 9} and utils.revdict(counts) == {3: "b", 9: "c"}


def test_entities_need_their_semicolon():
    assert utils.decode_htmlentities("&#xe9;&#233;&eacute;&semi; &notation; ?a&copy=1") == "ééé; &notation; ?a&copy=1"


def test_seeds_and_jobs():
    state = utils.get_random_state(3)
    assert utils.get_random_state(state) is state and state.rand() == np.random.RandomState(3).rand()
    assert utils.effective_n_jobs(None) == 1 and utils.effective_n_jobs(3) == 3 and utils.effective_n_jobs(-1) >= 1


def test_open_file_closes_only_what_it_opened(tmp_path):
    (tmp_path / "a").write_bytes(b"text")
    given = io.BytesIO(b"text")
    given.read()
    for source in (tmp_path / "a", given):
        with utils.open_file(source) as file:
            assert file.read() == b"text"
        assert file.closed == (source is not given)


class Tally(utils.SaveLoad):
    def __init__(self, counts):
        self.counts = counts


def test_a_users_class_can_stand_on_saveload(tmp_path):
    Tally({"a": np.arange(3)}).save(tmp_path / "tally")
    loaded = Tally.load(tmp_path / "tally")
    assert type(loaded) is Tally and loaded.counts["a"].tolist() == [0, 1, 2]


def test_sentences_are_saved_as_tokens_and_never_as_letters(tmp_path):
    path = tmp_path / "corpus.txt"
    utils.save_as_line_sentence([("a", b"b"), np.arange(2)], path)
    utils.save_as_line_sentence(LineSentence(path), path)
    for corpus, error in [(["a text"], TypeError), ("a text", TypeError), ([["a", None]], ValueError)]:
        with pytest.raises(error, match="tokens|missing"):
            utils.save_as_line_sentence(corpus, path)
    assert path.read_text() == "a b\n0 1\n"


FORMS = [np.array, list, matutils.full2sparse, sparse.csr_matrix, sparse.csr_array, np.atleast_2d]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("p", "q"), [([0, 0.2, 0, 0.8, 0], [0, 0.5, 0.1, 0.4, 0]), ([0.3, 0.7], [0.6, 0.4])])
def test_distances_match_scipy_in_every_form(form, p, q):
    for other in form(q), np.array(q):
        assert matutils.kullback_leibler(form(p), other) == pytest.approx(stats.entropy(p, q))
        assert matutils.kullback_leibler(other, form(p)) == pytest.approx(stats.entropy(q, p))
        assert matutils.jensen_shannon(form(p), other) == pytest.approx(distance.jensenshannon(p, q) ** 2)
        assert matutils.hellinger(form(p), other) == pytest.approx(distance.euclidean(*np.sqrt([p, q])) / math.sqrt(2))
    bags = matutils.full2sparse(p), matutils.full2sparse(q)
    assert matutils.cossim(*bags) == pytest.approx(1 - distance.cosine(p, q))
    assert matutils.veclen(bags[0]) == pytest.approx(np.linalg.norm(p))


def test_distances_take_huge_ids_and_refuse_what_is_no_distribution():
    assert matutils.hellinger([(2**31 - 2, 1.0)], [(0, 1.0)]) == 1
    for first, second, message in [([1, -1], [1, 1], "negative"), ([1], [1, 0], "length"), (np.eye(3), [1], "shape")]:
        with pytest.raises(ValueError, match=message):
            matutils.hellinger(first, second)
    with pytest.raises(ValueError, match="out of range"):
        matutils.kullback_leibler([(5, 1.0)], [(0, 1.0)], num_features=3)


def test_jaccard_of_items_and_of_bags():
    expected = distance.jaccard([1, 1, 1, 0], [0, 1, 1, 1])
    assert matutils.jaccard(["a", "b", "c"], ["b", "c", "d"]) == matutils.jaccard(np.arange(3), [1, 2, 3]) == expected
    assert matutils.jaccard([(0, 2), (1, 4)], [(1, 3), (5, 1)]) == pytest.approx(1 - 3 / 10)
    assert matutils.jaccard_distance(set(), set()) == matutils.jaccard([], []) == 1
    with pytest.raises(TypeError, match="vec1 is a str"):
        matutils.jaccard("dog", "god")


def test_arrays_are_aligned_padded_and_read_as_corpora():
    zeros = matutils.zeros_aligned((3, 5), np.float32, "F", 256)
    assert zeros.ctypes.data % 256 == 0 and zeros.shape == (3, 5) and zeros.flags.f_contiguous and not zeros.any()
    assert matutils.pad(np.ones((1, 2)), 1, -1).tolist() == [[1, 1], [0, 0]]
    rows = matutils.corpus2dense(BAGS, 5).T
    for matrix in rows, sparse.csr_matrix(rows), sparse.csr_array(rows):
        assert matutils.ismatrix(matrix) and list(matutils.Scipy2Corpus(matrix)) == BAGS


def test_unitvec_says_how_to_pass_a_list_of_numbers():
    with pytest.raises(TypeError, match="NumPy array"):
        matutils.unitvec([3.0, 4.0])
