from typing import Any

import numpy as np

from .rows import RowView

class Kernel:
    views: dict[str, RowView]
    def __init__(self, plan: Any) -> None: ...
    def train(
        self,
        ids: np.ndarray,
        start: int,
        stop: int,
        seed: int,
        position: int,
        start_alpha: float,
        end_alpha: float,
        sentence: int = 0,
    ) -> tuple[int, float, float, float]: ...
    def infer(self, ids: np.ndarray, seed: int, alphas: np.ndarray, vectors: np.ndarray) -> None: ...
    def draws(
        self, ids: np.ndarray, start: int, stop: int, seed: int, position: int, negatives: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, range, np.ndarray]: ...
