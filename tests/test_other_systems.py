"""Full disks, read-only installs, old code pages and absurd numbers."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile

from seldcore import InputError, Recording, locate, open_recording
from seldcore.evaluation.trial_log import TrialLog
from seldcore.files import read_document
from seldcore.localisation.settings import PRESETS
from seldcore.projects.edits import Edits
from seldcore.projects.exports import export
from seldcore.projects.project import Project, load_project, save_project
from tests.localisation.fields import RATE, noise, wave

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="it fills disks as Linux can")
HUGE = ["9" * 400, "-" + "9" * 5000, "9" * 400 + ".5", "1e400"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("Łódź.wav", wave(noise(1), 90, 20), RATE, "FLOAT")


def python(*words, stdout=subprocess.PIPE, **variables):
    command, variables = [sys.executable, *words], os.environ | variables
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=variables)


@pytest.mark.parametrize("words", ["train --help", "locate Łódź.wav -o a.csv"])
def test_output_in_an_old_code_page_prints(words):
    run = python("-m", "seldviz", *words.split(), PYTHONIOENCODING="cp1252")
    assert (run.returncode, run.stderr) == (0, b"")
    assert "source" in run.stdout.decode("cp1252")


def test_a_redirected_csv_is_utf8_in_any_code_page():
    edits = Edits().named(locate("Łódź.wav").tracks[0], "żółw")
    save_project("p.seldviz", Project(open_recording("Łódź.wav"), edits=edits))
    run = python("-m", "seldviz", "locate", "p.seldviz", PYTHONIOENCODING="cp1252")
    assert run.stdout.decode("utf-8").endswith(",żółw,1\n")


@needs_linux
@pytest.mark.parametrize("words", ["--version", "locate Łódź.wav"])
def test_standard_output_on_a_full_disk_gets_one_sentence(words):
    with Path("/dev/full").open("w") as full:
        run = python("-m", "seldviz", *words.split(), stdout=full, PYTHONUNBUFFERED="")
    assert run.returncode == 2 and b"Error" not in run.stderr
    assert run.stderr.endswith(b"cannot be written (No space left on device); make room.\n")


@needs_linux
@pytest.mark.parametrize("name", ["a.png", "a.pdf", "a.svg", "a.json", "a.mp4"])
def test_an_export_on_a_full_disk_gets_one_sentence_and_leaves_nothing(name):
    import resource

    result = locate(Recording(wave(noise(0.3), 90, 20), RATE))
    export(f"warm/{name}", result)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for share in (0.1, 0.8):
        room = int(share * Path("warm", name).stat().st_size)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            with pytest.raises(InputError, match=f"{name} cannot be written"):
                export(f"full/{name}", result)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert not list(Path("full").iterdir())


READ_ONLY = """
import tempfile
def refuse(*_, **__):
    raise PermissionError(13, "Read-only file system")
tempfile.TemporaryFile = refuse  # which is how numba tries each folder
"""
FULL = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
KERNEL = """
import seldcore, numba
import seldcore.simulation.floor_plans
def double(x):
    return 2 * x
double.__module__ = "seldcore.example"
print(numba.njit(cache=True)(double)(21))
"""


@needs_linux
@pytest.mark.parametrize("system", [READ_ONLY, FULL, "import numba" + READ_ONLY, ""])
def test_kernels_run_where_they_cannot_be_cached(system):
    Path("kernel.py").write_text(system + KERNEL)
    run = python("-B", "kernel.py", NUMBA_CACHE_DIR=str(Path("cache").absolute()))
    assert (run.stdout, run.stderr) == (b"42\n", b"")
    assert bool(list(Path().rglob("*.nbi"))) == (not system)


@pytest.mark.parametrize("number", [*HUGE, "0x" + "f" * 400], ids=len)
def test_a_huge_number_in_toml_gets_one_sentence(number):
    Path("a.toml").write_text(f"[[sources]]\nposition = [1, {number}]\n")
    with pytest.raises(InputError, match=r"a\.toml holds a number that is far too large"):
        read_document("a.toml", "room", 1)


@pytest.mark.parametrize("number", HUGE, ids=len)
def test_a_huge_number_in_json_gets_one_sentence_or_is_passed_over(number):
    save_project("p.seldviz", Project(open_recording("Łódź.wav"), span=(0, 0.75)))
    Path("p.seldviz").write_text(Path("p.seldviz").read_text().replace("0.75]", f"{number}]"))
    with pytest.raises(InputError, match=r"p\.seldviz holds a number that is far too large"):
        load_project("p.seldviz")
    trial = {"search": "s", "trial": 0, **PRESETS["default"].values(), "counts": {"frames": 777}}
    header = '{"format": "seldviz trials", "version": 1}\n'
    for frames, kept in (("777", 1), (number, 0)):
        Path("t.jsonl").write_text(header + json.dumps(trial).replace("777", frames))
        assert len(TrialLog("t.jsonl", "s").resume(PRESETS["default"])) == kept
