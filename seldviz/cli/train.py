"""Train an agent to win OtoWorld by ear.

Give the same RUN_DIR again to go on from where a run stopped, however it stopped.
"""

import argparse
import math
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from seldcore.agents.run_files import Metrics
from seldcore.agents.settings import TrainingSettings
from seldcore.errors import InputError
from seldcore.navigation.settings import Senses
from seldviz.cli.room_flags import add_room_flags, room_options
from seldviz.cli.terminal import add_overwrite_flag, add_setting_flags, given_settings, new_bar

if TYPE_CHECKING:
    from seldcore.agents.run import Run

MINUTES = 3.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="RUN_DIR", help="The run's folder.")
    add(
        "--minutes",
        type=float,
        metavar="M",
        help=f"How long to train. Default: what an interrupted run has left, else {MINUTES:g}.",
    )
    add("--steps", type=int, metavar="N", help="Stop at this many steps, for a repeatable run.")
    add_overwrite_flag(parser)
    add_room_flags(parser, "the game's")
    add_setting_flags(parser, TrainingSettings)
    add_setting_flags(parser, Senses, ["observation_s"])
    parser.epilog = (
        "The defaults shown are the default preset's, except that it trains find with "
        "--max-steps 100. Both presets train with --dense-reward 1."
    )


def run(arguments: argparse.Namespace) -> int:
    for name in ("minutes", "steps"):
        if (value := getattr(arguments, name)) is not None and not 0 < value < math.inf:
            raise InputError(f"--{name} cannot be {value}; give a number above 0.")
    options = room_options(arguments)

    from seldcore.agents.run import Run

    changes = given_settings(arguments, TrainingSettings)
    with (
        Run(arguments.output, options, overwrite=arguments.overwrite, **changes) as training,
        _interruptions() as interrupted,
    ):
        counts = training.trainer.counts
        if arguments.minutes or (not arguments.steps and counts.time_s >= training.planned_s):
            training.planned_s = counts.time_s + 60 * (arguments.minutes or MINUTES)
        if training.resumed:
            print(f"Resuming {arguments.output} at step {counts.steps:,}.", file=sys.stderr)
        if training.trainer.shortcoming:
            print(training.trainer.shortcoming, file=sys.stderr)
        by_steps = arguments.steps and not arguments.minutes
        end_s = math.inf if by_steps else training.planned_s
        _train(training, end_s, arguments.steps or math.inf, interrupted)
    totals = f"{counts.steps:,} steps in {counts.time_s:.0f} s"
    print(f"{arguments.output}: {totals}.", _summary(training.history))
    if interrupted.is_set():
        print("Stopped and saved. Give the same folder again to go on.", file=sys.stderr)
    return 130 if interrupted.is_set() else 0


def _train(training: "Run", end_s: float, end_steps: float, interrupted: Event) -> None:
    counts, start_s = training.trainer.counts, training.trainer.counts.time_s
    layout = "{percentage:3.0f}% |{bar:12}| {elapsed}<{remaining} {desc}"
    with new_bar(1000, "", layout, delay_s=0) as bar:
        while counts.time_s < end_s and counts.steps < end_steps and not interrupted.is_set():
            if training.advance():
                bar.set_description_str(_summary(training.history), refresh=False)
            done = max((counts.time_s - start_s) / (end_s - start_s), counts.steps / end_steps)
            bar.update(int(1000 * min(done, 1)) - bar.n)


def _summary(history: list[Metrics]) -> str:
    played = [row for row in history if not math.isnan(row.win_rate)]
    if not played:
        return "No episode has ended yet."
    last, newest = played[-1], history[-1]
    text = f"Wins {last.win_rate:.0%} in {last.episode_steps:.1f} steps"
    text += f", epsilon {newest.epsilon:.2f}"
    return text if math.isnan(newest.si_sir_db) else f"{text}, SI-SIR {newest.si_sir_db:.1f} dB"


@contextmanager
def _interruptions() -> Iterator[Event]:
    """Ctrl-C and a polite kill wait for the step in hand, so that what is saved is whole."""
    interrupted = Event()

    def stop(*_: object) -> None:
        if interrupted.is_set():
            raise KeyboardInterrupt
        interrupted.set()

    previous = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield interrupted
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
