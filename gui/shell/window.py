"""The main window. It lays out the parts and connects them, and does nothing else itself."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from twovox.gui.shell.menubar import MenuBar
from twovox.gui.shell.welcome import Welcome
from twovox.gui.shell.workbench import Workbench
from twovox.gui.state.document import Phase
from twovox.gui.state.settings import settings
from twovox.gui.widgets.basics import set_title


class Window(Workbench):
    def __init__(self, library: Path | None = None) -> None:
        super().__init__(library)
        self.menus = MenuBar(self)
        self.welcome = Welcome(
            {
                self.menus.open: "Audio or video. You can also drop a file or a folder here.",
                self.live.record_action: "Watch and name voices live, from one or two microphones.",
                self.menus.demo: "Two synthetic voices talk over each other.",
            }
        )
        self._pages = QStackedWidget()
        self._lay_out()
        self._connect()
        self._on_phase()
        self.roster.reload()

    def _lay_out(self) -> None:
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.workspace)
        body = QWidget()
        self.setCentralWidget(body)
        column = QVBoxLayout(body)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.banner)
        column.addWidget(self._pages, 1)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        room = self.screen().availableSize()
        self.resize(min(room.width() - 4, 1500), min(room.height() - 36, 880))
        remembered: Any = settings()
        self.restoreGeometry(remembered.value("geometry", b""))
        self.workspace.restoreState(remembered.value("columns", b""))
        self.workspace.right.restoreState(remembered.value("panels", b""))

    def _connect(self) -> None:
        document, timeline = self.document, self.timeline
        for part in (self.jobs, self.live, self.loader, self.identifier, self.transport):
            part.failed.connect(self.banner.error)
        for teller in (
            self.live,
            self.loader,
            self.opener,
            self.enroller,
            self.corrections,
            self.transport,
            self.exporter,
            self.tools,
        ):
            teller.noted.connect(self.banner.note)
        for warner in (self.live, self.enroller, self.autosave):
            warner.warned.connect(self.banner.warning)
        self.live.device_bar.meters.recovered.connect(self.banner.withdraw)
        self.live.enrolled.connect(self.enroller.report)
        self.live.enroll_action.triggered.connect(self.transport.stop)
        document.began.connect(self.banner.hide)
        document.phase_changed.connect(self._on_phase)

        for lane in timeline.lanes.values():
            lane.activated.connect(self.transport.play)
        self.result.naming_asked.connect(self.enroller.name_talker)
        self.result.options.clicked.connect(self.ask_options)
        self.opener.batch_asked.connect(lambda: self.result.table.show())
        self.result.table.clicked.connect(self.tools.show_table)
        self.speakers.chosen.connect(self.gtf.set_speaker)
        self.speakers.manage.clicked.connect(self.tools.manage_library)
        self.speakers.leave_demo.clicked.connect(self.roster.leave_demo)

        view = document.view
        for signal in (
            document.phase_changed,
            document.talkers_changed,
            view.selected,
            view.pointed,
            view.chose,
            self.transport.changed,
            self.jobs.changed,
        ):
            signal.connect(self.commands.refresh)

    def _on_phase(self) -> None:
        phase, title = self.document.phase, self.document.title
        set_title(self, f"{title} - twovox" if title else "twovox")
        self.result.setVisible(phase is not Phase.LIVE)
        self.live.speaking_now.setVisible(phase is Phase.LIVE)
        page = self.welcome if phase is Phase.EMPTY else self.workspace
        if page is not self._pages.currentWidget():
            self._pages.setCurrentWidget(page)
            (self.welcome.buttons[0] if page is self.welcome else self.timeline).setFocus()
        self.commands.refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.autosave.look_again()
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_dropped(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.open(_dropped(event))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self.live.release() and self.autosave.release()):
            event.ignore()
            return
        settings().setValue("geometry", self.saveGeometry())
        settings().setValue("columns", self.workspace.saveState())
        settings().setValue("panels", self.workspace.right.saveState())
        self.hide()
        self.tools.close()
        self.transport.stop()
        self.live.shutdown()
        self.document.close()
        self.jobs.shutdown()


def _dropped(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
