"""The speaker library: one SQLite file of enrolled audio, with a cache of models."""

from twovox.models.library.database import LibraryError
from twovox.models.library.library import (
    ENOUGH_SECONDS,
    STRANGER,
    Library,
    Speaker,
    Take,
    clean_name,
)

__all__ = ["ENOUGH_SECONDS", "STRANGER", "Library", "LibraryError", "Speaker", "Take", "clean_name"]
