"""What `Phrases` and `FrozenPhrases` share: joining the phrases of a sentence or a corpus."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from .._formats.saveload import SaveLoad
from .._support.keys import as_keys, first_item, is_iterable, unboxed
from ..corpora.phrased import PhrasedSource, PhraseFinder, Rules
from ..corpora.sources import KnowsItsSource, Source, in_batches, source_of


class PhrasedCorpus(KnowsItsSource):
    """A corpus whose phrases are joined as it is read: what ``phrases[corpus]`` returns.

    Parameters
    ----------
    model : Phrases or FrozenPhrases
        The model that joins them.
    corpus : iterable of list of str
        The sentences.
    """

    def __init__(self, model: PhraseModel, corpus: Any) -> None:
        self.obj, self.corpus = model, corpus

    def _source(self) -> Source:
        return PhrasedSource(source_of(self.corpus), self.obj._finder())

    def __iter__(self) -> Iterator[list[str]]:
        return self._source().sentences()

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, index: Any) -> Any:
        return self.obj[self.corpus[index]]


class PhraseModel(SaveLoad):
    """Both models apply their phrases through the same rules, so a frozen one does what the live one did."""

    connector_words: frozenset[str]
    delimiter: str
    threshold: float
    _transient: ClassVar[tuple[str, ...]] = ("_cached_finder",)
    _cached_finder: tuple[Any, PhraseFinder] | None = None

    def _rules(self) -> Rules:
        raise NotImplementedError

    def _finder_settings(self) -> tuple[Any, ...]:
        return self.threshold, self.delimiter, frozenset(self.connector_words)

    @classmethod
    def _check_loaded(cls, model: Any, name: str) -> None:
        if not isinstance(model, PhraseModel):  # as in gensim, either class opens the other's files
            super()._check_loaded(model, name)

    def _finder(self) -> PhraseFinder:
        if self._cached_finder is None or self._cached_finder[0] != self._finder_settings():
            self._cached_finder = (
                self._finder_settings(),
                PhraseFinder(self._rules(), self.connector_words, self.delimiter),
            )
        return self._cached_finder[1]

    def _finder_for(self, tokens: list[str]) -> PhraseFinder:
        """Return a finder that is right for this sentence at least."""
        return self._finder()

    def _splits(self, first: str, between: str, last: str) -> Iterator[tuple[str, ...]]:
        """Yield each run of tokens that is spelt `first + between + last`, with only connectors in between."""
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
        """Look up whether two words make a phrase.

        Parameters
        ----------
        word_a, word_b : str
            The first and the last word.
        in_between : list of str
            The connector words between them.

        Returns
        -------
        phrase : str or None
            The joined words, or None if they are no phrase.
        score : float or None
            Their score, or None.
        """
        tokens = (word_a, *as_keys(in_between, "in_between"), word_b)
        score = self._finder().rules.get(tokens)
        return (None, None) if score is None else (self.delimiter.join(tokens), score)

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Join the phrases of a sentence, and tell their scores.

        Parameters
        ----------
        sentence : list of str
            The tokens.

        Yields
        ------
        token : str
            Each word or phrase, in order.
        score : float or None
            The score of a phrase; None for a word.
        """
        tokens = as_keys(sentence, "sentence")
        finder, done = self._finder_for(tokens), 0
        for start, stop, phrase in finder.find_in([tokens]).tolist():
            yield from ((token, None) for token in tokens[done:start])
            yield finder.names[phrase], finder.rules[finder.tokens[phrase]]
            done = stop
        yield from ((token, None) for token in tokens[done:])

    def find_phrases(self, sentences: Iterable[Iterable[str]]) -> dict[str, float]:
        """List the phrases that occur in a corpus.

        Parameters
        ----------
        sentences : iterable of list of str
            The corpus.

        Returns
        -------
        dict of str to float
            The score of each phrase that was found.
        """
        finder = self._finder()
        batches = in_batches(source_of(sentences).sentences())
        found = (phrase for batch in batches for phrase in finder.find_in(batch)[:, 2].tolist())
        return {finder.names[phrase]: finder.rules[finder.tokens[phrase]] for phrase in dict.fromkeys(found)}

    def __getitem__(self, sentence: Any) -> Any:
        """Join the phrases of one sentence, or of each sentence of a corpus.

        Parameters
        ----------
        sentence : list of str, or iterable of such lists
            The tokens, or a corpus.

        Returns
        -------
        list of str or PhrasedCorpus
            The new tokens, or a corpus that joins each sentence as it is read.
        """
        if isinstance(sentence, str):
            raise TypeError("expected a list of tokens (text.split()) or a corpus of them, not a str")
        if not (type(sentence) is list and sentence and type(sentence[0]) is str):
            head, sentence = first_item(sentence)
            first = unboxed(head[0]) if head else None
            if head is None or (is_iterable(first) and not isinstance(first, str)):
                return PhrasedCorpus(self, sentence)
            sentence = as_keys(sentence, "sentence")
        return self._finder_for(sentence).join([sentence])[0]

    def _best_scores(self, rules: Rules) -> dict[str, float]:
        best: dict[str, float] = {}
        for tokens, score in rules.items():
            name = self.delimiter.join(tokens)
            best[name] = max(score, best.get(name, score))
        return best
