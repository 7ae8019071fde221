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
from ._transform import LinearModel

logger = logging.getLogger(__name__)


class Projection(SaveLoad):
    """The left singular vectors `u` and the singular values `s`; both None before any document."""

    def __init__(self, u: Any = None, s: Any = None) -> None:
        self.u, self.s = u, s


class LsiModel(LinearModel):
    """Projects documents on the first `num_topics` left singular vectors of the term-document matrix.

    A matrix of lower rank gives fewer topics. Each step of `power_iters` halves the tolerance, and
    `extra_samples` more topics are kept while new documents are merged with old. A `decay` below 1
    shrinks the old documents' weight before each `chunksize` new ones.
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
        """Update the topics with more documents, without reading the earlier ones again."""
        decay = self.decay if decay is None else check_number("decay", decay, 0)
        rows = self._read(corpus)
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
        """A bag's or a corpus's topic weights; `scaled` divides them by the singular values."""
        self._topic_matrix()
        return self._apply(bow, scaled=scaled)

    def _finished(self, products: np.ndarray, **options: Any) -> np.ndarray:
        return products / self.projection.s[: self.num_topics] if options.get("scaled") else products
