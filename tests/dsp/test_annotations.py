import parselmouth
import pytest
from parselmouth.praat import call

from twovox.dsp import TwovoxError
from twovox.dsp.annotations import Label, distinct, read_labels

RTTM = "SPEAKER {} 1 {} 1.25 <NA> <NA> {} <NA> <NA>\n"


def labels_in(tmp_path, name, text, encoding="utf-8", **settings):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return read_labels(tmp_path / name, **settings)


@pytest.mark.parametrize("form", ["Save as text file", "Save as short text file"])
@pytest.mark.parametrize("text", ["plain", 'ʃə said "no"', "two\nlines"])
def test_textgrids_as_praat_saves_them(tmp_path, form, text):
    grid = parselmouth.TextGrid(0, 3, ["Zoë", "speaker", "bell"], ["bell"])
    for tier, label in ((1, text), (2, "Bo")):
        call(grid, "Insert boundary", tier, 1.5)
        call(grid, "Set interval text", tier, tier, label)
    call(grid, "Insert point", 3, 2.0, "ding")
    call(grid, form, str(tmp_path / "a.TextGrid"))
    labels = read_labels(tmp_path / "a.TextGrid")
    assert labels == [
        Label(0, 1.5, text, "Zoë"),
        Label(1.5, 3, "Bo", "speaker"),
        Label(2, 2, "ding", "bell"),
    ]
    assert [label.speaker for label in labels[:2]] == ["Zoë", "Bo"]
    unended = (tmp_path / "a.TextGrid").read_text("utf-16").rstrip().replace("\n", "\r\n")
    assert labels_in(tmp_path, "b.TextGrid", unended) == labels


def test_negative_times_in_a_textgrid_are_not_read_as_positive(tmp_path):
    grid = parselmouth.TextGrid(-0.5, 3, ["Ann"], [])
    call(grid, "Set interval text", 1, 1, "hello")
    call(grid, "Save as text file", str(tmp_path / "a.TextGrid"))
    with pytest.raises(TwovoxError, match="before 0 s"):
        read_labels(tmp_path / "a.TextGrid")


def test_names_that_look_alike_are_one_speaker():
    spellings = ["Zoë Lee", "Zoe\u0308 Lee", "Zoë\xa0Lee", " Zoë  Lee "]
    labels = [Label(0, 1, *text) for name in spellings for text in (["hi", name], [name, "who "])]
    assert {label.speaker for label in labels} == {"Zoë Lee"}


def test_rttm_gives_durations_and_has_rows_to_skip(tmp_path):
    text = ";; by hand\nSPKR-INFO a 1 <NA> <NA> <NA> unknown Zoë <NA> <NA>\n\n"
    text += RTTM.format("a", 0.5, "Zoë").replace(" ", "\t").replace("\n", "\r\n")
    assert labels_in(tmp_path, "a.rttm", text, "utf-8-sig") == [Label(0.5, 1.75, "Zoë")]


def test_rttm_of_several_recordings_gives_only_the_one_asked_for(tmp_path):
    text = RTTM.format("day_one", 1, "Ann") + RTTM.format("day_two", 2, "Bo")
    assert labels_in(tmp_path, "a.rttm", text, recording="day two") == [Label(2, 3.25, "Bo")]
    with pytest.raises(TwovoxError, match="2 recordings"):
        labels_in(tmp_path, "a.rttm", text, recording="other")


def test_audacity_labels_with_points_frequencies_and_decimal_commas(tmp_path):
    text = "0.5\t1.5\tAnn Lee\n\\\t100.0\t4000.0\n2,25\t2,25\tclick\n3\t4\t\n"
    assert labels_in(tmp_path, "a.txt", text) == [
        Label(0.5, 1.5, "Ann Lee"),
        Label(2.25, 2.25, "click"),
        Label(3, 4, ""),
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "1\t2\tAnn\n0:03\t0:04\tBo\n", "Line 2.*0:03"),
        ("a.txt", "1\tnan\tAnn\n", "Line 1.*nan"),
        ("a.txt", "2\t1\tAnn\n", "ends before"),
        ("a.txt", "Dear Ann,\n", "not a label"),
        ("a.txt", "", "no labels"),
        ("a.txt", "1\t2\tZoë\n", "UTF-8"),
        ("a.rttm", RTTM.format("a", 1, "Ann Lee"), "no space in names"),
        ("a.rttm", RTTM.format("a", -1, "Ann"), "-1"),
        ("a.rttm", "start,end,name\n", "not RTTM"),
        ("a.TextGrid", "Dear Ann,\n", "not a valid TextGrid"),
    ],
)
def test_bad_label_files_name_the_cause(tmp_path, name, text, cause):
    with pytest.raises(TwovoxError, match=cause):
        labels_in(tmp_path, name, text, "latin-1")


def test_distinct_names_differ_even_without_case():
    assert distinct(["a", "A", "a-2", "b"]) == ["a", "A-2", "a-2-2", "b"]
