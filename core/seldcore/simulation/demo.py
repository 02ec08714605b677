"""The scene that the window opens on."""

import numpy as np

from seldcore.audio.recording import Recording
from seldcore.simulation.sounds import builtin_sound
from seldcore.spatial.directions import to_vectors
from seldcore.spatial.harmonics import channel_count, n3d_gains, sn3d
from seldcore.spatial.tracks import Track

RATE = 32_000
ORDER = 3
DURATION_S = 16
_STEP = 64
"""Samples for which a moving source's gains are held: 2 ms, in which none turns by 0.1°."""
_NOISE = 3e-4

# Sound, gain, onset and offset in seconds, then azimuth and elevation at each of the two.
_EVENTS = (
    ("marimba", 0.8, (0.0, 6.5), (40, 40), (10, 10)),
    ("siren", 0.35, (0.0, 9.0), (-60, -290), (-5, 25)),
    ("bird", 0.5, (3.5, 11.0), (-20, -75), (55, 35)),
    ("guitar", 0.8, (8.0, 15.5), (-120, -120), (-20, -20)),
    ("flute", 0.5, (10.0, 15.8), (150, -10), (0, 15)),
    ("phone", 0.3, (12.2, 14.6), (95, 95), (-40, -40)),
)


def demo_scene() -> tuple[Recording, list[Track]]:
    """Six built-in sounds, half of them moving, in faint diffuse noise; and where they are.

    Returns
    -------
    recording : Recording
        16 s of third-order AmbiX at 32 kHz.
    reference : list of Track

    Examples
    --------
    >>> recording, reference = demo_scene()
    >>> recording.order, reference[0].name
    (3, 'marimba')
    """
    shape = (DURATION_S * RATE // _STEP, _STEP, channel_count(ORDER))
    samples = np.random.default_rng(0).random(shape, np.float32) - 0.5
    samples *= (_NOISE / n3d_gains(ORDER)).astype(np.float32)
    tracks = []
    for source, (name, gain, times_s, azimuths, elevations) in enumerate(_EVENTS, start=1):
        first, last = (round(time_s * RATE / _STEP) for time_s in times_s)
        time_s = (np.arange(first, last) + 0.5) * _STEP / RATE
        vectors = to_vectors(*(np.interp(time_s, times_s, ends) for ends in (azimuths, elevations)))
        fade = np.minimum(1, np.minimum(time_s - times_s[0], times_s[1] - time_s) / 0.02)
        gains = (gain * fade[:, None] * sn3d(ORDER, vectors)).astype(np.float32)
        sound = np.resize(builtin_sound(name, RATE), (last - first, _STEP))
        samples[first:last] += sound[:, :, None] * gains[:, None, :]
        tracks.append(Track(source, *times_s, time_s[::10], vectors[::10], name=name))
    return Recording(samples.reshape(-1, shape[2]), RATE, name="Demo scene"), tracks
