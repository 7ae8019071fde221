"""`Word2Vec`: skip-gram and CBOW, with gensim's API."""

import logging
import time
import zlib
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import partial
from typing import Any

import numpy as np

from .._kernels import resolve_kernel
from .._kernels.tables import alias_table
from .._support.checks import check_choice, check_integer, check_number, check_positive, check_workers
from .._support.files import Path
from .._support.limits import MAX_NEGATIVE, MAX_VECTOR_SIZE, MAX_WINDOW
from .._training import sampling
from .._training.checkpoint import Checkpoint
from .._training.cluster import ClusterEngine
from .._training.epochs import DivergenceError, Engine, Size
from .._training.plan import Plan
from .._training.progress import Progress
from .._training.replicas import ReplicaThreads
from .._training.run import Position, Run, StopTraining
from .._training.start import start_from_corpus
from .._training.weights import as_locks
from ..corpora.encoded import MEMORY_BUDGET, EncodedCorpus, stream
from ..corpora.readers import MAX_WORDS_IN_BATCH, BrownCorpus, LineSentence, PathLineSentences, Text8Corpus
from ..corpora.sources import source_of
from ..utils import TrimRule
from ._counting import Memo
from ._outputs import OutputModel
from .keyedvectors import KeyedVectors

__all__ = [
    "FAST_VERSION",
    "MAX_WORDS_IN_BATCH",
    "BrownCorpus",
    "DivergenceError",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "Text8Corpus",
    "Word2Vec",
]

logger = logging.getLogger(__name__)

FAST_VERSION = 1  # programs written for gensim assert that this is not -1

_GENSIM_HOOKS = (
    "_do_train_job _do_train_epoch _train_epoch _train_epoch_corpusfile _worker_loop _worker_loop_corpusfile "
    "_job_producer _get_next_alpha _scan_vocab"
)
_RUN_SETTINGS = (
    "sg hs negative softmax window shrink_windows cbow_mean ns_exponent sample sample_rule exclude_input "
    "vector_size alpha min_alpha epochs seed deterministic"
)


class Word2Vec(OutputModel):
    """Learns a vector for each word. Given `sentences` or a `corpus_file`, it trains at once.

    docs/api.md describes each argument. Those up to `shrink_windows` are gensim's.
    """

    callbacks: Iterable[Any] = ()

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: Any = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int | None = None,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Any = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = MAX_WORDS_IN_BATCH,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
        comment: Any = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        kernel: str = "auto",
        softmax: bool = False,
        sample_rule: str = "word2vec",
        exclude_input: bool = False,
        deterministic: bool = False,
        client: Any = None,
        checkpoint: Path | None = None,
        checkpoint_seconds: float = 300,
        progress: bool | None = None,
        encoding: str = "utf-8",
        memory_budget: int = MEMORY_BUDGET,
        temp_dir: Path | None = None,
    ) -> None:
        super().__init__(
            min_count, max_final_vocab, trim_rule, workers, encoding, memory_budget, temp_dir, max_vocab_size
        )
        self.vector_size, self.window, self.shrink_windows = vector_size, window, shrink_windows
        self.sg, self.cbow_mean = sg, cbow_mean
        self.hs, self.negative, self.softmax = hs, 0 if softmax else negative, softmax
        self.ns_exponent, self.exclude_input = ns_exponent, exclude_input
        self.sample, self.sample_rule = sample, sample_rule
        self.alpha, self.min_alpha, self.epochs = alpha, min_alpha, epochs
        self.null_word, self.sorted_vocab = null_word, sorted_vocab
        self.hashfxn, self.batch_words, self.comment = hashfxn, batch_words, comment
        self.compute_loss, self.callbacks, self.progress = bool(compute_loss), tuple(callbacks or ()), progress
        self.kernel, self.deterministic, self.client = kernel, deterministic, client
        self._check_settings()
        self.seed = None if seed is None else check_integer("seed", seed, 0, 2**32 - 1)
        self.random = np.random.RandomState(self.seed)
        self.train_count, self.total_train_time = 0, 0.0
        self.running_training_loss, self.min_alpha_yet_reached = 0.0, self.alpha
        self.loss_history: list[float] = []
        self._memo = Memo()
        if not hasattr(self, "wv"):
            self.wv = KeyedVectors(self.vector_size)
        self.wv.vectors_lockf = np.ones(1, np.float32)
        if sentences is not None or corpus_file is not None:
            self._check_trainable()
            saving = {"checkpoint": checkpoint, "checkpoint_seconds": checkpoint_seconds} if checkpoint else {}
            self._build_and_train({"corpus_iterable": sentences, "corpus_file": corpus_file}, saving)
        elif checkpoint is not None:
            raise ValueError("checkpoint= belongs to one run of training; without a corpus, pass it to train()")

    def _build_and_train(self, corpus: dict[str, Any], options: dict[str, Any]) -> None:
        self._keeps_corpus = True
        try:
            self.build_vocab(**corpus)
            totals: dict[str, Any] = {"total_examples": self.corpus_count, "total_words": self.corpus_total_words}
            self.train(**corpus, **totals, epochs=self.epochs, **options)
        finally:
            self._keeps_corpus, self._kept, self._memo = False, None, Memo()

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "sample_rule" not in state:  # gensim's
            theirs = ("cum_table", "layer1_size", "load", "load_fasttext_format", "callbacks", "raw_vocab")
            sampled = {"_raw": state.get("raw_vocab"), "_sampled_with": (state["sample"], "word2vec")}
            shared = {name: value for name, value in state.items() if name not in theirs}
            state = {**vars(Word2Vec(seed=state.get("seed"))), **shared, **sampled}
        super().__setstate__(state)

    def __str__(self) -> str:
        return f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}>"

    def _check_settings(self) -> None:
        self.vector_size = check_integer("vector_size", self.vector_size, 1, MAX_VECTOR_SIZE)
        self.window = check_integer("window", self.window, 1, MAX_WINDOW)
        self.negative = check_integer("negative", self.negative, 0, MAX_NEGATIVE)
        self.epochs = check_integer("epochs", self.epochs, 0)
        self.alpha = check_positive("alpha", self.alpha)
        self.min_alpha = check_number("min_alpha", self.min_alpha, 0)
        self.sample = check_number("sample", self.sample or 0, 0)
        check_number("ns_exponent", self.ns_exponent)
        for name in ("sg", "hs", "cbow_mean"):
            setattr(self, name, int(check_choice(name, getattr(self, name), (0, 1))))
        check_choice("sample_rule", self.sample_rule, sampling.SAMPLE_RULES)
        resolve_kernel(self.kernel)

    def _check_trainable(self) -> None:
        self._check_settings()
        check_integer("epochs", self.epochs, 1)
        if not (self.hs or self.negative or self.softmax):
            raise ValueError("with hs=0 and negative=0 there is nothing to train; set one of them above 0")
        if self.softmax and (self.hs or self.negative):
            raise ValueError("softmax=True is an objective of its own; it cannot be combined with hs or negative")
        if self.exclude_input and not self.negative:
            raise ValueError("exclude_input=True is a rule for negatives, and negative is 0")
        for hook in _GENSIM_HOOKS.split():
            if hasattr(self, hook):
                raise TypeError(
                    f"{type(self).__name__} overrides gensim's private {hook}, which w2v_c never calls, so it would "
                    "train on the wrong data; pass the real sentences to Word2Vec.train()"
                )

    def train(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool | None = None,
        callbacks: Iterable[Any] | None = None,
        *,
        checkpoint: Path | None = None,
        checkpoint_seconds: float = 300,
    ) -> tuple[int, int]:
        """Train on a corpus. Returns how many words were trained on, and how many were read.

        What is not given comes from the model, or for the totals from the corpus.
        """
        if word_count:
            raise ValueError("word_count is not supported; to resume a run, use checkpoint= or start_alpha=")
        if epochs is not None:
            self.epochs = check_integer("epochs", epochs, 1)
        if start_alpha is not None:
            self.alpha = check_positive("start_alpha", start_alpha)
        if end_alpha is not None:
            self.min_alpha = check_number("end_alpha", end_alpha, 0)
        if compute_loss is not None:
            self.compute_loss = bool(compute_loss)
        self._check_trainable()
        if not self.wv.key_to_index or not len(self.wv.vectors):
            raise RuntimeError("you must first build vocabulary before training the model: call build_vocab")
        if not (hasattr(self, "syn1") or hasattr(self, "syn1neg")):
            raise ValueError("this model has vectors but no output weights, so it cannot train; call build_vocab")
        if self.hs and self.negative:
            logger.warning(
                "Both hierarchical softmax and negative sampling are activated. Set negative=0 for hs alone."
            )
        if self.alpha > self.min_alpha_yet_reached:
            logger.warning("Effective 'alpha' higher than previous training cycles")

        engine, size, corpus = self._open(
            corpus_iterable, corpus_file, Size(total_words or None, total_examples or None)
        )
        total = None if size.words is None else size.words * self.epochs
        with closing(engine), Progress(total, self.progress, report_delay) as progress:
            # Starting vectors score no worse than a guess. Trained ones, or a user's own, may.
            some_rows = self.wv.vectors[:: 1 + len(self.wv) // 4096]
            is_new = not self.train_count and np.abs(some_rows).max() <= 1.01 / self.vector_size
            position = Position(int(self.random.randint(2**31 - 1)), starting_loss=0 if is_new else None)
            run = Run(engine, size, self.epochs, position, progress, lambda: (self.alpha, self.min_alpha))
            if checkpoint is not None:
                run.checkpoint = Checkpoint(checkpoint, checkpoint_seconds, self._identity(corpus, size))
            self._run(run, tuple(self.callbacks if callbacks is None else callbacks))
        return run.total().trained, run.total().words

    def _open(self, corpus_iterable: Any, corpus_file: Any, told: Size) -> tuple[Engine, Size, Any]:
        """What will run the epochs, the corpus's size, and the corpus if it is encoded."""
        reading, keys = self._reading(), self.wv.index_to_key
        engine = ReplicaThreads if self.deterministic and reading.workers > 1 else Engine
        given = corpus_file if corpus_iterable is None else corpus_iterable
        corpus: Any = self._kept[1] if self._kept and self._kept[0] is given else None
        if self.client is not None:
            corpus = corpus or self._on_cluster(corpus_iterable, corpus_file)
        elif corpus is not None:
            corpus.index_by(keys)
        else:
            source = source_of(corpus_iterable, corpus_file, self.encoding)
            table = self._lookup_table()
            if source.changes and any(told):
                return engine(partial(stream, source, table, workers=reading.workers), reading.workers), told, None
            corpus = EncodedCorpus(source, reading, not source.changes, table)
        size = Size(corpus.word_count, corpus.sentence_count)
        if not size.words:
            raise RuntimeError("the corpus is empty: it has no tokens, or is an iterator that was used up")
        if any(stated not in (None, real) for stated, real in zip(told, size, strict=True)):
            logger.warning("train() was told of a corpus of %s; going by its real %s", told, size)
        if self.client is not None:
            return ClusterEngine(corpus, keys, self.deterministic), size, corpus
        return engine(corpus.stretches, reading.workers), size, corpus

    def _identity(self, corpus: Any, size: Size) -> dict[str, Any]:
        """What a checkpoint must share with this run."""
        identity = {name: np.asarray(getattr(self, name)).item() for name in _RUN_SETTINGS.split()}
        words = repr(self.wv.index_to_key).encode(errors="backslashreplace") + self._counts().tobytes()
        weights = [zlib.crc32(matrix.data) for matrix in self._matrices().values()]
        return identity | {
            "workers": self.workers if self.client is None else "a cluster",
            "kernel": resolve_kernel(self.kernel) if self.deterministic else "any",
            "corpus": [*size, corpus and corpus.checksum()],
            "vocabulary": zlib.crc32(words),
            "starting weights": len(weights) if self.seed is None else weights,
        }

    def _run(self, run: Run, callbacks: tuple[Any, ...]) -> None:
        def notify(event: str) -> None:
            for callback in callbacks:
                getattr(callback, event)(self)

        started, history = time.monotonic(), self.loss_history[:]

        def record() -> None:
            done = run.position.finished
            self.loss_history = history + [each.loss / each.predictions if each.predictions else 0.0 for each in done]
            self.running_training_loss = run.total().loss if self.compute_loss else 0.0

        plan = self._plan(run.size.rough_words())
        run.resume(plan)
        if run.position.starting_loss == 0:
            start_from_corpus(plan, next(iter(run.engine.stretches(1 << 24))).ids, self.alpha * self.epochs * run.size.rough_words(), run.position.seed, run.engine.workers)
        record()
        try:
            with suppress(StopTraining):
                notify("on_train_begin")
                while len(run.position.finished) < run.epochs:
                    notify("on_epoch_begin")
                    if callbacks:  # they may have replaced arrays or settings
                        plan = self._plan(run.size.rough_words())
                    run.train_epoch(plan)
                    record()
                    if callbacks or len(run.position.finished) == run.epochs:
                        run.engine.publish(plan)
                    if callbacks:
                        self._weights_changed()
                    self.min_alpha_yet_reached = run.alpha_after(len(run.position.finished))
                    notify("on_epoch_end")
        finally:
            self._weights_changed()
            self.total_train_time += time.monotonic() - started
        if run.position.finished and not run.total().predictions:
            logger.warning("nothing was trained: no sentence had two words left that are in the vocabulary")
        self.train_count += 1
        with suppress(StopTraining):
            notify("on_train_end")

    def _weights_changed(self) -> None:
        self.wv.norms = None

    def _trainable(self, owner: Any, name: str, rows: int | None) -> np.ndarray:
        """The array `name`, which is first replaced by a private float32 copy if it cannot be trained in place."""
        array = getattr(owner, name, None)
        if array is None:
            raise RuntimeError(f"{name} is missing: was the objective changed after build_vocab?")
        array = np.require(array, np.float32, ["C", "A", "W", "E"])
        if array.shape != (len(array) if rows is None else rows, self.vector_size):
            raise ValueError(f"{name} has shape {array.shape}, but the model needs ({rows}, {self.vector_size})")
        setattr(owner, name, array)
        return array

    def _matrices(self) -> dict[str, np.ndarray]:
        self._align_outputs()
        matrices = self._input_matrices()
        if self.negative or self.softmax:
            matrices["outputs"] = self._trainable(self, "syn1neg", len(self.wv))
        if self.hs:
            matrices["nodes"] = self._trainable(self, "syn1", None)
        return matrices

    def _input_matrices(self) -> dict[str, np.ndarray]:
        return {"inputs": self._trainable(self.wv, "vectors", len(self.wv))}

    def _plan(self, words: int) -> Plan:
        """For epochs of about so many `words`."""
        self._check_settings()
        counts, matrices, thresholds = self._counts(), self._matrices(), self._keep_thresholds()
        if thresholds.shape != counts.shape or not (counts >= 0).all():
            raise ValueError("the count or sample_int attributes of wv do not fit its keys")
        plan = Plan(
            self.kernel,
            matrices,
            np.where(counts > 0, thresholds, sampling.ALWAYS).astype(np.uint32),
            counts,
            skip_gram=bool(self.sg),
            window=self.window,
            negative=self.negative,
            cbow_mean=bool(self.cbow_mean),
            shrink_windows=bool(self.shrink_windows),
            exclude_input=bool(self.exclude_input),
            softmax=bool(self.softmax),
            locks=as_locks("vectors_lockf", getattr(self.wv, "vectors_lockf", 1), len(counts)),
        )
        noise = None
        if self.negative:
            inputs = counts.tobytes(), self.ns_exponent
            noise = self._memo.get("noise", inputs, lambda: sampling.noise_weights(counts, self.ns_exponent))
            plan.aliases = self._memo.get("aliases", inputs, lambda: alias_table(noise))
        if self.hs:
            plan.path_starts, plan.path_steps = self._tree()
            if len(plan.path_starts) != len(counts) + 1:
                raise ValueError("the code and point attributes of wv do not fit its keys")
        threads = check_workers(self.workers) if self.client is None else 16  # a worker may have any number
        return plan

    def get_latest_training_loss(self) -> float:
        """The summed loss of the last `train` call so far, if it had `compute_loss`."""
        return self.running_training_loss
