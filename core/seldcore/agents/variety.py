"""Many made-up sounds and rooms, so that an agent learns where a sound is, not which it is."""

import io
import shutil
import subprocess
from collections.abc import Callable
from typing import Any

import numpy as np
import soundfile

from seldcore.audio.resampling import resample
from seldcore.errors import InputError
from seldcore.simulation.sounds import BUILTIN_SOUNDS, builtin_sound

Random = np.random.Generator

VARIED_ROOMS: list[tuple[float, dict[str, Any]]] = [
    (0.31, {"t60": 0.4}),
    (0.06, {"room": "l-shape", "t60": 0.2}),
    (0.06, {"room": "l-shape", "t60": 0.0}),
    (0.1, {"n_sources": 4}),
    (0.1, {"source_step_m": 0.25}),
]
"""A share of a run's rooms, and how they differ from the environment's defaults."""

_VOICES = ("en-us", "en-gb", "de", "fr", "es", "it", "pl", "sv", "fi", "pt")
_VARIANTS = ("m1", "m2", "m3", "m4", "m7", "f1", "f2", "f3", "f4", "f5", "whisper", "croak")
_SYLLABLES = [
    c + v + e for c in [*"bdfgklmnprstv", "sh", "st"] for v in "aeiou" for e in ["", *"nrst"]
]


def varied_sounds(count: int, sample_rate: int, seed: int) -> list[np.ndarray]:
    """Speech, knocks, rustles, hums and tunes in turn, each with a colour and a hiss of its own."""
    recipes: list[Callable[[Random, int], np.ndarray]]
    recipes = [_speech, _knocks, _rustle, _speech, _knocks, _hum, _rustle, _tune]
    sounds = []
    for index in range(count):
        rng = np.random.default_rng([seed, index])
        sound = _coloured(rng, recipes[index % len(recipes)](rng, sample_rate), depth_db=6)
        hiss = _coloured(rng, rng.standard_normal(len(sound)), depth_db=6)
        sounds.append((0.1 * (sound + hiss * 10 ** rng.uniform(-3.5, -0.5))).astype(np.float32))
    return sounds


def _speech(rng: Random, sample_rate: int) -> np.ndarray:
    """A few nonsense words in a random voice of espeak-ng."""
    if not shutil.which("espeak-ng"):
        raise InputError("Varied sounds need espeak-ng for their speech; install it.")
    text = " ".join(
        "".join(rng.choice(_SYLLABLES, rng.integers(1, 4))) + rng.choice(["", "", "", "", ",", "?"])
        for _ in range(rng.integers(3, 10))
    )
    voice = f"{rng.choice(_VOICES)}+{rng.choice(_VARIANTS)}"
    style = ["-v", voice, "-p", str(rng.integers(20, 80)), "-s", str(rng.integers(120, 210))]
    wav = subprocess.run(["espeak-ng", "--stdout", *style, text], capture_output=True, check=True)
    samples, rate = soundfile.read(io.BytesIO(wav.stdout), dtype="float32")
    return resample(np.trim_zeros(samples), rate, sample_rate)


def _coloured(rng: Random, sound: np.ndarray, depth_db: float) -> np.ndarray:
    """`sound` at unit power through a random smooth filter, which mostly dulls it."""
    spectrum = np.fft.rfft(sound)
    octaves = np.log2(np.linspace(1 / 64, 1, len(spectrum)))
    knots = np.linspace(-6, 0, 9)
    knots_db = rng.normal(0, depth_db, 9) + rng.uniform(-1, 0.4) * depth_db * knots
    gain_db = np.interp(octaves, knots, knots_db)
    result = np.fft.irfft(spectrum * 10 ** (gain_db / 20) * (octaves > -6), len(sound))
    return result / result.std()


def _knocks(rng: Random, sample_rate: int) -> np.ndarray:
    """From one slam to a clatter: bursts of noise and ringing that die away."""
    t = np.arange(round(rng.uniform(0.5, 3) * sample_rate)) / sample_rate
    hertz = 80 * (0.45 * sample_rate / 80) ** rng.random(rng.integers(2, 12))
    decay_s = 0.005 * 40 ** rng.random()
    decays = np.exp(-t / decay_s / rng.uniform(0.5, 2, (len(hertz), 1)))
    ring = np.sin(2 * np.pi * hertz[:, None] * t) * decays
    sound = np.zeros(len(t))
    for start in [0, *rng.integers(0, len(t), int(25 ** rng.random()) - 1)]:
        noise = _coloured(rng, rng.standard_normal(len(t)), depth_db=5) * np.exp(-t / decay_s)
        hit = rng.uniform(0.2, 1) * (noise + rng.uniform(0, 1, len(hertz)) @ ring)
        sound[start:] += hit[: len(t) - start]
    return sound


def _envelope(rng: Random, samples: int, sample_rate: int) -> np.ndarray:
    """Anything from steady to bursts with deep pauses."""
    spread_db = rng.uniform(0, 18)
    count = 2 + int(samples / sample_rate * 15 ** rng.random() * 1.5)
    knots_db = rng.normal(0, spread_db, count)
    return 10 ** (np.interp(np.linspace(0, count - 1, samples), np.arange(count), knots_db) / 20)


def _rustle(rng: Random, sample_rate: int) -> np.ndarray:
    samples = round(rng.uniform(0.7, 4) * sample_rate)
    noise = _coloured(rng, rng.standard_t(rng.uniform(2, 8), samples), depth_db=8)
    return noise * _envelope(rng, samples, sample_rate)


def _hum(rng: Random, sample_rate: int) -> np.ndarray:
    """From a beep to a buzz, on a pitch that may hold or wander."""
    samples = round(rng.uniform(1, 4) * sample_rate)
    centre_hz = 90 * 20 ** rng.random()
    hertz = centre_hz * _envelope(rng, samples, sample_rate) ** rng.choice([0.002, 0.03, 0.1])
    phase = 2 * np.pi * np.cumsum(hertz) / sample_rate
    numbers = np.arange(1, max(2, min(30, int(0.48 * sample_rate / hertz.max()))))
    tone = numbers ** -rng.uniform(0.3, 2.5) @ np.sin(numbers[:, None] * phase)
    return tone * _envelope(rng, samples, sample_rate)


def _tune(rng: Random, sample_rate: int) -> np.ndarray:
    """A built-in sound with another tune, played faster or slower."""
    rate = round(sample_rate * 2 ** rng.uniform(-0.6, 0.6), -2)
    name = str(rng.choice(BUILTIN_SOUNDS))
    return builtin_sound(name, int(rate), seed=int(rng.integers(1, 2**31)))
