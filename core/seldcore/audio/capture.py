"""Sound as it arrives: its recent past in constant memory, and all of it in a file if wanted."""

import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np

from seldcore.audio.recording import Recording, open_recording
from seldcore.audio.writing import WavWriter, convention_note
from seldcore.errors import InputError
from seldcore.files import PathLike, explaining_writes
from seldcore.outputs import Purpose, atomic_write
from seldcore.spatial.rotation import UPRIGHT, Orientation

KEPT_S = 30.0
_SPARE_S = 6.0
"""The ring's room beyond `KEPT_S`, so that what is being read is not overwritten meanwhile."""
_SAVE_EVERY_S = 0.2
_MAX_RING_BYTES = 2**30
_TAKE = Purpose("a live recording", irreplaceable="exists, and a take cannot be made again")


class Ring:
    """Slices like an array of every frame so far, in which all but the newest have gone silent.

    One thread writes, and any may read.
    """

    def __init__(self, channels: int, sample_rate: int, capacity: int) -> None:
        self.sample_rate, self.capacity = sample_rate, capacity
        self._samples = np.zeros((capacity, channels), np.float32)
        self._written = 0

    @property
    def shape(self) -> tuple[int, int]:
        return self._written, self._samples.shape[1]

    def write(self, block: np.ndarray) -> None:
        kept = block[-self.capacity :]
        at = (self._written + len(block) - len(kept)) % self.capacity
        before_wrap = min(len(kept), self.capacity - at)
        self._samples[at : at + before_wrap] = kept[:before_wrap]
        self._samples[: len(kept) - before_wrap] = kept[before_wrap:]
        self._written += len(block)

    def __getitem__(self, frames: slice) -> np.ndarray:
        start, stop, _ = frames.indices(self._written)
        samples = self._samples.take(np.arange(start, stop) % self.capacity, axis=0)
        samples[: max(self._written - self.capacity - start, 0)] = 0
        if not (finite := np.isfinite(samples)).all():
            samples[~finite] = 0
        return samples


class Capture:
    """Give each block from a device to `feed`. `recording` grows with them."""

    def __init__(
        self,
        channels: int,
        sample_rate: int,
        convention: PathLike = "ambix",
        orientation: Orientation = UPRIGHT,
        name: str = "The live input",
    ) -> None:
        # Checks the convention, count and rate before any memory is taken.
        Recording(np.zeros((0, max(channels, 0))), sample_rate, convention, name)
        capacity = round((KEPT_S + _SPARE_S) * sample_rate)
        if 4 * channels * capacity > _MAX_RING_BYTES:
            raise InputError(f"{name} has too many samples a second to keep; lower its rate.")
        self._ring = Ring(channels, sample_rate, capacity)
        self.recording = Recording(self._ring, sample_rate, convention, name, orientation)
        self.path: Path | None = None
        self.failure: InputError | None = None
        """Why the file stopped growing, if it did."""
        self._closing = threading.Event()
        self._saver: threading.Thread | None = None

    def feed(self, block: np.ndarray) -> None:
        """Take (frames, channels). It only copies them, so a device's callback may call it."""
        self._ring.write(block)

    def record_to(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the channels as they come to a new WAV, which a crash leaves whole."""
        note = convention_note(self.recording.convention, self.recording.orientation)
        if Path(path).suffix.lower() != ".wav":
            raise InputError(f"{path} would be a WAV file; end its name in .wav.")
        # The file grows in place, so an empty one is put there first.
        with atomic_write(path, _TAKE, overwrite):
            pass
        with explaining_writes(path):
            file = Path(path).open("wb")  # noqa: SIM115 (the saver closes it)
        self.path = Path(path)
        self._saver = threading.Thread(
            target=self._save, args=(file, note), name="seldviz-saver", daemon=True
        )
        self._saver.start()

    def close(self) -> Recording | None:
        """Finish the file and give it, or with no whole file give the last `KEPT_S` seconds."""
        self._closing.set()
        if self._saver:
            self._saver.join()
        live = self.recording
        if not live.frames:
            if self.path:
                self.path.unlink(missing_ok=True)
            return None
        if self.path and not self.failure:
            with suppress(InputError):  # it has been moved, or is too long to open
                return open_recording(self.path, live.convention, live.orientation)
        samples = self._ring[-round(KEPT_S * live.sample_rate) :]
        return Recording(samples, live.sample_rate, live.convention, live.name, live.orientation)

    def _save(self, file: BinaryIO, note: str) -> None:
        ring, closing = self._ring, False
        saved = max(ring.shape[0] - round(KEPT_S * ring.sample_rate), 0)
        try:
            with file:
                wav = WavWriter(file, ring.shape[1], ring.sample_rate, note)
                while not closing:
                    closing = self._closing.wait(_SAVE_EVERY_S)
                    block = ring[saved:]
                    if ring.shape[0] - saved > ring.capacity:
                        raise OSError(0, "The disk is too slow")
                    wav.write(block)
                    saved += len(block)
                    os.fsync(file.fileno())
        except OSError as error:
            self.failure = InputError(
                f"Recording to {self.path} stopped ({error.strerror}), and the file holds what "
                "came before; record to another disk."
            )
