"""An index of cosines that grows, and keeps its documents in files."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any, Self

import numpy as np
import scipy

from .._formats.saveload import SaveLoad
from .._linalg import bags
from .._support.checks import check_choice, check_integer
from .._support.files import Path, check_writable, is_path
from .._support.threads import slices
from ._base import MatrixIndex, SimilarityIndex, documents_in_columns

_DENSE_FROM = 0.3  # the share of nonzero numbers at which a dense array is the quicker form


class ShardRows(MatrixIndex):
    """The contents of a shard's file.

    Rows are only ever appended, and each write adds a random stamp. So an index that was saved earlier can tell
    whether the file still starts with its documents.
    """

    def __init__(self, index: Any, stamps: list[str]) -> None:
        super().__init__(None, 1, normalize=False)
        self.index, self.stamps = index, stamps


class Shard(SaveLoad):
    """A run of documents in a file, which is mapped into memory on first use."""

    _transient = ("_rows",)
    _rows: ShardRows | None = None

    def __init__(self, fname: str, rows: ShardRows) -> None:
        self.dirname, self.fname = os.path.split(fname)
        self.length, self.stamp = len(rows), os.urandom(8).hex()
        ShardRows(rows.index, [*rows.stamps, self.stamp]).save(fname)

    def __len__(self) -> int:
        """Return the number of documents."""
        return self.length

    def fullname(self) -> str:
        """Return the path of the file."""
        return os.path.join(self.dirname, self.fname)

    def get_index(self) -> ShardRows:
        """Return an index of this shard's documents, which has their vectors as its `index`."""
        if self._rows is None:
            path = self.fullname()
            if not os.path.exists(path):
                raise FileNotFoundError(
                    f"the shard {path} is missing; if the files were moved, set output_prefix and call check_moved()"
                )
            rows = ShardRows.load(path, mmap="r")
            if self.stamp not in rows.stamps:
                raise ValueError(f"the shard {path} was overwritten by another index with the same output_prefix")
            if len(rows) > self.length:
                rows = ShardRows(rows.index[: self.length], rows.stamps[: rows.stamps.index(self.stamp) + 1])
            self._rows = rows
        return self._rows


class Similarity(SimilarityIndex):
    """An index of cosines that takes more documents at any time, and may be larger than memory.

    Each `shardsize` documents go to a file of their own. The rest stay in memory until `save`.

    Parameters
    ----------
    output_prefix : str or path or None
        The shards are `output_prefix.0`, `output_prefix.1` and so on. None puts them in the temporary folder.
    corpus : iterable of list of (int, float), or matrix, or None
        The first documents, as for `add_documents`.
    num_features : int
        The length of a vector: the size of the dictionary, or the number of topics.
    num_best : int, optional
        Answer with this many (position, cosine) pairs, instead of a cosine for each document.
    chunksize : int, default 256
        How many queries are scored at once, in iteration and with `num_best`.
    shardsize : int, default 32768
        The number of documents in a shard. One shard must fit in memory.
    norm : {"l2", "l1"}, default "l2"
        The norm in which documents are scaled to length 1. Queries are always scaled in "l2".

    Attributes
    ----------
    shards : list
        The shards that are on disk.

    Examples
    --------
    >>> index = Similarity(None, [[(0, 3), (1, 4)]], num_features=2)
    >>> index.add_documents([[(1, 1)]])
    >>> index[[(1, 1)]]
    array([0.8, 1. ], dtype=float32)
    >>> index.destroy()
    """

    def __init__(
        self,
        output_prefix: Path | None,
        corpus: Any,
        num_features: int,
        num_best: int | None = None,
        chunksize: int = 256,
        shardsize: int = 32768,
        norm: str = "l2",
    ) -> None:
        super().__init__(num_best, chunksize, normalize=True)
        if output_prefix is None:
            output_prefix = os.path.join(tempfile.gettempdir(), f"w2v_c-index-{os.urandom(8).hex()}")
        self.output_prefix = os.path.expanduser(output_prefix)
        self.num_features = check_integer("num_features", num_features, 1)
        self.shardsize = check_integer("shardsize", shardsize, 1)
        self.norm = check_choice("norm", norm, ("l2", "l1"))
        self.shards: list[Shard] = []
        self._fresh: list[ShardRows] = []  # the documents after the last shard
        self._fresh_count = 0
        self._own_files: set[str] = set()
        self._is_saved_beside_shards = False
        check_writable(self.shardid2filename(0))
        if corpus is not None:
            self.add_documents(corpus)

    def __len__(self) -> int:
        """Return the number of documents."""
        return sum(map(len, self.shards)) + self._fresh_count

    def __str__(self) -> str:
        """Return the size of the index, and where it is kept."""
        return f"{type(self).__name__}<{len(self)} documents in {len(self.shards)} shards under {self.output_prefix}>"

    def _width(self) -> int:
        return self.num_features

    def shardid2filename(self, shardid: int) -> str:
        """Return the path of a shard's file.

        Parameters
        ----------
        shardid : int
            The shard's number, from 0.

        Returns
        -------
        str
        """
        return f"{os.fspath(self.output_prefix).removesuffix('.')}.{shardid}"

    def add_documents(self, corpus: Any) -> None:
        """Append documents to the index.

        Parameters
        ----------
        corpus : iterable of list of (int, float), or matrix
            Bags of words or vectors, read once; or a matrix with a document in each row.
        """
        for batch in bags.batches(documents_in_columns(corpus, self.num_features), self.num_features, dense_ok=True):
            rows, start = self._scaled(batch), 0
            self._reopen_last_shard()
            while start < rows.shape[0]:
                part = rows[start : start + max(self.shardsize - self._fresh_count, 1)]
                self._fresh.append(ShardRows(part, []))
                self._fresh_count += part.shape[0]
                start += part.shape[0]
                if self._fresh_count >= self.shardsize:
                    self.close_shard()

    def _scaled(self, batch: Any) -> Any:
        rows = bags.unit_length(batch)
        if self.norm == "l1":
            sums = np.asarray(abs(rows).sum(axis=1)).ravel()
            rows = scipy.sparse.diags(1 / np.where(sums == 0, 1, sums)) @ rows
        return rows.astype(np.float32)

    def _reopen_last_shard(self) -> None:
        if not self._fresh and self.shards and len(self.shards[-1]) < self.shardsize:
            rows = self.shards[-1].get_index()
            self._fresh, self._fresh_count = [ShardRows(rows.index.copy(), rows.stamps)], len(rows)
            self.shards.pop()

    def _join_fresh(self) -> None:
        """Make one matrix of the documents that are in memory."""
        parts = [rows.index for rows in self._fresh]
        entries = sum(part.size for part in parts)  # of a sparse matrix, those that it stores
        is_dense = entries >= _DENSE_FROM * self._fresh_count * self.num_features
        if not parts or (len(parts) == 1 and is_dense != bags.is_sparse(parts[0])):
            return
        if is_dense:
            index = np.concatenate([part.toarray() if bags.is_sparse(part) else part for part in parts])
        else:
            index = bags.stacked(map(scipy.sparse.csr_matrix, parts), self.num_features)
        self._fresh = [ShardRows(index, self._fresh[0].stamps)]

    def close_shard(self) -> None:
        """Write the documents that are still in memory to a shard."""
        self._join_fresh()
        if self._fresh:
            self.shards.append(Shard(self.shardid2filename(len(self.shards)), self._fresh[0]))
            self._own_files.add(self.shards[-1].fname)
            self._fresh, self._fresh_count = [], 0

    def _parts(self) -> list[ShardRows]:
        self._join_fresh()
        return [shard.get_index() for shard in self.shards] + self._fresh

    def _scores(self, batch: Any) -> np.ndarray:
        scores = [part._scores(batch) for part in self._parts()]
        return np.hstack([np.zeros((batch.shape[0], 0), np.float32), *scores])

    def _best(self, batch: Any, count: int) -> list[bags.Bag]:
        parts = self._parts()
        best: list[bags.Bag] = [[] for _ in range(batch.shape[0])]
        for start, part in zip(accumulate(map(len, parts), initial=0), parts, strict=False):
            for pairs, found in zip(best, part._best(batch, count), strict=True):
                pairs.extend((start + position, score) for position, score in found)
                pairs.sort(key=lambda pair: -abs(pair[1]))
                del pairs[count:]
        return best

    def iter_chunks(self, chunksize: int | None = None) -> Iterator[Any]:
        """Yield the vectors of the documents, in order, as the rows of matrices.

        Parameters
        ----------
        chunksize : int, optional
            The most rows in one matrix, by default the index's `chunksize`.

        Yields
        ------
        numpy.ndarray or scipy.sparse.csr_matrix
        """
        step = check_integer("chunksize", self.chunksize if chunksize is None else chunksize, 1)
        for part in self._parts():
            yield from (part.index[rows] for rows in slices(len(part), step))

    def _own_batches(self) -> Iterator[Any]:
        return self.iter_chunks()

    def vector_by_id(self, docpos: int) -> Any:
        """Return the stored vector of a document.

        Parameters
        ----------
        docpos : int
            The document's position in the index.

        Returns
        -------
        numpy.ndarray or scipy.sparse.csr_matrix
            A vector if its shard is dense, and a matrix of one row if it is sparse.
        """
        row = check_integer("docpos", docpos, 0, len(self) - 1)
        for part in self._parts():
            if row < len(part):
                break
            row -= len(part)
        return part.index[row]

    def similarity_by_id(self, docpos: int) -> Any:
        """Return the answer for an indexed document as the query.

        Parameters
        ----------
        docpos : int
            The document's position in the index.

        Returns
        -------
        numpy.ndarray or list of (int, float)
            As from `index[query]`.
        """
        return self._answer(self.vector_by_id(docpos), False, self.num_best)

    def check_moved(self) -> None:
        """Look for the shards in the folder of `output_prefix`, after they were moved and it was changed."""
        for shard in self.shards:
            shard.dirname, shard._rows = os.path.dirname(self.output_prefix), None

    def save(self, fname: Any = None, *args: Any, **kwargs: Any) -> None:  # type: ignore[override]
        """Write the last shard, and a small file that lists the shards.

        Parameters
        ----------
        fname : str or path or file, optional
            Where that file goes, by default `output_prefix`. If it is in the folder of the shards, the folder
            can be moved or copied.
        *args, **kwargs
            The other arguments of `SaveLoad.save`.
        """
        self.close_shard()
        fname = self.output_prefix if fname is None else fname
        self._is_saved_beside_shards = is_path(fname) and _folder_of(fname) == _folder_of(self.output_prefix)
        if self._is_saved_beside_shards:
            name = os.path.basename(fname)
            if any(name == shard.fname for shard in self.shards):
                raise ValueError(f"{fname} is one of the index's shards; save under another name")
            if name.startswith(os.path.basename(self.output_prefix)):
                self._own_files.add(name)
        super().save(fname, *args, **kwargs)

    @classmethod
    def load(cls, fname: Any, *args: Any, **kwargs: Any) -> Self:
        """Load an index. Its shards are mapped into memory when they are first needed.

        Parameters
        ----------
        fname : str or path or file
            What `save` wrote.
        *args, **kwargs
            The other arguments of `SaveLoad.load`.

        Returns
        -------
        Similarity
        """
        index = super().load(fname, *args, **kwargs)
        if index._is_saved_beside_shards and is_path(fname):
            moved = os.path.join(_folder_of(fname), os.path.basename(index.output_prefix))
            if all(os.path.exists(os.path.join(_folder_of(fname), shard.fname)) for shard in index.shards):
                index.output_prefix = moved
                index.check_moved()
        return index

    def destroy(self) -> None:
        """Empty the index, and delete the files that it wrote under `output_prefix`, but no others."""
        self.shards, self._fresh, self._fresh_count = [], [], 0
        while self._own_files:
            with suppress(FileNotFoundError):
                os.remove(os.path.join(os.path.dirname(self.output_prefix), self._own_files.pop()))


def _folder_of(path: Path) -> str:
    return os.path.dirname(os.path.abspath(os.path.expanduser(path)))
