"""Choosing a microphone, and checking its level before recording."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSizePolicy, QToolButton, QWidget

from twovox.dsp import AudioError
from twovox.dsp.realtime.capture import Microphone, MicrophoneError
from twovox.dsp.realtime.devices import Device, choose_device, input_devices
from twovox.dsp.realtime.recorder import Recorder
from twovox.gui.control.jobs import Jobs
from twovox.gui.live.meters import Meters
from twovox.gui.state.settings import settings
from twovox.gui.widgets import theme
from twovox.gui.widgets.basics import label, tooltip


def advice(error: AudioError | None) -> str:
    """Return what to do in this window about a recorder's error, if anything."""
    lost = isinstance(error, MicrophoneError)
    return "Check its connection, then press Rescan beside the meters." if lost else ""


class DeviceBar(QWidget):
    """The microphone stays closed until the user monitors or records."""

    failed = Signal(str)

    def __init__(self, jobs: Jobs, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._devices: list[Device] = []
        self._monitor: Recorder | None = None
        self._watchdog = QTimer(self, interval=200)
        self._watchdog.timeout.connect(self._check_monitor)

        self.picker = QComboBox(placeholderText="No microphone")
        self.picker.setAccessibleName("Microphone")
        self.picker.setFixedWidth(138)
        self.picker.activated.connect(self._on_chosen)
        self.pair = QComboBox()
        self.pair.setAccessibleName("Channels")
        self.pair.setToolTip("Channels to record")
        self.pair.hide()
        self.pair.activated.connect(self._on_chosen)
        self.rescan = _button("Rescan", "Rescan for microphones")
        self.rescan.setIcon(theme.icon("refresh"))
        self.rescan.clicked.connect(self._rescan)
        self.monitor = _button("Monitor", "Watch the level without recording")
        self.monitor.setCheckable(True)
        self.monitor.toggled.connect(self._restart_monitor)
        self.meters = Meters()

        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        layout.addWidget(label("Input ", "muted"))
        for widget in (self.picker, self.pair, self.rescan, self.monitor, self.meters):
            layout.addWidget(widget)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    def with_microphone(self, use: Callable[[Microphone], None]) -> None:
        """Call ``use`` with the chosen microphone, or report why there is none."""
        if self._devices:
            use(Microphone(self._device, self._device.pairs[self.pair.currentIndex()]))
            return

        def found(devices: list[Device]) -> None:
            self._list(devices)
            self.with_microphone(use)

        self._jobs.start("devices", lambda _: _look_again(), found, failed=self._on_none)

    def set_busy(self, busy: bool) -> None:
        """Give the microphone up to a recording, or take it back."""
        self.monitor.setChecked(False)
        for widget in (self.picker, self.pair, self.rescan, self.monitor):
            widget.setEnabled(not busy)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._devices and not self._jobs.running("devices"):
            # Someone who only opens files need not hear that they have no microphone.
            self._jobs.start(
                "devices", lambda _: input_devices(), self._list, failed=self.picker.setToolTip
            )

    @property
    def _device(self) -> Device:
        return self._devices[self.picker.currentIndex()]

    def _rescan(self) -> None:
        self.monitor.setChecked(False)
        self._jobs.start("devices", lambda _: _look_again(), self._list, failed=self._on_none)

    def _on_none(self, reason: str) -> None:
        self._list([])
        self.monitor.setChecked(False)
        self.failed.emit(reason)

    def _list(self, devices: list[Device]) -> None:
        self._devices = devices
        names = [device.name for device in devices]
        self.picker.clear()
        self.picker.addItems(names)
        self.picker.view().setMinimumWidth(self.picker.view().sizeHintForColumn(0) + 30)
        self.pair.hide()
        if devices:
            remembered = settings().value("input/device")
            chosen = choose_device(devices, remembered if remembered in names else None)
            self.picker.setCurrentIndex(devices.index(chosen))
            self._list_pairs()

    def _list_pairs(self) -> None:
        pairs = ["+".join(str(channel + 1) for channel in pair) for pair in self._device.pairs]
        self.pair.clear()
        self.pair.addItems(pairs)
        if settings().value("input/device") == self._device.name:
            self.pair.setCurrentText(str(settings().value("input/channels")))
        self.pair.setVisible(len(pairs) > 1)
        tip = f"{self._device.name}, {self._device.rate} Hz"
        self.picker.setToolTip(tooltip(tip))

    def _on_chosen(self) -> None:
        if self.sender() is self.picker:
            self._list_pairs()
        settings().setValue("input/device", self._device.name)
        settings().setValue("input/channels", self.pair.currentText())
        self._restart_monitor()

    def _restart_monitor(self) -> None:
        if self._monitor:
            self._monitor.finish()
            self._monitor = None
            self._watchdog.stop()
            self.meters.watch(None)
        if self.monitor.isChecked():
            self.with_microphone(self._start_monitor)

    def _start_monitor(self, microphone: Microphone) -> None:
        if self.monitor.isChecked():  # It may have been switched off during the scan.
            self._monitor = Recorder(microphone)
            self._monitor.start()
            self._watchdog.start()
            self.meters.watch(self._monitor)

    def _check_monitor(self) -> None:
        if self._monitor and (error := self._monitor.error):
            self.monitor.setChecked(False)
            self.failed.emit(f"{error} {advice(error)}")


def _button(text: str, tip: str) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setToolTip(tip)
    return button


def _look_again() -> list[Device]:
    devices = input_devices(rescan=True)
    choose_device(devices)  # Raises if there is none.
    return devices
