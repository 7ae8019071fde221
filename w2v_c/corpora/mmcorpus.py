"""`MmCorpus`: bags of words in a Matrix Market file, with a row for each document."""

import codecs
import io
from collections.abc import Mapping
from typing import Any

import scipy

from .._linalg import bags
from .._support.files import name_of, read_bytes, reading, replacing
from .._support.limits import MAX_TERM_ID
from ..matutils import Sparse2Corpus


class MmCorpus(Sparse2Corpus):
    """Reads the file at once, into one sparse matrix."""

    def __init__(self, fname: Any) -> None:
        name = name_of(fname)
        with reading(fname) as file:
            data = read_bytes(file, name, -1).removeprefix(codecs.BOM_UTF8).strip() + b"\n"
        try:
            documents, terms, entries, *_ = scipy.io.mminfo(io.BytesIO(data))
            if max(documents, terms) > MAX_TERM_ID or entries > len(data):
                raise ValueError(f"its header claims {entries} entries in {documents} x {terms}")
            rows = scipy.sparse.csr_matrix(scipy.io.mmread(io.BytesIO(data), spmatrix=False))
        except (ValueError, OverflowError) as error:
            raise ValueError(f"{name} is not a whole Matrix Market file: {error}") from None
        super().__init__(rows, documents_columns=False)
        self.input, (self.num_docs, self.num_terms), self.num_nnz = fname, rows.shape, rows.nnz

    def __str__(self) -> str:
        return f"MmCorpus({self.num_docs} documents, {self.num_terms} features, {self.num_nnz} non-zero entries)"

    @staticmethod
    def serialize(
        fname: Any,
        corpus: Any,
        id2word: Mapping[int, Any] | None = None,
        index_fname: Any = None,
        progress_cnt: Any = None,
    ) -> None:
        """Write a corpus. No index file is needed: any document of an `MmCorpus` can be read by number."""
        rows = bags.whole(corpus, None if id2word is None else max(id2word, default=-1) + 1)
        rows.sort_indices()
        buffer = io.BytesIO()
        scipy.io.mmwrite(buffer, rows.astype(float), symmetry="general")
        with replacing(fname) as file:
            file.write(buffer.getbuffer())

    save_corpus = serialize
