"""Tuning on labelled files: on many workers, with files held out, and resumably."""

import hashlib
import uuid
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from itertools import pairwise, product
from pathlib import Path

import numpy as np

from seldcore.audio.recording import Recording, open_recording
from seldcore.errors import InputError
from seldcore.evaluation.annotations import read_annotation
from seldcore.evaluation.metrics import Scores, pooled
from seldcore.evaluation.references import reference_beside
from seldcore.evaluation.trial_log import TrialLog
from seldcore.evaluation.tuning import Example, Trial, TuneSettings, best_trial, search
from seldcore.files import PathLike
from seldcore.localisation.pipeline import Pipeline
from seldcore.localisation.settings import LocateSettings
from seldcore.parallel import Workers
from seldcore.progress import Progress, unreported

Opener = Callable[[Path], Recording]
Task = tuple[Path, LocateSettings]

_WORTH_WORKERS_S = 6000
"""Trials times seconds of sound. A smaller search on one file ends before workers would start."""

_FILES_KEPT_WHOLE = 20
_examples: dict[str, dict[Path, Example]] = {}
"""What this process has mapped, for each search that is using it as a worker."""


@dataclass(frozen=True)
class Comparison:
    files: list[Path]
    start: Scores
    tuned: Scores


@dataclass(frozen=True)
class Tuning:
    best: Trial
    trials: list[Trial] = field(repr=False)
    resumed: int
    """How many of the trials came from the log."""
    tuned_on: Comparison
    held_out: Comparison | None


def tune_files(
    files: Sequence[PathLike],
    start: LocateSettings,
    options: TuneSettings,
    workers: Workers,
    *,
    hold_out: float = 0.25,
    log: PathLike | None = None,
    opener: Opener = open_recording,
    on_problem: Callable[[str], None] = lambda sentence: None,
    on_trial: Callable[[Trial], None] = lambda trial: None,
    progress: Progress = unreported,
) -> Tuning:
    """Tune on recordings that have STEM.csv beside them, less a share that is held out.

    Parameters
    ----------
    files : sequence of paths
    start : LocateSettings
        Where the search starts. Its preset gives the ranges.
    options : TuneSettings
    workers : seldcore.parallel.Workers
        The processes that map and score the files.
    hold_out : float, optional
        The share of the files that the search never sees, from 0 to below 1.
    log : path, optional
        A file that keeps every trial, and from which the same search resumes.
    opener : callable, optional
        Gives a path's `Recording`. It must be picklable.
    on_problem : callable, optional
        Is given a sentence for each file that cannot be used. That file is left out.
    on_trial : callable, optional
        Is given each `Trial`, those from the log included.
    progress : callable, optional
        Is called with the share of the first pass over the files that is done.

    Returns
    -------
    Tuning
        The best trial, all trials, and the scores before and after on both sets of files.

    Examples
    --------
    >>> from seldcore.evaluation.scene_files import write_scenes
    >>> from seldcore.simulation.scenes import SceneSettings
    >>> files = write_scenes("scenes", SceneSettings(duration_s=1), count=2)
    >>> with Workers(1) as workers:
    ...     tuning = tune_files(files, LocateSettings(), TuneSettings(trials=2), workers)
    >>> len(tuning.trials), len(tuning.held_out.files)
    (2, 1)
    """
    if not 0 <= hold_out < 1:
        raise InputError(f"The share held out cannot be {hold_out:g}; give 0 or more, below 1.")
    key = uuid.uuid4().hex
    try:
        before = {}
        paths = [Path(file).absolute() for file in files]
        for first in workers.map(partial(_score, key, opener, start), paths, progress):
            if first.value is None:
                on_problem(str(first.error))
            else:
                before[first.item] = first.value
        if not before:
            raise InputError(
                "No recording could be used; give a folder of STEM.wav and STEM.csv pairs, "
                "as `seldviz synth` writes them."
            )
        # A single file was mapped in this process, so a short search is quickest here.
        lone = None if workers.on_cluster else _examples.get(key, {}).get(paths[0])
        brief = lone and options.trials * lone.pipeline.recording.duration_s <= _WORTH_WORKERS_S
        workers = Workers(1) if brief else workers
        used, held = _split(list(before), hold_out, options.seed)
        record = TrialLog(log, _search_name(used, start, options, opener)) if log else None
        trials = record.resume(start)[: options.trials] if record else []
        resumed = len(trials)
        for trial in trials:
            on_trial(trial)
        for trial in search(partial(_evaluate, workers, key, opener, used), start, options, trials):
            if record:
                record.add(trial)
            trials.append(trial)
            on_trial(trial)

        best = best_trial(trials, options.metric)
        tuned_on = Comparison(used, pooled(before[file] for file in used), best.scores)
        held_out = None
        if held:
            (after,) = _evaluate(workers, key, opener, held, [best.settings])
            held_out = Comparison(held, pooled(before[file] for file in held), after)
        return Tuning(best, trials, resumed, tuned_on, held_out)
    finally:
        _drop_cached(key)
        if workers.on_cluster:  # whose workers outlive this search
            with suppress(Exception):
                list(workers.map(_drop_cached, [key] * workers.count, pinned=True))


def _split(files: list[Path], share: float, seed: int) -> tuple[list[Path], list[Path]]:
    """At least one file is tuned on, and if there are more, at least one is held out."""
    count = min(max(round(share * len(files)), share > 0), len(files) - 1)
    held = set(np.random.default_rng(seed).permutation(len(files))[:count].tolist())
    return [file for i, file in enumerate(files) if i not in held], [files[i] for i in sorted(held)]


def _search_name(
    files: Iterable[Path], start: LocateSettings, options: TuneSettings, opener: Opener
) -> str:
    """A digest of what decides the trials' results. More trials continue the same search."""
    digest = hashlib.sha256(
        repr((version("seldviz"), start, options.metric, options.seed)).encode()
    )
    for file in files:
        recording = opener(file)
        # A few excerpts tell other audio, or another convention, without reading hours of it.
        for first in np.linspace(0, recording.frames, 16, endpoint=False, dtype=int).tolist():
            digest.update(recording.read(first, first + 1024).tobytes())
        digest.update(f"{recording.frames} {recording.sample_rate}".encode())
        digest.update(_reference_of(file).read_bytes())
    return digest.hexdigest()[:16]


def _evaluate(
    workers: Workers, key: str, opener: Opener, files: list[Path], batch: list[LocateSettings]
) -> list[Scores]:
    """Each worker takes the same run of the files every time, and so maps no others."""
    tasks = list(product(files, batch))
    edges = np.linspace(0, len(tasks), min(workers.count, len(tasks)) + 1).round().astype(int)
    shares = [_WorkerTasks(tasks[a:b]) for a, b in pairwise(edges)]
    scores: list[Scores] = []
    for outcome in workers.map(partial(_score_tasks, key, opener), shares, pinned=True):
        if outcome.value is None:
            raise InputError(outcome.error)
        scores += outcome.value
    return [pooled(scores[trial :: len(batch)]) for trial in range(len(batch))]


class _WorkerTasks(list[Task]):
    def __str__(self) -> str:
        return f"A trial on {self[0][0].name} and the files after it"


def _score_tasks(key: str, opener: Opener, share: _WorkerTasks) -> list[Scores]:
    return [_score(key, opener, settings, file) for file, settings in share]


def _score(key: str, opener: Opener, settings: LocateSettings, file: Path) -> Scores:
    examples = _examples.setdefault(key, {})
    if file not in examples:
        examples[file] = Example(
            Pipeline(opener(file)), read_annotation(_reference_of(file)).tracks
        )
    try:
        return examples[file].score(settings)
    finally:
        # A folder can hold more files than may be open at once, or than memory has room for.
        if len(examples) > _FILES_KEPT_WHOLE:
            examples[file].pipeline.release()


def _reference_of(file: Path) -> Path:
    reference = reference_beside(file)
    if reference is None:
        raise InputError(f"{file} has no reference beside it; add {file.stem}.csv or remove it.")
    return reference


def _drop_cached(key: str) -> None:
    _examples.pop(key, None)
