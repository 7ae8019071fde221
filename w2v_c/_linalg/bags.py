"""Bags of words in their three forms: lists of (id, weight) pairs, sparse matrices and dense arrays.

Users' matrices have a column for each document, as in gensim. Inside, a batch has a row for each.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice, pairwise
from numbers import Number
from typing import Any

import numpy as np
import scipy

from .._kernels.bags import pairs_to_arrays
from .._support.arrays import unit_rows
from .._support.keys import first_item, is_iterable
from .._support.limits import MAX_TERM_ID
from .._support.threads import slices

type Bag = list[tuple[int, float]]
BATCH = 20_000  # documents
SMALL_ID_RANGE = 1 << 18  # an array with a place for each of so many ids costs little, however few are used


def is_sparse(value: Any) -> bool:
    """Return whether `value` is a SciPy sparse matrix or array."""
    return hasattr(value, "tocsr")


def is_matrix(value: Any) -> bool:
    """Return whether `value` is a sparse or a dense matrix of numbers."""
    return is_sparse(value) or (isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype != object)


def is_vector(value: Any) -> bool:
    """Return whether `value` is a 1-D array of numbers."""
    return isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype != object


class MatrixCorpus:
    """A corpus that can hand over its documents as matrices, and makes pairs only when asked for them."""

    def _batches(self) -> Iterator[Any]:
        raise NotImplementedError

    def __iter__(self) -> Iterator[Bag]:
        return chain.from_iterable(map(bags_of, self._batches()))


def bags_of(batch: Any, eps: float = 1e-9) -> Iterator[Bag]:
    """Yield each row as sorted pairs. A dense row loses the weights within `eps` of 0."""
    if not is_sparse(batch):
        for row, is_kept in zip(batch, np.abs(batch) > eps, strict=True):
            terms = is_kept.nonzero()[0]
            yield list(zip(terms.tolist(), row[terms].tolist(), strict=True))
        return
    if not batch.has_sorted_indices:
        batch = batch.sorted_indices()
    for start, stop in pairwise(batch.indptr.tolist()):
        yield list(zip(batch.indices[start:stop].tolist(), batch.data[start:stop].tolist(), strict=True))


def split_kind(value: Any) -> tuple[bool, Any]:
    """Return whether `value` is a corpus rather than one bag, and what to read in place of `value`."""
    if type(value) is list and value and type(value[0]) is tuple and value[0] and type(value[0][0]) is int:
        return False, value  # the commonest call, without the slow checks below
    if isinstance(value, MatrixCorpus) or is_sparse(value):
        return True, value
    if isinstance(value, str) or not is_iterable(value):
        raise TypeError(
            f"expected (id, weight) pairs, as from Dictionary.doc2bow, or a corpus of them, not {value!r:.50}"
        )
    head, value = first_item(value)
    if head is None:
        return True, value
    return bool(head) and not (isinstance(head[0], Number | str) or _is_pair(head[0])), value


def _is_pair(item: Any) -> bool:
    return (
        not is_sparse(item) and isinstance(item, Collection) and len(item) == 2 and isinstance(next(iter(item)), Number)
    )


def _arrays_of(documents: Iterable[Any]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    weights, ids, starts = pairs_to_arrays(documents)
    if (bad := ~((ids >= 0) & (ids <= MAX_TERM_ID) & (ids == np.floor(ids)))).any():
        raise ValueError(f"the term id {ids[bad][0]:.15g} is not a whole number from 0 to {MAX_TERM_ID:,}")
    return weights, ids.astype(np.int32), starts


def from_pairs(documents: Iterable[Any]) -> Any:
    """Return bags as a CSR matrix with a row for each. A term that stands twice in a bag gets the sum."""
    weights, ids, starts = _arrays_of(documents)
    batch = scipy.sparse.csr_matrix((weights, ids, starts), shape=(len(starts) - 1, int(ids.max(initial=-1)) + 1))
    batch.sum_duplicates()  # two words of one document may hash to one id
    return batch


def entries_of(bag: Any, terms: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the ids and weights of one bag. Making a sparse matrix of it would take longer than the work on it."""
    weights, ids, _ = _arrays_of([bag])
    _check_finite(weights)
    _check_range(ids, terms)
    return ids, weights


def as_dense(bag: Any, terms: int) -> np.ndarray:
    """Return one bag as a vector of `terms` numbers."""
    return np.bincount(*entries_of(bag, terms), terms).astype(float, copy=False)


def _check_finite(weights: np.ndarray) -> None:
    if not np.isfinite(weights).all():
        raise ValueError("a document has a weight that is NaN or infinite")


def _check_range(ids: np.ndarray, terms: int) -> None:
    if (highest := ids.max(initial=-1)) >= terms:
        raise ValueError(f"the term id {highest} is out of range: there are {terms} terms, numbered from 0")


def _unchecked_batches(corpus: Any) -> Iterator[Any]:
    if isinstance(corpus, MatrixCorpus) and type(corpus).__iter__ is MatrixCorpus.__iter__:
        yield from corpus._batches()
    elif is_matrix(corpus):
        rows = corpus.T.tocsr() if is_sparse(corpus) else corpus.T
        yield from (rows[part] for part in slices(rows.shape[0], BATCH))
    else:
        documents = iter(corpus)
        for first in documents:
            # Each document is read before the next is asked for, as a generator may fill and yield the same one.
            batch = chain([first], islice(documents, BATCH - 1))
            if is_vector(first):
                yield np.stack(list(map(np.array, batch)))
            else:
                yield scipy.sparse.vstack(list(batch), format="csr") if is_sparse(first) else from_pairs(batch)


def batches(corpus: Any, terms: int | None = None, dense_ok: bool = False) -> Iterator[Any]:
    """Yield the corpus as CSR matrices with a row for each document, `terms` wide if that is given."""
    for batch in _unchecked_batches(corpus):
        _check_finite(batch.data if is_sparse(batch) else batch)
        stays_dense = dense_ok and not is_sparse(batch) and terms in (None, batch.shape[1])
        if not stays_dense:
            batch = scipy.sparse.csr_matrix(batch)
            batch = batch if terms is None else widened(batch, terms)
        yield batch


def widened(batch: Any, terms: int) -> Any:
    """Return `batch` with `terms` columns, or raise if it uses a later one."""
    if batch.shape[1] > terms:
        _check_range(batch.indices, terms)
    return scipy.sparse.csr_matrix((batch.data, batch.indices, batch.indptr), shape=(batch.shape[0], terms))


def stacked(parts: Iterable[Any], terms: int | None = None) -> Any:
    """Return one CSR matrix of all the batches."""
    parts = list(parts)
    terms = max((part.shape[1] for part in parts), default=0) if terms is None else terms
    if not parts:
        return scipy.sparse.csr_matrix((0, terms))
    return scipy.sparse.vstack([widened(part, terms) for part in parts], format="csr")


def whole(corpus: Any, terms: int | None = None) -> Any:
    """Return the corpus as one CSR matrix with a row for each document."""
    return stacked(batches(corpus, terms), terms)


def are_scattered(id_range: int, used: int) -> bool:
    """Return whether `used` ids below `id_range` lie too far apart, as hashed ones do, to index an array."""
    return id_range > max(SMALL_ID_RANGE, 4 * used)


def sums_by_term(ids: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct `ids` in order, with how often each occurs or the sum of its `weights`."""
    if are_scattered(int(ids.max(initial=0)), len(ids)):
        terms, places = np.unique(ids, return_inverse=True)
        return terms, np.bincount(places, weights)
    counts = np.bincount(ids)
    terms = np.flatnonzero(counts)
    return terms, (counts if weights is None else np.bincount(ids, weights))[terms]


def places_among(terms: np.ndarray, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a place in the sorted, non-empty `terms` for each of `ids`, and whether the id is there."""
    places = np.searchsorted(terms, ids).clip(max=len(terms) - 1)
    return places, terms[places] == ids


def columns_of(batch: Any, terms: np.ndarray) -> Any:
    """Return `batch[:, terms]` for sorted `terms`, without the array as wide as `batch` that SciPy would make."""
    places, is_there = places_among(terms, batch.indices)
    starts = np.concatenate([[0], np.cumsum(is_there)])[batch.indptr]
    return scipy.sparse.csr_matrix((batch.data[is_there], places[is_there], starts), (batch.shape[0], len(terms)))


def row_sums(batch: Any, values: np.ndarray) -> np.ndarray:
    """Return the sum over each row of `values`, which has a number for each entry."""
    sums = np.zeros(batch.shape[0])
    filled = np.diff(batch.indptr) > 0
    sums[filled] = np.add.reduceat(values, batch.indptr[:-1][filled]) if len(values) else 0
    return sums


def with_data(batch: Any, data: np.ndarray) -> Any:
    """Return a new matrix with the entries of `batch` but these values."""
    return scipy.sparse.csr_matrix((data, batch.indices.copy(), batch.indptr.copy()), shape=batch.shape)


def for_entries(batch: Any, row_values: np.ndarray) -> np.ndarray:
    """Repeat each row's value for each of the row's entries."""
    return np.repeat(row_values, np.diff(batch.indptr))


def unit_length(batch: Any) -> Any:
    """Scale each row to length 1. An empty row stays empty."""
    if not is_sparse(batch):
        return unit_rows(batch)
    if not batch.has_canonical_format:  # a term that stands twice counts as its sum
        batch = batch.astype(float, copy=True)
        batch.sum_duplicates()
    lengths = np.sqrt(row_sums(batch, np.square(batch.data, dtype=float)))
    return with_data(batch, batch.data / for_entries(batch, np.where(lengths == 0, 1, lengths)))


def csr_arrays(matrix: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a CSR matrix as the compiled loops take it."""
    return matrix.indptr.astype(np.int64), np.asarray(matrix.indices, np.int32), np.asarray(matrix.data, np.float32)


def even_cuts(indptr: np.ndarray, parts: int) -> list[slice]:
    """Cut the rows into runs with about as many entries each."""
    cuts = [0, *np.searchsorted(indptr, np.arange(1, parts) * indptr[-1] / parts).tolist(), len(indptr) - 1]
    return [slice(start, stop) for start, stop in pairwise(cuts)]
