"""The localiser's settings, its two presets, and the file that keeps them."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from seldcore.errors import InputError
from seldcore.files import PathLike, naming, read_document
from seldcore.localisation.constants import SourceConstants, TrackerConstants, VoteConstants
from seldcore.outputs import document_purpose, write_document
from seldcore.settings import Settings, redeclared, setting
from seldcore.spatial.harmonics import MAX_ORDER

SLIDERS = ("eps", "min_pts", "rel_pk", "min_sep")
MAP_NAMES = {
    "votes": "Plane-wave votes",
    "srp": "Plane-wave SRP",
    "max-re": "Max-rE SRP",
    "mvdr": "MVDR",
    "music": "MUSIC",
}
"""Each map's key, and its name in print."""
MIN_BAND_HZ = 100
_FORMAT = ("locate settings", 2)


@dataclass(frozen=True)
class LocateSettings(Settings):
    """The localiser's settings, with the default preset's values. `changed` gives a changed copy.

    Parameters
    ----------
    eps : float
        How far a cluster reaches for its next peak, in degrees.
    min_pts : int
        How many peaks within eps it takes to start a cluster.
    rel_pk : float
        The lowest peak that is kept, as a share of its frame's highest.
    min_sep : float
        Of two peaks closer than this many degrees, only the higher is kept.
    max_pause_s : float
        The longest pause inside an event, in seconds. The paper's method does not use it.
    gather : bool
        Whether the events of one thing are one source. The paper's method never gathers.
    map : {"votes", "srp", "max-re", "mvdr", "music"}
        The map in which peaks are found. Any map works with any preset's tracker.
    low_hz, high_hz : int
        The band that is analysed, in hertz.
    order : int
        The highest Ambisonic order to use, or 0 for the recording's own.
    vote_constants, tracker_constants, source_constants
        The fitted numbers, for experiments. They are not saved with the settings.

    Examples
    --------
    >>> PRESETS["paper"].changed({"eps": 0.5}).tracker
    'dbscan'
    """

    preset: ClassVar[str] = "default"
    tracker: ClassVar[str] = "kalman"
    """A key of `trackers.TRACKERS`. It belongs to the preset because it gives eps its unit."""

    eps: float = setting(
        12.0,
        "eps",
        "How far a cluster reaches for its next peak. Higher also bridges longer pauses.",
        low=1,
        high=40,
        unit="°",
        step=0.5,
    )
    min_pts: int = setting(
        1,
        "MinPts",
        "How many peaks within eps it takes to start a cluster. Higher drops brief sounds.",
        low=1,
        high=30,
        unit="peaks",
    )
    rel_pk: float = setting(
        0.01,
        "rel_pk",
        "The lowest peak kept, as a share of the frame's highest. Higher keeps only the clearest.",
        low=0,
        high=1,
        unit="× top",
        step=0.01,
    )
    min_sep: float = setting(
        6.0,
        "min_sep",
        "Of two peaks closer than this, only the higher is kept.",
        low=0,
        high=90,
        unit="°",
    )
    max_pause_s: float = setting(
        0.3,
        "Longest pause",
        "A source's sounds that are no further apart than this are one event.",
        high=10,
        unit="s",
        step=0.05,
    )
    gather: bool = setting(
        True, "Gather events into sources", "Events from one thing count as one source."
    )
    map: str = setting(
        "votes", "Map", "The map in which peaks are found.", choices=tuple(MAP_NAMES)
    )
    low_hz: int = setting(
        60, "Lowest frequency", "Sound below this is ignored.", high=7900, unit="Hz", step=10
    )
    high_hz: int = setting(
        8000,
        "Highest frequency",
        "Sound above this is ignored.",
        low=100,
        high=8000,
        unit="Hz",
        step=10,
    )
    order: int = setting(
        0, "Order", "The highest Ambisonic order to use. 0 is the recording's own.", high=MAX_ORDER
    )
    vote_constants: VoteConstants = field(default=VoteConstants(), repr=False)
    tracker_constants: TrackerConstants = field(default=TrackerConstants(), repr=False)
    source_constants: SourceConstants = field(default=SourceConstants(), repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.high_hz - self.low_hz < MIN_BAND_HZ:
            raise InputError(
                f"The range from {self.low_hz} to {self.high_hz} Hz is too narrow; "
                f"put high_hz at least {MIN_BAND_HZ} Hz above low_hz."
            )

    @property
    def search_ranges(self) -> dict[str, tuple[float, float]]:
        """Where tuning looks for each of the four parameters."""
        return {"eps": (3, 40), "min_pts": (1, 20), "rel_pk": (0, 0.4), "min_sep": (1, 40)}


@dataclass(frozen=True)
class PaperSettings(LocateSettings):
    """Green and Murphy's method."""

    preset: ClassVar[str] = "paper"
    tracker: ClassVar[str] = "dbscan"

    eps: float = redeclared(
        LocateSettings,
        "eps",
        default=0.25,
        help="How near two peaks must be to join, in standard deviations of direction and seconds.",
        low=0.01,
        high=2,
        unit="σ",
        step=0.01,
    )
    min_pts: int = redeclared(LocateSettings, "min_pts", default=5)
    rel_pk: float = redeclared(LocateSettings, "rel_pk", default=0.3)
    min_sep: float = redeclared(LocateSettings, "min_sep", default=25.0)
    map: str = redeclared(LocateSettings, "map", default="srp")
    low_hz: int = redeclared(LocateSettings, "low_hz", default=0)

    @property
    def search_ranges(self) -> dict[str, tuple[float, float]]:
        """The paper's section 3.3."""
        return {"eps": (0.1, 1.25), "min_pts": (3, 10), "rel_pk": (0, 1), "min_sep": (1, 89)}


PRESETS = {settings.preset: settings for settings in (LocateSettings(), PaperSettings())}


def preset_settings(preset: str) -> LocateSettings:
    name = str(preset).strip().lower()
    if name not in PRESETS:
        raise InputError(f"{preset!r} is not a preset; use {' or '.join(PRESETS)}.")
    return PRESETS[name]


def settings_table(settings: LocateSettings) -> dict[str, Any]:
    """The settings as plain data, which `settings_from_table` reads."""
    return {"preset": settings.preset, **settings.values()}


def settings_from_table(table: dict[str, Any], preset: str | None = None) -> LocateSettings:
    """`preset` is the one that the caller asks for, if any. The table may not name another."""
    values = dict(table)
    base = preset_settings(values.pop("preset", preset or "default"))
    if preset and preset_settings(preset) is not base:
        raise InputError(
            f"these settings are for the {base.preset} preset, not {preset}; leave the preset out."
        )
    return base.changed(values)


SETTINGS_FILE = document_purpose(_FORMAT[0])


def save_settings(path: PathLike, settings: LocateSettings, *, overwrite: bool = False) -> None:
    """Write settings as a TOML file, which `load_settings` and `--settings` read.

    Parameters
    ----------
    path : path
    settings : LocateSettings
    overwrite : bool, optional
        Also replace a file that is not settings of ours, or that has been changed since.

    Examples
    --------
    >>> save_settings("wide.toml", LocateSettings(eps=20))
    >>> load_settings("wide.toml").eps
    20.0
    """
    write_document(path, *_FORMAT, settings_table(settings), overwrite)


def load_settings(path: PathLike, preset: str | None = None) -> LocateSettings:
    """Read a settings file. `preset` is the one that the caller expects, if any."""
    table = read_document(path, *_FORMAT)
    with naming(path):
        return settings_from_table(table, preset)
