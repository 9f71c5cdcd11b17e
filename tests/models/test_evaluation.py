import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest

from twovox import dsp
from twovox.dsp import scenes
from twovox.models import Identification, Library, Talker
from twovox.models.evaluation import (
    Plan,
    evaluate,
    find,
    pitch,
    questions,
    references,
    rows,
    splits,
)
from twovox.models.evaluation.corpus import Clip, Need, Person, read_corpus
from twovox.models.evaluation.script import Scene, Script, Voice
from twovox.models.evaluation.sexes import read_sexes
from twovox.models.methods.protocol import Gallery

NAN = np.nan
NAMES = ("Cori", "John", "LJSpeech")


@pytest.fixture(scope="module")
def corpus(demo, tmp_path_factory):
    """Seven files for each demo voice, one level down as in LibriSpeech, and a speaker with one."""
    root = tmp_path_factory.mktemp("corpus")
    for name in NAMES:
        files = [*sorted((demo / "enroll" / name).iterdir()), demo / "test" / f"{name}.flac"]
        speech = np.concatenate([dsp.read_audio(file).samples for file in files])
        for number, part in enumerate(np.array_split(speech, 7)):
            dsp.write_audio(root / name / "chapter" / f"{number}.flac", dsp.Audio(part))
    dsp.write_audio(root / "<b>Brief" / "0.flac", dsp.Audio(speech[:8000]))
    (root / "Cori" / "broken.wav").write_text("not audio")
    (root / "speakers.csv").write_text("speaker,sex\nCori,f\nJohn,M\nLJSpeech,f\n")
    return root


def results(folder):
    with (folder / "results.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_cochannel_writes_its_results_and_names_who_is_left_out(twovox, corpus, tmp_path):
    run = twovox("evaluate", "cochannel", corpus, "--out", tmp_path, "--trials", 1, "--jobs", 1)
    assert (run.status, run.out.strip()) == (0, str(tmp_path / "report.html"))
    assert "Left out <b>Brief" in run.err and "broken.wav" in run.err
    table = results(tmp_path)
    assert ",".join(table[0]) == "method,condition,measure,value,unit,low,high,trials"
    cells = {(row["method"], row["condition"], row["measure"]): row for row in table}
    for method in ("mfcc", "usable-mfcc", "prior-pitch", "auto"):
        assert float(cells[method, "tir=20", "target"]["value"]) == 100
        assert float(cells[method, "tir=-20", "either"]["value"]) == 100
    assert float(cells["mfcc", "tir=-20", "target"]["value"]) == 0
    assert any("/sex=f" in row["condition"] for row in table)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "data:image/png" in page and "&lt;b&gt;Brief" in page and "http" not in page
    assert not Library().path.exists()


def test_an_interrupted_run_resumes_and_agrees_with_a_parallel_one(corpus, tmp_path, monkeypatch):
    plan = Plan(
        corpus=corpus, out=tmp_path, methods=("usable-mfcc",), conditions=("tir=0",), jobs=1
    )

    def interrupt(share):
        if share > 0.8:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evaluate("cochannel", plan, interrupt)
    finished = evaluate("cochannel", replace(plan, finished_only=True)).rows[0].trials
    assert 0 < finished < 6
    analysed, analyze = [], dsp.analysis.analyze
    monkeypatch.setattr(
        dsp.analysis, "analyze", lambda *given: analysed.append(1) or analyze(*given)
    )
    resumed = evaluate("cochannel", plan).rows
    assert len(analysed) == 6 - finished
    assert resumed == evaluate("cochannel", replace(plan, out=tmp_path / "two", jobs=2)).rows


def test_binaural_needs_nothing_but_a_corpus(twovox, corpus, tmp_path):
    run = twovox(
        *("evaluate", "binaural", corpus, "--out", tmp_path, "--trials", 2, "--jobs", 1),
        *("--methods", "gtf-ica,mfcc-24+cms", "--conditions", "dry/clean,office/engine/*=5,utt*"),
    )
    assert run.status == 0 and "Simulated" in run.err
    value = {
        (r["method"], r["condition"], r["measure"]): float(r["value"]) for r in results(tmp_path)
    }
    assert value["gtf-ica", "dry/clean", "right"] == 100
    assert ("mfcc-24+cms", "office/engine/snr=5", "right") in value
    mild, harsh = (
        value["gtf-ica", f"utterance/factory/snr={snr}", "distortion"] for snr in (20, 0)
    )
    assert 0 <= mild < harsh
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "No shared text" in page and "47.87" in page and page.count("<img") == 4


def test_everyday_scores_strangers_turns_meetings_and_confidence(twovox, corpus, demo, tmp_path):
    meetings = tmp_path / "meetings"
    meetings.mkdir()
    for stem, source in (("first", "enroll/John/1"), ("second", "test/John")):
        shutil.copy(demo / f"{source}.flac", meetings / f"{stem}.flac")
        (meetings / f"{stem}.rttm").write_text(f"SPEAKER {stem} 1 0.2 4 <NA> <NA> Jo <NA> <NA>\n")
    run = twovox(
        *("evaluate", "everyday", corpus, "--out", tmp_path, "--trials", 1, "--jobs", 1),
        *("--methods", "mfcc", "--conditions", "no-options/*,turns,meetings,*/quiet/*"),
        *("--meetings", meetings, "--enroll-from", "Jo=first"),
    )
    assert run.status == 0
    value = {(row["condition"], row["measure"]): float(row["value"]) for row in results(tmp_path)}
    assert value["no-options/stranger", "right"] == 100
    assert value["turns", "speech named"] > 80
    assert value["meetings", "speech named"] > 40  # From only 4 s of enrollment.
    assert 60 < value["meetings", "named time right"] < 100  # The clip outlasts its label.
    assert value["no-options/tir=0/one-stranger", "a wrong name"] == 0
    assert "Does confidence mean" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_pitch_files_beside_the_audio_are_the_reference(tmp_path):
    time = np.arange(dsp.RATE) / dsp.RATE
    for name, hz, stated in (("a", 120, 120), ("b", 210, 420)):
        buzz = sum(np.sin(2 * np.pi * hz * k * time) / k for k in range(1, 20))
        dsp.write_audio(tmp_path / name / "x.wav", dsp.Audio(0.1 * buzz))
        np.savetxt(tmp_path / name / "x.f0", [(t, stated) for t in np.arange(0, 1, 0.015)])
    plan = Plan(
        corpus=tmp_path, out=tmp_path / ".out", tracker="paper", conditions=("one-voice",), jobs=1
    )
    found = evaluate("pitch", plan).rows
    assert find(found, "paper", "one-voice", "gross error").value == pytest.approx(50, abs=5)
    assert {row.method for row in found} == {"paper", "praat"}
    (tmp_path / "a" / "x.f0").write_text("one two")
    with pytest.raises(dsp.TwovoxError, match=r"x\.f0"):
        references.reference(Clip.of(tmp_path / "a" / "x.wav"))


@pytest.mark.parametrize(
    "text",
    [
        "0 0\n0.01 120.5\n",
        "0,0\r\n0.01,120.5",
        "-0.004 0\n+0.01 120.5\n",
        "0, 0,\n0.01 ,120.5 # voiced\n\n",
        "time;f0\n0,00;0\n0,01;120,5\n",
        "Time_s   F0_Hz\n0.000000   --undefined--\n0.010000   120.500000\n",
    ],
)
def test_pitch_files_are_read_as_programs_write_them(tmp_path, text):
    (tmp_path / "x.f0").write_text(text, newline="")
    np.testing.assert_allclose(references.reference(Clip(tmp_path / "x.wav", 320, 0)), [NAN, 120.5])


def test_a_bad_line_of_a_pitch_file_is_named(tmp_path):
    (tmp_path / "x.f0").write_text("0,01,120,5\n")
    with pytest.raises(dsp.TwovoxError, match="line 1 of"):
        references.reference(Clip(tmp_path / "x.wav", 320, 0))


def test_pitch_errors_are_counted_as_defined():
    true = np.array([[NAN, NAN], [100, NAN], [200, 100], [100, 200], [NAN, 100]])
    found = np.array([[NAN, NAN], [NAN, 110], [100, 200], [100, NAN], [200, NAN]])
    tally = pitch.compare(found, np.array([0, 1, 0, 1, 1], bool), true)
    assert tally["frames right"] == (3, 5)
    assert (tally["E(2->1)"], tally["E(1->2)"]) == ((1, 5), (0, 5))
    assert tally["gross error"] == (1, 4)
    assert tally["fine error"] == pytest.approx((0.1, 3))
    assert (tally["usable precision"], tally["usable recall"]) == ((2, 3), (2, 2))


class Answering:
    def __init__(self, *talkers):
        self.talkers = tuple(Talker(1, name, 0.9, segments) for name, segments in talkers)

    def ask(self, scene, gallery, options):
        return Identification(self.talkers, np.zeros((0, 2)), method="")


@pytest.mark.parametrize(
    ("enrolled", "answer", "right"),
    [
        ("AB", "A", 1),
        ("AB", ["A", None], 0),
        ("AB", "B", 0),
        ("B", [None], 1),
        ("B", "B", 0),
        ("B", "", 0),
    ],
)
def test_with_no_options_the_answer_must_be_exact(enrolled, answer, right):
    namer = Answering(*((name, ()) for name in answer))
    gallery = Gallery.of({name: {} for name in enrolled})
    assert questions.NoOptions()(namer, Scene(Script((Voice("A", ()),))), gallery)["right"] == (
        right,
        1,
    )


def test_turns_count_missed_speech_and_time_named_outside_the_turn(tmp_path):
    dsp.write_audio(tmp_path / "a.wav", dsp.Audio(scenes.synthetic_noise("white", 2)))
    scene = Scene(Script((Voice("A", (Clip.of(tmp_path / "a.wav"),), onset=dsp.RATE),)))
    tally = questions.WhoWhen()(Answering(("A", ((2, 4),))), scene, Gallery.of({}))
    assert tally == {"speech named": (100, 200), "named time right": (1.25, 2)}


@pytest.mark.parametrize("lengths", [[60], [3.2] * 10, [14, 2, 9], [19, 2]])
def test_tests_never_share_a_sample_with_the_enrollment(lengths, tmp_path):
    clips = tuple(Clip(tmp_path / str(n), int(s * dsp.RATE), 0) for n, s in enumerate(lengths))
    split = splits.Split([Person("A", clips)])

    def span(voice):
        return np.add(voice.spans[0], sum(lengths[: clips.index(voice.clips[0])]))

    tests = [span(voice) for voice in split.test_seconds()["A"]]
    assert span(split.cast_by_seconds(None)["A"][0].voices[0]).tolist() == [0, 15]
    assert tests and all(start >= 15 and end <= sum(lengths) + 1e-6 for start, end in tests)


def test_more_trials_extend_the_same_pairs():
    tests = {name: [Voice(name, (), onset=n) for n in range(5)] for name in map(str, range(38))}
    everyone = splits.pairs(tests, 0, None)
    assert len({(a.name, b.name) for a, b in everyone}) == 1406
    assert splits.pairs(tests, 0, 9) == everyone[:9] != splits.pairs(tests, 1, 9)


def test_intervals_are_wilsons_for_right_or_wrong():
    (row,) = rows.shares("m", "c", [{"right": (n < 8, 1)} for n in range(10)])
    assert (row.value, row.low, row.high) == pytest.approx((80, 49.02, 94.33), abs=0.01)


@pytest.mark.parametrize(
    "text",
    [
        "speaker,sex\nAnn,f\nBob,M\n",
        "\ufeffsep=;\nOur readers\nAge;Speaker;Sex\n30;Ann;woman\n\n41;Bob;male\n",
        "speaker\t sex\nAnn \t F\nBob\tm",
    ],
)
def test_sex_is_read_from_a_table_as_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "speakers.csv").write_text(text, encoding="utf-8")
    assert read_sexes(tmp_path, pytest.fail) == {"Ann": "f", "Bob": "m"}


def test_a_table_without_sexes_is_reported(tmp_path):
    (tmp_path / "speakers.csv").write_text("who,age\nAnn,30\n")
    notes = []
    assert read_sexes(tmp_path, notes.append) == {} and "speaker and sex" in notes[0]


def test_sex_is_read_from_timit_and_librispeech(demo, tmp_path):
    (tmp_path / "SPEAKERS.TXT").write_text(";ID |SEX| SUBSET\n84   | F | dev-clean\n")
    for name in ("84", "MCPM0", "x"):
        shutil.copytree(demo / "enroll" / "John", tmp_path / "set" / name)
    people = read_corpus(tmp_path / "set", Need(), print, dsp.no_progress)
    assert [person.sex for person in people] == ["f", "m", ""]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("cochannel", "missing"), "not a folder"),
        (("cochannel", "Cori"), "usable speakers"),
        (("cochannel", ".", "--methods", "magic"), "no method 'magic'"),
        (("cochannel", ".", "--conditions", "tir=7"), "No trial"),
        (("cochannel", ".", "--finished-only"), "no finished trial"),
        (("pitch", ".", "--tracker", "magic"), "no tracker"),
        (("binaural", ".", "--noise", "missing.wav"), "does not exist"),
    ],
)
def test_bad_requests_get_a_plain_message(twovox, corpus, tmp_path, arguments, message):
    run = twovox("evaluate", arguments[0], corpus / arguments[1], *arguments[2:], "--out", tmp_path)
    assert run.status == 1 and message in run.err
    assert not (tmp_path / "results.csv").exists()
