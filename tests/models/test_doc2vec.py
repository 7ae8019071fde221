import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from support import topic_sentences, write_lines

from w2v_c import Doc2Vec, KeyedVectors, supported_kernels
from w2v_c.models.doc2vec import TaggedDocument, TaggedLineDocument

# With window=1, a topic's word has only "the" as context, so PV-DM needs the tag to predict it.
TEXTS = [" the ".join(words).split() for words in topic_sentences(400, length=25)]
DOCUMENTS = [TaggedDocument(words, [number]) for number, words in enumerate(TEXTS)]
TOPICS = np.array([words[0][:2] for words in TEXTS])
SMALL = {"window": 1, "vector_size": 16, "sample": 0, "workers": 1}
MODES = [{"dm": 0}, {"dm": 0, "dbow_words": 1}, {}, {"dm_mean": 0}, {"dm_concat": 1}]


@pytest.fixture(scope="module")
def model():
    return Doc2Vec(DOCUMENTS, **SMALL)


def nearest_is_of_the_topic(vectors, model):
    """Chance is 0.125."""
    scores = vectors @ model.dv.get_normed_vectors().T
    np.fill_diagonal(scores, -np.inf)
    return (TOPICS[scores.argmax(axis=1)] == TOPICS).mean()


@pytest.mark.parametrize("kernel", supported_kernels())
@pytest.mark.parametrize("objective", [{}, {"hs": 1, "negative": 0}], ids=str)
@pytest.mark.parametrize("mode", MODES, ids=str)
def test_trained_and_inferred_vectors_tell_the_topics(kernel, objective, mode):
    model = Doc2Vec(DOCUMENTS, kernel=kernel, **SMALL, **objective, **mode)
    assert nearest_is_of_the_topic(model.dv.vectors, model) > 0.7
    assert nearest_is_of_the_topic(model.infer_vectors(TEXTS), model) > 0.7


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_inference_is_repeatable_row_for_row_and_changes_nothing(mode):
    model = Doc2Vec(DOCUMENTS, vector_size=16, workers=2, **mode)
    texts, before = [[], ["unknown"], sum(TEXTS[:300], []), *TEXTS], pickle.dumps(model)
    batch = model.infer_vectors(iter(texts))
    np.testing.assert_array_equal(batch[:9], [model.infer_vector(words) for words in texts[:9]])
    np.testing.assert_array_equal(batch[::-1], model.infer_vectors(texts[::-1]))
    assert pickle.dumps(model) == before and model.infer_vectors([]).shape == (0, 16)


def test_one_document_does_not_pay_for_the_vocabulary_again_and_threads_may_share_a_model(model):
    expected = model.infer_vectors(TEXTS)
    with mock.patch.object(Doc2Vec, "_plan", side_effect=AssertionError), ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(model.infer_vector, TEXTS)), expected)


@pytest.mark.parametrize("kernel", supported_kernels())
@pytest.mark.parametrize(
    "change",
    [
        "model.train(DOCUMENTS[:9])",
        "model.wv.vectors[:] = 0.1",
        "model.wv.vectors = model.wv.vectors * 2",
        "model.wv.vectors = model.wv.vectors.astype(float); model.infer_vector([]); model.wv.vectors[:] = 0.1",
        "model.syn1neg[:] *= 2",
        "model.syn1neg = model.syn1neg * 2",
        "model.negative = 2",
        "model.sample = 1e-3",
        "model.wv.set_vecattr('the', 'count', 1); model.make_cum_table()",
        "model.wv.set_vecattr('the', 'count', 1); model.wv.sort_by_descending_frequency()",
        "model.build_vocab([TaggedDocument(['new'] * 9, ['new'])], update=True)",
    ],
)
def test_inference_follows_a_change_to_the_model(kernel, change):
    model, words = Doc2Vec(DOCUMENTS[:40], kernel=kernel, epochs=2, **SMALL), [*TEXTS[0], "new"]
    before = model.infer_vector(words)
    exec(change, globals(), {"model": model})
    after = model.infer_vector(words)
    assert not np.array_equal(after, before)
    np.testing.assert_array_equal(after, pickle.loads(pickle.dumps(model)).infer_vector(words))


def test_models_of_other_settings_print_otherwise_and_training_leaves_that_alone(model):
    assert len({str(Doc2Vec(**mode)) for mode in [*MODES, {"window": 9}, {"comment": "mine"}]}) == len(MODES) + 2
    assert str(model) == str(Doc2Vec(**SMALL)) == "Doc2Vec<dm/m,d16,n5,w1,mc5>"


def test_concatenation_has_its_padding_word_whatever_null_word_says():
    assert "\0" in Doc2Vec(DOCUMENTS[:40], dm_concat=1, null_word=0, **SMALL).wv


def test_columns_of_a_table_are_documents_and_the_table_or_one_document_is_not(model):
    table = pytest.importorskip("pandas").DataFrame({"words": TEXTS[:40], "tagged": DOCUMENTS[:40]})
    np.testing.assert_array_equal(model.infer_vectors(table.words), model.infer_vectors(table.tagged))
    for use in (Doc2Vec, model.infer_vectors):
        with pytest.raises(TypeError, match="pass the column"):
            use(table)
        with pytest.raises(TypeError, match="pass an iterable"):
            use(DOCUMENTS[0])
    with pytest.raises(TypeError, match="a path or an open file"):
        TaggedLineDocument(["a b"])


def test_every_way_of_reading_gives_the_same_model(tmp_path):
    texts = [*TEXTS[:5], [], *TEXTS[5:]]
    path, documents = write_lines(tmp_path / "texts", texts), [TaggedDocument(t, [n]) for n, t in enumerate(texts)]
    expected = Doc2Vec(documents, **SMALL).dv.vectors
    for given in ({"corpus_file": path}, {"documents": TaggedLineDocument(path)}, {"documents": iter(documents)}):
        np.testing.assert_array_equal(Doc2Vec(**given, **SMALL).dv.vectors, expected)


def test_an_iterable_may_shuffle_itself_each_epoch():
    class Shuffled:
        random = np.random.default_rng(0)

        def __iter__(self):
            return (DOCUMENTS[number] for number in self.random.permutation(len(DOCUMENTS)))

    model = Doc2Vec(Shuffled(), dm=0, **SMALL)
    assert nearest_is_of_the_topic(model.dv.vectors, model) > 0.7


def test_deterministic_threads_repeat_exactly():
    first, second = (Doc2Vec(DOCUMENTS, deterministic=True, **SMALL | {"workers": 3}) for _ in range(2))
    np.testing.assert_array_equal(first.dv.vectors, second.dv.vectors)


def test_tags_may_be_mixed_shared_or_large_numbers():
    model = Doc2Vec(
        [TaggedDocument(words, (words[0][:2], np.int64(2 * n))) for n, words in enumerate(TEXTS)], dm=0, **SMALL
    )
    assert model.dv.index_to_key[:799] == list(range(799)) and len(model.dv) == 807
    assert model.dv.most_similar([model.infer_vector(TEXTS[0])], among=sorted(set(TOPICS)))[0][0] == TOPICS[0]
    assert model.dv.get_vecattr("t0", "doc_count") == (TOPICS == "t0").sum()
    sparse = Doc2Vec([TaggedDocument(words, [10**12 + n]) for n, words in enumerate(TEXTS)], **SMALL)
    assert len(sparse.dv) == len(TEXTS) and sparse[10**12].shape == (16,)


def test_an_update_adds_tags_and_keeps_the_old():
    model, more = Doc2Vec(DOCUMENTS, **SMALL), [TaggedDocument(TEXTS[0], ["new"])]
    before = model.dv.vectors.copy()
    with pytest.raises(ValueError, match="'new' has no vector"):
        model.train(more)
    model.build_vocab(more, update=True)
    model.train(more)
    np.testing.assert_array_equal(model.dv.vectors[:-1], before)
    assert TOPICS[model.dv.most_similar("new")[0][0]] == TOPICS[0]


@pytest.mark.parametrize(
    ("documents", "options", "error", "message"),
    [
        (TEXTS, {}, TypeError, r"documents\[0\].*not a TaggedDocument"),
        ([TaggedDocument("a b", [0])], {}, TypeError, r"documents\[0\].words is a str"),
        ([TaggedDocument(["a"], "name")], {}, TypeError, r"documents\[0\].tags"),
        ([TaggedDocument(["a"], [None])], {}, ValueError, "missing value"),
        ([*DOCUMENTS, TaggedDocument(["a"], [[1]])], {}, TypeError, r"documents\[400\].tags"),
        ([TaggedDocument(TEXTS[0], [])], {"dm": 0}, ValueError, "no document has a tag"),
        (DOCUMENTS, {"corpus_file": "corpus.txt"}, TypeError, "either as documents"),
        ("corpus.txt", {}, TypeError, "corpus_file="),
        (DOCUMENTS, {"dm_concat": 1, "dm_tag_count": 2}, ValueError, "dm_tag_count"),
        (DOCUMENTS, {"dm": 2}, ValueError, "dm"),
        (DOCUMENTS, {"sg": 1}, TypeError, "dm=0"),
    ],
)
def test_bad_input_is_named(documents, options, error, message):
    with pytest.raises(error, match=message):
        Doc2Vec(documents, **options)


def test_a_str_is_not_inferred_from_its_letters(model):
    for infer in (model.infer_vector, model.infer_vectors, lambda text: model.infer_vectors([text])):
        with pytest.raises(TypeError):
            infer("t0w0 t0w1")


@pytest.mark.parametrize("mmap", [None, "r"])
def test_a_saved_model_infers_alike(model, tmp_path, mmap):
    model.save(tmp_path / "model")
    loaded = Doc2Vec.load(tmp_path / "model", mmap=mmap)
    np.testing.assert_array_equal(loaded.dv.vectors, model.dv.vectors)
    np.testing.assert_array_equal(loaded.infer_vector(TEXTS[0]), model.infer_vector(TEXTS[0]))


def test_words_and_tags_are_written_to_one_file(model, tmp_path):
    model.save_word2vec_format(tmp_path / "vectors", doctag_vec=True, binary=True)
    written = KeyedVectors.load_word2vec_format(tmp_path / "vectors", binary=True)
    assert written.index_to_key == [*model.wv.index_to_key, *(f"*dt_{n}" for n in range(len(TEXTS)))]
    np.testing.assert_array_equal(written["*dt_3"], model.dv[3])


@pytest.mark.parametrize("version", ["3.8", "4"])
@pytest.mark.parametrize("name", ["doc2vec-dbow", "doc2vec-dm-hs", "doc2vec-concat"])
def test_gensims_files_load_infer_and_train(version, name):
    folder = Path(__file__).parents[1] / "data" / f"gensim-{version}"
    answers, model = json.loads((folder / "answers.json").read_text()), Doc2Vec.load(folder / name)
    for tag, vector in answers[name]["dv"]:
        np.testing.assert_allclose(model.dv[tag], vector, rtol=1e-5)
    words = answers["sentences"][0]
    assert model.train([TaggedDocument(words, [tag] * model.dm_tag_count)], epochs=50)[1] == 50 * len(words)
    assert np.abs(model.infer_vector(words, epochs=50) - model.infer_vector(words, epochs=1)).max() > 0
