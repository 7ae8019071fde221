"""Starts untouched weights from the corpus, with vectors that already know each word's neighbours.

From zeros, as in the C tool, the first steps go to growing the weights out of noise. Here each word gets a random
vector, which is replaced a few times by the mean of its neighbours'. That is a power iteration on the co-occurrence
matrix, without the matrix. The result depends on the seed, but not on the number of threads.
"""

import math

import numpy as np

from .._kernels import fastest_module
from .._support.threads import run_all, slices
from ..corpora.encoded import SENTENCE_END
from . import tuning
from .plan import Plan
from .sampling import ALWAYS, as_thresholds
from .weights import random_rows


def start_from_corpus(plan: Plan, ids: np.ndarray, summed_alpha: float, seed: int, threads: int) -> None:
    """Add the start to `plan`'s matrices. `ids` begin the corpus.

    `summed_alpha` is the first plus the last learning rate, times the words of all epochs.
    """
    strength = _strength(plan, ids, summed_alpha)
    if plan.padding_word is not None or strength < tuning.LEAST_START:
        return
    length = strength * math.sqrt(min(plan.hidden_size / 100, 1))
    vectors, matrices = neighbour_vectors(plan, ids, seed, threads), plan.matrices

    def add(name: str, starts: np.ndarray, rows: np.ndarray, scales: np.ndarray) -> None:
        arrays = starts, rows.astype(np.int32), (scales * length).astype(np.float32), vectors, matrices[name]
        run_all(lambda part: fastest_module().add_to_owned_rows(*arrays, part, threads), range(threads), threads)

    own = np.arange(len(vectors) + 1)
    if "outputs" in matrices:
        add("outputs", own, own[:-1], np.full(len(vectors), tuning.START_OUTPUT_LENGTH))
    if plan.path_starts is not None and plan.path_steps is not None:
        # A node tells the mean word of one branch from that of the other.
        scales = _shares_of_means(plan.kept_shares(), plan.path_starts, plan.path_steps) * (1 - plan.path_steps % 2 * 2)
        add("nodes", plan.path_starts, plan.path_steps >> 1, scales * tuning.START_NODE_LENGTH)
    if plan.predicts_words:
        locks = np.ones(len(vectors)) if plan.locks is None else plan.locks
        add("inputs", own, own[:-1], locks * tuning.START_INPUT_LENGTH)
    if plan.ngram_starts is not None and plan.ngram_rows is not None and "ngrams" in matrices:
        scales = _shares_of_means(np.sqrt(plan.counts), plan.ngram_starts, plan.ngram_rows)
        scales *= 1 if plan.ngram_locks is None else plan.ngram_locks[plan.ngram_rows]
        add("ngrams", plan.ngram_starts, plan.ngram_rows, scales * tuning.START_INPUT_LENGTH)


def _strength(plan: Plan, ids: np.ndarray, summed_alpha: float) -> float:
    """The factor on the starting rows: the less, the more that the median word will be trained."""
    training, some = float(np.median(plan.kept_shares())) * summed_alpha, ids[: 1 << 20]
    context = min(plan.context_weight, len(some) / max(int(np.count_nonzero(some == SENTENCE_END)), 1))
    # A word takes a step for each word of its context, but the steps of one wide window mostly repeat each other.
    width = max(context / tuning.DEFAULT_CONTEXT, 1) if plan.predicts_words else 1
    return math.exp(-training * math.sqrt(width) / tuning.START_DECAY)


def _shares_of_means(weights: np.ndarray, starts: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Word i is in `groups[starts[i]:starts[i + 1]]`. Returns its share of the weighted mean of each."""
    entries = np.repeat(weights, np.diff(starts))
    return entries / np.maximum(np.bincount(groups, entries)[groups], 1e-300)


def _sample_rates(counts: np.ndarray, length: int) -> np.ndarray:
    """The share of each word's occurrences to look at. It falls as the root of the count, so rare words keep all."""
    expected = np.maximum(counts * (length / max(counts.sum(), 1)), 1e-9)
    wanted, roots = max(tuning.START_SHARE * length, tuning.START_SAMPLE), np.sqrt(expected)
    scale = wanted / roots.sum()
    for _ in range(4):  # hand on what the rare words cannot use
        scale *= wanted / np.minimum(scale * roots, expected).sum()
    return np.minimum(scale / roots, 1)


def neighbour_vectors(plan: Plan, ids: np.ndarray, seed: int, threads: int) -> np.ndarray:
    """A vector of length 1 for each word, near those of words with like neighbours. Zero for a word that has none."""
    loops, words = fastest_module(), len(plan.counts)
    rates = np.minimum(as_thresholds(_sample_rates(plan.counts, len(ids))), plan.keep_below)  # no more than an epoch
    runs = slices(len(ids), 1 << 18)
    chosen = np.concatenate(
        run_all(lambda run: loops.sample_positions(ids, run.start, run.stop, rates, seed), runs, threads)
    )
    vectors, sums = random_rows(words, plan.hidden_size, seed, 1), np.zeros((words, plan.hidden_size), np.float32)
    window, shares = (plan.window, tuning.START_NEIGHBOURS), plan.kept_shares()
    totals, mean = np.zeros(words, np.float32), np.zeros(plan.hidden_size, np.float32)
    kept = (plan.keep_below / ALWAYS).astype(np.float32)
    weights = kept / np.sqrt(np.maximum(plan.counts, 1), dtype=np.float32)  # or the commonest words' noise would rule

    def add_part(part: int) -> None:
        loops.add_neighbours(ids, chosen, *window, vectors, weights, sums, totals, part, threads)

    def part_of_mean(rows: slice) -> np.ndarray:
        return np.einsum("i,ij->j", (shares[rows] / np.maximum(totals[rows], 1e-20)).astype(np.float32), sums[rows])

    def finish(rows: slice) -> None:
        loops.centre_and_normalise(sums[rows], totals[rows], mean, vectors[rows])

    for _ in range(tuning.START_PASSES):
        totals[:] = 0
        run_all(add_part, range(threads), threads)
        mean[:] = sum(run_all(part_of_mean, slices(words, 8192), threads)) / max(shares[totals > 0].sum(), 1e-20)
        run_all(finish, slices(words, 8192), threads)
        weights = kept
    return vectors
