"""The window's colours and icons, light or dark as the system is."""

from dataclasses import dataclass
from functools import cache
from string import Template

import numpy as np
import pyqtgraph as pg
import qtawesome
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from twovox.dsp.assets import asset_path
from twovox.dsp.frames import State


@dataclass(frozen=True)
class Theme:
    """Every colour of the window, as ``#rrggbb``."""

    window: str
    surface: str
    """Behind plots, lists and fields."""
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    good: str
    warning: str
    danger: str
    waveform: str
    states: tuple[str, str, str, str]
    """In the order of `dsp.State`."""
    talkers: tuple[str, ...]
    """After Okabe and Ito, who chose them to stay distinct with any colour blindness."""

    def talker(self, talker_id: int) -> QColor:
        """Return a talker's colour. Id 0 is a voice that belongs to no talker yet."""
        return QColor(
            self.talkers[(talker_id - 1) % len(self.talkers)] if talker_id else self.muted
        )

    def state(self, state: State) -> QColor:
        return QColor(self.states[state])


LIGHT = Theme(
    window="#f3f4f7",
    surface="#ffffff",
    line="#d9dce3",
    text="#1d2330",
    muted="#626b7d",
    accent="#4f46e5",
    on_accent="#ffffff",
    good="#13805a",
    warning="#a85d00",
    danger="#c92a37",
    waveform="#566179",
    states=("#ffffff", "#d3d7e0", "#566179", "#d6264f"),
    talkers=(
        "#0072b2",
        "#e07b00",
        "#009e73",
        "#c4569a",
        "#8f8400",
        "#6f5bd0",
        "#3aa6e0",
        "#b8420a",
    ),
)
DARK = Theme(
    window="#1c1f27",
    surface="#12141a",
    line="#333845",
    text="#e6e8ee",
    muted="#99a1b3",
    accent="#8f92ff",
    on_accent="#12141a",
    good="#4cc99a",
    warning="#f0b04a",
    danger="#ff6f78",
    waveform="#9aa6c0",
    states=("#12141a", "#3a4050", "#aab4ca", "#ff5277"),
    talkers=(
        "#56b4e9",
        "#f5a623",
        "#2fcf9f",
        "#e88fc0",
        "#f0e442",
        "#ff7a45",
        "#5c8dff",
        "#b7a6ff",
    ),
)


class _Dress(QObject):
    """Like the palette, this belongs to the whole application."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.theme = LIGHT
        self.ink = QColor(LIGHT.text)
        """Icons keep this very object and read it as they paint, so it recolours them all."""


_DISABLED_INK = QColor(134, 142, 160, 130)
_dress = _Dress()
changed = _dress.changed
"""Emitted after the theme has changed. Views that keep colours repaint on it."""


def current() -> Theme:
    return _dress.theme


def of_system() -> Theme:
    return DARK if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT


def apply(theme: Theme) -> None:
    """Dress the whole application in a theme."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    folder = asset_path("style")
    template = Template((folder / "window.qss").read_text())
    sheet = template.substitute(vars(theme), folder=folder.as_posix())
    if app.styleSheet() == sheet:
        return
    _dress.theme = theme
    _dress.ink.setRgb(QColor(theme.text).rgb())
    app.setStyleSheet("")
    app.setStyle("Fusion")
    app.setPalette(_palette(theme))
    app.setStyleSheet(sheet)
    pg.setConfigOptions(background=theme.surface, foreground=theme.muted)
    changed.emit()


def icon(name: str, colour: str | None = None) -> QIcon:
    """Return a Material Design icon, such as ``"play"``. With no colour it follows the theme."""
    return qtawesome.icon(f"mdi6.{name}", color=colour or _dress.ink, color_disabled=_DISABLED_INK)


def faded(colour: str | QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


@cache
def heat() -> np.ndarray:
    """Return (256, 3) bytes: the colours of every picture of energy, from none to most."""
    return pg.colormap.get("magma").getLookupTable(nPts=256, alpha=False)


def _palette(theme: Theme) -> QPalette:
    palette = QPalette(QColor(theme.window), QColor(theme.window))
    role = QPalette.ColorRole
    for colour, roles in (
        (theme.surface, (role.Base, role.ToolTipBase)),
        (theme.window, (role.AlternateBase,)),
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
        (theme.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(theme.muted, 0.55))
    return palette
