"""Convert GloVe's vectors to the word2vec text format: `python -m w2v_c.scripts.glove2word2vec -i IN -o OUT`."""

from .._support.files import Path, check_outputs
from ..models import KeyedVectors
from ._command import converter_parser, run

__all__ = ["get_glove_info", "glove2word2vec"]


def _load(path: Path) -> KeyedVectors:
    return KeyedVectors.load_word2vec_format(path, no_header=True)


def get_glove_info(glove_file_name: Path) -> tuple[int, int]:
    """Return the number of vectors in one of GloVe's files, and their size.

    Parameters
    ----------
    glove_file_name : str or path
        A text file with a word and its numbers on each line.

    Returns
    -------
    (int, int)
    """
    wv = _load(glove_file_name)
    return len(wv), wv.vector_size


def glove2word2vec(glove_input_file: Path, word2vec_output_file: Path) -> tuple[int, int]:
    """Write GloVe's vectors in the word2vec text format, which starts with their number and size.

    `KeyedVectors.load_word2vec_format` reads them without this step.

    Parameters
    ----------
    glove_input_file : str or path
        A text file with a word and its numbers on each line.
    word2vec_output_file : str or path
        The file to write.

    Returns
    -------
    (int, int)
        The number of vectors, and their size.
    """
    check_outputs([word2vec_output_file], [glove_input_file])
    wv = _load(glove_input_file)
    wv.save_word2vec_format(word2vec_output_file)
    return len(wv), wv.vector_size


if __name__ == "__main__":
    description = "Convert GloVe's vectors to the word2vec text format."
    run(converter_parser(description, "GloVe's text file", "the file to write"), glove2word2vec)
