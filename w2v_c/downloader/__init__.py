"""Pretrained word vectors and text corpora, from the gensim-data catalogue or the Hugging Face Hub.

Downloads are kept in `BASE_DIR`: `~/gensim-data`, or the folder that the environment variable `GENSIM_DATA_DIR`
names. Each data set has its own licence, which `info` gives. No downloaded code is ever run.
"""

import json
import logging
import os
from contextlib import suppress
from difflib import get_close_matches
from http.client import HTTPException
from typing import Any

from .._support.files import replacing
from .._support.hub import hub_file, is_hub_path
from ._transfer import Entry, download, read_url
lazy from ._readers import open_corpus, open_model

__all__ = ["BASE_DIR", "base_dir", "info", "load"]

logger = logging.getLogger(__name__)

BASE_DIR = base_dir = os.path.expanduser(os.environ.get("GENSIM_DATA_DIR") or "~/gensim-data")
DATA_LIST_URL = "https://raw.githubusercontent.com/RaRe-Technologies/gensim-data/master/list.json"
DOWNLOAD_BASE_URL = "https://github.com/RaRe-Technologies/gensim-data/releases/download"

_KINDS = ("corpora", "models")

type _Catalogue = dict[str, dict[str, Entry]]


def _parse_catalogue(data: bytes) -> _Catalogue:
    catalogue = json.loads(data)
    if not (isinstance(catalogue, dict) and all(isinstance(catalogue.get(kind), dict) for kind in _KINDS)):
        raise ValueError("it does not list corpora and models")
    return catalogue


def _catalogue_path() -> str:
    return os.path.join(BASE_DIR, "information.json")


def _kept_catalogue() -> _Catalogue | None:
    with suppress(OSError, ValueError), open(_catalogue_path(), "rb") as file:
        return _parse_catalogue(file.read())
    return None


def _current_catalogue() -> _Catalogue:
    try:
        data = read_url(DATA_LIST_URL)
        catalogue = _parse_catalogue(data)
    except (OSError, HTTPException, ValueError) as error:
        problem = f"cannot read the catalogue at {DATA_LIST_URL} ({error})"
        if (kept := _kept_catalogue()) is None:
            raise ValueError(f"{problem}, and {BASE_DIR} has no copy; connect to the internet and try again") from error
        logger.warning("%s; using the copy in %s", problem, BASE_DIR)
        return kept
    with suppress(OSError):  # a shared cache may be read-only
        os.makedirs(BASE_DIR, exist_ok=True)
        with replacing(_catalogue_path()) as file:
            file.write(data)
    return catalogue


def _find(catalogue: _Catalogue, name: str) -> tuple[str, Entry]:
    for kind in _KINDS:
        if name in catalogue[kind]:
            return kind, catalogue[kind][name]
    near = get_close_matches(name.lower(), [each for kind in _KINDS for each in catalogue[kind]])
    advice = f"did you mean {' or '.join(near)}?" if near else "info(name_only=True) lists the names"
    raise ValueError(f"the catalogue has no corpus or model named {name!r}; {advice}")


def _path_of(name: str, entry: Entry) -> str:
    for part in (name, entry["file_name"]):
        if part in ("", ".", "..") or set(part) & set("/\\:"):
            raise ValueError(f"the catalogue's entry {name!r} has {part!r} where a plain file name belongs")
    return os.path.join(BASE_DIR, name, entry["file_name"])


def _find_downloaded(name: str) -> tuple[str, Entry] | None:
    if catalogue := _kept_catalogue():
        with suppress(ValueError):
            kind, entry = _find(catalogue, name)
            return (kind, entry) if os.path.exists(_path_of(name, entry)) else None
    return None


def info(name: str | None = None, show_only_latest: bool = True, name_only: bool = False) -> dict[str, Any]:
    """Describe one corpus or model of the catalogue, or all of them. Offline, the last copy is used.

    Parameters
    ----------
    name : str, optional
        The one to describe, such as "text8".
    show_only_latest : bool, default True
        Without `name`, leave out entries that a newer version has replaced.
    name_only : bool, default False
        Without `name`, list only the names.

    Returns
    -------
    dict
        The entry of `name`, with its size, licence and description. Without `name`, the entries or their
        names under the keys "corpora" and "models".

    Raises
    ------
    ValueError
        If there is no such name, or no catalogue can be had.
    """
    catalogue = _current_catalogue()
    if name is not None:
        return _find(catalogue, name)[1]
    shown = {
        kind: {
            key: entry for key, entry in catalogue[kind].items() if entry.get("latest", True) or not show_only_latest
        }
        for kind in _KINDS
    }
    return {kind: list(entries) for kind, entries in shown.items()} if name_only else shown


def load(name: str, return_path: bool = False) -> Any:
    """Load a corpus or a model, after downloading it if need be.

    A download takes its place in `BASE_DIR` only once it is whole and has the catalogue's checksum. After
    that, loading it needs no network.

    Parameters
    ----------
    name : str
        A name in the catalogue, such as "glove-wiki-gigaword-100"; or a file of vectors or a saved model on
        the Hugging Face Hub, as `hf://owner/repository/file`, which needs the `hub` extra.
    return_path : bool, default False
        Only download it.

    Returns
    -------
    KeyedVectors or iterable or str
        The vectors; or a corpus that can be read many times, of lists of tokens or of dicts, as its
        entry's "record_format" says; or with `return_path`, the path of the file.

    Raises
    ------
    ValueError
        If there is no such name, or no catalogue can be had.
    OSError
        If the download fails, or has another checksum.
    """
    if is_hub_path(name):
        path = hub_file(name)
        return path if return_path else open_model(path)
    kind, entry = _find_downloaded(name) or _find(_current_catalogue(), name)
    path = _path_of(name, entry)
    if not os.path.exists(path):
        download(f"{DOWNLOAD_BASE_URL}/{name}", entry, path)
    if return_path:
        return path
    return open_model(path) if kind == "models" else open_corpus(path, entry)
