"""The decibel scale on which every picture of a map is drawn."""

import numpy as np

MAP_RANGE_DB = 24
"""A colour bar runs from this far below 0 dB."""


def decibels(power: np.ndarray) -> np.ndarray:
    """`power` in dB re its maximum."""
    return 10 * np.log10(np.maximum(power / max(float(power.max()), 1e-30), 1e-12))


def shades(level_db: np.ndarray) -> np.ndarray:
    """From 0 at the foot of the colour bar to 1 at its top."""
    return np.clip(1 + level_db / MAP_RANGE_DB, 0, 1)
