"""Everything that a training kernel reads, as plain arrays and numbers."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .._kernels import kernel_class
from .._kernels.kernel import Kernel
from . import tuning
from .sampling import ALWAYS


@dataclass
class Plan:
    """`matrices` holds `inputs`, and any of `outputs`, `nodes`, `ngrams` and `tags`. They are trained in place."""

    kernel: str
    matrices: dict[str, np.ndarray]
    keep_below: np.ndarray  # a word survives subsampling if a random uint32 is at most this
    counts: np.ndarray
    skip_gram: bool = True
    window: int = 5
    cbow_mean: bool = True
    shrink_windows: bool = True
    locks: np.ndarray | None = None

    # The objective: negatives, the tree, or the exact softmax.
    negative: int = 0
    exclude_input: bool = False
    noise: np.ndarray | None = None  # each word's chance to be drawn, and the alias table for those
    aliases: np.ndarray | None = None
    path_starts: np.ndarray | None = None
    path_steps: np.ndarray | None = None
    softmax: bool = False

    # Subwords: word i has the rows ngram_rows[ngram_starts[i]:ngram_starts[i + 1]].
    ngram_starts: np.ndarray | None = None
    ngram_rows: np.ndarray | None = None
    ngram_locks: np.ndarray | None = None

    # Documents: likewise the tags of sentence i. They predict its words in skip-gram, and join the context in CBOW.
    tag_starts: np.ndarray | None = None
    tag_rows: np.ndarray | None = None
    tag_locks: np.ndarray | None = None
    predicts_words: bool = True  # from other words, and not from tags alone
    padding_word: int | None = None  # if given, a context is concatenated, with this word past the sentence's ends

    # A backend sets these. For each matrix, `hot_rows` are how many leading rows a thread keeps to itself and
    # merges after every chunk, and how many after every `merge_every` chunks.
    hot_rows: dict[str, tuple[int, int]] = field(default_factory=dict)
    merge_every: int = 1
    replica: bool = False
    merge_overshoot: float = 1  # of replicas
    chunk_length: int = tuning.CHUNK_LENGTH
    stop: np.ndarray = field(default_factory=lambda: np.zeros(1, np.int32))

    def new_kernel(self) -> Kernel:
        return kernel_class("softmax" if self.softmax else self.kernel)(self)

    def abort(self) -> None:
        self.stop[0] = 1

    def kept_shares(self) -> np.ndarray:
        """The part of the corpus that is a kept occurrence of each word."""
        return self.counts * (self.keep_below / ALWAYS) / max(self.counts.sum(), 1)

    @property
    def hidden_size(self) -> int:
        return max(matrix.shape[1] for matrix in self.matrices.values())

    @property
    def context_weight(self) -> int:
        """The mean number of context words, away from a sentence's ends."""
        return self.window + 1 if self.shrink_windows else 2 * self.window

    @property
    def limits(self) -> tuple[float, float, float, float, float, int]:
        """The tiled kernel's bounds, as `tuning` describes them. The first is in predictions, not decisions."""
        decisions = self.negative + 1 if self.negative else 0
        if "nodes" in self.matrices and not (self.skip_gram and self.negative):  # skip-gram takes them in turn
            decisions += tuning.TREE_DECISIONS
        narrowness = min(tuning.DEFAULT_CONTEXT / self.context_weight, 1) ** 0.5
        least, noise_limit = tuning.LEAST_CBOW_NOISE_WEIGHT, tuning.CBOW_NOISE_WEIGHT * tuning.DEFAULT_ALPHA
        weight, reuse = max(tuning.CBOW_NOISE_WEIGHT * narrowness, least), 1
        if self.skip_gram:
            least, noise_limit = 1, tuning.SKIP_GRAM_NOISE_WEIGHT * tuning.DEFAULT_ALPHA
            full_pool = min(self.context_weight, tuning.DEFAULT_CONTEXT) * self.negative / tuning.SKIP_GRAM_POOL
            weight = min(max(full_pool, least), tuning.SKIP_GRAM_NOISE_WEIGHT)
            reuse = int(tuning.NOISE_REUSE * weight / tuning.SKIP_GRAM_NOISE_WEIGHT)
        return tuning.STEP_LIMIT / decisions, tuning.NODE_LIMIT, noise_limit, least, weight, reuse

    @property
    def subword_span(self) -> int:
        """How many words are trained on one composition of their vectors."""
        longest = tuning.SUBWORD_SPAN
        if not self.skip_gram or "nodes" in self.matrices:  # a span then composes its context too
            longest += 4 * self.window
        return max(int(1 / max(self._shared_ngrams, 1 / longest)), 1)

    @cached_property
    def _shared_ngrams(self) -> float:
        """The expected share of a word's rows that another word, drawn at random, has too."""
        if self.ngram_starts is None or self.ngram_rows is None:
            return 0
        shares, sizes = self.kept_shares(), np.diff(self.ngram_starts)
        shares /= max(shares.sum(), 1e-300)
        uses = np.bincount(self.ngram_rows, np.repeat(shares, sizes))
        return float(((uses**2).sum() - (shares**2 * sizes).sum()) / max((shares * (sizes + 1)).sum(), 1))
