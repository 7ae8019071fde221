"""Training loses and repeats no token, whatever kind of corpus it reads."""

import numpy as np
import pytest
from support import write_lines

from w2v_c import Doc2Vec, FastText, Word2Vec
from w2v_c._training.checkpoint import Checkpoint
from w2v_c.models import Glove
from w2v_c.models.callbacks import CallbackAny2Vec, StopTraining
from w2v_c.models.doc2vec import TaggedDocument

SMALL = {"vector_size": 8, "sample": 0, "workers": 1}


class Draining:
    """Like a queue or an open file: each reading goes on from where the last one stopped."""

    def __init__(self, items):
        self.rest = iter(items)

    def __iter__(self):
        yield from self.rest


class Rereadable:
    def __init__(self, items):
        self.items, self.readings = items, 0

    def __iter__(self):
        self.readings += 1
        yield from self.items


def for_model(kind, sentences):
    return [TaggedDocument(words, [n]) for n, words in enumerate(sentences)] if kind is Doc2Vec else sentences


@pytest.mark.parametrize("kind", [Word2Vec, FastText, Doc2Vec])
@pytest.mark.parametrize("is_trained", [False, True])
@pytest.mark.parametrize(("totals", "epochs"), [({"total_examples": 9000}, 1), ({}, 2)])
def test_every_token_of_a_stream_that_drains_is_trained(sentences, kind, is_trained, totals, epochs):
    corpus = for_model(kind, sentences * 3)
    model = kind(**SMALL, **({"bucket": 99} if kind is FastText else {}))
    model.build_vocab(corpus)
    if is_trained:
        model.train(corpus, epochs=1)
    assert model.train(Draining(corpus), **totals, epochs=epochs) == (108_000 * epochs,) * 2


@pytest.mark.parametrize("kind", [Word2Vec, Doc2Vec, Glove])
@pytest.mark.parametrize("options", [{}, {"max_vocab_size": 1000}], ids=str)
def test_a_constructor_trains_on_a_stream_that_drains_as_on_its_list(sentences, kind, options):
    corpus, settings = for_model(kind, sentences), {"vector_size": 8, "workers": 1, "epochs": 2, **options}
    np.testing.assert_array_equal(kind(Draining(corpus), **settings).wv.vectors, kind(corpus, **settings).wv.vectors)


def test_a_stream_that_drains_in_the_first_of_several_epochs_is_an_error(model, sentences):
    with pytest.raises(RuntimeError, match="read only once"):
        model.train(Draining(sentences), total_examples=len(sentences), epochs=2)


def test_an_iterable_is_read_once_to_count_and_once_in_each_epoch(sentences):
    corpus = Rereadable(sentences)
    np.testing.assert_array_equal(Word2Vec(corpus, **SMALL).wv.vectors, Word2Vec(sentences, **SMALL).wv.vectors)
    assert corpus.readings == 6


class Killed(Exception):
    pass


def kill_at_save(monkeypatch, is_time):
    save = Checkpoint.save

    def save_then_die(self, matrices, position):
        save(self, matrices, position)
        if is_time(position):
            monkeypatch.setattr(Checkpoint, "save", save)
            raise Killed

    monkeypatch.setattr(Checkpoint, "save", save_then_die)


def test_a_resumed_run_on_an_iterable_of_unknown_length_goes_on_exactly(tmp_path, monkeypatch):
    walks = np.random.default_rng(0).integers(50, size=(4000, 80)).tolist()

    def run(**saving):
        model = Word2Vec(**SMALL)
        model.build_vocab(walks)
        return model.train(Rereadable(walks), total_examples=len(walks), epochs=2, **saving), model.wv.vectors

    saving = {"checkpoint": tmp_path / "run", "checkpoint_seconds": 0}
    kill_at_save(monkeypatch, lambda position: position["finished"] and position["step"] == 3)
    with pytest.raises(Killed):
        run(**saving)
    counts, vectors = run(**saving)
    assert counts == (640_000, 640_000)
    np.testing.assert_array_equal(vectors, run()[1])


@pytest.mark.parametrize("kind", [Doc2Vec, Glove])
def test_other_models_resume_and_stop_early(sentences, kind, tmp_path, monkeypatch):
    corpus, settings = for_model(kind, sentences), {"vector_size": 8, "workers": 1, "epochs": 3}
    saving = {"checkpoint": tmp_path / "run", "checkpoint_seconds": 0}
    kill_at_save(monkeypatch, lambda position: position["finished"] and position["step"] == 2)
    with pytest.raises(Killed):
        kind(corpus, **settings, **saving)
    whole, resumed = kind(corpus, **settings), kind(corpus, **settings, **saving)
    np.testing.assert_array_equal(resumed.wv.vectors, whole.wv.vectors)

    class Stop(CallbackAny2Vec):
        def on_epoch_end(self, model):
            raise StopTraining

    assert kind(corpus, **settings, callbacks=[Stop()]).loss_history == whole.loss_history[:1]


def test_a_checkpoint_may_not_replace_the_corpus(corpus_file):
    with pytest.raises(ValueError, match="also an input"):
        Word2Vec(corpus_file=corpus_file, checkpoint=corpus_file)


@pytest.mark.parametrize("form", ["list", "file"])
def test_the_next_epoch_sees_what_a_callback_did_to_the_corpus(model, sentences, tmp_path, form):
    corpus, path = sentences[:100], write_lines(tmp_path / "corpus.txt", sentences[:100])

    class Refill(CallbackAny2Vec):
        def on_epoch_end(self, model):
            corpus[:] = sentences[100:130]
            write_lines(path, corpus)

    given = {"corpus_iterable": corpus} if form == "list" else {"corpus_file": path}
    assert model.train(**given, epochs=2, callbacks=[Refill()]) == (130 * 12, 130 * 12)


def test_removing_keys_during_training_is_an_error(model, sentences):
    class Prune(CallbackAny2Vec):
        def on_epoch_begin(self, model):
            model.wv.remove_keys(model.wv.index_to_key[-5:])

    with pytest.raises(RuntimeError, match="keys were removed"):
        model.train(sentences, callbacks=[Prune()])
