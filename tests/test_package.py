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
    {"analysis", "sklearn", "similarities", "scripts", "downloader", "test"},
    {"models"},
    {"_training"},
    {"_vectors"},
    {"corpora", "parsing"},
    {"utils"},
    {"_formats"},
    {"matutils"},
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
