"""A tiny corpus and temporary paths, for examples and tests.

`common_texts` holds the index terms of the nine titles in Deerwester, Dumais, Furnas, Landauer and Harshman,
"Indexing by latent semantic analysis" (1990): five on human-computer interaction, and four on graphs.
`common_dictionary` is their `Dictionary`, and `common_corpus` their bags of words.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from ..corpora import Dictionary

__all__ = ["common_corpus", "common_dictionary", "common_texts", "datapath", "get_tmpfile", "temporary_file"]

_TITLES = """\
human interface computer
survey user computer system response time
eps user interface system
system human system eps
user response time
trees
graph trees
graph minors trees
graph minors survey"""

common_texts = [title.split() for title in _TITLES.splitlines()]
common_dictionary = Dictionary(common_texts)
common_corpus = [common_dictionary.doc2bow(text) for text in common_texts]


def get_tmpfile(suffix: str) -> str:
    """Return a path in a new temporary folder, which is not removed afterwards.

    Parameters
    ----------
    suffix : str
        The name of the file. It is not created.

    Returns
    -------
    str
    """
    return os.path.join(tempfile.mkdtemp(), suffix)


@contextmanager
def temporary_file(name: str = "") -> Iterator[str]:
    """Give a path in a temporary folder, which is removed at the end of the `with` block.

    Parameters
    ----------
    name : str, optional
        The name of the file. It is not created.

    Yields
    ------
    str
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield os.path.join(folder, name)


def datapath(fname: str | os.PathLike[str]) -> str:
    """Return an absolute path as it is, and refuse the name of one of gensim's data files, which are not shipped.

    Parameters
    ----------
    fname : str or path
        An absolute path. Tutorials often wrap their own files' paths in this call.

    Returns
    -------
    str

    Raises
    ------
    FileNotFoundError
        If the path is relative.
    """
    if os.path.isabs(fname):
        return os.fspath(fname)
    raise FileNotFoundError(
        f"w2v_c does not ship gensim's data files, such as {os.fspath(fname)!r}; pass the path of your own copy "
        "in place of datapath(...). For a corpus, try w2v_c.downloader.load('text8') or common_texts"
    )
