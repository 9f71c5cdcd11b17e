"""The menus: the one table of what the window can do, and of its keys."""

from functools import partial

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from twovox.gui.control.corrections import Corrections
from twovox.gui.control.enroller import Enroller
from twovox.gui.control.exporter import Exporter
from twovox.gui.control.navigator import Navigator
from twovox.gui.control.transport import Transport
from twovox.gui.lanes.timeline import LANES, Timeline
from twovox.gui.shell.commands import Commands, offer
from twovox.gui.state.document import Document, Phase


def fill_export(menu: QMenu, commands: Commands, document: Document, exporter: Exporter) -> None:
    add = partial(commands.add, menu)
    add("Export &results…", exporter.results, "Ctrl+Shift+E", when=lambda: exporter.ready)
    add("Export the &view as PNG…", exporter.picture, when=lambda: document.audio)
    add(
        "Export the selection's correlograms and GTF-ICA &matrices…",
        exporter.arrays,
        when=lambda: exporter.ready and document.view.selection,
    )


def fill_enroll(
    menu: QMenu, commands: Commands, document: Document, enroller: Enroller, by_microphone: QAction
) -> None:
    add = partial(commands.add, menu)
    add(
        "Enroll the &selection…",
        enroller.from_selection,
        "Ctrl+Shift+S",
        when=lambda: document.view.selection,
    )
    add(
        "Name and enroll the chosen &talker…",
        lambda: enroller.name_talker(document.view.talker),
        "N",
        when=lambda: document.phase is Phase.READY and document.view.talker,
    )
    menu.addAction(by_microphone)
    add("Enroll from &files…", enroller.from_files)
    add("Enroll a f&older of speakers…", enroller.from_folders)
    add(
        "Enroll from the imported &labels…",
        enroller.from_labels,
        when=lambda: document.labels and document.phase is Phase.READY,
    )


def fill_edit(
    menu: QMenu, commands: Commands, document: Document, corrections: Corrections
) -> None:
    view, add = document.view, partial(commands.add, menu)

    def ready() -> object:
        return document.phase is Phase.READY and document.frames

    def selected() -> object:
        return ready() and view.selection

    def with_talkers() -> object:
        return selected() and document.identification

    def pointed() -> object:
        return ready() and document.frame_at(view.cursor)

    undo = add("&Undo", document.undo, "Ctrl+Z", when=lambda: ready() and document.project.edits)
    redo = add(
        "&Redo",
        document.redo,
        "Ctrl+Shift+Z",
        "Ctrl+Y",
        when=lambda: ready() and document.undone,
    )
    menu.addSeparator()
    give = menu.addMenu("Re&assign to")
    commands.enable(give.menuAction(), with_talkers)
    commands.add(give, "Reassign to a &name…", corrections.ask_talker, "Ctrl+B", when=with_talkers)
    commands.add(
        give, "Reassign to n&obody", partial(corrections.reassign, None), "Del", when=with_talkers
    )
    add("&Fit the segment to the selection", corrections.fit_segment, "Ctrl+J", when=with_talkers)
    add("&Mark as unusable", corrections.mark_unusable, "Ctrl+U", when=selected)
    menu.addSeparator()
    pitches = menu.addMenu("Choose the &pitch")
    commands.enable(pitches.menuAction(), pointed)
    commands.add(
        pitches,
        "&Higher candidate",
        partial(corrections.step_candidate, 1),
        "Ctrl+Up",
        when=pointed,
    )
    commands.add(
        pitches,
        "&Lower candidate",
        partial(corrections.step_candidate, -1),
        "Ctrl+Down",
        when=pointed,
    )
    add("Un&voice", corrections.unvoice, "Ctrl+Backspace", when=selected)
    add("&Swap the tracks", corrections.swap, "Ctrl+T", when=selected)

    def name_steps() -> None:
        undo.setText(" ".join(["&Undo", *(e.title.lower() for e in document.project.edits[-1:])]))
        redo.setText(" ".join(["&Redo", *(e.title.lower() for e in document.undone[:1])]))

    offer(give, lambda: {name: partial(corrections.reassign, name) for name in corrections.others})
    offer(
        pitches,
        lambda: {
            f"{hz:.0f} Hz": partial(corrections.choose, hz) for hz in corrections.candidates()
        },
    )
    commands.refreshed.connect(name_steps)


def fill_select(menu: QMenu, commands: Commands, document: Document, timeline: QWidget) -> None:
    view, go = document.view, Navigator(document)
    add = partial(commands.add, menu, when=lambda: document.audio, within=timeline)
    add("Select &all", lambda: view.select(view.length, 0), "Ctrl+A")
    add("Select &nothing", lambda: view.point(view.cursor), "Ctrl+Shift+A")
    menu.addSeparator()
    add("Next &segment", partial(go.next_segment, 1), "Alt+Right")
    add("&Previous segment", partial(go.next_segment, -1), "Alt+Left")
    add("Next &talker", partial(go.next_talker, 1), "Down")
    add("Previous tal&ker", partial(go.next_talker, -1), "Up")
    menu.addSeparator()
    add("Cursor &right", partial(go.step, 1), "Right")
    add("Cursor &left", partial(go.step, -1), "Left")
    add("Extend to the right", partial(go.step, 1, extend=True), "Shift+Right")
    add("Extend to the left", partial(go.step, -1, extend=True), "Shift+Left")
    add("Go to the start", partial(go.go, 0), "Home")
    add("Go to the end", lambda: go.go(view.length), "End")


def fill_view(
    menu: QMenu, commands: Commands, document: Document, timeline: Timeline
) -> list[QAction]:
    """Return the actions that zoom."""
    view = document.view
    add = partial(commands.add, menu, when=lambda: document.audio)
    zooms = [
        add(
            "Zoom &in",
            partial(view.zoom, 2),
            "Ctrl++",
            "Ctrl+=",
            "Ctrl+1",
            "Ctrl+I",
            icon="magnify-plus-outline",
        ),
        add("Zoom &out", partial(view.zoom, 0.5), "Ctrl+-", "Ctrl+3", icon="magnify-minus-outline"),
        add(
            "Zoom to the s&election",
            view.show_selection,
            "Ctrl+E",
            "Ctrl+N",
            when=lambda: view.selection,
            icon="magnify-scan",
        ),
        add("Show &all", view.show_all, "Ctrl+F", icon="arrow-expand-horizontal"),
    ]
    add("Page &forward", lambda: view.pan(0.9 * view.width), "PgDown", within=timeline)
    add("Page &back", lambda: view.pan(-0.9 * view.width), "PgUp", within=timeline)
    menu.addSeparator()

    for name, lane in timeline.lanes.items():
        if switches := lane.switches():
            own, group = QMenu(menu), QActionGroup(menu)
            for switch in switches:
                action = commands.switch(own, switch.text, switch.set, on=switch.on)
                if switch.exclusive:
                    group.addAction(action)
            timeline.headers[name].set_menu(own)
            menu.addActions(own.actions())
            menu.addSeparator()
    for name, kind in LANES.items():
        if kind.switch:
            commands.switch(menu, kind.switch, partial(timeline.show_lane, name), on=True)
    return zooms


def fill_play(
    menu: QMenu, commands: Commands, document: Document, transport: Transport, timeline: QWidget
) -> QAction:
    """Return the action that plays and stops."""

    def playable() -> object:
        return document.audio and document.phase is not Phase.LIVE

    add = partial(commands.add, menu, when=playable)
    toggle = add("&Play", transport.toggle, "Space", icon="play")
    add("Play or stop, as in Praat", transport.toggle, "Tab", within=timeline)
    add("Play what is in &view", transport.play_visible, "Shift+Space")
    add("Play the &usable speech", transport.play_usable, "U")
    add(
        "Play the chosen &talker",
        transport.play_talker,
        "T",
        when=lambda: playable() and document.view.talker,
    )
    add("&Hum the pitch", transport.hum, "H")
    menu.addSeparator()
    commands.switch(menu, "&Loop", transport.set_loop, "L", on=False)
    commands.switch(menu, "&Follow playback", transport.set_follow, "F", on=True)
    return toggle
