"""`FastText`: word2vec on words and their character n-grams."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._training.plan import Plan
from .._training.tree import Paths
from .._training.vocabulary import counts_of
from .._training.weights import as_locks
from ..utils import TrimRule
from ._facebook import load_facebook_model, load_facebook_vectors, save_facebook_model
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
    """`Word2Vec` in which a word is the mean of its own row and those of its character n-grams.

    So `wv` has a vector for any word, seen or not. The order of the arguments is gensim's.

    Parameters
    ----------
    sentences, corpus_file, sg, hs, vector_size, alpha, window, min_count, max_vocab_size
        As for `Word2Vec`.
    word_ngrams : int, default 1
        Must be 1. N-grams of words belong to supervised fastText.
    sample, seed, workers, min_alpha, negative, ns_exponent, cbow_mean, hashfxn, epochs, null_word
        As for `Word2Vec`.
    min_n, max_n : int, default 3 and 6
        The shortest and the longest n-gram, in characters. With `max_n` below `min_n` there are none.
    bucket : int, default 2,000,000
        The number of rows that the n-grams are hashed to.
    sorted_vocab, trim_rule, batch_words, callbacks, max_final_vocab, shrink_windows
        As for `Word2Vec`.
    **options
        The other arguments of `Word2Vec`.

    Attributes
    ----------
    wv : FastTextKeyedVectors
        The vectors of the words and of the n-grams.

    Examples
    --------
    >>> model = FastText([["red", "apple"], ["green", "apple"]] * 5, vector_size=8, bucket=100)
    >>> model.wv["apples"].shape
    (8,)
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
        """Give each word its `code` and `point` in the tree that fastText builds."""
        self.wv.expandos.update(Paths.of_fasttext(counts_of(self.wv)).as_attributes())

    def reset_from(self, other_model: Any) -> None:
        """Take a copy of another model's vocabulary, with new weights for words and n-grams.

        Parameters
        ----------
        other_model : Word2Vec
            A model whose vocabulary is built.
        """
        self.wv.vectors_ngrams = self.wv.vectors_ngrams[:0]
        super().reset_from(other_model)

    def _input_matrices(self) -> dict[str, np.ndarray]:
        matrices = {"inputs": self._trainable(self.wv, "vectors_vocab", len(self.wv))}
        if self.wv.bucket:
            matrices["ngrams"] = self._trainable(self.wv, "vectors_ngrams", self.wv.bucket)
        return matrices

    def _plan(self, corpus: Any = None, matrices: dict[str, np.ndarray] | None = None) -> Plan:
        plan, wv = super()._plan(corpus, matrices), self.wv
        inputs = list(wv.index_to_key), wv.min_n, wv.max_n, wv.bucket
        plan.ngram_starts, plan.ngram_rows = self._vocabulary.memo.get("ngrams", inputs, wv._ngrams)
        plan.ngram_locks = as_locks("vectors_ngrams_lockf", wv.vectors_ngrams_lockf, wv.bucket)
        if (own_locks := as_locks("vectors_vocab_lockf", wv.vectors_vocab_lockf, len(wv))) is not None:
            plan.locks = own_locks if plan.locks is None else own_locks * plan.locks
        return plan

    def _run_settings(self) -> dict[str, Any]:
        return super()._run_settings() | {"n-grams": [self.wv.min_n, self.wv.max_n, self.wv.bucket]}

    def _weights_changed(self) -> None:
        self.wv.adjust_vectors()

    def _memory(self, words: int) -> dict[str, int]:
        report = super()._memory(words)
        report["syn0_vocab"] = report.pop("vectors")
        if self.wv.bucket:
            report["syn0_ngrams"] = self.wv.bucket * self.vector_size * 4
            report["buckets_word"] = 64 + 100 * len(self.wv) + 4 * len(self.wv._ngrams()[1])
        return report
