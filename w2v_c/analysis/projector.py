"""Export for the TensorBoard embedding projector."""

import os

import numpy as np

from .._kernels.floats import format_rows
from .._support.files import Path, replacing
from .._support.threads import slices
from ..models import KeyedVectors
from ._keys import chosen_keys, finite_vectors

_CONFIG = b'embeddings {\n  tensor_path: "vectors.tsv"\n  metadata_path: "metadata.tsv"\n}\n'


def export_projector(wv: KeyedVectors, folder: Path, limit: int | None = None) -> None:
    """Write vectors for ``tensorboard --logdir folder``, or to upload to projector.tensorflow.org.

    Parameters
    ----------
    wv : KeyedVectors
        The vectors.
    folder : path
        Gets ``vectors.tsv``, ``metadata.tsv`` and ``projector_config.pbtxt``. It is made if need be.
    limit : int, optional
        Write only the first so many keys.
    """
    keys, folder = chosen_keys(wv, None, limit), os.path.expanduser(folder)
    os.makedirs(folder, exist_ok=True)
    with replacing(os.path.join(folder, "vectors.tsv")) as file:
        for part in slices(len(keys), 4096):
            rows = np.ascontiguousarray(finite_vectors(wv, keys[part]), np.float32)
            lines = bytes(format_rows([b""] * len(rows), rows, False))
            file.write(lines.replace(b"\n ", b"\n").lstrip().replace(b" ", b"\t"))
    with replacing(os.path.join(folder, "metadata.tsv")) as file:
        # A tab would start a column, and a blank line be skipped.
        file.writelines(f"{' '.join(str(key).split()) or repr(key)}\n".encode() for key in keys)
    with replacing(os.path.join(folder, "projector_config.pbtxt")) as file:
        file.write(_CONFIG)
