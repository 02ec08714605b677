"""A training run in a folder: begun or resumed, and saved as it goes."""

import dataclasses
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import filelock
import torch
from gymnasium.vector import VectorEnv

from seldcore.agents import checkpoints, run_files
from seldcore.agents.run_files import SETTINGS, WEIGHTS, Metrics
from seldcore.agents.run_options import comparisons, options_of_game, storable, with_layout
from seldcore.agents.settings import LIVE_SETTINGS, PRESETS, TrainingSettings, training_settings
from seldcore.agents.training import Counts, Trainer
from seldcore.agents.training_environments import Wrapped, options_of_env
from seldcore.errors import InputError
from seldcore.files import PathLike, explaining_writes
from seldcore.navigation.games.registry import as_stored
from seldcore.navigation.options import replaced
from seldcore.outputs import FileInTheWay, FileInUse

SAVE_EVERY_S = 2.0
_LOCK = ".seldviz-run.lock"
"""Locking empties this file, so its name is one that nothing else uses."""


class Run:
    """Trains an agent in a folder. If the folder holds a run already, that run goes on.

    Use it in a `with` block, which saves at the end, and call `advance` for as long as you like.

    Parameters
    ----------
    folder : str or path
        Where the settings, the metrics and the weights are kept.
    env_options : dict, optional
        Options of the environment, as numbers, words and paths. A `game` of your own is kept by
        its name, and must be given again to resume.
    env : gymnasium.Env, VectorEnv or callable, optional
        In place of `env_options`: an `OtoWorld` in any wrappers, which is copied for each room; a
        function that makes one; or a wrapped vector environment. It must be given again to resume.
    overwrite : bool
        Whether it may replace a settings.toml or metrics.csv that is not its own.
    **changes
        Fields of `TrainingSettings`, such as `preset`, `seed` or `discount`. When a run is resumed,
        only `LIVE_SETTINGS` may differ from what it began with.

    Attributes
    ----------
    history : list of Metrics
        The rows of metrics.csv.
    trainer : Trainer
        Its `counts` has the `steps`, `episodes` and `time_s` so far.
    resumed : bool

    Examples
    --------
    >>> with Run("my-run", {"n_sources": 1}, seed=3) as run:  # doctest: +SKIP
    ...     while run.trainer.counts.steps < 500:
    ...         run.advance()
    """

    def __init__(
        self,
        folder: PathLike,
        env_options: Mapping[str, Any] | None = None,
        *,
        env: Wrapped | None = None,
        overwrite: bool = False,
        **changes: Any,
    ) -> None:
        self.folder = Path(folder)
        self.resumed = (self.folder / WEIGHTS).exists()
        self.history: list[Metrics] = []
        self.planned_s = 0.0
        """The training time at which the latest command meant to stop."""
        if env is not None and env_options:
            raise InputError("env has its own options; give those to it, and leave these out.")
        given = options_of_env(env) if env is not None else env_options or {}
        options, self._env, self._game = storable(given), env, given.get("game")
        run_files.require_room_for_run(self.folder, self.resumed, overwrite)
        if self.resumed:
            self._lock = self._locked()
            try:
                self._resume(options, changes)
            except BaseException:
                self._lock.release()
                raise
        else:
            self._begin(options, changes)
            self._lock = self._locked()
        self._saved_s = self.trainer.counts.time_s
        self._write_all(overwrite)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, *error: object) -> None:
        try:
            if kind is None:
                self.save()
                if self._weights_are_behind:
                    self._write_checkpoint()
        finally:
            self._lock.release()

    def advance(self) -> Metrics | None:
        """Take one step in every room, and learn from it.

        Returns
        -------
        Metrics or None
            The table's new row, about every two seconds, when the run has also been saved.
        """
        self.trainer.step()
        time_s = self.trainer.counts.time_s
        # Rows come faster at first, when most is learned.
        due = time_s - self._saved_s >= min(SAVE_EVERY_S, 0.5 + time_s / 30)
        return self.save() if due else None

    def save(self) -> Metrics | None:
        if self.trainer.counts.time_s == self._saved_s:
            return None
        self.history.append(self.trainer.metrics())
        self._saved_s = self.trainer.counts.time_s
        # Training goes on while another program holds a file, and the next save catches up.
        self._weights_are_behind = True
        with suppress(FileInUse):
            self._write_checkpoint()
        # The weights hold the table too, so one that is open or was edited is left as it is.
        with suppress(FileInUse, FileInTheWay):
            run_files.write_metrics(self.folder, self.history)
        return self.history[-1]

    def change(self, changes: Mapping[str, Any]) -> None:
        self.trainer.settings = self._changed(self.trainer.settings, changes)
        with suppress(FileInUse):  # the weights record the change too
            run_files.write_settings(self.folder, self.trainer.settings, self.env_options)

    def _begin(self, options: dict[str, Any], changes: Mapping[str, Any]) -> None:
        if isinstance(self._env, VectorEnv):
            changes = {"rooms": self._env.num_envs, **changes}
        settings = training_settings(**changes)
        presets = PRESETS[settings.preset].env_options if self._env is None else {}
        self._game = game = self._game or options.get("game") or presets.get("game")
        options = presets | replaced(options_of_game(game), options)
        self.env_options = with_layout(options, game, settings.seed)
        self.trainer = self._new_trainer(settings)

    def _new_trainer(self, settings: TrainingSettings, counts: Counts | None = None) -> Trainer:
        options = as_stored(self.env_options) | ({"game": self._game} if self._game else {})
        return Trainer(settings, options, counts, self._env)

    def _resume(self, options: dict[str, Any], changes: Mapping[str, Any]) -> None:
        path = self.folder / WEIGHTS
        tensors, description = checkpoints.read_checkpoint(path)
        if "history" not in tensors:
            raise InputError(
                f"{path} is a saved agent, not a run that can go on; use a new folder."
            )
        if not (self.folder / SETTINGS).exists():
            stored = training_settings(**description["settings"])
            run_files.write_settings(self.folder, stored, description["environment"])
        settings, self.env_options = run_files.read_settings(self.folder)
        written = settings.values() | self.env_options
        began = description["settings"] | description["environment"]
        for name in sorted((written.keys() | began.keys()) - set(LIVE_SETTINGS)):
            if written.get(name) != began.get(name):
                raise InputError(
                    f"{path} was trained with {name} = {began.get(name)}, but {SETTINGS} beside it "
                    f"has {written.get(name)}; put that back, or use a new folder."
                )
        for name, (kept, given) in comparisons(self.env_options, options).items():
            self._require_same(name, kept, given)
        if description.get("wrapped", False) != (self._env is not None):
            wanted = "give it as env again" if self._env is None else "leave env out"
            raise InputError(f"{self.folder} began in another kind of environment; {wanted}.")
        counts = Counts(**description["counts"])
        self.trainer = self._new_trainer(self._changed(settings, changes), counts)
        self.planned_s = description["planned_s"]
        self.history = run_files.rows_of(tensors["history"].tolist())
        checkpoints.restore_learner(self.trainer.learner, tensors, path)

    def _changed(self, settings: TrainingSettings, changes: Mapping[str, Any]) -> TrainingSettings:
        changed = settings.changed(changes)
        for name in settings.declared().keys() - LIVE_SETTINGS:
            self._require_same(name, getattr(settings, name), getattr(changed, name))
        return changed

    def _require_same(self, name: str, began: Any, given: Any) -> None:
        if began != given:
            raise InputError(
                f"{self.folder} holds a run with {name} = {began}, not {given}; "
                "leave that out to go on with it, or use a new folder."
            )

    def _locked(self) -> filelock.FileLock:
        lock = filelock.FileLock(self.folder / _LOCK, blocking=False)
        with explaining_writes(self.folder):
            try:
                lock.acquire()
            except filelock.Timeout as error:
                raise InputError(
                    f"{self.folder} is being trained already; stop that, or use a new folder."
                ) from error
        return lock

    def _write_all(self, overwrite: bool) -> None:
        self._write_checkpoint()
        run_files.write_settings(self.folder, self.trainer.settings, self.env_options)
        with suppress(FileInUse):
            run_files.write_metrics(self.folder, self.history, overwrite)

    def _write_checkpoint(self) -> None:
        """One file holds all that resuming needs, so a kill cannot leave its parts at odds."""
        tensors = checkpoints.learner_tensors(self.trainer.learner)
        tensors["history"] = torch.tensor(self.history, dtype=torch.float64)
        description = {
            "settings": self.trainer.settings.values(),
            "environment": self.env_options,
            "counts": dataclasses.asdict(self.trainer.counts),
            "planned_s": self.planned_s,
            "wrapped": self._env is not None,
        }
        checkpoints.write_checkpoint(self.folder / WEIGHTS, tensors, description, overwrite=True)
        self._weights_are_behind = False
