import os
import subprocess
import sys

import numpy as np
import pytest

from w2v_c.scripts.glove2word2vec import get_glove_info, glove2word2vec
from w2v_c.scripts.word2vec2tensor import word2vec2tensor
from w2v_c.test import utils

GLOVE = "the 0.5 -1.25\ncafé 2 0.125\n. . . 3 4\n"


def run_script(name, *arguments):
    command = [sys.executable, "-m", f"w2v_c.scripts.{name}", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("text", [GLOVE, "\ufeff" + GLOVE.replace("\n", "\r\n") + "\r\n"])
def test_gloves_vectors_get_a_header(text, tmp_path):
    (tmp_path / "glove.txt").write_bytes(text.encode())
    assert glove2word2vec(tmp_path / "glove.txt", tmp_path / "out") == get_glove_info(tmp_path / "glove.txt") == (3, 2)
    header, *rows = (tmp_path / "out").read_text().splitlines()
    assert header == "3 2"
    assert [row.rsplit(" ", 2)[0] for row in rows] == ["the", "café", ". . ."]
    assert [float(number) for row in rows for number in row.split()[-2:]] == [0.5, -1.25, 2, 0.125, 3, 4]


def test_the_input_is_not_overwritten(tmp_path):
    (tmp_path / "glove.txt").write_text(GLOVE)
    result = run_script("glove2word2vec", "-i", tmp_path / "glove.txt", "-o", tmp_path / "glove.txt")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1) and "also an input" in result.stderr
    assert (tmp_path / "glove.txt").read_text() == GLOVE


@pytest.mark.parametrize("binary", [False, True])
def test_the_projectors_tables_hold_the_vectors_and_their_words(binary, model, tmp_path):
    model.wv.save_word2vec_format(tmp_path / "vectors", binary=binary)
    if binary:
        assert run_script("word2vec2tensor", "-i", tmp_path / "vectors", "-o", tmp_path / "my", "-b").returncode == 0
    else:
        word2vec2tensor(tmp_path / "vectors", tmp_path / "my")
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "my_tensor.tsv", np.float32, delimiter="\t"), model.wv.vectors)
    assert (tmp_path / "my_metadata.tsv").read_text().splitlines() == model.wv.index_to_key


def test_the_example_corpus_equals_gensims():
    theirs = pytest.importorskip("gensim.test.utils")
    assert (utils.common_texts, utils.common_corpus) == (theirs.common_texts, theirs.common_corpus)
    assert utils.common_dictionary.token2id == theirs.common_dictionary.token2id


def test_temporary_paths_are_in_new_folders(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with utils.temporary_file("model") as path:
        open(path, "x").close()
    assert not os.listdir(tmp_path)
    first, second = utils.get_tmpfile("model"), utils.get_tmpfile("model")
    assert first != second and first.endswith("model") and not os.listdir(os.path.dirname(first))


def test_datapath_passes_absolute_paths_and_says_that_gensims_files_are_not_shipped(tmp_path):
    assert utils.datapath(tmp_path / "mine.txt") == str(tmp_path / "mine.txt")
    with pytest.raises(FileNotFoundError, match=r"does not ship .*lee_background\.cor"):
        utils.datapath("lee_background.cor")
