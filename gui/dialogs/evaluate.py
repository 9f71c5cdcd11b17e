"""Tools > Evaluate: run an experiment in the background, then open its report."""

from functools import partial
from pathlib import Path
from typing import Any

import platformdirs
from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from twovox.dsp import Progress
from twovox.gui.control.jobs import Jobs
from twovox.gui.dialogs.form import FormDialog
from twovox.gui.dialogs.path_field import PathField
from twovox.gui.widgets.basics import label

_EXPERIMENTS = {
    "cochannel": (
        "Two talkers in one channel (Shao and Wang)",
        "Each speaker needs six files or more: five enroll, and up to five are mixed.",
    ),
    "binaural": (
        "Two microphones in noise (Zhang and Abdulla)",
        "Each speaker needs 20 s or more: 15 s enroll, and 5 s test.",
    ),
    "pitch": (
        "Pitch tracking",
        "The reference is a .f0 file beside each recording, or else Praat if it is installed.",
    ),
    "everyday": (
        "Daily use: strangers, rooms, turns, confidence",
        "Each speaker needs six files and 20 s or more.",
    ),
}


class EvaluateDialog(FormDialog):
    """It keeps its choices when closed, so that a cancelled run is easy to resume."""

    noted = Signal(str)

    def __init__(self, jobs: Jobs, parent: QWidget) -> None:
        super().__init__(parent, "Evaluate", "Run")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
        self.setMinimumWidth(660)
        self._jobs = jobs
        self.experiment = QComboBox()
        for name, (title, _) in _EXPERIMENTS.items():
            self.experiment.addItem(title, name)
        self._needs = label(role="muted", wrap=True)
        self.corpus = PathField.folder("One sub-folder per speaker")
        self.out = PathField.folder("")
        self.trials = QSpinBox(maximum=100_000, value=50)
        self.trials.setSpecialValueText("All")
        self.seed = QSpinBox(maximum=1_000_000)
        self.later = PathField.folder("Optional: a corpus of the same speakers")
        self.noises = [PathField.recording("Optional, or else synthetic noise") for _ in range(2)]
        self.rooms = [
            PathField.folder("Optional: a folder with front, left60, right60") for _ in range(2)
        ]
        self.form.addRow("&Experiment", self.experiment)
        self.form.addRow("", self._needs)
        for title, field in (
            ("&Corpus", self.corpus),
            ("Results &folder", self.out),
            ("&Trials per condition", self.trials),
            ("&Seed", self.seed),
            ("Tests from &another day", self.later),
            ("&Left noise", self.noises[0]),
            ("R&ight noise", self.noises[1]),
            ("&Dry room responses", self.rooms[0]),
            ("&Office responses", self.rooms[1]),
        ):
            self.form.addRow(title, field)
        self.explain("A full run can take most of an hour. If cancelled, it resumes where it was.")
        self.experiment.currentIndexChanged.connect(self._on_experiment)
        self.corpus.edit.textChanged.connect(self._refresh)
        self.accepted.connect(self._run)
        self.corpus.setFocus()
        self._refresh()

    def _refresh(self) -> None:
        name = self.experiment.currentData()
        self._needs.setText(_EXPERIMENTS[name][1])
        self.out.edit.setPlaceholderText(str(self._default_out()))
        self.form.setRowVisible(self.later, name != "pitch")
        for noise in self.noises:
            self.form.setRowVisible(noise, name != "cochannel")
        for room in self.rooms:
            self.form.setRowVisible(room, name in ("binaural", "everyday"))
        self.confirm.setEnabled(self.corpus.path is not None)

    def _on_experiment(self) -> None:
        self._refresh()
        self.fit_height()

    def _default_out(self) -> Path:
        parts = (self.corpus.path.name if self.corpus.path else "", self.experiment.currentData())
        return platformdirs.user_documents_path() / "twovox" / "-".join(filter(None, parts))

    def _run(self) -> None:
        choices = {
            "corpus": self.corpus.path,
            "out": self.out.path or self._default_out(),
            "trials": self.trials.value() or None,
            "seed": self.seed.value(),
            "later": _chosen(self.later),
            "noises": tuple(filter(None, map(_chosen, self.noises))),
            "dry_room": _chosen(self.rooms[0]),
            "room": _chosen(self.rooms[1]),
        }
        work = partial(_evaluate, self.experiment.currentData(), choices)
        self._jobs.start("evaluate", work, self._open_report, label="Evaluating")

    def _open_report(self, report: Path) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(report.absolute()))
        self.noted.emit(f"The report is in {report}.")


def _chosen(field: PathField) -> Path | None:
    return None if field.isHidden() else field.path


def _evaluate(experiment: str, choices: dict[str, Any], progress: Progress) -> Path:
    from twovox.models import evaluation  # Slow to import, and seldom wanted.

    plan = evaluation.Plan(**choices)
    return evaluation.write_report(evaluation.evaluate(experiment, plan, progress), plan)
