"""Plays one separated source in place of the room."""

import numpy as np

from seldcore.audio.fades import fade_in

_FADE = fade_in(240)[:, None]
_GAIN, _LOUDEST = 2.0, 0.4


class ClipLooper:
    """Each step brings a new clip. It goes round until the next one comes."""

    def __init__(self) -> None:
        self._next = self._clip = np.zeros((1, 2), np.float32)
        self._at = 0

    def offer(self, sounds: np.ndarray, source: int) -> None:
        """One of (sources, samples, 2), at a gain that they share."""
        clip = sounds[source] * min(_GAIN, _LOUDEST / (float(np.abs(sounds).max()) + 1e-9))
        clip[: len(_FADE)] *= _FADE
        clip[-len(_FADE) :] *= _FADE[::-1]
        self._next = clip

    def __call__(self, room: np.ndarray) -> np.ndarray:
        """The block to play in place of the room's. It runs on the sound thread."""
        block, newest = self._take(len(room)), self._next
        if newest is not self._clip:
            self._clip, self._at = newest, 0
            block *= np.linspace(1, 0, len(room), dtype=np.float32)[:, None]
            block += self._take(len(room))
        return block

    def _take(self, frames: int) -> np.ndarray:
        self._at += frames
        return self._clip[np.arange(self._at - frames, self._at) % len(self._clip)]
