"""Saves a run as it goes, so that the same call can take it up again."""

import logging
import os
import time
from dataclasses import asdict
from typing import Any

import numpy as np

from .._formats import native
from .._support.checks import check_number
from .._support.files import Path, check_writable

logger = logging.getLogger("w2v_c.models.word2vec")


class Checkpoint:
    """`identity` holds everything that the result depends on, as plain values."""

    def __init__(self, path: Path, seconds: float, identity: dict[str, Any]) -> None:
        check_writable(path)
        self.path, self.identity = path, identity
        self.seconds = check_number("checkpoint_seconds", seconds, 0)
        self._saved_at = time.monotonic()

    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at >= self.seconds

    def save(self, matrices: dict[str, np.ndarray], position: Any) -> None:
        native.write(self.path, {"checkpoint": self.identity, "position": asdict(position)}, matrices)
        self._saved_at = time.monotonic()

    def restore(self, matrices: dict[str, np.ndarray]) -> dict[str, Any] | None:
        """Put the saved weights in `matrices` and return the saved position, if there is a checkpoint."""
        if not os.path.exists(os.path.expanduser(self.path)):
            return None
        root, arrays = native.read(self.path)
        if "checkpoint" not in root:
            raise ValueError(f"{self.path} is a saved model, not a checkpoint; give checkpoint= a path of its own")
        if differences := [name for name, value in self.identity.items() if root["checkpoint"].get(name) != value]:
            raise ValueError(
                f"the checkpoint {self.path} is from a run that differs in: {', '.join(differences)}; "
                "delete it or choose another path to start afresh"
            )
        for name, matrix in matrices.items():
            matrix[:] = arrays[name]
        logger.info("resuming from %s in epoch %d", self.path, len(root["position"]["finished"]))
        return root["position"]
