"""Convert vectors for the embedding projector: `python -m w2v_c.scripts.word2vec2tensor -i IN -o PREFIX`."""

import os

from .._support.files import Path, check_outputs
from .._vectors.projector import write_tables
from ..models import KeyedVectors
from ._command import converter_parser, run

__all__ = ["word2vec2tensor"]


def word2vec2tensor(word2vec_model_path: Path, tensor_filename: Path, binary: bool = False) -> None:
    """Write the two tables that projector.tensorflow.org takes: the vectors, and their words.

    For vectors that are in memory, use `w2v_c.analysis.export_projector`.

    Parameters
    ----------
    word2vec_model_path : str or path
        Vectors in the word2vec format.
    tensor_filename : str or path
        The start of the two names, which end in `_tensor.tsv` and `_metadata.tsv`.
    binary : bool, default False
        Whether the vectors are in the binary format.
    """
    tensor, metadata = (f"{os.fspath(tensor_filename)}_{table}.tsv" for table in ("tensor", "metadata"))
    check_outputs([tensor, metadata], [word2vec_model_path])
    wv = KeyedVectors.load_word2vec_format(word2vec_model_path, binary=binary)
    write_tables(wv.index_to_key, wv.vectors, tensor, metadata)


if __name__ == "__main__":
    description = "Write vectors as the two tables that projector.tensorflow.org takes."
    parser = converter_parser(description, "vectors in the word2vec format", "the start of the tables' names")
    parser.add_argument("-b", "--binary", action="store_true", help="the vectors are in the binary format")
    run(parser, word2vec2tensor)
