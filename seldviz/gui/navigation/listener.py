"""An agent, and what it hears of the room on screen."""

import logging
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from seldcore.errors import Cancelled, InputError
from seldcore.navigation.episodes import Agent, Episodes
from seldcore.navigation.hearing import Hearing
from seldcore.navigation.settings import Senses, chosen_settings
from seldcore.navigation.world import World
from seldviz.gui.navigation.source_signals import AcousticScene


class Listener:
    """Only one worker's thread may use it, since the agent is made and runs there."""

    def __init__(self, name: str, make: Callable[[], Agent]) -> None:
        self._name, self._make = name, make
        self._hearing: Hearing | None = None
        self._hearing_of: tuple = ()

    @cached_property
    def agent(self) -> Agent:
        return self._make()

    def decide(self, world: World, heard: AcousticScene, fresh: bool) -> tuple[Agent, Any, int]:
        """The agent, its observation and its action. With `fresh`, an episode starts."""
        try:
            return self._decide(world, heard, fresh)
        except Cancelled:
            raise
        except Exception as error:  # a driver may be anyone's code
            logging.getLogger("seldviz").error("The driver %s failed", self._name, exc_info=error)
            cause = f"{type(error).__name__}: {error}"
            raise InputError(
                f"The driver {self._name} failed ({cause}); choose another."
            ) from error

    def _decide(self, world: World, heard: AcousticScene, fresh: bool) -> tuple[Agent, Any, int]:
        agent, inputs = self.agent, (heard.room, heard.signals, heard.senses)
        if (fresh or inputs != self._hearing_of) and not getattr(agent, "sees_world", False):
            options = getattr(agent, "env_options", {}) | heard.senses.unusual_hearing
            senses = chosen_settings(Senses, options)
            loops, self._hearing_of = heard.loops(senses.sample_rate), inputs
            self._hearing = Hearing(world, senses, loops)
            self._hearing.start(world, 0, np.arange(len(loops)), np.zeros(len(loops)))
        episode = Episodes(world, hearing=self._hearing)
        if fresh:
            episode.introduce(agent)
        observation = episode.observation_for(agent)
        action = int(agent.act(observation))
        if not 0 <= action < len(episode.game.action_names):
            raise ValueError(f"{action} is not an action of this game")
        return agent, observation, action
