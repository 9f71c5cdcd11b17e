"""Which files in a folder are whose exports, so that exporting overwrites nothing else.

Each stem has a record, which names its source and lists its files with their settings and digests.
"""

import hashlib
import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import Any

from twovox.dsp import atomic
from twovox.models.export.table import FORMATS

RECORD = ".twovox.json"
RECORD_VERSION = 1

_STEM_BYTES, _TALKER_BYTES = 150, 70
"""With the longest ending, these stay within the 255 bytes that file systems allow."""

_Entry = dict[str, Any]
"""One export: its settings, its "files" and, once they are written, their "sha256" by name."""


def free_stems(sources: Sequence[Path], folder: Path, formats: Collection[str]) -> list[str]:
    """Choose each source's stem: its own, numbered if it would overwrite anyone else's work."""
    in_the_way: dict[str, list[Path]] = {}
    earlier: dict[str, dict[str, list[_Entry]]] = {}
    for path in sorted(folder.glob("*"), key=lambda path: (len(path.name), path.name)):
        if stem := _stem_of(path.name, formats):
            in_the_way.setdefault(stem.casefold(), []).append(path)
            if path.name == stem + RECORD:
                owner, entries = _read(path)
                earlier.setdefault(owner, {})[stem] = entries
    chosen: dict[str, str] = {}
    untried: dict[str, Iterator[int]] = {}
    for source in sources:
        base = _shortened(source.stem, _STEM_BYTES)
        own = (
            stem
            for stem, entries in earlier.get(str(source.resolve()), {}).items()
            if re.fullmatch(rf"{re.escape(base)}(-\d+)?", stem)
            and all(
                path.name == stem + RECORD or _is_as_exported(path, entries)
                for path in in_the_way[stem.casefold()]
            )
        )
        numbers = untried.setdefault(base.casefold(), count(1))
        numbered = (base if number == 1 else f"{base}-{number}" for number in numbers)
        unused = (stem for stem in numbered if stem.casefold() not in in_the_way)
        stem = next(stem for stem in chain(own, unused) if stem.casefold() not in chosen)
        chosen[stem.casefold()] = stem
    return list(chosen.values())


def talker_in_file_name(label: str) -> str:
    return _shortened(re.sub(r'[<>:"/\\|?*.]', "_", label), _TALKER_BYTES)


def is_exported_audio(folder: Path, path: Path) -> bool:
    """Whether a file is some recording's speech that was exported into ``folder``."""
    stem = _stem_of(path.name, FORMATS)
    if not stem or path.parent.resolve() != folder.resolve():
        return False
    return any(path.name in entry["files"] for entry in _read(folder / f"{stem}{RECORD}")[1])


@contextmanager
def recorded(
    record: Path, source: Path, names: Sequence[str], settings: Mapping[str, Any]
) -> Iterator[None]:
    """Enter the files that the body writes beside a record, in place of any of their names."""
    owner, entries = _read(record)
    entries = entries if owner == str(source.resolve()) else []
    digests = {name: digest for entry in entries for name, digest in entry["sha256"].items()}

    def write() -> None:
        kept = [
            (entry, [name for name in entry["files"] if name not in names]) for entry in entries
        ]
        exports = [
            {**entry, "files": files, "sha256": {n: digests[n] for n in files if n in digests}}
            for entry, files in [*(each for each in kept if each[1]), (settings, list(names))]
        ]
        _write(record, source, exports)

    # The record goes first: it marks the files as this recording's, even if the rest is cut short.
    write()
    try:
        yield
    finally:
        digests |= {name: digest for name in names if (digest := _digest(record.parent / name))}
        write()


def _stem_of(name: str, formats: Collection[str]) -> str:
    """Return the stem of a name like a record's or one of these formats', and otherwise nothing."""
    escaped = map(re.escape, [RECORD, *(FORMATS[each].ending for each in formats)])
    endings = "|".join(escaped).replace(re.escape("{talker}"), "[^.]+")
    match = re.fullmatch(f"(.+)(?:{endings})", name, re.IGNORECASE | re.DOTALL)
    return match[1] if match else ""


def _is_as_exported(path: Path, entries: Sequence[_Entry]) -> bool:
    """A file that was corrected by hand, or may have been, is no longer twovox's to replace."""
    digests = [entry["sha256"][path.name] for entry in entries if path.name in entry["sha256"]]
    return bool(digests) and _digest(path) in digests


def _digest(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def _shortened(text: str, size: int) -> str:
    return text.encode(errors="replace")[:size].decode(errors="ignore").replace("?", "_")


def _read(record: Path) -> tuple[str, list[_Entry]]:
    """Return a record's source and exports. One that cannot be read is no one's."""
    try:
        saved = json.loads(record.read_bytes())
        if saved["version"] == RECORD_VERSION:
            return str(saved["source"]), [
                {
                    **entry,
                    "files": list(map(str, entry["files"])),
                    "sha256": dict(entry.get("sha256", {})),
                }
                for entry in saved["exports"]
            ]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        pass
    return "", []


def _write(record: Path, source: Path, exports: Sequence[_Entry]) -> None:
    content = {"version": RECORD_VERSION, "source": str(source.resolve()), "exports": exports}
    with atomic(record, like=source) as draft:
        draft.write_text(json.dumps(content, indent=1) + "\n", "utf-8")
