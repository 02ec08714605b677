"""The maps at and just after the playhead, read on a worker so that drawing never waits."""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np
from PyQt6.QtCore import QObject, pyqtSignal

from seldcore.audio.recording import Recording
from seldcore.localisation.frames import FRAME_S, frame_count
from seldcore.localisation.settings import LocateSettings
from seldviz.gui.shared.jobs import Task, Worker
from seldviz.gui.shared.sphere_frame import interpolation

if TYPE_CHECKING:
    from seldcore.localisation.maps import Maps

_STEP = 32
"""The buffer moves on, and is filled, this many frames at a time."""
_STEPS_AHEAD = 3


class MapFeed(QObject):
    """A read-ahead buffer over `Maps`, which does the caching."""

    arrived = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.worker = Worker(self)
        self.latest: np.ndarray | None = None
        """The map last given out. It stands in while the next is on its way."""
        self._source: tuple[Recording | None, LocateSettings | None] = None, None
        self._maps: Callable[[], Maps]
        self._buffer: dict[int, np.ndarray] = {}
        self._asked: int | None = None

    def load(self, recording: Recording | None, settings: LocateSettings) -> None:
        if (recording, settings) != self._source:
            self.worker.cancel()
            if recording is not self._source[0] or recording is None:
                self.latest = None
            self._source, self._buffer, self._asked = (recording, settings), {}, None
            if recording:
                self._maps = cache(partial(_make_maps, recording, settings))

    def at(self, time_s: float) -> np.ndarray | None:
        if (recording := self._source[0]) and (frames := frame_count(recording)):
            frame = min(int(time_s / FRAME_S), frames - 1)
            self.latest = self._buffer.get(frame, self.latest)
            if (first := frame - frame % _STEP) != self._asked:
                self._asked = first
                self.worker.submit("Mapping", partial(self._read, self._maps, first))
        return self.latest

    def _read(self, maps: Callable[[], "Maps"], first: int, task: Task) -> None:
        for steps in range(1, _STEPS_AHEAD + 1):
            task.stop_if_unwanted()
            task.post(self._keep, first, maps()[first : first + steps * _STEP])

    def _keep(self, first: int, maps: np.ndarray) -> None:
        awaited = first == self._asked and first not in self._buffer
        self._buffer = dict(enumerate(maps, first))
        if awaited:
            self.arrived.emit()


def _make_maps(recording: Recording, settings: LocateSettings) -> "Maps":
    """Both the import and the first `interpolation` are slow, so a worker calls this."""
    from seldcore.localisation.maps import Maps

    interpolation()
    return Maps(recording, settings)
