"""The one way this package spreads work over threads."""

import os
import queue
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
lazy from concurrent.futures import Future, ThreadPoolExecutor

lazy import joblib


def usable_cores() -> int:
    """The cores that this process may run on, and that a container's CPU quota pays for."""
    return min(os.process_cpu_count() or 1, _cores_in_quota())


@cache
def _cores_in_quota() -> int:
    return joblib.cpu_count()


def ordered_map[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int,
    on_abort: Callable[[], object] = lambda: None,
    in_background: bool = False,
) -> Generator[Result]:
    """`map` on threads, reading `items` in the caller's thread and only a little ahead.

    However it ends, no thread is left running. `on_abort` should hurry the running calls.
    One worker is the caller's own thread, unless `in_background`.
    """
    items = iter(items)
    head = list(islice(items, 2 if workers > 1 or in_background else 0))
    if len(head) < 2:
        yield from map(function, chain(head, items))
        return

    pending: deque[Future[Result]] = deque()
    executor = ThreadPoolExecutor(workers, thread_name_prefix="w2v_c")
    try:
        for item in chain(head, items):
            pending.append(executor.submit(function, item))
            while pending and (len(pending) > 3 * workers or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BaseException:
        on_abort()
        raise
    finally:
        executor.shutdown(cancel_futures=True)


def run_all[Item, Result](function: Callable[[Item], Result], items: Iterable[Item], workers: int) -> list[Result]:
    return list(ordered_map(function, items, workers))


def slices(length: int, step: int) -> list[slice]:
    step = max(step, 1)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


class Pool[Item]:
    """Lends objects that only one thread may use at a time, making more as they are needed."""

    def __init__(self, make: Callable[[], Item]) -> None:
        self.make = make
        self.members: list[Item] = []
        self._idle: queue.LifoQueue[Item] = queue.LifoQueue()

    @contextmanager
    def borrow(self) -> Iterator[Item]:
        try:
            member = self._idle.get_nowait()
        except queue.Empty:
            member = self.make()
            self.members.append(member)
        try:
            yield member
        finally:
            self._idle.put(member)


class Crew:
    """Threads that work in step, for stages too short to start threads for."""

    def __init__(self, size: int, on_abort: Callable[[], object] = lambda: None) -> None:
        self.size, self.on_abort = size, on_abort
        self._executor = ThreadPoolExecutor(max(size - 1, 1), thread_name_prefix="w2v_c")

    def each[Result](self, function: Callable[..., Result], *arguments: object) -> list[Result]:
        """`function(number, *arguments)` for each member's number. The caller is member 0."""
        others = [self._executor.submit(function, number, *arguments) for number in range(1, self.size)]
        return [function(0, *arguments), *(other.result() for other in others)]

    def __enter__(self) -> Crew:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error is not None:
            self.on_abort()
        self._executor.shutdown(cancel_futures=True)
