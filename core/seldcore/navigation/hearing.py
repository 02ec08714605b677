"""The sound at the agent's microphones, one observation at a time.

Each observation is what would be heard had everything always stood where it now stands. The loops
run on, so two observations in one pose join without a seam.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from seldcore.navigation.direct_sound import add_direct_sound, blank_low_cut_table, running_sums
from seldcore.navigation.microphones import Ambisonic, Pair, Receiver, Transfer, ear_positions
from seldcore.navigation.settings import Senses
from seldcore.navigation.world import World
from seldcore.simulation.acoustics import Acoustics

LOUDEST = 1000.0
"""The bound of the observation space. A source gives about 0.1 at one metre."""


class Hearing:
    """Renders observations for any world that has the room, copies and sources of `world`."""

    def __init__(self, world: World, senses: Senses, loops: Sequence[np.ndarray]) -> None:
        self._room, self._senses = world.room, senses
        order, room = senses.ambisonic_order, world.room
        self._microphone: Receiver = Ambisonic(order) if order else Pair(senses.ear_spacing_m)
        self.channels = self._microphone.channels
        samples, self._lengths = np.concatenate(loops), np.array([len(loop) for loop in loops])
        starts = np.cumsum(self._lengths) - self._lengths
        self._loops = np.split(samples, starts[1:])
        self.playing = np.zeros(world.sounding.shape, int)
        """Which of the loops each source plays."""
        self.cursors = np.zeros(world.sounding.shape, int)
        """Where in its loop each source is when the next observation starts."""
        self._direct_only = room.anechoic and not (room.air_absorption or order)
        if self._direct_only:
            sums = np.concatenate([running_sums(loop) for loop in loops])
            self._packed_loops = samples, sums, starts, self._lengths
            self._low_cut = blank_low_cut_table(room.plan, self._acoustics.samples_per_m)

    @cached_property
    def _acoustics(self) -> Acoustics:
        remembered = self.playing.size * 3 // 2 + 2
        return Acoustics(self._room, self._senses.sample_rate, remembered)

    def __getstate__(self) -> dict[str, Any]:
        """The acoustics hold caches that cannot be pickled, so a copy makes its own."""
        return {name: value for name, value in vars(self).items() if name != "_acoustics"}

    def start(self, copy: int, playing: np.ndarray, shares: np.ndarray) -> None:
        """Give a copy's sources their loops, each from some share of the way through."""
        self.playing[copy], self.cursors[copy] = playing, shares * self._lengths[playing]

    def _render(self, world: World, copies: np.ndarray, separate: bool) -> np.ndarray:
        """The next (copies, sources, channels, frames). Unless `separate`, they are mixed."""
        frames = self._senses.frames
        rows = world.rules.n_sources if separate else 1
        heard = np.zeros((len(copies), rows, self.channels, frames), np.float32)
        if self._direct_only:
            ears = ear_positions(world.position, world.heading_deg, self._senses.ear_spacing_m)
            add_direct_sound(
                (world.room.plan, ears, world.sources, world.sounding),
                (*self._packed_loops, self.playing, self.cursors),
                self._senses.sample_rate,
                self._acoustics.samples_per_m,
                self._low_cut,
                copies,
                heard,
            )
        else:
            for copy, signals in zip(copies.tolist(), heard, strict=True):
                paths = Transfer(self._acoustics, self._microphone, world.state(copy), frames)
                loops = [self._loops[index] for index in self.playing[copy]]
                wet = paths.heard(loops, self.cursors[copy].tolist(), separate)
                np.clip(wet, -LOUDEST, LOUDEST, out=signals)
        self.cursors[copies] += frames
        return heard

    def observe(self, world: World, copies: np.ndarray) -> tuple[Any, np.ndarray]:
        """The next observations of these copies, and the signals that add up to them."""
        separate = self._senses.separate_sources
        signals = self._render(world, copies, separate)
        sound = signals.sum(axis=1) if separate else signals[:, 0]
        if not self._senses.observe_pose:
            return sound, signals
        pose = np.column_stack([world.position[copies], world.heading_deg[copies]])
        return {"sound": sound, "pose": pose.astype(np.float32)}, signals
