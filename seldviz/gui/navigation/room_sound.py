"""The room's sound, live, at the agent's microphones or through a head."""

import time
from collections import deque
from collections.abc import Callable, Hashable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from PyQt6.QtCore import QObject

from seldcore.audio.heads import Head
from seldcore.navigation.game_sounds import pink_noise
from seldcore.navigation.hearing import cue_of
from seldcore.navigation.live_mix import LiveMix
from seldcore.navigation.microphones import (
    Ambisonic,
    Pair,
    Receiver,
    click_heard,
    load_head,
    responses,
    through_ears,
)
from seldcore.navigation.settings import Senses
from seldcore.navigation.world import WorldState
from seldcore.simulation.acoustics import Acoustics
from seldcore.simulation.image_sources import LONGEST_S
from seldviz.gui.navigation.model import OtoWorldModel
from seldviz.gui.navigation.source_signals import AcousticScene, acoustics_of
from seldviz.gui.shared.audio_output import BLOCK, RATE, AudioOutput
from seldviz.gui.shared.jobs import Task, Worker

Effect = Callable[[np.ndarray], np.ndarray]


class Layer(NamedTuple):
    bounces: range
    order: int
    """Of the Ambisonics through which a head hears it."""


DIRECT, EARLY, LATE = Layer(range(1), 4), Layer(range(1, 3), 2), Layer(range(3, 1000), 1)
"""The first two give direction, and must follow a move at once. The late paths are thousands, and
sound much the same everywhere."""
_GAIN = 2.0
_LOUDEST_WITHIN_M = 0.7
_CLICK_GAIN, _CUE_GAIN = 0.8, 1.2
_CUE_REST_FRAMES = RATE // 8
_NOISES = ("left noise", "right noise")
_KEPT_FRAMES = 1024 * BLOCK
_RAMP = np.linspace(0, 1, BLOCK, dtype=np.float32)[:, None]


@lru_cache(maxsize=6)
def ears(head: Head | None, layer: Layer = DIRECT) -> Receiver:
    if head is None:
        return Pair(Senses().ear_spacing_m, exact=layer is not LATE)
    return Ambisonic(layer.order, exact=False, head=head)


def comfortable_gains(acoustics: Acoustics, state: WorldState) -> np.ndarray:
    """A gain for each source that keeps it from getting too loud nearby or in a live room."""
    distances_m = np.linalg.norm(state.sources - state.position, axis=1)
    nearness = np.clip(distances_m - 0.1, 0.1, _LOUDEST_WITHIN_M) / _LOUDEST_WITHIN_M
    return _GAIN * nearness / np.sqrt(1 + acoustics.reverberant_power)


@lru_cache(maxsize=1)
def noise_loops() -> dict[Hashable, np.ndarray]:
    noise = pink_noise(RATE)
    return dict(zip(_NOISES, (noise, np.roll(noise, len(noise) // 2)), strict=True))


def _faded_ends(frames: int) -> np.ndarray:
    inwards = np.minimum(np.arange(frames), np.arange(frames)[::-1])
    return np.minimum(inwards / BLOCK, 1)


class RoomSound(QObject):
    def __init__(self, model: OtoWorldModel, output: AudioOutput) -> None:
        super().__init__()
        self._model, self._output = model, output
        self._mix = LiveMix(BLOCK, round(LONGEST_S * RATE))
        self.workers = {(DIRECT, EARLY): Worker(self, urgent=True), (LATE,): Worker(self)}
        self.clicker = Worker(self, urgent=True)
        self._clips: deque[np.ndarray] = deque(maxlen=1)
        """A click or a cue that is to play next, as its two ears and the room's gain."""
        self._clip = np.zeros((0, 3), np.float32)
        self.effect: Effect | None = None
        """Turns each block of the room's sound into what is played. Runs on the sound thread."""
        self._effect: Effect | None = None
        self._kept = np.zeros((_KEPT_FRAMES, 2), np.float32)
        self.frames_played = 0
        self._heard_with: Head | None = None
        model.rearranged.connect(self._follow)
        model.stepped.connect(self._click)
        model.changed.connect(self._check_head)
        output.head_changed.connect(self._check_head)

    @property
    def head(self) -> Head | None:
        """The listener's own if that is chosen, and otherwise any that the agent has."""
        if self._model.display.listen == "head":
            return self._output.head
        return load_head(self._model.scene.senses.head, RATE)

    def play_cue(self) -> None:
        """Silence the room for as long as the game's cue lasts, and play that."""
        model, game = self._model, self._model.episode.game
        if game.cue_s and model.ready:
            loop = model.heard.signals[game.cued_sources(model.world)[0]].at(RATE)
            cue = _CUE_GAIN * cue_of(loop, 0, round(game.cue_s * RATE))
            cue = np.pad(cue * _faded_ends(len(cue)), _CUE_REST_FRAMES)
            both = through_ears(np.array([cue, cue]), model.scene.senses)
            self._play_once(both, 1 - _faded_ends(len(cue)))

    def render(self, frames: int) -> np.ndarray:
        room, clip = self._mix.render(), self._clips.pop() if self._clips else self._clip
        part, self._clip = clip[:BLOCK], clip[BLOCK:]
        if len(part):
            room[: len(part)] = part[:, :2] + part[:, 2:] * room[: len(part)]
        self._kept[self.frames_played % _KEPT_FRAMES :][:BLOCK] = room
        self.frames_played += BLOCK
        before, self._effect = self._effect, self.effect
        played = self._effect(room) if self._effect else room
        if before is self._effect:
            return played
        return played * _RAMP + (before(room) if before else room) * _RAMP[::-1]

    def recent(self, frames: int, until: int | None = None) -> np.ndarray:
        """The room's sound up to now, or `until` an earlier `frames_played`. It keeps 10 s."""
        stop = self.frames_played if until is None else until
        return self._kept[np.arange(stop - frames, stop) % _KEPT_FRAMES]

    def _play_once(self, sound: np.ndarray, room_gains: np.ndarray | float = 1) -> None:
        clip = np.column_stack([*sound, np.broadcast_to(room_gains, sound.shape[1])])
        self._clips.append(clip.astype(np.float32))

    def _click(self) -> None:
        heard, head = self._model.heard, self.head

        def echoes(task: Task) -> None:
            acoustics = acoustics_of(heard.room, RATE, len(heard.signals))
            sound = click_heard(acoustics, ears(head, EARLY), heard.state)
            self._play_once(_CLICK_GAIN * through_ears(sound, heard.senses))

        if heard.state.clicked:
            self.clicker.submit("", echoes)

    def _check_head(self) -> None:
        if self.head is not self._heard_with:
            self._follow()

    def _follow(self) -> None:
        if not self._model.ready:
            return
        heard, self._heard_with = self._model.heard, self.head
        audible = (heard.signals[index] for index in np.flatnonzero(heard.state.audible))
        loops: dict[Hashable, np.ndarray] = {signal: signal.at(RATE) for signal in audible}
        if gain := heard.senses.noise_gain:
            loops |= noise_loops()
        self._mix.play(loops)
        if gain:
            to_ears = through_ears(_GAIN * gain * np.eye(2)[..., None], heard.senses)
            self._mix.respond(DIRECT, dict(zip(_NOISES, to_ears, strict=True)))
        for layers, worker in self.workers.items():
            worker.submit("Listening", partial(self._respond, layers, heard, self.head))

    def _respond(
        self, layers: tuple[Layer, ...], heard: AcousticScene, head: Head | None, task: Task
    ) -> None:
        began_s, acoustics = time.monotonic(), acoustics_of(heard.room, RATE, len(heard.signals))
        gains = comfortable_gains(acoustics, heard.state)
        for layer in layers:
            paths = responses(acoustics, ears(head, layer), heard.state, layer.bounces)
            self._mix.respond(
                layer,
                {heard.signals[i]: through_ears(gains[i] * paths[i], heard.senses) for i in paths},
            )
        if LATE in layers:  # a drag would otherwise keep a whole core busy
            time.sleep(min(2 * (time.monotonic() - began_s), 0.2))
