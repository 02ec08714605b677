"""Synthetic talkers: wordless speech from a source-filter model."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_VOWELS_HZ = np.array(
    [
        *((270, 2290, 3010), (390, 1990, 2550), (530, 1840, 2480), (660, 1720, 2410)),
        *((730, 1090, 2440), (570, 840, 2410), (440, 1020, 2240), (300, 870, 2240)),
    ]
)
"""The first three formants of eight English vowels, for a man's vocal tract."""
_BANDWIDTHS_HZ = np.array([80, 110, 160, 250, 350])
_UPPER_FORMANTS_HZ = (3500, 4600)
_HOP_S = 0.008


@dataclass(frozen=True)
class Voice:
    """One talker. `formant_scale` is 1 for a man's vocal tract, and about 1.17 for a woman's."""

    pitch_hz: float
    formant_scale: float

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Self:
        height = rng.random()
        return cls(90 * 2.7**height, 0.95 + 0.27 * height + rng.uniform(-0.04, 0.04))

    def phrase(self, rng: np.random.Generator, sample_rate: int) -> np.ndarray:
        """Three to nine syllables, as float32 samples with a peak of 1."""
        from scipy.signal import istft, stft

        count = rng.integers(3, 10)
        edges_s = np.cumsum([0, *rng.uniform(0.13, 0.3, count)])
        time_s = np.arange(round(edges_s[-1] * sample_rate)) / sample_rate
        centres_s = (edges_s[1:] + edges_s[:-1]) / 2
        accents = rng.normal(0, 0.12, count) + np.linspace(0.1, -0.15, count)
        cycles = np.cumsum(self.pitch_hz * 2 ** np.interp(time_s, centres_s, accents)) / sample_rate
        pulses = np.diff(np.floor(cycles), prepend=0)

        hop = round(_HOP_S * sample_rate)
        framing = {"fs": sample_rate, "nperseg": 4 * hop, "noverlap": 3 * hop}
        noise = 0.05 * rng.standard_normal(len(time_s))
        hertz, frames_s, (voiced, hiss) = stft([pulses + 0.1 * noise, noise], **framing)
        position = np.interp(frames_s, edges_s, np.arange(count + 1) * (1 - 1e-9))
        syllable, along = position.astype(int), position % 1

        vowels = _VOWELS_HZ[rng.integers(len(_VOWELS_HZ), size=count)]
        formants = [np.interp(frames_s, centres_s, column) for column in vowels.T]
        tract = 1 / (1 + 1j * hertz[:, None] / 400)
        for formant, width in zip([*formants, *_UPPER_FORMANTS_HZ], _BANDWIDTHS_HZ, strict=True):
            centre = formant * self.formant_scale
            tract = (
                tract * centre**2 / (centre**2 - hertz[:, None] ** 2 + 1j * hertz[:, None] * width)
            )
        # Each syllable is a burst or a fricative, and then its vowel.
        consonant = rng.uniform(0.1, 0.4, count)[syllable]
        vowel = np.sqrt(np.sin(np.pi * np.clip((along - consonant) / (1 - consonant), 0, 1)) + 1e-4)
        octaves = np.log2((hertz[:, None] + 50) / rng.uniform(1500, 6500, count)[syllable])
        friction = (along < consonant) * np.exp(-(octaves**2)) * rng.uniform(0, 1, count)[syllable]
        loudness = 10 ** rng.uniform(-0.4, 0, count)[syllable]
        _, sound = istft(loudness * (voiced * tract * vowel + hiss * friction), **framing)
        return (sound / np.abs(sound).max()).astype(np.float32)
