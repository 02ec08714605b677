"""Steps, reward and sources found, and a line that says what to do or how it went."""

from PyQt6.QtWidgets import QGridLayout, QWidget

from seldcore.navigation.games import Game, GoalGame
from seldcore.navigation.games.registry import game_name
from seldcore.wording import counted, with_minus
from seldviz.gui.navigation.baseline_play import BaselinePlay
from seldviz.gui.navigation.model import OtoWorldModel
from seldviz.gui.shared.labels import ElidedLabel, text_label
from seldviz.gui.shared.theme import Theme

_WIN_COLOUR = 2


class Scoreboard(QWidget):
    def __init__(self, model: OtoWorldModel, baselines: BaselinePlay, theme: Theme) -> None:
        super().__init__()
        self._model, self._baselines, self._theme = model, baselines, theme
        self.headline, self.detail = ElidedLabel(), ElidedLabel("hint")
        self.figures = {name: text_label() for name in ("Steps", "Reward", "Found")}
        self._captions = {name: text_label(name, "hint") for name in self.figures}
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 2, 4, 0)
        grid.setVerticalSpacing(0)
        grid.setHorizontalSpacing(14)
        grid.setColumnStretch(0, 1)
        grid.addWidget(self.headline, 0, 0)
        grid.addWidget(self.detail, 1, 0)
        for column, (name, label) in enumerate(self.figures.items(), start=1):
            grid.addWidget(label, 0, column)
            grid.addWidget(self._captions[name], 1, column)
        self._style: tuple = ()
        for signal in (model.changed, baselines.changed, theme.changed):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        model, sounding = self._model, self._model.states[-1].sounding
        one_goal = isinstance(model.episode.game, GoalGame)
        limit = f"/{model.scene.rules.max_steps}" if one_goal else ""
        self.figures["Steps"].setText(f"{model.steps}{limit}")
        for label in (self.figures["Found"], self._captions["Found"]):
            label.setVisible(not one_goal)
        self.figures["Reward"].setText(with_minus(f"{model.episode.total_rewards[0]:.1f}"))
        self.figures["Found"].setText(f"{(~sounding).sum()}/{len(sounding)}")
        headline, detail = self._words()
        self.headline.setText(headline)
        self.detail.setText(detail)
        colours = self._theme.colours
        colour = colours.source(_WIN_COLOUR) if model.outcome == "won" else colours.text
        if self._style != (style := (colour, self.font().pointSizeF())):
            self._style, large = style, f"font-size: {1.4 * style[1]:.1f}pt; font-weight: 600;"
            self.headline.setStyleSheet(f"{large} color: {colour};")
            for label in self.figures.values():
                label.setStyleSheet(large)

    def _words(self) -> tuple[str, str]:
        model, theirs = self._model, self._baselines.steps
        if not model.ready:
            return "Getting ready…", "The first time takes a few seconds."
        game = model.episode.game
        if not model.outcome and type(game) is not Game:
            title = game_name(game).rpartition(":")[2].rpartition(".")[2]
            title = title[0].upper() + title[1:] + " by ear" * model.hidden
            return title, game.explain(model.scene.rules)
        if model.hidden:
            return "Find them by ear", "Use headphones. E reveals the sources."
        if not model.outcome:
            return "Find each sound", "Arrow keys walk. Drag to edit."
        steps = counted(model.steps, "step")
        headlines = {"won": f"Won in {steps}", "lost": f"Lost after {steps}"}
        headline = headlines.get(model.outcome, model.outcome.capitalize())
        if model.outcome == "lost" and (cause := game.explain_loss(model.scene.rules)):
            headline += f": {cause}"
        if theirs is None:
            return headline, "R restarts, N gives a new layout."
        results = theirs.oracle_steps or "no way", theirs.rule, round(theirs.random_steps)
        oracle, rule, random = (
            each if isinstance(each, str) else counted(each, "step") for each in results
        )
        if isinstance(game, GoalGame):
            random = f"wins {theirs.random_wins:.0%}"
        return headline, f"Oracle: {oracle}. Rule: {rule}. Random: {random}."
