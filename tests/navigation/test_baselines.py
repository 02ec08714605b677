import json
import math

import numpy as np
import pytest
import shapely

from seldcore.agents import load_agent
from seldcore.agents.run import Run
from seldcore.errors import InputError
from seldcore.navigation.environment import OtoWorld
from seldcore.navigation.evaluation import evaluate, fewest_steps
from seldcore.navigation.scene_files import write_scene
from seldcore.navigation.scenes import Scene
from seldcore.navigation.settings import Rules
from seldviz.cli.main import main
from tests.navigation.reference import L_SHAPE, left_lead_s, noise

QUICK = {"sounds": [noise(0.5)], "observation_s": 0.02}
SPIRAL = [
    (0, 0),
    (9, 0),
    (9, 9),
    (2, 9),
    (2, 4),
    (5, 4),
    (5, 6),
    (4, 6),
    (4, 7),
    (7, 7),
    (7, 2),
    (0, 2),
]


def breadth_first_steps(corners, info, turn_deg):
    """With shapely's geometry and no estimate."""
    walls, sources = shapely.Polygon(corners).exterior, np.array(info["sources"])
    level, seen = [(*info["position"], 0, frozenset(range(len(sources))))], set()
    for steps in range(1, 100):
        following = []
        for x, y, turns, left in level:
            angle = math.radians(info["heading_deg"] + turns * turn_deg)
            poses = [(x, y, turns + 1), (x, y, turns - 1)]
            for sign in (1, -1):
                to = (x + sign * math.cos(angle), y + sign * math.sin(angle))
                if walls.distance(shapely.LineString([(x, y), to])) >= 0.15:
                    poses.append((*to, turns))
            for *to, new_turns in poses:
                near = (i for i in left if math.dist(to, sources[i]) <= 1)
                rest = left - {
                    i for i in near if not walls.intersects(shapely.LineString([to, sources[i]]))
                }
                if not rest:
                    return steps
                key = (round(to[0], 5), round(to[1], 5), new_turns * turn_deg % 360, rest)
                if key not in seen:
                    seen.add(key)
                    following.append((*to, new_turns, rest))
        level = following


@pytest.mark.parametrize(
    ("corners", "count", "turn_deg"),
    [
        ([(0, 0), (6, 0), (6, 6), (0, 6)], 2, 30),
        (L_SHAPE, 2, 45),
        (L_SHAPE, 4, 60),
        (SPIRAL, 2, 90),
    ],
)
def test_the_oracle_takes_the_fewest_steps(corners, count, turn_deg):
    options = {"corners": corners, "n_sources": count, "turn_deg": turn_deg} | QUICK
    result, env = evaluate("oracle", 3, seed=10, **options), OtoWorld(**options)
    expected = [breadth_first_steps(corners, env.reset(seed=s)[1], turn_deg) for s in (10, 11, 12)]
    assert result.steps.tolist() == expected
    assert result.won.all() and result.exact


@pytest.mark.parametrize(
    "options", [{"n_sources": 9}, {"source_step_m": 0.4}, {"corners": SPIRAL, "n_sources": 5}]
)
def test_the_oracle_wins_where_it_cannot_be_exact(options):
    result = evaluate("oracle", 5, max_steps=60, **options, **QUICK)
    assert result.won.all() and not result.exact


def test_a_source_out_of_reach_ends_in_a_loss_and_not_a_hang():
    summary = evaluate("oracle", 1, size=(3, 3), n_sources=1, step_m=5, **QUICK).summary()
    assert (summary["wins"], summary["mean_steps"], summary["steps_over_fewest"]) == (0, 1000, None)


def test_finding_the_fewest_steps_leaves_the_episode_alone():
    env = OtoWorld(source_positions=[(4.5, 1)], position=(1, 1), heading_deg=0, **QUICK)
    env.reset(seed=0)
    assert fewest_steps(env.episodes) == (3, True)
    assert env.world.sounding.all() and env.world.steps[0] == 0


def test_any_object_that_listens_can_be_evaluated():
    class Homing:
        """Turns until both ears hear alike, then walks on unless it gets quieter."""

        def reset(self):
            self.level, self.way = 0, 0

        def act(self, sound):
            if abs(lead_s := left_lead_s(sound, 16_000)) > 1.7e-4:
                self.level = 0
                return 3 if (lead_s > 0) != self.way else 2
            self.way ^= sound.std() < 1.05 * self.level
            self.level = sound.std()
            return self.way

    options = {"sounds": [noise(0.25, 16_000)], "sample_rate": 16_000, "observation_s": 0.25}
    summary = evaluate(Homing(), 10, n_sources=1, max_steps=50, **options).summary()
    assert summary["wins"] >= 8
    assert 1 < summary["steps_over_fewest"] < 5


def test_the_command_reports_on_both_baselines(capsys):
    results = {}
    for agent in ("oracle", "random"):
        assert main(["evaluate", agent, "--episodes", "30", "--sounds", "siren", "--json"]) == 0
        results[agent] = json.loads(capsys.readouterr().out)
    oracle, random = results.values()
    assert (oracle["wins"], oracle["steps_over_fewest"]) == (30, 1)
    assert oracle["mean_reward"] == pytest.approx(200 - oracle["mean_steps"] / 2)
    assert random["mean_fewest_steps"] == oracle["mean_steps"]
    assert random["steps_over_fewest"] > 15
    assert main(["evaluate", "oracle", "--episodes", "2", "--room", "l-shape"]) == 0
    assert "2 of 2" in capsys.readouterr().out


@pytest.mark.parametrize(
    "words", [["orakel"], ["oracle", "--episodes", "0"], ["random", "--sounds", "nowhere/"]]
)
def test_the_command_refuses_bad_input_in_one_line(words, capsys):
    assert main(["evaluate", *words]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1


@pytest.fixture
def saved_game(tmp_path):
    scene = Scene(rules=Rules(turn_deg=90)).with_new_source("siren")
    write_scene(tmp_path / "mine.toml", scene)
    return scene, str(tmp_path / "mine.toml")


@pytest.mark.parametrize("agent", ["oracle", "pretrained"])
@pytest.mark.parametrize("flags", [[], ["--fixed-layout"], ["--n-sources", "1"]])
def test_the_command_plays_a_saved_rooms_own_game(saved_game, capsys, agent, flags):
    scene, path = saved_game
    words = ["evaluate", agent, "--room", path, "--episodes", "2", "--max-steps", "30", "--json"]
    assert main([*words, *flags]) == 0
    options = scene.env_options(places="--fixed-layout" in flags) | {"max_steps": 30}
    options |= {"n_sources": 1} if "--n-sources" in flags else {}
    player = load_agent(turn_deg=90) if agent == "pretrained" else agent
    expected = evaluate(player, 2, **options).summary()
    assert json.loads(capsys.readouterr().out) == {"agent": agent, **expected}


def test_training_takes_a_saved_rooms_game_but_keeps_its_short_episodes(saved_game, tmp_path):
    with Run(tmp_path / "run", {"room": saved_game[1]}, rooms=1) as run:
        options = run.env_options
    assert (options["n_sources"], options["turn_deg"], options["max_steps"]) == (3, 90, 100)
    assert options["sounds"] == ["marimba", "flute", "siren"]
    assert evaluate(tmp_path / "run", 1, t60=0.2, size=(7, 7), max_steps=2).steps[0] <= 2


def test_the_library_evaluates_the_pretrained_agent_as_the_command_does(capsys):
    assert main(["evaluate", "pretrained", "--episodes", "2", "--turn-deg", "45", "--json"]) == 0
    summary = evaluate("pretrained", 2, turn_deg=45).summary()
    assert json.loads(capsys.readouterr().out) == {"agent": "pretrained", **summary}
    assert summary["wins"] == 2
    with pytest.raises(InputError, match="radius_m cannot be 0"):
        evaluate("pretrained", radius_m=0)
