"""Tables with no header whose columns could mean two things are refused, and not guessed at."""

import pytest

from seldcore import InputError
from seldcore.evaluation.annotations import read_annotation
from seldcore.evaluation.file_scores import score_files


def table(tmp_path, ending):
    (tmp_path / "a.csv").write_text("".join(f"{frame},1,{ending}\n" for frame in range(10, 20)))
    return tmp_path / "a.csv"


@pytest.mark.parametrize("ending", ["10,20,2", "0,1.41,2.441,1.026", "0,-60,80,1"])
def test_a_doubt_is_named(tmp_path, ending):
    with pytest.raises(InputError, match="header"):
        read_annotation(table(tmp_path, ending))


@pytest.mark.parametrize(
    ("ending", "dialect"),
    [
        ("0,20,2", "dcase2020"),
        ("0,1.41,-2.441,-1.026", "dcase2020-xyz"),
        ("0,0.47,-0.814,0.342", "dcase2020-xyz"),
        ("0,-60,20,0", "starss23"),
        ("0,5,3,180", "starss23"),
    ],
)
def test_plain_cases_are_read(tmp_path, ending, dialect):
    assert read_annotation(table(tmp_path, ending)).dialect == dialect


def test_events_in_whole_seconds_are_not_taken_for_frames(tmp_path):
    (tmp_path / "a.csv").write_text("1.0,3.0,-60,20\n4.0,7.0,30,0\n")
    with pytest.raises(InputError, match="no header"):
        read_annotation(tmp_path / "a.csv")


def test_a_frame_length_that_would_do_nothing_is_refused(tmp_path):
    path = table(tmp_path, "0,-60,20")
    assert score_files(path, path, four_column_frame_s=0.1).scores.f20 == 1
    with pytest.raises(InputError, match="only for four columns"):
        score_files(path, path, four_column_frame_s=0.02)
