import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import shapely
import soundfile
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from seldcore.errors import InputError
from seldcore.navigation.games import Game
from seldcore.navigation.loops import load_loop
from seldcore.navigation.world import Action
from tests.navigation.reference import L_SHAPE, left_lead_s, noise

NAME = "seldcore.navigation:OtoWorld-v0"
NOISES = [noise(1, seed=seed) for seed in range(3)]
AHEAD = {"source_positions": [(4.5, 1), (4, 7)], "position": (1, 1), "heading_deg": 0}
THIN_WALL = [(0, 0), (8, 0), (8, 8), (4.05, 8), (4.05, 2), (3.95, 2), (3.95, 8), (0, 8)]


def make(**options):
    return gymnasium.make(NAME, **{"sounds": NOISES, "observation_s": 0.05} | options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [{}, {"room": "l-shape", "observe_pose": True}, {"ambisonic_order": 2, "source_step_m": 0.2}],
)
def test_it_passes_gymnasiums_check(options):
    check_env(make(render_mode="rgb_array", **options).unwrapped)


def test_the_defaults_play_and_draw_without_qt():
    script = f"""
import sys, gymnasium
env = gymnasium.make("{NAME}", render_mode="rgb_array")
sound, info = env.reset(seed=0)
assert sound.shape == (2, 4000) and sound.dtype == "float32" and sound.std() > 0.01
before = env.render()
env.step(3)
assert before.shape == (480, 480, 3) and (before != env.render()).any()
assert not {{"PyQt6", "torch", "pyroomacoustics"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_actions_rewards_and_the_win():
    env = make(**AHEAD)
    env.reset(seed=0)
    steps = [env.step(action) for action in (0, 1, 0, 0, 0, 2, 3, 3, 3, 3, 0, 0, 0, 0, 0)]
    poses = [(*step[4]["position"], step[4]["heading_deg"]) for step in steps]
    assert poses[:7] == [
        (2, 1, 0),
        (1, 1, 0),
        (2, 1, 0),
        (3, 1, 0),
        (4, 1, 0),
        (4, 1, 330),
        (4, 1, 0),
    ]
    assert [step[1] for step in steps] == [-0.5] * 4 + [99.5] + [-0.5] * 9 + [99.5]
    assert [step[2] for step in steps] == [False] * 14 + [True]
    assert steps[4][4]["sources"] == [[4, 7]]
    assert not steps[-1][0].any()


def test_the_dense_reward_cannot_be_farmed_and_the_step_limit_truncates():
    env = make(dense_reward=2.0, step_reward=0, max_steps=4, **AHEAD)
    env.reset(seed=0)
    steps = [env.step(action) for action in (0, 1, 0, 1)]
    assert [step[1] for step in steps] == pytest.approx([2, -2, 2, -2])
    assert [step[2:4] for step in steps] == [(False, False)] * 3 + [(False, True)]


def test_a_thin_wall_stops_the_agent_its_reach_and_the_sound():
    env = make(corners=THIN_WALL, source_positions=[(4.3, 6)], position=(3.5, 6), heading_deg=0)
    env.reset(seed=0)
    sound, _, won, _, info = env.step(Action.FORWARD)
    assert tuple(info["position"]) == (3.5, 6)
    assert not won
    assert not sound.any()


@given(st.integers(0, 2**32), st.integers(1, 5))
def test_layouts_and_walks_stay_legal(seed, count):
    env = make(corners=L_SHAPE, n_sources=count, source_step_m=0.4)
    _, info = env.reset(seed=seed)
    assert (pdist(info["sources"]) > 2).all()
    assert (np.linalg.norm(info["sources"] - info["position"], axis=1) > 1).all()
    assert len(set(info["sound_indices"])) == min(count, len(NOISES))
    infos = [info] + [env.step(a)[4] for a in np.random.default_rng(seed).integers(4, size=30)]
    paths = np.array([[each["position"], *each["source_positions"]] for each in infos])
    inside = shapely.Polygon(L_SHAPE).buffer(-0.149)
    assert shapely.covers(inside, shapely.linestrings(paths.swapaxes(0, 1))).all()
    assert np.ptp(paths[:, 1:], axis=0).any()


@pytest.mark.parametrize("fixed", [False, True])
def test_layouts_are_random_unless_fixed(fixed):
    env = make(fixed_layout=fixed)
    first, second, reseeded = (env.reset(seed=seed)[1]["sources"] for seed in (1, None, 2))
    assert (first == second) == fixed
    assert first != reseeded


def test_a_source_on_the_left_leads_in_the_left_ear_and_is_on_ambix_y():
    places = {"source_positions": [(4, 7)], "position": (4, 2), "heading_deg": 0}
    sound, _ = make(**places).reset(seed=0)
    assert left_lead_s(sound, 8000) == pytest.approx(0.2 / 343, abs=1 / 8000)
    (w, y, z, x), _ = make(ambisonic_order=1, **places).reset(seed=0)
    assert np.allclose([y - w, z, x], 0, atol=1e-6)
    assert w.std() == pytest.approx(0.1 / 5, rel=0.15)


@pytest.mark.parametrize("room", [{}, {"t60": 0.3}, {"room": "classroom", "max_order": 8}])
def test_sound_runs_on_from_step_to_step(room):
    places = {"source_positions": [(5, 3), (2, 6)], "position": (0.5, 1), "heading_deg": 180}
    short, long = (make(observation_s=s, **places, **room) for s in (0.3, 1.2))
    pieces = [short.reset(seed=3)[0]] + [short.step(Action.FORWARD)[0] for _ in range(3)]
    assert np.hstack(pieces) == pytest.approx(long.reset(seed=3)[0], abs=1e-4)


@pytest.mark.parametrize("options", [{}, {"t60": 0.3}, {"room": "l-shape", "ambisonic_order": 2}])
@pytest.mark.parametrize("position", [(2, 2), (2, 1.9), (0.15, 0.15)])
def test_sound_is_finite_on_a_source_and_in_a_corner(options, position):
    env = make(source_positions=[(2, 2)], position=position, heading_deg=0, **options)
    sound, _ = env.reset(seed=0)
    assert 0.01 < np.abs(sound).max() < 10


def test_files_of_any_rate_and_width_loop_without_their_silent_ends(tmp_path):
    tone = np.pad(0.02 * np.sin(2 * np.pi * 440.3 * np.arange(22_050) / 44_100), 30_000)
    soundfile.write(tmp_path / "tone.flac", np.tile(tone[:, None], 3), 44_100)
    loop = load_loop(tmp_path / "tone.flac", 8000)
    assert len(loop) == pytest.approx(4000, abs=160)
    assert loop.std() == pytest.approx(0.1)
    sound, _ = make(sounds=tmp_path, n_sources=1, observation_s=2).reset(seed=0)
    assert np.argmax(np.abs(np.fft.rfft(sound[0]))) / 2 == pytest.approx(440, abs=2)


def test_a_loop_whose_ends_do_not_meet_does_not_click():
    loop = load_loop(np.cos(2 * np.pi * 100.5 * np.arange(8000) / 8000), 8000)
    assert abs(loop[0] - loop[-1]) < 0.01


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n_sources": 40}, "no space"),
        ({"size": (0.2, 5)}, "too narrow"),
        ({"sounds": ["nowhere.wav"]}, "does not exist"),
        ({"sounds": [__file__]}, "not audio"),
        ({"sounds": ["sirene"]}, "built-in sound"),
        ({"sounds": [np.zeros(8000)]}, "silent"),
        ({"sounds": []}, "empty"),
        ({"radius": 2}, "nearest are radius_m"),
        ({"position": (9, 1)}, "outside"),
        ({"room": "cathedral"}, "not a room"),
    ],
)
def test_bad_options_are_refused_at_once(options, cause):
    with pytest.raises(InputError, match=cause):
        make(**options)


@pytest.mark.parametrize("action", [4, -1, 0.5, "left", [0, 1]])
def test_a_bad_action_is_refused(action):
    env = make().unwrapped
    env.reset(seed=0)
    with pytest.raises(InputError, match="action"):
        env.step(action)


def test_a_game_of_ones_own_decides_reward_and_end():
    class KeepAway(Game):
        def judge(self, world, before_m):
            nearest_m = world.distances_m().min(axis=1)
            return nearest_m, nearest_m < 2

    env = make(game=KeepAway(), **AHEAD)
    env.reset(seed=0)
    assert [env.step(Action.FORWARD)[1:3] for _ in range(2)] == [(2.5, False), (1.5, True)]


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("more", [{"source_step_m": 0.3}, {"t60": 0.2, "separate_sources": True}])
def test_the_vector_environment_equals_gymnasiums_own(mode, more):
    options = {"sounds": NOISES, "observation_s": 0.02, "size": (5, 3), "max_steps": 25} | more
    native = gymnasium.make_vec(NAME, 4, autoreset_mode=mode, **options)
    plain = gymnasium.make_vec(NAME, 4, "sync", {"autoreset_mode": mode}, **options)
    assert type(native).__name__ == "VectorOtoWorld"
    np.testing.assert_equal(native.reset(seed=5), plain.reset(seed=5))
    wins = 0
    for actions in np.random.default_rng(0).choice(4, (60, 4), p=[0.5, 0.1, 0.3, 0.1]):
        ours, theirs = native.step(actions), plain.step(actions)
        for mine, other in zip(
            ours[4].pop("final_obs", ()), theirs[4].pop("final_obs", ()), strict=True
        ):
            np.testing.assert_equal(mine, other)
        np.testing.assert_equal(ours, theirs)
        wins += ours[2].sum()
    assert wins


@pytest.mark.parametrize("room", [{}, {"t60": 0.2}, {"room": "l-shape", "max_order": 3}])
def test_a_pickled_environment_plays_on_as_the_original_does(room):
    rooms = gymnasium.make_vec(NAME, 2, sounds=NOISES, observation_s=0.05, **room)
    for env, action in ((make(**room), 0), (rooms, [0, 3])):
        env.reset(seed=0)
        env.step(action)
        twin = pickle.loads(pickle.dumps(env))
        np.testing.assert_equal(twin.step(action), env.step(action))
        np.testing.assert_equal(twin.reset(), env.reset())


def test_the_vector_environment_takes_gymnasiums_time_limit_and_reports_its_frame_rate():
    options = {"sounds": NOISES, "observation_s": 0.02, "max_episode_steps": 5}
    native, plain = (gymnasium.make_vec(NAME, 2, mode, **options) for mode in (None, "sync"))
    assert native.metadata["render_fps"] == plain.metadata["render_fps"] == 50
    for env in (native, plain):
        env.reset(seed=0)
        truncated = [env.step([2, 3])[3].all() for _ in range(12)]
        assert np.flatnonzero(truncated).tolist() == [4, 10]
    with pytest.raises(InputError, match="max_episode_steps cannot be 0"):
        gymnasium.make_vec(NAME, 2, **options | {"max_episode_steps": 0})
