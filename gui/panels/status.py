"""The status bar, with its readouts and progress."""

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from twovox.dsp import State
from twovox.gui.control.jobs import Jobs
from twovox.gui.state.document import Document
from twovox.gui.widgets import theme
from twovox.gui.widgets.basics import label, link
from twovox.gui.widgets.legend import Entry, Legend
from twovox.gui.widgets.units import clock, duration


class StatusBar(QStatusBar):
    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._jobs = document, jobs
        self.readout = Legend(muted=False)
        self.activity, self.cancel = label(role="muted"), link("Cancel")
        self.progress = QProgressBar(maximum=1000, textVisible=False)
        self.progress.setFixedSize(140, 6)
        self.setSizeGripEnabled(False)
        self.setContentsMargins(10, 0, 6, 0)
        self.setMinimumHeight(self.cancel.sizeHint().height() + 6)
        # Permanent, or hovering over a menu would hide it for an empty status tip.
        self.addPermanentWidget(self.readout, 1)
        for widget in (self.activity, self.progress, self.cancel):
            self.addPermanentWidget(widget)
            widget.hide()

        # Jobs that end before the first tick never flash a progress bar.
        self._ticker = QTimer(self, interval=150)
        self._ticker.timeout.connect(self._show_job)
        jobs.changed.connect(self._on_jobs)
        self.cancel.clicked.connect(self.cancel_job)
        for signal in (
            document.view.pointed,
            document.view.chose,
            document.talkers_changed,
            document.grew,
            theme.changed,
        ):
            signal.connect(self._read_out)

    def cancel_job(self) -> None:
        for job in self._jobs.shown[-1:]:
            self._jobs.abort(job.key)

    def _on_jobs(self) -> None:
        if self._jobs.shown and not self._ticker.isActive():
            self._ticker.start()
        elif not self._jobs.shown:
            self._ticker.stop()
            self._show_job()

    def _show_job(self) -> None:
        shown = self._jobs.shown
        for widget in (self.activity, self.progress, self.cancel):
            widget.setVisible(bool(shown))
        if shown:
            self.activity.setText(" · ".join(job.label for job in shown))
            self.progress.setMaximum(1000 if shown[-1].share else 0)
            self.progress.setValue(round(1000 * shown[-1].share))

    def _read_out(self) -> None:
        document, view = self._document, self._document.view
        entries: list[Entry] = [(None, clock(view.focus, 3))] if document.audio else []
        labels = document.identification.labels if document.identification else {}
        for hertz, owner in document.voices_at(view.focus):
            entries.append(
                (theme.current().talker(owner), f"{labels.get(owner, '')} {hertz:.1f} Hz".strip())
            )
        if len(entries) == 1 and (frame := document.frame_at(view.focus)):
            entries.append((None, State(frame.state[0]).label))
        if view.selection:
            start, end = view.selection
            told = f"selection {clock(start, 3)} to {clock(end, 3)}: {duration(end - start)}"
            if selected := document.frames and document.frames.between(start, end):
                told += f", {np.mean(selected.state == State.USABLE):.0%} usable"
            entries.append((None, f"    {told}"))
        if view.talker in labels:
            entries.append((None, f"    chosen: {labels[view.talker]}"))
        self.readout.set_entries(entries)
