"""Draw a map of words, a dendrogram, analogy arrows or the loss, as PNG or SVG."""

import os
from argparse import ArgumentParser, Namespace

from . import _common
lazy from .. import analysis
lazy from .._support.files import replacing

EXAMPLES = """
  w2v plot vectors.bin 1990 john acid --neighbours 12 --output map.png
  w2v plot vectors.bin cat dog horse red blue --kind dendrogram --output tree.svg
  w2v plot vectors.bin france paris italy rome --kind analogy --output arrows.png
  w2v plot model.w2v --kind loss --output loss.png
"""


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of this command."""
    _common.add_vectors_argument(parser)
    parser.add_argument("words", nargs="*", metavar="WORD", help="(default: the commonest); for analogy, pairs of them")
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="a .png or .svg file")
    parser.add_argument("--kind", choices=("map", "dendrogram", "analogy", "loss"), default="map")
    parser.add_argument(
        "--neighbours", "--neighbors", type=int, default=0, metavar="N", help="add N neighbours of each word"
    )
    parser.add_argument("--method", choices=("pca", "tsne"), help="of the map (default: pca)")
    parser.add_argument("--clusters", type=int, metavar="K", help="colours on the map")


def run(options: Namespace) -> None:
    """Run this command."""
    picture_format = os.path.splitext(options.output)[1].lower().lstrip(".")
    if picture_format not in ("png", "svg"):
        raise ValueError(f"--output must end in .png or .svg, and {options.output} does not")
    if options.kind != "map" and (options.method or options.clusters):
        raise ValueError("--method and --clusters are for --kind map")
    if options.kind in ("analogy", "loss") and options.neighbours:
        raise ValueError("--neighbours is for --kind map or dendrogram")
    _common.check_outputs([options.output], _common.vector_files(options))
    model, wv = _common.open_model(options)
    words = [_common.key_for(wv, word) for word in options.words]
    if options.kind == "map":
        figure = analysis.plot_words(wv, words or None, options.neighbours, options.method or "pca", options.clusters)
    elif options.kind == "dendrogram":
        figure = analysis.plot_dendrogram(wv, words or None, options.neighbours)
    elif options.kind == "loss":
        figure = analysis.plot_loss(model)
    elif words and len(words) % 2 == 0:
        figure = analysis.plot_analogies(wv, zip(words[::2], words[1::2], strict=True))
    else:
        raise ValueError("--kind analogy takes pairs of words: france paris italy rome")
    with replacing(options.output) as file:
        figure.savefig(file, format=picture_format, dpi=130)
