"""Every step of the Locate tab's lessons, and whether what it says is true."""

import numpy as np
import pytest

from seldcore.localisation.frames import FRAME_S
from seldcore.spatial.directions import angle_between_deg, to_vectors


def score(analysis, name):
    return analysis.scores.metrics()[name]


def peaks_at(analysis, time_s):
    clusters = analysis.clusters
    return clusters.vectors[clusters.between(time_s - FRAME_S / 2, time_s + FRAME_S / 2)]


def peaks_a_frame(analysis, start_s, end_s):
    time_s = analysis.clusters.time_s[analysis.clusters.between(start_s, end_s)]
    return np.unique(time_s, return_counts=True)[1]


def off_deg(analysis, azimuth_deg, elevation_deg):
    """How far each peak is from that direction."""
    return angle_between_deg(analysis.clusters.vectors, to_vectors(azimuth_deg, elevation_deg))


def heard_from(analysis, *direction_deg):
    there = to_vectors(*direction_deg)
    return [t for t in analysis.sources.tracks if angle_between_deg(t.mean_vector, there) < 10]


def outliers(analysis):
    return analysis.clusters.identities == 0


def test_from_sound_to_sources(pupil):
    model, found = pupil.model, pupil.right
    pupil.begin(1, "The sound")
    assert (model.recording.channels, model.layers) == (16, set())
    assert not pupil.page.table.isVisible()  # the step says that the directions are hidden

    pupil.next("The map")
    assert model.layers == {"map"}
    assert len(found.maps.at(model.player.time_s)) == 600
    (peak,) = peaks_at(found, model.player.time_s)
    assert angle_between_deg(peak, to_vectors(70, 10)) < 3
    assert len(peaks_at(found, 4.0)) == 3

    pupil.next("Peaks")
    assert model.layers == {"map", "peaks"}
    assert len(peaks_at(found, model.player.time_s)) == 3
    hiss = found.clusters.time_s > 7.6
    assert hiss.sum() > 50
    assert np.linalg.norm(found.clusters.vectors[hiss].mean(axis=0)) < 0.3

    pupil.next("Clusters")
    assert "clusters" in model.layers
    assert pupil.page.table.isVisible()
    assert len(set(found.clusters.identities) - {0}) == 3
    assert outliers(found)[hiss].all()

    pupil.next("Trajectories")
    assert {"trajectories", "reference"} <= model.layers
    assert score(found, "doa_error_deg") < 3
    assert found.sources.tracks[1].azimuth_deg[[0, -1]] == pytest.approx([30, -60], abs=6)

    pupil.next("Sources and events")
    assert pupil.cells(2) == ["2", "2"]
    assert len(pupil.move(gather=False).sources) == 4
    pupil.move(gather=True, max_pause_s=2)
    assert pupil.cells(2) == ["1", "2"]
    pupil.finish()


def test_the_four_sliders(pupil):
    good, bad = pupil.left, pupil.right
    pupil.begin(2, "Four good values")
    assert len(pupil.sources) == 5
    assert score(pupil.right, "f20") > 0.95
    assert "neighbourhood" in pupil.model.layers
    assert len(pupil.right.clusters.neighbourhoods(pupil.model.player.time_s)) == 2

    pupil.next("eps too low")
    assert len(good.sources) == 5
    assert len(bad.sources) > 15
    assert len(pupil.move(eps=good.settings.eps).sources) == 5

    pupil.next("eps too high")
    assert len(bad.sources) < 5
    assert any(track.onset_s < 3 and track.offset_s > 5 for track in bad.sources.tracks)

    pupil.next("MinPts too low")
    assert len(good.sources) == 2
    assert len(bad.sources) >= 200
    assert not outliers(bad).any()

    pupil.next("MinPts too high")
    assert heard_from(good, 120, 30)
    assert not heard_from(bad, 120, 30)
    assert outliers(bad)[off_deg(bad, 120, 30) < 10].all()

    pupil.next("rel_pk too low")
    assert len(bad.sources) > 5
    assert len(bad.clusters.time_s) > 2 * len(good.clusters.time_s)

    pupil.next("rel_pk too high")
    assert heard_from(good, -50, 35)
    assert not heard_from(bad, -50, 35)
    assert (off_deg(bad, -50, 35) < 10).sum() == 0

    pupil.next("min_sep too low")
    ring = [angle_between_deg(t.mean_vector, to_vectors(30, 10)) for t in bad.sources.tracks]
    assert sum(50 < each < 70 for each in ring) > 4
    assert len(good.sources) == 2
    assert heard_from(good, -150, -10)

    pupil.next("min_sep too high")
    assert (len(good.sources), len(bad.sources)) == (2, 1)
    assert heard_from(good, 0, 0)
    assert heard_from(bad, 52, 25)
    assert angle_between_deg(to_vectors(52, 25), to_vectors(0, 0)) == pytest.approx(56, abs=1)
    assert heard_from(pupil.move(min_sep=45), 0, 0)
    pupil.finish()


def test_why_order_matters(pupil):
    found, sources = pupil.right, ((58, 0), (20, 24))
    assert angle_between_deg(*(to_vectors(*at) for at in sources)) == pytest.approx(44, abs=1)

    def patch():
        power = found.maps.at(pupil.model.player.time_s)
        return (power > power.max() / 2).sum()

    pupil.begin(3, "First order")
    assert len(found.sources) == 1
    assert set(peaks_a_frame(found, 0.4, 4.9)) == {1}
    for source in sources:
        assert 10 < np.median(off_deg(found, *source)) < 34
    widest = patch()

    pupil.next("Second order")
    assert len(found.sources) == 1
    assert set(peaks_a_frame(found, 0.4, 4.9)) == {1}
    assert patch() < widest / 1.5
    swing_deg = off_deg(found, *sources[0]).std()

    pupil.next("Third order")
    assert peaks_a_frame(found, 0.4, 4.9).mean() < 1.1
    assert off_deg(found, *sources[0]).std() > swing_deg

    pupil.next("Fourth order")
    assert peaks_a_frame(found, 0.4, 4.9).mean() > 1.7
    assert len(peaks_at(found, pupil.model.player.time_s)) == len(found.sources) == 2
    assert all(heard_from(found, *source) for source in sources)

    pupil.next("First order, heard another way")
    assert (found.settings.order, len(found.sources)) == (1, 2)
    assert score(found, "doa_error_deg") < 3
    assert len(peaks_at(pupil.move(map="srp", rel_pk=0.3), pupil.model.player.time_s)) == 1
    pupil.finish()


def test_where_the_papers_method_breaks(pupil):
    paper, default = pupil.left, pupil.right

    def default_holds():
        assert (paper.settings.preset, default.settings.preset) == ("paper", "default")
        assert len(default.sources) == 2
        assert score(default, "f20") > 0.9

    pupil.begin(4, "Where both work")
    default_holds()
    assert len(paper.sources) == 2
    assert score(default, "doa_error_deg") < score(paper, "doa_error_deg") < 5
    at_first = paper.settings

    pupil.next("Crossing paths")
    default_holds()
    for track in default.sources.tracks:
        assert abs(track.azimuth_deg[-1] - track.azimuth_deg[0]) > 140
    assert [track.offset_s - track.onset_s > 2 for track in paper.sources.tracks] == [0, 1, 0]
    pupil.model.set_preset("paper")
    for eps in (0.25, 0.5, 0.75, 1.0):
        assert len(pupil.move(eps=eps).sources) > 5

    pupil.next("Noise")
    default_holds()
    assert paper.settings == at_first
    assert any(track.onset_s < 2 and track.offset_s > 5 for track in paper.sources.tracks)
    pupil.model.set_preset("paper")
    assert len(pupil.move(eps=0.4, min_pts=10, rel_pk=0.8).sources) == 2

    pupil.next("A room")
    default_holds()
    assert len(paper.sources) > 3
    assert score(paper, "f20") < 0.6
    pupil.finish()
