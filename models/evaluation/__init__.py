"""Both papers' experiments, and twovox's own trials, on any folder of speakers.

    plan = Plan(corpus=Path("dev-clean"), out=Path("results"), trials=100)
    findings = evaluate("cochannel", plan)
    write_report(findings, plan)

Runs are seeded, resume from ``plan.out`` and never open a speaker library.
"""

from collections.abc import Callable, Sequence

from twovox.dsp import Progress, TwovoxError, no_progress
from twovox.models.evaluation import binaural, cochannel, everyday, pitch
from twovox.models.evaluation.naming import Namer
from twovox.models.evaluation.plan import Plan
from twovox.models.evaluation.report import Findings
from twovox.models.evaluation.report import write as write_report
from twovox.models.evaluation.rows import Row, find
from twovox.models.evaluation.runner import Runner
from twovox.models.evaluation.store import Store

EXPERIMENTS: dict[str, Callable[[Plan, Runner, Progress, Sequence[Namer]], Findings]] = {
    "cochannel": cochannel.run,
    "binaural": binaural.run,
    "pitch": lambda plan, runner, progress, _: pitch.run(plan, runner, progress),
    "everyday": everyday.run,
}

__all__ = ["EXPERIMENTS", "Findings", "Namer", "Plan", "Row", "evaluate", "find", "write_report"]


def evaluate(
    experiment: str, plan: Plan, progress: Progress = no_progress, peers: Sequence[Namer] = ()
) -> Findings:
    """Run an experiment. ``peers`` are other systems that ``plan.methods`` may name."""
    with Store.open(plan.out) as store:
        findings = EXPERIMENTS[experiment](plan, Runner(plan, store), progress, peers)
    if not findings.rows:
        raise TwovoxError(
            f"{plan.out} holds no finished trial with these settings. Run the experiment first."
            if plan.finished_only
            else "No trial has these conditions and methods. Leave --conditions out to run all."
        )
    return findings
