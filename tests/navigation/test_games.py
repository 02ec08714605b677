"""The games, through the environments and `evaluate`."""

import json
import pickle
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from scipy.signal import correlate

from seldcore.errors import InputError
from seldcore.navigation import two_players
from seldcore.navigation.baselines import BASELINES, OracleAgent
from seldcore.navigation.evaluation import evaluate
from seldcore.navigation.games import GAMES, GoalGame, register_game
from seldcore.navigation.loops import load_loop
from seldcore.navigation.scene_files import read_scene, write_scene
from seldcore.navigation.scenes import Scene
from seldcore.simulation.room_files import make_room
from seldviz.cli.main import main
from tests.navigation.reference import left_lead_s

NAME = "seldcore.navigation:OtoWorld-v0"
NEW = ("pick", "chase", "escape", "hide-and-seek", "echo")
NOISES = list(np.random.default_rng(0).standard_normal((3, 32_000)))
QUICK = {"sounds": NOISES, "observation_s": 0.05}
OWN_GAME = '''
from seldcore.navigation.games import GoalGame

class Tiptoe(GoalGame):
    """Reach the sound without touching a wall."""
    default_options = {"size": (6, 6), "n_sources": 1, "max_steps": 30}

    def is_lost(self, world):
        return world.bumped.copy()

class Reverser:
    def reset(self): pass
    def act(self, observation): return 1
'''


def make(game, **options):
    return gymnasium.make(NAME, game=game, **QUICK | options)


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    (tmp_path / "my_games.py").write_text(OWN_GAME)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    sys.modules.pop("my_games", None)


def test_the_registered_games():
    assert set(GAMES) == {"find", *NEW}
    assert all(make(game).unwrapped.world.room.diffraction for game in NEW)
    with pytest.raises(InputError, match="tag is not a game; give find, "):
        make("tag")
    with pytest.raises(InputError, match="cannot be 2 in this game; give 1"):
        make("chase", n_sources=2)


@pytest.mark.filterwarnings("ignore:.*Box observation space")
@pytest.mark.parametrize("game", GAMES)
def test_each_passes_check_env_and_says_won_only_on_the_winning_step(game):
    check_env(make(game, noise_db=-20, slip=0.2).unwrapped, skip_render_check=True)
    env, oracle, wins = pickle.loads(pickle.dumps(make(game))), OracleAgent(), []
    _, info = env.reset(seed=1)
    oracle.reset()
    ended = False
    while not ended:
        wins.append(info["won"])
        _, reward, ended, truncated, info = env.step(oracle.act(env.unwrapped.world))
        assert not truncated
    assert info["won"] is True and not any(wins) and reward == 99.5


@pytest.mark.parametrize("game", NEW)
def test_there_is_something_to_learn(game):
    sounds = ["phone", "siren", "guitar", "drums"]
    oracle, rule, random = (
        evaluate(agent, 20 if game == "echo" else 8, 5000, game=game, sounds=sounds).won.mean()
        for agent in ("oracle", "rule", "random")
    )
    assert 1 == oracle > rule > random


@pytest.mark.parametrize("game", NEW)
def test_a_copy_of_the_vector_environment_plays_what_its_seed_plays_alone(game):
    options = QUICK | {"game": game, "max_steps": 14, "dense_reward": 1, "slip": 0.3}
    options |= {"noise_db": -30, "loudness_spread_db": 10}
    native = gymnasium.make_vec(NAME, 3, **options)
    plain = gymnasium.make_vec(NAME, 3, "sync", **options)
    np.testing.assert_equal(native.reset(seed=4), plain.reset(seed=4))
    for actions in np.random.default_rng(0).integers(native.single_action_space.n, size=(35, 3)):
        np.testing.assert_equal(native.step(actions), plain.step(actions))


@pytest.mark.parametrize("game", ["pick", "escape", "echo"])
def test_a_loss_ends_the_episode_and_is_no_win(game):
    env = make(game, max_steps=1000)
    for seed in range(20):
        env.reset(seed=seed)
        env.action_space.seed(seed)
        while not (step := env.step(env.action_space.sample()))[2] and not step[3]:
            assert not step[4]["lost"]
        if step[4]["lost"]:
            break
    assert (
        step[1:4] == (-100.5 - 0.5 * (1000 - env.unwrapped.world.steps[0]), True, False)
        and not step[4]["won"]
    )


@pytest.mark.parametrize("game", ["chase", "escape"])
def test_the_oracle_wins_from_the_other_side_too(game):
    assert evaluate("oracle", 2, game=game, other_side=True, **QUICK).won.all()
    assert evaluate("random", 2, game=game, other_side=True, **QUICK).lost.all()


@pytest.mark.parametrize("sounds", [NOISES, NOISES[:2]])
def test_the_cue_is_another_part_of_the_targets_sound_and_of_no_others(sounds):
    env, targets = make("pick", sounds=sounds, observation_s=0.5, separate_sources=True), set()
    for seed in range(8):
        observation, info = env.reset(seed=seed)
        cue, target = observation["cue"], info["target"]
        loops = [np.tile(load_loop(sounds[index], 8000), 2) for index in info["sound_indices"]]
        matches = [correlate(loop, cue).max() > 0.9 * cue @ cue for loop in loops]
        assert np.flatnonzero(matches).tolist() == [target]
        heard = info["source_signals"][target, 0]
        assert correlate(heard, cue).max() < 0.2 * np.linalg.norm(heard) * np.linalg.norm(cue)
        targets.add(target)
    assert targets == {0, 1, 2}


def test_pick_takes_real_talkers_each_joined_from_their_words(shared_data):
    names = ("george", "jackson", "lucas")
    talkers = [str(shared_data / f"dry/fsdd/*/*_{name}_1.wav") for name in names]
    env = make("pick", sounds=talkers)
    assert env.unwrapped.sound_names == tuple(talkers)
    assert env.reset(seed=0)[0]["cue"].std() > 0.03
    assert len(load_loop(talkers[0], 8000)) > 3 * 8000


def test_the_hider_is_heard_round_the_walls_and_moves_only_in_silence():
    env = make("hide-and-seek")
    sound, info = env.reset(seed=0)
    assert sound.any() and not make("hide-and-seek", diffraction=False).reset(seed=0)[0].any()
    crept_m = 0
    for step in range(1, 13):
        before = info["source_positions"]
        sound, *_, info = env.step(3)
        moved_m = np.linalg.norm(info["source_positions"] - before)
        assert sound.any() == (step % 4 == 0) and not (sound.any() and moved_m)
        crept_m += moved_m
    assert crept_m > 1


def test_a_click_returns_from_the_nearest_wall_and_not_from_the_way_out():
    def echo_at(position, wall_m):
        env = make("echo", observation_s=0.1, position=position, heading_deg=0)
        assert not env.reset(seed=0)[0].any() and not env.step(3)[0].any()
        env.step(2)
        left = env.step(4)[0][0]
        later = round((np.hypot(2 * wall_m, 0.7) - 0.7) / 343 * 8000)
        return left[left.argmax() + later + np.arange(-1, 2)].max() / left.max()

    assert echo_at((1.0, 4), 1.0) == pytest.approx(0.7 / np.hypot(2, 0.7) * 0.95, rel=0.2)
    assert echo_at((2.0, 4), 1.0) < 0.02
    assert echo_at((9.5, 1.5), 2.5) < 0.02


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("game", ["chase", "escape"])
def test_two_players_pass_pettingzoos_tests(game):
    options = {"game": game, "observation_s": 0.05}
    parallel_api_test(two_players.parallel_env(**options), 100)
    parallel_seed_test(lambda: two_players.parallel_env(**options), 50)
    api_test(two_players.env(**options), 100)


def test_each_player_hears_the_others_steps_and_one_wins():
    env = two_players.parallel_env(position=(2, 6), heading_deg=0, source_positions=[(8, 6)])
    env.reset(seed=0)
    heard, *_, infos = env.step({"predator": 3, "prey": 2})
    bearing = np.radians(180 - infos["prey"]["heading_deg"])
    for name, sine in (("predator", -0.5), ("prey", np.sin(bearing))):
        assert left_lead_s(heard[name], 8000) == pytest.approx(0.2 / 343 * sine, abs=7e-5)
    assert env.step({"predator": 2, "prey": 3})[0]["prey"].std() < 0.5 * (
        env.step({"predator": 0, "prey": 3})[0]["prey"].std()
    )
    while env.agents:
        _, rewards, ended, _, infos = env.step({"predator": 0, "prey": 3})
    assert rewards == {"predator": 99.5, "prey": -99.5} and all(ended.values())
    assert infos["predator"]["won"] and not infos["prey"]["won"]
    env.reset(seed=0)
    while env.agents:
        *_, infos = env.step({"predator": 3, "prey": 3})
    assert infos["prey"]["won"]


def play_out(env, action, seed):
    """The total reward, the steps and the last `info` of an episode of one action."""
    env.reset(seed=seed)
    rewards, over = [], False
    while not over:
        _, reward, ended, truncated, info = env.step(action)
        rewards.append(reward)
        over = ended or truncated
    return sum(rewards), len(rewards), info


def test_prey_is_paid_for_lasting():
    env = make("chase", other_side=True)
    played = [play_out(env, 2, seed) for seed in range(4)]
    assert len({steps for _, steps, _ in played}) > 1
    assert all(total == 0.5 * steps - 100 for total, steps, _ in played)


@pytest.mark.parametrize(
    ("game", "other_side", "action"),
    [("pick", False, 0), ("escape", False, 2), ("escape", True, 2), ("echo", False, 0)],
)
def test_losing_early_saves_nothing(game, other_side, action):
    env = make(game, other_side=other_side)
    played = [play_out(env, action, seed) for seed in range(12)]
    totals, steps = zip(*[each[:2] for each in played if each[2]["lost"]], strict=True)
    assert len(set(steps)) > 1
    assert set(totals) == {-100 - 0.5 * env.unwrapped.world.rules.max_steps}


@pytest.mark.parametrize(
    ("game", "rewards", "winner"),
    [
        ("chase", {"predator": -100.5, "prey": 100.5}, "prey"),
        ("escape", {"predator": -0.5, "prey": -0.5}, None),
    ],
)
def test_two_players_at_the_step_limit(game, rewards, winner):
    env = two_players.parallel_env(game, max_steps=1, separate_sources=True, **QUICK)
    env.reset(seed=0)
    heard, paid, ended, truncated, infos = env.step({"predator": 3, "prey": 3})
    assert paid == rewards
    for name, info in infos.items():
        assert (ended[name], truncated[name]) == (bool(winner), not winner)
        assert (info["won"], info["lost"]) == (name == winner, winner not in (name, None))
        np.testing.assert_allclose(info["source_signals"].sum(axis=0), heard[name], atol=1e-6)


def test_only_a_game_of_two_sides_takes_other_side():
    for game in ("find", "pick"):
        with pytest.raises(InputError, match="no other side"):
            make(game, other_side=True)
    with pytest.raises(InputError, match="both sides"):
        two_players.parallel_env(other_side=True)


def test_only_wins_are_set_against_the_oracle():
    result = evaluate("rule", 12, game="pick", **QUICK)
    won = result.won
    assert won.any() and result.lost.any()
    ratio = result.steps[won].sum() / result.fewest_steps[won].sum()
    assert result.summary()["steps_over_fewest"] == pytest.approx(ratio)
    for agent, options in (("random", {"game": "escape"}), ("oracle", {"other_side": True})):
        summary = evaluate(agent, 1, **QUICK | {"game": "chase"} | options).summary()
        assert summary["steps_over_fewest"] is None


def test_is_lost_may_give_a_plain_bool():
    class Plain(GoalGame):
        answer = False

        def is_lost(self, world):
            return self.answer

    env = make(Plain())
    env.reset(seed=0)
    assert env.step(3)[4]["lost"] is False
    Plain.answer = True
    assert env.step(3)[4]["lost"] is True
    Plain.answer = None
    with pytest.raises(InputError, match="is_lost must return"):
        env.step(3)


def test_a_python_file_as_the_agent_is_told_its_form(own_module):
    with pytest.raises(InputError, match="as my_games:Class"):
        evaluate("my_games.py")


def test_a_game_and_an_agent_of_ones_own_by_name(own_module, capsys):
    flags = ["--game", "my_games:Tiptoe", "--episodes", "3", "--json", "--sounds", "siren"]
    flags += ["--swap-ears", "--head", "--noise-db", "-20", "--pillar", "3", "3", "0.5"]
    assert main(["evaluate", "my_games:Reverser", *flags]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert summary["losses"] and summary["losses"] + summary["wins"] == 3
    assert evaluate("oracle", 3, game="my_games:Tiptoe", **QUICK).won.all()


def test_a_room_file_keeps_a_game_but_never_imports_one(own_module, tmp_path):
    scene = Scene().with_game("hide-and-seek", np.random.default_rng(0))
    scene = Scene(**vars(scene) | {"senses": scene.senses.changed({"swap_ears": True})})
    write_scene(path := tmp_path / "room.toml", scene)
    assert read_scene(path) == scene
    assert evaluate("random", 4, room=path).steps.max() == 50
    assert evaluate("random", 1, room=path, game="chase", **QUICK).steps[0] <= 35
    path.write_text(path.read_text().replace("hide-and-seek", "my_games:Tiptoe"))
    for opening in (lambda: read_scene(path), lambda: evaluate("random", room=path)):
        with pytest.raises(InputError, match="is run only if you ask"):
            opening()
    assert "my_games" not in sys.modules
    assert evaluate("oracle", 1, room=path, game="my_games:Tiptoe").won.all()


def test_evaluate_plays_through_wrappers():
    class Probe:
        def reset(self):
            self.shapes = set()

        def act(self, observation):
            self.shapes.add(observation.shape)
            return 3

    env = gymnasium.wrappers.FlattenObservation(make("chase"))
    env = gymnasium.wrappers.TransformReward(gymnasium.wrappers.TimeLimit(env, 4), lambda r: 2 * r)
    result = evaluate(probe := Probe(), 2, env=env)
    assert probe.shapes == {(800,)} and result.rewards.tolist() == [-4, -4]
    assert result.summary()["timeouts"] == 2
    assert evaluate("oracle", 2, env=make("chase")).summary()["steps_over_fewest"] == 1


class Cramped(GoalGame):
    default_options = {"size": (6, 6), "t60": 0.2, "diffraction": True}  # noqa: RUF012
    state_fields = {"won": int}  # noqa: RUF012

    def begin_episode(self, world, copy):
        world.game_state["won"][copy] = 7


@pytest.mark.parametrize(
    "given",
    [
        {"room": "l-shape"},
        {"corners": [[0, 0], [9, 0], [0, 9]], "t60_s": 0.5},
        {"size": (7, 5), "absorption": 0.5},
    ],
)
def test_a_room_that_is_given_replaces_the_games_own(given):
    changes = {name: value for name, value in given.items() if name != "room"}
    wanted = make_room(given.get("room"), **changes, diffraction=True)
    assert make(Cramped(), **given).unwrapped.world.room == wanted


def test_a_games_state_never_hides_the_outcome():
    assert make(Cramped(), t60=0).reset(seed=0)[1]["won"] is False


def test_names_are_found_however_they_were_spelled_when_registered(monkeypatch):
    monkeypatch.setitem(GAMES, "small-room", None)
    monkeypatch.setitem(BASELINES, "MyOracle", BASELINES["oracle"])
    register_game("Small_Room")(Cramped)
    assert evaluate("MyOracle", 1, game="Small_Room", **QUICK).won.all()
