"""The program under test, as a process."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

from support.client import Client
from support.waiting import PATIENCE_SECONDS, wait_until

REPOSITORY = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("WEIR_PROGRAM", REPOSITORY / "build/release/weir")).resolve()
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|SUMMARY|FATAL): \w+Sanitizer|: runtime error: ")


def run_weir(*arguments: str | Path, **environment: str) -> subprocess.CompletedProcess[str]:
    """Runs a command that is expected to end by itself."""
    result = subprocess.run(
        [PROGRAM, *arguments],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert result.returncode >= 0 and not SANITIZER_REPORT.search(result.stderr), result.stderr
    return result


class Hub:
    """`weir serve` on a free port. `api` is its administrator, and stays valid across restarts."""

    def __init__(self, folder: Path, config: str, environment: dict[str, str]) -> None:
        folder.mkdir()
        self.folder = folder
        self.data = folder / "data"
        self.config = config
        self.environment = environment
        self.api = Client()
        self.port = 0
        self.fixed_port = 0  # Zero takes another free port at each start.
        self._messages = folder / "stderr"
        self._messages.touch()
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def pid(self) -> int:
        assert self._process
        return self._process.pid

    @property
    def stderr(self) -> str:
        """Of every run so far."""
        return self._messages.read_text(errors="replace")

    @property
    def credentials(self) -> dict[str, str]:
        return dict(json.loads((self.data / "admin.json").read_text()))

    def files(self, pattern: str) -> list[Path]:
        """Those of the default namespace, oldest first."""
        return sorted((self.data / "namespaces/default/default").glob(pattern))

    def start(self) -> "Hub":
        assert not self._process
        config = self.folder / "weir.toml"
        config.write_text(self.config)
        earlier = len(self.stderr)
        command = [
            "serve",
            f"--config={config}",
            f"--data={self.data}",
            f"--listen=127.0.0.1:{self.fixed_port}",
        ]
        # Through a pipe, so that a limit on the hub's file sizes cuts off no message.
        with self._messages.open("ab") as messages:
            self._copier = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=messages)
        assert self._copier.stdin
        with self._copier.stdin as pipe:
            self._process = process = subprocess.Popen(
                [PROGRAM, *command], env=os.environ | self.environment, stderr=pipe
            )

        def announcement() -> re.Match[str] | None:
            assert process.poll() is None, f"the hub did not start:\n{self.stderr}"
            return re.search(r"serving on http://127\.0\.0\.1:(\d+) ", self.stderr[earlier:])

        self.port = int(wait_until(announcement, "the hub to serve")[1])
        self.api.url = self.url
        self.api.log_in(self.credentials)
        return self

    def stop(self) -> None:
        self._end(signal.SIGTERM, expected_status=0)

    def kill(self) -> None:
        self._end(signal.SIGKILL, expected_status=-signal.SIGKILL)

    def rewrite(self, config: str) -> None:
        self.config = config
        (self.folder / "weir.toml").write_text(config)

    def reload(self, config: str) -> dict[str, list[str]]:
        self.rewrite(config)
        return dict(self.api.send("POST", "/weir/v1/reload", status=200).json())

    def restart(self) -> None:
        self.stop()
        self.start()

    def crash_and_restart(self) -> None:
        self.kill()
        self.start()

    def close(self) -> None:
        if self._process:
            self.stop()
        self.api.close()

    def client(self, logged_in: bool = True) -> Client:
        """One with its own connection, such as for another thread."""
        return Client(self.url, self.api.token if logged_in else None)

    def _end(self, how: signal.Signals, expected_status: int) -> None:
        process, self._process = self._process, None
        assert process
        process.send_signal(how)
        try:
            status = process.wait(PATIENCE_SECONDS)
        finally:
            process.kill()
            self._copier.wait(PATIENCE_SECONDS)
        assert status == expected_status, f"the hub ended with {status}:\n{self.stderr}"
        assert not SANITIZER_REPORT.search(self.stderr), self.stderr
