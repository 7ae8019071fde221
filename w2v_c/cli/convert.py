"""Write vectors in another format."""

import os
from argparse import ArgumentParser, Namespace

from . import _common
lazy from .._support.checks import check_integer
lazy from .._support.files import compression_of
lazy from ..analysis import export_projector
lazy from ..models import FastText
lazy from ..models.fasttext import save_facebook_model

EXAMPLES = """
  w2v convert glove.6B.100d.txt vectors.bin --to binary
  w2v convert gensim.model model.w2v --to native
  w2v convert vectors.bin logs/ --to projector --limit 10000
"""
_PROJECTOR_FILES = ("vectors.tsv", "metadata.tsv", "projector_config.pbtxt")


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of this command."""
    _common.add_vectors_argument(parser)
    parser.add_argument("output", metavar="OUTPUT")
    formats = ("text", "binary", "glove", "native", "fasttext", "projector")
    parser.add_argument("--to", choices=formats, help="(default: binary for .bin, native for .w2v, else text)")
    parser.add_argument("--limit", type=int, metavar="N", help="keep the first N vectors alone")
    parser.add_argument("--space", choices=("in", "out", "mean"), default="in", help="which of a model's vectors")


def run(options: Namespace) -> None:
    """Run this command."""
    suffix = os.path.splitext(options.output.lower().removesuffix(compression_of(options.output)))[1]
    kind = options.to or {".bin": "binary", ".w2v": "native"}.get(suffix, "text")
    outputs = [options.output]
    if kind == "projector":
        outputs = [os.path.join(options.output, name) for name in _PROJECTOR_FILES if os.path.isdir(options.output)]
    _common.check_outputs(outputs, _common.vector_files(options))
    model, wv = _common.open_model(options)
    if options.space != "in":
        if not hasattr(model, "keyed_vectors"):
            raise ValueError(
                f"{options.vectors} has no OUT vectors; use a word2vec model from `w2v train --save-model`"
            )
        model = wv = model.keyed_vectors(options.space)
    if options.limit is not None:
        model = wv = wv.vectors_for_all(
            wv.index_to_key[: check_integer("--limit", options.limit, 1)], copy_vecattrs=True
        )
    if kind == "native":
        model.save(options.output)
    elif kind == "projector":
        export_projector(wv, options.output)
    elif kind != "fasttext":
        wv.save_word2vec_format(options.output, binary=kind == "binary", write_header=kind != "glove")
    elif isinstance(model, FastText):
        save_facebook_model(model, options.output)
    else:
        raise ValueError("--to fasttext needs a whole fastText model, with its n-grams")
