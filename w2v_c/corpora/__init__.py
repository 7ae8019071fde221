"""Corpora: readers of running text, and bags of words."""

from functools import partial

from .._compat.absent import refuse
from .dictionary import Dictionary
from .mmcorpus import MmCorpus
from .readers import LineSentence, PathLineSentences, Text8Corpus

__all__ = ["Dictionary", "LineSentence", "MmCorpus", "PathLineSentences", "Text8Corpus"]
__getattr__ = partial(refuse, __name__)
