import numpy as np

class RowView:
    def __init__(self, matrix: np.ndarray, hottest: int, hot: int, replica: bool) -> None: ...
    def take_changes(self) -> tuple[np.ndarray, np.ndarray]: ...

def merge_rows(
    matrix: np.ndarray,
    changes: list[tuple[np.ndarray, np.ndarray]],
    places: np.ndarray,
    part: int,
    parts: int,
    overshoot: float = 1,
) -> np.ndarray: ...
def parts_of(rows: np.ndarray, parts: int) -> np.ndarray: ...
