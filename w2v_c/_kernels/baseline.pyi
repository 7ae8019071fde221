import numpy as np

from .blas import PANEL_WIDTH as PANEL_WIDTH
from .blas import add_gram_product as add_gram_product
from .blas import add_sparse_product as add_sparse_product
from .blas import glove_pass as glove_pass
from .blas import plsa_pass as plsa_pass
from .kernel import Kernel

class TiledKernel(Kernel): ...

def cosines(vectors: np.ndarray, unit: np.ndarray, out: np.ndarray) -> None: ...
def cosine_table(vectors: np.ndarray, units: np.ndarray) -> np.ndarray: ...
