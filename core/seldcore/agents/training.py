"""The training loop: act in every room, remember, and learn from replay."""

import time
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from seldcore.agents.agent import shortcoming
from seldcore.agents.networks import new_network, one_thread
from seldcore.agents.replay import Replay
from seldcore.agents.run_files import Metrics
from seldcore.agents.settings import TrainingSettings
from seldcore.agents.training_environments import TrainingEnvironments, ValidationSet, Wrapped
from seldcore.navigation.games import make_game


@dataclass
class Counts:
    time_s: float = 0
    steps: int = 0
    episodes: int = 0
    updates: int = 0
    remixes: int = 0


class Trainer:
    """Every schedule counts steps, never seconds, so a seed decides the whole run."""

    def __init__(
        self,
        settings: TrainingSettings,
        env_options: Mapping[str, Any],
        counts: Counts | None = None,
        env: Wrapped | None = None,
    ) -> None:
        self.settings, self.counts = settings, counts or Counts()
        self._rng = np.random.default_rng([settings.seed, self.counts.steps])
        # Far from the small seeds on which agents are evaluated.
        seed = int(self._rng.integers(2**48, 2**49))
        self.envs = TrainingEnvironments(settings, env_options, seed, env)
        self.validation = ValidationSet(self.envs.options)
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        self.network = new_network(settings, env_options).to(self._device)
        self.learner = self.network.learner(self._rng)
        self._encode = self.network.encoder(settings.rooms)
        self._actions = np.zeros(settings.rooms, int)
        self._states = self._listen()
        self._replay = Replay(settings.replay_steps, *self._states.shape)
        # A resumed agent would forget much if it learned from a nearly empty replay.
        self._refill_steps = min(self.counts.steps // 4, 4000)
        self._steps_owed = 0
        self._playing = np.zeros((settings.rooms, 2))
        self._finished: list[tuple[float, float, float]] = []
        self._has_finished = np.zeros(settings.rooms, bool)
        self._losses: list[float] = []

    @property
    def shortcoming(self) -> str:
        """A sentence on what the game needs and this kind of agent lacks, if there is anything."""
        game, preset = make_game(self.envs.options.get("game")), self.settings.preset
        with torch.no_grad():
            known = self.network(torch.from_numpy(self._states[:1]).to(self._device)).shape[1]
        return shortcoming(f"The {preset} agent", game, known, self.network.needs_cue)

    def step(self) -> None:
        """One action in every room, and the learning that falls due."""
        began = time.perf_counter()
        with one_thread() if self.learner.single_threaded else nullcontext():
            self._step()
        self.counts.time_s += time.perf_counter() - began

    def _step(self) -> None:
        settings, envs, counts = self.settings, self.envs, self.counts
        states, rooms = self._states, settings.rooms
        with torch.no_grad():
            values = self.network(torch.from_numpy(states).to(self._device)).cpu().numpy()
        exploring = self._rng.random(rooms) < settings.epsilon(counts.steps)
        at_random = self._rng.integers(values.shape[1], size=rooms)
        self._actions = np.where(exploring, at_random, values.argmax(axis=1))

        last, limit = envs.over, self.learner.reward_limit
        rewards, ended, won = envs.step(self._actions)
        self._replay.add(states, last, self._actions, rewards.clip(-limit, limit), ended)
        self._tally(~last, rewards, won)
        self._states = self._listen()

        self._learn(steps=int((~last).sum()))
        counts.remixes += self.learner.learn_from_sound(envs, self._actions, counts.remixes)

    def _listen(self) -> np.ndarray:
        return self._encode(
            self.network.inputs(self.envs.observations), self._actions, self.envs.fresh
        )

    def _learn(self, steps: int) -> None:
        settings, replay, size = self.settings, self._replay, self.settings.batch_size
        enough = max(size, self._refill_steps) / settings.rooms
        if replay.added < max(enough, settings.lookahead + 4):
            return
        due, self._steps_owed = divmod(self._steps_owed + steps, settings.steps_per_update)
        for _ in range(due):
            batch = replay.sample(self._rng, size, settings.lookahead, settings.discount)
            self._losses.append(self.learner.update(batch, settings, self.counts.updates))
            self.counts.updates += 1

    def _tally(self, played: np.ndarray, rewards: np.ndarray, won: np.ndarray) -> None:
        over = self.envs.over
        self._playing += np.column_stack([played, rewards])
        self._finished += zip(won[over], *self._playing[over].T, strict=True)
        self._playing[over], self._has_finished[over] = 0, True
        self.counts.steps += int(played.sum())
        self.counts.episodes += int(over.sum())

    def metrics(self) -> Metrics:
        """A row of the table: the means over what has happened since the last call."""
        began, counts = time.perf_counter(), self.counts
        episodes = [np.nan] * 3
        # Wins end sooner than losses, so the first episodes to end would flatter the agent.
        if self._finished and self._has_finished.all():
            episodes, self._finished = np.mean(self._finished, axis=0).tolist(), []
        loss, self._losses = float(np.mean(self._losses or [np.nan])), []
        scores = self.validation.scores_db(self.network).tolist()
        counts.time_s += time.perf_counter() - began
        values = [*episodes, loss, self.settings.epsilon(counts.steps), *scores]
        return Metrics(counts.time_s, counts.steps, counts.episodes, *values)
