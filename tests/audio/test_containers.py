import struct
from concurrent.futures import ThreadPoolExecutor

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from seldcore.audio.reading import AudioFile, audio_files, read_mono
from seldcore.audio.recording import open_recording
from seldcore.audio.writing import WavWriter, write_wav
from seldcore.errors import InputError
from tests.audio.signals import (
    RATE,
    chunk,
    encoded,
    error_deg,
    fuma_gains,
    noise,
    plane_wave,
    saved,
    wav_bytes,
)

WAVE = plane_wave()
PLAIN = [
    *(("a.wav", "WAV", subtype) for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "DOUBLE")),
    ("a.WAV", "WAVEX", "FLOAT"),
    ("a.wav", "RF64", "PCM_24"),
    ("a.w64", "W64", "PCM_24"),
    ("a.caf", "CAF", "PCM_16"),
    ("a.caf", "CAF", "ALAC_16"),
    ("a.aiff", "AIFF", "PCM_16"),
    ("a.flac", "FLAC", "PCM_24"),
    ("a.ogg", "OGG", "VORBIS"),
    ("a.opus", "OGG", "OPUS"),
]
SURROUND_COUNTS = [("", "5.1"), ("WXYZUV", "5.1"), ("WXYZUVPQ", "7.1")]
MEDIA = [
    ("a.mp4", "aac", "4.0", {}),
    ("a.mov", "pcm_s24le", None, {}),
    ("a.mov", "pcm_s16be", "quad", {}),
    ("a.mp4", "libopus", None, {"mapping_family": "255"}),
    ("a.webm", "libopus", None, {"mapping_family": "255"}),
]


@pytest.mark.parametrize(("name", "container", "subtype"), PLAIN)
def test_a_plain_file_opens_whole_and_is_refused_when_cut(tmp_path, name, container, subtype):
    path = saved(tmp_path / name, WAVE, subtype=subtype, format=container)
    recording = open_recording(path)
    assert (recording.frames, recording.order, recording.notes) == (len(WAVE), 1, [])
    assert error_deg(recording, (60, 20)) < 2

    cut = tmp_path / f"cut{path.suffix}"
    cut.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match=r"cut\..* (cut short|damaged)"):
        open_recording(cut)


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
@pytest.mark.parametrize(
    ("container", "endian"), [("WAVEX", None), ("CAF", None), ("CAF", "LITTLE")]
)
def test_samples_equal_libsndfiles(tmp_path, container, endian, subtype):
    samples = np.vstack([WAVE[:99], [-1, 0.99999, 0, 1e-6]])
    path = saved(tmp_path / "a", samples, subtype=subtype, format=container, endian=endian)
    expected = soundfile.read(path, dtype="float32")[0]
    np.testing.assert_array_equal(AudioFile(path)[7:], expected[7:])


@pytest.mark.parametrize(("name", "codec", "layout", "options"), MEDIA)
def test_a_video_gives_its_ambisonic_track(tmp_path, name, codec, layout, options):
    path = encoded(tmp_path / name, WAVE, codec, layout, options, video=4, stereo_first=True)
    recording = open_recording(path)
    assert abs(recording.frames - len(WAVE)) <= 1024
    assert error_deg(recording, (60, 20)) < 4
    assert np.corrcoef(recording.read(0, len(WAVE))[:, 0], WAVE[:, 0])[0, 1] > 0.6  # and in time


@pytest.mark.parametrize(
    ("name", "codec", "layout", "options", "video"),
    [
        (*MEDIA[0], 0),
        (*MEDIA[1], 0),
        *((*MEDIA[4], keys_apart) for keys_apart in (1, 2, 3, 4)),
        ("a.ogg", "", "", {}, 0),
    ],
)
def test_any_stretch_equals_the_whole_decoded_in_order(
    tmp_path, name, codec, layout, options, video
):
    time_s = np.arange(6 * RATE)[:, None] / RATE
    sweeps = 0.2 * np.sin(2 * np.pi * time_s * (200 + time_s * [40, 50, 60, 70]))
    sweeps[::9000] = 0.5
    path = tmp_path / name
    if codec:
        encoded(path, sweeps, codec, layout, options, video)
    else:
        saved(path, sweeps)
    whole, file = AudioFile(path)[:], AudioFile(path)
    starts = [0, *np.random.default_rng(0).integers(0, len(whole) - 900, 14), 0, len(whole) - 900]
    # Just after a key picture, where a seek lands, and then a little before what was read.
    starts += [round(RATE * (key_s + after_s)) for key_s in (3, 1, 4) for after_s in (0.6, 0.03)]
    with ThreadPoolExecutor(1) as threads:  # a new thread starts with no seek
        pieces = threads.map(lambda start: file[start : start + 900], starts)
        for start, piece in zip(starts, pieces, strict=True):
            assert np.std(piece - whole[start : start + 900]) < 0.002

    if name != "a.mov":
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
        with pytest.raises(InputError, match=r"cut short|damaged"):
            AudioFile(path)


@pytest.mark.parametrize("name", ["a.opus", "a.webm"])
def test_opus_family_3_is_demixed(tmp_path, name):
    mixing = np.array([[1, 1, 0, 0], [1, -1, 0, 0], [0, 0, 0, 1], [0, 0.5, 1, 0]])
    plain = encoded(tmp_path / "plain.webm", WAVE @ mixing, "libopus", None, MEDIA[-1][3])
    with av.open(str(plain)) as source, av.open(str(tmp_path / name), "w") as target:
        stream = target.add_stream_from_template(source.streams.audio[0])
        head = source.streams.audio[0].codec_context.extradata
        demixing = (np.linalg.inv(mixing) * 2**14).round().astype("<i2").tobytes()
        stream.codec_context.extradata = head[:18] + b"\3" + head[19:21] + demixing
        for packet in source.demux():
            if packet.size:
                packet.stream = stream
                target.mux(packet)
    recording = open_recording(tmp_path / name)
    assert "family is 3" in recording.why
    assert error_deg(recording, (60, 20)) < 3


@pytest.mark.parametrize("size", [0, 4000, 2**31 - 1, 2**32 - 1])
def test_a_wav_that_was_never_closed_is_read_whole(tmp_path, size):
    (tmp_path / "a.wav").write_bytes(b"RIFF\0\0\0\0" + wav_bytes(WAVE, data_size=size)[8:] + b"odd")
    recording = open_recording(tmp_path / "a.wav")
    assert recording.frames == len(WAVE)
    assert "read to its end" in recording.why
    np.testing.assert_allclose(recording.read(100, len(WAVE)), WAVE[100:], atol=1e-4)


@pytest.mark.parametrize("container", ["WAV", "RF64", "W64", "CAF"])
def test_a_file_whose_writer_is_still_open_is_read_whole(tmp_path, container):
    with soundfile.SoundFile(tmp_path / "a", "w", RATE, 4, "PCM_24", format=container) as file:
        file.write(WAVE)
        np.testing.assert_allclose(AudioFile(tmp_path / "a")[:], WAVE, atol=1e-6)


def test_chunks_after_the_samples_are_not_taken_for_sound(tmp_path):
    (tmp_path / "a.wav").write_bytes(wav_bytes(WAVE, after=chunk(b"iXML", b"<BWFXML/>" * 99)))
    assert AudioFile(tmp_path / "a.wav").shape == WAVE.shape


def test_a_wav_whose_size_overflowed_is_read_whole(tmp_path):
    whole = wav_bytes(WAVE)
    with (tmp_path / "a.wav").open("wb") as file:
        file.write(whole[: -2 * WAVE.size])
        file.seek(2**32, 1)  # a hole, which takes no room
        file.write(whole[-2 * WAVE.size :] + chunk(b"LIST", bytes(64)))
    file = AudioFile(tmp_path / "a.wav")
    assert file.shape[0] == 2**29 + len(WAVE)
    np.testing.assert_allclose(file[2**29 :], WAVE, atol=1e-4)


def test_our_wav_is_repeatable_and_becomes_rf64_past_4_gib(tmp_path):
    for name in ("a.wav", "b.wav"):
        write_wav(tmp_path / name, WAVE, RATE)
    assert (tmp_path / "a.wav").read_bytes() == (tmp_path / "b.wav").read_bytes()
    np.testing.assert_array_equal(soundfile.read(tmp_path / "a.wav", dtype="float32")[0], WAVE)

    with (tmp_path / "c.wav").open("wb") as file:
        wav = WavWriter(file, 4, RATE)
        wav.frames = 2**28
        file.seek(2**32, 1)
        wav.write(WAVE)
    assert soundfile.info(tmp_path / "c.wav").format == "RF64"
    np.testing.assert_array_equal(soundfile.read(tmp_path / "c.wav", start=2**28)[0], WAVE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "does not exist"),
        (b"", "is empty"),
        (b"source,time_s\n1,2\n", "not audio"),
        (b"ffconcat version 1.0\nfile whole.wav\n", "not audio"),
        (wav_bytes(WAVE[:0]), "no samples"),
        (wav_bytes(WAVE)[:30], "damaged"),
        (wav_bytes(WAVE[:, :2]), "2 channels"),
        (wav_bytes(WAVE[:, :3]), "3 channels.*takes 4"),
        (wav_bytes(np.tile(WAVE, 2)[:, :5] * [1, 0, 0, 0, 1]), "5 channels"),
        (wav_bytes(np.zeros((9, 200))), "200 channels"),
        (wav_bytes(WAVE).replace(struct.pack("<I", RATE), struct.pack("<I", 10), 1), "10 Hz"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_get_one_sentence(tmp_path, content, cause):
    saved(tmp_path / "whole.wav", WAVE)
    if content is not None:
        (tmp_path / "bad.wav").write_bytes(content)
    with pytest.raises(InputError, match=rf"bad\.wav .*{cause}.*; .*\.$"):
        open_recording(tmp_path / "bad.wav")


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_sample_that_is_not_a_number_is_silence_and_a_note_says_when(tmp_path, value):
    samples = np.tile(WAVE, (40, 1))
    samples[round(17.5 * RATE), 2] = value
    recording = open_recording(saved(tmp_path / "a.wav", samples, subtype="FLOAT"))
    samples[round(17.5 * RATE)] = 0
    np.testing.assert_array_equal(recording.read(0, len(samples)), samples)
    assert "NaN or infinite samples at 0:17.50, which count as silence" in recording.why
    with pytest.raises(InputError, match="NaN throughout"):
        open_recording(saved(tmp_path / "b.wav", WAVE * [1, 1, np.nan, 1], subtype="FLOAT"))


@pytest.mark.parametrize(("name", "seconds"), [("a.ogg", 5.2), ("a.ogg", 12), ("a.flac", 7)])
def test_ogg_flac_and_flac_of_unknown_length_open_whole(tmp_path, name, seconds):
    samples = np.column_stack([noise(seconds, seed) for seed in range(4)]) / 50
    path = encoded(tmp_path / name, samples, "flac", "quad")
    if name == "a.flac":  # as written to a pipe, with no count of samples and no checksum
        content = path.read_bytes()
        path.write_bytes(content[:21] + bytes([content[21] & 0xF0, *bytes(20)]) + content[42:])
    recording = open_recording(path, "ambix")
    assert recording.frames == len(samples)
    for start in range(len(samples) - 900, 0, -37_000):
        np.testing.assert_allclose(
            recording.read(start, start + 900), samples[start:][:900], atol=1e-4
        )


@pytest.mark.parametrize(("name", "codec", "layout", "options"), [MEDIA[0], MEDIA[1], MEDIA[4]])
def test_sound_that_starts_late_keeps_the_videos_times(tmp_path, name, codec, layout, options):
    samples = plane_wave(seconds=6)
    path = encoded(tmp_path / name, samples, codec, layout, options, video=2, late_s=2)
    recording = open_recording(path)
    assert recording.duration_s == pytest.approx(8, abs=0.03)
    assert not recording.read(0, round(1.9 * RATE)).any()
    for start in (5 * RATE, 0, 3 * RATE):
        heard = recording.read(2 * RATE + start, 2 * RATE + start + 9000)[:, 0]
        lag = np.correlate(heard, samples[start + 100 :][:8800, 0]).argmax() - 100
        assert abs(lag) <= RATE / 1000  # WebM stamps whole milliseconds


@pytest.mark.parametrize(
    ("writer", "letters", "layout"),
    [
        *(("FFmpeg's Opus", *each) for each in SURROUND_COUNTS),
        *(("libsndfile's own order", *each) for each in SURROUND_COUNTS),
        ("Vorbis order", "WXYZUVPQ", "7.1"),
    ],
)
def test_vorbis_order_is_undone(tmp_path, writer, letters, layout):
    """With no letters it is AmbiX and head-locked stereo."""
    samples = np.column_stack([WAVE, noise(seed=1), noise(seed=2)])
    if letters:
        samples = np.outer(noise(), [fuma_gains(60, 20)[letter] for letter in letters])
    if writer == "FFmpeg's Opus":
        path = encoded(tmp_path / "a.opus", samples, "libopus", layout)
    else:
        # The specification's order is L C R, the sides, the rears and then the subwoofer.
        order = [0, 2, 1, 6, 7, 4, 5, 3]
        path = saved(tmp_path / "a.ogg", samples[:, order] if writer == "Vorbis order" else samples)
    assert error_deg(open_recording(path, "fuma" if letters else None), (60, 20)) < 3


@given(st.integers(0, 140), st.binary(min_size=1, max_size=4))
def test_a_damaged_header_never_gives_a_traceback(tmp_path_factory, at, damage):
    path = tmp_path_factory.getbasetemp() / "damaged.wav"
    content = bytearray(wav_bytes(WAVE[:2000], before=chunk(b"iXML", b"<TRACK></TRACK>" * 4)))
    content[at : at + len(damage)] = damage
    path.write_bytes(content)
    try:
        recording = open_recording(path)
        assert np.isfinite(recording.read(0, 100)).all()
    except InputError as error:
        assert "damaged.wav" in str(error)


def test_read_mono_and_folders(tmp_path):
    tone = np.sin(2 * np.pi * 440 * np.arange(RATE) / RATE)
    saved(tmp_path / "B.FLAC", np.column_stack([tone, 0 * tone]) * 0.8)
    (tmp_path / "._B.FLAC").write_bytes(b"resource fork")
    (tmp_path / "notes.txt").write_text("take 1")
    assert audio_files([tmp_path]) == [tmp_path / "B.FLAC"]
    mono = read_mono(tmp_path / "B.FLAC", 8000)
    np.testing.assert_allclose(mono[200:-200], 0.4 * tone[::6][200:-200], atol=1e-3)


@pytest.mark.parametrize("name", ["a.wav", "a.mov"])
def test_a_closed_recording_opens_its_file_again(tmp_path, name):
    recording = open_recording(encoded(tmp_path / name, WAVE, "pcm_s16le"))
    recording.close()
    assert error_deg(recording, (60, 20)) < 0.1
    recording.close()
    recording.path.unlink()
    with pytest.raises(InputError, match="cannot be read"):
        recording.read(0, 9)


@pytest.mark.parametrize("name", ["a.opus", "a.webm", "a.mp4"])
def test_opus_family_2_declares_ambix(tmp_path, name):
    path = encoded(tmp_path / name, WAVE, "libopus", "ambisonic 1", {"mapping_family": "2"})
    assert "family is 2" in open_recording(path).why


def test_ambisonics_that_a_codec_took_for_5_1_is_refused(tmp_path):
    """The codec keeps only the bass of X, so every direction would be wrong."""
    with pytest.raises(InputError, match="loudspeaker"):
        open_recording(encoded(tmp_path / "a.mp4", np.hstack([WAVE, WAVE[:, :2]]), "aac", "5.1"))
