"""Fetches the parts of a data set, checks them, and puts the whole in place."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from http.client import HTTPException
from typing import Any
lazy from urllib.request import urlopen

lazy from tqdm.auto import tqdm

from .._support.files import replacing

type Entry = dict[str, Any]

_TIMEOUT = 60  # seconds of silence
_BLOCK = 1 << 18


def read_url(url: str) -> bytes:
    """Return a small file."""
    with urlopen(url, timeout=_TIMEOUT) as response:
        return response.read()


def _checked_blocks(url: str, checksum: str) -> Iterator[bytes]:
    digest = hashlib.md5(usedforsecurity=False)  # the catalogue has no other
    try:
        with urlopen(url, timeout=_TIMEOUT) as response:
            while block := response.read(_BLOCK):
                digest.update(block)
                yield block
    except (OSError, HTTPException) as error:
        raise OSError(f"cannot download {url}: {error}") from error
    if digest.hexdigest() != checksum:
        raise OSError(f"{url} arrived cut short or changed: it does not have the catalogue's checksum; try again")


def download(release: str, entry: Entry, path: str) -> None:
    """Download the file that `entry` describes, from the address `release`, to `path`."""
    folder, name = os.path.split(path)
    parts = [(f"{name}_{number:02}", f"checksum-{number}") for number in range(entry["parts"])]
    os.makedirs(os.path.dirname(folder), exist_ok=True)
    # gensim shares this cache, and takes any folder in it for a finished download.
    with tempfile.TemporaryDirectory(prefix=".download-", dir=os.path.dirname(folder)) as scratch:
        draft = os.path.join(scratch, "data")
        bar = tqdm(desc=name, total=entry.get("file_size"), unit="B", unit_scale=True, delay=1)
        with bar, replacing(draft) as file:
            for part, checksum in parts if len(parts) > 1 else [(name, "checksum")]:
                for block in _checked_blocks(f"{release}/{part}", entry[checksum]):
                    bar.update(file.write(block))
        reader = b""
        with suppress(OSError, HTTPException):
            reader = read_url(f"{release}/__init__.py")  # never run here, but gensim needs it beside the data
        os.makedirs(folder, exist_ok=True)
        os.replace(draft, path)
        if reader:
            with replacing(os.path.join(folder, "__init__.py")) as file:
                file.write(reader)
