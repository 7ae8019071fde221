"""The latent spaces in which `DocumentIndex` compares a query with documents.

Each gives `documents(counts)`, a row for each row of a matrix, and `query(bag)`, one such row.
"""

import math
from typing import Any

import numpy as np

from .._formats.saveload import SaveLoad
from .._linalg import bags
from .._linalg.bags import Bag
from .._support.arrays import unit_rows
from ..corpora import Dictionary
from ..models import TfidfModel, Word2Vec


def weighted(bag: Bag, tfidf: TfidfModel) -> tuple[np.ndarray, np.ndarray]:
    """Return the ids and weights of `tfidf[bag]`, for the scheme "ltc". That call would outlast the whole search."""
    idfs = tfidf.idfs or {}
    # A count below 1 is a pair's share of a lone letter.
    weights = {
        term: (1 + math.log2(count) if count > 1 else count) * idfs[term] for term, count in bag if idfs.get(term)
    }
    return np.array(list(weights), np.intp), unit_rows(np.array(list(weights.values()), np.float32))


class _Topics(SaveLoad):
    """Places documents and queries by LSI or LPI of their TF-IDF weights."""

    def __init__(self, kind: Any, counts: Any, tfidf: TfidfModel, **options: Any) -> None:
        self.tfidf, self.terms = tfidf, counts.shape[1]
        self.model = kind(self._weights(counts).T, **options)

    def _weights(self, counts: Any) -> Any:
        return self.tfidf._transform(counts[:, : self.terms])

    def documents(self, counts: Any) -> np.ndarray:
        return unit_rows(self.model._transform(self._weights(counts)))

    def query(self, bag: Bag) -> np.ndarray:
        terms, weights = weighted(bag, self.tfidf)
        return unit_rows(weights @ self.model._topic_matrix()[terms])


class _Aspects(_Topics):
    """PLSA models the counts themselves. The cosine of square roots is the overlap of two distributions."""

    def _weights(self, counts: Any) -> Any:
        return counts[:, : self.terms]

    def documents(self, counts: Any) -> np.ndarray:
        return np.sqrt(self.model._transform(self._weights(counts)))

    def query(self, bag: Bag) -> np.ndarray:
        return self.documents(bags.from_pairs([bag]))[0]


class _DualEmbedding(SaveLoad):
    """DESM (Mitra et al. 2016): the mean cosine of the query's IN vectors with a document's OUT centroid.

    Words count by their TF-IDF weights. The mean centroid is taken off, as long documents all lie near it.
    """

    def __init__(self, model: Word2Vec, counts: Any, tfidf: TfidfModel, dictionary: Dictionary) -> None:
        self.tfidf, outputs = tfidf, model.keyed_vectors("out", centred=False)
        terms = [dictionary[term] for term in range(counts.shape[1])]
        rows = np.array([outputs.key_to_index.get(term, -1) for term in terms], np.intp)
        if (rows < 0).all():
            raise ValueError("the model knows none of the texts' words; it must be trained on lower-case words")
        self.inputs, self.outputs = (unit_rows(wv.vectors[rows]) * (rows >= 0)[:, None] for wv in (model.wv, outputs))
        self.centre = np.zeros(model.vector_size)
        self.centre = self.documents(counts).mean(axis=0)

    def _weights(self, counts: Any) -> Any:
        return self.tfidf._transform(counts[:, : len(self.inputs)])

    def documents(self, counts: Any) -> np.ndarray:
        centroids = unit_rows(self._weights(counts) @ self.outputs)
        return unit_rows(centroids - self.centre) * centroids.any(axis=1, keepdims=True)

    def query(self, bag: Bag) -> np.ndarray:
        terms, weights = weighted(bag, self.tfidf)
        return weights @ self.inputs[terms] / (weights.sum() or 1)


def trained_on(documents: list[list[str]], size: int | None, options: dict[str, Any]) -> Word2Vec:
    """Return a skip-gram model for DESM, with more epochs for a small collection."""
    epochs = min(max(2_000_000 // sum(map(len, documents)), 5), 50)
    defaults = {"sg": 1, "window": 30, "min_count": 1, "epochs": epochs, "vector_size": size or 100}
    return Word2Vec(documents, **{**defaults, **options})
