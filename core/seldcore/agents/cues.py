"""What two ears say about direction, bin by bin.

A bin's cue is a unit vector: its angle about the third axis is the phase difference between the
ears, and its height is their normalised ILD, (L² − R²) / (L² + R²). A source with a given delay
and ILD predicts that vector at each frequency. The misfit, (1 − cue · prediction) / 2, is the
share of the bin's power that is left after nulling that source.
"""

from itertools import combinations
from typing import NamedTuple

import numba
import numpy as np

compiled = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
f32 = np.float32

STEADY_WEIGHT = f32(0.1)
"""The weight of a steady bin. An onset has weight 1, because it arrives before its echoes."""
_POOLED_FRAMES = 64


class Cues(NamedTuple):
    """The bins of a batch of stereo excerpts."""

    vectors: np.ndarray
    """(excerpts, 3, frames, frequencies)."""
    power: np.ndarray
    """(excerpts, frames, frequencies), as a share of the excerpt's strongest bin."""
    weights: np.ndarray
    hertz: np.ndarray


class SourceEstimates(NamedTuple):
    """The interaural cues of the sources that were found. Each field is (excerpts, sources)."""

    delay_s: np.ndarray
    """By how much the left ear leads."""
    ild: np.ndarray
    """The normalised level difference, (L² − R²) / (L² + R²), from −1 to 1."""
    support: np.ndarray
    """The weight of the bins that fit loosely."""
    purity: np.ndarray
    """The part of that weight that also fits tightly: near 1 with no echo, near 0.15 for noise."""


def cues_of(spectra: np.ndarray, hertz: np.ndarray) -> Cues:
    """`spectra` is complex64, (excerpts, 2, frames, frequencies)."""
    # Diffuse sound is alike at both ears at low frequencies, and would vote for straight ahead.
    emphasis = (hertz / np.hypot(hertz, 500)).astype(f32)
    emphasis[-1] = 0
    excerpts, _, frames, bins = spectra.shape
    vectors = np.empty((excerpts, 3, frames, bins), f32)
    power = np.empty((excerpts, frames, bins), f32)
    _fill_vectors(spectra, vectors, power)
    power /= power.max(axis=(1, 2), keepdims=True) + f32(1e-30)
    # Far under its frame's strongest bin, a bin holds only the window's leakage.
    floors = f32(1e-5) * power.max(axis=2) + f32(1e-8)
    weights = np.zeros_like(power)
    _fill_weights(power, floors, emphasis, weights)
    return Cues(vectors, power, weights, hertz.astype(f32))


@compiled
def _fill_vectors(spectra: np.ndarray, vectors: np.ndarray, power: np.ndarray) -> None:
    excerpts, frames, bins = power.shape
    for e in range(excerpts):
        for t in range(frames):
            for f in range(bins):
                a, b = spectra[e, 0, t, f].real, spectra[e, 0, t, f].imag
                c, d = spectra[e, 1, t, f].real, spectra[e, 1, t, f].imag
                left, right = a * a + b * b, c * c + d * d
                power[e, t, f] = left + right
                scale = f32(1) / (left + right + f32(1e-30))
                vectors[e, 0, t, f] = f32(2) * scale * (a * c + b * d)
                vectors[e, 1, t, f] = f32(2) * scale * (b * c - a * d)
                vectors[e, 2, t, f] = scale * (left - right)


@compiled
def _fill_weights(
    power: np.ndarray, floors: np.ndarray, emphasis: np.ndarray, weights: np.ndarray
) -> None:
    excerpts, frames, bins = power.shape
    for e in range(excerpts):
        # The first and last frames are cut short, which spreads their sound over every bin.
        for t in range(1, frames - 2):
            for f in range(bins):
                now = power[e, t, f]
                before = power[e, t - 1, f] + power[e, max(t - 2, 0), f]
                onset = max(f32(0), now - before) if t > 1 else f32(0)
                weights[e, t, f] = (
                    emphasis[f] * (STEADY_WEIGHT * now + onset) / (now + floors[e, t])
                )


def predictions(sources: SourceEstimates, hertz: np.ndarray) -> np.ndarray:
    """The cue that each source predicts, (excerpts, sources, 3, frequencies)."""
    phase = f32(2 * np.pi) * sources.delay_s[..., None] * hertz
    ild = np.broadcast_to(sources.ild[..., None], phase.shape)
    across = np.sqrt(1 - ild**2)
    return np.stack([across * np.cos(phase), across * np.sin(phase), ild], axis=-2)


@compiled
def misfits(vectors: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """(excerpts, sources, frames, frequencies), from 0 to 1."""
    excerpts, _, frames, bins = vectors.shape
    result = np.empty((excerpts, predicted.shape[1], frames, bins), f32)
    for e in range(excerpts):
        for s in range(predicted.shape[1]):
            for t in range(frames):
                for f in range(bins):
                    fit = (
                        vectors[e, 0, t, f] * predicted[e, s, 0, f]
                        + vectors[e, 1, t, f] * predicted[e, s, 1, f]
                        + vectors[e, 2, t, f] * predicted[e, s, 2, f]
                    )
                    result[e, s, t, f] = max(f32(0), f32(0.5) * (f32(1) - fit))
    return result


def unexplained(cues: Cues, predicted: np.ndarray) -> np.ndarray:
    """How much of each excerpt the sources leave unexplained, however much they overlap.

    With no echo, a frequency's mean cue lies on the line between two sources' predictions.
    """
    power = cues.power[:, 1:-2]
    mean = np.einsum("eatf,etf->eaf", cues.vectors[:, :, 1:-2], power)
    mean /= power.sum(axis=1)[:, None] + f32(1e-20)
    distances = []
    for start, end in combinations(predicted.swapaxes(0, 1), 2):
        line, offset = end - start, mean - start
        along = (offset * line).sum(axis=1) / ((line * line).sum(axis=1) + f32(1e-6))
        distances.append(np.square(offset - along.clip(0, 1)[:, None] * line).sum(axis=1))
    weights = cues.weights.sum(axis=1) + f32(1e-20)
    return np.average(np.min(distances, axis=0), axis=1, weights=weights)


def masked_source_cues(cues: Cues, predicted: np.ndarray) -> Cues:
    """The cues of a source that the one `predicted` hides in every bin, as a fan may hide rain.

    The mean cue over some frames lies on the line between the two. Drawn on from the known source
    through that mean, the line meets the unit sphere again at the hidden one.
    """
    starts = np.arange(0, cues.power.shape[1], _POOLED_FRAMES)
    power = np.add.reduceat(cues.power, starts, axis=1) + f32(1e-20)
    mean = np.add.reduceat(cues.vectors * cues.power[:, None], starts, axis=2) / power[:, None]
    known = predicted[:, 0, :, None]
    line = mean - known
    length = np.square(line).sum(axis=1) + f32(1e-12)
    hidden = known - line * (2 * (line * known).sum(axis=1) / length)[:, None]
    weights = np.add.reduceat(cues.weights, starts, axis=1) / _POOLED_FRAMES * np.sqrt(length)
    return Cues(hidden, power / _POOLED_FRAMES, weights, cues.hertz)
