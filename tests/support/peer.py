"""A peer in a process of its own, which takes commands as lines of JSON."""

import json
import subprocess
from pathlib import Path
from typing import Any

# Sets an answer apart from whatever the peer's libraries print.
MARK = "answer "


class Peer:
    """Each command is `[name, arguments...]`. The process ends with its input."""

    def __init__(self, *command: str | Path, environment: dict[str, str] | None = None) -> None:
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        )

    def call(self, *command: Any) -> Any:
        assert self._process.stdout
        print(json.dumps(command), file=self._process.stdin, flush=True)
        printed = ""
        while not (line := self._process.stdout.readline()).startswith(MARK):
            printed += line
            assert line and not line.startswith("failure "), f"{command[0]} failed:\n{printed}"
        return json.loads(line.removeprefix(MARK))

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
