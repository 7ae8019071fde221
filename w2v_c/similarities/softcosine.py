"""An index of soft cosines, in which similar words count as partly the same."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from .._linalg import bags
from .._support.threads import slices
from ._base import SimilarityIndex, documents_in_columns, query_batches
from .termsim import Normalization, SparseTermSimilarityMatrix, check_normalized, expanded, squared_scales

_DENSE_NUMBERS = 1 << 22  # in a chunk of expanded queries


class SoftCosineSimilarity(SimilarityIndex):
    """An index that scores bags of words by their soft cosine (Sidorov et al., 2014).

    Parameters
    ----------
    corpus : iterable of list of (int, float), or matrix
        Bags of words, read once; or a matrix with a document in each row.
    similarity_matrix : SparseTermSimilarityMatrix
        How similar the terms are.
    num_best : int, optional
        Answer with this many (position, score) pairs, instead of a score for each document.
    chunksize : int, default 256
        How many queries are scored at once.
    normalized : tuple, optional
        `(normalize_queries, normalize_documents)` as one argument.
    normalize_queries, normalize_documents : {True, False, "maintain"}, default True
        See `SparseTermSimilarityMatrix.inner_product`.

    Examples
    --------
    >>> from scipy.sparse import csc_matrix
    >>> terms = SparseTermSimilarityMatrix(csc_matrix([[1, 0.5], [0.5, 1]]))
    >>> SoftCosineSimilarity([[(0, 1)], [(1, 3)]], terms)[[(0, 2)]]
    array([1. , 0.5])
    """

    _transient = ("_term_rows",)

    def __init__(
        self,
        corpus: Any,
        similarity_matrix: SparseTermSimilarityMatrix,
        num_best: int | None = None,
        chunksize: int = 256,
        normalized: tuple[Normalization, Normalization] | None = None,
        normalize_queries: Normalization = True,
        normalize_documents: Normalization = True,
    ) -> None:
        super().__init__(num_best, chunksize, normalize=False)
        if not isinstance(similarity_matrix, SparseTermSimilarityMatrix):
            kind = type(similarity_matrix).__name__
            raise TypeError(f"similarity_matrix is a {kind}; wrap it in a SparseTermSimilarityMatrix")
        self.similarity_matrix = similarity_matrix
        self._normalized = check_normalized(normalized or (normalize_queries, normalize_documents))
        self._documents = bags.whole(documents_in_columns(corpus, self._width()), self._width())
        self._squares = squared_scales(self._documents, similarity_matrix.matrix, self._normalized[1])

    @property
    def normalized(self) -> tuple[Normalization, Normalization]:
        """How queries and documents are scaled."""
        return self._normalized

    @property
    def corpus(self) -> list[bags.Bag]:
        """The documents, as bags of words."""
        return list(bags.bags_of(self._documents))

    @property
    def index(self) -> np.ndarray:
        """The positions of the documents."""
        return np.arange(len(self))

    @cached_property
    def _term_rows(self) -> Any:
        return self.similarity_matrix.matrix.tocsr()

    def __len__(self) -> int:
        """Return the number of documents."""
        return self._documents.shape[0]

    def _width(self) -> int:
        return self.similarity_matrix.matrix.shape[0]

    def _own_batches(self) -> Iterable[Any]:
        return (self._documents[part] for part in slices(len(self), self.chunksize))

    def _batches(self, query: Any, normalize: bool) -> tuple[bool, Iterable[Any]]:
        return query_batches(query, self._width(), dense_ok=False)

    def _scores(self, batch: Any) -> np.ndarray:
        matrix = self.similarity_matrix.matrix
        scores = np.empty((batch.shape[0], len(self)), matrix.dtype)
        for part in slices(len(scores), min(self.chunksize, 1 + _DENSE_NUMBERS // self._width())):
            products = self._documents @ expanded(batch[part], self._term_rows).T.toarray(order="C")
            squares = squared_scales(batch[part], matrix, self.normalized[0])
            scores[part] = products.T / np.sqrt(np.outer(squares, self._squares))
        return scores.clip(-1, 1, out=scores) if self.normalized == (True, True) else scores
