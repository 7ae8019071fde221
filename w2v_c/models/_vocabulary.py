"""The vocabulary half of `Word2Vec`: counting words, and making tables and starting weights for them."""

import logging
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._kernels.tokens import TokenTable
from .._support.checks import check_number
from .._training import sampling
from .._training.cluster_corpus import ClusterCorpus
from .._training.tree import Paths
from .._training.weights import output_offset, random_outputs, random_rows, with_zero_rows
from ..corpora.encoded import Counts, lookup_table
from ..corpora.sources import source_of
from ..utils import TrimRule
from ._counting import Memo, TextModel

logger = logging.getLogger("w2v_c.models.word2vec")


class VocabularyModel(TextModel):
    vector_size: int
    alpha: float
    window: int
    sg: int
    hs: int
    negative: int
    softmax: bool
    ns_exponent: float
    sample: float
    sample_rule: str
    sorted_vocab: int
    null_word: int
    seed: int | None
    syn1: np.ndarray
    syn1neg: np.ndarray
    _memo: Memo

    _transient = ("_kept", "_keeps_corpus", "_memo", "callbacks", "client")
    _raw: Counts | Mapping[Any, int] | None = None
    _kept: tuple[Any, Any] | None = None  # the corpus that was counted, ready to train on
    _keeps_corpus = False
    client: Any = None
    _sampled_with: tuple[float, str] | None = None
    _rows_of: list[Any] | None = None  # the key that each row of `syn1neg` belongs to

    def __getstate__(self) -> dict[str, Any]:
        state = {**super().__getstate__(), "_raw": self.raw_vocab}
        if self._rows_of == self.wv.index_to_key:
            del state["_rows_of"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._memo = Memo()
        if "_rows_of" not in state:
            self._rows_of = list(self.wv.index_to_key)

    @property
    def raw_vocab(self) -> Mapping[Any, int] | None:
        """The count of every token seen, between `scan_vocab` and `prepare_vocab` or if it was kept."""
        if isinstance(self._raw, Counts):
            self._raw = self._raw.as_dict()
        return self._raw

    @raw_vocab.setter
    def raw_vocab(self, frequencies: Mapping[Any, int] | None) -> None:
        self._raw = frequencies

    @property
    def layer1_size(self) -> int:
        return self.vector_size

    @property
    def cum_table(self) -> np.ndarray | None:
        """The cumulative distribution of the negatives, out of 2**31 - 1."""
        if not self.negative or "count" not in self.wv.expandos:
            return None
        chances = sampling.noise_weights(self.wv.expandos["count"], self.ns_exponent)
        return np.round(np.cumsum(chances) * (2**31 - 1)).astype(np.uint32)

    def _on_cluster(self, corpus_iterable: Any, corpus_file: Any) -> ClusterCorpus:
        if self.max_vocab_size:
            raise ValueError("max_vocab_size prunes in one process; on a cluster use min_count or max_final_vocab")
        return ClusterCorpus(self.client, corpus_iterable, corpus_file, self.encoding, self._reading())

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
        """Count a corpus and start a model for its words; with `update`, add them to those there are."""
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
        """`build_vocab` from counts made elsewhere."""
        self._check_update(update)
        self.corpus_count, self._raw = corpus_count or 0, word_freq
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
        """Count a corpus into `raw_vocab`. Returns its numbers of words and of sentences."""
        self._kept = None
        corpus: Any
        if self.client is not None:
            corpus = self._on_cluster(corpus_iterable, corpus_file)
            self._raw = corpus.frequencies()
            self.corpus_count, self.corpus_total_words = corpus.sentence_count, corpus.word_count
            corpus = corpus if self._keeps_corpus else None
        else:
            source = source_of(corpus_iterable, corpus_file, self.encoding)
            keep = source.one_shot or (self._keeps_corpus and not source.changes)
            self._raw, corpus = self._count(source, keep, trim_rule or self.trim_rule)
        if corpus is not None:
            self._kept = (corpus_file if corpus_iterable is None else corpus_iterable), corpus
        logger.info("counted %d words in %d sentences", self.corpus_total_words, self.corpus_count)
        return self.corpus_total_words, self.corpus_count

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Choose the vocabulary from `raw_vocab`, and report its size. A `dry_run` changes nothing."""
        if self._raw is None:
            raise RuntimeError("there are no counts to choose a vocabulary from; call scan_vocab first")
        raw = self._raw if isinstance(self._raw, Counts) else Counts.of(self._raw)
        min_count = self.min_count if min_count is None else min_count
        sample = check_number("sample", (self.sample if sample is None else sample) or 0, 0)
        by_count = bool(self.sorted_vocab) and not update
        keys, counts, _ = self._select(raw, min_count, trim_rule or self.trim_rule, by_count, update or dry_run)
        chances = sampling.keep_chances(counts, sample, self.sample_rule)
        if not dry_run:
            if update:
                self._add_words(raw, keys, chances)
            else:
                self.min_count, self.sample = min_count, sample
                self._carry_vectors_to(keys)
                self._set_words(keys, counts, chances)
            self._sampled_with = self.sample, self.sample_rule
            if not keep_raw_vocab:
                self._raw = {}
        return {
            "drop_unique": len(raw.counts) - len(keys),
            "retain_total": int(counts.sum()),
            "downsample_unique": int((chances < 1).sum()),
            "downsample_total": int((chances * counts).sum()),
            "num_retained_words": len(keys),
        }

    def _carry_vectors_to(self, keys: list[Any]) -> None:
        """Lay out `wv`'s rows for a new vocabulary. A word that stays keeps its vector."""
        wv = self.wv
        if not len(wv.vectors):
            return self._forget_vectors()
        rows = np.array([wv.key_to_index.get(key, -1) for key in keys], np.intp)
        known = len(wv.vectors)
        stays = (rows >= 0) & (rows < known)
        if dropped := known - int(stays.sum()):
            advice = "to keep them and add words, pass update=True"
            warnings.warn(f"the new vocabulary lacks {dropped} of the model's words; {advice}", stacklevel=4)
        for name in wv._row_arrays():
            old: Any = getattr(wv, name, ())
            if "lockf" not in name:
                new = random_rows(len(keys), self.vector_size, self.seed)
            elif len(old) == known > 1:
                new = np.ones(len(keys), np.float32)
            else:
                continue
            new[stays] = old[rows[stays]]
            setattr(wv, name, new)

    def _forget_vectors(self) -> None:
        for name in self.wv._row_arrays():
            setattr(
                self.wv,
                name,
                np.ones(1, np.float32) if "lockf" in name else np.zeros((0, self.vector_size), np.float32),
            )

    def _set_words(self, keys: list[Any], counts: np.ndarray, chances: np.ndarray) -> None:
        wv = self.wv
        wv._set_keys(keys)
        wv.expandos = {"count": counts, "sample_int": sampling.as_thresholds(chances)}
        if self.null_word and "\0" not in wv.key_to_index:
            self.add_null_word()
        if self.hs:
            self.create_binary_tree()

    def _add_words(self, raw: Counts, keys: list[Any], chances: np.ndarray) -> None:
        wv, old = self.wv, len(self.wv)
        thresholds = self._keep_thresholds()
        wv.expandos.update(count=np.array(self._counts()), sample_int=np.array(thresholds))
        wv._append_keys([key for key in keys if key not in wv.key_to_index])
        rows = np.array([wv.key_to_index.get(key, -1) for key in raw.keys_at(np.arange(len(raw.counts)))], np.intp)
        counts = wv.expandos["count"] = wv.expandos["count"].astype(np.promote_types(raw.counts.dtype, np.int64))
        counts[rows[rows >= 0]] += raw.counts[rows >= 0]
        wv.expandos["sample_int"][[wv.key_to_index[key] for key in keys]] = sampling.as_thresholds(chances)
        for name in wv._row_arrays():
            if name.endswith("lockf") and len(getattr(wv, name, ())) == old > 1:
                setattr(wv, name, np.append(getattr(wv, name), np.ones(len(wv) - old, np.float32)))

    def add_null_word(self) -> None:
        self.wv._append_keys(["\0"])
        self.wv.set_vecattr("\0", "count", 1)

    def create_binary_tree(self) -> None:
        """Give each word its Huffman `code`, and the inner nodes on its way as `point`."""
        self.wv.expandos.update(Paths.huffman(self._counts(), self.seed).as_attributes())

    def make_cum_table(self, domain: int = 2**31 - 1) -> None:
        """There is nothing to refresh: negatives always follow the current counts and `ns_exponent`."""

    def _counts(self) -> np.ndarray:
        if len(self.wv.expandos.get("count", ())) != len(self.wv):
            raise RuntimeError("the keys in wv have no counts; build the vocabulary with build_vocab")
        return self.wv.expandos["count"]

    def _keep_thresholds(self) -> np.ndarray:
        expandos = self.wv.expandos
        if self._sampled_with != (self.sample, self.sample_rule) or "sample_int" not in expandos:
            chances = sampling.keep_chances(self._counts(), self.sample, self.sample_rule)
            expandos["sample_int"] = sampling.as_thresholds(chances)
            self._sampled_with = (self.sample, self.sample_rule)
        return np.ascontiguousarray(expandos["sample_int"], np.uint32)

    def _tree(self) -> Paths:
        """The paths of the words that have one: of all, after `_align_outputs`."""
        if "code" not in self.wv.expandos or not hasattr(self, "syn1"):
            raise RuntimeError("hs=1 was set after the vocabulary was built; call build_vocab again")
        codes, points = self.wv.expandos["code"], self.wv.expandos["point"]
        known = next((row + 1 for row in range(len(codes) - 1, -1, -1) if np.ndim(codes[row])), len(codes))
        # An object array's bytes say which objects it holds, as long as copies keep those alive.
        inputs = codes.tobytes(), points.tobytes(), len(self.syn1)
        return self._memo.get(
            "tree", inputs, lambda: (Paths.of(codes[:known], points[:known], len(self.syn1)), [*codes, *points])
        )[0]

    def _lookup_table(self) -> TokenTable:
        keys = self.wv.index_to_key
        return self._memo.get("keys", keys, lambda: lookup_table(keys))

    def _graft_new_words(self) -> None:
        codes: Any = self.wv.expandos.get("code", ())
        if hasattr(self, "syn1") and len(codes) and (len(codes) < len(self.wv) or not np.ndim(codes[-1])):
            tree, nodes = self._tree(), len(self.syn1)
            self.wv.expandos.update(tree.grafted(self._counts(), nodes).as_attributes())
            self.syn1 = with_zero_rows(self.syn1, nodes + len(self.wv) - (len(tree.starts) - 1))

    def prepare_weights(self, update: bool = False) -> None:
        (self.update_weights if update else self.init_weights)()

    def init_weights(self) -> None:
        """Give words without a vector a random one, and start the output weights afresh."""
        self._start_outputs()
        self.update_weights()

    def _start_outputs(self) -> None:
        for name, used in (("syn1", self.hs), ("syn1neg", self.negative or self.softmax)):
            vars(self).pop(name, None)
            if used:
                setattr(self, name, np.zeros((len(self.wv), self.vector_size), np.float32))
        self._rows_of = None

    def _output_offset(self) -> float:
        return output_offset(len(self.wv), self.alpha, self.window + 1 if self.sg else 4)

    def update_weights(self) -> None:
        """Give new words their starting weights, and leave the others'."""
        self.wv.resize_vectors(seed=self.seed)
        if not (hasattr(self, "syn1") or hasattr(self, "syn1neg")):  # `wv` came from elsewhere
            self._start_outputs()
        if self.hs and "code" not in self.wv.expandos:
            self.create_binary_tree()
        self._align_outputs()

    def _align_outputs(self) -> None:
        """Make the tree and `syn1neg` follow `wv`, where keys have been added, removed or sorted."""
        self._graft_new_words()
        keys, owners = self.wv.index_to_key, self._rows_of
        if owners == keys:
            return
        if hasattr(self, "syn1neg"):
            if owners and len(owners) == len(self.syn1neg) and keys[: len(owners)] != owners:
                old_rows = dict(zip(owners, range(len(owners)), strict=True))
                rows = [old_rows.get(key, -1) for key in keys]
                is_renaming = len(keys) == len(owners) and all(row in (-1, at) for at, row in enumerate(rows))
                if not is_renaming:
                    self.syn1neg = with_zero_rows(self.syn1neg, len(owners) + 1)[rows]
            known, self.syn1neg = len(self.syn1neg), with_zero_rows(self.syn1neg, len(keys))
            if 0 < known < len(keys):  # new words take on what the old ones share
                self.syn1neg[known:] = self.syn1neg[:known].mean(axis=0)
        self._rows_of = list(keys)

    def reset_from(self, other_model: VocabularyModel) -> None:
        """Take a copy of another model's vocabulary, with new weights."""
        keys, counts = list(other_model.wv.index_to_key), np.array(other_model._counts())
        self._forget_vectors()
        self._set_words(keys, counts, sampling.keep_chances(counts, self.sample, self.sample_rule))
        self._sampled_with = self.sample, self.sample_rule
        self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words
        self.init_weights()

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """The bytes that a model of `vocab_size` words needs, by part."""
        words = vocab_size or len(self.wv)
        matrix = words * self.vector_size * 4
        report = {**(report or {}), "vocab": words * (700 if self.hs else 500), "vectors": matrix}
        report.update({name: matrix for name, used in (("syn1", self.hs), ("syn1neg", self.negative)) if used})
        return {**report, "total": sum(report.values())}
