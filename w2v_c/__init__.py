"""word2vec and its relatives on tuned Cython kernels, with gensim's API."""

from functools import partial

from ._compat import absent as _absent

# Lazy, so that `w2v --help` does not wait for NumPy.
lazy from . import analysis, corpora, downloader, matutils, models, parsing, scripts, similarities, utils
lazy from ._compat.patch import patch_gensim
lazy from ._kernels import supported_kernels
lazy from .models import Doc2Vec, FastText, KeyedVectors, Phrases, Word2Vec

__version__ = "0.1.0"
__all__ = [
    "Doc2Vec",
    "FastText",
    "KeyedVectors",
    "Phrases",
    "Word2Vec",
    "analysis",
    "corpora",
    "downloader",
    "matutils",
    "models",
    "parsing",
    "patch_gensim",
    "scripts",
    "similarities",
    "supported_kernels",
    "utils",
]

_absent.install()
__getattr__ = partial(_absent.refuse, __name__)
