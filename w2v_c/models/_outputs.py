"""What `Word2Vec` can say with its output weights: predictions, likelihoods, and OUT vectors."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from .._kernels.scoring import ScoringKernel
from .._training.plan import Plan
from .._support.checks import check_choice
from .._support.threads import ordered_map
from .._vectors.search import all_cosines
from ..corpora.sources import in_batches, source_of
from ..matutils import argsort
from ._vocabulary import VocabularyModel
from .keyedvectors import KeyedVectors

SPACES = ("in", "out", "mean")


class OutputModel(VocabularyModel):
    cbow_mean: int

    def _output_vectors(self, purpose: str) -> np.ndarray:
        if not hasattr(self, "syn1neg"):
            reason = "hierarchical softmax alone has weights for tree nodes" if self.hs else "this model has none"
            raise RuntimeError(f"{purpose} needs an OUT vector for each word, and {reason}; train with negative > 0")
        self._align_outputs()
        return self.syn1neg

    def keyed_vectors(self, space: str = "in", centred: bool = True) -> KeyedVectors:
        """The `"in"` vectors (`wv` itself), the `"out"` vectors, or their `"mean"`.

        The rows of `syn1neg` share a long vector, which says nothing of any one word and blurs their
        cosines. It is taken off, unless `centred` is False.
        """
        if check_choice("space", space, SPACES) == "in":
            return self.wv
        vectors = self._output_vectors(f"space={space!r}")
        if centred:
            vectors = vectors - vectors.mean(axis=0, dtype=np.float64).astype(vectors.dtype)
        vectors = vectors if space == "out" else (vectors + self.wv.vectors) / 2
        return KeyedVectors._of(list(self.wv.index_to_key), vectors, self._counts().copy())

    def neighbours(
        self, positive: Any = None, negative: Any = None, topn: int = 10, space: str = "in-in", centred: bool = True
    ) -> Any:
        """`most_similar` with the query taken from one space and the answers from another, as in `"in-out"`.

        IN-IN and OUT-OUT find words of the same type; IN-OUT finds words that occur together.
        """
        check_choice("space", space, [f"{first}-{second}" for first in SPACES for second in SPACES])
        asked, searched = (self.keyed_vectors(name, centred) for name in space.split("-"))
        direction, own = asked._query(positive, negative)
        return searched._rank(searched._scope(0, None, None, None), all_cosines(searched.vectors, direction), own, topn)

    def predict_output_word(self, context_words_list: Iterable[Any], topn: int = 10) -> list[tuple[Any, Any]] | None:
        """The likeliest centre words for a context, with their probabilities; None if no word of it is known."""
        outputs = self._output_vectors("predict_output_word")
        known = [word for word in context_words_list if word in self.wv]
        if not known:
            return None
        context = self.wv[known]
        scores = outputs @ (context.mean(axis=0) if self.cbow_mean else context.sum(axis=0))
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        return [(self.wv.index_to_key[row], chances[row]) for row in argsort(chances, topn, reverse=True)]

    def score(
        self,
        sentences: Any,
        total_sentences: int | None = None,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> np.ndarray:
        """The log probability of each sentence, or of the first `total_sentences`, under hierarchical softmax."""
        if not self.wv.key_to_index:
            raise RuntimeError("you must first build vocabulary before scoring new data: call build_vocab")
        if not self.hs:
            raise RuntimeError("score needs a model trained with hs=1")
        self._align_outputs()
        tree, table = self._tree(), self._lookup_table()
        inputs, nodes = (np.ascontiguousarray(each, np.float32) for each in (self.wv.vectors, self.syn1))
        if inputs.shape != (len(table), nodes.shape[1]):
            raise ValueError(f"wv.vectors has shape {inputs.shape}, which does not fit the model")
        batches = in_batches(islice(source_of(sentences).sentences(), total_sentences))

        plan = Plan("blas", {"inputs": inputs, "nodes": nodes}, np.full(len(inputs), 2**32 - 1, np.uint32), bool(self.sg), self.window, cbow_mean=bool(self.cbow_mean), shrink_windows=False, path_starts=tree.starts, path_steps=tree.steps)

        def score_ids(ids: np.ndarray) -> np.ndarray:
            return ScoringKernel(plan).log_likelihoods(ids)

        scores = ordered_map(score_ids, map(table.encode_lists, batches), self._reading().workers)
        return np.concatenate([np.zeros(0, np.float32), *scores])
