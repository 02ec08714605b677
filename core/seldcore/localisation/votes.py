"""The default map: each plane wave in each patch of time and frequency votes for its direction."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seldcore.localisation import modes
from seldcore.localisation.frames import BIN_HZ, Signal
from seldcore.localisation.peaks import Peaks
from seldcore.localisation.plane_waves import CLARITY, MISFIT, NOW, POWER, SHARE, find_waves
from seldcore.localisation.unmixing import MOST_WAVES
from seldcore.localisation.wavefronts import FRAMES_BEFORE, wavefronts
from seldcore.spatial.directions import normalised
from seldcore.spatial.grid import fibonacci_grid
from seldcore.spatial.harmonics import channel_count

_BAND_BINS = 6
_LOWEST_BIN = 2
"""A DC offset fills the two bins below."""
_HISTORY = 10
"""Frames on each side of a run. Against the earlier ones a wave is fresh, or a fading echo."""
_ROUNDING = 1e-10
"""Below this share of the power nearby lies only the error of float32 and of resampling."""
_LEAST_NOW = 0.14
"""A wave with less in the middle frame belongs to a neighbour. This keeps onsets sharp."""
_LEAST_WEIGHT = 0.02
_SHARED_ERROR = 0.03
"""A peak's votes share some of their error, so its own is the geometric mean of theirs and this."""


class VoteMaps:
    """The votes of a run of frames."""

    def __init__(self, signal: Signal, frames: range) -> None:
        self._signal, self._frames = signal, frames
        self._spectra = signal.spectra(range(frames.start - _HISTORY, frames.stop + _HISTORY))
        waves, past, hertz, order = self._waves()
        frame, band, rank = np.nonzero((waves[..., POWER] > 0) & (waves[..., NOW] > _LEAST_NOW))
        wave = np.ascontiguousarray(waves[frame, band, rank].T, np.float32)
        strongest = waves[frame, band, 0, :3].T
        rise = np.minimum(wave[POWER] / (past[frame, band] + 1e-300), 1e3)
        votes = _weighed(wave, strongest, rank, rise.astype(np.float32), hertz[band], order[band])
        counted = np.flatnonzero(votes[modes.WEIGHT] > _LEAST_WEIGHT)
        self._votes = votes.take(counted, axis=1)
        self._starts = np.searchsorted(frame[counted], np.arange(len(frames) + 1))

    def power(self) -> np.ndarray:
        return modes.spread(self._votes, self._starts, fibonacci_grid().vectors.T.astype("f4", "C"))

    def maxima(self, between_points: bool) -> Peaks:
        """Found among the votes themselves, so that no grid limits them."""
        frame, found = modes.find(self._votes, self._starts)
        order = np.lexsort((-found[modes.WEIGHT], frame))
        frame, found = frame[order], found[:, order]
        weight, lead = found[modes.WEIGHT], found[modes.LEAD]
        leads_frame = lead > 0.7 * np.bincount(frame, lead)[frame]
        fronts = wavefronts(
            self._spectra[_HISTORY - FRAMES_BEFORE : 1 - _HISTORY], self._signal.bins
        )
        return Peaks(
            frame=frame + self._frames.start,
            vectors=normalised(np.ascontiguousarray(found[:3].T)),
            strength=weight / weight[np.searchsorted(frame, frame)],
            power=found[modes.POWER].copy(),
            error=np.sqrt(_SHARED_ERROR * np.sqrt(found[modes.VARIANCE])),
            weight=weight.copy(),
            lead=lead.copy(),
            front=(fronts[frame] * leads_frame[:, None]).astype(np.float32),
        )

    def _waves(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Each patch's waves and the power of its recent past, and each band's hertz and order."""
        spectra, signal, count = self._spectra, self._signal, len(self._frames)
        first, stop = max(signal.bins.start, _LOWEST_BIN), signal.bins.stop
        edges = np.linspace(first, stop, max((stop - first) // _BAND_BINS, 1) + 1).astype(int)
        hertz = ((edges[1:] + edges[:-1] - 1) * BIN_HZ / 2).astype(np.float32)
        orders = np.array([signal.order_at(centre) for centre in hertz])
        flat = spectra.view(np.float32).reshape(len(spectra), -1)
        whole = np.einsum("fi,fi->f", flat, flat, dtype=float)
        floor = _ROUNDING * sliding_window_view(whole, 2 * _HISTORY + 1).max(axis=1)

        around = slice(_HISTORY - 1, _HISTORY + count + 1)
        waves = np.zeros((count, len(hertz), MOST_WAVES, SHARE + 1))
        power = np.zeros((len(spectra), len(hertz)))
        for band in np.flatnonzero(orders):
            bins = spectra[:, edges[band] : edges[band + 1], : channel_count(orders[band])]
            parts = np.concatenate([bins.real, bins.imag], axis=1)
            power[:, band] = np.einsum("fsc,fsc->f", parts, parts)
            # A raw array's own error is not a second wave.
            error = signal.recording.encoding_error(hertz[band], orders[band])
            blur = error * np.convolve(power[around, band], np.ones(3), "valid")
            waves[:, band] = find_waves(parts[around], np.maximum(floor, blur), orders[band])
        past = sliding_window_view(power, _HISTORY - 1, axis=0)[:count].max(axis=2)
        return waves, 3 * past, hertz, orders.astype(np.float32)


def _weighed(
    wave: np.ndarray,
    strongest: np.ndarray,
    rank: np.ndarray,
    rise: np.ndarray,
    hertz: np.ndarray,
    order: np.ndarray,
) -> np.ndarray:
    """The rows that `modes` reads. The constants were fitted on the benchmark's tuning split."""
    fresh = rise**2 / (rise**2 + 0.27**2)
    clarity, misfit, share = wave[CLARITY] / (1.27 - 0.27 * fresh), wave[MISFIT], wave[SHARE]
    weight = np.maximum(1 - 1 / clarity, 0) / (1 + (misfit / (0.05 * order)) ** 2)
    aliasing = 1 + (hertz / 13_000) ** 2
    variance = (0.55 / clarity + 0.08 * np.maximum(misfit, 0)) * aliasing / order**2.3 + 0.0006**2

    # A source leads where it is fresh and the strongest, which an echo seldom is, or where it is a
    # very clear second wave. At first order, noise that differs between the channels, as a codec's
    # does, is a clear second wave too, but always in a mirror image of the first. A mirror image
    # earns a little only if it is loud and the patch holds no other noise.
    unmirrored = (((np.abs(wave[:3]) - np.abs(strongest)) ** 2).sum(axis=0) / 0.165**2) ** 2
    credit = (order > 1) + 0.12 * ((share > 0.03) & (clarity > 1e4))
    second = (rank > 0) * np.minimum(unmirrored + credit, 1) / (1 + (50 / clarity) ** 2)
    lead = weight * (share**3 * fresh + 0.2 * second)

    width = np.maximum(2 * variance, 0.027**2)
    power = wave[POWER] * wave[NOW] / (order + 1) ** 2
    return np.array([*wave[:3], weight, variance, lead, power, width], np.float32)
