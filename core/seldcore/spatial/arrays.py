"""Microphone arrays: the ones that we know, and the user's own from a geometry file."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from seldcore.errors import InputError
from seldcore.files import PathLike, read_document
from seldcore.spatial.directions import to_vectors

SOUND_SPEED_M_S = 343.0
"""For microphones and heads. A room has its own, from its air."""
MAX_CAPSULES = 128
MAX_RADIUS_M = 1.0
PATTERNS = {"omni": 1.0, "subcardioid": 0.7, "cardioid": 0.5, "supercardioid": 0.37}
"""The α of each pattern α + (1 − α) cos γ."""


@dataclass(frozen=True, eq=False)
class Array:
    positions_m: np.ndarray
    """(capsules, 3), from the array's centre."""
    rigid: bool = False
    """Whether the capsules are set into a hard sphere."""
    omni_share: float = 1.0
    """The α of an open array's capsules, which point outwards."""

    @cached_property
    def coincident(self) -> "Array":
        """The same capsules, drawn in to a hundredth of their distance from the centre."""
        return replace(self, positions_m=self.positions_m / 100)


def _on_sphere(radius_m: float, angles_deg: Any) -> np.ndarray:
    return radius_m * to_vectors(*np.transpose(angles_deg))


_TETRAHEDRON = [(45, 35.264), (-45, -35.264), (135, -35.264), (-135, 35.264)]
_EM32 = [
    *((0, 21), (32, 0), (0, -21), (-32, 0), (0, 58), (45, 35), (69, 0), (45, -35)),
    *((0, -58), (-45, -35), (-69, 0), (-45, 35), (91, 69), (90, 32), (90, -31), (89, -69)),
    *((180, 21), (-148, 0), (180, -21), (148, 0), (180, 58), (-135, 35), (-111, 0), (-135, -35)),
    *((180, -58), (135, -35), (111, 0), (135, 35), (-91, 69), (-90, 32), (-90, -32), (-89, -69)),
]
_ZM1 = [
    *((0, 90), (0.2, 48.1), (120.1, 48.1), (-119.9, 48.2)),
    *((azimuth, 19.4) for azimuth in (-82.2, -37.6, 37.9, 82.3, 157.9, -157.6)),
    *((azimuth, -19.4) for azimuth in (-142.1, -97.7, -22.1, 22.4, 97.8, 142.4)),
    *((-179.8, -48.1), (-59.9, -48.1), (60.1, -48.2)),
]
ARRAYS = {
    "a-format": Array(_on_sphere(0.015, _TETRAHEDRON), omni_share=0.5),
    "em32": Array(_on_sphere(0.042, _EM32), rigid=True),
    "zm1": Array(_on_sphere(0.049, _ZM1), rigid=True),
    "dcase-mic": Array(_on_sphere(0.042, [_EM32[n - 1] for n in (6, 10, 26, 22)]), rigid=True),
}

_KEYS = ("baffle", "pattern", "radius_m", "directions_deg", "positions_m")


def read_geometry(path: PathLike) -> Array:
    """The array in a TOML geometry file, as docs/formats.md describes it."""
    table = read_document(path, "geometry", 1)
    for key in table:
        if key not in _KEYS:
            raise InputError(f"{path} has the unknown key {key!r}; use {', '.join(_KEYS)}.")
    baffle = str(table.get("baffle")).strip().lower()
    pattern = str(table.get("pattern", "omni")).strip().lower()
    if baffle not in ("rigid", "open"):
        raise InputError(f'{path} does not name its baffle; give baffle = "rigid" or "open".')
    if pattern not in (patterns := ["omni"] if baffle == "rigid" else list(PATTERNS)):
        raise InputError(
            f"{path} has the pattern {pattern!r}; for a baffle that is {baffle} "
            f"use {', '.join(patterns)}."
        )
    positions_m = _positions_m(Path(path), table)
    radii_m = np.linalg.norm(positions_m, axis=1)
    if not 4 <= len(radii_m) <= MAX_CAPSULES:
        raise InputError(f"{path} has {len(radii_m)} capsules; give 4 to {MAX_CAPSULES}.")
    if not 0.001 <= radii_m.max() <= MAX_RADIUS_M:
        raise InputError(
            f"{path} puts a capsule {radii_m.max():g} m from the centre; "
            f"give sizes in metres, from 0.001 to {MAX_RADIUS_M:g}."
        )
    if baffle == "rigid" and radii_m.min() < 0.95 * radii_m.max():
        raise InputError(f'{path} has capsules that are not on one sphere; use baffle = "open".')
    return Array(positions_m, baffle == "rigid", PATTERNS[pattern])


def _positions_m(path: Path, table: dict[str, Any]) -> np.ndarray:
    given = {key for key in _KEYS[2:] if key in table}
    try:
        if given == {"positions_m"}:
            positions_m = np.array([(x, y, z) for x, y, z in table["positions_m"]], float)
        elif given == {"radius_m", "directions_deg"}:
            angles_deg = np.array([(a, e) for a, e in table["directions_deg"]], float)
            if (np.abs(angles_deg[:, 1]) > 90).any():
                raise InputError(
                    f"{path} has an elevation beyond ±90°; give [azimuth, elevation], "
                    "with elevation measured from the horizon."
                )
            positions_m = _on_sphere(max(float(table["radius_m"]), 0), angles_deg)
        else:
            raise ValueError(given)
        return np.asarray_chkfinite(positions_m).reshape(-1, 3)
    except InputError:
        raise
    except (TypeError, ValueError, IndexError) as error:
        raise InputError(
            f"{path} does not place its capsules; give either positions_m = [[x, y, z], …] "
            "or radius_m with directions_deg = [[azimuth, elevation], …]."
        ) from error
