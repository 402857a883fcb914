"""The command line of bench/api: how long searches and change deliveries take."""

import argparse
import http.client
import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from racer.server import HOST, RaceError, Server
from racer.weir import fetch_token, serve_weir

NAMESPACE = "/api/v1/Tenants/default/Namespaces/default"
DEVICES = ["pump", "fan", "valve", "kiln", "dryer", "boiler", "mixer", "motor", "tank", "press"]
QUANTITIES = ["flow", "temperature", "pressure", "speed", "level"]
SERIES = {
    "id": "Series",
    "classification": "dynamic",
    "properties": {
        "Timestamp": {"type": "string", "format": "date-time", "isindex": True},
        "Value": {"type": "number"},
    },
}
SEARCHES: list[dict[str, str]] = [
    {"query": "*"},
    {"query": "*123456*"},
    {"query": "line7.pump*"},
    {"query": "*pump*"},
    {"query": "*flow"},
    {"query": "name:kiln AND site:gent AND NOT *level"},
    {"query": "*fan*", "orderby": "name desc"},
    {"query": "*", "skip": "500000"},
]


class Connection:
    def __init__(self, server: Server, token: str) -> None:
        self._http = http.client.HTTPConnection(HOST, server.port)
        self._token = token

    def send(self, method: str, path: str, body: str | None = None, **headers: str) -> None:
        self._http.request(
            method, path, body, {"Authorization": f"Bearer {self._token}", **headers}
        )

    def reply(self) -> http.client.HTTPResponse:
        reply = self._http.getresponse()
        if reply.status // 100 != 2:
            raise RaceError(f"status {reply.status}: {reply.read()[:500]!r}")
        return reply

    def call(self, method: str, path: str, body: Any = None, **headers: str) -> Any:
        self.send(method, path, None if body is None else json.dumps(body), **headers)
        return json.load(self.reply())

    def omf(self, kind: str, items: list[Any]) -> None:
        self.call(
            "POST",
            f"{NAMESPACE}/omf",
            items,
            messagetype=kind,
            messageformat="json",
            omfversion="1.2",
        )


def create_streams(hub: Connection, count: int) -> None:
    chance = random.Random(1)

    def container(number: int) -> Any:
        device, quantity = chance.choice(DEVICES), chance.choice(QUANTITIES)
        return {
            "id": f"line{chance.randrange(50)}.{device}{number}.{quantity}",
            "typeid": "Series",
            "name": f"{device.title()} {number} {quantity}",
            "metadata": {"Site": chance.choice(["Gent", "Lyon", "Turku"])},
        }

    hub.omf("type", [SERIES])
    for first in range(0, count, 20_000):
        hub.omf("container", [container(n) for n in range(first, min(count, first + 20_000))])


def time_search(hub: Connection, parameters: dict[str, str]) -> tuple[float, int]:
    start = time.perf_counter()
    hub.send("GET", f"{NAMESPACE}/Streams?{urlencode(parameters)}")
    reply = hub.reply()
    reply.read()
    return 1000 * (time.perf_counter() - start), int(reply.headers["Total-Count"])


def print_searches(hub: Connection) -> None:
    print("| Search, for a page of 100 | Matches | Median of 9, ms |\n|---|---:|---:|")
    first, matches = time_search(hub, {"query": "*pump*"})
    print(f"| The first after a start, which builds the index | {matches:,} | {first:.0f} |")
    for parameters in SEARCHES:
        runs = [time_search(hub, parameters) for _ in range(9)]
        label = "&".join(f"{name}={value}" for name, value in parameters.items())
        print(f"| `{label}` | {runs[0][1]:,} | {statistics.median(ms for ms, _ in runs):.0f} |")


def print_latency(
    label: str, writer: Connection, wait: Callable[[], None], take: Callable[[], Any]
) -> None:
    """From before a write is sent until the reader has parsed it, so the sync is included."""
    delays = []
    for value in range(2000):
        wait()
        time.sleep(0.001)
        start = time.perf_counter()
        writer.send("POST", "/write", f"probe v={value}")
        page = take()
        delays.append(1000 * (time.perf_counter() - start))
        writer.reply().read()
        if [entry["events"][0]["Value"] for entry in page["data"]] != [value]:
            raise RaceError(f"expected value {value}, and got {page}")
    cuts = statistics.quantiles(delays, n=100)
    print(f"| {label} | {cuts[49]:.2f} | {cuts[98]:.2f} |")


def print_latencies(writer: Connection, reader: Connection) -> None:
    signup = (
        f"{NAMESPACE}/signups/"
        + reader.call("POST", f"{NAMESPACE}/signups", {"resourceIds": ["probe.v"]})["id"]
    )
    page = reader.call("GET", signup)

    def take_page() -> Any:
        page.update(json.load(reader.reply()))
        return page

    print("| Write to reader | p50, ms | p99, ms |\n|---|---:|---:|")
    print_latency(
        "Long polling",
        writer,
        lambda: reader.send("GET", f"{signup}/updates?wait=30&bookmark={page['bookmark']}"),
        take_page,
    )
    reader.send("GET", f"{signup}/events")
    pages = (json.loads(line[6:]) for line in reader.reply() if line.startswith(b"data: "))
    print_latency("Server-sent events", writer, lambda: None, lambda: next(pages))


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/api", description=__doc__)
    parser.add_argument("--weir", type=Path, required=True)
    parser.add_argument("--streams", type=int, default=1_000_000)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(dir="/var/tmp") as data,
        serve_weir(options.weir, Path(data)) as server,
    ):
        token = fetch_token(server, Path(data))
        hub = Connection(server, token)
        create_streams(hub, options.streams)
        server.wait_until_quiet()
        print_searches(hub)
        print()
        print_latencies(hub, Connection(server, token))
        server.stop()
        print(
            f"\nStreams: {options.streams:,}. Peak memory: {server.peak_memory_bytes / 1e6:.0f} MB."
        )


if __name__ == "__main__":
    main()
