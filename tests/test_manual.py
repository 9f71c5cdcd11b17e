import re
from pathlib import Path

import typer

from twovox.cli.app import app

DOCS = Path(__file__).parents[1] / "docs"


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text("utf-8"), re.S)
    exec(compile("\n".join(examples), "python.md", "exec"), {})
    assert {path.name for path in tmp_path.iterdir()} == {"team.db", "out", "talkers.csv"}


def test_every_option_for_files_is_in_the_manual():
    commands = typer.main.get_group(app).commands
    options = {
        parameter.opts[0]
        for name in ("window", "analyze", "enroll", "identify")
        for parameter in commands[name].params
        if parameter.opts[0].startswith("--")
    }
    written = set(re.findall(r"--[a-z][a-z-]*", (DOCS / "command-line.md").read_text("utf-8")))
    assert options == written - {"--help", "--yes"}
