"""`TfidfModel`: weights counts by how rare their terms are."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from .._linalg import bags
from ..matutils import unitvec
from ._transform import Transformation

__all__ = ["TfidfModel", "df2idf", "identity", "precompute_idfs", "resolve_weights", "smartirs_wglobal"]

_LETTERS = (("term frequency", "btnaldL"), ("document frequency", "xnftp"), ("normalization", "xncub"))


def identity(value: Any) -> Any:
    """Return `value` itself: the default local weight of a count.

    Parameters
    ----------
    value : object
        Anything.

    Returns
    -------
    object
        The same.
    """
    return value


def df2idf(docfreq: Any, totaldocs: int, log_base: float = 2.0, add: float = 0.0) -> Any:
    """Compute an inverse document frequency: the default global weight of a term.

    Parameters
    ----------
    docfreq : int
        The number of documents that hold the term.
    totaldocs : int
        The number of documents.
    log_base : float, default 2.0
        The base of the logarithm.
    add : float, default 0.0
        A constant to add.

    Returns
    -------
    float
        ``add + log(totaldocs / docfreq)``.
    """
    return add + np.log(totaldocs / docfreq) / np.log(log_base)


def precompute_idfs(wglobal: Callable[[Any, int], Any], dfs: Mapping[int, int], total_docs: int) -> dict[int, Any]:
    """Compute the global weight of every term.

    Parameters
    ----------
    wglobal : callable
        A function like `df2idf`.
    dfs : mapping of int to int
        The document frequency of each term id.
    total_docs : int
        The number of documents.

    Returns
    -------
    dict of int to float
        The weight of each id; 0 for one that is in no document.
    """
    by_frequency = {frequency: float(wglobal(frequency, total_docs)) for frequency in set(dfs.values()) if frequency}
    return {term: by_frequency.get(frequency, 0.0) for term, frequency in dfs.items()}


def resolve_weights(smartirs: str) -> str:
    """Check a SMART scheme, and replace the letters that are aliases.

    Parameters
    ----------
    smartirs : str
        Three letters, as `TfidfModel` takes them.

    Returns
    -------
    str
        The scheme, with "n" for a first "t" and for any "x".
    """
    if not isinstance(smartirs, str) or len(smartirs) != 3:
        raise ValueError(f"smartirs must be three letters, not {smartirs!r}; documents and queries need a model each")
    for letter, (part, allowed) in zip(smartirs, _LETTERS, strict=True):
        if letter not in allowed:
            raise ValueError(f"smartirs={smartirs!r}: the {part} letter must be one of {allowed!r}")
    return smartirs[0].replace("t", "n") + smartirs[1:].replace("x", "n")


def smartirs_wglobal(docfreq: int, totaldocs: int, global_scheme: str) -> float:
    """Compute the global weight of a term that a SMART letter names.

    Parameters
    ----------
    docfreq : int
        The number of documents that hold the term.
    totaldocs : int
        The number of documents.
    global_scheme : {"n", "f", "t", "p"}
        None, the inverse document frequency, its form with one more document, or the probabilistic one.

    Returns
    -------
    float
        The weight.
    """
    odds = {"n": 2, "f": totaldocs / docfreq, "t": (totaldocs + 1) / docfreq, "p": max(totaldocs / docfreq - 1, 1)}
    return np.log2(odds[global_scheme])


def _smart_local(batch: Any, letter: str) -> np.ndarray:
    counts = batch.data.astype(float)
    match letter:
        case "b":
            return np.ones(len(counts))
        case "l":
            return 1 + np.log2(counts)
        case "d":
            return 1 + np.log2(1 + np.log2(counts))
        case "a" if len(counts):
            return 0.5 + 0.5 * counts / bags.for_entries(batch, batch.max(axis=1).toarray().ravel())
        case "L":
            means = bags.row_sums(batch, counts) / np.maximum(np.diff(batch.indptr), 1)
            return (1 + np.log2(counts)) / (1 + np.log2(bags.for_entries(batch, means)))
    return counts


class TfidfModel(Transformation):
    """Weights the counts of a bag of words by how rare their terms are.

    A weight is ``wlocal(count) * wglobal(document frequency, documents)``, and each document is then normalised.
    Terms that the model has not seen are dropped.

    Parameters
    ----------
    corpus : iterable of list of (int, float), or matrix, optional
        The bags of words to count terms in, or a matrix with a column for each document. It is read once.
    id2word : mapping of int to str, optional
        The terms' names, kept as an attribute.
    dictionary : Dictionary, optional
        Take the document frequencies from this, in place of `corpus`.
    wlocal : callable, default identity
        Maps the array of a document's counts to their local weights.
    wglobal : callable, default df2idf
        Maps a term's document frequency and the number of documents to its global weight.
    normalize : bool or callable, default True
        Whether to scale each document to length 1, or a function of a bag that does the scaling.
    smartirs : str, optional
        Three SMART letters in place of `wlocal`, `wglobal` and `normalize`, such as "lfc". The first is binary (b),
        raw (n or t), augmented (a), logarithm (l), double logarithm (d) or log average (L). The second is as in
        `smartirs_wglobal`. The third is none (n or x), cosine (c), or pivoted on distinct terms (u) or on
        characters (b).
    pivot : float, optional
        Divide each document by ``(1 - slope) * pivot + slope * length``. For "u" and "b" the default is the mean
        length.
    slope : float, default 0.25
        How much a document's own length counts, from 0 to 1.

    Attributes
    ----------
    dfs, idfs : dict
        The document frequency and the global weight of each term id.
    num_docs, num_nnz : int
        The number of documents, and of (document, term) entries.

    Examples
    --------
    >>> model = TfidfModel([[(0, 1), (1, 1)], [(0, 1), (2, 1)]])
    >>> model[[(0, 5), (1, 2)]]
    [(1, 1.0)]
    """

    def __init__(
        self,
        corpus: Any = None,
        id2word: Any = None,
        dictionary: Any = None,
        wlocal: Callable[[np.ndarray], Any] = identity,
        wglobal: Callable[[Any, int], Any] = df2idf,
        normalize: Any = True,
        smartirs: str | None = None,
        pivot: float | None = None,
        slope: float = 0.25,
    ) -> None:
        self.id2word = dictionary if id2word is None else id2word
        self.wlocal, self.wglobal, self.normalize = wlocal, wglobal, normalize
        self.smartirs = None if smartirs is None else resolve_weights(smartirs)
        self.pivot, self.slope = pivot, slope
        self.num_docs = self.num_nnz = 0
        self.dfs: dict[int, int] = {}
        self.cfs = self.term_lens = None
        self.idfs: dict[int, float] | None = None
        if dictionary is not None:
            self.cfs = dict(dictionary.cfs)
            self.term_lens = {term: len(word) for word, term in dictionary.token2id.items()}
            self._fit(dict(dictionary.dfs), dictionary.num_docs, dictionary.num_nnz)
        elif self.smartirs and self.smartirs[2] == "b":
            raise ValueError("smartirs normalization 'b' counts characters, so it needs dictionary=")
        elif corpus is not None:
            self.initialize(corpus)

    def __str__(self) -> str:
        return f"{type(self).__name__}<num_docs={self.num_docs}, num_nnz={self.num_nnz}>"

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({**vars(TfidfModel()), **state})  # gensim leaves some attributes unset

    def initialize(self, corpus: Any) -> None:
        """Count in how many documents each term occurs, replacing any earlier counts.

        Parameters
        ----------
        corpus : iterable of list of (int, float), or matrix
            The bags of words, or a matrix with a column for each document.
        """
        (terms, frequencies), documents = np.zeros((2, 0), np.int64), 0
        for batch in map(_without_stored_zeros, bags.batches(corpus)):
            found, counts = bags.sums_by_term(batch.indices)
            terms, frequencies = bags.sums_by_term(np.append(terms, found), np.append(frequencies, counts))
            documents += batch.shape[0]
        dfs = dict(zip(terms.tolist(), frequencies.astype(np.int64).tolist(), strict=True))
        self._fit(dfs, documents, int(frequencies.sum()))

    def _fit(self, dfs: dict[int, int], documents: int, entries: int) -> None:
        if not documents:
            raise ValueError("there are no documents to count: the corpus is empty, or the dictionary has num_docs=0")
        self.dfs, self.num_docs, self.num_nnz = dfs, documents, entries
        weigh = partial(smartirs_wglobal, global_scheme=self.smartirs[1]) if self.smartirs else self.wglobal
        self.idfs = precompute_idfs(weigh, dfs, documents)
        if self.pivot is None and self.smartirs and self.smartirs[2] == "u":
            self.pivot = sum(dfs.values()) / documents  # `entries` still counts the terms that were filtered out
        elif self.pivot is None and self.smartirs and self.smartirs[2] == "b":
            if not self.cfs or not self.term_lens:
                raise ValueError(
                    "smartirs normalization 'b' needs the dictionary's cfs, which save_as_text does not keep; "
                    "pass pivot=, or keep the dictionary with save()"
                )
            lengths = self.term_lens.items()
            self.pivot = sum(self.cfs.get(term, 0) * (length + 1) for term, length in lengths) / documents

    def _per_entry(self, values: dict[int, Any], batch: Any) -> np.ndarray:
        """Return the value for each entry's term; 0 for a term that the model has not seen."""
        if batch.nnz < len(values):
            return np.array([values.get(term, 0) for term in batch.indices.tolist()], float)
        if bags.are_scattered(highest := max(values, default=0), len(values)):
            terms, places = np.unique(batch.indices, return_inverse=True)
            return np.array([values.get(term, 0) for term in terms.tolist()], float)[places]
        table = np.zeros(highest + 2)
        table[list(values)] = list(values.values())
        return table.take(batch.indices, mode="clip")

    def __getitem__(self, bow: Any, eps: float = 1e-12) -> Any:
        """Weight one bag of words, or each bag of a corpus.

        Parameters
        ----------
        bow : list of (int, float), or a corpus
            One bag of words, an iterable of bags, or a matrix with a column for each document.
        eps : float, default 1e-12
            Weights no further than this from 0 are dropped.

        Returns
        -------
        list of (int, float), or TransformedCorpus
            The new bag, or a corpus that maps each document as it is read.
        """
        return self._apply(bow, eps=eps)

    def _norm(self) -> Any:
        """Return `normalize` as a SMART letter, unless it is a function of the user's."""
        if self.normalize in (True, unitvec):
            return "c"
        return "n" if self.normalize in (False, identity) else self.normalize

    def _transform_bag(self, bag: bags.Bag, **options: Any) -> bags.Bag:
        # A loop over documents is the usual idiom, so the default weighting spares each one a sparse matrix.
        is_default = self.normalize is True and self.wlocal is identity and self.smartirs is None
        if self.idfs and is_default and self.pivot is None:
            with suppress(KeyError, TypeError, ValueError):  # an unknown term, or a mistake to be named below
                weights = {term: float(count * self.idfs[term]) for term, count in sorted(bag)}
                length = math.hypot(*weights.values()) or 1
                if math.isfinite(length) and len(weights) == len(bag):
                    least = options.get("eps", 1e-12) * length
                    return [(int(term), weight / length) for term, weight in weights.items() if abs(weight) > least]
        return super()._transform_bag(bag, **options)

    def _transform(self, batch: Any, **options: Any) -> Any:
        if self.idfs is None:
            raise RuntimeError("this TfidfModel has seen no documents; call initialize(corpus)")
        counts = _without_stored_zeros(batch)
        if self.smartirs or self.wlocal is identity:
            local = _smart_local(counts, self.smartirs[0] if self.smartirs else "n")
        else:
            local = np.concatenate(
                [list(self.wlocal(row)) if len(row) else row for row in np.split(counts.data, counts.indptr[1:-1])]
            )
        idfs = self._per_entry(self.idfs, counts)
        weights = bags.with_data(counts, local * idfs)
        norm = self.smartirs[2] if self.smartirs else self._norm()
        if callable(norm) and self.pivot is None:
            return bags.widened(
                bags.from_pairs([norm(_without_zeros(bag)) for bag in bags.bags_of(weights)]), batch.shape[1]
            )
        if callable(norm):
            lengths = np.array([norm(_without_zeros(bag), return_norm=True)[1] for bag in bags.bags_of(weights)])
        elif norm == "u":
            lengths = bags.row_sums(counts, (idfs != 0).astype(float))
        elif norm == "b":
            lengths = bags.row_sums(counts, counts.data * (self._per_entry(self.term_lens or {}, counts) + 1))
        else:
            lengths = np.sqrt(bags.row_sums(weights, weights.data**2))
        if self.pivot is not None:
            lengths = (1 - self.slope) * self.pivot + self.slope * lengths
        if norm != "n" or self.pivot is not None:
            weights.data /= bags.for_entries(weights, np.where(lengths == 0, 1, lengths))
        weights.data[np.abs(weights.data) <= options.get("eps", 1e-12)] = 0
        weights.eliminate_zeros()
        return weights


def _without_zeros(bag: bags.Bag) -> bags.Bag:
    return [pair for pair in bag if pair[1]]


def _without_stored_zeros(batch: Any) -> Any:
    """Return `batch` without stored zeros, which are no occurrences."""
    if batch.data.all():
        return batch
    batch = batch.copy()
    batch.eliminate_zeros()
    return batch
