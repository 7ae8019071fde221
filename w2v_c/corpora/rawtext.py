"""Lower-cases raw text and strips its punctuation, a block at a time."""

import unicodedata

import numpy as np

_ASCII = bytes(c if c >= 128 or chr(c).isalnum() or chr(c) in "_\r\n" else 32 for c in range(256))


def lower(text: bytes) -> bytes:
    return text.lower() if text.isascii() else text.decode().lower().encode()


def without_punctuation(text: bytes) -> bytes:
    """UTF-8 with a space for each character that is not a letter, a digit, a mark, `_` or a line end."""
    text = text.translate(_ASCII)
    if text.isascii():
        return text
    codes = np.frombuffer(text.decode().encode("utf-32-le"), "<u4").copy()
    present = np.unique(codes[codes >= 128]).tolist()
    codes[np.isin(codes, [code for code in present if unicodedata.category(chr(code))[0] not in "LNM"])] = 32
    return codes.tobytes().decode("utf-32-le").encode()
