"""`FastTextKeyedVectors`: vectors for any word, from its character n-grams."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .._kernels.subwords import mean_rows, ngram_buckets
from .._support.arrays import split_rows, unit_rows
from .._support.checks import check_integer
from .._support.limits import MAX_BUCKETS
from .._training.weights import with_random_rows
from .keyedvectors import KeyedVectors


def ft_ngram_hashes(word: str, minn: int, maxn: int, num_buckets: int) -> list[int]:
    """The bucket of each character n-gram of `word`."""
    return ngram_buckets([word.encode(errors="surrogatepass")], minn, maxn, num_buckets)[1].tolist()


class FastTextKeyedVectors(KeyedVectors):
    """A word's row of `vectors` is the mean of its row of `vectors_vocab` and its n-grams' of `vectors_ngrams`."""

    def __init__(
        self, vector_size: int, min_n: int, max_n: int, bucket: int, count: int = 0, dtype: Any = np.float32
    ) -> None:
        super().__init__(vector_size, count, dtype)
        self.min_n, self.max_n = check_integer("min_n", min_n, 0), check_integer("max_n", max_n, 0, 1000)
        self.bucket = check_integer("bucket", bucket, 0, MAX_BUCKETS)
        self.vectors_vocab: np.ndarray = np.zeros((count, self.vector_size), dtype)
        self.vectors_ngrams: np.ndarray = np.zeros((0, self.vector_size), dtype)
        self.vectors_vocab_lockf, self.vectors_ngrams_lockf = np.ones(1, np.float32), np.ones(1, np.float32)
        self.compatible_hash = True

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        vars(self).pop("buckets_word", None)
        if state.get("vectors") is None:  # gensim leaves them out
            self.adjust_vectors()

    def _row_arrays(self) -> tuple[str, ...]:
        return *super()._row_arrays(), "vectors_vocab", "vectors_vocab_lockf"

    def _ngrams(self, words: Iterable[Any] | None = None) -> tuple[np.ndarray, np.ndarray]:
        words = list(self.index_to_key if words is None else words)
        if others := [word for word in words if not isinstance(word, str | None)]:
            raise TypeError(f"fastText's tokens must be strings, not {others[0]!r}")
        encoded = [(word or "").encode(errors="surrogatepass") for word in words]
        return ngram_buckets(encoded, self.min_n, self.max_n, len(self.vectors_ngrams))

    @property
    def buckets_word(self) -> list[np.ndarray]:
        """The n-gram buckets of each word."""
        starts, rows = self._ngrams()
        return list(split_rows(rows, starts))

    def recalc_char_ngram_buckets(self) -> None:
        """There is nothing to refresh: buckets are always worked out from the current words."""

    def __contains__(self, word: Any) -> bool:
        return self.has_index_for(word) or (self.bucket > 0 and isinstance(word, str))

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        """The vector of a word; for one never seen, the mean of its n-grams, or zeros if it has none."""
        if self.has_index_for(key) or key not in self:
            return super().get_vector(key, norm)
        rows = self.vectors_ngrams[self._ngrams([key])[1]]
        vector = rows.sum(axis=0) / max(len(rows), 1)
        return unit_rows(vector) if norm else vector

    def get_sentence_vector(self, sentence: Any) -> np.ndarray:
        """The mean of the unit vectors of a list of words, or of a text split at white space."""
        return self.get_mean_vector(sentence.split() if isinstance(sentence, str) else sentence)

    def resize_vectors(self, seed: Any = 0) -> None:
        self.vectors_vocab = with_random_rows(self.vectors_vocab, len(self), seed)
        self.vectors_ngrams = with_random_rows(self.vectors_ngrams, self.bucket, None if seed is None else seed + 1)
        self.allocate_vecattrs()
        self.adjust_vectors()

    def _means(self, own_rows: np.ndarray, words: Iterable[Any] | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The vectors that these rows and their words' n-grams give, and how many rows each is the mean of."""
        starts, rows = self._ngrams(words)
        if own_rows.shape != (len(starts) - 1, self.vectors_ngrams.shape[1]):
            raise ValueError(f"vectors_vocab has shape {own_rows.shape}, which does not fit the words and n-grams")
        means = np.empty(own_rows.shape, np.float32)
        words_rows, ngram_rows = (np.ascontiguousarray(each, np.float32) for each in (own_rows, self.vectors_ngrams))
        mean_rows(words_rows, ngram_rows, starts, rows, means)
        return means, 1 + np.diff(starts)

    def adjust_vectors(self) -> None:
        """Work out `vectors` anew from `vectors_vocab` and `vectors_ngrams`."""
        self.vectors, self.norms = self._means(self.vectors_vocab)[0], None

    def add_vector(self, key: Any, vector: Any) -> int:
        index = super().add_vector(key, vector)
        self._keep_vectors([key])
        return index

    def add_vectors(
        self, keys: Any, weights: Any, extras: Mapping[str, Any] | None = None, replace: bool = False
    ) -> None:
        keys = keys if self._is_key(keys) else list(keys)
        changed = [key for key in ([keys] if self._is_key(keys) else keys) if replace or key not in self.key_to_index]
        super().add_vectors(keys, weights, extras, replace)
        self._keep_vectors(changed)

    def _keep_vectors(self, keys: list[Any]) -> None:
        """Set these words' own rows so that, with their n-grams, they give the vectors that they now have."""
        self.vectors_vocab = self._resized("vectors_vocab", self.vectors_vocab)
        rows = [self.key_to_index[key] for key in keys]
        rest, sizes = self._means(np.zeros((len(rows), self.vector_size), np.float32), keys)
        self.vectors_vocab[rows] = (self.vectors[rows] - rest) * sizes[:, None]
