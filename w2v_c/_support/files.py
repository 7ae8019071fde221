"""Opening files to read, decoding their text, and replacing them all at once."""

import codecs
import errno
import io
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePath
from typing import IO, Any

import numpy as np

from .locations import Path, compression_of, is_path, is_remote, is_stream, local_path, name_of, open_path, packed
from .signatures import START_SIZE, WrongFormatError, identify
from .streams import Replay, TextWriter, as_binary, is_text_file

BLOCK_SIZE = 1 << 20
_DECOMPRESSION_ERRORS = ("error", "LZMAError", "ZstdError", "BadZipFile")  # by name, as their modules are optional


def is_plain_file(source: Any) -> bool:
    """Return whether `source` names a local, uncompressed file, or a place for one."""
    return is_path(source) and not (is_remote(source) or compression_of(source) or is_stream(source))


# Reading


@contextmanager
def reading(source: Any, binary: bool = False) -> Iterator[IO[bytes]]:
    """Open a path, which may be compressed or remote, or pass on an open file.

    A file in text mode gives `str`, unless the format is `binary`.
    """
    if is_path(source):
        with open_path(source) as file:
            yield file
    elif not hasattr(source, "read"):
        raise TypeError(f"expected a path or an open file, not {source!r:.60}")
    else:
        yield as_binary(source) if binary else source


def read_bytes(file: IO[bytes], name: str, size: int = BLOCK_SIZE) -> bytes:
    """Read up to `size` bytes. A decompressor's error names the file."""
    try:
        return file.read(size)
    except Exception as error:
        is_damage = isinstance(error, EOFError | OSError) or type(error).__name__ in _DECOMPRESSION_ERRORS
        if not is_damage or getattr(error, "errno", None) or isinstance(error, io.UnsupportedOperation):
            raise
        kind = EOFError if isinstance(error, EOFError) else OSError
        raise kind(f"{name} is damaged or cut short: {error}") from error


def _can_reopen(source: Any) -> bool:
    return is_path(source) and not is_remote(source) and not is_stream(source)


@contextmanager
def peeking(source: Any) -> Iterator[tuple[bytes, Any]]:
    """Give the first bytes of a file, and a source that still starts with them, even if the file is a pipe."""
    with reading(source, binary=True) as file:
        start = read_bytes(file, name_of(source), START_SIZE)
        yield start, source if _can_reopen(source) else io.BufferedReader(Replay(start, file, name_of(source)))


@contextmanager
def naming_other_formats(source: Any, *own_formats: str) -> Iterator[None]:
    """Explain a failure to parse `source`, if it is in a known format other than `own_formats`."""
    position = None
    with suppress(OSError, AttributeError):
        position = source.tell() if source.seekable() else None
    try:
        yield
    except WrongFormatError:
        raise
    except (ValueError, EOFError) as error:
        start: Any = b""
        if position is not None or (is_path(source) and not is_stream(source)):
            with suppress(OSError, ValueError, EOFError), reading(source) as file:
                if position is not None:
                    file.seek(position)
                start = read_bytes(file, name_of(source), START_SIZE)
        found = identify(start.encode(errors="replace") if isinstance(start, str) else start)
        if found is None or found.name in own_formats:
            raise
        raise WrongFormatError(name_of(source), found) from error


def located(error: UnicodeDecodeError, where: str, advice: str) -> UnicodeDecodeError:
    """Return `error` with its place in the file, and what to do about it."""
    bad = error.object[error.start : error.end]
    return UnicodeDecodeError(error.encoding, bad, 0, len(bad), f"{where}: {error.reason}; {advice}")


def _count_lines(text: str) -> int:
    # Several times as fast as str.count, which would hold up the threads that wait for this text.
    return int(np.count_nonzero(np.frombuffer(text.encode(errors="ignore"), np.uint8) == ord("\n")))


def read_text(
    source: Any, encoding: str = "utf-8", block_size: int = BLOCK_SIZE, errors: str = "strict"
) -> Iterator[str]:
    """Yield the text of a file in blocks, without a byte order mark. A decoding error names the line."""
    name, line, at_start, start = name_of(source), 1, True, b""
    decoder = codecs.getincrementaldecoder(encoding)(errors)

    def refuse_binary_formats() -> None:
        if (found := identify(start)) and not found.is_text:
            raise WrongFormatError(name, found)

    with reading(source) as file:
        while True:
            data = read_bytes(file, name, block_size)
            if not start and not isinstance(data, str):
                start = data[:START_SIZE]
                if errors != "strict":
                    refuse_binary_formats()
            try:
                text = data if isinstance(data, str) else decoder.decode(data, final=not data)
            except UnicodeDecodeError as error:
                refuse_binary_formats()
                line += error.object[: error.start].decode(encoding, "ignore").count("\n")
                raise located(error, f"{name}, line {line}", "pass the file's encoding as encoding=") from None
            if "\0" in text:
                refuse_binary_formats()
                # In UTF-16 every other byte is a NUL, and skipping those would cut the words into letters.
                if errors == "strict" or text.count("\0") > 1 + len(text) // 10:
                    line += text.count("\n", 0, text.index("\0"))
                    raise ValueError(
                        f"{name}, line {line}: a NUL character, so this is not {encoding} text; "
                        "if it is UTF-16, pass encoding='utf-16'"
                    )
                text = text.replace("\0", " ")
            line += _count_lines(text)
            if text:
                # Files joined with `cat` have a mark at the start of a later line too.
                yield (text.removeprefix("\ufeff") if at_start else text).replace("\n\ufeff", "\n")
                at_start = text.endswith("\n")
            if not data:
                return


def read_lines(source: Any, encoding: str = "utf-8", errors: str = "strict") -> Iterator[str]:
    """Yield the lines of a file without their ends, which may be LF, CRLF or CR."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    unfinished: list[str] = []
    for block in read_text(source, encoding, errors=errors):
        *lines, rest = newlines.decode(block).split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished.clear()
            yield from lines
        unfinished.append(rest)
    if last := "".join(unfinished) + newlines.decode("", final=True):
        yield last.removesuffix("\n")


def _raise(error: OSError) -> None:
    raise error


def files_under(path: Path) -> list[str]:
    """List the files in a folder and its subfolders, in order, but for hidden ones; or the file itself."""
    if not os.path.isdir(os.path.expanduser(path)):
        return [os.fspath(path)]
    found, seen = [], set()
    for folder, subfolders, names in os.walk(os.path.expanduser(path), onerror=_raise, followlinks=True):
        if os.path.realpath(folder) in seen:
            subfolders.clear()
            continue
        seen.add(os.path.realpath(folder))
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        found += [os.path.join(folder, name) for name in names if not name.startswith(".")]
    return sorted(found)


# Writing


@contextmanager
def draft_of(target: Path) -> Iterator[str]:
    """Give the path of a new file that takes the place of `target` once it is complete."""
    check_writable(target)
    path = os.path.realpath(local_path(target))
    draft = os.path.join(os.path.dirname(path), f".{os.path.basename(path)[:50]}.{os.urandom(4).hex()}.tmp")
    open(draft, "xb").close()
    try:
        access = os.stat(path if os.path.exists(path) else draft)
        with suppress(OSError):
            os.chmod(draft, 0o600)
        yield draft
        _sync(draft)
        _copy_access(access, path, draft)
    except BaseException:
        with suppress(OSError):
            os.remove(draft)
        raise
    try:
        os.replace(draft, path)
    except OSError as error:
        reason = error.strerror or error
        raise type(error)(f"cannot replace {target}: {reason}; the new file is complete, and is {draft}") from error


def _sync(path: str) -> None:
    with open(path, "r+b") as file:
        try:
            os.fsync(file.fileno())
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS):  # some mounts cannot sync
                raise


def _copy_access(access: os.stat_result, original: str, draft: str) -> None:
    """Keep the group, owner, mode and access list, as far as the system and the user's rights allow."""
    with suppress(OSError, AttributeError):
        os.chown(draft, -1, access.st_gid)
    with suppress(OSError):
        os.chmod(draft, stat.S_IMODE(access.st_mode))
    if hasattr(os, "setxattr"):
        with suppress(OSError):
            os.setxattr(draft, "system.posix_acl_access", os.getxattr(original, "system.posix_acl_access"))
    with suppress(OSError, AttributeError):
        os.chown(draft, access.st_uid, -1)


@contextmanager
def replacing(target: Any, append: bool = False, binary: bool = False) -> Iterator[IO[bytes]]:
    """Open `target` to write bytes. A file that is there stays untouched until the new one is complete.

    An open file is passed on. One in text mode takes UTF-8 as text, unless the format is `binary`.
    """
    mode = "ab" if append else "wb"
    if not is_path(target):
        if not hasattr(target, "write"):
            raise TypeError(f"expected a path or an open file, not {target!r:.60}")
        yield as_binary(target) if binary or not is_text_file(target) else TextWriter(target)  # type: ignore[misc]
    elif is_remote(local_path(target)) or is_stream(target):
        with open_path(target, mode) as file:
            yield file
    else:
        with draft_of(target) as draft:
            if append and os.path.exists(local_path(target)):
                shutil.copyfile(local_path(target), draft)
            with open(draft, mode) as raw, packed(raw, target, mode) as file:
                yield file


def check_writable(target: Path) -> None:
    """Raise now what writing `target` would raise later."""
    if is_remote(local_path(target)) or is_stream(target):
        return
    path = os.path.realpath(local_path(target, archive=False))
    folder = os.path.dirname(path)
    if os.path.isdir(path) or os.fspath(target).endswith(("/", os.sep)):
        raise IsADirectoryError(f"cannot write {target}: it is a folder")
    if not os.path.isdir(folder):
        raise FileNotFoundError(f"cannot write {target}: there is no folder {folder}")
    if not os.access(folder, os.W_OK) or (os.path.exists(path) and not os.access(path, os.W_OK)):
        raise PermissionError(f"cannot write {target}: permission denied")


def _identity(file: Any) -> Any:
    """Return what every name of one file or folder shares. None for pipes, devices and streams in memory."""
    try:
        status = os.stat(local_path(file)) if is_path(file) else os.fstat(file.fileno())
    except OSError, ValueError, AttributeError:
        return os.path.normcase(os.path.realpath(local_path(file))) if is_path(file) else None
    if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
        return None
    if status.st_ino or not is_path(file):
        return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(local_path(file)))  # some network drives do not number their files


def check_outputs(outputs: Iterable[Any], inputs: Iterable[Any]) -> None:
    """Raise unless each output can be written, and is neither an input, nor in an input folder, nor another output.

    Both may hold paths, open files and None. Links and redirected standard streams count as the file itself.
    """
    taken = {_identity(file) for file in inputs if file is not None} - {None}
    for output in filter(None, outputs):
        if (identity := _identity(output)) in taken:
            raise ValueError(f"{name_of(output)} is also an input or another output; choose another name")
        if is_path(output):
            check_writable(output)
            folders = () if is_remote(local_path(output)) else PurePath(os.path.realpath(local_path(output))).parents
            if not taken.isdisjoint(map(_identity, folders)):
                raise ValueError(f"{output} is in an input folder, where the next run would read it as text")
        taken |= {identity} - {None}
