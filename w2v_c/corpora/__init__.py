"""Corpora: readers of running text, and bags of words."""

from functools import partial

from .._absent import refuse
from .readers import LineSentence, PathLineSentences, Text8Corpus

__all__ = ["LineSentence", "PathLineSentences", "Text8Corpus"]
__getattr__ = partial(refuse, __name__)
