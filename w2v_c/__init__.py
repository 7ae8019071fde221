"""word2vec and its relatives on tuned Cython kernels, with gensim's API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import _absent

if TYPE_CHECKING:
    from . import corpora, matutils, models, similarities, utils
    from ._kernels import supported_kernels
    from ._patch import patch_gensim
    from .models import FastText, KeyedVectors, Phrases, Word2Vec

__version__ = "0.1.0"
__all__ = [
    "FastText",
    "KeyedVectors",
    "Phrases",
    "Word2Vec",
    "corpora",
    "matutils",
    "models",
    "patch_gensim",
    "similarities",
    "supported_kernels",
    "utils",
]

_absent.install()


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `w2v --help` does not wait for NumPy.
    if name in ("analysis", "corpora", "matutils", "models", "similarities", "utils"):
        return import_module(f".{name}", __name__)
    if name in __all__:
        home = {"patch_gensim": "._patch", "supported_kernels": "._kernels"}.get(name, ".models")
        return getattr(import_module(home, __name__), name)
    return _absent.refuse(__name__, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
