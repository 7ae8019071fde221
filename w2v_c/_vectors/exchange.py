"""Moves a `KeyedVectors`'s keys, vectors and counts to and from the C tool's files."""

import warnings
from typing import Any

import numpy as np

from .._formats import word2vec
from .._support.files import check_outputs, name_of
from .store import Store, filled_rows, keep_rows


def write(
    wv: Store,
    fname: Any,
    fvocab: Any,
    binary: bool,
    total: int | None,
    header: bool,
    prefix: str,
    append: bool,
    by: str,
) -> None:
    """Write the vectors in descending order of the attribute `by`, and that attribute to `fvocab`."""
    check_outputs([fname, fvocab], [])
    order, counts = filled_rows(wv), wv.expandos.get(by)
    if counts is not None:
        order = order[::-1][np.argsort(counts[order[::-1]], kind="stable")[::-1]]  # ties keep their order
    elif fvocab is not None:
        raise ValueError(f"cannot write fvocab: these vectors have no {by!r} attribute")
    names = word2vec.encode_keys(map(wv.index_to_key.__getitem__, order.tolist()), binary, prefix)
    if set(map(type, wv.key_to_index)) - {str} and len(set(names)) < len(names):
        raise ValueError("two keys, such as 1 and '1', would be written alike; use save()")
    count = None if not header else len(names) if total is None else total
    word2vec.write_vectors(fname, names, wv.vectors, order, binary, count, append)
    if fvocab is not None and counts is not None:
        word2vec.write_counts(fvocab, names, counts[order].tolist(), append)


def drop_repeated_keys(wv: Store, fname: Any) -> None:
    """Keep the first row of each key that a file gave more than once."""
    keys = wv.index_to_key
    if len(wv.key_to_index) < len(keys):
        first_rows = dict(zip(reversed(keys), range(len(keys) - 1, -1, -1), strict=True))
        repeated = [key for row, key in enumerate(keys) if first_rows[key] != row]
        message = f"{name_of(fname)}: {len(repeated)} rows repeat a key, such as {repeated[0]!r}; the first row wins"
        warnings.warn(message, stacklevel=3)
        keep_rows(wv, np.sort(list(first_rows.values())))


def set_counts(wv: Store, counts: dict[str, int], fvocab: Any) -> None:
    """Give each key its count from the file `fvocab`, or 0 if that has none."""
    if missing := [key for key in wv.index_to_key if key not in counts]:
        warnings.warn(f"{name_of(fvocab)} has no count for {len(missing)} keys, such as {missing[0]!r}", stacklevel=3)
    wv.expandos["count"] = np.array([counts.get(key, 0) for key in wv.index_to_key], np.int64)
