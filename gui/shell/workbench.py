"""The parts of a window, before any menu or layout refers to them."""

from pathlib import Path

from PySide6.QtWidgets import QMainWindow

from twovox.gui.control.autosave import Autosave
from twovox.gui.control.corrections import Corrections
from twovox.gui.control.enroller import Enroller
from twovox.gui.control.exporter import Exporter
from twovox.gui.control.identifier import Identifier
from twovox.gui.control.jobs import Jobs
from twovox.gui.control.loader import Loader
from twovox.gui.control.opener import Opener
from twovox.gui.control.tools import Tools
from twovox.gui.control.transport import Transport
from twovox.gui.dialogs.options import OptionsDialog
from twovox.gui.lanes.timeline import Timeline
from twovox.gui.live import Live
from twovox.gui.panels.banner import Banner
from twovox.gui.panels.correlogram import CorrelogramPanel
from twovox.gui.panels.gtf_ica import GtfPanel
from twovox.gui.panels.result import ResultPanel
from twovox.gui.panels.speakers import SpeakersPanel
from twovox.gui.panels.statistics import StatisticsPanel
from twovox.gui.panels.status import StatusBar
from twovox.gui.shell.commands import Commands
from twovox.gui.shell.workspace import Workspace
from twovox.gui.state.document import Document
from twovox.gui.state.roster import Roster


class Workbench(QMainWindow):
    def __init__(self, library: Path | None = None) -> None:
        super().__init__()
        self.document, self.jobs = document, jobs = Document(self), Jobs(self)
        self.roster = roster = Roster(jobs, library, self)
        self.live = Live(document, jobs, roster, self)
        self.autosave = Autosave(document, jobs, self)
        self.loader = Loader(document, jobs, self.autosave, self)
        self.opener = Opener(document, jobs, roster, self.loader, self.live, self)
        self.identifier = Identifier(document, jobs, roster, self)
        self.enroller = Enroller(document, jobs, roster, self)
        self.corrections = Corrections(document, roster, self)
        self.transport = Transport(document, self)
        self.tools = Tools(document, jobs, roster, self.opener, self)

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
