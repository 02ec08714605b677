"""The sphere's glass surface, drawn by vispy into an image.

It is drawn off screen because one OpenGL widget makes Qt compose the whole window through OpenGL,
which is slow in software and black where OpenGL is broken.
"""

import logging
from functools import cache

import numpy as np
from PyQt6.QtGui import QGuiApplication, QImage, QOffscreenSurface, QOpenGLContext

from seldviz.gui.shared.painting import as_image
from seldviz.gui.shared.sphere_frame import SphereFrame, map_colours

_MOST_PIXELS = 640
"""The map is smooth, so a larger sphere can be scaled up from this."""

_VERTEX = """
attribute vec2 corner;
varying vec2 place;
void main() {
    place = corner;
    gl_Position = vec4(corner, 0.0, 1.0);
}
"""

_FRAGMENT = """
uniform sampler2D picture;
uniform sampler2D colours;
uniform vec3 right;
uniform vec3 up;
uniform vec3 towards;
uniform float pixel;
varying vec2 place;

float level(vec3 d) {
    vec2 angles = vec2(atan(d.y, d.x) / 2.0, asin(clamp(d.z, -1.0, 1.0)));
    return texture2D(picture, 0.5 - angles / 3.14159265).r;
}

vec3 colour(float value) {
    return texture2D(colours, vec2(value, 0.5)).rgb;
}

void main() {
    float radius = length(place);
    float depth = sqrt(max(1.0 - radius * radius, 0.0));
    vec3 across = place.x * right + place.y * up;
    float near = level(across + depth * towards);
    float far = level(across - depth * towards);
    // The far side shows through where it is the stronger, and the rim catches the light.
    vec3 glass = mix(colour(near), colour(far), 0.4 * max(far - near, 0.0));
    glass += (1.0 - near) * pow(1.0 - depth, 2.5) * vec3(0.16, 0.19, 0.27);
    gl_FragColor = vec4(min(glass, 1.0), 1.0) * clamp((1.0 - radius) / pixel, 0.0, 1.0);
}
"""


class Globe:
    def __init__(self, context: QOpenGLContext, surface: QOffscreenSurface) -> None:
        from vispy import gloo

        self._context, self._surface = context, surface
        self._canvas = gloo.context.FakeCanvas()
        self._program = gloo.Program(_VERTEX, _FRAGMENT)
        self._program["corner"] = np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)], np.float32)
        self._program["colours"] = gloo.Texture2D(map_colours()[None], interpolation="linear")
        self._program["picture"] = self._picture = gloo.Texture2D(
            SphereFrame().picture, interpolation="linear", wrapping=("repeat", "clamp_to_edge")
        )
        self._target = gloo.FrameBuffer(gloo.Texture2D((1, 1, 4)))

    def render(self, picture: np.ndarray, axes: np.ndarray, pixels: int) -> QImage:
        """The map on a sphere. The rows of `axes` point right, up and towards the viewer."""
        pixels = min(max(pixels, 2), _MOST_PIXELS)
        self._context.makeCurrent(self._surface)
        try:
            if self._target.shape != (pixels, pixels):
                self._target.resize((pixels, pixels))
            self._picture.set_data(picture)
            self._program["right"], self._program["up"], self._program["towards"] = axes
            self._program["pixel"] = 2 / pixels
            with self._target:
                self._canvas.context.set_viewport(0, 0, pixels, pixels)
                self._program.draw("triangle_strip")
                return as_image(self._target.read())
        finally:
            self._context.doneCurrent()


@cache
def shared_globe() -> Globe | None:
    """The one globe that every sphere draws with, or None where OpenGL cannot draw it."""
    application = QGuiApplication.instance()
    context, surface = QOpenGLContext(application), QOffscreenSurface(None, application)
    surface.create()
    if not (context.create() and context.makeCurrent(surface)):
        return None
    try:
        globe = Globe(context, surface)
        drawn = globe.render(SphereFrame().picture, np.eye(3), 8).pixelColor(4, 4).alpha() == 255
    except Exception as error:  # Drivers fail in many ways, and the flat map works without.
        logging.getLogger("seldviz").warning("OpenGL cannot draw the sphere: %s", error)
        return None
    return globe if drawn else None
