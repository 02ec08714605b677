"""The order in which a recording is analysed for a display: what is in view first, then the rest.

Each stretch is delivered in up to two steps: its clusters, and then its sources when those are
ready. Nothing here sleeps or starts a thread. The caller runs it on a worker, and stops it by
raising `Cancelled` from `progress` or `wait`.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from seldcore.evaluation.metrics import Scorer, Scores
from seldcore.interactive.identities import Identities
from seldcore.interactive.results import Clusters, SourceTracks
from seldcore.localisation.settings import LocateSettings
from seldcore.progress import Progress, unreported
from seldcore.projects.edits import Edits
from seldcore.spatial.tracks import Span, Track

if TYPE_CHECKING:  # This loads numba, which can wait until a window is up.
    from seldcore.localisation.pipeline import Pipeline, Result

SHORT_S = 64.0
"""A recording of up to this length is analysed whole, wherever the view is."""
_FIRST_S = 8.0
"""The length of the first stretch when its maps have still to be computed."""
_SETTLE_S = 0.25
"""How long a slider must rest before the part that is out of view is redone."""
_LONGEST_QUICK_S = 600.0
"""A view of up to this length is clustered about as fast as a slider moves."""
_UNINTERRUPTED_S = 0.4
"""Sources that are ready this soon are not cancelled, so that they follow a dragged slider."""


@dataclass(frozen=True)
class Request:
    """What to analyse, and which part of it the user is looking at."""

    settings: LocateSettings
    whole: Span
    view: Span
    reference: Sequence[Track] = ()
    edits: Edits = field(default_factory=Edits)

    @property
    def regrouped(self) -> bool:
        """Whether the edits merge or delete sources."""
        return any(edit.action != "name" for edit in self.edits.steps)


@dataclass(frozen=True)
class Update:
    """What is known so far of the stretch `clusters.span`."""

    clusters: Clusters
    sources: SourceTracks | None = None
    """None while they are still being worked out."""
    scores: Scores | None = None
    final: "Result | None" = None
    """The result for the whole of the request. Only the last update has it."""


def analyse_progressively(
    pipeline: "Pipeline",
    request: Request,
    identities: Identities,
    show: Callable[[Update], None],
    progress: Progress = unreported,
    wait: Callable[[float], None] = lambda seconds: None,
    clock: Callable[[], float] = time.monotonic,
) -> None:
    """Analyse ever longer stretches round the view, and deliver each as it is ready.

    Parameters
    ----------
    pipeline
        The recording's pipeline. What it has cached decides how large the steps are.
    request
        The settings and edits to apply, and the spans in seconds.
    identities
        Kept by the caller from one request to the next, so that sources keep their colours.
    show
        Is called with each `Update`, in order.
    progress
        Is called with the share of the whole that is done.
    wait
        Is called with a time in seconds to wait for a newer request, before work that a dragged
        slider would only throw away.
    clock
        Gives the time in seconds.
    """
    settings, whole = request.settings, request.whole
    is_mapped = partial(pipeline.is_mapped, settings)
    for step, span in enumerate(growing_spans(whole, request.view, is_mapped)):
        mapped, length_s = is_mapped(span), span[1] - span[0]
        if step == 1 and mapped:
            wait(_SETTLE_S)
        report = partial(_report_share, progress, length_s / max(whole[1] - whole[0], 1e-9))
        # A quick first step is not cancelled, so that a steady drag shows every step it can.
        quick = step == 0 and mapped and length_s <= 2 * SHORT_S
        result = pipeline.run(settings, span, unreported if quick else report)
        _deliver(result, request, identities, show, report, clock)


def clusters_in_view(
    pipeline: "Pipeline", request: Request, identities: Identities
) -> Clusters | None:
    """The clusters that `analyse_progressively` would show first, or None if they would be slow.

    A second thread can so answer a slider while the first still finds an older request's sources.
    """
    is_mapped = partial(pipeline.is_mapped, request.settings)
    span = next(growing_spans(request.whole, request.view, is_mapped))
    if not is_mapped(span) or span[1] - span[0] > _LONGEST_QUICK_S:
        return None
    result = pipeline.run(request.settings, span)
    return Clusters.before_sources(result, identities, request.regrouped)


def growing_spans(whole: Span, view: Span, is_mapped: Callable[[Span], bool]) -> Iterator[Span]:
    """Stretches that grow outwards from the view. Each holds the last, and the last is `whole`."""

    def within_whole(start_s: float, end_s: float) -> Span:
        return max(start_s, whole[0]), min(end_s, whole[1])

    short = whole[1] - whole[0] <= SHORT_S
    span = within_whole(view[0] - 1, view[1] + 1)
    if short or span[0] >= span[1]:
        span = within_whole(whole[0], whole[0] + SHORT_S)
    if not is_mapped(span):
        span = within_whole(span[0], span[0] + _FIRST_S)
    while span != whole:
        yield span
        length_s = span[1] - span[0]
        wider = within_whole(span[0] - length_s, span[1] + length_s)
        span = whole if short or is_mapped(whole) else wider
    yield whole


def _report_share(progress: Progress, share: float, done: float) -> None:
    progress(share * done)


def _deliver(
    result: "Result",
    request: Request,
    identities: Identities,
    show: Callable[[Update], None],
    progress: Progress,
    clock: Callable[[], float],
) -> None:
    """Show the clusters with their sources, and by themselves first if those are still to find."""
    clusters = Clusters.before_sources(result, identities, request.regrouped)
    began_s: float | None = None

    def while_finding(_done: float) -> None:
        nonlocal began_s
        if began_s is None:
            show(Update(clusters))
            began_s = clock()
        if clock() > began_s + _UNINTERRUPTED_S:
            progress(1.0)

    edited = request.edits.apply(result.find_sources(while_finding)[0])
    clusters = clusters.with_sources(result, identities, edited.sources)
    final, scores = result if result.span == request.whole else None, None
    if final and request.reference:
        scores = Scorer(request.reference, result.span[1], result.span[0]).score(edited.tracks)
    show(Update(clusters, SourceTracks(edited.tracks, clusters, edited), scores, final))
