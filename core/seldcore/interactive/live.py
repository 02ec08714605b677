"""A live input on a display: its clusters at every look, and its sources a few times a second."""

import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from math import inf
from typing import TYPE_CHECKING

from seldcore.interactive.identities import Identities
from seldcore.interactive.progressive import Update
from seldcore.interactive.results import Clusters, SourceTracks

if TYPE_CHECKING:  # This loads numba, which can wait until a window is up.
    from seldcore.localisation.pipeline import Result

SOURCES_EVERY_S = 0.25


class LiveUpdates:
    """Turns each look at a live input into an `Update`, without waiting for its sources.

    Parameters
    ----------
    identities
        Keeps the sources' colours from one look to the next.
    executor
        Finds the sources, of one look at a time.
    clock
        Gives the time in seconds.
    """

    def __init__(
        self,
        identities: Identities,
        executor: Executor,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._identities, self._executor, self._clock = identities, executor, clock
        self._coming: Future[SourceTracks] | None = None
        self._due_s = -inf

    def update(self, result: "Result") -> Update:
        """The result's clusters, with the sources of an earlier one if they have just come."""
        self._identities.forget_before(result.span[0])
        sources = None
        if self._coming and self._coming.done():
            sources, self._coming = self._coming.result(), None
        clusters = Clusters.before_sources(result, self._identities)
        if self._coming is None and self._clock() >= self._due_s:
            self._due_s = self._clock() + SOURCES_EVERY_S
            self._coming = self._executor.submit(self._sources, result, clusters)
        return Update(clusters, sources)

    def _sources(self, result: "Result", early: Clusters) -> SourceTracks:
        return SourceTracks(result.tracks, early.with_sources(result, self._identities))
