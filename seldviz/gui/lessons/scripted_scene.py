"""An Ambisonic scene in which a lesson says what sounds, where and when."""

from dataclasses import dataclass

import numpy as np

from seldcore.audio.recording import Recording
from seldcore.errors import InputError
from seldcore.progress import Progress, reporting, unreported
from seldcore.settings import Settings, setting
from seldcore.simulation.scenes_events import Event, Place
from seldcore.simulation.scenes_spaces import FreeField, SmallRoom
from seldcore.simulation.sounds import BUILTIN_SOUNDS, builtin_sound
from seldcore.spatial.harmonics import MAX_ORDER, channel_count, n3d_gains
from seldcore.spatial.tracks import Track

RATE = 16_000
LONGEST_S = 60
_DISTANCE_M = 1.5
_FADE_S = 0.01
_TAIL_S = 0.5
_PEAK = 0.5
_NO_NOISE_DB = -120.0


@dataclass(frozen=True)
class ScriptedSound(Settings):
    sound: str = setting("marimba", "Sound", "A built-in sound.", choices=BUILTIN_SOUNDS)
    onset_s: float = setting(0.0, "Onset", "When it starts.", high=LONGEST_S, unit="s")
    offset_s: float = setting(6.0, "Offset", "When it ends.", high=LONGEST_S, unit="s")
    azimuth_deg: float = setting(0.0, "Azimuth", "At its onset.", low=-360, high=360, unit="°")
    elevation_deg: float = setting(0.0, "Elevation", "Upwards.", low=-90, high=90, unit="°")
    turn_deg_s: float = setting(0.0, "Turn", "To the left.", low=-360, high=360, unit="°/s")
    gain_db: float = setting(0.0, "Gain", "All are equally loud at 0.", low=-60, high=20, unit="dB")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.offset_s - self.onset_s < 2 * _FADE_S:
            raise InputError("a sound ends before it has begun; put offset_s after onset_s.")

    @property
    def event(self) -> Event:
        place = Place(self.azimuth_deg, self.elevation_deg, _DISTANCE_M, self.turn_deg_s)
        return Event(self.sound, self.onset_s, self.offset_s, place)

    def clip(self) -> np.ndarray:
        index = np.arange(round((self.offset_s - self.onset_s) * RATE))
        fade = np.minimum(np.minimum(index, index[::-1]) / (_FADE_S * RATE), 1)
        sound = np.resize(builtin_sound(self.sound, RATE), len(index))
        return (10 ** (self.gain_db / 20) * fade * sound).astype(np.float32)


@dataclass(frozen=True)
class ScriptedScene(Settings):
    name: str = ""
    sounds: tuple[ScriptedSound, ...] = ()
    order: int = setting(3, "Order", "The Ambisonic order.", low=1, high=MAX_ORDER)
    noise_db: float = setting(
        _NO_NOISE_DB, "Noise", "Diffuse white noise, re the sounds.", low=_NO_NOISE_DB, high=20
    )
    reverberant: bool = setting(False, "Reverberant", "In a room with a T60 of 0.5 s.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.reverberant and any(sound.turn_deg_s for sound in self.sounds):
            raise InputError("sounds cannot move in a reverberant scene; leave turn_deg_s out.")

    def render(self, progress: Progress = unreported) -> tuple[Recording, list[Track]]:
        """The sound, which is the same every time, and its true directions."""
        rng, order = np.random.default_rng(0), self.order
        space = (
            SmallRoom(order, RATE, rng)
            if self.reverberant
            else FreeField(order, RATE, on_grid=False, moving=False)
        )
        length = round((max(sound.offset_s for sound in self.sounds) + _TAIL_S) * RATE)
        samples = np.zeros((length, channel_count(order)), np.float32)
        for sound in reporting(self.sounds, progress):
            start = round(sound.onset_s * RATE)
            heard = space.heard(sound.clip(), sound.event.place)[: length - start]
            samples[start : start + len(heard)] += heard
        if self.noise_db > _NO_NOISE_DB:
            gains = samples[:, 0].std() * 10 ** (self.noise_db / 20) / n3d_gains(order)
            samples += rng.standard_normal(samples.shape, np.float32) * gains.astype(np.float32)
        samples *= _PEAK / max(np.abs(samples).max(), 1e-9)
        tracks = [sound.event.track(source) for source, sound in enumerate(self.sounds, start=1)]
        return Recording(samples, RATE, name=self.name), tracks
