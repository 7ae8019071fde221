import numpy as np

def log_likelihoods(
    ids_array: np.ndarray,
    inputs: np.ndarray,
    nodes: np.ndarray,
    starts: np.ndarray,
    steps: np.ndarray,
    window: int,
    skip_gram: bool,
    cbow_mean: bool,
) -> np.ndarray: ...
