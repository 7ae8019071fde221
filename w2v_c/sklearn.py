"""A scikit-learn transformer from texts to vectors."""

import copy
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from itertools import compress
from typing import Any, Self

import numpy as np
import scipy
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from ._kernels.bags import count_ids
from ._kernels.tokens import TokenTable
from ._linalg import bags
from ._support.arrays import unit_rows
from ._support.checks import check_choice, check_positive
from ._support.keys import as_tokens, is_iterable, unboxed
from ._text.forms import composed, folded, lowered
from ._text.splitting import ALPHANUMERIC, TERMS
from .corpora.encoded import SENTENCE_END, UNKNOWN
from .corpora.sources import in_batches
from .models import KeyedVectors, Word2Vec
from .utils import effective_n_jobs

__all__ = ["EmbeddingVectorizer"]

_WORDS_TRAINED = 4_000_000  # what the default epochs aim at, as a small corpus needs many
_FEWEST_EPOCHS, _MOST_EPOCHS = 5, 50
_MOST_WORDS = 100_000  # in a trained vocabulary


class EmbeddingVectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Turns each text into a weighted mean of its word vectors.

    Words without a vector are skipped, and a text with none gives zeros.

    Parameters
    ----------
    vectors : KeyedVectors or model, optional
        Pretrained vectors, which are neither changed nor copied. A word of a raw text is looked up as it is
        written, then in lower case, then without accents. Without `vectors`, `fit` trains skip-gram vectors.
    pooling : {"mean", "tfidf", "sif"}
        How to weight words: equally; by their smoothed inverse document frequency; or by a / (a + frequency),
        after which the training texts' first singular vector is projected out (Arora et al. 2017).
    normalize : bool
        Scale each result to length 1.
    tokenizer : callable, optional
        Takes a raw text and returns its tokens. By default words are runs of letters and digits, and overlapping
        pairs of letters in scripts without spaces. For training, their case and accents are folded.
    sif_a : float
        The a of "sif": the frequency at which a word counts half.
    vector_size : int
        The size of trained vectors. A mean holds more of its words in a large space than in a small one.
    window : int
        The farthest that a context word is, in training. A wide window learns topics rather than grammar.
    min_count : int
        The lowest count of a word that gets a trained vector. At most 100,000 words do.
    epochs : int, optional
        Passes in training. By default, enough for 4 million words, but from 5 to 50.
    options : dict, optional
        Further arguments for `Word2Vec`.
    n_jobs : int, optional
        Threads for training: None means 1, and -1 every core. With more than one, results vary between runs.
    random_state : int, numpy.random.RandomState or None
        Seeds the training.

    Attributes
    ----------
    vectors_ : KeyedVectors
        The word vectors. Except for "sif", trained ones are shifted so that the training texts' mean is zero.
    weights_ : dict
        The weight of each word of the training texts; empty for "mean".
    unseen_weight_ : float
        The weight of any other word.
    common_direction_ : numpy.ndarray
        What "sif" projects out; otherwise zeros.

    Examples
    --------
    >>> texts = ["A warm, funny film.", "A dull film.", ["already", "split"]]
    >>> EmbeddingVectorizer(vector_size=8).fit_transform(texts).shape
    (3, 8)
    """

    def __init__(
        self,
        vectors: Any = None,
        *,
        pooling: str = "mean",
        normalize: bool = True,
        tokenizer: Callable[[str], Iterable[Any]] | None = None,
        sif_a: float = 1e-3,
        vector_size: int = 500,
        window: int = 20,
        min_count: int = 1,
        epochs: int | None = None,
        options: Mapping[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 1,
    ) -> None:
        self.vectors, self.pooling, self.normalize = vectors, pooling, normalize
        self.tokenizer, self.sif_a = tokenizer, sif_a
        self.vector_size, self.window, self.min_count, self.epochs = vector_size, window, min_count, epochs
        self.options, self.n_jobs, self.random_state = options, n_jobs, random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags

    def __sklearn_clone__(self) -> Self:
        # `clone` deep-copies parameters, and pretrained vectors can be gigabytes.
        bare = copy.copy(self)
        bare.vectors = None
        return BaseEstimator.__sklearn_clone__(bare).set_params(vectors=self.vectors)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train word vectors, unless some were given, and learn the weights of the words.

        Parameters
        ----------
        X : iterable of str or of list
            Raw texts, or lists of tokens, which are used as they are.
        y : object
            Not used.
        """
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Return `fit(X).transform(X)`, reading `X` only once.

        Parameters
        ----------
        X : iterable of str or of list
            Raw texts, or lists of tokens, which are used as they are.
        y : object
            Not used.
        """
        return self._finished(self._fit(X))

    def transform(self, X: Any) -> np.ndarray:
        """Return a row of float32 for each text.

        Parameters
        ----------
        X : iterable of str or of list
            Raw texts, or lists of tokens, which are used as they are.
        """
        check_is_fitted(self)
        documents = self._documents(X, self.vectors_)
        return self._finished(self._pooled(*_count(documents, self.vectors_)))

    def _fit(self, X: Any) -> np.ndarray:
        """Fit, and return the pooled vectors of `X`."""
        check_choice("pooling", self.pooling, ("mean", "tfidf", "sif"))
        check_positive("sif_a", self.sif_a)
        check_choice("normalize", self.normalize, (True, False))
        if self.tokenizer is not None and not callable(self.tokenizer):
            raise TypeError(f"tokenizer must be a function from a text to its tokens, not {self.tokenizer!r:.50}")
        wv = getattr(self.vectors, "wv", self.vectors)
        if wv is not None and not isinstance(wv, KeyedVectors):
            raise TypeError(
                f"vectors must be KeyedVectors or a model, not {self.vectors!r:.50}; "
                "open a file with KeyedVectors.load_word2vec_format or KeyedVectors.load"
            )
        if wv is not None and self.options:
            raise ValueError("options= is for training, and pretrained vectors are not trained")
        documents = list(self._documents(X, wv))
        if not any(documents):
            raise ValueError("there is nothing to learn from: no text in X has a word")
        wv = self._train(documents) if wv is None else wv
        counts, keys = _count(documents, wv)
        if not keys:
            example = next(filter(None, documents))[0]
            raise ValueError(f"the vectors have none of the words in X, such as {example!r}")
        self.vectors_, self._n_features_out = wv, wv.vector_size
        self._learn_weights(counts, keys)
        pooled, has_words = self._pooled(counts, keys), np.diff(counts.indptr) > 0
        self.common_direction_ = np.zeros(wv.vector_size, np.float32)
        if self.pooling == "sif":
            self.common_direction_ = np.linalg.eigh(pooled.T @ pooled)[1][:, -1].copy()
        elif self.vectors is None and has_words.sum() > 1:
            # Trained vectors share a large common part, which would leave all unit vectors close together.
            centre = pooled[has_words].mean(axis=0)
            wv.vectors -= centre
            pooled[has_words] -= centre
        return pooled

    def _documents(self, X: Any, wv: KeyedVectors | None) -> Iterable[list[Any]]:
        """Yield the tokens of each text, spelt as in `wv` if there are vectors yet."""
        splitter = TERMS if self.vectors is None else ALPHANUMERIC
        # Trained keys are folded, unless they came from lists of tokens.
        forms = (folded, str, lowered) if self.vectors is None else (str, lowered, folded)
        as_key = cache(folded if wv is None else partial(_key_for, wv, forms))
        for number, text in enumerate(_texts_of(X)):
            if not isinstance(text, str):
                if isinstance(text, bytes) or not is_iterable(text):
                    raise TypeError(f"X[{number}] is {text!r:.50}, not a str or a list of tokens")
                yield as_tokens(text, f"X[{number}]")
            elif self.tokenizer is not None:
                yield as_tokens(self.tokenizer(text), "what tokenizer returns")
            else:
                yield list(map(as_key, splitter.words(composed(text))))

    def _train(self, documents: list[list[Any]]) -> KeyedVectors:
        enough = min(max(_WORDS_TRAINED // sum(map(len, documents)), _FEWEST_EPOCHS), _MOST_EPOCHS)
        settings = {
            "sg": 1,
            "vector_size": self.vector_size,
            "window": self.window,
            "min_count": self.min_count,
            "max_final_vocab": _MOST_WORDS,
            "epochs": enough if self.epochs is None else self.epochs,
            "workers": effective_n_jobs(self.n_jobs),
            "seed": int(check_random_state(self.random_state).randint(2**31 - 1)),
            "progress": False,
        }
        return Word2Vec(documents, **{**settings, **(self.options or {})}).wv

    def _learn_weights(self, counts: Any, keys: list[Any]) -> None:
        self.weights_: dict[Any, float] = {}
        self.unseen_weight_ = 1.0
        if self.pooling == "tfidf":
            self.unseen_weight_ = float(np.log1p(counts.shape[0]) + 1)
            weights = self.unseen_weight_ - np.log1p(np.bincount(counts.indices))
        elif self.pooling == "sif":
            weights = self.sif_a / (self.sif_a + np.bincount(counts.indices, counts.data) / counts.data.sum())
        else:
            return
        self.weights_ = dict(zip(keys, weights.tolist(), strict=True))

    def _pooled(self, counts: Any, keys: list[Any]) -> np.ndarray:
        """Return the weighted mean of the vectors of `keys` for each row of `counts`."""
        if not keys:
            return np.zeros((counts.shape[0], self.vectors_.vector_size), np.float32)
        weights = counts.data * np.array([self.weights_.get(key, self.unseen_weight_) for key in keys])[counts.indices]
        shares = weights / bags.for_entries(counts, bags.row_sums(counts, weights))
        return bags.with_data(counts, shares.astype(np.float32)) @ self.vectors_[keys].astype(np.float32, copy=False)

    def _finished(self, pooled: np.ndarray) -> np.ndarray:
        if self.common_direction_.any():
            pooled -= np.outer(pooled @ self.common_direction_, self.common_direction_)
        return unit_rows(pooled) if self.normalize else pooled


def _texts_of(X: Any) -> Iterable[Any]:
    if isinstance(X, str | bytes):
        raise ValueError(f"X is one {type(X).__name__}; pass a list of texts")
    if isinstance(X, Mapping) or not is_iterable(X) or bags.is_sparse(X):
        raise TypeError(f"X must be a list of texts, not a {type(X).__name__}")
    if hasattr(X, "columns") or (isinstance(X, np.ndarray) and X.shape[1:] == (1,)):
        if X.shape[1] != 1:
            raise ValueError(f"X has {X.shape[1]} columns; pass only the one that holds the texts")
        X = np.asarray(X)[:, 0]
    return unboxed(X)


def _key_for(wv: KeyedVectors, forms: Iterable[Callable[[str], str]], word: str) -> str:
    """Return the first spelling of `word` that is a key. Failing that, subword vectors get it in lower case."""
    return next((key for form in forms if (key := form(word)) in wv.key_to_index), lowered(word))


def _count(documents: Iterable[list[Any]], wv: KeyedVectors) -> tuple[Any, list[Any]]:
    """Return a matrix of counts with a row for each document, and the key of each column. Each key has a vector."""
    table = TokenTable()
    ids = np.concatenate([np.zeros(0, np.int32), *map(table.encode_lists, in_batches(documents))])
    tokens = table.keys(np.arange(len(table)))
    # `in` knows the words that subwords can build, but also takes any small integer for a row number.
    is_known = np.array([token in (wv if isinstance(token, str) else wv.key_to_index) for token in tokens], bool)
    columns = np.append(np.where(is_known, is_known.cumsum() - 1, UNKNOWN), SENTENCE_END).astype(np.int32)
    keys = list(compress(tokens, is_known))
    arrays = count_ids(columns[ids], len(keys))
    return scipy.sparse.csr_matrix(arrays, shape=(len(arrays[2]) - 1, len(keys))), keys
