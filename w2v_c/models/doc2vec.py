"""`Doc2Vec`: paragraph vectors (Le and Mikolov 2014), with gensim's API."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

import numpy as np

from .._support.checks import check_choice, check_integer, check_number, check_positive
from .._support.keys import as_keys, as_tokens
from .._support.limits import MAX_VECTOR_SIZE
from .._support.threads import ordered_map
from .._training import weights
from .._training.corpus import Given
from .._training.documents import Inferrer, document_ids, ordered_tags, tag_rows
from .._training.plan import Plan
from ..corpora.sources import in_batches
from ..corpora.tagged import TaggedDocument, TaggedLineDocument, TaggedSource, words_of
from ..matutils import unitvec
from ..utils import TrimRule
from .keyedvectors import KeyedVectors
from .word2vec import FAST_VERSION, Word2Vec

__all__ = ["FAST_VERSION", "Doc2Vec", "TaggedDocument", "TaggedLineDocument"]

_INFERENCE_SETTINGS = attrgetter(
    "kernel", "vector_size", "sg", "hs", "negative", "ns_exponent", "exclude_input", "window", "shrink_windows",
    "cbow_mean", "dm_concat", "dm_tag_count", "sample", "sample_rule",
)  # fmt: skip


class Doc2Vec(Word2Vec):
    """Learns a vector for each tag of a document, and infers vectors for new documents.

    Parameters
    ----------
    documents : iterable of TaggedDocument, optional
        The corpus. Given one, the model trains at once.
    corpus_file : path or list of paths, optional
        Text files with one document a line, in place of `documents`. The tags are the lines' numbers, from 0.
    vector_size : int, default 100
        The number of dimensions.
    dm_mean : {0, 1}, optional
        With ``dm=1``, whether the context is averaged, which is the default, or summed.
    dm : {0, 1}, default 1
        1 for PV-DM, where the tags join each context of CBOW. 0 for PV-DBOW, where they predict each word.
    dbow_words : {0, 1}, default 0
        With ``dm=0``, also train `wv` by skip-gram. Without it, `wv` stays random.
    dm_concat : {0, 1}, default 0
        With ``dm=1``, concatenate the tags and the whole window. That makes a much larger and slower model.
    dm_tag_count : int, default 1
        With `dm_concat`, the number of tags that every document has.
    dv : KeyedVectors, optional
        Where to keep the tags' vectors.
    dv_mapfile
        Accepted for gensim's sake.
    comment, trim_rule, callbacks, window, shrink_windows
        As for `Word2Vec`.
    epochs : int, default 10
        Passes over the corpus, and over a document in inference.
    **kwargs
        The other arguments of `Word2Vec`, but for `sg`, `softmax` and `client`.

    Attributes
    ----------
    dv : KeyedVectors
        The vectors of the tags. Integer tag i has row i, unless that would leave most rows unused.
    wv : KeyedVectors
        The word vectors.

    Examples
    --------
    >>> texts = [["cats", "chase", "mice"], ["dogs", "chase", "cats"]] * 5
    >>> model = Doc2Vec([TaggedDocument(text, [i]) for i, text in enumerate(texts)], vector_size=8)
    >>> model.dv[0].shape, model.infer_vectors([["cats"], ["dogs", "chase"]]).shape
    ((8,), (2, 8))
    """

    _transient = (*Word2Vec._transient, "_kept_inferrer")  # type: ignore[assignment]
    _kept_inferrer: tuple[Any, list[Any], Inferrer] | None = None  # `_inference_sources()`, and what they made

    def __init__(
        self,
        documents: Any = None,
        corpus_file: Any = None,
        vector_size: int = 100,
        dm_mean: int | None = None,
        dm: int = 1,
        dbow_words: int = 0,
        dm_concat: int = 0,
        dm_tag_count: int = 1,
        dv: KeyedVectors | None = None,
        dv_mapfile: Any = None,
        comment: Any = None,
        trim_rule: TrimRule | None = None,
        callbacks: Iterable[Any] = (),
        window: int = 5,
        epochs: int = 10,
        shrink_windows: bool = True,
        **kwargs: Any,
    ) -> None:
        for name in ("sg", "sentences", "softmax", "client"):
            if kwargs.pop(name, None) is not None:
                advice = {"sg": "; pass dm=0 or dm=1", "sentences": "; pass documents="}.get(name, "")
                raise TypeError(f"Doc2Vec takes no {name}={advice}")
        if dm_mean is not None:
            kwargs["cbow_mean"] = dm_mean
        kwargs["null_word"] = dm_concat or kwargs.get("null_word", 0)
        self.dbow_words, self.dm_concat, self.dm_tag_count = dbow_words, dm_concat, dm_tag_count
        self.dv = KeyedVectors(check_integer("vector_size", vector_size, 1, MAX_VECTOR_SIZE)) if dv is None else dv
        self.dv.vectors_lockf = np.ones(1, np.float32)
        super().__init__(
            documents, corpus_file, vector_size, sg=1 - check_choice("dm", dm, (0, 1)), comment=comment,
            trim_rule=trim_rule, callbacks=callbacks, window=window, epochs=epochs, shrink_windows=shrink_windows,
            **kwargs,
        )  # fmt: skip

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Restore what `save` or gensim saved."""
        super().__setstate__(state)
        if len(self.dv.key_to_index) < len(self.dv.index_to_key):  # gensim leaves integer tags out
            self.dv._set_keys(list(self.dv.index_to_key))

    def __str__(self) -> str:
        """Return the settings in gensim's short form, which scripts use to tell their models apart."""
        mode = "dm/c" if self.dm_concat else "dm/m" if self.cbow_mean else "dm/s"
        parts = [
            self.comment and f'"{self.comment}"',
            mode if self.dm else "dbow+w" if self.dbow_words else "dbow",
            f"d{self.vector_size}",
            self.negative and f"n{self.negative}",
            self.hs and "hs",
            (self.dm or self.dbow_words) and f"w{self.window}",
            self.min_count > 1 and f"mc{self.min_count}",
            self.sample and f"s{self.sample:g}",
        ]
        return f"{type(self).__name__}<{','.join(str(part) for part in parts if part)}>"

    def __getitem__(self, tag: Any) -> np.ndarray:
        """Return the vector of a word or, if there is no such word, of a tag. A list of them gives a matrix."""
        if isinstance(tag, list | np.ndarray):
            return np.vstack([self[each] for each in as_tokens(tag)])
        return self.wv[tag] if tag in self.wv.key_to_index else self.dv[tag]

    @property
    def dm(self) -> bool:
        """Whether the model is PV-DM."""
        return not self.sg

    @property
    def dbow(self) -> bool:
        """Whether the model is PV-DBOW."""
        return bool(self.sg)

    @property
    def docvecs(self) -> KeyedVectors:
        """The name of `dv` in gensim 3, which gensim 4 still takes."""
        return self.dv

    @property
    def layer1_size(self) -> int:
        """The length of a row of the output weights."""
        return self.vector_size * (self.dm_tag_count + 2 * self.window if self._concatenates else 1)

    @property
    def _concatenates(self) -> bool:
        return bool(self.dm_concat and not self.sg)

    def _check_settings(self) -> None:
        super()._check_settings()
        for name in ("dbow_words", "dm_concat"):
            setattr(self, name, int(check_choice(name, getattr(self, name), (0, 1))))
        self.dm_tag_count = check_integer("dm_tag_count", self.dm_tag_count, 1)
        check_integer("vector_size * (dm_tag_count + 2 * window)", self.layer1_size, 1, MAX_VECTOR_SIZE)
        if self.dv.vector_size != self.vector_size:
            raise ValueError(f"dv has vectors of {self.dv.vector_size} numbers, but vector_size is {self.vector_size}")

    def _given(self, corpus_iterable: Any, corpus_file: Any) -> Given:
        return Given(
            corpus_iterable, corpus_file, self.encoding, TaggedSource(corpus_iterable, corpus_file, self.encoding)
        )

    def _scan(self, given: Given, trim_rule: TrimRule | None) -> None:
        super()._scan(given, trim_rule)
        source: Any = given.source
        self._vocabulary.tags = source.tags, np.repeat(source.lengths, source.tag_counts)

    def prepare_weights(self, update: bool = False) -> None:
        """Give the words and the tags their starting weights: the last step of `build_vocab`.

        Parameters
        ----------
        update : bool, default False
            Keep the tags that there are, and add the new ones.
        """
        if self._vocabulary.tags is not None:
            (tags, lengths), dv = self._vocabulary.tags, self.dv
            if update:
                dv._append_keys([tag for tag in dict.fromkeys(tags) if tag not in dv.key_to_index])
            else:
                weights.carry_vectors(dv, keys := ordered_tags(tags), self._tag_seed, "tags")
                dv._set_keys(keys)
                dv.expandos = {}
            rows = tag_rows(tags, dv.key_to_index)
            for name, amounts in (("word_count", lengths), ("doc_count", None)):
                sums = np.bincount(rows, amounts, len(dv)).astype(np.int64)
                dv.expandos[name] = sums + dv.expandos.get(name, 0)
            self._vocabulary.tags = None
        super().prepare_weights(update)

    @property
    def _tag_seed(self) -> int | None:
        return None if self.seed is None else self.seed + 1  # or tag i would start as word i does

    def update_weights(self) -> None:
        """Give new words and tags their starting weights, and leave the others'."""
        super().update_weights()
        self.dv.resize_vectors(seed=self._tag_seed)

    def reset_from(self, other_model: Any) -> None:
        """Take a copy of another model's vocabulary and tags, with new weights.

        Parameters
        ----------
        other_model : Doc2Vec
            A model whose vocabulary is built.
        """
        weights.forget_vectors(self.dv)
        self.dv._set_keys(list(other_model.dv.index_to_key))
        self.dv.expandos = {name: values.copy() for name, values in other_model.dv.expandos.items()}
        super().reset_from(other_model)

    def _memory(self, words: int) -> dict[str, int]:
        tags = {"doctag_lookup": self.estimated_lookup_memory(), "doctag_syn0": len(self.dv) * self.vector_size * 4}
        return super()._memory(words) | tags

    def estimated_lookup_memory(self) -> int:
        """Return about how many bytes the tags themselves take."""
        return 200 * len(self.dv)

    def _input_matrices(self) -> dict[str, np.ndarray]:
        return super()._input_matrices() | {"tags": self._trainable(self.dv, "vectors", len(self.dv))}

    def _plan(self, corpus: Any = None, matrices: dict[str, np.ndarray] | None = None) -> Plan:
        plan = super()._plan(corpus, matrices)
        plan.predicts_words = bool(self.dm or self.dbow_words)
        if self._concatenates:
            plan.padding_word, plan.shrink_windows = self.wv.get_index("\0"), False
        if corpus is not None:
            counts = np.array(corpus.source.tag_counts, np.int64)
            if self._concatenates and (wrong := np.flatnonzero(counts != self.dm_tag_count)).size:
                raise ValueError(
                    f"documents[{wrong[0]}] has {counts[wrong[0]]} tags, and dm_tag_count is {self.dm_tag_count}"
                )
            if not plan.predicts_words and len(counts) and not counts.any():
                raise ValueError("no document has a tag, and dm=0 without dbow_words trains only the tags' vectors")
            plan.tag_starts = np.concatenate([[0], np.cumsum(counts)])
            plan.tag_rows = tag_rows(corpus.source.tags, self.dv.key_to_index)
            plan.tag_locks = weights.as_locks("dv.vectors_lockf", getattr(self.dv, "vectors_lockf", 1), len(self.dv))
        return plan

    def _run_settings(self) -> dict[str, Any]:
        return super()._run_settings() | {name: getattr(self, name) for name in ("dbow_words", "dm_concat")}

    def _weights_changed(self) -> None:
        self.wv.norms = self.dv.norms = self._kept_inferrer = None

    def make_cum_table(self, domain: int = 2**31 - 1) -> None:
        """Make `infer_vector` follow counts that were edited in place. Training always does.

        Parameters
        ----------
        domain
            Accepted for gensim's sake.
        """
        self._kept_inferrer = None

    def _inference_sources(self) -> tuple[Any, list[Any]]:
        """What tells that an `Inferrer` is out of date, and the objects whose ids are in that, to keep alive."""
        wv = self.wv
        objects = [wv.index_to_key, wv.vectors, *wv.expandos.values(), *self._weights.matrices.values()]
        return (_INFERENCE_SETTINGS(self), len(wv), list(map(id, objects))), objects

    def _inferrer(self) -> Inferrer:
        """Kept between calls, as making one takes time in proportion to the vocabulary."""
        if (kept := self._kept_inferrer) and kept[0] == self._inference_sources()[0]:
            return kept[2]
        if not self._weights.matrices:
            raise RuntimeError("the model has no output weights to infer with; call build_vocab and train first")
        matrices = self._frozen_matrices()
        inferrer, own = Inferrer(self._plan(matrices=matrices)), {"inputs": self.wv.vectors, **self._weights.matrices}
        # A copy, such as one of float64 weights, would miss edits in place.
        is_live = all(np.may_share_memory(matrix, own[name]) for name, matrix in matrices.items())
        self._kept_inferrer = (*self._inference_sources(), inferrer) if is_live else None
        return inferrer

    def _inference_alphas(self, alpha: float | None, min_alpha: float | None, epochs: int | None) -> np.ndarray:
        return np.linspace(
            check_positive("alpha", self.alpha if alpha is None else alpha),
            check_number("min_alpha", self.min_alpha if min_alpha is None else min_alpha, 0),
            check_integer("epochs", self.epochs if epochs is None else epochs, 1),
        )

    def infer_vector(
        self, doc_words: Any, alpha: float | None = None, min_alpha: float | None = None, epochs: int | None = None
    ) -> np.ndarray:
        """Learn a vector for a new document, with the model's weights held fixed.

        The same words always give the same vector.

        Parameters
        ----------
        doc_words : list of str
            The document's tokens. Unknown words are left out; with no known word, the vector is short and random.
        alpha, min_alpha, epochs : optional
            In place of the model's own. Short documents gain from more epochs.

        Returns
        -------
        numpy.ndarray
            The vector.
        """
        ids = document_ids(as_keys(doc_words, "doc_words"), self.wv.key_to_index)
        return self._inferrer().infer(ids, self.seed or 0, self._inference_alphas(alpha, min_alpha, epochs))[0]

    def infer_vectors(
        self, documents: Any, alpha: float | None = None, min_alpha: float | None = None, epochs: int | None = None
    ) -> np.ndarray:
        """Infer vectors for many documents, on all of the model's workers.

        Parameters
        ----------
        documents : iterable of list of str, or of TaggedDocument
            The documents.
        alpha, min_alpha, epochs : optional
            As for `infer_vector`.

        Returns
        -------
        numpy.ndarray
            A row for each document, which equals what `infer_vector` gives for it.
        """
        self._kept_inferrer = None
        inferrer, alphas = self._inferrer(), self._inference_alphas(alpha, min_alpha, epochs)
        batches = map(self._vocabulary.table(self.wv).encode_lists, in_batches(words_of(documents)))
        parts = ordered_map(lambda ids: inferrer.infer(ids, self.seed or 0, alphas), batches, self._reading().workers)
        return np.concatenate([np.zeros((0, self.vector_size), np.float32), *parts])

    def similarity_unseen_docs(
        self,
        doc_words1: Any,
        doc_words2: Any,
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> float:
        """Compare two new documents.

        Parameters
        ----------
        doc_words1, doc_words2 : list of str
            Their tokens.
        alpha, min_alpha, epochs : optional
            As for `infer_vector`.

        Returns
        -------
        float
            The cosine of their inferred vectors.
        """
        documents = [as_tokens(doc_words1, "doc_words1"), as_tokens(doc_words2, "doc_words2")]
        first, second = (self.infer_vector(words, alpha, min_alpha, epochs) for words in documents)
        return float(unitvec(first) @ unitvec(second))

    def save_word2vec_format(
        self,
        fname: Any,
        doctag_vec: bool = False,
        word_vec: bool = True,
        prefix: str = "*dt_",
        fvocab: Any = None,
        binary: bool = False,
    ) -> None:
        """Write the vectors of the words, of the tags or of both to one file of the word2vec formats.

        Parameters
        ----------
        fname : path or binary file
            Where to write.
        doctag_vec, word_vec : bool, default False and True
            Whether to write the tags' vectors, and the words', which come first.
        prefix : str, default "*dt_"
            Put before each tag, to tell it from a word.
        fvocab : path, optional
            Also write each word's count, and each tag's number of documents, there.
        binary : bool, default False
            Use the binary format, and not text.
        """
        if not (doctag_vec or word_vec):
            raise ValueError("with doctag_vec=False and word_vec=False there is nothing to write")
        parts = [(self.wv, "", "count")] * bool(word_vec) + [(self.dv, prefix, "doc_count")] * bool(doctag_vec)
        keys = [f"{start}{key}" for vectors, start, _ in parts for key in vectors.index_to_key]
        counts = np.concatenate(
            [vectors.expandos.get(name, np.ones(len(vectors), np.int64)) for vectors, _, name in parts]
        )
        joined = KeyedVectors._of(keys, np.concatenate([vectors.vectors for vectors, _, _ in parts]), counts)
        if len(joined.key_to_index) < len(keys):
            raise ValueError(f"with prefix={prefix!r}, two keys would be written alike; choose another")
        joined.expandos["place"] = -np.arange(len(keys))
        joined.save_word2vec_format(fname, fvocab, binary, sort_attr="place")
