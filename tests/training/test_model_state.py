"""What a program sees of a model, and may hand to it, around a run."""

import copy

import numpy as np
import pytest

from w2v_c import Doc2Vec, FastText, Word2Vec
from w2v_c.corpora import RandomWalks
from w2v_c.models import Glove
from w2v_c.models.callbacks import CallbackAny2Vec
from w2v_c.models.doc2vec import TaggedDocument

SMALL = {"vector_size": 10, "epochs": 2, "workers": 1}


@pytest.mark.parametrize(("kind", "options"), [(Word2Vec, {}), (FastText, {"bucket": 50})])
@pytest.mark.parametrize("name", ["syn1neg", "syn1"])
def test_shared_output_weights_train_in_place(sentences, kind, options, name):
    first, second = (kind(sentences[:300], hs=1, **SMALL, **options) for _ in range(2))
    setattr(second, name, shared := getattr(first, name))
    for model in (second, copy.copy(first)):
        before = shared.copy()
        model.train(sentences[:300])
        assert getattr(model, name) is shared and not np.array_equal(shared, before)


def test_train_count_rises_when_a_run_is_over(sentences):
    seen = []

    class Watch(CallbackAny2Vec):
        def on_epoch_end(self, model):
            seen.append(model.train_count)

        on_train_end = on_epoch_end

    Word2Vec(sentences, callbacks=[Watch()], **SMALL).train(sentences)
    assert seen == [0, 0, 1, 1, 1, 2]


def test_glove_takes_a_seed_and_callbacks_as_word2vec_does(sentences, tmp_path):
    model = Glove(sentences, seed=np.int64(3), callbacks=None, checkpoint=tmp_path / "run", **SMALL)
    np.testing.assert_array_equal(model.wv.vectors, Glove(sentences, seed=3, **SMALL).wv.vectors)
    with pytest.raises(ValueError, match="seed must be at least 0"):
        Glove(sentences, seed=-1)


def walks(seed):
    return RandomWalks([(node, (node + step) % 20) for node in range(20) for step in (1, 2)], seed=seed)


def documents(shift):
    return [TaggedDocument(["a", "b"], [(number + shift) % 9]) for number in range(9)]


@pytest.mark.parametrize(("kind", "corpus"), [(Word2Vec, walks), (Doc2Vec, documents)])
def test_a_checkpoint_of_other_walks_or_tags_is_refused(kind, corpus, tmp_path):
    def train(variant):
        model = kind(**SMALL)
        model.build_vocab(corpus(1))
        model.train(corpus(variant), checkpoint=tmp_path / "run")
        return model.wv.vectors

    np.testing.assert_array_equal(train(1), train(1))
    with pytest.raises(ValueError, match="differs in: corpus;"):
        train(2)


def test_a_vocabulary_is_built_from_value_counts():
    model = Word2Vec(min_count=1, **SMALL)
    model.build_vocab_from_freq(pytest.importorskip("pandas").Series([70, 80, 70]).value_counts())
    assert [(key, model.wv.get_vecattr(key, "count")) for key in model.wv.index_to_key] == [(70, 2), (80, 1)]


def test_a_list_of_words_is_not_taken_for_their_counts():
    with pytest.raises(TypeError, match="map each word to its count"):
        Word2Vec().build_vocab_from_freq(["a", "b"])
