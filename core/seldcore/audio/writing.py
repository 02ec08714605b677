"""Writing WAV files, as 32-bit float, which cannot clip."""

import hashlib
import io
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from seldcore.audio.chunks import ChunkFile
from seldcore.files import PathLike, quick_digest
from seldcore.outputs import Purpose, atomic_write
from seldcore.spatial.conventions import CONVENTIONS
from seldcore.spatial.rotation import UPRIGHT, Orientation

if TYPE_CHECKING:
    from seldcore.audio.recording import Recording

_UNKNOWN = 2**32 - 1
_BEXT_HISTORY = 602


class WavWriter:
    """A file that is whole after every `write`, and becomes RF64 when it outgrows WAV.

    libsndfile writes the sizes only on closing, and stamps float files with the time.
    """

    def __init__(self, file: BinaryIO, channels: int, sample_rate: int, note: str = "") -> None:
        """`note` goes into the coding history of a bext chunk."""
        self._file, self._frame_bytes, self.frames = file, 4 * channels, 0
        rates = (sample_rate, sample_rate * self._frame_bytes)
        description = struct.pack("<HHIIHHH", 3, channels, *rates, self._frame_bytes, 32, 0)
        self._chunks = _chunk(b"fmt ", description)
        if note:
            self._chunks += _chunk(b"bext", bytes(_BEXT_HISTORY) + f"{note}\r\n".encode())
        self._write_header()

    def write(self, samples: np.ndarray) -> None:
        self._file.write(np.ascontiguousarray(samples, "<f4").reshape(-1).data)
        self.frames += len(samples)
        self._write_header()

    def _write_header(self) -> None:
        data_bytes = self.frames * self._frame_bytes
        riff_bytes = 60 + len(self._chunks) + data_bytes
        magic, sizes, frames = b"RIFF", _chunk(b"JUNK", bytes(28)), self.frames
        if riff_bytes >= _UNKNOWN:
            sizes = _chunk(b"ds64", struct.pack("<QQQI", riff_bytes, data_bytes, frames, 0))
            magic, riff_bytes, data_bytes, frames = b"RF64", _UNKNOWN, _UNKNOWN, _UNKNOWN
        self._file.seek(0)
        self._file.write(
            struct.pack("<4sI4s", magic, riff_bytes, b"WAVE")
            + sizes
            + self._chunks
            + struct.pack("<4sII4sI", b"fact", 4, frames, b"data", data_bytes)
        )
        self._file.seek(0, 2)


def _chunk(name: bytes, body: bytes) -> bytes:
    body += bytes(len(body) % 2)
    return name + struct.pack("<I", len(body)) + body


def is_our_wav(file: Path, note: str = "") -> bool:
    """Whether the file has the very header that `WavWriter` gives it with this `note`.

    Audio editors write headers of their own, so a file that was saved from one has not.
    """
    with file.open("rb") as opened:
        chunks = ChunkFile(opened)
        description, data = chunks.body(chunks.find(b"fmt ")), chunks.find(b"data")
        if len(description) != 18 or data is None:
            return False
        channels, sample_rate = struct.unpack("<2xHI10x", description)
        if not (0 < channels < 2**14 and 4 * channels * sample_rate < _UNKNOWN):
            return False
        twin = WavWriter(header := io.BytesIO(), channels, sample_rate, note)
        twin.frames = (chunks.size - data.start) // (4 * channels)
        twin.write(np.zeros((0, channels)))
        opened.seek(0)
        return opened.read(data.start) == header.getvalue()


SOUND = Purpose("a sound", is_our_wav)


def files_of(recording: "Recording") -> list[Path]:
    """The files that a recording is read from: its parts, and its array's geometry."""
    geometry = [] if recording.convention in CONVENTIONS else [Path(recording.convention)]
    return [*recording.paths, *geometry]


def origin_of(stem: str, files: Iterable[Path]) -> str:
    """An `Output.origin` for a recording. It stays the same when the recording is moved."""
    return hashlib.sha256(ascii([stem, *map(quick_digest, files)]).encode()).hexdigest()[:32]


def recording_origin(recording: "Recording") -> str:
    """The same for a `Recording`. One that has no file is known by 16 stretches of its sound."""
    if recording.paths:
        return origin_of(recording.stem, recording.paths)
    starts = np.linspace(0, recording.frames, 16, endpoint=False, dtype=int).tolist()
    sound = b"".join(recording.read(start, start + 4096, order=1).tobytes() for start in starts)
    return origin_of(f"{recording.stem} {recording.frames} {hashlib.sha256(sound).hexdigest()}", [])


def convention_note(convention: str, orientation: Orientation = UPRIGHT) -> str:
    """A `note` by which `open_recording` knows how to read the file, and asks no question."""
    mode = convention if convention in CONVENTIONS else "capsules"
    mounting = " ".join(map(str, orientation.values().values()))
    return f"A=PCM,T=seldviz; Rec Mode={mode}; seldviz orientation={mounting}"


def write_wav(
    path: PathLike,
    samples: np.ndarray,
    sample_rate: int,
    *,
    note: str = "",
    overwrite: bool = False,
    purpose: Purpose = SOUND,
) -> None:
    """Write samples as a 32-bit float WAV file, which becomes RF64 past 4 GiB.

    Parameters
    ----------
    path : path
    samples : (frames, channels) or (frames,) array
        Full scale is ±1, and larger values are kept.
    sample_rate : int
        In hertz.
    note : str, optional
        Text for the bext chunk, such as `convention_note` gives.
    overwrite : bool, optional
        Also replace a file that this function did not write, or that has been changed since.
    purpose : Purpose, optional
        What the file is for, which decides what it may replace: see `seldcore.outputs`.

    Examples
    --------
    >>> write_wav("silence.wav", np.zeros((48_000, 4)), 48_000)
    """
    channels = samples.shape[1] if samples.ndim > 1 else 1
    if samples.dtype.kind == "i":
        samples = samples / -float(np.iinfo(samples.dtype).min)
    with atomic_write(path, purpose, overwrite) as temporary, temporary.open("wb") as file:
        WavWriter(file, channels, sample_rate, note).write(samples)
