"""Textbook signals and hand-built files, made without the code under test."""

import struct

import av
import numpy as np
import soundfile

RATE = 48_000


def noise(seconds=0.6, seed=0, rate=RATE):
    return np.random.default_rng(seed).normal(0, 0.05, round(seconds * rate)).astype(np.float32)


def vector(azimuth_deg, elevation_deg):
    a, e = np.radians([azimuth_deg, elevation_deg])
    return np.array([np.cos(a) * np.cos(e), np.sin(a) * np.cos(e), np.sin(e)])


def ambix_gains(azimuth_deg, elevation_deg):
    """To second order."""
    x, y, z = vector(azimuth_deg, elevation_deg)
    r = np.sqrt(3)
    second = [r * x * y, r * y * z, (3 * z * z - 1) / 2, r * x * z, r / 2 * (x * x - y * y)]
    return np.array([1, y, z, x, *second])


def fuma_gains(azimuth_deg, elevation_deg):
    """Furse and Malham's table, by letter."""
    a, e = np.radians([azimuth_deg, elevation_deg])
    s, c = np.sin(e), np.cos(e)
    gains = {"W": 0.5**0.5, "Z": s, "R": (3 * s * s - 1) / 2, "K": s * (5 * s * s - 3) / 2}
    for letters, m, height in [
        ("XY", 1, c),
        ("ST", 1, 2 * s * c),
        ("UV", 2, c * c),
        ("LM", 1, (135 / 256) ** 0.5 * c * (5 * s * s - 1)),
        ("NO", 2, (27 / 4) ** 0.5 * s * c * c),
        ("PQ", 3, c**3),
    ]:
        gains |= {letters[0]: np.cos(m * a) * height, letters[1]: np.sin(m * a) * height}
    return gains


def plane_wave(convention="ambix", direction=(60, 20), channels=4, seconds=0.6, seed=0):
    gains = ambix_gains(*direction)[:channels]
    if convention == "n3d":
        gains = gains * np.sqrt([1, 3, 3, 3, 5, 5, 5, 5, 5][:channels])
    elif convention == "fuma":
        gains = [fuma_gains(*direction)[letter] for letter in "WXYZRSTUV"[:channels]]
    elif convention == "a-format":
        capsules = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]) / np.sqrt(3)
        gains = 0.5 + 0.5 * capsules @ vector(*direction)
    return np.outer(noise(seconds, seed), gains).astype(np.float32)


def error_deg(ambix, direction):
    """How far the mean intensity of a `Recording` or of AmbiX samples points from `direction`."""
    if not isinstance(ambix, np.ndarray):
        ambix = ambix.read(0, ambix.frames)
    intensity = ambix[:, 0].astype(float) @ ambix[:, [3, 1, 2]]
    cosine = intensity @ vector(*direction) / np.linalg.norm(intensity)
    return np.degrees(np.arccos(min(cosine, 1)))


def saved(path, samples, rate=RATE, subtype=None, **options):
    soundfile.write(path, samples, rate, subtype, **options)
    return path


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def wav_bytes(samples, before=b"", after=b"", mask=0, b_format=False, data_size=None):
    """WAVE_FORMAT_EXTENSIBLE, 16 bits, with other chunks before and after the samples."""
    channels, data = samples.shape[1], (samples * 32767).round().astype("<i2").tobytes()
    guid = "010000002107d3118644c8c1ca000000" if b_format else "0100000000001000800000aa00389b71"
    fields = (0xFFFE, channels, RATE, RATE * 2 * channels, 2 * channels, 16, 22, 16, mask)
    body = (
        b"WAVE" + before + chunk(b"fmt ", struct.pack("<HHIIHHHHI", *fields) + bytes.fromhex(guid))
    )
    body += b"data" + struct.pack("<I", len(data) if data_size is None else data_size)
    return chunk(b"RIFF", body + data + after)


def bext(description="", history=""):
    return chunk(b"bext", description.encode().ljust(602, b"\0") + history.encode())


def encoded(path, samples, codec, layout=None, options=None, video=0, stereo_first=False, late_s=0):
    """Write with FFmpeg, after a stereo track and pictures with a key every `video`, if asked."""
    muxing = {"max_interleave_delta": "0"} | (
        {"movflags": "+faststart"} if path.suffix == ".mp4" else {}
    )
    with av.open(str(path), "w", container_options=muxing) as container:
        if video:
            pictures = container.add_stream("libvpx" if path.suffix == ".webm" else "mpeg4", 2)
            pictures.codec_context.width = pictures.codec_context.height = 32
            pictures.codec_context.gop_size = video
        tracks = [(samples[:, :2], "stereo", {})] * stereo_first
        tracks.append((samples, layout or f"{samples.shape[1]} channels", options or {}))
        streams = [container.add_stream(codec, RATE, more, layout=name) for _, name, more in tracks]
        if video:
            for index in range(2 * len(samples) // RATE + 4 + 2 * late_s):  # longer than the sound
                picture = av.VideoFrame.from_ndarray(np.zeros((48, 32), np.uint8), "yuv420p")
                picture.pts = index
                container.mux(pictures.encode(picture))
            container.mux(pictures.encode(None))
        for stream, (sound, name, _) in zip(streams, tracks, strict=True):
            stream.codec_context.bit_rate = 160_000 * sound.shape[1]
            packed = np.ascontiguousarray(sound, np.float32).reshape(1, -1)
            frame = av.AudioFrame.from_ndarray(packed, "flt", name)
            frame.sample_rate, frame.pts = RATE, late_s * RATE
            container.mux([*stream.encode(frame), *stream.encode(None)])
    return path
