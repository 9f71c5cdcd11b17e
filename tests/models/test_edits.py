from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.made import duet
from twovox.dsp import State, spans
from twovox.models import Talker, talker_statistics
from twovox.models.edits import (
    ChoosePitch,
    MarkUnusable,
    MoveEdges,
    NameTalker,
    Reassign,
    SwapTracks,
    Unvoice,
    apply_edits,
    evidence,
    settle,
)
from twovox.models.project import Project


@pytest.fixture(scope="module")
def before():
    recording, result = duet()
    for array in (recording.frames.f0, recording.frames.state, result.owners):
        array.flags.writeable = False
    return recording.frames, result


def turns(result):
    return {result.labels[talker.id]: talker.segments for talker in result.talkers}


def test_unvoicing_one_track_makes_an_overlap_usable(before):
    frames, result = apply_edits([Unvoice(1.6, 2.2, 1)], *before)
    assert set(frames.state[160:200]) == {State.USABLE}
    assert set(frames.state[200:220]) == {State.UNVOICED}
    assert frames.f0[[159, 220], 1].tolist() == [100, 100]
    assert not result.owners[160:220, 1].any()


def test_swapping_gives_each_pitch_to_the_other_talker(before):
    frames, result = apply_edits([SwapTracks(1.0, 2.0)], *before)
    assert frames.f0[170][result.owners[170] == 1] == 100
    assert (frames.f0[120, 1], result.owners[120].tolist()) == (200, [0, 1])


def test_a_chosen_candidate_is_followed_as_it_glides(before):
    frames, _ = apply_edits([ChoosePitch(0.3, 1.9, 0, 1.0, 501)], *before)
    np.testing.assert_array_equal(frames.f0[30:190, 0], 400 + np.arange(30, 190))
    assert (frames.state[30], frames.f0[190, 0]) == (State.USABLE, 200)
    assert frames.confidence[100, 0] == pytest.approx(0.2)


def test_choosing_a_pitch_does_not_clear_an_overlap_whose_second_pitch_is_unknown(before):
    heard, _ = apply_edits([MarkUnusable(0.5, 1.0)], *before)
    frames, _ = apply_edits([ChoosePitch(0.5, 1.0, 0, 0.7, 100)], heard)
    assert (frames.f0[70, 0], frames.state[70]) == (100, State.OVERLAP)


def test_unusable_speech_keeps_its_pitch_but_is_no_evidence(before):
    edits = [MarkUnusable(0.5, 1.0), SwapTracks(0, 3), Unvoice(0, 3, 0)]
    frames, _ = apply_edits(edits, *before)
    assert (frames.state[70], frames.f0[70, 1]) == (State.OVERLAP, 200)
    assert np.flatnonzero(evidence(edits, before[0]).speech)[0] == 100


def test_reassigning_moves_speech_and_pitch(before):
    _, result = apply_edits(
        [Reassign(0, 1.0, "Ann", "Cora"), Reassign(1.0, 1.2, "Ann", None)], *before
    )
    assert turns(result)["Cora"] == ((0.495, 1.0),)
    assert turns(result)["Ann"] == ((1.2, 1.995),)
    assert result.owners[[70, 110, 130], 0].tolist() == [3, 0, 1]


def test_moved_edges_release_and_claim_pitches(before):
    shorter = MoveEdges(0.495, 1.995, "Ann", 1.0, 1.995)
    _, result = apply_edits([shorter, MoveEdges(1.495, 2.495, "Unknown 1", 0.8, 2.495)], *before)
    assert result.owners[[60, 90, 120], 0].tolist() == [0, 2, 1]


def test_naming_a_stranger_and_naming_them_as_someone_present(before):
    assert list(turns(apply_edits([NameTalker("Unknown 1", "Bo")], *before)[1])) == ["Ann", "Bo"]
    _, merged = apply_edits([NameTalker("Unknown 1", "Ann")], *before)
    assert turns(merged) == {"Ann": ((0.495, 2.495),)}
    assert merged.owners[230, 1] == 1


def found_again(result, *talkers):
    """Return another run's answer, from each talker's name and turns."""
    talkers = [Talker(n, name, 0.9, tuple(own)) for n, (name, *own) in enumerate(talkers, 1)]
    return replace(result, talkers=tuple(talkers), owners=0 * result.owners)


def after_a_new_run(frames, old, edits, *talkers):
    project = Project(edits=tuple(edits), identification=old)
    return turns(project.with_result(frames, found_again(old, *talkers)).shown(frames)[1])


def test_edits_follow_a_stranger_whose_number_changes(before):
    edits = [NameTalker("Unknown 1", "Dora"), Reassign(2, 3, "Unknown 1", None)]
    new = [(None, (1.495, 2.495)), ("Dora", (0.495, 1.995))]
    assert after_a_new_run(before[0], duet(None, None)[1], edits, *new) == {
        "Dora": ((0.495, 1.995),),
        "Unknown 1": ((1.495, 2),),
    }


def test_a_named_talker_stays_when_a_new_run_loses_them(before):
    assert after_a_new_run(*before, [NameTalker("Unknown 1", "Bo")], ("Ann", (0.495, 2.495))) == {
        "Ann": ((0.495, 1.995),),
        "Bo": ((1.495, 2.495),),
    }


def test_a_reassigned_stretch_stays_when_the_giver_is_renamed(before):
    new = [("Ann Lee", (0.495, 1.995)), (None, (1.495, 2.495))]
    shown = after_a_new_run(*before, [Reassign(0.8, 1.2, "Ann", "Bob")], *new)
    assert (shown["Bob"], shown["Ann Lee"]) == (((0.8, 1.2),), ((0.495, 0.8), (1.2, 1.995)))


def test_edges_set_by_hand_stay_when_the_taker_is_found(before):
    new = [("Ann", (0.495, 0.7), (1.3, 1.995)), ("Bob", (0.7, 1.3)), (None, (1.495, 2.495))]
    shown = after_a_new_run(*before, [Reassign(0.8, 1.2, "Ann", "Bob")], *new)
    assert (shown["Bob"], shown["Ann"]) == (((0.8, 1.2),), ((0.495, 0.8), (1.2, 1.995)))


def test_a_long_turn_found_beside_an_edge_does_not_swallow_it(before):
    shown = after_a_new_run(*before, [Reassign(0.5, 0.8, "Ann", "Bob")], ("Bob", (0.5, 2.9)))
    assert shown["Bob"] == ((0.5, 0.8), (0.8, 2.9))


def test_pitch_edits_find_their_contour_in_the_other_column(before):
    frames, result = before
    edits = settle([Unvoice(1.6, 1.7, 1), SwapTracks(1.8, 1.9)], frames, result)
    crossed = replace(frames, f0=frames.f0[:, ::-1], confidence=frames.confidence[:, ::-1])
    frames, result = apply_edits(edits, crossed, replace(result, owners=0 * result.owners))
    assert np.nanmax(frames.f0[165]) == np.nanmin(frames.f0[165]) == 200
    assert frames.f0[185][result.owners[185] == 1] == 100


times, labels = st.floats(0, 3.5), st.sampled_from(["Ann", "Unknown 1", "Unknown 2", "Cora"])
any_edit = st.one_of(
    st.builds(Unvoice, times, times, st.sampled_from([0, 1, None])),
    st.builds(SwapTracks, times, times),
    st.builds(ChoosePitch, times, times, st.integers(0, 1), times, st.floats(60, 500)),
    st.builds(MarkUnusable, times, times),
    st.builds(Reassign, times, times, labels, st.none() | labels),
    st.builds(MoveEdges, times, times, labels, times, times),
    st.builds(NameTalker, labels, labels),
)


@given(st.lists(any_edit, max_size=6))
def test_any_edits_leave_pitches_states_and_talkers_in_agreement(before, edits):
    frames, result = apply_edits(edits, *before)
    np.testing.assert_array_equal(frames.voiced, np.isfinite(frames.f0).any(axis=1))
    assert not result.owners[np.isnan(frames.f0)].any()
    assert set(result.owners.ravel()) <= {0, *result.labels}
    assert len(set(result.labels.values())) == len(result.talkers)
    for talker in result.talkers:
        assert all(end > start for start, end in talker.segments) and talker.segments
        assert (np.diff(np.ravel(talker.segments)) >= 0).all()
        owned = frames.times[(result.owners == talker.id).any(axis=1)]
        assert spans.covers([(a - 1e-6, b + 1e-6) for a, b in talker.segments], owned).all()


def test_statistics_of_a_selection(before):
    ann, stranger = talker_statistics(*before, 1.0, 2.2)
    assert (ann.label, ann.median_hz, stranger.high_hz) == ("Ann", 200, 100)
    assert (ann.seconds, ann.overlap_seconds) == pytest.approx((0.995, 0.5))
    assert [talker.label for talker in talker_statistics(*before, 0, 1)] == ["Ann"]
