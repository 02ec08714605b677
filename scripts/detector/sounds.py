"""The dry sounds that the detector learns from, at 16 kHz."""

from pathlib import Path

import av
import numpy as np
import soxr
from scipy.signal import butter, sosfilt

from benchmarks.everyday import esc_takes
from seldcore.audio.reading import read_mono
from seldcore.localisation.frames import RATE
from seldcore.simulation.scenes_events import Clips
from seldcore.simulation.voices import Voice

PROMPTS = Path("/usr/share/asterisk/sounds")
SOUNDFONT = Path("/usr/share/sounds/sf3/FluidR3Mono_GM.sf3")


def log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def coloured(rng, shape, slope, band_hz=(20, RATE)):
    """Noise along the last axis at unit power, whose amplitude falls as frequency to `slope`."""
    length = 1 << int(shape[-1] - 1).bit_length()
    hertz = np.fft.rfftfreq(length, 1 / RATE).astype(np.float32) + 1
    gains = hertz**-slope / (1 + (band_hz[0] / hertz) ** 4 + (hertz / band_hz[1]) ** 6)
    white = rng.standard_normal((*shape[:-1], 2 * len(hertz)), np.float32).view(np.complex64)
    noise = np.fft.irfft(white * gains.astype(np.float32))[..., : shape[-1]]
    return noise / noise.std()


def _prompt(path):
    with av.open(str(path), format="g722") as file:
        return np.concatenate([frame.to_ndarray()[0] for frame in file.decode()]) / np.float32(
            2**15
        )


def _notes(rng, count):
    """Notes of every General MIDI instrument, drums and effects included."""
    import tinysoundfont

    synth = tinysoundfont.Synth(samplerate=RATE)
    font, notes = synth.sfload(str(SOUNDFONT)), []
    for _ in range(count):
        drums = rng.random() < 0.3
        synth.program_select(0, font, 0, 0 if drums else int(rng.integers(128)), drums)
        parts = []
        for _ in range(rng.integers(1, 5)):
            synth.noteon(0, key := int(rng.integers(35, 85)), 100)
            parts.append(np.array(synth.generate(int(rng.uniform(0.1, 0.7) * RATE)).cast("f")))
            synth.noteoff(0, key)
        parts.append(np.array(synth.generate(RATE).cast("f")))
        synth.sounds_off()
        synth.generate(RATE // 4)
        notes.append(np.concatenate(parts)[::2])
    return [note for note in notes if np.abs(note).max() > 1e-3]


class Sounds:
    """Telephone prompts by five voices, sampled instruments, CC0 clips, and synthetic sounds."""

    def __init__(self, data, rng):
        voices = [
            [file for file in sorted(folder.glob("*.g722")) if file.stat().st_size > 2000]
            for folder in sorted(PROMPTS.iterdir())
        ]
        self.voices = [[_prompt(each) for each in rng.permutation(files)[:200]] for files in voices]
        self.clips = [read_mono(file, RATE) for file in esc_takes(data, [0, 1])]
        self.notes = _notes(rng, 500)

    def talker(self, rng):
        """A function that gives one talker's clips."""
        voice, prompts = Voice.draw(rng), self.voices[rng.integers(len(self.voices))]
        synthetic, speed = rng.random() < 0.1, log_uniform(rng, 0.62, 1.15)
        top_hz, longest_s = rng.choice([3800, 0, 0]), rng.choice([0.7, 3, 5])

        def clip():
            sound = voice.phrase(rng, RATE) if synthetic else prompts[rng.integers(len(prompts))]
            sound = soxr.resample(sound, speed * RATE, top_hz * 2 or RATE, "LQ")
            sound = soxr.resample(sound, top_hz * 2, RATE, "MQ") if top_hz else sound
            return _excerpt(rng, sound, longest_s)

        return clip

    def thing(self, rng, longest_s):
        """One clip of anything but speech."""
        kind = rng.choice(6, p=[0.5, 0.17, 0.03, 0.12, 0.08, 0.1])
        if kind < 2:
            pool = (self.clips, self.notes)[kind]
            sound = pool[rng.integers(len(pool))]
            sound = soxr.resample(sound, log_uniform(rng, 0.7, 1.4) * RATE, RATE, "LQ")
            if rng.random() < 0.4:
                edge = butter(
                    1,
                    log_uniform(rng, 200, 3000),
                    rng.choice(["low", "high"]),
                    fs=RATE,
                    output="sos",
                )
                sound = sosfilt(edge, sound)
        elif kind == 2:
            sound = Clips().draw(rng, RATE)[1]
        else:
            sound = (steady_noise, hum, click)[kind - 3](rng, round(longest_s * RATE))
        return _excerpt(rng, sound, longest_s)


def _excerpt(rng, sound, longest_s):
    """At most `longest_s` of a sound, with its quiet ends cut off and a peak of 1."""
    length = round(longest_s * RATE)
    if len(sound) > length:
        loud = np.flatnonzero(np.abs(sound) > 0.2 * np.abs(sound).max())
        start = max(rng.choice(loud) - rng.integers(length), 0) if rng.random() < 0.5 else 0
        sound = sound[max(start, loud[0] - RATE // 10) :][:length]
    peak = np.abs(sound).max() + 1e-12
    kept = np.flatnonzero(np.abs(sound) >= log_uniform(rng, 0.003, 0.03) * (peak - 1e-12))
    return (sound[kept[0] : kept[-1] + 1] / peak).astype(np.float32)


def steady_noise(rng, length):
    low_hz = log_uniform(rng, 20, 4000) if rng.random() < 0.5 else 20
    return coloured(
        rng, (length,), rng.uniform(0, 0.7), (low_hz, low_hz * log_uniform(rng, 2, 900))
    )


def hum(rng, length):
    """A mains hum, a motor or a pure tone."""
    pitch_hz = rng.choice([50, 60, 100, 120, log_uniform(rng, 80, 3000)])
    phase = 2 * np.pi * pitch_hz * np.arange(length, dtype=np.float32) / RATE
    harmonics = range(1, 1 + min(rng.integers(1 + (pitch_hz < 80), 20), int(7900 / pitch_hz)))
    return sum(rng.uniform(0.2, 1) / k * np.sin(k * phase + rng.uniform(0, 6)) for k in harmonics)


def click(rng, length):
    """A click or a clap."""
    decay = log_uniform(rng, 0.001, 0.04) * RATE
    samples = np.arange(min(int(6 * decay), length))
    shape = np.exp(-samples / decay) if rng.random() < 0.6 else np.hanning(len(samples))
    return shape * steady_noise(rng, len(samples))
