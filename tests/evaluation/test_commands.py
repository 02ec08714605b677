"""synth, score and tune, as they are typed."""

import json
import shutil

import numpy as np
import pytest
import soundfile

import seldcore
from seldcore.evaluation.annotations import read_annotation
from seldcore.evaluation.dialect_writers import DCASE_WRITERS
from seldcore.evaluation.metrics import score
from seldcore.evaluation.trial_log import TrialLog
from seldcore.localisation.settings import load_settings
from seldcore.localisation.tracks_csv import write_tracks
from seldviz.cli.main import main
from tests.evaluation.tracks import fixed

EVENT = "start,end,azi,ele\n0,1,30,0\n"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenes")
    assert main(["synth", str(folder), "--count=4", "--duration-s=2", "--overlap=1"]) == 0
    return folder


def test_synth_is_seeded(run, scenes, tmp_path):
    run("synth", "again", "--count=2", "--duration-s=2", "--overlap=1")
    files = sorted((tmp_path / "again").iterdir())
    assert [file.suffix for file in files] == [".csv", ".wav"] * 2
    assert all(file.read_bytes() == (scenes / file.name).read_bytes() for file in files)
    assert files[1].read_bytes() != files[3].read_bytes()


def test_scenes_among_the_sounds_are_not_taken_for_sounds(run, tmp_path):
    soundfile.write("hum.wav", np.sin(np.arange(2000)) / 2, 16_000)
    for seed in (0, 1):
        assert run("synth", "out", "--sounds", ".", "--duration-s=4", "--seed", seed)[0] == 0
    tracks = read_annotation(max((tmp_path / "out").glob("*.csv"))).tracks
    assert {track.name for track in tracks} == {"hum"}
    assert "only scenes" in run("synth", "more", "--sounds", "out")[2]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("synth out --order 9", "order cannot be 9"),
        ("synth out --count 0", "count cannot be 0"),
        ("synth out --seed -1", "seed cannot be -1"),
        ("synth out --sounds nowhere", "nowhere does not exist"),
        ("synth . --responses .", "holds the responses"),
        ("synth out --convention fuma", "always AmbiX"),
        ("synth out --kind measured", "need impulse responses"),
        ("synth out --order 7 --duration-s 3600", "over 2 GiB"),
        ("score a.csv nowhere.csv", "nowhere.csv does not exist"),
        ("score a.csv a.csv --duration -1", "duration cannot be -1"),
        ("tune . -o t.toml", "no audio file"),
    ],
)
def test_bad_input_gets_one_sentence_and_writes_nothing(run, tmp_path, words, cause):
    (tmp_path / "a.csv").write_text(EVENT)
    status, out, err = run(*words.split())
    assert (status, out, err.count("\n")) == (2, "", 1) and cause in err
    assert [file.name for file in tmp_path.iterdir()] == ["a.csv"]


def test_score_says_what_length_it_counted(run, tmp_path):
    (tmp_path / "ref.csv").write_text(EVENT)
    write_tracks("found.csv", [])

    def counted(*flags):
        result = json.loads(run("score", "found.csv", "ref.csv", "--json", *flags)[1])
        assert result["doa_error_deg"] is None
        return result["duration_from"], result["frame_recall"]

    assert counted() == ("events", 0)
    assert counted("--duration", 2) == ("given", 0.5)
    soundfile.write("ref.wav", np.zeros((32_000, 4)), 8000)
    assert counted("--duration", 2) == ("audio", 0.75)
    assert "4 s of 1 file: the length of the audio" in run("score", "found.csv", "ref.csv")[1]


def test_score_pairs_folders_and_hides_no_gap(run, tmp_path):
    for name in ("ref/dev/a", "ref/dev/b", "ref/c", "found/a", "found/c", "found/spare"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / f"{name}.csv").write_text("broken" if name == "found/c" else EVENT)
    status, out, err = run("score", "found", "ref", "--json")
    assert (status, json.loads(out)["localisation_recall"]) == (2, 0.5)
    for remark in ("b.csv has no estimates", "c.csv has no table", "spare.csv has no reference"):
        assert remark in err
    assert json.loads(run("score", "found/a.csv", "ref", "--json")[1])["f20"] == 1


def test_score_pairs_names_that_recur_by_their_folders(run, tmp_path):
    for side in ("ref", "found"):
        for azimuth_deg in (0, 90):
            file = tmp_path / side / str(azimuth_deg) / "a.csv"
            DCASE_WRITERS["dcase2020"](file, [fixed(0, 1, azimuth_deg)])
    assert json.loads(run("score", "found", "ref", "--json")[1])["f20"] == 1
    assert "have one name" in run("score", "found/0", "ref")[2]


def test_synth_locate_and_score_agree(run, scenes):
    audio = min(scenes.glob("*.wav"))
    assert run("locate", audio, "-o", "found.csv", "--preset", "paper", "--rel-pk", 0.7)[0] == 0
    result = json.loads(run("score", "found.csv", audio.with_suffix(".csv"), "--json")[1])
    assert result["doa_error_deg"] < 5 and result["frame_recall"] > 0.9


TUNE = ("tune", "--preset", "paper", "--trials", 6)


def test_tune_reports_on_the_file_that_it_held_out(run, scenes, tmp_path):
    folder = shutil.copytree(scenes, tmp_path / "scenes")
    (folder / "broken.wav").write_text("not audio")
    shutil.copy(min(scenes.glob("*.wav")), folder / "unlabelled.wav")
    status, out, err = run(*TUNE, folder, "-o", "t.toml", "--jobs", 1, "--metric", "f20")
    assert status == 2 and "broken.wav" in err and "unlabelled.wav has no reference" in err
    assert "Tuned on: 3 files" in out
    held = folder / out.split("Files: ")[1].strip()
    tracks = seldcore.locate(held, load_settings("t.toml")).tracks
    f20 = score(tracks, read_annotation(held.with_suffix(".csv")).tracks, 2).f20
    assert out.split("F-score at 20°")[2].split()[1] == f"{f20:.3f}"
    frames = [json.loads(line) for line in (tmp_path / "t.trials.jsonl").read_text().splitlines()]
    assert frames[1]["counts"]["frames"] == 300


def test_tune_resumes_only_the_same_search(run, scenes, tmp_path, monkeypatch):
    def interrupt(log, trial, add=TrialLog.add):
        if trial.number == 3:
            raise KeyboardInterrupt
        add(log, trial)

    folder = shutil.copytree(scenes, tmp_path / "scenes")
    words = (*TUNE, folder, "--jobs", 1, "--hold-out", 0, "-o")
    with monkeypatch.context() as patch:
        patch.setattr(TrialLog, "add", interrupt)
        assert run(*words, "a.toml")[0] == 130
    assert "(3 resumed)" in run(*words, "a.toml")[1]
    run(*words, "b.toml")
    assert (tmp_path / "a.trials.jsonl").read_text() == (tmp_path / "b.trials.jsonl").read_text()
    min(folder.glob("*.csv")).write_text(EVENT)
    assert "resumed" not in run(*words, "a.toml")[1]


def test_tune_is_the_same_on_one_core_on_two_and_on_a_cluster(run, scenes, tmp_path):
    from distributed import LocalCluster

    run(*TUNE, scenes, "-o", "one.toml", "--jobs", 1)
    run(*TUNE, scenes, "-o", "two.toml", "--jobs", 2)
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        address = cluster.scheduler_address
        assert run(*TUNE, scenes, "-o", "dask.toml", "--scheduler", address)[0] == 0
        assert cluster.scheduler.n_tasks > 4
    for suffix in (".toml", ".trials.jsonl"):
        assert len({(tmp_path / (n + suffix)).read_text() for n in ("one", "two", "dask")}) == 1
