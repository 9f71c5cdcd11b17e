"""Putting a new run's talkers under the ids that earlier corrections refer to."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from twovox.dsp import spans
from twovox.models.diarization.matching import match_talkers, with_ids
from twovox.models.edits.facts import Correction, Merge, SetName, SetTurns
from twovox.models.edits.replay import Edit, facts_of
from twovox.models.results import Identification, Talker


def mentioned(edits: Iterable[Edit]) -> set[int]:
    return {id for edit in edits if isinstance(edit, Correction) for id in edit.talkers()}


def known_talkers(result: Identification | None, edits: Sequence[Edit]) -> list[Talker]:
    """Return the talkers who were found and those added by hand, under any names typed for them."""
    found = {talker.id: talker for talker in (result.talkers if result else ())}
    talkers = {id: Talker(id, None, 1.0, ()) for id in sorted(mentioned(edits))} | found
    for fact in facts_of(edits):
        if isinstance(fact, SetName):
            talkers[fact.talker] = replace(talkers[fact.talker], name=fact.name)
        elif isinstance(fact, SetTurns) and fact.talker and fact.talker not in found:
            given = [(turn.start, turn.end) for turn in fact.turns if turn.talker == fact.talker]
            own = talkers[fact.talker]
            talkers[fact.talker] = replace(own, segments=spans.union([*own.segments, *given]))
    return list(talkers.values())


def counterparts(
    new: Sequence[Talker],
    old: Sequence[Talker],
    taken: Collection[int] = (),
    common: Collection[int] = (),
) -> dict[int, int]:
    """Return the old id of each new talker: their match's, a ``common`` one, or a fresh one."""
    ids = match_talkers(new, old)
    ids = {id: id for id in common if id not in ids.values()} | ids
    unused = count(max([0, *taken, *common, *(talker.id for talker in old)]) + 1)
    return {talker.id: ids.get(talker.id) or next(unused) for talker in new}


def carry_over(
    new: Identification,
    old: Identification,
    edits: Sequence[Edit],
    undone: Sequence[Edit] = (),
    ids: Mapping[int, int] | None = None,
) -> Identification:
    """Return a new result over which ``edits``, made over the old one, all still hold."""
    known = known_talkers(old, edits)
    ids = ids or counterparts(new.talkers, known, mentioned(undone))
    facts, before = list(facts_of(edits)), {talker.id: talker for talker in old.talkers}
    new = with_ids(new, ids)
    talkers = {talker.id: talker for talker in new.talkers}

    # Naming or merging is about all of a talker's speech, so it must not go with a lost talker.
    whole = {fact.talker for fact in facts if isinstance(fact, SetName | Merge)}
    whole |= {fact.into for fact in facts if isinstance(fact, Merge)}
    owners = new.owners.copy()
    for lost in sorted((mentioned([*edits, *undone]) & before.keys()) - talkers.keys()):
        turns = before[lost].segments if lost in whole else ()
        alone = spans.without(turns, (s for t in old.talkers if t.id != lost for s in t.segments))
        talkers = {
            id: replace(talker, segments=spans.without(talker.segments, alone))
            for id, talker in talkers.items()
        }
        talkers[lost] = replace(before[lost], segments=turns)
        if turns and old.owners.shape == owners.shape:
            owners[old.owners == lost] = lost

    # Giving speech to someone confirms their name, unless the library now has another for them.
    given = {fact.talker for fact in facts if isinstance(fact, SetTurns)}
    given |= {fact.into for fact in facts if isinstance(fact, Merge)}
    enrolled = {match.name for match in new.ranking}
    for id in given & before.keys():
        name = before[id].name
        if name and name != talkers[id].name and (name in enrolled or not talkers[id].name):
            talkers[id] = replace(talkers[id], name=name, confidence=before[id].confidence)

    new = replace(new, talkers=tuple(talkers.values()), owners=owners)
    return _joining_namesakes(new, edits)


def _joining_namesakes(result: Identification, edits: Sequence[Edit]) -> Identification:
    """A talker whom a run finds by a name that the edits have for another is that other."""
    spoken_of = mentioned(edits)
    holders = {t.name: t.id for t in known_talkers(result, edits) if t.name and t.id in spoken_of}
    ids = {
        talker.id: talker.id
        if talker.id in spoken_of
        else holders.get(talker.name or "", talker.id)
        for talker in result.talkers
    }
    return with_ids(result, ids)
