"""Turns what a user passes as tokens into plain keys, or raises.

NumPy, pandas, Polars, Arrow and PyTorch are recognised by their methods, so none is imported.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any

_PLAIN_TYPES = frozenset([str, int])
_TO_LIST = ("tolist", "to_list", "to_pylist", "as_py")  # NumPy, pandas and PyTorch; Polars; Arrow arrays and scalars


def as_key(token: Any) -> Any:
    """Return one token as a plain `str` or `int`. Any other hashable value, such as a tuple, stays as it is."""
    if type(token) in _PLAIN_TYPES:
        return token
    key = token
    if hasattr(token, "as_py"):
        key = token.as_py()
    elif getattr(token, "ndim", None) == 0 and hasattr(token, "tolist"):
        key = token.tolist()
    if isinstance(key, str):
        return str.__str__(key)
    if isinstance(key, int) or (isinstance(key, float) and key.is_integer()):
        return int(key)  # as in a dict, 1.0 is the key 1
    if key.__hash__ is None or getattr(key, "ndim", 0) > 0:  # a tensor hashes by its address
        raise TypeError(f"a token must be a str, an int or another hashable value, not {token!r:.60}")
    # NaN and NaT differ from themselves, and comparing pandas' NA gives NA.
    if key is None or (differs := key != key) is key or differs:
        raise ValueError(f"{token!r} is a missing value, not a token")
    return key


def as_tokens(tokens: Any, name: str = "tokens") -> list[Any]:
    """Return one sentence or document as a list. `name` is what an error calls it.

    A plain list is returned unread, for callers that pass its items through `TokenTable` or `as_key`.
    """
    if type(tokens) is list:
        return tokens
    items = unboxed(tokens)
    if isinstance(items, str | bytes | bytearray):
        raise TypeError(f"{name} is a {type(items).__name__}; pass a list of tokens, such as text.split()")
    if not is_iterable(items):
        raise TypeError(f"{name} is {tokens!r:.60}, not a list of tokens")
    return items if type(items) is list else list(items)


def as_keys(tokens: Any, name: str = "tokens") -> list[Any]:
    """Return `as_tokens(tokens, name)` with `as_key` applied to each token. A list of plain keys is not copied."""
    items = as_tokens(tokens, name)
    return items if _PLAIN_TYPES.issuperset(map(type, items)) else list(map(as_key, items))


def unboxed(value: Any) -> Any:
    """Return an array, a column, a tensor or a scalar of one as Python objects, and anything else as it is."""
    for method in () if type(value) is tuple else _TO_LIST:
        if hasattr(value, method):
            return getattr(value, method)()
    return value


def is_iterable(value: Any) -> bool:
    """Return whether a `for` loop takes `value`, without opening it."""
    return isinstance(value, Iterable) or hasattr(value, "__getitem__")


def is_column(value: Any) -> bool:
    """Return whether `value` is an array, a column or a tensor, which reading leaves as it is."""
    return hasattr(value, "__len__") and (hasattr(value, "dtype") or any(hasattr(value, name) for name in _TO_LIST))


def first_item(value: Any) -> tuple[list[Any] | None, Any]:
    """Return a list of at most the first item of `value`, and what to read in place of `value`.

    This tells one document from a corpus. The list is None for an iterable that is neither a container nor
    an iterator: opening that might drain a queue or move a file, so it stays unopened, and is a corpus.
    """
    if isinstance(value, Iterator):
        head = list(islice(value, 1))
        return head, chain(head, value)
    if isinstance(value, Collection) or is_column(value):
        return list(islice(value, 1)), value
    return None, value
