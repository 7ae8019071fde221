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
from ._transform import TopicModel

_SCORES_PER_BLOCK = 1 << 21  # 8 MB for each thread


def neighbour_graph(rows: Any, neighbours: int, workers: int) -> Any:
    """Return the cosine of each two documents, where it is positive and either is among the other's nearest."""
    units = bags.unit_length(rows)
    count, loops = rows.shape[0], fastest_module()
    (indptr, indices, data), by_term = csr_arrays(units), csr_arrays(units.T.tocsr())

    def nearest(part: slice) -> tuple[np.ndarray, np.ndarray]:
        scores = np.zeros((part.stop - part.start, count), np.float32)
        loops.add_sparse_product(indptr[part.start : part.stop + 1], indices, data, *by_term, scores)
        scores[np.arange(len(scores)), np.arange(part.start, part.stop)] = 0
        return best_of(scores, neighbours)

    rankings = run_all(nearest, slices(count, _SCORES_PER_BLOCK // count), workers)
    cosines, others = map(np.concatenate, zip(*rankings, strict=True))
    own, place = np.nonzero(cosines > 0)
    graph = scipy.sparse.csr_matrix((cosines[own, place].astype(float), (own, others[own, place])), (count, count))
    return graph.maximum(graph.T)


class LpiModel(TopicModel):
    """Locality Preserving Indexing: finds the linear maps that keep neighbouring documents close.

    With X the documents, D the degrees of their neighbour graph and L its Laplacian, each map a makes a'XLX'a least
    where a'XDX'a = 1. The map that sends every document to one point is left out.

    Parameters
    ----------
    corpus : iterable of list of (int, float), or matrix
        The bags of words, or a matrix with a column for each document. It is read once, and held in memory.
    num_topics : int, default 100
        How many maps to find. Data of lower rank gives fewer.
    id2word : Dictionary or mapping of int to str, optional
        The terms. Without it they are the ids up to the highest in the corpus.
    neighbours : int, default 15
        How many of the nearest documents, by cosine, each is joined to.
    svd_rank : int, optional
        X is first projected on this many singular vectors, which makes XDX' regular. The default is twice
        `num_topics`, and at least 200.
    seed : int or None, default 1
        Seeds the iterative SVD of a large matrix.
    workers : int, optional
        The most threads to use. The default is every usable core.

    Attributes
    ----------
    maps : numpy.ndarray
        A row for each term, as in `Projection.u`, and a column for each map.
    eigenvalues : numpy.ndarray
        a'XLX'a for each map, smallest first.

    Examples
    --------
    >>> corpus = [[(0, 2), (1, 1)], [(0, 1), (1, 2)], [(2, 3), (3, 1)], [(2, 1), (3, 1)]]
    >>> LpiModel(corpus, num_topics=2, neighbours=1).get_topics().shape
    (2, 4)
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
    """Return the least `count` eigenvalues of X'LX a = λ X'DX a, and their vectors, without the constant map."""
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
