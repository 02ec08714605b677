import csv
import json
import os
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from seldcore import locate, open_recording
from seldcore.evaluation.file_scores import score_files
from seldcore.evaluation.references import reference_beside
from seldcore.projects.edits import Edits
from seldcore.projects.project import Project, save_project
from seldviz.cli.main import main
from tests.localisation.fields import RATE, noise, wave


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    soundfile.write("in/left.wav", wave(noise(1), 90, 20), RATE, "FLOAT")
    soundfile.write("in/back.flac", wave(noise(1), 180, -30), RATE)
    return tmp_path


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def angles(path):
    return {
        (round(abs(float(r["azimuth_deg"]))), round(float(r["elevation_deg"]))) for r in rows(path)
    }


def test_one_file_gives_a_row_a_frame_and_says_how_it_was_read(folder, capsys):
    assert main(["locate", "in/left.wav", "-o", "a.csv"]) == 0
    assert (folder / "a.csv").read_text().startswith("source,time_s,azimuth_deg,elevation_deg,")
    assert (len(rows(folder / "a.csv")), angles(folder / "a.csv")) == (62, {(90, 20)})
    assert "1 source and 1 event, written to a.csv. Read as AmbiX" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "said", "numbers"),
    [
        ([], "2 sources and 3 events", [("1", "1"), ("1", "3"), ("2", "2")]),
        (["--no-gather"], "3 sources and 3 events", [("1", "1"), ("2", "2"), ("3", "3")]),
        (["--max-pause-s", "3"], "2 sources and 2 events", [("1", "1"), ("2", "2")]),
    ],
)
def test_sources_and_events_are_counted_and_numbered(folder, capsys, flags, said, numbers):
    turns = [wave(np.pad(noise(0.5), RATE // 4), azimuth, 0) for azimuth in (90, 0, 90)]
    soundfile.write("turns.wav", np.vstack(turns), RATE, "FLOAT")
    assert main(["locate", "turns.wav", "-o", "a.csv", *flags]) == 0
    assert said in capsys.readouterr().out
    table = rows(folder / "a.csv")
    assert list(dict.fromkeys((row["source"], row["event"]) for row in table)) == numbers
    in_pause = [row for row in table if row["source"] == "1" and 1 < float(row["time_s"]) < 2]
    assert bool(in_pause) == ("--max-pause-s" in flags)


def test_with_no_output_the_csv_alone_is_printed(folder, capsys):
    main(["locate", "in/left.wav", "-o", "a.csv", "--start", "0.5"])
    capsys.readouterr()
    assert main(["locate", "in/left.wav", "--start", "0.5"]) == 0
    assert capsys.readouterr().out == (folder / "a.csv").read_text()
    assert rows(folder / "a.csv")[0]["time_s"] == "0.504"


def test_a_bad_file_in_a_folder_is_reported_and_the_rest_go_on(folder, capsys):
    (folder / "in/broken.wav").write_text("not audio")
    assert main(["locate", "in", "-o", "out", "--jobs", "2", "--labels", "out"]) == 2
    assert "broken.wav" in capsys.readouterr().err
    names = sorted(path.name for path in (folder / "out").iterdir())
    assert names == ["back.csv", "back_labels.txt", "left.csv", "left_labels.txt"]
    assert angles(folder / "out/back.csv") == {(180, -30)}


def test_a_cluster_gives_the_same_files(folder):
    from distributed import LocalCluster

    main(["locate", "in", "-o", "here", "--jobs", "1"])
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        assert main(["locate", "in", "-o", "there", "--scheduler", cluster.scheduler_address]) == 0
    for name in ("left.csv", "back.csv"):
        assert (folder / "there" / name).read_text() == (folder / "here" / name).read_text()


def test_flags_override_the_settings_file(folder):
    (folder / "s.toml").write_text('preset = "paper"\nhigh_hz = 100\nmin_pts = 30\neps = 0.01\n')
    main(["locate", "in/left.wav", "-o", "a.csv", "--settings", "s.toml"])
    assert rows(folder / "a.csv") == []
    main(["locate", "in/left.wav", "-o", "a.csv", "--settings", "s.toml", "--min-pts", "1"])
    assert len({row["source"] for row in rows(folder / "a.csv")}) == 62


def test_a_project_is_located_with_its_names_which_stay_text(folder):
    recording = open_recording("in/left.wav")
    edits = Edits().named(locate(recording).tracks[0], "=1+1")
    save_project("p.seldviz", Project(recording, edits=edits))
    assert main(["locate", "p.seldviz", "-o", "a.csv", "--events", "a.json"]) == 0
    assert rows(folder / "a.csv")[0]["name"] == "'=1+1"
    assert json.loads((folder / "a.json").read_text())["events"][0]["name"] == "=1+1"


def test_an_edit_that_no_longer_finds_its_source_is_reported(capsys):
    edits = Edits().deleted(locate("in/back.flac").tracks)
    save_project("p.seldviz", Project(open_recording("in/left.wav"), edits=edits))
    assert main(["locate", "p.seldviz", "-o", "a.csv"]) == 0
    assert "1 edit found no source" in capsys.readouterr().out


def test_a_reference_is_never_overwritten(folder, capsys):
    (folder / "in/left.csv").write_text("0,1,0,90,20\n")
    assert main(["locate", "in/left.wav", "-o", "in"]) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert (folder / "in/left.csv").read_text() == "0,1,0,90,20\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("gone.wav", "gone.wav does not exist"),
        ("empty.wav", "empty.wav is empty"),
        ("cut.wav", "cut.wav is cut short"),
        ("five.wav", "five.wav has 5 channels"),
        ("nan.wav", "nan.wav holds NaN"),
        ("in/left.wav --eps 999", "eps cannot be 999"),
        ("in/left.wav --eps wide", "--eps"),
        ("in/left.wav --order 3", "order 3 cannot be used"),
        ("in/left.wav --start 9", "no stretch"),
        ("in/left.wav --jobs 0", "jobs cannot be 0"),
        ("in/left.wav -o in/left.wav", "neither a folder nor a .csv"),
        ("in/left.wav --format dcase2020", "give one with -o"),
        ("in/left.wav --format dcase2020 -o a.txt", "written to a .csv"),
        ("in/left.wav -o a.txt --labels b.txt", "the same export"),
        ("in -o all.csv", "give a folder"),
        ("in", "give a folder"),
        ("in LEFT.wav -o out", "would both go to"),
    ],
)
def test_bad_input_gets_one_sentence(folder, capsys, words, cause):
    whole = (folder / "in/left.wav").read_bytes()
    (folder / "LEFT.wav").write_bytes(whole)
    (folder / "cut.wav").write_bytes(whole[:9000])
    (folder / "empty.wav").touch()
    soundfile.write("five.wav", np.zeros((999, 5)), RATE)
    soundfile.write("nan.wav", np.full((999, 4), np.nan), RATE, "FLOAT")
    assert main(["locate", *words.split()]) == 2
    (line,) = capsys.readouterr().err.strip().splitlines()
    assert cause in line
    assert (folder / "in/left.wav").read_bytes() == whole


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_window_points_to_locate():
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    variables = {name: value for name, value in os.environ.items() if name not in hidden}
    run = subprocess.run([sys.executable, "-m", "seldviz"], env=variables, capture_output=True)
    assert run.returncode == 2
    assert b"seldviz locate" in run.stderr


def test_a_split_recordings_reference_has_the_stem_of_its_output(folder):
    for letter, channel in zip("WYZX", wave(noise(1), 90, 20).T, strict=True):
        soundfile.write(f"take_{letter}.wav", channel, RATE, "FLOAT")
    assert main(["locate", "take_W.wav", "-o", "out", "--convention", "ambix"]) == 0
    assert [path.name for path in (folder / "out").iterdir()] == ["take.csv"]
    flags = ["--convention", "ambix", "--format", "dcase2020"]
    assert main(["locate", "take_W.wav", "-o", ".", *flags]) == 2  # it would pass for a reference
    (folder / "take.csv").write_text("0,1,0,90,20\n")
    assert reference_beside(folder / "take_W.wav") == folder / "take.csv"
    assert score_files("out/take.csv", "take.csv").duration_from == "audio"


def test_the_summary_says_why_nothing_was_found(capsys):
    soundfile.write("diffuse.wav", np.random.default_rng(0).normal(0, 0.1, (RATE, 4)), RATE)
    flags = ["--convention", "ambix", "--min-pts", "30"]
    assert main(["locate", "diffuse.wav", "-o", "a.csv", *flags]) == 0
    notes = locate("diffuse.wav", convention="ambix", min_pts=30).notes
    assert notes and " ".join(notes) in capsys.readouterr().out
