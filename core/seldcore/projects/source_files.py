"""The export of each source as a WAV file, through its solo beam."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from seldcore.audio.reading import AudioFile
from seldcore.audio.recording import Recording
from seldcore.audio.writing import WavWriter, files_of, is_our_wav, origin_of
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
from seldcore.spatial.tracks import Track

_BLOCK = 2**16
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
    """One mono WAV a source, from its onset to its offset, in place of the recording's last set."""
    require_room_for_sources(folder, recording)
    rate, done = recording.sample_rate, 0
    spans = [range(round(track.onset_s * rate), round(track.offset_s * rate)) for track in tracks]
    total, paths = sum(map(len, spans)), []
    with writing_parts(*_parts(folder, recording)) as temporary_for:
        for track, span in zip(tracks, spans, strict=True):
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


def _parts(folder: PathLike, recording: Recording) -> tuple[Output, str, Purpose]:
    """The arguments of `writing_parts` for a recording's beams."""
    origin = origin_of(recording.stem, recording.paths)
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
