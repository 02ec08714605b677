import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from seldcore.errors import InputError
from seldcore.navigation.scene_files import read_scene, write_scene
from seldcore.navigation.scenes import Scene
from seldcore.simulation.floor_plans import clearance_m, keeps_clear
from seldcore.simulation.room_files import PRESETS, make_room, read_room, write_room
from tests.navigation.reference import L_SHAPE, pyroomacoustics

VERSION_1 = """
format = "seldviz room"
version = 1
corners = [[0.0, 0.0], [6.0, 0.0], [6.0, 5.0], [0.0, 5.0]]
walls = ["brickwork", 0.3, 0.3, "curtains_velvet"]
floor = "carpet_cotton"
height_m = 2.8
temperature_c = 25.0

[agent]
position = [1.0, 1.0]
heading_deg = 45.0

[[sources]]
sound = "siren"
position = [4.0, 4.0]

[[sources]]
sound = "sounds/dog.wav"
position = [5.0, 1.0]

[rules]
radius_m = 0.5
"""
coordinates = st.floats(-1, 9)


def test_a_version_1_file_opens(tmp_path):
    (path := tmp_path / "room.toml").write_text(VERSION_1)
    scene = read_scene(path)
    assert scene.room.surfaces == (
        "brickwork",
        0.3,
        0.3,
        "curtains_velvet",
        "carpet_cotton",
        "brickwork",
    )
    assert (scene.room.height_m, scene.room.temperature_c, scene.rules.radius_m) == (2.8, 25, 0.5)
    assert scene.sources == (
        ("siren", (4, 4)),
        (str(tmp_path.resolve() / "sounds/dog.wav"), (5, 1)),
    )
    assert (scene.position, scene.heading_deg) == ((1, 1), 45)


def test_a_scene_survives_a_file_that_moves_with_its_sounds(tmp_path):
    old, new = tmp_path.resolve() / "old", tmp_path.resolve() / "new"
    scene = Scene().with_room(material="brickwork").with_corner(1, (9, 4), insert=True)
    write_scene(old / "room.toml", scene.with_source(0, str(old / "a.wav")))
    old.rename(new)
    assert read_scene(new / "room.toml") == scene.with_source(0, str(new / "a.wav"))


@pytest.mark.parametrize("name", PRESETS)
def test_presets_survive_a_file(name, tmp_path):
    write_room(tmp_path / "room.toml", read_room(name))
    assert read_room(tmp_path / "room.toml") == read_room(name)


def test_a_typed_file_may_use_short_names_and_any_case(tmp_path):
    (path := tmp_path / "room.toml").write_text('Size = [5, 4]\nMaterial = "Hard Surface"\n')
    assert read_room(path) == make_room(size=(5, 4), material="hard_surface")


def test_t60_and_air_mean_what_they_do_in_pyroomacoustics():
    pra, room = pyroomacoustics(), make_room(size=(9, 7, 4), t60=0.5)
    assert room.sound_speed_m_s == pytest.approx(pra.constants.get("c"))
    assert room.surfaces[0] == pytest.approx(pra.inverse_sabine(0.5, (9, 7, 4))[0])
    warm = make_room(temperature=31, humidity=80)
    assert warm.sound_speed_m_s == pytest.approx(pra.parameters.Physics(31, 80).get_sound_speed())


def test_a_t60_and_materials_replace_each_other():
    assert not make_room("classroom", t60=0.5).has_materials
    assert make_room("hall", absorption=0.3).surfaces == (0.3,) * 6
    assert make_room("classroom", material=0.3).surfaces == (0.3,) * 6


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"corners": [(0, 0), (4, 4), (4, 0), (0, 4)]}, "crosses itself"),
        ({"corners": [(0, 0), (1, 1), (2, 2)]}, "crosses itself"),
        ({"corners": [(0, 0), (4, 0)]}, "2 corners"),
        ({"corners": [(0, 0), (4, 0), (4, np.nan)]}, "not pairs of numbers"),
        ({"size": (8000, 6000)}, "give it in metres"),
        ({"size": (8, -1)}, "size cannot be"),
        ({"size": (8, 8), "corners": L_SHAPE}, "second time"),
        ({"material": "brickwrk"}, "such as brickwork"),
        ({"absorption": 30}, "from 0 to 1"),
        ({"walls": [0.1, 0.2]}, "4 walls but 2"),
        ({"t60": 0.4, "absorption": 0.2}, "one or the other"),
        ({"t60": 0.05}, "at least 0.14"),
        ({"colour": "red"}, "not a room's setting"),
    ],
)
def test_a_bad_room_is_refused_with_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        make_room(**options)


@given(coordinates, coordinates, coordinates, coordinates)
def test_geometry_agrees_with_shapely(x0, y0, x1, y1):
    plan, floor = np.array(L_SHAPE, float), shapely.Polygon(L_SHAPE)
    start = shapely.Point(x0, y0)
    signed_m = floor.exterior.distance(start) * (1 if floor.contains(start) else -1)
    faces = np.hstack([plan, np.roll(plan, -1, axis=0)])
    assert clearance_m(faces, x0, y0) == pytest.approx(signed_m, abs=1e-9)
    nearest_m = floor.exterior.distance(shapely.LineString([(x0, y0), (x1, y1)]))
    if signed_m > 0.15 and abs(nearest_m - 0.15) > 1e-9:
        assert keeps_clear(faces, x0, y0, x1, y1, 0.15) == (nearest_m > 0.15)


@given(st.integers(0, 5), coordinates, coordinates)
def test_moving_a_corner_is_refused_or_leaves_everything_inside(corner, x, y):
    try:
        scene = read_scene("l-shape").with_corner(corner, (x, y))
    except InputError:
        return
    floor = shapely.Polygon(scene.room.corners)
    for place in shapely.points([scene.position, *(each.position for each in scene.sources)]):
        assert floor.contains(place) and floor.exterior.distance(place) >= 0.15
