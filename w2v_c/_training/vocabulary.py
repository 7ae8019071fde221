"""Which of the counted tokens become the vocabulary, and in what order."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..corpora.encoded import Counts
from ..utils import TrimRule, keep_vocab_item, prune_vocab

logger = logging.getLogger(__name__)


class Selection(NamedTuple):
    keys: list[Any]
    counts: np.ndarray
    min_count: int  # as raised by `max_size`


def select(raw: Counts, min_count: int, max_size: int | None, rule: TrimRule | None, by_count: bool) -> Selection:
    """The tokens to keep: in order of appearance, or `by_count` with the later of two equals first."""
    if max_size is not None and max_size < len(raw.counts):
        min_count = max(min_count, int(-np.partition(-raw.counts.astype(np.int64), max_size)[max_size]) + 1)
    if rule is None:
        kept = np.flatnonzero(raw.counts >= min_count)
    else:
        tokens = raw.as_dict().items()
        kept = np.flatnonzero([keep_vocab_item(key, count, min_count, rule) for key, count in tokens])
    if by_count:
        kept = kept[np.argsort(raw.counts[kept], kind="stable")[::-1]]
    counts = raw.counts[kept]
    return Selection(raw.keys_at(kept), counts if counts.dtype.kind == "f" else counts.astype(np.int64), min_count)


def why_empty(raw: Counts, selection: Selection, min_count: int) -> str:
    if not len(raw.counts):
        return "the corpus is empty: it has no tokens"
    highest = raw.counts.max()
    if highest < min_count:
        return f"no word reaches min_count={min_count}: the highest count is {highest}; lower min_count"
    if highest < selection.min_count:
        return f"max_final_vocab leaves no word: too many share the highest count, {highest}"
    return "trim_rule discarded every word"


class PruningCounter:
    """Counts sentences in bounded memory, dropping the rarest words whenever there are too many."""

    def __init__(self, max_size: int, rule: TrimRule | None) -> None:
        self.max_size, self.rule = max_size, rule
        self.frequencies: Counter[Any] = Counter()
        self.sentence_count = self.word_count = 0

    def watch(self, sentences: Iterable[list[Any]]) -> Iterator[list[Any]]:
        floor = 1
        for sentence in sentences:
            self.frequencies.update(sentence)
            self.sentence_count += 1
            self.word_count += len(sentence)
            if len(self.frequencies) > self.max_size:
                dropped = prune_vocab(self.frequencies, floor, self.rule)
                logger.info("max_vocab_size: dropped %d occurrences of words seen under %d times", dropped, floor)
                floor += 1
            yield sentence
