"""Files on the Hugging Face Hub, named by `hf://` paths."""

import os

from .checks import import_extra


def is_hub_path(path: str | os.PathLike[str]) -> bool:
    """Return whether `path` names a file on the Hugging Face Hub."""
    return os.fspath(path).startswith("hf://")


def hub_file(path: str | os.PathLike[str], mode: str = "rb") -> str:
    """Return the local copy of a file on the Hub, which is downloaded if it is not in the Hub's cache."""
    if "r" not in mode:
        raise OSError(f"cannot write {path}: hf:// paths are read-only; save to a local file, and upload that")
    hub = import_extra("huggingface_hub", "hub")
    uri = hub.parse_hf_uri(os.fspath(path))
    if not uri.path_in_repo or uri.type == "bucket":
        raise ValueError(f"{path} does not name a file in a repository, as hf://owner/repository/vectors.bin does")
    return hub.hf_hub_download(uri.id, uri.path_in_repo, repo_type=uri.type, revision=uri.revision)
