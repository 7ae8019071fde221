import ast
import os
import sys
from pathlib import Path

import pytest
from support import run_python

import w2v_c

LAYERS = [
    {"__main__", "run"},
    {"cli"},
    {"analysis", "similarities", "scripts", "downloader", "test"},
    {"models"},
    {"_training"},
    {"_vectors"},
    {"corpora", "parsing"},
    {"_formats"},
    {"utils", "matutils"},
    {"_linalg", "_text"},
    {"_kernels"},
    {"_support", "_compat", "__version__"},
]


def test_imports_run_down_the_layers():
    depth = {name: number for number, layer in enumerate(LAYERS) for name in layer}
    root = Path(w2v_c.__file__).parent
    for path in set(root.rglob("*.py")) - {root / "__init__.py"}:
        parts = path.relative_to(root).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                for name in [node.module.split(".")[0]] if node.module else [alias.name for alias in node.names]:
                    assert depth[name] > depth[parts[0]], f"{path} imports {name}"


def test_a_small_job_imports_nothing_slow():
    code = "import sys, w2v_c; w2v_c.Word2Vec([['a', 'b']] * 9)\n"
    code += "print({'scipy.sparse', 'smart_open', 'tqdm'} & set(sys.modules))"
    assert run_python(code).stdout == "set()\n" or w2v_c.supported_kernels() == ["blas"]


@pytest.mark.skipif("W2V_EXPECT_TILED" not in os.environ, reason="only wheels must have it")
def test_the_wheel_has_the_tiled_kernel():
    assert "baseline" in w2v_c.supported_kernels()


@pytest.mark.parametrize(
    ("statement", "advice"),
    [
        ("from w2v_c.models import Doc2Vec", "DocumentIndex"),
        ("from w2v_c.models.doc2vec import TaggedDocument", "DocumentIndex"),
        ("import w2v_c.downloader as api", "load_word2vec_format"),
        ("from w2v_c import downloader", "load_word2vec_format"),
        ("from w2v_c.models import LdaModel", "PlsaModel"),
    ],
)
def test_names_that_only_gensim_has_say_what_to_use(statement, advice):
    with pytest.raises(ImportError, match=advice):
        exec(statement)


def test_a_missing_extra_names_the_install_command(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "ot", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[wmd\]"'):
        model.wv.wmdistance(["t0w0"], ["t0w1"])


def test_tokenising_helpers_equal_gensims():
    theirs = pytest.importorskip("gensim.utils")
    text = "Šéf's 2nd café_au-lait, _hidden ÉCOLE x " + "long" * 5 + " 中文 ١٢٣abc"
    for options in ({}, {"deacc": True}, {"min_len": 1, "max_len": 30}):
        assert w2v_c.utils.simple_preprocess(text, **options) == theirs.simple_preprocess(text, **options)
    assert list(w2v_c.utils.tokenize(text.encode(), lower=True)) == list(theirs.tokenize(text, lower=True))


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
