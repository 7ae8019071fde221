"""Which of the counted tokens become the vocabulary, and the tables that training makes of it."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from .._kernels.tables import alias_table
from .._kernels.tokens import TokenTable
from ..corpora.encoded import Counts, lookup_table
from ..utils import TrimRule, keep_vocab_item, prune_vocab
from . import sampling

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


class Memo:
    """Keeps the tables of the last `train` call, so that many small calls do not each pay for the vocabulary."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[Any, Any]] = {}

    def get[Value](self, name: str, inputs: Any, compute: Callable[[], Value]) -> Value:
        """`inputs` is what `compute` depends on. A shallow copy of it is kept."""
        if name not in self._kept or self._kept[name][0] != inputs:
            self._kept[name] = copy(inputs), compute()
        return self._kept[name][1]


def counts_of(wv: Any) -> np.ndarray:
    if len(wv.expandos.get("count", ())) != len(wv):
        raise RuntimeError("the keys in wv have no counts; build the vocabulary with build_vocab")
    return wv.expandos["count"]


type Sampling = tuple[float, str]  # a model's `sample` and `sample_rule`


class Vocabulary:
    """What a model knows of its words beside `wv`, which holds their keys, counts and vectors."""

    def __init__(self, raw: Mapping[Any, int] | None = None, sampled_with: Sampling | None = None) -> None:
        self.raw: Counts | Mapping[Any, int] | None = raw  # the count of every token seen
        self.sampled_with = sampled_with  # what the `sample_int` attributes were made with
        self.keeps_corpus = False  # even one that could be read again, as training comes next
        self.kept: tuple[Any, Any] | None = None  # the corpus that was counted, as given and as ids
        self.tags: tuple[list[Any], np.ndarray] | None = None  # each one counted, and the length of its document
        self.memo = Memo()

    def set_words(self, wv: Any, keys: list[Any], counts: np.ndarray, settings: Sampling) -> None:
        wv._set_keys(keys)
        wv.expandos, self.sampled_with = {"count": counts}, None
        self.thresholds(wv, settings)

    def add_words(self, wv: Any, raw: Counts, keys: list[Any], chances: np.ndarray, settings: Sampling) -> None:
        """Add `keys`, with their `chances` to survive subsampling, and the counts of all known words in `raw`."""
        old = len(wv)
        wv.expandos.update(sample_int=np.array(self.thresholds(wv, settings)), count=np.array(counts_of(wv)))
        wv._append_keys([key for key in keys if key not in wv.key_to_index])
        rows = np.array([wv.key_to_index.get(key, -1) for key in raw.keys_at(np.arange(len(raw.counts)))], np.intp)
        counts = wv.expandos["count"] = wv.expandos["count"].astype(np.promote_types(raw.counts.dtype, np.int64))
        counts[rows[rows >= 0]] += raw.counts[rows >= 0]
        wv.expandos["sample_int"][[wv.key_to_index[key] for key in keys]] = sampling.as_thresholds(chances)
        for name in wv._row_arrays():
            if name.endswith("lockf") and len(getattr(wv, name, ())) == old > 1:
                setattr(wv, name, np.append(getattr(wv, name), np.ones(len(wv) - old, np.float32)))

    def thresholds(self, wv: Any, settings: Sampling) -> np.ndarray:
        """Each word's chance to survive subsampling, out of 2**32 - 1."""
        counts = counts_of(wv)
        if self.sampled_with != settings or "sample_int" not in wv.expandos:
            wv.expandos["sample_int"] = sampling.as_thresholds(sampling.keep_chances(counts, *settings))
            self.sampled_with = settings
        thresholds = np.asarray(wv.expandos["sample_int"], np.uint32)
        if thresholds.shape != counts.shape or not (counts >= 0).all():
            raise ValueError("the count or sample_int attributes of wv do not fit its keys")
        return np.where(counts > 0, thresholds, np.uint32(sampling.ALWAYS))

    def noise(self, wv: Any, exponent: float) -> tuple[np.ndarray, np.ndarray]:
        """Each word's chance to be drawn as a negative, and the alias table that draws them."""
        inputs = counts_of(wv).tobytes(), exponent
        chances = self.memo.get("noise", inputs, lambda: sampling.noise_weights(counts_of(wv), exponent))
        return chances, self.memo.get("aliases", inputs, lambda: alias_table(chances))

    def table(self, wv: Any) -> TokenTable:
        return self.memo.get("keys", wv.index_to_key, lambda: lookup_table(wv.index_to_key))
