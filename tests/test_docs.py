"""Runs the examples in docstrings, and each page's `python` and `console` samples in order."""

import doctest
import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest
from support import write_lines

import w2v_c
from w2v_c.cli import demo, main

ROOT = Path(__file__).parents[1]
SAMPLE = re.compile(r"^```(python|console)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if SAMPLE.search(page.read_text())]
# Each library that an extra installs, and what shows that a sample needs it.
OPTIONAL_LIBRARIES = {
    "matplotlib": "plot",
    "distributed": "dask|distributed|--scheduler",
    "ot": "wmd|Wmd",
    "pandas": "pandas",
    "pyarrow": "pyarrow|parquet|Sessions|--column",
}


def skip_without_extras(code):
    for library, sign in OPTIONAL_LIBRARIES.items():
        if re.search(sign, code):
            pytest.importorskip(library)


def docstrings_with_examples():
    package = Path(w2v_c.__file__).parent
    for path in sorted(package.rglob("*.py")):
        if ">>> " in path.read_text():
            name = ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")
            yield from (
                docstring for docstring in doctest.DocTestFinder().find(import_module(name)) if docstring.examples
            )


@pytest.mark.parametrize("docstring", list(docstrings_with_examples()), ids=lambda docstring: docstring.name)
def test_docstring_examples_run(docstring, tmp_path, monkeypatch):
    code = "".join(example.source for example in docstring.examples)
    skip_without_extras(code)
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    report = []
    assert not runner.run(docstring, out=report.append).failed, "".join(report)


@pytest.fixture(scope="module")
def paragraphs():
    return [paragraph for paragraph in demo.documentation() if len(paragraph) > 5][::3]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_samples_run(page, paragraphs, tmp_path, monkeypatch):
    samples = SAMPLE.findall(page.read_text())
    skip_without_extras("".join(code for _, code in samples))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("w2v_c.patch_gensim", lambda: None)  # it would outlast this test; tests/compat runs it
    (tmp_path / "texts").mkdir()
    write_lines(tmp_path / "corpus.txt", paragraphs)
    for part in range(20):
        write_lines(tmp_path / "texts" / f"{part}.txt", paragraphs[part::20])
    (tmp_path / "questions.txt").write_text(": verbs\nread write open close\nopen close read write\n")
    (tmp_path / "pairs.tsv").write_text("read\twrite\t8\nfile\tdirectory\t7\nfile\tinteger\t1\n")
    names = {"__name__": "sample"}
    for kind, code in samples:
        if kind == "python":
            exec(compile(code, page.name, "exec"), names)
        for line in re.findall(r"^\$ w2v (.*)", code, re.MULTILINE) if kind == "console" else ():
            assert main(shlex.split(line, comments=True)) == 0, line
