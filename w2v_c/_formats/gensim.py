"""Opens the pickles that gensim 3 and 4 save, without gensim, and without running anything that they name."""

import os
import pickle
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Mapping
from typing import IO, Any, Self

import numpy as np

from .._support.files import is_path, local_path, reading
from . import gensim3, registry
from .objects import restore_function
from .pickled_arrays import PickledArray, PickledDtype, from_buffer, scalar, with_arrays

_CLASSES = ("Word2Vec", "Doc2Vec", "KeyedVectors", "FastText", "FastTextKeyedVectors", "Phrases", "FrozenPhrases",
            "TfidfModel", "Dictionary")  # fmt: skip
_OLD_NAMES = {
    "Word2VecKeyedVectors": "KeyedVectors",
    "Doc2VecKeyedVectors": "KeyedVectors",
    "EuclideanKeyedVectors": "KeyedVectors",
    "Phraser": "FrozenPhrases",
}
_OLD_PARTS = {model + part for model in ("Word2Vec", "Doc2Vec", "FastText") for part in ("Vocab", "Trainables")}
_SCORERS = {"default": "w2v_c.models.phrases:original_scorer", "npmi": "w2v_c.models.phrases:npmi_scorer"}
_FUNCTIONS = {
    **{name: name for name in ("models.phrases:original_scorer", "models.phrases:npmi_scorer", "matutils:unitvec")},
    **{f"models.tfidfmodel:{name}": "models.tfidfmodel:identity" for name in ("smartirs_wlocal", "smartirs_wglobal")},
    "models.tfidfmodel:df2idf": "models.tfidfmodel:df2idf",
    "utils:identity": "models.tfidfmodel:identity",
}
_FUNCTION_ATTRIBUTES = ("scoring", "hashfxn", "wlocal", "wglobal", "normalize")
_DAMAGE = (EOFError, ValueError, TypeError, AttributeError, LookupError, OverflowError, RecursionError)


class _Saved:
    """The attributes of one of gensim's objects."""

    kind: str
    module: str  # where our class of this kind is likely to be

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.state = state


class _Entry:
    """What gensim 3 keeps for each word, as attributes, or for each tag, as the fields of a tuple."""

    __slots__ = ("__dict__", "fields")
    fields: tuple[Any, ...]

    def __new__(cls, *fields: Any) -> Self:
        entry = super().__new__(cls)
        entry.fields = fields
        return entry


class _Dropped:
    """Something that these files hold and our models do not need."""

    def __init__(self, *args: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        pass


class _Foreign(_Dropped):
    """Stands for an object of any other class. A model may have one only among its callbacks, which are dropped."""

    name: str


class _Function:
    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *args: Any) -> None:
        raise _refusal(self.name)

    def __setstate__(self, state: Any) -> None:
        raise _refusal(self.name)


def _refusal(name: str) -> pickle.UnpicklingError:
    return pickle.UnpicklingError(f"refusing to load {name.replace(':', '.')}")


_ALLOWED: dict[str, Any] = {
    "numpy:dtype": PickledDtype,
    "numpy:ndarray": _Dropped,  # only ever an argument; called, it could read memory as objects
    "numpy.core.multiarray:_reconstruct": PickledArray,
    "numpy.core.multiarray:scalar": scalar,
    "numpy.core.numeric:_frombuffer": from_buffer,
    "numpy.random._pickle:__randomstate_ctor": _Dropped,
    "numpy.random._pickle:__bit_generator_ctor": _Dropped,
    "numpy.random:__RandomState_ctor": _Dropped,
    "numpy.random._mt19937:MT19937": _Dropped,
    "numpy.random.bit_generator:SeedSequence": _Dropped,
    "numpy.random.bit_generator:__pyx_unpickle_SeedSequence": _Dropped,
    "gensim.utils:call_on_class_only": _Dropped,
    "functools:partial": _Dropped,  # a SMART scheme's letters say the same
    "collections:defaultdict": defaultdict,
    "collections:OrderedDict": OrderedDict,
    "_codecs:encode": lambda text, _: text.encode("latin-1"),
    "__builtin__:bytes": lambda: b"",
    "__builtin__:long": int,
    **{
        f"{module}:{kind.__name__}": kind
        for module in ("builtins", "__builtin__")
        for kind in (int, set, frozenset, hash)
    },
}


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, encoding="latin-1")  # keeps the byte strings of Python 2 whole
        self.unknown: list[str] = []

    def find_class(self, module: str, name: str) -> Any:
        full = f"{module.replace('numpy._core', 'numpy.core')}:{name}"
        if full in _ALLOWED:
            return _ALLOWED[full]
        if module.startswith("gensim."):
            kind = _OLD_NAMES.get(name, name)
            if kind in _CLASSES or kind in _OLD_PARTS:
                return type(name, (_Saved,), {"kind": kind, "module": module.replace("gensim", "w2v_c", 1)})
            if name in ("Vocab", "Doctag"):
                return type(name, (_Entry,), {})
            if ours := _FUNCTIONS.get(full.removeprefix("gensim.")):
                return _Function(f"w2v_c.{ours}")
        self.unknown.append(full)
        # A function may be a user's scorer or hash function. It is only ever a name here, and cannot be called.
        return type("Foreign", (_Foreign,), {"name": full}) if name.lstrip("_")[:1].isupper() else _Function(full)


def read(source: Any, name: str, mmap: str | None, functions: Mapping[str, Callable[..., Any]]) -> Any:
    """Return our model for the one in gensim's file. `functions` replace those that it names."""
    with reading(source) as file:
        unpickler = _Unpickler(file)
        try:
            saved = unpickler.load()
            if unpickler.unknown:
                _refuse_unknown(saved)
            if isinstance(saved, _Saved):
                _complete(saved, local_path(source) if is_path(source) else name, name, mmap)
                return _build(saved, functions)
        except gensim3.TooOldError as error:
            raise ValueError(f"{name} is too old to load: {error}") from None
        except (pickle.UnpicklingError, *_DAMAGE) as error:
            if unpickler.unknown and unpickler.unknown[0].startswith("gensim."):
                problem = f"{_refusal(unpickler.unknown[0])}; w2v_c opens gensim's {', '.join(_CLASSES)}"
            elif "refusing" in str(error):
                problem = f"{error}; if you trust it, use pickle.load"
            else:
                raise pickle.UnpicklingError(f"{name} is a truncated or corrupt pickle: {error}") from error
            raise pickle.UnpicklingError(f"{name} is a pickle of something else: {problem}") from None
    raise pickle.UnpicklingError(f"{name} is a pickle of a {type(saved).__name__}; if you trust it, use pickle.load")


def _refuse_unknown(value: Any) -> None:
    if isinstance(value, _Foreign | _Function) or (isinstance(value, type) and issubclass(value, _Foreign)):
        raise _refusal(value.name)
    if isinstance(value, _Saved):
        for attribute, item in value.state.items():
            if attribute != "callbacks" and not (attribute in _FUNCTION_ATTRIBUTES and isinstance(item, _Function)):
                _refuse_unknown(item)
    elif isinstance(value, dict):
        _refuse_unknown([*value, *value.values()])
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            if not isinstance(item, str | int | float):
                _refuse_unknown(item)


def _complete(saved: _Saved, stem: str, name: str, mmap: str | None) -> None:
    """Add the arrays from the files beside the pickle, and bring the state to gensim 4's layout."""
    state = saved.state
    for attribute in state.pop("__numpys", []):
        if not attribute.isidentifier():
            raise ValueError(f"{attribute!r} is not the name of an array")
        if not (saved.kind == "FastTextTrainables" and attribute.endswith("_lockf")):  # large, and of no use
            state[attribute] = _side_file(f"{stem}.{attribute}", name, mmap)
    state.update(dict.fromkeys(state.pop("__ignoreds", [])))
    parts = {}
    for attribute, value in list(state.items()):
        if attribute.startswith("__") or attribute == "callbacks" or value is _Dropped or isinstance(value, _Dropped):
            del state[attribute]
        elif isinstance(value, _Saved):
            _complete(value, f"{stem}.{attribute}", name, mmap)
            parts[attribute] = value.state
        else:
            state[attribute] = with_arrays(value)
    gensim3.upgrade(saved.kind, state, parts)
    if saved.kind.endswith("Phrases") and isinstance(scoring := state.get("scoring", "default"), str):
        state["scoring"] = _Function(_SCORERS[scoring])


def _build(saved: _Saved, functions: Mapping[str, Callable[..., Any]]) -> Any:
    state = dict(saved.state)
    for attribute, value in state.items():
        if isinstance(value, _Saved):
            state[attribute] = _build(value, functions)
        elif isinstance(value, _Function):
            if attribute not in _FUNCTION_ATTRIBUTES:
                raise _refusal(value.name)
            state[attribute] = restore_function(value.name, attribute, functions)
    cls = registry.find_class(saved.kind, saved.module)
    if cls is None:
        raise _refusal(saved.kind)
    model: Any = object.__new__(cls)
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
