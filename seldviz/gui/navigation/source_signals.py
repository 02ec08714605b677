"""The sources' sounds at any rate, and the snapshot from which workers render the room."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from seldcore.audio.resampling import resample
from seldcore.navigation.loops import is_builtin, load_loop
from seldcore.navigation.settings import Senses
from seldcore.navigation.world import WorldState
from seldcore.simulation.acoustics import Acoustics
from seldcore.simulation.rooms import Room
from seldviz.gui.shared.audio_output import RATE


class SourceSignal:
    """`repeat` counts the sources that already play this sound. Each starts elsewhere in it."""

    def __init__(self, sound: str, repeat: int) -> None:
        self._sound, self._repeat = sound, repeat
        self._full = load_loop(sound, RATE)
        self._loops: dict[int, np.ndarray] = {}

    def at(self, sample_rate: int) -> np.ndarray:
        if sample_rate not in self._loops:
            loop = self._full
            if sample_rate != RATE:
                builtin = is_builtin(self._sound)
                sound = self._sound if builtin else resample(loop, RATE, sample_rate)
                loop = load_loop(sound, sample_rate, self._sound)
            shift = round(self._repeat * 0.618 * len(loop))
            self._loops[sample_rate] = np.roll(loop, shift) if shift else loop
        return self._loops[sample_rate]


@dataclass(frozen=True, eq=False)
class AcousticScene:
    """All that decides what is heard at one moment. It never changes, so any thread may read it."""

    room: Room
    state: WorldState
    signals: list[SourceSignal]
    senses: Senses

    def loops(self, sample_rate: int) -> list[np.ndarray]:
        return [signal.at(sample_rate) for signal in self.signals]


@lru_cache(maxsize=3)
def acoustics_of(room: Room, sample_rate: int, sources: int = 1) -> Acoustics:
    return Acoustics(room, sample_rate, remembered=3 * sources + 3)


def short_name(sound: str) -> str:
    return Path(sound).stem
