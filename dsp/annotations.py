"""Labelled stretches of time as other programs keep them: TextGrid, RTTM and Audacity labels."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from praatio import textgrid
from praatio.data_classes.data_point import PointObject2D
from praatio.utilities.errors import PraatioException
from praatio.utilities.textgrid_io import parseTextgridStr

from twovox.dsp.errors import TwovoxError
from twovox.dsp.io.atomic import atomic

SUFFIXES = (".TextGrid", ".rttm", ".txt")
STATES_TIER = "states"
"""The tier of frame states in twovox's own TextGrids, which is no one's speech."""

_TIER_OF_NAMES = re.compile(r"|speakers?|talkers?|turns?|who", re.IGNORECASE)
_NEGATIVE_TIME = re.compile(r"^\s*(xmin|number) ?= ?-[0.]*[1-9]", re.MULTILINE)
_RTTM_TYPES = re.compile(r"[A-Z][A-Z/_-]+")


@dataclass(frozen=True)
class Label:
    """A text from ``start`` to ``end``, in seconds. Only TextGrids have tiers."""

    start: float
    end: float
    text: str
    tier: str = ""

    @property
    def speaker(self) -> str:
        """Whose speech this is: the tier's name, but the text in a tier such as "speaker"."""
        tier = plain_name(self.tier)
        if _TIER_OF_NAMES.fullmatch(tier):
            return plain_name(self.text)
        return "" if tier == STATES_TIER else tier


def plain_name(name: str) -> str:
    """Spell alike the names that look alike, however their accents and spaces were typed."""
    return unicodedata.normalize("NFC", re.sub("[ \xa0]+", " ", name.strip()))


def read_labels(path: Path | str, recording: str = "") -> list[Label]:
    """Read a TextGrid, an RTTM file or, under any other suffix, Audacity's labels.

    ``recording`` is the audio file's stem, which is needed if an RTTM file describes several.
    """
    path = Path(path)
    try:
        if path.suffix.lower() == ".textgrid":
            labels = _read_textgrid(path)
        elif path.suffix.lower() == ".rttm":
            labels = _read_rttm(path, recording)
        else:
            labels = _read_audacity(path)
    except OSError as error:
        raise TwovoxError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise TwovoxError(f"{path.name} is not UTF-8 text. Save it again as UTF-8.") from error
    if not labels:
        raise TwovoxError(f"{path.name} holds no labels. Choose a TextGrid, RTTM or label file.")
    return labels


def _read_textgrid(path: Path) -> list[Label]:
    # Praat saves UTF-8 or UTF-16. praatio's own reader would drop an unended last line.
    text = path.read_text(json.detect_encoding(path.read_bytes())) + "\n"
    if _NEGATIVE_TIME.search(text):  # praatio would drop the sign.
        raise TwovoxError(f"{path.name} has times before 0 s. In Praat, shift them to start at 0.")
    try:
        return [
            Label(float(entry[0]), float(entry[-2]), entry[-1], tier["name"])
            for tier in parseTextgridStr(text, includeEmptyIntervals=False)["tiers"]
            for entry in tier["entries"]
        ]
    except (PraatioException, ValueError, LookupError, AttributeError, TypeError) as error:
        raise TwovoxError(
            f"{path.name} is not a valid TextGrid. Save it again from Praat, as a text file."
        ) from error


def _read_rttm(path: Path, recording: str) -> list[Label]:
    form = "SPEAKER recording 1 start duration <NA> <NA> name <NA> <NA>"
    recordings: dict[str, list[Label]] = {}
    for where, line in _lines(path, comment=(";", "#")):
        kind, *fields = line.split()
        if kind == "SPEAKER" and 7 <= len(fields) <= 9:
            start, duration = (_seconds(field, where) for field in fields[2:4])
            label = Label(start, round(start + duration, 9), fields[6])
            recordings.setdefault(fields[0], []).append(label)
        elif kind == "SPEAKER" or not _RTTM_TYPES.fullmatch(kind):
            raise TwovoxError(f"{where} is not RTTM. Write it as “{form}”, with no space in names.")
    if len(recordings) <= 1:
        return next(iter(recordings.values()), [])
    if _rttm_field(recording) not in recordings:
        raise TwovoxError(
            f"{path.name} describes {len(recordings)} recordings, such as {min(recordings)}, and "
            f"none is called “{recording}”. Name the audio file as the RTTM file does."
        )
    return recordings[_rttm_field(recording)]


def _read_audacity(path: Path) -> list[Label]:
    labels = []
    for where, line in _lines(path, comment=("\\",)):
        times, text = line.split("\t")[:2], "".join(line.split("\t", 2)[2:])
        if len(times) < 2:
            raise TwovoxError(f"{where} is not a label. Write start, end and text, between tabs.")
        start, end = (_seconds(time, where) for time in times)
        if end < start:
            raise TwovoxError(f"{where} ends before it starts. Write the start, then the end.")
        labels.append(Label(start, end, text.strip()))
    return labels


def _lines(path: Path, comment: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            if line.strip() and not line.lstrip().startswith(comment):
                yield f"Line {number} of {path.name}", line.rstrip("\n")


def _seconds(field: str, where: str) -> float:
    try:
        # No writer of these formats groups thousands, but some follow the locale's decimal comma.
        value = float(field.replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise TwovoxError(f"{where} has “{field[:30]}” for a time. Write seconds, such as 12.5.")
    return value


def write_textgrid(
    path: Path, tiers: Mapping[str, Sequence[Label]], start: float, end: float
) -> None:
    """Write interval tiers in Praat's long form, filling their gaps with empty intervals."""
    grid = textgrid.Textgrid(start, end)
    for name, labels in tiers.items():
        entries = [(label.start, label.end, label.text) for label in labels]
        grid.addTier(textgrid.IntervalTier(name, entries, start, end))
    with atomic(path) as draft:
        grid.save(str(draft), "long_textgrid", includeBlankSpaces=True)


def write_pitchtier(
    path: Path, times: np.ndarray, hz: np.ndarray, start: float, end: float
) -> None:
    points = list(zip(times.tolist(), hz.astype(float).round(2).tolist(), strict=True))
    with atomic(path) as draft:
        PointObject2D(points, "PitchTier", start, end).save(str(draft))


def write_rttm(path: Path, recording: str, labels: Sequence[Label]) -> None:
    """Write ten fields a row. Spaces in names become underscores, and names stay distinct."""
    texts = list(dict.fromkeys(label.text for label in labels))
    names = dict(zip(texts, distinct(map(_rttm_field, texts)), strict=True))
    _write_lines(
        path,
        (
            f"SPEAKER {_rttm_field(recording)} 1 {label.start:.3f} {label.end - label.start:.3f}"
            f" <NA> <NA> {names[label.text]} <NA> <NA>"
            for label in labels
        ),
    )


def write_audacity(path: Path, labels: Sequence[Label]) -> None:
    _write_lines(path, (f"{label.start:.6f}\t{label.end:.6f}\t{label.text}" for label in labels))


def _rttm_field(text: str) -> str:
    # pyannote reads RTTM as CSV, where a leading quote would swallow the rows after it.
    return re.sub(r'^"|\s', "_", text)


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with atomic(path) as draft:
        draft.write_bytes("".join(f"{line}\n" for line in lines).encode(errors="replace"))


def csv_text(text: str) -> str:
    """Return a CSV cell that a spreadsheet shows as text instead of running it as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def distinct(names: Iterable[str]) -> list[str]:
    """Number repeated names: a, a-2, a-3. As in many file systems, case makes no difference."""
    taken: dict[str, str] = {}
    for name in names:
        number, candidate = 1, name
        while candidate.casefold() in taken:
            number += 1
            candidate = f"{name}-{number}"
        taken[candidate.casefold()] = candidate
    return list(taken.values())
