"""The task of the models that learn from windows of words: `Word2Vec`, `FastText` and `Doc2Vec`."""

import time
import zlib
from dataclasses import replace
from typing import Any

import numpy as np

from .._kernels import resolve_kernel
from ..corpora.encoded import Stretch
from . import tuning
from .epochs import Job, Tally
from .plan import Plan
from .start import start_from_corpus


class WindowTask:
    """One call of `train`, as a `Task`. The model gives `_plan`, `_run_settings` and `_weights_changed`."""

    def __init__(self, model: Any) -> None:
        self.model, self.epochs = model, model.epochs
        self.seed = int(model.random.randint(2**31 - 1))
        self._before = model.loss_history[:], model.train_count, model.total_train_time - time.monotonic()

    def alphas(self) -> tuple[float, float]:
        return self.model.alpha, self.model.min_alpha

    def plan(self, corpus: Any) -> Plan:
        plan = self.model._plan(corpus)
        if len(plan.counts) < corpus.vocabulary_size:
            raise RuntimeError("keys were removed from wv during training; remove them before or after it")
        return plan

    def start(self, plan: Plan, corpus: Any, threads: int) -> float:
        if self._is_untouched(plan):
            summed_alpha = sum(self.alphas()) * self.epochs * corpus.size.rough_words()
            start_from_corpus(plan, corpus.head(tuning.START_IDS), summed_alpha, self.seed, threads)
            return 0
        # Trained vectors, or a user's own, may score worse than a guess.
        ids = corpus.head(plan.chunk_length)
        tally = Job(Stretch(ids, 0, len(ids), 0), 0, 0, 0).run(replace(plan, replica=True).new_kernel())
        return tally.loss / tally.decisions if tally.decisions else 0

    def _is_untouched(self, plan: Plan) -> bool:
        """Whether the weights are as `build_vocab` left them: short random inputs, and zero outputs."""
        inputs, outputs = plan.matrices["inputs"], (plan.matrices.get(name) for name in ("outputs", "nodes"))
        return (
            not self._before[1]
            and max(inputs.max(), -inputs.min()) <= 1.01 / inputs.shape[1]
            and not any(matrix.any() for matrix in outputs if matrix is not None)
        )

    def identity(self) -> dict[str, Any]:
        model = self.model
        words = repr(model.wv.index_to_key).encode(errors="backslashreplace") + model.wv.expandos["count"].tobytes()
        weights = [zlib.crc32(np.ascontiguousarray(matrix).data) for matrix in model._matrices().values()]
        return {name: np.asarray(value).tolist() for name, value in model._run_settings().items()} | {
            "kernel": resolve_kernel(model.kernel) if model.deterministic else "any",
            "vocabulary": zlib.crc32(words),
            "starting weights": len(weights) if model.seed is None else weights,
        }

    def record(self, finished: list[Tally], alpha: float, is_over: bool) -> None:
        model, (history, calls, clock_offset) = self.model, self._before
        model.loss_history = history + [tally.mean_loss for tally in finished]
        model.running_training_loss = Tally.sum(finished).loss if model.compute_loss else 0.0
        model.total_train_time = clock_offset + time.monotonic()
        if finished:
            model.min_alpha_yet_reached, model.train_count = alpha, calls + is_over
        model._weights_changed()
