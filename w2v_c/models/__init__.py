"""The models, at gensim's import paths."""

from functools import partial

from .._compat.absent import refuse
from . import callbacks
from .cooccurrence import CooccurrenceSvd, cooccurrence_matrix
from .doc2vec import Doc2Vec
from .fasttext import FastText
from .glove import Glove
from .keyedvectors import KeyedVectors
from .lpimodel import LpiModel
from .lsimodel import LsiModel
from .phrases import FrozenPhrases, Phrases
from .plsamodel import PlsaModel
from .tfidfmodel import TfidfModel
from .word2vec import FAST_VERSION, Word2Vec

__all__ = [
    "FAST_VERSION",
    "CooccurrenceSvd",
    "Doc2Vec",
    "FastText",
    "FrozenPhrases",
    "Glove",
    "KeyedVectors",
    "LpiModel",
    "LsiModel",
    "Phrases",
    "PlsaModel",
    "TfidfModel",
    "Word2Vec",
    "callbacks",
    "cooccurrence_matrix",
]
__getattr__ = partial(refuse, __name__)
