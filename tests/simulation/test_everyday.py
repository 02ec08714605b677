"""Everyday scenes keep to their recipe."""

from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pytest
import soundfile

from seldcore.evaluation.annotations import read_annotation
from seldcore.simulation.scenes import SceneSettings, make_scene
from seldcore.simulation.scenes_events import Clips, Place
from seldcore.simulation.scenes_everyday import active_spans_s, clips_by_talker
from seldcore.simulation.scenes_responses import Response
from seldcore.spatial.directions import angle_between_deg, normalised
from seldcore.spatial.tracks import events_by_onset
from seldviz.cli.main import main

RATE = 8000
TONES_HZ = {"talkers/ann_1": 400, "talkers/ann_2": 400, "talkers/bo_1": 900, "talkers/bo_2": 900}
AHEAD = [Response(np.array([[1, 0, 0, 1]], np.float32), Place(0, 0))]


@pytest.fixture(scope="module")
def dry(tmp_path_factory):
    """Each talker and thing is a tone of its own, so that a filter takes the scene apart."""
    folder = tmp_path_factory.mktemp("dry")
    for name, hertz in (TONES_HZ | {"things/bell": 2000}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        tone = np.cos(2 * np.pi * hertz * np.arange(RATE) / RATE) * hertz / 4000
        soundfile.write(folder / f"{name}.wav", tone, RATE)
    return folder


def everyday(dry, seed, **settings):
    settings = SceneSettings("everyday", duration_s=40, sample_rate=RATE, **settings)
    return make_scene(settings, seed, Clips(dry / "things"), AHEAD, talkers=Clips(dry / "talkers"))


def band(samples, hertz):
    spectra = np.fft.rfft(samples, axis=0)
    spectra[np.abs(np.fft.rfftfreq(len(samples), 1 / RATE) - hertz) > 150] = 0
    return np.fft.irfft(spectra, axis=0)


def test_two_people_take_turns_and_one_or_two_things_repeat_all_well_apart(dry):
    counts = set()
    for seed in range(6):
        tracks = everyday(dry, seed).reference
        talkers = [track for track in tracks if track.name.startswith("talker")]
        turns = events_by_onset(talkers)
        assert (np.diff([turn.source for turn in turns]) != 0).all()
        pauses_s = [b.onset_s - a.offset_s for a, b in pairwise(turns)]
        assert 0.4 <= min(pauses_s) <= max(pauses_s) <= 1.5
        for thing in set(tracks) - set(talkers):
            assert 2 <= np.diff(thing.pauses_s).min() <= np.diff(thing.pauses_s).max() <= 10
        assert max(track.spread_deg for track in tracks) < 0.001
        for one, other in combinations(tracks, 2):
            assert angle_between_deg(one.mean_vector, other.mean_vector) >= 25
        counts.add((len(talkers), len(tracks)))
    assert counts == {(2, 3), (2, 4)}


@pytest.mark.parametrize("seed", range(3))
def test_each_sounds_where_and_when_its_label_says_within_5_db_over_noise_20_db_down(dry, seed):
    scene = everyday(dry, seed, overlap=1)
    time_s, levels_db, owners = np.arange(len(scene.samples)) / RATE, [], set()
    silent = np.ones(len(time_s), bool)
    for hertz in (400, 900, 2000):
        heard = band(scene.samples, hertz)
        direction = normalised(heard[:, 0] @ heard[:, [3, 1, 2]])
        (track,) = (t for t in scene.reference if angle_between_deg(t.mean_vector, direction) < 2)
        active = np.any([(time_s >= e.onset_s) & (time_s < e.offset_s) for e in track.events()], 0)
        assert heard[~active, 0].std() < 0.15 * heard[active, 0].std()
        levels_db.append(20 * np.log10(heard[active, 0].std()))
        owners.add(track.source)
        silent &= ~active
    assert len(owners) == 3 and np.ptp(levels_db) <= 10.1
    noise_db = 20 * np.log10(scene.samples[silent, 0].std() / scene.samples[:, 0].std())
    assert noise_db == pytest.approx(-20, abs=1)


def test_a_clip_is_active_within_30_db_of_its_loudest_20_ms():
    clip = np.repeat(10 ** (np.array([-31, 0, -29, -31, -10]) / 20), RATE // 10)
    np.testing.assert_allclose(active_spans_s(clip, RATE), [(0.1, 0.3), (0.4, 0.5)])


@pytest.mark.parametrize(
    "talkers",
    [
        ["0/0_ann_1 1/1_ann_1", "0/0_bo_1 1/1_bo_1"],
        ["p225/p225_001 p225/p225_002", "p226/p226_001 p226/p226_002"],
        ["ann/yes ann/no", "bo/yes bo/no"],
        ["ann", "bo"],
        ["one two three"],
    ],
)
def test_talkers_are_told_apart_by_name_or_by_folder(talkers):
    pools = [[Path(f"{name}.wav") for name in names.split()] for names in talkers]
    assert clips_by_talker([file for pool in pools for file in pool]) == pools


def test_a_long_recording_of_speech_is_cut_into_turns(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.sin(np.arange(60 * RATE)) / 2, RATE)
    settings = SceneSettings("everyday", duration_s=30, sample_rate=RATE)
    events = make_scene(settings, 0, responses=AHEAD, talkers=Clips(tmp_path)).events
    turns = [event for event in events if event.source <= 2]
    assert {turn.source for turn in turns} == {1, 2}
    assert max(turn.offset_s - turn.onset_s for turn in turns) < 10.5


def test_synth_writes_40_seconds_and_a_reference_with_sources(dry, tmp_path, capsys):
    flags = [f"--sounds={dry}/things", f"--talkers={dry}/talkers", f"--sample-rate={RATE}"]
    assert main(["synth", str(tmp_path), "--kind=everyday", *flags]) == 0
    (table,) = tmp_path.glob("*.csv")
    assert soundfile.info(table.with_suffix(".wav")).duration == 40
    tracks = read_annotation(table).tracks
    assert len(tracks) in (3, 4) and len(events_by_onset(tracks)) > 10
    assert sorted(t.name for t in tracks)[-2:] == ["talker 1", "talker 2"]
    assert main(["synth", str(tmp_path), "--kind=room", *flags]) == 2
    assert "have no talkers" in capsys.readouterr().err


def test_synth_through_measured_responses(shared_data, tmp_path):
    flags = [f"--responses={shared_data}/rirs/openair", "--convention=fuma", "--duration-s=12"]
    assert main(["synth", str(tmp_path), "--kind=everyday", *flags]) == 0
    (table,) = tmp_path.glob("*.csv")
    assert soundfile.info(table.with_suffix(".wav")).duration == 12
    assert len(read_annotation(table).tracks) in (3, 4)
