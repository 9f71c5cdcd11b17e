"""What the window remembers between runs."""

import platformdirs
from PySide6.QtCore import QSettings


def settings() -> QSettings:
    path = platformdirs.user_config_path("twovox", appauthor=False) / "window.ini"
    return QSettings(str(path), QSettings.Format.IniFormat)
