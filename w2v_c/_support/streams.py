"""Adapters for the open files that users pass in place of a path."""

import codecs
import io
from typing import IO, Any


def is_text_file(file: Any) -> bool:
    """Return whether an open file reads and writes `str`. Wrappers such as `tempfile`'s have no common base class."""
    return hasattr(file, "encoding")


def as_binary(file: Any) -> IO[bytes]:
    """Return the binary file under one in text mode, or a binary file itself."""
    if not is_text_file(file):
        return file
    if not hasattr(file, "buffer"):
        raise TypeError(f"this format is binary, and a {type(file).__name__} holds text; use a path or a binary file")
    file.flush()
    return file.buffer


class TextWriter(io.RawIOBase):
    """Takes UTF-8, and writes it to a file in text mode."""

    def __init__(self, file: IO[str]) -> None:
        self._file, self._decoder = file, codecs.getincrementaldecoder("utf-8")()

    def write(self, data: Any) -> int:
        """Write the text that `data` encodes."""
        self._file.write(self._decoder.decode(bytes(data)))
        return len(data)


class Replay(io.RawIOBase):
    """Reads the bytes that were taken from a file, and then the rest of that file."""

    def __init__(self, taken: bytes, file: IO[bytes], name: str) -> None:
        self._taken, self._file, self.name = io.BytesIO(taken), file, name

    def readable(self) -> bool:
        """Return True."""
        return True

    def readinto(self, buffer: Any) -> int:
        """Fill `buffer` as far as one read goes."""
        data = self._taken.read(len(buffer)) or self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        """Return all that is left."""
        return self._taken.read() + self._file.read()
