"""Export for the TensorBoard embedding projector."""

import os

from .._support.files import Path, replacing
from .._vectors.projector import write_tables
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
    tables = os.path.join(folder, "vectors.tsv"), os.path.join(folder, "metadata.tsv")
    write_tables(keys, finite_vectors(wv, keys), *tables)
    with replacing(os.path.join(folder, "projector_config.pbtxt")) as file:
        file.write(_CONFIG)
