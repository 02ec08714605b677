"""The games: what random play, the hearing rule and the oracle win, and how fast each steps.

python -m benchmarks.games wins [--seed 10000] [--episodes 200] [--sounds DIR...]
python -m benchmarks.games speed
"""

import argparse
import time

import numpy as np
import pyroomacoustics
from gymnasium.utils.seeding import np_random

from seldcore.navigation.baselines import BASELINES
from seldcore.navigation.environment import OtoWorld
from seldcore.navigation.game_sounds import click
from seldcore.navigation.games import GAMES
from seldcore.navigation.hearing_rules import CLICK
from seldcore.navigation.microphones import CLICK_HEIGHT_M, ear_positions, raised
from seldcore.navigation.vector_environment import VectorOtoWorld

COPIES = 64


def wins(game, seed, episodes, **options):
    """As `seldviz evaluate` plays them, but without the oracle's search for every agent."""
    played, cells = OtoWorld(game=game, **options).episodes, []
    for name, make in BASELINES.items():
        agent, rows = make(seed + 2**32), []
        for episode_seed in range(seed, seed + episodes):
            played.reset(0, np_random(episode_seed)[0], reseeded=True)
            steps = sum(1 for _ in played.play(agent))
            rows.append((played.won[0], played.world.lost[0], steps))
        won, lost, steps = np.mean(rows, axis=0)
        cells.append(f"{name} {won:6.1%} won {lost:4.0%} lost {steps:5.1f} steps")
    print(f"{game:14}" + " | ".join(cells), flush=True)


def steps_a_second(game, always=None, rounds=100, **options):
    """Of processor time, with random actions or `always` the same one."""
    rooms = VectorOtoWorld(COPIES, game=game, **options)
    rooms.reset(seed=0)
    actions = np.random.default_rng(0).integers(rooms.single_action_space.n, size=(rounds, COPIES))
    if always is not None:
        actions[:] = always
    rooms.step(actions[0])
    began_s = time.process_time()
    for row in actions:
        rooms.step(row)
    return actions.size / (time.process_time() - began_s)


def pyroomacoustics_clicks_a_second(clicks=30):
    env = OtoWorld(game="echo")
    room, began_s = env.world.room, time.process_time()
    for seed in range(clicks):
        info = env.reset(seed=seed)[1]
        walls = [pyroomacoustics.Material(wall) for wall in room.surfaces[:-2]]
        theirs = pyroomacoustics.Room.from_corners(
            room.plan.T, fs=8000, max_order=room.max_order, materials=walls
        )
        theirs.extrude(room.height_m, materials=pyroomacoustics.Material(1.0))
        theirs.add_source([*info["position"], CLICK_HEIGHT_M], signal=click(8000))
        ears = ear_positions(info["position"], np.asarray(info["heading_deg"]), 0.2)
        theirs.add_microphone_array(np.transpose([raised(ear) for ear in ears]))
        theirs.simulate()
    return clicks / (time.process_time() - began_s)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["wins", "speed"])
    parser.add_argument("--games", nargs="+", default=list(GAMES))
    parser.add_argument(
        "--seed", type=int, default=10_000, help="The games were tuned below 1,000."
    )
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--sounds", nargs="+")
    given = parser.parse_args()
    for game in given.games:
        if given.what == "wins":
            wins(game, given.seed, given.episodes, sounds=given.sounds)
        else:
            print(f"{game:14}{steps_a_second(game):9,.0f} steps a second in {COPIES} copies")
    if given.what == "speed":
        print(f"{'find, head':14}{steps_a_second('find', head='computed'):9,.0f}")
        ours, theirs = steps_a_second("echo", CLICK, 20), pyroomacoustics_clicks_a_second()
        print(f"echo, clicking at every step: {ours:,.0f}, or {ours / theirs:.0f} × {theirs:.0f}")


if __name__ == "__main__":
    main()
