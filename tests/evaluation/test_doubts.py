"""Files that can be read in two ways are read rightly, or the doubt is named."""

import json
from pathlib import Path

import numpy as np
import pytest

from seldcore import InputError
from seldcore.evaluation.annotations import read_annotation
from seldcore.evaluation.dialect_writers import DCASE_WRITERS
from seldcore.spatial.directions import to_vectors
from seldviz.cli.main import main
from tests.evaluation.tracks import fixed, summary

TUT = "sound_event_recording,start_time,end_time,ele,azi"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(name, rows):
    Path(name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return name


@pytest.mark.parametrize("frames", [range(30), range(12, 40), range(500, 510)])
@pytest.mark.parametrize("order", [1, -1])
def test_four_columns_of_long_frames_are_not_scored_as_short_ones(frames, order, capsys):
    five = table("five.csv", [(frame, 3, 0, 120, -10) for frame in frames])
    four = table("four.csv", [(frame, 3, 120, -10) for frame in frames])
    words = ["score", *[four, five][::order]]
    assert main(words) == 2
    assert "--frame-ms 100" in capsys.readouterr().err
    assert main([*words, "--frame-ms", "100", "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    (file,) = document["files"].values()
    assert (document["f20"], document["frame_s"], document["blind_to_class"]) == (1, 0.02, True)
    assert (file["estimates_frame_s"], file["reference_frame_s"]) == (0.1, 0.1)


def test_four_columns_of_short_frames_are_scored_and_the_text_says_how(capsys):
    five = table("five.csv", [(frame, 3, 0, 120, -10) for frame in range(30)])
    four = table("four.csv", [(frame, 3, 120, -10) for frame in range(20, 150)])
    assert main(["score", four, five]) == 0
    assert capsys.readouterr().out.splitlines()[-4:] == [
        "Compared on frames of 20 ms, blind to class.",
        "Read the estimates as: dcase2019 with frames of 20 ms.",
        "Read the reference as: dcase2020 with frames of 100 ms.",
        "IDF1 takes each event of the estimates for a source of its own in 1 file with no source "
        "column.",
    ]


@pytest.mark.parametrize(
    "ends",
    [
        [(-60, 10, 2)],
        [(45, -20, 3), (90, 0, 3)],
        [(0, 10, 1.5)],
        [(30, 10, 0)],
        [(120, 10, 250)],
        [(azimuth, 10, 2) for azimuth in range(40)],
    ],
)
def test_five_columns_that_end_in_a_distance_are_not_taken_for_dcase2020(ends):
    rows = [(frame, 1, *end) for frame, end in enumerate(ends)]
    with pytest.raises(InputError, match="two angles and a distance"):
        read_annotation(table("a.csv", rows))
    headed = table("a.csv", [("frame", "class", "azimuth", "elevation", "distance"), *rows])
    assert read_annotation(headed).tracks[0].vectors[0] == pytest.approx(to_vectors(*ends[0][:2]))


def test_dcase2020_in_front_and_above_is_still_read():
    DCASE_WRITERS["dcase2020"]("a.csv", [fixed(0, 1, 50, 10), fixed(1, 2, -30, 5, source=2)])
    assert summary(read_annotation("a.csv").tracks) == [(0, 1, 50, 10), (1, 2, -30, 5)]


def test_a_tut_source_turns_at_its_angular_velocity():
    Path("a.csv").write_text(f"{TUT},ang_vel,dist\n1-3-0.wav,1,5,20,170,-40,2\n")
    (track,) = read_annotation("a.csv").tracks
    expected = to_vectors(np.array([130, 50]), 20)
    assert track.at(np.array([2.0, 4.0])) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("columns", ["ele_dir,azi_dir,ang_vel", "a,b,Speed", "a,azi_end,ele_end"])
def test_any_other_motion_is_refused(columns):
    Path("a.csv").write_text(f"{TUT},{columns},dist\nbell.wav,1,5,20,170,10,30,40,2\n")
    with pytest.raises(InputError, match="a motion that seldviz cannot follow"):
        read_annotation("a.csv")


def test_the_help_says_what_each_years_scorer_takes(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "999")
    with pytest.raises(SystemExit):
        main(["locate", "--help"])
    assert "dcase2020-xyz for 2020 to 2022" in capsys.readouterr().out
