"""Find the sound sources in Ambisonic recordings."""

import argparse
import io
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from seldcore.audio.parts import recordings_in
from seldcore.audio.recording import open_recording
from seldcore.errors import InputError
from seldcore.evaluation.dialect_writers import DCASE_WRITERS, require_room_for_estimates
from seldcore.files import write_rows
from seldcore.localisation.tracks_csv import track_rows, write_tracks
from seldcore.outputs import Output, as_output
from seldcore.parallel import map_files
from seldcore.progress import Progress, part_of, unreported
from seldcore.projects.exports import EXPORTS, export, export_kind, output_for, require_exportable
from seldcore.projects.project import PROJECT_SUFFIX, Project, load_project
from seldcore.spatial.tracks import Track
from seldcore.wording import counted
from seldviz.cli.locate_flags import add_locate_flags, add_worker_flags, locate_settings
from seldviz.cli.recording_flags import add_recording_flags, recording_options
from seldviz.cli.terminal import add_overwrite_flag, complain, progress_bar, say

_WRITERS = {"tracks": write_tracks, **DCASE_WRITERS}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", type=Path, nargs="+", metavar="INPUT", help="Files, folders or a project.")
    add(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help="A .csv for one recording, or a folder for STEM.csv. Default: standard output.",
    )
    add(
        "--format",
        choices=_WRITERS,
        default="tracks",
        help="The CSV's dialect. Default: tracks. The DCASE challenge's own scorer takes dcase2019 "
        "for 2019, dcase2020-xyz for 2020 to 2022, dcase2024-xyz for 2023, and starss23 for 2024. "
        "dcase2020 and dcase2019-events are the layouts of references.",
    )
    add("--start", type=float, metavar="S", help="Analyse from this second on.")
    add("--end", type=float, metavar="S", help="Analyse up to this second.")
    add_overwrite_flag(parser)
    add_locate_flags(parser)
    add_recording_flags(parser)
    group = parser.add_argument_group("exports", "Each takes a file, or a folder for many inputs.")
    for kind, each in EXPORTS.items():
        text = f"Write {each.description} ({', '.join(each.suffixes) or 'a folder'})."
        group.add_argument(f"--{kind}", type=Path, metavar="PATH", help=text)
    add_worker_flags(parser)


@dataclass(frozen=True)
class _RecordingJob:
    """One recording, as it goes to a worker."""

    path: Path
    outputs: dict[str, Output]
    """By dialect or kind of export. With none, the tracks come back to be printed."""
    arguments: argparse.Namespace

    def __str__(self) -> str:
        return str(self.path)


def run(arguments: argparse.Namespace) -> int:
    _check_flags(arguments)
    jobs = _jobs(arguments)
    if len(jobs) == 1 and not arguments.scheduler and arguments.jobs in (None, 1):
        with progress_bar("Locating") as progress:
            found = _locate(jobs[0], progress)
        _report(jobs[0], *found)
        return 0
    failures = 0
    with progress_bar("Locating") as progress:
        for outcome in map_files(_locate, jobs, arguments.jobs, arguments.scheduler, progress):
            if outcome.value:
                _report(outcome.item, *outcome.value)
            else:
                complain(outcome.error)
                failures += 1
    return 2 if failures else 0


def _check_flags(arguments: argparse.Namespace) -> None:
    """Check the flags once, so that a mistake in one is not reported for every file of a folder.

    A project's settings are known only when it is opened, so flags over them are checked then.
    """
    recording_options(arguments)
    if not any(path.suffix.lower() == PROJECT_SUFFIX for path in arguments.inputs):
        locate_settings(arguments)


def _targets(arguments: argparse.Namespace) -> dict[str, Path]:
    """The file or folder that the flags give for each dialect or kind of export."""
    targets = {kind: path for kind in EXPORTS if (path := getattr(arguments, kind))}
    if output := arguments.output:
        is_export = any(output.suffix.lower() in each.suffixes for each in EXPORTS.values())
        kind = export_kind(output) if is_export else arguments.format
        if kind in targets:
            raise InputError(f"-o {output} and --{kind} ask for the same export; give one.")
        targets[kind] = output
    if arguments.format not in ("tracks", *targets):
        raise InputError(f"The {arguments.format} dialect is written to a .csv; give one with -o.")
    return targets


def _jobs(arguments: argparse.Namespace) -> list[_RecordingJob]:
    targets, stems = _targets(arguments), recordings_in(arguments.inputs)
    if len(stems) > 1 and not targets:
        raise InputError(f"There are {len(stems)} recordings; give a folder for them with -o.")

    jobs = []
    taken: dict[str, Path] = {}
    inputs = {path.resolve() for path in stems}
    for path, stem in stems.items():
        outputs = {kind: _output(kind, to, stem, len(stems)) for kind, to in targets.items()}
        for output in outputs.values():
            if Path(output).resolve() in inputs:
                raise InputError(f"{output} is one of the inputs; write to another name.")
            # Letter case is folded because macOS and Windows fold it.
            if (key := str(Path(output).resolve()).lower()) in taken:
                both = "Two outputs" if taken[key] == path else f"{taken[key]} and {path}"
                raise InputError(f"{both} would both go to {output}; rename one.")
            taken[key] = path
        if arguments.scheduler:  # its workers run in other folders
            path = path.absolute()
            outputs = {k: replace(o, path=Path(o).absolute()) for k, o in outputs.items()}
        jobs.append(_RecordingJob(path, outputs, arguments))
    if arguments.scheduler:
        for name in ("settings", "geometry"):
            if getattr(arguments, name):
                setattr(arguments, name, Path(getattr(arguments, name)).absolute())
    return jobs


def _output(kind: str, target: Path, stem: str, count: int) -> Output:
    """The file that `target` names for one recording of `count`: itself, or one inside it."""
    suffixes = EXPORTS[kind].suffixes if kind in EXPORTS else (".csv",)
    if not suffixes:
        return Output(target / stem if count > 1 else target)
    if target.suffix.lower() in suffixes and not target.is_dir():
        if count > 1:
            raise InputError(f"{target} cannot hold {count} recordings' results; give a folder.")
        return Output(target)
    if target.is_file() or (count == 1 and target.suffix[1:].isalpha() and not target.is_dir()):
        raise InputError(f"{target} is neither a folder nor a {suffixes[0]}; give one of those.")
    # The kind is added because STEM.mp4 or STEM.txt is often the take's own video or notes.
    return Output(target).inside(f"{stem}{f'_{kind}' * (kind in EXPORTS)}{suffixes[0]}")


def _project(job: _RecordingJob) -> Project:
    """What to analyse and how: a saved project or a recording, with the flags laid over it."""
    from seldcore.localisation.pipeline import checked_span

    arguments, options = job.arguments, recording_options(job.arguments)
    if job.path.suffix.lower() != PROJECT_SUFFIX:
        project = Project(open_recording(job.path, **options))
    elif any(options.values()):
        raise InputError(f"{job.path} says how its recording is read; leave those flags out.")
    else:
        project = load_project(job.path)
    span = project.span
    if (arguments.start, arguments.end) != (None, None):
        span = checked_span(project.recording, arguments.start, arguments.end, span)
    return replace(project, settings=locate_settings(arguments, project.settings), span=span)


def _checked_outputs(job: _RecordingJob, project: Project) -> dict[str, Output]:
    """The job's outputs, each refused now if it would be after the analysis."""
    recording, arguments = project.recording, job.arguments
    inputs = [job.path, *filter(None, [arguments.settings, project.reference])]
    outputs = {}
    for kind, path in job.outputs.items():
        outputs[kind] = output_for(as_output(path, inputs=inputs), recording, arguments.overwrite)
        if kind in EXPORTS:
            require_exportable(outputs[kind], recording, kind)
        else:
            require_room_for_estimates(outputs[kind], kind, recording.path)
    return outputs


def _locate(job: _RecordingJob, progress: Progress = unreported) -> tuple[str, list[Track]]:
    from seldcore.localisation.pipeline import Pipeline

    project = _project(job)
    recording = project.recording
    outputs = _checked_outputs(job, project)
    steps = 2 + len(job.outputs.keys() & EXPORTS)
    parts = (part_of(progress, step, steps) for step in range(steps))
    result = Pipeline(recording).run(project.settings, project.span, next(parts))
    edited = project.edits.apply(result.find_sources(next(parts))[0])
    for kind, path in outputs.items():
        if kind in _WRITERS:
            _WRITERS[kind](path, edited.tracks)
        else:
            export(path, result, kind, project.edits, progress=next(parts))
    events = counted(sum(len(track.pauses_s) + 1 for track in edited.tracks), "event")
    found = (
        f"{counted(len(edited.tracks), 'source')} and {events}" if edited.tracks else "no sources"
    )
    written = f", written to {', '.join(map(str, job.outputs.values()))}" if job.outputs else ""
    sentences = [f"{job.path}: {found}{written}.", recording.why, *project.notes]
    sentences += [*result.notes, *edited.refusals]
    if idle := edited.unmatched - len(edited.refusals):
        sentences.append(f"{counted(idle, 'edit')} found no source to act on.")
    return " ".join(sentences), [] if job.outputs else edited.tracks


def _report(job: _RecordingJob, summary: str, tracks: list[Track]) -> None:
    say(summary, sys.stdout if job.outputs else sys.stderr)
    if not job.outputs:
        if isinstance(sys.stdout, io.TextIOWrapper):  # the same bytes as -o would write
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
        write_rows(sys.stdout, track_rows(tracks))
