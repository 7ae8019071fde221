"""Counts the terms of many documents at once, on the ids of a compiled table."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import scipy

from .._kernels.bags import count_ids
from .._kernels.tokens import TokenTable
from .sources import in_batches

BATCH = 10_000  # documents; a Dictionary is pruned between batches


def count_batches(sentences: Iterator[list[Any]], table: TokenTable) -> Iterator[Any]:
    """Yield CSR counts over the ids of `table`, for each `BATCH` documents."""
    while pieces := [table.encode_lists(piece) for piece in in_batches(islice(sentences, BATCH))]:
        arrays = count_ids(np.concatenate(pieces), len(table))
        yield scipy.sparse.csr_matrix(arrays, shape=(len(arrays[2]) - 1, len(table)))


class TermCounts:
    """The counts of some documents, on the ids of a table of their own."""

    def __init__(self) -> None:
        self.table, self.documents = TokenTable(), 0
        self.frequencies, self.first_documents = np.zeros((2, 0), np.int64)

    def add(self, batch: Any) -> None:
        """Count one of `count_batches`."""
        known = len(self.frequencies)
        self.frequencies = np.pad(self.frequencies, (0, batch.shape[1] - known))
        self.frequencies += np.bincount(batch.indices, minlength=batch.shape[1])
        # Ids are given in order of appearance, so each new one is a new maximum.
        firsts = np.searchsorted(np.maximum.accumulate(batch.indices), np.arange(known, batch.shape[1]))
        rows = np.searchsorted(batch.indptr, firsts, side="right") + self.documents
        self.first_documents = np.concatenate([self.first_documents, rows])
        self.documents += batch.shape[0]

    def entries(self) -> Iterator[tuple[int, Any, int, int]]:
        """Yield each token's first document, the token, its occurrences, and the documents that hold it."""
        tokens = self.table.keys(np.arange(len(self.table)))
        columns = self.first_documents.tolist(), tokens, self.table.counts().tolist(), self.frequencies.tolist()
        return zip(*columns, strict=True)
