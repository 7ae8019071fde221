"""Each kernel against the same update written in NumPy, given the same random draws."""

import math
from collections import Counter

import numpy as np
import pytest

from w2v_c import supported_kernels
from w2v_c._kernels.tables import alias_table
from w2v_c._training.plan import Plan
from w2v_c._training.tree import Paths

WORDS, ALPHA, SEED = 40, 0.015, 7
MODES = [
    {"skip_gram": skip_gram, "negative": negative, "tree": tree}
    for skip_gram in (True, False)
    for negative, tree in ((3, False), (0, True), (3, True))
]
VARIANTS = [
    {"skip_gram": True, "shrink_windows": False},
    {"skip_gram": True, "window": 14},
    {"skip_gram": True, "negative": 60},
    {"skip_gram": False, "window": 90, "sentence": 400},
    {"skip_gram": True, "negative": 200, "length": 40},
    {"skip_gram": True, "window": 5, "negative": 12, "sentence": 400, "length": 700, "size": 8},
    {"skip_gram": False, "negative": 30},
    {"skip_gram": False, "negative": 60, "tree": True},
    {"skip_gram": True, "negative": 0, "tree": True, "alpha": 0.08, "length": 60},
    {"skip_gram": False, "cbow_mean": False},
    {"skip_gram": True, "exclude_input": True},
    {"skip_gram": False, "exclude_input": True},
    {"skip_gram": True, "locked": True},
    {"skip_gram": False, "locked": True},
    {"skip_gram": True, "tree": True, "hot_rows": {"inputs": (2, 5), "outputs": (9, 9), "nodes": (0, 7)}},
]


def make_case(kernel, size=20, tree=False, locked=False, sentence=11, length=300, alpha=ALPHA, **settings):
    random = np.random.default_rng(0)
    counts = 1000 // np.arange(1, WORDS + 1)
    ids = random.choice(WORDS, length, p=counts / counts.sum()).astype(np.int32)
    ids[random.random(length) < 1 / sentence] = -1
    ids[random.random(length) < 0.05] = -2
    settings = {"negative": 3, "window": 3, **settings}
    names = ["inputs", *["outputs"] * bool(settings["negative"] or settings.get("softmax")), *["nodes"] * tree]
    matrices = {name: random.normal(0, 0.7 / size**0.25, (WORDS, size)).astype(np.float32) for name in names}
    plan = Plan(
        kernel,
        matrices,
        np.full(WORDS, int(0.8 * 2**32), np.uint32),
        counts,
        aliases=alias_table(counts**0.75),
        **settings,
    )
    plan.path_starts, plan.path_steps = Paths.huffman(counts)
    plan.alpha = alpha
    plan.locks = random.choice([0, 0.5, 1], WORDS).astype(np.float32) if locked else None
    return plan, ids


class Reference:
    def __init__(self, plan, ids):
        self.plan, self.loss = plan, 0.0
        self.words, self.first, self.last, _, noise = plan.new_kernel().draws(ids, 0, len(ids), SEED, 0, 100_000)
        self.noise, self.drawn = noise.tolist(), 0
        self.matrices = {name: matrix.astype(float) for name, matrix in plan.matrices.items()}
        self.inputs, self.outputs, self.nodes = map(self.matrices.get, ("inputs", "outputs", "nodes"))
        self.locks = np.ones(WORDS) if plan.locks is None else plan.locks

    def context(self, at):
        return [other for other in range(self.first[at], self.last[at] + 1) if other != at]

    def hidden(self, at):
        if self.plan.skip_gram:
            return self.inputs[self.words[at]].copy()
        rows = self.inputs[self.words[self.context(at)]]
        return rows.sum(axis=0) / (max(len(rows), 1) if self.plan.cbow_mean else 1)

    def input_words(self, at):
        return self.words[[at] if self.plan.skip_gram else self.context(at)].tolist()

    def pass_back(self, words, error, scale_of=lambda word: 1):
        for word in words:
            self.inputs[word] += scale_of(word) * self.locks[word] * error / (1 if self.plan.cbow_mean else len(words))

    def block(self, hidden, matrix, rows, positive, total):
        """G = alpha * (positive - total * sigmoid(X Y')). Moves Y, and returns the error of X."""
        scores = hidden @ matrix[rows].T
        self.loss += (total * np.logaddexp(0, scores) - positive * scores).sum()
        gradient = self.plan.alpha * (positive - total / (1 + np.exp(-scores)))
        error = np.zeros_like(hidden)
        for row, column in zip(rows, gradient.T, strict=True):
            error += np.outer(column, matrix[row])
            matrix[row] += column @ hidden
        return error

    def path_block(self, hidden, word):
        steps = self.plan.path_steps[self.plan.path_starts[word] : self.plan.path_starts[word + 1]]
        ones = np.ones((len(hidden), len(steps)))
        return self.block(hidden, self.nodes, steps >> 1, ones * (1 - steps % 2), ones)


class PairByPair(Reference):
    def run(self):
        for at in range(len(self.words)):
            for target in self.words[self.context(at) if self.plan.skip_gram else [at] * bool(self.context(at))]:
                hidden = self.hidden(at)[None]
                error = 0 * hidden if self.nodes is None else self.path_block(hidden, target)
                negatives = self.noise[self.drawn : self.drawn + self.plan.negative]
                self.drawn += self.plan.negative
                spared = [target, *self.input_words(at) * self.plan.exclude_input]
                decisions = [(target, 1)] * bool(negatives) + [(word, 0) for word in negatives if word not in spared]
                for word, label in decisions:
                    error += self.block(hidden, self.outputs, [word], np.array([[label]]), 1)
                self.pass_back(self.input_words(at), error[0])


class Tiled(Reference):
    def run(self):
        plan = self.plan
        step_limit, node_limit, noise_limit, least_weight, most_weight, most_reuse = plan.limits
        self.allowed = max(step_limit / plan.alpha, 1)
        self.tallest = max(height for height in (1, 2, 4) if height == 1 or height * plan.alpha <= node_limit)
        self.noise_weight = min(max(noise_limit / plan.alpha, least_weight), most_weight)
        self.reuse = max(int(most_reuse * self.noise_weight / most_weight + 0.01), 1)
        self.slope = 1 / plan.window if plan.shrink_windows and self.nodes is None else 0
        self.context_weight = plan.window + 1 if self.slope else 2 * plan.window
        sweeps = min(math.ceil(self.context_weight / self.allowed), 8) if plan.skip_gram and plan.negative else 1
        for start in range(0, len(self.words), 512):
            for sweep in range(sweeps):
                for tile in self.tiles(start, min(start + 512, len(self.words))):
                    self.skip_gram(tile, sweep, sweeps) if plan.skip_gram else self.cbow(tile)

    def repeats(self, tile):
        return max(Counter(self.words[tile]).values())

    def tiles(self, start, end):
        while start < end:
            tile = range(start, min(start + int(4 if self.plan.skip_gram else min(4, self.allowed)), end))
            while self.plan.skip_gram and self.plan.negative and self.repeats(tile) > self.allowed:
                tile = tile[:-1]
            yield tile
            start = tile.stop

    def covered(self, tile):
        return range(self.first[tile].min(), self.last[tile].max() + 1)

    def contrast(self, tile, hidden, targets, weights, reuse):
        heaviest = weights.sum(axis=1).max()
        weight = min(self.noise_weight * {1: 4, 2: 2}.get(len(hidden), 1), max(self.noise_weight, 1))
        pool = math.ceil(heaviest * self.plan.negative / weight - 1e-3)
        steps, error = math.ceil(pool / 96), 0 * hidden
        for _ in range(steps):
            size = math.ceil(pool / steps)
            negatives = self.noise[self.drawn : self.drawn + size]
            self.drawn += math.ceil(size / (reuse if steps == 1 else 1))
            owed = weights @ (targets[:, None] != negatives) * self.plan.negative / size
            if self.plan.exclude_input:
                owed *= [[word not in self.input_words(at) for word in negatives] for at in tile]
            positive, total = np.hstack([weights, 0 * owed]) / steps, np.hstack([weights, owed]) / steps
            error += self.block(hidden, self.outputs, [*targets, *negatives], positive, total)
        return error

    def skip_gram(self, tile, sweep, sweeps):
        for at in tile if self.nodes is not None and sweep == 0 else ():
            others = self.words[self.context(at)]
            while len(others):
                height = next(n for n in (4, 2, 1) if n <= self.tallest and len(set(others[:n])) == n)
                group, others = np.split(others, [height])
                for word, error in zip(group, self.path_block(self.inputs[group], self.words[at]), strict=True):
                    self.pass_back([word], error)
        covered = self.covered(tile)
        heaviest = self.repeats(tile) * min(self.context_weight, len(covered) - 1)
        steps = min(max(math.ceil(heaviest / self.allowed - 1e-3), math.ceil(len(covered) / 24)), len(covered))
        for step in range(sweep, steps if self.plan.negative else 0, sweeps):
            span = covered[step::steps]
            weights = np.array(
                [[(o in self.context(at)) * (1 - self.slope * (abs(o - at) - 1)) for o in span] for at in tile]
            )
            hidden = np.array([self.hidden(at) for at in tile])
            errors = self.contrast(tile, hidden, self.words[span], weights, self.reuse if steps == 1 else 1)
            for at, error in zip(tile, errors, strict=True):
                self.pass_back([self.words[at]], error)

    def cbow(self, tile):
        repeats, most = Counter(self.words[self.covered(tile)]), self.allowed / len(tile)
        if sum(count**2 for count in repeats.values()) <= 2 * most * repeats.total():
            most = math.inf
        hidden = np.array([self.hidden(at) for at in tile])
        errors, has_context = 0 * hidden, [bool(self.context(at)) for at in tile]
        for row, at in enumerate(tile):
            if self.nodes is not None and has_context[row]:
                errors[row] = self.path_block(hidden[[row]], self.words[at])[0]
        if self.plan.negative:
            errors += self.contrast(tile, hidden, self.words[tile], np.diag(has_context).astype(float), 1)
        for at, error in zip(tile, errors, strict=True):
            self.pass_back(self.input_words(at), error, lambda word: min(most / repeats[word], 1))


class Softmax(Reference):
    def run(self):
        for start in range(0, len(self.words), 16):
            batch = range(start, min(start + 16, len(self.words)))
            hidden = np.array([self.hidden(at) for at in batch])
            places = [self.context(at) if self.plan.skip_gram else [at] * bool(self.context(at)) for at in batch]
            targets = np.array([np.bincount(self.words[each], minlength=WORDS) for each in places])
            chances = np.exp(hidden @ self.outputs.T)
            chances /= chances.sum(axis=1, keepdims=True)
            self.loss -= (targets * np.log(chances)).sum()
            gradient = ALPHA * (targets - targets.sum(axis=1, keepdims=True) * chances)
            errors = gradient @ self.outputs
            self.outputs += gradient.T @ hidden
            for at, error in zip(batch, errors, strict=True):
                self.pass_back(self.input_words(at), error)


def check(plan, ids):
    reference = (Softmax if plan.softmax else PairByPair if plan.kernel == "blas" else Tiled)(plan, ids)
    before = plan.matrices["inputs"].copy()
    reference.run()
    trained, loss, _, _ = plan.new_kernel().train(ids, 0, len(ids), SEED, 0, plan.alpha, plan.alpha)
    assert trained == len(reference.words)
    assert np.abs(reference.inputs - before).max() > 0.01
    assert loss == pytest.approx(reference.loss, rel=1e-3)
    for name, matrix in plan.matrices.items():
        np.testing.assert_allclose(matrix, reference.matrices[name], atol=2e-4, err_msg=name)


@pytest.mark.parametrize("kernel", supported_kernels())
@pytest.mark.parametrize("settings", MODES + VARIANTS, ids=str)
def test_update_matches_numpy(kernel, settings):
    check(*make_case(kernel, **settings))


@pytest.mark.parametrize("kernel", supported_kernels())
@pytest.mark.parametrize("size", [1, 3, 4, 8, 16, 17, 31, 36, 48, 64, 85, 100, 300])
@pytest.mark.parametrize("skip_gram", [True, False])
def test_any_vector_size_matches_numpy(kernel, size, skip_gram):
    check(*make_case(kernel, size, tree=True, skip_gram=skip_gram, length=60))


@pytest.mark.parametrize(
    "settings", [{"skip_gram": True}, {"skip_gram": False}, {"skip_gram": False, "cbow_mean": False}]
)
def test_full_softmax_matches_numpy(settings):
    check(*make_case("blas", negative=0, softmax=True, locked=True, **settings))


@pytest.mark.parametrize("kernel", supported_kernels())
@pytest.mark.parametrize("settings", [*MODES, {"negative": 0, "softmax": True}], ids=str)
def test_a_replica_makes_the_same_update_on_its_own_rows(kernel, settings):
    plan, ids = make_case(kernel, **settings)
    apart, _ = make_case(kernel, replica=True, **settings)
    untouched = {name: matrix.copy() for name, matrix in apart.matrices.items()}
    replica = apart.new_kernel()
    for each in (plan.new_kernel(), replica):
        each.train(ids, 0, len(ids), SEED, 0, ALPHA, ALPHA)
    for name, matrix in apart.matrices.items():
        np.testing.assert_array_equal(matrix, untouched[name])
        rows, values = replica.views[name].take_changes()
        matrix[rows] = values
        np.testing.assert_allclose(matrix, plan.matrices[name], atol=1e-5)


@pytest.mark.parametrize("kernel", supported_kernels())
@pytest.mark.parametrize("skip_gram", [True, False])
def test_with_subwords_each_row_of_the_mean_gets_the_whole_error(kernel, skip_gram):
    plan, _ = make_case(kernel, negative=0, tree=True, skip_gram=skip_gram, shrink_windows=False)
    random, alpha = np.random.default_rng(1), 1e-3  # so small that the order of the steps does not matter
    plan.keep_below[:] = 2**32 - 1
    plan.matrices["ngrams"] = random.normal(0, 0.5, (15, 20)).astype(np.float32)
    plan.ngram_starts = np.cumsum([0, *random.integers(0, 6, WORDS)])
    plan.ngram_rows = random.integers(0, 15, plan.ngram_starts[-1]).astype(np.uint32)
    ids = random.integers(0, WORDS, 100).astype(np.int32)
    rows = np.vstack([plan.matrices["inputs"], plan.matrices["ngrams"]]).astype(float)
    nodes = plan.matrices["nodes"].copy()
    own = [[word, *(WORDS + plan.ngram_rows[plan.ngram_starts[word] : plan.ngram_starts[word + 1]])] for word in ids]
    expected = np.zeros_like(rows)
    for at, word in enumerate(ids):
        context = [own[other] for other in range(max(at - 3, 0), min(at + 4, len(ids))) if other != at]
        steps = plan.path_steps[plan.path_starts[word] : plan.path_starts[word + 1]]
        for group in context if skip_gram else [sum(context, [])]:
            chances = 1 / (1 + np.exp(-nodes[steps >> 1] @ rows[group].mean(axis=0)))
            np.add.at(expected, group, alpha * (1 - steps % 2 - chances) @ nodes[steps >> 1])
    plan.new_kernel().train(ids, 0, len(ids), SEED, 0, alpha, alpha)
    moved = np.vstack([plan.matrices["inputs"], plan.matrices["ngrams"]]) - rows
    assert np.linalg.norm(moved - expected) < 0.06 * np.linalg.norm(expected)


@pytest.mark.parametrize("kernel", supported_kernels()[:-1])
@pytest.mark.parametrize("skip_gram", [True, False])
def test_the_tiled_kernels_expected_gradient_is_the_c_tools(kernel, skip_gram):
    def mean_step(name):
        plan, ids = make_case(name, skip_gram=skip_gram, replica=True)
        trainer, total = plan.new_kernel(), {key: np.zeros(matrix.shape) for key, matrix in plan.matrices.items()}
        for seed in range(3000):
            trainer.train(ids, 0, len(ids), seed, 0, 1e-4, 1e-4)
            for key, matrix in plan.matrices.items():
                rows, values = trainer.views[key].take_changes()
                total[key][rows] += values - matrix[rows]
        return np.vstack(list(total.values()))

    tiled, pairwise = mean_step(kernel), mean_step("blas")
    assert np.linalg.norm(tiled - pairwise) < 0.025 * np.linalg.norm(pairwise)


@pytest.mark.parametrize("merge_every", [1, 3, 100])
def test_private_rows_lose_no_change_however_seldom_they_are_merged(merge_every):
    plain, ids = make_case("auto", chunk_length=32)
    private, _ = make_case("auto", chunk_length=32, merge_every=merge_every, hot_rows={"outputs": (4, 30)})
    for plan in (plain, private):
        plan.new_kernel().train(ids, 0, len(ids), SEED, 0, ALPHA, ALPHA)
    np.testing.assert_allclose(private.matrices["outputs"], plain.matrices["outputs"], atol=1e-5)


@pytest.mark.parametrize("kernel", supported_kernels())
@pytest.mark.parametrize("mode", ["dbow", "mean", "sum", "concat"])
@pytest.mark.parametrize("frozen", [False, True])
def test_tags_get_the_gradient_of_their_documents(kernel, mode, frozen):
    size, window, alpha = 20, 3, 1e-4  # so small that the order of the steps does not matter
    plan, _ = make_case(kernel, negative=0, tree=True, skip_gram=mode == "dbow", shrink_windows=False, chunk_length=16)
    random = np.random.default_rng(1)
    documents = [random.integers(0, WORDS, length) for length in ([30] if frozen else [30, 0, 1, 2, 45])]
    tags = [[0]] if frozen else [[0], [1], [2], [3], [0]] if mode == "concat" else [[0, 4], [1], [2], [], [3, 4]]
    plan.keep_below[:], plan.cbow_mean, plan.predicts_words = 2**32 - 1, mode != "sum", mode != "dbow"
    plan.tag_starts, plan.tag_rows = np.cumsum([0, *map(len, tags)]), np.array(sum(tags, []), np.int32)
    plan.matrices["tags"] = random.normal(0, 0.5, (5, size)).astype(np.float32)
    if mode == "concat":
        plan.padding_word = 9
        plan.matrices["nodes"] = random.normal(0, 0.2, (WORDS, size * (1 + 2 * window))).astype(np.float32)
    ids = np.concatenate([[*words, -1] for words in documents]).astype(np.int32)
    if frozen:
        plan.new_kernel().infer(ids, SEED, np.zeros(1), plan.matrices["tags"][:1])  # only the starting vector
    rows, nodes = (
        np.vstack([plan.matrices["inputs"], plan.matrices["tags"]]).astype(float),
        plan.matrices["nodes"].copy(),
    )
    expected = np.zeros_like(rows)
    for words, own in zip(documents, tags, strict=True):
        own, padded = [WORDS + tag for tag in own], [*[None] * window, *words, *[None] * window]
        for at, word in enumerate(words):
            around = padded[at : at + window] + padded[at + window + 1 : at + 2 * window + 1]
            context = [9 if each is None else each for each in around if mode == "concat" or each is not None]
            steps = plan.path_steps[plan.path_starts[word] : plan.path_starts[word + 1]]
            for group in [[tag] for tag in own] if mode == "dbow" else [own + context]:
                hidden = (
                    rows[group].ravel()
                    if mode == "concat"
                    else rows[group].sum(0) / (len(group) if mode == "mean" else 1)
                )
                error = alpha * (1 - steps % 2 - 1 / (1 + np.exp(-nodes[steps >> 1] @ hidden))) @ nodes[steps >> 1]
                np.add.at(expected, group, error.reshape(-1, size) / (len(group) if mode == "sum" else 1))
    if frozen:
        expected[:WORDS] = 0
        plan.new_kernel().infer(ids, SEED, np.array([alpha]), plan.matrices["tags"][:1])
        np.testing.assert_array_equal(plan.matrices["nodes"], nodes)
    else:
        plan.new_kernel().train(ids, 0, len(ids), SEED, 0, alpha, alpha)
    moved = np.vstack([plan.matrices["inputs"], plan.matrices["tags"]]) - rows
    assert np.linalg.norm(moved - expected) < 0.02 * np.linalg.norm(expected)
