"""The paper's experiment (its section 5), and its figures 3 and 4.

    python -m benchmarks.agents_paper -o FIGURES.png [--full]

One fixed layout in the anechoic 8 × 8 m room, the phone and the siren, the dense reward, and 135
episodes of at most 1,000 steps. Without --full the sound and the learning are scaled down: excerpts
of 0.125 s for 4 s, and an update every 50 steps for one every step.
"""

import argparse
import tempfile

import numpy as np
from matplotlib.figure import Figure

from seldcore.agents.run import Run
from seldcore.agents.run_files import Metrics
from seldcore.navigation.evaluation import evaluate
from seldcore.outputs import Purpose, atomic_write
from seldviz.cli.terminal import progress_bar


def train(episodes: int, seed: int, full: bool) -> tuple[list[Metrics], dict]:
    """A row of metrics for each episode, and the environment's options."""
    options = {} if full else {"observation_s": 0.125}
    changes = {} if full else {"steps_per_update": 50, "target_updates": 10}
    rows: list[Metrics] = []
    with (
        tempfile.TemporaryDirectory() as folder,
        Run(folder, options, preset="paper", seed=seed, **changes) as run,
        progress_bar("Training") as progress,
    ):
        while len(rows) < episodes:
            run.trainer.step()
            if run.trainer.counts.episodes > len(rows):
                rows.append(run.trainer.metrics())
                progress(len(rows) / episodes)
    return rows, run.env_options


def draw(steps: dict[str, np.ndarray], rows: list[Metrics]) -> Figure:
    figure = Figure(figsize=(10, 4), layout="constrained")
    axes = figure.subplot_mosaic([["steps", "reward"], ["steps", "separation"]])
    episodes = np.arange(1, len(rows) + 1)
    for name, counts in steps.items():
        axes["steps"].plot(episodes, counts, linewidth=1, label=f"{name}, mean {counts.mean():.0f}")
    axes["steps"].set(
        title="Figure 3: steps to finish", xlabel="Episode", ylabel="Steps", yscale="log"
    )
    axes["steps"].legend()
    axes["reward"].plot(episodes, [row.episode_reward / row.episode_steps for row in rows])
    axes["reward"].set(title="Figure 4: reward and separation", ylabel="Mean reward a step")
    axes["separation"].plot(episodes, [row.si_sir_db for row in rows], label="SI-SIR")
    axes["separation"].plot(episodes, [row.si_sdr_db for row in rows], label="SI-SDR")
    axes["separation"].set(xlabel="Episode", ylabel="dB")
    axes["separation"].legend()
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", required=True)
    parser.add_argument("--episodes", type=int, default=135)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--full", action="store_true")
    arguments = parser.parse_args()
    rows, options = train(arguments.episodes, arguments.seed, arguments.full)
    steps = {"paper's agent": np.array([row.episode_steps for row in rows])}
    steps |= {name: evaluate(name, len(rows), **options).steps for name in ("random", "oracle")}
    with atomic_write(
        arguments.output, Purpose("a benchmark's figure"), overwrite=True
    ) as temporary:
        draw(steps, rows).savefig(temporary, dpi=90)
    for name, counts in steps.items():
        print(f"{name}: {counts.mean():.0f} steps, {np.mean(counts < 1000):.0%} won")
    sir = [row.si_sir_db for row in rows]
    print(
        f"SI-SIR {min(sir):.1f} to {max(sir):.1f} dB, last {sir[-1]:.1f}; {rows[-1].time_s:.0f} s"
    )


if __name__ == "__main__":
    main()
