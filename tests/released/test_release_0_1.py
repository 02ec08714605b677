"""Every stored format, as release 0.1.0 wrote it, opens whole. Never make these files again."""

import json
import shutil
import tarfile
import tomllib
from dataclasses import asdict
from pathlib import Path

import numpy as np
import platformdirs
import pytest

from seldcore import locate
from seldcore.evaluation.annotations import read_annotation
from seldcore.evaluation.trial_log import TrialLog
from seldcore.localisation.settings import PRESETS, load_settings, settings_table
from seldcore.navigation.scene_files import read_scene
from seldcore.projects.project import load_project, save_project
from seldcore.simulation.room_files import room_table
from seldcore.spatial.arrays import read_geometry
from seldcore.spatial.directions import to_vectors
from seldviz.cli.main import main

RELEASED = Path(__file__).with_name("0.1")
SCENE = "scenes/moving_n1_ov1_seed0_scene000"


@pytest.fixture(autouse=True)
def copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED, tmp_path / "copy"))
    monkeypatch.setattr(platformdirs, "user_state_path", lambda *_, **__: tmp_path)


@pytest.fixture
def weights():
    with tarfile.open("weights.tar.xz") as archive:
        for name in ("agent.safetensors", "run/weights.safetensors"):
            Path(name).write_bytes(archive.extractfile(name).read())


def stored(name):
    """A file's values, as a standard parser reads them."""
    text = Path(name).read_text(encoding="utf-8")
    table = tomllib.loads(text) if name.endswith(".toml") else json.loads(text)
    return {key: value for key, value in table.items() if key not in ("format", "version")}


def kept(old, new):
    """Whether `new` has all of `old`. It may have more."""
    return old.items() <= json.loads(json.dumps(new)).items()


def keys(value, prefix=""):
    """The path of every key in nested JSON."""
    if isinstance(value, list):
        return {key for each in value for key in keys(each, prefix)}
    items = value.items() if isinstance(value, dict) else ()
    return {key for name, each in items for key in (prefix + name, *keys(each, f"{prefix}{name}."))}


@pytest.mark.parametrize("name", ["paper.toml", "tuned.toml"])
def test_settings(name):
    assert kept(stored(name), settings_table(load_settings(name)))


def test_tracks_and_reference():
    tracks = read_annotation("tracks.csv").tracks
    assert [round(track.mean_angles_deg[0]) for track in tracks] == [60, -100, 150, 60, -20]
    assert [track.onset_s for track in tracks] == pytest.approx([0.096, 0.784, 1.488, 2.176, 2.896])
    (event,) = read_annotation(f"{SCENE}.csv").tracks
    assert (event.name, event.onset_s, event.offset_s) == ("phone", 0.48575, 1)
    assert event.at(0.73575) == pytest.approx(to_vectors(63.7909 - 36.4699 / 4, -30.8416), abs=1e-3)


def test_a_project_with_a_name_a_merge_and_a_deletion():
    project, old = load_project("take.seldviz"), stored("take.seldviz")
    assert kept(old["settings"], settings_table(project.settings))
    assert kept(old["orientation"], project.recording.orientation.values())
    assert (project.span, project.reference) == ((0, 3.4), Path(f"{SCENE}.csv").absolute())
    for stored_edit, edit in zip(old["edits"], project.edits.steps, strict=True):
        anchors = zip(stored_edit.pop("anchors"), map(asdict, edit.anchors), strict=True)
        assert kept(stored_edit, asdict(edit)) and all(kept(*pair) for pair in anchors)
    assert not any("changed" in note for note in project.notes)
    found = [
        (track.name, round(track.mean_angles_deg[0]), len(track.events()))
        for track in locate("take.seldviz").tracks
    ]
    assert found == [("", 70, 2), ("Żółw", -90, 1), ("", -10, 1)]


def turns_of(result):
    return [(t.name, [int(event.onset_s + 0.02) for event in t.events()]) for t in result.tracks]


def test_a_project_whose_edits_are_on_turns_opens_as_it_was_left():
    project = load_project("turns.seldviz")
    assert "gathering into sources is switched off" in project.notes[-1]
    as_left = [("Ann", [0]), ("Bo", [3, 7]), ("", [4]), ("cough", [6]), ("", [8]), ("", [9])]
    assert turns_of(locate("turns.seldviz")) == as_left
    save_project("again.seldviz", project)
    assert turns_of(locate("again.seldviz")) == as_left


def test_gathering_its_turns_loses_no_name_and_no_event_that_was_kept():
    gathered = locate("turns.seldviz", gather=True)
    assert turns_of(gathered) == [("Ann / cough", [0, 4, 6, 8]), ("Bo", [3, 7, 9])]


def test_a_project_with_no_edits_opens_with_gathering_on():
    document = json.loads(Path("turns.seldviz").read_text())
    Path("plain.seldviz").write_text(json.dumps(document | {"edits": []}))
    assert load_project("plain.seldviz").settings.gather


def test_events_and_scores_keep_every_key_that_scripts_read(capsys):
    old = stored("events.json")
    assert main(["score", "tracks.csv", f"{SCENE}.csv", "--json"]) == 0
    new, scores = json.loads(capsys.readouterr().out), stored("scores.json")
    assert keys(scores) <= keys(new)
    del scores["files"], scores["problems"]
    assert {key: new[key] for key in scores} == pytest.approx(scores)
    assert main(["locate", "take.flac", "--events", "new.json"]) == 0
    assert keys(old) <= keys(stored("new.json"))


def test_geometry():
    array = read_geometry("geometry.toml")
    expected = 0.02 * to_vectors(*np.transpose(stored("geometry.toml")["directions_deg"]))
    assert array.positions_m == pytest.approx(expected)
    assert (array.rigid, array.omni_share) == (False, 0.5)


def test_trial_log():
    trials = TrialLog("tuned.trials.jsonl", "e2d9687ed0186b25").resume(PRESETS["default"])
    assert [(t.settings.eps, t.settings.min_pts, t.scores.hits) for t in trials] == [
        (12, 3, 26),
        (35, 17, 26),
        (13.5, 15, 26),
    ]


def test_room():
    scene, old = read_scene("room.toml"), stored("room.toml")
    assert kept(old.pop("rules"), scene.rules.values())
    assert kept(old.pop("agent"), {"position": scene.position, "heading_deg": scene.heading_deg})
    assert [(s["sound"], tuple(s["position"])) for s in old.pop("sources")] == list(scene.sources)
    assert kept(old, room_table(scene.room))


def test_agent(weights):
    import gymnasium
    from safetensors.numpy import load_file

    from seldcore.agents import load_agent

    agent = load_agent("agent.safetensors")
    loaded = agent.network.state_dict()
    for name, tensor in load_file("agent.safetensors").items():
        np.testing.assert_array_equal(loaded[name.removeprefix("agent.")], tensor)
    env = gymnasium.make("seldcore.navigation:OtoWorld-v0", **agent.env_options)
    assert agent.env_options["sounds"] == ["phone", "siren"]
    assert env.action_space.contains(agent.act(env.reset(seed=0)[0]))


def test_a_training_run_goes_on_from_where_it_stopped(weights):
    from safetensors.numpy import load_file

    from seldcore.agents.run import Run

    old, settings = load_file("run/weights.safetensors"), stored("run/settings.toml")
    table = Path("run/metrics.csv").read_text()
    with Run("run") as run:
        assert kept(settings["training"], run.trainer.settings.values())
        assert kept(settings["environment"], run.env_options)
    new = load_file("run/weights.safetensors")
    assert any(name.startswith("adam.") for name in old)
    for name, tensor in old.items():
        np.testing.assert_array_equal(new[name], tensor)
    assert main(["train", "-o", "run", "--steps", "320"]) == 0
    longer = Path("run/metrics.csv").read_text()
    assert longer.startswith(table) and int(longer.splitlines()[-1].split(",")[1]) >= 320


def test_lesson():
    from seldviz.gui.lessons.reading import read_lesson

    lesson = read_lesson(Path("lesson.toml"))
    words = [(s["title"], s["text"], s.get("try", "")) for s in stored("lesson.toml")["steps"]]
    assert [(step.title, step.text, step.task) for step in lesson.steps] == words
    scripted, hall, take, room = (step.setup for step in lesson.steps)
    assert (scripted.sound.order, scripted.sound.sounds[1].turn_deg_s) == (2, 30)
    assert (scripted.compare.preset, scripted.compare.eps, scripted.playhead_s) == ("paper", 1, 3)
    assert (take.sound.name, take.settings.eps, take.layers) == ("take.flac", 20, ("map", "peaks"))
    assert (take.panel, hall.by_ear) == ("map", True)
    assert (room.scene, room.driver, room.listen) == (read_scene("room.toml"), "oracle", "head")


def test_preferences(make_window):
    from PyQt6.QtCore import QSettings

    from seldviz.gui.localisation.opener import recent_paths
    from seldviz.gui.shared.preferences import preferences

    file = Path(QSettings(preferences().format(), preferences().scope(), "seldviz", "x").fileName())
    file.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy("window.ini", file.with_name("window.ini"))
    window = make_window()
    assert (window.theme.name, window.output.volume, window.output.muted) == ("light", 35, True)
    assert (window.width(), window.height()) == (1300, 850)
    assert window.pages["Locate"].workspace.parts == {"sphere", "side"}
    assert [path.name for path in recent_paths()] == ["take.seldviz", "take.flac"]


@pytest.mark.parametrize(
    "words",
    [
        "locate take.flac -o tracks.csv --events events.json --labels labels.txt --sources beams",
        "separate duet.flac -o parts",
        "synth scenes --kind moving --overlap 1 --duration-s 1 --sample-rate 8000",
        "tune scenes -o tuned.toml --trials 2 --jobs 1",
    ],
)
def test_its_results_are_still_ours_to_replace(words):
    assert main(words.split()) == 0
