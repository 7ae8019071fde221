"""Rearranges the attributes that gensim 3 saved as gensim 4 has them."""

from typing import Any

import numpy as np

from .registry import State

# gensim 4 renamed or dropped these. The names on the left are from before 3.3.
_RENAMED = {"syn0": "vectors", "syn0_lockf": "vectors_lockf", "iter": "epochs", "index2entity": "index2word"}
_NOT_NEEDED = ("model_trimmed_post_training", "syn0norm", "vectors_norm", "vectors_docs_norm", "vectors_vocab_norm",
               "vectors_ngrams_norm", "syn0_vocab_norm", "syn0_ngrams_norm", "mapfile_path")  # fmt: skip
_MAX_SAMPLE_INT = 2**32 - 1


class TooOldError(ValueError):
    """The file's layout is older than those that can be converted."""


def upgrade(kind: str, state: State, parts: dict[str, State]) -> None:
    """Convert the state of a `kind` of object in place, if it is old. `parts` are the states of the objects in it."""
    if kind.endswith("Phrases"):
        if "connector_words" not in state:
            _upgrade_phrases(state)
    elif kind.endswith("KeyedVectors"):
        if "index_to_key" not in state:
            _upgrade_vectors(kind, state)
    elif kind in ("Word2Vec", "FastText", "Doc2Vec"):
        if "wv" not in state:
            raise TooOldError("it is from before gensim 1.0")
        if "vocabulary" in state or "iter" in state:
            _upgrade_model(state, parts)


def _rename(state: State) -> None:
    state.update({new: state.pop(old) for old, new in _RENAMED.items() if old in state})
    for name in _NOT_NEEDED:
        state.pop(name, None)


def _upgrade_model(state: State, parts: dict[str, State]) -> None:
    for name in ("vocabulary", "trainables"):
        state.pop(name, None)
        state.update({key: value for key, value in parts.get(name, {}).items() if state.get(key) is None})
    _rename(state)
    for name in ("bucket", "vectors_vocab_lockf", "vectors_ngrams_lockf"):  # these locks had the wrong shape
        state.pop(name, None)
    parts["wv"]["vectors_lockf"] = _locks(state.pop("vectors_lockf", None))
    if "docvecs" in state:
        state["dv"] = state.pop("docvecs")
        parts["docvecs"]["vectors_lockf"] = _locks(state.pop("vectors_docs_lockf", None))
    for name, default in {"ns_exponent": 0.75, "shrink_windows": True, "corpus_total_words": None}.items():
        state.setdefault(name, default)


def _locks(locks: np.ndarray | None) -> np.ndarray:
    return np.ones(1, np.float32) if locks is None or (locks == 1).all() else locks


def _upgrade_vectors(kind: str, state: State) -> None:
    _rename(state)
    entries, keys = state.pop("vocab", {}), state.pop("index2word", [])
    if "doctags" in state:
        state.update(_document_vectors(state))
    else:
        state["index_to_key"], state["expandos"] = keys, _attributes([vars(entries[key]) for key in keys])
    if not isinstance(state.get("vectors"), np.ndarray):  # never trained
        state["vectors"] = np.zeros((len(state["index_to_key"]), state["vector_size"]), np.float32)
    state.update(vector_size=state["vectors"].shape[1], norms=None, next_index=len(state["index_to_key"]))
    if kind == "FastTextKeyedVectors":
        if not state.get("compatible_hash"):
            raise TooOldError(
                "its n-grams were hashed in the way of gensim 3.6 and older, which differs from fastText's"
            )
        for name in ("vectors_vocab", "vectors_ngrams"):
            state[name] = state["vectors"][:0].copy() if state.get(name) is None else state[name]
            state[f"{name}_lockf"] = _locks(None)


def _attributes(entries: list[State]) -> dict[str, np.ndarray]:
    """Turn an object for each word into an array for each attribute."""
    columns: dict[str, np.ndarray] = {}
    for name in sorted(set().union(*entries) - {"index"}):
        if name in ("code", "point"):
            empty = np.zeros(0, np.uint8 if name == "code" else np.uint32)
            paths = (np.asarray(entry.get(name, empty), empty.dtype) for entry in entries)
            columns[name] = np.fromiter(paths, object, len(entries))
        else:
            columns[name] = np.array([entry.get(name) or 0 for entry in entries])
    if "sample_int" in columns:
        columns["sample_int"] = np.minimum(columns["sample_int"], _MAX_SAMPLE_INT).astype(np.uint32)
    return columns


def _document_vectors(state: State) -> State:
    """Integer tags take the first rows, and other tags follow. Only those are in `key_to_index`."""
    tags, records, integers = state.pop("offset2doctag"), state.pop("doctags"), state.pop("max_rawint") + 1
    vectors = state.pop("vectors_docs")
    if integers + len(tags) != state.pop("count") or 0 < len(vectors) != integers + len(tags):
        raise ValueError("its tags do not fit its document vectors")
    counts = {
        name: np.array([0] * integers + [records[tag].fields[place] for tag in tags], np.int64)
        for place, name in enumerate(("word_count", "doc_count"), 1)
    }
    return {
        "index_to_key": [*range(integers), *tags],
        "key_to_index": {tag: row for row, tag in enumerate(tags, integers)},
        "vectors": vectors,
        "expandos": counts if tags else {},
    }


def _upgrade_phrases(state: State) -> None:
    def decode(token: Any) -> str:
        # The byte strings of Python 2 were unpickled as Latin-1.
        return (token if isinstance(token, bytes) else token.encode("latin-1")).decode(errors="surrogateescape")

    state["delimiter"] = delimiter = decode(state["delimiter"])
    state["connector_words"] = frozenset(map(decode, state.pop("common_terms", ())))
    state.setdefault("corpus_word_count", 0)
    if "vocab" in state:
        state["vocab"] = {decode(token): count for token, count in state["vocab"].items()}
    if "phrasegrams" in state:
        scores: State = {}
        for tokens, entry in state["phrasegrams"].items():
            phrase, score = delimiter.join(map(decode, tokens)), entry[1] if isinstance(entry, tuple) else entry
            scores[phrase] = max(scores[phrase], score) if phrase in scores else score
        state["phrasegrams"] = scores
