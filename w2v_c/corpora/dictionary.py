"""`Dictionary`: numbers the words of a collection, and turns documents into bags of words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, Self

import numpy as np
import scipy

from .._formats.saveload import SaveLoad
from .._kernels.bags import count_ids, count_tokens
from .._kernels.tokens import TokenTable
from .._linalg import bags
from .._support.files import name_of, read_lines, replacing
from .._support.keys import as_key, as_tokens
from ..matutils import Sparse2Corpus
from .sources import in_batches, source_of

_FEW = 8  # documents that are not worth a table of their own
_PRUNE_EVERY = 10_000  # documents


def _as_text(token: Any) -> str:
    if not isinstance(token := as_key(token), str | bytes):
        raise TypeError(f"a Dictionary's tokens are strings, not {token!r}")
    return token if isinstance(token, str) else token.decode()


def _count_batches(sentences: Iterator[list[Any]], table: TokenTable) -> Iterator[Any]:
    """CSR counts over the ids of `table`, for each `_PRUNE_EVERY` documents."""
    while pieces := [table.encode_lists(piece) for piece in in_batches(islice(sentences, _PRUNE_EVERY))]:
        arrays = count_ids(np.concatenate(pieces), len(table))
        yield scipy.sparse.csr_matrix(arrays, shape=(len(arrays[2]) - 1, len(table)))


class _Tallies:
    """The counts of some documents, on the ids of a table of their own."""

    def __init__(self) -> None:
        self.table, self.documents = TokenTable(), 0
        self.frequencies, self.first_documents = np.zeros((2, 0), np.int64)

    def add(self, batch: Any) -> None:
        known = len(self.frequencies)
        self.frequencies = np.pad(self.frequencies, (0, batch.shape[1] - known))
        self.frequencies += np.bincount(batch.indices, minlength=batch.shape[1])
        # Ids are given in order of appearance, so each new one is a new maximum.
        firsts = np.searchsorted(np.maximum.accumulate(batch.indices), np.arange(known, batch.shape[1]))
        rows = np.searchsorted(batch.indptr, firsts, side="right") + self.documents
        self.first_documents = np.concatenate([self.first_documents, rows])
        self.documents += batch.shape[0]


class Dictionary(SaveLoad, Mapping[int, str]):
    """Maps ids to tokens; `token2id` maps back. `dfs` and `cfs` count each id's documents and occurrences."""

    def __init__(self, documents: Any = None, prune_at: int | None = 2_000_000) -> None:
        self.token2id: dict[str, int] = {}
        self.id2token: dict[int, str] = {}
        self.cfs: dict[int, int] = {}
        self.dfs: dict[int, int] = {}
        self.num_docs = self.num_pos = self.num_nnz = 0
        if documents is not None:
            self.add_documents(documents, prune_at)

    @staticmethod
    def from_documents(documents: Any) -> Dictionary:
        return Dictionary(documents)

    def __getitem__(self, tokenid: int) -> str:
        if len(self.id2token) != len(self.token2id):
            self.id2token = {number: token for token, number in self.token2id.items()}
        return self.id2token[tokenid]

    def __iter__(self) -> Iterator[int]:
        return iter(self.keys())

    def __len__(self) -> int:
        return len(self.token2id)

    def __str__(self) -> str:
        some = f"{list(islice(self.token2id, 5))}{'...' * (len(self) > 5)}"
        return f"{type(self).__name__}<{len(self)} unique tokens: {some}>"

    def keys(self) -> Any:
        return list(self.token2id.values())

    iterkeys, iteritems, itervalues = __iter__, Mapping.items, Mapping.values

    def add_documents(self, documents: Any, prune_at: int | None = 2_000_000) -> None:
        """Count more documents. Whenever there are more than `prune_at` tokens, the rarest are dropped."""
        sentences = source_of(documents).sentences()
        if type(documents) is list and len(documents) < _FEW and (prune_at is None or len(self) <= prune_at):
            for tokens in [list(map(_as_text, each)) for each in sentences]:  # all are checked before any counts
                self.doc2bow(tokens, allow_update=True)
            return
        while True:
            tallies, is_full = _Tallies(), False
            for batch in _count_batches(sentences, tallies.table):
                if not tallies.documents and prune_at is not None and len(self) > prune_at:
                    self.filter_extremes(no_below=0, no_above=1.0, keep_n=prune_at)
                tallies.add(batch)
                if is_full := prune_at is not None and len(self) + len(tallies.table) > prune_at:
                    break
            words = map(_as_text, tallies.table.keys(np.arange(len(tallies.table))))
            columns = (
                tallies.first_documents.tolist(),
                words,
                tallies.table.counts().tolist(),
                tallies.frequencies.tolist(),
            )
            self._record((entry[1:] for entry in sorted(zip(*columns, strict=True))), tallies.documents)
            if not is_full:
                return

    def _record(self, entries: Iterable[tuple[Any, ...]], documents: int) -> None:
        """Add (token, occurrences, documents) entries, numbering new tokens in the order given."""
        ids, cfs, dfs = self.token2id, self.cfs, self.dfs
        for token, occurrences, frequency in entries:
            if token not in ids:
                ids[token] = len(ids) if len(ids) not in dfs else max(dfs) + 1
            number = ids[token]
            cfs[number], dfs[number] = cfs.get(number, 0) + occurrences, dfs.get(number, 0) + frequency
            self.num_pos += occurrences
            self.num_nnz += frequency
        self.num_docs += documents

    def doc2bow(self, document: Any, allow_update: bool = False, return_missing: bool = False) -> Any:
        """The sorted (id, count) pairs of a list of tokens; with `return_missing`, also the unknown ones' counts."""
        tokens = as_tokens(document, "document")
        if not (allow_update or return_missing) and type(self.token2id) is dict:
            bag = count_tokens(tokens, self.token2id)
            if bag is not None:
                return bag
        counts = sorted(Counter(map(_as_text, tokens)).items())
        missing = {token: count for token, count in counts if token not in self.token2id}
        if allow_update:
            self._record(((token, count, 1) for token, count in counts), 1)
        bag = sorted((self.token2id[token], count) for token, count in counts if token in self.token2id)
        return (bag, missing) if return_missing else bag

    def docs2bows(self, documents: Any) -> Sparse2Corpus:
        """`doc2bow` for many documents at once, as a corpus that is held in one sparse matrix."""
        table, numbers, parts = TokenTable(), np.zeros(0, np.int32), []
        terms = max(self.token2id.values(), default=-1) + 1
        for batch in _count_batches(source_of(documents).sentences(), table):
            tokens = map(_as_text, table.keys(np.arange(len(numbers), len(table))))
            numbers = np.append(numbers, np.array([self.token2id.get(token, -1) for token in tokens], np.int32))
            ids = numbers[batch.indices]
            part = scipy.sparse.csr_matrix(
                (batch.data * (ids >= 0), ids.clip(0), batch.indptr), (batch.shape[0], terms or 1)
            )
            part.eliminate_zeros()
            parts.append(part)
        return Sparse2Corpus(bags.stacked(parts, terms), documents_columns=False)

    def doc2idx(self, document: Any, unknown_word_index: int = -1) -> list[int]:
        find, tokens = self.token2id.get, as_tokens(document, "document")
        return [find(token if type(token) is str else _as_text(token), unknown_word_index) for token in tokens]

    def most_common(self, n: int | None = None) -> list[tuple[str, int]]:
        ranked = sorted(self.cfs, key=lambda number: (-self.cfs[number], number))
        return [(self[number], self.cfs[number]) for number in ranked[:n]]

    def filter_extremes(
        self, no_below: int = 5, no_above: float = 0.5, keep_n: int | None = 100_000, keep_tokens: Any = None
    ) -> None:
        """Keep the `keep_n` commonest tokens that are in `no_below` documents or more, and no more than a share."""
        most = int(no_above * self.num_docs)
        protected = {self.token2id[token] for token in keep_tokens or () if token in self.token2id}
        good = [number for number in self if number in protected or no_below <= self.dfs.get(number, 0) <= most]
        good.sort(key=lambda number: self.num_docs if number in protected else self.dfs.get(number, 0), reverse=True)
        self.filter_tokens(good_ids=good[:keep_n])

    def filter_n_most_frequent(self, remove_n: int) -> None:
        self.filter_tokens(sorted(self, key=lambda number: self.dfs.get(number, 0), reverse=True)[:remove_n])

    def filter_tokens(self, bad_ids: Iterable[int] | None = None, good_ids: Iterable[int] | None = None) -> None:
        """Remove `bad_ids`, or all but `good_ids`, and renumber the rest."""
        kept = set(self) if good_ids is None else set(self).intersection(good_ids)
        kept.difference_update(() if bad_ids is None else bad_ids)
        self._renumber({old: new for new, old in enumerate(sorted(kept))})

    def compactify(self) -> None:
        self.filter_tokens()

    def _renumber(self, new_ids: dict[int, int]) -> None:
        self.token2id = {token: new_ids[old] for token, old in self.token2id.items() if old in new_ids}
        self.cfs = {new_ids[old]: count for old, count in self.cfs.items() if old in new_ids}
        self.dfs = {new_ids[old]: count for old, count in self.dfs.items() if old in new_ids}
        self.id2token = {}

    def merge_with(self, other: Mapping[int, str]) -> Renumbering:
        """Add another dictionary's tokens and counts. Returns what renumbers that one's documents."""
        cfs, dfs = getattr(other, "cfs", {}), getattr(other, "dfs", {})
        totals = [getattr(self, name) + getattr(other, name, 0) for name in ("num_docs", "num_pos", "num_nnz")]
        self._record([(token, cfs.get(number, 0), dfs.get(number, 0)) for number, token in other.items()], 0)
        self.num_docs, self.num_pos, self.num_nnz = totals
        return Renumbering({number: self.token2id[token] for number, token in other.items()})

    def patch_with_special_tokens(self, special_token_dict: Mapping[str, int]) -> None:
        """Give these tokens these ids. A token that had one of the ids gets another, and keeps its counts."""
        holders = {number: token for token, number in self.token2id.items()}
        ids = dict(self.token2id)
        for token, wanted in special_token_dict.items():
            freed, displaced = ids.get(token), holders.get(wanted)
            holders.pop(freed, None)  # type: ignore[arg-type]
            ids[token], holders[wanted] = wanted, token
            if displaced not in (None, token):
                ids[displaced] = max(holders) + 1 if freed is None else freed
                holders[ids[displaced]] = displaced
        self._renumber({old: ids[token] for token, old in self.token2id.items()})
        self.token2id = ids

    def save_as_text(self, fname: Any, sort_by_word: bool = True) -> None:
        """Write the number of documents, then a line of id, token and document count for each token."""
        entries = [(token, number, self.dfs.get(number, 0)) for token, number in self.token2id.items()]
        entries.sort(key=(lambda entry: entry[0]) if sort_by_word else (lambda entry: -entry[2]))
        if bad := [token for token, _, _ in entries if not set(token).isdisjoint("\t\r\n")]:
            raise ValueError(f"the token {bad[0]!r} cannot be written as text; use save()")
        with replacing(fname) as file:
            file.write(f"{self.num_docs}\n".encode())
            file.writelines(f"{number}\t{token}\t{count}\n".encode() for token, number, count in entries)

    @classmethod
    def load_from_text(cls, fname: Any) -> Self:
        result = cls()
        for number, line in enumerate(read_lines(fname), 1):
            fields = line.rstrip().split("\t")
            if not result.token2id and line.strip().isdecimal():
                result.num_docs = int(line)
            elif len(fields) == 3 and fields[0].strip().isdecimal() and fields[2].strip().isdecimal():
                if fields[1] in result.token2id or int(fields[0]) in result.dfs:
                    raise KeyError(f"{name_of(fname)}, line {number}: its token or its id is there twice")
                result.token2id[fields[1]], result.dfs[int(fields[0])] = int(fields[0]), int(fields[2])
            elif line.strip():
                raise ValueError(f"{name_of(fname)}, line {number}: expected an id, a token and a count, between tabs")
        return result

    @classmethod
    def from_corpus(cls, corpus: Any, id2word: Mapping[int, Any] | None = None) -> Self:
        """The dictionary of a corpus of bags. Without `id2word`, each id is its own token."""
        result, rows = cls(), bags.whole(corpus)
        frequencies, totals = np.bincount(rows.indices), np.bincount(rows.indices, rows.data)
        id2word = {number: str(number) for number in range(len(frequencies))} if id2word is None else id2word
        result.token2id = {_as_text(token): number for number, token in id2word.items()}
        result.dfs = {**dict.fromkeys(id2word, 0), **dict(enumerate(frequencies.tolist()))}
        result.cfs = dict(enumerate(totals.tolist()))
        result.num_docs, result.num_nnz, result.num_pos = rows.shape[0], rows.nnz, rows.data.sum().item()
        return result


class Renumbering(SaveLoad):
    """Moves a bag of words, or each of a corpus, from one dictionary's ids to another's."""

    def __init__(self, old2new: dict[int, int]) -> None:
        self.old2new = old2new

    def __getitem__(self, bow: Any) -> Any:
        is_corpus, bow = bags.split_kind(bow)
        if is_corpus:
            return [self[bag] for batch in bags.batches(bow) for bag in bags.bags_of(batch)]
        return sorted((self.old2new[term], weight) for term, weight in bow if term in self.old2new)
