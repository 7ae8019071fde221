"""The chances behind subsampling and negative sampling."""

import math

import numpy as np

ALWAYS = 2**32 - 1
SAMPLE_RULES = ("word2vec", "paper")


def keep_chances(counts: np.ndarray, sample: float, rule: str = "word2vec") -> np.ndarray:
    """Each word's chance to survive subsampling.

    With r = sample / frequency, word2vec.c keeps sqrt(r) + r and its paper sqrt(r). A `sample` of 1
    or more is taken as gensim takes it: as a count.
    """
    if not sample:
        return np.ones(len(counts))
    threshold = sample * counts.sum() if sample < 1 else int(sample * (3 + math.sqrt(5)) / 2)
    ratio = np.divide(threshold, counts, out=np.ones(len(counts)), where=counts > 0)
    return np.minimum(np.sqrt(ratio) + (ratio if rule == "word2vec" else 0), 1)


def as_thresholds(chances: np.ndarray) -> np.ndarray:
    return (chances * ALWAYS).astype(np.uint32)


def noise_weights(counts: np.ndarray, exponent: float) -> np.ndarray:
    """Each word's chance to be drawn as a negative. A word that was never seen is never drawn."""
    seen = counts > 0
    if not seen.any():
        raise ValueError("every word's count is 0, so there are no negatives to draw")
    logs = exponent * np.log(counts[seen].astype(np.float64))
    weights = np.zeros(len(counts))
    weights[seen] = np.exp(logs - logs.max())
    return weights / weights.sum()
