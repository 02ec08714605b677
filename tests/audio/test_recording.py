import argparse
import pickle
from itertools import pairwise

import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

from seldcore.audio.recording import Recording, open_recording
from seldcore.errors import InputError
from seldcore.spatial.harmonics import sn3d
from seldcore.spatial.rotation import Orientation
from seldviz.cli.recording_flags import add_recording_flags, recording_options
from tests.audio.signals import RATE, error_deg, plane_wave, saved, vector

WAVE = plane_wave(channels=9)


@pytest.mark.parametrize("convention", ["ambix", "N3D", "FuMa"])
def test_every_convention_comes_out_as_ambix(convention):
    recording = Recording(plane_wave(convention.lower(), channels=9), RATE, convention)
    np.testing.assert_allclose(recording.read(0, len(WAVE)), WAVE, atol=1e-6)
    np.testing.assert_allclose(recording.read(5, 50, order=1), WAVE[5:50, :4], atol=1e-6)


def test_reading_gives_a_copy_with_silence_round_it():
    samples = WAVE.copy()
    recording = Recording(samples, RATE)
    recording.read(0, 10)[:] = 0
    np.testing.assert_array_equal(recording.read(-3, len(WAVE) + 2), np.pad(WAVE, [(3, 2), (0, 0)]))
    assert Recording(np.full((9, 4), -32768, np.int16), RATE).read(0, 1)[0, 0] == -1


@pytest.mark.parametrize("rate", [8000, 22_050, 44_100, 96_000])
def test_stretches_at_another_rate_join_into_the_resampled_whole(rate):
    recording, edges = Recording(WAVE, rate), [0, 1, 700, 701, 2999, 4000]
    joined = np.vstack([recording.read(*pair, 16_000) for pair in pairwise(edges)])
    np.testing.assert_allclose(joined[9:], soxr.resample(WAVE, rate, 16_000)[9:4000], atol=1e-5)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((WAVE.T, RATE), "transpose"),
        ((WAVE[:, 0], RATE), "frames, channels"),
        ((WAVE, 44_100.5), "sample rate"),
        ((WAVE, RATE, "quad"), "not a convention"),
        ((WAVE, RATE, "em32"), "9 channels"),
        ((np.zeros((99, 25)), RATE, "fuma"), "25 channels"),
        ((np.zeros((99, 81)), RATE), "81 channels"),
        ((np.broadcast_to(0.0, (25 * 3600 * 1000, 4)), 1000), "24 hours"),
    ],
)
def test_bad_arrays_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Recording(*arguments)


@pytest.mark.parametrize(
    ("orientation", "heard", "true"),
    [
        ({"mount": "upside-down"}, (60, 20), (-60, -20)),
        ({"mount": "end-fire"}, (0, 90), (0, 0)),
        ({"mount": "end-fire"}, (0, 0), (0, -90)),
        ({"mount": "end-fire", "yaw_deg": 90}, (0, 90), (90, 0)),
        ({"yaw_deg": 30}, (60, 20), (90, 20)),
        ({"pitch_deg": 30}, (0, 10), (0, 40)),
        ({"roll_deg": 30}, (0, 90), (-90, 60)),
        ({"yaw_deg": 90, "pitch_deg": 45, "roll_deg": 70}, (0, 0), (90, 45)),
    ],
)
@pytest.mark.parametrize("convention", ["fuma", "a-format"])
def test_the_microphones_orientation_is_undone(convention, orientation, heard, true):
    samples = plane_wave(convention, heard, seconds=0.1)
    assert (
        error_deg(Recording(samples, RATE, convention, "a", Orientation(**orientation)), true) < 0.1
    )


@given(*[st.floats(-180, 180)] * 3)
def test_all_seven_orders_turn_together(yaw, pitch, roll):
    orientation, heard = Orientation("upright", yaw, pitch, roll), vector(25, -50)
    turned = Recording(np.tile(sn3d(7, heard), (64, 1)), RATE, orientation=orientation).read(0, 1)
    np.testing.assert_allclose(turned[0], sn3d(7, orientation.matrix @ heard), atol=1e-5)


def test_the_flags_reach_the_recording(tmp_path):
    parser = argparse.ArgumentParser()
    add_recording_flags(parser)
    flags = parser.parse_args(["--convention=FuMa", "--orientation=upside-down", "--yaw", "-30"])
    options = pickle.loads(pickle.dumps(recording_options(flags)))
    recording = open_recording(saved(tmp_path / "a.wav", plane_wave("fuma")), **options)
    assert error_deg(recording, (-90, -20)) < 0.1
    assert "upside-down, yaw -30°" in recording.why
    with pytest.raises(InputError, match="one of upright"):
        recording_options(parser.parse_args(["--orientation", "sideways"]))
