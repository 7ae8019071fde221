"""The one way this package spreads work over threads."""

import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
lazy from concurrent.futures import CancelledError, Future, ThreadPoolExecutor

lazy import joblib


def usable_cores() -> int:
    """The cores that this process may run on, and that a container's CPU quota pays for."""
    return min(os.process_cpu_count() or 1, _cores_in_quota())


@cache
def _cores_in_quota() -> int:
    return joblib.cpu_count()


class _Executor:
    """A thread pool whose `close` waits for every call.

    Ctrl-C during the start of a thread leaves it unknown to `ThreadPoolExecutor`, whose `shutdown` would return
    while that thread still changed the weights.
    """

    def __init__(self, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="w2v_c")
        self._changed = threading.Condition()
        self._running, self._is_closed = 0, False

    def submit[Result](self, function: Callable[..., Result], *arguments: object) -> Future[Result]:
        return self._pool.submit(self._call, function, *arguments)

    def _call[Result](self, function: Callable[..., Result], *arguments: object) -> Result:
        with self._changed:
            if self._is_closed:
                raise CancelledError
            self._running += 1
        try:
            return function(*arguments)
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.wait_for(lambda: not self._running)
        self._pool.shutdown(cancel_futures=True)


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
    executor = _Executor(workers)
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
        executor.close()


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
        self._executor = _Executor(max(size - 1, 1))

    def each[Result](self, function: Callable[..., Result], *arguments: object) -> list[Result]:
        """`function(number, *arguments)` for each member's number. The caller is member 0."""
        others = [self._executor.submit(function, number, *arguments) for number in range(1, self.size)]
        return [function(0, *arguments), *(other.result() for other in others)]

    def __enter__(self) -> Crew:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error is not None:
            self.on_abort()
        self._executor.close()
