"""Heads to listen through: one that we compute, or the user's SOFA file."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from seldcore.audio.resampling import resample
from seldcore.errors import InputError
from seldcore.files import PathLike
from seldcore.spatial.arrays import SOUND_SPEED_M_S
from seldcore.spatial.directions import normalised, to_vectors
from seldcore.spatial.grid import fibonacci_grid

HEAD_RADIUS_M = 0.0875
MAX_SOFA_VALUES = 2**27


@dataclass(frozen=True, eq=False)
class Head:
    name: str
    sample_rate: int
    vectors: np.ndarray
    """(directions, 3): where each pair of responses comes from."""
    responses: np.ndarray
    """(directions, 2, taps), left ear first."""


@cache
def computed_head(sample_rate: int) -> Head:
    """A sphere's delay and shadow, and outer ears that dull the back and notch by elevation."""
    vectors = fibonacci_grid().vectors
    taps = 2 * round(sample_rate / 375)
    hertz = np.fft.rfftfreq(taps, 1 / sample_rate)
    transit_s = HEAD_RADIUS_M / SOUND_SPEED_M_S
    from_ear = np.arccos(vectors @ to_vectors([90, -90], 0).T)[..., None]

    # Woodworth's path: straight to the sphere, then round it.
    delay_s = transit_s * np.where(from_ear < np.pi / 2, -np.cos(from_ear), from_ear - np.pi / 2)
    # A shelf that lifts highs on the near side, and is lowest 150° from the ear.
    shelf = 1.05 + 0.95 * np.cos(from_ear * 180 / 150)
    scaled = 1j * np.pi * hertz * transit_s
    shadow = (1 + shelf * scaled) / (1 + scaled)

    x, z = vectors[:, 0, None, None], vectors[:, 2, None, None]
    flap_db = -9 * np.maximum(-x, 0) * hertz**2 / (hertz**2 + 3000**2)
    notch_db = -6 * (1 - z) * np.exp(-(((hertz - 8000 - 2500 * z) / 1200) ** 2))
    spectra = shadow * 10 ** ((flap_db + notch_db) / 20)
    spectra = spectra * np.exp(-2j * np.pi * hertz * (delay_s + 0.001))
    return Head("Computed head", sample_rate, vectors, np.fft.irfft(spectra, taps))


def read_sofa(path: PathLike, sample_rate: int) -> Head:
    """The head in a SOFA file of impulse responses (SimpleFreeFieldHRIR), at `sample_rate`."""
    import h5py

    problem = InputError(
        f"{path} is not a SOFA file of head-related impulse responses; "
        "choose one in the SimpleFreeFieldHRIR convention."
    )
    try:
        with h5py.File(path, "r") as sofa:
            if sofa["Data.IR"].size > MAX_SOFA_VALUES:
                raise problem
            responses = np.asarray(sofa["Data.IR"], dtype=float)
            rate = round(float(np.ravel(sofa["Data.SamplingRate"])[0]))
            delays = np.broadcast_to(sofa.get("Data.Delay", 0), responses.shape[:2])
            vectors = _heard_from(sofa, len(responses))
    except (OSError, KeyError, ValueError) as error:
        raise problem from error
    usable = np.isfinite(responses).all() and np.isfinite(vectors).all() and responses.any()
    usable = usable and rate >= 1000 and ((delays >= 0) & (delays < rate / 10)).all()
    if responses.ndim != 3 or responses.shape[1] != 2 or not usable:
        raise problem

    taps = responses.shape[2] + int(np.ceil(delays.max()))
    shift = np.exp(-2j * np.pi * np.fft.rfftfreq(taps) * delays[..., None])
    columns = np.fft.irfft(np.fft.rfft(responses, taps) * shift, taps).reshape(-1, taps).T
    responses = resample(np.ascontiguousarray(columns), rate, sample_rate).T
    return Head(str(path), sample_rate, vectors, responses.reshape(len(vectors), 2, -1))


def _heard_from(sofa: Any, count: int) -> np.ndarray:
    """(count, 3): each source's direction in the axes of the listener, who may face any way."""

    def points(name: str, default: tuple[int, int, int], kind: str = "cartesian") -> np.ndarray:
        if name not in sofa:
            return np.tile(default, (count, 1))
        rows = np.broadcast_to(np.asarray(sofa[name], dtype=float).reshape(-1, 3), (count, 3))
        if "cartesian" in str(sofa[name].attrs.get("Type", kind)).lower():
            return rows
        # Some files give only the angles, with a distance of 0.
        return to_vectors(*rows.T[:2]) * np.where(rows[:, 2:], rows[:, 2:], 1)

    # ListenerUp has no type of its own. Writers leave it as (0, 0, 1) beside a spherical view too.
    up = np.asarray(sofa.get("ListenerUp", (0, 0, 1)), dtype=float)
    up = points("ListenerUp", (0, 0, 1), "spherical" if np.abs(up).max() > 10 else "cartesian")
    front = normalised(points("ListenerView", (1, 0, 0)))
    left = normalised(np.cross(up, front))
    away = points("SourcePosition", (0, 0, 0), "spherical") - points("ListenerPosition", (0, 0, 0))
    if not (left.any(axis=1).all() and away.any()):
        raise ValueError("The listener faces no way, or has no sources round it.")
    return normalised(np.einsum("amc,mc->ma", [front, left, np.cross(front, left)], away))
