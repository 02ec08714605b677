"""The agent's processes and files, under simulations of what Windows does."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import torch

from seldcore.agents import load_agent
from seldcore.agents.run import Run

WATCHED_SERVER = """
import os, stat, sys, threading

class Watch:
    def find_spec(self, name, *_):
        if name in ("scipy.linalg", "torch"):
            piped = stat.S_ISFIFO(os.fstat(0).st_mode)
            print(name, piped, threading.active_count(), file=sys.stderr, flush=True)
            if name == "torch":
                os._exit(0)

sys.meta_path.insert(0, Watch())
sys.argv[1:] = ["play"]
from seldcore.agents.serving import main
main()
"""

PARENT = """
import os
from seldcore.agents.remote import Remote
remote = Remote("play")
remote.send("describe", "pretrained")
remote.receive()
print(remote.process.pid, flush=True)
os._exit(1)
"""


def test_no_library_loads_while_a_thread_waits_on_standard_input():
    command = [sys.executable, "-c", WATCHED_SERVER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        loads = {name: rest for name, *rest in map(bytes.split, server.stderr)}
    assert loads[b"scipy.linalg"] == [b"False", b"1"]
    assert loads[b"torch"][0] == b"False"


def test_it_ends_with_its_parent_because_its_pipe_closes():
    with subprocess.Popen([sys.executable, "-c", PARENT], stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
    patience = iter(range(1, 600))
    with suppress(psutil.NoSuchProcess):
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            assert next(patience, None), "the agent's process outlived its parent"
            time.sleep(0.1)


@pytest.fixture
def held(monkeypatch):
    """How many more times replacing each named file is refused, as it is while it is open."""
    refusals, replace = {}, os.replace

    def refusing(source, target, **options):
        if refusals.get(name := Path(target).name, 0) > 0:
            refusals[name] -= 1
            raise PermissionError(13, "Access is denied")
        return replace(source, target, **options)

    monkeypatch.setattr(os, "replace", refusing)
    monkeypatch.setattr("seldcore.outputs._RETRY_WAITS_S", (0, 0, 0))
    return refusals


def test_a_run_resumes_and_goes_on_while_its_files_are_open_elsewhere(short_run, tmp_path, held):
    folder = shutil.copytree(short_run, tmp_path / "run")
    table = (folder / "metrics.csv").read_text()
    held |= {"metrics.csv": 10**6, "weights.safetensors": 2}
    with Run(folder) as run:
        held |= {"weights.safetensors": 4, "settings.toml": 4}
        run.change({"discount": 0.8})
        run.advance()
        run.save()
        assert (folder / "metrics.csv").read_text() == table
        del held["metrics.csv"]
        run.advance()
    assert not any(held.values())
    assert load_agent(folder).description["counts"]["steps"] == run.history[-1].steps
    assert len((folder / "metrics.csv").read_text().splitlines()) == len(run.history) + 1


@pytest.mark.skipif(sys.platform == "darwin", reason="psutil lists no maps there")
def test_reading_weights_never_maps_their_file(short_run, monkeypatch):
    mapped, clone = [], torch.Tensor.clone

    def watching(tensor):
        if not mapped:
            mapped.extend(each.path for each in psutil.Process().memory_maps())
        return clone(tensor)

    monkeypatch.setattr(torch.Tensor, "clone", watching)
    load_agent(short_run)
    assert mapped
    assert str(short_run / "weights.safetensors") not in mapped
