"""The files that the check's network learns from: CC0 clips in rooms that are only simulated.

Shipped weights may learn from nothing else, so no measured room or real recording is among them.
"""

from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.convention_cases import RATE, Case, Cases
from seldcore.simulation.scenes_events import Clips
from seldcore.spatial.directions import to_vectors
from seldcore.spatial.harmonics import sn3d

_TAPS = 8000
_OCTAVES = np.log2(np.fft.rfftfreq(_TAPS, 1 / RATE).clip(125) / 125)


class SimulatedCases(Cases):
    def __init__(self, data: Path, seed: int = 0) -> None:
        super().__init__(data, "tuning", seed)
        self._speech = self._things = Clips(sorted(data.glob("dry/esc50_cc0/*/"))[self._half])

    def endless(self) -> Iterator[Case]:
        """Scenes, each stored rightly and wrongly, with other kinds of file among them."""
        rng = self._rng
        for index in count():
            if index % 2:
                response = self._room()
                whole = rng.random() < 0.3
                scene = response() if whole else self._with_ambience(self._scene(response))
                kind = "room"
            elif index % 16 == 0:
                kind, scene = "one panned source", self._panned()
            elif index % 16 == 8:
                gains = sn3d(1, to_vectors(rng.uniform(0, 90), rng.uniform(-10, 60)))
                kind, scene = "in noise", np.outer(self._sound(), gains)
                hiss = rng.normal(0, scene[:, 0].std() * 10 ** rng.uniform(-1.5, 0), scene.shape)
                scene += hiss / np.sqrt([1, 3, 3, 3]) ** rng.integers(2)
            else:
                kind, scene = self._simulated(int(rng.choice([0, 2, 8, 4, 3, 3, 3, 5, 5, 5])))
            right, _, *others = self._versions(kind, scene)
            wrong = [case for case in others if not case.declared and case.truth != "dead"]
            yield from (right, wrong[rng.integers(len(wrong))])
            if index % 12 == 0:
                yield self._mix(int(rng.choice([2, 2, 3, 4])))
            if index % 24 == 0:
                yield from self._arrays(2)
            if index % 60 == 0:
                yield from self.awkward(2)

    def _room(self) -> Callable[[], np.ndarray]:
        """What gives a new response of one room, with the source near the horizon."""
        rng, microphone = self._rng, self._microphone()
        decay = np.exp(-6.9 * np.arange(_TAPS) / RATE / 10 ** rng.uniform(-0.5, 0.4))
        decay[: rng.integers(100, 400)] = 0
        decay *= 10 ** rng.uniform(-0.8, 0.6) / np.linalg.norm(decay)
        spread = np.array([10 ** rng.normal(0, 0.1), min(rng.uniform(0.2, 1.4), 1), 1])
        spread = np.array([1, *spread / np.linalg.norm(spread)])

        def response() -> np.ndarray:
            azimuth_deg = rng.normal(0, 8) if rng.random() < 0.2 else rng.uniform(-180, 180)
            taps = rng.normal(size=(_TAPS, 4)) * decay[:, None] * spread
            taps[64] += sn3d(1, to_vectors(azimuth_deg, rng.normal(0, 8)))
            floor = sn3d(1, to_vectors(azimuth_deg, -rng.uniform(5, 50)))
            taps[64 + rng.integers(5, 90)] += rng.uniform(0, 0.7) * floor
            walls = to_vectors(rng.normal(azimuth_deg, 90, 8), rng.normal(0, 20, 8))
            strengths = rng.uniform(0, min(np.linalg.norm(decay), 0.6), (8, 1))
            taps[rng.integers(100, 900, 8)] += strengths * sn3d(1, walls)
            return np.fft.irfft(np.fft.rfft(taps, axis=0) * microphone, axis=0)

        return response

    def _microphone(self) -> np.ndarray:
        """(frequencies, 4): errors of gain and phase. A quarter have a W about 3 dB too strong."""
        rng = self._rng

        def ripple(size: float) -> np.ndarray:
            return np.interp(_OCTAVES, np.arange(7), rng.normal(0, size, 7))

        level_db = rng.normal(0.9, 0.8) - 3.3 * (rng.random() < 0.25) + ripple(0.7)
        level_db -= rng.uniform(0, 2) * (1 - _OCTAVES / 2).clip(0)
        phase = ripple(rng.uniform(0, 0.25))
        dipoles = [
            10 ** ((level_db + rng.normal(0, 0.4)) / 20) * np.exp(1j * (phase + ripple(0.05)))
            for _ in range(3)
        ]
        return np.column_stack([np.ones(len(_OCTAVES)), *dipoles])
