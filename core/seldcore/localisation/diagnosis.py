"""Why nothing or little was found: the sound is silent, out of band, diffuse or too brief."""

from collections.abc import Callable, Sequence

import numpy as np

from seldcore.localisation.frames import RATE, Signal
from seldcore.spatial.harmonics import XYZ
from seldcore.spatial.tracks import Span, Track

_LITTLE = 0.1
"""Sources that sound for less than this share of the time are little to have found."""
_EXCERPTS, _EXCERPT_S = 48, 0.25
"""A longer recording is judged by this many excerpts, evenly spread."""
_WINDOW_S = 0.016
_DIRECTIONAL = 0.8
"""The intensity's length over the energy, above which a patch has a direction. It is 1 for a plane
wave, and about 0.25 by chance in a diffuse excerpt."""
_LEAST_DIRECTIONAL_SHARE = 0.05
_OUT_OF_BAND_RATIO = 2.0


def diagnose(
    signal: Signal, span: Span, tracks: Sequence[Track], too_brief: Callable[[], str]
) -> list[str]:
    """Sentences that explain a result with little in it, and none for any other.

    Parameters
    ----------
    signal
        The recording, with the band that was analysed.
    span
        The stretch that was analysed, in seconds.
    tracks
        What was found.
    too_brief
        Gives a sentence if MinPts has dropped sounds. It is called only when little was found.
    """
    if sum(track.active_s for track in tracks) >= _LITTLE * (span[1] - span[0]):
        return []
    hertz, power, directional = _spectra(signal, span)
    held_hz = signal.recording.bands_hz[0]
    low_hz, high_hz = max(signal.low_hz, held_hz[0]), min(signal.high_hz, held_hz[1], RATE / 2)
    inside = (low_hz <= hertz) & (hertz <= high_hz)
    # A raw array's directions mean nothing outside its own band, so there any sound counts.
    located = np.where((held_hz[0] <= hertz) & (hertz <= held_hz[1]), directional, power)

    if located[~inside].sum() > max(
        _OUT_OF_BAND_RATIO * directional[inside].sum(), _LEAST_DIRECTIONAL_SHARE * power.sum()
    ):
        loudest_hz = float(f"{hertz[np.argmax(located * ~inside)]:.2g}")
        return [
            f"Most of the sound lies near {loudest_hz:,.0f} Hz, outside the band of "
            f"{low_hz:,.0f} to {high_hz:,.0f} Hz that is analysed."
        ]
    if brief := too_brief():
        return [brief]
    if tracks:
        return []
    if not power.any():
        whole = span[1] - span[0] <= _EXCERPTS * _EXCERPT_S
        return ["It is silent." if whole else "It is silent wherever it was sampled."]
    if directional[inside].sum() < power[inside].sum() / 2:
        return ["Most of the sound is diffuse: it comes from all round, and not from one place."]
    return []


def _spectra(signal: Signal, span: Span) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each bin's frequency, its power, and the part of that power which has a direction."""
    rate = signal.recording.sample_rate
    size = max(round(_WINDOW_S * rate), 16)
    length = round(_EXCERPT_S / _WINDOW_S) * size
    first, stop = round(span[0] * rate), round(span[1] * rate)
    count = min(-(-(stop - first) // length), _EXCERPTS)
    power, directional = np.zeros((2, size // 2 + 1))
    for start in np.linspace(first, max(stop - length, first), count).astype(int):
        samples = signal.recording.read(start, start + length, order=1, whole_band=True)
        frames = samples.reshape(-1, size, 4).astype(float)
        frames -= frames.mean(axis=1, keepdims=True)
        spectra = np.fft.rfft(frames * np.hanning(size)[:, None], axis=1)
        energy = (np.abs(spectra) ** 2).sum(axis=(0, 2)) / 2
        intensity = (spectra[..., :1].conj() * spectra[..., XYZ]).real.sum(axis=0)
        power += energy
        directional += energy * (np.linalg.norm(intensity, axis=1) > _DIRECTIONAL * energy)
    return np.fft.rfftfreq(size, 1 / rate), power, directional
