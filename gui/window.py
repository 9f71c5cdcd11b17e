"""The main window. It makes the parts and connects them, and does nothing else itself."""

from pathlib import Path
from typing import Any

from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QVBoxLayout, QWidget

from gui.commands import Commands
from gui.control.autosave import Autosave
from gui.control.corrections import Corrections
from gui.control.enroller import Enroller
from gui.control.exporter import Exporter
from gui.control.identifier import Identifier
from gui.control.loader import Loader
from gui.control.opener import Opener
from gui.control.tools import Tools
from gui.control.transport import Transport
from gui.dialogs.options import OptionsDialog
from gui.document import Document, Phase
from gui.jobs import Jobs
from gui.lanes.timeline import Timeline
from gui.live import Live
from gui.menubar import MenuBar
from gui.panels.banner import Banner
from gui.panels.correlogram import CorrelogramPanel
from gui.panels.gtf_ica import GtfPanel
from gui.panels.result import ResultPanel
from gui.panels.speakers import SpeakersPanel
from gui.panels.statistics import StatisticsPanel
from gui.panels.status import StatusBar
from gui.roster import Roster
from gui.settings import settings
from gui.welcome import Welcome
from gui.widgets import set_title
from gui.workspace import Workspace


class Window(QMainWindow):
    def __init__(self, library: Path | None = None) -> None:
        super().__init__()
        self.document, self.jobs = document, jobs = Document(self), Jobs(self)
        self.roster = roster = Roster(jobs, library, self)
        self.live = Live(document, jobs, roster, self)
        self.loader = Loader(document, jobs, self)
        self.opener = Opener(document, jobs, roster, self.loader, self.live, self)
        self.identifier = Identifier(document, jobs, roster, self)
        self.enroller = Enroller(document, jobs, roster, self)
        self.corrections = Corrections(document, roster, self)
        self.transport = Transport(document, self)
        self.tools = Tools(document, jobs, roster, self.opener, self)
        Autosave(document, jobs, self)

        self.timeline = Timeline(document, jobs)
        self.exporter = Exporter(document, jobs, roster, self.timeline)
        self.speakers = SpeakersPanel(document, roster)
        self.result = ResultPanel(document, roster, self.identifier)
        self.statistics = StatisticsPanel(document, jobs)
        self.correlogram = CorrelogramPanel(document, jobs)
        self.gtf = GtfPanel(document, jobs, roster)
        self.banner, self.status = Banner(), StatusBar(document, jobs)
        left = (self.speakers, self.result, self.live.speaking_now, self.statistics)
        self.workspace = Workspace(left, self.timeline, (self.correlogram, self.gtf))

        self.commands = Commands(self)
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
        roster.reload()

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
        for warner in (self.live, self.enroller):
            warner.warned.connect(self.banner.warning)
        self.live.device_bar.meters.recovered.connect(self.banner.withdraw)
        self.live.enrolled.connect(self.enroller.report)
        self.live.enroll_action.triggered.connect(self.transport.stop)
        document.began.connect(self.banner.hide)
        document.phase_changed.connect(self._on_phase)

        for lane in (timeline.states, timeline.talkers, timeline.reference):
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

    def ask_options(self) -> None:
        OptionsDialog(self.roster, self).open()

    def escape(self) -> None:
        """Dismiss the message; with none, stop playing; otherwise cancel the newest job."""
        if self.banner.isVisible():
            self.banner.hide()
        elif self.transport.playing:
            self.transport.stop()
        else:
            self.status.cancel_job()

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

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_dropped(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.open(_dropped(event))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.live.release():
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
