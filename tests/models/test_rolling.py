from dataclasses import replace

import numpy as np
import pytest

from twovox.dsp import Audio, analyze
from twovox.models import Identification, Match, Talker
from twovox.models.diarization.online import Rolling


@pytest.fixture(scope="module")
def hear():
    """Tell a `Rolling` about the 4 s up to ``end``; each turn is (name, start, end)."""
    frames = analyze(Audio(np.zeros(4 * 16_000, np.float32)))

    def hear(rolling, end, *turns, confidence=0.7, scores=(), voiceprint=None):
        window = replace(frames, first=round((end - 4) * 100))
        owners = np.zeros((len(window), 2), np.int16)
        talkers = []
        for number, (name, start, stop) in enumerate(turns, 1):
            talkers.append(Talker(number, name, confidence, ((start, stop),), voiceprint))
            owners[(window.times >= start) & (window.times < stop), number - 1] = number
        ranking = tuple(Match(*score) for score in scores)
        return rolling.add(
            Identification(tuple(talkers), owners, method="auto", ranking=ranking), window
        )

    return hear


def turns(account):
    whole = account.identification
    return {whole.labels[talker.id]: (talker.id, talker.segments) for talker in whole.talkers}


def test_talkers_keep_their_ids_and_pitches_whatever_each_window_calls_them(hear):
    rolling = Rolling()
    hear(rolling, 4, ("Ann", 0, 3.5), ("Bruno", 3, 4))
    hear(rolling, 8, ("Bruno", 3.995, 8))
    account = hear(rolling, 9, ("Bruno", 5, 8.5), ("Ann", 8, 9))
    assert turns(account) == {"Ann": (1, ((0, 3.5), (8, 9))), "Bruno": (2, ((3, 8.5),))}
    assert account.identification.owners[820].tolist() == [2, 1]
    assert len(account.identification.owners) == 900


def test_a_first_impression_is_revised_and_never_announced(hear):
    rolling = Rolling()
    assert hear(rolling, 4, (None, 3, 4)).speaking == ()
    assert hear(rolling, 4.5, ("Ann", 3, 4.5)).speaking == ()
    account = hear(rolling, 5, ("Ann", 3, 5))
    assert [talker.name for talker in account.speaking] == ["Ann"]
    assert turns(account) == {"Ann": (1, ((3, 5),))}


def test_a_sure_name_is_announced_at_once_and_dropped_after_a_pause(hear):
    rolling = Rolling()
    assert len(hear(rolling, 4, ("Ann", 1, 4), confidence=0.95).speaking) == 1
    assert len(hear(rolling, 4.6, ("Ann", 1, 4)).speaking) == 1
    assert len(hear(rolling, 5.2, ("Ann", 1.2, 4)).speaking) == 0


def test_a_stranger_never_inherits_a_name(hear):
    rolling = Rolling()
    hear(rolling, 4, ("Ann", 0, 4))
    for end in (5, 6, 7):
        account = hear(rolling, end, (None, end - 4, end))
    assert list(turns(account)) == ["Ann", "Unknown 1"]
    assert [talker.name for talker in account.speaking] == [None]


def test_a_passing_stranger_leaves_no_trace(hear):
    rolling = Rolling()
    hear(rolling, 4, ("Ann", 0, 4), (None, 2, 3))
    account = hear(rolling, 8, ("Bruno", 4, 8))
    assert list(turns(account)) == ["Ann", "Bruno"]
    assert not account.identification.owners[:400, 1].any()


def test_strangers_are_kept_apart_and_known_again_by_their_voices(hear):
    rolling, voices = Rolling(), np.eye(3)
    for end, voice in ((4, 0), (8, 1), (12, 0)):
        account = hear(rolling, end, (None, end - 3, end - 1), voiceprint=voices[voice])
    assert turns(account) == {"Unknown 1": (1, ((1, 3), (9, 11))), "Unknown 2": (2, ((5, 7),))}


def test_one_odd_answer_does_not_overturn_the_ranking(hear):
    rolling = Rolling()
    hear(rolling, 4, ("Ann", 0, 4), scores=[("Ann", 2), ("Bruno", -2)])
    odd = [("Bruno", 2), ("Ann", -2)]
    leaders = [
        hear(rolling, end, ("Bruno", 2, end), scores=odd).identification.ranking[0].name
        for end in (4.6, 5.2)
    ]
    assert leaders == ["Ann", "Bruno"]
