"""Making menu actions that know when they apply."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from twovox.gui.dialogs.help import describe_keys
from twovox.gui.state.settings import settings
from twovox.gui.widgets import theme


class Commands(QObject):
    """Adds actions to menus. `refresh` enables those whose condition holds."""

    refreshed = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._conditions: dict[QAction, Callable[[], object]] = {}

    def add(
        self,
        menu: QMenu,
        text: str,
        run: Callable[[], object],
        *keys: str,
        when: Callable[[], object] | None = None,
        icon: str = "",
        within: QWidget | None = None,
    ) -> QAction:
        """``within`` limits keys that other widgets need, such as the arrows, to one widget."""
        action = menu.addAction(text)
        action.triggered.connect(lambda: run())
        action.setShortcuts([QKeySequence(key) for key in keys])
        if keys:
            action.setToolTip(f"{action.iconText().rstrip('…')} ({describe_keys(action)})")
        if icon:
            action.setIcon(theme.icon(icon))
        if within:
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            within.addAction(action)
        if when:
            self.enable(action, when)
        return action

    def switch(
        self, menu: QMenu, text: str, run: Callable[[bool], object], *keys: str, on: bool
    ) -> QAction:
        """Add a setting to tick, which is remembered. ``on`` is how it is the first time."""
        action, name = (
            self.add(menu, text, lambda: None, *keys),
            f"switches/{text.replace('&', '')}",
        )
        action.setCheckable(True)
        action.setChecked(bool(settings().value(name, on, bool)))
        run(action.isChecked())
        action.toggled.connect(run)
        action.toggled.connect(lambda ticked: settings().setValue(name, ticked))
        return action

    def enable(self, action: QAction, when: Callable[[], object]) -> None:
        self._conditions[action] = when

    def refresh(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))
        self.refreshed.emit()


def offer(menu: QMenu, choices: Callable[[], Mapping[str, Callable[[], object]]]) -> None:
    """Put the choices of the moment above a menu's fixed entries, whenever it opens."""
    line = menu.insertSeparator(next(iter(menu.actions())))

    def refill() -> None:
        for stale in menu.actions()[: menu.actions().index(line)]:
            menu.removeAction(stale)
            stale.deleteLater()
        for text, run in choices().items():
            # A single ampersand would mark a key.
            action = QAction(text.replace("&", "&&"), menu)
            action.triggered.connect(lambda *_, run=run: run())
            menu.insertAction(line, action)

    menu.aboutToShow.connect(refill)
