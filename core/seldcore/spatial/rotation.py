"""How a microphone stood, and the rotation that sets its recording upright."""

import math
from dataclasses import dataclass

import numpy as np

from seldcore.settings import Settings, setting
from seldcore.spatial.grid import fibonacci_grid
from seldcore.spatial.harmonics import sn3d

MOUNTS = {"upright": (0, 0, 0), "upside-down": (0, 0, 180), "end-fire": (0, -90, 0)}
"""Each mount's yaw, pitch and roll."""


@dataclass(frozen=True)
class Orientation(Settings):
    """How a microphone stood: mounted, then rolled, pitched and yawed about the room's axes.

    Parameters
    ----------
    mount : {"upright", "upside-down", "end-fire"}
        Upside down it still faces front. In end-fire its top points to the front, its face down.
    yaw_deg, pitch_deg, roll_deg : float
        Degrees by which it was turned to the left, tilted up and leant to the right.

    Examples
    --------
    >>> (Orientation(yaw_deg=90).matrix @ [1, 0, 0]).round(3).tolist()
    [0.0, 1.0, 0.0]
    """

    mount: str = setting(
        "upright",
        "Mount",
        "How the microphone stood. Upside down it still faces front; "
        "in end-fire its top points to the front and its face down.",
        choices=tuple(MOUNTS),
    )
    yaw_deg: float = setting(
        0.0, "Yaw", "How far the microphone was turned to the left.", low=-360, high=360, unit="°"
    )
    pitch_deg: float = setting(
        0.0, "Pitch", "How far the microphone was tilted up.", low=-180, high=180, unit="°"
    )
    roll_deg: float = setting(
        0.0, "Roll", "How far the microphone leant to the right.", low=-180, high=180, unit="°"
    )

    @property
    def matrix(self) -> np.ndarray:
        """Takes a direction in the microphone's axes, as a column, to the room's axes."""
        return _turn(self.yaw_deg, self.pitch_deg, self.roll_deg) @ _turn(*MOUNTS[self.mount])

    def __str__(self) -> str:
        angles = {"yaw": self.yaw_deg, "pitch": self.pitch_deg, "roll": self.roll_deg}
        return ", ".join([self.mount, *(f"{name} {x:g}°" for name, x in angles.items() if x)])


UPRIGHT = Orientation()


class Turn(Orientation):
    """Angles alone, which add to the orientation that a file notes and do not replace it."""

    def added_to(self, noted: Orientation) -> Orientation:
        """`noted`, with each of its angles increased by this one's."""
        sums_deg = (
            noted.yaw_deg + self.yaw_deg,
            noted.pitch_deg + self.pitch_deg,
            noted.roll_deg + self.roll_deg,
        )
        return Orientation(noted.mount, *(math.remainder(x, 360) for x in sums_deg))


def _turn(yaw_deg: float, pitch_deg: float, roll_deg: float) -> np.ndarray:
    matrix = np.eye(3)
    for angle_deg, axes in ((yaw_deg, [0, 1]), (pitch_deg, [0, 2]), (roll_deg, [1, 2])):
        cos, sin = np.cos(np.radians(angle_deg)), np.sin(np.radians(angle_deg))
        step = np.eye(3)
        step[np.ix_(axes, axes)] = [[cos, -sin], [sin, cos]]
        matrix = matrix @ step
    return matrix


def ambix_rotation(order: int, matrix: np.ndarray) -> np.ndarray:
    """The matrix that rotates a sound field.

    The harmonics of an order rotate among themselves, so a least-squares fit is exact.

    Parameters
    ----------
    order : int
    matrix : ndarray, shape (3, 3)
        A sound from direction v is to come from `matrix @ v`.

    Returns
    -------
    ndarray, shape ((order + 1) ** 2, (order + 1) ** 2)
        The M for which `ambix @ M` is the rotated field.
    """
    vectors = fibonacci_grid(200).vectors
    return np.linalg.lstsq(sn3d(order, vectors), sn3d(order, vectors @ matrix.T))[0].round(12)
