"""Columns worked on side by side. Arrow and numpy release the GIL, so threads are enough."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS = 4
_WORTH_THREADS = 50_000  # rows


def each_column(work: Callable[[Item], Result], columns: Sequence[Item], rows: int) -> list[Result]:
    if rows < _WORTH_THREADS:
        return [work(column) for column in columns]
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, columns))
