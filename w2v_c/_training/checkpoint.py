"""Saves a run as it goes, so that the same call can take it up again."""

import logging
import os
import time
from typing import Any

import numpy as np

from .._formats import native
from .._support.checks import check_number
from .._support.files import Path, check_outputs
from .._support.locations import is_path

logger = logging.getLogger("w2v_c.models.word2vec")


class Checkpoint:
    """The weights and the position of a run, in a file that is replaced every so many seconds."""

    def __init__(self, path: Path, seconds: float, corpus_file: Any = None) -> None:
        files = corpus_file if isinstance(corpus_file, list | tuple) else [corpus_file]
        check_outputs([path], [file for file in files if is_path(file)])
        self.path, self.seconds = path, check_number("checkpoint_seconds", seconds, 0)
        self._saved_at = time.monotonic()

    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at >= self.seconds

    def save(self, matrices: dict[str, np.ndarray], position: dict[str, Any]) -> None:
        arrays = {name: np.ascontiguousarray(matrix) for name, matrix in matrices.items()}
        native.write(self.path, {"checkpoint": self.identity, "position": position}, arrays)
        self._saved_at = time.monotonic()

    def restore(self, identity: dict[str, Any], matrices: dict[str, np.ndarray]) -> dict[str, Any] | None:
        """Put the saved weights in `matrices` and return the saved position, if there is a checkpoint.

        `identity` holds everything that the result depends on, as plain values. Call this before `save`.
        """
        self.identity = identity
        if not os.path.exists(os.path.expanduser(self.path)):
            return None
        root, arrays = native.read(self.path)
        if "checkpoint" not in root:
            raise ValueError(f"{self.path} is a saved model, not a checkpoint; give checkpoint= a path of its own")
        saved = root["checkpoint"]
        if "size" not in root["position"]:  # format version 1, whose output weights started otherwise
            saved["starting weights"] = identity["starting weights"]
        if differences := [name for name, value in identity.items() if saved.get(name) != value]:
            raise ValueError(
                f"the checkpoint {self.path} is from a run that differs in: {', '.join(differences)}; "
                "delete it or choose another path to start afresh"
            )
        for name, matrix in matrices.items():
            matrix[:] = arrays[name]
        logger.info("resuming from %s in epoch %d", self.path, len(root["position"]["finished"]))
        return root["position"]
