"""What every test gets: folders of its own in place of the user's, and the demo's voices."""

import os
import shutil
from dataclasses import dataclass

for name in ("OMP", "OPENBLAS", "MKL"):
    os.environ.setdefault(f"{name}_NUM_THREADS", "1")
os.environ["QT_QPA_PLATFORM"] = "offscreen"

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

from tests.virtual_sound import virtual_sound  # noqa: E402
from twovox import cli, dsp, models  # noqa: E402
from twovox.dsp.realtime.devices import input_devices  # noqa: E402

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def user_folders(tmp_path_factory, monkeypatch):
    """Keep tests away from the library and the settings of whoever runs them."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("DATA", "CONFIG", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home / "data"))
    assert models.Library().path.is_relative_to(home), "Update platformdirs to run the tests."
    return home


@dataclass
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def twovox(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            cli.main([str(argument) for argument in arguments])
        return Run(ended.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def demo():
    """The folder of demo recordings: enroll/<Name>/, test/<Name>.flac and scene.flac."""
    return dsp.asset_path("demo")


@pytest.fixture(scope="session")
def enrolled(demo, tmp_path_factory):
    """A library of Cori, John and LJSpeech that tests share, and must not change."""
    library = models.Library(tmp_path_factory.mktemp("enrolled") / "speakers.db")
    models.enroll_folders(library, demo / "enroll")
    return library


@pytest.fixture
def library(enrolled, tmp_path):
    """A copy of `enrolled` to change."""
    return models.Library(shutil.copy(enrolled.path, tmp_path / "speakers.db"))


@pytest.fixture
def sound():
    """A virtual microphone and loudspeaker, in place of this machine's."""
    if not shutil.which("pulseaudio"):
        pytest.skip("The virtual sound devices need Linux with PulseAudio.")
    with virtual_sound() as devices:
        input_devices(rescan=True)
        yield devices
