"""Tools > Mix: build a scene from two recordings, whose own pitches are then known."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSpinBox, QWidget

from twovox.dsp import Audio, Progress
from twovox.gui.control.jobs import Jobs
from twovox.gui.dialogs.form import FormDialog
from twovox.gui.dialogs.path_field import PathField


class MixDialog(FormDialog):
    """It keeps its choices when closed, so that another ratio is easy to try."""

    mixed = Signal(object, str, object)
    """The audio, its title, and each source's pitch as (frames, 2) Hz."""

    def __init__(self, jobs: Jobs, parent: QWidget) -> None:
        super().__init__(parent, "Mix", "Mix")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
        self.setMinimumWidth(560)
        self._jobs = jobs
        self.target = PathField.recording("One person speaking")
        self.interferer = PathField.recording("Another person speaking")
        self.tir = QSpinBox(minimum=-40, maximum=40, suffix=" dB")
        self.noise = PathField.recording("Optional")
        self.snr = QSpinBox(minimum=-20, maximum=60, value=10, suffix=" dB")
        self.form.addRow("&Target", self.target)
        self.form.addRow("&Interferer", self.interferer)
        self.form.addRow("Target &over interferer", self.tir)
        self.form.addRow("&Noise", self.noise)
        self.form.addRow("&Speech over noise", self.snr)
        self.explain(
            "The first minute of each is mixed in one channel. Each source's own pitch is drawn"
            " under the tracks found in the mixture."
        )
        for field in (self.target, self.interferer, self.noise):
            field.edit.textChanged.connect(self._refresh)
        self.accepted.connect(self._mix)
        self.target.setFocus()
        self._refresh()

    def _refresh(self) -> None:
        self.snr.setEnabled(self.noise.path is not None)
        self.confirm.setEnabled(None not in (self.target.path, self.interferer.path))

    def _mix(self) -> None:
        target, interferer, tir = self.target.path, self.interferer.path, self.tir.value()
        assert target and interferer
        title = f"{target.stem} + {interferer.stem} at {tir} dB"
        work = partial(_mixture, target, interferer, tir, self.noise.path, self.snr.value())

        def show(made: tuple[Audio, np.ndarray]) -> None:
            self.mixed.emit(made[0], title, made[1])

        self._jobs.start("mix", work, show, label="Mixing")


def _mixture(
    target: Path, interferer: Path, tir: float, noise: Path | None, snr: float, progress: Progress
) -> tuple[Audio, np.ndarray]:
    from twovox.models.evaluation.mixing import mix_files  # Slow to import, and seldom wanted.

    return mix_files(target, interferer, tir, noise, snr, progress)
