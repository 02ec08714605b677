"""Wins within 100 steps, and steps over the fewest possible, on layouts that no agent trained on.

    python -m benchmarks.agents pretrained SOUNDS_DIR [--agent NAME] [--episodes N]
    python -m benchmarks.agents separator SOUNDS_DIR [--seeds 0 1 2] [--episodes N]
    python -m benchmarks.agents scratch [--minutes 3] [--seeds 0 1 2] [--episodes N]

`pretrained` plays a trained agent in several games. `separator` plays it with its own separator and
with untrained ones in its place. `scratch` trains from nothing on the built-in sounds,
and also scores the separator on the phone and the siren every ten seconds.
"""

import argparse
import tempfile
from typing import Any

import numpy as np
import torch

from seldcore.agents import load_agent
from seldcore.agents.run import Run
from seldcore.agents.separator import Separator
from seldcore.agents.training_environments import ValidationSet
from seldcore.navigation.evaluation import evaluate

FIRST_SEED = 10_000
GAMES: dict[str, dict[str, Any]] = {
    "Two sources": {},
    "T60 0.4 s": {"t60": 0.4},
    "One source": {"n_sources": 1},
    "Three sources": {"n_sources": 3},
    "Four sources": {"n_sources": 4},
    "Sources that move 0.25 m a step": {"source_step_m": 0.25},
    "L-shaped room, T60 0.3 s": {"room": "l-shape"},
    "L-shaped room, anechoic": {"room": "l-shape", "t60": 0.0},
}


def played(agent: Any, episodes: int, **options: Any) -> str:
    result = evaluate(agent, episodes, FIRST_SEED, max_steps=100, **options).summary()
    return "{win_rate:.1%} | {mean_steps:.1f} | {steps_over_fewest:.2f}×".format(**result)


def pretrained(arguments: argparse.Namespace) -> None:
    print("| Game | Wins | Steps | Over the fewest |\n|---|---|---|---|")
    for name, options in GAMES.items():
        result = played(
            load_agent(arguments.agent), arguments.episodes, sounds=arguments.sounds, **options
        )
        print(f"| {name} | {result} |", flush=True)


def separator(arguments: argparse.Namespace) -> None:
    print("| Game | Separator | Wins | Steps | Over the fewest |\n|---|---|---|---|---|")
    for name in ("Two sources", "T60 0.4 s"):
        for seed in (None, *arguments.seeds):
            agent = load_agent(arguments.agent)
            if seed is not None:
                torch.manual_seed(seed)
                agent.network.separator.load_state_dict(Separator().state_dict())
            result = played(agent, arguments.episodes, sounds=arguments.sounds, **GAMES[name])
            kind = "Trained" if seed is None else f"Random, seed {seed}"
            print(f"| {name} | {kind} | {result} |", flush=True)


def scratch(arguments: argparse.Namespace) -> None:
    validation = ValidationSet({"sounds": ["phone", "siren"]}, scored_s=50)
    print(
        "| Seed | Trained | Wins | Steps | Over the fewest | SI-SIR first, least, last | SI-SDR |"
    )
    print("|---|---|---|---|---|---|---|")
    for seed in arguments.seeds:
        with tempfile.TemporaryDirectory() as folder:
            scores: list[np.ndarray] = []
            with Run(folder, seed=seed) as run:
                counts = run.trainer.counts
                while counts.time_s < 60 * arguments.minutes:
                    run.advance()
                    if counts.time_s >= 10 * (len(scores) + 1):
                        scores.append(validation.scores_db(run.trainer.network))
            sdr, sir = np.transpose(scores)
            separation = f"{sir[0]:.1f}, {sir.min():.1f}, {sir[-1]:.1f} dB | {sdr[-1]:.1f} dB"
            result = played(load_agent(folder), arguments.episodes)
        print(f"| {seed} | {counts.steps:,} | {result} | {separation} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("pretrained", "separator", "scratch"))
    parser.add_argument("sounds", nargs="?")
    parser.add_argument("--agent", default="pretrained")
    parser.add_argument("--episodes", type=int, default=300)
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    arguments = parser.parse_args()
    {"pretrained": pretrained, "separator": separator, "scratch": scratch}[arguments.what](
        arguments
    )


if __name__ == "__main__":
    main()
