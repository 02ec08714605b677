"""Work that runs off the window's thread."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from PyQt6.QtCore import QObject, Qt, QTimer, pyqtSignal

from seldcore.errors import Cancelled, InputError
from seldviz.gui.shared.memory import release_freed_memory

_BEHIND_S, _LONGEST_WAIT_S = 0.025, 0.2
_LARGE_JOB_S = 0.2
"""A job that took more CPU time than this frees its memory. A slider's steps reuse theirs."""


def explain(error: BaseException) -> str:
    """One sentence for the user. A fault of ours also goes to the log, in full."""
    if isinstance(error, InputError):
        return str(error)
    logging.getLogger("seldviz").error("Unexpected error", exc_info=error)
    return f"Something went wrong inside seldviz ({type(error).__name__}: {error})."


def _lower_priority() -> None:
    """With more busy threads than cores, Linux would give the window only an equal share.

    There a thread has a niceness of its own. Other systems favour the window by themselves.
    """
    if sys.platform == "linux":
        os.nice(5)


class Task:
    """What a running job uses to report to the window, and to learn that it should stop."""

    def __init__(self, worker: "Worker") -> None:
        self._worker = worker
        self.superseded = False
        self.cancelled = False
        self.unwanted = threading.Event()
        """Set once it is superseded or cancelled."""
        self._received, self._reported_s = threading.Event(), 0.0
        self._received.set()

    def progress(self, done: float) -> None:
        """Report progress, and stop here if the job is no longer wanted.

        While the window is behind with the reports, the job waits and leaves it the interpreter.
        """
        self.stop_if_unwanted()
        if self._received.is_set() or time.monotonic() > self._reported_s + _BEHIND_S:
            self._received.wait(_LONGEST_WAIT_S)
            self._received.clear()
            self._reported_s = time.monotonic()
        self.post(self._report, done)

    def _report(self, done: float) -> None:
        self._received.set()
        self._worker.progressed.emit(done)

    def stop_if_unwanted(self) -> None:
        self.wait(0)

    def wait(self, seconds: float) -> None:
        """Pause for that long, but stop the job as soon as it is no longer wanted."""
        if self.unwanted.wait(seconds):
            raise Cancelled

    def post(self, slot: Callable[..., object], *arguments: Any) -> None:
        """Call `slot` on the window's thread, unless the job has been cancelled by then."""
        self._worker.posted.emit(self, partial(slot, *arguments))

    def post_and_wait(self, slot: Callable[..., object], *arguments: Any) -> None:
        """As `post`, and then leave the interpreter to the window until it has drawn the result."""
        drawn = threading.Event()
        self.post(slot, *arguments)
        self.post(QTimer.singleShot, 1, drawn.set)
        while not (drawn.wait(0.1) or self.cancelled):
            pass


class Worker(QObject):
    """Runs one job at a time, and only ever the newest: work never queues up behind a slider."""

    started = pyqtSignal(str)
    progressed = pyqtSignal(float)
    stopped = pyqtSignal()
    """The newest job has finished, failed or been cancelled."""
    cancelled = pyqtSignal()
    failed = pyqtSignal(object)
    posted = pyqtSignal(object, object)

    def __init__(self, parent: QObject | None = None, urgent: bool = False) -> None:
        """Only an `urgent` one, which the user is waiting to hear, has the window's priority."""
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, "seldviz-worker", None if urgent else _lower_priority)
        self._tasks: list[Task] = []
        self.posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    def submit(
        self, label: str, job: Callable[[Task], Any], done: Callable[[Any], object] | None = None
    ) -> None:
        """Run `job`, then give its result to `done` on the window's thread.

        Older jobs stop at their next `progress`, and their results are dropped. What they `post`
        before that still arrives, in order, so a steady drag shows steps on the way.
        """
        for older in self._tasks:
            older.superseded = True
            older.unwanted.set()
        task = Task(self)
        self._tasks.append(task)
        self.started.emit(label)
        self._thread.submit(self._run, task, job, done)

    def cancel(self) -> None:
        if self._abandon():
            self.stopped.emit()
            self.cancelled.emit()

    def shut_down(self) -> None:
        self._abandon()
        self._thread.shutdown(cancel_futures=True)

    def _abandon(self) -> bool:
        tasks, self._tasks = self._tasks, []
        for task in tasks:
            task.cancelled = True
            task.unwanted.set()
        return bool(tasks)

    def _run(
        self, task: Task, job: Callable[[Task], Any], done: Callable[[Any], object] | None
    ) -> None:
        began_s = time.thread_time()
        try:
            task.progress(0.0)
            task.post(self._finish, task, done, job(task))
        except Cancelled:
            task.post(self._finish, task, None, None)
        except Exception as error:
            task.post(self._finish, task, self.failed.emit, error)
        if time.thread_time() > began_s + _LARGE_JOB_S and not task.superseded:
            release_freed_memory()

    def _deliver(self, task: Task, call: Callable[[], object]) -> None:
        if not task.cancelled:
            call()

    def _finish(self, task: Task, slot: Callable[[Any], object] | None, value: Any) -> None:
        self._tasks.remove(task)
        if not task.superseded:
            self.stopped.emit()
            if slot:
                slot(value)
