"""The default agent: its networks, and how they learn."""

import copy

import numpy as np
import torch
from torch import Tensor, nn

from seldcore.agents.belief import Body
from seldcore.agents.cues import SourceEstimates, cues_of
from seldcore.agents.finding import better_pair, find_sources, refined
from seldcore.agents.perception import FEATURES, MIRRORED_ACTIONS, Perception, mirrored_features
from seldcore.agents.replay import ReplayBatch
from seldcore.agents.separator import Separator
from seldcore.agents.settings import TrainingSettings
from seldcore.agents.spectra import Stft

HIDDEN = 160
REWARD_LIMIT = 3.0
"""Rewards are clipped, as in DQN, so that a source's 100 does not drown the cost of a step."""
_ANY_DELAYS_S = np.linspace(-0.0015, 0.0015, 101)
_ANY_ILDS = tuple(np.sin(np.linspace(-np.pi / 2, np.pi / 2, 13)).clip(-0.999, 0.999))
"""With the delays above: microphones up to half a metre apart, or any panning."""
_SEARCH_HZ = 4001


class DefaultNetwork(nn.Module):
    def __init__(self, body: Body) -> None:
        super().__init__()
        self.body = body
        self.separator = Separator()
        first, last = nn.Linear(FEATURES, HIDDEN), nn.Linear(HIDDEN, 5)
        self.q = nn.Sequential(first, nn.ReLU(), nn.Linear(HIDDEN, HIDDEN), nn.ReLU(), last)
        # A map is mostly zeros, so its first layer needs large weights. All actions start equal.
        nn.init.uniform_(first.weight, -0.2, 0.2)
        nn.init.zeros_(last.weight)
        nn.init.zeros_(last.bias)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def senses(self, rooms: int) -> Perception:
        return Perception(self.separator, self.body, rooms)

    def forward(self, states: Tensor) -> Tensor:
        """Q-values, as the state's value plus each action's advantage."""
        value, advantages = self.q(states).split([1, 4], dim=1)
        return value + advantages - advantages.mean(dim=1, keepdim=True)

    def stft_at(self, sample_rate: int) -> Stft:
        return Stft.at(sample_rate)

    def survey(
        self, spectra: Tensor, hertz: np.ndarray, count: int, own_ears: bool
    ) -> SourceEstimates:
        """The sources in (excerpts, 2, frames, bins), as heard with its own ears or with any."""
        bins = int(np.searchsorted(hertz, _SEARCH_HZ))
        low = cues_of(np.ascontiguousarray(spectra[..., :bins].cpu()), hertz[:bins])
        if own_ears:
            return find_sources(low, count, self.body.delays_s)[0]
        # The agent heeds faint onsets, for their direction. Here the loud bins matter more.
        loud = low._replace(weights=low.weights * low.power**0.25)
        found = find_sources(loud, count, _ANY_DELAYS_S, _ANY_ILDS)[0]
        for _ in range(2):
            masks = self.separator(loud, found)[0].cpu().numpy()
            found = refined(loud, masks * loud.weights[:, None], found, rounds=2)
        return better_pair(low, found, _ANY_DELAYS_S, _ANY_ILDS) if count == 2 else found

    def images(self, spectra: Tensor, hertz: np.ndarray, survey: SourceEstimates) -> Tensor:
        return self.separator.images(spectra, cues_of(spectra.cpu().numpy(), hertz), survey)


class DefaultLearner:
    """Double DQN. Each replayed step is seen in one of the game's four mirror images."""

    def __init__(self, network: DefaultNetwork) -> None:
        self.network, self.target = network, copy.deepcopy(network)
        self.target.separator = network.separator
        self.best = self.target
        """The target is a running mean of the network, and plays more steadily than it does."""
        self.optimiser = torch.optim.Adam(network.q.parameters(), fused=True)
        self._mirrors = mirrored_features()

    def update(self, batch: ReplayBatch, settings: TrainingSettings, updates: int) -> float:
        seen = batch._replace(
            states=self._mirrored(batch.states),
            later_states=self._mirrored(batch.later_states),
            actions=MIRRORED_ACTIONS[np.arange(len(batch.actions)) % 4, batch.actions],
        )
        states, actions, rewards, discounts, later = seen.tensors(self.network.device)
        with torch.no_grad():
            choices = self.network(later).argmax(dim=1, keepdim=True)
            wanted = rewards + discounts * self.target(later).gather(1, choices)[:, 0]
        values = self.network(states).gather(1, actions[:, None])[:, 0]
        loss = nn.functional.huber_loss(values, wanted)
        self.optimiser.param_groups[0]["lr"] = settings.learning_rate / (1 + updates / 300) ** 0.5
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        # A young network has nothing yet that a long lag would steady.
        lag = min(settings.target_updates, 3 + updates / 25)
        with torch.no_grad():
            for slow, quick in zip(
                self.target.q.parameters(), self.network.q.parameters(), strict=True
            ):
                slow.lerp_(quick, 1 / lag)
        return loss.item()

    def clipped_rewards(self, rewards: np.ndarray) -> np.ndarray:
        return rewards.clip(-REWARD_LIMIT, REWARD_LIMIT)

    def _mirrored(self, states: np.ndarray) -> np.ndarray:
        mirrored = np.empty_like(states)
        for first, order in enumerate(self._mirrors):
            mirrored[first::4] = states[first::4].take(order, axis=1)
        return mirrored
