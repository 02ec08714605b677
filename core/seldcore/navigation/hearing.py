"""The sound at the agent's microphones, one observation at a time.

Each observation is what would be heard had everything always stood where it now stands. The loops
run on, so two observations in one pose join without a seam.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from seldcore.navigation import direct_sound
from seldcore.navigation.game_sounds import pink_noise
from seldcore.navigation.loops import stretch
from seldcore.navigation.microphones import (
    Ambisonic,
    HeadEars,
    Pair,
    Receiver,
    Transfer,
    click_heard,
    ear_positions,
    load_head,
    through_ears,
)
from seldcore.navigation.settings import Senses
from seldcore.navigation.world import World
from seldcore.simulation.acoustics import Acoustics

LOUDEST = 1000.0
"""The bound of the observation space. A source gives about 0.1 at one metre."""


class Hearing:
    """Renders observations for any world that has the room, game, copies and sources of `world`."""

    def __init__(self, world: World, senses: Senses, loops: Sequence[np.ndarray]) -> None:
        self._room, self.senses = world.room, senses
        order, room, rate = senses.ambisonic_order, world.room, senses.sample_rate
        head = HeadEars(loaded) if (loaded := load_head(senses.head, rate)) else None
        self._microphone: Receiver = head or (
            Ambisonic(order) if order else Pair(senses.ear_spacing_m)
        )
        self.channels = self._microphone.channels
        samples, self._lengths = np.concatenate(loops), np.array([len(loop) for loop in loops])
        starts = np.cumsum(self._lengths) - self._lengths
        self._loops = np.split(samples, starts[1:])
        self.playing = np.zeros(world.sounding.shape, int)
        """Which of the loops each source plays."""
        self.cursors = np.zeros(world.sounding.shape, int)
        """Where in its loop each source is when the next observation starts."""
        cue_s = world.game.cue_s if world.game else 0
        self.cues = np.zeros((len(world.steps), round(cue_s * rate)), np.float32)
        long_head = head and rate > direct_sound.MAX_HEAD_RATE
        self._direct_only = room.anechoic and not (room.air_absorption or order or long_head)
        if self._direct_only:
            sums = np.concatenate([direct_sound.running_sums(loop) for loop in loops])
            self._packed_loops = samples, sums, starts, self._lengths
            self._head = direct_sound.head_spectra(head) if head else None
            self._shaped = bool(head) or room.bends_sound
            # A bent way has two straight parts besides those between its edges.
            across_m, between_m = math.hypot(*np.ptp(room.plan, axis=0)), room.edges.between_m
            longest_m = across_m + (across_m + between_m.max() if room.bends_sound else 0)
            per_m = self._acoustics.samples_per_m
            self._low_cut = direct_sound.blank_low_cut_table(longest_m, per_m)

    @cached_property
    def _acoustics(self) -> Acoustics:
        remembered = self.playing.size * 3 // 2 + 2
        return Acoustics(self._room, self.senses.sample_rate, remembered)

    def __getstate__(self) -> dict[str, Any]:
        """The acoustics hold caches that cannot be pickled, so a copy makes its own."""
        return {name: value for name, value in vars(self).items() if name != "_acoustics"}

    def start(self, world: World, copy: int, playing: np.ndarray, shares: np.ndarray) -> None:
        """Give a copy's sources their loops, each from some share of the way through."""
        self.playing[copy], self.cursors[copy] = playing, shares * self._lengths[playing]
        if self.cues.size and world.game:
            source = world.game.cued_sources(world)[copy]
            loop, cursor = self._loops[playing[source]], self.cursors[copy, source]
            self.cues[copy] = cue_of(loop, cursor, self.cues.shape[1])

    def observe(self, world: World, copies: np.ndarray) -> tuple[Any, np.ndarray]:
        """The next observations of these copies, and each source's part of their sound."""
        senses = self.senses
        signals = through_ears(self._render(world, copies, senses.separate_sources), senses)
        sound = signals.sum(axis=1) if senses.separate_sources else signals[:, 0]
        if senses.noise_gain or np.count_nonzero(world.clicked):
            self._add_noise_and_clicks(world, copies, sound)
        if not (senses.observe_pose or self.cues.size):
            return sound, signals
        observations = {"sound": sound}
        if self.cues.size:
            observations["cue"] = self.cues[copies]
        if senses.observe_pose:
            pose = np.column_stack([world.position[copies], world.heading_deg[copies]])
            observations["pose"] = pose.astype(np.float32)
        return observations, signals

    def _render(self, world: World, copies: np.ndarray, separate: bool) -> np.ndarray:
        """The next (copies, sources, channels, frames). Unless `separate`, they are mixed."""
        frames = self.senses.frames
        rows = world.rules.n_sources if separate else 1
        heard = np.zeros((len(copies), rows, self.channels, frames), np.float32)
        if self._direct_only:
            self._add_direct_sound(world, copies, heard)
        else:
            for row in np.flatnonzero((world.sounding & world.calling)[copies].any(axis=1)):
                copy = copies[row]
                paths = Transfer(self._acoustics, self._microphone, world.state(copy), frames)
                loops = [self._loops[index] for index in self.playing[copy]]
                wet = paths.heard(loops, self.cursors[copy].tolist(), separate)
                np.clip(wet, -LOUDEST, LOUDEST, out=heard[row])
        if len(copies) == len(self.cursors):
            self.cursors += frames  # several times quicker than by index
        else:
            self.cursors[copies] += frames
        return heard

    def _add_direct_sound(self, world: World, copies: np.ndarray, heard: np.ndarray) -> None:
        acoustics, paths = self._acoustics, direct_sound.PLAIN_PATHS
        spacing_m = self.senses.ear_spacing_m if self._head is None else 0
        ears = ear_positions(world.position, world.heading_deg, spacing_m)
        if self._shaped:
            places = world.sources[copies], ears[copies], world.heading_deg[copies]
            paths = direct_sound.shaped_paths(acoustics, *places, self._head)
        direct_sound.add_direct_sound(
            (world.room.faces, ears, world.sources, world.sounding, world.calling, world.gains),
            (*self._packed_loops, self.playing, self.cursors),
            paths,
            acoustics.sample_rate,
            acoustics.samples_per_m,
            self._low_cut,
            copies,
            heard,
        )

    def _add_noise_and_clicks(self, world: World, copies: np.ndarray, sound: np.ndarray) -> None:
        senses, frames = self.senses, self.senses.frames
        for copy, heard in zip(copies.tolist(), sound, strict=True):
            if senses.noise_gain:
                start = int(world.seed[copy]) + int(world.steps[copy]) * frames
                heard += background(senses, start, frames, self.channels)
            if world.clicked[copy]:
                click = click_heard(self._acoustics, self._microphone, world.state(copy))
                heard[:, : click.shape[1]] += through_ears(click[:, :frames], senses)


def cue_of(loop: np.ndarray, cursor: int, frames: int) -> np.ndarray:
    """An excerpt from the far side of a loop: the loudest of three, so that it is not a pause."""
    middles = (cursor + round(share * len(loop)) for share in (0.45, 0.55, 0.65))
    return max((stretch(loop, at - frames // 2, frames) for at in middles), key=lambda x: x @ x)


def background(senses: Senses, start: int, frames: int, channels: int = 2) -> np.ndarray:
    """(channels, frames) of the senses' noise, which is unrelated from channel to channel."""
    noise = pink_noise(senses.sample_rate)
    rows = [stretch(noise, start + row * len(noise) // channels, frames) for row in range(channels)]
    return through_ears(senses.noise_gain * np.array(rows), senses)
