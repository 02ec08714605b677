"""FLAC, Ogg, AIFF and the rest that libsndfile reads, with the checks that it leaves out."""

import re
from functools import cached_property
from pathlib import Path

import numpy as np
import soundfile

_OGG_PAGE_FRAMES = 255 * 1024


class CodedCursor:
    """One thread's decoder and position in a file. Raises `EOFError` if the file is cut short."""

    note = ""

    def __init__(self, path: Path) -> None:
        self._file = soundfile.SoundFile(path)
        self.sample_rate: int = self._file.samplerate
        self.shape: tuple[int, int] = (self._file.frames, self._file.channels)
        if self._file.format == "FLAC" and self.shape[0] >= 2**62:
            raise soundfile.SoundFileError("It was written to a pipe, so FFmpeg must find its end.")
        # libsndfile reads what there is of a broken file, and reports the damage only in its log.
        log = self._file.extra_info
        sizes = re.search(r"^ ?SSND *: (\d+) \(should be (\d+)\)", log, re.MULTILINE)
        short = sizes and int(sizes[2]) < int(sizes[1])
        if short or "lacks an end-of-stream bit" in log or self.shape[0] >= 2**62:
            raise EOFError
        if self._file.format == "FLAC" and self.shape[0]:
            self.read(self.shape[0] - 1, self.shape[0])  # only its end shows that it is cut

    def read(self, start: int, stop: int) -> np.ndarray:
        if self._file.subtype != "VORBIS":
            return self._read(start, stop)
        # A seek into the last page of a Vorbis file lands wrongly, so that page is kept whole.
        edge = max(self.shape[0] - _OGG_PAGE_FRAMES, 0)
        before = self._read(min(start, edge), min(stop, edge))
        if stop <= edge:
            return before
        return np.vstack([before, self._last_page[max(start - edge, 0) : stop - edge]])

    @cached_property
    def _last_page(self) -> np.ndarray:
        return self._read(max(self.shape[0] - _OGG_PAGE_FRAMES, 0), self.shape[0])

    def _read(self, start: int, stop: int) -> np.ndarray:
        try:
            if start < stop and self._file.tell() != start:
                if self._file.subtype == "VORBIS":
                    self._file.seek(0)  # from anywhere else, one seek in five gives wrong samples
                self._file.seek(start)
            return self._file.read(stop - start, dtype="float32", always_2d=True)
        except soundfile.SoundFileError as error:
            raise EOFError from error
