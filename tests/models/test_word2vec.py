import logging
import signal
import sys
import threading

import numpy as np
import pytest
from support import purity, topic_sentences, write_lines

from w2v_c import FastText, KeyedVectors, Word2Vec, supported_kernels, utils
from w2v_c.models.callbacks import CallbackAny2Vec, StopTraining
from w2v_c.models.word2vec import DivergenceError

OBJECTIVES = [{}, {"hs": 1, "negative": 0}, {"hs": 1}]


class AfterEachEpoch(CallbackAny2Vec):
    def __init__(self, action):
        self.on_epoch_end = action


@pytest.mark.parametrize("kernel", supported_kernels())
@pytest.mark.parametrize("objective", OBJECTIVES, ids=str)
@pytest.mark.parametrize("sg", [0, 1])
def test_every_mode_learns_the_topics(sentences, kernel, objective, sg):
    model = Word2Vec(sentences, vector_size=20, sg=sg, kernel=kernel, workers=2, sample=0, **objective)
    assert purity(model.wv) > 0.95
    assert model.loss_history[-1] < model.loss_history[0]
    assert model.wv.vectors.dtype == np.float32 and model.wv.vectors.flags.c_contiguous


@pytest.mark.parametrize(
    "options", [{"softmax": True}, {"exclude_input": True}, {"sample_rule": "paper", "sample": 0.01}], ids=str
)
def test_the_papers_variants_learn_the_topics(sentences, options):
    assert purity(Word2Vec(sentences, vector_size=20, sg=1, workers=1, **options).wv) > 0.95


@pytest.mark.parametrize("workers", [1, 4])
@pytest.mark.parametrize("lengths", [[60_000], [25_000, 2, 3, 15_000, *[2] * 4000]], ids=["one line", "uneven"])
def test_every_token_trains_once_in_each_epoch(tmp_path, workers, lengths):
    words = iter(range(sum(lengths)))
    path = write_lines(tmp_path / "text", [[f"w{next(words)}" for _ in range(length)] for length in lengths])
    model = Word2Vec(min_count=1, sample=0, vector_size=4, sg=1, workers=workers)
    model.build_vocab(corpus_file=path)
    before = model.wv.vectors.copy()
    assert model.train(corpus_file=path, epochs=2) == (2 * sum(lengths), 2 * sum(lengths))
    assert (model.wv.vectors != before).any(axis=1).all()


@pytest.mark.parametrize(
    "argument",
    [
        {"window": 0}, {"vector_size": 0}, {"alpha": -1}, {"alpha": float("nan")}, {"workers": 0}, {"negative": -1},
        {"sg": 2}, {"epochs": 0}, {"sample": -1}, {"window": 2.5}, {"kernel": "gpu"}, {"vector_size": 10**7},
        {"negative": 10**6}, {"window": 10**10}, {"min_count": -1}, {"max_final_vocab": 0}, {"seed": -1},
    ],
    ids=str,
)  # fmt: skip
def test_a_bad_argument_is_named(sentences, argument):
    with pytest.raises(ValueError, match=next(iter(argument))):
        Word2Vec(sentences, **argument)


def test_minus_one_workers_is_every_core():
    assert Word2Vec(workers=-1).workers == Word2Vec().workers >= 1


@pytest.mark.parametrize("kernel", ["auto", "blas"])
def test_divergence_names_alpha(sentences, kernel):
    with pytest.raises(DivergenceError, match="alpha"):
        Word2Vec(sentences, alpha=2, sg=1, sample=0, kernel=kernel)


@pytest.mark.parametrize("objective", OBJECTIVES, ids=str)
@pytest.mark.parametrize(("words", "length"), [(1, 3000), (2, 3000), (4, 2), (16, 3000), (3000, 3000)])
@pytest.mark.parametrize(("sg", "window"), [(0, 5), (1, 5), (1, 60)])
def test_a_corpus_without_signal_does_not_count_as_diverged(objective, words, length, sg, window):
    corpus = np.random.default_rng(0).integers(words, size=(2, length))
    model = Word2Vec(corpus, min_count=1, sample=0, sg=sg, window=window, epochs=3, **objective)
    assert np.isfinite(model.wv.vectors).all()


def test_an_error_in_the_corpus_reaches_the_caller_and_leaves_no_thread(sentences):
    class Breaks:
        reads = 0

        def __iter__(self):
            self.reads += 1
            yield from sentences * 4
            if self.reads == 2:
                raise KeyError("broken")

    threads = threading.active_count()
    with pytest.raises(KeyError, match="broken"):
        Word2Vec(Breaks(), workers=3, vector_size=8)
    assert threading.active_count() == threads


@pytest.mark.skipif(sys.platform == "win32", reason="needs pthread_kill")
@pytest.mark.parametrize("options", [{"workers": 1}, {"workers": 2}, {"workers": 2, "deterministic": True}], ids=str)
def test_ctrl_c_stops_every_thread_and_leaves_a_usable_model(model, sentences, tmp_path, options):
    vars(model).update(options)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    timer = threading.Timer(0.1, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        model.train(sentences, epochs=100_000)
    timer.join()
    stopped = model.wv.vectors.copy()
    for thread in threading.enumerate():
        # One that was interrupted as it started has yet to find that there is no work, or never starts at all.
        if thread.name.startswith("w2v_c") and thread.is_alive():
            thread.join(5)
            assert not thread.is_alive()
    np.testing.assert_array_equal(model.wv.vectors, stopped)
    model.save(tmp_path / "model")
    assert purity(Word2Vec.load(tmp_path / "model").wv) > 0.9


def test_the_loss_does_not_depend_on_the_workers(monkeypatch):
    monkeypatch.setattr("w2v_c._training.task.start_from_corpus", lambda *_: None)
    corpus, settings = topic_sentences(20_000), {"vector_size": 16, "epochs": 2, "compute_loss": True, "sample": 0}
    # At this rate the weights hardly move, so only the counting could differ.
    one, four = (Word2Vec(corpus, workers=n, alpha=1e-7, min_alpha=0, **settings) for n in (1, 4))
    assert four.loss_history == pytest.approx(one.loss_history, rel=1e-3)
    assert four.loss_history[0] == pytest.approx(6 * np.log(2), rel=0.02)
    assert four.get_latest_training_loss() == pytest.approx(sum(one.loss_history) * one.corpus_total_words, rel=1e-3)


def test_the_constructors_callbacks_and_compute_loss_are_trains_defaults(sentences):
    losses = []
    model = Word2Vec(
        compute_loss=True, callbacks=[AfterEachEpoch(lambda m: losses.append(m.get_latest_training_loss()))]
    )
    model.build_vocab(sentences)
    model.train(sentences)
    assert len(losses) == 5 and losses == sorted(losses) and losses[0] > 0


def test_a_callback_can_query_save_and_stop(sentences, tmp_path):
    def look(model):
        assert model.wv.most_similar([model.wv["t0w0"]])[0][1] == pytest.approx(1, abs=1e-5)
        model.save(tmp_path / "model")
        if len(model.loss_history) == 2:
            raise StopTraining

    model = Word2Vec(sentences, epochs=9, callbacks=[AfterEachEpoch(look)])
    assert len(model.loss_history) == 2
    np.testing.assert_array_equal(Word2Vec.load(tmp_path / "model").wv.vectors, model.wv.vectors)


def test_progress_is_logged_and_a_bar_shown_only_when_asked(sentences, capsys, caplog):
    with caplog.at_level(logging.INFO):
        Word2Vec(sentences, epochs=1)
    assert "EPOCH 0" in caplog.text and capsys.readouterr() == ("", "")
    Word2Vec(sentences, epochs=1, progress=True)
    assert "words/s" in capsys.readouterr().err


@pytest.mark.parametrize(
    "options",
    [
        {"min_count": 60},
        {"max_final_vocab": 50},
        {"max_vocab_size": 150},
        {"sorted_vocab": 0, "sample": 1e-2},
        {"trim_rule": lambda word, count, floor: utils.RULE_DISCARD if "w3" in word else utils.RULE_DEFAULT},
    ],
    ids=lambda options: next(iter(options)),
)
def test_the_vocabulary_equals_gensims(sentences, options):
    models = [
        kind(sentences, epochs=1, vector_size=4, **options)
        for kind in (Word2Vec, pytest.importorskip("gensim").models.Word2Vec)
    ]
    ours, theirs = (model.wv for model in models)
    assert ours.index_to_key == theirs.index_to_key
    np.testing.assert_array_equal(ours.expandos["count"], theirs.expandos["count"])
    np.testing.assert_allclose(ours.expandos["sample_int"], theirs.expandos["sample_int"], rtol=1e-6)
    np.testing.assert_allclose(models[0].cum_table, models[1].cum_table, atol=2)


def test_an_update_keeps_what_the_tree_has_learned(sentences):
    model = Word2Vec(sentences, hs=1, negative=0, vector_size=16, sg=1, sample=0)
    before = model.score(sentences).sum()
    model.build_vocab([[f"t9w{word}" for word in range(30)]] * 200, update=True)
    assert len(model.wv) == 230 and model.score(sentences).sum() == pytest.approx(before, rel=0.005)
    model.train([[f"t9w{word}" for word in range(30)]] * 200 + sentences)
    assert purity(model.wv) > 0.95


@pytest.mark.parametrize("sg", [0, 1])
def test_score_is_a_log_probability(sg):
    model = Word2Vec([list("abcde")] * 50, hs=1, negative=0, sg=sg, window=1, sample=0)
    nodes, wv = model.syn1.astype(float), model.wv

    def log_chance(word, given):
        scores = nodes[wv.get_vecattr(word, "point")] @ wv[given] * (1 - 2.0 * wv.get_vecattr(word, "code"))
        return -np.logaddexp(0, -scores).sum()

    assert sum(np.exp(log_chance(word, "a")) for word in "abcde") == pytest.approx(1)
    assert model.score([["a", "?", "c"]])[0] == pytest.approx(log_chance("a", "c") + log_chance("c", "a"), rel=1e-5)


def test_locks_of_any_dtype_freeze_only_their_rows(model, sentences):
    model.wv.vectors_lockf = (np.arange(len(model.wv)) % 3 > 0).astype(np.float64)
    before = model.wv.vectors.copy()
    model.train(sentences, epochs=1)
    np.testing.assert_array_equal((model.wv.vectors != before).any(axis=1), model.wv.vectors_lockf > 0)


@pytest.mark.parametrize("lockf", [0.0, 1.0])
def test_intersecting_loads_the_shared_words(model, sentences, tmp_path, lockf):
    other = KeyedVectors(16)
    other.add_vectors(["t1w1", "elsewhere"], np.full((2, 16), 0.25))
    other.save_word2vec_format(tmp_path / "other")
    model.wv.intersect_word2vec_format(tmp_path / "other", lockf=lockf)
    assert (model.wv["t1w1"] == 0.25).all() and "elsewhere" not in model.wv
    model.train(sentences, epochs=1)
    assert (model.wv["t1w1"] == 0.25).all() == (lockf == 0)


def test_output_rows_follow_keys_that_are_removed_or_sorted(model, sentences):
    before = model.keyed_vectors("out", False)["t5w5"].copy()
    model.wv.remove_keys(model.wv.index_to_key[:3])
    model.wv.sort_by_descending_frequency()
    np.testing.assert_array_equal(model.keyed_vectors("out", False)["t5w5"], before)
    model.train(sentences)
    assert purity(model.wv) > 0.95


def test_in_and_out_spaces(model):
    out, mean = model.keyed_vectors("out", centred=False), model.keyed_vectors("mean", centred=False)
    np.testing.assert_allclose(model.keyed_vectors("out").vectors, model.syn1neg - model.syn1neg.mean(0), atol=1e-5)
    np.testing.assert_allclose(mean["t0w0"], (model.wv["t0w0"] + out["t0w0"]) / 2)
    cosines = model.syn1neg @ model.wv.get_vector("t0w0", norm=True) / np.linalg.norm(model.syn1neg, axis=1)
    word, score = model.neighbours("t0w0", space="in-out", centred=False)[0]
    assert word[:2] == "t0" and score == pytest.approx(np.delete(cosines, model.wv.get_index("t0w0")).max(), abs=1e-5)
    assert model.neighbours("t0w0", space="out-out") == model.keyed_vectors("out").most_similar("t0w0")
    assert model.predict_output_word(["t3w1", "t3w2"])[0][0][:2] == "t3"
    with pytest.raises(RuntimeError, match="hierarchical softmax"):
        Word2Vec([list("ab")] * 9, hs=1, negative=0).keyed_vectors("out")


def test_a_subclass_that_supplies_data_through_gensims_private_hook_is_refused():
    class Walks(Word2Vec):
        def _do_train_job(self, sentences, alpha, inits): ...

    with pytest.raises(TypeError, match="_do_train_job"):
        Walks([["dummy"]] * 9)


def test_large_pretrained_vectors_do_not_count_as_diverged(sentences):
    model = Word2Vec(vector_size=300, sg=1, epochs=1)
    model.build_vocab(sentences[:300])
    model.wv.vectors[:] = np.random.default_rng(0).normal(size=model.wv.vectors.shape)
    model.train(sentences[:300])
    assert model.loss_history[0] > 6 * np.log(2)


def test_a_four_letter_alphabet_trains_at_a_high_rate():
    corpus = np.random.default_rng(0).integers(4, size=(20, 100))
    model = Word2Vec(corpus, sg=1, window=10, alpha=0.1, sample=0, vector_size=32, epochs=1)
    assert np.abs(model.wv.vectors).max() < 2


@pytest.mark.parametrize("objective", OBJECTIVES, ids=str)
def test_vectors_from_elsewhere_and_added_keys_train_on(model, sentences, objective):
    seeded = Word2Vec(vector_size=16, epochs=1, **objective)
    seeded.wv = model.wv.vectors_for_all(model.wv.index_to_key[:150])
    seeded.build_vocab(sentences, update=True)
    np.testing.assert_array_equal(seeded.wv.vectors[:150], model.wv.vectors[:150])
    seeded.wv["<pad>"] = np.zeros(16)
    seeded.train([*sentences, *[["<pad>", "t0w0", "t0w1"]] * 50])
    assert seeded.wv["<pad>"].any()


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_a_second_vocabulary_keeps_the_vectors_of_the_words_that_stay(kind, sentences):
    model = kind(
        sentences, vector_size=16, sg=1, hs=1, sample=0, workers=1, **({"bucket": 999} if kind is FastText else {})
    )
    before = model.wv["t1w0", "t2w3"]
    with pytest.warns(UserWarning, match="lacks 198 of the model's words"):
        model.build_vocab([["new", "t2w3", "t2w3", "t1w0"]] * 9)
    np.testing.assert_array_equal(model.wv["t1w0", "t2w3"], before)
    assert model.train([["new", "t2w3", "t1w0"]] * 9, epochs=1) == (27, 27) and len(model.wv.vectors) == 3


def test_new_words_take_on_what_the_old_outputs_share(model):
    model.build_vocab_from_freq({"new": 9}, update=True)
    np.testing.assert_allclose(model.syn1neg[-1], model.syn1neg[:-1].mean(axis=0), atol=1e-6)
