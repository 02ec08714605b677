"""Labelled Ambisonic scenes, made from a seed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from seldcore.audio.recording import Recording
from seldcore.errors import InputError
from seldcore.progress import Progress, reporting, unreported
from seldcore.settings import Settings, setting
from seldcore.simulation.scenes_events import Clips, Event, draw_clips, place_apart
from seldcore.simulation.scenes_everyday import everyday_events
from seldcore.simulation.scenes_responses import Response
from seldcore.simulation.scenes_spaces import FreeField, Hall, Measured, SmallRoom, Space, Turned
from seldcore.spatial.harmonics import MAX_ORDER, channel_count, n3d_gains, order_of
from seldcore.spatial.tracks import Track, joined_by_source

NOISE_DB = {
    "anechoic": None,
    "noisy": -20.0,
    "moving": -40.0,
    "room": -30.0,
    "hall": -30.0,
    "measured": -30.0,
    "everyday": -20.0,
}
"""The kinds of scene, each with the level of its diffuse noise re the scene's mean power."""
EVERYDAY_S = 40.0
PEAK = 0.5
_ONE_SIDE_DEG = 50.0
MAX_SAMPLES = 2**29
SCENE_NAME = re.compile(r"[a-z]+_n\d_ov\d+_seed\d+_scene\d+")


@dataclass(frozen=True)
class SceneSettings(Settings):
    """What kind of labelled scene `make_scene` makes.

    Parameters
    ----------
    kind : {"anechoic", "noisy", "moving", "room", "hall", "measured", "everyday"}
    order : int
        The Ambisonic order.
    overlap : int
        The most events that sound at once. In an everyday scene, besides the two talkers.
    duration_s : float
        Its length in seconds.
    sample_rate : int
        In hertz.

    Examples
    --------
    >>> SceneSettings("room", order=3).overlap
    2
    """

    kind: str = setting(
        "anechoic",
        "Kind",
        "Free field; with noise; with moving sources; a room; a hall heard through a flawed "
        "microphone; your own measured responses; or two talkers and other things that stay put.",
        choices=tuple(NOISE_DB),
    )
    order: int = setting(1, "Order", "The Ambisonic order.", low=1, high=MAX_ORDER)
    overlap: int = setting(
        2,
        "Overlap",
        "The most events that sound at once. In an everyday scene, besides the talkers.",
        low=1,
        high=20,
    )
    duration_s: float = setting(
        30.0,
        "Length",
        f"Each scene's length ({EVERYDAY_S:g} s for an everyday one).",
        low=1,
        high=3600,
        unit="s",
    )
    sample_rate: int = setting(
        16_000, "Sample rate", "The scenes' sample rate.", low=8000, high=96_000, unit="Hz"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.duration_s * self.sample_rate * channel_count(self.order) > MAX_SAMPLES:
            raise InputError(
                f"A scene would take over {4 * MAX_SAMPLES // 2**30} GiB; "
                "lower its length, order or sample rate."
            )


def scene_settings(values: Mapping[str, Any]) -> SceneSettings:
    """Settings with those values, and with the kind's own length if they give none."""
    settings = SceneSettings().changed(values)
    own_length = settings.kind == "everyday" and "duration_s" not in values
    return settings.changed({"duration_s": EVERYDAY_S}) if own_length else settings


@dataclass(frozen=True, eq=False)
class LabelledScene:
    name: str
    samples: np.ndarray
    """(frames, channels) of float32 AmbiX."""
    sample_rate: int
    events: list[Event]

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.sample_rate

    @property
    def reference(self) -> list[Track]:
        """One track a source."""
        tracks = [event.track(event.source or row) for row, event in enumerate(self.events, 1)]
        return joined_by_source(tracks)

    @property
    def recording(self) -> Recording:
        return Recording(self.samples, self.sample_rate, name=self.name)


def make_scene(
    settings: SceneSettings,
    seed: int = 0,
    clips: Clips | None = None,
    responses: Sequence[Response] = (),
    index: int = 0,
    progress: Progress = unreported,
    talkers: Clips | None = None,
) -> LabelledScene:
    """Make a labelled scene. Its events are the same at every order.

    Parameters
    ----------
    settings : SceneSettings
        Its kind, order, overlap, length in seconds and sample rate in hertz.
    seed, index : int
        It is scene number `index` of that seed.
    clips : Clips, optional
        The dry sounds. By default, the built-in ones.
    responses : list of Response, optional
        Measured responses, for the kinds "measured" and "everyday".
    progress : callable, optional
        Is called with the share of the work that is done.
    talkers : Clips, optional
        Dry speech, for the kind "everyday". By default it is synthesised.

    Returns
    -------
    LabelledScene
        Its `recording`, and its `reference` with one track a source.

    Examples
    --------
    >>> scene = make_scene(SceneSettings("noisy", order=2, duration_s=5), seed=1)
    >>> scene.samples.shape
    (80000, 9)
    """
    if seed < 0:
        raise InputError(f"The seed cannot be {seed}; give a whole number from 0.")
    timing, placing, building, hissing = np.random.default_rng([seed, index]).spawn(4)
    space = _space(settings, responses, building)
    rate = settings.sample_rate
    length = round(settings.duration_s * rate)
    samples = np.zeros((length, channel_count(settings.order)), np.float32)
    events: list[Event] = []
    clips, drawn = clips or Clips(), []
    if settings.kind == "everyday":
        things = [clips.draw(timing, rate) for _ in range(timing.integers(settings.overlap) + 1)]
        events = everyday_events(space, talkers or Clips(), things, samples, rate, placing)
    else:
        drawn = draw_clips(clips, timing, settings.overlap, length, rate)
    for start, sound, clip in reporting(drawn, progress):
        place = place_apart(lambda: space.draw(placing), start / rate, events)
        events.append(Event(sound, start / rate, (start + len(clip)) / rate, place))
        heard = space.heard(clip, place)[: length - start]
        samples[start : start + len(heard)] += heard

    if (noise_db := NOISE_DB[settings.kind]) is not None:
        add_diffuse_noise(samples, noise_db, rate, hissing)
    samples *= PEAK / max(samples.max(), -samples.min(), 1e-9)
    return LabelledScene(scene_name(settings, seed, index), samples, rate, events)


def scene_name(settings: SceneSettings, seed: int, index: int) -> str:
    return f"{settings.kind}_n{settings.order}_ov{settings.overlap}_seed{seed}_scene{index:03}"


def _space(
    settings: SceneSettings, responses: Sequence[Response], rng: np.random.Generator
) -> Space:
    kind, order, rate = settings.kind, settings.order, settings.sample_rate
    if kind == "measured" or (kind == "everyday" and responses):
        if not responses:
            raise InputError("Measured scenes need impulse responses; give a folder of them.")
        if any(response.samples.shape[1] != channel_count(order) for response in responses):
            raise InputError(f"The responses are not of order {order}; read them at that order.")
        vectors = np.array([response.place.vectors() for response in responses])
        # Responses that all come from one side are taken to be one from each of many rooms.
        if kind == "everyday" and (vectors @ vectors.T).min() > np.cos(np.radians(_ONE_SIDE_DEG)):
            return Turned(responses[int(rng.integers(len(responses)))])
        return Measured(responses)
    if responses:
        raise InputError(f"Scenes of kind {kind} use no measured responses; choose kind measured.")
    if kind in ("room", "everyday"):
        return SmallRoom(order, rate, rng)
    if kind == "hall":
        return Hall(order, rate, rng, places=max(8, 3 * settings.overlap))
    return FreeField(order, rate, on_grid=kind == "anechoic", moving=kind == "moving")


def add_diffuse_noise(
    samples: np.ndarray, level_db: float, sample_rate: int, rng: np.random.Generator
) -> None:
    """Add pink diffuse noise to (frames, channels) of AmbiX, `level_db` above its mean power."""
    rms = np.sqrt(np.mean(np.square(samples[:, 0]), dtype=float)) * 10 ** (level_db / 20)
    for channel, gain in enumerate(rms / n3d_gains(order_of(samples.shape[1]))):
        samples[:, channel] += gain * _pink_noise(rng, len(samples), sample_rate)


def _pink_noise(rng: np.random.Generator, length: int, sample_rate: int) -> np.ndarray:
    """Unit power, shared equally among the octaves from 20 Hz up."""
    hertz = np.fft.rfftfreq(length, 1 / sample_rate)
    white = rng.standard_normal(2 * len(hertz), np.float32).view(np.complex64)
    slope = (hertz >= 20) / np.sqrt(np.maximum(hertz, 20), dtype=np.float32)
    noise = np.fft.irfft(white * slope, length)
    return noise / noise.std()
