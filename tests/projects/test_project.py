import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from seldcore.audio.recording import Recording, open_recording
from seldcore.errors import InputError
from seldcore.localisation.settings import PRESETS
from seldcore.projects.edits import Edits
from seldcore.projects.project import Project, RecordingMissing, load_project, save_project
from seldcore.spatial.rotation import Orientation
from seldcore.spatial.tracks import joined
from tests.audio.signals import RATE, error_deg, plane_wave, saved
from tests.projects.scene import track

VERSION_1 = """{
 "format": "seldviz project",
 "version": 1,
 "recording": [{"path": "C:\\\\takes\\\\a.wav", "relative": "a.wav", "digest": "00"}],
 "convention": "fuma",
 "orientation": {"mount": "upright", "yaw_deg": 30.0, "pitch_deg": 0.0, "roll_deg": 0.0},
 "settings": {"preset": "paper", "eps": 0.5},
 "span_s": [0.1, 0.5],
 "reference": null,
 "reference_dialect": null,
 "edits": [{"action": "name", "name": "door", "anchors": [
   {"onset_s": 0.0, "offset_s": 0.5, "points": [[0.008, 90, 10], [0.488, 90, 10]]}]}]
}"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "work/takes").mkdir(parents=True)
    (tmp_path / "work/a.csv").write_text("0,1,0,60,20\n")
    file = saved(tmp_path / "work/takes/a.wav", plane_wave("fuma"))
    project = Project(
        open_recording(file, "fuma", Orientation("upside-down", yaw_deg=10)),
        PRESETS["paper"].changed({"eps": 0.4}),
        (0.1, 0.5),
        tmp_path / "work/a.csv",
        Edits()
        .named(track(1, 0, 1, 5), '=é "鳥"')
        .merged([track(1, 0, 1, 5), joined([track(2, 2, 3, 9, 40), track(2, 5, 6, 9)])]),
    )
    save_project(tmp_path / "work/a.seldviz", project)
    return project


def test_a_project_comes_back_as_it_was(tmp_path, project):
    loaded = load_project(tmp_path / "work/a.seldviz")
    assert replace(loaded, recording=project.recording) == project
    assert loaded.notes == ()
    assert error_deg(loaded.recording, (-50, -20)) < 0.1
    assert replace(project, edits=Edits()) != project


def test_version_1_opens(tmp_path):
    saved(tmp_path / "a.wav", plane_wave("fuma"))
    (tmp_path / "a.seldviz").write_text(VERSION_1)
    project = load_project(tmp_path / "a.seldviz")
    assert (project.settings.preset, project.settings.eps, project.span) == (
        "paper",
        0.5,
        (0.1, 0.5),
    )
    assert error_deg(project.recording, (90, 20)) < 0.1
    assert project.edits.apply([track(7, 0, 0.5, 91)]).tracks[0].name == "door"


def test_a_folder_can_move_as_a_whole(tmp_path, project):
    shutil.move(tmp_path / "work", tmp_path / "moved")
    loaded = load_project(tmp_path / "moved/a.seldviz")
    assert loaded.reference == tmp_path / "moved/a.csv"
    assert "a.wav has moved" in loaded.notes[0]
    assert "changed" not in " ".join(loaded.notes)


def test_a_recording_that_has_moved_can_be_pointed_to(tmp_path, project):
    project.recording.path.rename(tmp_path / "renamed.wav")
    project.reference.unlink()
    with pytest.raises(RecordingMissing, match=r"a\.wav.*has moved"):
        load_project(tmp_path / "work/a.seldviz")
    loaded = load_project(tmp_path / "work/a.seldviz", tmp_path / "renamed.wav")
    assert (loaded.edits, loaded.reference) == (project.edits, None)
    assert "The reference" in loaded.notes[-1]


def test_one_changed_sample_is_noticed(tmp_path, project):
    samples = plane_wave("fuma")
    samples[9999, 2] = 0.9
    saved(project.recording.path, samples)
    assert "has changed" in load_project(tmp_path / "work/a.seldviz").notes[0]


def test_a_recording_with_no_file_is_saved_beside_it_once(tmp_path):
    project = Project(Recording(plane_wave("fuma"), RATE, "fuma"))
    for _ in range(2):
        save_project(tmp_path / "a.seldviz", project)
    assert len(list(tmp_path.iterdir())) == 2
    loaded = load_project(tmp_path / "a.seldviz").recording
    np.testing.assert_allclose(loaded.read(0, loaded.frames), plane_wave(), atol=1e-6)


def test_a_raw_capture_is_saved_as_its_capsules_heard_it(tmp_path):
    capsules = np.random.default_rng(0).normal(0, 0.1, (9000, 4)).astype(np.float32)
    captured = Recording(capsules, RATE, "a-format", orientation=Orientation("upside-down"))
    save_project(tmp_path / "a.seldviz", Project(captured))
    loaded = load_project(tmp_path / "a.seldviz").recording
    np.testing.assert_array_equal(soundfile.read(loaded.path)[0], capsules)
    for each in (loaded, open_recording(loaded.path)):
        assert (each.convention, each.orientation) == ("a-format", captured.orientation)


def test_saving_never_replaces_the_recording_or_reference(project):
    for path in (project.recording.path, project.reference):
        with pytest.raises(InputError, match="one of the inputs"):
            save_project(path, project)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "damaged"),
        ("[1]", "damaged"),
        (VERSION_1[:200], "damaged"),
        (VERSION_1.replace("[0.008, 90, 10]", "[0.008, NaN, 10]"), "damaged"),
        (VERSION_1.replace('"version": 1', '"version": 3'), "upgrade"),
        (VERSION_1.replace('"points"', '"pauses_s": [[0.4, 0.2]], "points"'), "damaged"),
        (VERSION_1.replace("0.5}", "99}"), "eps cannot be"),
    ],
    ids=range(7),
)
def test_a_bad_project_is_explained(tmp_path, text, cause):
    saved(tmp_path / "a.wav", plane_wave("fuma"))
    (tmp_path / "a.seldviz").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_project(tmp_path / "a.seldviz")
