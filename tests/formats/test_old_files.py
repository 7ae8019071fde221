import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from old_samples import SENTENCES, answers
from support import run_python

from w2v_c import KeyedVectors, utils
from w2v_c._formats import registry
from w2v_c._formats.saveload import SaveLoad

ARCHIVE = zipfile.ZipFile(io.BytesIO((Path(__file__).parents[1] / "data/version-1/every-kind.zip").read_bytes()))
NAMES = [name.removesuffix(".json") for name in ARCHIVE.namelist() if name.endswith(".json")]


def opened(name, suffix="w2v"):
    with ARCHIVE.open(f"{name}.{suffix}") as file:
        return pickle.load(file) if suffix == "pickle" else SaveLoad.load(file)


def resaved(model):
    model.save(buffer := io.BytesIO())
    return SaveLoad.load(io.BytesIO(buffer.getvalue()))


@pytest.mark.parametrize("suffix", ["w2v", "pickle"])
@pytest.mark.parametrize("name", NAMES)
def test_what_version_1_saved_answers_alike(name, suffix):
    expected_labels, expected_numbers = json.loads(ARCHIVE.read(f"{name}.json"))
    for model in (opened(name, suffix), resaved(opened(name, suffix))):
        labels, numbers = answers(name, model)
        assert labels == expected_labels
        np.testing.assert_allclose(numbers, expected_numbers, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("name", ["word2vec", "word2vec-hs", "word2vec-grown", "word2vec-untrained", "fasttext-hs"])
def test_what_version_1_saved_trains_on(name):
    model = opened(name)
    before = model.wv.vectors.copy()
    model.train(SENTENCES, epochs=1)
    assert not np.array_equal(model.wv.vectors, before)


def test_migrations_run_once_for_older_files_and_pickles(monkeypatch):
    monkeypatch.setattr(registry, "_migrations", {cls: list(steps) for cls, steps in registry._migrations.items()})

    @registry.migration(KeyedVectors, to_version=2)
    def count_runs(state):
        state["runs"] = state.get("runs", 0) + 1

    for old in (opened("vectors"), opened("vectors", "pickle"), opened("fasttext").wv):
        assert old.runs == resaved(old).runs == pickle.loads(pickle.dumps(old)).runs == 1
    assert not hasattr(resaved(KeyedVectors(2)), "runs")


def test_a_class_is_found_after_it_moves(tmp_path):
    path, model = tmp_path / "model", opened("lpi")
    model.save(path)
    code = "import sys; from w2v_c._formats import native, saveload\n"
    code += "root, arrays = native.read(sys.argv[1]); root['subclass'] = 'w2v_c.models.gone:LpiModel'\n"
    code += "native.write(sys.argv[1], root, arrays); print(type(saveload.SaveLoad.load(sys.argv[1])).__name__)"
    assert run_python(code, path).stdout == "LpiModel\n"


def test_a_function_is_saved_under_its_public_name(monkeypatch):
    monkeypatch.setattr(utils.simple_preprocess, "__module__", "w2v_c._elsewhere")
    wv = KeyedVectors(1)
    wv.tokenizer = utils.simple_preprocess
    assert resaved(wv).tokenizer is utils.simple_preprocess


def test_two_classes_cannot_share_a_saved_name():
    with pytest.raises(TypeError, match="saved_as"):
        type("Other", (SaveLoad,), {"__module__": "w2v_c.other"}, saved_as="KeyedVectors")
