import json
import os
from dataclasses import replace

import numpy as np
import pytest

from tests.made import duet
from twovox.dsp import PitchSettings, TwovoxError
from twovox.dsp.annotations import Label
from twovox.models import edits
from twovox.models.project import Project, load_project, save_project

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
    np.testing.assert_equal(
        [[*map(vars, one.talkers), one.owners] for one in [loaded.identification]],
        [[*map(vars, result.talkers), result.owners]],
    )
    assert (loaded.identification.ranking, moved.read_bytes()) == (result.ranking, b"audio")


def test_edits_to_a_read_only_folder_are_kept_elsewhere(audio, monkeypatch, user_folders):
    monkeypatch.setattr(os, "access", lambda *_: False)  # Root ignores real permissions.
    assert save_project(audio, Project(edits=EDITS)).is_relative_to(user_folders)
    assert load_project(audio).edits == EDITS


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda record: json.dumps(record)[:-9], "damaged"),
        (lambda record: "[]", "damaged"),
        (lambda record: json.dumps(record).replace("0.1", '"soon"'), "damaged"),
        (lambda record: json.dumps(record | {"version": 2}), "newer version"),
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
