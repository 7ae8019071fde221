import numpy as np

from .kernel import Kernel

class BlasKernel(Kernel): ...

PANEL_WIDTH: int

def add_gram_product(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, panel: np.ndarray, out: np.ndarray
) -> None: ...
def add_sparse_product(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    other_indptr: np.ndarray,
    other_indices: np.ndarray,
    other_data: np.ndarray,
    out: np.ndarray,
) -> None: ...
def plsa_pass(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    documents: np.ndarray,
    words: np.ndarray,
    document_sums: np.ndarray | None,
    word_sums: np.ndarray | None,
) -> float: ...
def glove_pass(
    entries: np.ndarray, words: np.ndarray, contexts: np.ndarray, log_x_max: float, power: float, alpha: float
) -> float: ...
def sample_positions(ids: np.ndarray, start: int, stop: int, keep_below: np.ndarray, seed: int) -> np.ndarray: ...
def add_neighbours(
    ids: np.ndarray,
    chosen: np.ndarray,
    window: int,
    most: int,
    vectors: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
    totals: np.ndarray,
    part: int,
    parts: int,
) -> None: ...
def centre_and_normalise(sums: np.ndarray, totals: np.ndarray, mean: np.ndarray, out: np.ndarray) -> None: ...
def add_to_owned_rows(
    starts: np.ndarray,
    rows: np.ndarray,
    scales: np.ndarray,
    vectors: np.ndarray,
    matrix: np.ndarray,
    part: int,
    parts: int,
) -> None: ...
