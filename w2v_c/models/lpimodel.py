"""`LpiModel`: Locality Preserving Indexing (He, Cai, Liu and Ma 2004)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy

from .._kernels import fastest_module
from .._linalg import bags
from .._linalg.bags import csr_arrays
from .._linalg.svd import truncated_svd, with_fixed_signs
from .._support.checks import check_integer
from .._support.threads import run_all, slices
from .._vectors.search import best_of
from ._transform import LinearModel


def neighbour_graph(rows: Any, neighbours: int, workers: int) -> Any:
    """S: the cosine of two documents where it is positive and either is among the other's nearest."""
    units = bags.unit_length(rows)
    count, loops = rows.shape[0], fastest_module()
    (indptr, indices, data), by_term = csr_arrays(units), csr_arrays(units.T.tocsr())

    def nearest(part: slice) -> tuple[np.ndarray, np.ndarray]:
        scores = np.zeros((part.stop - part.start, count), np.float32)
        loops.add_sparse_product(indptr[part.start : part.stop + 1], indices, data, *by_term, scores)
        scores[np.arange(len(scores)), np.arange(part.start, part.stop)] = 0
        return best_of(scores, neighbours)

    cosines, others = map(
        np.concatenate, zip(*run_all(nearest, slices(count, (1 << 21) // count), workers), strict=True)
    )
    own, place = np.nonzero(cosines > 0)
    graph = scipy.sparse.csr_matrix((cosines[own, place].astype(float), (own, others[own, place])), (count, count))
    return graph.maximum(graph.T)


class LpiModel(LinearModel):
    """Finds the linear maps a that keep neighbouring documents close: a'XLX'a is least where a'XDX'a = 1.

    X is first projected on `svd_rank` singular vectors, which makes XDX' regular. The map that sends
    every document to one point is left out. Data of lower rank gives fewer than `num_topics` topics.
    """

    def __init__(
        self,
        corpus: Any = None,
        num_topics: int = 100,
        id2word: Mapping[int, Any] | None = None,
        neighbours: int = 15,
        svd_rank: int | None = None,
        seed: int | None = 1,
        workers: int | None = None,
    ) -> None:
        super().__init__(corpus, num_topics, id2word, workers)
        self.neighbours = check_integer("neighbours", neighbours, 1)
        self.svd_rank = check_integer("svd_rank", svd_rank or max(2 * self.num_topics, 200), self.num_topics)
        rows = self._read_all(corpus)
        graph = neighbour_graph(rows, self.neighbours, self.workers)
        if not graph.nnz:
            raise ValueError("no two documents share a term, so none has a neighbour to stay close to")
        basis = truncated_svd(rows.T, self.svd_rank, self.workers, seed)[0].astype(np.float64)
        self.eigenvalues, maps = _smoothest_maps(rows @ basis, graph, self.num_topics)
        if not len(self.eigenvalues):
            raise ValueError("the documents that have neighbours are all alike, so there is nothing to tell apart")
        self.maps = with_fixed_signs(basis @ maps)

    def _topic_matrix(self) -> np.ndarray:
        return self.maps


def _smoothest_maps(points: np.ndarray, graph: Any, count: int) -> tuple[np.ndarray, np.ndarray]:
    degrees = np.asarray(graph.sum(axis=1)).ravel()
    # Isolated documents have no weight in D, so it can still be singular. Work where it is the identity.
    spreads, axes = np.linalg.eigh((points.T * degrees) @ points)
    kept = spreads > 1e-10 * spreads[-1]
    whitening = axes[:, kept] / np.sqrt(spreads[kept])
    constant = whitening.T @ (degrees @ points) / np.sqrt(degrees.sum())
    if constant @ constant > 1 - 1e-6:  # the constant map is there exactly, perhaps among others as smooth
        others = scipy.linalg.null_space(constant[None])
        whitening, constant = whitening @ others, constant @ others
    closeness, maps = np.linalg.eigh(whitening.T @ (points.T @ (graph @ points)) @ whitening)
    chosen = np.flatnonzero((constant @ maps) ** 2 < 0.5)[::-1][:count]
    return 1 - closeness[chosen], whitening @ maps[:, chosen]
