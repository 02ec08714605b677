"""A run's folder: its settings, its metrics table and its weights. Nothing here needs torch."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from seldcore.agents.settings import TrainingSettings, training_settings
from seldcore.errors import InputError
from seldcore.files import (
    naming,
    read_document,
)
from seldcore.outputs import Output, Purpose, require_writable, write_csv, write_document

SETTINGS, METRICS, WEIGHTS = "settings.toml", "metrics.csv", "weights.safetensors"
_KIND, _VERSION = "training run", 2
"""Version 2 adds games and senses to the options. One that names no game means `find`."""
RUN_WEIGHTS = Purpose("a training run's weights")
_NEW_RUN = Purpose("a new run", irreplaceable=f"exists, but there is no {WEIGHTS} to go on from")


class Metrics(NamedTuple):
    """A row of the table. Means are over what happened since the row before, else NaN."""

    time_s: float
    steps: int
    episodes: int
    win_rate: float
    episode_steps: float
    episode_reward: float
    loss: float
    epsilon: float
    si_sdr_db: float
    si_sir_db: float


def rows_of(table: list[list[float]]) -> list[Metrics]:
    return [Metrics(row[0], int(row[1]), int(row[2]), *row[3:]) for row in table]


def write_settings(
    folder: Path, settings: TrainingSettings, env_options: Mapping[str, Any]
) -> None:
    """A run's settings are there to be edited, and are read before they are written again."""
    table = {"training": settings.values(), "environment": dict(env_options)}
    write_document(folder / SETTINGS, _KIND, _VERSION, table, overwrite=True)


def read_settings(folder: Path) -> tuple[TrainingSettings, dict[str, Any]]:
    path = folder / SETTINGS
    table = read_document(path, _KIND, _VERSION)
    if not all(isinstance(table.get(name), dict) for name in ("training", "environment")):
        raise InputError(
            f"{path} lacks [training] or [environment]; restore it, or use a new folder."
        )
    with naming(path):
        return training_settings(**table["training"]), table["environment"]


def _is_our_table(file: Path) -> bool:
    """Whether it has our columns and no others. A crash may have cut it short."""
    header = ",".join(Metrics._fields).encode()
    with file.open("rb") as opened:
        start = opened.read(len(header) + 1)
    return start.rstrip() == header or header.startswith(start)


_TABLE = Purpose("a training run's metrics", _is_our_table, rebuilt=True)


def require_room_for_run(folder: Path, resumed: bool, overwrite: bool) -> None:
    """Refuse a folder in which the run would replace somebody's files."""
    for name in [METRICS] if resumed else [SETTINGS, METRICS]:
        output = Output(folder / name, overwrite=overwrite)
        require_writable(output, _TABLE if resumed else _NEW_RUN)


def write_metrics(folder: Path, rows: Iterable[Metrics], overwrite: bool = False) -> None:
    write_csv(folder / METRICS, [Metrics._fields, *map(_cells, rows)], _TABLE, overwrite)


def _cells(row: Metrics) -> list[Any]:
    return [
        value if isinstance(value, int) else "" if value != value else f"{value:.6g}"
        for value in row
    ]
