"""Search a preset's four parameters for the best score on labelled recordings."""

import argparse
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from seldcore.audio.parts import recordings_in
from seldcore.audio.recording import open_recording
from seldcore.evaluation.folder_tuning import Tuning, tune_files
from seldcore.evaluation.metrics import METRICS
from seldcore.evaluation.references import reference_beside
from seldcore.evaluation.tuning import Trial, TuneSettings
from seldcore.localisation.settings import (
    SETTINGS_FILE,
    SLIDERS,
    LocateSettings,
    save_settings,
)
from seldcore.outputs import Output, require_writable
from seldcore.parallel import Workers
from seldcore.wording import counted
from seldviz.cli.locate_flags import add_locate_flags, add_worker_flags, locate_settings
from seldviz.cli.recording_flags import add_recording_flags, recording_options
from seldviz.cli.terminal import (
    add_overwrite_flag,
    add_setting_flags,
    complain,
    given_settings,
    new_bar,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", type=Path, nargs="+", metavar="DIR", help="Recordings, each beside its STEM.csv.")
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="FILE.toml",
        help="The best settings. Trials go to FILE.trials.jsonl, so the same command resumes.",
    )
    add_overwrite_flag(parser)
    add_setting_flags(parser, TuneSettings)
    add(
        "--hold-out",
        type=float,
        default=0.25,
        metavar="SHARE",
        help="The share of the files that is kept out of the search to report on. Default: 0.25.",
    )
    fixed = [name for name in LocateSettings.declared() if name not in SLIDERS]
    add_locate_flags(parser, fixed)
    add_recording_flags(parser)
    add_worker_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    options = TuneSettings(**given_settings(arguments, TuneSettings))
    start = locate_settings(arguments)
    files = list(recordings_in(arguments.inputs))
    inputs = [arguments.settings, arguments.geometry, *files, *map(reference_beside, files)]
    output = Output(arguments.output, list(filter(None, inputs)), arguments.overwrite)
    require_writable(output, SETTINGS_FILE)
    log = arguments.output.with_suffix(".trials.jsonl")
    with (
        Workers(arguments.jobs, arguments.scheduler) as workers,
        closing(_TuningProgress(options)) as display,
    ):
        try:
            tuning = tune_files(
                files,
                start,
                options,
                workers,
                hold_out=arguments.hold_out,
                log=Output(log, overwrite=arguments.overwrite),
                opener=partial(open_recording, **recording_options(arguments)),
                on_problem=display.problem,
                on_trial=display.trial,
                progress=display.mapping,
            )
        except KeyboardInterrupt:
            if not display.trials:
                raise
            display.close()
            complain(f"Interrupted; the same command resumes from the trials in {log}.")
            return 130
    save_settings(output, tuning.best.settings)
    print(_report(tuning, options, arguments.output))
    return 2 if display.problems else 0


class _TuningProgress:
    """Progress on standard error: the first pass over the files, then the trials and their best."""

    def __init__(self, options: TuneSettings) -> None:
        self.problems = self.trials = 0
        self._options, self._best = options, float("nan")
        layout = "{desc} |{bar}| {n}/{total} trials, {elapsed}<{remaining}"
        self._bar = new_bar(options.trials, "Mapping", layout)

    def close(self) -> None:
        self._bar.close()

    def mapping(self, done: float) -> None:
        self._bar.set_description_str(f"Mapping {done:.0%}", refresh=False)
        self._bar.update(0)

    def problem(self, sentence: str) -> None:
        self.problems += 1
        if sys.stderr.isatty():
            self._bar.clear()
        complain(sentence)

    def trial(self, trial: Trial) -> None:
        metric, value = METRICS[self._options.metric], getattr(trial.scores, self._options.metric)
        self._best = min(value, self._best, key=metric.loss)
        self.trials += 1
        self._bar.set_description_str(f"{metric.label} {metric.text(self._best)}", refresh=False)
        self._bar.update()


def _report(tuning: Tuning, options: TuneSettings, output: Path) -> str:
    settings = tuning.best.settings
    values = ", ".join(f"{name} {getattr(settings, name):g}" for name in SLIDERS)
    resumed = f" ({tuning.resumed} resumed)" if tuning.resumed else ""
    lines = [
        f"Best of {len(tuning.trials)} trials{resumed} for {options.metric}: {values}",
        f"Written to {output}; use it with `seldviz locate --settings` or in the window.",
    ]
    for title, part in (("Tuned on", tuning.tuned_on), ("Held out", tuning.held_out)):
        if part is None:
            lines += ["", "No file was held out, so these scores flatter the settings."]
            continue
        count = f"{title}: {counted(len(part.files), 'file')}"
        lines += ["", f"{count:23}{'before':>7}{'tuned':>8}"]
        for name, metric in METRICS.items():
            before, after = (metric.text(getattr(s, name)) for s in (part.start, part.tuned))
            lines.append(f"  {metric.label:21}{before:>7}{after:>8}")
    if tuning.held_out:
        lines.append("  Files: " + ", ".join(file.name for file in tuning.held_out.files))
        loss = METRICS[options.metric].loss
        held_out = (tuning.held_out.start, tuning.held_out.tuned)
        start_loss, tuned_loss = (loss(getattr(scores, options.metric)) for scores in held_out)
        if tuned_loss > start_loss:
            lines += ["", "The tuned settings do worse on the held-out files; tune on more files."]
    return "\n".join(lines)
