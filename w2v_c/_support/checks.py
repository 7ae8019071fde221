"""Argument checks whose errors name the argument, and imports that name the missing extra."""

import math
from importlib import import_module
from numbers import Real
from types import ModuleType
from typing import Any

from .limits import MAX_WORKERS
from .threads import usable_cores


def check_number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """Return the argument `name` as a float, if it is a finite number from `low` to `high`."""
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    number = float(value)
    if not math.isfinite(number):
        raise ValueError(f"{name} must be finite, not {value}")
    if number < low:
        raise ValueError(f"{name} must be at least {low:,}, not {value}")
    if number > high:
        raise ValueError(f"{name} must be at most {high:,}, not {value}")
    return number


def check_positive(name: str, value: Any) -> float:
    """Return the argument `name` as a float, if it is a finite number above 0."""
    if check_number(name, value) <= 0:
        raise ValueError(f"{name} must be above 0, not {value}")
    return float(value)


def check_integer(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> int:
    """Return the argument `name` as an int, if it is a whole number from `low` to `high`."""
    if not check_number(name, value, low, high).is_integer():
        raise ValueError(f"{name} must be a whole number, not {value}")
    return int(value)


def check_choice(name: str, value: Any, choices: Any) -> Any:
    """Return the argument `name`, if it is one of `choices`."""
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def check_workers(workers: Any) -> int:
    """Return the number of threads that `workers` asks for: None and -1 mean every usable core."""
    if workers is None or workers == -1:
        return usable_cores()
    return check_integer("workers", workers, 1, MAX_WORKERS)


def import_extra(module: str, extra: str) -> ModuleType:
    """Import `module`, or say that it comes with the package's `extra`."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {error.name}, from w2v_c's '{extra}' extra; "
            f'in a checkout of w2v_c, run: pip install ".[{extra}]"',
            name=error.name,
        ) from error
