"""The default map: each plane wave in each patch of time and frequency votes for its direction.

docs/methods.md has the equations. `plane_waves` finds the waves, this module weighs them as votes,
and `mean_shift` finds the votes' peaks.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seldcore.localisation.constants import VoteConstants
from seldcore.localisation.frames import BIN_HZ, Signal
from seldcore.localisation.maps import mean_shift, plane_waves
from seldcore.localisation.maps.onsets import FRAMES_BEFORE, onset_directions
from seldcore.localisation.maps.plane_waves import CENTRE_SHARE, POWER, find_waves
from seldcore.localisation.maps.unmixing import MOST_WAVES
from seldcore.localisation.peaks import Peaks
from seldcore.spatial.directions import normalised
from seldcore.spatial.grid import fibonacci_grid
from seldcore.spatial.harmonics import channel_count

BAND_BINS = 6
LOWEST_BIN = 2
"""A DC offset fills the two bins below this one."""
HISTORY = 10
"""The frames that are read on each side of a run. The earlier ones show whether a wave is fresh."""
ROUNDING = 1e-10
"""Below this share of the power nearby lies only the error of float32 and of resampling."""


class VoteMaps:
    """The votes of a run of frames."""

    def __init__(self, signal: Signal, frames: range) -> None:
        self._signal, self._frames, constants = signal, frames, signal.constants
        self._spectra = signal.spectra(range(frames.start - HISTORY, frames.stop + HISTORY))
        waves, past, hertz, order = self._waves()
        in_frame = waves[..., CENTRE_SHARE] > constants.least_centre_share
        frame, band, rank = np.nonzero((waves[..., POWER] > 0) & in_frame)
        wave = np.ascontiguousarray(waves[frame, band, rank].T, np.float32)
        strongest = waves[frame, band, 0, :3].T
        rise = np.minimum(waves[frame, band, rank, POWER] / (past[frame, band] + 1e-300), 1e3)
        rise = rise.astype(np.float32)
        votes = weigh(wave, strongest, rank, rise, hertz[band], order[band], constants)
        counted = np.flatnonzero(votes[mean_shift.WEIGHT] > constants.least_weight)
        self._votes = votes.take(counted, axis=1)
        self._starts = np.searchsorted(frame[counted], np.arange(len(frames) + 1))

    def power(self) -> np.ndarray:
        points = fibonacci_grid().vectors.T.astype(np.float32, "C")
        return mean_shift.density(self._votes, self._starts, points)

    def maxima(self, interpolate: bool) -> Peaks:
        """They are found among the votes themselves, so no grid limits them."""
        constants = self._signal.constants
        frame, found = mean_shift.modes(self._votes, self._starts, constants.least_peak_weight)
        order = np.lexsort((-found[mean_shift.WEIGHT], frame))
        frame, found = frame[order], found[:, order]
        weight, direct = found[mean_shift.WEIGHT], found[mean_shift.DIRECT]
        owns_onsets = direct > constants.onset_owner_share * np.bincount(frame, direct)[frame]
        owns_onsets &= frame + self._frames.start > 0  # The start of a file is no onset.
        onsets = onset_directions(
            self._spectra[HISTORY - FRAMES_BEFORE : 1 - HISTORY], self._signal
        )
        return Peaks(
            frame=frame + self._frames.start,
            vectors=normalised(np.ascontiguousarray(found[:3].T)),
            strength=weight / weight[np.searchsorted(frame, frame)],
            confidence=weight / (1 + weight),  # One perfect vote gives even odds.
            error=np.sqrt(constants.shared_error * np.sqrt(found[mean_shift.VARIANCE])),
            direct_share=direct / weight,
            onset=(onsets[frame] * owns_onsets[:, None]).astype(np.float32),
        )

    def _waves(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Each patch's waves and the power of its recent past, and each band's hertz and order."""
        spectra, signal, count = self._spectra, self._signal, len(self._frames)
        first, stop = max(signal.bins.start, LOWEST_BIN), signal.bins.stop
        edges = np.linspace(first, stop, max((stop - first) // BAND_BINS, 1) + 1).astype(int)
        hertz = ((edges[1:] + edges[:-1] - 1) * BIN_HZ / 2).astype(np.float32)
        orders = np.array([signal.order_at(centre) for centre in hertz])
        flat = spectra.view(np.float32).reshape(len(spectra), -1)
        whole = np.einsum("fi,fi->f", flat, flat, dtype=float)
        floor = ROUNDING * sliding_window_view(whole, 2 * HISTORY + 1).max(axis=1)

        around = slice(HISTORY - 1, HISTORY + count + 1)
        waves = np.zeros((count, len(hertz), MOST_WAVES, plane_waves.COLUMNS))
        power = np.zeros((len(spectra), len(hertz)))
        for band in np.flatnonzero(orders):
            bins = spectra[:, edges[band] : edges[band + 1], : channel_count(orders[band])]
            parts = np.concatenate([bins.real, bins.imag], axis=1)
            power[:, band] = np.einsum("fsc,fsc->f", parts, parts)
            # The error of a raw array's encoder must not be taken for a second wave.
            error = signal.recording.encoding_error(hertz[band], orders[band])
            least = np.maximum(floor, error * np.convolve(power[around, band], np.ones(3), "valid"))
            waves[:, band] = find_waves(parts[around], least, orders[band], signal.constants)
        past = sliding_window_view(power, HISTORY - 1, axis=0)[:count].max(axis=2)
        return waves, 3 * past, hertz, orders.astype(np.float32)


def weigh(
    wave: np.ndarray,
    strongest: np.ndarray,
    rank: np.ndarray,
    rise: np.ndarray,
    hertz: np.ndarray,
    order: np.ndarray,
    c: VoteConstants,
) -> np.ndarray:
    """Turn waves into the table of votes that `mean_shift` reads, with a column for each.

    `wave` is (COLUMNS, waves), and `strongest` is the (3, waves) direction of the strongest wave in
    the same patch. `rank` is 0 for that wave. `rise` is its power over the band's recent past.
    """
    fresh = rise**2 / (rise**2 + c.half_fresh_rise**2)
    ratio = wave[plane_waves.EIGENVALUE_RATIO] / (1 + c.fading_doubt * (1 - fresh))
    misfit, share = wave[plane_waves.MISFIT], wave[plane_waves.SHARE]
    weight = np.maximum(1 - 1 / ratio, 0) / (1 + (misfit / (c.half_weight_misfit * order)) ** 2)
    variance = c.noise_variance / ratio + c.misfit_variance * np.maximum(misfit, 0)
    variance = variance * (1 + (hertz / c.aliasing_hz) ** 2) / order**c.order_exponent
    variance += c.least_error**2

    # A wave is evidence of a direct path where it is fresh and the strongest, which an echo seldom
    # is, or where it is a very clear second wave. At first order a codec's noise is a clear second
    # wave too, but always in a mirror image of the first, so a mirror image earns little.
    from_mirror = ((np.abs(wave[:3]) - np.abs(strongest)) ** 2).sum(axis=0) / c.mirror_distance**2
    clean = (share > c.mirror_least_share) & (ratio > c.mirror_least_ratio)
    credit = np.minimum(from_mirror**2 + (order > 1) + c.mirror_credit * clean, 1)
    second = (rank > 0) * credit / (1 + (c.second_wave_ratio / ratio) ** 2)
    direct = weight * (share**c.share_exponent * fresh + c.second_wave_evidence * second)

    width = np.maximum(2 * variance, c.least_width**2)
    return np.array([*wave[:3], weight, variance, direct, width], np.float32)
