"""One epoch: the corpus cut into jobs, each with its learning rate, and the tally of what they did."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .._kernels.kernel import Kernel
from ..corpora.encoded import Stretch


@dataclass
class Tally:
    """What some training did. The loss is summed over binary `decisions`, which make up `predictions`."""

    trained: int = 0
    loss: float = 0
    decisions: float = 0
    predictions: float = 0
    words: int = 0
    sentences: int = 0

    def add(self, other: Tally) -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)

    @classmethod
    def sum(cls, tallies: Iterable[Tally]) -> Tally:
        total = cls()
        for tally in tallies:
            total.add(tally)
        return total

    @property
    def mean_loss(self) -> float:
        return self.loss / self.predictions if self.predictions else 0.0


class Size(NamedTuple):
    """What is known of a corpus's size before it is read. At least one is."""

    words: int | None
    sentences: int | None

    def rough_words(self) -> int:
        return self.words or 20 * (self.sentences or 0)

    def share(self, words: int, sentences: int) -> float:
        """The part of the corpus that so many words and sentences are."""
        done = (words if self.words is not None else 0) + (sentences if self.sentences is not None else 0)
        return min(done / max((self.words or 0) + (self.sentences or 0), 1), 1)


class Job(NamedTuple):
    stretch: Stretch
    seed: int
    start_alpha: float
    end_alpha: float
    sentence: int = 0  # the number of the one that it starts in

    def run(self, kernel: Kernel) -> Tally:
        ids, start, stop, position = self.stretch
        result = kernel.train(ids, start, stop, self.seed, position, self.start_alpha, self.end_alpha, self.sentence)
        return Tally(*result, *self.stretch.size())


@dataclass(frozen=True)
class Epoch:
    """The learning rate falls from `start_alpha` to `end_alpha` over a corpus of `size`."""

    number: int
    seed: int
    start_alpha: float
    end_alpha: float
    size: Size

    def alpha_at(self, words: int, sentences: int) -> float:
        return self.start_alpha + (self.end_alpha - self.start_alpha) * self.size.share(words, sentences)

    def jobs(self, stretches: Iterable[Stretch]) -> Iterator[Job]:
        words = sentences = 0
        for stretch in stretches:
            more_words, more_sentences = stretch.size()
            alphas = self.alpha_at(words, sentences), self.alpha_at(words + more_words, sentences + more_sentences)
            yield Job(stretch, self.seed, *alphas, sentences)
            words, sentences = words + more_words, sentences + more_sentences
