"""A walk as a carried microphone records it."""

import numpy as np
import pytest

from seldcore import Recording, locate
from seldcore.evaluation.metrics import score
from seldcore.navigation.games import Game
from seldcore.navigation.loops import load_loop
from seldcore.navigation.microphones import Ambisonic
from seldcore.navigation.scenes import Scene
from seldcore.navigation.trajectories import Trajectory, Waypoint, ending, paced
from seldcore.navigation.walk_sound import stepped_sound, trajectory_sound
from seldcore.navigation.world import WorldState
from seldcore.simulation.acoustics import Acoustics
from seldcore.simulation.room_files import make_room

RATE = 24_000


def waypoint(position, heading_deg, duration_s, source=(7.0, 4.0), sounding=True):
    state = WorldState(
        np.array(position, float), heading_deg, np.array([source]), np.array([sounding])
    )
    return Waypoint(state, duration_s)


def tone(hertz):
    return np.sin(2 * np.pi * hertz * np.arange(RATE) / RATE).astype(np.float32)


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_the_default_localiser_finds_each_sound_once(order):
    rng = np.random.default_rng(500 + order)
    scene = Scene().shuffled(rng)
    world = scene.world()
    walk = [Waypoint(world.state(), 2)]
    for action in rng.choice([0, 0, 2, 3], 11):
        Game().step(world, np.array([action]))
        walk.append(Waypoint(world.state(), 0.5))
    trajectory, loops = Trajectory(paced(walk)), [load_loop(sound, RATE) for sound in scene.sounds]
    sound = trajectory_sound(trajectory, Acoustics(scene.room, RATE), order, loops)
    found = locate(Recording(sound, RATE)).tracks
    assert len(found) == 2
    assert score(found, trajectory.tracks(scene.room)).metrics()["f20"] > 0.95


@pytest.mark.parametrize("t60", [0, 0.25])
def test_at_rest_after_a_step_and_a_turn_it_hears_what_a_still_microphone_does(t60):
    acoustics, loops = Acoustics(make_room(t60=t60), RATE), [tone(200) + tone(310)]
    walk = [waypoint((2, 2), 350, 1), waypoint((3, 2), 350, 1), waypoint((3, 2), 72, 1)]
    moving = trajectory_sound(Trajectory(walk), acoustics, 3, loops)
    still = stepped_sound(walk, acoustics, Ambisonic(3), loops)
    rest = slice(round(2.2 * RATE), round(2.9 * RATE))
    assert np.linalg.norm(moving[rest] - still[rest]) < 0.06 * np.linalg.norm(still[rest])
    assert np.abs(np.diff(moving[RATE // 2 : rest.stop], axis=0)).max() < 0.1 * np.abs(moving).max()


def test_walking_at_a_tone_raises_its_pitch_until_it_is_turned_off():
    room = make_room()
    walk = [waypoint((x, 4), 0, 1, sounding=x < 5) for x in range(1, 6)]
    omni = trajectory_sound(Trajectory(walk), Acoustics(room, RATE), 1, [tone(2000)])[:, 0]
    hertz = np.abs(np.fft.rfft(omni[RATE : 3 * RATE])).argmax() / 2
    assert hertz == pytest.approx(2000 * (1 + 1 / room.sound_speed_m_s), abs=0.5)
    assert np.abs(omni[round(4.1 * RATE) :]).max() < 1e-6


def test_a_turn_goes_the_short_way_and_a_rest_is_kept():
    walk = paced([waypoint((2, 4), 345, 4), waypoint((2, 4), 15, 0.5)])
    assert [each.duration_s for each in walk] == pytest.approx([2.8, 1.2, 0.5])
    assert len(ending(walk, 2)) == 2
    (truth,) = Trajectory(walk).tracks(make_room())
    assert truth.azimuth_deg[[0, 170, -1]] == pytest.approx([15, 15, -15])
    assert np.abs(np.diff(truth.azimuth_deg)).max() < 1
