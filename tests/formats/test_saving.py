import copy
import io
import multiprocessing
import os
import pickle
import sys
from datetime import UTC, date, datetime
from pathlib import Path
from uuid import UUID

import numpy as np
import pytest
from support import purity, run_python

from w2v_c import FastText, KeyedVectors, Phrases, Word2Vec, utils
from w2v_c._formats import native
from w2v_c._formats.saveload import SaveLoad
from w2v_c.corpora import Dictionary
from w2v_c.models import FrozenPhrases, TfidfModel

DATA = Path(__file__).parents[1] / "data"


def no_threes(word, count, min_count):
    return utils.RULE_DISCARD if word.endswith("3") else utils.RULE_DEFAULT


def through_file(name, **options):
    def copier(model, folder):
        model.save(folder / name)
        return type(model).load(folder / name, **options)

    return copier


def through_handle(model, _):
    buffer = io.BytesIO()
    model.save(buffer)
    return type(model).load(io.BytesIO(buffer.getvalue()))


COPIERS = {
    "file": through_file("model"),
    "gzip": through_file("model.gz"),
    "mmap": through_file("model", mmap="r"),
    "handle": through_handle,
    "pickle": lambda model, _: pickle.loads(pickle.dumps(model)),
    "deepcopy": lambda model, _: copy.deepcopy(model),
}


@pytest.mark.parametrize("how", COPIERS)
@pytest.mark.parametrize(("kind", "options"), [(Word2Vec, {"hs": 1}), (FastText, {"bucket": 99})])
def test_a_copy_trains_on_exactly_as_the_original(sentences, tmp_path, how, kind, options):
    model = kind(sentences[:500], vector_size=8, workers=1, epochs=1, comment={"by": ("x", 1.5)}, **options)
    copied = COPIERS[how](model, tmp_path)
    saved = [path.read_bytes() for path in tmp_path.iterdir()]
    for each in (model, copied):
        each.train(sentences)
        each.build_vocab([["new", "words"]] * 9, update=True)
        each.train([["new", "words", "t0w0"]] * 9)
    np.testing.assert_array_equal(copied.wv.vectors, model.wv.vectors)
    assert (copied.loss_history, copied.comment) == (model.loss_history, model.comment)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == saved


def test_mapped_vectors_are_not_read_and_the_file_is_plain_safetensors(model, tmp_path):
    from safetensors.numpy import load_file

    model.save(tmp_path / "model")
    mapped = Word2Vec.load(tmp_path / "model", mmap="r").wv
    assert isinstance(mapped.vectors, np.memmap) and mapped.most_similar("t0w0") == model.wv.most_similar("t0w0")
    np.testing.assert_array_equal(load_file(tmp_path / "model")["wv.vectors"], model.wv.vectors)


def test_keys_and_attributes_keep_their_types(tmp_path):
    wv, keys = KeyedVectors(1), ["1", 1, 2**70, (1, "a"), b"b", 2.5, "\ud800\n"]
    keys += [date(2020, 1, 2), datetime(2020, 1, 2, 3, tzinfo=UTC), UUID(int=5)]
    wv.add_vectors(keys, np.ones((len(keys), 1)))
    wv.set_vecattr(1, "tag", "noun")
    loaded = COPIERS["file"](wv, tmp_path)
    assert loaded.index_to_key == keys and loaded.get_vecattr(1, "tag") == "noun"


def test_a_function_is_saved_by_name_and_never_swapped_for_a_default(sentences, tmp_path):
    new = [["x3", "x4"]] * 9
    for rule, passed in ((no_threes, {}), (lambda *a: no_threes(*a), {"trim_rule": no_threes})):
        Word2Vec(sentences, trim_rule=rule, epochs=1).save(tmp_path / "model")
        loaded = Word2Vec.load(tmp_path / "model", **passed)
        loaded.build_vocab(new, update=True)
        assert "x4" in loaded.wv and "x3" not in loaded.wv
    for without in (Word2Vec.load(tmp_path / "model"), pickle.loads(pickle.dumps(Word2Vec(sentences, trim_rule=rule)))):
        assert without.wv.most_similar("t0w0")
        with pytest.raises(RuntimeError, match="trim_rule=function"):
            without.build_vocab(new, update=True)


class Splitter:
    def split(self, text):
        return text.split()


def test_str_split_comes_back_and_a_bound_method_must_be_passed_again(tmp_path):
    wv = KeyedVectors(1)
    wv.plain, wv.bound, wv.compiled = str.split, Splitter().split, "-".join
    loaded = COPIERS["file"](wv, tmp_path)
    assert loaded.plain is str.split
    for name in ("bound", "compiled"):
        with pytest.raises(RuntimeError, match=f"{name}=function"):
            getattr(loaded, name)("a b")


def test_loading_imports_no_module_and_finds_nothing_in_the_standard_library(model, tmp_path):
    for name in ("this:s", "os:system", "posix:system", "builtins:eval"):
        model.trim_rule = lambda: None
        model.trim_rule.__module__, model.trim_rule.__qualname__ = name.split(":")
        assert type(COPIERS["file"](model, tmp_path).trim_rule).__name__ == "MissingFunction"
    assert "this" not in sys.modules


def test_any_damage_is_reported(tmp_path):
    path, wv = tmp_path / "model", KeyedVectors(4)
    wv.add_vectors(["a", "b"], np.ones((2, 4)))
    wv.save(path)
    whole = path.read_bytes()
    body = 8 + int.from_bytes(whole[:8], "little")
    damaged = [whole[:length] for length in range(0, len(whole), 13)]
    damaged += [whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :] for at in range(body, len(whole), 5)]
    for content in damaged:
        path.write_bytes(content)
        with pytest.raises(ValueError, match="model is .*corrupt"):
            KeyedVectors.load(path)


def test_a_newer_version_and_a_wrong_class_are_reported(model, tmp_path, monkeypatch):
    model.wv.save(tmp_path / "model")
    with pytest.raises(AttributeError, match="holds a KeyedVectors"):
        Word2Vec.load(tmp_path / "model")
    monkeypatch.setattr(native, "VERSION", 0)
    with pytest.raises(ValueError, match="newer w2v_c"):
        Word2Vec.load(tmp_path / "model")


FULL_DISK = """
import resource, signal, sys, numpy as np, w2v_c
wv = w2v_c.KeyedVectors(50)
wv.add_vectors([f"k{n}" for n in range(999)], np.ones((999, 50)))
signal.signal(signal.SIGXFSZ, signal.SIG_IGN if sys.argv[3] == "full" else signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))
getattr(wv, sys.argv[1])(sys.argv[2])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs setrlimit")
@pytest.mark.parametrize("method", ["save", "save_word2vec_format"])
@pytest.mark.parametrize("fate", ["full", "killed"])
def test_a_failed_save_leaves_the_previous_file(tmp_path, method, fate):
    (tmp_path / "model").write_text("previous")
    result = run_python(FULL_DISK, method, tmp_path / "model", fate)
    assert (tmp_path / "model").read_text() == "previous"
    if fate == "full":
        assert "OSError" in result.stderr and os.listdir(tmp_path) == ["model"]
    else:
        assert result.returncode < 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_model_trains_after_fork(model, sentences):
    def child():
        model.workers = 2
        model.train(sentences)
        sys.exit(int(purity(model.wv) < 0.9))

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join(60)
    assert process.exitcode == 0


def test_files_of_format_version_1_open():
    opened = {path.stem: SaveLoad.load(path) for path in (DATA / "version-1").glob("*.w2v")}
    assert len(opened) == 12
    for name in ("word2vec", "fasttext", "glove", "svd"):
        assert purity(opened[name].wv) > 0.9, name
    opened["word2vec"].train([["t0w0", "t0w1"]] * 9)
    assert opened["fasttext"].wv.most_similar("t1wx")[0][0][:2] == "t1"
    assert opened["phrases"][["new", "york"]] == opened["frozen"][["new", "york"]] == ["new_york"]
    bag = opened["tfidf"][opened["dictionary"].doc2bow(["t0w0", "t0w1"])]
    assert all(opened[name][bag] for name in ("lsi", "plsa", "lpi"))
    assert opened["index"].search("t1w1")[0].snippet[:2] == "t1"


@pytest.mark.parametrize(
    ("name", "saving"), [("model", {}), ("model", {"sep_limit": 0}), ("model.gz", {"sep_limit": 0})]
)
@pytest.mark.parametrize(("kind", "options"), [(Word2Vec, {"hs": 1}), (FastText, {"bucket": 99})])
def test_gensims_models_load_and_train_on(sentences, tmp_path, name, saving, kind, options):
    theirs = getattr(pytest.importorskip("gensim.models"), kind.__name__)(sentences, vector_size=16, sg=1, **options)
    theirs.save(str(tmp_path / name), **saving)
    ours = kind.load(tmp_path / name)
    assert ours.wv.index_to_key == theirs.wv.index_to_key
    np.testing.assert_allclose(ours.wv.vectors, theirs.wv.vectors, atol=1e-5)
    if ours.hs:
        np.testing.assert_allclose(ours.score(sentences[:9]), theirs.score(sentences[:9], 9), rtol=0.03)
    ours.train(sentences)
    assert purity(COPIERS["file"](ours, tmp_path).wv) > 0.9


def test_gensims_other_files_load_without_gensim(sentences, tmp_path):
    gensim = pytest.importorskip("gensim")
    phrases, path = gensim.models.Phrases(sentences, threshold=1), str(tmp_path / "saved")
    for kind, theirs in ((Phrases, phrases), (FrozenPhrases, phrases.freeze())):
        theirs.save(path)
        assert list(kind.load(path)[sentences]) == list(theirs[sentences]) != sentences
    for options in ({}, {"smartirs": "ltc"}):
        tfidf = gensim.models.TfidfModel(dictionary=gensim.corpora.Dictionary(sentences), **options)
        tfidf[[(0, 2)]]
        tfidf.save(path)
        np.testing.assert_allclose(TfidfModel.load(path)[[(0, 2), (5, 1)]], tfidf[[(0, 2), (5, 1)]])
    gensim.corpora.Dictionary(sentences).save(path)
    assert Dictionary.load(path).token2id == Dictionary(sentences).token2id
    gensim.models.Word2Vec(sentences, epochs=1).wv.save(path, sep_limit=0)
    code = "import sys, w2v_c; sys.modules['gensim'] = None; print(len(w2v_c.KeyedVectors.load(sys.argv[1], 'r')))"
    assert run_python(code, path).stdout == "200\n"
    os.remove(path + ".vectors.npy")
    with pytest.raises(FileNotFoundError, match="vectors.npy"):
        KeyedVectors.load(path)


@pytest.mark.parametrize("function", [os.mkdir, Path])
def test_a_pickle_of_anything_else_is_refused_by_name(tmp_path, function):
    class Other:
        def __reduce__(self):
            return function, (str(tmp_path / "made"),)

    (tmp_path / "model").write_bytes(pickle.dumps(Other()))
    with pytest.raises(pickle.UnpicklingError, match=f"refusing to load .*{function.__name__}"):
        Word2Vec.load(tmp_path / "model")
    assert not (tmp_path / "made").exists()
