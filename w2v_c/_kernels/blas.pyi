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
