"""What documents add to training: the order of their tags, and inference with frozen weights."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._support.threads import Pool
from ..corpora.encoded import SENTENCE_END, UNKNOWN
from .plan import Plan

_DENSE_NUMBERS = 100_000  # integer tags up to this, or up to twice the number of tags, are row numbers


def ordered_tags(tags: list[Any]) -> list[Any]:
    """The distinct tags. As in gensim, integer tag i has row i, and the rest follow in order of appearance.

    Integers that would leave most rows unused, such as the ids of a database, are keys like any other.
    """
    distinct = dict.fromkeys(tags)
    limit = max(_DENSE_NUMBERS, 2 * len(distinct))
    numbers = [tag for tag in distinct if type(tag) is int]
    if numbers and min(numbers) >= 0 and max(numbers) < limit:
        return list(dict.fromkeys(range(max(numbers) + 1)) | distinct)
    return list(distinct)


def tag_rows(tags: list[Any], key_to_index: dict[Any, int]) -> np.ndarray:
    try:
        return np.fromiter(map(key_to_index.__getitem__, tags), np.int32, len(tags))
    except KeyError as error:
        raise ValueError(
            f"the tag {error.args[0]!r} has no vector; add it with build_vocab(documents, update=True), "
            "or use infer_vector"
        ) from None


def document_ids(words: list[Any], key_to_index: dict[Any, int]) -> np.ndarray:
    """One document as a kernel reads it, without a table of the whole vocabulary."""
    return np.array([*(key_to_index.get(word, UNKNOWN) for word in words), SENTENCE_END], np.int32)


class Inferrer:
    """Learns vectors for new documents."""

    def __init__(self, plan: Plan) -> None:
        own_tag = {"tags": np.zeros((1, plan.matrices["inputs"].shape[1]), np.float32)}
        # With several tags in a concatenation, the one new vector stands in for each.
        count = 1 if plan.padding_word is None else plan.hidden_size // own_tag["tags"].shape[1] - 2 * plan.window
        self.plan = replace(
            plan,
            matrices=plan.matrices | own_tag,
            tag_starts=np.array([0, count], np.int64),
            tag_rows=np.zeros(count, np.int32),
            tag_locks=None,
            predicts_words=not plan.skip_gram,
        )
        self._kernels = Pool(self.plan.new_kernel)

    def infer(self, ids: np.ndarray, seed: int, alphas: np.ndarray) -> np.ndarray:
        """A row for each sentence of `ids`. Threads may call it at once."""
        vectors = np.empty((np.count_nonzero(ids == SENTENCE_END), self.plan.matrices["inputs"].shape[1]), np.float32)
        with self._kernels.borrow() as kernel:
            kernel.infer(ids, seed, alphas, vectors)
        return vectors
