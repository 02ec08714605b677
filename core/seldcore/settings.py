"""A setting is declared once. Its slider, flag, TOML key and docs row come from the declaration."""

import dataclasses
import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, cast

from seldcore.errors import InputError


@dataclass(frozen=True)
class Setting:
    """A number with a range, a choice among words, or a switch: the default's type says which."""

    default: Any
    label: str
    help: str
    low: float = 0
    high: float = 0
    unit: str = ""
    step: float = 1
    choices: tuple[str, ...] = ()

    @property
    def allowed(self) -> str:
        """The values that it takes, in words."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if isinstance(self.default, bool):
            return "true or false"
        kind = "a whole number" if isinstance(self.default, int) else "a number"
        return f"{kind} from {self.low:g} to {self.with_unit(self.high)}"

    def with_unit(self, value: float) -> str:
        return f"{value:g}{'' if self.unit in ('', '°') else ' '}{self.unit}"

    def checked(self, name: str, value: Any) -> Any:
        """`value` as the setting's own type, or an `InputError` that says what is allowed."""
        if self.choices:
            if isinstance(value, str) and value.strip().lower() in self.choices:
                return value.strip().lower()
        elif isinstance(self.default, bool) or isinstance(value, bool):
            if type(value) is type(self.default):
                return value
        elif isinstance(value, numbers.Real) and self.low <= cast(float, value) <= self.high:
            converted = type(self.default)(value)
            if converted == value:
                return converted
        raise InputError(f"{name} cannot be {value!r}; give {self.allowed}.")


def setting(default: Any, label: str, help: str, **limits: Any) -> Any:
    """Declare a field of a `Settings` dataclass.

    Parameters
    ----------
    default : bool, int, float or str
        Its type is the setting's.
    label, help : str
        Its name in the window, and a sentence for tooltips and `--help`.
    **limits
        `low`, `high`, `step` and `unit` for a number, or `choices` for a word.

    Examples
    --------
    >>> @dataclass(frozen=True)
    ... class Wind(Settings):
    ...     speed: float = setting(2.0, "Speed", "How hard it blows.", high=30, unit="m/s")
    >>> Wind.declared()["speed"].allowed
    'a number from 0 to 30 m/s'
    """
    return dataclasses.field(
        default=default, metadata={"setting": Setting(default, label, help, **limits)}
    )


def redeclared(group: type["Settings"], name: str, **changes: Any) -> Any:
    """Declare a setting of `group` again in a preset, with another default, range or unit."""
    return setting(**vars(group.declared()[name]) | changes)


@dataclass(frozen=True)
class Settings:
    """A frozen group of settings, each checked against its declaration."""

    def __post_init__(self) -> None:
        for name, declaration in self.declared().items():
            object.__setattr__(self, name, declaration.checked(name, getattr(self, name)))

    @classmethod
    def declared(cls) -> dict[str, Setting]:
        return {
            field.name: field.metadata["setting"]
            for field in dataclasses.fields(cls)
            if "setting" in field.metadata
        }

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.declared()}

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with `changes` applied. A value of None leaves that setting as it is."""
        known = [field.name for field in dataclasses.fields(self)]
        for name in changes:
            if name not in known:
                raise InputError(f"{name!r} is not a setting; use {', '.join(known)}.")
        return dataclasses.replace(self, **{k: v for k, v in changes.items() if v is not None})
