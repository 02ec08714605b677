"""Trained agents as drivers of the room on screen. They think in one other process."""

import threading
from collections.abc import Callable
from typing import Any

from seldcore.agents.messages import Mind
from seldcore.agents.remote import Remote
from seldcore.errors import Cancelled
from seldcore.navigation.settings import Rules
from seldviz.gui.shared.audio_output import RATE


class AgentClient:
    """The playing process, started when it is first needed. Any worker's thread may ask it."""

    def __init__(self) -> None:
        self.remote: Remote | None = None
        self._asking, self._starting = threading.Lock(), threading.Lock()
        self._closed = False

    def open(self) -> Remote:
        with self._starting:
            if self._closed:
                raise Cancelled
            if self.remote is None or self.remote.process.poll() is not None:
                self.remote = Remote("play")
            return self.remote

    def ask(self, *request: Any) -> Any:
        with self._asking:
            remote = self.open()
            remote.send(*request)
            try:
                return remote.receive()
            except EOFError as error:
                raise Cancelled from error

    def close(self) -> None:
        with self._starting:
            self._closed = True
        if self.remote:
            self.remote.process.kill()  # it has nothing to save
            self.remote.end()


class Driver:
    def __init__(self, client: AgentClient, name: str, rules: Callable[[], Rules]) -> None:
        """`name` is what `load_agent` takes."""
        self._client, self._name, self._rules = client, name, rules
        self.env_options: dict[str, Any] = client.ask("describe", name).env_options
        self.mind: Mind | None = None
        self._fresh = True

    def reset(self) -> None:
        self._fresh = True

    def act(self, observation: Any) -> int:
        moves = {name: getattr(self._rules(), name) for name in ("step_m", "turn_deg", "radius_m")}
        mind = self._client.ask("decide", self._name, moves, observation, self._fresh, RATE)
        self.mind, self._fresh = mind, False
        return mind.action
