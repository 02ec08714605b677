"""Searching a preset's four parameters with hyperopt's Tree-structured Parzen Estimator."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from seldcore.evaluation.metrics import METRICS, Scorer, Scores, pooled
from seldcore.localisation.settings import LocateSettings
from seldcore.progress import Progress, unreported
from seldcore.settings import Settings, setting
from seldcore.spatial.tracks import Span, Track

if TYPE_CHECKING:  # the window shows `TuneSettings` before numba has loaded
    from seldcore.localisation.pipeline import Pipeline

BATCH = 4
"""Trials that are suggested together. It is fixed, so that no result depends on the cores."""


@dataclass(frozen=True)
class TuneSettings(Settings):
    """What a search optimises, and for how long.

    Parameters
    ----------
    metric : str
        A key of `metrics.METRICS`.
    trials : int
        How many settings are tried, from 1 to 100,000.
    seed : int

    Examples
    --------
    >>> TuneSettings(metric="f20", trials=50).seed
    0
    """

    metric: str = setting(
        "frame_recall", "Metric", "What the search makes best.", choices=tuple(METRICS)
    )
    trials: int = setting(1000, "Trials", "How many settings are tried.", low=1, high=100_000)
    seed: int = setting(0, "Seed", "The same seed gives the same trials.", high=2**31 - 1)


@dataclass(frozen=True)
class Trial:
    number: int
    """From 0, which tries the settings that the search started from."""
    settings: LocateSettings
    scores: Scores


class Example:
    """A recording's pipeline, which keeps its maps, and the reference to score it against.

    Parameters
    ----------
    pipeline : Pipeline
    reference : sequence of Track
    span : (float, float), optional
        The start and end of the stretch to score, in seconds. Left out, it is the whole recording.

    See Also
    --------
    tune : Has an example.
    """

    def __init__(
        self, pipeline: "Pipeline", reference: Sequence[Track], span: Span | None = None
    ) -> None:
        self.pipeline, self._span = pipeline, span
        start_s, end_s = span or (0.0, pipeline.recording.duration_s)
        self._scorer = Scorer(reference, end_s, start_s)

    def score(self, settings: LocateSettings, progress: Progress = unreported) -> Scores:
        result = self.pipeline.run(settings, self._span, progress)
        return self._scorer.score(result.find_sources(progress)[0])


def best_trial(trials: Iterable[Trial], metric: str) -> Trial:
    """Of equals, the one with the best F-score, and then the earliest."""
    return min(trials, key=lambda t: (_loss(t, metric), _loss(t, "f20"), t.number))


def _loss(trial: Trial, metric: str) -> float:
    return METRICS[metric].loss(getattr(trial.scores, metric))


def search(
    evaluate: Callable[[list[LocateSettings]], Iterable[Scores]],
    start: LocateSettings,
    options: TuneSettings,
    done: Sequence[Trial] = (),
) -> Iterator[Trial]:
    """Yield the trials that follow `done`. They are those of a search that was never stopped."""
    trials = list(done)
    estimator = _Estimator(start, options)
    while len(trials) < options.trials:
        first = len(trials) // BATCH * BATCH
        estimator.learn(trials[:first])
        numbers = range(len(trials), min(first + BATCH, options.trials))
        batch = [estimator.suggest(number) if number else start for number in numbers]
        for number, settings, scores in zip(numbers, batch, evaluate(batch), strict=True):
            trials.append(Trial(number, settings, scores))
            yield trials[-1]


def tune(
    examples: Sequence[Example],
    start: LocateSettings,
    options: TuneSettings | None = None,
    on_trial: Callable[[Trial], None] = lambda trial: None,
    progress: Progress = unreported,
    done: Sequence[Trial] = (),
) -> Trial:
    """Search eps, MinPts, rel_pk and min_sep for the best pooled score, on this thread.

    Parameters
    ----------
    examples : sequence of Example
    start : LocateSettings
        The first trial. Its preset gives the ranges, and its other settings stay fixed.
    options : TuneSettings, optional
    on_trial : callable, optional
        Is given each `Trial` as it ends. It may raise `Cancelled`.
    progress : callable, optional
        Is called with the share of the trials that is done. It may raise `Cancelled`.
    done : sequence of Trial, optional
        The trials of an earlier call, to go on from.

    Returns
    -------
    Trial
        The best one, with its `settings` and `scores`.

    Examples
    --------
    >>> from seldcore.localisation.pipeline import Pipeline
    >>> from seldcore.simulation.scenes import SceneSettings, make_scene
    >>> scene = make_scene(SceneSettings(duration_s=2), seed=1)
    >>> example = Example(Pipeline(scene.recording), scene.reference)
    >>> tune([example], LocateSettings(), TuneSettings("f20", trials=4)).scores.f20 > 0.8
    True
    """
    options = options or TuneSettings()
    trials = list(done)

    def report(_: float) -> None:
        progress(min(len(trials) / options.trials, 1))

    def evaluate(batch: list[LocateSettings]) -> Iterator[Scores]:
        for settings in batch:
            yield pooled(example.score(settings, report) for example in examples)

    for trial in search(evaluate, start, options, done):
        trials.append(trial)
        on_trial(trial)
        report(0)
    return best_trial(trials, options.metric)


class _Estimator:
    """hyperopt's TPE, asked for one suggestion at a time. Values fall on the sliders' steps."""

    def __init__(self, start: LocateSettings, options: TuneSettings) -> None:
        import hyperopt

        self._start, self._options = start, options
        self._ranges = start.search_ranges
        self._steps = {name: start.declared()[name].step for name in self._ranges}
        space = {
            name: hyperopt.hp.uniform(name, low - step / 2, high + step / 2)
            for (name, (low, high)), step in zip(
                self._ranges.items(), self._steps.values(), strict=True
            )
        }
        self._domain = hyperopt.Domain(lambda _: None, space)
        self._history = hyperopt.Trials()

    def learn(self, trials: Sequence[Trial]) -> None:
        """Take in those of `trials` that are new."""
        import hyperopt
        from hyperopt.fmin import generate_trial

        for trial in trials[len(self._history) :]:
            values = {name: getattr(trial.settings, name) for name in self._ranges}
            document = generate_trial(
                trial.number, {name: self._snapped(name, v) for name, v in values.items()}
            )
            document["state"] = hyperopt.JOB_STATE_DONE
            loss = _loss(trial, self._options.metric)
            document["result"] = {"status": hyperopt.STATUS_OK, "loss": loss}
            self._history.insert_trial_doc(document)
        self._history.refresh()

    def suggest(self, number: int) -> LocateSettings:
        import hyperopt

        seed = int(np.random.default_rng([self._options.seed, number]).integers(2**31))
        (document,) = hyperopt.tpe.suggest([number], self._domain, self._history, seed)
        drawn = document["misc"]["vals"]
        return self._start.changed({name: self._snapped(name, drawn[name][0]) for name in drawn})

    def _snapped(self, name: str, value: float) -> float:
        step, (low, high) = self._steps[name], self._ranges[name]
        return float(min(max(round(round(value / step) * step, 9), low), high))
