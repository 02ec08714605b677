"""Starting the window."""

import gc
import os
import signal
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from seldcore.errors import InputError

if TYPE_CHECKING:
    from PyQt6.QtWidgets import QApplication

    from seldviz.gui.window import MainWindow


def run(path: Path | None) -> int:
    """Open the window on a recording, or on the demo scene, and return when it closes."""
    application, _window = start(path)
    return application.exec()


def start(path: Path | None) -> tuple["QApplication", "MainWindow"]:
    """Put the window on screen, and begin to open the recording."""
    _require_display()
    from PyQt6.QtWidgets import QApplication

    from seldviz.gui.window import MainWindow

    # Each hand-over of the interpreter between the sound, work and drawing threads waits this long.
    sys.setswitchinterval(0.001)
    _keep_blas_to_one_thread()
    application = QApplication(["seldviz"])
    window = MainWindow()
    # Without a hook of ours, PyQt aborts the process on any exception in a slot.
    sys.excepthook = lambda _kind, error, _trace: window.complain(error)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _spare_libraries_from_collection()
    window.show()
    application.processEvents()
    window.current_page.open_paths([path] if path else [])
    _import_ahead_when_idle(window)
    return application, window


def _import_ahead_when_idle(window: "MainWindow") -> None:
    from PyQt6.QtCore import QTimer

    from seldviz.gui.tabs import import_ahead

    def look() -> None:
        if not any(worker.busy for page in window.pages.values() for worker in page.workers):
            timer.stop()
            threading.Thread(target=import_ahead, name="seldviz-import").start()

    timer = QTimer(window)
    timer.timeout.connect(look)
    timer.start(300)


def _keep_blas_to_one_thread() -> None:
    """Our matrices are small, and its idle threads spin on cores that the window needs."""
    from threadpoolctl import threadpool_limits

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # SciPy's copy reads this when it loads.
    threadpool_limits(1, "blas")


def _spare_libraries_from_collection() -> None:
    """A full garbage collection holds up every thread, for long enough to break the sound.

    Nearly all that it walks belongs to libraries, so each batch of late imports is walked once.
    """
    modules = len(sys.modules)

    def freeze(phase: str, info: dict[str, int]) -> None:
        nonlocal modules
        if phase == "stop" and info["generation"] == 2 and len(sys.modules) > modules + 50:
            modules = len(sys.modules)
            gc.freeze()

    gc.freeze()
    gc.callbacks.append(freeze)


def _require_display() -> None:
    """Qt aborts the process when it finds no display, with a hint about plug-ins that misleads."""
    from PyQt6.QtCore import QtMsgType, qFormatLogMessage, qInstallMessageHandler

    problem = (
        "There is no display to open the window on; use `seldviz locate FILE -o OUT.csv`, "
        "which needs none."
    )
    variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform not in ("win32", "darwin") and not any(map(os.environ.get, variables)):
        raise InputError(problem)

    def on_message(kind: QtMsgType, context: object, text: str | None) -> None:
        if kind == QtMsgType.QtFatalMsg and "platform plugin" in (text or ""):
            print(f"seldviz: {problem}", file=sys.stderr, flush=True)
            os._exit(2)
        print(qFormatLogMessage(kind, context, text), file=sys.stderr)  # type: ignore[arg-type]

    qInstallMessageHandler(on_message)
