import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call
from pyannote.database.util import load_rttm

from tests.made import duet
from twovox import dsp
from twovox.dsp.annotations import read_labels
from twovox.models.export import export, export_arrays, free_stems, table

ODD_NAMES = [
    ("Zoë ʃə", "Zoë_ʃə"),
    ('"Ann", Lee', "=1+1"),
    ("../../x", "<b>a\\b"),
    ("ann", "Ann"),
    ("states", "語" * 100),
]

FORMATS = [name for name in table.FORMATS if name != "png"]


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def intervals(grid, tier):
    found = [
        tuple(
            call(grid, f"Get {part} of interval", tier, n)
            for part in ("start time", "end time", "label")
        )
        for n in range(1, call(grid, "Get number of intervals", tier) + 1)
    ]
    return [interval for interval in found if interval[2]]


def test_csv_has_a_row_for_each_frame(tmp_path):
    recording, result = duet()
    rows = rows_of(export(recording, result, "a.wav", tmp_path)[0])
    assert ",".join(rows[0]) == (
        "time_s,f0_a_hz,f0_b_hz,state,talker_a,talker_b,confidence_a,confidence_b"
    )
    assert len(rows) == 301
    assert rows[1] == ["0.00", "", "", "silence", "", "", "", ""]
    assert rows[171] == ["1.70", "200.00", "100.00", "overlap", "Ann", "Unknown 1", "0.90", "0.60"]
    plain = rows_of(export(recording, None, "a.wav", tmp_path)[0])
    assert plain[231] == ["2.30", "", "100.00", "usable", "", "0.60"]


def test_praat_reads_the_textgrid_and_pitchtiers(tmp_path):
    export(*duet(), "a.wav", tmp_path, ["textgrid", "pitchtier"])
    grid = parselmouth.read(str(tmp_path / "a.TextGrid"))
    assert [call(grid, "Get tier name", n) for n in (1, 2, 3)] == ["Ann", "Unknown 1", "states"]
    assert intervals(grid, 1) == [(0.495, 1.995, "Ann")]
    assert intervals(grid, 3)[1:3] == [(0.495, 1.495, "usable"), (1.495, 1.995, "overlap")]
    tier = parselmouth.read(str(tmp_path / "a.Unknown 1.PitchTier"))
    assert call(tier, "Get number of points") == 100
    assert [call(tier, f"Get {what} index", 1) for what in ("time from", "value at")] == [1.5, 100]


def test_usable_speech_leaves_out_the_overlap_and_the_other_talker(tmp_path):
    export(*duet(), "a.wav", tmp_path, ["usable-wav"])
    for name, start, end in (("Ann", 0.495, 1.495), ("Unknown 1", 1.995, 2.495)):
        audio = dsp.read_audio(tmp_path / f"a.{name}.usable.wav")
        assert audio.duration == pytest.approx(end - start)
        assert 10 * audio.samples[[80, -80], 0] == pytest.approx([start + 0.005, end - 0.005], 1e-4)


def test_a_selection_keeps_the_times_of_the_whole_recording(tmp_path):
    whole, result = duet()
    part = dsp.Recording(whole.source.between(1, 1.8), frames=whole.frames.between(1, 1.8))
    export(part, replace(result, owners=result.owners[100:180]), "a.wav", tmp_path, FORMATS)
    assert rows_of(tmp_path / "a.csv")[1][0] == "1.00"
    assert intervals(parselmouth.read(str(tmp_path / "a.TextGrid")), 2) == [
        (1.495, 1.795, "Unknown 1")
    ]


@pytest.mark.parametrize("names", ODD_NAMES)
def test_names_stay_text_in_every_format(tmp_path, names):
    written = export(*duet(*names), "my take.wav", tmp_path / "out", FORMATS)
    assert len({path.name.casefold() for path in written}) == 9
    assert set(written) == {path for path in tmp_path.rglob("*") if path.is_file()}
    base = tmp_path / "out" / "my take"

    cells = rows_of(base.with_suffix(".csv"))[171][4:6]
    assert [cell.removeprefix("'") for cell in cells] == list(names)
    assert not any(cell.startswith("=") for cell in cells)

    grid = parselmouth.read(str(base.with_suffix(".TextGrid")))
    assert tuple(intervals(grid, tier)[0][2] for tier in (1, 2)) == names
    assert tuple(label.text for label in read_labels(base.with_suffix(".labels.txt"))) == names

    rttm = base.with_suffix(".rttm")
    assert [len(line.split()) for line in rttm.read_text("utf-8").splitlines()] == [10, 10]
    annotation = load_rttm(rttm)["my_take"]
    assert sorted(duration for _, duration in annotation.chart()) == pytest.approx([1, 1.5])
    assert annotation.get_timeline()[1].start == 1.495


def test_the_version_and_settings_of_each_file_are_recorded(tmp_path):
    recording, result = duet()
    export(recording, result, "a.wav", tmp_path, ["csv", "rttm"])
    recording.settings = dsp.PitchSettings(floor=90)
    record = json.loads(export(recording, result, "a.wav", tmp_path)[-1].read_text())
    assert [(entry["floor"], entry["files"]) for entry in record["exports"]] == [
        (60, ["a.rttm"]),
        (90, ["a.csv"]),
    ]
    assert record["exports"][0]["twovox"][0].isdigit()


def test_equal_stems_never_overwrite_each_other_even_across_runs(tmp_path):
    sources = [Path(name) for name in ("x/a.wav", "y/A.wav", "x/a.mp3", "a-2.wav", "a.b.wav")]
    assert free_stems(sources, tmp_path, FORMATS) == ["a", "A-2", "a-3", "a-2-2", "a.b"]
    names = [export(*duet(), source, tmp_path)[0].name for source in ("x/a.wav", "y/a.wav") * 2]
    assert names == ["a.csv", "a-2.csv"] * 2


def test_someone_elses_file_is_not_overwritten(tmp_path):
    (tmp_path / "a.TextGrid").write_text("a week of work")
    assert export(*duet(), "a.wav", tmp_path)[0].name == "a.csv"
    assert export(*duet(), "a.wav", tmp_path, ["textgrid"])[0].name == "a-2.TextGrid"
    assert (tmp_path / "a.TextGrid").read_text() == "a week of work"


def test_arrays_of_a_selection_show_its_pitch(tmp_path):
    times = np.arange(2 * dsp.RATE) / dsp.RATE
    audio = dsp.Audio(sum(np.sin(2 * np.pi * 125 * n * times) / 20 / n for n in range(1, 30)))
    frames, settings = dsp.analyze(audio), dsp.PitchSettings()
    export_arrays(audio, frames.between(1, 1.1), settings, tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as saved:
        assert saved["time_s"] == pytest.approx(1 + np.arange(10) / 100)
        lags, summary = saved["correlogram_lag_s"], saved["correlogram"].mean(axis=(0, 1))
        near = (lags > 0.003) & (lags < 0.012)
        assert lags[near][summary[near].argmax()] == pytest.approx(1 / 125, rel=0.02)
        assert saved["gtf_ica"].shape == (len(saved["gtf_ica_time_s"]), 30, 30)
        assert len(saved["gtf_ica"]) in (6, 7)
        assert json.loads(str(saved["settings"]))["tracker"] == "auto"
    with pytest.raises(dsp.TwovoxError, match="Select from"):
        export_arrays(audio, dsp.Frames.join([frames] * 6), settings, tmp_path / "b.npz")


def test_an_export_that_was_corrected_by_hand_is_not_overwritten(tmp_path):
    def exported():
        return export(*duet(), "a.wav", tmp_path, ["textgrid"])[0]

    grid = exported()
    assert exported() == grid
    grid.write_text(corrected := grid.read_text().replace("Unknown 1", "Bo"))
    assert [exported().name for _ in range(2)] == ["a-2.TextGrid"] * 2
    assert grid.read_text() == corrected


def test_exporting_again_removes_no_file(tmp_path):
    before = export(*duet(), "a.wav", tmp_path, ["pitchtier", "usable-wav"])
    export(*duet("Ann", "Bo"), "a.wav", tmp_path, ["pitchtier", "usable-wav"])
    assert all(path.exists() for path in before) and (tmp_path / "a.Bo.PitchTier").exists()


def test_a_cancelled_export_still_guards_what_is_then_corrected(tmp_path):
    def cancel(share):
        if share == 0.9:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        export(*duet(), "a.wav", tmp_path, ["textgrid", "usable-wav"], cancel)
    grid = tmp_path / "a.TextGrid"
    grid.write_text(grid.read_text().replace("Unknown 1", "Bo"))
    assert export(*duet(), "a.wav", tmp_path, ["textgrid"])[0].name == "a-2.TextGrid"


def test_equally_named_files_get_stems_of_their_own(tmp_path):
    sources = [tmp_path / str(number) / "audio.wav" for number in range(2000)]
    assert free_stems(sources, tmp_path, FORMATS) == [
        "audio",
        *(f"audio-{n}" for n in range(2, 2001)),
    ]
