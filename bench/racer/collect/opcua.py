"""One node-opcua server's changes, followed by Weir and then by a client that only counts them."""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from racer.collect.hub import serve_sources, watch
from racer.server import HOST, RaceError, free_port

SERVER = Path(__file__).parents[3] / "tests/opcua/server.js"
COUNTER = Path(__file__).with_name("counter.js")
NAMES = [f"Line{n // 100}.Signal{n % 100}" for n in range(5000)]
CHANGE_EVERY_MS = 250


@contextmanager
def _node(script: Path) -> Iterator[Callable[..., Any]]:
    """Runs a script that answers commands, each a line of JSON."""
    with subprocess.Popen(
        ["node", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:

        def call(*command: Any) -> Any:
            print(json.dumps(command), file=process.stdin, flush=True)
            for line in process.stdout or []:
                if line.startswith("answer "):
                    return json.loads(line.removeprefix("answer "))
            raise RaceError(f"{script.name} failed")

        try:
            yield call
        finally:
            process.kill()


def measure(program: Path, folder: Path, seconds: int) -> list[tuple[str, str]]:
    folder.mkdir()
    port = free_port()
    url = f"opc.tcp://{HOST}:{port}"
    certificate, key = str(folder / "server.pem"), str(folder / "server.key")
    making = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=server"]
    subprocess.run([*making, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    rows = [f"{name},nsu=urn:plant;s={name}\n" for name in NAMES]
    (folder / "tags.csv").write_text("name,node\n" + "".join(rows))
    source = f'[[source]]\nname = "line"\ntype = "opcua"\nurl = "{url}"\nsecurity = "none"\n'
    source += 'sampling_interval = "0s"\ntimeout = "60s"\ntag_file = "tags.csv"\n'

    with _node(SERVER) as server:
        nodes = [[name, {"value": 0}] for name in NAMES]
        server(
            "start",
            {
                "port": port,
                "folder": str(folder),
                "certificate": certificate,
                "key": key,
                "nodes": nodes,
            },
        )
        server("churn", NAMES, CHANGE_EVERY_MS)
        with serve_sources(program, folder, source) as hub:
            stretch = watch(hub, seconds)
            stored = sum(map(len, stretch.events(hub, "*").values()))
            hub.stop()
        with _node(COUNTER) as counter:
            counted = counter(url, NAMES, seconds, str(folder / "client"))

    ours = stored / stretch.cpu_seconds
    theirs = counted["changes"] / counted["cpuSeconds"]
    return [
        (
            "OPC UA: changes per second, Weir and node-opcua",
            f"{stored / seconds:,.0f} and {counted['changes'] / seconds:,.0f}",
        ),
        ("OPC UA: changes stored per CPU-second, Weir", f"{ours:,.0f}"),
        ("OPC UA: changes counted per CPU-second, node-opcua", f"{theirs:,.0f}"),
        ("OPC UA: ratio", f"{ours / theirs:.1f}x"),
    ]
