"""The native file: a safetensors container holding arrays, and a JSON description that refers to them."""

import json
import zlib
from typing import Any

import numpy as np
lazy from safetensors import SafetensorError, safe_open
lazy from safetensors.numpy import load, save, save_file

from .._support.files import draft_of, is_plain_file, local_path, name_of, peeking, read_bytes, reading, replacing
from .._support.signatures import identify
from .registry import VERSION

_STATE, _CHECKSUM = "state", "state_crc32"

type Tensors = dict[str, np.ndarray]


def _crc(array: np.ndarray) -> int:
    return zlib.crc32(array.reshape(-1).view(np.uint8).data)


def write(target: Any, root: Any, tensors: Tensors) -> None:
    """Write the description `root` and its arrays."""
    checks = {name: [_crc(array), array.dtype.name, array.shape] for name, array in tensors.items()}
    state = np.frombuffer(json.dumps({"version": VERSION, "arrays": checks, "root": root}).encode(), np.uint8)
    tensors = {**tensors, _STATE: state, _CHECKSUM: np.array([_crc(state)], np.int64)}
    metadata = {"format": "w2v_c", "version": str(VERSION), "holds": root.get("object", "checkpoint")}
    if not is_plain_file(target):
        with replacing(target, binary=True) as file:
            file.write(save(tensors, metadata))
        return
    with draft_of(target) as draft:
        try:
            save_file(tensors, draft, metadata)
        except SafetensorError as error:
            raise OSError(f"cannot write {target}: {error}") from error


def read(source: Any, mmap: str | None = None) -> tuple[Any, Tensors]:
    """Return the description and the arrays of a file that may be in any format."""
    with peeking(source) as (start, source):
        found = identify(start)
        if found is None or found.name not in ("native", "checkpoint"):
            raise ValueError(f"{name_of(source)} is {found.description if found else 'not a file that w2v_c saved'}")
        return read_versioned(source, mmap)[:2]


def read_versioned(source: Any, mmap: str | None = None) -> tuple[Any, Tensors, int]:
    """Return the description, the arrays and the format version. Mapped arrays are not read, and so not checked."""
    name = name_of(source)
    if mmap and not is_plain_file(source):
        raise OSError(f"cannot mmap {name}: only an uncompressed local file can be mapped")
    try:
        if is_plain_file(source):
            path = local_path(source)
            with safe_open(path, "np"):  # checks the layout against the file's length
                tensors = _read_arrays(path, mmap)
        else:
            with reading(source) as file:
                tensors = {key: np.require(array, None, "W") for key, array in load(read_bytes(file, name, -1)).items()}
    except (SafetensorError, KeyError) as error:
        raise ValueError(f"{name} is truncated or corrupt: {error}") from None
    if _STATE not in tensors or _CHECKSUM not in tensors:
        raise ValueError(f"{name} is corrupt, or is a safetensors file that w2v_c did not write")
    if [_crc(tensors[_STATE])] != tensors[_CHECKSUM].tolist():
        raise ValueError(f"{name} is corrupt: its description fails its checksum")
    state = json.loads(tensors[_STATE].tobytes())
    if state["version"] > VERSION:
        raise ValueError(
            f"{name} has format version {state['version']}, from a newer w2v_c; this one reads up to {VERSION}"
        )
    for key, (crc, dtype, shape) in state["arrays"].items():
        array = tensors.get(key)
        if array is None or (array.dtype.name, list(array.shape)) != (dtype, shape) or not (mmap or _crc(array) == crc):
            raise ValueError(f"{name} is corrupt: the array {key} fails its checksum")
    return state["root"], {key: tensors[key] for key in state["arrays"]}, state["version"]


def _read_arrays(path: str, mmap: str | None) -> Tensors:
    # The library hands out copies only, so the arrays are taken from the offsets in the header.
    with open(path, "rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        header.pop("__metadata__", None)
        origin = file.tell()
        tensors: Tensors = {}
        for key, entry in header.items():
            kind, (start, stop) = entry["dtype"], entry["data_offsets"]
            dtype = np.dtype(bool) if kind == "BOOL" else np.dtype(_DTYPES[kind])
            if mmap and stop > start:
                # Writes to a shared mapping would break the checksums, so "r+" gets private pages as "c" does.
                tensors[key] = np.memmap(
                    file, dtype, "r" if mmap == "r" else "c", origin + start, tuple(entry["shape"])
                )
            else:
                file.seek(origin + start)
                tensors[key] = np.fromfile(file, dtype, (stop - start) // dtype.itemsize).reshape(entry["shape"])
    return tensors


_DTYPES = {f"{kind.upper()}{8 * size}": f"<{kind}{size}" for kind in "fiu" for size in (1, 2, 4, 8)}
