"""Where gensim is not installed, makes `import gensim` and its metadata lead to w2v_c."""

import logging
import sys
from collections.abc import Iterator
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any
lazy from importlib.metadata import Distribution, DistributionFinder
lazy from importlib.util import find_spec

from . import absent

GENSIM_VERSION = "4.4.0"  # the release whose API we follow
FOR_CHILDREN = str(Path(__file__).with_name("for_children"))


def _our_name(name: str) -> str:
    return "w2v_c" + name.removeprefix("gensim")


def _is_our_module(name: str) -> bool:
    """Whether `name` is a public module of ours."""
    parent, _, last = name.rpartition(".")
    if not parent:
        return True
    if last.startswith("_") or not hasattr(import_module(parent), "__path__"):
        return False
    return not absent.advice_for(last) and find_spec(name) is not None


def _why_missing(name: str) -> str:
    advice = absent.advice_for(name.rpartition(".")[2]) or absent.GENERAL_ADVICE
    return f"w2v_c stands in for gensim here, and has no {name}: {advice}"


class _Alias(ModuleType):
    """One of our modules under gensim's name.

    Each counts as a package. So `from gensim.utils import name` goes on to ask `_Finder` for a name
    that we lack, and its advice reaches the user; Python drops that of an AttributeError there.
    """

    def __getattr__(self, name: str) -> Any:
        ours = import_module(_our_name(self.__name__))
        if name == "__all__":
            public = [each for each in dir(ours) if not each.startswith("_")]
            modules = [each for each in public if _is_our_module(f"{ours.__name__}.{each}")]
            return list(dict.fromkeys([*getattr(ours, name, public), *modules]))
        if _is_our_module(f"{ours.__name__}.{name}"):
            return import_module(f"{self.__name__}.{name}")
        if hasattr(ours, name):
            return getattr(ours, name)
        raise AttributeError(_why_missing(f"{self.__name__}.{name}"))

    def __setattr__(self, name: str, value: Any) -> None:
        """A setting, such as `downloader.BASE_DIR`, goes to the module whose code reads it."""
        if name.startswith("__") or isinstance(value, _Alias):  # the import system's own
            super().__setattr__(name, value)
        else:
            setattr(import_module(_our_name(self.__name__)), name, value)

    def __delattr__(self, name: str) -> None:
        if name in vars(self):
            super().__delattr__(name)
        else:
            delattr(import_module(_our_name(self.__name__)), name)

    def __dir__(self) -> list[str]:
        return dir(import_module(_our_name(self.__name__)))


class _Finder:
    """Finds and loads the aliases, and tells `importlib.metadata` of gensim."""

    @classmethod
    def find_spec(cls, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] != "gensim":
            return None
        if not _is_our_module(_our_name(name)):
            # `from package import name` would drop the message of an error that had this very `name`.
            raise ModuleNotFoundError(_why_missing(name), name=_our_name(name))
        return ModuleSpec(name, cls, is_package=True)  # type: ignore[arg-type]

    @staticmethod
    def create_module(spec: ModuleSpec) -> ModuleType:
        return _Alias(spec.name)

    @staticmethod
    def exec_module(module: ModuleType) -> None:
        module.__doc__ = import_module(_our_name(module.__name__)).__doc__
        if module.__name__ == "gensim":
            vars(module).update(__version__=GENSIM_VERSION, logger=logging.getLogger("gensim"))

    @staticmethod
    def find_distributions(context: DistributionFinder.Context | None = None) -> Iterator[Distribution]:
        if context is None or (context.name or "gensim").lower() == "gensim":
            yield _distribution()


def _distribution() -> Distribution:
    class StandIn(Distribution):
        def read_text(self, filename: str) -> str | None:
            summary = "w2v_c, standing in for gensim"
            text = f"Metadata-Version: 2.4\nName: gensim\nVersion: {GENSIM_VERSION}\nSummary: {summary}\n"
            return text if filename == "METADATA" else None

        def locate_file(self, path: Any) -> Path:
            return Path(FOR_CHILDREN, path)

    return StandIn()


def is_needed() -> bool:
    """Whether there is no real gensim to import."""
    if _Finder in sys.meta_path:
        return True
    spec = find_spec("gensim")
    # A folder of data that is called gensim would pass for a namespace package, which has no origin.
    return spec is None or spec.origin is None or Path(spec.origin).parent == Path(FOR_CHILDREN)


def install() -> None:
    """Start answering for gensim, here and in the processes that `multiprocessing` and joblib start."""
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
        # So that the level and the handlers which a script gives gensim's logger apply to ours.
        logging.getLogger("w2v_c").parent = theirs = logging.getLogger("gensim")
        theirs.setLevel(theirs.level)  # makes every logger forget the level that it had worked out
    if FOR_CHILDREN not in sys.path:
        sys.path.append(FOR_CHILDREN)  # they are handed this list, but not the finder
