"""Enrolling a speaker by microphone."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QCompleter,
    QDialog,
    QHBoxLayout,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from twovox.dsp import FRAME_RATE, Frames, PitchSettings, State, TwovoxError
from twovox.dsp.realtime.capture import Microphone
from twovox.dsp.realtime.meter import NO_SIGNAL
from twovox.gui.control.jobs import Jobs, explain
from twovox.gui.control.playback import Playback
from twovox.gui.dialogs.form import DIALOG_MARGINS
from twovox.gui.live.device_bar import DeviceBar
from twovox.gui.live.meters import Meters
from twovox.gui.live.session import Session
from twovox.gui.live.unsaved import UnsavedTake, ask
from twovox.gui.state.roster import Roster
from twovox.gui.state.storage import AudioStore
from twovox.gui.widgets.basics import label
from twovox.models import Enrollment, enroll

GOAL = 15
"""Seconds of good speech that fill the bar."""
_LEAST = 2.0
_LONGEST = 180.0
_JOB = "enroll by microphone"

_PROMPT = (
    "On Thursday we took the early train to the coast. The sky was pale, the fields were full of "
    "sheep, and a boy across the aisle was juggling three oranges. At the harbour we bought fresh "
    "bread, cheese and a jar of honey. Then we followed the path up the cliff, where the view is "
    "usually worth the climb. A few yachts were moving slowly out of the bay. By five o'clock the "
    "wind had changed, so we zipped up our jackets and walked back along the shore."
)


class EnrollDialog(QDialog):
    """Type a name, read aloud until the bar is full, listen, and enroll."""

    enrolled = Signal(list)

    def __init__(self, devices: DeviceBar, jobs: Jobs, roster: Roster, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Enroll by microphone")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._devices, self._jobs, self._roster = devices, jobs, roster
        self._session: Session | None = None
        self._audio: AudioStore | None = None
        self._unsaved: UnsavedTake | None = None
        """The take on disk, which the next start offers back if this one is killed."""
        self._good_seconds = 0.0
        """Speech so far, leaving out what holds two voices."""
        self._playback = Playback(self)

        self.name = QLineEdit(placeholderText="The speaker's name")
        self.name.setAccessibleName("Name")
        self.name.setCompleter(QCompleter(roster.names, self))
        self.bar = QProgressBar(maximum=GOAL * FRAME_RATE, textVisible=False)
        self.bar.setFixedHeight(10)
        self.count = label(role="muted")
        self.note = label(role="warning", wrap=True)
        self.meters = Meters()
        self.record, self.listen = QPushButton(), QPushButton()
        self.enroll, self.cancel = QPushButton("Enroll"), QPushButton("Cancel")
        self._lay_out()

        self.name.textChanged.connect(self._update)
        self.record.clicked.connect(self._on_record)
        self.listen.clicked.connect(self._on_listen)
        self.enroll.clicked.connect(self._on_enroll)
        self.cancel.clicked.connect(self.reject)
        self._playback.changed.connect(self._update)
        self._playback.failed.connect(self.note.setText)
        self._update()

    def close_session(self) -> None:
        if self._session:
            self._session.close()
        self._session = None
        self._playback.stop()
        self.meters.watch(None)

    def reject(self) -> None:
        if self._jobs.running(_JOB):
            return
        if self._session:
            self._session.recorder.stop()
        if self._may_discard():
            super().reject()

    def done(self, result: int) -> None:
        self.close_session()
        self._discard()
        super().done(result)

    def _lay_out(self) -> None:
        prompt = label(_PROMPT, wrap=True)
        prompt.setAutoFillBackground(True)
        prompt.setBackgroundRole(QPalette.ColorRole.Base)
        prompt.setMargin(12)
        font = prompt.font()
        font.setPointSizeF(1.2 * font.pointSizeF())
        prompt.setFont(font)
        self.note.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        level, buttons = QHBoxLayout(), QHBoxLayout()
        level.addWidget(self.count, 1)
        level.addWidget(self.meters)
        for button in (self.record, self.listen, self.cancel, self.enroll):
            buttons.addWidget(button)
        buttons.insertStretch(2)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(*DIALOG_MARGINS)
        layout.setSpacing(10)
        layout.addWidget(self.name)
        how = "Press Record and read this in your usual voice, or say anything in any language."
        layout.addWidget(label(how, "muted", wrap=True))
        layout.addWidget(prompt, 1)
        layout.addWidget(self.bar)
        layout.addLayout(level)
        layout.addWidget(self.note)
        layout.addLayout(buttons)
        self.setMinimumWidth(560)

    def _update(self) -> None:
        good, recording = self._good_seconds, self._session is not None
        enrolling = self._jobs.running(_JOB)
        idle, taken = not (recording or enrolling), bool(self._audio and self._audio.duration)
        self.bar.setValue(round(min(good, GOAL) * FRAME_RATE))
        enough = " That is enough." if good >= GOAL else ""
        named, ready = bool(self.name.text().strip()), idle and good >= _LEAST
        missing = " Now type a name." if ready and not named else ""
        self.count.setText(f"Good speech: {good:.1f} of {GOAL} s.{enough}{missing}")
        self.record.setText("Stop" if recording else "Record again" if taken else "Record")
        self.record.setEnabled(idle or recording)
        self.listen.setText("Stop" if self._playback.playing else "Listen")
        self.listen.setEnabled(idle and taken)
        self.enroll.setEnabled(ready and named)
        self.enroll.setText("Enrolling…" if enrolling else "Enroll")
        self.cancel.setEnabled(not enrolling)
        (self.enroll if self.enroll.isEnabled() else self.record).setDefault(True)

    def _may_discard(self) -> bool:
        if self._good_seconds < _LEAST:
            return True
        question, detail = "Discard this take?", "It has not been enrolled."
        return ask(self, question, detail, None, "Keep") == "Discard"

    def _discard(self) -> None:
        if self._unsaved:
            self._unsaved.discard()
        self._unsaved = None

    def _on_record(self) -> None:
        if self._session:
            self._session.recorder.stop()
        elif self._may_discard():
            self._devices.with_microphone(self._begin)

    def _begin(self, microphone: Microphone) -> None:
        self._devices.monitor.setChecked(False)
        self._playback.stop()
        try:
            unsaved, take = UnsavedTake.begin(microphone)
        except (TwovoxError, OSError) as error:
            self.note.setText(explain(error))
            return
        self._discard()
        self._session = Session(microphone, take, PitchSettings(), self._jobs, self)
        self._unsaved, self._audio, self._good_seconds = unsaved, self._session.audio, 0.0
        self._session.advanced.connect(self._advance)
        self._session.ended.connect(self._end)
        self._session.start()
        self.meters.watch(self._session.recorder)
        self.note.clear()
        self._update()

    def _advance(self, committed: Frames | None) -> None:
        assert self._session is not None
        if committed:
            good = committed.speech & (committed.state != State.OVERLAP)
            self._good_seconds += int(good.sum()) / FRAME_RATE
            self._update()
        self.note.setText(next(reversed(self._session.recorder.warnings), ""))
        if self._session.audio.duration > _LONGEST:
            self._session.recorder.stop()

    def _end(self) -> None:
        assert self._session is not None
        if error := self._session.recorder.error:
            self.note.setText(str(error))
        elif self._good_seconds < _LEAST and NO_SIGNAL not in self._session.recorder.warnings:
            self.note.setText("That is too little speech to enroll. Record again.")
        self.close_session()
        self._update()

    def _on_listen(self) -> None:
        assert self._audio is not None
        if self._playback.playing:
            self._playback.stop()
        else:
            self._playback.play(self._audio)

    def _on_enroll(self) -> None:
        assert self._audio is not None
        library, name = self._roster.library, self.name.text().strip()
        take = self._audio.source()
        self._jobs.start(
            _JOB,
            lambda progress: enroll(library, name, [take], progress),
            self._on_enrolled,
            failed=self._on_refused,
        )
        self._update()

    def _on_enrolled(self, enrollment: Enrollment) -> None:
        self.enrolled.emit([enrollment])
        self.accept()

    def _on_refused(self, reason: str) -> None:
        self.note.setText(reason)
        self._update()
