"""What a path stands for: a local file, a pipe, a URL or a member of a zip archive, compressed or not."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import IO, Any
lazy import gzip
lazy import shutil
lazy import tempfile
lazy import zipfile

lazy import smart_open

from .hub import hub_file, is_hub_path

type Path = str | os.PathLike[str]

_CODECS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": "compression.zstd"}
_MEMBERS_LISTED = 20


def is_path(value: object) -> bool:
    """Return whether `value` is a path or a URL, as against an open file."""
    return isinstance(value, str | os.PathLike)


def is_remote(path: Path) -> bool:
    """Return whether `path` is a URL."""
    return "://" in os.fspath(path)


def is_stream(path: Path) -> bool:
    """Return whether `path` is a pipe or a device, which can be neither read twice nor replaced."""
    path = local_path(path)
    if path in ("/dev/stdin", "/dev/stdout", "/dev/stderr") or path.startswith("/dev/fd/"):
        return True
    return os.path.exists(path) and not (os.path.isdir(path) or stat.S_ISREG(os.stat(path).st_mode))


def name_of(source: Any) -> str:
    """Return what to call a path or an open file in a message."""
    return os.fspath(source) if is_path(source) else str(getattr(source, "name", "<stream>"))


def _split_member(path: str) -> tuple[str, str]:
    """Part `archive.zip/member` in two. Any other path has the member ""."""
    for suffix in re.finditer(r"(?i)\.zip[/\\]", path):
        archive = path[: suffix.end() - 1]
        if os.path.isfile(archive):
            return archive, path[suffix.end() :].replace("\\", "/")
    return path, ""


def local_path(path: Path, archive: bool = True) -> str:
    """Return the name on disk: without `file://`, with `~` expanded and, for a zip's member, of the `archive`."""
    path = os.path.expanduser(os.fspath(path).removeprefix("file://"))
    return _split_member(path)[0] if archive else path


def compression_of(path: Path) -> str:
    """Return the suffix that says how `path` is compressed, or "" for none."""
    path = local_path(path).lower()
    if path.startswith(("http://", "https://")):
        path = re.split("[?#]", path)[0]
    suffix = os.path.splitext(path)[1]
    return suffix if suffix in _CODECS or suffix == ".zip" else ""


@contextmanager
def open_path(path: Path, mode: str = "rb") -> Iterator[IO[bytes]]:
    """Open a path or a URL as a binary file, through the compression that its name tells."""
    location = local_path(hub_file(path, mode) if is_hub_path(path) else path)
    local_mode = "ab" if mode == "wb" and is_stream(location) else mode  # `>> file` must keep what is there
    with (
        _open_url(location, mode) if is_remote(location) else open(location, local_mode) as raw,
        packed(raw, path, mode) as file,
    ):
        yield file


def _open_url(url: str, mode: str) -> IO[bytes]:
    try:
        return smart_open.open(url, mode, compression="disable")
    except ImportError as error:
        extra = re.search(r"smart_open\[\w+\]", str(error))
        advice = f'run: pip install "{extra[0]}"' if extra else error
        raise ImportError(f"opening {url} needs a library that is not installed; {advice}") from error


@contextmanager
def packed(raw: IO[bytes], path: Path, mode: str) -> Iterator[IO[bytes]]:
    """Wrap `raw`, which holds the bytes of `path`, in the compression that this name tells."""
    suffix = compression_of(path)
    stem = os.path.basename(path)[: -len(suffix) or None]
    opened: Any
    if not suffix:
        yield raw
        return
    if suffix == ".zip":
        opened = _read_member(raw, path) if mode == "rb" else _write_member(raw, stem or "data", mode)
    elif suffix == ".gz":
        opened = gzip.GzipFile(stem, mode, fileobj=raw)  # the header holds the name, which must not be the draft's
    else:
        try:
            opened = import_module(_CODECS[suffix]).open(raw, mode)
        except ImportError as error:
            raise ImportError(f"{path} needs {_CODECS[suffix]}, which this Python was built without") from error
    with opened as file:
        yield file


@contextmanager
def _read_member(raw: IO[bytes], path: Path) -> Iterator[IO[bytes]]:
    archive_path, wanted = _split_member(local_path(path, archive=False))
    with ExitStack() as stack:
        if is_remote(archive_path) or not raw.seekable():  # a zip's table of members is at its end
            shutil.copyfileobj(raw, spool := stack.enter_context(tempfile.TemporaryFile()))
            raw = spool
            raw.seek(0)
        is_archive = raw.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
        raw.seek(0)
        if not is_archive and not wanted:  # format version 1 wrote plain files under such names
            yield raw
            return
        try:
            archive = stack.enter_context(zipfile.ZipFile(raw))
            member = _choose_member(archive.namelist(), wanted, archive_path)
            file = stack.enter_context(archive.open(member))
        except FileNotFoundError:
            raise
        except (zipfile.BadZipFile, OSError, UnicodeError, RuntimeError) as error:  # the last: a password is needed
            raise OSError(f"{archive_path} is damaged, cut short or cannot be unpacked: {error}") from error
        yield stack.enter_context(packed(file, os.path.basename(member), "rb"))


def _choose_member(names: list[str], wanted: str, archive: str) -> str:
    # Folders, hidden files and macOS's metadata do not count.
    members = [name for name in names if not re.search(r"/$|(^|/)(\.[^/]|__MACOSX)", name)]
    if wanted in names or (not wanted and len(members) == 1):
        return wanted or members[0]
    if not members:
        raise ValueError(f"{archive} holds no files")
    listed = ", ".join(members[:_MEMBERS_LISTED]) + (", ..." if len(members) > _MEMBERS_LISTED else "")
    if wanted:
        raise FileNotFoundError(f"{archive} has no member {wanted}; it holds {listed}")
    advice = "download it and name one" if is_remote(archive) else "name one"
    example = f"{os.path.basename(archive) if is_remote(archive) else archive}/{members[0]}"
    raise ValueError(f"{archive} holds {len(members)} files: {listed}; {advice}, as in {example}")


@contextmanager
def _write_member(raw: IO[bytes], name: str, mode: str) -> Iterator[Any]:
    if mode != "wb":
        raise ValueError("cannot append to a file in a zip archive; use .gz")
    with zipfile.ZipFile(raw, "w", zipfile.ZIP_DEFLATED) as archive, archive.open(name, "w", force_zip64=True) as file:
        yield file
