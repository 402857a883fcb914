"""The command line of bench/console: how quickly the console draws, and how evenly it scrolls."""

import argparse
import itertools
import json
import math
import random
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from racer.api import NAMESPACE, Connection, create_streams
from racer.server import RaceError
from racer.weir import fetch_token, serve_weir

TIMING = Path(__file__).resolve().parents[2] / "console/test/timing.js"
TABLE = "/weir/v1/tables/quotes"
POINTS = 10_000_000
STREAMS = 1_000_000
ROWS = 100_000
UPDATES_PER_SECOND = 50_000
UPDATES_PER_MESSAGE = 2_500


def post(hub: Connection, path: str, body: str) -> None:
    hub.send("POST", path, body)
    hub.reply().read()


def sign_in_link(hub: Connection) -> str:
    return str(hub.call("POST", "/weir/v1/sign-in/link")["link"])


def in_browser(link: str, *probe: str) -> Any:
    command = ["node", str(TIMING), shutil.which("chromium") or "chromium", link, *probe]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def print_time(hub: Connection, label: str, address: str, selector: str) -> None:
    times = in_browser(sign_in_link(hub), "time", address, selector)
    print(f"| {label} | {times[0]:.0f} | {statistics.median(times):.0f} |", flush=True)


def write_points(hub: Connection) -> None:
    """One a second from the start of 2026: a slow wave with noise, to two decimals."""
    chance = random.Random(1)
    for first in range(0, POINTS, 200_000):
        lines = (
            f"long v={900 + 40 * math.sin(n / 400_000) + chance.random():.2f} {1767225600 + n}"
            for n in range(first, first + 200_000)
        )
        post(hub, "/write?precision=s", "\n".join(lines))
    last = hub.call("GET", f"{NAMESPACE}/Streams/long.v/Data/Last")
    if last["Timestamp"] != "2026-04-26T17:46:39Z":
        raise RaceError(f"the points end with {last}")


def quotes(numbers: range | list[int], chance: random.Random) -> str:
    return json.dumps(
        [
            {
                "symbol": f"S{number:06}",
                "venue": f"V{number % 20}",
                "bid": round(chance.uniform(10, 500), 2),
                "size": chance.randrange(1, 10_000),
            }
            for number in numbers
        ]
    )


def create_table(hub: Connection) -> None:
    kinds = {"symbol": "text", "venue": "text", "bid": "number", "size": "number"}
    columns = [{"name": name, "path": name, "type": kind} for name, kind in kinds.items()]
    hub.call("PUT", TABLE, {"id_column": ["symbol"], "last_update": True, "column": columns})
    post(hub, f"{TABLE}/messages", quotes(range(ROWS), random.Random(1)))


def feed(hub: Connection, messages: list[str], stop: threading.Event) -> float:
    """Returns the updates per second that the hub acknowledged."""
    start = time.perf_counter()
    updates = 0
    for message in itertools.cycle(messages):
        if stop.wait(start + updates / UPDATES_PER_SECOND - time.perf_counter()):
            break
        post(hub, f"{TABLE}/messages", message)
        updates += UPDATES_PER_MESSAGE
    return updates / (time.perf_counter() - start)


def print_scrolling(hub: Connection) -> None:
    chance = random.Random(2)
    updates = [quotes(chance.sample(range(ROWS), UPDATES_PER_MESSAGE), chance) for _ in range(100)]
    print(f"\n| Scrolling {ROWS:,} rows for 10 s | Updates/s | Frames/s | p99 frame, ms | Blank |")
    print("|---|---:|---:|---:|---:|")
    for label, query, pixels, messages in (
        ("50 rows a second, at rest", "", 1800, list[str]()),
        ("50 rows a second", "", 1800, updates),
        ("50 rows a second, sorted by a changing column", "?sort=bid", 1800, updates),
        ("300 rows a second, sorted", "?sort=bid", 10_800, updates),
    ):
        link, stop = sign_in_link(hub), threading.Event()
        with ThreadPoolExecutor() as pool:
            rate = pool.submit(feed, hub, messages, stop)
            try:
                frames = in_browser(link, "scroll", f"#/tables/quotes{query}", str(pixels))
            finally:
                stop.set()
        gaps = [gap for gap, _ in frames]
        print(
            f"| {label} | {rate.result():,.0f} | {1000 / statistics.mean(gaps):.1f} "
            f"| {statistics.quantiles(gaps, n=100)[98]:.0f} "
            f"| {statistics.mean(blank for _, blank in frames):.1%} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/console", description=__doc__)
    parser.add_argument("--weir", type=Path, required=True)
    program = parser.parse_args().weir
    with (
        tempfile.TemporaryDirectory(dir="/var/tmp") as folder,
        serve_weir(program, Path(folder)) as server,
    ):
        hub = Connection(server, fetch_token(server, Path(folder)))
        write_points(hub)
        server.wait_until_quiet()
        print("| From the address to the painted page | First, ms | Median of 9, ms |")
        print("|---|---:|---:|")
        for label, end in (
            (f"{POINTS:,}", "2026-04-27T00:00:00Z"),
            ("3,600", "2026-01-01T00:59:59Z"),
        ):
            address = f"#/trend?stream=long.v&from=2026-01-01T00:00:00Z&to={end}"
            print_time(hub, f"A trend over {label} points", address, ".plot canvas")
        create_streams(hub, STREAMS)
        server.wait_until_quiet()
        label = f"A search of {STREAMS:,} streams, with last values"
        print_time(hub, label, "#/streams?search=pump", ".grid [role=cell]")
        create_table(hub)
        server.wait_until_quiet()
        print_scrolling(hub)
        server.stop()


if __name__ == "__main__":
    main()
