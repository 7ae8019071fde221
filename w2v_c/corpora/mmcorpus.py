"""`MmCorpus`: bags of words in a Matrix Market file, with a row for each document."""

import codecs
import io
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import scipy

from .._linalg import bags
from .._support.files import (
    BLOCK_SIZE,
    is_path,
    local_path,
    name_of,
    naming_other_formats,
    read_bytes,
    reading,
    replacing,
)
from .._support.limits import MAX_TERM_ID
from .._support.signatures import identify
from ..matutils import Sparse2Corpus

_BANNER = re.compile(rb"%%matrixmarket(.*)", re.IGNORECASE)
_COMMENTS = re.compile(rb"(\s*%.*)*")
_MISREAD = b",'_dD\xc2\xe2"  # decimal commas, digit separators, Fortran's exponents, Unicode spaces and signs


def _as_scipy_reads_it(data: bytes) -> bytes:
    """Drop what comes before the banner, and mend the banner's letter case and the line ends."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    banner = _BANNER.search(data, 0, 4096)
    if banner is None or b"\0" in data:
        advice = "; save it as UTF-8" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else ""
        raise ValueError(f"it is not text that starts with %%MatrixMarket{advice}")
    _check_numbers(data, banner.start())
    first_line = b"%%%%MatrixMarket%s\n" % banner[1].lower()
    if data.startswith(first_line + b"%") and data.endswith(b"\n"):
        return data
    return b"".join([first_line, data[banner.end() :].strip(), b"\n"])


def _check_numbers(data: bytes, banner_start: int) -> None:
    """Refuse what SciPy would read only the start of, such as the decimal comma in 1,5."""
    body_start = _COMMENTS.match(data, banner_start).end()  # type: ignore[union-attr]
    end = body_start + BLOCK_SIZE  # a program that writes numbers so does it throughout
    if places := [place for byte in _MISREAD if (place := data.find(byte, body_start, end)) >= 0]:
        line, letter = data.count(b"\n", 0, min(places)) + 1, data[min(places) :][:3].decode(errors="replace")[0]
        raise ValueError(f"line {line}: {letter!r} is no part of a number")


def _parse(data: bytes) -> Any:
    documents, terms, entries, *_ = scipy.io.mminfo(io.BytesIO(data))
    if max(documents, terms) > MAX_TERM_ID or entries > len(data):
        raise ValueError(f"its header claims {entries} entries in {documents} x {terms}")
    rows = scipy.sparse.csr_matrix(scipy.io.mmread(io.BytesIO(data), spmatrix=False))
    if np.iscomplexobj(rows.data) or not np.isfinite(rows.data).all():
        raise ValueError("a weight is complex, NaN or infinite")
    return rows


def _remove_stale_index(fname: Any, index_fname: Any) -> None:
    """Remove gensim's pickle of offsets, which it would trust to find documents in the new file."""
    for path in (f"{local_path(fname)}.index", *filter(is_path, [index_fname])):
        with suppress(FileNotFoundError, IsADirectoryError, EOFError):
            with reading(path) as file:
                found = identify(file.read(16))
            if found and found.name == "pickle":
                os.remove(local_path(path))


class MmCorpus(Sparse2Corpus):
    """A corpus in a Matrix Market file, which is read at once into one sparse matrix.

    Parameters
    ----------
    fname : str, path or open file
        A file with a row for each document. A path may be compressed or remote.

    Attributes
    ----------
    num_docs, num_terms, num_nnz : int
        The numbers of documents, of terms and of weights that are stored.

    Examples
    --------
    >>> import io
    >>> MmCorpus.serialize(file := io.BytesIO(), [[(0, 1), (2, 3)], [(1, 0.5)]])
    >>> MmCorpus(io.BytesIO(file.getvalue()))[1]
    [(1, 0.5)]
    """

    def __init__(self, fname: Any) -> None:
        name = name_of(fname)
        with naming_other_formats(fname, "matrix market"), reading(fname) as file:
            data = read_bytes(file, name, -1)
            try:
                rows = _parse(_as_scipy_reads_it(data.encode() if isinstance(data, str) else data))
            except (ValueError, OverflowError) as error:
                raise ValueError(f"{name} is not a whole Matrix Market file: {error}") from None
        super().__init__(rows, documents_columns=False)
        self.input, (self.num_docs, self.num_terms), self.num_nnz = fname, rows.shape, rows.nnz

    def __str__(self) -> str:
        """Give the size of the corpus."""
        return f"MmCorpus({self.num_docs} documents, {self.num_terms} features, {self.num_nnz} non-zero entries)"

    @staticmethod
    def serialize(
        fname: Any,
        corpus: Any,
        id2word: Mapping[int, Any] | None = None,
        index_fname: Any = None,
        progress_cnt: Any = None,
    ) -> None:
        """Write a corpus. No index file is needed: any document of an `MmCorpus` can be read by number.

        Parameters
        ----------
        fname : str, path or open file
            Where to write. An index that gensim left beside an earlier file of this name is removed.
        corpus : iterable of lists of (int, float), or matrix
            The documents.
        id2word : mapping, optional
            Its largest id sets the number of terms. By default, the corpus's largest id does.
        index_fname : str or path, optional
            Another place where gensim's index of the earlier file may be.
        progress_cnt : int, optional
            gensim's interval for logging. It has no effect.
        """
        rows = bags.whole(corpus, None if id2word is None else max(id2word, default=-1) + 1)
        buffer = io.BytesIO()
        scipy.io.mmwrite(buffer, rows.astype(float).sorted_indices(), symmetry="general")
        with replacing(fname) as file:
            file.write(buffer.getbuffer())
        if is_path(fname) and os.path.isfile(local_path(fname)):
            _remove_stale_index(fname, index_fname)

    save_corpus = serialize
