"""``twovox evaluate``: the papers' experiments, and trials of daily use, on any corpus."""

from pathlib import Path
from typing import Annotated, Any

import typer

from twovox.cli.console import progress_bar, say

app = typer.Typer(
    help="Repeat the papers' experiments on a folder of speakers.\n\n"
    "Each writes results.csv and report.html, and resumes if it was interrupted.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


def _option(name: str, metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(f"--{name}", metavar=metavar, help=text, **more)


Corpus = Annotated[
    Path, typer.Argument(metavar="CORPUS", help="One sub-folder per speaker, with audio inside.")
]
Out = Annotated[Path, _option("out", "DIR", "Where the results go.")]
Trials = Annotated[int | None, _option("trials", "N", "The most trials in each condition.", min=1)]
Seed = Annotated[int, _option("seed", "N", "Chooses the pairs and the noise.", min=0)]
Speakers = Annotated[int | None, _option("speakers", "N", "Use the first N speakers.", min=2)]
Methods = Annotated[str, _option("methods", "A,B", "Run only these methods.")]
Conditions = Annotated[
    str, _option("conditions", "A,B", "Run only these, such as tir=0 or 'office/*'.")
]
Tracker = Annotated[str | None, _option("tracker", "auto|paper", "The pitch tracker.")]
Later = Annotated[Path | None, _option("later", "DIR", "The same speakers on another day.")]
Noises = Annotated[
    list[Path] | None, _option("noise", "FILE", "A noise; repeat for more [default: synthetic].")
]
DryRoom = Annotated[
    Path | None,
    _option("dry-room", "DIR", "Stereo responses front, left60, right60 [default: simulated]."),
]
Room = Annotated[Path | None, _option("room", "DIR", "The same for a reverberant room.")]
Meetings = Annotated[Path | None, _option("meetings", "DIR", "Conversations with RTTM files.")]
EnrollFrom = Annotated[
    list[str] | None,
    _option("enroll-from", "NAME=RECORDING", "A speaker to enroll from one of the meetings."),
]
Jobs = Annotated[int | None, _option("jobs", "N", "Processes [default: all cores].", min=1)]
FinishedOnly = Annotated[
    bool, typer.Option("--finished-only", help="Run nothing; report what earlier runs finished.")
]


@app.command()
def cochannel(
    corpus: Corpus,
    out: Out,
    trials: Trials = None,
    seed: Seed = 0,
    speakers: Speakers = None,
    methods: Methods = "",
    conditions: Conditions = "",
    tracker: Tracker = None,
    later: Later = None,
    jobs: Jobs = None,
    finished_only: FinishedOnly = False,
) -> None:
    """Shao and Wang: two talkers in one channel.

    Of each of 38 speakers, five files enroll and up to five test.
    """
    _run("cochannel", locals())


@app.command()
def binaural(
    corpus: Corpus,
    out: Out,
    trials: Trials = None,
    seed: Seed = 0,
    speakers: Speakers = None,
    methods: Methods = "",
    conditions: Conditions = "",
    tracker: Tracker = None,
    later: Later = None,
    noises: Noises = None,
    dry_room: DryRoom = None,
    room: Room = None,
    jobs: Jobs = None,
    finished_only: FinishedOnly = False,
) -> None:
    """Zhang and Abdulla: two microphones, two rooms and noise.

    Of each of up to 188 speakers, 15 s enroll and 5 s test.
    """
    _run("binaural", locals())


@app.command()
def pitch(
    corpus: Corpus,
    out: Out,
    trials: Trials = None,
    seed: Seed = 0,
    speakers: Speakers = None,
    methods: Methods = "",
    conditions: Conditions = "",
    tracker: Tracker = None,
    noises: Noises = None,
    jobs: Jobs = None,
    finished_only: FinishedOnly = False,
) -> None:
    """The pitch trackers, on mixtures, in quiet and in noise.

    The reference for a.wav is a.f0 beside it, whose lines hold seconds and Hz (0 for unvoiced).
    Without one it is Praat, from the package praat-parselmouth.
    """
    _run("pitch", locals())


@app.command()
def everyday(
    corpus: Corpus,
    out: Out,
    trials: Trials = None,
    seed: Seed = 0,
    speakers: Speakers = None,
    methods: Methods = "",
    conditions: Conditions = "",
    tracker: Tracker = None,
    later: Later = None,
    noises: Noises = None,
    dry_room: DryRoom = None,
    room: Room = None,
    meetings: Meetings = None,
    enroll_from: EnrollFrom = None,
    jobs: Jobs = None,
    finished_only: FinishedOnly = False,
) -> None:
    """Daily use: strangers, another day, rooms and meetings.

    It also tries turns and confidence. The first two noises play together, and any further one
    alone.
    """
    _run("everyday", locals())


def _run(experiment: str, arguments: dict[str, Any]) -> None:
    """Run an experiment with a command's arguments, which are named as the plan's fields."""
    from twovox.models.evaluation import Plan, evaluate, write_report

    choices: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in arguments.items()
        if value is not None
    }
    for name in ("methods", "conditions"):
        choices[name] = tuple(filter(None, map(str.strip, choices[name].split(","))))
    plan = Plan(**choices)
    with progress_bar("Evaluating") as progress:
        findings = evaluate(experiment, plan, progress)
    for note in findings.notes:
        say(note)
    print(write_report(findings, plan))
