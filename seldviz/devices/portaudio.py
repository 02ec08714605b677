"""PortAudio's devices, with each way that they fail put into words."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

LOCK = threading.RLock()
"""PortAudio does not allow two threads to open or close streams at once."""
_NO_PLAYBACK = ("Windows WDM-KS", "ASIO")
"""WDM-KS refuses blocking writes, and an open ASIO output would lock out every ASIO input.
Windows lists the same devices under WASAPI."""


class NoSound(Exception):
    """Why there is no sound, in a few words."""


@contextmanager
def portaudio(failure: str) -> Iterator[Any]:
    """The sounddevice module. An error from a device becomes `NoSound(failure)`."""
    with LOCK:
        # On Windows some interfaces give four channels only through ASIO. sounddevice loads it if
        # this variable is set at all, so a user's 0 has to be removed.
        if "sounddevice" not in sys.modules and os.environ.setdefault("SD_ENABLE_ASIO", "1") == "0":
            del os.environ["SD_ENABLE_ASIO"]
        try:
            import sounddevice
        except Exception as error:  # OSError without the library, its own error without a host
            raise NoSound("the PortAudio library is missing or cannot start") from error
        try:
            yield sounddevice
        except (sounddevice.PortAudioError, ValueError) as error:
            raise NoSound(failure) from error


def device_numbers(kind: str, channels: int) -> dict[str, int]:
    """By name, PortAudio's number for each "input" or "output" with at least `channels`.

    Devices are opened by number, because several may share a name.
    """
    found: dict[str, int] = {}
    with portaudio(f"no {kind} device was found") as sounddevice:
        hosts = sounddevice.query_hostapis()
        for number, device in enumerate(sounddevice.query_devices()):
            host = hosts[device["hostapi"]]["name"]
            if device[f"max_{kind}_channels"] < channels or (
                kind == "output" and host in _NO_PLAYBACK
            ):
                continue
            name = f"{device['name']}, {host}"
            namesakes = sum(other == name or other.startswith(f"{name} (") for other in found)
            found[f"{name} ({namesakes + 1})" if namesakes else name] = number
    return found
