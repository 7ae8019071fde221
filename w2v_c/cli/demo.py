"""Train for a few seconds on this Python's own documentation, and show some neighbours."""

import os
import re
import sysconfig
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
lazy from pydoc_data.topics import topics

lazy from .._kernels import resolve_kernel
lazy from ..models import Word2Vec
lazy from ..utils import simple_preprocess
lazy from ._common import check_outputs

EXAMPLES = """
  w2v demo
  w2v demo --save-model demo.w2v && w2v similar demo.w2v unicode
"""
_QUERIES = ("integer", "file", "exception", "socket", "thread", "linux", "year")
_PROSE = re.compile(rb'"""(.*?)"""|# (.*?\n)', re.DOTALL)


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of this command."""
    parser.add_argument("--save-model", metavar="FILE", help="keep the model, to try the other commands on")


def documentation() -> list[list[str]]:
    """Return the paragraphs of the language reference, and of the standard library's docstrings and comments."""
    texts = list(topics.values())
    for folder, subfolders, names in os.walk(sysconfig.get_path("stdlib")):
        subfolders[:] = sorted(name for name in subfolders if not re.search("test|packages|encodings|_data|__", name))
        for name in sorted(name for name in names if name.endswith(".py")):
            found = _PROSE.findall(Path(folder, name).read_bytes())
            prose = b"".join(docstring + b"\n\n" if docstring else comment for docstring, comment in found)
            texts.append(prose.decode(errors="ignore"))
    return [simple_preprocess(paragraph) for text in texts for paragraph in text.split("\n\n")]


def run(options: Namespace) -> None:
    """Run this command."""
    check_outputs([options.save_model], [])
    sentences, started = documentation(), time.perf_counter()
    model = Word2Vec(sentences, sg=1, epochs=25, sample=1e-4)
    seconds, words = time.perf_counter() - started, model.corpus_total_words
    print(f"Skip-gram on {words:,} words of Python's documentation, {model.epochs} epochs: {seconds:.1f} s")
    print(
        f"{words * model.epochs / seconds:,.0f} words/s on {model.workers} threads, kernel {resolve_kernel('auto')}\n"
    )
    for word in filter(model.wv.has_index_for, _QUERIES):
        print(f"{word:>10}: {', '.join(key for key, _ in model.wv.most_similar(word, topn=6, restrict_vocab=2500))}")
    if options.save_model:
        model.save(options.save_model)
