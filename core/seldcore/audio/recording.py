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
    """A spatial recording, which gives any stretch of itself as AmbiX.

    Use `open_recording` for a file. Samples that are given here are not checked against their
    convention.

    Parameters
    ----------
    samples : array_like, shape (frames, channels)
        Floats at a full scale of ±1, or signed integers, which are scaled to that.
    sample_rate : int
        In Hz, from 1,000 to 768,000.
    convention : str or path
        "ambix", "n3d", "fuma", "a-format", "em32", "zm1", "dcase-mic" or a geometry file.
    name : str
        What messages call it.
    orientation : Orientation
        How the microphone stood. The sound is turned upright as it is read.
    adaptor : ndarray, shape (channels, used), optional
        `samples @ adaptor` are the convention's own channels.

    Attributes
    ----------
    order : int
        Its Ambisonic order.
    bands_hz : tuple of (float, float)
        For each order from 1 up, the band in which it holds.

    Raises
    ------
    InputError
        If the shape or the sample rate does not suit the convention.

    Examples
    --------
    >>> fuma = np.ones((48_000, 1)) * [0.5**0.5, 0, 1, 0]  # W X Y Z, from the left
    >>> recording = Recording(fuma, 48_000, "fuma")
    >>> recording.order, recording.duration_s
    (1, 1.0)
    >>> recording.read(0, 1).round(3).tolist()  # W Y Z X
    [[1.0, 1.0, 0.0, 0.0]]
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
        """Its file or its first part, or None if it was made from an array."""
        return self.paths[0] if self.paths else None

    @property
    def frames(self) -> int:
        """Its length in samples, at its own sample rate."""
        return self._samples.shape[0]

    @property
    def duration_s(self) -> float:
        """Its length in seconds."""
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
        """A stretch as AmbiX (ACN order, SN3D), turned upright.

        Parameters
        ----------
        start, stop : int
            In samples at `sample_rate`. Outside the recording there is silence.
        sample_rate : int, optional
            In Hz. By default, the recording's own.
        order : int, optional
            From 1 to the recording's own, which is the default.
        whole_band : bool
            Whether to keep a raw array's orders above their `bands_hz`, where their directions are
            rough. That suits listening, but not locating.

        Returns
        -------
        ndarray of float32, shape (stop - start, (order + 1) ** 2)

        Examples
        --------
        >>> Recording(np.zeros((48_000, 9)), 48_000).read(0, 8_000, 16_000, order=1).shape
        (8000, 4)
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
        """All of it as (frames, channels) in its own convention, not turned upright."""
        samples = self._samples[: self.frames]
        return samples if self._adaptor is None else samples @ self._adaptor

    def head_locked(self, start: int, stop: int, sample_rate: int) -> np.ndarray:
        """The (stop - start, 2) stereo that goes straight to the ears, counted at `sample_rate`.

        It is silence for a recording that has none.
        """
        if self._layout.head_locked is None:
            return np.zeros((stop - start, 2), np.float32)
        stored = partial(self._mixed, self._layout.head_locked.astype(np.float32), False)
        return resampled_stretch(stored, self.sample_rate, sample_rate, start, stop)

    def encoding_error(self, hertz: float, order: int) -> float:
        """The share of a plane wave's power at `hertz` that a raw array's encoder gets wrong.

        It is that of the worst order up to `order`, and 0 for an Ambisonic recording.
        """
        return encoding_error(self._layout.array, hertz, order) if self._layout.array else 0.0

    def close(self) -> None:
        """Close its files, of which a process may hold only so many, until the next read."""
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
    """Open a recording, without reading all of it into memory.

    Parameters
    ----------
    path : path or sequence of paths
        A file, any one part of a split recording, or all the parts in their channels' order.
    convention : str or path, optional
        As for `Recording`. By default it is the one that the file declares, or else AmbiX, and it
        is checked against the signal. One that is given always stands.
    orientation : Orientation, optional
        How the microphone stood. By default, as the file notes, or else upright. One that is
        given replaces the note, unless it is a `Turn`, which adds to it.

    Returns
    -------
    Recording
        Its `why` says how it is read, and names any dead channel.

    Raises
    ------
    ConventionError
        If no convention is given and the channels do not fit the one that would be used.
    InputError
        If the file cannot be read. `ConventionError` is one too.

    Examples
    --------
    >>> recording = open_recording("take.wav", "fuma")  # doctest: +SKIP
    >>> recording.why  # doctest: +SKIP
    'Read as FuMa, order 1: you chose it.'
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
