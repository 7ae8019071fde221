import functools
import gzip
import http.server
import io
import os
import pickle
import struct
import sys
import tarfile
import threading
import zipfile
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

from w2v_c import FastText, KeyedVectors, Word2Vec
from w2v_c._formats import native
from w2v_c._formats.word2vec import read_counts
from w2v_c._support import files
from w2v_c.corpora import Dictionary, MmCorpus
from w2v_c.models.fasttext import load_facebook_model, load_facebook_vectors, save_facebook_model
from w2v_c.models.word2vec import LineSentence

SENTENCES = [["żółć", "b", "c"]] * 50
MODEL = FastText(SENTENCES, vector_size=3, bucket=5, workers=1, sample=0)


def written(write, **options):
    write(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(content):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        (member := tarfile.TarInfo("v.txt")).size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


TEXT, FASTTEXT = written(MODEL.wv.save_word2vec_format), written(functools.partial(save_facebook_model, MODEL))
# Each format's content, how to load it as something to compare, and what an error says of it.
FORMATS = {
    "native": (written(MODEL.save), lambda file: FastText.load(file).wv.vectors.tolist(), r"FastText\.load"),
    "text": (TEXT, lambda file: KeyedVectors.load_word2vec_format(file).index_to_key, "text format"),
    "binary": (
        written(MODEL.wv.save_word2vec_format, binary=True),
        lambda file: KeyedVectors.load_word2vec_format(file, binary=True).vectors.tolist(),
        "binary=True",
    ),
    "fasttext": (FASTTEXT, lambda file: load_facebook_vectors(file).vectors.tolist(), "load_facebook_model"),
    "matrix": (written(MmCorpus.serialize, corpus=[[(1, 2)]]), lambda file: list(MmCorpus(file)), "MmCorpus"),
    "dictionary": (
        written(Dictionary(SENTENCES).save_as_text),
        lambda file: Dictionary.load_from_text(file).token2id,
        "load_from_text",
    ),
    "counts": ("żółć 5\nb 2\n".encode(), read_counts, None),
    "corpus": ("żółć b\nc\n".encode(), lambda file: list(LineSentence(file)), None),
}
BINARY_FORMATS = ("native", "binary", "fasttext")
OTHER_FILES = {
    "glove": (TEXT.partition(b"\n")[2], "no_header=True"),
    "gensim": ((Path(__file__).parents[1] / "data/gensim-3.8/word2vec").read_bytes(), r"gensim; use Word2Vec\.load"),
    "pickle": (pickle.dumps(MODEL), r"pickle\.load"),
    "checkpoint": (written(native.write, root={"checkpoint": {}}, tensors={}), "checkpoint=path"),
    "gzip": (gzip.compress(TEXT), r"ends in \.gz"),
    "zip": (zipped({"a": TEXT}), r"ends in \.zip"),
    "tar": (tarred(TEXT), "tar archive"),
    "numpy": (written(np.save, arr=np.ones(3)), r"numpy\.load"),
    "page": (b"<!DOCTYPE html>\n<html>Not found</html>", "web page"),
}
CONTENTS = {name: (content, said) for name, (content, _, said) in FORMATS.items() if said} | OTHER_FILES
RIGHT = {("glove", "text"), ("gensim", "native"), *((name, "corpus") for name in ("text", "glove", "page"))}
RIGHT |= {("matrix", "corpus"), ("dictionary", "corpus")}


@pytest.mark.parametrize("loader", FORMATS)
def test_the_wrong_loader_names_the_format_and_the_right_call(tmp_path, loader):
    for given, (content, said) in CONTENTS.items():
        if given != loader and (given, loader) not in RIGHT:
            (tmp_path / given).write_bytes(content)
            with pytest.raises((ValueError, pickle.UnpicklingError), match=f"{given}.*{said}"):
                FORMATS[loader][1](tmp_path / given)


@pytest.mark.parametrize("kind", FORMATS)
def test_every_loader_reads_archives_and_open_files(tmp_path, kind):
    content, load, _ = FORMATS[kind]
    expected = load(io.BytesIO(content))
    (tmp_path / "one.ZIP").write_bytes(zipped({"d/": "", "d/v": content, "__MACOSX/d/._v": "", ".DS_Store": ""}))
    (tmp_path / "two.zip").write_bytes(zipped({"README": "", "d/v.gz": gzip.compress(content)}))
    for name in ("plain", "v.zst"):
        with files.replacing(tmp_path / name) as file:
            file.write(content)
    for name in ("one.ZIP", "two.zip/d/v.gz", "v.zst"):
        assert load(tmp_path / name) == expected
    with pytest.raises(ValueError, match=r"2 files: README, d/v.gz; name one, as in .*two.zip.README"):
        load(tmp_path / "two.zip")
    with pytest.raises(FileNotFoundError, match="no member other; it holds README"):
        load(tmp_path / "two.zip/other")
    with open(tmp_path / "plain") as file:
        assert load(file) == expected
    with pytest.raises(TypeError, match="binary") if kind in BINARY_FORMATS else nullcontext():
        assert load(io.StringIO(content.decode(errors="replace"))) == expected


@pytest.mark.parametrize("name", ["v.zip", "v.zst"])
def test_a_damaged_archive_says_so(tmp_path, name):
    MODEL.wv.save_word2vec_format(path := tmp_path / name)
    whole = path.read_bytes()
    for content in (whole[:-30], whole[:6] + b"\xff" * 50 + whole[56:]):
        path.write_bytes(content)
        with pytest.raises((OSError, EOFError), match=f"{name} is damaged"):
            KeyedVectors.load_word2vec_format(path)


def test_a_plain_model_that_is_named_zip_opens(tmp_path):
    content, load, _ = FORMATS["native"]
    (tmp_path / "model.zip").write_bytes(content)
    assert load(tmp_path / "model.zip") == MODEL.wv.vectors.tolist()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("kind", FORMATS)
def test_every_loader_reads_a_pipe(tmp_path, kind):
    content, load, _ = FORMATS[kind]
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
    assert load(pipe) == load(io.BytesIO(content))


def test_a_url_with_a_query_is_unpacked(tmp_path, monkeypatch):
    pytest.importorskip("requests")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            for content, load, _ in FORMATS.values():
                for name, packed in (("v.gz", gzip.compress(content)), ("v.zip", zipped({"v": content}))):
                    (tmp_path / name).write_bytes(packed)
                    url = f"http://127.0.0.1:{server.server_port}/{name}?download=true"
                    assert load(url) == load(io.BytesIO(content))
        finally:
            server.shutdown()


def test_a_missing_library_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "compression.zstd", None)
    (tmp_path / "v.zst").touch()
    with pytest.raises(ImportError, match="v.zst needs compression.zstd"):
        Word2Vec.load(tmp_path / "v.zst")
    monkeypatch.setitem(pytest.importorskip("smart_open.transport")._ERRORS, "http", "http")
    with pytest.raises(ImportError, match=r'pip install "smart_open\[http\]"'):
        Word2Vec.load("http://127.0.0.1/model")


def test_bad_bytes_can_be_skipped_but_not_a_whole_wrong_file():
    assert list(files.read_lines(io.BytesIO(b"a\xff b\0c\n"), errors="ignore")) == ["a b c"]
    for content, said in ((FASTTEXT, "fastText"), ("some words".encode("utf-16"), "UTF-16")):
        with pytest.raises(ValueError, match=said):
            list(files.read_lines(io.BytesIO(content), errors="ignore"))


@pytest.mark.parametrize(
    "change",
    [bytes.lower, bytes.upper, lambda data: b"\xef\xbb\xbfTitle\n\n" + data.replace(b"\n", b"\r\n\r\n")],
)
def test_a_matrix_however_saved_loads_alike(change):
    assert list(MmCorpus(io.BytesIO(change(FORMATS["matrix"][0])))) == [[(1, 2.0)]]


def test_a_decimal_comma_in_a_matrix_names_its_line():
    with pytest.raises(ValueError, match="line 4: ','"):
        MmCorpus(io.BytesIO(b"%%MatrixMarket matrix coordinate real general\n% a, b\n1 1 1\n1 1 1,5\n"))


@pytest.mark.parametrize("objective", [{"hs": 1, "negative": 0}, {"softmax": True}], ids=str)
def test_a_bin_file_brings_its_own_objective_alone(objective):
    model = FastText(SENTENCES, vector_size=3, bucket=5, workers=1, sample=0, **objective)
    content = written(functools.partial(save_facebook_model, model))
    loaded = load_facebook_model(io.BytesIO(content[:24] + struct.pack("<i", 5) + content[28:]))  # fastText's -neg
    assert (loaded.hs, loaded.negative, loaded.softmax) == (model.hs, 0, model.softmax)
    assert hasattr(loaded, "syn1neg") == model.softmax
    weights = "syn1" if model.hs else "syn1neg"
    np.testing.assert_array_equal(getattr(loaded, weights), getattr(model, weights))


def test_an_unsupervised_bin_file_with_a_stray_label_loads(tmp_path):
    fasttext = pytest.importorskip("fasttext")
    (tmp_path / "text").write_text("aa bb cc __label__x\n" * 99)
    theirs = fasttext.train_unsupervised(str(tmp_path / "text"), dim=10, bucket=9, epoch=1, thread=12, verbose=0)
    theirs.save_model(str(tmp_path / "model.bin"))
    wv = load_facebook_model(tmp_path / "model.bin").wv
    assert wv.index_to_key == theirs.words
    np.testing.assert_allclose(wv[["aa", "aab"]], [theirs["aa"], theirs["aab"]], atol=1e-6)
