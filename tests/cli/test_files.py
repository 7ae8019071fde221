import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from w2v_c import FastText, KeyedVectors
from w2v_c.cli import main
from w2v_c.corpora import MmCorpus
from w2v_c.models.fasttext import save_facebook_model


@pytest.mark.parametrize(
    ("line", "stream", "name"),
    [
        ("train - -output corpus.txt", "stdin", "corpus.txt"),
        ("train - --save-model ./corpus.txt", "stdin", "corpus.txt"),
        ("train - -output v --checkpoint corpus.txt", "stdin", "corpus.txt"),
        ("phrases - -output corpus.txt", "stdin", "corpus.txt"),
        ("convert - model.w2v", "stdin", "model.w2v"),
        ("phrases corpus.txt", "stdout", "corpus.txt"),
        ("similar model.w2v t0w0", "stdout", "model.w2v"),
        ("evaluate model.w2v --pairs corpus.txt", "stdout", "corpus.txt"),
    ],
)
def test_a_redirect_cannot_make_an_input_the_output(w2v, monkeypatch, capsys, line, stream, name):
    before = Path(name).read_bytes()
    with open(name, "r" if stream == "stdin" else "a") as file, monkeypatch.context() as patch:
        patch.setattr(sys, stream, file)
        assert main(line.split()) == 1
    assert "also an input" in capsys.readouterr().err and Path(name).read_bytes() == before


@pytest.mark.parametrize(
    "line",
    [
        "convert logs/vectors.tsv logs --to projector",
        "convert logs/vectors.tsv linked.png",
        "convert model.w2v model.w2v.wv.vectors.npy",
        "plot logs/vectors.tsv -o linked.png",
        "index logs/vectors.tsv -o linked.png",
        "train corpus.txt -output v -save-vocab logs/../v",
    ],
)
def test_an_input_is_not_overwritten_under_another_name(w2v, line):
    os.mkdir("logs")
    w2v("convert model.w2v logs/vectors.tsv")
    os.link("logs/vectors.tsv", "linked.png")
    Path("model.w2v.wv.vectors.npy").touch()
    assert "also an input" in w2v(line, status=1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train model.w2v -output v", "a Word2Vec saved by w2v_c; give it as VECTORS"),
        ("train corpus.txt -read-vocab model.w2v -output v", "a Word2Vec saved by w2v_c"),
        ("phrases v.bin", "word2vec binary format; give it as VECTORS"),
        ("index v.bin -o other", "word2vec binary format"),
        ("search v.bin x", "word2vec binary format; give it as VECTORS"),
        ("evaluate model.w2v --pairs v.bin", "word2vec binary format"),
        ("similar c.mm x", "Matrix Market"),
        ("similar index x", "use `w2v search`"),
    ],
)
def test_a_file_for_another_command_is_named(w2v, line, message):
    w2v("convert model.w2v v.bin")
    Path("notes").write_text("cats purr\ndogs bark\n")
    w2v("index notes -o index --method tfidf")
    MmCorpus.serialize("c.mm", [[(0, 1)]])
    assert message in w2v(line, status=1)


@pytest.mark.parametrize("name", ["v.w2v", "v.bin", "v.txt"])
def test_vectors_come_through_a_pipe(w2v, name):
    w2v(f"convert model.w2v {name}")
    assert w2v("similar - t0w0", stdin=Path(name).read_bytes()) == w2v("similar model.w2v t0w0")


def test_a_fasttext_file_with_no_signature_is_recognised(w2v):
    model = FastText([["aa", "bb"]] * 9, vector_size=2, bucket=3, sample=0)
    save_facebook_model(model, buffer := io.BytesIO())
    new = buffer.getvalue()
    # The old layout lacks the signature, the version, the count of pruned rows and each matrix's flag.
    inputs, outputs = 92 + 2 * (3 + 9), len(new) - 17 - 2 * 2 * 4
    Path("old.bin").write_bytes(new[8:84] + new[92:inputs] + new[inputs + 1 : outputs] + new[outputs + 1 :])
    Path("new.bin").write_bytes(new)
    assert w2v("similar old.bin aab") == w2v("similar new.bin aab") != ""


def test_a_console_that_lacks_a_letter_gets_an_escape(tmp_path):
    (tmp_path / "v").write_text("2 2\na 1.0 0.0\nżółć 1.0 1.0\n")
    command = [sys.executable, "-m", "w2v_c", "similar", tmp_path / "v", "a"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert subprocess.check_output(command, env=environment).startswith(b"\\u017c\xf3\\u0142\\u0107\t")
    assert json.loads(subprocess.check_output([*command, "--json"], env=environment))[0]["word"] == "żółć"


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_a_vocabulary_is_read_in_the_texts_encoding_or_as_we_wrote_it(w2v, encoding):
    Path("text").write_text("café thé\n" * 50, encoding)
    Path("theirs").write_text("café 50\nthé 50\n", encoding)
    train = f"train text --encoding {encoding} -size 2 -sample 0 -threads 1"
    w2v(f"{train} -save-vocab ours")
    for vocabulary in ("ours", "theirs"):
        w2v(f"{train} -read-vocab {vocabulary} -output v")
        assert set(KeyedVectors.load_word2vec_format("v").index_to_key) == {"</s>", "café", "thé"}


@pytest.mark.parametrize("command", ["train -size 2 -sample 0 -threads 1", "phrases"])
def test_a_flag_skips_bad_bytes(w2v, command):
    Path("clean").write_bytes(b"ab cd\n" * 50)
    Path("bad").write_bytes(b"ab cd\n" * 49 + b"a\xffb cd\n")
    assert "line 50" in (error := w2v(f"{command} bad -output a", status=1)) and "--unicode-errors ignore" in error
    w2v(f"{command} bad -output a --unicode-errors ignore")
    w2v(f"{command} clean -output b")
    assert Path("a").read_bytes() == Path("b").read_bytes()
