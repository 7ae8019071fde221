"""`LsiModel`: latent semantic indexing."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._formats.saveload import SaveLoad
from .._linalg import bags
from .._linalg.svd import merged_svd, truncated_svd
from .._support.checks import check_integer, check_number
from .._support.threads import slices
from ._transform import TopicModel

logger = logging.getLogger(__name__)


class Projection(SaveLoad):
    """The truncated SVD that an `LsiModel` holds.

    Parameters
    ----------
    u : numpy.ndarray, optional
        The left singular vectors, with a row for each id. Where most of over 262,144 ids are unused, as hashed ones
        are, there is a row only for each id that occurred, in order.
    s : numpy.ndarray, optional
        The singular values, largest first. Both are None before any document.
    """

    def __init__(self, u: Any = None, s: Any = None) -> None:
        self.u, self.s = u, s


class LsiModel(TopicModel):
    """Latent semantic indexing: projects documents on the first left singular vectors of the term-document matrix.

    Parameters
    ----------
    corpus : iterable of list of (int, float), or matrix, optional
        The bags of words, or a matrix with a column for each document. It is read once, and held in memory.
    num_topics : int, default 200
        How many singular vectors to keep. A matrix of lower rank gives fewer.
    id2word : Dictionary or mapping of int to str, optional
        The terms. Without it they are the ids up to the highest in the corpus.
    chunksize : int, default 20_000
        How many documents come between two applications of `decay`.
    decay : float, default 1.0
        Below 1, shrinks the weight of the earlier documents before each chunk of new ones.
    distributed : bool, default False
        Must be False: the model runs on the threads of one machine.
    onepass : bool, default True
        If False, `decay` applies once for each call of `add_documents`, not for each chunk.
    power_iters : int, default 2
        Each one halves the tolerance of the singular values, from 1%.
    extra_samples : int, default 100
        How many more topics are kept while new documents are merged with earlier ones.
    dtype : numpy.dtype, default numpy.float64
        The type of the stored vectors.
    random_seed : int, optional
        Seeds the iterative SVD of a large matrix. The default is a fixed seed.
    workers : int, optional
        The most threads to use. The default is every usable core.

    Attributes
    ----------
    projection : Projection
        The singular vectors and values.
    docs_processed : int
        The number of documents seen.

    Examples
    --------
    >>> corpus = [[(0, 2), (1, 1)], [(0, 1), (1, 2)], [(2, 3), (3, 1)], [(2, 1), (3, 1)]]
    >>> LsiModel(corpus, num_topics=2)[[(0, 1), (1, 1)]]  # doctest: +ELLIPSIS
    [(1, 1.414...)]
    """

    def __init__(
        self,
        corpus: Any = None,
        num_topics: int = 200,
        id2word: Mapping[int, Any] | None = None,
        chunksize: int = 20_000,
        decay: float = 1.0,
        distributed: bool = False,
        onepass: bool = True,
        power_iters: int = 2,
        extra_samples: int = 100,
        dtype: Any = np.float64,
        random_seed: int | None = None,
        workers: int | None = None,
    ) -> None:
        if distributed:
            raise NotImplementedError("LsiModel runs on the threads of one machine; leave out distributed=")
        super().__init__(corpus, num_topics, id2word, workers)
        self.chunksize, self.decay = check_integer("chunksize", chunksize, 1), check_number("decay", decay, 0)
        self.power_iters = check_integer("power_iters", power_iters, 0)
        self.extra_samples = check_integer("extra_samples", extra_samples, 0)
        self.onepass, self.dtype, self.random_seed = onepass, np.dtype(dtype).name, random_seed
        self.projection, self.docs_processed = Projection(), 0
        if corpus is not None:
            self.add_documents(corpus)

    def add_documents(self, corpus: Any, chunksize: int | None = None, decay: float | None = None) -> None:
        """Update the topics with more documents, without reading the earlier ones again.

        Parameters
        ----------
        corpus : iterable of list of (int, float), or matrix
            The bags of words, or a matrix with a column for each document. It is read once, and held in memory.
        chunksize : int, optional
            In place of the model's `chunksize`.
        decay : float, optional
            In place of the model's `decay`.
        """
        decay = self.decay if decay is None else check_number("decay", decay, 0)
        old, known = self.projection, self._term_ids
        rows = self._read(corpus, is_first=old.u is None)
        if old.u is not None and known is not None and self._term_ids is not None:  # new terms get rows of zeros
            u = np.zeros((len(self._term_ids), old.u.shape[1]), old.u.dtype)
            u[np.searchsorted(self._term_ids, known)] = old.u
            self.projection = Projection(u, old.s)
        if not rows.nnz:
            logger.warning("LsiModel was given no terms to learn from")
        is_chunked = self.onepass and decay != 1 and not bags.is_sparse(corpus)
        for part in slices(rows.shape[0], chunksize or self.chunksize) if is_chunked else [slice(None)]:
            self._add(rows[part] if is_chunked else rows, decay)
        self.docs_processed += rows.shape[0]

    def _add(self, rows: Any, decay: float) -> None:
        old, tolerance = self.projection, 0.01 / 2 ** min(self.power_iters, 12)
        rank = self.num_topics + (0 if old.u is None else self.extra_samples)
        u, s = truncated_svd(rows.T, rank, self.workers, self.random_seed or 0, tolerance)
        if old.u is not None:
            u, s = merged_svd(np.hstack([old.u * (decay * old.s), u * s]), self.num_topics)
        if len(s):
            self.projection = Projection(np.ascontiguousarray(u, self.dtype), s.astype(self.dtype))

    def _topic_matrix(self) -> np.ndarray:
        if self.projection.u is None:
            raise ValueError("this LsiModel has seen no documents; call add_documents")
        return self.projection.u[:, : self.num_topics]

    def __getitem__(self, bow: Any, scaled: bool = False, chunksize: int = 512) -> Any:
        """Map one bag of words, or each bag of a corpus, to its topic weights.

        Parameters
        ----------
        bow : list of (int, float), or a corpus
            One bag of words, an iterable of bags, or a matrix with a column for each document.
        scaled : bool, default False
            Divide the weights by the singular values.
        chunksize : int, default 512
            Accepted for gensim's callers; it changes no result.

        Returns
        -------
        list of (int, float), or TransformedCorpus
            The new bag, or a corpus that maps each document as it is read.
        """
        self._topic_matrix()
        return self._apply(bow, scaled=scaled)

    def _scaled(self, products: np.ndarray, **options: Any) -> np.ndarray:
        return products / self.projection.s[: self.num_topics] if options.get("scaled") else products
