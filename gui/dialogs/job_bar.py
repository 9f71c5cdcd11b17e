"""A dialog's own line of progress and messages, for the one job that it runs at a time."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QWidget

from twovox.gui.control.jobs import Job, Jobs
from twovox.gui.widgets.basics import label


class JobBar(QWidget):
    """Shows the labelled job with ``key`` and offers Cancel; between jobs, the last message."""

    def __init__(self, jobs: Jobs, key: str) -> None:
        super().__init__()
        self._jobs, self._key = jobs, key
        self.message, self.problem = label(wrap=True), label(role="danger", wrap=True)
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.bar.setFixedSize(160, 6)
        self.cancel = QPushButton("Cancel", autoDefault=False)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget, stretch in ((self.message, 1), (self.problem, 1), (self.bar, 0)):
            row.addWidget(widget, stretch)
        row.addWidget(self.cancel)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._follow)
        self.cancel.clicked.connect(lambda: jobs.abort(key))
        jobs.changed.connect(self._follow)
        self.tell("")
        self._follow()

    @property
    def job(self) -> Job | None:
        return next((job for job in self._jobs.shown if job.key == self._key), None)

    def tell(self, text: str) -> None:
        self.message.setText(text)
        self.message.show()
        self.problem.hide()

    def warn(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.show()
        self.message.hide()

    def _follow(self) -> None:
        job = self.job
        self.bar.setVisible(job is not None)
        self.cancel.setVisible(job is not None)
        if job is None:
            self._timer.stop()
            return
        self._timer.start()
        self.bar.setValue(round(job.share * self.bar.maximum()))
        self.tell(f"{job.label}…")
