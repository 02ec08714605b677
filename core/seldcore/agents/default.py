"""The default agent: its networks, and how they learn."""

import numpy as np
from torch import Tensor, nn

from seldcore.agents.belief import Body
from seldcore.agents.cues import SourceEstimates, cues_of
from seldcore.agents.finding import better_pair, find_sources, refined
from seldcore.agents.networks import Learner, QNetwork
from seldcore.agents.perception import FEATURES, MIRRORED_ACTIONS, Perception, mirrored_features
from seldcore.agents.remixing import Remixer
from seldcore.agents.replay import ReplayBatch
from seldcore.agents.separator import Separator
from seldcore.agents.settings import TrainingSettings
from seldcore.agents.spectra import Stft
from seldcore.agents.training_environments import TrainingEnvironments

HIDDEN = 160
_ANY_DELAYS_S = np.linspace(-0.0015, 0.0015, 101)
_ANY_ILDS = tuple(np.sin(np.linspace(-np.pi / 2, np.pi / 2, 13)).clip(-0.999, 0.999))
"""With the delays above: microphones up to half a metre apart, or any panning."""
_SEARCH_HZ = 4001


class DefaultNetwork(QNetwork):
    def __init__(self, body: Body) -> None:
        super().__init__(body)
        self.separator = Separator()
        first, last = nn.Linear(FEATURES, HIDDEN), nn.Linear(HIDDEN, 5)
        self.q = nn.Sequential(first, nn.ReLU(), nn.Linear(HIDDEN, HIDDEN), nn.ReLU(), last)
        # A map is mostly zeros, so its first layer needs large weights. All actions start equal.
        nn.init.uniform_(first.weight, -0.2, 0.2)
        nn.init.zeros_(last.weight)
        nn.init.zeros_(last.bias)

    def encoder(self, rooms: int) -> Perception:
        return Perception(self.separator, self.body, rooms)

    def learner(self, rng: np.random.Generator) -> Learner:
        return DefaultLearner(self, rng)

    def forward(self, states: Tensor) -> Tensor:
        """Q-values, as the state's value plus each action's advantage."""
        value, advantages = self.q(states).split([1, 4], dim=1)
        return value + advantages - advantages.mean(dim=1, keepdim=True)

    def stft_at(self, sample_rate: int) -> Stft:
        return Stft.at(sample_rate)

    def estimate_sources(
        self, spectra: Tensor, hertz: np.ndarray, count: int, own_ears: bool
    ) -> SourceEstimates:
        """The sources in (excerpts, 2, frames, bins), as heard with its own ears or with any."""
        bins = int(np.searchsorted(hertz, _SEARCH_HZ))
        low = cues_of(np.ascontiguousarray(spectra[..., :bins].cpu()), hertz[:bins])
        if own_ears:
            return find_sources(low, count, self.body.delays_s)[0]
        # Faint onsets tell the agent a direction, but separation is judged on the loud bins.
        loud = low._replace(weights=low.weights * low.power**0.25)
        found = find_sources(loud, count, _ANY_DELAYS_S, _ANY_ILDS)[0]
        for _ in range(2):
            masks = self.separator(loud, found)[0].cpu().numpy()
            found = refined(loud, masks * loud.weights[:, None], found, rounds=2)
        return better_pair(low, found, _ANY_DELAYS_S, _ANY_ILDS) if count == 2 else found

    def images(self, spectra: Tensor, hertz: np.ndarray, found: SourceEstimates) -> Tensor:
        return self.separator.images(spectra, cues_of(spectra.cpu().numpy(), hertz), found)


class DefaultLearner(Learner):
    """Replays each step in one of the game's four mirror images, and trains the separator too."""

    def __init__(self, network: DefaultNetwork, rng: np.random.Generator) -> None:
        super().__init__(network)
        self.target.separator = network.separator
        self._remixer, self._mirrors = Remixer(network, network.separator, rng), mirrored_features()
        self.optimisers["remix_adam"] = self._remixer.optimiser

    def update(self, batch: ReplayBatch, settings: TrainingSettings, updates: int) -> float:
        seen = batch._replace(
            states=self._mirrored(batch.states),
            later_states=self._mirrored(batch.later_states),
            actions=MIRRORED_ACTIONS[np.arange(len(batch.actions)) % 4, batch.actions],
        )
        return super().update(seen, settings, updates)

    def learn_from_sound(
        self, envs: TrainingEnvironments, actions: np.ndarray, updates: int
    ) -> bool:
        return self._remixer.learn(envs, actions, updates)

    def _mirrored(self, states: np.ndarray) -> np.ndarray:
        mirrored = np.empty_like(states)
        for first, order in enumerate(self._mirrors):
            mirrored[first::4] = states[first::4].take(order, axis=1)
        return mirrored
