"""A project as JSON. Format 1 differs only in holding commands, which `edits.settle` migrates."""

import json
from dataclasses import asdict, astuple
from typing import Any, get_args

import msgspec
import numpy as np

from twovox.dsp import PitchSettings
from twovox.dsp.annotations import Label
from twovox.dsp.frames import FRAME_RATE
from twovox.dsp.io.decoding import MAX_HOURS
from twovox.dsp.spans import Spans
from twovox.models.edits import Correction, Edit
from twovox.models.edits.facts import Fact, check_talker
from twovox.models.project.work import Project
from twovox.models.results import Identification, Match, Talker

VERSION = 2
_KINDS = {kind.__name__: kind for kind in (*get_args(Edit), *get_args(Fact))}


def encode(project: Project, fingerprint: str) -> str:
    record = {
        "version": VERSION,
        "audio": fingerprint,
        "settings": asdict(project.settings),
        "channels": project.channels,
        "separate": project.separate,
        "edits": list(map(_from_edit, project.edits)),
        "identification": project.identification and _from_result(project.identification),
        "reference": [astuple(label) for label in project.reference],
    }
    return json.dumps(record, default=lambda array: array.tolist())


def decode(record: dict[str, Any]) -> Project:
    reference = msgspec.convert(record["reference"], list[tuple[float, float, str, str]])
    return Project(
        msgspec.convert(record["settings"], PitchSettings),
        msgspec.convert(record["channels"], tuple[int, ...] | None),
        tuple(_to_edit(edit, Edit) for edit in record["edits"]),
        record["identification"] and _to_result(record["identification"]),
        tuple(Label(*label) for label in reference),
        bool(record["separate"]),
    )


def _from_edit(edit: Edit | Fact) -> dict[str, Any]:
    if isinstance(edit, Correction):
        return {"kind": "Correction", "title": edit.title, "facts": [*map(_from_edit, edit.facts)]}
    return {"kind": type(edit).__name__, **asdict(edit)}


def _to_edit(record: dict[str, Any], allowed: Any) -> Any:
    kind = _KINDS[record["kind"]]
    if not issubclass(kind, allowed):
        raise TypeError(kind)
    if kind is Correction:
        return Correction(str(record["title"]), tuple(_to_edit(f, Fact) for f in record["facts"]))
    return msgspec.convert(record, kind)


def _from_result(result: Identification) -> dict[str, Any]:
    """The file travels with the audio, so it holds no embeddings, and nobody who is not in it."""
    owners = result.owners.T.ravel()
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    present = {talker.name for talker in result.talkers}
    return {
        "method": result.method,
        "talkers": [
            {key: getattr(talker, key) for key in ("id", "name", "confidence", "segments")}
            for talker in result.talkers
        ],
        "ranking": [astuple(match) for match in result.ranking if match.name in present],
        "owners": {"ids": owners[starts], "frames": np.diff(starts, append=len(owners))},
        "notes": result.notes,
    }


def _to_result(record: dict[str, Any]) -> Identification:
    talkers = tuple(
        Talker(
            msgspec.convert(talker["id"], int),
            msgspec.convert(talker["name"], str | None),
            float(talker["confidence"]),
            tuple(sorted(msgspec.convert(talker["segments"], Spans))),
        )
        for talker in record["talkers"]
    )
    ids, lengths = (np.array(record["owners"][key], int) for key in ("ids", "frames"))
    for id in {*(talker.id for talker in talkers), *np.unique(ids[ids != 0]).tolist()}:
        check_talker(id)
    if lengths.sum(dtype=float) > 2 * FRAME_RATE * (MAX_HOURS * 3600 + 1):
        raise ValueError("More owners than a recording has frames")
    return Identification(
        talkers,
        np.repeat(ids.astype(np.int16), lengths).reshape(2, -1).T.copy(),
        msgspec.convert(record["notes"], tuple[str, ...]),
        method=str(record["method"]),
        ranking=tuple(Match(str(name), float(score)) for name, score in record["ranking"]),
    )
