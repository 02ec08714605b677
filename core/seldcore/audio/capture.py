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
    """A ring buffer that slices like an array of every frame so far.

    Frames older than the last `capacity` read as silence. One thread writes, and any may read.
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
    """Collects live sound, block by block, into a recording that grows.

    Parameters
    ----------
    channels : int
        How many each block has.
    sample_rate : int
        In Hz.
    convention, orientation, name
        As for `Recording`.

    Attributes
    ----------
    recording : Recording
        Everything fed so far. Only the last 30 s are sure to be kept; older sound reads as silence.

    Examples
    --------
    >>> capture = Capture(channels=4, sample_rate=48_000)
    >>> capture.feed(np.zeros((24_000, 4)))
    >>> capture.close().duration_s
    0.5
    """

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
        """Append a block. It is only copied, so a device's callback may call this.

        Parameters
        ----------
        block : ndarray, shape (frames, channels)
            Floats at a full scale of ±1.
        """
        self._ring.write(block)

    def record_to(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Also write the channels, as they come, to a WAV that stays readable after a crash.

        Parameters
        ----------
        path : path
            Ends in .wav.
        overwrite : bool
            Whether a file that is there already may be replaced.
        """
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
        """Stop, and finish any file.

        Returns
        -------
        Recording or None
            The file if one was written whole, or else the last 30 s. None if nothing was fed.
        """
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
