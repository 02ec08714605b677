"""The run folder: what it holds, resuming it, and what is refused."""

import csv
import shutil
import signal
import subprocess
import sys
import time

import pytest
import safetensors.torch
import torch

from seldcore.agents import load_agent
from seldcore.agents.checkpoints import read_checkpoint, write_checkpoint
from seldcore.agents.run import Run
from seldcore.agents.run_files import read_settings
from seldcore.errors import InputError
from seldviz.cli.main import main


@pytest.fixture
def folder(short_run, tmp_path):
    return shutil.copytree(short_run, tmp_path / "run")


def steps_in(folder):
    if not (folder / "metrics.csv").exists():
        return []
    with (folder / "metrics.csv").open() as file:
        return [int(row["steps"]) for row in csv.DictReader(file) if row["si_sir_db"]]


def test_resuming_restores_weights_optimisers_and_the_table(folder):
    before, table = read_checkpoint(folder / "weights.safetensors"), steps_in(folder)
    assert table[-1] >= 5000
    (folder / "metrics.csv").write_text("time_s,ste")
    with Run(folder):
        pass
    after = read_checkpoint(folder / "weights.safetensors")
    assert after[1] == before[1]
    assert after[0].keys() == before[0].keys()
    assert all(
        torch.equal(after[0][name].nan_to_num(), old.nan_to_num())
        for name, old in before[0].items()
    )
    assert steps_in(folder) == table

    assert main(["train", "-o", str(folder), "--steps", "5200", "--learning-rate", "0.0005"]) == 0
    assert steps_in(folder)[: len(table)] == table
    assert steps_in(folder)[-1] >= 5200
    assert read_settings(folder)[0].learning_rate == 0.0005


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_goes_on(tmp_path, how):
    command = [sys.executable, "-m", "seldviz", "train", "-o", tmp_path, "--minutes", "9"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        try:
            while not steps_in(tmp_path):
                assert process.poll() is None
                time.sleep(0.05)
            with pytest.raises(InputError, match="being trained already"):
                Run(tmp_path)
            seen = steps_in(tmp_path)[-1]
            process.send_signal(getattr(signal, how))
            assert process.wait(120) == (130 if how == "SIGINT" else -9)
        finally:
            process.kill()
    with Run(tmp_path) as run:
        assert run.resumed
        assert run.planned_s == 540
        assert run.trainer.counts.steps >= seen
        run.advance()
    assert steps_in(tmp_path)[-1] > seen


def cut(path):
    path.write_bytes(path.read_bytes()[:-100])


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def foreign(path):
    safetensors.torch.save_file({"weight": torch.ones(2)}, path)


def newer(path):
    path.write_bytes(path.read_bytes().replace(b'"version":"2"', b'"version":"3"'))


def misshapen(path):
    tensors, description = read_checkpoint(path)
    wrong = dict.fromkeys(["agent.q.0.bias", "network.q.0.bias"], torch.ones(3))
    write_checkpoint(path, tensors | wrong, description)


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (cut, "damaged"),
        (flip, "damaged"),
        (foreign, "not a seldviz agent"),
        (newer, "upgrade"),
        (misshapen, "do not fit"),
    ],
)
def test_bad_weights_are_refused_and_left_alone(folder, capsys, harm, cause):
    path = folder / "weights.safetensors"
    harm(path)
    content = path.read_bytes()
    with pytest.raises(InputError, match=cause):
        load_agent(folder)
    assert main(["train", "-o", str(folder)]) == 2
    assert cause in capsys.readouterr().err
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--preset", "paper"], "preset = default, not paper"),
        (["--seed", "4"], "seed = 0, not 4"),
        (["--sounds", "bells"], "sounds"),
        (["--minutes", "nan"], "--minutes"),
        (["--discount", "2"], "discount"),
    ],
)
def test_flags_that_do_not_fit_the_run_are_refused(folder, capsys, flags, cause):
    assert main(["train", "-o", str(folder), *flags]) == 2
    assert cause in capsys.readouterr().err


def test_flags_that_repeat_the_run_are_taken(folder):
    flags = ["--sounds", "phone", "siren", "--seed", "0", "--n-sources", "2", "--t60", "0"]
    assert main(["train", "-o", str(folder), "--steps", "1", *flags]) == 0


def test_settings_that_do_not_match_the_weights_are_refused(folder):
    path = folder / "settings.toml"
    path.write_text(path.read_text().replace('"default"', '"paper"'))
    with pytest.raises(InputError, match="trained with preset = default"):
        Run(folder)


def test_a_refused_start_writes_nothing_and_spares_other_files(tmp_path):
    assert main(["train", "-o", str(tmp_path / "new"), "--sounds", "no-such-sound"]) == 2
    (tmp_path / "metrics.csv").write_text("mine")
    assert main(["train", "-o", str(tmp_path)]) == 2
    assert main(["train", "-o", str(tmp_path / "metrics.csv")]) == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_other_files_in_the_folder_are_left_as_they_are(folder, capsys):
    mine = {".lock": "mine", "notes.txt": "mine", "metrics.csv": "epoch,loss\n1,0.5\n"}
    for name, text in mine.items():
        (folder / name).write_text(text)
    assert main(["train", "-o", str(folder), "--steps", "1"]) == 2
    assert "metrics.csv exists, and is not known to be" in capsys.readouterr().err
    assert {name: (folder / name).read_text() for name in mine} == mine


def test_version_1_settings_open(tmp_path):
    (tmp_path / "settings.toml").write_text(
        'format = "seldviz training run"\nversion = 1\n'
        '[training]\npreset = "paper"\nseed = 7\n[environment]\nt60 = 0.4\n'
    )
    settings, options = read_settings(tmp_path)
    assert (settings.seed, settings.batch_size, options) == (7, 50, {"t60": 0.4})


def test_a_version_1_checkpoint_opens(tmp_path):
    header = (
        b'{"__metadata__":{"format":"seldviz agent","version":"1","description":"{\\"a\\": 1}",'
        b'"sha256":"258840a0c2cb843ca0e3e02eaaf0c247cb6dc568fab6b37823f6715b2704575e"},'
        b'"w":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}'
    )
    (tmp_path / "one").write_bytes(len(header).to_bytes(8, "little") + header + b"\0\0\x80\x3f")
    assert read_checkpoint(tmp_path / "one") == ({"w": torch.ones(1)}, {"a": 1})
