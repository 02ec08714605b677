"""Settings in a few words, for the lines that say what a result was made with."""

from collections.abc import Iterable

from seldcore.localisation.settings import MAP_NAMES, SLIDERS, LocateSettings


def differing(settings: LocateSettings, usual: LocateSettings) -> list[str]:
    """The names of the settings whose values are not those of `usual`, with the sliders last."""
    names = [name for name, value in settings.values().items() if value != getattr(usual, name)]
    return sorted(names, key=lambda name: name in SLIDERS)


def phrases(settings: LocateSettings, names: Iterable[str]) -> list[str]:
    """Such as "eps 14". The two edges of the band make one phrase."""
    band = f"{settings.low_hz:,}–{settings.high_hz:,} Hz"
    special = {
        "low_hz": band,
        "high_hz": band,
        "max_pause_s": f"pauses up to {settings.max_pause_s:g} s",
        "gather": "gathered" if settings.gather else "not gathered",
        "map": MAP_NAMES[settings.map],
        "order": f"order {settings.order}" if settings.order else "full order",
    }
    declared, values = settings.declared(), settings.values()
    found = (special.get(name) or f"{declared[name].label} {values[name]:g}" for name in names)
    return list(dict.fromkeys(found))
