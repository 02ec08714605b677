"""How the number of events would change over each slider's range."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from seldcore.audio.recording import Recording
from seldcore.interactive.progressive import SHORT_S
from seldcore.interactive.results import clusters_are_sources
from seldcore.localisation.settings import SLIDERS, LocateSettings
from seldcore.progress import Progress, unreported
from seldcore.spatial.tracks import Span

if TYPE_CHECKING:
    from seldcore.localisation.pipeline import Pipeline

COUNTED_S = 30.0
"""Of a long recording, this much is counted."""
_PLACES = (0, 0.05, 0.15, 0.3, 0.5, 0.75, 1)
"""The shares of a slider's range that are tried. Most happens near the low end."""


class Curve(NamedTuple):
    slider: str
    values: tuple[float, ...]
    """Rising from the slider's lowest to its highest. Its present value is among them."""
    events: tuple[int, ...]


def counted_span(whole: Span, view: Span) -> Span:
    """All of a short recording, and of a long one `COUNTED_S` round the middle of the view."""
    if whole[1] - whole[0] <= SHORT_S:
        return whole
    start_s = min(max((view[0] + view[1] - COUNTED_S) / 2, whole[0]), whole[1] - COUNTED_S)
    return start_s, start_s + COUNTED_S


class EventCounter:
    """Counts the events in a stretch, before any edits, and remembers every count.

    It has a pipeline of its own, so it displaces nothing that a slider's next move needs.

    Parameters
    ----------
    recording : Recording
    span : (float, float)
        The stretch's start and end in seconds.
    """

    def __init__(self, recording: Recording, span: Span) -> None:
        self.recording, self.span = recording, span
        self._counts: dict[LocateSettings, int] = {}

    def curves(self, settings: LocateSettings, progress: Progress = unreported) -> Iterator[Curve]:
        """A curve for each slider, with the other three as `settings` has them.

        `progress` is called often, only as a chance to cancel. What was counted by then is kept.
        """
        for name in SLIDERS:
            setting = settings.declared()[name]
            steps = np.round(np.multiply(_PLACES, setting.high - setting.low) / setting.step)
            tried = np.round(setting.low + steps * setting.step, 6).tolist()
            values = tuple(sorted({*tried, getattr(settings, name)}))
            counts = (self._count(settings.changed({name: value}), progress) for value in values)
            yield Curve(name, values, tuple(counts))

    @cached_property
    def _pipeline(self) -> "Pipeline":
        from seldcore.localisation.pipeline import Pipeline

        return Pipeline(self.recording)

    def _count(self, settings: LocateSettings, progress: Progress) -> int:
        if settings not in self._counts:
            progress(0.0)
            result = self._pipeline.run(settings, self.span, progress)
            if clusters_are_sources(settings):
                self._counts[settings] = int(result.clusters.max(initial=0))
            else:
                tracks = result.find_sources(progress)[0]
                self._counts[settings] = sum(len(track.pauses_s) + 1 for track in tracks)
        return self._counts[settings]
