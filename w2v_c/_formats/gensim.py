"""Opens the pickles that gensim 4 saves, without gensim, and without running anything that they name."""

import os
import pickle
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Mapping
from typing import IO, Any

import numpy as np

from .._support.files import is_path, reading
from . import registry
from .objects import restore_function

_CLASSES = (
    "models.word2vec:Word2Vec",
    "models.keyedvectors:KeyedVectors",
    "models.fasttext:FastText",
    "models.fasttext:FastTextKeyedVectors",
    "models.phrases:Phrases",
    "models.phrases:FrozenPhrases",
    "models.tfidfmodel:TfidfModel",
    "corpora.dictionary:Dictionary",
)
_FUNCTIONS = {
    **{name: name for name in ("models.phrases:original_scorer", "models.phrases:npmi_scorer", "matutils:unitvec")},
    **{f"models.tfidfmodel:{name}": "models.tfidfmodel:identity" for name in ("smartirs_wlocal", "smartirs_wglobal")},
    "models.tfidfmodel:df2idf": "models.tfidfmodel:df2idf",
    "utils:identity": "models.tfidfmodel:identity",
}


class _Saved:
    """The attributes of one of gensim's objects."""

    name: str

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.state = state


class _Dropped:
    """Something that these files hold and our models do not need."""

    def __init__(self, *args: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        pass


class _Function:
    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *args: Any) -> None:
        raise pickle.UnpicklingError(f"refusing to load {self.name.replace(':', '.')}")


def _empty_array(*_: Any) -> np.ndarray:
    return np.empty(0)


def _scalar(dtype: np.dtype, data: bytes) -> Any:
    return np.frombuffer(data, dtype)[0] if dtype.itemsize else dtype.type()


def _from_buffer(data: bytes, dtype: np.dtype, shape: Any, order: Any) -> np.ndarray:
    return np.frombuffer(data, dtype).reshape(shape, order=order).copy()


_ALLOWED: dict[str, Any] = {
    "numpy:dtype": np.dtype,
    "numpy:ndarray": _Dropped,  # only ever an argument; called, it could read memory as objects
    "numpy.core.multiarray:_reconstruct": _empty_array,
    "numpy.core.multiarray:scalar": _scalar,
    "numpy.core.numeric:_frombuffer": _from_buffer,
    "numpy.random._pickle:__randomstate_ctor": _Dropped,
    "numpy.random._pickle:__bit_generator_ctor": _Dropped,
    "numpy.random._mt19937:MT19937": _Dropped,
    "numpy.random.bit_generator:SeedSequence": _Dropped,
    "numpy.random.bit_generator:__pyx_unpickle_SeedSequence": _Dropped,
    "gensim.utils:call_on_class_only": _Dropped,
    "functools:partial": _Dropped,  # a SMART scheme's letters say the same
    "collections:defaultdict": defaultdict,
    "collections:OrderedDict": OrderedDict,
    "_codecs:encode": lambda text, _: text.encode("latin-1"),
    **{
        f"{module}:{kind.__name__}": kind
        for module in ("builtins", "__builtin__")
        for kind in (int, set, frozenset, hash)
    },
}


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.unknown: list[_Function] = []

    def find_class(self, module: str, name: str) -> Any:
        full = f"{module.replace('numpy._core', 'numpy.core')}:{name}"
        inside = full.removeprefix("gensim.") if full.startswith("gensim.") else None
        if full in _ALLOWED:
            return _ALLOWED[full]
        if inside in _CLASSES:
            return type(name, (_Saved,), {"name": f"w2v_c.{inside}"})
        if inside in _FUNCTIONS:
            return _Function(f"w2v_c.{_FUNCTIONS[inside]}")
        if name[:1].isupper():
            raise pickle.UnpicklingError(f"refusing to load {module}.{name}")
        # It may be a user's scorer or hash function. It is only ever a name here, and cannot be called.
        self.unknown.append(_Function(full))
        return self.unknown[-1]


def read(source: Any, name: str, mmap: str | None, functions: Mapping[str, Callable[..., Any]]) -> Any:
    with reading(source) as file:
        unpickler = _Unpickler(file)
        try:
            saved = unpickler.load()
        except (pickle.UnpicklingError, EOFError, ValueError, TypeError, AttributeError, LookupError) as error:
            refused = "".join(f"; it names {function.name}" for function in unpickler.unknown[:3])
            raise pickle.UnpicklingError(
                f"{name} is truncated, corrupt or not a file of gensim 4 that w2v_c opens: {error}{refused}"
            ) from None
    if not isinstance(saved, _Saved):
        raise pickle.UnpicklingError(f"{name} is a pickle of a {type(saved).__name__}, not of a gensim model")
    return _adopt(saved, os.fspath(source) if is_path(source) else name, name, mmap, functions)


def _adopt(saved: _Saved, stem: str, name: str, mmap: str | None, functions: Mapping[str, Any]) -> Any:
    if saved.name.removeprefix("w2v_c.") not in _CLASSES:
        raise pickle.UnpicklingError(f"refusing to load {saved.name}")
    state = dict(saved.state)
    has_old_vocabulary = "vocabulary" in state or ("vocab" in state and "Vectors" in saved.name)
    if has_old_vocabulary or isinstance(state.get("delimiter"), bytes):
        raise ValueError(f"{name} was saved by gensim 3 or older; load and save it once with gensim 4")
    for attribute in state.pop("__numpys", []):
        if not attribute.isidentifier():
            raise ValueError(f"{name} is corrupt: {attribute!r} is not the name of an array")
        state[attribute] = _side_file(f"{stem}.{attribute}", name, mmap)
    state.update(dict.fromkeys(state.pop("__ignoreds", [])))
    for attribute, value in list(state.items()):
        if attribute.startswith("__") or value is _Dropped or isinstance(value, _Dropped):
            del state[attribute]
        elif isinstance(value, _Saved):
            state[attribute] = _adopt(value, f"{stem}.{attribute}", name, mmap, functions)
        elif isinstance(value, _Function):
            if attribute not in ("scoring", "hashfxn", "wlocal", "wglobal", "normalize"):
                value()
            state[attribute] = restore_function(value.name, attribute, functions)
    module, _, kind = saved.name.partition(":")
    model: Any = object.__new__(registry.find_class(kind, module) or object)
    model.__setstate__(state)  # each class knows gensim's attributes from its own
    return model


def _side_file(stem: str, name: str, mmap: str | None) -> np.ndarray:
    path = stem + (".npz" if name.endswith((".gz", ".bz2")) else ".npy")
    if not os.path.exists(path):
        raise FileNotFoundError(f"{name} keeps an array in {path}, which is missing; copy it beside the model")
    if path.endswith(".npy"):
        return np.load(path, mmap_mode="r" if mmap == "r" else "c" if mmap else None)
    with np.load(path) as archive:
        return archive["val"]
