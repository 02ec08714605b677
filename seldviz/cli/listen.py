"""Follow a live input, and print where its sounds are.

Each line of the CSV on standard output is a peak of the newest sound that belongs to a source,
whose number lasts while it is heard at least every half minute. Stop with Ctrl+C or --seconds.
"""

import argparse
import sys
import time
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

from seldcore.errors import InputError
from seldcore.localisation.settings import SLIDERS, LocateSettings
from seldcore.outputs import Output
from seldcore.spatial.rotation import UPRIGHT
from seldviz.cli.locate_flags import add_locate_flags, locate_settings
from seldviz.cli.recording_flags import add_recording_flags, recording_options
from seldviz.cli.terminal import add_overwrite_flag

if TYPE_CHECKING:
    from seldviz.devices.microphone import Device, Microphone

_STEP_S = 0.05


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("device", nargs="?", metavar="DEVICE", help="Part of its name. With none, list them.")
    add("--channels", type=int, default=0, metavar="N", help="Default: the convention's fewest.")
    add("--first-channel", type=int, default=1, metavar="N", help="The microphone's first input.")
    add("--record", type=Path, metavar="FILE.wav", help="Also record to this new file.")
    add("--seconds", type=float, default=inf, metavar="S", help="Stop after this long.")
    add_overwrite_flag(parser)
    add_locate_flags(parser, [*SLIDERS, "max_pause_s", "gather"])
    add_recording_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    from seldviz.devices.microphone import Microphone, Wiring, input_devices

    devices = input_devices()
    if not devices:
        raise InputError("No input device has four channels or more; plug one in.")
    if arguments.device is None:
        for device in devices:
            print(f"{device.name}: {device.channels} channels at {device.sample_rate} Hz")
        return 0
    if not arguments.seconds > 0:
        raise InputError(f"--seconds cannot be {arguments.seconds:g}; give a positive number.")
    settings, options = locate_settings(arguments), recording_options(arguments)
    inputs = [path for path in (arguments.settings, arguments.geometry) if path]
    microphone = Microphone(
        Wiring(
            _device(arguments.device, devices),
            options["convention"] or "ambix",
            arguments.channels,
            arguments.first_channel,
            options["orientation"] or UPRIGHT,
        )
    )
    try:
        if arguments.record:
            microphone.capture.record_to(Output(arguments.record, inputs, arguments.overwrite))
        with suppress(KeyboardInterrupt, BrokenPipeError):
            _follow(microphone, settings, arguments.seconds)
    finally:
        kept = microphone.close()
    if kept and kept.path:
        print(f"Recorded {kept.duration_s:.1f} s to {kept.path}.", *kept.notes, file=sys.stderr)
    if microphone.capture.failure:
        raise microphone.capture.failure
    return 0


def _device(words: str, devices: list["Device"]) -> "Device":
    found = [device for device in devices if words.lower() in device.name.lower()]
    found = [device for device in found if device.name == words] or found
    if len(found) != 1:
        raise InputError(
            f"{words!r} names {len(found)} devices with four channels or more; "
            "run `seldviz listen` to list them, and name one."
        )
    return found[0]


def _follow(microphone: "Microphone", settings: LocateSettings, seconds: float) -> None:
    from seldcore.projects.monitor import Monitor
    from seldcore.projects.readout import Readout

    recording = microphone.capture.recording
    monitor, readout = Monitor(recording), Readout()
    print(f"{recording.name}: {recording.why}", file=sys.stderr)
    print("time_s,azimuth_deg,elevation_deg,source", flush=True)
    looked_s = 0.0
    while looked_s < seconds:
        time.sleep(_STEP_S)
        microphone.check()
        looked_s, result = recording.duration_s, monitor.look(settings)
        for time_s, azimuth, elevation, source in readout.new_rows(result):
            print(f"{time_s:.3f},{azimuth:.1f},{elevation:.1f},{source}", flush=True)
