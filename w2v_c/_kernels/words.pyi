from collections.abc import Callable
from enum import IntEnum

import numpy as np

class Role(IntEnum):
    UNKNOWN = 0
    GAP = 1
    LINE_END = 2
    LETTER = 3
    UNSPACED = 4
    MARK = 5
    INVISIBLE = 6

class Splitter:
    def __init__(self, role_of: Callable[[str], Role]) -> None: ...
    def is_composed(self, text: str) -> bool: ...
    def words(self, text: str, min_length: float = ..., max_length: float = ...) -> list[str]: ...
    def spans(self, text: str, count: int) -> np.ndarray: ...
    def span(self, text: str, first: int, last: int) -> tuple[int, int]: ...
    def spaced(self, text: str) -> str: ...
