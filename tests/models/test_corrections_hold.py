"""Whatever happens after a correction, it still holds."""

import tempfile
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from tests.made import duet
from twovox.dsp import spans
from twovox.models import Match, Talker
from twovox.models.diarization.pitch_assignment import assign_pitches
from twovox.models.edits import MoveEdges, NameTalker, Reassign, Unvoice, settle
from twovox.models.project import Project, load_project, save_project

tenths = st.integers(0, 30).map(lambda tenth: tenth / 10)
stretches = st.lists(tenths, min_size=2, max_size=2, unique=True).map(sorted).map(tuple)
places = st.integers(0, 5)
TIMES = np.arange(0.025, 3, 0.05)


class Session(RuleBasedStateMachine):
    """Beside each edit is kept what the user then saw, which is the obvious account of it."""

    def __init__(self):
        super().__init__()
        recording, result = duet()
        self.frames, self.project = recording.frames, Project(identification=result)
        self.speakers, self.promises, self.typed = ["Ann", "Cora"], [], 0

    @property
    def shown(self):
        return self.project.shown(self.frames)[1]

    def talker(self, place):
        return self.shown.talkers[place % len(self.shown.talkers)]

    def new_name(self):
        self.typed += 1
        return f"Name {self.typed}"

    def edit(self, edit):
        edits = settle((*self.project.edits, edit), self.frames, self.project.identification)
        self.project = replace(self.project, edits=edits)
        earlier = self.promises[-1] if self.promises else ({}, {}, ())
        self.promises.append(tuple(map(copy, earlier)))
        return self.promises[-1]

    def speaking(self, result, time):
        return {t.id for t in result.talkers if spans.covers(t.segments, np.array([time]))[0]}

    def promise_turns(self, promises, stretches):
        shown = self.shown
        for time in TIMES[spans.covers(stretches, TIMES)]:
            promises[0][time] = self.speaking(shown, time)

    @precondition(lambda self: self.shown.talkers)
    @rule(stretch=stretches, giver=places, taker=places | st.sampled_from(["new", None]))
    def reassign(self, stretch, giver, taker):
        giver = self.talker(giver)
        to = self.new_name() if taker == "new" else None if taker is None else self.talker(taker).id
        moved = () if to == giver.id else spans.within(giver.segments, [stretch])
        promises = self.edit(Reassign(*stretch, giver.id, to))
        self.promise_turns(promises, moved)
        for time in TIMES[spans.covers(moved, TIMES)]:
            assert giver.id not in promises[0][time] and (to is None or promises[0][time])
        if taker == "new" and moved:
            promises[1][next(t.id for t in self.shown.talkers if t.name == to)] = to

    @precondition(lambda self: self.shown.talkers)
    @rule(stretch=stretches, who=places)
    def move_edges(self, stretch, who):
        talker = self.talker(who)
        promises = self.edit(MoveEdges(*talker.segments[0], talker.id, *stretch))
        self.promise_turns(promises, [talker.segments[0], stretch])

    @precondition(lambda self: self.shown.talkers)
    @rule(who=places)
    def name(self, who):
        talker, name = self.talker(who), self.new_name()
        self.edit(NameTalker(talker.id, name))[1][talker.id] = name
        self.speakers.append(name)  # Naming enrolls.

    @rule(stretch=stretches)
    def unvoice(self, stretch):
        turns, names, unvoiced = self.edit(Unvoice(*stretch))
        self.promises[-1] = turns, names, (*unvoiced, stretch)

    @precondition(lambda self: self.promises)
    @rule()
    def undo(self):
        self.promises.pop()
        self.project = replace(self.project, edits=self.project.edits[:-1])

    @rule(who=places)
    def rename_a_speaker(self, who):
        self.speakers[who % len(self.speakers)] = self.new_name()

    @rule(
        found=st.lists(st.tuples(places, st.lists(stretches, min_size=1, max_size=3)), max_size=4)
    )
    def identify(self, found):
        free = dict(enumerate(self.speakers))
        talkers = tuple(
            Talker(id, free.pop(who, None), 0.9, spans.union(turns))
            for id, (who, turns) in enumerate(found, 1)
        )
        result = replace(
            self.project.identification,
            talkers=talkers,
            owners=assign_pitches(self.frames, {talker.id: talker.segments for talker in talkers}),
            ranking=tuple(Match(name, 0.0) for name in self.speakers),
        )
        self.project = self.project.with_result(self.frames, result)

    @rule()
    def save_and_reopen(self):
        with tempfile.TemporaryDirectory() as folder:
            (audio := Path(folder, "a.wav")).write_bytes(b"audio")
            save_project(audio, self.project)
            self.project = load_project(audio)

    @invariant()
    def every_correction_holds(self):
        frames, shown = self.project.shown(self.frames)
        assert len(set(shown.labels.values())) == len(shown.talkers)
        for turns, names, unvoiced in self.promises[-1:]:
            assert {time: self.speaking(shown, time) for time in turns} == turns
            assert all(shown.labels.get(id, name) == name for id, name in names.items())
            assert not frames.voiced[spans.covers(unvoiced, frames.times + 1e-3)].any()


TestSession = Session.TestCase
