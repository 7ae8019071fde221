"""What a trained model can say with its output weights: likely words, and the likelihood of sentences."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._kernels.scoring import ScoringKernel
from .._kernels.tokens import TokenTable
from .._support.threads import ordered_map
from ..corpora.sources import in_batches
from .plan import Plan


def word_chances(hidden: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """The softmax over the vocabulary."""
    scores = outputs @ hidden
    chances = np.exp(scores - scores.max())
    return chances / chances.sum()


def log_likelihoods(plan: Plan, table: TokenTable, sentences: Iterable[list[Any]], workers: int) -> np.ndarray:
    """Each sentence's log probability under the plan's tree."""
    batches = map(table.encode_lists, in_batches(sentences))
    scores = ordered_map(lambda ids: ScoringKernel(plan).log_likelihoods(ids), batches, workers)
    return np.concatenate([np.zeros(0, np.float32), *scores])
