"""What a file's channels are, and what to tell a user when they are not what they seem."""

from dataclasses import replace

import numpy as np

from seldcore.audio import defects
from seldcore.audio.declarations import Declarations
from seldcore.audio.evidence import Patches
from seldcore.audio.explanations import NONE, OUT_OF_ORDER, RAW, Evidence, costs, explanations
from seldcore.audio.layouts import ConventionError, Layout, convention_name, layout
from seldcore.audio.parts import CAPSULE_LABELS
from seldcore.spatial.conventions import AMBISONIC, CONVENTIONS, channel_counts

_DOUBTED = 0.55
"""A convention that is less probable than this is questioned."""
_ADVISED = 0.6
"""Another is advised if it has this share of the probability that remains."""
_CLOSE = 0.15
"""It is not advised if "no convention" has these odds against it."""
_DRY_INCOHERENCE, _DRY_EXCESS_DB = 0.01, 0.3
"""Nor is it if the sound is this dry and its excess is still this far out."""
_LONE_INCOHERENCE = 3e-4
"""A lone plane wave is under this, and the same after a lossy codec is not."""
_TIED = 2
"""Nor is it if its odds against the convention in doubt are under this."""
_GEOMETRY = "describe its microphones with --geometry FILE.toml (flat arrays are not supported)"
_ORDER = f"export it again in the order W Y Z X, or if it is a raw array {_GEOMETRY}"
_AMBISONIC = "use an Ambisonic recording"


def dead_clause(patches: Patches, layouts: dict[str, Layout], key: str) -> str:
    """Such as "channel 3 (Z) is silent", or nothing."""
    if key not in layouts:
        return ""
    dead = defects.dead_channels(patches, layouts[key], _readings(layouts))
    names = [_channel_name(channel, layouts[key], key) for channel in dead]
    if len(names) > 1:
        return f"channels {', '.join(names[:-1])} and {names[-1]} are silent"
    return f"channel {names[0]} is silent" if names else ""


def miswired_clause(patches: Patches, layouts: dict[str, Layout], key: str) -> str:
    """Such as "channels 2 (Y) and 4 (X) are identical", or nothing."""
    if key not in layouts or key not in AMBISONIC or layouts[key].mixed:
        return ""
    own, others = layouts[key], _readings(layouts)
    if twins := defects.twin_channels(patches, own, others):
        return f"channels {' and '.join(_channel_name(c, own, key) for c in twins)} are identical"
    weak = defects.weak_channel(patches, own, others)
    return "" if weak is None else f"channel {_channel_name(weak, own, key)} is far too weak"


def _readings(layouts: dict[str, Layout]) -> list[Layout]:
    return [layouts[each] for each in (*AMBISONIC, "a-format") if each in layouts]


def _channel_name(channel: int, own: Layout, key: str) -> str:
    labels = "WYZX" if key in AMBISONIC else CAPSULE_LABELS if key == "a-format" else ()
    feeds = np.abs(own.matrix[channel]).argmax()
    return f"{channel + 1} ({labels[feeds]})" if feeds < len(labels) else f"{channel + 1}"


def _starts_with_a_pair(patches: Patches, whole: dict[str, float]) -> bool:
    """Whether a full set after the first two channels beats the costs of the `whole` file."""
    count = len(patches.power) - 2
    if count not in channel_counts("ambix"):
        return False
    rest = replace(patches, spectra=patches.spectra[..., 2:], power=patches.power[2:])
    layouts = {key: layout(key, count, "") for key in AMBISONIC if count in channel_counts(key)}
    found = costs(explanations(Evidence.of(rest, layouts), None, False))
    to_beat = whole[NONE] if defects.starts_with_a_mix(patches) else min(whole.values())
    return min(found[key] for key in layouts) < to_beat


def judge(
    name: str,
    patches: Patches,
    layouts: dict[str, Layout],
    declared: Declarations,
    key: str,
    claim: str,
) -> None:
    """Raise `ConventionError` unless the signal may well be in the convention `key`.

    `claim` says where the file declares that convention, if it does.
    """
    channels, taken = len(patches.power), key if key in layouts else None
    mask = declared.mask and channels <= 8  # some recorders fill it in for any count
    feeds = f"{name} declares a loudspeaker layout, and its signal looks like one"
    surround = declared.loudspeakers and channels == 6 and key != "fuma"
    fourth = int(declared.tracks[:, 3].argmax()) if surround and declared.tracks is not None else 3
    if (surround and defects.is_subwoofer(patches, fourth, mask)) or (
        mask and not claim and (defects.is_pair(patches) or defects.has_phantom_centre(patches))
    ):
        raise ConventionError(feeds, (), taken, _AMBISONIC)
    dead = dead_clause(patches, layouts, key)
    if defects.is_stereo(patches) or (dead and defects.is_pair(patches)):
        problem = f"{name} looks like stereo, since only its first two channels sound"
        raise ConventionError(problem, (), taken, _AMBISONIC)
    if dead:
        cause = "is a loudspeaker mix, as it declares, or has" if mask else "has"
        problem = f"{name} {cause} a dead channel: {dead}, so directions would be wrong"
        raise ConventionError(problem, (), taken, "check the cables and the export")
    if defects.are_copies(patches) and declared.tracks is None:
        problem = f"{name} has copies of one signal in its channels, or raw microphones"
        raise ConventionError(problem, (), taken, f"{_AMBISONIC} or {_GEOMETRY}", raw=True)

    if not taken and channels > 4:
        # Some of a split recording's parts must not pass for a mixed order of FuMa.
        layouts = layouts | {key: layout(key, channels, name, np.eye(channels)[:, :4])}
    evidence = Evidence.of(patches, layouts)
    found = costs(explanations(evidence, key if claim else None, mask or surround))
    odds = {each: np.exp(min(found.values()) - cost) for each, cost in found.items()}
    passes = odds.get(key, 0) > _DOUBTED * sum(odds.values())
    if not (passes or mask) and declared.tracks is None and _starts_with_a_pair(patches, found):
        problem = f"{name} looks like two other channels, such as a stereo mix, and then Ambisonics"
        raise ConventionError(problem, (), taken, "export it again without the first two channels")
    # Read as FuMa, the Z of good AmbiX would seem to be a weak Y, and a mix has its own message.
    likeliest = min(found, key=found.__getitem__)
    # Two of A-format's capsules hear the same of a dry source that lies midway between them.
    midway = likeliest == "a-format" and any(
        fit.incoherence < _LONE_INCOHERENCE and abs(fit.direct_db) < _DRY_EXCESS_DB
        for each, fit in evidence.fits
        if each == likeliest
    )
    explained = not passes and (likeliest == "ambix" != key or midway or mask or surround)
    if not explained and likeliest != RAW and (miswired := miswired_clause(patches, layouts, key)):
        problem = f"{name} has a fault: {miswired}, so directions would be wrong"
        raise ConventionError(problem, (), taken, "check the gains, the routing and the export")
    if passes:
        return
    doubted = odds.pop(key, 0)
    best = max(odds, key=odds.__getitem__)
    # Wrong advice does more harm than none, so a close second of "no convention" wins.
    # A loudspeaker layout, which many programs write by default, must not be what makes it close.
    no_convention = odds.get(OUT_OF_ORDER, 0) + odds[NONE] * (not mask)
    if best in layouts and no_convention > _CLOSE * odds[best]:
        best = OUT_OF_ORDER if odds.get(OUT_OF_ORDER, 0) > odds[NONE] else NONE
    sure = odds[best] > _ADVISED * sum(odds.values())
    if best in layouts and taken:
        sure &= any(
            fit.incoherence > _DRY_INCOHERENCE or abs(fit.direct_db) < _DRY_EXCESS_DB
            for each, fit in evidence.fits
            if each == best
        )
    why = f"would be read as {convention_name(key)} because {claim or 'it declares no convention'}"
    start = f"{name} {why if taken else f'has {channels} channels, which is not AmbiX'}"
    start += ", but" if taken else ", and"
    if best in layouts and sure and odds[best] < _TIED * doubted:
        problem = f"{start} its signal fits {CONVENTIONS[best]} about as well"
        remedy = "find out how it was recorded and give that --convention"
        raise ConventionError(problem, (), taken, remedy, untested=(best,))
    if best in layouts and sure:
        raise ConventionError(f"{start} its signal looks like {CONVENTIONS[best]}", (best,), taken)
    if best == RAW:
        raise ConventionError(f"{start} it looks like raw microphones", (), taken, _GEOMETRY, True)
    if (mask or surround) and not (sure and best == OUT_OF_ORDER):
        raise ConventionError(feeds, (), taken, _AMBISONIC)
    if best in layouts:
        problem = (
            f"{start} its channels fit no convention clearly, and {CONVENTIONS[best]} is nearest"
        )
        remedy = f"try --convention {best} on a sound whose direction you know"
        raise ConventionError(problem, (), taken, remedy, untested=(best,))
    if taken or any(each.array for each in layouts.values()):
        hint = ", and may be out of order" if best == OUT_OF_ORDER else ""
        raise ConventionError(
            f"{start} its channels fit no convention{hint}", (), taken, _ORDER, True
        )
