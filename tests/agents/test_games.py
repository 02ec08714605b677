"""Training in other games, and in wrapped environments."""

import sys

import gymnasium
import pytest

from seldcore.agents import load_agent
from seldcore.agents.run import Run
from seldcore.errors import InputError
from seldcore.navigation.evaluation import evaluate
from seldviz.cli.main import main
from tests.navigation.test_games import NAME, NEW, own_module  # noqa: F401

SOUNDS = ["phone", "siren", "bird"]
FLAGS = ["--steps", "60", "--rooms", "2", "--batch-size", "8", "--sounds", *SOUNDS]


@pytest.mark.parametrize("game", NEW)
def test_a_run_keeps_its_game_and_senses(game, tmp_path, capsys):
    folder = str(tmp_path / "run")
    assert main(["train", "-o", folder, "--game", game, "--swap-ears", *FLAGS]) == 0
    assert ("which this game needs" in capsys.readouterr().err) == (game in ("pick", "echo"))
    options = load_agent(folder).env_options
    theirs = gymnasium.make(NAME, game=game, sounds=SOUNDS).unwrapped
    ours = gymnasium.make(NAME, **options).unwrapped
    assert (ours.world.room, ours.world.rules) == (theirs.world.room, theirs.world.rules)
    assert ours.senses.swap_ears and type(ours.game) is type(theirs.game)
    assert evaluate(folder, 1, max_steps=3).steps[0] <= 3
    with pytest.raises(InputError, match=f"game = {game}, not find"):
        Run(folder, {"game": "find"})


def test_a_game_of_one_source_trains_in_varied_rooms(tmp_path, capsys):
    flags = ["--game", "chase", "--varied-rooms", "--rooms", "6", "--max-steps", "2"]
    assert main(["train", "-o", str(tmp_path), *FLAGS, *flags, "--head", "None"]) == 0
    summary = capsys.readouterr().out
    assert "Wins" in summary and "nan" not in summary.split(": ")[1]


def test_an_agent_takes_another_games_own_rules():
    env = gymnasium.make(NAME, **load_agent("pretrained", game="chase", t60=0.3).env_options)
    assert (env.unwrapped.world.rules.max_steps, env.unwrapped.world.room.t60_s) == (35, 0.3)


@pytest.mark.usefixtures("own_module")
def test_a_run_names_a_game_of_ones_own_but_only_the_user_imports_it():
    game = ["--game", "my_games:Tiptoe"]
    assert main(["train", "-o", "run", *game, *FLAGS]) == 0
    del sys.modules["my_games"]
    for opening in (lambda: Run("run"), lambda: evaluate("run")):
        with pytest.raises(InputError, match="is run only if you ask"):
            opening()
    assert "my_games" not in sys.modules
    assert main(["train", "-o", "run", *game, "--steps", "70"]) == 0
    assert evaluate("run", 1, game="my_games:Tiptoe").steps[0] <= 30
    with Run("elsewhere", {"game": "my_games:Tiptoe", "room": "l-shape", "t60": 0}, rooms=2) as run:
        assert len(run.env_options["corners"]) == 6


@pytest.mark.parametrize("vector", [False, True])
def test_a_run_learns_from_what_the_wrappers_give(vector, tmp_path):
    options = {"game": "chase", "sounds": SOUNDS, "max_steps": 3}
    if vector:
        rooms = gymnasium.make_vec(NAME, 2, **options)
        env = gymnasium.wrappers.vector.TransformReward(rooms, lambda reward: 0 * reward + 2)
    else:
        env = gymnasium.wrappers.TransformReward(gymnasium.make(NAME, **options), lambda _: 2)
    with Run(tmp_path / "run", env=env, rooms=2) as run:
        for _ in range(3):
            run.advance()
    assert [row.episode_reward for row in run.history if row.episodes] == [6]
    assert evaluate(tmp_path / "run", 1).steps[0] == 3
    with pytest.raises(InputError, match="give it as env again"):
        Run(tmp_path / "run")
    with Run(tmp_path / "run", env=env) as run:
        assert run.resumed


@pytest.mark.parametrize(("game", "lack"), [("pick", "hear the cue"), ("echo", "cannot click")])
def test_evaluate_says_what_the_pretrained_agent_lacks(game, lack, capsys):
    flags = ["--game", game, "--episodes", "1", "--max-steps", "2", "--sounds", *SOUNDS]
    assert main(["evaluate", "pretrained", *flags]) == 0
    assert lack in capsys.readouterr().err
