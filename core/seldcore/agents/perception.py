"""From sound and the agent's own actions to the numbers that its Q-network reads."""

import numpy as np
import torch

from seldcore.agents.belief import BEARINGS, RINGS, Belief, Body
from seldcore.agents.cues import cues_of
from seldcore.agents.finding import find_sources, refined
from seldcore.agents.separator import Separator
from seldcore.agents.spectra import Stft

SECTORS = 24
_BANDS = [0, 2, 4, 7]
"""The first ring of each band: from 1, 1.6, 2.5 and 4.9 m for the usual radius."""
_RECALLED_ACTIONS, _RECALLED_POSES = 4, 12
_SCALARS = 10
_MAP_CELLS = 2 * len(_BANDS) * SECTORS
_ACTION_ROWS = _RECALLED_ACTIONS + 3
FEATURES = _MAP_CELLS + 4 * _ACTION_ROWS + _SCALARS

MIRRORED_ACTIONS = np.array([[0, 1, 2, 3], [0, 1, 3, 2], [1, 0, 3, 2], [1, 0, 2, 3]])
"""The actions as they are, with left and right swapped, with front and back swapped, and both."""


def mirrored_features() -> np.ndarray:
    """For each row of `MIRRORED_ACTIONS`, the order of the features in the same mirror."""
    sectors, half = np.arange(SECTORS), SECTORS // 2
    maps, actions, scalars = np.split(np.arange(FEATURES), [_MAP_CELLS, FEATURES - _SCALARS])
    maps, actions = maps.reshape(-1, SECTORS), actions.reshape(-1, 4)
    orders = np.array([sectors, -sectors, half - sectors, half + sectors]) % SECTORS
    mirrors = zip(orders, MIRRORED_ACTIONS, strict=True)
    return np.array([[*maps[:, at].flat, *actions[:, swap].flat, *scalars] for at, swap in mirrors])


class Perception:
    """Listens in several rooms at once, and remembers each until its episode ends."""

    def __init__(self, separator: Separator, body: Body, rooms: int) -> None:
        self.separator, self.body = separator, body
        self.belief = Belief(body, rooms)
        self._actions = np.zeros((rooms, _ACTION_ROWS - 1, 4), np.float32)
        # A pose is the point where the agent stood and the point one metre ahead of that.
        self._poses = np.full((rooms, _RECALLED_POSES, 2), np.nan, complex)
        self._level_db = np.zeros(rooms, np.float32)

    def __call__(self, sound: np.ndarray, actions: np.ndarray, fresh: np.ndarray) -> np.ndarray:
        """(rooms, FEATURES), once `actions` have led to `sound`. `fresh` rooms have just begun."""
        stft = Stft.at(self.body.sample_rate)
        cues = cues_of(stft(torch.from_numpy(sound)).numpy(), stft.hertz(self.body.sample_rate))
        found, votes = find_sources(cues, 2, self.body.delays_s)
        with torch.no_grad():
            masks = self.separator(cues, found)[0].cpu().numpy()
        # As in the paper, each source's phase and level difference is a mean under its mask.
        found = refined(cues, masks * cues.weights[:, None], found)
        self.belief.update(actions, fresh, found, votes)

        level_db = 10 * np.log10(np.square(sound).mean(axis=(1, 2)) + 1e-10)
        rise_db = np.where(fresh, 0, level_db - self._level_db)
        self._level_db = level_db
        parts = [
            _pooled(self.belief.sources),
            _pooled(self.belief.remembered),
            self._recalled(actions, fresh),
            2 * found.purity,
            np.log1p(found.support) / 5,
            np.sqrt(np.ptp(votes, axis=2)) * 2,
            np.tanh(rise_db / 8),
            self.belief.sources.sum(axis=1) - 1,
            self.belief.remembered.sum(axis=1) - 1,
            self.belief.blocked,
        ]
        return np.hstack([part.reshape(len(sound), -1) for part in parts], dtype=np.float32)

    def _recalled(self, actions: np.ndarray, fresh: np.ndarray) -> np.ndarray:
        """Rows with a column for each action.

        They are the latest actions, a running mean of all actions, a running mean of those that a
        wall stopped, and how often each would lead back to a recent pose.
        """
        taken = np.eye(4, dtype=np.float32)[actions]
        latest, usual, blocked = np.split(self._actions, [-2, -1], axis=1)
        latest[:, 1:], latest[:, 0] = latest[:, :-1].copy(), taken
        usual[:, 0] = 0.85 * usual[:, 0] + 0.3 * taken
        blocked[:, 0] = 0.6 * blocked[:, 0] + self.belief.blocked[:, None] * taken
        self._actions[fresh] = 0

        here = np.array([0, 1], complex)
        self._poses[:, 1:], self._poses[:, 0] = self._poses[:, :-1].copy(), here
        self._poses = self.body.after(actions[:, None, None], self._poses)
        self._poses[fresh] = np.nan
        ahead = self.body.after(np.arange(4)[:, None, None], self._poses[:, None])
        returns = (abs(ahead - here).sum(axis=3) < 0.01).sum(axis=2)
        return np.concatenate([self._actions, 0.5 * returns[:, None]], axis=1)


def _pooled(density: np.ndarray) -> np.ndarray:
    width = BEARINGS // SECTORS
    bands = np.add.reduceat(density.reshape(-1, RINGS, BEARINGS), _BANDS, axis=1)
    centred = np.roll(bands, width // 2, axis=2)
    return np.sqrt(centred.reshape(*bands.shape[:2], SECTORS, width).sum(axis=3))
