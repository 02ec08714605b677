"""The order of a progressive analysis, with no widget, no thread and no real clock."""

from dataclasses import replace
from itertools import count, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seldcore import Recording, locate
from seldcore.errors import Cancelled
from seldcore.interactive.identities import Identities
from seldcore.interactive.progressive import Request, analyse_progressively, growing_spans
from seldcore.localisation.pipeline import Pipeline
from seldcore.localisation.settings import LocateSettings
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


def updates(pipeline, request, tick_s=0.0, shown=None, **options):
    """The clock moves on by `tick_s` each time that it is read."""
    shown = [] if shown is None else shown
    clock = count(0.0, tick_s).__next__
    analyse_progressively(pipeline, request, Identities(), shown.append, clock=clock, **options)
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
    assert early[0].sources.onset_s == pytest.approx([32], abs=0.05)
    assert not any(update.final or update.scores for update in early)
    assert not waits
    assert np.array_equal(last.final.labels, expected.labels)
    assert last.sources.onset_s == pytest.approx(ONSETS_S, abs=0.05)
    assert last.sources.colours[2] == early[0].sources.colours[0]
    assert last.scores.f20 == 1


def test_a_dragged_slider_redraws_the_view_and_leaves_the_rest(mapped):
    shown = []
    request = replace(REQUEST, settings=LocateSettings(eps=14))
    with pytest.raises(Cancelled):
        updates(mapped, request, shown=shown, progress=cancel, wait=cancel)
    assert [(update.clusters.span, len(update.sources)) for update in shown] == [((29, 41), 1)]


def test_slow_tracks_follow_their_clusters_and_can_be_cancelled(mapped):
    request = Request(LocateSettings(eps=15), (0, 5), (0, 5))
    shown = []
    with pytest.raises(Cancelled):
        updates(mapped, request, tick_s=1, shown=shown, progress=cancel)
    assert [update.sources for update in shown] == [None]
    alone, both = updates(mapped, request, tick_s=1)
    assert (alone.sources, alone.final) == (None, None)
    assert both.clusters is alone.clusters
    assert len(both.sources) == 2


def test_merged_clusters_never_show_apart(recording, mapped):
    edits = Edits().merged(locate(recording, end=5).tracks)
    (update,) = updates(mapped, Request(LocateSettings(eps=16), (0, 5), (0, 5), (), edits), 1)
    assert len(update.sources) == 1
    assert set(update.clusters.identities) - {0} == set(update.sources.identities)
