"""Tells file formats apart by their first bytes, so that an error can name the format and the call that reads it."""

import codecs
import re
import struct
from dataclasses import dataclass

from .limits import MAX_VECTOR_SIZE

START_SIZE = 1 << 16  # bytes that `identify` wants

FIELD = re.compile(rb"[^ \t\r\n]+")
NUMBER = re.compile(rb"[+-]?((\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?|nan|inf|infinity)", re.IGNORECASE)
HEADER = re.compile(rb"[ \t]*(\d{1,30})[ \t]+(\d{1,30})[ \t\r]*")
CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a]")
FASTTEXT_MAGIC = struct.pack("<i", 793712314)


@dataclass(frozen=True)
class Format:
    """A kind of file, with what to do with it in Python and on the command line."""

    name: str
    description: str
    advice: str
    command_advice: str = ""
    is_text: bool = False


class WrongFormatError(ValueError):
    """A file was given to the reader of another format."""

    def __init__(self, file_name: str, found: Format) -> None:
        super().__init__(file_name, found)
        self.file_name, self.found = file_name, found

    def __str__(self) -> str:
        return f"{self.file_name} is {self.found.description}; {self.found.advice}"


_VECTOR_COMMANDS = "give it as VECTORS to `w2v similar`, `w2v convert` and the like"
_WORD2VEC_TEXT = Format(
    "word2vec", "in the word2vec text format", "use KeyedVectors.load_word2vec_format(path)", _VECTOR_COMMANDS, True
)
_GLOVE = Format(
    "word2vec",
    "in the word2vec text format with no header, as GloVe's files are",
    "use KeyedVectors.load_word2vec_format(path, no_header=True)",
    _VECTOR_COMMANDS,
    True,
)
_WORD2VEC_BINARY = Format(
    "word2vec binary",
    "in the word2vec binary format",
    "use KeyedVectors.load_word2vec_format(path, binary=True)",
    _VECTOR_COMMANDS,
)
_FASTTEXT = Format(
    "fasttext",
    "a fastText .bin file",
    "use load_facebook_model or load_facebook_vectors from w2v_c.models.fasttext",
    _VECTOR_COMMANDS,
)
CHECKPOINT = Format(
    "checkpoint",
    "a checkpoint of a training run",
    "to resume the run, repeat its call with checkpoint=path",
    "to resume the run, repeat its `w2v train` with --checkpoint",
)


def _compressed(tool: str, suffix: str) -> Format:
    return Format("compressed", f"compressed with {tool}", f"pass it by a path that ends in {suffix}, or unpack it")


_SIGNATURES = {
    rb"\x1f\x8b\x08": _compressed("gzip", ".gz"),
    rb"BZh[1-9]1AY&SY": _compressed("bzip2", ".bz2"),
    rb"\xfd7zXZ\x00": _compressed("xz", ".xz"),
    rb"\x28\xb5\x2f\xfd": _compressed("Zstandard", ".zst"),
    rb"PK\x03\x04": _compressed("zip", ".zip"),
    rb"(?s).{257}ustar(\x0000|  \x00)": Format("tar", "a tar archive", "unpack it first"),
    rb"\x93NUMPY": Format(
        "numpy", "a NumPy array", "use numpy.load or, if gensim saved it beside a model, load the model's own file"
    ),
    rb"PAR1\x15": Format("parquet", "a Parquet table", "read it with pandas or pyarrow"),
    rb"(?i)\s*%%matrixmarket": Format("matrix market", "a Matrix Market file", "use corpora.MmCorpus", is_text=True),
    rb"\d+\r?\n(\d+\t[^\t\n]*[^\d\t\n.][^\t\n]*\t\d+\r?(\n|\Z))": Format(
        "dictionary", "a dictionary saved as text", "use corpora.Dictionary.load_from_text", is_text=True
    ),
    rb"(?i)\s*<(!doctype )?html": Format("html", "a web page", "download the file itself", is_text=True),
    rb"version https://git-lfs": Format("lfs", "a Git LFS pointer", "fetch the file with `git lfs pull`", is_text=True),
}


def identify(start: bytes) -> Format | None:
    """Return the format of a file that starts with these bytes, or None for plain text and unknown formats."""
    if start[4:10] == b'\0\0\0\0{"':
        return _safetensors(start)
    if re.match(rb"\x80[\x02-\x05]", start):
        return _pickle(start)
    if start.startswith(FASTTEXT_MAGIC) or _has_fasttext_settings(start):
        return _FASTTEXT
    start = start.removeprefix(codecs.BOM_UTF8)
    known = (found for signature, found in _SIGNATURES.items() if re.match(signature, start))
    return next(known, None) or _vectors(start)


def _saved_model(name: str, saver: str, class_name: re.Match[bytes] | None) -> Format:
    if class_name is None:
        advice = "use the load method of its class, such as Word2Vec.load or KeyedVectors.load"
        return Format(name, f"a model saved by {saver}", advice, f"{_VECTOR_COMMANDS}, or as INDEX to `w2v search`")
    kind = class_name[1].decode()
    commands = {"DocumentIndex": "give it as INDEX to `w2v search`"}
    commands |= dict.fromkeys(re.findall(".*(?:Vec|Vectors|FastText|Glove|Svd)$", kind), _VECTOR_COMMANDS)
    return Format(name, f"a {kind} saved by {saver}", f"use {kind}.load", commands.get(kind, ""))


def _safetensors(start: bytes) -> Format:
    has_whole_header = len(start) >= min(8 + int.from_bytes(start[:8], "little"), START_SIZE)
    if has_whole_header and b'"state_crc32"' not in start and b'"format":"w2v_c"' not in start:
        return Format("safetensors", "a safetensors file that w2v_c did not write", "use the safetensors package")
    if b'"holds":"checkpoint"' in start:
        return CHECKPOINT
    return _saved_model("native", "w2v_c", re.search(rb'"holds":"(\w+)"', start))


def _pickle(start: bytes) -> Format:
    if re.search(rb"gensim\.", start[:40]):
        return _saved_model("pickle", "gensim", re.search(rb"gensim\.[a-z0-9_.]+[^A-Z]{1,4}([A-Z]\w+)", start[:120]))
    return Format("pickle", "a pickle", "if you trust it, use pickle.load")


def _has_fasttext_settings(start: bytes) -> bool:
    """Files from before 2017 have no signature, and start with the settings."""
    if len(start) < 48:
        return False
    size, *_, loss, model, bucket = struct.unpack_from("<9i", start)
    return 1 <= size <= MAX_VECTOR_SIZE and 1 <= loss <= 3 and 1 <= model <= 3 and bucket >= 0


def trailing_numbers(fields: list[bytes]) -> int:
    """Count the numbers that end a row. The first field always belongs to the key."""
    return next((n for n, field in enumerate(reversed(fields[1:])) if not NUMBER.fullmatch(field)), len(fields) - 1)


def has_empty_key(row: bytes, size: int) -> bool:
    """Return whether a text row is a blank and then exactly `size` numbers."""
    fields = FIELD.findall(row)
    return row.startswith((b" ", b"\t")) and len(fields) == size and all(map(NUMBER.fullmatch, fields))


def starts_with_text_row(data: bytes, size: int) -> bool:
    """Return whether `data` starts with a key and `size` numbers, written as text."""
    row = data.lstrip(b"\r\n").partition(b"\n")[0]
    is_row = trailing_numbers(FIELD.findall(row) or [b""]) >= size or has_empty_key(row, size)
    return is_row and not CONTROL.search(data[:4096].partition(b" ")[2])


def _vectors(start: bytes) -> Format | None:
    first_line, _, rest = start.lstrip(b"\r\n").partition(b"\n")
    if header := HEADER.fullmatch(first_line):
        size = int(header[2])
        if starts_with_text_row(rest, size):
            return _WORD2VEC_TEXT
        if CONTROL.search(rest[:4096]) or not rest.partition(b" ")[2][: 4 * size].isascii():
            return _WORD2VEC_BINARY
        return None
    # Rated pairs have one number in a row, and a corpus of ids has no fractions.
    size = trailing_numbers(FIELD.findall(first_line) or [b""])
    return _GLOVE if size > 1 and b"." in first_line and starts_with_text_row(rest or first_line, size) else None
