"""Train word vectors. Takes the flags of the C tool, with its defaults."""

import io
import os
import time
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from typing import Any

lazy import numpy as np

from . import _common, _sequences
from ._common import add_c_flag
lazy from .._formats.word2vec import encode_keys, read_counts, write_counts
lazy from .._support.checks import check_integer, import_extra
lazy from .._support.files import peeking, read_bytes, reading
lazy from .._training.weights import random_rows
lazy from ..analysis import cluster_words
lazy from ..corpora._columns import refuse_table
lazy from ..models import CooccurrenceSvd, FastText, Glove, KeyedVectors, Word2Vec

EXAMPLES = """
  w2v train -train text8 -output vectors.bin -cbow 0 -size 200 -binary 1
  w2v train texts/ --lower --tokenize --output vectors.txt --save-model model.w2v
  xzcat corpus.xz | w2v train - --model fasttext --save-model model.w2v
  w2v train posts.parquet --column text --lower --tokenize --output vectors.txt
  w2v train events.csv --by user --item product --order time --gap 30min --output items.txt
  w2v train friends.edges --graph --p 0.5 --q 2 --output nodes.txt
"""
SENTENCE_MARK = "</s>"
_NEURAL = ("word2vec", "fasttext")
_ITERATIVE = (*_NEURAL, "glove")
_ALL = (*_ITERATIVE, "svd")
# Each flag's keyword, and the models that take it.
_SETTINGS = {
    "size": ("vector_size", _ALL),
    "window": ("window", _ALL),
    "min_count": ("min_count", _ALL),
    "threads": ("workers", _ALL),
    "seed": ("seed", _ALL),
    "temp_dir": ("temp_dir", _ALL),
    "iter": ("epochs", _ITERATIVE),
    "alpha": ("alpha", _ITERATIVE),
    **{name: (name, _NEURAL) for name in ("sample", "hs", "negative", "cbow", "softmax", "kernel", "deterministic")},
    "checkpoint": ("checkpoint", _ITERATIVE),
    **{name: (name, _NEURAL) for name in ("scheduler", "read_vocab")},
    **{name: (name, ("fasttext",)) for name in ("min_n", "max_n", "bucket")},
    "weighting": ("weighting", ("svd",)),
}


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of this command."""
    _common.add_corpus_arguments(parser)
    add_c_flag(parser, "output", "write the vectors, or the classes, here", "-o", metavar="FILE")
    add_c_flag(parser, "binary", "1 writes the binary format", type=int, choices=(0, 1), default=0)
    add_c_flag(parser, "size", "numbers in a vector (default: 100)", type=int)
    add_c_flag(parser, "window", "words of context to each side (default: 5; glove: 10)", type=int)
    add_c_flag(parser, "sample", "words more frequent than this are subsampled (default: 1e-3)", type=float)
    add_c_flag(parser, "hs", "1 uses hierarchical softmax (default: 0)", type=int, choices=(0, 1))
    add_c_flag(parser, "negative", "negatives for each prediction (default: 5)", type=int)
    add_c_flag(parser, "threads", "(default: every core)", "--workers", type=int)
    add_c_flag(parser, "iter", "epochs (default: 5; glove: 15)", "--epochs", type=int)
    add_c_flag(parser, "min-count", "leave out rarer words (default: 5; graphs: 1)", type=int)
    add_c_flag(parser, "alpha", "starting learning rate (default: 0.05; skip-gram: 0.025)", type=float)
    add_c_flag(parser, "cbow", "1 is CBOW, 0 skip-gram (default: 1; sessions, graphs: 0)", type=int, choices=(0, 1))
    add_c_flag(parser, "classes", "write so many k-means classes instead of vectors", type=int, default=0)
    add_c_flag(parser, "debug", "0 is silent, 1 gives a summary, 2 also progress", type=int, default=2)
    add_c_flag(parser, "save-vocab", "write the words and their counts here", metavar="FILE")
    add_c_flag(parser, "read-vocab", "take the words and their counts from here", metavar="FILE")
    parser.add_argument("--model", choices=_ALL, default="word2vec")
    parser.add_argument("--save-model", metavar="FILE", help="also save the whole model, with its OUT vectors and loss")
    parser.add_argument("--seed", type=int, help="(default: 1)")
    parser.add_argument("--kernel", help="auto, avx512, avx2, baseline or blas")
    parser.add_argument(
        "--softmax", action="store_true", default=None, help="use the exact softmax; for small vocabularies"
    )
    parser.add_argument("--deterministic", action="store_true", default=None, help="give the same vectors on each run")
    parser.add_argument("--checkpoint", metavar="FILE", help="save here as training goes, and resume from here")
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="train on this Dask cluster, whose workers read the files"
    )
    parser.add_argument("--temp-dir", metavar="FOLDER", help="for the ids of a corpus too large for memory")
    parser.add_argument("--min-n", type=int, help="fasttext: shortest n-gram (default: 3)")
    parser.add_argument("--max-n", type=int, help="fasttext: longest n-gram (default: 6)")
    parser.add_argument("--bucket", type=int, help="fasttext: rows for n-grams (default: 2000000)")
    parser.add_argument("--weighting", choices=("ppmi", "coals", "counts"), help="svd: (default: ppmi)")
    _sequences.add_arguments(parser)


def _settings(options: Namespace) -> dict[str, Any]:
    settings = {}
    for flag, (keyword, models) in _SETTINGS.items():
        if getattr(options, flag) is not None:
            if options.model not in models:
                raise ValueError(f"--{flag.replace('_', '-')} does not apply to --model {options.model}")
            settings[keyword] = getattr(options, flag)
    if options.model in _ITERATIVE:
        settings["progress"] = None if options.debug >= 2 else False
    if options.graph:
        settings.setdefault("min_count", 1)
    if options.model in _NEURAL and (options.graph or options.by):
        settings.setdefault("cbow", 0)
    return settings


def _read_vocabulary(path: str, options: Namespace) -> dict[str, int]:
    """`-save-vocab` writes UTF-8, where the C tool writes the encoding of its text; both must load."""
    with reading(path) as file:
        content = io.BytesIO(read_bytes(file, path, -1))
    content.name = path
    try:
        return read_counts(content)
    except ValueError:
        content.seek(0)
        return read_counts(content, options.encoding, options.unicode_errors)


def _train_neural(options: Namespace, files: list[Any], source: Any, settings: dict[str, Any], stack: ExitStack) -> Any:
    settings["sg"] = 1 - settings.pop("cbow", 1)
    settings["min_alpha"] = 1e-4 * settings.setdefault("alpha", 0.025 if settings["sg"] else 0.05)
    if scheduler := settings.pop("scheduler", None):
        rewrites = options.column or options.lower or options.tokenize or options.unicode_errors != "strict"
        if rewrites or "-" in [*options.inputs, *(options.train or ())]:
            raise ValueError(
                "with --scheduler the workers read the files as they are: "
                "no --column, --lower, --tokenize, --unicode-errors or stdin"
            )
        for file in filter(os.path.isfile, files):  # the others may exist only where the workers are
            with peeking(file) as (start, _):
                refuse_table(file, start, _common.decoding(options))
        settings["client"] = stack.enter_context(import_extra("distributed", "dask").Client(scheduler))
    corpus = (None, files) if scheduler else (source, None)
    kind: Any = FastText if options.model == "fasttext" else Word2Vec
    vocabulary, saving = settings.pop("read_vocab", None), {"checkpoint": settings.pop("checkpoint", None)}
    if vocabulary is None and (options.output or options.save_model):
        return kind(*corpus, encoding=options.encoding, **settings, **saving)
    model = kind(encoding=options.encoding, **settings)
    if vocabulary is None:
        model.build_vocab(*corpus)
    else:
        counts = _read_vocabulary(vocabulary, options)
        model.build_vocab_from_freq(counts, corpus_count=counts.pop(SENTENCE_MARK, 0))
    if options.output or options.save_model:
        model.corpus_total_words = model.train(*corpus, **saving)[1] // model.epochs
    return model


def _as_the_c_tool_has_them(model: Any) -> Any:
    """Return the vectors after the C tool's first key, which stands for the ends of lines and is never trained."""
    wv = model.wv
    first = wv.key_to_index.get(SENTENCE_MARK)
    rest = np.delete(np.arange(len(wv)), [] if first is None else [first])
    vector = random_rows(1, wv.vector_size, 0) if first is None else wv.vectors[[first]]
    counts = np.concatenate([[model.corpus_count], wv.expandos["count"][rest]])
    result = KeyedVectors._of(
        [SENTENCE_MARK, *(wv.index_to_key[row] for row in rest)], np.concatenate([vector, wv.vectors[rest]]), counts
    )
    result.expandos["lines"] = result.expandos.pop("count")  # so that nothing sorts by it
    return result


def _check_ids(ids: list[Any], options: Namespace) -> None:
    """Refuse, before any training, the items or nodes that the output cannot hold."""
    try:
        encode_keys(ids, bool(options.binary and not options.classes))
    except ValueError as error:
        raise ValueError(str(error).replace("save()", "only --save-model")) from None


def run(options: Namespace) -> None:
    """Run this command."""
    if not (options.output or options.save_model or options.save_vocab):
        raise ValueError("say where the result goes: --output FILE or --save-model FILE")
    check_integer("--classes", options.classes, 0)
    settings, started = _settings(options), time.perf_counter()
    files = _common.corpus_files(options, [options.output, options.save_model, options.save_vocab, options.checkpoint])
    sequences = _sequences.corpus(options, files)
    if sequences is not None and (options.output or options.save_vocab):
        _check_ids(sequences._keys, options)
    source = _common.text_source(options, files) if sequences is None else sequences
    with ExitStack() as stack:
        if options.model in _NEURAL:
            model = _train_neural(options, files, source, settings, stack)
        else:
            model = (Glove if options.model == "glove" else CooccurrenceSvd)(source, **settings)
    if options.model in _NEURAL and model.loss_history and not any(model.loss_history):
        raise ValueError("no vectors were written, as none was trained; for so small a text, pass -sample 0")
    if options.save_model:
        model.save(options.save_model)
    wv = _as_the_c_tool_has_them(model) if sequences is None else model.wv
    if options.save_vocab:
        counts = wv.expandos["lines" if sequences is None else "count"]
        write_counts(options.save_vocab, encode_keys(wv.index_to_key, False), counts.tolist())
    if options.output and options.classes:
        classes = cluster_words(wv, min(options.classes, len(wv)), iterations=10)
        write_counts(options.output, encode_keys(classes, False), classes.values())
    elif options.output:
        wv.save_word2vec_format(options.output, binary=bool(options.binary))
    if options.debug:
        seconds = time.perf_counter() - started
        _common.say(f"{len(model.wv):,} vectors from {model.corpus_total_words:,} words in {seconds:.1f} s")
