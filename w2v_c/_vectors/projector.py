"""The two tables that the TensorBoard embedding projector reads."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._kernels.floats import format_rows
from .._support.files import Path, replacing
from .._support.threads import slices


def write_tables(keys: Sequence[Any], vectors: np.ndarray, tensor_path: Path, metadata_path: Path) -> None:
    """Write a line of tab-separated numbers for each vector, and a line for each key."""
    with replacing(tensor_path) as tensor, replacing(metadata_path) as metadata:
        for part in slices(len(keys), 4096):
            rows = np.ascontiguousarray(vectors[part], np.float32)
            lines = bytes(format_rows([b""] * len(rows), rows, False))
            tensor.write(lines.replace(b"\n ", b"\n").lstrip().replace(b" ", b"\t"))
        # A tab would start a column, and a blank line be skipped.
        metadata.writelines(f"{' '.join(str(key).split()) or repr(key)}\n".encode() for key in keys)
