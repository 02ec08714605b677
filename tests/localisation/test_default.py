"""The default method's promises."""

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st

from seldcore import Recording, locate
from seldcore.evaluation.metrics import score
from seldcore.localisation.constants import VoteConstants
from seldcore.localisation.maps.plane_waves import POWER, find_waves
from seldcore.simulation.scenes import SceneSettings, make_scene
from seldcore.simulation.scenes_events import Clips
from seldcore.simulation.scenes_microphone import FlawedMicrophone, field_order
from seldcore.spatial.directions import angle_between_deg, normalised, to_vectors
from seldcore.spatial.harmonics import n3d, sn3d
from tests.localisation.fields import RATE, bursts, diffuse, noise, wave


def tracks_of(samples, **settings):
    return locate(Recording(samples, RATE), **settings).tracks


def off_deg(track, azimuth_deg, elevation_deg):
    return angle_between_deg(track.vectors, to_vectors(azimuth_deg, elevation_deg))


@given(st.integers(0, 2**32 - 1), st.integers(1, 4), st.integers(1, 3))
def test_a_patch_gives_the_directions_and_powers_of_its_waves(seed, order, count):
    rng, count = np.random.default_rng(seed), min(count, order + 1)
    vectors = np.linalg.qr(rng.normal(size=(3, 3)))[0][:count]
    vectors = normalised(vectors + 0.2 * rng.uniform(-1, 1, vectors.shape))
    sounds = np.linalg.qr(rng.normal(size=(36, count)))[0] * [1, 0.3, 0.1][:count]
    parts = (sounds @ n3d(order, vectors)).reshape(3, 12, -1).astype(np.float32)
    (waves,) = find_waves(parts, np.zeros(1), order, VoteConstants())
    assert angle_between_deg(waves[:count, :3], vectors).max() < 0.5
    expected = (sounds**2).sum(axis=0) * (order + 1) ** 2
    np.testing.assert_allclose(waves[:count, POWER], expected, rtol=0.05)


@pytest.mark.parametrize("order", [2, 3, 7])
def test_overlapping_events_have_their_own_times_directions_and_levels(order):
    recording, events = bursts(order)
    tracks = locate(recording).tracks
    assert len(tracks) == len(events)
    for track, (onset_s, offset_s, *angles) in zip(tracks, events, strict=True):
        assert (track.onset_s, track.offset_s) == pytest.approx((onset_s, offset_s), abs=0.04)
        assert off_deg(track, *angles).max() < 0.3
        assert track.level_db == pytest.approx(-20, abs=1.5)


@pytest.mark.parametrize("order", [1, 3])
@pytest.mark.parametrize("gain", [1, 0.3])
def test_crossing_paths_keep_their_identities(order, gain):
    samples = wave(noise(4, 1), (-60, 60), 10, order) + gain * wave(
        noise(4, 2), (40, -40), 10, order
    )
    tracks = sorted(tracks_of(samples + 0.01 * diffuse(4, order)), key=lambda t: t.azimuth_deg[0])
    assert len(tracks) == 2
    for track, (start_deg, speed) in zip(tracks, [(-60, 30), (40, -20)], strict=True):
        assert track.offset_s - track.onset_s > 3.9
        assert off_deg(track, start_deg + speed * track.time_s, 10).max() < 5


def test_onsets_and_offsets_in_quiet_are_within_a_frame():
    for start in range(4000, 4256, 32):
        (track,) = tracks_of(wave(np.pad(noise(0.3), (start, 3000)), 0, 0))
        times_s = start / RATE, start / RATE + 0.3
        assert (track.onset_s, track.offset_s) == pytest.approx(times_s, abs=0.0161)


def test_resampling_does_not_smear_a_sound_into_the_silence_round_it():
    samples = wave(np.pad(noise(0.3), 8000), 90, 0)
    for rate in (8000, 44_100):
        (track,) = locate(Recording(samples, rate)).tracks
        times_s = 8000 / rate, 12_800 / rate
        assert (track.onset_s, track.offset_s) == pytest.approx(times_s, abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_a_real_microphones_aliasing_is_no_second_source(seed):
    microphone = FlawedMicrophone(1, RATE, np.random.default_rng(seed))
    (track,) = tracks_of(microphone.record(wave(noise(1), 70 * seed + 20, 15, field_order(1))))
    assert off_deg(track, 70 * seed + 20, 15).max() < 15  # aliasing also bends it


def test_a_source_that_passes_overhead_stays_one_track():
    (track,) = tracks_of(wave(noise(3), 30, (20, 160)) + 0.03 * diffuse(3))
    assert off_deg(track, 30, 20 + 140 * track.time_s / 3).max() < 1


@pytest.mark.parametrize("azimuth_deg", [-30, -150, 100])
def test_a_weaker_source_that_never_dominates_is_found(azimuth_deg):
    samples = wave(noise(1, 1), 30, 0) + 0.3 * wave(noise(1, 2), azimuth_deg, 0)
    found = sorted(round(track.azimuth_deg.mean()) for track in tracks_of(samples))
    assert found == sorted([30, azimuth_deg])


def test_a_tone_in_noise_is_found():
    tone = 0.1 * np.sin(2 * np.pi * 1010 * np.arange(RATE) / RATE)
    (track,) = tracks_of(wave(tone, -70, 25) + 0.3 * diffuse(1))
    assert off_deg(track, -70, 25).max() < 2


def test_a_cluster_bridges_a_pause_as_far_as_eps_reaches():
    sound = noise(2)
    sound[12_000:18_400] = 0
    recording = Recording(wave(sound, 0, 0), RATE)
    assert [locate(recording, eps=eps).clusters.max() for eps in (5, 12)] == [2, 1]


def test_each_other_slider_has_its_effect():
    pair = wave(noise(1, 1), 0, 0, 3) + wave(noise(1, 2, (1000, 2500)), 25, 0, 3)
    assert len(tracks_of(pair)) == 2
    assert len(tracks_of(pair, min_sep=30)) == len(tracks_of(pair, rel_pk=0.5)) == 1
    brief = wave(np.pad(noise(0.1), 4000), 0, 0)
    assert [len(tracks_of(brief, min_pts=count)) for count in (3, 15)] == [1, 0]


def test_gain_rate_and_length_change_nothing():
    recording, _ = bursts(1)
    samples = recording.read(0, recording.frames)
    usual = locate(recording).tracks
    for changed in (
        Recording(samples * 1e-6, RATE),
        Recording(samples * 1e4, RATE),
        Recording(soxr.resample(samples, RATE, 44_100), 44_100),
        Recording(np.tile(np.pad(samples, [(0, 2 * RATE), (0, 0)]), (3, 1)), RATE),
    ):
        scores = score(locate(changed).tracks, usual, 2.0)
        assert scores.frame_recall > 0.93
        assert scores.localisation_error_deg < 0.3


@pytest.mark.parametrize("order", [1, 3])
@pytest.mark.parametrize("slope", [0, 0.5, 1])
def test_diffuse_noise_of_any_colour_gives_no_sources(order, slope):
    spectra = np.fft.rfft(diffuse(20 / order, order), axis=0)
    spectra /= (np.arange(len(spectra))[:, None] + 100) ** slope
    assert tracks_of(np.fft.irfft(spectra, axis=0)) == []


@pytest.mark.parametrize("rate", [16_000, 44_100])
def test_a_dc_offset_is_no_source(rate):
    assert locate(Recording(np.full((rate, 4), [0.2, 0.2, 0, 0]), rate)).tracks == []
    (track,) = tracks_of(0.01 * wave(noise(1), 120, 30) + [0.2, 0.2, 0, 0])
    assert off_deg(track, 120, 30).max() < 0.5


@pytest.mark.parametrize(("name", "subtype"), [("a.wav", "PCM_16"), ("a.ogg", "VORBIS")])
@pytest.mark.parametrize("angles", [(60, 60), (180, 0), (-20, 5)])
def test_rounding_and_codecs_leave_no_ghost(tmp_path, name, subtype, angles):
    knocks = noise(4) * np.exp(-12 * np.minimum(np.arange(4 * RATE) / RATE % 0.4, 9))
    knocks[2 * RATE :] = noise(2) * np.exp(-5 * np.arange(2 * RATE) / RATE)
    soundfile.write(tmp_path / name, wave(knocks, *angles), RATE, subtype)
    (track,) = locate(tmp_path / name, convention="ambix").tracks
    assert off_deg(track, *angles).mean() < 2


def test_a_floor_reflection_neither_is_a_source_nor_pulls_one_down():
    claps = noise(3) * np.exp(-40 * (np.arange(3 * RATE) / RATE % 0.3))
    echo = 0.7 * np.roll(claps, 70)[:, None] * sn3d(1, to_vectors(0, -40))
    reverberation = diffuse(3) * np.exp(-6 * (np.arange(3 * RATE) / RATE % 0.3))[:, None]
    reverberation *= 0.5 * (np.arange(3 * RATE) % 4800 > 150)[:, None]
    (track,) = tracks_of(wave(claps, 0, 5) + echo + reverberation)
    assert off_deg(track, 0, 5).mean() < 4


@pytest.mark.parametrize(
    ("kind", "order", "overlap", "error_deg", "recall"),
    [("anechoic", 1, 3, 1.5, 0.82), ("moving", 1, 2, 1, 0.9), ("room", 3, 2, 2, 0.78)],
)
def test_scenes_of_real_sounds_meet_their_targets(
    shared_data, kind, order, overlap, error_deg, recall
):
    clips = Clips(shared_data / "dry" / "dcase2016_task2")
    scene = make_scene(SceneSettings(kind, order, overlap), 2000, clips)
    scores = score(locate(scene.recording).tracks, scene.reference, scene.duration_s)
    assert scores.localisation_error_deg < error_deg
    assert scores.frame_recall > recall
