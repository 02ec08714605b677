"""Events, and the sources that they are gathered into."""

import subprocess
import sys

import numpy as np
import pytest
from scipy.signal import fftconvolve

from benchmarks import everyday
from seldcore import Recording, locate
from seldcore.evaluation.metrics import pooled, score
from seldcore.localisation.detection import detector
from seldcore.localisation.detection.network import WEIGHTS_FILE
from seldcore.localisation.pipeline import Pipeline
from seldcore.localisation.settings import LocateSettings
from seldcore.simulation.scenes import SceneSettings, add_diffuse_noise, make_scene
from seldcore.simulation.sounds import builtin_sound
from seldcore.simulation.voices import Voice
from seldcore.spatial.directions import angle_between_deg, to_vectors
from tests.localisation.fields import RATE, diffuse, noise, wave

LOW_VOICE, HIGH_VOICE = Voice(100, 0.97), Voice(220, 1.2)


def speech(seconds, voice=LOW_VOICE, seed=0):
    rng = np.random.default_rng(seed)
    sound = np.concatenate([voice.phrase(rng, RATE) for _ in range(2 * seconds)])[: seconds * RATE]
    return 0.1 * sound / sound.std()


def mixed(seconds, *parts, noise_db=-25):
    """Each part is its start in seconds and its AmbiX."""
    samples = np.zeros((seconds * RATE, 4), np.float32)
    for start_s, part in parts:
        samples[round(start_s * RATE) :][: len(part)] += part
    add_diffuse_noise(samples, noise_db, RATE, np.random.default_rng(0))
    return Recording(samples, RATE)


def azimuths(tracks):
    return sorted(track.mean_angles_deg[0] for track in tracks)


def test_a_talker_who_pauses_for_a_minute_and_shifts_is_one_source():
    take = mixed(66, (0, wave(speech(2), 20, 0)), (63, wave(speech(2, seed=1), 31, 3)))
    (track,) = locate(take).tracks
    first, second = track.events()
    assert (first.offset_s, second.onset_s) == pytest.approx((2, 63), abs=0.15)
    assert track.active_s == pytest.approx(4, abs=0.3)
    assert not ((track.time_s > 2.2) & (track.time_s < 62.8)).any()
    assert azimuths([first, second]) == pytest.approx([20, 31], abs=2)
    assert len(locate(take, gather=False).tracks) == len(locate(take, "paper", end=1).tracks) + 1


@pytest.mark.parametrize("other", [LOW_VOICE, HIGH_VOICE])
def test_two_talkers_25_degrees_apart_stay_two(other):
    turns = [
        (3 * turn, wave(speech(2, (LOW_VOICE, other)[turn % 2], turn), 25 * (turn % 2), 0))
        for turn in range(4)
    ]
    tracks = locate(mixed(12, *turns)).tracks
    assert azimuths(tracks) == pytest.approx([0, 25], abs=2)
    assert [len(track.events()) for track in tracks] == [2, 2]


def test_things_close_together_are_told_apart_by_their_sound():
    bird = builtin_sound("bird", RATE)[: 2 * RATE]
    take = mixed(6, (0, wave(speech(2), 20, 0)), (3, wave(bird, 31, 3)))
    assert azimuths(locate(take).tracks) == pytest.approx([20, 31], abs=2)


def test_a_source_that_falls_silent_behind_another_keeps_its_identity():
    walker = speech(6)
    walker[round(2.3 * RATE) : round(3.7 * RATE)] = 0
    take = mixed(6, (0, wave(walker, (-60, 60), 0)), (0, wave(0.5 * noise(6), 0, 0)))
    moving, fixed = sorted(locate(take).tracks, key=lambda track: -track.spread_deg)
    assert fixed.spread_deg < 5 and len(fixed.events()) == 1
    assert moving.azimuth_deg[[0, -1]] == pytest.approx([-60, 60], abs=6)


def test_a_moving_source_is_not_joined_to_a_still_one_in_the_middle_of_its_path():
    take = mixed(9, (0, wave(noise(3), (-80, 80), 0)), (7, wave(noise(2, 1), 0, 0)))
    assert [track.spread_deg > 45 for track in locate(take).tracks] == [True, False]


def test_two_spans_with_the_same_frames_each_get_their_own_result():
    pipeline = Pipeline(mixed(1, (0, wave(noise(1), 0, 0))))
    spans = [(0, 0.8), (0, 0.806)]
    assert [pipeline.run(LocateSettings(), span).span for span in spans] == spans


def test_the_longest_pause_decides_where_events_end():
    take = mixed(5, *((start_s, wave(noise(0.5), 0, 0)) for start_s in (0.5, 1.7, 3.7)))
    counts = [len(locate(take, max_pause_s=s).tracks[0].events()) for s in (0.4, 1.0, 2.0)]
    assert counts == [3, 2, 1]


def clap(number):
    """A clap, or for an odd number an 8 ms click."""
    rng = np.random.default_rng(number)
    shape = np.hanning(128) if number % 2 else np.exp(-np.arange(1600) / 130)
    return np.pad(rng.normal(0, 0.3, len(shape)) * shape, (8000 + 37 * number, RATE))[:RATE]


def claps_found(heard, direction):
    found = [locate(mixed(1, (0, heard(clap(n))), noise_db=-15)).tracks for n in range(20)]
    return sum(
        len(tracks) == 1 and angle_between_deg(tracks[0].mean_vector, direction) < 20
        for tracks in found
    )


def test_single_claps_and_clicks_are_found():
    assert claps_found(lambda sound: wave(sound, 50, 10), to_vectors(50, 10)) >= 18


@pytest.mark.parametrize("room", ["aalto", "koli_summer_site1_1way_bformat_48k"])
def test_single_claps_and_clicks_are_found_in_measured_rooms(shared_data, room):
    response = everyday.rooms(shared_data, "reporting")[room]

    def heard(sound):
        return fftconvolve(sound[:, None], response.samples, axes=0)[:RATE]

    assert claps_found(heard, response.place.vectors()) >= 18


@pytest.mark.parametrize("pitch_hz", [50, 120])
def test_a_hum_under_speech_is_one_unbroken_event(pitch_hz):
    phase = 2 * np.pi * pitch_hz * np.arange(10 * RATE) / RATE
    hum = 0.04 * sum(np.sin(k * phase + k) / k for k in (1, 2, 3, 4, 6))
    take = mixed(10, (0, wave(hum, -100, -10)), (2, wave(speech(6), 30, 0)))
    steady, talker = locate(take).tracks
    assert azimuths([steady, talker]) == pytest.approx([-100, 30], abs=4)
    assert len(steady.events()) == 1 and steady.active_s > 9.7


@pytest.mark.parametrize("capsule_gains", [[1, 1, 1, 1], [2, 0.7, 0.3, 1]])
def test_gusts_of_wind_on_the_capsules_add_no_source(capsule_gains):
    gusts = np.maximum(np.sin(2 * np.pi * np.arange(8 * RATE) / RATE / 2.7), 0) ** 2
    capsules = np.array([noise(8, seed, (20, 250)) for seed in range(4)]).T * capsule_gains
    to_ambix = np.array([[1, 1, 1, 1], [1, -1, 1, -1], [1, -1, -1, 1], [1, 1, -1, -1]]) / 2
    wind = 10 * gusts[:, None] * capsules @ to_ambix.T * [1, 3**0.5, 3**0.5, 3**0.5]
    take = mixed(8, (0, wind), (2, wave(speech(3), 30, 0)), noise_db=-35)
    assert azimuths(locate(take).tracks) == pytest.approx([30], abs=3)


@pytest.mark.parametrize("noise_db", [-50, -20])
def test_one_voice_from_two_loudspeakers_adds_no_third_between_them(noise_db):
    voice = speech(5)
    take = mixed(6, (0, wave(voice, 30, 0)), (0.001, wave(voice, -30, 0)), noise_db=noise_db)
    assert azimuths(locate(take).tracks) == pytest.approx([-30, 30], abs=4)


def test_two_noises_40_degrees_apart_are_not_one_between_them():
    samples = wave(noise(4, 1), 70, 0) + wave(noise(4, 2), 110, 0) + 0.316 * diffuse(4)
    assert azimuths(locate(Recording(samples, RATE)).tracks) == pytest.approx([70, 110], abs=3)


def test_everyday_scenes_in_measured_rooms(shared_data):
    rooms = ["aalto", "gill_head_mine_site1_1way_bformat", "dales_Canyon_site2_4way_bformat"]
    scenes = [everyday.room_scene(shared_data, "reporting", room, 100) for room in rooms]
    found = [locate(scene.recording).tracks for scene in scenes]
    pairs = list(zip(found, scenes, strict=True))
    assert pooled(score(tracks, scene.reference, 40) for tracks, scene in pairs).idf1 > 0.85
    assert sum(abs(len(tracks) - len(scene.reference)) for tracks, scene in pairs) <= 3


def test_the_result_does_not_depend_on_where_the_blocks_fall(monkeypatch):
    recording = make_scene(SceneSettings("everyday", duration_s=12), 3).recording
    whole = locate(recording).tracks
    monkeypatch.setattr(detector, "_BLOCK", 170)
    assert score(locate(recording).tracks, whole, 12).frame_recall > 0.995


def test_a_live_pipeline_judges_only_new_sound_and_agrees_with_one_pass(monkeypatch):
    turns = [(2.5 * turn, wave(speech(2, seed=turn), 70 * (turn % 2), 0)) for turn in range(4)]
    recording = mixed(10, *turns)
    whole, pipeline = locate(recording).tracks, Pipeline(recording, live=True)
    judged, judge = [], detector.Detector._judge_block
    monkeypatch.setattr(
        detector.Detector, "_judge_block", lambda *args: (judged.append(args[-1]), judge(*args))
    )
    for end_s in np.arange(0.5, 10.1, 0.5):
        tracks = pipeline.run(LocateSettings(), (0, end_s)).tracks
    assert max(map(len, judged)) < 170
    assert score(tracks, whole, 10).idf1 > 0.98


def test_a_live_pipeline_copes_with_a_changing_number_of_candidates():
    recording = make_scene(SceneSettings("noisy", overlap=3, duration_s=8), 1).recording
    pipeline = Pipeline(recording, live=True)
    for end_s in range(1, 9):
        tracks = pipeline.run(LocateSettings(), (max(end_s - 6, 0), end_s)).tracks
    assert score(tracks, locate(recording, start=2).tracks, 8).f20 > 0.9


def test_the_detector_is_small_and_needs_no_torch():
    assert len(WEIGHTS_FILE.read_bytes()) < 2 * 2**20
    code = (
        "import sys, seldcore; from tests.localisation.fields import bursts;"
        "assert seldcore.locate(bursts(1)[0]).tracks; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
