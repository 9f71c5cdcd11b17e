"""Results as files for other programs."""

from twovox.models.export.arrays import export_arrays
from twovox.models.export.folder import export, needs_talkers
from twovox.models.export.manifest import free_stems
from twovox.models.export.protection import check_replaceable
from twovox.models.export.table import FORMATS
from twovox.models.export.writers import Painter

__all__ = [
    "FORMATS",
    "Painter",
    "check_replaceable",
    "export",
    "export_arrays",
    "free_stems",
    "needs_talkers",
]
