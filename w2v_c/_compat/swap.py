"""Where gensim is installed, swaps our classes into it.

gensim's own modules are not changed, because LDA and the rest go on using what is in them.
Everyone else is given copies of those modules that hold our classes.
"""

import copyreg
import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

_SWAPPED = {
    "models.keyedvectors": ["KeyedVectors"],
    "models.word2vec": ["Word2Vec", "LineSentence", "PathLineSentences", "Text8Corpus"],
    "models.doc2vec": ["Doc2Vec", "TaggedDocument", "TaggedLineDocument"],
    "models.phrases": ["Phrases", "FrozenPhrases", "original_scorer", "npmi_scorer"],
    "models.fasttext": [
        "FastText",
        "FastTextKeyedVectors",
        "load_facebook_model",
        "load_facebook_vectors",
        "save_facebook_model",
    ],
    "models.tfidfmodel": ["TfidfModel"],
    "models.lsimodel": ["LsiModel"],
    "corpora.dictionary": ["Dictionary"],
    "similarities.docsim": [
        "MatrixSimilarity",
        "SparseMatrixSimilarity",
        "Similarity",
        "SoftCosineSimilarity",
        "WmdSimilarity",
    ],
    "similarities.termsim": [
        "TermSimilarityIndex",
        "UniformTermSimilarityIndex",
        "WordEmbeddingSimilarityIndex",
        "SparseTermSimilarityMatrix",
    ],
}

_originals: dict[str, ModuleType] = {}
_copies: dict[str, ModuleType] = {}


def install() -> None:
    if _copies:
        return
    gensim = import_module("gensim")
    ours: dict[int, Any] = {}
    for path, names in _SWAPPED.items():
        theirs, mine = import_module(f"gensim.{path}"), import_module(f"w2v_c.{path}")
        for name in names:
            original = getattr(theirs, name)
            ours[id(original)] = getattr(mine, name)
            if isinstance(original, type):
                copyreg.pickle(original, _reduce_original)
        copy = ModuleType(theirs.__name__)
        vars(copy).update(vars(theirs))
        ours[id(theirs)] = _copies[theirs.__name__] = copy
        _originals[theirs.__name__] = theirs
    sys.modules.update(_copies)
    for name, module in list(sys.modules.items()):
        members = getattr(module, "__dict__", {}) if type(module) is ModuleType else {}
        is_inside = name.startswith("gensim.") and not name.startswith("gensim.test")
        if not is_inside or name in _copies or "__path__" in members:
            members.update({key: ours[id(value)] for key, value in list(members.items()) if id(value) in ours})
    # gensim's files name its classes by those paths.
    gensim.utils.SaveLoad.save = _with_originals(gensim.utils.SaveLoad.save)
    gensim.utils.unpickle = _with_originals(gensim.utils.unpickle)


@contextmanager
def _originals_in_place() -> Iterator[None]:
    before = {name: sys.modules[name] for name in _originals}
    sys.modules.update(_originals)
    try:
        yield
    finally:
        sys.modules.update(before)


def _with_originals(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        with _originals_in_place():
            return function(*args, **kwargs)

    return wrapper


def _reduce_original(instance: Any) -> Any:
    """Lets `pickle` handle an object of gensim's whose class is no longer at its import path."""
    cls = type(instance)
    if sys.modules[cls.__module__] is _originals[cls.__module__]:
        return instance.__reduce_ex__(2)
    return _new_original, (cls.__module__, cls.__name__), vars(instance)


def _new_original(module: str, name: str) -> Any:
    return object.__new__(getattr(_originals.get(module) or import_module(module), name))
