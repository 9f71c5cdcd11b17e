"""The work done on one recording, and how it takes in a new run or another window's work."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from twovox.dsp import Frames, PitchSettings
from twovox.dsp.annotations import Label
from twovox.models.edits import Correction, Edit, apply_edits, carry_over, settle
from twovox.models.edits.carry import counterparts, known_talkers, mentioned
from twovox.models.results import Identification


@dataclass(frozen=True, eq=False)
class Project:
    """What cannot be computed again from the audio, and the last answer."""

    settings: PitchSettings = PitchSettings()
    channels: tuple[int, ...] | None = None
    edits: tuple[Edit, ...] = ()
    identification: Identification | None = None
    """Of the whole recording, before the edits."""
    reference: tuple[Label, ...] = ()
    separate: bool = False
    """Each channel is its own talker."""

    def with_result(
        self, frames: Frames, result: Identification, undone: Sequence[Edit] = ()
    ) -> "Project":
        """Take a new answer, under which the talkers keep their ids and the edits all hold."""
        edits = settle(self.edits, frames, self.identification or result)
        if self.identification:
            result = carry_over(result, self.identification, edits, undone)
        return replace(self, edits=edits, identification=result)

    def shown(self, frames: Frames) -> tuple[Frames, Identification | None]:
        return apply_edits(self.edits, frames, self.identification)

    def merged(self, theirs: "Project", base: "Project") -> "Project":
        """Add what someone else has done since ``base``. The talkers take their ids."""
        ours, result = self.edits, self.identification
        shared = _shared(ours, theirs.edits)
        kept_here, kept_there = (max(shared, _shared(e, base.edits)) for e in (ours, theirs.edits))
        edits = theirs.edits[: min(kept_here, kept_there)] + theirs.edits[kept_there:]
        added = ours[kept_here:]
        if result and theirs.identification:
            own, known = known_talkers(result, ours), known_talkers(theirs.identification, edits)
            ids = counterparts(own, known, common=mentioned(ours[:kept_here]))
            added = tuple(e.with_ids(ids) if isinstance(e, Correction) else e for e in added)
            result = carry_over(result, theirs.identification, edits + added, ids=ids)
        return replace(
            self,
            edits=edits + added,
            identification=result or theirs.identification,
            reference=theirs.reference if self.reference == base.reference else self.reference,
        )


def _shared(first: Sequence[Edit], second: Sequence[Edit]) -> int:
    """Count the edits with which two histories both begin."""
    differing = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))
