"""The agent's own process, under simulations of what Windows does."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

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
