"""Which convention a file is read in: the user's, its own or AmbiX, unless the signal objects."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from seldcore.audio import defects
from seldcore.audio.declarations import NAMED_TRACKS, Declarations, declarations
from seldcore.audio.evidence import Patches
from seldcore.audio.explanations import Evidence, costs, explanations
from seldcore.audio.judgement import dead_clause, judge, miswired_clause
from seldcore.audio.layouts import ConventionError, Layout, fitting_conventions, layout
from seldcore.audio.parts import SplitFile
from seldcore.spatial.conventions import AMBISONIC, CONVENTIONS
from seldcore.spatial.rotation import UPRIGHT, Orientation, Turn

_POSITIONS = {
    "upright": UPRIGHT,
    "upsidedown": Orientation("upside-down"),
    "endfire": Orientation("end-fire"),
    "endfireinvert": Orientation("end-fire", roll_deg=180),
}
"""By a recorder's `Mic Position`, in lower case and with letters only."""


@dataclass(frozen=True)
class Choice:
    """How to read a file. The fields are those of `Recording`."""

    convention: str
    reason: str
    notes: list[str]
    adaptor: np.ndarray | None
    orientation: Orientation
    defect: str


def choose(source: SplitFile, chosen: str | None, orientation: Orientation | None) -> Choice:
    """Raises `ConventionError` if no convention is `chosen` and the signal objects."""
    name, declared = str(source.paths[0]), declarations(source)
    claims = [claim for claim in declared.claims if claim[0] in _layouts(source, declared)]
    key, reason = claims[0] if claims else ("ambix", "it declares no convention")
    ours = declared.value("seldviz orientation") and declared.value("Rec Mode") == key
    if chosen:
        key, reason = chosen, "you chose it"
    elif ours:
        reason = "seldviz wrote it so"
    notes, defect = _file_notes(source, declared), ""
    if source.shape[1] >= 3 and len((patches := Patches.of(source)).bands):
        declared = _with_channels_sorted(source, patches, declared, key, notes)
        layouts = _layouts(source, declared, chosen)
        if not chosen and len(claims) == 1 and reason.startswith(NAMED_TRACKS):
            key = _by_levels(patches, layouts, key) if "ambix" in declared.orders else key
        if defects.are_test_tones(patches):
            notes.append("Each channel holds a test tone of its own, which has no direction.")
        elif chosen or ours:
            dead = dead_clause(patches, layouts, key) or miswired_clause(patches, layouts, key)
            defect = dead and f"Its {dead}, so its directions may be wrong."
        elif key in layouts or source.shape[1] >= 4:  # any three channels would pass for W X Y
            judge(name, patches, layouts, declared, key, reason if claims else "")
    if declared.orders.get(key, [0, 1, 2, 3]) != [0, 1, 2, 3]:
        notes.append("Its channels are put in order by their tracks' names.")
    position = "" if key in AMBISONIC else declared.value("Mic Position")
    noted = _POSITIONS.get("".join(filter(str.isalpha, position.lower())) or "upright")
    if noted is None and not chosen and (orientation is None or isinstance(orientation, Turn)):
        raise ConventionError(
            f"{name} was recorded in the position {position!r}, which is not one that we know",
            (),
            key,
            "say how the microphone stood with --orientation",
        )
    own = _our_orientation(declared) or noted or UPRIGHT
    orientation = orientation.added_to(own) if isinstance(orientation, Turn) else orientation or own
    if noted != UPRIGHT:
        applied = "" if noted and noted.mount == orientation.mount else ", which is not applied"
        notes.append(f"Its recorder noted the position {position!r}{applied}.")
    adaptor = _adaptor(declared, key, source.shape[1])
    return Choice(key, reason, notes, adaptor, orientation, defect)


def _adaptor(declared: Declarations, key: str, channels: int) -> np.ndarray | None:
    acn = key in ("ambix", "n3d") and declared.to_acn is not None
    adaptor = declared.to_acn if acn else declared.tracks
    order = declared.orders.get(key, [])
    if order == sorted(order):
        return adaptor
    adaptor = np.eye(channels) if adaptor is None else adaptor
    return np.hstack([adaptor[:, order], adaptor[:, 4:]])


def _by_levels(patches: Patches, layouts: dict[str, Layout], key: str) -> str:
    """AmbiX or FuMa, for tracks whose letters give their order but only hint at their levels."""
    found = costs(explanations(Evidence.of(patches, layouts), key, False))
    return min({"ambix", "fuma"}.intersection(layouts), key=found.__getitem__)


def _layouts(
    source: SplitFile, declared: Declarations, chosen: str | None = None
) -> dict[str, Layout]:
    """Those of the conventions that suit the channel count, and of the `chosen` one."""
    name, channels, found = str(source.paths[0]), source.shape[1], {}
    for key in [*CONVENTIONS, *filter(None, [chosen])]:
        adaptor = _adaptor(declared, key, channels)
        count = channels if adaptor is None else adaptor.shape[1]
        if key == chosen or key in fitting_conventions(count):
            found[key] = layout(key, channels, name, adaptor)
    return found


def _with_channels_sorted(
    source: SplitFile, patches: Patches, declared: Declarations, key: str, notes: list[str]
) -> Declarations:
    """`declared`, with `tracks` that undo Vorbis order or leave out a wide bus's empty channels."""
    channels, used = source.shape[1], defects.channels_in_use(patches)
    if declared.tracks is not None or declared.to_acn is not None:
        return declared
    if declared.from_vorbis is not None:
        # Most encoders move the channels to Vorbis order. libsndfile does not, and signs its files.
        options = [declared, replace(declared, tracks=declared.from_vorbis)]
        lowest = [float(not declared.by_libsndfile), float(declared.by_libsndfile)]
        for index, option in enumerate(options):
            layouts = _layouts(source, option, None if key in CONVENTIONS else key)
            found = costs(explanations(Evidence.of(patches, layouts), None, False))
            lowest[index] += min((found[each] for each in layouts), default=0)
        return options[np.argmin(lowest)]
    if channels > used + 2 and key in fitting_conventions(used):
        notes.append(f"Channels {used + 1} to {channels} are empty, and are left out.")
        return replace(declared, tracks=np.eye(channels)[:, :used])
    return declared


def _file_notes(source: SplitFile, declared: Declarations) -> list[str]:
    notes = [note for note in {file.note for file in source.files} if note]
    if len(source.paths) > 1:
        first, *_, last = (path.name for path in source.paths)
        notes.append(f"It is joined from {len(source.paths)} files, {first} to {last}.")
    if declared.tracks is not None:
        first_track = declared.tracks[:, 0].argmax() + 1
        notes.append(f"By their names, tracks {first_track} to {first_track + 3} are used.")
    return notes


def _our_orientation(declared: Declarations) -> Orientation | None:
    """The one that a live recording of ours was made with."""
    with suppress(ValueError):
        mount, *angles_deg = declared.value("seldviz orientation").split()
        return Orientation(mount, *map(float, angles_deg[:3]))
    return None
