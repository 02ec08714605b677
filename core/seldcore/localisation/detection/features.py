"""What the detector sees of a candidate in a frame. None of it changes with rotation or gain.

The band features come from the first-order spectrum. Higher orders reach the detector through the
map's peaks, which the row features describe.
"""

from typing import NamedTuple

import numpy as np

from seldcore.localisation.compiled import compiled, inner
from seldcore.localisation.frames import BIN_HZ, Signal
from seldcore.localisation.peaks import Peaks
from seldcore.localisation.tracking.candidates import Candidates
from seldcore.spatial.directions import chord

EDGES = np.array([2, 4, 7, 11, 16, 22, 30, 40, 52, 66, 84, 106, 132, 162, 196, 228, 257])
"""The first bin of each band, and the end of the last."""
BANDS, BAND_FEATURES, ROW_FEATURES = len(EDGES) - 1, 18, 20
LEVEL_FRAMES = 64
"""A band's floor and the loudest sound nearby are looked for this many frames to either side."""
_RISE_FRAMES = 6
_ECHO_FRAMES = 25
"""Sound is new, and so no echo, where it is louder than in this many earlier frames."""
_NARROW, _MIDDLE, _WIDE = (np.float32(1 / chord(angle) ** 2) for angle in (8, 22, 55))
"""Nearness falls from 1 to 0 over these angles. Each is held as 1 over the squared chord."""
_BYTE = 127
_DYNAMIC_RANGE = 1e-10


class SoundField(NamedTuple):
    """What the features need of some frames of audio, whatever the candidates are."""

    first: int
    """The first frame."""
    bins: np.ndarray
    """(frames, 7, 257) int8, in 127ths. For each bin: x, y and z of its intensity's direction, its
    directness, that times its rise, its share of its band's power, and how new its sound is."""
    covariance: np.ndarray
    """(frames, BANDS, 4, 4) of W, X, Y and Z in N3D, scaled to a trace of 1."""
    inverse: np.ndarray
    """The inverse of the same over three frames."""
    levels: np.ndarray
    """(frames, BANDS, 6): the features that do not depend on direction."""


def sound_field(signal: Signal, frames: range) -> SoundField:
    """Analyse some frames of a first-order signal."""
    from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

    spectra = signal.spectra(frames)
    hertz, (low_hz, high_hz) = np.arange(spectra.shape[1]) * BIN_HZ, signal.recording.bands_hz[0]
    spectra[:, (hertz < max(low_hz, signal.low_hz)) | (hertz > min(high_hz, signal.high_hz))] = 0
    spectra /= np.abs(spectra[..., 0]).max() + np.float32(1e-30)
    bins = np.zeros((len(frames), 7, spectra.shape[1]), np.int8)
    covariance, rise = np.zeros((len(frames), BANDS, 4, 4)), np.zeros((len(frames), BANDS))
    _fill_bins(spectra, np.zeros(spectra.shape[:2], np.float32), bins, covariance, rise)

    power = np.einsum("fbii->fb", covariance)
    loudest = maximum_filter1d(power.sum(axis=1), 2 * LEVEL_FRAMES + 1)[:, None] + 1e-25
    level = np.log10(power + _DYNAMIC_RANGE * loudest)
    floor = minimum_filter1d(uniform_filter1d(level, 7, axis=0), 2 * LEVEL_FRAMES - 7, axis=0)
    scaled, inverse = np.empty((2, *covariance.shape), np.float32)
    _fill_matrices(covariance, _DYNAMIC_RANGE * loudest[:, 0], scaled, inverse)
    levels = [
        np.sqrt(rise),
        1 + (level - np.log10(loudest)) / 4,
        np.minimum((level - floor) / 3, 2),
        4 * scaled[..., 0, 0] - 1,
        np.clip(np.diff(level, axis=0, prepend=level[:1]), -2, 2),
        np.maximum(level - maximum_filter1d(level, _ECHO_FRAMES, 0, origin=_ECHO_FRAMES // 2), -4)
        / 2,
    ]
    return SoundField(frames.start, bins, scaled, inverse, np.stack(levels, -1, dtype=np.float32))


@compiled
def _fill_bins(
    spectra: np.ndarray,
    power: np.ndarray,
    bins: np.ndarray,
    covariance: np.ndarray,
    rise: np.ndarray,
) -> None:
    recent, older = np.zeros((2, power.shape[1]), np.float32)
    for frame in range(len(spectra)):
        recent[:], older[:] = 0, 0
        for earlier in range(max(frame - _ECHO_FRAMES, 0), frame - 1):
            loudest = recent if earlier >= frame - _RISE_FRAMES else older
            for k in range(power.shape[1]):
                loudest[k] = max(loudest[k], power[earlier, k])
        for band in range(BANDS):
            first, stop = EDGES[band], EDGES[band + 1]
            total = 1e-300
            for k in range(first, stop):
                p = (
                    spectra[frame, k, 0],
                    spectra[frame, k, 3],
                    spectra[frame, k, 1],
                    spectra[frame, k, 2],
                )
                for i in range(4):
                    for j in range(i + 1):
                        covariance[frame, band, i, j] += (
                            p[i].real * p[j].real + p[i].imag * p[j].imag
                        )
                    power[frame, k] += p[i].real ** 2 + p[i].imag ** 2
                total += power[frame, k]
                x = p[0].real * p[1].real + p[0].imag * p[1].imag
                y = p[0].real * p[2].real + p[0].imag * p[2].imag
                z = p[0].real * p[3].real + p[0].imag * p[3].imag
                length = np.sqrt(float(x) * x + float(y) * y + float(z) * z) + 1e-300
                # A plane wave's N3D intensity is √3/4 of its power.
                directness = min((length / (power[frame, k] + 1e-30)) ** 2 * 16 / 3, 1.0)
                sudden = max(1 - 2 * recent[k] / (power[frame, k] + 1e-30), 0.0) ** 2
                rise[frame, band] += sudden / (stop - first)
                bins[frame, 0, k] = np.rint(_BYTE * x / length)
                bins[frame, 1, k] = np.rint(_BYTE * y / length)
                bins[frame, 2, k] = np.rint(_BYTE * z / length)
                bins[frame, 3, k] = np.rint(_BYTE * directness)
                bins[frame, 4, k] = np.rint(_BYTE * directness * sudden)
                new = power[frame, k] / (power[frame, k] + max(recent[k], older[k]) + 1e-30)
                bins[frame, 6, k] = np.rint(_BYTE * directness * new * new)
            for k in range(first, stop):
                bins[frame, 5, k] = np.rint(_BYTE * (power[frame, k] / total))


@compiled
def _fill_matrices(
    lower: np.ndarray, least: np.ndarray, scaled: np.ndarray, inverse: np.ndarray
) -> None:
    """From the covariances' lower triangles. `least` is each frame's smallest power that counts."""
    matrix = np.empty((4, 4))
    for frame in range(len(lower)):
        before, after = max(frame - 1, 0), min(frame + 1, len(lower) - 1)
        for band in range(BANDS):
            trace = total = least[frame]
            for i in range(4):
                trace += lower[frame, band, i, i]
                for j in range(i + 1):
                    value = lower[before, band, i, j] + lower[frame, band, i, j]
                    matrix[i, j] = matrix[j, i] = value + lower[after, band, i, j]
                total += matrix[i, i]
            for i in range(4):
                matrix[i, i] += least[frame] / 4 + 1e-5 * total
                for j in range(i + 1):
                    scaled[frame, band, i, j] = lower[frame, band, i, j] / trace
                    scaled[frame, band, j, i] = scaled[frame, band, i, j]
            for i in range(4):  # This is Gauss-Jordan elimination in place.
                pivot, matrix[i, i] = 1 / matrix[i, i], 1.0
                for j in range(4):
                    matrix[i, j] *= pivot
                for row in range(4):
                    if row != i:
                        factor, matrix[row, i] = matrix[row, i], 0.0
                        for j in range(4):
                            matrix[row, j] -= factor * matrix[i, j]
            for i in range(4):
                for j in range(4):
                    inverse[frame, band, i, j] = matrix[i, j] * total


def band_features(field: SoundField, candidates: Candidates) -> np.ndarray:
    """(rows, BANDS, BAND_FEATURES) float32, each within about ±2."""
    features = np.empty((len(candidates), BANDS, BAND_FEATURES), np.float32)
    _fill_band_features(field, candidates.frame - field.first, candidates.vectors, features)
    for column in (10, 11):  # NumPy's logarithm is several times as fast as a compiled loop's.
        features[..., column] = 1 + np.log10(np.ascontiguousarray(features[..., column])) / 2
    return features


def beam_levels_db(features: np.ndarray) -> np.ndarray:
    """From `band_features`, each band's level in an MVDR beam, under the loudest sound nearby."""
    return np.maximum(20 * (features[..., 10] - 1) + 40 * (features[..., 13] - 1), -127)


@compiled
def _fill_band_features(
    field: SoundField, frames: np.ndarray, vectors: np.ndarray, features: np.ndarray
) -> None:
    bins, covariance, inverse = field.bins, field.covariance, field.inverse
    zero, one, byte = np.float32(0), np.float32(1), np.float32(1 / _BYTE)
    terms = np.empty((7, bins.shape[2]), np.float32)
    for row, frame in enumerate(frames):
        x, y, z = vectors[row, 0], vectors[row, 1], vectors[row, 2]
        for k in range(bins.shape[2]):
            dx = np.float32(bins[frame, 0, k]) * byte - x
            dy = np.float32(bins[frame, 1, k]) * byte - y
            dz = np.float32(bins[frame, 2, k]) * byte - z
            apart = dx * dx + dy * dy + dz * dz
            middle, wide = max(one - apart * _MIDDLE, zero), max(one - apart * _WIDE, zero)
            direct, sudden = np.float32(bins[frame, 3, k]), np.float32(bins[frame, 4, k])
            terms[0, k] = direct * max(one - apart * _NARROW, zero)
            terms[1, k], terms[2, k] = direct * middle, direct * wide
            terms[3, k], terms[4, k] = sudden * middle, sudden * wide
            terms[5, k] = np.float32(bins[frame, 5, k]) * middle
            terms[6, k] = np.float32(bins[frame, 6, k]) * middle
        root3 = np.float32(np.sqrt(3))
        gains = one, root3 * x, root3 * y, root3 * z
        for band in range(BANDS):
            first, stop = EDGES[band], EDGES[band + 1]
            for term in range(7):
                total = zero
                for k in range(first, stop):
                    total += terms[term, np.uint64(k)]
                count = one if term == 5 else np.float32(stop - first)
                features[row, band, term] = np.float32(2) * np.sqrt(total * byte / count)
            along = intensity = eight = spread = rejected = zero
            for i in range(4):
                spread += inverse[frame, band, i, i]
                for j in range(4):
                    rejected += gains[i] * inverse[frame, band, i, j] * gains[j]
                    if i and j:
                        eight += gains[i] * covariance[frame, band, i, j] * gains[j]
                if i:
                    along += gains[i] * covariance[frame, band, 0, i]
                    intensity += covariance[frame, band, 0, i] ** 2
            across = np.sqrt(max(np.float32(3) * intensity - along * along, zero))
            features[row, band, 7], features[row, band, 8] = along + along, across + across
            features[row, band, 9] = eight - one
            # These two are the power of an MVDR beam, over the band's and over its noise floor's.
            features[row, band, 10] = np.float32(4) / max(rejected, one)
            features[row, band, 11] = spread / max(rejected, one) / np.float32(100)
            for level in range(6):
                features[row, band, 12 + level] = field.levels[frame, band, level]


def row_features(peaks: Peaks, candidates: Candidates, order: int) -> np.ndarray:
    """(rows, ROW_FEATURES) float32: what the peaks, the clusters and the other candidates show."""
    near = peaks.within(range(candidates.frame[0], candidates.frame[-1] + 1))
    weights = np.array([near.odds, near.odds * near.direct_share], np.float32)
    onsets = np.linalg.norm(near.onset, axis=1)
    pairs = candidates.frame, candidates.vectors
    reach = 1 / np.maximum(3 * near.error, 0.02).astype(np.float32) ** 2
    summed = [
        _nearby(*pairs, near.frame, near.vectors, each, weights)
        for each in (reach, _NARROW, _MIDDLE, _WIDE, 0)
    ]
    onset_vectors = near.onset / (onsets[:, None] + 1e-20)
    summed += [_nearby(*pairs, near.frame, onset_vectors, each, [onsets]) for each in (_MIDDLE, 0)]
    rivals = [
        _nearby(*pairs, *pairs, each, [candidates.place_evidence]) / candidates.place_evidence
        for each in (_MIDDLE, _WIDE)
    ]
    own = candidates.peak >= 0
    columns = [
        *(np.log1p(3 * np.concatenate(summed)) / 2),
        *np.minimum(np.log(np.concatenate(rivals)) / 2, 2),
        own,
        own * np.log10(0.1 / peaks.error[candidates.peak]),
        candidates.cluster_evidence > 0,
        np.log10(1 + np.minimum(candidates.cluster_evidence, 300)) / 2,
        np.log10(1 + np.minimum(candidates.best_evidence, 300)) / 2,
        np.full(len(candidates), order > 1),
    ]
    return np.stack(columns, axis=1, dtype=np.float32)


def _nearby(
    frame: np.ndarray,
    vectors: np.ndarray,
    other_frame: np.ndarray,
    other_vectors: np.ndarray,
    reach: np.ndarray | np.float32 | int,
    weights: np.ndarray | list[np.ndarray],
) -> np.ndarray:
    """For each row of `weights`, its sum over the others in the same frame, by their nearness."""
    bounds = np.searchsorted(other_frame, [frame, frame + 1])
    reaches = np.full(len(other_frame), reach, np.float32)
    others, weights = other_vectors.astype(np.float32), np.array(weights, np.float32)
    return _sum_nearby(bounds, vectors, others, reaches, weights)


@compiled
def _sum_nearby(
    bounds: np.ndarray,
    vectors: np.ndarray,
    others: np.ndarray,
    reach: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    sums = np.zeros((len(weights), len(vectors)), np.float32)
    for row in range(len(vectors)):
        for other in range(bounds[0, row], bounds[1, row]):
            nearness = 1 - max(2 - 2 * inner(vectors, row, others, other), 0) * reach[other]
            for kind in range(len(weights)):
                sums[kind, row] += weights[kind, other] * max(nearness, 0)
    return sums
