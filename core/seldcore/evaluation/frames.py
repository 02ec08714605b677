"""Tracks sampled on a grid of frames, which is how scores and the DCASE files see them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from math import ceil
from typing import Self

import numpy as np

from seldcore.spatial.directions import normalised
from seldcore.spatial.tracks import Track

SCORED_FRAME_S = 0.02

_ROUNDING = 1e-6
"""In frames. It keeps a time that falls on a boundary from landing on either side by chance."""


def frame_count(duration_s: float, frame_s: float = SCORED_FRAME_S) -> int:
    """The number of frames that cover `duration_s`."""
    return ceil(duration_s / frame_s - _ROUNDING)


@dataclass(frozen=True, eq=False)
class Frames:
    """One row for each track in each frame, in order of frame."""

    frame: np.ndarray
    track: np.ndarray
    """The track's place in the list that was sampled."""
    vectors: np.ndarray

    @classmethod
    def of(cls, tracks: Sequence[Track], span: range, frame_s: float = SCORED_FRAME_S) -> Self:
        """A track is in the frames of `span` whose centres lie within one of its pieces."""
        if not tracks:
            return cls(np.zeros(0, int), np.zeros(0, int), np.zeros((0, 3)))
        pieces = [each.events() for each in tracks]
        owners = np.repeat(np.arange(len(tracks)), list(map(len, pieces)))
        tracks = list(chain(*pieces))
        ends_s = np.array([(t.onset_s, t.offset_s, t.time_s[0], t.time_s[-1]) for t in tracks])
        bounds = np.ceil(ends_s[:, :2] / frame_s - 0.5 - _ROUNDING)
        first, stop = np.clip(bounds, span.start, span.stop).astype(int).T
        counts = np.maximum(stop - first, 0)
        track = np.repeat(np.arange(len(tracks)), counts)
        frame = np.arange(len(track)) - (np.cumsum(counts) - counts - first)[track]

        # The tracks are laid end to end, so that one interpolation serves hundreds of them.
        shift_s = np.cumsum(ends_s[:, 3] - ends_s[:, 2] + 1) - ends_s[:, 3]
        known_s = np.concatenate([t.time_s for t in tracks])
        known_s = known_s + np.repeat(shift_s, [len(t.time_s) for t in tracks])
        wanted_s = np.clip((frame + 0.5) * frame_s, *ends_s[track, 2:].T) + shift_s[track]
        known = np.concatenate([t.vectors for t in tracks])
        vectors = np.column_stack([np.interp(wanted_s, known_s, column) for column in known.T])

        order = np.argsort(frame, kind="stable")
        return cls(frame[order], owners[track[order]], normalised(vectors[order]))
