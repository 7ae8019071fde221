"""`Phrases` and `FrozenPhrases`: finds words that belong together, such as `new_york`, and joins them."""

import inspect
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from .._formats.saveload import SaveLoad
from .._kernels.phrases import PhraseCounts, PhraseLearner
from .._kernels.tokens import TokenTable
from .._support.checks import check_choice, check_integer, check_positive
from .._support.keys import as_keys, first_item, is_iterable, unboxed
from .._support.threads import Pool
from ..corpora.encoded import SENTENCE_END, encode_pieces
from ..corpora.phrased import PhrasedSource, PhraseFinder, Rules
from ..corpora.sources import KnowsItsSource, Source, in_batches, source_of

logger = logging.getLogger(__name__)

ENGLISH_CONNECTOR_WORDS = frozenset(
    ["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with", "without"]
)
_SCORER_ARGUMENTS = ("worda_count", "wordb_count", "bigram_count", "len_vocab", "min_count", "corpus_word_count")

# The scorers take numbers, or arrays of them.


def original_scorer(
    worda_count: Any, wordb_count: Any, bigram_count: Any, len_vocab: int, min_count: float, corpus_word_count: int
) -> Any:
    """The score of Mikolov et al. (2013), scaled by the size of the vocabulary."""
    product = np.multiply(worda_count, wordb_count, dtype=float)
    with np.errstate(all="ignore"):
        return np.where(product > 0, (bigram_count - min_count) / product * len_vocab, -np.inf)[()]


def word2phrase_scorer(
    worda_count: Any, wordb_count: Any, bigram_count: Any, len_vocab: int, min_count: float, corpus_word_count: int
) -> Any:
    """The same score as the C tool has it, scaled by the size of the corpus."""
    return original_scorer(worda_count, wordb_count, bigram_count, corpus_word_count, min_count, corpus_word_count)


def npmi_scorer(
    worda_count: Any, wordb_count: Any, bigram_count: Any, len_vocab: int, min_count: float, corpus_word_count: int
) -> Any:
    """Normalised pointwise mutual information (Bouma 2009), from -1 to 1."""
    with np.errstate(all="ignore"):
        first, last, pair = (np.divide(n, corpus_word_count) for n in (worda_count, wordb_count, bigram_count))
        score = np.log(pair / (first * last)) / -np.log(pair)
    return np.where((bigram_count >= min_count) & np.isfinite(score), score, -np.inf)[()]


_SCORERS = {"default": original_scorer, "npmi": npmi_scorer, "word2phrase": word2phrase_scorer}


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


def _counted(method: Any) -> Any:
    def change(self: _Phrasegrams, *arguments: Any, **options: Any) -> Any:
        self.version += 1
        return method(self, *arguments, **options)

    return change


class _Phrasegrams(dict[str, float]):
    """A dict that counts its changes, so that phrases which a user adds or deletes take effect."""

    version = 0
    __setitem__, __delitem__, __ior__ = map(_counted, (dict.__setitem__, dict.__delitem__, dict.__ior__))
    update, setdefault, clear = map(_counted, (dict.update, dict.setdefault, dict.clear))
    pop, popitem = map(_counted, (dict.pop, dict.popitem))


class PhrasedCorpus(KnowsItsSource):
    """A corpus whose phrases are joined as it is read."""

    def __init__(self, model: _PhraseModel, corpus: Any) -> None:
        self.obj, self.corpus = model, corpus

    def _source(self) -> Source:
        return PhrasedSource(source_of(self.corpus), self.obj._finder())

    def __iter__(self) -> Iterator[list[str]]:
        return self._source().sentences()

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, index: Any) -> Any:
        return self.obj[self.corpus[index]]


class _PhraseModel(SaveLoad):
    """Both models apply their phrases through the same rules, so a frozen one does what the live one did."""

    connector_words: frozenset[str]
    delimiter: str
    threshold: float
    _transient: ClassVar[tuple[str, ...]] = ("_found",)
    _found: tuple[Any, PhraseFinder] | None = None

    def _rules(self) -> Rules:
        raise NotImplementedError

    def _depends_on(self) -> tuple[Any, ...]:
        return self.threshold, self.delimiter, frozenset(self.connector_words)

    @classmethod
    def _check_loaded(cls, model: Any, name: str) -> None:
        if not isinstance(model, _PhraseModel):  # as in gensim, either class opens the other's files
            super()._check_loaded(model, name)

    def _finder(self) -> PhraseFinder:
        if self._found is None or self._found[0] != self._depends_on():
            self._found = (self._depends_on(), PhraseFinder(self._rules(), self.connector_words, self.delimiter))
        return self._found[1]

    def _finder_for(self, tokens: list[str]) -> PhraseFinder:
        """One that is right for this sentence at least."""
        return self._finder()

    def _readings(self, first: str, between: str, last: str) -> Iterator[tuple[str, ...]]:
        """The tokens that give `first + between + last`, where `between` must be delimiters and connectors."""
        if first in self.connector_words or last in self.connector_words:
            return
        pending: list[tuple[tuple[str, ...], str]] = [((first,), between)]
        while pending:
            tokens, rest = pending.pop()
            if rest == self.delimiter:
                yield (*tokens, last)
                continue
            for word in self.connector_words:
                if word and rest.startswith(self.delimiter + word):
                    pending.append(((*tokens, word), rest[len(self.delimiter + word) :]))

    def score_candidate(self, word_a: str, word_b: str, in_between: Iterable[str]) -> tuple[str | None, float | None]:
        """The phrase that these words make and its score, or (None, None)."""
        tokens = (word_a, *in_between, word_b)
        score = self._finder().rules.get(tokens)
        return (None, None) if score is None else (self.delimiter.join(tokens), score)

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Each token after joining, with its score if it is a phrase."""
        tokens = as_keys(sentence, "sentence")
        finder, done = self._finder_for(tokens), 0
        for start, stop, phrase in finder.find_in([tokens]).tolist():
            yield from ((token, None) for token in tokens[done:start])
            yield finder.names[phrase], finder.rules[finder.tokens[phrase]]
            done = stop
        yield from ((token, None) for token in tokens[done:])

    def find_phrases(self, sentences: Iterable[Iterable[str]]) -> dict[str, float]:
        """The phrases that occur in `sentences`, with their scores."""
        finder = self._finder()
        batches = in_batches(source_of(sentences).sentences())
        found = (phrase for batch in batches for phrase in finder.find_in(batch)[:, 2].tolist())
        return {finder.names[phrase]: finder.rules[finder.tokens[phrase]] for phrase in dict.fromkeys(found)}

    def __getitem__(self, sentence: Any) -> Any:
        """One list of tokens with its phrases joined, or a corpus that joins those of each sentence."""
        if isinstance(sentence, str):
            raise TypeError("expected a list of tokens (text.split()) or a corpus of them, not a str")
        if not (type(sentence) is list and sentence and type(sentence[0]) is str):
            head, sentence = first_item(sentence)
            if head is None or (head and not isinstance(first := unboxed(head[0]), str) and is_iterable(first)):
                return PhrasedCorpus(self, sentence)
            sentence = as_keys(sentence, "sentence")
        return self._finder_for(sentence).join([sentence])[0]

    def _best_scores(self, rules: Rules) -> dict[str, float]:
        best: dict[str, float] = {}
        for tokens, score in rules.items():
            name = self.delimiter.join(tokens)
            best[name] = max(score, best.get(name, score))
        return best


class Phrases(_PhraseModel):
    """Counts a corpus's words and pairs, and joins the pairs that score above `threshold`.

    `scoring` is "default", "npmi", "word2phrase", or a function like `original_scorer`. Any run of
    `connector_words` may stand inside a phrase, as in `bank_of_america`.
    """

    _transient = (*_PhraseModel._transient, "_asked")
    _asked = 0  # tokens, since the counts changed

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
        self.scoring = scoring if callable(scoring) else _SCORERS[check_choice("scoring", scoring, _SCORERS)]
        try:
            inspect.signature(self.scoring).bind(**dict.fromkeys(_SCORER_ARGUMENTS))
        except TypeError:
            raise ValueError(f"a scoring function must take {', '.join(_SCORER_ARGUMENTS)}") from None
        self.min_count, self.threshold, self.delimiter = min_count, threshold, delimiter
        self.max_vocab_size = check_integer("max_vocab_size", max_vocab_size, 1)
        self.connector_words, self.progress_per = frozenset(connector_words), progress_per
        self.min_reduce, self.corpus_word_count = 1, 0
        self._counts = PhraseCounts()
        if sentences is not None:
            self.add_vocab(sentences)

    def __str__(self) -> str:
        settings = f"min_count={self.min_count}, threshold={self.threshold}, max_vocab_size={self.max_vocab_size}"
        return f"{type(self).__name__}<{len(self.vocab)} vocab, {settings}>"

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
        """The count of each word and each joined pair."""
        return _Vocab(self._counts)

    @vocab.setter
    def vocab(self, frequencies: Mapping[str, int]) -> None:
        counts = PhraseCounts()
        for key, count in frequencies.items():
            counts.add(_encode(key), count)
        self._counts, self._found = counts, None

    def add_vocab(self, sentences: Any) -> None:
        """Count more sentences."""
        words, tokens = TokenTable(), 0
        words.encode_lists([list(self.connector_words)])
        learner = PhraseLearner(words, len(words), _encode(self.delimiter), int(self.max_vocab_size))
        for _, ids in encode_pieces(source_of(sentences), Pool(lambda: words), 1):
            learner.learn(ids)
            tokens += int(np.count_nonzero(ids != SENTENCE_END))
        self.corpus_word_count, self._found, self._asked = self.corpus_word_count + tokens, None, 0
        if len(self._counts):
            self._counts.add_array(learner.counts.as_array())
            self.min_reduce = max(self.min_reduce, learner.min_reduce)
            if len(self._counts) > self.max_vocab_size:
                self._counts.prune(self.min_reduce)
                self.min_reduce += 1
        else:
            self._counts = learner.counts
        logger.info("collected %d words and pairs from %d tokens", len(self._counts), self.corpus_word_count)

    def _depends_on(self) -> tuple[Any, ...]:
        return *super()._depends_on(), self.min_count, self.scoring

    def _scores(self, counts: np.ndarray) -> np.ndarray:
        """For rows of the counts of a first word, a last word and their phrase."""
        totals = len(self._counts), self.min_count, self.corpus_word_count

        def score(counts: Any) -> Any:
            return self.scoring(**dict(zip(_SCORER_ARGUMENTS, (*counts, *totals), strict=True)))

        if self.scoring in _SCORERS.values():
            return score(counts.T)
        return np.array([score(row) for row in counts.tolist()], float)

    def _finder_for(self, tokens: list[str]) -> PhraseFinder:
        # Between calls of `add_vocab`, a few sentences are not worth scoring every pair.
        if self._found is not None or self._asked > len(self._counts) // 100:
            return self._finder()
        self._asked += 20 + len(tokens)
        ends = [at for at, token in enumerate(tokens) if token not in self.connector_words]
        runs = [tuple(tokens[first : last + 1]) for first, last in pairwise(ends)]
        runs = [run for run in runs if all(isinstance(token, str) and token for token in run)]
        keys = [key for run in runs for key in (run[0], run[-1], self.delimiter.join(run))]
        counts = np.array([self._counts.get(_encode(key)) for key in keys], np.int64).reshape(-1, 3)
        seen = np.flatnonzero(counts.all(axis=1))
        scored = zip(seen.tolist(), self._scores(counts[seen]).tolist(), strict=True)
        rules = {runs[place]: score for place, score in scored if score > self.threshold}
        return PhraseFinder(rules, self.connector_words, self.delimiter)

    def _rules(self) -> Rules:
        is_built_in = self.scoring in _SCORERS.values()
        floor = self.min_count if is_built_in and (self.threshold >= 0 or self.scoring is npmi_scorer) else 1
        rules, offset = {}, 0
        while True:
            found, offset = self._counts.candidates(offset, floor, _encode(self.delimiter), bool(self.connector_words))
            scores = self._scores(found[:, :3])
            passed = scores > self.threshold
            for parts, value in zip(self._counts.parts(found[passed]), scores[passed].tolist(), strict=True):
                rules.update(dict.fromkeys(self._readings(*map(_decode, parts)), value))
            if not offset:
                return rules

    def export_phrases(self) -> dict[str, float]:
        """Every phrase that the model would form, with its score."""
        return self._best_scores(self._finder().rules)

    def freeze(self) -> FrozenPhrases:
        """A small model that forms the same phrases, and cannot count more."""
        return FrozenPhrases(self)


class FrozenPhrases(_PhraseModel):
    """The phrases of a `Phrases` model without its counts. Entries of `phrasegrams` may be added or deleted."""

    def __init__(self, phrases_model: Phrases) -> None:
        self.threshold, self.min_count = phrases_model.threshold, phrases_model.min_count
        self.delimiter, self.scoring = phrases_model.delimiter, phrases_model.scoring
        self.connector_words = phrases_model.connector_words
        # `new_york_city` may be a phrase as `new_york` + `city`, and not as `new` + `york_city`.
        self._learned = dict(phrases_model._finder().rules)
        self.phrasegrams = self._best_scores(self._learned)
        self._found = self._depends_on(), phrases_model._finder()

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
        return self._phrasegrams

    @phrasegrams.setter
    def phrasegrams(self, scores: Mapping[str, float]) -> None:
        self._phrasegrams, self._found = _Phrasegrams(scores), None

    def _depends_on(self) -> tuple[Any, ...]:
        return *super()._depends_on(), self._phrasegrams.version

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
                rules.update({tokens: score for parts in splits for tokens in self._readings(*parts)})
        return {tokens: score for tokens, score in rules.items() if score > self.threshold}


Phraser = FrozenPhrases
