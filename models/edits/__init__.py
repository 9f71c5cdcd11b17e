"""A person's corrections, as small values that are replayed over an analysis and its talkers.

Nothing is changed in place, so undoing is replaying fewer. A command, such as `Reassign`, speaks
of the talkers as they are shown. `settle` turns it into a `Correction`, whose facts hold whatever
is found later, once `carry_over` has given the new finding the old ids.
"""

from twovox.models.edits.carry import carry_over
from twovox.models.edits.commands import MoveEdges, NameTalker, Reassign
from twovox.models.edits.facts import Correction
from twovox.models.edits.pitch import ChoosePitch, MarkUnusable, SwapTracks, Unvoice
from twovox.models.edits.replay import Edit, apply_edits, evidence, settle

__all__ = [
    "ChoosePitch",
    "Correction",
    "Edit",
    "MarkUnusable",
    "MoveEdges",
    "NameTalker",
    "Reassign",
    "SwapTracks",
    "Unvoice",
    "apply_edits",
    "carry_over",
    "evidence",
    "settle",
]
