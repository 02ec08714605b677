"""The sounds that the games bring: footsteps, talkers, a click and background noise."""

from functools import lru_cache

import numpy as np

from seldcore.audio.resampling import resample
from seldcore.simulation.voices import Voice

TALKERS = tuple(f"talker-{number}" for number in range(1, 25))
GAME_SOUNDS = ("footsteps", *TALKERS)
_RATE = 16_000
"""They are made at this rate, so that each is the same sound at any other."""
_RMS = 0.1
_PHRASES, _NOISE_S, _CLICK_S = 6, 20, 0.0005


@lru_cache(maxsize=64)
def game_sound(name: str, sample_rate: int) -> np.ndarray:
    """One of `GAME_SOUNDS` as a read-only float32 loop, as loud as the other built-in sounds."""
    rng = np.random.default_rng(list(name.encode()))
    if name in TALKERS:
        voice = Voice.draw(rng)
        sound = np.concatenate([voice.phrase(rng, _RATE) for _ in range(_PHRASES)])
    else:
        sound = np.concatenate([_footstep(rng) for _ in range(16)])
    sound = resample(sound.astype(np.float32), _RATE, sample_rate)
    sound = (sound - sound.mean()) * np.float32(min(_RMS / sound.std(), 1 / np.abs(sound).max()))
    sound.flags.writeable = False
    return sound


def _footstep(rng: np.random.Generator) -> np.ndarray:
    """A quarter of a second: the thud of a heel, and the scuff that gives its direction away."""
    t = np.arange(_RATE // 4) / _RATE
    thud = np.sin(2 * np.pi * rng.uniform(90, 130) * t) * np.exp(-t / 0.03)
    scuff = np.convolve(rng.standard_normal(len(t)), [0.2, 0.2, 0.1], "same") * np.exp(-t / 0.02)
    return rng.uniform(0.7, 1) * (thud + scuff) * np.minimum(t / 0.001, 1)


@lru_cache(maxsize=4)
def click(sample_rate: int) -> np.ndarray:
    """A pulse so short that echoes from walls 10 cm apart are told apart."""
    return 0.5 * np.hanning(round(_CLICK_S * sample_rate) + 2)[1:-1].astype(np.float32) ** 2


@lru_cache(maxsize=4)
def pink_noise(sample_rate: int) -> np.ndarray:
    """A loop as loud as a source at one metre. It is flat below 50 Hz."""
    frames = _NOISE_S * sample_rate
    white = np.fft.rfft(np.random.default_rng(0).standard_normal(frames))
    noise = np.fft.irfft(white / np.sqrt(np.maximum(np.fft.rfftfreq(frames, 1 / sample_rate), 50)))
    return (noise * _RMS / noise.std()).astype(np.float32)
