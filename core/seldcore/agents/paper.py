"""The agent of Ranadive and others (2020), section 4. Equation numbers are theirs."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from seldcore.agents.belief import Body
from seldcore.agents.networks import Encoder, Learner, QNetwork, descend
from seldcore.agents.replay import ReplayBatch
from seldcore.agents.settings import TrainingSettings
from seldcore.agents.spectra import PAPER_STFT, Stft
from seldcore.errors import InputError

BINS = PAPER_STFT.length // 2 + 1
_RECURRENT, _HIDDEN, _POSE = 50, 64, 3
_MAX_BATCH_SAMPLES = 2**24


class MonauralSeparator(nn.Module):
    """Section 4.1: batch norm, one bidirectional LSTM layer, and a softmax over two masks."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.BatchNorm1d(BINS)
        self.recurrent = nn.LSTM(BINS, _RECURRENT, batch_first=True, bidirectional=True)
        self.output = nn.Linear(2 * _RECURRENT, 2 * BINS)

    def forward(self, magnitudes: Tensor) -> Tensor:
        """(excerpts, ears, frames, bins) gives (excerpts, sources, ears, frames, bins)."""
        decibels = 20 * torch.log10(magnitudes.flatten(end_dim=1) + 1e-4)
        logits = self.output(self.recurrent(self.norm(decibels.mT).mT)[0])
        return logits.view(*magnitudes.shape[:3], 2, BINS).softmax(dim=3).movedim(3, 1)


class PaperNetwork(QNetwork):
    """Its state is the raw stereo sound followed by the pose, so the loss reaches the separator."""

    needs_pose = True

    def __init__(self, body: Body) -> None:
        super().__init__(body)
        self.separator = MonauralSeparator()
        self.q = nn.Sequential(
            nn.Linear(2 * 4 + _POSE, _HIDDEN), nn.PReLU(), nn.Linear(_HIDDEN, 4), nn.Softmax(dim=1)
        )

    def encoder(self, rooms: int) -> Encoder:
        return _sound_and_pose

    def learner(self, rng: np.random.Generator) -> Learner:
        return PaperLearner(self)

    def forward(self, states: Tensor) -> Tensor:
        sound, pose = states[:, :-_POSE].unflatten(1, (2, -1)), states[:, -_POSE:]
        spectra = PAPER_STFT(sound)
        magnitudes = spectra.abs()
        masks = self.separator(magnitudes)
        return self.q(torch.cat([spatial_features(spectra, magnitudes, masks), pose], dim=1))

    def stft_at(self, sample_rate: int) -> Stft:
        hop = max(1, round(PAPER_STFT.hop * sample_rate / self.body.sample_rate))
        return Stft(4 * hop, hop, root_window=True)

    def estimate_sources(
        self, spectra: Tensor, hertz: np.ndarray, count: int, own_ears: bool
    ) -> None:
        if count != 2:
            raise InputError("The paper's agent has two masks; ask for two sources.")

    def images(self, spectra: Tensor, hertz: np.ndarray, found: None) -> Tensor:
        """Above the band that the agent hears, its highest mask goes on."""
        bins = spectra.shape[-1]
        heard = nn.functional.pad(spectra.abs() * (BINS - 1) / (bins - 1), (0, BINS - bins))
        return self.separator(heard)[..., torch.arange(bins).clamp(max=BINS - 1)] * spectra[:, None]


def spatial_features(spectra: Tensor, magnitudes: Tensor, masks: Tensor) -> Tensor:
    """For each source, the mean under its mask of IPD, ILD and each ear's magnitude."""
    ipd = torch.angle(spectra[:, 0] * spectra[:, 1].conj())  # equation 1
    ild = (magnitudes[:, 0] + 1e-4) / (magnitudes[:, 1] + 1e-4)  # equation 2
    cues = torch.stack([ipd, ild, *magnitudes.unbind(dim=1)], dim=1).flatten(2)
    means = masks.mean(dim=2).flatten(2) @ cues.mT / cues.shape[2]  # equations 3 and 4
    return means.flatten(1)  # equation 5


def _sound_and_pose(observations: Mapping[str, np.ndarray], *memory: np.ndarray) -> np.ndarray:
    pose = observations["pose"] * np.array([1, 1, np.pi / 180], np.float32)
    return np.concatenate([observations["sound"].reshape(len(pose), -1), pose], axis=1)


class PaperLearner(Learner):
    """Section 4.4: an L1 loss through all three parts, against a fixed target network."""

    reward_limit, single_threaded = np.inf, False

    def __init__(self, network: PaperNetwork) -> None:
        super().__init__(network)
        self.best, self.optimisers = network, {"adam": torch.optim.Adam(network.parameters())}

    def update(self, batch: ReplayBatch, settings: TrainingSettings, updates: int) -> float:
        if batch.states.size > _MAX_BATCH_SAMPLES:
            raise InputError("That batch would need over 5 GB; use fewer or shorter excerpts.")
        if updates % settings.target_updates == 0:
            self.target.load_state_dict(self.network.state_dict())
        states, actions, rewards, discounts, later = batch.tensors(self.network.device)
        with torch.no_grad():
            wanted = rewards + discounts * self.target(later).amax(dim=1)
        values = self.network.train()(states).gather(1, actions[:, None])[:, 0]
        self.network.eval()
        loss = nn.functional.l1_loss(values, wanted)  # equation 6
        descend(self.optimisers["adam"], loss, settings.learning_rate, limit=1)
        return loss.item()
