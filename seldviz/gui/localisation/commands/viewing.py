"""The View menu: layers, which views are shown, zoom, and a key for each panel."""

from functools import partial

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QMenu

from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.localisation.views.workspace import LocateWorkspace
from seldviz.gui.shared.actions import make_action
from seldviz.gui.shared.page import Page
from seldviz.gui.shared.sphere_view import HOME_DEG

_MENU = "&View"
_LAYERS = {
    "map": ("Map", "How much sound comes from each direction"),
    "peaks": ("Peaks", "The map’s highest points in each frame. Those in no source are grey"),
    "clusters": (
        "Clusters",
        "Peaks that lie close in time and direction, in their source’s colour",
    ),
    "trajectories": ("Trajectories", "Each source’s path, and its lane on the timeline"),
    "reference": ("Reference", "The true directions: diamonds on the maps, grey bands in time"),
    "neighbourhood": ("eps", "How far eps reaches from the peaks at the playhead"),
}


class ViewCommands:
    def __init__(self, page: Page, model: LocateModel) -> None:
        self._page, self._model = page, model
        add = partial(page.action, _MENU)
        self.layers: dict[str, QAction] = {}
        for key, (name, (title, tip)) in enumerate(_LAYERS.items(), start=1):
            text = "eps as a neighbourhood" if title == "eps" else title
            action = add(text, partial(model.set_layer, name), str(key), checked=True)
            action.setIconText(title)
            action.setToolTip(f"{tip} ({key})")
            self.layers[name] = action
        self.srp = add("Draw the S&RP map, not the peaks’ map", model.show_srp, "7", checked=True)
        page.separate(_MENU)
        self.zoom_in = add(
            "Zoom &in", partial(model.view.zoom, 2), ("+", "="), "magnify-plus-outline"
        )
        self.zoom_out = add(
            "Zoom &out", partial(model.view.zoom, 0.5), "-", "magnify-minus-outline"
        )
        self.fit = add("Show &all", model.view.show_all, "0", "fit-to-screen-outline")
        page.separate(_MENU)
        model.layers_changed.connect(self._show)
        model.reference_changed.connect(self._show)
        self._show()

    def add_panels(self, workspace: LocateWorkspace) -> None:
        page = self._page
        shown = {
            name: page.action(_MENU, text, partial(workspace.show_part, name), key, checked=True)
            for name, text, key in (
                ("sphere", "&Sphere", "F7"),
                ("flat", "&Flat map", "F8"),
                ("side", "Side &panels", "F9"),
            )
        }

        def tick() -> None:
            for name, action in shown.items():
                action.setChecked(name in workspace.parts)
            shown["sphere"].setEnabled(workspace.analysis_view.has_sphere)

        workspace.arranged.connect(tick)
        tick()
        page.action(
            _MENU,
            "Turn the sphere &back",
            partial(workspace.analysis_view.sphere.look_from, *HOME_DEG),
        )
        page.action(_MENU, "Reset the &layout", workspace.reset_layout)
        places = QMenu("&Go to", page)
        page.menus[_MENU].append(places)
        for key, name in enumerate(workspace.focusable, start=1):
            go = partial(workspace.go_to, name)
            places.addAction(make_action(page, f"Go to: {name}", go, f"Alt+{key}"))

    def _show(self) -> None:
        for name, action in self.layers.items():
            action.setChecked(name in self._model.layers)
        self.layers["reference"].setEnabled(len(self._model.reference) > 0)
        self.srp.setChecked(self._model.showing_srp)
