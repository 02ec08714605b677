"""Phantom sources: one cluster that lies between two real sources.

At first order a patch is too small to part two sounds that share their spectrum, such as two noises
or one voice from two loudspeakers, and its vote falls between them. Over a whole cluster the
covariance is sure enough to show both, by equation 3 of docs/methods.md.
"""

import numpy as np

from seldcore.localisation.constants import TrackerConstants
from seldcore.spatial.directions import angle_between_deg, normalised
from seldcore.spatial.harmonics import XYZ, n3d

_LOADING = 1e-4
"""An eigenvalue below this share of the largest counts as none."""
_CONE = np.diag([-3.0, 1, 1, 1])
"""A plane wave's N3D gains a have aᵀ C a = 0."""


def real_pair(
    covariances: np.ndarray, centre: np.ndarray, c: TrackerConstants
) -> np.ndarray | None:
    """The (2, 3) directions of the sources on either side of a phantom, or None if it is not one.

    Parameters
    ----------
    covariances : (frames, 4, 4) array
        The first-order N3D covariance of each of the cluster's frames.
    centre : (3,) array
        Its mean direction.
    """
    pair = _two_waves(covariances.sum(axis=0), c)
    if pair is None:
        return None
    apart, sides = angle_between_deg(pair[0], pair[1]), angle_between_deg(pair, centre)
    margin = c.phantom_offset * apart
    if (
        apart < np.degrees(c.phantom_least_angle)
        or sides.min() < margin
        or sides.sum() > apart + margin
    ):
        return None
    # Sounds that take turns or move make no phantom, so the two must be there throughout.
    beams = np.linalg.pinv(n3d(1, pair))
    powers = np.einsum("ik,fij,jk->fk", beams, covariances, beams)
    if np.mean(powers.min(axis=1) > c.phantom_balance * powers.max(axis=1)) < 0.5:
        return None
    for half in np.array_split(covariances, 2):
        own = _two_waves(half.sum(axis=0), c)
        if own is None or angle_between_deg(own[:, None], pair).min(axis=0).max() > margin:
            return None
    return pair


def _two_waves(covariance: np.ndarray, c: TrackerConstants) -> np.ndarray | None:
    """The directions of the two plane waves in a covariance, if it holds just two."""
    values, vectors = np.linalg.eigh(covariance.astype(float))
    gaps = np.diff(np.log(values.clip(min=0) + _LOADING * values[-1] + 1e-30))
    if gaps[1] < max(np.log(c.phantom_gap), gaps[0]):
        return None
    subspace = vectors[:, 2:]
    # The two mixes that lie on the cone balance its negative axis against its positive one.
    signs, axes = np.linalg.eigh(subspace.T @ _CONE @ subspace)
    if signs.prod() >= 0:
        return None
    gains = (subspace @ (axes * np.sqrt(np.abs(signs[::-1]))) @ [[1, 1], [1, -1]]).T
    return normalised(gains[:, XYZ] * np.sign(gains[:, :1]))
