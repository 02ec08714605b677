"""An agent that plays with its newest weights, and shows what it thinks."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment

from seldcore.agents import load_agent
from seldcore.agents.agent import Agent, weights_path
from seldcore.agents.belief import Belief, Body
from seldcore.agents.checkpoints import read_checkpoint
from seldcore.agents.messages import Mind, Standing
from seldcore.agents.perception import Perception
from seldcore.agents.run_files import rows_of
from seldcore.agents.separation import separate_observations
from seldcore.audio.resampling import resample
from seldcore.errors import InputError
from seldcore.spatial.arrays import SOUND_SPEED_M_S

_PIXELS = 240


class AgentServer:
    def __init__(self) -> None:
        self._agent: Agent | None = None
        self._choice: tuple = ()
        self._written_ns = 0
        self._timbres = np.zeros((2, 1))

    def describe(self, name: str) -> Standing:
        agent, history = load_agent(name), read_checkpoint(weights_path(name))[0].get("history")
        return Standing(
            agent.settings, agent.env_options, [] if history is None else rows_of(history.tolist())
        )

    def decide(
        self,
        name: str,
        env_options: Mapping[str, Any],
        observation: Any,
        fresh: bool,
        sample_rate: int,
    ) -> Mind:
        """`sample_rate` is that of the separated sounds in the answer."""
        agent = self._newest(name, env_options)
        if fresh:
            agent.reset()
        action = agent.act(observation)

        sound = observation["sound"] if isinstance(observation, Mapping) else observation
        rate = agent.network.body.sample_rate
        sounds = separate_observations(agent.network, sound[None])[0]
        stft = agent.network.stft_at(rate)
        spectra = stft(torch.from_numpy(sounds)).numpy()
        power = np.square(np.abs(spectra)).sum(axis=1)
        order = self._steady_order(power, fresh)
        total = power.sum(axis=0) + 1e-20
        played = np.stack([resample(sounds[index].T, rate, sample_rate) for index in order])
        heard = (
            action,
            agent.q_values,
            power[order] / total,
            10 * np.log10(total / total.max()),
            rate / 2,
            played,
        )
        if not isinstance(agent.senses, Perception):
            return Mind(*heard, {}, None, 0)
        belief = agent.senses.belief
        guesses = by_mask(belief.guesses(), spectra[order], stft.hertz(rate), belief.body)
        return Mind(*heard, guesses, _picture(belief), belief.body.ring_edges_m[-1])

    def _newest(self, name: str, env_options: Mapping[str, Any]) -> Agent:
        """New weights go into the agent that is playing, so that it keeps its memory."""
        written_ns = weights_path(name).stat().st_mtime_ns
        if self._agent is None or self._choice != (name, env_options):
            self._agent = load_agent(name, **env_options)
            self._choice, self._written_ns = (name, env_options), written_ns
        elif written_ns != self._written_ns:
            # Windows refuses to open a file while it is being replaced, so a later step retries.
            with suppress(InputError):
                self._agent.network.load_state_dict(load_agent(name).network.state_dict())
                self._written_ns = written_ns
        return self._agent

    def _steady_order(self, power: np.ndarray, fresh: bool) -> list[int]:
        """The separator puts the plainer source first. This keeps each in its place, by timbre."""
        timbres = np.sqrt(power.sum(axis=1) / (power.sum() + 1e-20))
        if fresh or self._timbres.shape != timbres.shape:
            self._timbres = timbres
        known = self._timbres / (np.linalg.norm(self._timbres, axis=1, keepdims=True) + 1e-20)
        likeness = known @ timbres.T
        order = [0, 1] if likeness.trace() >= likeness[::-1].trace() else [1, 0]
        self._timbres = 0.8 * self._timbres + 0.2 * timbres[order]
        return order


def by_mask(
    guesses: list[complex], spectra: np.ndarray, hertz: np.ndarray, body: Body
) -> dict[int, complex]:
    """Give each separated source the guess whose interaural delay best explains its sound.

    `spectra` is (sources, 2, frames, frequencies). Guesses that are left over are numbered on.
    """
    places, ear = np.array(guesses, complex), 0.5j * body.ear_spacing_m
    delays_s = (abs(places + ear) - abs(places - ear)) / SOUND_SPEED_M_S
    cross = (spectra[:, 0] * spectra[:, 1].conj()).sum(axis=1)
    correlations = (cross @ np.exp(-2j * np.pi * np.outer(hertz, delays_s))).real
    masks, chosen = linear_sum_assignment(correlations, maximize=True)
    spare = enumerate(np.delete(places, chosen).tolist(), len(spectra))
    return dict([*zip(masks.tolist(), places[chosen].tolist(), strict=True), *spare])


def _picture(belief: Belief) -> np.ndarray:
    reach_m = belief.body.ring_edges_m[-1]
    axis = (np.arange(_PIXELS) + 0.5) * 2 * reach_m / _PIXELS - reach_m
    points = axis + 1j * axis[:, None]
    cells = belief.body.cells(points)
    shade = np.sqrt(np.minimum(belief.density() / 0.15, 1))[cells]
    return np.where((cells >= 0) & (abs(points) < reach_m), shade, 0).astype(np.float32)
