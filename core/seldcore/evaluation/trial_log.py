"""The file that keeps every trial as it ends, from which an interrupted search resumes."""

import json
from dataclasses import asdict
from pathlib import Path

from seldcore.errors import InputError
from seldcore.evaluation.metrics import Scores
from seldcore.evaluation.tuning import Trial
from seldcore.files import PathLike, explaining_writes, json_value, read_text
from seldcore.localisation.settings import SLIDERS, LocateSettings
from seldcore.outputs import Purpose, atomic_write

MAX_LOG_BYTES = 2**28
_HEADER = {"format": "seldviz trials", "version": 1}
_NEW_LOG = Purpose("a trial log", irreplaceable="is not a trial log that this release reads")


class TrialLog:
    """JSON lines, which are only ever added to. `search` tells one search's from another's."""

    def __init__(self, path: PathLike, search: str) -> None:
        self.path, self._output, self._search = Path(path), path, search

    def resume(self, start: LocateSettings) -> list[Trial]:
        """This search's trials so far. It leaves the file ready for more."""
        text = read_text(self.path, MAX_LOG_BYTES) if self.path.exists() else ""
        header, *lines = text.splitlines() or [""]
        if _parsed(header) != _HEADER:
            with atomic_write(self._output, _NEW_LOG) as temporary:
                temporary.write_text(json.dumps(_HEADER) + "\n", encoding="utf-8")
            return []
        if not text.endswith("\n"):
            self._add("")
        trials: list[Trial] = []
        for entry in map(_parsed, lines):
            if (entry.get("search"), entry.get("trial")) == (self._search, len(trials)):
                try:
                    settings = start.changed({name: entry[name] for name in SLIDERS})
                    trials.append(Trial(len(trials), settings, Scores(**entry["counts"])))
                except (KeyError, TypeError, InputError):
                    continue  # a damaged trial is run again
        return trials

    def add(self, trial: Trial) -> None:
        values = {name: getattr(trial.settings, name) for name in SLIDERS}
        entry = {"search": self._search, "trial": trial.number, **values}
        self._add(json.dumps(entry | {"counts": asdict(trial.scores)}))

    def _add(self, line: str) -> None:
        with explaining_writes(self.path), self.path.open("a", encoding="utf-8") as file:
            file.write(line + "\n")


def _parsed(line: str) -> dict:
    """Empty for a line that is damaged, or that an interruption has cut short."""
    try:
        entry = json_value(line, "")
    except ValueError:
        return {}
    return entry if isinstance(entry, dict) else {}
