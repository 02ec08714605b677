"""The order of a progressive analysis, with no widget, no thread and no real clock."""

from concurrent.futures import Future
from dataclasses import replace
from itertools import count, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seldcore import Recording, locate
from seldcore.errors import Cancelled
from seldcore.interactive.event_counts import EventCounter, counted_span
from seldcore.interactive.identities import Identities
from seldcore.interactive.live import LiveUpdates
from seldcore.interactive.progressive import (
    Request,
    analyse_progressively,
    clusters_in_view,
    growing_spans,
)
from seldcore.localisation.pipeline import Pipeline
from seldcore.localisation.settings import PRESETS, SLIDERS, LocateSettings
from seldcore.projects.edits import Edits

RATE, LENGTH_S = 16_000, 70.0
ONSETS_S = (1, 3, 32, 66)
REQUEST = Request(LocateSettings(), (0.0, LENGTH_S), view=(30, 40))
some_span = st.lists(st.floats(0, 4000), min_size=2, max_size=2).map(lambda ends: (*sorted(ends),))


@pytest.fixture(scope="module")
def recording():
    """Half a second of noise from the left at each onset."""
    omni = np.zeros(round(LENGTH_S * RATE), np.float32)
    for onset_s in ONSETS_S:
        omni[onset_s * RATE :][: RATE // 2] = np.random.default_rng(0).normal(0, 0.1, RATE // 2)
    return Recording(np.outer(omni, [1, 1, 0, 0]), RATE)


@pytest.fixture(scope="module")
def mapped(recording):
    pipeline = Pipeline(recording)
    pipeline.run(REQUEST.settings)
    return pipeline


def updates(pipeline, request, tick_s=0.0, shown=None, identities=None, **options):
    """The clock moves on by `tick_s` each time that it is read."""
    shown = [] if shown is None else shown
    clock = count(0.0, tick_s).__next__
    analyse_progressively(
        pipeline, request, identities or Identities(), shown.append, clock=clock, **options
    )
    return shown


def cancel(_):
    raise Cancelled


@given(some_span, some_span, some_span)
def test_spans_grow_to_the_whole_in_a_few_steps(whole, view, done):
    steps = list(growing_spans(whole, view, lambda span: done[0] <= span[0] <= span[1] <= done[1]))
    assert steps[-1] == whole
    assert len(steps) < 16
    assert all(b[0] <= a[0] <= a[1] <= b[1] for a, b in pairwise(steps))


def test_the_view_comes_first_and_the_end_is_what_one_pass_finds(recording, mapped):
    expected = mapped.run(REQUEST.settings)
    waits = []
    request = replace(REQUEST, reference=expected.tracks)
    *early, last = updates(Pipeline(recording), request, wait=waits.append)
    assert early[0].clusters.span == (29, 37)
    assert early[1].sources.onset_s == pytest.approx([32], abs=0.05)
    assert not any(update.final or update.scores for update in early)
    assert not waits
    assert np.array_equal(last.final.labels, expected.labels)
    assert last.sources.event_spans_s[:, 0] == pytest.approx(ONSETS_S, abs=0.05)
    assert last.sources.colours.tolist() == early[1].sources.colours.tolist()
    assert last.scores.f20 == 1


def test_a_dragged_slider_redraws_the_view_and_leaves_the_rest(mapped):
    shown = []
    request = replace(REQUEST, settings=LocateSettings(eps=14))
    with pytest.raises(Cancelled):
        updates(mapped, request, shown=shown, progress=cancel, wait=cancel)
    assert [update.clusters.span for update in shown] == [(29, 41)] * 2
    assert len(shown[-1].sources) == 1


def test_slow_sources_follow_their_clusters_and_can_be_cancelled(mapped):
    request = Request(LocateSettings(eps=15), (0, 5), (0, 5))
    shown = []
    with pytest.raises(Cancelled):
        updates(mapped, request, tick_s=1, shown=shown, progress=cancel)
    assert [update.sources for update in shown] == [None]
    alone, both = updates(mapped, request, tick_s=1)
    assert (alone.sources, alone.final) == (None, None)
    assert alone.clusters.numbers.any() and not alone.clusters.identities.any()
    assert (len(both.sources), len(both.sources.events)) == (1, 2)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_sliders_clusters_come_in_their_last_colours_with_no_sources_found(
    mapped, preset, monkeypatch
):
    identities, request = Identities(), Request(PRESETS[preset], (0, 5), (0, 5))
    before = updates(mapped, request, identities=identities)[-1].clusters
    monkeypatch.setattr("seldcore.localisation.pipeline.Result.find_sources", None)
    moved = replace(request, settings=request.settings.changed({"min_pts": 6}))
    after = clusters_in_view(mapped, moved, identities)
    clustered = after.numbers > 0
    assert (after.colours[clustered] >= 0).sum() > 50
    assert np.array_equal(after.colours[clustered], before.colours[clustered])
    assert clusters_in_view(Pipeline(mapped.recording), moved, identities) is None


@pytest.mark.parametrize("settings", [LocateSettings(gather=False), PRESETS["paper"]])
def test_merged_clusters_never_show_apart(recording, mapped, settings):
    tracks, identities = locate(recording, settings, end=5).tracks, Identities()
    assert len(tracks) == 2
    request = Request(settings, (0, 5), (0, 5), (), Edits().merged(tracks))
    (merged,) = updates(mapped, request, identities=identities)[-1].sources.identities
    moved = replace(request, settings=settings.changed({"min_pts": 4}))
    for update in updates(mapped, moved, identities=identities):
        assert set(update.clusters.identities) - {0} == {merged}


def test_a_live_look_never_waits_for_sources(mapped):
    class Later:
        def submit(self, *work):
            jobs.append((Future(), work))
            return jobs[-1][0]

    jobs, now_s = [], 0.0
    live = LiveUpdates(Identities(), Later(), lambda: now_s)
    first, second = (mapped.run(REQUEST.settings, (0, end_s)) for end_s in (1.3, 1.4))
    assert [live.update(each).sources for each in (first, second)] == [None, None]
    ((future, (find, *arguments)),) = jobs
    future.set_result(find(*arguments))
    update = live.update(second)
    assert (update.sources.span, update.clusters.span, len(jobs)) == ((0, 1.3), (0, 1.4), 1)
    assert update.sources.colours[0] in update.clusters.colours[update.clusters.time_s > 1.35]
    now_s = 0.3
    live.update(second)
    assert len(jobs) == 2


@pytest.mark.parametrize("preset", PRESETS)
def test_the_counts_under_the_sliders_are_what_locating_gives(preset):
    noise = np.random.default_rng(0).normal(0, 0.1, 3 * RATE)
    noise[RATE // 2 : RATE + RATE // 2] = noise[7 * RATE // 4 :] = 0  # 0.5 s, and then 0.25 s
    recording, settings = Recording(np.outer(noise, [1, 1, 0, 0]), RATE), PRESETS[preset]
    counter = EventCounter(recording, (0, 3))
    curves = {curve.slider: curve for curve in counter.curves(settings)}
    assert tuple(curves) == SLIDERS
    _, values, events = curves["min_pts"]
    assert (values[0], values[-1], events[0]) == (1, 30, 2) and events[-1] < 2
    for value, count_ in zip(values, events, strict=True):
        tracks = locate(recording, settings.changed({"min_pts": int(value)})).tracks
        assert count_ == sum(len(track.events()) for track in tracks)
    assert list(counter.curves(settings, cancel)) == list(curves.values())
    with pytest.raises(Cancelled):
        list(counter.curves(settings.changed({"min_sep": 33}), cancel))


def test_only_a_bounded_stretch_is_counted():
    assert counted_span((0, 60), (10, 12)) == (0, 60)
    assert counted_span((0, 3600), (0, 3600)) == (1785, 1815)
    assert counted_span((100, 200), (0, 60)) == (100, 130)
