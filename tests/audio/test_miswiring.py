"""Tracks in an order of their own, patched and padded channels, and advice that would mislead."""

from itertools import permutations

import numpy as np
import pytest
import soundfile
from scipy.signal import butter, fftconvolve, lfilter

from seldcore.audio.recording import open_recording
from tests.audio.signals import RATE, chunk, error_deg, noise, plane_wave, saved, wav_bytes
from tests.audio.test_conventions import opened, track_list
from tests.audio.test_good_files import DIFFUSE, at, hiss
from tests.audio.test_judgement import objection

TRUE = (120, 25)


@pytest.mark.parametrize("omni", [1, 0.5**0.5])
@pytest.mark.parametrize("names", ["WXYZ", "WYZX", "WYXZ", "XYZW"])
def test_lettered_tracks_are_read_in_their_order_at_either_level(tmp_path, names, omni):
    wave = plane_wave(direction=TRUE)
    stored = (wave * [omni, 1, 1, 1])[:, ["WYZX".index(name) for name in names]]
    recording = opened(tmp_path / "a.wav", wav_bytes(stored, after=track_list(*names)))
    np.testing.assert_allclose(recording.read(0, 900), wave[:900], atol=1e-4)


@pytest.mark.parametrize("labels", ["FLU FRD BLD BRU", "LFU RFD LBD RBU"])
def test_capsules_are_read_in_their_order(tmp_path, labels):
    for order in list(permutations(range(4)))[1::7]:
        names = track_list(*np.array(labels.split())[list(order)])
        content = wav_bytes(plane_wave("a-format", TRUE)[:, order], after=names)
        assert error_deg(opened(tmp_path / "a.wav", content), TRUE) < 0.5


def test_a_track_list_is_in_the_order_of_its_indices(tmp_path):
    tracks = "".join(
        f"<TRACK><INTERLEAVE_INDEX>{'WYZX'.index(name) + 1}</INTERLEAVE_INDEX>"
        f"<NAME>{name}</NAME></TRACK>"
        for name in "WXYZ"
    )
    content = wav_bytes(plane_wave(direction=TRUE), after=chunk(b"iXML", tracks.encode()))
    assert error_deg(opened(tmp_path / "a.wav", content), TRUE) < 0.1


def in_a_room(azimuth_deg):
    return at(noise(2), azimuth_deg, 10) + 0.5 * hiss() * DIFFUSE


@pytest.mark.parametrize(
    ("order", "words"), [([0, 1, 2, 1], "2 (Y) and 4 (X)"), ([0, 1, 3, 3], "3 (Z) and 4 (X)")]
)
def test_identical_channels_are_named(tmp_path, order, words):
    path = saved(tmp_path / "a.wav", in_a_room(70)[:, order])
    assert f"channels {words} are identical" in str(objection(path))
    assert words in open_recording(path, "ambix").defect


@pytest.mark.parametrize("down_db", [12, 20])
@pytest.mark.parametrize(("channel", "words"), [(1, "2 (Y)"), (3, "4 (X)")])
def test_a_padded_channel_is_named(tmp_path, channel, words, down_db):
    samples = in_a_room(50)
    samples[:, channel] *= 10 ** (-down_db / 20)
    error = objection(saved(tmp_path / "a.wav", samples))
    assert f"channel {words} is far too weak" in str(error)
    assert not error.likely


@pytest.mark.parametrize("floor", [0, 0.003, 0.1])
@pytest.mark.parametrize(
    "directions",
    [[(45, 0)], [(45, 0), (-135, 20)], [(0, 0), (175, 0)], [(5, 0), (180, 10), (0, 60)]],
)
def test_sources_in_one_plane_are_no_fault(tmp_path, directions, floor):
    samples = sum(at(noise(2, seed), *each) for seed, each in enumerate(directions))
    path = saved(tmp_path / "a.wav", samples + floor * hiss() * DIFFUSE)
    assert open_recording(path).convention == "ambix"


@pytest.mark.parametrize("direction", [TRUE, (60, 60)])
def test_a_stereo_mix_before_the_microphone_is_not_called_fuma(tmp_path, direction):
    wave = plane_wave(direction=direction)
    mix = wave[:, :2] @ [[0.5, 0.5], [0.5, -0.5]]
    error = objection(saved(tmp_path / "a.wav", np.hstack([mix, wave])))
    assert "without the first two channels" in str(error)
    assert not error.likely


def test_dry_sound_that_only_nearly_fits_gets_no_advice(tmp_path):
    samples = plane_wave(direction=(60, 60)) * [1, 1, 0.5, 1]
    assert not objection(saved(tmp_path / "a.wav", samples)).likely


def test_a_low_sound_at_a_real_third_order_microphone_opens(tmp_path, shared_data):
    response, rate = soundfile.read(shared_data / "rirs/aalto/room_transition_200cm.wav", RATE // 2)
    sound = lfilter(*butter(4, 600, fs=rate), noise(1))
    heard = fftconvolve(sound[:, None], response[:, :16], axes=0)
    assert open_recording(saved(tmp_path / "a.wav", heard, rate, "FLOAT")).order == 3


@pytest.mark.parametrize("direction", [(0, 0), (90, 0), (45, 0), (0, 90)])
def test_a_source_midway_between_capsules_is_still_a_format(tmp_path, direction):
    path = saved(tmp_path / "a.wav", plane_wave("a-format", direction))
    assert objection(path).likely == ("a-format",)
