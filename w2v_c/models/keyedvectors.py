"""`KeyedVectors`: keys with their vectors, to query, score and exchange with other tools."""

import logging
import warnings
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from .._formats import word2vec as word2vec_format
from .._support.checks import check_choice, check_integer, check_number
from .._support.files import check_writable, is_path, name_of
from . import _evaluation
from ._queries import VectorQueries

logger = logging.getLogger(__name__)

REAL = np.float32


class KeyedVectors(VectorQueries):
    """A vector for each key. `vectors[i]` belongs to `index_to_key[i]`; `count` makes empty places."""

    vectors_lockf: np.ndarray

    @classmethod
    def _check_loaded(cls, model: Any, name: str) -> None:
        if not hasattr(model, "wv"):  # as in gensim, a whole model comes back as it is
            super()._check_loaded(model, name)

    def vectors_for_all(
        self, keys: Iterable[Any], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> KeyedVectors:
        """A new set with those of `keys` that have a vector here, in the order given."""
        available = self if allow_inference else self.key_to_index
        found = [key for key in dict.fromkeys(keys) if key in available]
        vectors = self[found] if found else self.vectors[:0].copy()
        result = KeyedVectors._of(found, vectors, np.arange(len(found), 0, -1))
        rows = np.array([self.get_index(key, -1) for key in found], np.intp)
        for attr, values in self.expandos.items() if copy_vecattrs else ():
            copied = result.expandos.get(attr, np.zeros(len(found))).astype(values.dtype)
            copied[rows >= 0] = values[rows[rows >= 0]]
            result.expandos[attr] = copied
        return result

    @classmethod
    def _of(cls, keys: list[Any], vectors: np.ndarray, counts: np.ndarray) -> Self:
        result = cls(vectors.shape[1], dtype=vectors.dtype)
        result._set_keys(keys)
        result.vectors, result.expandos["count"], result.next_index = vectors, counts, len(keys)
        return result

    def evaluate_word_analogies(
        self,
        analogies: Any,
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
    ) -> tuple[float, list[dict[str, Any]]]:
        """The share of the questions in a file answered right, and each section's right and wrong ones.

        A question with a word beyond the first `restrict_vocab` keys is skipped, or with
        `dummy4unknown` counted as wrong. The last section is the total.
        """
        check_choice("similarity_function", similarity_function, ("most_similar", "most_similar_cosmul"))
        multiply = similarity_function == "most_similar_cosmul"
        return _evaluation.score_analogies(self, analogies, restrict_vocab, case_insensitive, dummy4unknown, multiply)

    def evaluate_word_pairs(
        self,
        pairs: Any,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        """Pearson and Spearman correlations with a file of rated pairs, and the percentage of unknown pairs."""
        return _evaluation.score_pairs(
            self, pairs, delimiter, encoding, restrict_vocab, case_insensitive, dummy4unknown
        )

    @staticmethod
    def log_accuracy(section: dict[str, Any]) -> None:
        logger.info("%s: %.1f%%", section["section"], 100 * _evaluation.accuracy(section))

    @staticmethod
    def log_evaluate_word_pairs(pearson: Any, spearman: Any, oov: float, pairs: Any) -> None:
        logger.info("%s: Pearson %.4f, Spearman %.4f, %.1f%% unknown", pairs, pearson[0], spearman[0], oov)

    def save_word2vec_format(
        self,
        fname: Any,
        fvocab: Any = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """Write the C tool's format, most frequent key first, and the counts to `fvocab`."""
        order = np.flatnonzero([key is not None for key in self.index_to_key])
        ranks = self.expandos.get(sort_attr)
        if ranks is not None:
            order = order[::-1][np.argsort(ranks[order[::-1]], kind="stable")[::-1]]
        elif fvocab is not None:
            raise ValueError(f"cannot write fvocab: these vectors have no {sort_attr!r} attribute")
        names = word2vec_format.encode_keys(map(self.index_to_key.__getitem__, order.tolist()), binary, prefix)
        if set(map(type, self.key_to_index)) - {str} and len(set(names)) < len(names):
            raise ValueError("two keys, such as 1 and '1', would be written alike; use save()")
        if is_path(fvocab):
            check_writable(fvocab)
        count = None if not write_header else len(names) if total_vec is None else total_vec
        word2vec_format.write_vectors(fname, names, self.vectors, order, binary, count, append)
        if fvocab is not None and ranks is not None:
            word2vec_format.write_counts(fvocab, names, ranks[order].tolist(), append)

    @classmethod
    def load_word2vec_format(
        cls,
        fname: Any,
        fvocab: Any = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: Any = REAL,
        no_header: bool = False,
    ) -> Self:
        """Read the C tool's format, or text without a header such as GloVe's. `limit` reads the first rows."""
        limit = None if limit is None else check_integer("limit", limit, 0)
        frequencies = None if fvocab is None else word2vec_format.read_counts(fvocab, encoding, unicode_errors)
        keys, vectors = word2vec_format.Reader(
            fname, binary, encoding, unicode_errors, limit, datatype, no_header
        ).read()
        result = cls._of(keys, vectors, np.arange(len(keys), 0, -1))
        if len(result.key_to_index) < len(keys):
            first_rows = dict(zip(reversed(keys), range(len(keys) - 1, -1, -1), strict=True))
            repeated = [key for row, key in enumerate(keys) if first_rows[key] != row]
            warnings.warn(
                f"{name_of(fname)}: {len(repeated)} rows repeat a key, such as {repeated[0]!r}; the first row wins",
                stacklevel=2,
            )
            result._take(np.sort(list(first_rows.values())))
        if frequencies is not None:
            if missing := [key for key in result.index_to_key if key not in frequencies]:
                warnings.warn(
                    f"{name_of(fvocab)} has no count for {len(missing)} keys, such as {missing[0]!r}", stacklevel=2
                )
            result.expandos["count"] = np.array([frequencies.get(key, 0) for key in result.index_to_key], np.int64)
        logger.info("loaded %s from %s", result, name_of(fname))
        return result

    def intersect_word2vec_format(
        self,
        fname: Any,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Take a file's vectors for the keys that are here too. `lockf=1.0` lets them train on; 0 freezes them."""
        check_number("lockf", lockf)
        other = KeyedVectors.load_word2vec_format(fname, None, binary, encoding, unicode_errors)
        if other.vector_size != self.vector_size:
            raise ValueError(f"{name_of(fname)} has vectors of size {other.vector_size}, not {self.vector_size}")
        shared = [key for key in self.index_to_key if str(key) in other.key_to_index]
        if not shared:
            warnings.warn(
                f"{name_of(fname)} has none of these {len(self)} keys; is the vocabulary built?", stacklevel=2
            )
            return
        locks = np.array(np.broadcast_to(getattr(self, "vectors_lockf", 1), len(self)), REAL)
        self.add_vectors(shared, other[[str(key) for key in shared]], replace=True)
        locks[[self.key_to_index[key] for key in shared]] = lockf
        self.vectors_lockf = locks
        logger.info("took %d vectors from %s", len(shared), name_of(fname))


Word2VecKeyedVectors = KeyedVectors
load_word2vec_format = KeyedVectors.load_word2vec_format


def pseudorandom_weak_vector(size: int, seed_string: str | None = None, hashfxn: Any = hash) -> np.ndarray:
    """A small random vector, the same each time for one `seed_string` and `hashfxn`."""
    random = np.random.default_rng(hashfxn(seed_string) & 0xFFFFFFFF if seed_string else None)
    return (random.random(size, REAL) - 0.5) / size
