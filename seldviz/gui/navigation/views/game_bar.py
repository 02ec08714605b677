"""The choice of game, and the few controls that only some games have."""

from dataclasses import replace
from functools import partial

from PyQt6.QtCore import QModelIndex, Qt
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QInputDialog,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from seldcore.navigation.games import GAMES, make_game
from seldcore.navigation.games.pursuit import Pursuit
from seldcore.navigation.games.registry import USUAL_GAME
from seldcore.navigation.settings import Rules
from seldviz.gui.navigation.opponent import Opponent
from seldviz.gui.navigation.pilot import Pilot
from seldviz.gui.navigation.views.room_panel import Attempt
from seldviz.gui.shared.actions import tool_button
from seldviz.gui.shared.labels import text_label
from seldviz.gui.shared.panels import narrow_combo

_YOUR_OWN = "your own…"
_LINE = Qt.ItemDataRole.UserRole


def ask_class(parent: QWidget, what: str) -> str:
    """What the user types as the name of their own game or agent, or nothing if they cancel."""
    prompt = "Its name, as module:Class. The module's code is run, so use only one that you trust."
    name, agreed = QInputDialog.getText(parent, f"Your own {what}", prompt)
    return name.strip() if agreed else ""


class _Explained(QStyledItemDelegate):
    """In the open list, each game's name is followed by its line."""

    def initStyleOption(self, option: QStyleOptionViewItem | None, index: QModelIndex) -> None:
        super().initStyleOption(option, index)
        if option and index.data(_LINE):
            option.text = f"{index.data()}: {index.data(_LINE)}"


class GameBar(QWidget):
    def __init__(
        self, pilot: Pilot, opponent: Opponent, attempt: Attempt, *extras: QAction
    ) -> None:
        """Each of `extras` has a button while it is enabled."""
        super().__init__()
        self._model, self._opponent = pilot.model, opponent
        self.game, self.opponent = narrow_combo("Game", 11), narrow_combo("Opponent", 7)
        self.game.setItemDelegate(_Explained(self.game))
        self.game.addItem(_YOUR_OWN)
        for name in sorted(GAMES, key=lambda name: name != USUAL_GAME):
            self._offer(name)
        self.game.textActivated.connect(partial(attempt, self._choose))
        self.side = QComboBox()
        self.side.setAccessibleName("Side")
        self.side.addItems(["as prey", "as predator"])
        self.side.activated.connect(partial(attempt, self._take_side))
        self.opponent.textActivated.connect(opponent.choose)
        self._for_two = (self.side, text_label("against"), self.opponent)
        self._buttons = {action: tool_button(action, with_text=True) for action in extras}

        row = QHBoxLayout(self)
        row.setContentsMargins(8, 2, 4, 0)
        for widget in (text_label("Game"), self.game, *self._for_two, *self._buttons.values()):
            row.addWidget(widget)
        row.addStretch()
        for signal in (self._model.changed, pilot.changed, opponent.changed):
            signal.connect(self._show)
        self._show()

    def _offer(self, name: str) -> None:
        self.game.insertItem(self.game.count() - 1, name, make_game(name).explain(Rules()))
        if view := self.game.view():
            view.setMinimumWidth(view.sizeHintForColumn(0) + 24)

    def _choose(self, name: str) -> None:
        self._show()  # the list changes once the game has been set up, which may fail
        if name := ask_class(self, "game") if name == _YOUR_OWN else name:
            self._model.choose_game(name)

    def _take_side(self, row: int) -> None:
        if isinstance(game := self._model.game, Pursuit):
            scene = self._model.editor.newest
            rules = scene.rules.changed({"other_side": bool(row) != game.agent_hunts})
            self._model.editor.edit(replace(scene, rules=rules).shuffled(self._model.rng))

    def _show(self) -> None:
        scene, game = self._model.scene, self._model.episode.game
        if self.game.findText(scene.game) < 0:
            self._offer(scene.game)
        self.game.setCurrentText(scene.game)
        for action, button in self._buttons.items():
            button.setVisible(action.isEnabled())
        for widget in self._for_two:
            widget.setVisible(isinstance(game, Pursuit))
        if isinstance(game, Pursuit):
            self.side.setCurrentIndex(game.hunts(scene.rules))
            if self.opponent.count() != len(self._opponent.names):
                self.opponent.clear()
                self.opponent.addItems(self._opponent.names)
            self.opponent.setCurrentText(self._opponent.name)
