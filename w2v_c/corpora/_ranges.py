"""Cuts a plain UTF-8 file into byte ranges, which threads read and check by themselves."""

import io
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from .._kernels.tokens import is_clean_utf8
from .._support.files import read_text
from .._support.limits import MAX_TOKEN_LENGTH
from .._support.locations import local_path

# What `str.split` splits at. In UTF-8, no character's bytes occur inside another's.
_SPACE = re.compile(
    rb"[\t-\r\x1c- ]|\xc2[\x85\xa0]|\xe1\x9a\x80|\xe2\x80[\x80-\x8a\xa8\xa9\xaf]|\xe2\x81\x9f|\xe3\x80\x80"
)


class ByteRange(NamedTuple):
    """Whole tokens of a file. Every range but the first starts with white space."""

    file: Any
    start: int
    stop: int
    is_last: bool

    def read(self) -> bytes:
        """Return the text as `read_text` gives it. The place that an error names is within this range."""
        with open(local_path(self.file), "rb") as file:
            file.seek(self.start)
            data, following = file.read(self.stop - self.start), file.read(3)
        if not (self.is_last or _SPACE.match(following)):
            raise ValueError(f"{self.file} has a token longer than the limit of {MAX_TOKEN_LENGTH:,} bytes")
        if not is_clean_utf8(data):
            data = "".join(read_text(io.BytesIO(data))).encode()
        return data + b"\n" if self.is_last else data


def byte_ranges(file: Any, length: int) -> Iterator[ByteRange]:
    """Yield ranges of about `length` bytes that cover `file`."""
    path, start = local_path(file), 0
    size = os.path.getsize(path)
    while start + length < size and (stop := _next_space(path, start + length)) < size:
        yield ByteRange(file, start, stop, False)
        start = stop
    yield ByteRange(file, start, size, True)


def _next_space(path: str, offset: int) -> int:
    """Return where the first white space from `offset` on is, or a place past any token that is allowed."""
    with open(path, "rb") as file:
        for reach in (256, MAX_TOKEN_LENGTH + 4):
            file.seek(offset)
            if space := _SPACE.search(file.read(reach)):
                return offset + space.start()
    return offset + reach
