"""Progress: a bar where someone is watching, and lines in the log."""

import logging
import sys
import time
from typing import Any

lazy from tqdm.auto import tqdm

logger = logging.getLogger("w2v_c.models.word2vec")

PATIENCE = 2.0  # seconds before a bar appears unasked


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Progress:
    """Counts work towards `total`. `show` is True, False, or None for long jobs on a terminal or notebook."""

    def __init__(self, total: int | None, show: bool | None, log_every: float = 1.0, unit: str = "words") -> None:
        self.total, self.unit, self.log_every = total, unit, log_every
        self.done = 0
        self.started = self._logged = time.monotonic()
        self._show_after = 0.0 if show else PATIENCE if show is None and _is_watched() else None
        self._bar: Any = None

    def advance(self, amount: int) -> None:
        self.done += amount
        now = time.monotonic()
        if self._bar is not None:
            self._bar.update(amount)
        elif self._show_after is not None and now - self.started >= self._show_after:
            self._bar = tqdm(total=self.total, initial=self.done, unit=f" {self.unit}", unit_scale=True)
        if now - self._logged >= self.log_every:
            self._logged = now
            share = f"{100 * self.done / self.total:.1f}%" if self.total else f"{self.done} {self.unit}"
            logger.info("PROGRESS: at %s, %.0f %s/s", share, self.done / max(now - self.started, 1e-9), self.unit)

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
