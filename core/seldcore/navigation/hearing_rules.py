"""Simple rules that play by ear and learn nothing. They show what there is left to learn."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seldcore.errors import InputError
from seldcore.navigation.microphones import CLICK_HEIGHT_M
from seldcore.navigation.settings import Rules, Senses
from seldcore.navigation.world import EAR_HEIGHT_M, Action
from seldcore.spatial.arrays import SOUND_SPEED_M_S

CLICK = 4
_FRAME_S = 0.032
_BEARINGS_DEG = np.arange(-90, 91, 3)
_SILENT = 1e-7


def _two_ears(observation: Any) -> np.ndarray:
    sound = observation["sound"] if isinstance(observation, Mapping) else observation
    if len(sound) != 2:
        raise InputError("The rule needs two ears; leave ambisonic_order out.")
    return sound


class Homing:
    """Turns to face the strongest delay between the ears, and walks on.

    The delay is found by GCC-PHAT, in the frames whose rank in loudness lies between the two shares
    in `loudness`. With a cue, each frequency counts by how much of it the cue has. Two microphones
    cannot tell front from back, but turning towards a source behind leads away from it and so
    round to the front. In silence it goes on to where it last heard the source. After a few steps
    straight on that have not made the sound louder, it takes itself to be stuck, and sidesteps.
    """

    def __init__(
        self, rules: Rules, senses: Senses, loudness: tuple[float, float] = (0, 1)
    ) -> None:
        self._rules, self._loudness = rules, loudness
        self._frame = max(min(round(_FRAME_S * senses.sample_rate), senses.frames), 2)
        hertz = np.fft.rfftfreq(self._frame, 1 / senses.sample_rate)
        leads_s = senses.ear_spacing_m / SOUND_SPEED_M_S * np.sin(np.radians(_BEARINGS_DEG))
        self._steering = np.exp(-2j * np.pi * np.outer(hertz, leads_s))
        self.reset()

    def reset(self) -> None:
        self._bearing_deg, self._turned, self._walked = 0.0, 0, 0
        self._level, self._queued = 0.0, list[Action]()

    def act(self, observation: Any) -> int:
        sound, turn_deg = _two_ears(observation), self._rules.turn_deg
        if (level := float(sound.std())) > _SILENT:
            self._bearing_deg = self._bearing(observation)
            if self._walked >= 3 and level < self._level:
                self._queued = [Action.LEFT] * math.ceil(90 / turn_deg) + [Action.FORWARD]
            if not self._walked or self._walked >= 3:
                self._level, self._walked = level, 0
        if self._queued:
            action = self._queued.pop(0)
        # It never undoes a turn at once, or two sources could keep it turning to and fro.
        elif abs(self._bearing_deg) > 0.6 * turn_deg and self._turned * self._bearing_deg >= 0:
            action = Action.LEFT if self._bearing_deg > 0 else Action.RIGHT
        else:
            action = Action.FORWARD
        self._turned = (action == Action.LEFT) - (action == Action.RIGHT)
        self._bearing_deg = self._bearing_deg - self._turned * turn_deg
        self._walked = 0 if self._turned else self._walked + 1
        return int(action)

    def _spectra(self, sound: np.ndarray) -> np.ndarray:
        frames = sliding_window_view(sound, self._frame, axis=-1)[..., :: self._frame // 2, :]
        return np.fft.rfft(frames * np.hanning(self._frame))

    def _bearing(self, observation: Any) -> float:
        """Degrees to the left of straight ahead, or of straight behind."""
        left, right = self._spectra(_two_ears(observation))
        cross = left * right.conj()
        first, last = (share * len(cross) for share in self._loudness)
        cross = cross[np.argsort(abs(cross).sum(axis=1))[int(first) : math.ceil(last)]]
        # The floor keeps bins that hold only leakage from voting.
        votes = (cross / (abs(cross) + 1e-4 * abs(cross).mean() + 1e-30)).sum(axis=0)
        if isinstance(observation, Mapping) and "cue" in observation:
            cue = (abs(self._spectra(observation["cue"])) ** 2).mean(axis=0)
            votes *= cue / (cue + cue.mean() + 1e-30)
        return float(_BEARINGS_DEG[np.argmax((votes @ self._steering).real)])


class WallAvoiding:
    """Clicks before every move, and walks on unless the nearest echo is near and getting nearer.

    Then it turns away from the ear that heard that echo first.
    """

    def __init__(self, rules: Rules, senses: Senses) -> None:
        self._rules, self._per_m = rules, senses.sample_rate / SOUND_SPEED_M_S
        self.reset()

    def reset(self) -> None:
        self._queued, self._wall_m = [CLICK], 0.0

    def act(self, observation: Any) -> int:
        if not self._queued:
            left_m, right_m = map(self._nearest_wall_m, _two_ears(observation))
            wall_m, rules = min(left_m, right_m), self._rules
            gained_m, self._wall_m = self._wall_m - wall_m, wall_m
            if gained_m > 0.02 and wall_m - gained_m < 0.8 * rules.step_m:
                towards_deg = math.degrees(math.asin(min(gained_m / rules.step_m, 1)))
                away = Action.RIGHT if left_m < right_m else Action.LEFT
                self._queued = [away] * math.ceil(towards_deg / rules.turn_deg)
            self._queued += [Action.FORWARD, CLICK]
        return int(self._queued.pop(0))

    def _nearest_wall_m(self, ear: np.ndarray) -> float:
        """From the time between the click and the first strong peak after it."""
        skipped = math.ceil(0.2 * self._per_m)
        echoes = ear[np.argmax(ear) + skipped :]
        if not len(echoes):
            return math.inf
        first = int(np.argmax(echoes >= 0.6 * echoes.max()))
        below_m = EAR_HEIGHT_M - CLICK_HEIGHT_M
        path_m = (
            below_m + (skipped + first + np.argmax(echoes[first : first + skipped])) / self._per_m
        )
        return math.sqrt(path_m**2 - below_m**2) / 2
