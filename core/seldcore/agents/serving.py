"""The other end of `Remote`: reads requests from standard input, and answers on standard output."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any

from seldcore.agents.messages import RunStatus
from seldcore.errors import InputError

Requests = SimpleQueue[tuple | None]
Answer = Callable[[Any], None]


def train(requests: Requests, answer: Answer) -> None:
    """First a folder, the environment's options and settings; then "pause" and "change"."""
    if hasattr(os, "nice"):
        os.nice(4)  # the window comes first, but a busy machine must not starve training
    from seldcore.agents.run import Run

    if (first := requests.get()) is None:
        return
    folder, env_options, changes = first
    with Run(folder, env_options, **changes) as run:
        answer(RunStatus(run.trainer.settings, run.env_options, run.history))
        paused = False
        while True:
            if paused or not requests.empty():
                match requests.get():
                    case ("pause", paused):
                        pass
                    case ("change", changes):
                        run.change(changes)
                    case None:
                        break
            elif row := run.advance():
                answer(row)
        if row := run.save():
            answer(row)


def play(requests: Requests, answer: Answer) -> None:
    """Each request names a method of `AgentServer`, and gives its arguments."""
    from seldcore.agents.agent_server import AgentServer

    player = AgentServer()
    while request := requests.get():
        try:
            answer(getattr(player, request[0])(*request[1:]))
        except InputError as error:
            answer(error)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to act on
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library that prints must not garble the answers
    # On Windows, loading a Fortran library inspects standard input, and hangs while a thread is
    # waiting on that pipe. So the pipe moves off it, and SciPy's libraries load before any wait.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    import_module("scipy.linalg")
    requests: Requests = SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                requests.put(pickle.load(source))
        requests.put(None)

    def answer(message: Any) -> None:
        with suppress(OSError):
            pickle.dump(message, sink)
            sink.flush()

    threading.Thread(target=listen, daemon=True).start()
    try:
        {"train": train, "play": play}[sys.argv[1]](requests, answer)
    except InputError as error:
        answer(error)
    os._exit(0)  # all is saved, and unloading torch would take another second


if __name__ == "__main__":
    main()
