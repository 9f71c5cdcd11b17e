"""Where each command sits in the menu bar and the toolbar."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from twovox.gui.dialogs.help import KeySheet, show_about
from twovox.gui.shell import menus
from twovox.gui.shell.commands import offer
from twovox.gui.shell.toolbar import METHODS, MethodPicker, Toolbar
from twovox.gui.shell.workbench import Workbench
from twovox.gui.state.document import Phase
from twovox.gui.widgets import theme


class MenuBar:
    """Builds a window's menus and toolbar, and keeps the actions that appear elsewhere too."""

    def __init__(self, window: Workbench) -> None:
        self._window, self._add = window, window.commands.add
        commands, document, timeline = window.commands, window.document, window.timeline
        titles = (
            "&File",
            "&Edit",
            "&Select",
            "&View",
            "&Play",
            "&Analysis",
            "Spea&kers",
            "&Tools",
            "&Help",
        )
        self.menus = [window.menuBar().addMenu(title) for title in titles]
        file, edit, select, view, play, analysis, speakers, tools, help_ = self.menus

        self.export, self.enroll = QMenu(window), QMenu(window)
        menus.fill_export(self.export, commands, document, window.exporter)
        menus.fill_enroll(
            self.enroll, commands, document, window.enroller, window.live.enroll_action
        )
        menus.fill_edit(edit, commands, document, window.corrections)
        menus.fill_select(select, commands, document, timeline)
        self._zooms = menus.fill_view(view, commands, document, timeline)
        self.play = menus.fill_play(play, commands, document, window.transport, timeline)
        play.addSeparator()
        play.addAction(window.live.play_live_action)
        self._fill_file(file)
        self._fill_analysis(analysis)
        self._fill_rest(view, speakers, tools, help_)
        self._fill_toolbar()

        window.speakers.add.setMenu(self.enroll)
        self.context = QMenu(window)
        self.context.addActions(
            [self.play, self.identify, *self.enroll.actions()[:2], *edit.actions()[2:]]
        )
        timeline.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        timeline.customContextMenuRequested.connect(
            lambda at: self.context.popup(timeline.mapToGlobal(at))
        )
        window.transport.changed.connect(self._show_playing)

    def _fill_file(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        document, opener = window.document, window.opener
        self.open = add("&Open…", opener.ask_recording, "Ctrl+O", icon="folder-open-outline")
        add("Open a &folder…", opener.ask_folder, "Ctrl+Shift+O")
        add(
            "Show the folder's &table",
            window.tools.show_table,
            "Ctrl+Shift+T",
            when=lambda: window.tools.has_table,
        )
        recent = menu.addMenu("Open rece&nt")
        self._add(recent, "&Clear this list", opener.forget_recent)
        offer(recent, lambda: {str(path): partial(opener.open, [path]) for path in opener.recent})
        self.demo = add("Try the &demo", opener.try_demo, icon="account-voice")
        menu.addSeparator()
        menu.addActions([window.live.record_action, window.live.save_action])
        menu.addSeparator()
        add("&Import labels…", opener.ask_labels, when=lambda: document.phase is Phase.READY)
        add("Remove the &labels", partial(document.set_labels, ()), when=lambda: document.labels)
        menu.addActions(self.export.actions())
        menu.addSeparator()
        add("&Close", opener.close, "Ctrl+W", when=lambda: document.audio)
        add("&Quit", window.close, "Ctrl+Q")

    def _fill_analysis(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        document = window.document

        def identifiable() -> object:
            return document.frames and (document.phase is Phase.READY or document.view.selection)

        self.identify = add(
            "&Identify",
            window.identifier.identify,
            "I",
            when=identifiable,
            icon="account-search-outline",
        )
        self.identify.setToolTip("Name who speaks in the selection, or in the whole recording (I)")
        self._fill_methods(menu.addMenu("&Method"))
        add("Identification &options…", window.ask_options)
        menu.addSeparator()
        add(
            "&Pitch settings…",
            window.opener.ask_pitch_settings,
            when=lambda: document.phase is not Phase.LIVE,
        )
        add("&Channels…", window.opener.ask_channels, when=lambda: document.path)
        add(
            "&Analyse again",
            lambda: window.loader.analyse_again(document.settings),
            when=lambda: document.phase is Phase.STOPPED,
        )
        menu.addSeparator()
        add("Cancel or dismiss", window.escape, "Esc")

    def _fill_methods(self, menu: QMenu) -> None:
        roster, group, actions = self._window.roster, QActionGroup(menu), {}
        for method, (name, _) in METHODS.items():
            actions[method] = group.addAction(
                self._add(menu, name, partial(roster.set_method, method))
            )
            actions[method].setCheckable(True)
        menu.aboutToShow.connect(lambda: actions[roster.method].setChecked(True))

    def _fill_rest(self, view: QMenu, speakers: QMenu, tools: QMenu, help_: QMenu) -> None:
        window, commands = self._window, self._window.commands
        commands.switch(view, "&Speakers and results", window.workspace.left.setVisible, on=True)
        commands.switch(
            view, "&Correlogram and GTF-ICA", window.workspace.right.setVisible, on=True
        )
        self._add(view, "Move the keyboard to the lanes", window.timeline.setFocus, "F6")
        speakers.addActions(self.enroll.actions())
        speakers.addSeparator()
        self._add(speakers, "&Manage or switch the library…", window.tools.manage_library, "Ctrl+L")
        self._add(tools, "&Mix two recordings…", lambda: window.tools.mix.open())
        self._add(tools, "&Evaluate on a corpus…", lambda: window.tools.evaluate.open())
        self._add(help_, "&Keys and mouse", lambda: KeySheet(self.menus, window).show(), "F1", "F2")
        self._add(help_, "&About twovox", partial(show_about, window))

    def _fill_toolbar(self) -> None:
        window = self._window
        self.toolbar = bar = Toolbar()
        window.addToolBar(bar)
        bar.addAction(self.open)
        bar.add_steady(window.live.record_action, "Record")
        bar.add_steady(self.play, "Stop")
        bar.addSeparator()
        bar.add_icons(self._zooms)
        bar.addSeparator()
        bar.addWidget(window.live.device_bar)
        bar.add_space()
        self.method = MethodPicker(window.roster)
        bar.addWidget(self.method)
        bar.addAction(self.identify)
        bar.add_menu(self.enroll, "Enroll", "account-plus-outline")
        bar.addSeparator()
        bar.add_menu(self.export, "Export", "tray-arrow-up")

    def _show_playing(self) -> None:
        playing = self._window.transport.playing
        self.play.setText("Sto&p" if playing else "&Play")
        self.play.setIcon(theme.icon("stop" if playing else "play"))
