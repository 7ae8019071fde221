import struct

import numpy as np
import pytest
from support import purity, write_lines

from w2v_c import FastText, supported_kernels
from w2v_c.models.fasttext import ft_ngram_hashes, load_facebook_model, load_facebook_vectors, save_facebook_model

WORDS = ["t0w0", "t3w9", "unseen", "žluťoučký", "中文😀", "x"]


@pytest.fixture
def small(sentences):
    return FastText([*sentences[:600], *[["žluťoučký", "t0w0"]] * 9], vector_size=12, bucket=500, epochs=2, workers=1)


@pytest.mark.parametrize("kernel", supported_kernels())
@pytest.mark.parametrize("objective", [{}, {"hs": 1, "negative": 0}], ids=str)
@pytest.mark.parametrize("sg", [0, 1])
def test_it_learns_topics_and_places_unseen_words(sentences, kernel, objective, sg):
    wv = FastText(sentences, vector_size=16, bucket=5000, sg=sg, kernel=kernel, sample=0, workers=2, **objective).wv
    assert purity(wv) > 0.95 and "t4w99" in wv and wv.most_similar("t4w99")[0][0][:2] == "t4"


@pytest.mark.parametrize(("shortest", "longest"), [(3, 6), (1, 2), (5, 5)])
@pytest.mark.parametrize("word", WORDS)
def test_ngram_buckets_follow_their_definition(word, shortest, longest):
    def fnv(data):
        state = 2166136261
        for byte in struct.unpack(f"{len(data)}b", data):
            state = (state ^ byte % 2**32) * 16777619 % 2**32
        return state

    marked = f"<{word}>"
    ngrams = [
        marked[at : at + n] for at in range(len(marked)) for n in range(shortest, longest + 1) if at + n <= len(marked)
    ]
    assert ft_ngram_hashes(word, shortest, longest, 1009) == [
        fnv(each.encode()) % 1009 for each in ngrams if each not in "<>"
    ]


def test_a_vector_is_the_mean_of_its_rows_even_after_being_set(small):
    wv = small.wv
    rows = [wv.vectors_vocab[wv.get_index("t0w0")], *wv.vectors_ngrams[ft_ngram_hashes("t0w0", 3, 6, 500)]]
    np.testing.assert_allclose(wv["t0w0"], np.mean(rows, axis=0), atol=1e-6)
    wv[["t0w0", "added"]] = np.ones((2, 12))
    wv.adjust_vectors()
    np.testing.assert_allclose(wv[["t0w0", "added"]], 1, atol=1e-5)


def test_locked_ngrams_stay(small, sentences):
    small.wv.vectors_ngrams_lockf, before = np.zeros(1), small.wv.vectors_ngrams.copy()
    small.train(sentences, epochs=1)
    np.testing.assert_array_equal(small.wv.vectors_ngrams, before)


@pytest.mark.parametrize("objective", [{}, {"hs": 1, "negative": 0}], ids=str)
def test_a_bin_file_round_trips_with_its_output_weights(sentences, tmp_path, objective):
    model = FastText(sentences, vector_size=12, bucket=500, epochs=1, **objective)
    save_facebook_model(model, tmp_path / "model.bin.gz")
    loaded = load_facebook_model(tmp_path / "model.bin.gz")
    np.testing.assert_array_equal(loaded.wv[WORDS], model.wv[WORDS])
    ask = (
        (lambda each: each.score(sentences[:9]).tolist())
        if objective
        else lambda each: each.predict_output_word(["t0w0"])
    )
    assert ask(loaded) == ask(model)
    loaded.train(sentences)
    assert purity(loaded.wv) > 0.9


def test_bin_files_go_both_ways_with_the_official_package(small, sentences, tmp_path):
    fasttext, path = pytest.importorskip("fasttext"), str(tmp_path / "model.bin")
    save_facebook_model(small, path)
    np.testing.assert_allclose([fasttext.load_model(path)[word] for word in WORDS], small.wv[WORDS], atol=1e-5)
    text = write_lines(tmp_path / "text", [*sentences, *[["žluťoučký"]] * 9])
    theirs = fasttext.train_unsupervised(str(text), dim=12, bucket=500, epoch=1, thread=12, verbose=0)
    theirs.save_model(path)
    np.testing.assert_allclose(
        load_facebook_vectors(path)[[*WORDS, "</s>"]], [theirs[word] for word in [*WORDS, "</s>"]], atol=1e-5
    )


def test_other_files_say_what_they_are(small, tmp_path):
    path = tmp_path / "model.bin"
    save_facebook_model(small, path)
    whole = path.read_bytes()
    for content, error, message in [
        (whole[:36] + struct.pack("<i", 3) + whole[40:], NotImplementedError, "supervised"),
        (whole[:84] + struct.pack("<q", 0) + whole[92:], NotImplementedError, "quantised"),
        (whole[: len(whole) // 2], EOFError, "cut short"),
        (b"200 12\n" + b"word 0.5 " * 50, ValueError, "load_word2vec_format"),
    ]:
        path.write_bytes(content)
        with pytest.raises(error, match=message):
            load_facebook_model(path)
