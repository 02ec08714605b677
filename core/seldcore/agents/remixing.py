"""How the separator learns with no ground truth.

When all sources but one are off, the agent hears that one alone. Two such excerpts, added together,
are a mixture whose parts it knows.
"""

from collections import defaultdict, deque

import numpy as np
import torch
from torch import Tensor, nn

from seldcore.agents.networks import descend
from seldcore.agents.separation import Separating, separated_spectra
from seldcore.agents.training_environments import TrainingEnvironments
from seldcore.navigation.world import Action

_KEPT, _ENOUGH, _REMIXES = 400, 16, 6
_EXCERPT_S = 0.5


class Remixer:
    def __init__(self, network: Separating, weights: nn.Module, rng: np.random.Generator) -> None:
        self._network, self._rng = network, rng
        self.optimiser = torch.optim.Adam(weights.parameters(), fused=True)
        self._solos: dict[int, deque[np.ndarray]] = defaultdict(lambda: deque(maxlen=_KEPT))
        self._was_alone: np.ndarray | bool = False

    def learn(self, envs: TrainingEnvironments, actions: np.ndarray, updates: int) -> bool:
        """Keep this step's solo excerpts, and now and then learn from a few remixes."""
        rng, network = self._rng, self._network
        samples = round(_EXCERPT_S * network.body.sample_rate)
        # While it walks, a source is nearly always dead ahead, which would teach little.
        new_direction = np.where(self._was_alone, actions >= Action.RIGHT, True)
        for room in np.flatnonzero(envs.alone & new_direction):
            self._solos[envs.kinds[room]].append(envs.sound[room, :, :samples].copy())
        self._was_alone = envs.alone
        steps_each = 64 if updates < 100 else 400
        # Only excerpts from one kind of room are mixed with each other.
        stores = [solos for solos in self._solos.values() if len(solos) >= _ENOUGH]
        if rng.random() >= len(actions) / steps_each or not stores:
            return False
        pairs = [
            [solos[index][:: rng.choice([-1, 1])] for index in rng.choice(len(solos), 2, False)]
            for solos in (stores[index] for index in rng.integers(len(stores), size=_REMIXES))
        ]
        stft = network.stft_at(network.body.sample_rate)
        parts = stft(torch.from_numpy(np.array(pairs)).to(network.device))
        loss = remix_loss(separated_spectra(network, parts.sum(dim=1)), parts)
        descend(self.optimiser, loss, 0.01 / (1 + updates / 100) ** 0.5, limit=3)
        return True


def remix_loss(images: Tensor, parts: Tensor) -> Tensor:
    """The error in decibels of two images against the two parts of a remix, in their best order."""

    def energy(spectra: Tensor) -> Tensor:
        return torch.view_as_real(spectra).square().sum(dim=(-4, -3, -2, -1))

    wanted = energy(parts)
    # The floor keeps remixes that are solved, or have a silent part, from dominating the loss.
    floor = 1e-3 * wanted.amin(dim=1) + 1e-5 * wanted.sum(dim=1) + 1e-12
    error = torch.minimum(energy(images - parts).sum(1), energy(images - parts.flip(1)).sum(1))
    return 10 * torch.log10((error + floor) / (wanted.sum(dim=1) + floor)).mean()
