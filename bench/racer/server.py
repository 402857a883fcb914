"""A server process on a loopback port, and what it consumes."""

import ctypes
import http.client
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

HOST = "127.0.0.1"
PATIENCE_SECONDS = 300
QUIET_SHARE_OF_A_CORE = 0.02


class RaceError(Exception):
    """A server or a check failed, so there is no figure to report."""


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise RaceError(f"gave up waiting for {what}")
        time.sleep(0.005)


class Server:
    def __init__(self, name: str, process: subprocess.Popen[bytes], port: int) -> None:
        self.name = name
        self.port = port
        self.url = f"http://{HOST}:{port}"
        self.peak_memory_bytes = 0
        self._process = process
        clock = ctypes.c_int()
        if ctypes.CDLL(None).clock_getcpuclockid(process.pid, ctypes.byref(clock)) != 0:
            raise RaceError(f"cannot read the CPU clock of {name}")
        self._cpu_clock = clock.value

    def cpu_seconds(self) -> float:
        """User plus system time of all threads, past and present. Still readable after stop()."""
        return time.clock_gettime(self._cpu_clock)

    def request(self, path: str, form: str | None = None) -> bytes:
        """A GET, or a POST of `form`."""
        connection = http.client.HTTPConnection(HOST, self.port, timeout=PATIENCE_SECONDS)
        try:
            if form is None:
                connection.request("GET", path)
            else:
                headers = {"Content-Type": "application/x-www-form-urlencoded"}
                connection.request("POST", path, form, headers)
            reply = connection.getresponse()
            body = reply.read()
        finally:
            connection.close()
        if reply.status // 100 != 2:
            raise RaceError(f"{self.name} answered {path} with {reply.status}: {body[:500]!r}")
        return body

    def wait_until_ready(self, health_path: str | None) -> None:
        def ready() -> bool:
            if self._exit() is not None:
                raise RaceError(f"{self.name} exited while starting")
            with suppress(OSError, RaceError):
                socket.create_connection((HOST, self.port)).close()
                if health_path:
                    self.request(health_path)
                return True
            return False

        wait_until(ready, f"{self.name} to start")

    def wait_until_quiet(self, seconds: float = 1.0) -> None:
        """Returns once the server has been all but idle for that long."""

        def quiet() -> bool:
            before = self.cpu_seconds()
            time.sleep(seconds)
            return self.cpu_seconds() - before < QUIET_SHARE_OF_A_CORE * seconds

        wait_until(quiet, f"{self.name} to finish its background work")

    def stop(self) -> None:
        """Asks for a clean exit, and follows peak_memory_bytes until then."""

        def exited() -> bool:
            self.sample_peak_memory()
            return self._exit() is not None

        self.sample_peak_memory()
        os.kill(self._process.pid, signal.SIGTERM)  # Popen.terminate() might reap it.
        wait_until(exited, f"{self.name} to stop")
        result = self._exit()
        if result is None or result.si_status != 0:
            raise RaceError(f"{self.name} did not exit cleanly: {result}")

    def _exit(self) -> os.waitid_result | None:
        # Leaves the process unreaped, which keeps its CPU clock readable.
        return os.waitid(os.P_PID, self._process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)

    def sample_peak_memory(self) -> int:
        # ru_maxrss would include this interpreter's memory from before the exec.
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        if match := re.search(r"VmHWM:\s*(\d+) kB", status):
            self.peak_memory_bytes = int(match[1]) * 1024
        return self.peak_memory_bytes


@contextmanager
def serve(
    name: str, command: Sequence[str | Path], port: int, health_path: str | None = None
) -> Iterator[Server]:
    """Runs a server for the length of the block. A failure carries the end of its log."""
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as process,
    ):
        try:
            server = Server(name, process, port)
            server.wait_until_ready(health_path)
            yield server
        except (RaceError, OSError) as error:
            log.seek(0)
            tail = log.read()[-2000:].decode(errors="replace")
            raise RaceError(f"{error}\nThe end of {name}'s log:\n{tail}") from error
        finally:
            process.kill()
