"""Play OtoWorld with an agent, and report its wins, steps and reward.

Every agent meets the same layouts and sounds for the same seed.
"""

import argparse
import json
import sys
from typing import Any

from seldcore.navigation.baselines import BASELINES
from seldviz.cli.room_flags import add_room_flags, room_options
from seldviz.cli.terminal import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "agent",
        metavar="AGENT",
        help=f"{', '.join(BASELINES)}, pretrained, a RUN_DIR, or your own as module:Class",
    )
    add("--episodes", type=int, default=100, metavar="N", help="Default: 100.")
    add("--seed", type=int, default=0, metavar="N", help="Of the first episode. Default: 0.")
    add_room_flags(parser, "the agent's own, else the game's")
    add("--json", action="store_true", help="Print the result as JSON.")


def run(arguments: argparse.Namespace) -> int:
    from seldcore.navigation.evaluation import evaluate

    options = room_options(arguments)
    with progress_bar("Playing") as progress:
        result = evaluate(arguments.agent, arguments.episodes, arguments.seed, progress, **options)
    summary = {"agent": arguments.agent, **result.summary()}
    print(json.dumps(summary, indent=2) if arguments.json else _table(summary, result.compared))
    if result.shortcoming:
        print(result.shortcoming, file=sys.stderr)
    return 0


def _table(summary: dict[str, Any], compared: str) -> str:
    rows = {
        "Wins": f"{summary['wins']} of {summary['episodes']} ({summary['win_rate']:.1%})",
        "Lost, out of steps": f"{summary['losses']}, {summary['timeouts']}",
        "Mean steps": f"{summary['mean_steps']:.1f}",
    }
    if summary["steps_over_fewest"]:
        best = "fewest possible" if summary["fewest_is_exact"] else "oracle's"
        steps = f"{summary['mean_fewest_steps']:.1f} steps"
        scope = steps if compared == "all" else "its steps, in the episodes won"
        rows[f"Over the {best}"] = f"{summary['steps_over_fewest']:.2f} × {scope}"
    rows["Mean reward"] = f"{summary['mean_reward']:.1f}"
    return "\n".join(f"{name:26}{value}" for name, value in rows.items())
