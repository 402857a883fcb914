"""The command line of bench/reads: what each SDS read and the Stream Reader cost."""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlencode

from racer.api import NAMESPACE, Connection
from racer.server import RaceError, Server
from racer.weir import fetch_token, serve_weir

START = 1_772_352_000
ROUNDS = 3
VALUE_TYPES = {"Level": 14, "Whole": 9}


def time_at(second: int) -> str:
    return f"{datetime.fromtimestamp(START + second, UTC):%Y-%m-%dT%H:%M:%SZ}"


def send(hub: Connection, method: str, path: str, body: str | None = None) -> int:
    """Returns the size of the reply."""
    hub.send(method, path, body)
    reply, size = hub.reply(), 0
    while piece := reply.read(1 << 20):
        size += len(piece)
    return size


def fill(hub: Connection, events: int) -> None:
    """Two streams of a noisy two-decimal signal, and a view of them as whole numbers."""
    for name, code in VALUE_TYPES.items():
        properties = [
            {"Id": "Timestamp", "IsKey": True, "SdsType": {"SdsTypeCode": 16}},
            {"Id": "Value", "Uom": "m", "SdsType": {"SdsTypeCode": code}},
        ]
        hub.call("POST", f"{NAMESPACE}/Types/{name}", {"Properties": properties})
    view = {"SourceTypeId": "Level", "TargetTypeId": "Whole"}
    hub.call("POST", f"{NAMESPACE}/StreamViews/whole", view)
    for stream in "ab":
        hub.call("POST", f"{NAMESPACE}/Streams/{stream}", {"TypeId": "Level"})
    chance = random.Random(1)
    day = ",".join(
        f'{{"Timestamp":"@{time_at(second)[10:]}","Value":{chance.gauss(50, 10):.2f}}}'
        for second in range(16 * 3600, 40 * 3600)
    )
    for number in range(-1, events // 86400 + 1):
        body = "[" + day.replace("@", time_at((number + 1) * 86400)[:10]) + "]"
        for stream in "ab":
            send(hub, "PUT", f"{NAMESPACE}/Streams/{stream}/Data", body)


def time_reads(server: Server, hub: Connection, events: int) -> None:
    window = {"startIndex": time_at(0), "endIndex": time_at(events - 1)}
    middle = time_at(events // 2)
    data, joins = "Streams/a/Data", "Bulk/Streams/Data/Joins"
    feet = json.dumps([{"SdsTypePropertyId": "Value", "Uom": "ft"}])
    reads: list[tuple[str, str, dict[str, str], str | None]] = [
        ("Find", data, {"index": middle, "searchMode": "Next"}, None),
        ("Range of 1,000", data, {"startIndex": middle, "count": "1000"}, None),
        ("Page of 10,000", data, window | {"count": "10000", "continuationToken": middle}, None),
        ("Window", data, window, None),
        ("Window as a table", data, window | {"form": "table"}, None),
        ("Window through a view", f"{data}/Transform", window | {"streamViewId": "whole"}, None),
        ("Window in other units", f"{data}/Transform", window, feet),
        ("Filter that passes 0.1%", data, window | {"filter": "Value gt 81"}, None),
        ("1,000 interpolated", f"{data}/Interpolated", window | {"count": "1000"}, None),
        ("1,000,000 interpolated", f"{data}/Interpolated", window | {"count": "1000000"}, None),
        ("1,000 summaries", f"{data}/Summaries", window | {"count": "1000"}, None),
        (
            "Sample, 1,000 intervals",
            f"{data}/Sampled",
            window | {"intervals": "1000", "sampleBy": "Value"},
            None,
        ),
        ("Outer join of two", joins, window | {"streams": "a,b", "joinMode": "Outer"}, None),
    ]
    print(f"| Read of {events:,} events | Hub's CPU time | Reply |\n|---|---|---|")
    for name, route, query, body in reads:
        costs = []
        for _ in range(ROUNDS):
            before = server.cpu_seconds()
            size = send(
                hub, "POST" if body else "GET", f"{NAMESPACE}/{route}?{urlencode(query)}", body
            )
            costs.append(server.cpu_seconds() - before)
        print(f"| {name} | {1000 * statistics.median(costs):.1f} ms | {size / 1e6:.1f} MB |")


def time_reader(program: Path, data: Path, hub: Connection, streams: int, seconds: int) -> None:
    def write(second: int) -> None:
        lines = (f"s{n} v={(n * 7 + second) % 9973 / 100} {START + second}" for n in range(streams))
        send(hub, "POST", "/write?precision=s", "\n".join(lines))

    def follow(later_seconds: int) -> tuple[float, float]:
        """The wall time to the first poll's end, and the reader's CPU time for the whole run."""
        began = time.monotonic()
        command = [str(program), "read", f"--data={data}", "--search=*.v", "--stdin"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
            assert reader.stdin and reader.stdout
            entries, first = 0, 0.0
            for second in range(later_seconds + 1):
                if second > 0:
                    write(second)
                reader.stdin.write(b"{}\n")
                reader.stdin.flush()
                line = reader.stdout.readline()
                first = first or time.monotonic() - began
                entries += line.count(b'"TypeId"')
            reader.stdin.close()
            usage = os.wait4(reader.pid, 0)[2]
        if entries != streams * (later_seconds + 1):
            raise RaceError(f"the reader gave {entries} entries")
        return first, usage.ru_utime + usage.ru_stime

    write(0)
    first = statistics.median(follow(0)[0] for _ in range(5))
    rate = streams * (seconds + 1) / follow(seconds)[1]
    print(f"\nweir read, {streams:,} streams: first poll after {first:.3f} s;")
    print(f"following at {rate / 1e6:.2f} million entries per CPU-second")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/reads", description=__doc__)
    parser.add_argument("--weir", type=Path, required=True)
    parser.add_argument("--events", type=int, default=5_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data")
        with serve_weir(options.weir, data) as server:
            fill(Connection(server, fetch_token(server, data)), options.events)
            server.stop()
        with serve_weir(options.weir, data) as server:
            server.wait_until_quiet()
            time_reads(server, Connection(server, fetch_token(server, data)), options.events)
            server.stop()
            print(f"\nPeak memory of the hub: {server.peak_memory_bytes / 1e6:.0f} MB")
        with serve_weir(options.weir, data) as server:
            hub = Connection(server, fetch_token(server, data))
            time_reader(options.weir, data, hub, streams=10_000, seconds=200)
            server.stop()


if __name__ == "__main__":
    main()
