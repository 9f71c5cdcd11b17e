"""The sex of a corpus's speakers, where the corpus says it."""

import csv
import re
from collections.abc import Callable
from pathlib import Path

_BY_INITIAL = {"f": "f", "w": "f", "m": "m"}


def read_sexes(folder: Path, note: Callable[[str], None]) -> dict[str, str]:
    """Read TIMIT's folder names, LibriSpeech's SPEAKERS.TXT, or a speakers.csv of one's own."""
    names = [home.name for home in folder.iterdir()]
    sexes = {name: name for name in names if re.fullmatch(r"[fm][a-z]{3}\d", name, re.I)}
    for place in (folder.parent, folder):
        if (listed := place / "SPEAKERS.TXT").is_file():
            sexes |= dict(re.findall(r"^(\d+)\s*\|\s*([FM])", _text(listed), re.MULTILINE))
        if (table := place / "speakers.csv").is_file():
            found = _from_table(_text(table).splitlines())
            if not found:
                note(f"{table} was not used: it needs UTF-8 and the columns speaker and sex.")
            sexes |= found
    return {name: _BY_INITIAL.get(sex[:1].lower(), "") for name, sex in sexes.items()}


def _from_table(lines: list[str]) -> dict[str, str]:
    # Spreadsheets choose the separator by locale, and people put titles above the header.
    for separator in ",;\t":
        rows = (list(map(str.strip, row)) for row in csv.reader(lines, delimiter=separator))
        for row in rows:
            header = [cell.lower() for cell in row]
            if "speaker" in header and "sex" in header:
                name, sex = header.index("speaker"), header.index("sex")
                return {cells[name]: cells[sex] for cells in rows if len(cells) > max(name, sex)}
    return {}


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace")
