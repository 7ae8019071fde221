"""`Phrases` and `FrozenPhrases`: finds words that belong together, such as `new_york`, and joins them."""

import inspect
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from .._kernels.phrases import SEPARATOR, PhraseCounts, PhraseLearner
from .._kernels.tokens import TokenTable
from .._support.checks import check_choice, check_integer, check_positive
from .._support.keys import as_key, as_keys
from .._support.threads import Pool
from ..corpora.encoded import encode_pieces
from ..corpora.phrased import PhraseFinder, Rules
from ..corpora.sources import source_of
from ._phrase_model import PhrasedCorpus, PhraseModel
from ._phrase_scores import SCORER_ARGUMENTS, SCORERS, npmi_scorer, original_scorer, word2phrase_scorer

__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "FrozenPhrases",
    "PhrasedCorpus",
    "Phraser",
    "Phrases",
    "npmi_scorer",
    "original_scorer",
    "word2phrase_scorer",
]

logger = logging.getLogger(__name__)

ENGLISH_CONNECTOR_WORDS = frozenset(
    ["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with", "without"]
)

_CALL_COST = 20  # scoring one sentence has the overhead of about so many tokens
_ONE_OFF_SHARE = 0.01  # once single sentences add up to this share of the counts, every pair is scored


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _decode(data: bytes) -> str:
    return data.decode(errors="surrogatepass")


class _Vocab(Mapping[str, int]):
    """A read-only view of the counts."""

    def __init__(self, counts: PhraseCounts) -> None:
        self._counts = counts

    def __getitem__(self, key: str) -> int:
        if isinstance(key, str) and (count := self._counts.get(_encode(key))):
            return count
        raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        return map(_decode, self._counts.keys())

    def __len__(self) -> int:
        return len(self._counts)


def _counting_changes(method: Any) -> Any:
    def change(self: _Phrasegrams, *arguments: Any, **options: Any) -> Any:
        self.version += 1
        return method(self, *arguments, **options)

    return change


class _Phrasegrams(dict[str, float]):
    """A dict that counts its changes, so that phrases which a user adds or deletes take effect."""

    version = 0
    __setitem__, __delitem__, __ior__ = map(_counting_changes, (dict.__setitem__, dict.__delitem__, dict.__ior__))
    update, setdefault, clear = map(_counting_changes, (dict.update, dict.setdefault, dict.clear))
    pop, popitem = map(_counting_changes, (dict.pop, dict.popitem))


class Phrases(PhraseModel):
    """Counts a corpus's words and pairs, and joins the pairs that score above `threshold`.

    ``phrases[tokens]`` joins the phrases of one sentence, and ``phrases[corpus]`` those of each as it is read. A
    second model, made from the first one's output, finds longer phrases.

    Parameters
    ----------
    sentences : iterable of list of str, optional
        The corpus, in any form that `Word2Vec` takes. It is read once.
    min_count : int, default 5
        Rarer pairs are not joined.
    threshold : float, default 10.0
        The score that a pair must exceed: above 0, or from -1 to 1 for "npmi". Higher gives fewer phrases.
    max_vocab_size : int, default 40_000_000
        The most words and pairs to count, at about 40 bytes each. Past it, the rarest are dropped.
    delimiter : str, default "_"
        What joins the words of a phrase.
    progress_per : int, default 10_000
        Accepted for gensim's callers. One line is logged when counting ends.
    scoring : {"default", "npmi", "word2phrase"} or callable, default "default"
        `original_scorer`, `npmi_scorer`, `word2phrase_scorer`, or a function with their arguments.
    connector_words : collection of str, optional
        Words that may stand inside a phrase but not at its ends, as in ``bank_of_america``.
        `ENGLISH_CONNECTOR_WORDS` has the usual ones.

    Attributes
    ----------
    corpus_word_count : int
        The number of tokens counted.

    Examples
    --------
    >>> corpus = [["new", "york", "is", "big"], ["to", "new", "york"]]
    >>> Phrases(corpus, min_count=1, threshold=1)[["see", "new", "york"]]
    ['see', 'new_york']
    """

    _transient = (*PhraseModel._transient, "_one_off_work", "_merged_counts")
    _one_off_work = 0  # spent on scoring single sentences since the counts changed, in tokens
    _merged_counts: PhraseCounts | None = None  # the counts as `vocab` shows them, once it has been asked for
    _keeps_pairs_apart = False  # whether a pair has a count of its own beside a word that is spelt like it

    def __init__(
        self,
        sentences: Any = None,
        min_count: int = 5,
        threshold: float = 10.0,
        max_vocab_size: int = 40_000_000,
        delimiter: str = "_",
        progress_per: int = 10_000,
        scoring: str | Callable[..., float] = "default",
        connector_words: Iterable[str] = frozenset(),
    ) -> None:
        check_positive("min_count", min_count)
        if scoring in ("default", "word2phrase") and not threshold > 0:
            raise ValueError(f"threshold must be above 0 for {scoring} scoring, not {threshold}")
        if scoring == "npmi" and not -1 <= threshold <= 1:
            raise ValueError(f"threshold must be between -1 and 1 for npmi scoring, not {threshold}")
        if not isinstance(delimiter, str) or isinstance(connector_words, str):
            raise TypeError("delimiter must be a str, and connector_words a collection of them")
        self.scoring = scoring if callable(scoring) else SCORERS[check_choice("scoring", scoring, SCORERS)]
        try:
            inspect.signature(self.scoring).bind(**dict.fromkeys(SCORER_ARGUMENTS))
        except TypeError:
            raise ValueError(f"a scoring function must take {', '.join(SCORER_ARGUMENTS)}") from None
        self.min_count, self.threshold, self.delimiter = min_count, threshold, delimiter
        self.max_vocab_size = check_integer("max_vocab_size", max_vocab_size, 1)
        self.connector_words, self.progress_per = frozenset(as_keys(connector_words)), progress_per
        self.min_reduce, self.corpus_word_count = 1, 0
        self._counts = PhraseCounts()
        # gensim and the C tool count the word `a_b` towards the pair of `a` and `b`, and their scores follow them.
        self._keeps_pairs_apart = self.scoring not in (original_scorer, word2phrase_scorer)
        if sentences is not None:
            self.add_vocab(sentences)

    def __str__(self) -> str:
        settings = f"min_count={self.min_count}, threshold={self.threshold}, max_vocab_size={self.max_vocab_size}"
        return f"{type(self).__name__}<{len(self._counts)} vocab, {settings}>"

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_counts": self._counts.as_array()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._counts = PhraseCounts()
        if "vocab" in state:  # gensim's
            self.vocab = vars(self).pop("vocab")
        else:
            self._counts.add_array(state["_counts"])

    @property
    def vocab(self) -> Mapping[str, int]:
        """The count of each word and each joined pair: a read-only mapping, which can be replaced whole.

        Where words and pairs are spelt alike, as the word ``a_b`` and the pair of ``a`` and ``b`` are, this shows
        their sum. The "default" and "word2phrase" scores use that sum, as gensim and the C tool do. Other scores
        use the separate counts, unless the mapping was replaced.
        """
        if self._keeps_pairs_apart and self._merged_counts is None:
            self._merged_counts = self._counts.spelt_with(_encode(self.delimiter))
        return _Vocab(self._counts if self._merged_counts is None else self._merged_counts)

    @vocab.setter
    def vocab(self, frequencies: Mapping[str, int]) -> None:
        counts = PhraseCounts()
        for key, count in frequencies.items():
            counts.add(_encode(as_key(key)), count)
        self._counts, self._cached_finder, self._merged_counts, self._keeps_pairs_apart = counts, None, None, False

    @property
    def _separator(self) -> bytes:
        return SEPARATOR if self._keeps_pairs_apart else _encode(self.delimiter)

    def add_vocab(self, sentences: Any) -> None:
        """Count more sentences.

        Parameters
        ----------
        sentences : iterable of list of str
            The corpus. If reading it fails, the model stays as it was.
        """
        words = TokenTable()
        words.encode_lists([list(self.connector_words)])
        learner = PhraseLearner(words, len(words), self._separator, int(self.max_vocab_size))
        for _, ids in encode_pieces(source_of(sentences), Pool(lambda: words), 1):
            learner.learn(ids)
        counts = learner.finish()
        self.corpus_word_count, self._cached_finder, self._one_off_work = (
            self.corpus_word_count + learner.tokens,
            None,
            0,
        )
        if self._merged_counts is not None:
            self._merged_counts.add_array(counts.spelt_with(_encode(self.delimiter)).as_array())
        if len(self._counts):
            self._counts.add_array(counts.as_array())
            self.min_reduce = max(self.min_reduce, learner.min_reduce)
            if len(self._counts) > self.max_vocab_size:
                self._counts.prune(self.min_reduce)
                self.min_reduce, self._merged_counts = self.min_reduce + 1, None
        else:
            self._counts = counts
        logger.info("collected %d words and pairs from %d tokens", len(self._counts), self.corpus_word_count)

    def _finder_settings(self) -> tuple[Any, ...]:
        return *super()._finder_settings(), self.min_count, self.scoring

    def _scores(self, counts: np.ndarray) -> np.ndarray:
        """Score rows that hold the counts of a first word, a last word and their phrase."""
        totals = len(self._counts), self.min_count, self.corpus_word_count

        def score(counts: Any) -> Any:
            return self.scoring(**dict(zip(SCORER_ARGUMENTS, (*counts, *totals), strict=True)))

        if self.scoring in SCORERS.values():
            return score(counts.T)
        return np.array([score(row) for row in counts.tolist()], float)

    def _finder_for(self, tokens: list[str]) -> PhraseFinder:
        # Between calls of `add_vocab`, a few sentences are not worth scoring every pair.
        if self._cached_finder is not None or self._one_off_work > _ONE_OFF_SHARE * len(self._counts):
            return self._finder()
        self._one_off_work += _CALL_COST + len(tokens)
        ends = [at for at, token in enumerate(tokens) if token not in self.connector_words]
        runs = [tuple(tokens[first : last + 1]) for first, last in pairwise(ends)]
        runs = [run for run in runs if all(isinstance(token, str) and token for token in run)]
        encoded = [list(map(_encode, run)) for run in runs]
        keys = [key for run in encoded for key in (run[0], run[-1], self._separator.join(run))]
        counts = np.array(list(map(self._counts.get, keys)), np.int64).reshape(-1, 3)
        seen = np.flatnonzero(counts.all(axis=1))
        scored = zip(seen.tolist(), self._scores(counts[seen]).tolist(), strict=True)
        rules = {runs[place]: score for place, score in scored if score > self.threshold}
        return PhraseFinder(rules, self.connector_words, self.delimiter)

    def _rules(self) -> Rules:
        is_built_in = self.scoring in SCORERS.values()
        floor = self.min_count if is_built_in and (self.threshold >= 0 or self.scoring is npmi_scorer) else 1
        rules, offset = {}, 0
        while True:
            found, offset = self._counts.candidates(offset, floor, self._separator, bool(self.connector_words))
            scores = self._scores(found[:, :3])
            passed = scores > self.threshold
            for parts, value in zip(self._counts.parts(found[passed]), scores[passed].tolist(), strict=True):
                rules.update(dict.fromkeys(self._tokens_of(*parts), value))
            if not offset:
                return rules

    def _tokens_of(self, first: bytes, between: bytes, last: bytes) -> Iterable[tuple[str, ...]]:
        """Return the runs of tokens that are counted under this key and could be a phrase."""
        if not self._keeps_pairs_apart:
            return self._splits(_decode(first), _decode(between), _decode(last))
        tokens = tuple(map(_decode, (first + between + last).split(SEPARATOR)))
        ends = [token for token in tokens if token not in self.connector_words]
        return [tokens] if ends == [tokens[0], tokens[-1]] and all(tokens) else []

    def export_phrases(self) -> dict[str, float]:
        """List every phrase that the model would form.

        Returns
        -------
        dict of str to float
            The score of each phrase.
        """
        return self._best_scores(self._finder().rules)

    def freeze(self) -> FrozenPhrases:
        """Make a small model that forms the same phrases, and cannot count more.

        Returns
        -------
        FrozenPhrases
            The phrases without the counts.
        """
        return FrozenPhrases(self)


class FrozenPhrases(PhraseModel):
    """The phrases of a `Phrases` model without its counts, which is far smaller and joins the same ones.

    Parameters
    ----------
    phrases_model : Phrases
        The model whose phrases and settings to copy.

    Examples
    --------
    >>> frozen = Phrases([["new", "york"]] * 3, min_count=1, threshold=0.5).freeze()
    >>> frozen.phrasegrams["los_angeles"] = float("inf")
    >>> frozen[["new", "york", "or", "los", "angeles"]]
    ['new_york', 'or', 'los_angeles']
    """

    def __init__(self, phrases_model: Phrases) -> None:
        self.threshold, self.min_count = phrases_model.threshold, phrases_model.min_count
        self.delimiter, self.scoring = phrases_model.delimiter, phrases_model.scoring
        self.connector_words = phrases_model.connector_words
        # `new_york_city` may be a phrase as `new_york` + `city`, and not as `new` + `york_city`.
        self._learned = dict(phrases_model._finder().rules)
        self.phrasegrams = self._best_scores(self._learned)
        self._cached_finder = self._finder_settings(), phrases_model._finder()

    def __str__(self) -> str:
        settings = f"min_count={self.min_count}, threshold={self.threshold}"
        return f"{type(self).__name__}<{len(self.phrasegrams)} phrases, {settings}>"

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_phrasegrams": dict(self._phrasegrams)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"_learned": {}, **state})
        self.phrasegrams = vars(self).pop("phrasegrams") if "phrasegrams" in state else state["_phrasegrams"]

    @property
    def phrasegrams(self) -> Any:
        """A dict of each phrase's score. Adding or deleting an entry changes what the model joins."""
        return self._phrasegrams

    @phrasegrams.setter
    def phrasegrams(self, scores: Mapping[str, float]) -> None:
        self._phrasegrams, self._cached_finder = _Phrasegrams(scores), None

    def _finder_settings(self) -> tuple[Any, ...]:
        return *super()._finder_settings(), self._phrasegrams.version

    def _rules(self) -> Rules:
        best, width = self._best_scores(self._learned), len(self.delimiter)
        rules = {}
        for tokens, score in self._learned.items():
            name = self.delimiter.join(tokens)
            if self.phrasegrams.get(name) == best[name]:
                rules[tokens] = score
        for name, score in self.phrasegrams.items():
            if best.get(name) != score:
                cuts = [at for at in range(1, len(name) - width) if name.startswith(self.delimiter, at)]
                splits = ((name[:a], name[a : b + width], name[b + width :]) for a in cuts for b in cuts if a <= b)
                rules.update({tokens: score for parts in splits for tokens in self._splits(*parts)})
        return {tokens: score for tokens, score in rules.items() if score > self.threshold}


Phraser = FrozenPhrases
