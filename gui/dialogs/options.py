"""What the user knows about a recording: its talkers, their pitch range and its channels."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QSlider, QSpinBox, QWidget

from twovox.dsp import PitchSettings
from twovox.dsp.pitch.settings import HIGHEST_HZ, LOWEST_HZ
from twovox.gui.dialogs.form import Checklist, FormDialog, checkbox
from twovox.gui.state.roster import Roster
from twovox.gui.widgets.basics import label
from twovox.models import Options


class OptionsDialog(FormDialog):
    """Applies its choices to the roster."""

    def __init__(self, roster: Roster, parent: QWidget) -> None:
        super().__init__(parent, "Identification options")
        options, names = roster.options, roster.names
        self.talkers = QSpinBox(maximum=20, value=options.talkers or 0)
        self.talkers.setSpecialValueText("Find out")
        self.closed_set = checkbox("Everyone who speaks is enrolled", options.closed_set)
        self.strictness = QSlider(Qt.Orientation.Horizontal)
        self.strictness.setRange(1, 99)
        self.among = Checklist(names, options.among)
        threshold = label(role="muted", wrap=True)
        self.strictness.valueChanged.connect(
            lambda value: threshold.setText(
                f"A name that is less than {value}% likely stays Unknown."
            )
        )
        self.strictness.setValue(round(100 * options.min_confidence))
        self.strictness.setDisabled(options.closed_set)
        self.closed_set.toggled.connect(self.strictness.setDisabled)
        self.form.addRow("&Talkers", self.talkers)
        self.form.addRow("", self.closed_set)
        self.form.addRow("&Strictness", self.strictness)
        self.form.addRow("", threshold)
        if names:
            self.form.addRow("&Candidates", self.among)
            self.form.addRow("", label("Tick the people present, or none to allow all.", "muted"))

        def apply() -> None:
            among = tuple(names[row] for row in self.among.ticked)
            talkers, closed = self.talkers.value() or None, self.closed_set.isChecked()
            roster.configure(
                roster.method, Options(talkers, closed, among, self.strictness.value() / 100)
            )

        self.accepted.connect(apply)


class PitchDialog(FormDialog):
    def __init__(self, settings: PitchSettings, parent: QWidget) -> None:
        super().__init__(parent, "Pitch settings")
        self.tracker = QComboBox()
        self.tracker.addItem("Automatic", "auto")
        self.tracker.addItem("As in the paper (80 to 500 Hz at most)", "paper")
        self.tracker.setCurrentIndex(self.tracker.findData(settings.tracker))
        self.floor, self.ceiling = (
            QSpinBox(
                minimum=round(LOWEST_HZ),
                maximum=round(HIGHEST_HZ),
                value=round(hertz),
                suffix=" Hz",
                singleStep=10,
            )
            for hertz in (settings.floor, settings.ceiling)
        )
        for name, field in (
            ("&Tracker", self.tracker),
            ("&Floor", self.floor),
            ("&Ceiling", self.ceiling),
        ):
            self.form.addRow(name, field)
        self.explain("60 to 500 Hz suits adults. For children, raise the ceiling.")
        self.floor.valueChanged.connect(self._check)
        self.ceiling.valueChanged.connect(self._check)

    @property
    def settings(self) -> PitchSettings:
        return PitchSettings(
            self.tracker.currentData(), float(self.floor.value()), float(self.ceiling.value())
        )

    def _check(self) -> None:
        self.confirm.setEnabled(self.floor.value() < self.ceiling.value())


class ChannelsDialog(FormDialog):
    def __init__(
        self, count: int, picked: tuple[int, ...] | None, separate: bool, parent: QWidget
    ) -> None:
        super().__init__(parent, "Channels")
        names = ["1 (left)", "2 (right)"] if count == 2 else [str(n + 1) for n in range(count)]
        self.channels = Checklist(names, [names[n] for n in picked or range(count)])
        self.separate = checkbox("Each channel is its own talker", separate)
        self.form.addRow("&Use", self.channels)
        self.form.addRow("", self.separate)
        self.explain(
            "Choose that for calls and lapel microphones. Otherwise the first two channels that"
            " carry sound are taken as a pair of microphones."
        )
        self.channels.itemChanged.connect(
            lambda: self.confirm.setEnabled(bool(self.channels.ticked))
        )

    @property
    def picked(self) -> tuple[int, ...] | None:
        ticked = tuple(self.channels.ticked)
        return None if len(ticked) == self.channels.count() else ticked
