"""Showing a file's strangers under the numbers that they have across its folder.

Edits and the saved project keep the file's own numbers, which do not depend on any folder.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, product
from pathlib import Path
from typing import Any

import numpy as np

from twovox.dsp import spans
from twovox.models import Identification, Talker
from twovox.models.batch import FileResult
from twovox.models.edits import Edit

_SAME_VOICE = 0.5
"""The least share of their speaking time that two talkers must have in common to be one."""
_STEP_SECONDS = 0.1


@dataclass(frozen=True, eq=False)
class _Renumbered(Identification):
    strangers: Mapping[int, str] = field(default_factory=dict)

    @property
    def labels(self) -> dict[int, str]:
        return {talker.id: talker.name or self.strangers[talker.id] for talker in self.talkers}


class FolderNumbers:
    """The labels of a folder's table, by file."""

    def __init__(self, results: Sequence[FileResult] = ()) -> None:
        self._files = {result.path: result for result in results}
        self._taken = {label for result in results for label in result.labels.values()}

    def apply(
        self, path: Path | None, found: Identification, unedited: Identification
    ) -> Identification:
        """Renumber a file of the folder. A voice that the folder lacks gets an unused number."""
        if path is None or (file := self._files.get(path)) is None:
            return found
        ids = [talker.id for talker in found.talkers if talker.name is None]
        # The folder may have been identified before or after the edits, so both are compared.
        ours = [talker for talker in (*found.talkers, *unedited.talkers) if talker.id in ids]
        theirs = [talker for talker in file.talkers if talker.name is None]
        labels: dict[int, str] = {}
        for one, other in _same_voices(ours, theirs):
            if file.labels[other.id] not in labels.values():
                labels.setdefault(one.id, file.labels[other.id])
        unused = (label for n in count(1) if (label := f"Unknown {n}") not in self._taken)
        strangers = {talker: labels.get(talker) or next(unused) for talker in ids}
        return _Renumbered(**vars(found), strangers=strangers)


def in_own_numbers(edit: Edit, shown: Identification | None) -> Edit:
    """Reword an edit that names talkers as they are shown."""
    if not isinstance(shown, _Renumbered):
        return edit
    own = dict(zip(shown.labels.values(), super(_Renumbered, shown).labels.values(), strict=True))
    fields: dict[str, Any] = {key: own.get(value, value) for key, value in vars(edit).items()}
    return type(edit)(**fields)


def _same_voices(ours: Sequence[Talker], theirs: Sequence[Talker]) -> list[tuple[Talker, Talker]]:
    """Pair talkers who speak at much the same times, best first. Ours may be of the start only."""
    end = max((end for talker in ours for _, end in talker.segments), default=0)
    times = np.arange(0, end, _STEP_SECONDS)
    speaks = {talker: spans.covers(talker.segments, times) for talker in (*ours, *theirs)}
    shares = {
        (one, other): np.count_nonzero(speaks[one] & speaks[other])
        / (np.count_nonzero(speaks[one] | speaks[other]) or 1)
        for one, other in product(ours, theirs)
    }
    alike = (pair for pair, share in shares.items() if share > _SAME_VOICE)
    return sorted(alike, key=lambda pair: -shares[pair])
