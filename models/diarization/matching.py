"""Finding the same talkers again in another account of the same recording."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import TypeVar

import numpy as np

from twovox.dsp import spans
from twovox.models.results import Diarization, Talker

Result = TypeVar("Result", bound=Diarization)

_SAME_TALKER = 0.5
"""Of the time in which either of two talkers speaks, the least share in which both must."""


def match_talkers(
    ours: Sequence[Talker], theirs: Sequence[Talker], least_share: float = _SAME_TALKER
) -> dict[int, int]:
    """Pair ids, by name and speech together, then by speaking at the same times, then by name."""
    # One account may be of the beginning only, while the rest is analysed.
    end = min(
        max((t.segments[-1][1] for t in side if t.segments), default=0) for side in (ours, theirs)
    )
    speech = {talker: spans.clipped(talker.segments, 0, end) for talker in (*ours, *theirs)}

    likeness: dict[tuple[int, int], tuple[bool, float]] = {}
    for one, other in product(ours, theirs):
        lengths = spans.seconds(speech[one]), spans.seconds(speech[other])
        both = spans.seconds(spans.within(speech[one], speech[other]))
        share = both and both / (sum(lengths) - both)
        namesakes = one.name is not None and one.name == other.name
        if namesakes or share > least_share:
            likeness[one.id, other.id] = (namesakes and both > min(lengths) / 2, share)
    pairs: dict[int, int] = {}
    for ours_id, theirs_id in sorted(likeness, key=likeness.__getitem__, reverse=True):
        if ours_id not in pairs and theirs_id not in pairs.values():
            pairs[ours_id] = theirs_id
    return pairs


def with_ids(result: Result, ids: Mapping[int, int]) -> Result:
    """Give talkers other ids. Those who get the same one are joined, and those with none go."""
    talkers: dict[int, Talker] = {}
    table = np.zeros(max([int(result.owners.max(initial=0)), *ids]) + 1, np.int16)
    for talker in (talker for talker in result.talkers if talker.id in ids):
        new = table[talker.id] = ids[talker.id]
        if first := talkers.get(new):
            talkers[new] = replace(first, segments=spans.union(first.segments + talker.segments))
        else:
            talkers[new] = replace(talker, id=new)
    return replace(result, talkers=tuple(talkers.values()), owners=table[result.owners])


def in_speaking_order(result: Result) -> Result:
    """Count the talkers who speak at all from 1, in order of first speaking."""
    ordered = sorted((one for one in result.talkers if one.segments), key=lambda t: t.segments[0])
    ids = {talker.id: number for number, talker in enumerate(ordered, 1)}
    return with_ids(replace(result, talkers=tuple(ordered)), ids)
