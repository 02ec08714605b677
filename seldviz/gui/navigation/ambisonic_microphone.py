"""An Ambisonic microphone on the agent: its live map, and a whole walk for the Locate tab."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
from PyQt6.QtCore import QObject, QTimer, pyqtSignal

from seldcore.audio.recording import Recording
from seldcore.localisation import frames
from seldcore.localisation.maps import Maps
from seldcore.localisation.settings import LocateSettings
from seldcore.navigation.microphones import Ambisonic, Transfer
from seldcore.navigation.trajectories import Trajectory, Waypoint, source_directions
from seldcore.navigation.walk_sound import trajectory_sound
from seldcore.plotting.map_scale import decibels
from seldcore.simulation.acoustics import Acoustics
from seldcore.spatial.tracks import Track
from seldviz.gui.navigation.model import OtoWorldModel
from seldviz.gui.navigation.source_signals import AcousticScene, acoustics_of, short_name
from seldviz.gui.shared.jobs import Task, Worker
from seldviz.gui.shared.sphere_frame import SphereFrame, Trail

WALK_RATE = 24_000
LONGEST_WALK_S = 120
_LOOK_FRAMES = 10 * frames.FRAME
_LOOK_BOUNCES = range(13)
"""Later paths come from all round, and in a hard room there are a million of them."""
_PERIOD_MS = 120


class SphereFeed(QObject):
    """`clock` says how many seconds of the loops have been played."""

    changed = pyqtSignal(object)
    """A `SphereFrame`."""

    def __init__(self, model: OtoWorldModel, clock: Callable[[], float]) -> None:
        super().__init__()
        self._model, self._clock = model, clock
        self.worker = Worker(self)
        self.timer = QTimer(self)
        self.timer.setInterval(_PERIOD_MS)
        self.timer.timeout.connect(self._look)
        self._blank = False

    def _look(self) -> None:
        model, state = self._model, self._model.heard.state
        if model.hidden or not (model.ready and model.display.sphere and state.audible.any()):
            self.worker.cancel()
            if not self._blank:
                self.changed.emit(SphereFrame())
            self._blank = True
        elif not self.worker.busy:
            self._blank = False
            job = partial(self._frame, model.heard, model.scene.sounds, model.display.order)
            self.worker.submit("", job, self.changed.emit)

    def _frame(self, heard: AcousticScene, sounds: tuple, order: int, task: Task) -> SphereFrame:
        start = round(self._clock() * frames.RATE) - _LOOK_FRAMES
        sound = _transfer(heard, order).heard(heard.loops(frames.RATE), [start] * len(sounds))[0]
        power = np.asarray(Maps(Recording(sound.T, frames.RATE), LocateSettings())).mean(axis=0)
        vectors, in_sight = source_directions(heard.room, heard.state)
        shown = np.flatnonzero(in_sight).tolist()
        trails = tuple(Trail(vectors[i, None], i, short_name(sounds[i])) for i in shown)
        return SphereFrame(decibels(power), trails=trails)


@lru_cache(maxsize=1)
def _transfer(heard: AcousticScene, order: int) -> Transfer:
    acoustics = acoustics_of(heard.room, frames.RATE, len(heard.signals))
    microphone = Ambisonic(order, exact=False)
    return Transfer(acoustics, microphone, heard.state, _LOOK_FRAMES, _LOOK_BOUNCES)


def walk_recording(
    walk: list[Waypoint], heard: AcousticScene, order: int, task: Task
) -> tuple[Recording, list[Track]]:
    # A moving microphone follows only straight paths, as the true directions do.
    room = replace(heard.room, diffraction=False)
    acoustics, loops = Acoustics(room, WALK_RATE), heard.loops(WALK_RATE)
    trajectory = Trajectory(walk)
    sound = trajectory_sound(trajectory, acoustics, order, loops, task.progress)
    sound /= max(sound.max(), -sound.min(), 1)
    return Recording(sound, WALK_RATE, name="OtoWorld walk"), trajectory.tracks(heard.room)
