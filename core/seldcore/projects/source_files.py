"""The export of each source as a WAV file, through its solo beam."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from seldcore.audio.reading import AudioFile
from seldcore.audio.recording import Recording
from seldcore.audio.writing import WavWriter, files_of, is_our_wav, recording_origin
from seldcore.beamforming.solo import Solo
from seldcore.files import PathLike
from seldcore.outputs import (
    Output,
    Purpose,
    as_output,
    parts_in,
    require_folder,
    require_writable,
    writing_parts,
)
from seldcore.progress import Progress, unreported
from seldcore.spatial.tracks import Track, joined

_BLOCK = 2**16
_LONGEST_PAUSE_S = 300
"""Without it, a door that is heard twice in an hour would take 700 MB of silence."""
_LEAST_CORRELATION = 0.3
"""Between W and the beam of a source that has a tenth of its power."""


def require_room_for_sources(folder: PathLike, recording: Recording) -> None:
    """Refuse every file that a beam might replace, since their names depend on the analysis."""
    output, pattern, purpose = _parts(folder, recording)
    require_folder(output)
    for part in parts_in(output, pattern, purpose):
        require_writable(part, purpose)


def write_sources(
    folder: PathLike,
    recording: Recording,
    tracks: Sequence[Track],
    progress: Progress = unreported,
) -> list[Path]:
    """One mono WAV a source, in place of the recording's last set.

    It runs from the source's onset to its offset and is silent in its pauses, so it lines up with
    the recording. A pause of over five minutes starts a new file.
    """
    require_room_for_sources(folder, recording)
    rate, done = recording.sample_rate, 0
    parts = [part for track in tracks for part in _between_long_pauses(track)]
    spans = [range(round(part.onset_s * rate), round(part.offset_s * rate)) for part in parts]
    total, paths = sum(map(len, spans)), []
    with writing_parts(*_parts(folder, recording)) as temporary_for:
        for track, span in zip(parts, spans, strict=True):
            words = (_file_word(recording.stem), f"{track.source:03}", _file_word(track.name))
            paths.append(Path(folder, f"{'_'.join(filter(None, words))}_{track.onset_s:.3f}s.wav"))
            solo = Solo(recording, [track], tracks)
            with temporary_for(paths[-1].name).open("wb") as file:
                wav = WavWriter(file, 1, rate)
                for start in span[::_BLOCK]:
                    progress((done + start - span.start) / total)
                    wav.write(solo.mono(start, min(start + _BLOCK, span.stop)))
            done += len(span)
    progress(1.0)
    return paths


def _between_long_pauses(track: Track) -> list[Track]:
    runs: list[list[Track]] = []
    for event in track.events():
        if not runs or event.onset_s - runs[-1][-1].offset_s > _LONGEST_PAUSE_S:
            runs.append([])
        runs[-1].append(event)
    return list(map(joined, runs))


def _parts(folder: PathLike, recording: Recording) -> tuple[Output, str, Purpose]:
    """The arguments of `writing_parts` for a recording's beams."""
    origin = recording_origin(recording)
    stem = re.escape(f"{_file_word(recording.stem)}_".lstrip("_"))
    # A second number is the sign of a longer stem: take_002_001_0.000s.wav is take_002's.
    pattern = rf"{stem}\d{{3,}}_(?!(.*_)?\d{{3,}}_)(.*_)?\d+\.\d{{3}}s\.wav"
    purpose = Purpose("a source's beam", lambda file: _is_beam_of(recording, file))
    return as_output(folder, inputs=files_of(recording), origin=origin), pattern, purpose


def _is_beam_of(recording: Recording, file: Path) -> bool:
    """Whether it is our WAV, and its sound is in the recording at the time that its name gives."""
    if not is_our_wav(file) or (audio := AudioFile(file)).shape[1] != 1:
        return False
    rate = recording.sample_rate
    beam, start = audio[:rate][:, 0], round(float(file.stem.split("_")[-1][:-1]) * rate)
    omni = recording.read(start, start + len(beam), rate, 1, whole_band=True)[:, 0]
    return bool(beam @ omni > _LEAST_CORRELATION * np.linalg.norm(beam) * np.linalg.norm(omni))


def _file_word(text: str) -> str:
    """`text` cut down to characters, and to a length, that every file system allows in a name."""
    return re.sub(r"[^\w-]+", "-", text).encode()[:90].decode(errors="ignore").strip("-")
