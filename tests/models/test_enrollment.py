import shutil

import numpy as np
import pytest

from twovox import dsp, models
from twovox.dsp.annotations import Label
from twovox.models import Library, Options


def clip(demo, name):
    return dsp.read_audio(demo / "test" / f"{name}.flac")


def names(result):
    return [talker.name for talker in result.talkers]


def test_folders_enroll_their_speakers_without_a_warning(demo, tmp_path):
    shutil.copytree(demo / "enroll", tmp_path / "people")
    (tmp_path / "people" / "Nobody").mkdir()
    results = models.enroll_folders(library := Library(tmp_path / "a.db"), tmp_path / "people")
    assert [(one.name, one.added, one.warnings) for one in results[:3]] == [
        (name, 3, ()) for name in ("Cori", "John", "LJSpeech")
    ]
    assert "no audio files" in results[3].failures[0]
    assert [speaker.seconds for speaker in library.speakers()] == [r.seconds for r in results[:3]]


def test_a_bad_file_is_listed_and_a_repeated_one_adds_nothing(library, demo, tmp_path):
    sources = [tmp_path / "gone.wav", demo / "enroll/John/1.flac", demo / "test/John.flac"]
    result = models.enroll(library, "John", sources)
    assert (result.added, len(library.takes("John"))) == (1, 4)
    assert "gone.wav does not exist" in result.failures[0]
    assert ["adds nothing" in warning for warning in result.warnings] == [True]


@pytest.mark.parametrize(
    ("path", "name", "warning"),
    [
        ("test/John.flac", "Jon", "sounds like John"),
        ("test/John.flac", "Jon", "Jon has only"),
        ("enroll/John/1.flac", "Jon", "also enrolled for John"),
        ("scene.flac", "John", "more than one voice"),
    ],
)
def test_doubtful_takes_are_added_with_a_warning(library, demo, path, name, warning):
    result = models.enroll(library, name, [demo / path])
    assert result.added == 1
    assert warning in " ".join(result.warnings)


def test_silence_noise_and_a_scrap_leave_no_library(demo, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 3 * dsp.RATE)
    for source, cause in (
        (dsp.Audio(0 * noise), "no speech"),
        (dsp.Audio(noise), "no speech"),
        (clip(demo, "John").between(1, 1.8), r"0\.\d+ s of speech.*at least 1 s"),
    ):
        with pytest.raises(dsp.AudioError, match=cause):
            models.enroll(Library(tmp_path / "a.db"), "Ann", [source])
    assert not list(tmp_path.iterdir())


def test_cancelling_enrolls_nothing(library, demo):
    def cancel(share):
        if share > 0.6:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        models.enroll(library, "Dora", [demo / "test"], cancel)
    assert len(library.speakers()) == 3


def test_labels_enroll_only_where_a_speaker_is_alone(demo, tmp_path):
    cori, john = (dsp.read_audio(demo / "enroll" / name / "1.flac") for name in ("Cori", "John"))
    talk = dsp.Audio(np.concatenate([cori.samples, john.samples]), cori.rate)
    labels = [Label(0, cori.duration + 1, "Cori"), Label(cori.duration - 1, 99, "John")]
    library = Library(tmp_path / "a.db")
    models.enroll_labels(library, talk, labels, names=["John"])
    assert [take.duration for take in library.takes("John")] == pytest.approx([john.duration - 1])
    assert [one.added for one in models.enroll_labels(library, talk, labels)] == [1, 0]
    assert names(models.identify(clip(demo, "Cori"), library)) == ["Cori"]


def test_labels_before_the_chosen_stretch_do_not_use_up_the_take(demo, tmp_path):
    john = clip(demo, "John")
    late, library = dsp.Audio(john.samples, john.rate, start=600), Library(tmp_path / "a.db")
    (result,) = models.enroll_labels(library, late, [Label(0, 900, "Zoë")], names=["Zoe\u0308"])
    assert (result.name, result.failures) == ("Zoë", ())
    assert library.takes("Zoë")[0].duration == pytest.approx(john.duration)


def test_labels_that_give_a_speaker_nothing_say_why(demo, tmp_path):
    john, library = clip(demo, "John"), Library(tmp_path / "a.db")
    labels = [Label(0, 3, "hello", "John"), Label(0, 3, "hello", "words")]
    (result,) = models.enroll_labels(library, john, labels, names=["John"])
    assert "overlapped by “words”" in result.failures[0]
    with pytest.raises(dsp.TwovoxError, match=r"“john” is not in.*“John”, “words”"):
        models.enroll_labels(library, john, labels, names=["john"])


def test_labels_add_to_whoever_of_a_roster_is_there_however_they_are_spaced(demo, tmp_path):
    john, library = clip(demo, "John"), Library(tmp_path / "a.db")
    models.enroll(library, "Jo\xa0Lee", [john])
    (result,) = models.enroll_labels(library, john, [Label(0, 3, "Jo Lee")], names=["Jo Lee", "Al"])
    assert (result.name, len(library.speakers())) == ("Jo\xa0Lee", 1)


def test_one_path_needs_no_list(library, demo, monkeypatch):
    monkeypatch.chdir(demo / "test")
    assert models.enroll(library, "John", "John.flac").added == 1


@pytest.mark.parametrize("method", models.METHODS)
def test_no_speech_is_no_one_under_every_method(enrolled, method):
    noise = np.random.default_rng(0).normal(0, 0.1, 3 * dsp.RATE)
    for samples in (noise, 0 * noise, np.cumsum(noise) / 100):
        result = models.identify(dsp.Audio(samples), enrolled, method, Options(closed_set=True))
        assert (result.talkers, result.ranking, result.notes) == ((), (), ("No speech was found.",))


def test_50_ms_says_how_much_speech_it_has_and_needs(enrolled, demo):
    with pytest.raises(models.TooLittleSpeech, match=r"0\.0\d s of speech.*0\.5 s is needed"):
        models.identify(clip(demo, "Cori").between(1, 1.05), enrolled)


def test_a_stranger_is_unknown_with_no_one_or_one_person_enrolled(library, demo):
    assert names(models.identify(clip(demo, "John"))) == [None]
    alone = models.identify(clip(demo, "John"), library, options=Options(among=("Cori",)))
    assert (names(alone), [match.name for match in alone.ranking]) == ([None], ["Cori"])


@pytest.mark.parametrize(
    ("method", "options", "cause"),
    [
        ("best", Options(), "no method"),
        ("auto", Options(among=("Dora",)), "Dora.*not enrolled"),
        ("auto", Options(talkers=4, closed_set=True), "only 3"),
        ("auto", Options(talkers=0), "1 or more"),
        ("auto", Options(min_confidence=90), "from 0 to 1"),
    ],
)
def test_questions_with_no_answer_are_refused(enrolled, demo, method, options, cause):
    with pytest.raises(dsp.TwovoxError, match=cause):
        models.identify(clip(demo, "John"), enrolled, method, options)


@pytest.mark.parametrize("leak", [0, 0.15])
def test_each_channel_is_its_own_talker_despite_leaks(enrolled, demo, leak):
    cori, john = clip(demo, "Cori"), clip(demo, "John")
    voices = np.zeros((8 * cori.rate, 2), np.float32)
    voices[: len(john.samples), :1], voices[-len(cori.samples) :, 1:] = john.samples, cori.samples
    # The third microphone is worn by someone who never speaks.
    lapels = dsp.Audio(voices @ [[leak, 1, leak], [0.5, leak, leak]], cori.rate)
    shares = []
    frames, result = models.identify_channels(lapels, enrolled, progress=shares.append)
    assert shares == sorted(shares)
    assert names(result) == ["John", "Cori"]
    assert result.talkers[0].segments[-1][1] == pytest.approx(john.duration, abs=0.6)
    assert result.talkers[1].segments[0][0] == pytest.approx(8 - cori.duration, abs=0.6)
    for talker, alone in ((1, john), (2, cori)):
        pitch = np.nanmedian(dsp.analyze(alone).f0)
        assert np.median(frames.f0[result.owners == talker]) == pytest.approx(pitch, rel=0.05)
