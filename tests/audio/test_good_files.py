"""Undeclared AmbiX that is hard to tell from something else, and must open with no question."""

import numpy as np
import pytest
import soundfile
import soxr
from scipy.signal import butter, lfilter

from seldcore.audio.layouts import ConventionError
from seldcore.audio.recording import open_recording
from tests.audio.signals import RATE, ambix_gains, noise, saved

TIMES_S = np.arange(2 * RATE) / RATE
DIFFUSE = 1 / np.sqrt([1, 3, 3, 3])


def at(sound, azimuth_deg, elevation_deg=0):
    return np.outer(sound, ambix_gains(azimuth_deg, elevation_deg)[:4])


def hiss():
    return np.column_stack([noise(2, seed) for seed in (11, 12, 13, 14)])


def opened(tmp_path, samples):
    return open_recording(saved(tmp_path / "a.wav", samples / (2 * np.abs(samples).max())))


@pytest.fixture(params=[0, 1])
def voice(shared_data, request):
    paths = sorted(shared_data.glob("dry/fsdd/*/*.wav"))[request.param :: 7][:12]
    speech = soxr.resample(np.concatenate([soundfile.read(p)[0] for p in paths]), 8000, RATE)
    return 0.05 * speech[: 2 * RATE] / speech[: 2 * RATE].std()


@pytest.mark.parametrize("level", [0.1, 0.5, 1])
@pytest.mark.parametrize(
    "direction", [(0, 0), (90, 0), (0, 90), (-120, 0), (45, 0), (45, 35), (30, 10), (60, 20)]
)
def test_a_source_in_hiss(tmp_path, direction, level):
    assert opened(tmp_path, at(noise(2), *direction) + level * hiss()).convention == "ambix"


@pytest.mark.parametrize("level", [0.01, 0.1, 0.5])
def test_two_steady_noises_over_a_diffuse_floor(tmp_path, level):
    samples = at(noise(2), 70) + at(noise(2, 1), 110) + level * hiss() * DIFFUSE
    assert opened(tmp_path, samples).convention == "ambix"


@pytest.mark.parametrize("level", [0, 0.01])
def test_one_voice_from_two_loudspeakers(tmp_path, voice, level):
    samples = at(voice, 30) + at(np.roll(voice, RATE // 1000), -30) + level * hiss() * DIFFUSE
    assert opened(tmp_path, samples).convention == "ambix"


def test_two_raised_sources_that_lost_their_height_are_no_pair_of_loudspeakers(tmp_path, voice):
    samples = (at(voice, 30, 35) + at(voice[::-1], -30, 25)) * [1, 1, 0, 1]
    with pytest.raises(ConventionError, match=r"3 \(Z\) is silent"):
        opened(tmp_path, samples)


@pytest.mark.parametrize("level", [0, 0.01])
@pytest.mark.parametrize("direction", [(0, 0), (90, 0), (45, 20), (-130, -30)])
def test_a_single_clap(tmp_path, direction, level):
    clap = np.roll(noise(2) * np.exp(-TIMES_S / 0.008), RATE // 2) * 10
    assert opened(tmp_path, at(clap, *direction) + level * hiss()).convention == "ambix"


@pytest.mark.parametrize("gains", [ambix_gains(-100, -20)[:4], np.ones(4)])
def test_a_hum_under_speech(tmp_path, voice, gains):
    hum = sum(0.03 * np.sin(2 * np.pi * 50 * n * TIMES_S) / n for n in range(1, 6))
    assert opened(tmp_path, at(voice, 40, 10) + np.outer(hum, gains)).convention == "ambix"


@pytest.mark.parametrize("level", [0.02, 0.1])
def test_speech_with_gusts_on_the_capsules(tmp_path, voice, level):
    gusts = lfilter(*butter(2, 150, fs=RATE), hiss(), axis=0) * np.sin(3 * TIMES_S)[:, None] ** 4
    # Four unrelated capsules put three times as much power in each dipole as in W.
    samples = at(voice, -50, 5) + level * gusts / gusts.std() * np.sqrt([1, 3, 3, 3])
    assert opened(tmp_path, samples).convention == "ambix"
