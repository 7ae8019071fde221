"""Corpora: readers of running text, event logs and graphs, and bags of words."""

from functools import partial

from .._compat.absent import refuse
from .dictionary import Dictionary
from .mmcorpus import MmCorpus
from .readers import LineSentence, PathLineSentences, Text8Corpus
lazy from .sessions import Sessions
lazy from .walks import RandomWalks

__all__ = ["Dictionary", "LineSentence", "MmCorpus", "PathLineSentences", "RandomWalks", "Sessions", "Text8Corpus"]
__getattr__ = partial(refuse, __name__)
