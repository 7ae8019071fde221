"""Helpers for text, vocabularies, corpora and files, under gensim's names."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
lazy import joblib
lazy import smart_open

from .._support.files import is_path, reading, replacing
from .._support.keys import as_keys, as_tokens
from ._streams import (
    ClippedCorpus,
    FakeDict,
    RepeatCorpus,
    RepeatCorpusNTimes,
    SlicedCorpus,
    chunkize,
    chunkize_serial,
    dict_from_corpus,
    flatten,
    get_max_id,
    is_corpus,
    lazy_flatten,
)
from ._tokens import (
    PAT_ALPHABETIC,
    deaccent,
    decode_htmlentities,
    simple_preprocess,
    simple_tokenize,
    to_unicode,
    to_utf8,
    tokenize,
)
lazy from .._formats.saveload import SaveLoad

__all__ = [
    "ClippedCorpus",
    "FakeDict",
    "PAT_ALPHABETIC",
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "RepeatCorpus",
    "RepeatCorpusNTimes",
    "SaveLoad",
    "SlicedCorpus",
    "any2unicode",
    "any2utf8",
    "chunkize",
    "chunkize_serial",
    "deaccent",
    "decode_htmlentities",
    "dict_from_corpus",
    "effective_n_jobs",
    "file_or_filename",
    "flatten",
    "get_max_id",
    "get_random_state",
    "grouper",
    "identity",
    "is_corpus",
    "keep_vocab_item",
    "lazy_flatten",
    "merge_counts",
    "open",
    "open_file",
    "prune_vocab",
    "revdict",
    "save_as_line_sentence",
    "simple_preprocess",
    "simple_tokenize",
    "to_unicode",
    "to_utf8",
    "tokenize",
    "trim_vocab_by_freq",
]

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = range(3)
type TrimRule = Callable[[Any, int, int], int]

any2unicode, any2utf8, grouper = to_unicode, to_utf8, chunkize_serial


def keep_vocab_item(word: Any, count: int, min_count: int, trim_rule: TrimRule | None = None) -> bool:
    """Return whether a word stays in a vocabulary.

    Parameters
    ----------
    word : str or int
        The word.
    count : int
        How often it occurs.
    min_count : int
        The lowest count that stays, unless `trim_rule` decides.
    trim_rule : callable, optional
        Takes the other three arguments, and returns `RULE_KEEP`, `RULE_DISCARD` or `RULE_DEFAULT`.
    """
    verdict = RULE_DEFAULT if trim_rule is None else trim_rule(word, count, min_count)
    return verdict == RULE_KEEP or (verdict != RULE_DISCARD and count >= min_count)


def prune_vocab(vocab: MutableMapping[Any, int], min_reduce: int, trim_rule: TrimRule | None = None) -> int:
    """Remove the rare words from `vocab`, and return the sum of their counts.

    Parameters
    ----------
    vocab : dict
        The count of each word.
    min_reduce : int
        The lowest count that stays.
    trim_rule : callable, optional
        As for `keep_vocab_item`.
    """
    rare = [word for word, count in vocab.items() if not keep_vocab_item(word, count, min_reduce, trim_rule)]
    return sum(vocab.pop(word) for word in rare)


def trim_vocab_by_freq(vocab: MutableMapping[Any, int], topk: int, trim_rule: TrimRule | None = None) -> None:
    """Remove all but the commonest words from `vocab`.

    Parameters
    ----------
    vocab : dict
        The count of each word.
    topk : int
        How many words stay. So do any that tie with the last of them.
    trim_rule : callable, optional
        As for `keep_vocab_item`.
    """
    if topk < len(vocab):
        least = min(heapq.nlargest(topk, vocab.values()), default=max(vocab.values()) + 1)
        prune_vocab(vocab, least, trim_rule)


def merge_counts[Counts: MutableMapping[Any, int]](dict1: Counts, dict2: Mapping[Any, int]) -> Counts:
    """Add the counts of `dict2` to `dict1`, and return that.

    Parameters
    ----------
    dict1, dict2 : dict
        The count of each word.
    """
    for word, count in dict2.items():
        dict1[word] = dict1.get(word, 0) + count
    return dict1


def revdict(d: Any) -> dict[Any, Any]:
    """Return a dict from the values of `d` to its keys.

    Parameters
    ----------
    d : dict or iterable of pairs
        Of keys that share a value, the last wins.
    """
    return {value: key for key, value in dict(d).items()}


def identity[Value](p: Value) -> Value:
    """Return `p`.

    Parameters
    ----------
    p : object
        Anything.
    """
    return p


def get_random_state(seed: Any) -> np.random.RandomState:
    """Return a `RandomState` for a seed.

    Parameters
    ----------
    seed : int, numpy.random.RandomState or None
        A `RandomState` is returned as it is. None and `numpy.random` give NumPy's global one.
    """
    if seed is None or seed is np.random:
        return np.random.mtrand._rand
    if isinstance(seed, np.random.RandomState):
        return seed
    if not isinstance(seed, int | np.integer):
        raise ValueError(f"seed must be an int, a RandomState or None, not {seed!r}")
    return np.random.RandomState(seed)


def effective_n_jobs(n_jobs: int | None) -> int:
    """Return the number of workers that `n_jobs` asks for.

    Parameters
    ----------
    n_jobs : int or None
        None means 1, -1 every core, -2 all but one, and so on.
    """
    return joblib.effective_n_jobs(n_jobs)


def save_as_line_sentence(corpus: Iterable[Iterable[str]], filename: Any) -> None:
    """Write one sentence a line, as `corpus_file=` and `LineSentence` read it.

    Parameters
    ----------
    corpus : iterable of list of str
        The sentences. Tokens are joined by spaces, so a token that holds one is read back as two.
    filename : str, path or binary file
        A file that is there is replaced only once the new one is whole, so `corpus` may read from it.
    """
    if is_path(corpus):
        raise TypeError(f"corpus is {corpus!r:.50}; pass lists of tokens, such as text.split()")
    with replacing(filename) as file:
        for number, sentence in enumerate(corpus):
            tokens = sentence if type(sentence) is list else as_tokens(sentence, f"corpus[{number}]")
            try:
                line = " ".join(tokens)
            except TypeError:
                line = " ".join(to_unicode(key) if isinstance(key, bytes) else str(key) for key in as_keys(tokens))
            file.write(line.encode() + b"\n")


def open(uri: Any, mode: str = "r", **options: Any) -> Any:
    """Open a local, compressed or remote file.

    Parameters
    ----------
    uri : str or path
        The file.
    mode : str
        As for the built-in `open`.
    **options
        Passed to `smart_open.open`.
    """
    return smart_open.open(uri, mode, **options)


def file_or_filename(input: Any) -> IO[Any]:
    """Return a file that reads `input` from its start.

    Parameters
    ----------
    input : str, path or file
        A path is opened for reading bytes, and an open file is rewound.
    """
    if is_path(input):
        return open(input, "rb")
    input.seek(0)
    return input


@contextmanager
def open_file(input: Any) -> Iterator[IO[Any]]:
    """Give `file_or_filename(input)` to a `with` statement, and close it afterwards only if it was opened here.

    Parameters
    ----------
    input : str, path or file
        A path is opened for reading bytes, and an open file is rewound.
    """
    with reading(input if is_path(input) else file_or_filename(input)) as file:
        yield file
