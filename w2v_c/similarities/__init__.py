"""Document search."""

from functools import partial

from .._compat.absent import refuse
from .docsim import MatrixSimilarity, SparseMatrixSimilarity
from .documentindex import DocumentIndex, Hit

__all__ = ["DocumentIndex", "Hit", "MatrixSimilarity", "SparseMatrixSimilarity"]
__getattr__ = partial(refuse, __name__)
