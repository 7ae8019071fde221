"""`Word2Vec`: skip-gram and CBOW, with gensim's API."""

import logging
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, Self

import numpy as np

from .._kernels import resolve_kernel
from .._support.checks import check_choice, check_integer, check_number, check_positive
from .._support.files import Path
from .._support.keys import as_keys
from .._support.limits import MAX_NEGATIVE, MAX_VECTOR_SIZE, MAX_WINDOW
from .._training import prediction, sampling, weights
from .._training.backends import TextBackend
from .._training.backends.replicas import Replicas
from .._training.backends.threads import Threads
from .._training.checkpoint import Checkpoint
from .._training.corpus import Given
from .._training.epochs import Size
from .._training.plan import Plan
from .._training.progress import Progress
from .._training.task import WindowTask
from .._training.trainer import DivergenceError, fit
from .._training.tree import Paths
from .._training.vocabulary import Vocabulary, counts_of
from .._vectors import queries
from ..corpora.encoded import MEMORY_BUDGET, Counts
from ..corpora.readers import MAX_WORDS_IN_BATCH, BrownCorpus, LineSentence, PathLineSentences, Text8Corpus
from ..corpora.sources import source_of
from ..matutils import argsort
from ..utils import TrimRule
from ._counting import TextModel
from .keyedvectors import KeyedVectors
lazy from .._training.backends.dask import Cluster
lazy from ._fine_tuning import fine_tune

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
_SPACES = ("in", "out", "mean")
_OUTPUT_NAMES = {"outputs": "syn1neg", "nodes": "syn1"}  # ours, and gensim's


class _OutputMatrix:
    """One of a model's output matrices, as an attribute that is missing until there is one."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, model: Any, owner: Any = None) -> Any:
        if model is not None and self.name not in model._weights.matrices:
            raise AttributeError(f"this {type(model).__name__} has no {_OUTPUT_NAMES[self.name]}")
        return self if model is None else model._weights.matrices[self.name]

    def __set__(self, model: Any, matrix: np.ndarray) -> None:
        model._weights.matrices[self.name] = matrix

    def __delete__(self, model: Any) -> None:
        self.__get__(model)
        del model._weights.matrices[self.name]


class Word2Vec(TextModel):
    """Learns a vector for each word, by skip-gram or CBOW. Given a corpus, it trains at once.

    The arguments up to `shrink_windows` are gensim's. Ctrl-C stops training, and leaves a model that can be
    queried and saved.

    Parameters
    ----------
    sentences : iterable of list of str or int, optional
        The corpus: lists, a generator, a column of lists, a 2-D integer array, or any other iterable.
    corpus_file : path or list of paths, optional
        Text files with one sentence a line, in place of `sentences`. They may be compressed or remote.
    vector_size : int, default 100
        The number of dimensions.
    alpha, min_alpha : float, default 0.025 and 0.0001
        The learning rate falls linearly from one to the other over all epochs.
    window : int, default 5
        Words of context to each side.
    min_count : int, default 5
        Words that occur less often are dropped.
    max_vocab_size : int, optional
        While counting, drop the rarest words whenever there are more than this many. Counting is then slower.
    sample : float, default 0.001
        Subsamples frequent words; see `sample_rule`. 0 keeps them all.
    seed : int or None, default 1
        Seeds every random choice. One worker then always gives the same vectors.
    workers : int, optional
        The most threads to use. None and -1 mean every core, within a container's CPU quota. A short run uses
        fewer, as more would harm its vectors.
    sg : {0, 1}, default 0
        1 for skip-gram, 0 for CBOW.
    hs : {0, 1}, default 0
        1 adds hierarchical softmax. With ``negative=0`` it stands alone.
    negative : int, default 5
        Negatives drawn for each prediction.
    ns_exponent : float, default 0.75
        Negatives are drawn by their count to this power.
    cbow_mean : {0, 1}, default 1
        0 has CBOW sum the context, and not average it.
    hashfxn, batch_words
        Accepted for gensim's sake. They change no result there or here.
    epochs : int, default 5
        Passes over the corpus.
    null_word : {0, 1}, default 0
        1 adds the NUL character as a key.
    trim_rule : callable, optional
        A function of (word, count, min_count) that returns `utils.RULE_KEEP`, `RULE_DISCARD` or `RULE_DEFAULT`.
    sorted_vocab : {0, 1}, default 1
        1 puts the commonest word first, and 0 keeps the order of appearance.
    compute_loss : bool, default False
        Whether `get_latest_training_loss` sums the loss.
    callbacks : iterable of CallbackAny2Vec, optional
        Called at the start and the end of training and of each epoch.
    comment : optional
        Anything to keep with the model.
    max_final_vocab : int, optional
        Raise `min_count` until at most this many words are left.
    shrink_windows : bool, default True
        Whether nearer words count for more, as when each window's size is drawn from 1 to `window`.
    kernel : str, default "auto"
        One of `w2v_c.supported_kernels()`: "avx512", "avx2", "baseline" (SSE2 or NEON), or "blas" for the C
        tool's pair-by-pair update. "auto" takes the fastest.
    softmax : bool, default False
        Use the exact softmax, in place of negatives or the tree. It is slow beyond a few thousand words.
    sample_rule : {"word2vec", "paper"}, default "word2vec"
        With r = `sample` / frequency, a word is kept with chance sqrt(r) + r, or for "paper" sqrt(r).
    exclude_input : bool, default False
        Keep the input word out of the negatives too, and not only the predicted word.
    deterministic : bool, default False
        Give the same vectors each time, on more than one worker too.
    client : dask.distributed.Client, optional
        Count and train on this cluster.
    checkpoint : path, optional
        Save the run here as it goes. The same call then goes on from where it stopped.
    checkpoint_seconds : float, default 300
        The time between two checkpoints.
    progress : bool, optional
        Whether to show a bar. By default, for jobs over two seconds in a terminal or a notebook.
    encoding : str, default "utf-8"
        The encoding of `corpus_file`.
    memory_budget : int, default 1 GiB
        Bytes of the encoded corpus, at 4 a token, to hold in memory. A larger one goes to a temporary file, or
        where the disk has no room is read again each epoch.
    temp_dir : path, optional
        The folder for that file.

    Attributes
    ----------
    wv : KeyedVectors
        The word vectors.
    syn1neg, syn1 : numpy.ndarray
        The output weights of negative sampling and of the tree, where the model has them.
    loss_history : list of float
        The mean loss of a prediction in each epoch so far.

    Raises
    ------
    DivergenceError
        If the loss is NaN, or ends at over twice both a guess's and the model's own before training.

    Examples
    --------
    >>> corpus = [["cats", "chase", "mice"], ["dogs", "chase", "cats"]] * 5
    >>> model = Word2Vec(corpus, vector_size=8, sg=1)
    >>> model.wv["cats"].shape, len(model.loss_history)
    ((8,), 5)
    """

    syn1neg, syn1 = _OutputMatrix("outputs"), _OutputMatrix("nodes")
    callbacks: Iterable[Any] = ()
    client: Any = None
    _transient = ("_vocabulary", "_weights", "callbacks", "client")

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
        self._vocabulary, self._weights = Vocabulary(), weights.OutputWeights()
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
        self._vocabulary.keeps_corpus = True
        try:
            self.build_vocab(**corpus)
            totals: dict[str, Any] = {"total_examples": self.corpus_count, "total_words": self.corpus_total_words}
            self.train(**corpus, **totals, epochs=self.epochs, **options)
        finally:
            self._vocabulary = Vocabulary(self.raw_vocab, self._vocabulary.sampled_with)  # without corpus or tables

    @classmethod
    def from_pretrained(
        cls, vectors: KeyedVectors, sentences: Any = None, corpus_file: Any = None, **options: Any
    ) -> Self:
        """Start from vectors that have no output weights, and adapt them to a corpus.

        Every old word stays, and the corpus's new words are added. The vectors are scaled to a mean length of 3.
        They are held fixed for a first run, in which the output weights and the new words learn to fit them, and
        train in a second.

        Parameters
        ----------
        vectors : KeyedVectors
            The pretrained vectors, which are left as they are.
        sentences, corpus_file
            The corpus, as for the constructor.
        **options
            The constructor's other arguments. `sg` is 1 by default, and `vector_size` is that of `vectors`.
            `min_count` applies to new words alone, and each of the two runs has `epochs` epochs.

        Returns
        -------
        Word2Vec
            The trained model.

        Examples
        --------
        >>> old = Word2Vec([["red", "apple"], ["green", "pear"]] * 5, vector_size=8).wv
        >>> Word2Vec.from_pretrained(old, [["red", "plum"]] * 5).wv.index_to_key[-1]
        'plum'
        """
        if cls._plan is not Word2Vec._plan:
            raise TypeError(f"from_pretrained makes a Word2Vec, not a {cls.__name__}")
        return fine_tune(cls, vectors, sentences, corpus_file, options)

    def __getstate__(self) -> dict[str, Any]:
        """Return what is saved: one flat mapping, with the output weights under gensim's names."""
        state = {**super().__getstate__(), "_raw": self.raw_vocab, "_sampled_with": self._vocabulary.sampled_with}
        state.update({_OUTPUT_NAMES[name]: matrix for name, matrix in self._weights.matrices.items()})
        if self._weights.keys != self.wv.index_to_key:
            state["_rows_of"] = self._weights.keys
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Restore what `__getstate__` or gensim saved."""
        state = dict(state)
        if "sample_rule" not in state:  # gensim's
            theirs = ("cum_table", "layer1_size", "load", "load_fasttext_format", "callbacks", "raw_vocab")
            sampled = {"_raw": state.get("raw_vocab"), "_sampled_with": (state["sample"], "word2vec")}
            shared = {name: value for name, value in state.items() if name not in theirs}
            state = {**vars(Word2Vec(seed=state.get("seed"))), **shared, **sampled}
        outputs = weights.OutputWeights()
        outputs.matrices = {name: state.pop(public) for name, public in _OUTPUT_NAMES.items() if public in state}
        outputs.keys = state.pop("_rows_of") if "_rows_of" in state else list(state["wv"].index_to_key)
        vocabulary = Vocabulary(state.pop("_raw", None), state.pop("_sampled_with", None))
        super().__setstate__({**state, "_vocabulary": vocabulary, "_weights": outputs})

    def __str__(self) -> str:
        """Return the model's class and sizes."""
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

    # The vocabulary

    @property
    def raw_vocab(self) -> Mapping[Any, int] | None:
        """The count of every token seen, between `scan_vocab` and `prepare_vocab` or if it was kept."""
        if isinstance(self._vocabulary.raw, Counts):
            self._vocabulary.raw = self._vocabulary.raw.as_dict()
        return self._vocabulary.raw

    @raw_vocab.setter
    def raw_vocab(self, frequencies: Mapping[Any, int] | None) -> None:
        self._vocabulary.raw = frequencies

    @property
    def layer1_size(self) -> int:
        """The length of a row of the output weights."""
        return self.vector_size

    @property
    def cum_table(self) -> np.ndarray | None:
        """The cumulative distribution of the negatives, out of 2**31 - 1."""
        if not self.negative or "count" not in self.wv.expandos:
            return None
        chances = sampling.noise_weights(self.wv.expandos["count"], self.ns_exponent)
        return np.round(np.cumsum(chances) * (2**31 - 1)).astype(np.uint32)

    def build_vocab(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        update: bool = False,
        progress_per: int = 10_000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        **kwargs: Any,
    ) -> None:
        """Count a corpus, choose its vocabulary and give it starting weights.

        Parameters
        ----------
        corpus_iterable, corpus_file
            The corpus, as `sentences` or `corpus_file` of the constructor. A generator's tokens are kept for `train`.
        update : bool, default False
            Add to the vocabulary. Otherwise words that stay keep their vectors, and the output weights start afresh.
        progress_per
            Accepted for gensim's sake.
        keep_raw_vocab : bool, default False
            Keep every token's count in `raw_vocab`.
        trim_rule : callable, optional
            In place of the model's own.
        **kwargs
            `min_count`, `sample` and `dry_run`, as for `prepare_vocab`.

        Examples
        --------
        >>> model = Word2Vec([["old", "words"]] * 5, vector_size=8)
        >>> model.build_vocab([["new", "words"]] * 5, update=True)
        >>> model.wv.index_to_key
        ['words', 'old', 'new']
        """
        self._check_update(update)
        self.scan_vocab(corpus_iterable=corpus_iterable, corpus_file=corpus_file, trim_rule=trim_rule)
        self.prepare_vocab(update=update, keep_raw_vocab=keep_raw_vocab, trim_rule=trim_rule, **kwargs)
        if not kwargs.get("dry_run"):
            self.prepare_weights(update=update)

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """Build the vocabulary from counts made elsewhere.

        Parameters
        ----------
        word_freq : mapping
            Each word's count.
        keep_raw_vocab, trim_rule, update
            As for `build_vocab`.
        corpus_count : int, optional
            The number of sentences, which the model keeps under that name.
        """
        self._check_update(update)
        self.corpus_count, self.raw_vocab = corpus_count or 0, word_freq
        self.prepare_vocab(update=update, keep_raw_vocab=keep_raw_vocab, trim_rule=trim_rule)
        self.prepare_weights(update=update)

    def _check_update(self, update: bool) -> None:
        if update and not len(self.wv.vectors):
            raise RuntimeError("update=True adds to a vocabulary, and this model has none; call build_vocab without it")

    def scan_vocab(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        progress_per: int = 10_000,
        workers: int | None = None,
        trim_rule: TrimRule | None = None,
    ) -> tuple[int, int]:
        """Count a corpus into `raw_vocab`: the first step of `build_vocab`.

        Parameters
        ----------
        corpus_iterable, corpus_file, trim_rule
            As for `build_vocab`.
        progress_per, workers
            Accepted for gensim's sake.

        Returns
        -------
        words, sentences : int
            How many the corpus has.
        """
        self._scan(self._given(corpus_iterable, corpus_file), trim_rule)
        return self.corpus_total_words, self.corpus_count

    def _given(self, corpus_iterable: Any, corpus_file: Any) -> Given:
        return Given(corpus_iterable, corpus_file, self.encoding)

    def _scan(self, given: Given, trim_rule: TrimRule | None) -> None:
        vocabulary, counter = self._vocabulary, self._pruning_counter(trim_rule or self.trim_rule)
        vocabulary.kept = None
        counted = self._backend().count(given, vocabulary.keeps_corpus, counter)
        vocabulary.raw, self.corpus_total_words, self.corpus_count, ids = counted
        vocabulary.kept = None if ids is None else (given, ids)
        logger.info("counted %d words in %d sentences", self.corpus_total_words, self.corpus_count)

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Choose the vocabulary from `raw_vocab`: the second step of `build_vocab`.

        Parameters
        ----------
        update, keep_raw_vocab, trim_rule
            As for `build_vocab`.
        min_count, sample : optional
            In place of the model's own.
        dry_run : bool, default False
            Only report what would be kept.

        Returns
        -------
        dict
            The numbers of distinct words and of tokens that are dropped, kept and subsampled.
        """
        vocabulary = self._vocabulary
        if vocabulary.raw is None:
            raise RuntimeError("there are no counts to choose a vocabulary from; call scan_vocab first")
        raw = Counts.of(vocabulary.raw)
        min_count = self.min_count if min_count is None else min_count
        sample = check_number("sample", (self.sample if sample is None else sample) or 0, 0)
        by_count = bool(self.sorted_vocab) and not update
        keys, counts, _ = self._select(raw, min_count, trim_rule or self.trim_rule, by_count, update or dry_run)
        chances = sampling.keep_chances(counts, sample, self.sample_rule)
        if not dry_run:
            if update:
                vocabulary.add_words(self.wv, raw, keys, chances, (self.sample, self.sample_rule))
            else:
                self.min_count, self.sample = min_count, sample
                weights.carry_vectors(self.wv, keys, self.seed)
                self._set_words(keys, counts)
            if not keep_raw_vocab:
                vocabulary.raw = {}
        return {
            "drop_unique": len(raw.counts) - len(keys),
            "retain_total": int(counts.sum()),
            "downsample_unique": int((chances < 1).sum()),
            "downsample_total": int((chances * counts).sum()),
            "num_retained_words": len(keys),
        }

    def _set_words(self, keys: list[Any], counts: np.ndarray) -> None:
        self._vocabulary.set_words(self.wv, keys, counts, (self.sample, self.sample_rule))
        if self.null_word and "\0" not in self.wv.key_to_index:
            self.add_null_word()
        if self.hs:
            self.create_binary_tree()

    def add_null_word(self) -> None:
        r"""Add the key ``"\0"``, which pads windows that are concatenated."""
        self.wv._append_keys(["\0"])
        self.wv.set_vecattr("\0", "count", 1)

    def create_binary_tree(self) -> None:
        """Give each word its Huffman `code`, and the inner nodes on its way as `point`."""
        self.wv.expandos.update(Paths.huffman(counts_of(self.wv), self.seed).as_attributes())

    def make_cum_table(self, domain: int = 2**31 - 1) -> None:
        """Do nothing: negatives always follow the current counts and `ns_exponent`.

        Parameters
        ----------
        domain
            Accepted for gensim's sake.
        """

    # The weights

    def prepare_weights(self, update: bool = False) -> None:
        """Give the vocabulary its starting weights: the last step of `build_vocab`.

        Parameters
        ----------
        update : bool, default False
            Call `update_weights`, and not `init_weights`.
        """
        (self.update_weights if update else self.init_weights)()

    def init_weights(self) -> None:
        """Give words without a vector a random one, and set the output weights to zero.

        If no word had a vector, the first `train` then starts them all from its corpus.
        """
        self._weights.matrices.clear()
        self.update_weights()

    def update_weights(self) -> None:
        """Give new words their starting weights, and leave the others'."""
        self.wv.resize_vectors(seed=self.seed)
        if not self._weights.matrices:
            self._weights.reset(self._objectives(), len(self.wv), self.layer1_size)
        if self.hs and "code" not in self.wv.expandos:
            self.create_binary_tree()
        self._weights.follow(self.wv)

    def _objectives(self) -> list[str]:
        return ["outputs"] * bool(self.negative or self.softmax) + ["nodes"] * self.hs

    def reset_from(self, other_model: Word2Vec) -> None:
        """Take a copy of another model's vocabulary, with new weights.

        Parameters
        ----------
        other_model : Word2Vec
            A model whose vocabulary is built.
        """
        keys, counts = list(other_model.wv.index_to_key), np.array(counts_of(other_model.wv))
        weights.forget_vectors(self.wv)
        self._set_words(keys, counts)
        self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words
        self.init_weights()

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """Estimate the memory that the model needs.

        Parameters
        ----------
        vocab_size : int, optional
            A number of words, in place of the model's own.
        report : dict, optional
            Further parts to count.

        Returns
        -------
        dict
            The bytes of each part, and their "total".
        """
        report = {**(report or {}), **self._memory(vocab_size or len(self.wv))}
        return {**report, "total": sum(report.values())}

    def _memory(self, words: int) -> dict[str, int]:
        outputs = {_OUTPUT_NAMES[name]: words * self.layer1_size * 4 for name in self._objectives()}
        return {"vocab": words * (700 if self.hs else 500), "vectors": words * self.vector_size * 4, **outputs}

    # Training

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
        """Train on a corpus, once the vocabulary is built.

        Parameters
        ----------
        corpus_iterable, corpus_file
            The corpus, as `sentences` or `corpus_file` of the constructor.
        total_examples, total_words : int, optional
            Its numbers of sentences and of words. Either spares a pass over an iterable that is read each epoch.
        epochs, start_alpha, end_alpha, compute_loss : optional
            New values for the model's `epochs`, `alpha`, `min_alpha` and `compute_loss`.
        word_count : int
            Must be 0. To resume a run, use `checkpoint`.
        queue_factor
            Accepted for gensim's sake.
        report_delay : float, default 1
            Seconds between two lines of progress in the log.
        callbacks : iterable of CallbackAny2Vec, optional
            In place of the model's own.
        checkpoint, checkpoint_seconds
            As for the constructor.

        Returns
        -------
        trained, read : int
            The words that were trained on, after subsampling, and those that were read, over all epochs.

        Examples
        --------
        >>> corpus = [["cats", "chase", "mice"]] * 5
        >>> model = Word2Vec(vector_size=8, sample=0)
        >>> model.build_vocab(corpus)
        >>> model.train(corpus, epochs=2)
        (30, 30)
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
        if not self._weights.matrices:
            raise ValueError("this model has vectors but no output weights, so it cannot train; call build_vocab")
        if self.hs and self.negative:
            logger.warning(
                "Both hierarchical softmax and negative sampling are activated. Set negative=0 for hs alone."
            )
        if self.alpha > self.min_alpha_yet_reached:
            logger.warning("Effective 'alpha' higher than previous training cycles")

        saving = None if checkpoint is None else Checkpoint(checkpoint, checkpoint_seconds, corpus_file)
        given, vocabulary, backend = self._given(corpus_iterable, corpus_file), self._vocabulary, self._backend()
        kept = vocabulary.kept[1] if vocabulary.kept and given.is_same(vocabulary.kept[0]) else None
        told = Size(total_words or None, total_examples or None)
        corpus = backend.open(given, kept, self.wv.index_to_key, vocabulary.table(self.wv), told)
        progress = Progress(corpus.size.words and corpus.size.words * self.epochs, self.progress, report_delay)
        callbacks = tuple(self.callbacks if callbacks is None else callbacks)
        total = fit(WindowTask(self), corpus, backend, callbacks, saving, progress)
        if total.words and not total.predictions:
            logger.warning("nothing was trained: no sentence had two words left that are in the vocabulary")
        return total.trained, total.words

    def _backend(self) -> TextBackend:
        if self.client is not None:
            return Cluster(self.client, self._reading(), self.deterministic)
        return (Replicas if self.deterministic else Threads)(self._reading())

    def _run_settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _RUN_SETTINGS.split()}

    def _weights_changed(self) -> None:
        self.wv.norms = None

    def _trainable(self, owner: Any, name: str, rows: int) -> np.ndarray:
        setattr(owner, name, weights.trainable(getattr(owner, name, None), name, rows, self.vector_size))
        return getattr(owner, name)

    def _input_matrices(self) -> dict[str, np.ndarray]:
        return {"inputs": self._trainable(self.wv, "vectors", len(self.wv))}

    def _matrices(self) -> dict[str, np.ndarray]:
        self._weights.follow(self.wv)
        rows = {"outputs": len(self.wv), "nodes": None}
        return self._input_matrices() | {
            name: self._weights.trainable(name, _OUTPUT_NAMES[name], rows[name], self.layer1_size)
            for name in self._objectives()
        }

    def _plan(self, corpus: Any = None, matrices: dict[str, np.ndarray] | None = None) -> Plan:
        """The model as a kernel reads it: for training on `corpus`, or with other `matrices` for a query."""
        self._check_settings()
        wv, vocabulary = self.wv, self._vocabulary
        plan = Plan(
            self.kernel,
            matrices or self._matrices(),
            vocabulary.thresholds(wv, (self.sample, self.sample_rule)),
            counts_of(wv),
            skip_gram=bool(self.sg),
            window=self.window,
            cbow_mean=bool(self.cbow_mean),
            shrink_windows=bool(self.shrink_windows),
            locks=weights.as_locks("vectors_lockf", getattr(wv, "vectors_lockf", 1), len(wv)),
            negative=self.negative,
            exclude_input=bool(self.exclude_input),
            softmax=bool(self.softmax),
        )
        if self.negative:
            plan.noise, plan.aliases = vocabulary.noise(wv, self.ns_exponent)
        if self.hs:
            plan.path_starts, plan.path_steps = self._weights.tree(wv)
            if len(plan.path_starts) != len(wv) + 1:
                raise ValueError("the code and point attributes of wv do not fit its keys")
        return plan

    def _frozen_matrices(self) -> dict[str, np.ndarray]:
        """The weights for a kernel that only reads them. A mapped file stays mapped."""
        self._weights.follow(self.wv)
        rows = {"outputs": len(self.wv), "nodes": None}
        return {"inputs": weights.checked(self.wv.vectors, "wv.vectors", len(self.wv), self.vector_size)} | {
            name: self._weights.readable(name, _OUTPUT_NAMES[name], rows[name], self.layer1_size)
            for name in self._objectives()
        }

    def get_latest_training_loss(self) -> float:
        """Return the summed loss of the last `train` call so far, if it had `compute_loss`, and otherwise 0."""
        return self.running_training_loss

    # Queries that need the output weights

    def _output_vectors(self, purpose: str) -> np.ndarray:
        if "outputs" not in self._weights.matrices:
            reason = "hierarchical softmax alone has weights for tree nodes" if self.hs else "this model has none"
            raise RuntimeError(f"{purpose} needs an OUT vector for each word, and {reason}; train with negative > 0")
        if self.layer1_size != self.vector_size:
            raise RuntimeError(f"{purpose} needs OUT vectors as long as the IN vectors, and dm_concat's are longer")
        self._weights.follow(self.wv)
        return self.syn1neg

    def keyed_vectors(self, space: str = "in", centred: bool = True) -> KeyedVectors:
        """Return the input vectors, the output vectors, or their mean.

        Parameters
        ----------
        space : {"in", "out", "mean"}, default "in"
            "in" gives `wv` itself.
        centred : bool, default True
            Take the mean OUT vector off each. It says nothing of any one word, and blurs their cosines.

        Returns
        -------
        KeyedVectors
            A vector for each word.
        """
        if check_choice("space", space, _SPACES) == "in":
            return self.wv
        vectors = self._output_vectors(f"space={space!r}")
        if centred:
            vectors = vectors - vectors.mean(axis=0, dtype=np.float64).astype(vectors.dtype)
        vectors = np.ascontiguousarray(vectors) if space == "out" else (vectors + self.wv.vectors) / 2
        return KeyedVectors._of(list(self.wv.index_to_key), vectors, counts_of(self.wv).copy())

    def neighbours(
        self, positive: Any = None, negative: Any = None, topn: int = 10, space: str = "in-in", centred: bool = True
    ) -> Any:
        """Find the most similar words, with the query taken from one space and the answers from another.

        Parameters
        ----------
        positive, negative, topn
            As for `KeyedVectors.most_similar`.
        space : str, default "in-in"
            Two spaces of `keyed_vectors`. "in-in" and "out-out" find words of the same type, and "in-out" words
            that occur together.
        centred : bool, default True
            As for `keyed_vectors`.

        Returns
        -------
        list of (key, float)
            The words and their cosines, best first.
        """
        check_choice("space", space, [f"{first}-{second}" for first in _SPACES for second in _SPACES])
        asked, searched = (self.keyed_vectors(name, centred) for name in space.split("-"))
        return queries.neighbours(
            searched, queries.scope_of(searched), queries.query_of(asked, positive, negative), topn
        )

    def predict_output_word(self, context_words_list: Iterable[Any], topn: int = 10) -> list[tuple[Any, Any]] | None:
        """Predict the word at the centre of a context.

        Parameters
        ----------
        context_words_list : list of str
            The context. Unknown words are left out.
        topn : int, default 10
            How many words to return.

        Returns
        -------
        list of (key, float), or None
            The likeliest words and their probabilities. None if no word of the context is known.
        """
        outputs = self._output_vectors("predict_output_word")
        known = [word for word in as_keys(context_words_list, "context_words_list") if word in self.wv]
        if not known:
            return None
        chances = prediction.word_chances(self.wv[known].sum(axis=0) / (len(known) if self.cbow_mean else 1), outputs)
        return [(self.wv.index_to_key[row], chances[row]) for row in argsort(chances, topn, reverse=True)]

    def score(
        self,
        sentences: Any,
        total_sentences: int | None = None,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> np.ndarray:
        """Score sentences under hierarchical softmax.

        Parameters
        ----------
        sentences : iterable of list of str
            The sentences. Unknown words are left out.
        total_sentences : int, optional
            Score only so many.
        chunksize, queue_factor, report_delay
            Accepted for gensim's sake.

        Returns
        -------
        numpy.ndarray
            For each, the summed log probability of its words given their whole windows.
        """
        if not self.wv.key_to_index:
            raise RuntimeError("you must first build vocabulary before scoring new data: call build_vocab")
        if not self.hs or self.layer1_size != self.vector_size:
            raise RuntimeError("score needs a model trained with hs=1, and without dm_concat")
        plan = Word2Vec._plan(self, matrices=self._frozen_matrices())
        plan.keep_below[:], plan.shrink_windows = sampling.ALWAYS, False
        sentences = islice(source_of(sentences).sentences(), total_sentences)
        return prediction.log_likelihoods(plan, self._vocabulary.table(self.wv), sentences, self._reading().workers)
