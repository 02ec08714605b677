"""Experience replay for many rooms at once. Each state is stored once, as 16-bit floats."""

from typing import NamedTuple

import numpy as np
import torch

from seldcore.errors import InputError

MAX_BYTES = 1_500_000_000
_LEAST_ROWS = 16


class ReplayBatch(NamedTuple):
    """Q(state, action) should equal reward + discount × the value of the later state."""

    states: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    discounts: np.ndarray
    later_states: np.ndarray

    def tensors(self, device: torch.device) -> list[torch.Tensor]:
        tensors = (torch.from_numpy(field).to(device) for field in self)
        return [tensor.float() if tensor.is_floating_point() else tensor for tensor in tensors]


class Replay:
    """A ring with one row a step and one column a room.

    An episode's last state has a row of its own, from which no action leads on.
    """

    def __init__(self, steps: int, rooms: int, state_size: int) -> None:
        most_rows = MAX_BYTES // (2 * state_size + 16) // rooms
        if most_rows < _LEAST_ROWS:
            raise InputError(
                "Replay cannot hold that much sound; use fewer rooms or shorter steps."
            )
        rows = min(max(_LEAST_ROWS, steps // rooms), most_rows)
        self.states = np.zeros((rows, rooms, state_size), np.float16)
        self.actions = np.zeros((rows, rooms), np.int64)
        self.rewards = np.zeros((rows, rooms), np.float32)
        self.won = np.zeros((rows, rooms), bool)
        self.last = np.zeros((rows, rooms), bool)
        self.added = 0

    def add(
        self,
        states: np.ndarray,
        last: np.ndarray,
        actions: np.ndarray,
        rewards: np.ndarray,
        won: np.ndarray,
    ) -> None:
        """One step: what each agent knew, whether its episode was over, and what it did and got."""
        row = self.added % len(self.states)
        self.states[row], self.last[row] = states, last
        self.actions[row], self.rewards[row], self.won[row] = actions, rewards, won
        self.added += 1

    def sample(
        self, rng: np.random.Generator, size: int, lookahead: int, discount: float
    ) -> ReplayBatch:
        """Returns over `lookahead` steps, or to the episode's end. Needs `lookahead` + 2 rows."""
        rows, rooms = self.last.shape
        start = (
            rng.integers(max(0, self.added - rows), self.added - lookahead, 4 * size + 32) % rows
        )
        room = rng.integers(rooms, size=len(start))
        usable = np.flatnonzero(~self.last[start, room])[:size]
        start, room = start[usable], room[usable]
        row, rewards, discounts = start, np.zeros(len(start)), np.ones(len(start))
        for _ in range(lookahead):
            going = ~self.last[row, room]
            rewards += going * discounts * self.rewards[row, room]
            discounts *= np.where(going, discount * ~self.won[row, room], 1)
            row = (row + going) % rows
        return ReplayBatch(
            self.states[start, room],
            self.actions[start, room],
            rewards.astype(np.float32),
            discounts.astype(np.float32),
            self.states[row, room],
        )
