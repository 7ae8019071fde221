import numpy as np

def occurrences(ids: np.ndarray, start: int, stop: int, words: int) -> tuple[np.ndarray, np.ndarray]: ...
def count_rows(
    ids: np.ndarray,
    starts: np.ndarray,
    places: np.ndarray,
    weights: np.ndarray,
    first: int,
    last: int,
    sums: np.ndarray,
    capacity: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
def arrange_entries(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, groups: int
) -> tuple[np.ndarray, np.ndarray]: ...
