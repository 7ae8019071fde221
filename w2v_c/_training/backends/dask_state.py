"""Objects that tasks change in place, kept on the Dask worker that made them."""

import threading
import uuid
from collections.abc import Callable
from typing import Any

_parked: dict[str, tuple[Any, threading.Lock]] = {}  # the contents of each `Pinned` that this process has pickled


class WorkerLost(Exception):
    """A worker died or is retiring, and what it held is gone."""


class Pinned:
    """A task's result that never leaves its process.

    Dask pickles results to spill them to disk, and to copy them off a worker before that may retire. Only a name
    is pickled: in the same process it finds the value again, and in any other it gives an empty `Pinned`.
    """

    def __init__(self, name: str, contents: tuple[Any, threading.Lock] | None = None) -> None:
        self.name, self.contents = name, contents or _parked.pop(name, None)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.contents is not None:
            _parked[self.name] = self.contents
        return Pinned, (self.name,)


def pin(value: Any) -> Pinned:
    """Wrap `value`, for a task to return."""
    return Pinned(uuid.uuid4().hex, (value, threading.Lock()))


def call_on(function: Callable[..., Any], subject: Any, *arguments: Any) -> Any:
    """Return `function(subject, *arguments)`, with the value of `subject` if that is `Pinned`."""
    if not isinstance(subject, Pinned):
        return function(subject, *arguments)
    if subject.contents is None:
        raise WorkerLost
    value, lock = subject.contents
    with lock:  # a cancelled task may still be running
        return function(value, *arguments)
