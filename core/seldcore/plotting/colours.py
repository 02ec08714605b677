"""The sources' colours, which are the same in both themes, in figures and in video."""

from collections import deque
from collections.abc import Sequence
from math import inf

import numpy as np

from seldcore.spatial.tracks import Track

SOURCE_COLOURS = ("#e69f00", "#3aa5e4", "#00ad7f", "#e0551a", "#d67fb4", "#8a72f5", "#b0bb14")
"""After Okabe and Ito's set for colour-blind viewers, adjusted to show on white and on black."""
NO_COLOUR = -1
"""Stands in place of an index into `SOURCE_COLOURS`, as for a peak that is in no cluster."""
_OUTLIER_GREY = "#9aa0a8"


def colour_code(index: int) -> str:
    """The colour at that index of `SOURCE_COLOURS` as "#rrggbb", or grey for `NO_COLOUR`."""
    return _OUTLIER_GREY if index == NO_COLOUR else SOURCE_COLOURS[index]


def track_colours(tracks: Sequence[Track]) -> np.ndarray:
    """What `assign_colours` gives for tracks that have had no colours before."""
    time_s = np.concatenate([np.empty(0), *(track.time_s for track in tracks)])
    numbers = np.array([track.source for track in tracks], int)
    return assign_colours(time_s, numbers.repeat([len(track.time_s) for track in tracks]))


def assign_colours(
    time_s: np.ndarray, labels: np.ndarray, earlier: np.ndarray | None = None
) -> np.ndarray:
    """Give each source a colour, so that they can be told apart.

    The seven sources with the most peaks never share a colour. Each of the others takes the
    colour whose nearest use is furthest from it in time.

    Parameters
    ----------
    time_s : (peaks,) array
        Each peak's time in seconds.
    labels : (peaks,) int array
        Each peak's source, numbered from 1. 0 marks an outlier.
    earlier : (numbers,) int array, optional
        The colour that each source number had before, or `NO_COLOUR`. A source keeps it unless
        it could then be confused with another.

    Returns
    -------
    (numbers,) int array
        For each source number an index into `SOURCE_COLOURS`, or `NO_COLOUR` for 0 and for a
        number that no peak has.
    """
    before = np.full(labels.max(initial=0) + 1, NO_COLOUR) if earlier is None else earlier
    onset_s, offset_s = np.full((2, len(before)), [[inf], [-inf]])
    np.minimum.at(onset_s, labels, time_s)
    np.maximum.at(offset_s, labels, time_s)
    sources = np.flatnonzero(onset_s[1:] < inf) + 1
    sources = sources[np.argsort(onset_s[sources], kind="stable")]
    by_size = sources[np.argsort(-np.bincount(labels, minlength=1)[sources], kind="stable")]
    palette, colours = range(len(SOURCE_COLOURS)), np.full(len(before), NO_COLOUR)
    is_main = np.isin(sources, by_size[: len(palette)])
    main, others = sources[is_main], sources[~is_main]

    free = list(palette)
    for source in by_size[: len(palette)]:
        if before[source] in free:
            colours[source] = free.pop(free.index(before[source]))
    new = main[colours[main] == NO_COLOUR]
    colours[new] = free[: len(new)]

    # Going through the others in order of onset: when each colour was last used, and is next.
    main_s = [(float(onset_s[at]), float(offset_s[at])) for at in main[np.argsort(colours[main])]]
    last_s = [-inf for _ in palette]
    next_s = [deque([*onset_s[others[before[others] == each]], inf]) for each in palette]

    def gap_s(colour: int, start_s: float, end_s: float) -> float:
        from_main_s = max(main_s[colour][0] - end_s, start_s - main_s[colour][1])
        return min(from_main_s, start_s - last_s[colour], next_s[colour][0] - end_s)

    for source in others.tolist():
        colour, start_s, end_s = before[source], float(onset_s[source]), float(offset_s[source])
        if colour != NO_COLOUR:
            next_s[colour].popleft()
        if colour == NO_COLOUR or gap_s(colour, start_s, end_s) < 0:
            gaps_s = [gap_s(each, start_s, end_s) for each in palette]
            # Where every colour is in use, a change would only be a flash.
            if colour == NO_COLOUR or max(gaps_s) >= 0:
                colour = gaps_s.index(max(gaps_s))
        colours[source], last_s[colour] = colour, max(last_s[colour], end_s)
    return colours
