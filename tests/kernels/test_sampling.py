import heapq

import numpy as np
import pytest

from w2v_c import Word2Vec
from w2v_c._kernels.rows import merge_rows
from w2v_c._training.tree import Paths

COUNTS = {f"w{rank}": 100_000 // rank for rank in range(1, 51)}
FREQUENCIES = np.array(list(COUNTS.values())) / sum(COUNTS.values())


def kernel_for(**settings):
    model = Word2Vec(vector_size=4, kernel="blas", **settings)
    model.build_vocab_from_freq(COUNTS)
    plan = model._plan()
    plan.chunk_length = 1 << 20
    return plan.new_kernel()


@pytest.mark.parametrize("exponent", [0.75, 0, -0.5, 1])
def test_negatives_follow_the_unigram_power(exponent):
    noise = kernel_for(ns_exponent=exponent).draws(np.zeros(1, np.int32), 0, 1, 3, 0, 200_000)[4]
    np.testing.assert_allclose(
        np.bincount(noise) / len(noise), FREQUENCIES**exponent / (FREQUENCIES**exponent).sum(), rtol=0.03
    )


@pytest.mark.parametrize("rule", ["word2vec", "paper"])
def test_subsampling_keeps_each_word_at_its_rate(rule):
    ids = np.tile(np.arange(50, dtype=np.int32), 20_000)
    kept = kernel_for(sample=0.01, sample_rule=rule).draws(ids, 0, len(ids), 3, 0, 0)[0]
    ratio = 0.01 / FREQUENCIES
    expected = (np.sqrt(1 / ratio) + 1) * ratio if rule == "word2vec" else np.sqrt(ratio)
    np.testing.assert_allclose(np.bincount(kept) / 20_000, expected.clip(max=1), atol=0.012)


def test_window_sizes_are_uniform():
    words, first, last, _, _ = kernel_for(sample=0).draws(np.zeros(50_000, np.int32), 0, 50_000, 3, 0, 0)
    reach = (last - np.arange(len(words)))[5:-5]
    np.testing.assert_array_equal((np.arange(len(words)) - first)[5:-5], reach)
    np.testing.assert_allclose(np.bincount(reach) / len(reach), [0, 0.2, 0.2, 0.2, 0.2, 0.2], atol=0.01)


def test_windows_cross_the_borders_of_chunks():
    ids = np.random.default_rng(0).integers(-2, 50, 900).astype(np.int32)
    kernel = kernel_for(sample=0.01)

    def windows(start, stop):
        words, first, last, trained, _ = kernel.draws(ids, start, stop, 3, 0, 0)
        return [words[first[at] : last[at] + 1].tolist() for at in trained]

    assert [each for start in range(0, 900, 9) for each in windows(start, start + 9)] == windows(0, 900)


def codes_of(paths):
    return ["".join(map(str, code)) for code in paths.as_attributes()["code"]]


def assert_is_a_full_prefix_code(codes):
    ordered = sorted(codes)
    assert not any(later.startswith(code) for code, later in zip(ordered, ordered[1:], strict=False))
    assert sum(2.0 ** -len(code) for code in codes) == 1


@pytest.mark.parametrize("build", [Paths.huffman, Paths.of_fasttext])
@pytest.mark.parametrize("words", [1, 2, 3, 500])
def test_huffman_codes_are_optimal(build, words):
    counts = np.sort(np.random.default_rng(words).zipf(1.5, words))[::-1].copy()
    codes = codes_of(build(counts))
    heap, optimum = sorted(counts.tolist()), 0
    while len(heap) > 1:
        joined = heapq.heappop(heap) + heapq.heappop(heap)
        optimum += joined
        heapq.heappush(heap, joined)
    assert_is_a_full_prefix_code(codes)
    assert sum(count * len(code) for count, code in zip(counts, codes, strict=True)) == optimum


@pytest.mark.parametrize("added", [1, 2, 30])
def test_grafting_keeps_the_old_paths(added):
    counts = np.array([*COUNTS.values(), *range(1, added + 1)])
    tree = Paths.huffman(counts[:50])
    old, new = codes_of(tree), codes_of(tree.grafted(counts, 50))
    assert_is_a_full_prefix_code(new)
    assert sorted(after.removeprefix(before) for before, after in zip(old, new, strict=False)) == [""] * 49 + ["0"]


@pytest.mark.parametrize("parts", [1, 3])
def test_merging_adds_unrelated_changes_and_averages_parallel_ones(parts):
    random = np.random.default_rng(0)
    matrix = random.normal(size=(70, 9)).astype(np.float32)
    touched = random.random((4, 70, 1)) < 0.5
    deltas = (random.normal(size=(4, 70, 9)) + 2 * random.normal(size=(70, 9))) * touched
    total = deltas.sum(axis=0)
    share = np.minimum((deltas**2).sum(axis=(0, 2)) / np.maximum((total**2).sum(axis=1), 1e-30), 1)
    expected = matrix + share[:, None] * total
    rows = [random.permutation(np.flatnonzero(each)).astype(np.int32) for each in touched]
    changes = [(each, (matrix + delta)[each].astype(np.float32)) for each, delta in zip(rows, deltas, strict=True)]
    places = np.zeros((70, 4), np.int32)
    changed = np.concatenate([merge_rows(matrix, changes, places, part, parts) for part in range(parts)])
    np.testing.assert_allclose(matrix, expected, atol=1e-5)
    assert sorted(changed) == np.flatnonzero(touched.any(axis=0)).tolist() and not places.any()
