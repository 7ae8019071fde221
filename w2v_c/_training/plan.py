"""Everything that a training kernel reads, as plain arrays and numbers."""

from dataclasses import dataclass, field

import numpy as np

from .._kernels import kernel_class
from .._kernels.kernel import Kernel
from .sampling import ALWAYS

CHUNK_LENGTH = 8192
MOST_STALE = 16  # chunks that all threads together may train between merges; fewer where steps are large
HOT_TOUCHES = 4  # between two merges; from here on a row is worth a private copy


@dataclass
class Plan:
    """`matrices` holds `inputs`, and any of `outputs`, `nodes` and `ngrams`. They are trained in place."""

    kernel: str
    matrices: dict[str, np.ndarray]
    keep_below: np.ndarray
    skip_gram: bool = True
    window: int = 5
    negative: int = 0
    cbow_mean: bool = True
    shrink_windows: bool = True
    spare_input: bool = False
    softmax: bool = False
    noise_weight: float = 2.5
    aliases: np.ndarray | None = None
    path_starts: np.ndarray | None = None
    path_steps: np.ndarray | None = None
    locks: np.ndarray | None = None
    ngram_starts: np.ndarray | None = None
    ngram_rows: np.ndarray | None = None
    ngram_locks: np.ndarray | None = None
    # For each matrix, how many rows a thread merges after every chunk, and how many after `merge_every`.
    hot_rows: dict[str, tuple[int, int]] = field(default_factory=dict)
    merge_every: int = 1
    replica: bool = False
    chunk_length: int = CHUNK_LENGTH
    stop: np.ndarray = field(default_factory=lambda: np.zeros(1, np.int32))

    def new_kernel(self) -> Kernel:
        return kernel_class("softmax" if self.softmax else self.kernel)(self)

    def abort(self) -> None:
        self.stop[0] = 1

    def shares(self, counts: np.ndarray) -> np.ndarray:
        """The part of the corpus that is a kept occurrence of each word."""
        return counts * (self.keep_below / ALWAYS) / max(counts.sum(), 1)

    def find_noise_weight(self, crowding: float, epochs: int, words: int) -> float:
        """How many drawn negatives one word of a tiled kernel's pool may stand for. Less is slower, and quieter."""
        is_short = epochs <= 2 and words * epochs < 6e7  # then there is no time to average the noise away
        if not self.skip_gram:
            has_short_rows = self.matrices["inputs"].shape[1] < 64  # they feel it most, and cost least
            return 5 / 16 if is_short and has_short_rows else 5 / 7
        if crowding > 0.002:
            return 1.25
        return 1.875 if is_short else min(max(self._context() * self.negative / 10, 1.875), 3)

    def would_overshoot(self, crowding: float, alpha: float) -> bool:
        """Whether so few words make up the corpus that only pair-by-pair steps stay stable."""
        return alpha * min(self._context(), 24) * (self.negative + 1) * crowding > 0.25

    def _context(self) -> int:
        return self.window + 1 if self.shrink_windows else 2 * self.window

    def crowding(self, counts: np.ndarray) -> float:
        """The chance that two kept words are the same. Steps are summed within a block, and overshoot on those."""
        shares = self.shares(counts)
        return float((shares**2).sum() / max(shares.sum() ** 2, 1e-300))

    def share_between(
        self, threads: int, alpha: float, words: int, counts: np.ndarray, noise: np.ndarray | None
    ) -> None:
        """Give each thread its own copies of the leading rows of each matrix, which threads would fight over."""
        step = alpha / 0.025 * (self._context() / 6 if self.skip_gram else 1)  # against the defaults'
        stale = min(MOST_STALE / max(step, 1), words / 64 / self.chunk_length)
        self.merge_every = max(round(stale / threads), 1)
        uses = self.shares(counts) * self.chunk_length
        touches = {"inputs": uses}
        if noise is not None:
            touches["outputs"] = uses + noise * uses.sum() * self.negative / 4
        if self.path_starts is not None and self.path_steps is not None:
            touches["nodes"] = np.bincount(self.path_steps >> 1, np.repeat(uses, np.diff(self.path_starts)))
        for name, each in touches.items():
            # An input row settles along the outputs' shared offset in one step, so changes made apart would overshoot.
            wait = 1 if name == "inputs" else self.merge_every
            self.hot_rows[name] = _worthwhile_prefix(each), _worthwhile_prefix(each * wait)


def _worthwhile_prefix(touches: np.ndarray) -> int:
    gains = np.minimum(touches, 4 * HOT_TOUCHES) - HOT_TOUCHES
    return int(np.argmax(np.concatenate([[0], np.cumsum(gains)])))
