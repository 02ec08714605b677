"""Work on many files at once, on this machine's cores or on a dask.distributed cluster."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

from seldcore.errors import Cancelled, InputError
from seldcore.progress import Progress, unreported

Item = TypeVar("Item")
Value = TypeVar("Value")

CONNECT_S = 10
_POLL_S = 0.2
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
"""If every worker started a thread for each core, small matrix products would be far slower."""


@dataclass(frozen=True)
class Outcome(Generic[Item, Value]):
    item: Item
    value: Value | None = None
    error: str | None = None
    """One sentence, if the item failed."""


class Workers:
    """`jobs` processes (default: one a core), or the workers of the scheduler at that address.

    Use it in a `with` block. A process starts when it is first given work.
    """

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"jobs cannot be {jobs}; give a whole number from 1.")
        self._stack = ExitStack()
        self.on_cluster = scheduler is not None
        # Each worker has its own executor, so that a file can return to the worker that cached its
        # maps, and so that a crash loses only one file.
        self._executors: dict[int, Executor] = {}
        self._latest: dict[int, Future] = {}
        if scheduler is None:
            from joblib import cpu_count

            self.count: int = jobs or cpu_count()
        else:
            self._executors = dict(enumerate(_cluster_executors(scheduler, self._stack)))
            self.count = min(jobs or len(self._executors), len(self._executors))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        # loky prints a traceback if it is shut down with work that it has not yet handed over.
        for future in () if self.on_cluster else self._latest.values():
            if not future.running():
                wait([future], _POLL_S)
        self._stack.close()

    def map(
        self,
        function: Callable[[Item], Value],
        items: Sequence[Item],
        progress: Progress = unreported,
        pinned: bool = False,
    ) -> Iterator[Outcome[Item, Value]]:
        """The outcomes in the items' order. `function` and the items must be picklable.

        An item goes to the first worker that is free, or if `pinned`, item i to worker i mod count.
        """
        if min(self.count, len(items)) <= 1 and not self._executors:
            for index, item in enumerate(items):
                progress(index / len(items))
                yield Outcome(item, *_attempt(function, item))
            progress(1.0)
            return

        shared = deque(range(len(items)))
        queues = [
            deque(range(worker, len(items), self.count)) if pinned else shared
            for worker in range(min(self.count, len(items)))
        ]
        running: dict[Future, tuple[int, int]] = {}
        finished: dict[int, Outcome[Item, Value]] = {}

        def feed(worker: int) -> None:
            if queues[worker]:
                index = queues[worker].popleft()
                self._latest[worker] = self._executor(worker).submit(
                    _attempt, function, items[index]
                )
                running[self._latest[worker]] = worker, index

        for worker in range(len(queues)):
            feed(worker)
        for wanted in range(len(items)):
            while wanted not in finished:
                for future in wait(running, _POLL_S, FIRST_COMPLETED).done:
                    worker, index = running.pop(future)
                    finished[index] = self._outcome(future, worker, items[index])
                    feed(worker)
                progress((wanted + len(finished)) / len(items))
            yield finished.pop(wanted)

    def _executor(self, worker: int) -> Executor:
        if worker not in self._executors:
            # Unlike multiprocessing, loky needs no `if __name__ == "__main__"` in a user's script.
            from joblib.externals.loky import ProcessPoolExecutor

            self._executors[worker] = executor = ProcessPoolExecutor(
                1, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD
            )
            self._stack.callback(executor.shutdown, kill_workers=True)
        return self._executors[worker]

    def _outcome(self, future: Future, worker: int, item: Item) -> Outcome[Item, Any]:
        try:
            return Outcome(item, *future.result())
        except Exception as error:  # the worker died, as `_attempt` catches all else
            if not self.on_cluster:
                self._executors.pop(worker).shutdown(wait=False)
            advice = "check that it has seldviz" if self.on_cluster else "try fewer jobs"
            return Outcome(
                item, None, f"{item} lost its worker ({type(error).__name__}); {advice}."
            )


def map_files(
    function: Callable[[Item], Value],
    files: Sequence[Item],
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = unreported,
) -> Iterator[Outcome[Item, Value]]:
    """`function` of each file, in order. One that fails has an `error`, and the rest go on.

    A cluster's workers open the files themselves, so give it absolute paths.
    """
    with Workers(jobs, scheduler) as workers:
        yield from workers.map(function, files, progress)


def _attempt(function: Callable[[Item], Value], item: Item) -> tuple[Value | None, str | None]:
    try:
        return function(item), None
    except Cancelled:
        raise
    except InputError as error:
        return None, str(error)
    except Exception as error:  # hours of work on other files must not end for this one
        return None, f"{item} could not be processed ({type(error).__name__}: {error})."


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        wait_for_parent_to_end(parent)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def wait_for_parent_to_end(parent: int) -> None:
    """Return once the process with that id, which started this one, has ended."""
    if sys.platform == "win32":
        # There `os.getppid` goes on giving a dead parent's id, or gives that of a launcher.
        import _winapi

        with suppress(OSError):  # it has ended already
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
            _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
    else:
        while os.getppid() == parent:
            time.sleep(_POLL_S)


def _cluster_executors(address: str, stack: ExitStack) -> list[Executor]:
    """An executor for each thread of each worker. Work moves on if its worker has gone."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs dask; run `pip install 'seldviz[dask]'`.") from None
    try:
        client = stack.enter_context(Client(address, timeout=CONNECT_S, set_as_default=False))
    except (OSError, ValueError) as error:
        stack.close()
        raise InputError(
            f"No dask scheduler answers at {address}; check the address (tcp://HOST:PORT)."
        ) from error
    try:
        client.wait_for_workers(1, timeout=3 * CONNECT_S)
    except TimeoutError:
        stack.close()
        raise InputError(f"The scheduler at {address} has no workers; start some.") from None
    return [
        client.get_executor(workers=[worker], allow_other_workers=True, pure=False)
        for worker, threads in sorted(client.nthreads().items())
        for _ in range(threads)
    ]
