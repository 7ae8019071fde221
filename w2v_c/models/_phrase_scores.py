"""How strongly two words belong together. The scorers take numbers, or arrays of them."""

from typing import Any

import numpy as np

SCORER_ARGUMENTS = ("worda_count", "wordb_count", "bigram_count", "len_vocab", "min_count", "corpus_word_count")


def original_scorer(
    worda_count: Any, wordb_count: Any, bigram_count: Any, len_vocab: int, min_count: float, corpus_word_count: int
) -> Any:
    """Score a pair as Mikolov et al. (2013) do, scaled by the size of the vocabulary.

    Parameters
    ----------
    worda_count, wordb_count : int or numpy.ndarray
        How often the first and the last word occur.
    bigram_count : int or numpy.ndarray
        How often they occur together.
    len_vocab : int
        The number of distinct words and pairs.
    min_count : float
        The model's `min_count`.
    corpus_word_count : int
        The number of tokens in the corpus.

    Returns
    -------
    float or numpy.ndarray
        ``(bigram_count - min_count) / (worda_count * wordb_count) * len_vocab``.
    """
    product = np.multiply(worda_count, wordb_count, dtype=float)
    with np.errstate(all="ignore"):
        return np.where(product > 0, (bigram_count - min_count) / product * len_vocab, -np.inf)[()]


def word2phrase_scorer(
    worda_count: Any, wordb_count: Any, bigram_count: Any, len_vocab: int, min_count: float, corpus_word_count: int
) -> Any:
    """Score a pair as the C tool word2phrase does, scaled by the size of the corpus.

    Parameters
    ----------
    worda_count, wordb_count : int or numpy.ndarray
        How often the first and the last word occur.
    bigram_count : int or numpy.ndarray
        How often they occur together.
    len_vocab : int
        The number of distinct words and pairs.
    min_count : float
        The model's `min_count`.
    corpus_word_count : int
        The number of tokens in the corpus.

    Returns
    -------
    float or numpy.ndarray
        ``(bigram_count - min_count) / (worda_count * wordb_count) * corpus_word_count``.
    """
    return original_scorer(worda_count, wordb_count, bigram_count, corpus_word_count, min_count, corpus_word_count)


def npmi_scorer(
    worda_count: Any, wordb_count: Any, bigram_count: Any, len_vocab: int, min_count: float, corpus_word_count: int
) -> Any:
    """Score a pair by its normalised pointwise mutual information (Bouma 2009).

    Parameters
    ----------
    worda_count, wordb_count : int or numpy.ndarray
        How often the first and the last word occur.
    bigram_count : int or numpy.ndarray
        How often they occur together.
    len_vocab : int
        The number of distinct words and pairs.
    min_count : float
        The model's `min_count`.
    corpus_word_count : int
        The number of tokens in the corpus.

    Returns
    -------
    float or numpy.ndarray
        From -1 to 1, or minus infinity for a pair rarer than `min_count`.
    """
    with np.errstate(all="ignore"):
        first, last, pair = (np.divide(n, corpus_word_count) for n in (worda_count, wordb_count, bigram_count))
        score = np.log(pair / (first * last)) / -np.log(pair)
    # Counts from a `vocab` can add up pairs that are spelt alike, which may take the score past 1.
    return np.where((bigram_count >= min_count) & np.isfinite(score), np.minimum(score, 1), -np.inf)[()]


SCORERS = {"default": original_scorer, "npmi": npmi_scorer, "word2phrase": word2phrase_scorer}
