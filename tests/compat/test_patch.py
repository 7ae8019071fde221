"""`patch_gensim` and `w2v_c.run`, in processes of their own, as a patch cannot be undone."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import run_python

import w2v_c


@pytest.fixture(scope="module")
def python_without_gensim(tmp_path_factory):
    """Runs a Python that has this one's packages, but for gensim."""
    paths = [path for path in sys.path if path.endswith("-packages")]
    if find_spec("gensim"):
        links = tmp_path_factory.mktemp("packages")
        for entry in Path(find_spec("gensim").origin).parents[1].iterdir():
            if not entry.name.startswith("gensim"):
                (links / entry.name).symlink_to(entry)
        paths = [str(links)]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([*paths, str(Path(w2v_c.__file__).parents[1])])}

    def run(*arguments, cwd=None):
        command = [sys.executable, "-S", *map(str, arguments)]
        return subprocess.run(command, env=environment, cwd=cwd, capture_output=True, text=True, timeout=120)

    assert "No module named 'gensim'" in run("-c", "import gensim").stderr
    return run


STANDING_IN = """
import importlib.metadata, importlib.util, pkgutil, w2v_c
w2v_c.patch_gensim()
w2v_c.patch_gensim()
import gensim, gensim.models.word2vec as word2vec
from gensim import *
from gensim.models.phrases import Phraser
from gensim.utils import simple_preprocess
assert gensim.__version__ == importlib.metadata.version("gensim") == "4.4.0" != w2v_c.__version__
assert importlib.util.find_spec("gensim") and importlib.metadata.version("numpy")
assert gensim.models.Word2Vec is word2vec.Word2Vec is models.word2vec.Word2Vec is w2v_c.Word2Vec
assert Phraser is w2v_c.models.FrozenPhrases and simple_preprocess is w2v_c.utils.simple_preprocess
for module in pkgutil.iter_modules(w2v_c.models.__path__):
    if not module.name.startswith("_"):
        assert dir(importlib.import_module(f"gensim.models.{module.name}")) == dir(getattr(w2v_c.models, module.name))
assert not hasattr(gensim.models, "LdaModel") and not hasattr(gensim.utils, "lemmatize")
for statement, advice in [
    ("from gensim.models import LdaModel", "PlsaModel"),
    ("from gensim.models.ldamodel import LdaModel", "PlsaModel"),
    ("gensim.models.LdaModel", "PlsaModel"),
    ("from gensim.utils import lemmatize", "spaCy"),
    ("from gensim.models.doc2vec import LabeledSentence", "TaggedDocument"),
    ("from gensim.utils import toptexts", "Switching from gensim"),
    ("import gensim.nosy", "Switching from gensim"),
]:
    try:
        exec(statement)
    except (ImportError, AttributeError) as error:
        assert advice in str(error), error
    else:
        raise AssertionError(statement)
"""


def test_without_gensim_its_paths_and_version_lead_to_us(python_without_gensim):
    result = python_without_gensim("-c", STANDING_IN)
    assert result.returncode == 0, result.stderr


SETTINGS = """
import logging, sys, w2v_c
from unittest import mock
w2v_c.patch_gensim()
import gensim.downloader as api
from gensim.parsing import preprocessing
from gensim.models import *
assert word2vec.Word2Vec is Word2Vec
api.BASE_DIR, preprocessing.STOPWORDS = "elsewhere", frozenset(["cat"])
assert w2v_c.downloader.BASE_DIR == "elsewhere" and preprocessing.remove_stopwords("the cat") == "the"
with mock.patch("gensim.downloader.BASE_DIR", "mocked"):
    assert w2v_c.downloader.BASE_DIR == api.BASE_DIR == "mocked"
assert w2v_c.downloader.BASE_DIR == api.BASE_DIR == "elsewhere"
try:
    import gensim.summarization
except ModuleNotFoundError:
    pass
logging.basicConfig(level=logging.INFO, stream=sys.stdout)
logging.getLogger("gensim").setLevel(logging.ERROR)
fasttext.save_facebook_model(FastText([["a", "b"]] * 9, bucket=9), "model.bin")
assert "a" in FastText.load_fasttext_format("model.bin").wv.key_to_index
"""


def test_what_a_script_sets_on_gensims_modules_and_logger_takes_effect(python_without_gensim, tmp_path):
    result = python_without_gensim("-c", SETTINGS, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (0, ""), result.stderr


SCRIPT = """
import multiprocessing, sys
import gensim
from beside import SENTENCES

def vocabulary(min_count):
    return gensim.__version__, sorted(gensim.models.Word2Vec(SENTENCES, min_count=min_count).wv.index_to_key)

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(sys.argv[1:], pool.map_async(vocabulary, [2]).get(60))
    sys.exit(7)
"""


@pytest.mark.parametrize("as_module", [False, True])
def test_run_takes_a_script_unedited_with_its_arguments_children_and_status(python_without_gensim, tmp_path, as_module):
    (tmp_path / "tool.py").write_text(SCRIPT)
    (tmp_path / "beside.py").write_text("SENTENCES = [['a', 'b', 'c'], ['a', 'b']]")
    target, folder = (["-m", "tool"], tmp_path) if as_module else ([tmp_path / "tool.py"], tmp_path.parent)
    result = python_without_gensim("-m", "w2v_c.run", *target, "-m", "--help", cwd=folder)
    assert (result.returncode, result.stdout) == (7, "['-m', '--help'] [('4.4.0', ['a', 'b'])]\n"), result.stderr


AS_MAIN = """
import atexit, pickle, sys
class Result: pass
print(__file__, sys.argv, sys.path[0], repr(__package__))
atexit.register(lambda: print(pickle.dumps(Result())))
"""


@pytest.mark.parametrize("target", ["tool.py", "-m tool", "folder"])
def test_run_sets_up_the_main_module_as_python_does(python_without_gensim, tmp_path, target):
    (tmp_path / "folder").mkdir()
    for name in ("tool.py", "folder/__main__.py"):
        (tmp_path / name).write_text(AS_MAIN)
    plain, ours = (python_without_gensim(*start, *target.split(), cwd=tmp_path) for start in ([], ["-m", "w2v_c.run"]))
    assert "Result" in plain.stdout and (ours.stdout, ours.stderr) == (plain.stdout, "")


@pytest.mark.parametrize(("arguments", "message"), [([], "usage"), (["-m"], "usage"), (["no.py"], "no file no.py")])
def test_run_explains_a_bad_call(python_without_gensim, arguments, message):
    result = python_without_gensim("-m", "w2v_c.run", *arguments)
    assert result.returncode and message in result.stderr


@pytest.mark.parametrize("statement", ["from w2v_c.models import LdaModel", "import w2v_c.models.ldamodel"])
def test_importing_a_name_that_only_gensim_has_says_what_to_use(statement):
    with pytest.raises(ImportError, match="PlsaModel"):
        exec(statement)


def test_asking_for_such_a_name_is_an_attribute_error_with_the_advice():
    assert not hasattr(w2v_c, "interfaces") and getattr(w2v_c.models, "LdaModel", None) is None
    with pytest.raises(AttributeError, match="PlsaModel"):
        _ = w2v_c.models.LdaModel


PATCHED = """
import pickle, sys, gensim, w2v_c
from gensim.models import Word2Vec as imported_before
pickled = pickle.dumps([imported_before([["a", "b"]] * 9), gensim.models.Phrases([["a", "b"]] * 9, 1, 0.1).freeze()])
w2v_c.patch_gensim()
model, frozen = pickle.loads(pickled)
assert model.train([["a", "b"]], epochs=1)[1] == 2 and frozen[["a", "b"]] == ["a_b"]
from gensim.corpora import Dictionary
from gensim.models import Doc2Vec, LdaModel, Word2Vec, word2vec
from gensim.models.doc2vec import TaggedDocument
from gensim.models.keyedvectors import KeyedVectors
assert imported_before is Word2Vec is word2vec.Word2Vec is gensim.models.Word2Vec is w2v_c.Word2Vec
assert KeyedVectors is w2v_c.KeyedVectors and Dictionary is w2v_c.corpora.Dictionary
texts = [["a", "b", "c"], ["b", "c", "d"]] * 20
doc2vec = Doc2Vec([TaggedDocument(text, [n]) for n, text in enumerate(texts)], vector_size=8, min_count=1)
assert type(doc2vec) is w2v_c.Doc2Vec
doc2vec.save(sys.argv[1])
for copy in (Doc2Vec.load(sys.argv[1]), pickle.loads(pickle.dumps(doc2vec))):
    assert (copy.dv[3] == doc2vec.dv[3]).all() and copy.infer_vector(["a"]).shape == (8,)
dictionary = Dictionary(texts)
LdaModel([dictionary.doc2bow(text) for text in texts], 2, dictionary).save(sys.argv[1])
assert LdaModel.load(sys.argv[1]).show_topic(0)[0][0] in "abcd"
"""


def test_patch_gensim_swaps_our_classes_in_and_leaves_the_rest_working(tmp_path):
    pytest.importorskip("gensim")
    result = run_python(PATCHED, tmp_path / "model")
    assert result.returncode == 0, result.stderr
