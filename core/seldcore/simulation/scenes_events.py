"""What sounds in a scene, when and where."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from seldcore.audio.reading import audio_files, read_mono
from seldcore.errors import InputError
from seldcore.files import PathLike
from seldcore.simulation.sounds import BUILTIN_SOUNDS, builtin_sound
from seldcore.spatial.directions import angle_between_deg, to_vectors
from seldcore.spatial.tracks import Track

GAP_S = (0.25, 0.5)
APART_DEG = 10.0
_SHORTEST_CUT_S = 0.25
_DRAWS = 1000

Random = np.random.Generator


@dataclass(frozen=True)
class Place:
    """Where an event starts, and how fast it turns to the left."""

    azimuth_deg: float
    elevation_deg: float
    distance_m: float = float("nan")
    turn_deg_s: float = 0.0

    def vectors(self, since_onset_s: np.ndarray | float = 0.0) -> np.ndarray:
        return to_vectors(self.azimuth_deg + self.turn_deg_s * since_onset_s, self.elevation_deg)


@dataclass(frozen=True)
class Event:
    sound: str
    onset_s: float
    offset_s: float
    place: Place
    source: int = 0
    """The number of the thing that made it, or 0 if each event is a thing of its own."""

    def track(self, source: int) -> Track:
        length_s = self.offset_s - self.onset_s
        since_s = np.linspace(0, length_s, 2 + int(abs(self.place.turn_deg_s) * length_s))
        time_s, vectors = self.onset_s + since_s, self.place.vectors(since_s)
        return Track(source, self.onset_s, self.offset_s, time_s, vectors, name=self.sound)


class Clips:
    """The sounds that scenes are made of: files and folders, or else the built-in ones."""

    def __init__(self, paths: PathLike | Iterable[PathLike] | None = None) -> None:
        listed = [paths] if isinstance(paths, str | os.PathLike) else paths
        self.files = audio_files(listed or [], recursive=True)

    def draw(self, rng: Random, sample_rate: int) -> tuple[str, np.ndarray]:
        """A sound's name, and its samples with a peak of 1."""
        if self.files:
            file = self.files[rng.integers(len(self.files))]
            if not file.is_file():
                raise InputError(f"{file} does not exist; check the path.")
            return file.stem, _clip(file, file.stat().st_mtime_ns, sample_rate)
        name = str(rng.choice(BUILTIN_SOUNDS))
        loop = builtin_sound(name, sample_rate)
        index = np.arange(round(rng.uniform(0.5, 2.5) * sample_rate))
        fade = np.minimum(np.minimum(index + 1, len(index) - index) / (0.005 * sample_rate), 1)
        excerpt = fade * loop.take(round(rng.random() * len(loop)) + index, mode="wrap")
        return name, (excerpt / np.abs(excerpt).max()).astype(np.float32)


@lru_cache(maxsize=256)
def _clip(file: Path, modified_ns: int, sample_rate: int) -> np.ndarray:
    samples = read_mono(file, sample_rate)
    peak = np.abs(samples).max(initial=0)
    if peak == 0:
        raise InputError(f"{file} is silent; take it out of the sounds.")
    # An event is active for its whole clip, so padding would be labelled as sound.
    sounding = np.abs(samples) > 1e-5 * peak
    return samples[sounding.argmax() : len(samples) - sounding[::-1].argmax()] / peak


def draw_clips(
    clips: Clips, rng: Random, lanes: int, length: int, sample_rate: int
) -> list[tuple[int, str, np.ndarray]]:
    """The first sample, name and samples of each event, in order. The scene's end cuts them."""
    drawn = []
    for _ in range(lanes):
        start = round(rng.uniform(*GAP_S) * sample_rate)
        while start + _SHORTEST_CUT_S * sample_rate < length:
            name, samples = clips.draw(rng, sample_rate)
            drawn.append((start, name, samples[: length - start]))
            start += len(samples) + round(rng.uniform(*GAP_S) * sample_rate)
    return sorted(drawn, key=lambda event: event[0])


def place_apart(draw: Callable[[], Place], onset_s: float, earlier: Iterable[Event]) -> Place:
    """A place at least `APART_DEG` from every event that is still sounding at `onset_s`."""
    taken = [e.place.vectors(onset_s - e.onset_s) for e in earlier if e.offset_s > onset_s]
    for _ in range(_DRAWS):
        place = draw()
        angles_deg = angle_between_deg(np.reshape(taken, (-1, 3)), place.vectors())
        if (angles_deg >= APART_DEG - 1e-6).all():
            return place
    raise InputError(
        f"There are too few directions for {len(taken) + 1} events at once, {APART_DEG:g}° apart; "
        "lower the overlap or add responses from other directions."
    )
