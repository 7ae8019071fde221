"""Runs each page's `python` and `console` samples in order, in a folder that has the files they name."""

import re
import shlex
from pathlib import Path

import pytest
from support import write_lines

from w2v_c.cli import demo, main

ROOT = Path(__file__).parents[1]
SAMPLE = re.compile(r"^```(python|console)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if SAMPLE.search(page.read_text())]


@pytest.fixture(scope="module")
def paragraphs():
    return [paragraph for paragraph in demo.documentation() if len(paragraph) > 5][::3]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_samples_run(page, paragraphs, tmp_path, monkeypatch):
    samples = SAMPLE.findall(page.read_text())
    for extra in ("matplotlib", "sklearn", "distributed", *["ot"] * ("wmd" in "".join(map(str, samples)).lower())):
        pytest.importorskip(extra)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "w2v_c.patch_gensim", lambda: None, raising=False
    )  # it would outlast this test; test_package runs it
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
