"""Cutting, repeating and inspecting corpora and other iterables."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import batched, cycle, islice
from typing import Any

import numpy as np

from .._support.checks import check_integer
from .._support.keys import first_item, is_iterable
lazy from .._linalg import bags
lazy from ..matutils import isbow


def chunkize_serial(
    iterable: Iterable[Any], chunksize: int, as_numpy: bool = False, dtype: Any = np.float32
) -> Iterator[list[Any]]:
    """Yield the items of `iterable` in lists. Also named `grouper`.

    Parameters
    ----------
    iterable : iterable
        The items, such as documents.
    chunksize : int
        The length of each list but the last.
    as_numpy : bool
        Turn each item into an array.
    dtype : numpy.dtype
        The type of those arrays.

    Examples
    --------
    >>> list(chunkize_serial(range(5), 2))
    [[0, 1], [2, 3], [4]]
    """
    for chunk in batched(iterable, check_integer("chunksize", chunksize, 1), strict=False):
        yield [np.array(item, dtype) for item in chunk] if as_numpy else list(chunk)


def chunkize(corpus: Iterable[Any], chunksize: int, maxsize: int = 0, as_numpy: bool = False) -> Iterator[list[Any]]:
    """Yield the documents of `corpus` in lists, as `chunkize_serial` does.

    Parameters
    ----------
    corpus : iterable
        The documents.
    chunksize : int
        The length of each list but the last.
    maxsize : int
        Has no effect. In gensim it makes another process read ahead; the lists are the same.
    as_numpy : bool
        Turn each document into an array of float32.
    """
    return chunkize_serial(corpus, chunksize, as_numpy)


def lazy_flatten(nested_list: Iterable[Any]) -> Iterator[Any]:
    """Yield the items that `flatten` returns.

    Parameters
    ----------
    nested_list : iterable
        Items, and iterables of them to any depth.
    """
    for item in nested_list:
        if isinstance(item, Iterable) and not isinstance(item, str):
            yield from lazy_flatten(item)
        else:
            yield item


def flatten(nested_list: Iterable[Any]) -> list[Any]:
    """Return the items of nested iterables in one list. A `str` is one item.

    Parameters
    ----------
    nested_list : iterable
        Items, and iterables of them to any depth.

    Examples
    --------
    >>> flatten([["new", ["york"]], "city"])
    ['new', 'york', 'city']
    """
    return list(lazy_flatten(nested_list))


def is_corpus(obj: Any) -> tuple[bool, Any]:
    """Return whether `obj` is a corpus of bags of words, and what to read in its place.

    Parameters
    ----------
    obj : object
        Anything. An iterator gives up its first item, which the second result puts back. Any other iterable
        that is not a container is not opened, as that could lose documents, and counts as a corpus.

    Examples
    --------
    >>> is_corpus([[(0, 1.0)]])[0], is_corpus([(0, 1.0)])[0]
    (True, False)
    """
    if isinstance(obj, bags.MatrixCorpus):
        return True, obj
    if not is_iterable(obj) or isinstance(obj, str | bytes) or bags.is_matrix(obj):
        return False, obj
    head, obj = first_item(obj)
    return head is None or (bool(head) and isbow(head[0])), obj


def get_max_id(corpus: Any) -> int:
    """Return the highest term id in a corpus, or -1 if it has no terms.

    Parameters
    ----------
    corpus : iterable of list of (int, float)
        Bags of words.
    """
    return max((int(batch.indices.max(initial=-1)) for batch in bags.batches(corpus)), default=-1)


class FakeDict(Mapping[int, str]):
    """Maps each id to itself as a string, for a corpus that has no dictionary.

    Parameters
    ----------
    num_terms : int
        How many ids there are, from 0.
    """

    def __init__(self, num_terms: int) -> None:
        self.num_terms = num_terms

    def __getitem__(self, term: int) -> str:
        if not 0 <= term < self.num_terms:
            raise KeyError(term)
        return str(term)

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.num_terms))

    def __len__(self) -> int:
        return self.num_terms


def dict_from_corpus(corpus: Any) -> FakeDict:
    """Return a `FakeDict` that covers every term id in a corpus.

    Parameters
    ----------
    corpus : iterable of list of (int, float)
        Bags of words.
    """
    return FakeDict(get_max_id(corpus) + 1)


class RepeatCorpus:
    """A corpus that starts again from its first document until it has given `reps` documents.

    Parameters
    ----------
    corpus : iterable
        The documents. Only those of an iterator are kept in memory.
    reps : int
        How many documents to give.

    Examples
    --------
    >>> list(RepeatCorpus([["a"], ["b"]], 3))
    [['a'], ['b'], ['a']]
    """

    def __init__(self, corpus: Iterable[Any], reps: int) -> None:
        self.corpus, self.reps = corpus, check_integer("reps", reps, 0)

    def __iter__(self) -> Iterator[Any]:
        return islice(cycle(self.corpus) if isinstance(self.corpus, Iterator) else self._passes(), self.reps)

    def _passes(self) -> Iterator[Any]:
        is_empty = False
        while not is_empty:
            is_empty = True
            for document in self.corpus:
                is_empty = False
                yield document


class RepeatCorpusNTimes:
    """A corpus that gives all its documents `n` times over.

    Parameters
    ----------
    corpus : iterable
        The documents, which must be readable more than once.
    n : int
        How many passes to make.
    """

    def __init__(self, corpus: Iterable[Any], n: int) -> None:
        self.corpus, self.n = corpus, check_integer("n", n, 0)
        if self.n > 1 and isinstance(corpus, Iterator):
            raise TypeError("corpus is an iterator, which can be read only once; pass list(corpus)")

    def __iter__(self) -> Iterator[Any]:
        for _ in range(self.n):
            yield from self.corpus


class SlicedCorpus:
    """Some of the documents of a corpus.

    Parameters
    ----------
    corpus : iterable
        The documents.
    slice_ : slice or sequence of int
        Which to give. Numbers, and negative bounds or steps, need a corpus that can be indexed.
    """

    def __init__(self, corpus: Any, slice_: Any) -> None:
        self.corpus, self.slice_ = corpus, slice_

    def _numbers(self) -> Any:
        return range(len(self.corpus))[self.slice_] if isinstance(self.slice_, slice) else self.slice_

    def __iter__(self) -> Iterator[Any]:
        if isinstance(self.slice_, slice):
            bounds = self.slice_.start, self.slice_.stop, self.slice_.step
            if all(bound is None or bound >= 0 for bound in bounds):
                return islice(self.corpus, *bounds)
        return (self.corpus[number] for number in self._numbers())

    def __len__(self) -> int:
        return len(self._numbers())


class ClippedCorpus(SlicedCorpus):
    """The first documents of a corpus.

    Parameters
    ----------
    corpus : iterable
        The documents.
    max_docs : int, optional
        The most to give; by default, all.
    """

    def __init__(self, corpus: Iterable[Any], max_docs: int | None = None) -> None:
        self.max_docs = None if max_docs is None else check_integer("max_docs", max_docs, 0)
        super().__init__(corpus, slice(self.max_docs))
