"""Files whose channels are not what they seem, and good files that resemble them."""

import argparse
import pickle
from itertools import permutations

import numpy as np
import pytest
import soundfile
from scipy.signal import fftconvolve

from seldcore.audio.layouts import ConventionError
from seldcore.audio.recording import open_recording
from seldcore.spatial.arrays import ARRAYS, Array
from seldcore.spatial.grid import fibonacci_grid
from seldcore.spatial.rotation import UPRIGHT, Turn
from seldviz.cli.main import main
from seldviz.cli.recording_flags import add_recording_flags, recording_options
from tests.audio.signals import RATE, bext, error_deg, noise, plane_wave, saved, wav_bytes
from tests.audio.test_arrays import RATE as ARRAY_RATE
from tests.audio.test_arrays import captured

AXES = [(0, 0), (90, 0), (180, 0), (-90, 0), (0, 90), (0, -90)]
QUAD, SURROUND_5_1 = 0x33, 0x3F


def objection(path):
    with pytest.raises(ConventionError) as raised:
        open_recording(path)
    return pickle.loads(pickle.dumps(raised.value))


@pytest.fixture
def castanets(shared_data):
    path = shared_data / "recordings/ambiqual/castanets_fixed_A60_E60_FOA_128k.wav"
    return soundfile.read(path, 3 * RATE)[0]


@pytest.mark.parametrize("gain", [0, 0.001])
@pytest.mark.parametrize("channel", range(4))
def test_a_dead_channel_is_named(tmp_path, castanets, channel, gain):
    castanets[:, channel] *= gain
    error = objection(saved(tmp_path / "a.wav", castanets, subtype="FLOAT"))
    assert f"channel {channel + 1} ({'WYZX'[channel]}) is silent" in str(error)
    assert (error.likely, error.choices) == ((), ("ambix",))


@pytest.mark.parametrize(
    ("convention", "channels", "dead", "label"),
    [("fuma", 4, 1, "2 (X)"), ("a-format", 4, 1, "2 (FRD)"), ("n3d", 9, 4, "5")],
)
def test_a_dead_channel_is_named_though_declared_or_chosen(
    tmp_path, capsys, convention, channels, dead, label
):
    samples = plane_wave(convention, (-40, 25), channels)
    samples[:, dead] = 0
    path, words = saved(tmp_path / f"{convention}.wav", samples), f"channel {label} is silent"
    assert words in str(objection(path))
    assert words in open_recording(path, convention).why
    assert main(["locate", str(path), "--convention", convention]) == 0
    assert words in capsys.readouterr().err


@pytest.mark.parametrize("direction", [*AXES, (45, 0), (45, 35.26), (6, 0), (180, 1)])
@pytest.mark.parametrize(("channels", "hiss"), [(4, 0), (9, 0), (4, 1e-4)])
def test_a_source_on_an_axis_is_no_dead_channel(tmp_path, direction, channels, hiss):
    samples = np.pad(plane_wave("ambix", direction, channels), [(RATE, 0), (0, 0)])
    samples += np.random.default_rng(0).normal(0, hiss, samples.shape)
    path = saved(tmp_path / "a.wav", samples)
    assert error_deg(open_recording(path), direction) < 0.1
    assert not open_recording(path, "ambix").defect


def test_the_empty_channels_of_a_wide_bus_are_left_out(tmp_path):
    recording = open_recording(saved(tmp_path / "a.wav", np.pad(plane_wave(), [(0, 0), (0, 12)])))
    assert recording.order == 1
    assert "Channels 5 to 16 are empty" in recording.why


def test_channels_out_of_order_fit_no_convention(tmp_path, castanets):
    for order in (order for order in permutations(range(4)) if order[0]):
        error = objection(saved(tmp_path / "a.wav", castanets[:RATE, order]))
        assert "fit no convention" in str(error)
        assert not error.likely


def test_swapped_x_and_y_are_seen_at_second_order(tmp_path):
    samples = plane_wave(direction=(110, 30), channels=9)[:, [0, 3, 2, 1, 4, 5, 6, 7, 8]]
    assert "fit no convention" in str(objection(saved(tmp_path / "a.wav", samples)))


@pytest.mark.parametrize("azimuth", range(0, 91, 10))
def test_a_format_is_named_first(tmp_path, azimuth):
    coincident = saved(tmp_path / "a.wav", plane_wave("a-format", (azimuth, 0)))
    capsules = captured(ARRAYS["a-format"], (azimuth, 10), noise())
    for path in (coincident, saved(tmp_path / "b.wav", capsules, ARRAY_RATE)):
        assert objection(path).likely == ("a-format",)


@pytest.mark.parametrize(
    ("feeds", "mask", "cause"),
    [
        ([[1, 0, 0, 0], [0, 1, 0, 0]], 0, "stereo"),
        ([[1, 0.5, 0, 0]], 0, "stereo"),
        ([[1, 1, 0, 0], [0.5, -0.3, 0, 0]], 0, "stereo"),
        ([[1, 1, 0, 0]], QUAD, "loudspeaker"),
        (np.eye(4), QUAD, "loudspeaker"),
        ([[1, 1, 0, 0], [0, 0, 0.3, 0], [0, 0, 0, 0.3]], QUAD, "loudspeaker"),
        ([[1, 1, 0, 0, 0, 0]], SURROUND_5_1, "loudspeaker"),
        ([[1, 1, 0.2, 0, 0, 0], [0, 0, 0, 0, 1, 1]], SURROUND_5_1, "loudspeaker"),
        ([[1, 1, 1, 1]], 0, "copies of one signal.*--geometry"),
    ],
)
def test_mixes_are_refused_as_what_they_are(tmp_path, feeds, mask, cause):
    samples = np.column_stack([noise(seed=seed) for seed in range(len(feeds))]) @ feeds
    (tmp_path / "a.wav").write_bytes(wav_bytes(samples, mask=mask))
    with pytest.raises(ConventionError, match=cause) as raised:
        open_recording(tmp_path / "a.wav")
    assert not raised.value.likely


def test_raw_arrays_are_pointed_to_a_geometry_file(tmp_path, shared_data):
    sphere = Array(0.042 * fibonacci_grid(64).vectors, rigid=True)
    paths = [saved(tmp_path / "a.wav", captured(sphere, (30, 10), noise(0.2)), ARRAY_RATE)]
    paths += [
        *shared_data.glob("recordings/respeaker/*.wav"),
        *shared_data.glob("rirs/maaru/*.wav"),
    ]
    for path in paths:
        error = objection(path)
        assert "raw microphones; describe its microphones with --geometry" in str(error)
        assert "flat arrays are not supported" in str(error)
        assert (error.likely, error.raw) == ((), True)


def test_measured_fuma_responses_are_named(shared_data):
    paths = sorted(shared_data.glob("rirs/openair/*.wav"))
    assert len(paths) == 15
    # This one's W is as strong as AmbiX's, so nothing in its signal shows the order W X Y Z.
    paths.remove(shared_data / "rirs/openair/jack_lyons_lp1_96k.wav")
    for path in paths:
        assert objection(path).choices[0] == "fuma"
    assert open_recording(shared_data / "rirs/aalto/room_transition_200cm.wav").order == 4
    assert objection(shared_data / "rirs/em32/metu_032.wav").likely == ("em32",)


def test_sounds_in_measured_rooms_raise_no_question(tmp_path, shared_data):
    rng = np.random.default_rng(5)
    for path in sorted(shared_data.glob("rirs/openair/*.wav")):
        w, x, y, z = soundfile.read(path, RATE // 2)[0].T
        scene = np.zeros((2 * RATE, 4))
        for start in (0, RATE // 3, RATE):
            turned = (x + 1j * y) * np.exp(2j * np.pi * rng.random())
            response = np.column_stack([w * 2**0.5, turned.imag, z, turned.real])
            heard = fftconvolve(noise(0.4, start)[:, None], response, axes=0)
            scene[start:][: len(heard)] += heard
        assert open_recording(saved(tmp_path / "a.wav", scene, subtype="FLOAT")).order == 1


@pytest.mark.parametrize(
    ("position", "heard", "true"),
    [
        ("Upside Down", (60, 20), (-60, -20)),
        ("Endfire", (0, 80), (0, -10)),
        ("Upright", (9, 9), (9, 9)),
    ],
)
def test_a_recorders_note_of_its_position_is_applied(tmp_path, position, heard, true):
    for mode, convention, found in [("Ambisonics A", "a-format", true), ("AmbiX", "ambix", heard)]:
        note = bext("", f"Rec Mode={mode}; Mic Position={position};")
        (tmp_path / "a.wav").write_bytes(wav_bytes(plane_wave(convention, heard), note))
        assert error_deg(open_recording(tmp_path / "a.wav"), found) < 0.5
        assert error_deg(open_recording(tmp_path / "a.wav", orientation=UPRIGHT), heard) < 0.5


def test_a_position_that_we_do_not_know_is_asked_about(tmp_path):
    note = bext("", "Rec Mode=Ambisonics A; Mic Position=Sideways;")
    (tmp_path / "a.wav").write_bytes(wav_bytes(plane_wave("a-format"), note))
    assert "'Sideways'" in str(objection(tmp_path / "a.wav"))
    with pytest.raises(ConventionError, match="Sideways"):
        open_recording(tmp_path / "a.wav", orientation=Turn(yaw_deg=30))
    assert "not applied" in open_recording(tmp_path / "a.wav", "a-format").why


@pytest.mark.parametrize(
    ("position", "flags", "true"),
    [
        ("Upside Down", "--yaw 30", (-30, -20)),
        ("Upside Down", "--roll 180", (60, 20)),
        ("Upside Down", "--orientation upright --yaw 30", (90, 20)),
        ("Upright", "--yaw 30", (90, 20)),
    ],
)
def test_angles_alone_add_to_a_recorders_position(tmp_path, position, flags, true):
    note = bext("", f"Rec Mode=Ambisonics A; Mic Position={position};")
    (tmp_path / "a.wav").write_bytes(wav_bytes(plane_wave("a-format", (60, 20)), note))
    add_recording_flags(parser := argparse.ArgumentParser())
    options = pickle.loads(pickle.dumps(recording_options(parser.parse_args(flags.split()))))
    assert error_deg(open_recording(tmp_path / "a.wav", **options), true) < 0.5
