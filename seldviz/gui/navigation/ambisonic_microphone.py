"""An Ambisonic microphone on the agent: its live map, and a whole walk for the Locate tab."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PyQt6.QtCore import QObject, QTimer, pyqtSignal

from seldcore.audio.recording import Recording
from seldcore.localisation import frames
from seldcore.localisation.maps import Maps
from seldcore.localisation.settings import LocateSettings
from seldcore.navigation.microphones import Ambisonic, Transfer
from seldcore.navigation.trajectories import Trajectory, Waypoint, source_directions
from seldcore.navigation.walk_sound import trajectory_sound
from seldcore.navigation.world import WorldState
from seldcore.plotting.map_scale import decibels
from seldcore.simulation.acoustics import Acoustics
from seldcore.simulation.rooms import Room
from seldcore.spatial.tracks import Track
from seldviz.gui.navigation.model import OtoWorldModel
from seldviz.gui.navigation.room_sound import acoustics_of
from seldviz.gui.navigation.source_signals import SourceSignal, short_name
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
        self._paths: tuple[Room, WorldState, int, Transfer] | None = None
        self._blank = False

    def _look(self) -> None:
        model = self._model
        state = model.states[-1]
        if model.hidden or not (model.ready and model.display.sphere and state.sounding.any()):
            self.worker.cancel()
            if not self._blank:
                self.changed.emit(SphereFrame())
            self._blank = True
        elif not self.worker.busy:
            self._blank, room = False, model.scene.room
            vectors, heard = source_directions(room, state)
            trails = tuple(
                Trail(vectors[source, None], source, short_name(sound))
                for source, sound in enumerate(model.scene.sounds)
                if heard[source]
            )
            job = partial(self._map, room, state, model.display.order, model.editor.signals)
            self.worker.submit(
                "", job, lambda power: self.changed.emit(SphereFrame(power, trails=trails))
            )

    def _map(
        self, room: Room, state: WorldState, order: int, signals: list[SourceSignal], task: Task
    ) -> np.ndarray:
        known = self._paths
        if not (known and known[0] is room and known[1] is state and known[2] == order):
            acoustics, microphone = (
                acoustics_of(room, frames.RATE, len(signals)),
                Ambisonic(order, exact=False),
            )
            paths = Transfer(acoustics, microphone, state, _LOOK_FRAMES, _LOOK_BOUNCES)
            known = self._paths = room, state, order, paths
        start = round(self._clock() * frames.RATE) - _LOOK_FRAMES
        heard = known[3].heard(
            [signal.at(frames.RATE) for signal in signals], [start] * len(signals)
        )
        maps = Maps(Recording(heard[0].T, frames.RATE), LocateSettings())
        return decibels(np.asarray(maps).mean(axis=0))


def walk_recording(
    walk: list[Waypoint], room: Room, signals: list[SourceSignal], order: int, task: Task
) -> tuple[Recording, list[Track]]:
    acoustics, loops = Acoustics(room, WALK_RATE), [signal.at(WALK_RATE) for signal in signals]
    trajectory = Trajectory(walk)
    sound = trajectory_sound(trajectory, acoustics, order, loops, task.progress)
    sound /= max(sound.max(), -sound.min(), 1)
    return Recording(sound, WALK_RATE, name="OtoWorld walk"), trajectory.tracks(room)
