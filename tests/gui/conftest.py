"""A real window, and a user who works it with the mouse and the keyboard."""

import shutil
import threading

import pytest
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from twovox.gui.control.jobs import Jobs
from twovox.gui.widgets import theme

LEFT, NO_KEY = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE_MS = 180_000
"""Long enough for the first test of a fresh install, which waits for the kernels to compile."""


@pytest.fixture(autouse=True)
def no_leftover_threads():
    """A worker that outlives its window crashes some later test, or the user's exit."""
    yield
    left = [thread.name for thread in threading.enumerate() if thread.name.startswith("twovox-")]
    assert not left


@pytest.fixture
def jobs(qapp):
    jobs = Jobs()
    yield jobs
    jobs.shutdown()


class User:
    def __init__(self, window, qtbot):
        self.window, self.document, self.view = window, window.document, window.document.view
        self.lanes, self._qtbot = window.timeline, qtbot
        window.resize(1366, 740)
        window.show()
        self.wait()

    def wait(self, condition=lambda: True):
        """Wait until the window has nothing left to do, and a condition holds."""
        self._qtbot.waitUntil(
            lambda: self.window.jobs.idle and bool(condition()), timeout=PATIENCE_MS
        )
        QApplication.processEvents()

    def drop(self, *paths, wait=True):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(QPointF(600, 300), Qt.DropAction.CopyAction, data, LEFT, NO_KEY)
            QApplication.sendEvent(self.window, event)
        if wait:
            self.wait()

    def press(self, *keys):
        with self._qtbot.waitActive(self.window):
            self.window.activateWindow()
        for key in keys:
            QTest.keySequence(QApplication.focusWidget(), QKeySequence(key))
        self.wait()

    def at(self, lane, time, y=None):
        return QPoint(round(lane.x_at(time)), lane.height() // 2 if y is None else round(y))

    def row(self, label):
        """Return the height of a talker's row."""
        names = [row.name for row in self.lanes["talkers"].rows]
        return self.lanes["talkers"].row_box(names.index(label)).center().y()

    def click(self, widget, at=None, key=NO_KEY, button=LEFT):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, button, key, at or widget.rect().center())
        self.wait()

    def drag(self, lane, start, end, y=None, button=LEFT):
        begin, finish = self.at(lane, start, y), self.at(lane, end, y)
        QTest.mousePress(lane, button, NO_KEY, begin)
        QTest.mouseMove(lane, finish)
        QTest.mouseRelease(lane, button, NO_KEY, finish)
        self.wait()

    def choose(self, *titles):
        """Click through the menus. Each title is the start of an entry's text."""
        menu = self.window.menuBar()
        for title in titles:
            action = next(
                one for one in menu.actions() if one.text().replace("&", "").startswith(title)
            )
            assert action.isEnabled(), title
            QTest.mouseClick(menu, LEFT, NO_KEY, menu.actionGeometry(action).center())
            if isinstance(menu := QMenu.menuInAction(action), QMenu):
                self._qtbot.waitUntil(menu.isVisible)
        self.wait()

    @property
    def dialog(self):
        return QApplication.activeModalWidget()

    def type_name(self, name):
        self.dialog.name.lineEdit().insert(name)
        self.click(self.dialog.confirm)

    @property
    def message(self):
        return self.window.banner.message.text() if self.window.banner.isVisible() else ""

    @property
    def talkers(self):
        return [bar.label for bar in self.window.result.talkers.rows]

    @property
    def speakers(self):
        shown = self.window.speakers.list
        return [shown.topLevelItem(row).text(0) for row in range(shown.topLevelItemCount())]


@pytest.fixture
def launch(qtbot, library):
    """Return a function that shows a window, by default on a library of the demo's voices."""
    from twovox.gui.shell.window import Window

    users = []

    def launch(path=library.path):
        theme.apply(theme.LIGHT)
        users.append(User(Window(path), qtbot))
        return users[-1]

    yield launch
    for user in users:
        assert user.window.close()
        user.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def scene(demo, tmp_path):
    """A copy of the demo's scene, beside which edits can be saved. Cori speaks first, then John."""
    (tmp_path / "work").mkdir()
    return shutil.copy(demo / "scene.flac", tmp_path / "work" / "scene.flac")


@pytest.fixture
def user(launch, scene):
    """A user who has opened the scene."""
    user = launch()
    user.drop(scene)
    return user
