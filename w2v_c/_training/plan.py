"""Everything that a training kernel reads, as plain arrays and numbers."""

from dataclasses import dataclass, field

import numpy as np

from .._kernels import kernel_class
from .._kernels.kernel import Kernel
from .sampling import ALWAYS

CHUNK_LENGTH = 8192
HOT_TOUCHES = 4  # in one chunk; from here on a row is worth a private copy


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
    hot_rows: dict[str, int] = field(default_factory=dict)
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

    def find_noise_weight(self, counts: np.ndarray, epochs: int) -> float:
        """How many drawn negatives one word of a tiled kernel's pool may stand for. Less is slower, and quieter."""
        if not self.skip_gram:
            return 0.625
        most = 2.5 if epochs > 2 else 1.5  # a short run has no time to average the noise away
        return 1.25 if self._crowding(counts) > 0.002 else min(max(self._context() * self.negative / 12, 1.25), most)

    def would_overshoot(self, counts: np.ndarray, alpha: float) -> bool:
        """Whether so few words make up the corpus that only pair-by-pair steps stay stable."""
        return self.skip_gram and alpha * min(self._context(), 24) * (self.negative + 1) * self._crowding(counts) > 0.25

    def _context(self) -> int:
        return self.window + 1 if self.shrink_windows else 2 * self.window

    def _crowding(self, counts: np.ndarray) -> float:
        """The chance that two kept words are the same. Steps are summed within a block, and overshoot on those."""
        shares = self.shares(counts)
        return float((shares**2).sum() / max(shares.sum() ** 2, 1e-300))

    def find_hot_rows(self, counts: np.ndarray, noise: np.ndarray | None) -> dict[str, int]:
        """How many leading rows of each matrix threads would fight over."""
        uses = self.shares(counts) * self.chunk_length
        touches = {"inputs": uses}
        if noise is not None:
            touches["outputs"] = uses + noise * uses.sum() * self.negative / 4
        if self.path_starts is not None and self.path_steps is not None:
            touches["nodes"] = np.bincount(self.path_steps >> 1, np.repeat(uses, np.diff(self.path_starts)))
        return {name: _worthwhile_prefix(each) for name, each in touches.items()}


def _worthwhile_prefix(touches: np.ndarray) -> int:
    gains = np.minimum(touches, 4 * HOT_TOUCHES) - HOT_TOUCHES
    return int(np.argmax(np.concatenate([[0], np.cumsum(gains)])))
