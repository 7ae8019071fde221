"""What documents add to training: the order of their tags, and inference with frozen weights."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from .._kernels.tokens import TokenTable
from .._support.threads import Pool, ordered_map
from ..corpora.encoded import SENTENCE_END
from ..corpora.sources import in_batches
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


class Inferrer:
    """Learns vectors for new documents."""

    def __init__(self, plan: Plan, table: TokenTable) -> None:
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
        self.table, self._kernels = table, Pool(self.plan.new_kernel)

    def infer(self, documents: Iterable[list[Any]], seed: int, alphas: np.ndarray, workers: int) -> np.ndarray:
        size = self.plan.matrices["inputs"].shape[1]

        def infer_batch(ids: np.ndarray) -> np.ndarray:
            vectors = np.empty((np.count_nonzero(ids == SENTENCE_END), size), np.float32)
            with self._kernels.borrow() as kernel:
                kernel.infer(ids, seed, alphas, vectors)
            return vectors

        batches = map(self.table.encode_lists, in_batches(documents))
        return np.concatenate([np.zeros((0, size), np.float32), *ordered_map(infer_batch, batches, workers)])
