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


def real_pairs(
    covariances: np.ndarray, centres: np.ndarray, c: TrackerConstants
) -> tuple[np.ndarray, np.ndarray]:
    """Which clusters are phantoms, and the two sources on either side of each.

    Parameters
    ----------
    covariances : (clusters, 4, 4) array
        The first-order N3D covariance over each cluster's frames.
    centres : (clusters, 3) array
        Their mean directions.

    Returns
    -------
    is_phantom : (clusters,) array of bool
    pairs : (clusters, 2, 3) array
        Unit vectors, which mean nothing where there is no phantom.
    """
    values, vectors = np.linalg.eigh(covariances)
    gaps = np.diff(np.log(values.clip(min=0) + _LOADING * values[:, -1:] + 1e-30), axis=1)
    subspace = vectors[..., 2:]
    # The two mixes that lie on the cone balance its negative axis against its positive one.
    signs, axes = np.linalg.eigh(subspace.mT @ _CONE @ subspace)
    balanced = axes * np.sqrt(np.abs(signs[:, None, ::-1]))
    gains = (subspace @ balanced @ [[1, 1], [1, -1]]).mT
    pairs = normalised(gains[..., XYZ] * np.sign(gains[..., :1]))

    apart, sides = (
        angle_between_deg(*pairs.swapaxes(0, 1)),
        angle_between_deg(pairs, centres[:, None]),
    )
    is_phantom = (
        (signs.prod(axis=1) < 0)
        & (gaps[:, 1] > np.maximum(np.log(c.phantom_gap), gaps[:, 0]))
        & (sides.min(axis=1) > c.phantom_offset * apart)
        & (sides.sum(axis=1) < (1 + c.phantom_offset) * apart)
        & (apart > np.degrees(c.phantom_least_angle))
    )
    return is_phantom, pairs


def sound_together(covariances: np.ndarray, pair: np.ndarray, c: TrackerConstants) -> bool:
    """Whether two directions are about equally loud in most of these (frames, 4, 4) covariances.

    Two that take turns make no phantom, and what lies between them is a source of its own.
    """
    beams = np.linalg.pinv(n3d(1, pair))
    powers = np.einsum("ik,fij,jk->fk", beams, covariances, beams)
    return bool(np.mean(powers.min(axis=1) > c.phantom_balance * powers.max(axis=1)) > 0.5)
