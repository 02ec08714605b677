"""The directions that are new in each look at a live input, with source numbers that last."""

import numpy as np

from seldcore.localisation.pipeline import Result


class Readout:
    """Turns the results of a `Monitor` into rows, each of which is given once.

    A result numbers its sources afresh, so each takes the number under which most of its peaks
    were given before. Numbers count from 1 and are never used for another source.
    """

    def __init__(self) -> None:
        self._keys = np.zeros(0, np.int64)
        self._numbers = np.zeros(0, np.int64)
        """What each peak of the last half-minute, known by its key, was last part of."""
        self._count, self._given_s = 0, 0.0

    def new_rows(self, result: Result) -> list[tuple[float, float, float, int]]:
        """Time in seconds, azimuth and elevation in degrees, and source: one a source a frame."""
        peaks = result.peaks
        # A frame's peaks are the same in every look, so a peak is known by its place in its frame.
        keys = peaks.frame.astype(np.int64) * 2**16 + np.arange(len(peaks))
        keys -= np.searchsorted(peaks.frame, peaks.frame)
        labels = result.labels
        numbers = self._inherited(keys, labels)
        new = np.flatnonzero((labels > 0) & (peaks.time_s > self._given_s))
        pairs = np.column_stack([peaks.frame[new], labels[new]])
        new = new[np.sort(np.unique(pairs, return_index=True, axis=0)[1])]
        for label in labels[new]:
            if not numbers[label]:
                self._count = numbers[label] = self._count + 1
        self._remember(keys, numbers[labels])
        rows = peaks[new]
        self._given_s = rows.time_s.max(initial=self._given_s)
        columns = (rows.time_s, rows.azimuth_deg, rows.elevation_deg, numbers[labels[new]])
        return list(zip(*(column.tolist() for column in columns), strict=True))

    def _earlier(self, keys: np.ndarray) -> np.ndarray:
        """The number that each peak last had, or 0."""
        earlier = np.zeros(len(keys), np.int64)
        _, now, before = np.intersect1d(keys, self._keys, assume_unique=True, return_indices=True)
        earlier[now] = self._numbers[before]
        return earlier

    def _inherited(self, keys: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Each label's number, or 0 if it has none yet. The most shared peaks decide first."""
        pairs = np.column_stack([labels, self._earlier(keys)])
        pairs, shared = np.unique(pairs[pairs.all(axis=1)], return_counts=True, axis=0)
        numbers = np.zeros(labels.max(initial=0) + 1, np.int64)
        for label, number in pairs[np.argsort(-shared, kind="stable")]:
            if not numbers[label] and number not in numbers:
                numbers[label] = number
        return numbers

    def _remember(self, keys: np.ndarray, numbers: np.ndarray) -> None:
        # A source that one look misses keeps its number for the next.
        self._keys, self._numbers = keys, np.where(numbers > 0, numbers, self._earlier(keys))
