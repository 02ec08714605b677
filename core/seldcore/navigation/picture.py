"""The room from above, as an array of pixels."""

import numpy as np
from PIL import Image, ImageDraw

from seldcore.navigation.microphones import ear_positions
from seldcore.navigation.world import World

SIDE = 480
_OVERSAMPLING = 2


def picture(world: World, copy: int) -> np.ndarray:
    """(SIDE, SIDE, 3) bytes, with y upwards."""
    side, plan = SIDE * _OVERSAMPLING, world.room.plan
    centre = (plan.min(axis=0) + plan.max(axis=0)) / 2
    scale = 0.9 * side / np.ptp(plan, axis=0).max()
    image = Image.new("RGB", (side, side), "#dfe3e8")
    draw = ImageDraw.Draw(image, "RGBA")

    def pixels(points: np.ndarray) -> list[float]:
        return ((points - centre) * (scale, -scale) + side / 2).ravel().tolist()

    def disc(point: np.ndarray, radius_m: float, colour: str) -> None:
        draw.circle(pixels(point), max(radius_m * scale, 4), colour)

    draw.polygon(pixels(plan), "white")
    for source, sounding in zip(world.sources[copy], world.sounding[copy], strict=True):
        if sounding:
            disc(source, world.rules.radius_m, "#e69f0040")
        disc(source, 0.12, "#d55e00" if sounding else "#b8bec6")
    for obstacle in world.room.obstacles:
        draw.polygon(pixels(np.array(obstacle.exterior.coords)), "#30363d")
    draw.line(pixels(plan[[*range(len(plan)), 0, 1]]), "#30363d", 8, joint="curve")

    position, heading = world.position[copy], np.radians(world.heading_deg[copy])
    nose = position + 0.5 * np.array([np.cos(heading), np.sin(heading)])
    ears = ear_positions(position, world.heading_deg[copy], 0.44)
    draw.polygon(pixels(np.vstack([(ears + position) / 2, nose])), "#0072b2")
    for point, radius_m in ((position, 0.2), (ears[0], 0.08), (ears[1], 0.08)):
        disc(point, radius_m, "#0072b2")
    return np.array(image.reduce(_OVERSAMPLING))
