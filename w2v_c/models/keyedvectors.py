"""`KeyedVectors`: keys with their vectors, to query, score and exchange with other tools.

The class holds the data and the documentation. The work is done in `_vectors`.
"""

import copy
import logging
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar, Self

import numpy as np

from .._formats import word2vec as word2vec_format
from .._formats.saveload import SaveLoad
from .._support.arrays import row_norms
from .._support.checks import check_choice, check_integer, check_number
from .._support.files import name_of
from .._support.keys import as_key, as_keys, as_tokens
from .._support.limits import MAX_VECTOR_SIZE, MAX_VOCABULARY
from .._training.weights import with_random_rows
from .._vectors import exchange, queries, store
from .._vectors.queries import Neighbours, most_similar_batch
from .._vectors.search import all_cosines, unit_length
lazy from .._vectors import alignment, baskets, evaluation

__all__ = ["KeyedVectors", "REAL", "Word2VecKeyedVectors", "load_word2vec_format", "pseudorandom_weak_vector"]

logger = logging.getLogger(__name__)

REAL = np.float32


class KeyedVectors(SaveLoad):
    """A vector for each key, where a key is a word, an item id or any other hashable value.

    ``wv[key]`` gives a vector and ``wv[keys]`` a matrix; both can be assigned to and deleted. Wherever a method takes
    several keys, they may be in a list, an iterator, or a NumPy, pandas, Polars or Arrow column. A `str` in their
    place is a `TypeError`. A zero vector has a similarity of 0 with everything.

    Parameters
    ----------
    vector_size : int
        Numbers in a vector.
    count : int, default 0
        Empty places to make, for `add_vector` to fill.
    dtype : numpy.dtype, default numpy.float32
        Type of the numbers.
    mapfile_path : None
        Unused, as in gensim. To map a saved file, call ``load(path, mmap="r")``.

    Attributes
    ----------
    vectors : numpy.ndarray of shape (keys, vector_size)
        C-contiguous, and row ``i`` belongs to ``index_to_key[i]``. Queries see a change to it at once.
    index_to_key : list
        The key of each row.
    key_to_index : dict
        The row of each key.
    expandos : dict of numpy.ndarray
        Attributes with a value for each row, such as ``"count"``.
    norms : numpy.ndarray or None
        The lengths that `fill_norms` last measured.
    vectors_lockf : numpy.ndarray
        In a model's vectors, a factor on the training of each row, or one for all. 0 freezes a vector.

    Examples
    --------
    >>> wv = KeyedVectors(2)
    >>> wv.add_vectors(["cat", "dog", "tax"], [[4, 3], [3, 4], [-1, 0]])
    >>> [(key, round(cosine, 2)) for key, cosine in wv.most_similar("cat")]
    [('dog', 0.96), ('tax', -0.8)]
    """

    # Slots keep these caches out of `__dict__`, from which some packages rebuild the object.
    __slots__ = ("_buffers", "_integer_keys")
    _buffers: dict[str, np.ndarray]
    _integer_keys: tuple[int, int, bool]
    _gensim_lists: ClassVar[tuple[str, ...]] = ()  # empty attributes, which `patch_gensim` asks for
    _vector_arrays: ClassVar[tuple[str, ...]] = ("vectors",)  # the attributes whose rows are vectors
    vectors_lockf: np.ndarray

    def __init__(self, vector_size: int, count: int = 0, dtype: Any = REAL, mapfile_path: Any = None) -> None:
        self.vector_size = check_integer("vector_size", vector_size, 0, MAX_VECTOR_SIZE)
        self.index_to_key: list[Any] = [None] * check_integer("count", count, 0, MAX_VOCABULARY)
        self.key_to_index: dict[Any, int] = {}
        self.next_index = 0
        self.vectors: np.ndarray = np.zeros((len(self.index_to_key), self.vector_size), dtype)
        self.norms: np.ndarray | None = None
        self.expandos: dict[str, np.ndarray] = {}
        vars(self).update({name: [] for name in self._gensim_lists})

    @classmethod
    def _of(cls, keys: list[Any], vectors: np.ndarray, counts: np.ndarray) -> Self:
        result = cls._empty_for(vectors)
        result._set_keys(keys)
        result.vectors, result.expandos["count"], result.next_index = vectors, counts, len(keys)
        return result

    @classmethod
    def _empty_for(cls, vectors: np.ndarray) -> Self:
        return cls(vectors.shape[1], dtype=vectors.dtype)

    @classmethod
    def _check_loaded(cls, model: Any, name: str) -> None:
        if not hasattr(model, "wv"):  # as in gensim, a whole model comes back as it is
            super()._check_loaded(model, name)

    def __getstate__(self) -> dict[str, Any]:
        """Return what is saved, which leaves out `norms`, and `key_to_index` if the keys give it."""
        state = {name: value for name, value in super().__getstate__().items() if name not in self._gensim_lists}
        state["norms"] = None
        keys, indices = self.index_to_key, self.key_to_index
        if list(indices) == keys and list(indices.values()) == list(range(len(keys))):
            del state["key_to_index"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Restore what `__getstate__` or gensim saved."""
        super().__setstate__(state)
        vars(self).pop("mapfile_path", None)
        vars(self).update({name: [] for name in self._gensim_lists})
        if "key_to_index" not in state:
            self._set_keys(self.index_to_key)

    def __str__(self) -> str:
        """Name the class, the size of a vector and the number of keys."""
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def _set_keys(self, keys: list[Any]) -> None:
        store.set_keys(self, keys)

    def _append_keys(self, keys: list[Any]) -> None:
        store.append_keys(self, keys)

    def _row_arrays(self) -> tuple[str, ...]:
        """Return the names of the attributes that may have a row for each key."""
        return "vectors", "vectors_lockf"

    # Looking up

    def __len__(self) -> int:
        """Return the number of rows."""
        return len(self.index_to_key)

    def __iter__(self) -> Iterator[np.ndarray]:
        """Iterate over the vectors. The keys are in `index_to_key`."""
        return iter(self.vectors)

    def __contains__(self, key: Any) -> bool:
        """Return whether ``wv[key]`` gives a vector."""
        return key in self.key_to_index or (type(key) is not str and store.row_of(self, key, -1) >= 0)

    def _has_vector(self, key: Any) -> bool:
        return key in self

    def __getitem__(self, key_or_keys: Any) -> np.ndarray:
        """Return the vector of one key, or a matrix with a row for each of several."""
        if type(key_or_keys) is str or type(key_or_keys) is int or store.is_key(self, key_or_keys):
            return self.get_vector(key_or_keys)
        if not (keys := as_tokens(key_or_keys, "keys")):
            raise ValueError("cannot look up an empty list of keys")
        return self._vectors_of(keys)

    def _vectors_of(self, keys: list[Any]) -> np.ndarray:
        rows: list[Any] = list(map(self.key_to_index.get, keys))
        if None in rows:
            return np.array([self.get_vector(key) for key in keys])
        vectors = np.asarray(self.vectors)
        return vectors.take(rows, axis=0) if vectors.flags.c_contiguous else vectors[rows]  # `take` would copy it all

    def get_index(self, key: Any, default: Any = None) -> int:
        """Return the row of a key.

        Parameters
        ----------
        key : str or int
            Where no key is an integer, an integer stands for its own row.
        default : int, optional
            What to return for an unknown key, instead of raising `KeyError`.

        Returns
        -------
        int
        """
        row = self.key_to_index.get(key)
        return store.row_of(self, key, default) if row is None else row

    def has_index_for(self, key: Any) -> bool:
        """Return whether a key has a row of its own, which a word known only by its n-grams has not.

        Parameters
        ----------
        key : str or int
            Any key.

        Returns
        -------
        bool
        """
        return key in self.key_to_index or (type(key) is not str and store.row_of(self, key, -1) >= 0)

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        """Return the vector of a key, or raise `KeyError`.

        Parameters
        ----------
        key : str or int
            A key in the vocabulary.
        norm : bool, default False
            Scale the vector to length 1.

        Returns
        -------
        numpy.ndarray
            Read-only. Without `norm` it is a view of the row.
        """
        row = self.key_to_index.get(key)
        vector = self.vectors[store.row_of(self, key) if row is None else row]
        if norm:
            vector = unit_length(vector)
        vector.setflags(False)
        return vector

    def get_normed_vectors(self) -> np.ndarray:
        """Return a copy of `vectors` with each row scaled to length 1."""
        return unit_length(self.vectors)

    def get_mean_vector(
        self,
        keys: Iterable[Any],
        weights: Iterable[float] | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> np.ndarray:
        """Return the weighted mean of the vectors of several keys.

        Parameters
        ----------
        keys : list of str, int or numpy.ndarray
            Keys, or vectors, which are taken as they are.
        weights : list of float, optional
            One for each key. The sum is divided by the sum of their absolute values.
        pre_normalize : bool, default True
            Scale each key's vector to length 1 first.
        post_normalize : bool, default False
            Scale the mean to length 1.
        ignore_missing : bool, default True
            Leave out a key that has no vector, instead of raising `KeyError`.

        Returns
        -------
        numpy.ndarray
            Zeros if no key has a vector.

        Examples
        --------
        >>> wv = KeyedVectors(2)
        >>> wv.add_vectors(["red", "car"], [[2, 0], [0, 1]])
        >>> wv.get_mean_vector("the red car".split()).tolist()
        [0.5, 0.5]
        """
        if not (terms := queries.as_terms(keys, "keys")):
            raise ValueError("cannot compute a mean with no input")
        mean = queries.mean_vector(self, terms, weights, pre_normalize, ignore_missing)
        return unit_length(mean) if post_normalize else mean

    def vectors_for_all(
        self, keys: Iterable[Any], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> KeyedVectors:
        """Return a new set with those of `keys` that have a vector here, in the order given.

        Parameters
        ----------
        keys : list of str or int
            Repeated and unknown keys are left out.
        allow_inference : bool, default True
            Include words that get a vector from their n-grams.
        copy_vecattrs : bool, default False
            Copy the keys' attributes too.

        Returns
        -------
        KeyedVectors
        """
        available = self if allow_inference else self.key_to_index
        found = [key for key in dict.fromkeys(as_keys(keys, "keys")) if key in available]
        result = KeyedVectors._of(found, self._vectors_of(found), np.arange(len(found), 0, -1))
        if copy_vecattrs:
            store.copy_attributes(self, result, found)
        return result

    def fill_norms(self, force: bool = False) -> None:
        """Set `norms` to the current length of each vector. No query depends on it.

        Parameters
        ----------
        force : bool, default False
            Makes no difference: the lengths are always measured anew.
        """
        self.norms = row_norms(self.vectors)

    # Changing keys, vectors and attributes

    def __setitem__(self, keys: Any, weights: Any) -> None:
        """Add or replace the vector of one key, or those of a list or column of keys."""
        if type(keys) is str or isinstance(keys, tuple | frozenset):  # a tuple is one key, even a new one
            self.add_vector(keys, np.ravel(weights))
        else:
            self.add_vectors(keys, weights, replace=True)

    def __delitem__(self, keys: Any) -> None:
        """Do as `remove_keys`."""
        self.remove_keys(keys)

    def add_vector(self, key: Any, vector: Any) -> int:
        """Add a key with its vector, or replace its vector. A new key takes a place left empty by `count`, if any.

        Parameters
        ----------
        key : str or int
            Any hashable value but None and NaN.
        vector : array_like of shape (vector_size,)
            Its vector.

        Returns
        -------
        int
            The row of the key.
        """
        return store.set_vector(self, key if type(key) is str else as_key(key), vector)

    def add_vectors(
        self, keys: Any, weights: Any, extras: Mapping[str, Any] | None = None, replace: bool = False
    ) -> None:
        """Add keys with their vectors and attributes.

        Parameters
        ----------
        keys : list of str or int
            The keys, or one key.
        weights : array_like of shape (len(keys), vector_size)
            Their vectors.
        extras : dict of str to array_like, optional
            Attributes, each with a value for every one of `keys`.
        replace : bool, default False
            Give a key that is already there the new vector. Otherwise it keeps its own.
        """
        weights = np.reshape(weights, (1, -1)) if store.is_key(self, keys) else weights
        store.add_vectors(self, store.one_or_many(self, keys), weights, extras or {}, replace)

    def _after_setting(self, rows: list[int]) -> None:
        """Let a subclass bring its other arrays into line with these rows of `vectors`."""

    def remove_keys(self, keys: Any) -> None:
        """Remove keys with their vectors and attributes. Later keys move up.

        Parameters
        ----------
        keys : list of str or int
            The keys, or one key. An unknown one is a `KeyError`, and then nothing is removed.
        """
        rows = [self.get_index(key) for key in store.one_or_many(self, keys)]
        store.keep_rows(self, np.delete(np.arange(len(self)), rows))

    def sort_by_descending_frequency(self) -> None:
        """Reorder the keys by their ``"count"`` attribute, highest first."""
        if len(self):
            store.keep_rows(self, np.argsort(self.expandos["count"], kind="stable")[::-1])

    def resize_vectors(self, seed: Any = 0) -> None:
        """Give each key that has no vector yet a random one.

        Parameters
        ----------
        seed : int, default 0
            Seeds the new vectors.
        """
        self.vectors, self.norms = with_random_rows(self.vectors, len(self), seed), None
        self.allocate_vecattrs()

    def unit_normalize_all(self) -> None:
        """Scale every vector to length 1, in place. Training cannot sensibly go on afterwards."""
        norms = row_norms(self.vectors)
        self.vectors /= np.where(norms == 0, 1, norms)[:, None]
        self.norms = np.sign(norms)

    def allocate_vecattrs(self, attrs: Iterable[str] | None = None, types: Iterable[Any] | None = None) -> None:
        """Give each attribute an array with a place for every key.

        Parameters
        ----------
        attrs : list of str, optional
            Names of attributes. By default, those that exist are resized.
        types : list of type, optional
            The type of each of `attrs`.
        """
        if attrs is None:
            for attr in self.expandos:
                store.allocate_attribute(self, attr)
        else:
            for attr, kind in zip(as_tokens(attrs, "attrs"), types or (), strict=True):
                store.allocate_attribute(self, attr, kind)

    def set_vecattr(self, key: Any, attr: str, val: Any) -> None:
        """Set an attribute of a key. The first value of a new attribute sets its type.

        Parameters
        ----------
        key : str or int
            A key in the vocabulary.
        attr : str
            Name of the attribute.
        val : object
            Its value. One that the attribute's type would cut short, such as 0.5 among integers, is a `TypeError`.
        """
        row = self.get_index(key)
        store.allocate_attribute(self, attr, type(val))[row] = val

    def get_vecattr(self, key: Any, attr: str) -> Any:
        """Return an attribute of a key.

        Parameters
        ----------
        key : str or int
            A key in the vocabulary.
        attr : str
            Name of the attribute, such as ``"count"``.

        Returns
        -------
        object
        """
        row = self.key_to_index.get(key)
        return self.expandos[attr][store.row_of(self, key) if row is None else row]

    # Neighbours

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
        among: Iterable[Any] | None = None,
    ) -> Any:
        """Find the keys nearest, by cosine, to the sum of `positive` minus that of `negative`.

        Parameters
        ----------
        positive, negative : key, numpy.ndarray or list, optional
            A term, or a list of terms and (term, weight) pairs. A term is a key, whose vector is scaled to length 1
            and which is left out of the answer, or a vector, which is taken as it is.
        topn : int or None, default 10
            How many keys to return.
        clip_start, clip_end : int, optional
            Search only these rows.
        restrict_vocab : int, optional
            Search only the first so many keys, which in a trained model are the commonest. Overrides the clips.
        indexer : object, optional
            An approximate index to ask instead, through its ``most_similar(vector, topn)``.
        among : list of str or int, optional
            Search only these keys.

        Returns
        -------
        list of (key, float)
            Keys and their cosines, nearest first. With ``topn=None``, an array of the cosine of each searched row.

        Examples
        --------
        >>> wv = KeyedVectors(2)
        >>> wv.add_vectors(["man", "woman", "king", "queen", "boy"], [[1, 0], [1, 1], [0, -1], [-1, 1], [2, 0]])
        >>> wv.most_similar(["woman"], ["man"], topn=1)[0][0]
        'queen'
        """
        if topn is not None and topn < 1:
            return []
        query = queries.query_of(self, positive, negative)
        if indexer is None or topn is None:
            scope = queries.scope_of(self, clip_start, clip_end, restrict_vocab, among)
            return queries.neighbours(self, scope, query, topn)
        if among is not None or restrict_vocab or clip_start or clip_end:
            raise ValueError("an indexer searches all that it holds; it cannot be restricted to some keys")
        return indexer.most_similar(query[0], topn)

    def most_similar_batch(
        self,
        queries: Iterable[Any],
        topn: int = 10,
        restrict_vocab: int | None = None,
        among: Iterable[Any] | None = None,
        negatives: Iterable[Any] | None = None,
    ) -> list[Neighbours]:
        """Answer many `most_similar` queries at once, about ten times as fast as one by one.

        Parameters
        ----------
        queries : list
            The `positive` of each query.
        topn : int, default 10
            How many keys to return for each.
        restrict_vocab : int, optional
            Search only the first so many keys.
        among : list of str or int, optional
            Search only these keys.
        negatives : list, optional
            The `negative` of each query.

        Returns
        -------
        list of list of (key, float)
        """
        return most_similar_batch(self, queries, negatives, topn, restrict_vocab, among)

    def most_similar_cosmul(
        self, positive: Any = None, negative: Any = None, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """Find keys by the multiplicative objective of Levy and Goldberg (2014), which suits analogies.

        A key's score is the product of ``(1 + cosine) / 2`` over `positive`, divided by that over `negative`.

        Parameters
        ----------
        positive, negative : key, numpy.ndarray or list, optional
            As in `most_similar`. A vector scores as its key does, whatever its length. A weight is an exponent.
        topn : int or None, default 10
            How many keys to return.
        restrict_vocab : int, optional
            Search only the first so many keys.

        Returns
        -------
        list of (key, float)
            Keys and their scores, best first. With ``topn=None``, an array of the score of each searched row.
        """
        if topn is not None and topn < 1:
            return []
        scope = queries.scope_of(self, restrict_vocab=restrict_vocab)
        return queries.neighbours_by_cosmul(self, scope, positive, negative, topn)

    def similar_by_key(self, key: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """Find the keys nearest to one key.

        Parameters
        ----------
        key : str or int
            A key in the vocabulary.
        topn, restrict_vocab : int, optional
            As in `most_similar`.

        Returns
        -------
        list of (key, float)
        """
        return self.most_similar(key if type(key) is str else [key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """Do as `similar_by_key`.

        Parameters
        ----------
        word : str or int
            A key in the vocabulary.
        topn, restrict_vocab : int, optional
            As in `most_similar`.

        Returns
        -------
        list of (key, float)
        """
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(self, vector: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """Find the keys nearest to a vector.

        Parameters
        ----------
        vector : array_like of shape (vector_size,)
            Any length will do.
        topn, restrict_vocab : int, optional
            As in `most_similar`.

        Returns
        -------
        list of (key, float)
        """
        return self.similar_by_key(np.asarray(vector), topn, restrict_vocab)

    def most_similar_to_given(self, key1: Any, keys_list: Iterable[Any]) -> Any:
        """Return the one of `keys_list` that is nearest to `key1`.

        Parameters
        ----------
        key1 : str or int
            A key in the vocabulary.
        keys_list : list of str or int
            The keys to choose from.

        Returns
        -------
        str or int
        """
        keys = as_keys(keys_list, "keys_list")
        return keys[self.cosine_similarities(self[key1], self[keys]).argmax()]

    def closer_than(self, key1: Any, key2: Any) -> list[Any]:
        """Return the keys that are closer to `key1` than `key2` is.

        Parameters
        ----------
        key1, key2 : str or int
            Keys in the vocabulary.

        Returns
        -------
        list of str or int
            In the order of their rows.
        """
        keys = self.index_to_key
        return [keys[row] for row in queries.closer_rows(self, key1, key2)]

    def rank(self, key1: Any, key2: Any) -> int:
        """Return the place of `key2` among the neighbours of `key1`.

        Parameters
        ----------
        key1, key2 : str or int
            Keys in the vocabulary.

        Returns
        -------
        int
            1 if `key2` is the most similar key.
        """
        return len(queries.closer_rows(self, key1, key2)) + 1

    def recommend(
        self,
        basket: Iterable[Any],
        topn: int = 10,
        *,
        history: int | None = None,
        repeats: bool = False,
        among: Iterable[Any] | None = None,
    ) -> Neighbours:
        """Recommend items for a basket: those nearest to the mean direction of its items.

        Parameters
        ----------
        basket : list of str or int
            Items, oldest first. Unknown ones are left out.
        topn : int, default 10
            How many items to return.
        history : int, optional
            Go by only the last so many known items. By default, by all. For what comes next in a long session, pass 1.
        repeats : bool, default False
            Let items of the basket be recommended again.
        among : list of str or int, optional
            Recommend only these items, such as those in stock. Unknown ones are left out.

        Returns
        -------
        list of (key, float)
            Items and their cosines, best first. Empty if the basket has no known item.

        Examples
        --------
        >>> wv = KeyedVectors(2)
        >>> wv.add_vectors(["tent", "stove", "lamp", "tie"], [[1, 0], [1, 1], [2, 1], [-1, 0]])
        >>> [item for item, _ in wv.recommend(["tent", "stove", "new item"], topn=1)]
        ['lamp']
        """
        return baskets.recommend(self, basket, topn, history, repeats, among)

    # Comparing

    def similarity(self, w1: Any, w2: Any) -> Any:
        """Return the cosine of the vectors of two keys.

        Parameters
        ----------
        w1, w2 : str or int
            Keys in the vocabulary.

        Returns
        -------
        numpy.float32
            From -1 to 1.
        """
        return queries.cosine(self[w1], self[w2])

    def distance(self, w1: Any, w2: Any) -> Any:
        """Return 1 minus the `similarity` of two keys.

        Parameters
        ----------
        w1, w2 : str or int
            Keys in the vocabulary.

        Returns
        -------
        numpy.float32
            From 0 to 2.
        """
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Iterable[Any], ws2: Iterable[Any]) -> Any:
        """Return the cosine of the mean vectors of two lists of keys.

        Parameters
        ----------
        ws1, ws2 : list of str or int
            Unknown keys are left out. An empty list is a `ZeroDivisionError`, as in gensim.

        Returns
        -------
        numpy.float32
            0 if either list has no known key.
        """
        sides = queries.as_terms(ws1, "ws1"), queries.as_terms(ws2, "ws2")
        if not all(sides):
            raise ZeroDivisionError("n_similarity needs at least one key in each list")
        return queries.cosine(*[queries.mean_vector(self, terms, norm=False) for terms in sides])

    @staticmethod
    def cosine_similarities(vector_1: np.ndarray, vectors_all: np.ndarray) -> np.ndarray:
        """Return the cosine of one vector with each row of a matrix.

        Parameters
        ----------
        vector_1 : array_like of shape (size,)
            The vector.
        vectors_all : array_like of shape (rows, size)
            The matrix.

        Returns
        -------
        numpy.ndarray of shape (rows,)
        """
        return all_cosines(np.asarray(vectors_all), unit_length(np.asarray(vector_1)))

    def distances(self, word_or_vector: Any, other_words: Iterable[Any] = ()) -> np.ndarray:
        """Return the cosine distances from one key or vector to several keys.

        Parameters
        ----------
        word_or_vector : str, int or numpy.ndarray
            Where to measure from.
        other_words : list of str or int, optional
            Where to measure to. If there are none, to every key.

        Returns
        -------
        numpy.ndarray
        """
        vector = self.get_vector(word_or_vector) if store.is_key(self, word_or_vector) else word_or_vector
        others = [] if other_words is None else as_tokens(other_words, "other_words")
        return 1 - self.cosine_similarities(vector, self._vectors_of(others) if others else self.vectors)

    def relative_cosine_similarity(self, wa: Any, wb: Any, topn: int = 10) -> float:
        """Return the similarity of two keys, divided by the summed similarities of the first one's neighbours.

        Parameters
        ----------
        wa, wb : str or int
            Keys in the vocabulary.
        topn : int, default 10
            How many neighbours of `wa` to sum over.

        Returns
        -------
        float
            Above ``1 / topn`` if `wb` is closer than the average of those neighbours.
        """
        total = sum([score for _, score in self.similar_by_key(wa, topn)])
        if not total:
            raise ValueError(f"{wa!r} has no neighbours to compare with")
        return float(self.similarity(wa, wb)) / total

    def rank_by_centrality(self, words: Iterable[Any], use_norm: bool = True) -> list[tuple[Any, Any]]:
        """Rank words by their similarity to the mean of them all.

        Parameters
        ----------
        words : list of str or int
            Unknown ones are left out, with a warning in the log.
        use_norm : bool, default True
            Scale each vector to length 1 first.

        Returns
        -------
        list of (float, key)
            Most central first.
        """
        return queries.rank_by_centrality(self, words, use_norm)

    def doesnt_match(self, words: Iterable[Any]) -> Any:
        """Return the word that is farthest from the mean of them all.

        Parameters
        ----------
        words : list of str or int
            Unknown ones are left out, with a warning in the log.

        Returns
        -------
        str or int
        """
        return self.rank_by_centrality(words)[-1][1]

    def wmdistance(self, document1: Iterable[Any], document2: Iterable[Any], norm: bool = True) -> float:
        """Return the Word Mover's Distance of two documents (Kusner et al. 2015). Needs the ``wmd`` extra.

        That extra's library, POT, has no wheel for Python 3.15, and takes about six minutes to compile.

        Parameters
        ----------
        document1, document2 : list of str or int
            Their tokens. Unknown ones are left out.
        norm : bool, default True
            Scale each vector to length 1 first.

        Returns
        -------
        float
            Infinite if either document has no known token.
        """
        return queries.word_movers_distance(self, document1, document2, norm)

    # Comparing two sets of vectors

    def aligned_to(self, other: KeyedVectors, dictionary: Any = None, restrict_vocab: int | None = None) -> Self:
        """Return a copy that is rotated into the space of `other`, so that vectors of the two can be compared.

        The rotation, which may include a reflection, maximises the summed cosine of the matched keys. Lengths and
        cosines within the copy stay as they are here. It takes at least `vector_size` matched keys, or all of them.

        Parameters
        ----------
        other : KeyedVectors
            The vectors to align to, of the same size as these or larger.
        dictionary : dict or list of (key, key), optional
            Keys here with their matches in `other`, such as translations. A pair with an unknown key is left out.
            By default, each key that both have is matched with itself.
        restrict_vocab : int, optional
            Without a `dictionary`, match only keys that are among the first so many of both.

        Returns
        -------
        KeyedVectors
            Of the same class, with every key and attribute. fastText's n-grams are rotated too.

        Examples
        --------
        >>> english, french = KeyedVectors(2), KeyedVectors(2)
        >>> english.add_vectors(["cat", "dog", "pet"], [[1, 0], [0, 1], [1, 1]])
        >>> french.add_vectors(["chat", "chien", "animal"], [[0, 1], [-1, 0], [-1, 1]])
        >>> aligned = english.aligned_to(french, {"cat": "chat", "dog": "chien"})
        >>> french.similar_by_vector(aligned["pet"], topn=1)[0][0]
        'animal'
        """
        rotation = alignment.rotation_between(self, _vectors_only(other), dictionary, restrict_vocab)
        # `deepcopy` takes what its memo holds for an object instead of copying it.
        memo: dict[int, Any] = {id(self.index_to_key): list(self.index_to_key)}
        for array in (getattr(self, name) for name in self._vector_arrays):
            memo[id(array)] = alignment.rotated(array, rotation)
        result = copy.deepcopy(self, memo)
        result.vector_size = other.vector_size
        return result

    def most_changed(
        self, other: KeyedVectors, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> list[tuple[Any, float]]:
        """List the keys whose meaning differs most between these vectors and `other`.

        The two sets are aligned on their shared keys, as by `aligned_to`, and each key is compared with itself.

        Parameters
        ----------
        other : KeyedVectors
            Vectors from another time, place or run.
        topn : int or None, default 10
            How many keys to return; None for all.
        restrict_vocab : int, optional
            Align and compare only keys that are among the first so many of both.

        Returns
        -------
        list of (key, float)
            Keys and the cosine distance between their two vectors, largest first.
        """
        return alignment.most_changed(self, _vectors_only(other), topn, restrict_vocab)

    # Scoring

    def evaluate_word_analogies(
        self,
        analogies: Any,
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
        encoding: str = "utf8",
    ) -> tuple[float, list[dict[str, Any]]]:
        """Answer a file of questions of the form "a is to b as c is to d".

        Parameters
        ----------
        analogies : path or file
            Lines of four words, under lines such as ``: capitals`` that name a section. A title may come first, and
            ``#`` starts a comment. Any other line is a `ValueError` that names it.
        restrict_vocab : int or None, default 300000
            Use only the first so many keys.
        case_insensitive : bool, default True
            Where no key is spelled exactly like a word, take the first that differs only in letter case. An answer
            in another case is right too, and the questions come back in capitals.
        dummy4unknown : bool, default False
            Count a question with an unknown word as wrong, instead of leaving it out.
        similarity_function : {"most_similar", "most_similar_cosmul"}, default "most_similar"
            The method that answers.
        encoding : str, default "utf8"
            Of the file.

        Returns
        -------
        score : float
            The share of questions answered right.
        sections : list of dict
            The ``"section"`` name and the ``"correct"`` and ``"incorrect"`` questions of each. The last is the total.
        """
        check_choice("similarity_function", similarity_function, ("most_similar", "most_similar_cosmul"))
        lexicon = evaluation.Lexicon(self, restrict_vocab, case_insensitive)
        multiply = similarity_function == "most_similar_cosmul"
        return evaluation.score_analogies(self, lexicon, analogies, encoding, dummy4unknown, multiply)

    def evaluate_word_pairs(
        self,
        pairs: Any,
        delimiter: str | None = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        r"""Correlate the similarities of pairs of words with people's ratings of them.

        Parameters
        ----------
        pairs : path or file
            Lines of two words and a rating, such as 8.5 or 8,5. Fields may be quoted. A title and column names may
            come first, and ``#`` starts a comment. Any other line is a `ValueError` that names it. Under names such
            as ``word1``, ``word2`` and ``score``, the columns may be in any order, and among others.
        delimiter : str or None, default "\t"
            What separates the fields; None for any white space.
        encoding : str, default "utf8"
            Of the file.
        restrict_vocab : int or None, default 300000
            Use only the first so many keys.
        case_insensitive : bool, default True
            Where no key is spelled exactly like a word, take the first that differs only in letter case.
        dummy4unknown : bool, default False
            Give a pair with an unknown word a similarity of 0, instead of leaving it out.

        Returns
        -------
        pearson, spearman : (float, float)
            Each correlation with its p-value.
        unknown : float
            The percentage of pairs with an unknown word.
        """
        lexicon = evaluation.Lexicon(self, restrict_vocab, case_insensitive)
        scores = evaluation.score_pairs(self, lexicon, pairs, delimiter, encoding, dummy4unknown)
        self.log_evaluate_word_pairs(*scores, name_of(pairs))
        return scores

    def evaluate_next_item(
        self, sessions: Iterable[Any], topn: int = 10, *, history: int | None = 1, repeats: bool = False
    ) -> float:
        """Return the hit rate: how often `recommend`, given all but the last item of a session, names that item.

        A session of one item is left out. One whose last item, or every other item, is unknown counts as a miss, so
        that models with different vocabularies can be compared.

        Parameters
        ----------
        sessions : iterable of list of str or int
            Sessions whose last items the vectors were not trained on. They are read once, in batches.
        topn : int, default 10
            How many items are recommended.
        history : int or None, default 1
            Recommend from only so many of the latest known items; None for all.
        repeats : bool, default False
            As in `recommend`. Without it, a last item that came earlier in its session is a miss.

        Returns
        -------
        float
            From 0 to 1.

        Examples
        --------
        >>> wv = KeyedVectors(2)
        >>> wv.add_vectors(["tent", "stove", "lamp", "tie"], [[1, 0], [1, 1], [2, 1], [-1, 0]])
        >>> wv.evaluate_next_item([["tent", "lamp"], ["stove", "tie"]], topn=1)
        0.5
        """
        return baskets.hit_rate(self, sessions, topn, history, repeats)

    @staticmethod
    def log_accuracy(section: dict[str, Any]) -> None:
        """Log the share of a section's questions that were answered right.

        Parameters
        ----------
        section : dict
            One of the sections from `evaluate_word_analogies`.
        """
        logger.info("%s: %.1f%%", section["section"], 100 * evaluation.accuracy(section))

    @staticmethod
    def log_evaluate_word_pairs(pearson: Any, spearman: Any, oov: float, pairs: Any) -> None:
        """Log the result of `evaluate_word_pairs`.

        Parameters
        ----------
        pearson, spearman : (float, float)
            Each correlation with its p-value.
        oov : float
            The percentage of pairs with an unknown word.
        pairs : str
            Name of the file.
        """
        logger.info("%s: Pearson %.4f, Spearman %.4f, %.1f%% unknown", pairs, pearson[0], spearman[0], oov)

    # The C tool's files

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
        """Write the vectors in the format of the word2vec C tool, which nearly every library reads.

        Parameters
        ----------
        fname : path or file
            Where to write. A suffix such as ``.gz`` compresses.
        fvocab : path or file, optional
            Where to write each key with its `sort_attr`.
        binary : bool, default False
            Write the numbers as 32-bit floats instead of text.
        total_vec : int, optional
            The number of rows to state in the header, if more will be appended.
        write_header : bool, default True
            Start with the number of rows and their size. GloVe's files have no header.
        prefix : str, default ""
            Put before each key.
        append : bool, default False
            Add to the files instead of replacing them.
        sort_attr : str, default "count"
            The attribute to order the keys by, highest first. If there is none, they keep their order.
        """
        exchange.write(self, fname, fvocab, binary, total_vec, write_header, prefix, append, sort_attr)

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
        """Read vectors in the format of the word2vec C tool, or in a text format like it, such as GloVe's.

        Parameters
        ----------
        fname : path, URL or file
            The vectors, compressed or not. Of a key that is repeated, the first row is kept, with a warning.
        fvocab : path or file, optional
            Lines of a key and its count. Without it, the counts fall by one from row to row.
        binary : bool, default False
            Whether the numbers are 32-bit floats instead of text.
        encoding : str, default "utf8"
            Of the keys.
        unicode_errors : str, default "strict"
            What to do with bytes that are not in that encoding, as in `bytes.decode`.
        limit : int, optional
            Read only the first so many rows.
        datatype : numpy.dtype, default numpy.float32
            Type to hold the numbers in.
        no_header : bool, default False
            Whether the file starts without the line that gives the number of rows and their size.

        Returns
        -------
        KeyedVectors
            Of the class that it is called on. The format has no n-grams, so `FastTextKeyedVectors` get no buckets.
        """
        limit = None if limit is None else check_integer("limit", limit, 0)
        counts = None if fvocab is None else word2vec_format.read_counts(fvocab, encoding, unicode_errors)
        reader = word2vec_format.Reader(fname, binary, encoding, unicode_errors, limit, datatype, no_header)
        keys, vectors = reader.read()
        result = cls._of(keys, vectors, np.arange(len(keys), 0, -1))
        exchange.drop_repeated_keys(result, fname)
        if counts is not None:
            exchange.set_counts(result, counts, fvocab)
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
        """Take a file's vectors for the keys that are here too. No key is added.

        Parameters
        ----------
        fname : path, URL or file
            Vectors of the same size, in the C tool's format.
        lockf : float, default 0.0
            A factor on their later training: 0 freezes them, and 1 lets them train as the others do.
        binary, encoding, unicode_errors : optional
            As in `load_word2vec_format`.
        """
        check_number("lockf", lockf)
        other = KeyedVectors.load_word2vec_format(fname, None, binary, encoding, unicode_errors)
        if other.vector_size != self.vector_size:
            raise ValueError(f"{name_of(fname)} has vectors of size {other.vector_size}, not {self.vector_size}")
        shared = [key for key in self.key_to_index if str(key) in other.key_to_index]
        if not shared:
            message = f"{name_of(fname)} has none of these {len(self)} keys; is the vocabulary built?"
            warnings.warn(message, stacklevel=2)
            return
        locks = np.array(np.broadcast_to(getattr(self, "vectors_lockf", 1), len(self)), REAL)
        self.add_vectors(shared, other[[str(key) for key in shared]], replace=True)
        locks[[self.key_to_index[key] for key in shared]] = lockf
        self.vectors_lockf = locks
        logger.info("took %d vectors from %s", len(shared), name_of(fname))


Word2VecKeyedVectors = KeyedVectors
load_word2vec_format = KeyedVectors.load_word2vec_format


def _vectors_only(other: Any) -> KeyedVectors:
    if not isinstance(other, KeyedVectors):
        raise TypeError(f"other must be w2v_c's KeyedVectors, such as model.wv, not {type(other).__name__}")
    return other


def pseudorandom_weak_vector(size: int, seed_string: str | None = None, hashfxn: Any = hash) -> np.ndarray:
    """Return a small random vector.

    Parameters
    ----------
    size : int
        Numbers in the vector.
    seed_string : str, optional
        With one `hashfxn`, the same text gives the same vector.
    hashfxn : callable, default hash
        Turns the text into a seed. Python's `hash` differs between processes unless PYTHONHASHSEED is set.

    Returns
    -------
    numpy.ndarray
        Uniform within ``0.5 / size`` of zero.
    """
    random = np.random.default_rng(hashfxn(seed_string) & 0xFFFFFFFF if seed_string else None)
    return (random.random(size, REAL) - 0.5) / size
