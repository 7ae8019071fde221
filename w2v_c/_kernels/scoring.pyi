import numpy as np

from .kernel import Kernel

class ScoringKernel(Kernel):
    def log_likelihoods(self, ids: np.ndarray) -> np.ndarray: ...
