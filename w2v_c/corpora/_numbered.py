"""A corpus that holds its tokens as numbers into a list of keys."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from .._kernels.tokens import TokenTable
from .encoded import SENTENCE_END, lookup_table
from .sources import Source

PIECE = 1 << 16  # tokens


class NumberedSource(Source):
    """A source that training reads without making a Python object of any token."""

    def __init__(self, keys: list[Any]) -> None:
        self._keys, self._table = keys, lookup_table(keys)
        # A table numbers tuples, dates and the like in its own way, so those cannot pass between tables as ids.
        self.encodes_without_gil = not self._table.objects

    def _numbers(self, piece: Any) -> np.ndarray:
        """Return the key numbers of a piece's sentences, each followed by SENTENCE_END."""
        raise NotImplementedError

    def _lists(self, piece: Any) -> list[list[Any]]:
        numbers = self._numbers(piece)
        tokens = list(map(self._keys.__getitem__, numbers.tolist()))
        ends = np.flatnonzero(numbers == SENTENCE_END).tolist()
        return [tokens[before + 1 : end] for before, end in pairwise([-1, *ends])]

    def encode(self, table: TokenTable, piece: Any) -> np.ndarray:
        """Return the ids that `table` gives to one piece. Training calls this, on several threads.

        Parameters
        ----------
        table : TokenTable
            Numbers and counts the tokens.
        piece : object
            One of `pieces`.
        """
        if self.encodes_without_gil:
            return table.encode_ids(self._table, self._numbers(piece))
        return table.encode_lists(self._lists(piece))

    def sentences(self) -> Iterator[list[Any]]:
        """Yield the corpus as lists of keys."""
        for piece in self.pieces():
            yield from self._lists(piece)

    def __iter__(self) -> Iterator[list[Any]]:
        return self.sentences()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_table"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _table=lookup_table(state["_keys"]))
