"""Where the steps of training run: on lock-free threads, on replicas in rounds, or on a Dask cluster."""

from collections.abc import Generator, Iterable, Iterator
from typing import Any, Protocol

from ..._kernels.tokens import TokenTable
from ..corpus import Corpus, Counted, Given
from ..epochs import Epoch, Size, Tally
from ..vocabulary import PruningCounter


class Backend(Protocol):
    """What the trainer asks of a backend. One that trains the plan's own matrices needs no `publish` or `close`."""

    threads: int  # that this process may use
    identity: Any  # what a checkpoint must share with it

    def prepare(self, plan: Any, words: int, epochs: int, alpha: float) -> None:
        """Fit the plan, and the number of threads, to a run of `epochs` over so many words."""

    def steps(self, plan: Any, corpus: Any, epoch: Epoch) -> Iterator[Any]:
        """The work of one epoch, in steps that are the same each time."""

    def run(self, plan: Any, steps: Iterable[Any]) -> Generator[Tally]:
        """Take the steps, and report each."""

    def publish(self, plan: Any) -> None:
        """Bring the weights in `plan` up to date."""
        return None

    def close(self) -> None:
        """Release whatever was held for training."""
        return None


class TextBackend(Backend, Protocol):
    """A backend for sequences of tokens. It also counts and opens them, as they must be read where they train."""

    def count(self, given: Given, keep: bool, counter: PruningCounter | None) -> Counted:
        """Count a corpus. With `keep`, or if it cannot be read again, its ids are kept for `open`."""

    def open(self, given: Given, kept: Any, keys: list[Any], table: TokenTable, told: Size) -> Corpus:
        """The corpus as indexes into `keys`, for which `table` is the look-up table."""
