"""Results as files for other programs."""

from twovox.models.export.arrays import export_arrays
from twovox.models.export.folder import FORMATS, Painter, export
from twovox.models.export.formats import usable_speech
from twovox.models.export.manifest import free_stems

__all__ = ["FORMATS", "Painter", "export", "export_arrays", "free_stems", "usable_speech"]
