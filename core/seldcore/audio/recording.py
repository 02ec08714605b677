"""An Ambisonic recording, which gives any stretch of itself as AmbiX at any rate and order."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from seldcore.audio.choosing import choose
from seldcore.audio.filtering import encoded_stretch
from seldcore.audio.layouts import convention_key, convention_name, layout
from seldcore.audio.parts import SplitFile, parts_of
from seldcore.audio.reading import finite_frames
from seldcore.audio.resampling import resampled_stretch
from seldcore.errors import InputError
from seldcore.files import PathLike
from seldcore.spatial.arrays import MAX_CAPSULES
from seldcore.spatial.encoders import encoding_error
from seldcore.spatial.harmonics import channel_count
from seldcore.spatial.rotation import UPRIGHT, Orientation, ambix_rotation
from seldcore.wording import clock

SAMPLE_RATES = range(1_000, 768_001)
MAX_DURATION_S = 24 * 3600


@runtime_checkable
class Store(Protocol):
    """Samples that are kept elsewhere, and slice like a (frames, channels) float32 array."""

    sample_rate: int

    @property
    def shape(self) -> tuple[int, int]: ...

    def __getitem__(self, frames: slice) -> np.ndarray: ...


class Recording:
    """`samples` is (frames, channels) in the given convention. Integers are scaled to ±1.

    `convention` is a key of `CONVENTIONS` or the path of a geometry file.
    """

    def __init__(
        self,
        samples: ArrayLike | Store,
        sample_rate: int,
        convention: PathLike = "ambix",
        name: str = "The recording",
        orientation: Orientation = UPRIGHT,
        adaptor: np.ndarray | None = None,
    ) -> None:
        self.name, self.orientation = name, orientation
        self._samples = samples if isinstance(samples, Store) else _as_floats(samples, name)
        self.paths = tuple(samples.paths) if isinstance(samples, SplitFile) else ()
        """Its file, or each of its parts."""
        self.stem = samples.stem if isinstance(samples, SplitFile) else name
        self.sample_rate = _within_limits(self._samples.shape, sample_rate, name)
        self.channels: int = (self._samples if adaptor is None else adaptor).shape[1]
        """How many channels its convention is applied to."""
        self.convention = convention_key(convention)
        self.reason = ""
        """Why it was read in that convention, as a clause."""
        self.notes: list[str] = []
        """Sentences on anything else that is unusual about its file."""
        self.defect = ""
        """A sentence that names its dead channels, if it was opened in spite of them."""
        self._not_finite: dict[int, float] = {}
        """For each second in which NaN or infinity has been read, the time of the first."""
        self._adaptor = adaptor
        self._layout = layout(self.convention, self._samples.shape[1], name, adaptor)
        self.bands_hz = self._layout.bands_hz
        """For each order from 1 up, the lowest and highest frequency at which it holds."""
        self.order = len(self.bands_hz)

        rotation = (
            None if orientation == UPRIGHT else ambix_rotation(self.order, orientation.matrix)
        )
        matrix = self._layout.matrix
        if rotation is not None and not self._layout.array:
            matrix, rotation = matrix @ rotation, None
        self._matrix, self._rotation = matrix.astype(np.float32), rotation
        self._as_stored = np.array_equal(matrix, np.eye(*matrix.shape))

    @property
    def path(self) -> Path | None:
        return self.paths[0] if self.paths else None

    @property
    def frames(self) -> int:
        return self._samples.shape[0]

    @property
    def duration_s(self) -> float:
        return self.frames / self.sample_rate

    @property
    def why(self) -> str:
        """How it is read and why, in a sentence or a few."""
        read_as = f"Read as {convention_name(self.convention)}, order {self.order}"
        sentences = [f"{read_as}: {self.reason}." if self.reason else f"{read_as}."]
        sentences += filter(None, [self.defect, *self.notes])
        if times_s := sorted(self._not_finite.values()):
            when = ", ".join(map(clock, times_s[:3])) + " and later" * (len(times_s) > 3)
            sentences.append(f"It has NaN or infinite samples at {when}, which count as silence.")
        if self._layout.array:
            low_hz, high_hz = self.bands_hz[0]
            sentences.append(f"This array gives directions from {low_hz:g} to {high_hz:g} Hz.")
        if self._layout.mixed:
            sentences.append(
                "It has mixed orders, of which the whole ones are used."
                if self._layout.matrix[:, 2].any()
                else "It has no height channel, so its sources lie on the horizon."
            )
        if self._layout.head_locked is not None:
            sentences.append("Two more channels are head-locked stereo: heard, but not located.")
        if self.orientation != UPRIGHT:
            sentences.append(f"Corrected for a microphone that stood {self.orientation}.")
        return " ".join(sentences)

    def read(
        self,
        start: int,
        stop: int,
        sample_rate: int | None = None,
        order: int | None = None,
        whole_band: bool = False,
    ) -> np.ndarray:
        """Samples `start` to `stop`, counted at `sample_rate`, as float32 AmbiX.

        There is silence before the recording's beginning and after its end. An order is silent
        above its band, unless `whole_band`: the ear prefers rough directions to none.
        """
        rate, order = sample_rate or self.sample_rate, order or self.order
        if order > self.order:
            raise InputError(f"{self.name} has no order {order}; give 1 to {self.order}.")
        channels, array = channel_count(order), self._layout.array
        matrix = self._matrix if array else self._matrix[:, :channels]
        stored = partial(self._mixed, matrix, self._as_stored)
        read = partial(resampled_stretch, stored, self.sample_rate, rate)
        if not array:
            return read(start, stop)
        ambix = encoded_stretch(read, array, rate, order, whole_band, start, stop)
        if self._rotation is None:
            return ambix
        return ambix @ self._rotation[:channels, :channels].astype(np.float32)

    def own_channels(self) -> np.ndarray:
        """All of it in its own convention, neither converted nor turned upright."""
        samples = self._samples[: self.frames]
        return samples if self._adaptor is None else samples @ self._adaptor

    def head_locked(self, start: int, stop: int, sample_rate: int) -> np.ndarray:
        """The (frames, 2) stereo to add to the ears, which is silence for most recordings."""
        if self._layout.head_locked is None:
            return np.zeros((stop - start, 2), np.float32)
        stored = partial(self._mixed, self._layout.head_locked.astype(np.float32), False)
        return resampled_stretch(stored, self.sample_rate, sample_rate, start, stop)

    def encoding_error(self, hertz: float, order: int) -> float:
        """The share of a plane wave's power that a raw array's encoder gets wrong. Otherwise 0."""
        return encoding_error(self._layout.array, hertz, order) if self._layout.array else 0.0

    def close(self) -> None:
        """Let go of its files, of which a system allows only so many. A later read reopens them."""
        for file in self._samples.files if isinstance(self._samples, SplitFile) else ():
            file.close()

    def _mixed(self, matrix: np.ndarray, as_stored: bool, start: int, stop: int) -> np.ndarray:
        first, last = max(start, 0), min(stop, self.frames)
        if first >= last:
            return np.zeros((stop - start, matrix.shape[1]), np.float32)
        stored, silenced = finite_frames(self._samples[first:last])
        times_s = (first + silenced) / self.sample_rate
        for second, index in zip(*np.unique(times_s.astype(int), return_index=True), strict=True):
            self._not_finite[second] = min(times_s[index], self._not_finite.get(second, np.inf))
        mixed = stored[:, : matrix.shape[1]] if as_stored else stored @ matrix
        if (first, last) == (start, stop):
            # A copy where the samples are still the caller's own.
            shared = as_stored and isinstance(self._samples, np.ndarray)
            return mixed.astype(np.float32, "C", copy=shared)
        padded = np.zeros((stop - start, matrix.shape[1]), np.float32)
        padded[first - start : last - start] = mixed
        return padded


def _as_floats(samples: ArrayLike, name: str) -> np.ndarray:
    array = np.asarray(samples)
    if array.ndim != 2 or array.dtype.kind not in "fi":
        raise InputError(f"{name} is not a table of real samples; give (frames, channels).")
    if array.shape[1] > max(MAX_CAPSULES, array.shape[0]):
        raise InputError(f"{name} has shape {array.shape}; transpose it to (frames, channels).")
    if array.dtype.kind == "i":
        return array.astype(np.float32) / -float(np.iinfo(array.dtype).min)
    return array


def _within_limits(shape: tuple[int, ...], sample_rate: int, name: str) -> int:
    if sample_rate not in SAMPLE_RATES:
        raise InputError(
            f"{name} has a sample rate of {sample_rate!r} Hz; resample it to a whole number "
            f"from {SAMPLE_RATES[0]} to {SAMPLE_RATES[-1]}."
        )
    if shape[0] > MAX_DURATION_S * sample_rate:
        raise InputError(f"{name} is longer than {MAX_DURATION_S // 3600} hours; split it.")
    if shape[1] > MAX_CAPSULES:
        raise InputError(f"{name} has {shape[1]} channels; export at most {MAX_CAPSULES}.")
    return int(sample_rate)


def open_recording(
    path: PathLike | Sequence[PathLike],
    convention: PathLike | None = None,
    orientation: Orientation | None = None,
) -> Recording:
    """Open a file, with its other parts if it is split, or a list of parts.

    With no `convention` it is the one that the file declares, or else AmbiX. A signal that clearly
    contradicts that raises `ConventionError`. A convention that is given always stands.
    """
    paths = [Path(path)] if isinstance(path, str | os.PathLike) else list(map(Path, path))
    if not paths:
        raise InputError("No file was given; name a recording or its parts.")
    source = SplitFile(parts_of(paths[0]) if len(paths) == 1 else paths)
    name = str(source.paths[0])
    _within_limits(source.shape, source.sample_rate, name)
    choice = choose(source, convention_key(convention) if convention else None, orientation)
    recording = Recording(
        source, source.sample_rate, choice.convention, name, choice.orientation, choice.adaptor
    )
    recording.reason, recording.notes, recording.defect = choice.reason, choice.notes, choice.defect
    return recording
