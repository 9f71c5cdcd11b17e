"""The lanes as a picture, with no window."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from twovox.dsp import FRAME_RATE, Recording, TwovoxError, atomic
from twovox.gui.control.jobs import Jobs
from twovox.gui.lanes.timeline import Timeline
from twovox.gui.state.document import Document, Phase
from twovox.gui.state.storage import AudioStore
from twovox.gui.widgets import theme
from twovox.models import Identification
from twovox.models.export import check_replaceable

WIDTH, HEIGHT = 1400, 720


def render_png(path: Path, recording: Recording, identification: Identification | None) -> None:
    """Draw a whole recording's lanes into a PNG file. This needs no display."""
    source, frames = recording.source, recording.frames
    if QApplication.instance() is None:
        QApplication(["twovox", "-platform", "offscreen"])
        theme.apply(theme.LIGHT)
    document, audio = Document(), AudioStore(source.rate, source.channels)
    for block in source.blocks():
        audio.append(block)
    document.set_settings(recording.settings)
    document.begin(path.stem, audio, Phase.LOADING)
    document.grow(replace(frames, first=0))
    document.finish()
    document.view.show_all()
    timeline = Timeline(document, Jobs())
    # A document starts at 0, so an excerpt is moved there and only the ruler knows better.
    timeline.ruler.origin = origin = frames.first / FRAME_RATE
    if identification is not None:
        talkers = tuple(
            replace(talker, segments=tuple((a - origin, b - origin) for a, b in talker.segments))
            for talker in identification.talkers
        )
        document.set_talkers(replace(identification, talkers=talkers))
    timeline.make_still(talkers=identification is not None)
    timeline.resize(WIDTH, HEIGHT)
    timeline["waveform"].grab()  # Drawing it settles the scale that its legend tells.
    save_png(timeline.grab().toImage(), path)
    document.close()


def save_png(image: QImage, path: Path) -> None:
    check_replaceable(path)
    with atomic(path) as draft:
        if not image.save(str(draft)):
            raise TwovoxError(f"Cannot write {path}. Check that the disk has room.")
