"""Sharing one recording's work among this machine's cores."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

from seldcore.progress import Progress, reporting

Item = TypeVar("Item")
Value = TypeVar("Value")

_MOST_THREADS = 8
"""Beyond this they wait for the interpreter's lock, and each holds a block of audio."""


def map_threads(
    function: Callable[[Item], Value], items: Sequence[Item], progress: Progress
) -> Iterator[Value]:
    """Yield `function` of each item, in order. `progress` is called on the caller's thread.

    There is a thread for each core, or as many as the variable NUMBA_NUM_THREADS says.
    """
    from numba import config

    count = min(config.NUMBA_NUM_THREADS, _MOST_THREADS, len(items))  # type: ignore[attr-defined]
    if count < 2:
        yield from map(function, reporting(items, progress))
        return
    with _blas().limit(limits=1), ThreadPoolExecutor(count, "seldviz-block") as pool:
        running: deque[Future[Value]] = deque()
        try:
            for index in reporting(range(len(items)), progress):
                ahead = items[index + len(running) : index + count + 1]
                running.extend(pool.submit(function, item) for item in ahead)
                yield running.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


@cache
def _blas() -> Any:
    """BLAS's own threads would compete with ours, and make small products several times slower."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
