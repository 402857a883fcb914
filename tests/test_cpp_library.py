"""The C++ library, as a program outside the project uses it."""

import os
import subprocess
from pathlib import Path

import pytest
from support.hub import PROGRAM

EXAMPLE = Path(__file__).parent.parent / "examples/cpp"


@pytest.mark.heavy
def test_the_example_builds_against_the_installed_library_and_runs(hub, tmp_path):
    prefix, build = tmp_path / "installed", tmp_path / "build"
    for arguments in [
        ["--install", Path(PROGRAM).parent, "--component", "client", "--prefix", prefix],
        ["-S", EXAMPLE, "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}"],
        ["--build", build],
    ]:
        subprocess.run(["cmake", *arguments], check=True)

    def run(secret):
        command = [build / "round_trip", hub.url, hub.credentials["client_id"]]
        environment = os.environ | {"WEIR_CLIENT_SECRET": secret}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    assert run(hub.credentials["client_secret"]).stdout.splitlines() == [
        "found example.flow",
        "read 2026-03-01T12:00:00Z 1.5",
        "read 2026-03-01T13:00:00Z 0",
        "last 2026-03-01T13:00:00Z 0",
        "changed 2026-03-01T12:00:00Z 2.5",
    ]
    assert hub.api.get("~/signups")["signups"] == []
    assert "could not log in" in run("wrong").stderr
