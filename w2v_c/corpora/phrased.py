"""Applies a fixed set of phrases to sentences and to whole corpora, on ids."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from .._kernels.phrases import find_phrases, join_ids, join_lists
from .._kernels.tokens import TokenTable
from .._support.threads import Pool
from .encoded import SENTENCE_END, encode_pieces, lookup_table
from .sources import Source, in_batches

type Rules = Mapping[tuple[str, ...], float]  # the tokens of each phrase, and its score


class PhraseFinder:
    """Finds the phrases of `rules` by walking a trie of word ids."""

    def __init__(self, rules: Rules, connectors: Iterable[str], delimiter: str) -> None:
        self.rules = rules
        words = dict.fromkeys(connectors)
        connector_count = len(words)
        words.update(dict.fromkeys(tokens[0] for tokens in rules))
        opener_count = len(words)
        words.update(dict.fromkeys(tokens[-1] for tokens in rules))
        self.words = list(words)
        self._table, self._sizes = lookup_table(self.words), (connector_count, opener_count, len(words))
        ids = {word: number for number, word in enumerate(words)}
        edges: dict[int, int] = {}
        ends = {}
        for tokens in rules:
            state = ids[tokens[0]]
            for token in tokens[1:]:
                state = len(words) + edges.setdefault(state * len(words) + ids[token], len(edges))
            ends[state - len(words)] = tokens
        self._edges = lookup_table(list(edges))
        self.tokens = [ends.get(edge, ()) for edge in range(len(edges))]
        self.names = [delimiter.join(tokens) for tokens in self.tokens]

    def find(self, ids: np.ndarray) -> np.ndarray:
        """Return rows of (start, stop, index into `names`), for ids that number `words` first."""
        return find_phrases(ids, self._edges, *self._sizes)

    def find_in(self, sentences: list[list[Any]]) -> np.ndarray:
        """Return `find`'s rows for lists of tokens."""
        return self.find(self._table.encode_lists(sentences))

    def join(self, sentences: list[list[Any]]) -> list[list[Any]]:
        """Return new lists in which each phrase is one token."""
        return join_lists(sentences, self.find_in(sentences), self.names)


class PhrasedSource(Source):
    """Another source with its phrases joined, before any token becomes a Python object."""

    encodes_without_gil = False  # its pieces refer to a table that is still growing

    def __init__(self, source: Source, finder: PhraseFinder) -> None:
        self.source, self.finder = source, finder
        self.changes, self.one_shot = source.changes, source.one_shot

    def pieces(self) -> Iterator[tuple[TokenTable, np.ndarray]]:
        """Yield the joined ids of whole sentences, with the table that they belong to."""
        table = TokenTable()
        table.encode_lists([self.finder.words])
        phrase_ids = table.encode_lists([self.finder.names])
        unfinished: list[np.ndarray] = []
        for _, ids in encode_pieces(self.source, Pool(lambda: table), 1):
            ends = np.flatnonzero(ids == SENTENCE_END)
            if len(ends):
                whole = np.concatenate([*unfinished, ids[: ends[-1] + 1]])
                yield table, join_ids(whole, self.finder.find(whole), phrase_ids)
                unfinished, ids = [], ids[ends[-1] + 1 :]
            unfinished.append(ids)

    def encode(self, table: TokenTable, piece: tuple[TokenTable, np.ndarray]) -> np.ndarray:
        """Return the ids that `table` gives to one piece."""
        return table.encode_ids(*piece)

    def sentences(self) -> Iterator[list[Any]]:
        """Yield each sentence with its phrases joined."""
        for batch in in_batches(self.source.sentences()):
            yield from self.finder.join(batch)
