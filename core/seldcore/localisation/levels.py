"""Each source's level, measured from the audio through a beam that rejects the other sources."""

from collections.abc import Sequence

import numpy as np

from seldcore.localisation.frames import SourcePath
from seldcore.spatial.harmonics import n3d

_REJECTION = 300.0
"""How much louder than diffuse sound each source is taken to be when the beams are designed."""
_ROWS_AT_ONCE = 2**16


def levels_db(
    covariances: np.ndarray, first_frame: int, sources: Sequence[SourcePath]
) -> np.ndarray:
    """The mean power of each source while it sounds, in dB re a full-scale square wave.

    Parameters
    ----------
    covariances : (frames, 4, 4) array
        The first-order N3D covariance of each frame from `first_frame` on.
    sources
        There is at least one.
    """
    counts = [len(each.frames) for each in sources]
    frame, vectors = map(np.concatenate, zip(*sources, strict=True))
    frame, gains = frame - first_frame, n3d(1, vectors)
    # MVDR beams for a model of each frame: diffuse sound and a plane wave for each source.
    model = np.tile(np.eye(4) / _REJECTION, (len(covariances), 1, 1))
    for i, j in np.ndindex(4, 4):
        model[:, i, j] += np.bincount(frame, gains[:, i] * gains[:, j] / 4, len(model))
    power = np.empty(len(frame))
    for first in range(0, len(frame), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        beams = np.linalg.solve(model[frame[rows]], gains[rows, :, None])[..., 0]
        beams /= (beams * gains[rows]).sum(axis=1, keepdims=True)
        power[rows] = np.einsum("ri,rij,rj->r", beams, covariances[frame[rows]], beams)
    mean_power = np.add.reduceat(power, np.cumsum(counts) - counts) / counts
    return 10 * np.log10(np.maximum(mean_power, 1e-30))
