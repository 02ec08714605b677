"""Training or playing in another process, which keeps torch and its pauses out of this one."""

import pickle
import subprocess
import sys
from contextlib import suppress
from typing import Any, Literal

from seldcore.errors import InputError

_PATIENCE_S = 1.0


class Remote:
    """A process that runs `seldcore.agents.serving`. It ends when its input closes.

    The system closes that pipe however this process ends, so the other cannot outlive it.
    """

    def __init__(self, job: Literal["train", "play"]) -> None:
        command = [sys.executable, "-P", "-m", "seldcore.agents.serving", job]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        self._input, self._output = self.process.stdin, self.process.stdout
        self.finishing = False

    def send(self, *message: Any) -> None:
        with suppress(OSError, ValueError):  # it has ended, which `receive` reports
            pickle.dump(message, self._input)
            self._input.flush()

    def receive(self) -> Any:
        """The next answer. Raises what the other side refused, or `EOFError` after `finish`."""
        try:
            answer = pickle.load(self._output)
        except (EOFError, pickle.UnpicklingError) as error:
            status = self.process.wait()
            self._output.close()
            if self.finishing:
                raise EOFError from error
            raise InputError(
                f"The agent's process ended with status {status}; try again."
            ) from error
        if isinstance(answer, InputError):
            raise answer
        return answer

    def finish(self) -> None:
        """Ask it to save and end."""
        self.finishing = True
        with suppress(OSError):
            self._input.close()

    def end(self, patience_s: float = _PATIENCE_S) -> None:
        """Ask it to end, kill it if it has not after `patience_s`, and wait until it has gone."""
        self.finish()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(patience_s)
        self.process.kill()
        self.process.wait()
