"""How well estimated tracks follow a reference, frame by frame and blind to class."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from math import nan

import numpy as np

from seldcore.evaluation.frames import SCORED_FRAME_S, Frames, frame_count
from seldcore.spatial.directions import angle_between_deg
from seldcore.spatial.tracks import Track

HIT_DEG = 20.0
_ROUNDED_HIT_DEG = HIT_DEG + 1e-6
_PAIRS_AT_ONCE = 2**20


@dataclass(frozen=True)
class Metric:
    label: str
    help: str
    is_angle: bool = False
    """An angle is better when it is lower. The others are shares, and better when higher."""

    def text(self, value: float) -> str:
        if np.isnan(value):
            return "n/a"
        return f"{value:.1f}°" if self.is_angle else f"{value:.3f}"

    def loss(self, value: float) -> float:
        """From 0 when perfect to 1 when at its worst or undefined."""
        return 1.0 if np.isnan(value) else value / 180 if self.is_angle else 1 - value


METRICS = {
    "doa_error_deg": Metric(
        "DOA error",
        "The matched angles, summed and divided by the number of estimates. False alarms lower it.",
        is_angle=True,
    ),
    "frame_recall": Metric(
        "Frame recall", "The share of frames in which the number of sources is right."
    ),
    "f20": Metric("F-score at 20°", "The F-score of estimates within 20° of their match."),
    "idf1": Metric(
        "IDF1",
        "The F-score at 20° when each source may stand for only one of the reference, throughout.",
    ),
    "localisation_error_deg": Metric(
        "Localisation error", "The mean angle of matched pairs.", is_angle=True
    ),
    "localisation_recall": Metric(
        "Localisation recall", "The share of the reference that is matched with an estimate."
    ),
}
"""Each key is a property of `Scores`."""


@dataclass(frozen=True)
class Scores:
    """The counts behind the metrics, which are its properties. An undefined metric is NaN.

    Attributes
    ----------
    frames, frames_right : int
        The 20 ms frames that were scored, and those with the right number of sources.
    references, estimates : int
        The directions on each side, summed over the frames.
    matches, hits : int
        The pairs that the Hungarian algorithm made, and those that lie within 20°.
    angle_sum_deg : float
        The great-circle angles of the matches, summed.
    identity_hits : int
        The estimates within 20° of the reference source that their own source is paired with.

    Examples
    --------
    >>> Scores(references=10, estimates=6, matches=6, hits=4).f20
    0.5
    """

    frames: int = 0
    frames_right: int = 0
    references: int = 0
    estimates: int = 0
    matches: int = 0
    hits: int = 0
    angle_sum_deg: float = 0.0
    identity_hits: int = 0

    @property
    def doa_error_deg(self) -> float:
        """Equation 3 of Green and Murphy (2019)."""
        return _ratio(self.angle_sum_deg, self.estimates)

    @property
    def frame_recall(self) -> float:
        """Their equation 4."""
        return _ratio(self.frames_right, self.frames)

    @property
    def f20(self) -> float:
        return _ratio(2 * self.hits, self.references + self.estimates)

    @property
    def idf1(self) -> float:
        """From Ristani and others (2016). It falls when a source is split or two are joined."""
        return _ratio(2 * self.identity_hits, self.references + self.estimates)

    @property
    def localisation_error_deg(self) -> float:
        """As in the DCASE challenges, it is 180° if none of the reference is matched."""
        if self.references and not self.matches:
            return 180.0
        return _ratio(self.angle_sum_deg, self.matches)

    @property
    def localisation_recall(self) -> float:
        return _ratio(self.matches, self.references)

    def metrics(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in METRICS}


def _ratio(part: float, whole: int) -> float:
    return part / whole if whole else nan


def pooled(scores: Iterable[Scores]) -> Scores:
    """The scores of several files, as if they were one.

    Parameters
    ----------
    scores : iterable of Scores

    Returns
    -------
    Scores
        The sums of their counts, so a longer file weighs more.

    Examples
    --------
    >>> pooled([Scores(frames=30, frames_right=30), Scores(frames=10)]).frame_recall
    0.75
    """
    return Scores(*map(sum, zip(*map(astuple, scores), strict=True)))


class Scorer:
    """A reference that is prepared once, to score many sets of estimates.

    Parameters
    ----------
    reference : sequence of Track
    end_s, start_s : float
        The stretch to score, in seconds.

    Examples
    --------
    >>> ahead = Track(1, 0.0, 1.0, np.array([0.5]), np.array([[1.0, 0, 0]]))
    >>> scorer = Scorer([ahead], end_s=4)
    >>> scorer.score([ahead]).frame_recall, scorer.score([]).frame_recall
    (1.0, 0.75)
    """

    def __init__(self, reference: Sequence[Track], end_s: float, start_s: float = 0.0) -> None:
        self._span = range(frame_count(start_s), frame_count(end_s))
        self._vectors, self._sources, self._counts, self._firsts = self._by_frame(reference)

    def score(self, estimates: Sequence[Track]) -> Scores:
        vectors, sources, counts, firsts = self._by_frame(estimates)
        shared = np.flatnonzero((counts > 0) & (self._counts > 0))
        # Frames with the same numbers of references and of estimates are matched together.
        base = int(counts.max(initial=0)) + 1
        shapes = self._counts[shared] * base + counts[shared]
        matched, near = [np.zeros(0)], [np.zeros((3, 0), int)]
        for shape in np.unique(shapes):
            rows, columns = divmod(int(shape), base)
            alike = shared[shapes == shape]
            for frames in np.array_split(alike, 1 + len(alike) * rows * columns // _PAIRS_AT_ONCE):
                true = self._firsts[frames, None] + np.arange(rows)
                found = firsts[frames, None] + np.arange(columns)
                apart_deg = angle_between_deg(
                    self._vectors[true][:, :, None], vectors[found][:, None]
                )
                matched.append(_matched(apart_deg))
                near.append(_near_pairs(apart_deg, self._sources[true], sources[found]))
        angles_deg = np.concatenate(matched)
        return Scores(
            frames=len(self._span),
            frames_right=int((counts == self._counts).sum()),
            references=len(self._vectors),
            estimates=len(vectors),
            matches=len(angles_deg),
            hits=int((angles_deg <= _ROUNDED_HIT_DEG).sum()),
            angle_sum_deg=float(angles_deg.sum()),
            identity_hits=_identity_hits(*np.hstack(near)),
        )

    def _by_frame(self, tracks: Sequence[Track]) -> tuple[np.ndarray, ...]:
        """The directions and their sources in order of frame, and each frame's count and first."""
        rows = Frames.of(tracks, self._span, SCORED_FRAME_S)
        counts = np.bincount(rows.frame - self._span.start, minlength=len(self._span))
        sources = np.unique([track.source for track in tracks], return_inverse=True)[1]
        return rows.vectors, sources[rows.track], counts, np.cumsum(counts) - counts


def _matched(angles_deg: np.ndarray) -> np.ndarray:
    """The angles that the Hungarian algorithm picks from each of a stack of matrices."""
    if angles_deg.shape[1] > angles_deg.shape[2]:
        angles_deg = angles_deg.transpose(0, 2, 1)
    # Where no two rows are nearest to the same column, nothing can be cheaper than the nearest.
    choices = angles_deg.argmin(axis=2)
    contested = np.flatnonzero((np.diff(np.sort(choices, axis=1), axis=1) == 0).any(axis=1))
    if len(contested):
        from scipy.optimize import linear_sum_assignment

        choices[contested] = [linear_sum_assignment(angles_deg[frame])[1] for frame in contested]
    return np.take_along_axis(angles_deg, choices[..., None], axis=2).ravel()


def _near_pairs(apart_deg: np.ndarray, true: np.ndarray, found: np.ndarray) -> np.ndarray:
    """(3, pairs): a reference source, an estimated one, and in how many frames they are near.

    `apart_deg` is (frames, references, estimates). `true` and `found` are each frame's sources.
    """
    frame, row, column = np.nonzero(apart_deg <= _ROUNDED_HIT_DEG)
    shape = (true.max(initial=0) + 1, found.max(initial=0) + 1)
    pairs = np.ravel_multi_index((true[frame, row], found[frame, column]), shape)
    # Tracks that share a number and a frame are one source, which cannot be right twice.
    once = np.unique(pairs * len(apart_deg) + frame) // max(len(apart_deg), 1)
    pairs, frames = np.unique(once, return_counts=True)
    return np.stack([*np.unravel_index(pairs, shape), frames])


def _identity_hits(true: np.ndarray, found: np.ndarray, frames: np.ndarray) -> int:
    """The most of those frames that a one-to-one pairing of the sources can keep."""
    if not len(frames):
        return 0
    from scipy.sparse import csr_array, eye_array, hstack
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    shared = csr_array((frames.astype(float), (true.astype(np.int32), found.astype(np.int32))))
    # The solver pairs every row, so each gets a column of its own that stands for no partner. It
    # takes a weight of 0 for no edge, so all weights are raised by 1.
    shared.data += 1
    weights = hstack([shared, eye_array(shared.shape[0])], format="csr")
    rows, columns = min_weight_full_bipartite_matching(weights, maximize=True)
    return int(weights[rows, columns].sum()) - len(rows)


def last_offset_s(*track_lists: Sequence[Track]) -> float:
    return max((track.offset_s for tracks in track_lists for track in tracks), default=0.0)


def score(
    estimates: Sequence[Track], reference: Sequence[Track], duration_s: float | None = None
) -> Scores:
    """Compare estimated tracks with a reference, on 20 ms frames and blind to class.

    Parameters
    ----------
    estimates, reference : sequence of Track
        For IDF1, tracks on one side that have the same `source` number are one source.
    duration_s : float, optional
        The seconds to score, from 0. Left out, it is up to the last offset in either list.

    Returns
    -------
    Scores
        Its `metrics()` gives angles in degrees, and shares from 0 to 1.

    Examples
    --------
    >>> ahead = Track(1, 0.0, 1.0, np.array([0.5]), np.array([[1.0, 0, 0]]))
    >>> left = Track(1, 0.0, 1.0, np.array([0.5]), np.array([[0, 1.0, 0]]))
    >>> round(score([left], [ahead]).doa_error_deg)
    90
    """
    if duration_s is None:
        duration_s = last_offset_s(estimates, reference)
    return Scorer(reference, duration_s).score(estimates)
