"""How a convention makes AmbiX of so many channels."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from seldcore.errors import InputError
from seldcore.files import PathLike
from seldcore.spatial import encoders
from seldcore.spatial.arrays import ARRAYS, Array, read_geometry
from seldcore.spatial.conventions import (
    AMBISONIC,
    CONVENTIONS,
    ambix_matrix,
    channel_counts,
    whole_orders,
)
from seldcore.spatial.harmonics import order_of
from seldcore.wording import counted


class ConventionError(InputError):
    """A recording's channels are not what they were taken to be.

    Attributes
    ----------
    problem : str
        The message without its advice on flags, for a window that offers buttons.
    likely : tuple of str
        The conventions to read it in instead, the likeliest first. There may be none.
    choices : tuple of str
        `likely`, then any that fit too poorly to advise, then the one that was doubted if the
        user may insist on it. Each can be given to `open_recording`.
    raw : bool
        Whether the channels may be microphones that a geometry file can describe.
    """

    def __init__(
        self,
        problem: str,
        likely: tuple[str, ...],
        taken: str | None = None,
        remedy: str = "",
        raw: bool = False,
        untested: tuple[str, ...] = (),
    ) -> None:
        self.problem, self.likely, self.raw = problem, likely, raw
        self.choices = (*likely, *untested, *filter(None, [taken]))
        advice = remedy or "give " + " or ".join(f"--convention {key}" for key in likely)
        if taken:
            advice += f", or give --convention {taken} to read it as {CONVENTIONS[taken]} anyway"
        super().__init__(f"{problem}; {advice}.")
        self._arguments = (problem, likely, taken, remedy, raw, untested)

    def __reduce__(self) -> tuple[type, tuple]:
        return type(self), self._arguments


@dataclass(frozen=True, eq=False)
class Layout:
    """How a file's stored channels map to AmbiX and to head-locked stereo."""

    matrix: np.ndarray
    """`stored @ matrix` is AmbiX, or the signals of `array`'s capsules."""
    array: Array | None = None
    head_locked: np.ndarray | None = None
    """`stored @ head_locked` is the stereo that goes straight to the ears."""
    mixed: bool = False
    """Whether it has only some of an order's channels."""

    @property
    def coincident(self) -> "Layout":
        """The same, but with cardioids at one point, as in much simulated A-format."""
        directional = self.array and self.array.omni_share < 1
        return replace(self, array=self.array.coincident) if self.array and directional else self

    @property
    def bands_hz(self) -> tuple[encoders.Band, ...]:
        if self.array:
            return encoders.bands_hz(self.array)
        return ((0.0, np.inf),) * order_of(self.matrix.shape[1])


def convention_key(convention: PathLike) -> str:
    """A key of `CONVENTIONS` however it is spelt, or the absolute path of a geometry file."""
    if Path(convention).suffix.lower() == ".toml":
        return str(Path(convention).absolute())
    typed = str(convention).strip().lower().replace("_", "-")
    for key, name in CONVENTIONS.items():
        if typed in (key, key.replace("-", ""), name.lower()):
            return key
    raise InputError(
        f"{str(convention)!r} is not a convention; "
        f"use {', '.join(CONVENTIONS)} or a .toml geometry file."
    )


def convention_name(key: str) -> str:
    return CONVENTIONS.get(key) or f"the array in {Path(key).name}"


def fitting_conventions(channels: int) -> list[str]:
    """The keys of the conventions that have a layout for so many channels."""
    return [key for key in CONVENTIONS if _fits(key, channels)]


def usual_channel_counts(key: str) -> list[int]:
    """The counts of an array's capsules or a convention's full sets, the lowest first."""
    if key in AMBISONIC:
        return [count for count in channel_counts(key) if count in channel_counts("ambix")]
    return [len((ARRAYS.get(key) or read_geometry(key)).positions_m)]


def _fits(key: str, channels: int) -> bool:
    if key in ARRAYS:
        return channels in usual_channel_counts(key)
    return channels in channel_counts(key) or _has_pair(key, channels)


def _has_pair(key: str, channels: int) -> bool:
    return channels - 2 in usual_channel_counts(key) and channels not in channel_counts(key)


def layout(key: str, channels: int, name: str, adaptor: np.ndarray | None = None) -> Layout:
    """The `Layout` of a convention for a number of stored channels.

    Parameters
    ----------
    key : str
        A key of `CONVENTIONS`, or the path of a geometry file.
    channels : int
    name : str
        The recording's, for the `InputError` that is raised if the count does not suit.
    adaptor : ndarray, shape (channels, used), optional
        `stored @ adaptor` are the convention's own channels.
    """
    adaptor = np.eye(channels) if adaptor is None else adaptor
    channels = adaptor.shape[1]
    if key in AMBISONIC:
        if not _fits(key, channels):
            *counts, last = map(str, channel_counts(key))
            raise _misfit(key, channels, name, f"{', '.join(counts)} or {last}")
        count = channels - 2 * _has_pair(key, channels)
        full = adaptor[:, :count] @ ambix_matrix(key, count)
        found = Layout(
            whole_orders(full), head_locked=adaptor[:, count:] if count < channels else None
        )
        return replace(found, mixed=bool(full.any(axis=0).sum() != found.matrix.shape[1]))
    array = ARRAYS.get(key) or read_geometry(key)
    if len(array.positions_m) != channels:
        raise _misfit(key, channels, name, str(len(array.positions_m)))
    if not encoders.bands_hz(array):
        raise InputError(
            f"{key} describes an array that cannot tell all directions apart at any frequency; "
            "check that its capsules surround the centre and do not lie in one plane."
        )
    return Layout(adaptor, array)


def _misfit(key: str, channels: int, name: str, counts: str) -> InputError:
    problem = (
        f"{name} has {counted(channels, 'channel')}, which is not "
        f"{convention_name(key)} (it takes {counts})"
    )
    # Nearly any count is some mix of FuMa's orders, so that is no reason to suggest FuMa.
    fitting = fitting_conventions(channels)
    if others := [each for each in fitting if each != "fuma" or "ambix" in fitting]:
        return ConventionError(problem, tuple(others))
    return InputError(
        f"{problem}; use an Ambisonic recording, with all its parts in one folder if it is split"
        f"{', or give --geometry for a raw array that is not flat' * (channels >= 4)}."
    )
