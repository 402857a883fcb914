"""Runs `weir read`."""

import json
import os
import queue
import subprocess
import threading
from typing import Any

from support.hub import PROGRAM, SANITIZER_REPORT, Hub
from support.waiting import PATIENCE_SECONDS

Json = Any


def credentials_of(hub: Hub) -> dict[str, str]:
    return {f"WEIR_{name.upper()}": value for name, value in hub.credentials.items()}


class Reader:
    """A running `weir read`, whose output is taken line by line."""

    def __init__(self, environment: dict[str, str], *arguments: object) -> None:
        self.process = subprocess.Popen(
            [PROGRAM, "read", *map(str, arguments)],
            env=os.environ | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.stderr = ""
        self._lines: queue.Queue[str | None] = queue.Queue()
        threading.Thread(target=self._copy_output, daemon=True).start()

    def _copy_output(self) -> None:
        assert self.process.stdout
        with self.process.stdout as output:
            for line in output:
                self._lines.put(line.rstrip("\n"))
        self._lines.put(None)

    def line(self) -> str | None:
        return self._lines.get(timeout=PATIENCE_SECONDS)

    def message(self) -> Json:
        line = self.line()
        assert line, self.finish(status=None) or self.stderr
        return json.loads(line)

    def send(self, line: str) -> None:
        assert self.process.stdin
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()

    def poll(self) -> Json:
        self.send("{}")
        return self.message()

    def values(self) -> list[tuple[str, Json]]:
        """Of a poll that must succeed, without a warning."""
        message = self.poll()
        assert message["crosser"] == {"success": True}
        return values_of(message)

    def finish(self, status: int | None = 0) -> list[str]:
        """Ends the input, and returns the rest of the output."""
        assert self.process.stdin and self.process.stderr
        self.process.stdin.close()
        self.process.wait(PATIENCE_SECONDS)
        with self.process.stderr as messages:
            self.stderr = messages.read()
        assert status in (None, self.process.returncode), self.stderr
        assert not SANITIZER_REPORT.search(self.stderr), self.stderr
        return [] if status is None else list(iter(self.line, None))

    def close(self) -> None:
        if self.process.stderr and not self.process.stderr.closed:
            self.process.terminate()
            self.finish(status=None)


def values_of(message: Json) -> list[tuple[str, Json]]:
    return [(entry["Id"], entry["Value"]) for entry in message["data"]]


def warnings_of(message: Json) -> str:
    return "\n".join(message["crosser"].get("warnings", []))
