"""Opening files to read, decoding their text, and replacing them all at once."""

import codecs
import io
import os
import shutil
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from lzma import LZMAError
from typing import IO, Any

import numpy as np
lazy import smart_open

type Path = str | os.PathLike[str]
BLOCK_SIZE = 1 << 20


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def is_remote(path: Path) -> bool:
    return "://" in os.fspath(path)


def name_of(source: Any) -> str:
    return os.fspath(source) if is_path(source) else str(getattr(source, "name", "<stream>"))


def compression_of(path: Path) -> str:
    """The suffix that says how `path` is compressed, or smart_open's word for none."""
    suffix = os.path.splitext(path)[1].lower()
    return suffix if suffix in (".gz", ".bz2", ".xz", ".zst") else "disable"


def _open(path: Path, mode: str, compression: str) -> IO[bytes]:
    if compression == "disable" and not is_remote(path):
        return open(os.path.expanduser(path), mode)  # spares small jobs the import

    return smart_open.open(os.fspath(path), mode, compression=compression)


@contextmanager
def reading(source: Any) -> Iterator[IO[bytes]]:
    """A path, which may be compressed or remote, opened for reading; an open file is passed through."""
    if not is_path(source):
        yield source
        return
    with _open(source, "rb", compression_of(source)) as file:
        yield file


def read_bytes(file: IO[bytes], name: str, size: int = BLOCK_SIZE) -> bytes:
    try:
        return file.read(size)
    except (EOFError, OSError, zlib.error, LZMAError) as error:
        if getattr(error, "errno", None):
            raise
        kind = EOFError if isinstance(error, EOFError) else OSError
        raise kind(f"{name} is damaged or cut short: {error}") from error


def located(error: UnicodeDecodeError, where: str, advice: str) -> UnicodeDecodeError:
    bad = error.object[error.start : error.end]
    return UnicodeDecodeError(error.encoding, bad, 0, len(bad), f"{where}: {error.reason}; {advice}")


def _count_lines(text: str) -> int:
    # Several times as fast as str.count, which would hold up the threads that wait for this text.
    return int(np.count_nonzero(np.frombuffer(text.encode(errors="ignore"), np.uint8) == 10))


def read_text(source: Any, encoding: str = "utf-8", block_size: int = BLOCK_SIZE) -> Iterator[str]:
    """The text of a file in blocks, without a byte order mark. A decoding error names the line."""
    name, line, at_start = name_of(source), 1, True
    decoder = codecs.getincrementaldecoder(encoding)()
    with reading(source) as file:
        while True:
            data = read_bytes(file, name, block_size)
            try:
                text = data if isinstance(data, str) else decoder.decode(data, final=not data)
            except UnicodeDecodeError as error:
                line += error.object[: error.start].decode(encoding, "ignore").count("\n")
                raise located(error, f"{name}, line {line}", "pass the file's encoding as encoding=") from None
            if "\0" in text:
                line += text.count("\n", 0, text.index("\0"))
                raise ValueError(
                    f"{name}, line {line}: a NUL character, so this is not {encoding} text; "
                    "if it is UTF-16, pass encoding='utf-16'"
                )
            line += _count_lines(text)
            if text:
                # Files joined with `cat` have a mark at the start of a later line too.
                yield (text.removeprefix("\ufeff") if at_start else text).replace("\n\ufeff", "\n")
                at_start = text.endswith("\n")
            if not data:
                return


def read_lines(source: Any, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of a file without their ends, which may be LF, CRLF or CR."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    unfinished: list[str] = []
    for block in read_text(source, encoding):
        *lines, rest = newlines.decode(block).split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished.clear()
            yield from lines
        unfinished.append(rest)
    if last := "".join(unfinished) + newlines.decode("", final=True):
        yield last.removesuffix("\n")


@contextmanager
def draft_of(target: Path) -> Iterator[str]:
    """The path of a new file that takes the place of `target` once it is complete."""
    check_writable(target)
    path = os.path.realpath(os.path.expanduser(target))
    draft = os.path.join(os.path.dirname(path), f".{os.path.basename(path)[:50]}.{os.urandom(4).hex()}.tmp")
    try:
        open(draft, "xb").close()
        mode = stat.S_IMODE(os.stat(path if os.path.exists(path) else draft).st_mode)
        os.chmod(draft, 0o600)
        yield draft
        with open(draft, "r+b") as written:
            os.fsync(written.fileno())
        os.chmod(draft, mode)
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.remove(draft)


@contextmanager
def replacing(target: Any, append: bool = False) -> Iterator[IO[bytes]]:
    """`target` opened for writing. A file that is there stays untouched until the new one is complete."""
    mode = "ab" if append else "wb"
    if not is_path(target):
        yield target
    elif is_remote(target) or _is_stream(target):
        with _open(target, mode, compression_of(target)) as file:
            yield file
    else:
        with draft_of(target) as draft:
            if append and os.path.exists(os.path.expanduser(target)):
                shutil.copyfile(os.path.expanduser(target), draft)
            with _open(draft, mode, compression_of(target)) as file:
                yield file


def is_plain_file(source: Any) -> bool:
    """Whether `source` names a local, uncompressed file, or a place for one."""
    return is_path(source) and not is_remote(source) and compression_of(source) == "disable" and not _is_stream(source)


def _is_stream(path: Path) -> bool:
    """Whether `path` is a pipe or a device, which can be written but not replaced."""
    if os.fspath(path) in ("/dev/stdout", "/dev/stderr"):
        return True
    return os.path.exists(path) and not (os.path.isdir(path) or stat.S_ISREG(os.stat(path).st_mode))


def check_writable(target: Path) -> None:
    """Raise now what writing `target` would raise later."""
    if is_remote(target) or _is_stream(target):
        return
    path = os.path.realpath(os.path.expanduser(target))
    folder = os.path.dirname(path)
    if os.path.isdir(path):
        raise IsADirectoryError(f"cannot write {target}: it is a folder")
    if not os.path.isdir(folder):
        raise FileNotFoundError(f"cannot write {target}: there is no folder {folder}")
    if not os.access(folder, os.W_OK) or (os.path.exists(path) and not os.access(path, os.W_OK)):
        raise PermissionError(f"cannot write {target}: permission denied")


def _raise(error: OSError) -> None:
    raise error


def files_under(path: Path) -> list[str]:
    """The files in a folder and its subfolders, in order, but for hidden ones; or the file itself."""
    if not os.path.isdir(path):
        return [os.fspath(path)]
    found, seen = [], set()
    for folder, subfolders, names in os.walk(path, onerror=_raise, followlinks=True):
        if os.path.realpath(folder) in seen:
            subfolders.clear()
            continue
        seen.add(os.path.realpath(folder))
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        found += [os.path.join(folder, name) for name in names if not name.startswith(".")]
    return sorted(found)
