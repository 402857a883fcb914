"""A real Modbus device, in a process of its own."""

import struct
import subprocess
import sys
from pathlib import Path
from typing import Any

from support.peer import Peer
from support.ports import ReservedPort
from support.sources import Tags, source
from support.waiting import wait_until


class SerialLine:
    """Two serial ports, `near` and `far`, joined by socat."""

    def __init__(self, folder: Path) -> None:
        self.near, self.far = folder / "tty-hub", folder / "tty-device"
        ends = [f"pty,raw,echo=0,link={end}" for end in (self.near, self.far)]
        self._process = subprocess.Popen(["socat", *ends])
        wait_until(lambda: self.near.exists() and self.far.exists(), "socat's ports")

    def close(self) -> None:
        self._process.terminate()
        self._process.wait()


class Device:
    """Has only the units and addresses that were set, and keeps them across `stop` and `start`."""

    def __init__(self, scheme: str = "tcp", line: SerialLine | None = None) -> None:
        self._port = ReservedPort()
        self.port = self._port.number
        self.url = f"rtu://{line.near}" if line else f"{scheme}://127.0.0.1:{self.port}"
        self._where = [scheme, str(line.far) if line else self.port]
        self._settings: list[list[Any]] = []
        self._peer: Peer | None = None

    def start(self) -> None:
        self._peer = Peer(sys.executable, Path(__file__).with_name("device_server.py"))
        for setting in self._settings:
            self.call(*setting)
        self.call("listen", *self._where)

    def set(self, area: str, address: int, values: list[int], unit: int = 1) -> None:
        """All at once, as far as any one read can tell."""
        self._settings.append(["set", unit, area, address, values])
        if self._peer:
            self.call(*self._settings[-1])

    def call(self, *command: Any) -> Any:
        """One of the commands of device_server.py."""
        assert self._peer
        return self._peer.call(*command)

    def stop(self) -> None:
        peer, self._peer = self._peer, None
        if peer:
            peer.close()

    def close(self) -> None:
        self.stop()
        self._port.release()


def registers(wire: bytes) -> list[int]:
    return list(struct.unpack(f">{len(wire) // 2}H", wire))


def modbus_source(port: int, tags: Tags, more: str = "") -> str:
    """The configuration of a brisk source named `plc`."""
    return source("plc", "modbus", tags, more, poll="20ms", url=f"tcp://127.0.0.1:{port}")
