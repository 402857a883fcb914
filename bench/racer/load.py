"""Runs weir-load with one workload."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from racer.server import RaceError, Server


@dataclass(frozen=True)
class Load:
    program: Path
    streams: int
    events: int
    events_per_request: int
    connections: int
    seed: int
    start: int
    token: str = ""

    def run(self, *arguments: str) -> dict[str, Any]:
        shape = [
            f"--streams={self.streams}",
            f"--events={self.events}",
            f"--seed={self.seed}",
            f"--start={self.start}",
        ]
        result = subprocess.run(
            [self.program, *shape, *arguments],
            env=os.environ | {"WEIR_LOAD_TOKEN": self.token},
            capture_output=True,
            text=True,
        )
        if result.returncode != 0:
            raise RaceError(f"{arguments[0]} failed: {result.stderr.strip()}")
        return dict(json.loads(result.stdout))

    def write(self, server: Server, command: str = "write", path: str = "/write") -> None:
        self.run(
            command,
            server.url + path,
            f"--events-per-request={self.events_per_request}",
            f"--connections={self.connections}",
        )

    def read_rate(self, server: Server, *arguments: str, passes: int = 1) -> float:
        """Checked events per CPU-second of the server, after one pass to warm its caches."""
        self.run(*arguments)
        server.wait_until_quiet(0.25)
        before = server.cpu_seconds()
        events: int = self.run(*arguments, f"--passes={passes}")["events"]
        return events / (server.cpu_seconds() - before)

    @property
    def last_value_passes(self) -> int:
        """One pass over the last values can be too short to time."""
        return max(1, min(200, 500_000 // self.streams))
