"""Lower-cases raw text and splits it into words, a block of UTF-8 at a time."""

import io
from collections.abc import Callable
from itertools import groupby

from .._kernels.words import Role
from .._text.forms import composed, lowered
from .._text.splitting import ALPHANUMERIC, role_of

_ASCII = bytes(code if role_of(chr(code)) != Role.GAP else ord(" ") for code in range(128)).ljust(256)


def _rewritten(text: bytes, quick: Callable[[bytes], bytes], full: Callable[[str], str]) -> bytes:
    """Return `text` with `quick` applied to its ASCII lines, and `full` to the others."""
    if text.isascii():
        return quick(text)
    runs = (b"".join(lines) for _, lines in groupby(io.BytesIO(text), bytes.isascii))
    return b"".join(quick(run) if run.isascii() else full(run.decode()).encode() for run in runs)


def lower(text: bytes) -> bytes:
    """Return a block of UTF-8 in lower case."""
    return _rewritten(text, bytes.lower, lowered)


def without_punctuation(text: bytes) -> bytes:
    """Return the words of a block of UTF-8, with only spaces and its line ends between them."""
    return _rewritten(text, lambda run: run.translate(_ASCII), lambda run: ALPHANUMERIC.spaced(composed(run)))
