import pickle
import struct

import numpy as np
import pytest

from seldcore.audio.layouts import ConventionError
from seldcore.audio.recording import open_recording
from seldcore.audio.writing import convention_note, write_wav
from seldcore.errors import InputError
from seldcore.simulation.scenes import SceneSettings, make_scene
from seldcore.spatial.harmonics import sn3d
from tests.audio.signals import (
    RATE,
    bext,
    chunk,
    encoded,
    error_deg,
    fuma_gains,
    noise,
    plane_wave,
    saved,
    vector,
    wav_bytes,
)

STEREO = np.column_stack([noise(seed=1), noise(seed=2)])
SURROUND_5_1 = 0x3F


def opened(path, content, **options):
    path.write_bytes(content)
    return open_recording(path, **options)


def track_list(*names):
    tracks = "".join(f"<TRACK><NAME>{name}</NAME></TRACK>" for name in names)
    return chunk(b"iXML", f"<BWFXML><TRACK_LIST>{tracks}</TRACK_LIST></BWFXML>".encode())


@pytest.mark.parametrize(
    ("name", "header", "convention", "why"),
    [
        ("a.wav", {}, "ambix", "declares no convention"),
        ("fumarole.wav", {}, "ambix", "declares no convention"),
        ("fuma_to_ambix.wav", {}, "ambix", "declares no convention"),
        ("em32_take.wav", {}, "ambix", "declares no convention"),
        ("a_ACN_SN3D.wav", {}, "ambix", "name"),
        ("a_ACN_N3D.wav", {}, "n3d", "name"),
        ("choirFuMa2.wav", {}, "fuma", "name"),
        ("street A-Format.wav", {}, "a-format", "name"),
        ("a.AMB", {}, "fuma", "extension"),
        ("ambix.wav", {"b_format": True}, "fuma", "GUID"),
        ("a.wav", {"before": bext("", "T=H3-VR; Rec Mode=FuMa; x=1")}, "fuma", "notes"),
        ("a.wav", {"before": bext("", "Rec Mode=Ambisonics A;")}, "a-format", "notes"),
        ("fuma.wav", {"after": chunk(b"iXML", b"<A>Rec Mode=AmbiX</A>")}, "ambix", "notes"),
        ("a.wav", {"before": bext("zTRK3=W\r\nzTRK4=X\r\nzTRK5=Y\r\nzTRK6=Z\r\n")}, "fuma", "W X"),
        ("a.wav", {"after": track_list("FLU", "FRD", "BLD", "BRU")}, "a-format", "FLU"),
    ],
)
def test_the_convention_is_the_one_declared(tmp_path, name, header, convention, why):
    recording = opened(tmp_path / name, wav_bytes(plane_wave(convention), **header))
    assert recording.convention == convention
    assert why in recording.why
    assert error_deg(recording, (60, 20)) < 0.5


@pytest.mark.parametrize(
    ("letters", "order"),
    [("WXYZ", 1), ("WXYZUV", 1), ("WXYZUVPQ", 1), ("WXYZRSTUVPQ", 2), ("WXYZRSTUVKLMNOPQ", 3)],
)
def test_amb_files_of_full_and_mixed_orders(tmp_path, letters, order):
    samples = np.outer(noise(), [fuma_gains(-130, 25)[letter] for letter in letters])
    recording = open_recording(saved(tmp_path / "a.amb", samples, subtype="FLOAT", format="WAV"))
    expected = np.outer(noise(), sn3d(order, vector(-130, 25)))
    np.testing.assert_allclose(recording.read(0, recording.frames), expected, atol=1e-6)
    assert not recording.head_locked(0, 100, RATE).any()


@pytest.mark.parametrize("letters", ["WXY", "WXYUV", "WXYUVPQ"])
def test_amb_files_with_no_height(tmp_path, letters):
    samples = np.outer(noise(), [fuma_gains(100, 0)[letter] for letter in letters])
    recording = opened(tmp_path / "a.wav", wav_bytes(samples, b_format=True))
    assert error_deg(recording, (100, 0)) < 0.1
    assert "no height" in recording.why


@pytest.mark.parametrize("order", "<>")
def test_an_extended_caf_is_read_through_its_matrix(tmp_path, order):
    matrix = np.array([[2**0.5, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1], [0, 1, 0, 0]], f"{order}f4")
    body = bytes.fromhex("1ad318c300e55576be2d0dca2460bc89")
    body += struct.pack(f"{order}II", 4, 4) + matrix.tobytes()
    samples = np.column_stack([plane_wave("fuma"), noise(seed=3)])
    plain = saved(tmp_path / "a.caf", samples).read_bytes()
    content = plain[:52] + b"uuid" + struct.pack(">q", len(body)) + body + plain[52:]
    for convention in (None, "ambix"):
        recording = opened(tmp_path / "a.caf", content, convention=convention)
        np.testing.assert_allclose(recording.read(0, 9000), plane_wave()[:9000], atol=1e-4)
    with pytest.raises(InputError, match="adaptor matrix"):
        opened(tmp_path / "a.caf", content.replace(body[16:24], bytes(8), 1))


def with_sa3d(path, channel_map):
    """Put the box at the end of the only sample entry, in a file whose `moov` comes last."""
    count, content = len(channel_map), bytearray(path.read_bytes())
    fields = struct.pack(f">BBIBBI{count}I", 0, 0x80 * (count == 6), 1, 0, 0, count, *channel_map)
    box = struct.pack(">I4s", 8 + len(fields), b"SA3D") + fields
    starts = [content.rindex(b"moov") - 4]
    for name in (b"trak", b"mdia", b"minf", b"stbl", b"stsd"):
        starts.append(content.index(name, starts[-1]) - 4)
    starts.append(starts[-1] + 16)
    for start in starts:
        size = int.from_bytes(content[start : start + 4])
        content[start : start + 4] = (size + len(box)).to_bytes(4)
    path.write_bytes(content[: start + size] + box + content[start + size :])
    return path


@pytest.mark.parametrize(
    ("stored", "channel_map"),
    [
        ([0, 1, 2, 3], [0, 1, 2, 3]),
        ([0, 3, 1, 2], [0, 2, 3, 1]),
        ([0, 1, 2, 3, 4, 5], [0, 1, 2, 3, 4, 5]),
        ([4, 5, 0, 1, 2, 3], [4, 5, 0, 1, 2, 3]),
    ],
)
def test_the_sa3d_examples(tmp_path, stored, channel_map):
    samples = np.hstack([plane_wave(), STEREO])[:, stored]
    path = with_sa3d(encoded(tmp_path / "fuma.mov", samples, "pcm_s16le"), channel_map)
    recording = open_recording(path)
    assert "SA3D" in recording.why
    assert error_deg(recording, (60, 20)) < 0.1


@pytest.mark.parametrize(("channels", "mask"), [(4, 0), (4, SURROUND_5_1), (9, 0)])
def test_two_more_channels_are_head_locked_stereo(tmp_path, channels, mask):
    samples = np.hstack([plane_wave(channels=channels), STEREO])
    recording = opened(tmp_path / "a.wav", wav_bytes(samples, mask=mask))
    np.testing.assert_allclose(recording.read(0, 900), samples[:900, :channels], atol=1e-4)
    np.testing.assert_allclose(recording.head_locked(0, 900, RATE), STEREO[:900], atol=1e-4)
    assert "head-locked" in recording.why


@pytest.mark.parametrize("mix", ["independent", "no bass", "phantom centre"])
def test_loudspeaker_feeds_are_not_taken_for_ambisonics(tmp_path, mix):
    feeds = np.column_stack([noise(seed=seed) for seed in range(6)])
    if mix != "independent":
        feeds[:, 3] = 0
    if mix == "phantom centre":
        feeds[:, 1], feeds[:, 2] = feeds[:, 0], 0
        feeds[:, 3] = 0.1 * np.sin(2 * np.pi * 50 * np.arange(len(feeds)) / RATE)
    content = wav_bytes(feeds, mask=SURROUND_5_1)
    with pytest.raises(ConventionError, match="loudspeaker"):
        opened(tmp_path / "a.wav", content)
    assert opened(tmp_path / "a.wav", content, convention="ambix").order == 1


def test_track_names_find_the_microphone_after_a_stereo_mix(tmp_path):
    samples = np.hstack([STEREO, plane_wave()])
    recording = opened(tmp_path / "a.wav", wav_bytes(samples, after=track_list(*"LRWYZX")))
    assert error_deg(recording, (60, 20)) < 0.1
    assert "tracks 3 to 6" in recording.why


@pytest.mark.parametrize(
    ("name", "true", "channels"),
    [
        *(("a.wav", true, channels) for true in ("fuma", "n3d") for channels in (4, 9)),
        ("a.wav", "a-format", 4),
        ("a_fuma.wav", "ambix", 4),
        ("a_n3d.wav", "fuma", 4),
        ("a_a-format.wav", "ambix", 4),
    ],
)
def test_a_contradicting_signal_stops_all_but_the_users_choice(tmp_path, name, true, channels):
    samples = np.vstack(
        [plane_wave(true, (-100, -10), channels), plane_wave(true, (170, 40), channels)]
    )
    path = saved(tmp_path / name, samples)
    with pytest.raises(ConventionError, match=f"give --convention {true}") as raised:
        open_recording(path)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.likely[0], str(error)) == (true, str(raised.value))
    assert "you chose it" in open_recording(path, error.choices[-1]).why


def test_one_short_sound_in_a_long_silence_is_evidence_enough(tmp_path):
    samples = np.zeros((14 * RATE, 4))
    samples[11 * RATE :][: RATE // 2] = plane_wave("fuma", seconds=0.5)
    with pytest.raises(ConventionError, match="FuMa"):
        open_recording(saved(tmp_path / "a.wav", samples))


@pytest.mark.parametrize("kind", ["anechoic", "noisy", "moving", "room"])
def test_scenes_open_as_ambix_and_are_caught_as_fuma(tmp_path, kind):
    scene = make_scene(SceneSettings(kind, overlap=3, duration_s=5), seed=71)
    assert open_recording(saved(tmp_path / "a.wav", scene.samples, 16_000)).convention == "ambix"
    fuma = scene.samples[:, [0, 3, 1, 2]] * [0.5**0.5, 1, 1, 1]
    with pytest.raises(ConventionError, match="like FuMa"):
        open_recording(saved(tmp_path / "b.wav", fuma, 16_000))


@pytest.mark.parametrize(
    "samples",
    [
        plane_wave(direction=(0, 0)) + plane_wave(direction=(180, 0), seed=1),
        np.vstack([plane_wave(direction=(90, 0)), plane_wave(direction=(-90, 0), seed=1)]),
        plane_wave(direction=(30, 0)) + plane_wave(direction=(-130, 0), seed=1),
        plane_wave() + np.column_stack([noise(seed=seed) for seed in (1, 2, 3, 4)]),
        np.outer(0.1 * np.sin(np.arange(RATE) / 10), [1, 0.9, 0.9, 0.8]),
        np.zeros((RATE, 4)),
        plane_wave()[:5],
    ],
    ids=["opposite", "in turn", "horizon", "hiss", "standing wave", "silence", "five samples"],
)
def test_awkward_ambix_raises_no_question(tmp_path, samples):
    assert open_recording(saved(tmp_path / "a.wav", samples)).convention == "ambix"


def test_real_recordings(shared_data):
    doubted = {"split1_ir0_ov1_1": "n3d", "HOA3_rec1_01-08ch": "n3d", "BF_rec3": "fuma"}
    doubted |= {"HOA3_rec1_09-16ch": "n3d", "Beach-01-Raw": "em32", "metu_032": "em32"}
    for path in sorted(shared_data.glob("[rf]*/*/*.[wocm][aegp]*")):
        if path.stem in doubted:
            with pytest.raises(ConventionError) as raised:
                open_recording(path)
            assert raised.value.likely[0] == doubted[path.stem]
        elif path.parent.name not in ("rf64", "respeaker", "maaru", "openair"):
            assert open_recording(path).convention == ("fuma" if "FuMa" in path.name else "ambix")
    omnitone = open_recording(shared_data / "recordings/omnitone/3oa_example_ch8-ch15.wav")
    assert omnitone.order == 3
    assert error_deg(omnitone, (0, 0)) < 1


def test_a_file_that_we_marked_ourselves_is_not_questioned(tmp_path):
    strong = plane_wave() * [1, 1.41, 1.41, 1.41]
    write_wav(tmp_path / "a.wav", strong, RATE, note=convention_note("ambix"))
    assert "seldviz wrote it" in open_recording(tmp_path / "a.wav").why
