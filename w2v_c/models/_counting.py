"""What every model of running text shares: reading a corpus, and choosing its vocabulary."""

import logging

from .._formats.saveload import SaveLoad
from .._support.checks import check_integer, check_number, check_workers
from .._support.files import Path
from .._training import vocabulary
from ..corpora.encoded import MEMORY_BUDGET, Counts, Reading
from ..utils import TrimRule
from .keyedvectors import KeyedVectors

logger = logging.getLogger("w2v_c.models.word2vec")


class TextModel(SaveLoad):
    """A model that learns `wv` from a corpus of token lists."""

    wv: KeyedVectors

    def __init__(
        self,
        min_count: int = 5,
        max_final_vocab: int | None = None,
        trim_rule: TrimRule | None = None,
        workers: int | None = None,
        encoding: str = "utf-8",
        memory_budget: int = MEMORY_BUDGET,
        temp_dir: Path | None = None,
        max_vocab_size: int | None = None,
    ) -> None:
        self.min_count, self.max_final_vocab, self.max_vocab_size = min_count, max_final_vocab, max_vocab_size
        self.trim_rule = trim_rule
        self.workers = check_workers(workers)
        self.encoding, self.memory_budget, self.temp_dir = encoding, memory_budget, temp_dir
        self.corpus_count = self.corpus_total_words = 0
        self.effective_min_count = min_count
        self._reading()

    def _reading(self) -> Reading:
        """Checked each time, as users set these attributes between calls."""
        check_number("min_count", self.min_count, 0)
        for name in ("max_final_vocab", "max_vocab_size"):
            if getattr(self, name) is not None:
                check_integer(name, getattr(self, name), 1)
        if self.trim_rule is not None and not callable(self.trim_rule):
            raise TypeError(f"trim_rule must be a function of (word, count, min_count), not {self.trim_rule!r}")
        budget = check_integer("memory_budget", self.memory_budget, 0)
        return Reading(check_workers(self.workers), budget, self.temp_dir)

    def _pruning_counter(self, rule: TrimRule | None) -> vocabulary.PruningCounter | None:
        return vocabulary.PruningCounter(self.max_vocab_size, rule) if self.max_vocab_size else None

    def _select(
        self, raw: Counts, min_count: int, rule: TrimRule | None, by_count: bool = True, may_be_empty: bool = False
    ) -> vocabulary.Selection:
        limit = None if self.max_final_vocab is None else int(self.max_final_vocab)
        selection = vocabulary.select(raw, min_count, limit, rule, by_count)
        if not selection.keys and not may_be_empty:
            raise RuntimeError(vocabulary.why_empty(raw, selection, min_count))
        self.effective_min_count = selection.min_count
        logger.info(
            "min_count=%d retains %d of %d distinct words", selection.min_count, len(selection.keys), len(raw.counts)
        )
        return selection
