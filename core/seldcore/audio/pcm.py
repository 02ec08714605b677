"""Uncompressed WAV, RF64, W64 and CAF files.

libsndfile believes a size that overflowed or was never written, and so cuts such a file short.
It also takes several times as long over integer samples.
"""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from seldcore.audio.chunks import Chunk, ChunkFile

_INTEGER, _FLOAT = 1, 3
_TYPES = {
    **{(_INTEGER, 2): "i2", (_INTEGER, 3): "i4", (_INTEGER, 4): "i4"},
    **{(_FLOAT, 4): "f4", (_FLOAT, 8): "f8"},
}
"""By a WAV's format tag and its bytes a sample."""


@dataclass(frozen=True)
class PcmFile:
    """A reader that keeps no position in the file, so that one serves every thread."""

    path: Path
    sample_rate: int
    shape: tuple[int, int]
    note: str
    _start: int
    _width: int
    _type: str

    @classmethod
    def of(cls, path: Path) -> Self | None:
        """None if it is a file of another kind. Raises `EOFError` if it is cut short."""
        with path.open("rb") as file:
            chunks = ChunkFile(file)
            if not (data := chunks.find(b"data")):
                return None
            start, size, note = data.start, _true_size(chunks, data), ""
            try:
                tag, channels, rate, block, order = _description(chunks)
                width, spare = divmod(block, channels)
            except (struct.error, ArithmeticError, LookupError) as error:
                raise ValueError(path) from error
        if spare or (tag, width) not in _TYPES:
            return None
        if chunks.magic == b"caff":  # CAF may leave the size open, and starts with an edit count
            start, size = start + 4, max(size - 4, 0)
        elif size != data.size:
            note = "Its header gives the wrong length, so it was read to its end."
        return cls(
            path, rate, (size // block, channels), note, start, width, order + _TYPES[tag, width]
        )

    def read(self, start: int, stop: int) -> np.ndarray:
        width, channels = self._width, self.shape[1]
        count = (stop - start) * channels
        # A 24-bit sample is read as 32 bits. The lowest byte is its neighbour's, and is masked.
        before = int(width == 3 and self._type[0] == "<")
        content = np.empty(count * width + 4, np.uint8)
        with self.path.open("rb") as file:
            file.seek(self._start + start * channels * width)
            if file.readinto(content[before:][: count * width].data) < count * width:
                raise EOFError
        samples: np.ndarray = np.ndarray(count, self._type, content, strides=width)
        if samples.dtype.kind == "i":
            scale = 2.0 ** (1 - 8 * samples.itemsize)
            samples = np.multiply(samples & -256 if width == 3 else samples, scale, dtype="f4")
        return samples.astype(np.float32, copy=False).reshape(-1, channels)


def _description(chunks: ChunkFile) -> tuple[int, int, int, int, str]:
    """The format tag, channels, sample rate, bytes a frame and byte order."""
    if chunks.magic == b"caff":
        body = chunks.body(chunks.find(b"desc"))
        rate, codec, flags, block, channels = struct.unpack_from(">d4sII4xI", body)
        tag = (_FLOAT if flags & 1 else _INTEGER) if codec == b"lpcm" else 0
        return tag, channels, round(rate), block, "<" if flags & 2 else ">"
    body = chunks.body(chunks.find(b"fmt "))
    tag, channels, rate, block = struct.unpack_from("<HHI4xH", body)
    return body[24] if tag == 0xFFFE else tag, channels, rate, block, "<"


def _true_size(chunks: ChunkFile, data: Chunk) -> int:
    """The bytes of samples, also where the size overflowed or the recorder never wrote it."""
    there = chunks.size - data.start
    # A writer that streams cannot know the size, and puts a number near a limit there.
    unknown = data.size < 0 or any(0 <= 2**bits - data.size <= 2**13 for bits in (31, 32, 63, 64))
    if data.size > there and not unknown:
        raise EOFError
    size = data.size + (there - data.size) // 2**32 * 2**32 if 0 <= data.size <= there else there
    end = data.start + size
    tagged = chunks.body(Chunk(b"", end + end % 2, 3)) in (b"ID3", b"TAG")
    return size if there - size < 8 or tagged or chunks.holds_chunk_at(end) else there
