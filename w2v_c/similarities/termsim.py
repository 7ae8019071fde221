"""How similar terms are to each other, and the inner product of documents that follows from that."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, Literal

import numpy as np
import scipy

from .._formats.saveload import SaveLoad
from .._linalg import bags
from .._support.checks import check_choice, check_integer, check_number
from .._support.threads import slices
from ..models import KeyedVectors
from ._base import query_batches
from ._term_matrix import TermMatrixBuilder

type Normalization = bool | Literal["maintain"]

_EXPANDED_AT_ONCE = 256  # documents; each grows to many times its terms


class TermSimilarityIndex(SaveLoad):
    """The base of classes that find a term's most similar terms. A subclass defines `most_similar`."""

    def most_similar(self, term: Any, topn: int = 10) -> Iterable[tuple[Any, float]]:
        """Return the terms most similar to one, without that term itself.

        Parameters
        ----------
        term : str
            The term.
        topn : int, default 10
            The most terms to return.

        Returns
        -------
        iterable of (str, float)
            Terms and their similarities.
        """
        raise NotImplementedError(f"{type(self).__name__} must define most_similar(term, topn)")


class UniformTermSimilarityIndex(TermSimilarityIndex):
    """Takes all terms to be equally similar, as a baseline.

    Parameters
    ----------
    dictionary : Dictionary
        The terms.
    term_similarity : float, default 0.5
        The similarity of any two of them.
    """

    def __init__(self, dictionary: Mapping[int, Any], term_similarity: float = 0.5) -> None:
        self.dictionary = sorted(dictionary.items())
        self.term_similarity = check_number("term_similarity", term_similarity)

    def most_similar(self, t1: Any, topn: int = 10) -> Iterator[tuple[Any, float]]:
        """Yield the first other terms of the dictionary.

        Parameters
        ----------
        t1 : str
            The term to leave out.
        topn : int, default 10
            The most terms to yield.

        Yields
        ------
        (str, float)
            A term, and `term_similarity`.
        """
        yield from islice(((term, self.term_similarity) for _, term in self.dictionary if term != t1), topn)


class WordEmbeddingSimilarityIndex(TermSimilarityIndex):
    """Takes the similarity of two terms to be a power of the cosine of their vectors.

    Neighbours that are not in a matrix's dictionary use up its places, so pass large pretrained vectors as
    `wv.vectors_for_all(dictionary.token2id)`. That is much quicker too.

    Parameters
    ----------
    keyedvectors : KeyedVectors
        The word vectors.
    threshold : float, default 0.0
        Only cosines above this count.
    exponent : float, default 2.0
        The power that they are raised to.
    kwargs : dict, optional
        More arguments for `keyedvectors.most_similar`. With any but `restrict_vocab`, a matrix is built by
        one query for each term instead of in batches.
    """

    def __init__(
        self, keyedvectors: Any, threshold: float = 0.0, exponent: float = 2.0, kwargs: dict[str, Any] | None = None
    ) -> None:
        if not hasattr(keyedvectors, "most_similar"):
            raise TypeError(f"keyedvectors is a {type(keyedvectors).__name__}; pass word vectors, such as model.wv")
        self.keyedvectors, self.kwargs = keyedvectors, kwargs or {}
        self.threshold, self.exponent = threshold, check_number("exponent", exponent)
        if threshold < 0 and not self.exponent.is_integer():
            raise ValueError(f"a threshold below 0 lets in negative cosines, which have no power of {exponent}")

    def most_similar(self, t1: Any, topn: int = 10) -> Iterator[tuple[Any, float]]:
        """Yield the terms whose vectors are nearest to a term's, best first.

        Parameters
        ----------
        t1 : str
            The term. One without a vector has no neighbours.
        topn : int, default 10
            The most terms to yield.

        Yields
        ------
        (str, float)
            A term, and its cosine to the power of `exponent`.
        """
        if t1 in self.keyedvectors:
            for term, cosine in self.keyedvectors.most_similar(positive=[t1], topn=topn, **self.kwargs):
                if cosine > self.threshold and term != t1:
                    yield term, cosine**self.exponent

    def _can_search_in_batches(self) -> bool:
        wv = self.keyedvectors
        return (
            type(self).most_similar is WordEmbeddingSimilarityIndex.most_similar
            and type(wv).most_similar is KeyedVectors.most_similar
            and self.kwargs.keys() <= {"restrict_vocab"}
            and len(wv.key_to_index) == len(wv.vectors)
        )


def check_normalized(normalized: Iterable[Any]) -> tuple[Normalization, Normalization]:
    """Return the two ways of scaling, after checking them."""
    if isinstance(normalized, bool | str):
        raise TypeError(f"normalized takes a value for each side, such as {(normalized, normalized)}")
    first, second = (check_choice("normalized", each, (True, False, "maintain")) for each in normalized)
    return first, second


def expanded(documents: Any, term_rows: Any) -> Any:
    """Return `documents @ term_rows` in double precision, reading only the rows of terms that occur."""
    terms, columns = np.unique(documents.indices, return_inverse=True)
    narrow = scipy.sparse.csr_matrix((documents.data, columns, documents.indptr), (documents.shape[0], len(terms)))
    return narrow.astype(float, copy=False) @ term_rows[terms]


def _divisors(soft: Any, plain: Any, normalization: Normalization) -> Any:
    """Return the square of what each x is divided by, given its x S x and x x. An empty x is to score 0."""
    if not normalization:
        return np.ones_like(soft)
    if (soft < 0).any():
        raise ValueError(
            "a document has a negative squared length, so the term matrix is not positive definite; "
            "build it with dominant=True"
        )
    squares = np.where(soft == 0, np.inf, soft)
    return squares / np.where(plain == 0, 1, plain) if normalization == "maintain" else squares


def squared_scales(documents: Any, matrix: Any, normalization: Normalization) -> np.ndarray:
    """Return the square of what each row is divided by."""
    soft, plain = np.zeros((2, documents.shape[0]))
    for part in slices(len(soft), _EXPANDED_AT_ONCE) if normalization else ():
        rows = documents[part].astype(float)
        for sums, other in ((soft, expanded(rows, matrix.T)), (plain, rows)):  # the transpose has the same x S x
            products = rows.multiply(other)
            sums[part] = bags.row_sums(products, products.data)
    return _divisors(soft, plain, normalization)


class SparseTermSimilarityMatrix(SaveLoad):
    """A sparse matrix of the similarities between the terms of a dictionary, for soft cosines.

    Columns are filled in turn. Each takes those of its term's nearest neighbours that are in the dictionary
    and that the limits leave room for.

    Parameters
    ----------
    source : TermSimilarityIndex or sparse matrix
        Where the similarities come from. A matrix is taken as it is, and the other arguments are not used.
    dictionary : Dictionary, optional
        The terms, whose ids number the rows and columns. An index needs it.
    tfidf : TfidfModel, optional
        Fill the columns of the rarest terms first, instead of in the order of their ids.
    symmetric : bool, default True
        Give each entry its mirror image.
    dominant : bool, default False
        Keep the absolute sum of each column, off the diagonal, below 1. A symmetric matrix is then positive
        definite.
    nonzero_limit : int or None, default 100
        The most entries in a column, off the diagonal. None is no limit.
    dtype : {numpy.float32, numpy.float64}, default numpy.float32
        The type of the entries.

    Attributes
    ----------
    matrix : scipy.sparse.csc_matrix
        The similarities, with ones on the diagonal.

    Examples
    --------
    >>> from w2v_c.corpora import Dictionary
    >>> wv = KeyedVectors(2)
    >>> wv.add_vectors(["car", "truck"], [[1, 0], [4, 3]])
    >>> terms = SparseTermSimilarityMatrix(WordEmbeddingSimilarityIndex(wv), Dictionary([["car", "truck"]]))
    >>> print(f"{terms.inner_product([(0, 1)], [(1, 1)]):.2f}")
    0.64
    """

    def __init__(
        self,
        source: Any,
        dictionary: Any = None,
        tfidf: Any = None,
        symmetric: bool = True,
        dominant: bool = False,
        nonzero_limit: int | None = 100,
        dtype: Any = np.float32,
    ) -> None:
        if bags.is_sparse(source):
            if source.shape[0] != source.shape[1]:
                raise ValueError(f"a matrix of term similarities must be square, not of shape {source.shape}")
            self.matrix = source.tocsc().astype(np.promote_types(source.dtype, np.float32), copy=False)
            return
        if not hasattr(source, "most_similar") or hasattr(source, "key_to_index"):
            raise TypeError(
                f"source is a {type(source).__name__}; pass a sparse matrix or a TermSimilarityIndex, "
                "such as WordEmbeddingSimilarityIndex(model.wv)"
            )
        if not dictionary:
            raise ValueError("to build the matrix from an index, pass a dictionary that has terms")
        check_choice("dtype", np.dtype(dtype).name, ("float32", "float64"))
        limit = len(dictionary) if nonzero_limit is None else check_integer("nonzero_limit", nonzero_limit, 0)
        builder = TermMatrixBuilder(dictionary, tfidf, symmetric, dominant, limit, dtype)
        if isinstance(source, WordEmbeddingSimilarityIndex) and source._can_search_in_batches():
            searched = source.kwargs.get("restrict_vocab") or None
            builder.fill_from_vectors(source.keyedvectors, searched, source.threshold, source.exponent)
        else:
            builder.fill_one_by_one(source.most_similar)
        self.matrix = builder.matrix()

    def inner_product(self, X: Any, Y: Any, normalized: tuple[Normalization, Normalization] = (False, False)) -> Any:
        """Return x S y, where S is the matrix, for each x of `X` and y of `Y`.

        Parameters
        ----------
        X, Y : list of (int, float), or iterable of those
            Each is a bag of words or a corpus.
        normalized : tuple of {True, False, "maintain"}, default (False, False)
            How to scale `X` and `Y`. True scales x so that x S x is 1, and `(True, True)` gives the soft
            cosine, clipped to lie from -1 to 1. "maintain" scales it so that x S x is what x x was.

        Returns
        -------
        float or numpy.matrix or scipy.sparse.csr_matrix
            A number for two bags, a dense matrix for a bag and a corpus, and a sparse one for two corpora.
            The rows stand for `X`.

        Raises
        ------
        ValueError
            If a document that is to be scaled has x S x below 0.
        """
        normalized, order = check_normalized(normalized), self.matrix.shape[0]
        if type(X) is type(Y) is list and not (bags.split_kind(X)[0] or bags.split_kind(Y)[0]):
            return self._product_of_bags(X, Y, normalized)
        kinds, batches = zip(*(query_batches(side, order, dense_ok=False) for side in (X, Y)), strict=True)
        left, right = (bags.stacked(side, order) for side in batches)
        if left.nnz + order < right.nnz:  # expanding the smaller side repays turning the matrix
            products = expanded(left, self.matrix.tocsr()) @ right.T
        else:
            products = left.astype(float) @ expanded(right, self.matrix.T).T
        squares = bags.for_entries(products, squared_scales(left, self.matrix, normalized[0]))
        products.data /= np.sqrt(squares * squared_scales(right, self.matrix, normalized[1])[products.indices])
        if normalized == (True, True):
            products.data.clip(-1, 1, out=products.data)
        products = products.astype(self.matrix.dtype)
        return products if all(kinds) else products.todense() if any(kinds) else products[0, 0]

    def _product_of_bags(self, X: bags.Bag, Y: bags.Bag, normalized: tuple[Normalization, Normalization]) -> Any:
        """Return `inner_product` of two bags, several times as fast as by sparse matrices of one row."""
        entries = [bags.entries_of(bag, self.matrix.shape[0]) for bag in (X, Y)]
        terms = np.union1d(entries[0][0], entries[1][0])
        pair = np.array([np.bincount(terms.searchsorted(ids), weights, len(terms)) for ids, weights in entries], float)
        soft, plain = pair @ (self.matrix[:, terms] @ pair.T)[terms], pair @ pair.T
        first, second = (_divisors(soft[side, side], plain[side, side], normalized[side]) for side in (0, 1))
        product = soft[0, 1] / np.sqrt(first * second)
        return self.matrix.dtype.type(min(max(product, -1), 1) if normalized == (True, True) else product)
