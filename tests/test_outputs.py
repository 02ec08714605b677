"""The one rule for writing: what is replaced, what is refused, and what is left behind."""

import os
import pickle
import shutil
import time
from pathlib import Path

import numpy as np
import platformdirs
import pytest
import soundfile

from seldcore import Recording, locate, open_recording, outputs
from seldcore.audio.capture import Capture
from seldcore.audio.writing import write_wav
from seldcore.localisation.pipeline import Pipeline
from seldcore.localisation.settings import PRESETS, save_settings
from seldcore.outputs import FileInTheWay, FileInUse, Output, Purpose, atomic_write
from seldcore.projects.exports import export
from seldcore.projects.project import Project, load_project, save_project
from seldviz.cli.main import main
from tests.projects.scene import RATE, scene, track

NOTES = Purpose("notes")
FLAGS = [
    ("-o", "x.csv"),
    ("-o", "x.json"),
    ("--labels", "x.txt"),
    ("--events", "x.json"),
    ("--sky", "x.svg"),
    ("--timeline", "x.svg"),
]


@pytest.fixture(autouse=True)
def log(tmp_path, tmp_path_factory, monkeypatch):
    """An empty write log, in a folder with take.wav and day2/take.wav."""
    folder = tmp_path_factory.mktemp("log")
    monkeypatch.setattr(platformdirs, "user_state_path", lambda *_, **__: folder)
    monkeypatch.chdir(tmp_path)
    Path("day2").mkdir()
    ambix = scene([track(1, 0.1, 0.5, 50), track(2, 1.3, 1.7, -130)], 1.8)[0]
    soundfile.write("take.wav", ambix, RATE, "FLOAT")
    soundfile.write("day2/take.wav", ambix[::-1], RATE, "FLOAT")
    return folder / "writes-1.sqlite"


def run(words):
    return main(words.split())


def held(folder="."):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def write(path, text):
    with atomic_write(path, NOTES) as temporary:
        temporary.write_text(text)


def test_a_failed_write_leaves_the_old_file_and_nothing_else():
    write("new/a.txt", "old")
    with pytest.raises(RuntimeError), atomic_write("new/a.txt", NOTES) as temporary:
        temporary.write_text("half")
        raise RuntimeError
    assert held("new") == {"a.txt": b"old"}


def test_a_file_saved_during_the_work_is_kept():
    with pytest.raises(FileInTheWay) as refusal, atomic_write("a.txt", NOTES):
        Path("a.txt").write_text("mine")
    assert Path("a.txt").read_text() == "mine"
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)


@pytest.mark.parametrize("link", [Path.hardlink_to, Path.symlink_to])
def test_an_input_is_never_replaced_under_any_name(link, capsys):
    before = held()["take.wav"]
    link(Path("x.json"), "take.wav")
    assert run("locate take.wav --events x.json --overwrite") == 2
    assert "one of the inputs" in capsys.readouterr().err
    assert held()["take.wav"] == before


@pytest.mark.parametrize(
    ("flags", "name"),
    [
        *((f"{flag} {name}", name) for flag, name in FLAGS),
        ("--video x.mp4", "x.mp4"),
        ("--labels .", "take_labels.txt"),
        ("--sources .", "take_001_0.096s.wav"),
        ("-o x.csv --format dcase2019", "x.csv"),
    ],
)
@pytest.mark.parametrize("linked", [False, True])
def test_the_users_file_is_refused_before_the_analysis(flags, name, linked, capsys, monkeypatch):
    monkeypatch.setattr(Pipeline, "run", None)
    if linked:
        Path(name).symlink_to("day2/take.wav")
    else:
        Path(name).write_text("0.100000\t0.500000\tdog\n")
    before = held()
    assert run(f"locate take.wav {flags}") == 2
    (line,) = capsys.readouterr().err.strip().splitlines()
    assert name in line and "--overwrite" in line
    assert held() == before


@pytest.mark.parametrize(("flag", "name"), FLAGS)
def test_our_file_is_replaced_until_it_is_edited(flag, name, log, capsys):
    assert run(f"locate take.wav {flag} {name}") == 0
    log.unlink()  # as if an earlier release had written it
    assert run(f"locate take.wav {flag} {name} --end 1") == 0
    assert run(f"locate day2/take.wav {flag} {name}") == 0
    edited = held()[name].replace(b"1", b"2")
    Path(name).write_bytes(edited)
    assert run(f"locate take.wav {flag} {name}") == 2
    assert "changed since" in capsys.readouterr().err
    assert held()[name] == edited
    assert run(f"locate take.wav {flag} {name} --overwrite") == 0
    assert held()[name] != edited


def test_our_file_of_another_purpose_is_kept(capsys):
    assert [run("locate take.wav --sky x.png"), run("locate take.wav --timeline x.png")] == [0, 2]
    assert "holds a mean map figure" in capsys.readouterr().err


def test_a_reference_dialect_is_written_twice_only_with_overwrite(capsys):
    words = "locate take.wav -o out --format dcase2020"
    assert [run(words), run(words), run(f"{words} --overwrite")] == [0, 2, 0]
    assert "--overwrite" in capsys.readouterr().err


@pytest.mark.parametrize("flag", ["-o", "--labels", "--sources"])
def test_another_recording_of_the_same_name_keeps_its_results(flag):
    assert run(f"locate take.wav {flag} out") == 0
    before = held(Path("out").rename("moved"))
    assert run(f"locate day2/take.wav {flag} moved") == 2
    assert held("moved") == before
    assert run(f"locate {shutil.copy('take.wav', 'day2')} {flag} moved") == 0


@pytest.mark.parametrize("forgotten", [False, True])
def test_a_second_set_of_beams_replaces_the_first_and_no_others(forgotten, log):
    shutil.copy("day2/take.wav", "take_001.wav")
    assert run("locate take_001.wav --sources b") == 0
    Path("b/take_notes.wav").write_text("mine")
    others = held("b")
    assert run("locate take.wav --sources b") == 0
    assert len(held("b")) == len(others) + 2
    if forgotten:
        log.unlink()
    assert run("locate day2/take.wav --sources b") == 2
    assert run("locate take.wav --sources b --start 1") == 0
    (new,) = held("b").keys() - others
    assert new.startswith("take_001_1.") and others.items() <= held("b").items()


@pytest.mark.parametrize("forgotten", [False, True])
def test_separating_keeps_another_days_parts_and_leaves_none_stale(forgotten, log):
    for seed, path in enumerate(["duet.wav", "day2/duet.wav"]):
        soundfile.write(path, np.random.default_rng(seed).normal(0, 0.1, (4000, 2)), 8000)
    assert run("separate duet.wav -o p --sources 3") == 0
    before = held("p")
    if forgotten:
        log.unlink()
    assert run("separate day2/duet.wav -o p") == 2
    assert held("p") == before
    assert run("separate duet.wav -o p") == 0
    assert sorted(held("p")) == ["duet-1.wav", "duet-2.wav"]
    assert run("separate duet.wav -o p --sources 3") == 0
    assert run("separate day2/duet.wav -o p --overwrite") == 0
    assert sorted(held("p")) == ["duet-1.wav", "duet-2.wav"]


def test_scenes_are_all_checked_before_any_is_written(log):
    words = "synth s --duration-s 1 --count 2"
    assert run(words) == 0
    log.unlink()
    assert [run(f"{words} --duration-s 2"), run(words)] == [2, 0]
    *others, last = sorted(Path("s").iterdir())
    for path in others:
        path.unlink()
    shutil.copy("take.wav", last)
    assert (run(words), list(held("s"))) == (2, [last.name])
    assert (run(f"{words} --overwrite"), len(held("s"))) == (0, 4)


def test_typed_settings_are_kept_from_tune_and_from_the_library(log, capsys):
    save_settings("s.toml", PRESETS["paper"])
    log.unlink()
    save_settings("s.toml", PRESETS["default"])
    Path("typed.toml").write_text(Path("s.toml").read_text() + "# for the church\n")
    assert run("tune take.wav -o typed.toml") == 2
    assert "--overwrite" in capsys.readouterr().err
    with pytest.raises(FileInTheWay):
        save_settings("typed.toml", PRESETS["paper"])
    save_settings("typed.toml", PRESETS["paper"], overwrite=True)
    assert "paper" in Path("typed.toml").read_text()


def test_write_wav_and_a_capture_replace_no_recording(log):
    for attempt in (lambda path: write_wav(path, np.ones(9), RATE), Capture(4, RATE).record_to):
        with pytest.raises(FileInTheWay):
            attempt("take.wav")
    write_wav("a.wav", np.ones(9), RATE)
    log.unlink()
    write_wav("a.wav", np.ones(5), RATE)
    capture = Capture(4, RATE)
    capture.record_to("a.wav", overwrite=True)
    capture.feed(np.ones((7, 4)))
    assert capture.close().frames == soundfile.info("a.wav").frames == 7


def test_with_a_damaged_log_the_rule_errs_towards_keeping(log):
    log.write_text("not a database")
    write("a.txt", "first")
    with pytest.raises(FileInTheWay):
        write("a.txt", "second")
    write(Output("a.txt", overwrite=True), "third")
    assert Path("a.txt").read_text() == "third"


@pytest.fixture
def holding(monkeypatch):
    """As on Windows: `holding[name] = n` fails that many attempts to replace the file."""
    counts, replace = {}, os.replace

    def refusing(source, target):
        if counts.get(Path(target).name):
            counts[Path(target).name] -= 1
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr(outputs, "_RETRY_WAITS_S", (0, 0, 0))
    return counts


def test_a_file_held_for_a_moment_is_waited_for_and_one_held_for_good_is_named(holding):
    holding["a.txt"] = 2
    write("new/a.txt", "first")
    holding["a.txt"] = 99
    with pytest.raises(FileInUse, match="open in another program"):
        write("new/a.txt", "second")
    assert held("new") == {"a.txt": b"first"}
    holding.clear()
    write("new/a.txt", "third")


def test_training_goes_on_while_its_files_are_held_and_then_catches_up(holding):
    from seldcore.agents.checkpoints import read_checkpoint
    from seldcore.agents.run import Run

    Path("run").mkdir()
    Path("run/metrics.csv").write_text("mine")
    with pytest.raises(FileInTheWay):
        Run("run")
    with Run("run", {"sounds": "phone"}, overwrite=True) as training:
        for names in (["metrics.csv", "weights.safetensors"], ["weights.safetensors"]):
            holding.update(dict.fromkeys(names, 99))
            training.trainer.step()
            training.save()
            holding.clear()
    assert len(Path("run/metrics.csv").read_text().splitlines()) == 3
    assert len(read_checkpoint("run/weights.safetensors")[0]["history"]) == 2


def test_an_edited_result_is_kept_after_its_folder_is_renamed(capsys):
    assert run("locate take.wav -o found") == 0
    lines = Path("found/take.csv").read_text().splitlines(keepends=True)
    time.sleep(0.02)  # A file's time of change is coarser than the log's clock.
    Path("found/take.csv").write_text("".join(lines[:-5]))
    Path("found").rename("checked")
    before = held("checked")
    assert run("locate take.wav -o checked") == run("locate day2/take.wav -o checked") == 2
    assert held("checked") == before


def test_a_project_is_not_replaced_by_another_recordings():
    in_memory = [Recording(soundfile.read(name)[0], RATE) for name in ("take.wav", "day2/take.wav")]
    for name, (first, second) in [
        ("files.seldviz", map(open_recording, ("take.wav", "day2/take.wav"))),
        ("memory.seldviz", in_memory),
    ]:
        save_project(name, Project(first))
        save_project(name, Project(first, span=(0, 1)))
        save_project(name, load_project(name))
        with pytest.raises(FileInTheWay, match="another recording"):
            save_project(name, Project(second))
        assert load_project(name).span == (0, 1)


def test_beams_of_another_recording_in_memory_are_kept():
    first, second = (
        locate(Recording(gain * soundfile.read("take.wav")[0], RATE)) for gain in (1, 0.5)
    )
    export("beams", first, "sources")
    export("beams", first, "sources")
    with pytest.raises(FileInTheWay):
        export("beams", second, "sources")


def test_our_file_stays_ours_after_replacements_that_failed(monkeypatch):
    def write(text):
        with atomic_write("notes.txt", NOTES) as temporary:
            temporary.write_text(text)

    def refuse(*_):
        raise PermissionError

    write("first")
    Path("notes.txt").chmod(0o600)
    with monkeypatch.context() as patched:
        patched.setattr(outputs, "_replace", refuse)
        for text in ("second", "third"):
            with pytest.raises(FileInUse):
                write(text)
    write("fourth")
    assert Path("notes.txt").stat().st_mode & 0o777 == 0o600


def test_a_stale_part_that_is_edited_during_the_work_is_kept():
    with outputs.writing_parts(Output("parts"), ".*", NOTES) as temporary_for:
        temporary_for("old.txt").write_text("ours")
    with outputs.writing_parts(Output("parts"), ".*", NOTES) as temporary_for:
        temporary_for("new.txt").write_text("ours")
        Path("parts/old.txt").write_text("now the user's")
    assert Path("parts/old.txt").read_text() == "now the user's"
