"""Many Modbus devices, each with a thousand noisy float32 values that change at every scan."""

import asyncio
import random
import struct
import threading
from pathlib import Path

from racer.collect.hub import serve_sources, watch
from racer.server import HOST, RaceError

TAGS_PER_DEVICE = 1000
FRAMES = 97


def _frames() -> list[list[float]]:
    noise = random.Random(1)
    levels = [noise.uniform(10, 900) for _ in range(TAGS_PER_DEVICE)]
    return [[round(level + noise.gauss(0, 0.5), 2) for level in levels] for _ in range(FRAMES)]


class _Device(asyncio.Protocol):
    """Answers from memory, since pymodbus would need a core to itself for this many requests."""

    def __init__(self, images: list[bytes]) -> None:
        self._images = images
        self._scans = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        transaction, _, _, unit, function, address, count = struct.unpack(">HHHBBHH", data)
        self._scans += address == 0
        words = self._images[self._scans % FRAMES][2 * address : 2 * (address + count)]
        header = struct.pack(">HHHBBB", transaction, 0, 3 + len(words), unit, function, len(words))
        self._transport.write(header + words)


def _start_devices(count: int, frames: list[list[float]]) -> list[int]:
    """They run until the program ends."""
    images = [struct.pack(f">{len(frame)}f", *frame) for frame in frames]
    loop = asyncio.new_event_loop()
    servers = [
        loop.run_until_complete(loop.create_server(lambda: _Device(images), HOST, 0))
        for _ in range(count)
    ]
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return [server.sockets[0].getsockname()[1] for server in servers]


def measure(program: Path, folder: Path, devices: int, seconds: int) -> list[tuple[str, str]]:
    folder.mkdir()
    frames = _frames()
    sources = ""
    for device, port in enumerate(_start_devices(devices, frames)):
        rows = [f"plc{device}.tag{n},holding:{2 * n},float32\n" for n in range(TAGS_PER_DEVICE)]
        (folder / f"{device}.csv").write_text("name,register,type\n" + "".join(rows))
        sources += f'[[source]]\nname = "plc{device}"\ntype = "modbus"\n'
        sources += f'url = "tcp://{HOST}:{port}"\ntag_file = "{device}.csv"\n'

    with serve_sources(program, folder, sources) as hub:
        stretch = watch(hub, seconds)
        peak_memory = hub.sample_peak_memory()
        # One tag of each device must hold that device's values, in order and without a gap.
        signal = "".join(f" {frame[-1]:g} " for frame in frames) * (seconds // FRAMES + 2)
        stored = stretch.events(hub, f"*.tag{TAGS_PER_DEVICE - 1}")
        for tag, values in stored.items():
            if (
                len(values) < seconds - 1 - stretch.overruns
                or "".join(f" {v:g} " for v in values) not in signal
            ):
                raise RaceError(f"{tag} does not hold what its device gave")
        if len(stored) != devices:
            raise RaceError("some devices have no history")
        hub.stop()
    return [
        (f"Modbus, {devices * TAGS_PER_DEVICE:,} tags at 1 s: missed scans", str(stretch.overruns)),
        ("Modbus: share of one core", f"{stretch.cpu_seconds / seconds:.1%}"),
        ("Modbus: peak memory", f"{peak_memory / 1e6:.0f} MB"),
    ]
