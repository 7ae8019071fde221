"""Document search, and the similarity of documents by their terms or their word vectors."""

from functools import partial

from .._compat.absent import refuse
from .docsim import MatrixSimilarity, Similarity, SoftCosineSimilarity, SparseMatrixSimilarity, WmdSimilarity
from .documentindex import DocumentIndex, Hit
from .termsim import (
    SparseTermSimilarityMatrix,
    TermSimilarityIndex,
    UniformTermSimilarityIndex,
    WordEmbeddingSimilarityIndex,
)

__all__ = [
    "DocumentIndex",
    "Hit",
    "MatrixSimilarity",
    "Similarity",
    "SoftCosineSimilarity",
    "SparseMatrixSimilarity",
    "SparseTermSimilarityMatrix",
    "TermSimilarityIndex",
    "UniformTermSimilarityIndex",
    "WmdSimilarity",
    "WordEmbeddingSimilarityIndex",
]
__getattr__ = partial(refuse, __name__)
