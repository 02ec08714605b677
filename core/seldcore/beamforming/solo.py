"""One source by itself, through a beam that follows it and steers nulls at the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from seldcore.audio.recording import Recording
from seldcore.spatial.harmonics import channel_count, n3d, n3d_gains, sn3d
from seldcore.spatial.tracks import Track, joined_by_source

_HOP_S = 0.016
_HOLD_S = 0.15
"""How long before and after its frames a source counts as sounding, fade included."""
_REJECTION = 30.0
"""How much louder than diffuse sound another source is taken to be. More would deepen the nulls,
and raise the noise when two sources are close."""


class Solo:
    """Beams with unit gain along `tracks`, and nulls at the other sources that sound meanwhile.

    Parameters
    ----------
    recording : Recording
    tracks : sequence of Track
        The sources to keep, or some of their events.
    others : sequence of Track, optional
        The sources to suppress. It may include `tracks`.
    """

    def __init__(
        self, recording: Recording, tracks: Sequence[Track], others: Sequence[Track] = ()
    ) -> None:
        self._recording, self._tracks = recording, joined_by_source(tracks)
        self._all = list({track.source: track for track in (*others, *self._tracks)}.values())
        # An array's high orders hold no low frequencies, so a beam that used them lacks bass.
        self._order = max(sum(low_hz <= 500 for low_hz, _ in recording.bands_hz), 1)

    def mono(self, start: int, stop: int, sample_rate: int | None = None) -> np.ndarray:
        """Samples `start` to `stop`, as (frames,), at the level that the sources have in W.

        Adjacent stretches join without a discontinuity.
        """
        mono = np.zeros(stop - start, np.float32)
        for _, beam in self._beams(start, stop, sample_rate or self._recording.sample_rate):
            mono += beam
        return mono

    def read(self, start: int, stop: int, sample_rate: int | None = None) -> np.ndarray:
        """As `Recording.read`, with each source put back in its direction and nothing else."""
        rate, order = sample_rate or self._recording.sample_rate, self._recording.order
        ambix = np.zeros((stop - start, channel_count(order)), np.float32)
        steps = _SteeringTimes(start, stop, rate)
        for track, beam in self._beams(start, stop, rate):
            ambix += beam[:, None] * steps.interpolated(sn3d(order, track.at(steps.time_s)))
        return ambix

    def _beams(self, start: int, stop: int, rate: int) -> Iterator[tuple[Track, np.ndarray]]:
        steps = _SteeringTimes(start, stop, rate)
        first_s, last_s = steps.time_s[0] - _HOLD_S, steps.time_s[-1] + _HOLD_S
        spanning = (t for t in self._all if t.onset_s < last_s and t.offset_s > first_s)
        near = list(filter(None, (_excerpt(track, first_s, last_s) for track in spanning)))
        wanted = {track.source for track in self._tracks}
        if not any(track.source in wanted for track in near):
            return
        ambix = self._recording.read(start, stop, rate, self._order, whole_band=True)
        gains = n3d(self._order, np.stack([track.at(steps.time_s) for track in near], axis=1))
        presence = np.stack([_presence(track, steps.time_s) for track in near], axis=1)
        # The covariance of diffuse sound and the sources, as MVDR would measure it.
        weighted = gains * presence[..., None] * (_REJECTION / ambix.shape[1])
        covariance = np.eye(ambix.shape[1]) + gains.transpose(0, 2, 1) @ weighted
        for row, track in enumerate(near):
            if track.source in wanted:
                weights = np.linalg.solve(covariance, gains[:, row, :, None])[..., 0]
                weights *= (presence[:, row] / (weights * gains[:, row]).sum(axis=1))[:, None]
                weights = steps.interpolated(weights * n3d_gains(self._order))
                yield track, np.einsum("sc,sc->s", ambix, weights)


class _SteeringTimes:
    """The instants, on one grid for the whole recording, at which a beam is steered."""

    def __init__(self, start: int, stop: int, rate: int) -> None:
        self._hop = round(_HOP_S * rate)
        self._samples = slice(start % self._hop, start % self._hop + stop - start)
        self.time_s = np.arange(start // self._hop, stop // self._hop + 2) * self._hop / rate

    def interpolated(self, values: np.ndarray) -> np.ndarray:
        """Interpolate linearly, from a row for each instant to a row for each sample."""
        values = values.astype(np.float32)
        ramp = np.arange(self._hop, dtype=np.float32)[:, None] / self._hop
        lines = values[:-1, None] + ramp * np.diff(values, axis=0)[:, None]
        return lines.reshape(-1, values.shape[1])[self._samples]


def _excerpt(track: Track, first_s: float, last_s: float) -> Track | None:
    """Its frames between those times and one on either side, or None if it has none between."""
    first, stop = np.searchsorted(track.time_s, [first_s, last_s])
    rows = slice(max(first - 1, 0), stop + 1)
    excerpt = replace(track, time_s=track.time_s[rows], vectors=track.vectors[rows])
    return excerpt if stop > first else None


def _presence(track: Track, time_s: np.ndarray) -> np.ndarray:
    """1 while it sounds, and 0 well outside it or in its pauses."""
    after = np.searchsorted(track.time_s, time_s)
    nearest_s = track.time_s[np.clip([after - 1, after], 0, len(track.time_s) - 1)]
    return np.interp(np.abs(nearest_s - time_s).min(axis=0), [0.6 * _HOLD_S, _HOLD_S], [1, 0])
