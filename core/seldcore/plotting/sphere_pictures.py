"""Pictures of the sphere that need no display: its two halves, as the listener sees them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from seldcore.localisation.pipeline import Result
from seldcore.plotting.colours import colour_code
from seldcore.plotting.map_scale import MAP_RANGE_DB, decibels, shades
from seldcore.spatial.directions import normalised, to_vectors
from seldcore.spatial.tracks import Track, events_by_onset

SIZE = (1280, 720)
_RADIUS = 270
_CELLS = 96
"""Each half is computed on this many cells a side, and then scaled up."""
_TRAIL_S = 1.5
_BACKGROUND, _TEXT = "#12151a", "#e6e9ee"
_HALVES = {1: (330, 370), -1: (950, 370)}
"""The sign of x in each half, and its centre in the picture."""


def sphere_pictures(
    result: Result, tracks: Sequence[Track], colours: np.ndarray, times_s: np.ndarray
) -> Iterator[np.ndarray]:
    """A (height, width, 3) picture for each time: the map, and each event with its trail."""
    font = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 20)
    palette = matplotlib.colormaps["magma"](np.arange(256), bytes=True)[:, :3]
    backdrop = _backdrop(result.recording.stem, font, palette)
    blends = {side: result.maps.grid.blend(_cell_directions(side)) for side in _HALVES}
    events = events_by_onset(tracks)
    spans_s = np.array([(event.onset_s, event.offset_s) for event in events]).reshape(-1, 2)
    for time_s in times_s:
        levels = shades(decibels(result.maps.at(time_s)))
        picture = Image.new("RGB", SIZE)
        for side, (x, y) in _HALVES.items():
            half = Image.fromarray((215 * blends[side](levels)).astype(np.uint8))
            half = half.resize((2 * _RADIUS, 2 * _RADIUS), Image.Resampling.BILINEAR)
            half.putpalette(palette.tobytes())
            picture.paste(half, (x - _RADIUS, y - _RADIUS))
        picture.paste(backdrop, mask=backdrop)
        draw = ImageDraw.Draw(picture)
        draw.text((SIZE[0] - 20, 20), f"{time_s:.2f} s", _TEXT, font, "ra")
        for row in np.flatnonzero((spans_s[:, 0] <= time_s) & (spans_s[:, 1] >= time_s)).tolist():
            _draw_source(draw, font, events[row], colour_code(colours[events[row].source]), time_s)
        yield np.asarray(picture)


def _cell_directions(side: int) -> np.ndarray:
    """Where each cell of one half lies. Those beyond its rim lie on it."""
    steps = (1 - (2 * np.arange(_CELLS) + 1) / _CELLS).astype(np.float32)
    left, up = np.meshgrid(steps, steps)
    depth = np.sqrt(np.maximum(1 - left**2 - up**2, 0))
    return normalised(np.stack([side * depth, side * left, up], axis=-1))


def _pixels(vectors: np.ndarray, side: int) -> list[float]:
    return (_HALVES[side] - _RADIUS * vectors[..., 1:] * (side, 1)).ravel().tolist()


def _backdrop(title: str, font: ImageFont.FreeTypeFont, palette: np.ndarray) -> Image.Image:
    """The graticule, labels and colour bar. It is transparent where the two halves show."""
    picture = Image.new("RGBA", SIZE, _BACKGROUND)
    draw = ImageDraw.Draw(picture)
    sweep = np.linspace(-90, 90, 61)
    for side, (x, y) in _HALVES.items():
        draw.circle((x, y), _RADIUS, (0, 0, 0, 0), "#9ba4b3", 2)
        for angle in range(-60, 61, 30):
            for line in (to_vectors(angle, sweep), to_vectors(sweep, angle)):
                draw.line(_pixels(line, side), (255, 255, 255, 60))
        draw.text((x, y - _RADIUS - 12), "Front" if side > 0 else "Back", _TEXT, font, "ms")
        for offset, word in zip((-1, 1), "LR"[::side], strict=True):
            draw.text((x + offset * (_RADIUS + 16), y), word, _TEXT, font, "mm")
    draw.text((20, 20), title[:80], _TEXT, font)
    picture.paste(Image.fromarray(np.tile(palette[:216], (14, 1, 1))), (532, 680))
    draw.text((522, 687), f"−{MAP_RANGE_DB}", _TEXT, font, "rm")
    draw.text((758, 687), "0 dB", _TEXT, font, "lm")
    return picture


def _draw_source(
    draw: ImageDraw.ImageDraw,
    font: ImageFont.FreeTypeFont,
    track: Track,
    colour: str,
    time_s: float,
) -> None:
    recent = slice(*np.searchsorted(track.time_s, [time_s - _TRAIL_S, time_s + 0.01]))
    if recent.start == recent.stop:
        return
    trail = track.vectors[recent]
    for piece in np.split(trail, np.flatnonzero(np.diff(trail[:, 0] >= 0)) + 1):
        side = 1 if piece[0, 0] >= 0 else -1
        draw.line(_pixels(piece, side), _BACKGROUND, 7)
        draw.line(_pixels(piece, side), colour, 3)
    x, y = _pixels(trail[-1], side)
    draw.circle((x, y), 10, colour, _BACKGROUND, 2)
    label = track.name[:40] or str(track.source)
    draw.text((x, y - 16), label, _TEXT, font, "ms", stroke_width=2, stroke_fill=_BACKGROUND)
