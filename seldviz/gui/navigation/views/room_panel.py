"""The room's preset, reverberation, materials and air."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFormLayout, QVBoxLayout, QWidget

from seldcore.simulation.room_files import PRESETS
from seldcore.simulation.rooms import Surface
from seldviz.gui.navigation.model import OtoWorldModel
from seldviz.gui.shared.labels import text_label
from seldviz.gui.shared.panels import narrow_combo
from seldviz.gui.shared.setting_controls import SettingsForm

Attempt = Callable[..., bool]
"""Calls a function with arguments, and shows the user any `InputError`."""

_AIR = ("height_m", "temperature_c", "humidity_percent", "air_absorption")


class RoomPanel(QWidget):
    def __init__(self, model: OtoWorldModel, attempt: Attempt) -> None:
        super().__init__()
        self._model = model
        self.preset = narrow_combo("Preset")
        self.preset.addItems(PRESETS)
        self.preset.setPlaceholderText("Choose a room…")
        self.preset.setCurrentIndex(-1)
        self.preset.textActivated.connect(partial(attempt, self._open))
        self.surfaces = {name: narrow_combo(name) for name in ("walls", "floor", "ceiling")}
        self._labels = {name: text_label(name.title()) for name in self.surfaces}
        self.forms = [
            SettingsForm(model.scene.room, names, False)
            for names in (["t60_s"], _AIR, ["diffraction"])
        ]
        for form in self.forms:
            form.edited.connect(
                lambda name, value: attempt(partial(model.set_room, **{name: value}))
            )

        presets, surfaces = QFormLayout(), QFormLayout()
        presets.addRow("Preset", self.preset)
        for name, combo in self.surfaces.items():
            surfaces.addRow(self._labels[name], combo)
            combo.activated.connect(partial(attempt, self._choose, name))
        column = QVBoxLayout(self)
        column.addLayout(presets)
        column.addWidget(text_label("Reverberation", "heading"))
        column.addWidget(self.forms[0])
        self._hint = text_label(role="hint", wrap=True)
        column.addWidget(self._hint)
        column.addLayout(surfaces)
        column.addWidget(text_label("Inner walls", "heading"))
        hint = "Drag on the floor to draw a wall, or with Shift a pillar."
        column.addWidget(text_label(hint, "hint", wrap=True))
        column.addWidget(self.forms[2])
        column.addWidget(text_label("Space and air", "heading"))
        column.addWidget(self.forms[1])
        column.addStretch()
        self._shown: tuple = ()
        model.changed.connect(self._show)
        self._show()

    def offer_materials(self, descriptions: dict[str, str]) -> None:
        for combo in self.surfaces.values():
            for index, name in enumerate(sorted(descriptions)):
                combo.addItem(name.replace("_", " "), name)
                combo.setItemData(index, descriptions[name], Qt.ItemDataRole.ToolTipRole)
            if view := combo.view():
                view.setMinimumWidth(view.sizeHintForColumn(0) + 24)
        self._shown = ()
        self._show()

    @property
    def _wall(self) -> int | None:
        kind, index = self._model.selection or ("", 0)
        return index if kind == "wall" else None

    def _open(self, name: str) -> None:
        self.preset.setCurrentIndex(-1)
        self._model.open(name)

    def _choose(self, name: str, row: int) -> None:
        """The other surfaces stay as they sound now, so that only this one's change is heard."""
        room, material = self._model.scene.room, self.surfaces[name].itemData(row)
        changes: dict[str, object] = {"floor": room.surfaces[-2], "ceiling": room.surfaces[-1]}
        walls = room.walls if room.walls is not None else room.surfaces[0]
        if name == "walls" and (wall := self._wall) is not None:
            each = walls if isinstance(walls, tuple) else (walls,) * len(room.corners)
            material = (*each[:wall], material, *each[wall + 1 :])
        self._model.editor.end_gesture()
        self._model.set_room(**changes | {"walls": walls, name: material})

    def _show(self) -> None:
        room, wall = self._model.scene.room, self._wall
        for form in self.forms:
            form.show_settings(room)
        if self._shown == (room, wall):
            return
        self._shown = (room, wall)
        lead = "Materials are in use, not T60." if room.has_materials else "Or choose materials."
        self._hint.setText(f"{lead} Click a wall to change that one alone.")
        self._labels["walls"].setText("Walls" if wall is None else f"Wall {wall + 1}")
        walls: Surface | None = room.surfaces[0]
        if isinstance(room.walls, tuple) and len(set(room.walls)) > 1:
            walls = None if wall is None else room.walls[wall]
        for combo, surface in zip(
            self.surfaces.values(), (walls, *room.surfaces[-2:]), strict=True
        ):
            number = isinstance(surface, float)
            combo.setPlaceholderText(f"absorbs {surface:.0%}" if number else surface or "mixed")  # type: ignore[arg-type]
            combo.setCurrentIndex(-1 if number or not surface else combo.findData(surface))
            combo.update()
