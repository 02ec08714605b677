"""What enters and leaves the tab: room files, an episode's sound, and a walk for the Locate tab."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from seldcore.audio.writing import SOUND, write_wav
from seldcore.errors import InputError
from seldcore.navigation.hearing import background
from seldcore.navigation.loops import is_builtin
from seldcore.navigation.microphones import through_ears
from seldcore.navigation.scene_files import read_scene, write_scene
from seldcore.navigation.scenes import Scene
from seldcore.navigation.trajectories import Waypoint, ending, paced
from seldcore.navigation.walk_sound import stepped_sound
from seldcore.outputs import Output, require_writable
from seldcore.simulation.acoustics import Acoustics
from seldviz.gui.navigation.ambisonic_microphone import LONGEST_WALK_S, walk_recording
from seldviz.gui.navigation.model import OtoWorldModel
from seldviz.gui.navigation.room_sound import RoomSound, ears
from seldviz.gui.shared.audio_output import RATE
from seldviz.gui.shared.dialogs import ask_open, ask_save
from seldviz.gui.shared.jobs import Task, Worker
from seldviz.gui.shared.page import Page
from seldviz.gui.shared.preferences import preferences

LONGEST_WAV_S = 1800


def _kept_room() -> Path:
    return Path(preferences().fileName()).with_name("last-room.toml")


def last_scene() -> Scene:
    """The room as it was left, so that closing the window loses no edits."""
    with suppress(InputError):
        scene = read_scene(_kept_room())
        if all(is_builtin(sound) or Path(sound).is_file() for sound in scene.sounds):
            return scene
    return Scene()


def _agreed(path: Path, scene: Scene) -> Output:
    """What a save dialog gave, which may replace anything but the room's own sounds."""
    files = [name for name in (*scene.sounds, scene.senses.head) if Path(name).is_file()]
    return Output(path, files, overwrite=True)


class RoomFiles:
    def __init__(self, page: Page, model: OtoWorldModel, room_sound: RoomSound) -> None:
        self._page, self._model, self._room_sound = page, model, room_sound
        self.saver, self.sender = page.watch(Worker(page)), page.watch(Worker(page))
        self.set_aside: Scene | None = None
        """The user's own room, while a lesson's is on show."""

    def ask_open(self) -> None:
        if path := ask_open(self._page, "Open a room", "Rooms (*.toml)"):
            self._model.open(path)

    def ask_save(self) -> None:
        if path := ask_save(self._page, "Save the room", "room.toml"):
            write_scene(_agreed(path, self._model.scene), self._model.scene)
            self._page.status.emit(f"Saved {path.name}.")

    def keep(self) -> None:
        if self._model.editor.edited:
            with suppress(InputError):
                write_scene(_kept_room(), self.set_aside or self._model.scene, overwrite=True)

    def ask_save_sound(self) -> None:
        # The walk is taken before the dialog opens, since an agent drives on behind it.
        walk = self._ending(self._model.walk(), LONGEST_WAV_S)
        scene, heard, microphone = self._model.scene, self._model.heard, ears(self._room_sound.head)

        def write(path: Path, task: Task) -> str:
            require_writable(output := _agreed(path, scene), SOUND)
            acoustics = Acoustics(heard.room, RATE)
            sound = stepped_sound(walk, acoustics, microphone, heard.loops(RATE), task.progress)
            senses = replace(heard.senses, sample_rate=RATE)
            sound = through_ears(sound.T, senses).T
            if senses.noise_gain:
                sound += background(senses, 0, len(sound)).T
            sound *= 0.7 / max(np.abs(sound).max(), 1e-6)
            write_wav(output, sound, RATE)
            return f"Saved {path.name}."

        if path := ask_save(self._page, "Save the episode's sound", "episode.wav"):
            self.saver.submit("Saving", partial(write, path), self._page.status.emit)

    def offer_walk(self) -> None:
        whole, heard, order = self._model.walk(), self._model.heard, self._model.display.order

        def record(task: Task) -> tuple:
            return walk_recording(self._ending(paced(whole), LONGEST_WALK_S), heard, order, task)

        offer = self._page.recording_offered.emit
        self.sender.submit("Recording the walk", record, lambda both: offer(*both))

    def _ending(self, whole: list[Waypoint], longest_s: int) -> list[Waypoint]:
        walk = ending(whole, longest_s)
        if len(walk) < len(whole):
            minutes = longest_s // 60
            self._page.status.emit(f"The walk is long, so this is its last {minutes} minutes.")
        return walk
