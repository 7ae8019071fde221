"""`FastTextKeyedVectors`: vectors for any word, from its character n-grams."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from .._kernels.subwords import mean_rows, ngram_buckets
from .._support.arrays import split_rows
from .._support.checks import check_integer
from .._support.keys import as_keys, unboxed
from .._support.limits import MAX_BUCKETS
from .._training.weights import with_random_rows
from .._vectors import store
from .._vectors.search import unit_length
from .keyedvectors import KeyedVectors


def ft_ngram_hashes(word: str, minn: int, maxn: int, num_buckets: int) -> list[int]:
    """Return the bucket of each character n-gram of a word, as fastText hashes them.

    Parameters
    ----------
    word : str
        The word, without the ``<`` and ``>`` that mark its ends.
    minn, maxn : int
        The shortest and the longest n-gram, in characters.
    num_buckets : int
        How many buckets there are.

    Returns
    -------
    list of int
    """
    return ngram_buckets([word.encode(errors="surrogatepass")], minn, maxn, num_buckets)[1].tolist()


class FastTextKeyedVectors(KeyedVectors):
    """`KeyedVectors` that also give a vector to a word never seen, from its character n-grams.

    A word that is neither in the vocabulary nor long enough for an n-gram has a zero vector. Methods that leave
    unknown words out of a list, such as `get_mean_vector` and `wmdistance`, leave it out too.

    Parameters
    ----------
    vector_size : int
        Numbers in a vector.
    min_n, max_n : int
        The shortest and the longest n-gram, in characters.
    bucket : int
        How many rows the n-grams are hashed into.
    count : int, default 0
        Empty places to make, for `add_vector` to fill.
    dtype : numpy.dtype, default numpy.float32
        Type of the numbers.

    Attributes
    ----------
    vectors_vocab : numpy.ndarray of shape (keys, vector_size)
        Each word's own row.
    vectors_ngrams : numpy.ndarray of shape (bucket, vector_size)
        The rows of the n-grams.
    vectors : numpy.ndarray of shape (keys, vector_size)
        For each word, the mean of its own row and those of its n-grams.
    """

    _vector_arrays = "vectors", "vectors_vocab", "vectors_ngrams"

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

    @classmethod
    def _empty_for(cls, vectors: np.ndarray) -> Self:
        result = cls(vectors.shape[1], min_n=0, max_n=0, bucket=0, dtype=vectors.dtype)
        result.vectors_vocab = vectors  # without n-grams a word's own row is its vector
        return result

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        vars(self).pop("buckets_word", None)
        if state.get("vectors") is None:  # gensim leaves them out
            self.adjust_vectors()

    def _row_arrays(self) -> tuple[str, ...]:
        return *super()._row_arrays(), "vectors_vocab", "vectors_vocab_lockf"

    def _ngrams(self, words: Iterable[Any] | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return where each word's buckets start, and the buckets of them all."""
        words = list(self.index_to_key if words is None else words)
        if others := [word for word in words if not isinstance(word, str | None)]:
            raise TypeError(f"fastText's tokens must be strings, not {others[0]!r}")
        encoded = [(word or "").encode(errors="surrogatepass") for word in words]
        return ngram_buckets(encoded, self.min_n, self.max_n, len(self.vectors_ngrams))

    @property
    def buckets_word(self) -> list[np.ndarray]:
        """The n-gram buckets of each word, as a list of arrays."""
        starts, rows = self._ngrams()
        return list(split_rows(rows, starts))

    def recalc_char_ngram_buckets(self) -> None:
        """Do nothing: buckets are always worked out from the current words."""

    def __contains__(self, word: Any) -> bool:
        """Return whether ``wv[word]`` gives a vector, as it does for any `str` if there are buckets."""
        return (self.bucket > 0 and isinstance(word, str)) or self.has_index_for(word)

    def _buckets_of(self, word: str) -> np.ndarray:
        return ngram_buckets([word.encode(errors="surrogatepass")], self.min_n, self.max_n, len(self.vectors_ngrams))[1]

    def _has_vector(self, key: Any) -> bool:
        return self.has_index_for(key) or (key in self and len(self._buckets_of(key)) > 0)

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        """Return the vector of a word; for one never seen, the mean of its n-grams, or zeros if it has none.

        Parameters
        ----------
        key : str
            Any word. An unknown one is a `KeyError` only if there are no buckets.
        norm : bool, default False
            Scale the vector to length 1.

        Returns
        -------
        numpy.ndarray
        """
        if key in self.key_to_index or not self.bucket or not isinstance(word := unboxed(key), str):
            return KeyedVectors.get_vector(self, key, norm)
        if word in self.key_to_index:
            return self.get_vector(word, norm)
        rows = self.vectors_ngrams.take(self._buckets_of(word), axis=0)
        vector = np.add.reduce(rows) / max(len(rows), 1)
        return unit_length(vector) if norm else vector

    def get_sentence_vector(self, sentence: Any) -> np.ndarray:
        """Return fastText's vector for a sentence: the mean of its words' vectors, each scaled to length 1.

        Parameters
        ----------
        sentence : list of str, or str
            The words, or a text, which is split at white space as fastText's own method does.

        Returns
        -------
        numpy.ndarray
            Words with a zero vector do not count towards the mean. Zeros if no word is left.
        """
        words = as_keys(sentence.split() if isinstance(sentence, str) else sentence, "sentence")
        units = unit_length(self._vectors_of([word for word in words if word in self]))
        count = int(np.count_nonzero(np.vecdot(units, units)))
        return np.add.reduce(units) / max(count, 1)

    def resize_vectors(self, seed: Any = 0) -> None:
        """Give each word and bucket that has no row yet a random one.

        Parameters
        ----------
        seed : int, default 0
            Seeds the new rows.
        """
        self.vectors_vocab = with_random_rows(self.vectors_vocab, len(self), seed)
        self.vectors_ngrams = with_random_rows(self.vectors_ngrams, self.bucket, None if seed is None else seed + 1)
        self.allocate_vecattrs()
        self.adjust_vectors()

    def _means(self, own_rows: np.ndarray, words: Iterable[Any] | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return the vectors that these rows and their words' n-grams give, and how many rows each is the mean of."""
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

    def _after_setting(self, rows: list[int]) -> None:
        """Set these words' own rows so that, with their n-grams, they give the vectors that they now have."""
        self.vectors_vocab = store.resized(self, "vectors_vocab", self.vectors_vocab)
        words = [self.index_to_key[row] for row in rows]
        rest, sizes = self._means(np.zeros((len(rows), self.vector_size), np.float32), words)
        self.vectors_vocab[rows] = (self.vectors[rows] - rest) * sizes[:, None]
