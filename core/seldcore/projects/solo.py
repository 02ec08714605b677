"""One source by itself, through a beam that follows it and turns away from the others."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from seldcore.audio.reading import AudioFile
from seldcore.audio.recording import Recording
from seldcore.audio.writing import WavWriter, files_of, is_our_wav, origin_of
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
from seldcore.spatial.harmonics import channel_count, n3d, n3d_gains, sn3d
from seldcore.spatial.tracks import Track

_HOP_S = 0.016
_HOLD_S = 0.15
"""How long before and after its frames a source counts as sounding, fade included."""
_REJECTION = 30.0
"""How much louder than diffuse sound another source is taken to be. More would deepen the nulls,
and raise the noise when two sources are close."""
_BLOCK = 2**16
_LEAST_CORRELATION = 0.3
"""Between W and the beam of a source that has a tenth of its power."""


class Solo:
    """`others` are all the sources that may be turned away from; it may include `tracks`."""

    def __init__(
        self, recording: Recording, tracks: Sequence[Track], others: Sequence[Track] = ()
    ) -> None:
        self._recording, self._tracks = recording, tracks
        self._all = list({track.source: track for track in (*others, *tracks)}.values())
        # An array's high orders lack the bass, and so would a beam that leant on them.
        self._order = max(sum(low_hz <= 500 for low_hz, _ in recording.bands_hz), 1)

    def mono(self, start: int, stop: int, sample_rate: int | None = None) -> np.ndarray:
        """The sources at the level they have in W. Stretches join without a seam."""
        mono = np.zeros(stop - start, np.float32)
        for _, beam in self._beams(start, stop, sample_rate or self._recording.sample_rate):
            mono += beam
        return mono

    def read(self, start: int, stop: int, sample_rate: int | None = None) -> np.ndarray:
        """As `Recording.read`, with each source put back in its direction and nothing else."""
        rate, order = sample_rate or self._recording.sample_rate, self._recording.order
        ambix = np.zeros((stop - start, channel_count(order)), np.float32)
        hops = _Hops(start, stop, rate)
        for track, beam in self._beams(start, stop, rate):
            ambix += beam[:, None] * hops.spread(sn3d(order, track.at(hops.time_s)))
        return ambix

    def _beams(self, start: int, stop: int, rate: int) -> Iterator[tuple[Track, np.ndarray]]:
        hops = _Hops(start, stop, rate)
        first_s, last_s = hops.time_s[0] - _HOLD_S, hops.time_s[-1] + _HOLD_S
        near = [track for track in self._all if track.onset_s < last_s and track.offset_s > first_s]
        wanted = {track.source for track in self._tracks}
        if not any(track.source in wanted for track in near):
            return
        ambix = self._recording.read(start, stop, rate, self._order, whole_band=True)
        gains = n3d(self._order, np.stack([track.at(hops.time_s) for track in near], axis=1))
        presence = np.stack([_presence(track, hops.time_s) for track in near], axis=1)
        # The covariance of diffuse sound and the sources, as MVDR would measure it.
        weighted = gains * presence[..., None] * (_REJECTION / ambix.shape[1])
        covariance = np.eye(ambix.shape[1]) + gains.transpose(0, 2, 1) @ weighted
        for row, track in enumerate(near):
            if track.source in wanted:
                weights = np.linalg.solve(covariance, gains[:, row, :, None])[..., 0]
                weights *= (presence[:, row] / (weights * gains[:, row]).sum(axis=1))[:, None]
                weights = hops.spread(weights * n3d_gains(self._order))
                yield track, np.einsum("sc,sc->s", ambix, weights)


class _Hops:
    """The instants, on one grid for the whole recording, at which a beam is steered."""

    def __init__(self, start: int, stop: int, rate: int) -> None:
        self._hop = round(_HOP_S * rate)
        self._samples = slice(start % self._hop, start % self._hop + stop - start)
        self.time_s = np.arange(start // self._hop, stop // self._hop + 2) * self._hop / rate

    def spread(self, values: np.ndarray) -> np.ndarray:
        """From a row for each instant to one for each sample, in straight lines."""
        values = values.astype(np.float32)
        ramp = np.arange(self._hop, dtype=np.float32)[:, None] / self._hop
        lines = values[:-1, None] + ramp * np.diff(values, axis=0)[:, None]
        return lines.reshape(-1, values.shape[1])[self._samples]


def _presence(track: Track, time_s: np.ndarray) -> np.ndarray:
    """1 while it sounds, and 0 well outside it or in the pauses of a merged source."""
    after = np.searchsorted(track.time_s, time_s)
    nearest_s = track.time_s[np.clip([after - 1, after], 0, len(track.time_s) - 1)]
    return np.interp(np.abs(nearest_s - time_s).min(axis=0), [0.6 * _HOLD_S, _HOLD_S], [1, 0])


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
    others: Sequence[Track] = (),
    progress: Progress = unreported,
    *,
    overwrite: bool = False,
) -> list[Path]:
    """One mono WAV a source, from its onset to its offset, in place of the recording's last set."""
    folder = as_output(folder, overwrite)
    require_room_for_sources(folder, recording)
    rate, done = recording.sample_rate, 0
    spans = [range(round(track.onset_s * rate), round(track.offset_s * rate)) for track in tracks]
    total, paths = sum(map(len, spans)), []
    with writing_parts(*_parts(folder, recording)) as temporary_for:
        for track, span in zip(tracks, spans, strict=True):
            words = (_file_word(recording.stem), f"{track.source:03}", _file_word(track.name))
            paths.append(Path(folder, f"{'_'.join(filter(None, words))}_{track.onset_s:.3f}s.wav"))
            solo = Solo(recording, [track], [*others, *tracks])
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
    """What of `text` every file system takes in a name."""
    return re.sub(r"[^\w-]+", "-", text).encode()[:90].decode(errors="ignore").strip("-")
