"""`Dictionary`: numbers the words of a collection, and turns documents into bags of words."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, Self

import numpy as np
import scipy

from .._formats.saveload import SaveLoad
from .._kernels.bags import count_tokens
from .._kernels.tokens import TokenTable
from .._linalg import bags
from .._support.files import naming_other_formats, read_lines, replacing
from .._support.keys import as_key, as_keys, as_tokens
from .._support.locations import name_of
from ..matutils import Sparse2Corpus
from ._term_counts import TermCounts, count_batches
from .sources import source_of

_FEW = 8  # documents that are not worth a table of their own
_NUMBER = r"\s*(\d{1,18})\s*"
_ENTRY = re.compile(r" *(\d{1,18}) *\t([^\t]*)\t *(\d{1,18})\s*")


def _as_text(token: Any) -> str:
    if type(token) is str:
        return token
    if not isinstance(token := as_key(token), str | bytes):
        raise TypeError(f"a Dictionary's tokens are strings, not {token!r}")
    return token if isinstance(token, str) else token.decode()


class Dictionary(SaveLoad, Mapping[int, str]):
    """Numbers the words of a collection, and turns documents into bags of words. It maps each id to its token.

    Parameters
    ----------
    documents : iterable of list of str, optional
        The documents to count, in any form that `Word2Vec` takes.
    prune_at : int or None, default 2_000_000
        Between batches of 10,000 documents, keep only this many tokens: those in the most documents.

    Attributes
    ----------
    token2id : dict of str to int
        The id of each token.
    dfs, cfs : dict of int to int
        For each id, the number of documents that hold it, and of its occurrences.
    num_docs, num_pos, num_nnz : int
        The number of documents, of tokens, and of (document, term) entries counted.

    Examples
    --------
    >>> dictionary = Dictionary([["the", "cat"], ["the", "dog"]])
    >>> dictionary.doc2bow(["the", "dog", "the", "bone"]), dictionary[2]
    ([(1, 2), (2, 1)], 'dog')
    """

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
        """Make the dictionary of some documents.

        Parameters
        ----------
        documents : iterable of list of str
            The documents to count.

        Returns
        -------
        Dictionary
            The same as ``Dictionary(documents)``.
        """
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
        """Return a list of the ids."""
        return list(self.token2id.values())

    iterkeys, iteritems, itervalues = __iter__, Mapping.items, Mapping.values

    def add_documents(self, documents: Any, prune_at: int | None = 2_000_000) -> None:
        """Count more documents.

        Parameters
        ----------
        documents : iterable of list of str
            The documents, which are read once.
        prune_at : int or None, default 2_000_000
            Between batches of 10,000 documents, keep only this many tokens: those in the most documents.
        """
        sentences = source_of(documents).sentences()
        if type(documents) is list and len(documents) < _FEW and (prune_at is None or len(self) <= prune_at):
            for tokens in [list(map(_as_text, each)) for each in sentences]:  # all are checked before any counts
                self.doc2bow(tokens, allow_update=True)
            return
        while True:
            tallies, is_full = TermCounts(), False
            for batch in count_batches(sentences, tallies.table):
                if not tallies.documents and prune_at is not None and len(self) > prune_at:
                    self.filter_extremes(no_below=0, no_above=1.0, keep_n=prune_at)
                tallies.add(batch)
                if is_full := prune_at is not None and len(self) + len(tallies.table) > prune_at:
                    break
            entries = sorted((first, _as_text(token), cf, df) for first, token, cf, df in tallies.entries())
            self._record((entry[1:] for entry in entries), tallies.documents)
            if not is_full:
                return

    def _record(self, entries: Iterable[tuple[Any, ...]], documents: int) -> None:
        """Add (token, occurrences, documents) entries, numbering new tokens in the order given."""
        ids, cfs, dfs = self.token2id, self.cfs, self.dfs
        free = 0
        for token, occurrences, frequency in entries:
            if token not in ids:
                free = max(free, len(ids))
                while free in dfs:  # there are gaps in the ids
                    free += 1
                ids[token] = free
            number = ids[token]
            cfs[number], dfs[number] = cfs.get(number, 0) + occurrences, dfs.get(number, 0) + frequency
            self.num_pos += occurrences
            self.num_nnz += frequency
        self.num_docs += documents

    def doc2bow(self, document: Any, allow_update: bool = False, return_missing: bool = False) -> Any:
        """Turn a list of tokens into a bag of words.

        Parameters
        ----------
        document : list of str
            The tokens.
        allow_update : bool, default False
            Count the document, and give its new tokens ids. Otherwise they are left out.
        return_missing : bool, default False
            Also return a dict with the count of each token that had no id.

        Returns
        -------
        list of (int, int)
            The id and the count of each token, sorted by id.
        """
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
        """Turn many documents into bags of words at once, several times as fast as `doc2bow`.

        Parameters
        ----------
        documents : iterable of list of str
            The documents, which are read once.

        Returns
        -------
        Sparse2Corpus
            The bags, held in one sparse matrix.
        """
        table, numbers, parts = TokenTable(), np.zeros(0, np.int32), []
        terms = max(self.token2id.values(), default=-1) + 1
        for batch in count_batches(source_of(documents).sentences(), table):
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
        """Replace each token by its id.

        Parameters
        ----------
        document : list of str
            The tokens.
        unknown_word_index : int, default -1
            What stands for a token that has no id.

        Returns
        -------
        list of int
            The ids, in the order of the tokens.
        """
        find, tokens = self.token2id.get, as_tokens(document, "document")
        return [find(token if type(token) is str else _as_text(token), unknown_word_index) for token in tokens]

    def most_common(self, n: int | None = None) -> list[tuple[str, int]]:
        """List the commonest tokens.

        Parameters
        ----------
        n : int, optional
            How many. The default is all.

        Returns
        -------
        list of (str, int)
            Each token with its number of occurrences, commonest first.
        """
        if not self.cfs and any(self.dfs.values()):
            raise ValueError("this Dictionary has no counts of occurrences, which save_as_text does not keep; see dfs")
        ranked = sorted(self.cfs.keys() & self.token2id.values(), key=lambda number: (-self.cfs[number], number))
        return [(self[number], self.cfs[number]) for number in ranked[:n]]

    def filter_extremes(
        self, no_below: int = 5, no_above: float = 0.5, keep_n: int | None = 100_000, keep_tokens: Any = None
    ) -> None:
        """Remove the tokens that are too rare or too common, and renumber the rest.

        Parameters
        ----------
        no_below : int, default 5
            Keep the tokens that are in at least this many documents.
        no_above : float, default 0.5
            Keep the tokens that are in at most this share of the documents.
        keep_n : int or None, default 100_000
            Then keep only this many: `keep_tokens`, and those in the most documents.
        keep_tokens : iterable of str, optional
            Tokens that stay whatever the other arguments say.
        """
        if no_above < 1 and not self.num_docs and any(self.dfs.values()):
            raise ValueError("no_above is a share of num_docs, which this Dictionary's file did not give; set num_docs")
        most = no_above * self.num_docs * (1 + 1e-12) if no_above < 1 else math.inf  # 0.58 * 100 rounds to below 58
        wanted = map(_as_text, () if keep_tokens is None else as_tokens(keep_tokens, "keep_tokens"))
        protected = {self.token2id[token] for token in wanted if token in self.token2id}
        good = [number for number in self if number not in protected and no_below <= self.dfs.get(number, 0) <= most]
        good.sort(key=lambda number: self.dfs.get(number, 0), reverse=True)
        self.filter_tokens(good_ids=[*protected, *good[: None if keep_n is None else max(keep_n - len(protected), 0)]])

    def filter_n_most_frequent(self, remove_n: int) -> None:
        """Remove the tokens that are in the most documents, and renumber the rest.

        Parameters
        ----------
        remove_n : int
            How many to remove.
        """
        self.filter_tokens(sorted(self, key=lambda number: self.dfs.get(number, 0), reverse=True)[:remove_n])

    def filter_tokens(self, bad_ids: Iterable[int] | None = None, good_ids: Iterable[int] | None = None) -> None:
        """Remove tokens by id, and renumber the rest.

        Parameters
        ----------
        bad_ids : iterable of int, optional
            The ids to remove.
        good_ids : iterable of int, optional
            Remove all ids but these.
        """
        kept = set(self) if good_ids is None else set(self).intersection(as_keys(good_ids, "good_ids"))
        kept.difference_update(() if bad_ids is None else as_keys(bad_ids, "bad_ids"))
        self._renumber({old: new for new, old in enumerate(sorted(kept))})

    def compactify(self) -> None:
        """Renumber the tokens from 0 without gaps, keeping their order."""
        self.filter_tokens()

    def _renumber(self, new_ids: dict[int, int]) -> None:
        self.token2id = {token: new_ids[old] for token, old in self.token2id.items() if old in new_ids}
        self.cfs = {new_ids[old]: count for old, count in self.cfs.items() if old in new_ids}
        self.dfs = {new_ids[old]: count for old, count in self.dfs.items() if old in new_ids}
        self.id2token = {}

    def merge_with(self, other: Mapping[int, str]) -> Renumbering:
        """Add another dictionary's tokens and counts.

        Parameters
        ----------
        other : Dictionary or mapping of int to str
            The other dictionary, which is not changed.

        Returns
        -------
        Renumbering
            What moves the other's bags to this dictionary's ids.
        """
        cfs, dfs = getattr(other, "cfs", {}), getattr(other, "dfs", {})
        totals = [getattr(self, name) + getattr(other, name, 0) for name in ("num_docs", "num_pos", "num_nnz")]
        self._record([(token, cfs.get(number, 0), dfs.get(number, 0)) for number, token in other.items()], 0)
        self.num_docs, self.num_pos, self.num_nnz = totals
        return Renumbering({number: self.token2id[token] for number, token in other.items()})

    def patch_with_special_tokens(self, special_token_dict: Mapping[str, int]) -> None:
        """Give some tokens fixed ids. A token that had one of those gets another, and keeps its counts.

        Parameters
        ----------
        special_token_dict : mapping of str to int
            The id that each token is to have, such as ``{"<pad>": 0}``.
        """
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
        self.token2id, self.dfs = ids, dict.fromkeys(ids.values(), 0) | self.dfs

    def save_as_text(self, fname: Any, sort_by_word: bool = True) -> None:
        """Write the number of documents, then a line of id, token and document count for each token.

        The format has no place for `cfs` or `num_pos`; `save` keeps everything.

        Parameters
        ----------
        fname : path or file
            Where to write.
        sort_by_word : bool, default True
            Order the lines by token, or else by falling document count.
        """
        entries = [(token, number, self.dfs.get(number, 0)) for token, number in self.token2id.items()]
        entries.sort(key=(lambda entry: entry[0]) if sort_by_word else (lambda entry: -entry[2]))
        if bad := [token for token, _, _ in entries if not set(token).isdisjoint("\t\r\n\0")]:
            raise ValueError(f"the token {bad[0]!r} cannot be written as text; use save()")
        with replacing(fname) as file:
            file.write(f"{self.num_docs}\n".encode())
            file.writelines(f"{number}\t{token}\t{count}\n".encode() for token, number, count in entries)

    @classmethod
    def load_from_text(cls, fname: Any) -> Self:
        """Read what `save_as_text` wrote.

        Parameters
        ----------
        fname : path or file
            The UTF-8 text.

        Returns
        -------
        Dictionary
            The tokens with their `dfs`, and no `cfs`.
        """
        result, name = cls(), name_of(fname)
        with naming_other_formats(fname, "dictionary"):
            lines = ((number, line) for number, line in enumerate(read_lines(fname), 1) if line.strip())
            place = None
            for place, (number, line) in enumerate(lines):
                if place == 0 and re.fullmatch(_NUMBER, line):
                    result.num_docs = int(line)
                elif not (entry := _ENTRY.fullmatch(line)):
                    raise ValueError(f"{name}, line {number}: expected an id, a token and a count, between tabs")
                elif entry[2] in result.token2id or int(entry[1]) in result.dfs:
                    raise KeyError(f"{name}, line {number}: its token or its id is there twice")
                else:
                    result.token2id[entry[2]], result.dfs[int(entry[1])] = int(entry[1]), int(entry[3])
        if place is None:
            raise ValueError(f"{name} is empty; even a dictionary of no tokens has its number of documents")
        result.num_nnz = sum(result.dfs.values())
        return result

    @classmethod
    def from_corpus(cls, corpus: Any, id2word: Mapping[int, Any] | None = None) -> Self:
        """Make the dictionary of a corpus of bags of words.

        Parameters
        ----------
        corpus : iterable of list of (int, float)
            The bags.
        id2word : mapping of int to str, optional
            The tokens. Without it each id is its own token, up to the highest, or only those in use if they lie far
            apart as hashed ids do.

        Returns
        -------
        Dictionary
            The tokens with their counts.
        """
        result, rows = cls(), bags.whole(corpus)
        (terms, frequencies), (_, totals) = bags.sums_by_term(rows.indices), bags.sums_by_term(rows.indices, rows.data)
        if id2word is None:
            id_range = int(terms.max(initial=-1)) + 1
            ids = terms.tolist() if bags.are_scattered(id_range, len(terms)) else range(id_range)
            id2word = {number: str(number) for number in ids}
        result.token2id = {_as_text(token): number for number, token in id2word.items()}
        result.dfs = dict.fromkeys(id2word, 0) | dict(zip(terms.tolist(), frequencies.tolist(), strict=True))
        result.cfs = dict.fromkeys(id2word, 0) | dict(zip(terms.tolist(), totals.tolist(), strict=True))
        result.num_docs, result.num_nnz, result.num_pos = rows.shape[0], rows.nnz, rows.data.sum().item()
        return result


class Renumbering(SaveLoad):
    """Moves a bag of words, or each bag of a corpus, from one dictionary's ids to another's: ``renumbering[bow]``.

    Parameters
    ----------
    old2new : dict of int to int
        The new id of each old one. Other ids are dropped.
    """

    def __init__(self, old2new: dict[int, int]) -> None:
        self.old2new = old2new

    def __getitem__(self, bow: Any) -> Any:
        is_corpus, bow = bags.split_kind(bow)
        if is_corpus:
            return [self[bag] for batch in bags.batches(bow) for bag in bags.bags_of(batch)]
        return sorted((self.old2new[term], weight) for term, weight in bow if term in self.old2new)
