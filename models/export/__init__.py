"""Results as files for other programs."""

from models.export.arrays import export_arrays
from models.export.folder import FORMATS, Painter, export
from models.export.formats import usable_speech
from models.export.ledger import free_stems

__all__ = ["FORMATS", "Painter", "export", "export_arrays", "free_stems", "usable_speech"]
