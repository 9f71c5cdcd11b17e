"""Where the files that ship with twovox are."""

from importlib.resources import files
from pathlib import Path


def asset_path(name: str) -> Path:
    """Return the path of a shipped file, named relative to ``assets/``."""
    return Path(str(files("twovox.assets").joinpath(name)))
