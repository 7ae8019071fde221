"""The models, at gensim's import paths."""

from functools import partial

from .._absent import refuse
from . import callbacks
from .keyedvectors import KeyedVectors
from .word2vec import FAST_VERSION, Word2Vec

__all__ = ["FAST_VERSION", "KeyedVectors", "Word2Vec", "callbacks"]
__getattr__ = partial(refuse, __name__)
