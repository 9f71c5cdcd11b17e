import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.made import duet
from twovox.dsp import AudioFile, PitchSettings, Recording, TwovoxError
from twovox.dsp.annotations import Label
from twovox.models import edits, identify
from twovox.models.diarization.matching import with_ids
from twovox.models.project import Project, ProjectFile, load_project, save_project

RELEASED = Path(__file__).parent / "released"
EDITS = (
    edits.Unvoice(np.float64(0.1), 0.2),
    edits.SwapTracks(1, 2),
    edits.ChoosePitch(0, 1, np.int64(1), 0.5, np.float32(220)),
    edits.MarkUnusable(0, 1),
    edits.Reassign(0, 1, "Ann", None),
    edits.MoveEdges(0, 1, "Ann", 0.2, 0.8),
    edits.NameTalker("Unknown 1", 'Zoë "ʃ"'),
)


@pytest.fixture
def audio(tmp_path):
    (tmp_path / "here").mkdir()
    (path := tmp_path / "here" / "a.wav").write_bytes(b"audio")
    return path


def test_everything_comes_back_after_the_folder_has_moved(audio, tmp_path):
    assert load_project(audio) is None
    result = duet()[1]
    saved = Project(PitchSettings("paper", 90), (1,), EDITS, result, (Label(0, 1, "x"),), True)
    save_project(audio, saved)
    moved = audio.parent.rename(tmp_path / "there") / audio.name
    loaded = load_project(moved)
    assert vars(replace(loaded, identification=result)) == vars(saved)
    np.testing.assert_array_equal(loaded.identification.owners, result.owners)
    assert [vars(talker) for talker in loaded.identification.talkers] == [
        vars(replace(talker, embedding=None)) for talker in result.talkers
    ]
    assert moved.read_bytes() == b"audio"


def test_the_file_tells_of_nobody_else_and_of_no_voice(audio):
    text = save_project(audio, Project(identification=duet()[1])).read_text()
    assert "Ann" in text and "Cora" not in text and "0.6" not in text


@pytest.mark.skipif(os.name != "posix", reason="Needs POSIX permissions")
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o400])
def test_the_file_is_no_more_open_than_the_recording(audio, mode):
    Path(f"{audio}.twovox").touch(0o644)
    audio.chmod(mode)
    assert save_project(audio, Project()).stat().st_mode & 0o077 & ~mode == 0


def test_edits_that_cannot_lie_beside_the_audio_are_kept_elsewhere(tmp_path, user_folders):
    (audio := tmp_path / f"{'a' * 251}.wav").write_bytes(b"audio")
    assert load_project(audio) is None
    assert save_project(audio, Project(edits=EDITS)).is_relative_to(user_folders)
    assert load_project(audio).edits == EDITS


def test_two_windows_with_other_ids_lose_neither_edits_nor_undos(audio):
    recording, result = duet()
    frames, file = recording.frames, ProjectFile(audio)

    def edited(project, *more):
        return replace(
            project, edits=edits.settle((*project.edits, *more), frames, project.identification)
        )

    first = edited(
        Project(identification=result),
        edits.Reassign(0.5, 0.7, "Ann", "Bob"),
        edits.Unvoice(1, 1.1),
    )
    file.update(first, Project(), save=True)
    second = Project(identification=with_ids(result, {1: 2, 2: 1}))
    second = edited(
        second, edits.Reassign(2.2, 2.4, "Unknown 1", "Cy"), edits.NameTalker("Ann", "A")
    )
    file.update(second, Project(), save=True)
    file.update(replace(first, edits=first.edits[:1]), first, save=True)
    frames, shown = load_project(audio).shown(frames)
    assert {shown.labels[talker.id]: talker.segments for talker in shown.talkers} == {
        "A": ((0.495, 0.5), (0.7, 1.995)),
        "Unknown 1": ((1.495, 2.2), (2.4, 2.495)),
        "Bob": ((0.5, 0.7),),
        "Cy": ((2.2, 2.4),),
    }
    assert frames.f0[105, 0] == 200


@pytest.mark.parametrize("kind", ["named", "strangers"])
def test_format_1_opens_whole_and_holds_over_a_new_run(kind, demo, enrolled, tmp_path):
    audio = shutil.copy(demo / "scene.flac", tmp_path)
    shutil.copy(RELEASED / f"edits-1-{kind}.json", f"{audio}.twovox")
    expected = json.loads((RELEASED / "edits-1-as-shown.json").read_text("utf-8"))[kind]
    recording, project = Recording(AudioFile(audio)), load_project(audio)
    for _ in ("as released", "saved again"):
        frames, result = project.shown(recording.frames)
        turns = {result.labels[talker.id]: talker.segments for talker in result.talkers}
        assert json.loads(json.dumps(turns)) == expected["turns"]
        for time, pitches in expected["pitches"].items():
            row = round(100 * float(time))
            voices = zip(frames.f0[row].tolist(), result.owners[row].tolist(), strict=True)
            voices = sorted((hz, result.labels.get(owner)) for hz, owner in voices if hz > 0)
            assert voices == [(pytest.approx(hz, abs=0.2), owner) for hz, owner in pitches]
            assert frames.state[row] == expected["states"][time]
        assert [label.text for label in project.reference] == ['həˈləʊ "x"', "H*", "John"]  # noqa: RUF001
        settled = edits.settle(project.edits, recording.frames, project.identification)
        save_project(audio, replace(project, edits=settled))
        project = load_project(audio)
    result = project.with_result(recording.frames, identify(recording, enrolled)).shown(frames)[1]
    turns = {talker.name: talker.segments for talker in result.talkers}
    assert (2.0, 2.6) in turns["Bob"] and turns["Zoë"][-1][1] == 11.095


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda record: json.dumps(record)[:-9], "damaged"),
        (lambda record: json.dumps(record).replace('"track": 1', '"track": 7'), "damaged"),
        (lambda record: json.dumps(record).replace("0.1", "NaN"), "damaged"),
        (lambda record: "[]", "damaged"),
        (lambda record: json.dumps(record).replace("0.1", '"soon"'), "damaged"),
        (lambda record: json.dumps(record | {"version": 3}), "newer version"),
        (lambda record: json.dumps(record | {"audio": "other"}), "audio has changed"),
    ],
)
def test_a_file_that_cannot_be_used_is_explained_and_never_overwritten(audio, spoil, cause):
    path = save_project(audio, Project(edits=EDITS))
    path.write_text(spoiled := spoil(json.loads(path.read_text())))
    with pytest.raises(TwovoxError, match=cause):
        load_project(audio)
    for _ in range(2):
        save_project(audio, Project())
    assert [backup.read_text() for backup in audio.parent.glob("*.bak")] == [spoiled]
    assert load_project(audio).edits == ()
