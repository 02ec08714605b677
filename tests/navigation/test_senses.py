"""Inner walls, bent sound, heads, altered ears, noise, pauses and slipping motors."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest
import shapely
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.signal import welch

from seldcore.errors import InputError
from seldcore.simulation.acoustics import Acoustics
from seldcore.simulation.diffraction import shortest_ways
from seldcore.simulation.floor_plans import clearance_m
from seldcore.simulation.room_files import make_room
from tests.navigation.reference import left_lead_s

NAME = "seldcore.navigation:OtoWorld-v0"
HISS = np.random.default_rng(0).standard_normal(32_000)
KEMAR = Path("/usr/share/libmysofa/default.sofa")
WALL = {"inner_walls": [[4, 0, 4, 5]], "diffraction": True}
HIDEOUTS = make_room("hideouts")
points = st.tuples(st.floats(0.2, 11.8), st.floats(0.2, 9.8))


def heard(source=(6, 2), **options):
    places = {"source_positions": [source], "position": (2, 2), "heading_deg": 0}
    return gymnasium.make(NAME, sounds=[HISS], **places | options).reset(seed=0)[0]


def level_db(sound, hertz):
    bins, power = welch(sound, 8000, nperseg=256)
    return 10 * np.log10(power[..., abs(bins / hertz - 1) < 0.15].mean(axis=-1))


@pytest.mark.parametrize("slow", [{}, {"t60": 0.3, "max_order": 0, "air_absorption": True}])
def test_bent_sound_comes_from_the_edge_and_loses_what_maekawa_measured(slow):
    options = {"observation_s": 4, **slow}
    bent, way_m = heard(**WALL, **options), 2 * np.hypot(1.95, 3.05) + 0.1
    assert left_lead_s(bent, 8000) == pytest.approx(0.2 / 343 * 3.05 / 3.62, abs=7e-5)
    free = heard((2 + way_m, 2), size=(12, 8), **options)
    # Maekawa's chart has 13 dB at a Fresnel number of 1, and 3 dB more for each doubling.
    for hertz in (500, 1000, 2000):
        loss_db = 13 + 10 * np.log10(2 * (way_m - 4) * hertz / 343)
        assert level_db(free, hertz) - level_db(bent, hertz) == pytest.approx([loss_db] * 2, abs=1)
    assert not heard(inner_walls=WALL["inner_walls"], **slow).any()


def test_a_source_in_sight_sounds_the_same_with_diffraction():
    np.testing.assert_allclose(heard((2, 6), **WALL), heard((2, 6)), atol=1e-5)


def test_a_pillar_reflects_and_casts_a_shadow_in_the_reflections():
    def echoes_m(**more):
        room = make_room(walls=0.2, floor=1, ceiling=1, max_order=1, **more)
        paths = Acoustics(room, 8000).arrivals((2, 4, 1.5), (3, 4, 1.5), range(1, 2))
        return sorted(paths.distance_m.round(2))

    assert echoes_m() == [5, 8.06, 8.06, 11]
    assert echoes_m(pillars=[[6, 4, 1]]) == [5, 6, 8.06, 8.06]


def test_inner_walls_leave_the_outer_ones_their_materials():
    room = make_room(walls=[0.1, 0.2, 0.3, 0.4], inner_walls=[[8, 4, 5, 4]])
    east = [x0 == x1 == 8 for x0, _, x1, _ in room.faces]
    assert np.array(room.surfaces[:-2])[east].tolist() == [0.2, 0.2]
    assert sorted(room.surfaces[:-2]) == [0.1] * 4 + [0.2, 0.2, 0.3, 0.4]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(points, points)
def test_the_geometry_agrees_with_shapelys(a, b):
    floor = HIDEOUTS.outline
    inside = 1 if floor.contains(shapely.Point(a)) else -1
    expected_m = inside * floor.boundary.distance(shapely.Point(a))
    assert clearance_m(HIDEOUTS.faces, *a) == pytest.approx(expected_m, abs=1e-9)
    assume(min(clearance_m(HIDEOUTS.faces, *each) for each in (a, b)) > 0.01 and a != b)
    ends = np.array([a, b])
    (there_m, back_m), (last, _) = shortest_ways(HIDEOUTS.faces, HIDEOUTS.edges, ends, ends[::-1])
    assert there_m == pytest.approx(back_m) and there_m >= np.hypot(*(ends[0] - b)) - 1e-9
    assert floor.buffer(1e-6).contains(shapely.LineString([last, b]))
    if floor.buffer(-1e-6).contains(shapely.LineString(ends)):
        assert tuple(last) == a


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"inner_walls": [[4, 0, 4, 8]]}, "shut off part of the room"),
        ({"inner_walls": [[4, 0.3, 4, 7.7]]}, "too narrow"),
        ({"inner_walls": [1, 2, 3, 4]}, "give a list in metres"),
        ({"pillars": [[4, 4, 0]]}, "has no size"),
        ({"pillars": [[4, 4, 50]]}, "shut off"),
        ({"head": "absent.sofa"}, "absent.sofa"),
        ({"ambisonic_order": 1, "swap_ears": True}, "no head or ears"),
    ],
)
def test_what_is_impossible_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        gymnasium.make(NAME, sounds=[HISS], **options)


@pytest.mark.parametrize("head", ["computed", KEMAR])
def test_a_head_shades_the_far_ear_alike_with_and_without_reflections(head):
    if not (head == "computed" or head.exists()):
        pytest.skip("libmysofa's head is not installed")
    quick = heard((2, 6), head=head, observation_s=2)
    slow = heard((2, 6), head=head, observation_s=2, air_absorption=True)
    assert -np.diff(level_db(quick, 3000)) > 5 and left_lead_s(quick, 8000) > 5e-4
    for hertz in (300, 1000, 3000):
        assert level_db(quick, hertz) == pytest.approx(level_db(slow, hertz), abs=1)


def test_ears_are_swapped_and_blocked_and_noise_has_its_level():
    plain = heard((2, 6))
    np.testing.assert_equal(heard((2, 6), swap_ears=True), plain[::-1])
    np.testing.assert_equal(heard((2, 6), blocked_ear="left"), plain * [[0], [1]])
    noise = heard((2, 6), noise_db=-20) - plain
    assert noise.std(axis=1) == pytest.approx([0.01, 0.01], rel=0.15)
    assert abs(np.corrcoef(noise)[0, 1]) < 0.2
    assert not heard(noise_db=0, blocked_ear="right")[1].any()


@pytest.mark.parametrize("t60", [0, 0.2])
def test_sources_differ_in_loudness_and_pause(t60):
    options = {"sounds": [HISS], "separate_sources": True, "observation_s": 0.05, "t60": t60}
    plain = gymnasium.make(NAME, **options)
    varied = gymnasium.make(NAME, **options, loudness_spread_db=20, pause_steps=3, call_steps=2)
    plain.reset(seed=0), varied.reset(seed=0)
    ours, theirs = (
        np.array([env.step(3)[4]["source_signals"].std(axis=(1, 2)) for _ in range(10)])
        for env in (varied, plain)
    )
    assert (ours > 0).sum(axis=0).tolist() == [4, 4]
    gains_db = 20 * np.log10((ours / theirs).max(axis=0))
    assert abs(gains_db).max() <= 10 and abs(np.diff(gains_db)) > 0.1


def test_slipping_motors_fall_short_by_an_even_share():
    rooms = gymnasium.make_vec(NAME, 200, sounds=[HISS], observation_s=0.01, slip=0.5)
    before = rooms.reset(seed=0)[1]["heading_deg"]
    turned = (rooms.step([3] * 200)[4]["heading_deg"] - before) % 360
    assert np.quantile(turned, [0, 0.5, 1]) == pytest.approx([15, 22.5, 30], abs=1.5)
