"""`FastText`: word2vec on words and their character n-grams, and fastText's `.bin` files."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from .._formats import fasttext as facebook
from .._training import sampling
from .._training.plan import Plan
from .._training.tree import Paths
from .._training.weights import as_locks
from ..utils import TrimRule
from ._subword_vectors import FastTextKeyedVectors, ft_ngram_hashes
from .word2vec import MAX_WORDS_IN_BATCH, Word2Vec

__all__ = [
    "FastText",
    "FastTextKeyedVectors",
    "ft_ngram_hashes",
    "load_facebook_model",
    "load_facebook_vectors",
    "save_facebook_model",
]


class FastText(Word2Vec):
    """`Word2Vec` in which a word is the mean of itself and its n-grams of `min_n` to `max_n` characters.

    The n-grams share `bucket` rows. Further keywords are `Word2Vec`'s.
    """

    wv: FastTextKeyedVectors

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: Any = None,
        sg: int = 0,
        hs: int = 0,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        word_ngrams: int = 1,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int | None = None,
        min_alpha: float = 0.0001,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Any = hash,
        epochs: int = 5,
        null_word: int = 0,
        min_n: int = 3,
        max_n: int = 6,
        sorted_vocab: int = 1,
        bucket: int = 2_000_000,
        trim_rule: TrimRule | None = None,
        batch_words: int = MAX_WORDS_IN_BATCH,
        callbacks: Iterable[Any] = (),
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        **options: Any,
    ) -> None:
        if word_ngrams != 1:
            raise NotImplementedError("word_ngrams must be 1: n-grams of words belong to supervised fastText")
        self.word_ngrams = word_ngrams
        self.wv = FastTextKeyedVectors(vector_size, min_n, max_n, bucket if max_n >= max(min_n, 1) else 0)
        super().__init__(
            sentences, corpus_file, vector_size, alpha, window, min_count, max_vocab_size, sample, seed, workers,
            min_alpha, sg, hs, negative, ns_exponent, cbow_mean, hashfxn, epochs, null_word, trim_rule,
            sorted_vocab, batch_words, callbacks=callbacks, max_final_vocab=max_final_vocab,
            shrink_windows=shrink_windows, **options,
        )  # fmt: skip

    def create_binary_tree(self) -> None:
        self.wv.expandos.update(Paths.of_fasttext(self._counts()).as_attributes())

    def _start_outputs(self) -> None:
        super()._start_outputs()
        if self.hs:
            self.syn1[:] = 0  # as in fastText

    def _output_offset(self) -> float:
        return 0  # the n-grams that many words share would overshoot along it

    def reset_from(self, other_model: Any) -> None:
        self.wv.vectors_ngrams = self.wv.vectors_ngrams[:0]
        super().reset_from(other_model)

    def _input_matrices(self) -> dict[str, np.ndarray]:
        matrices = {"inputs": self._trainable(self.wv, "vectors_vocab", len(self.wv))}
        if self.wv.bucket:
            matrices["ngrams"] = self._trainable(self.wv, "vectors_ngrams", self.wv.bucket)
        return matrices

    def _plan(self, words: int) -> Plan:
        plan, wv = super()._plan(words), self.wv
        inputs = list(wv.index_to_key), wv.min_n, wv.max_n, wv.bucket
        plan.ngram_starts, plan.ngram_rows = self._memo.get("ngrams", inputs, wv._ngrams)
        plan.ngram_locks = as_locks("vectors_ngrams_lockf", wv.vectors_ngrams_lockf, wv.bucket)
        if (own_locks := as_locks("vectors_vocab_lockf", wv.vectors_vocab_lockf, len(wv))) is not None:
            plan.locks = own_locks if plan.locks is None else own_locks * plan.locks
        return plan

    def _identity(self, corpus: Any, size: Any) -> dict[str, Any]:
        return {**super()._identity(corpus, size), "n-grams": [self.wv.min_n, self.wv.max_n, self.wv.bucket]}

    def _weights_changed(self) -> None:
        self.wv.adjust_vectors()

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        report = super().estimate_memory(vocab_size, report)
        del report["total"]
        report["syn0_vocab"] = report.pop("vectors")
        if self.wv.bucket:
            report["syn0_ngrams"] = self.wv.bucket * self.vector_size * 4
            report["buckets_word"] = 64 + 100 * len(self.wv) + 4 * len(self.wv._ngrams()[1])
        return {**report, "total": sum(report.values())}


def _swap_tree_convention(nodes: np.ndarray) -> np.ndarray:
    """fastText numbers the inner nodes from the leaves up, and labels the branches the other way round."""
    return np.concatenate([-nodes[-2::-1], nodes[-1:]])


def _vectors_of(contents: facebook.Contents) -> FastTextKeyedVectors:
    settings = contents.settings
    wv = FastTextKeyedVectors(settings["dim"], settings["minn"], settings["maxn"], settings["bucket"])
    wv._set_keys(contents.words)
    if len(wv.key_to_index) < len(wv):
        raise ValueError("two of the model's words decode alike; pass its encoding=")
    wv.expandos["count"], wv.next_index = contents.counts, len(wv)
    wv.vectors_vocab, wv.vectors_ngrams = contents.word_rows, contents.ngram_rows
    wv.adjust_vectors()
    return wv


def load_facebook_vectors(path: Any, encoding: str = "utf-8") -> FastTextKeyedVectors:
    """The vectors in a fastText `.bin` file, without the weights needed to train on."""
    return _vectors_of(facebook.read(path, encoding, with_outputs=False))


def load_facebook_model(path: Any, encoding: str = "utf-8") -> FastText:
    """The model in a fastText `.bin` file, ready to query or to train further."""
    contents = facebook.read(path, encoding, with_outputs=True)
    settings = contents.settings
    model = FastText(
        vector_size=settings["dim"],
        window=settings["ws"],
        epochs=settings["epoch"],
        negative=settings["neg"],
        hs=int(settings["loss"] == facebook.HIERARCHICAL),
        sg=int(settings["model"] == facebook.SKIP_GRAM),
        min_count=settings["min_count"],
        sample=settings["t"],
    )
    model.wv = _vectors_of(contents)
    model.corpus_total_words, model.train_count, model.raw_vocab = contents.tokens, 1, {}
    model._set_words(contents.words, contents.counts, sampling.keep_chances(contents.counts, model.sample))
    model._start_outputs()
    assert contents.outputs is not None
    if model.hs:
        model.syn1 = _swap_tree_convention(contents.outputs)
    else:
        model.syn1neg = contents.outputs
    model._align_outputs()
    return model


def save_facebook_model(
    model: FastText, path: Any, encoding: str = "utf-8", lr_update_rate: int = 100, word_ngrams: int = 1
) -> None:
    """Write a `.bin` file that fastText itself can load."""
    wv, counts = model.wv, model._counts()
    model._align_outputs()
    if not model.hs:
        outputs = model._output_vectors("save_facebook_model")
    elif np.array_equal(model._tree().steps, Paths.of_fasttext(counts).steps):
        outputs = _swap_tree_convention(model.syn1)
    else:
        warnings.warn(
            "this format cannot hold an updated tree, so its weights are left out; save() keeps them", stacklevel=2
        )
        outputs = np.zeros_like(wv.vectors_vocab)
    values = (
        model.vector_size, model.window, model.epochs, int(model.min_count), model.negative, word_ngrams,
        facebook.HIERARCHICAL if model.hs else facebook.NEGATIVE, facebook.SKIP_GRAM if model.sg else facebook.CBOW,
        len(wv.vectors_ngrams), wv.min_n, wv.max_n if len(wv.vectors_ngrams) else 0, lr_update_rate, model.sample,
    )  # fmt: skip
    settings = dict(zip(facebook.SETTINGS, values, strict=True))
    matrices = wv.vectors_vocab, wv.vectors_ngrams, outputs
    facebook.write(
        path, facebook.Contents(settings, wv.index_to_key, counts, model.corpus_total_words, *matrices), encoding
    )
