"""The sound of MP4, MOV, WebM and other files that only FFmpeg reads, at any position."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np

_FORMATS = "mov,matroska,ogg,caf,wav,w64,flac"
"""Self-contained formats only: a playlist would have FFmpeg open other files and addresses."""
_SETTLE_S = 0.4
"""What a decoder gives for this long after a seek is wrong, and is never handed on."""
_EARLY_S = (0.5, 2, 10, 100)
"""How far ahead of its target a seek aims, in turn, since Matroska can land late."""
_KEPT_S = 1.0
"""Kept behind the cursor, so that reads that overlap need no seek."""


class MediaTrack(NamedTuple):
    number: int
    layout: str
    opus_family: int | None


class MediaCursor:
    """One thread's place in the file's audio track with the most channels.

    Raises `EOFError` if the file is cut short, and `ValueError` if it has no sound to decode.
    """

    note = ""

    def __init__(self, path: Path, frames: int | None = None) -> None:
        self._path = path.absolute()
        self._open()
        channels = self._kept[0][1].shape[1]
        self.shape: tuple[int, int] = (frames or self._lead + self._length(), channels)

    def _open(self) -> None:
        try:
            self._container = av.open(str(self._path), container_options=_options(self._path))
            tracks = [track for track in self._container.streams.audio if track.codec_context]
            self._stream = max(tracks, key=lambda track: track.codec_context.channels)
            self._decoder, self._demixing = _decoder(self._stream.codec_context)
            codec = self._stream.codec_context
            self.track = MediaTrack(self._stream.index, codec.layout.name, _opus_family(codec))
            self._matroska = "matroska" in self._container.format.name
            self._skip_other_tracks()
            self._frames = self._decoded()
            first_s, first = next(self._frames)
        except (FileNotFoundError, PermissionError):  # PyAV's versions are FFmpegErrors too
            raise
        except (av.FFmpegError, StopIteration) as error:
            raise ValueError(self._path) from error
        self.sample_rate: int = self._decoder.sample_rate
        self._origin_s, self._phase = first_s, len(first)
        pictures_s = [
            float(track.start_time * track.time_base)
            for track in self._container.streams.video
            if track.start_time is not None and track.time_base
        ]
        self._lead = round((first_s - min([first_s, *pictures_s])) * self.sample_rate)
        """Samples of silence from the first picture to the first sound. Positions follow them."""
        self._kept = deque([(0, first)])
        self._next, self._settled = len(first), 0

    def read(self, start: int, stop: int) -> np.ndarray:
        start, stop = start - self._lead, stop - self._lead
        earliest = max(self._kept[0][0], self._settled)
        if not earliest <= max(start, 0) <= self._next + _KEPT_S * self.sample_rate:
            self._seek(start)
        samples = np.zeros((stop - start, self.shape[1]), np.float32)
        for position, block in self._blocks(stop):
            first, last = max(position, start), min(position + len(block), stop)
            if first < last and block.shape[1] == self.shape[1]:
                samples[first - start : last - start] = block[first - position : last - position]
        # Coarse timestamps leave the length in doubt by a little.
        if self._next < stop - 0.1 * self.sample_rate:
            raise EOFError
        return samples

    def _blocks(self, stop: float) -> Iterator[tuple[int, np.ndarray]]:
        """What is kept, then what follows until `stop`, each with its position."""
        yield from list(self._kept)
        try:
            while self._next < stop and (frame := next(self._frames, None)):
                position, block = self._position(*frame), frame[1]
                if abs(position - self._next) < 0.05 * self.sample_rate:  # a longer jump is a gap
                    position = self._next
                self._next = position + len(block)
                self._kept.append((position, block))
                while self._kept[0][0] < position - _KEPT_S * self.sample_rate:
                    self._kept.popleft()
                yield position, block
        except av.FFmpegError as error:
            raise EOFError from error

    def _position(self, time_s: float, block: np.ndarray) -> int:
        """WebM stamps whole milliseconds, so a time that is near a frame's edge is put on it."""
        position = round((time_s - self._origin_s) * self.sample_rate)
        edge = self._phase + round((position - self._phase) / len(block)) * len(block)
        tick = self.sample_rate * (self._stream.time_base or 0)
        return edge if abs(edge - position) <= tick and tick > 1 else position

    def _seek(self, start: int) -> None:
        settling = round(_SETTLE_S * self.sample_rate)
        for early_s in _EARLY_S:
            if (time_s := start / self.sample_rate - early_s) <= 0:
                break
            try:
                self._container.seek(round(1e6 * (self._origin_s + time_s)))
                self._decoder.flush_buffers()
                self._frames = self._decoded()
                frame = next(self._frames, None)
            except av.FFmpegError:
                continue
            if frame and (position := self._position(*frame)) + settling <= start:
                self._kept = deque([(position, frame[1])])
                self._next, self._settled = position + len(frame[1]), position + settling
                return
        self._open()  # a seek to the beginning would skip any sound before the first picture

    def _length(self) -> int:
        """The track's length in samples, by decoding its end: a header's is rounded or missing."""
        stream = self._stream
        # A Matroska track is given the whole file's duration, which may be its pictures'.
        if stream.duration and stream.time_base and not self._matroska:
            said_s = float(stream.duration * stream.time_base)
        elif clock := stream.metadata.get("DURATION"):
            said_s = float(np.polyval([float(part) for part in clock.split(":")], 60))
        else:
            said_s = 0.0
        whole_s = (self._container.duration or 0) / 1e6
        said_s = said_s or whole_s * (len(self._container.streams) == 1)
        if (said_s or whole_s) > 5:
            self._seek(round((said_s or whole_s) * self.sample_rate))
        deque(self._blocks(np.inf), maxlen=0)
        if max(self._origin_s, 0) + self._next / self.sample_rate < said_s - 0.25:
            raise EOFError
        return self._next

    def _skip_other_tracks(self) -> None:
        # Matroska indexes only its video frames, so seeking needs the video track.
        if not self._matroska:
            for stream in self._container.streams:
                if stream.index != self.track.number:
                    stream.discard = av.stream.Discard.all

    def _decoded(self) -> Iterator[tuple[float, np.ndarray]]:
        """Each frame's time and its (samples, channels) floats."""
        return _decoded(self._container, self._stream, self._decoder, self._demixing)


def _options(path: Path) -> dict[str, str]:
    """FLAC needs FFmpeg's parser to find its frames' times, but Opus's drops mapping family 3."""
    with path.open("rb") as file:
        flac = b"fLaC" in file.read(64)
    return {"format_whitelist": _FORMATS} | ({} if flac else {"fflags": "+noparse"})


def _decoded(
    container: Any, stream: Any, decoder: Any, demixing: np.ndarray | None
) -> Iterator[tuple[float, np.ndarray]]:
    time_s = 0.0
    for packet in container.demux(stream):
        for frame in decoder.decode(packet if packet.size else None):
            block = frame.to_ndarray()
            block = block.T if frame.format.is_planar else block.reshape(frame.samples, -1)
            if block.dtype.kind != "f":
                full = 2.0 ** (8 * block.itemsize - 1)
                block = block / full - (block.dtype.kind == "u")
            time_s = time_s if frame.pts is None else float(frame.pts * stream.time_base)
            yield time_s, block if demixing is None else block @ demixing
            time_s += frame.samples / frame.sample_rate


def _opus_family(codec: Any) -> int | None:
    head = codec.extradata or b""
    return head[18] if head.startswith(b"OpusHead") and len(head) > 18 else None


def _decoder(codec: Any) -> tuple[Any, np.ndarray | None]:
    """The track's decoder, and the matrix to apply to what it gives.

    FFmpeg lacks Opus's mapping family 3, which is plain streams followed by a matrix (RFC 8486).
    """
    if _opus_family(codec) != 3:
        return codec, None
    head = codec.extradata
    channels, coded = head[9], head[19] + head[20]
    demixing = np.frombuffer(head, "<i2", coded * channels, 21).reshape(coded, channels) / 2**15
    plain = av.CodecContext.create("opus", "r")
    plain.extradata = bytes([*head[:9], coded, *head[10:18], 255, *head[19:21], *range(coded)])
    return plain, demixing.astype(np.float32)
