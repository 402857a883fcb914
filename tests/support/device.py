"""A real Modbus TCP device, in a process of its own."""

import json
import struct
import subprocess
import sys
from pathlib import Path

from support.ports import ReservedPort


class Device:
    """Has only the addresses that were set, and keeps them across `stop` and `start`."""

    def __init__(self) -> None:
        self._port = ReservedPort()
        self.port = self._port.number
        self._settings: list[str] = []
        self._process: subprocess.Popen[str] | None = None

    def start(self) -> None:
        server = Path(__file__).with_name("device_server.py")
        self._process = subprocess.Popen(
            [sys.executable, server, str(self.port), *self._settings],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._await_answer()

    def set(self, area: str, address: int, values: list[int]) -> None:
        """All at once, as far as any one read can tell."""
        self._settings.append(json.dumps([area, address, values]))
        if self._process:
            print(self._settings[-1], file=self._process.stdin, flush=True)
            self._await_answer()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.communicate()

    def close(self) -> None:
        self.stop()
        self._port.release()

    def _await_answer(self) -> None:
        assert self._process and self._process.stdout
        assert self._process.stdout.readline() == "ok\n", "the pymodbus server failed"


def registers(wire: bytes) -> list[int]:
    return list(struct.unpack(f">{len(wire) // 2}H", wire))


def modbus_source(port: int, tags: dict[str, dict[str, str | int]], more: str = "") -> str:
    """The configuration of a brisk source named `plc`. `tags` maps names to their other keys."""
    lines = ["[[source]]", 'name = "plc"', 'type = "modbus"', 'poll = "20ms"', more]
    lines.append(f'url = "tcp://127.0.0.1:{port}"')
    for name, keys in tags.items():
        lines += ["[[source.tag]]", f'name = "{name}"']
        lines += [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    return "\n".join(lines) + "\n"
