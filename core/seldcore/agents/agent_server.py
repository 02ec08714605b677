"""An agent that plays with its newest weights, and shows what it thinks."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment

from seldcore.agents import load_agent
from seldcore.agents.agent import TrainedAgent, weights_path
from seldcore.agents.belief import Belief, Body
from seldcore.agents.messages import Mind, RunStatus
from seldcore.agents.separation import Separating, separate_observations
from seldcore.audio.resampling import resample
from seldcore.errors import InputError
from seldcore.spatial.arrays import SOUND_SPEED_M_S

_PIXELS = 240


class AgentServer:
    def __init__(self) -> None:
        self._agent: TrainedAgent | None = None
        self._choice: tuple = ()
        self._written_ns = 0
        self._timbres = np.zeros((2, 1))

    def describe(self, name: str) -> RunStatus:
        agent = load_agent(name)
        return RunStatus(agent.settings, agent.env_options, agent.history)

    def decide(
        self, name: str, env_options: Mapping[str, Any], observation: Any, fresh: bool, rate: int
    ) -> Mind:
        """`rate` is the sample rate of the separated sounds in the answer."""
        agent = self._newest(name, env_options)
        if fresh:
            agent.reset()
        network, mind = agent.network, Mind(agent.act(observation), agent.q_values)
        if not isinstance(network, Separating):
            return mind
        sound = observation["sound"] if isinstance(observation, Mapping) else observation
        own_rate, stft = network.body.sample_rate, network.stft_at(network.body.sample_rate)
        sounds = separate_observations(network, sound[None])[0]
        spectra = stft(torch.from_numpy(sounds)).numpy()
        power = np.square(np.abs(spectra)).sum(axis=1)
        order, total = self._steady_order(power, fresh), power.sum(axis=0) + 1e-20
        mind = mind._replace(
            masks=power[order] / total,
            level_db=10 * np.log10(total / total.max()),
            top_hz=own_rate / 2,
            sounds=np.stack([resample(sounds[index].T, own_rate, rate) for index in order]),
        )
        if (belief := getattr(agent.encoder, "belief", None)) is None:
            return mind
        guesses = by_mask(belief.guesses(), spectra[order], stft.hertz(own_rate), belief.body)
        reach_m = belief.body.ring_edges_m[-1]
        return mind._replace(guesses=guesses, belief=_picture(belief, reach_m), reach_m=reach_m)

    def _newest(self, name: str, env_options: Mapping[str, Any]) -> TrainedAgent:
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
        """The separator puts the clearer source first. This keeps each in its place, by timbre."""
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


def _picture(belief: Belief, reach_m: float) -> np.ndarray:
    axis = (np.arange(_PIXELS) + 0.5) * 2 * reach_m / _PIXELS - reach_m
    points = axis + 1j * axis[:, None]
    cells = belief.body.cells(points)
    shade = np.sqrt(np.minimum(belief.density() / 0.15, 1))[cells]
    return np.where((cells >= 0) & (abs(points) < reach_m), shade, 0).astype(np.float32)
