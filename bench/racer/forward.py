"""Ingest with forwarding, against vmagent; MQTT; hub to hub; and the draining of a backlog."""

import argparse
import json
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from racer import figures, receivers
from racer.load import Load
from racer.server import HOST, RaceError, Server, free_port, serve, wait_until
from racer.weir import fetch_token

Row = tuple[str, str]


@contextmanager
def hub(program: Path, data: Path, destination: str = "") -> Iterator[Server]:
    """With a destination, it has one job with the default settings."""
    port = free_port()
    config = data.with_suffix(".toml")
    config.write_text(destination and f'[[job]]\nname = "bench"\n[job.destination]\n{destination}')
    command = [
        str(program),
        "serve",
        f"--config={config}",
        f"--data={data}",
        f"--listen={HOST}:{port}",
    ]
    with serve("Weir", command, port, "/healthz") as server:
        yield server


def web_destination(port: int) -> str:
    return f'type = "http"\nurl = "http://{HOST}:{port}"'


def await_records(count: receivers.Count, wanted: int) -> None:
    wait_until(lambda: count.records >= wanted, f"{wanted} records")
    if count.records != wanted:
        raise RaceError(f"{count.records} records arrived, not {wanted}")


def rates(server: Server, load: Load, await_all: Callable[[], object]) -> tuple[float, float]:
    """Events per CPU-second, up to a clean exit, and per second until the last has arrived."""
    server.wait_until_quiet(0.25)
    cpu_before, began = server.cpu_seconds(), time.monotonic()
    load.write(server)
    await_all()
    seconds = time.monotonic() - began
    server.stop()
    return load.events / (server.cpu_seconds() - cpu_before), load.events / seconds


def describe(per_cpu_second: float, per_second: float) -> str:
    return f"{per_cpu_second / 1e6:.2f} M/CPU-s, {per_second / 1e6:.2f} M/s"


def web(options: argparse.Namespace, load: Load, folder: Path) -> list[Row]:
    sink, port = free_port(), free_port()
    with receivers.web_service(sink) as count:
        with hub(options.weir, folder / "web", web_destination(sink)) as server:
            own = replace(load, token=fetch_token(server, folder / "web"))
            weir = rates(server, own, lambda: await_records(count, load.events))

        command = [
            options.vmagent,
            f"-httpListenAddr={HOST}:{port}",
            f"-remoteWrite.url=http://{HOST}:{sink}",
            f"-remoteWrite.tmpDataPath={folder / 'vmagent'}",
            "-remoteWrite.forcePromProto",
        ]
        with serve("vmagent", command, port, "/health") as server:

            def has_sent_all() -> bool:
                time.sleep(0.25)
                text = server.request("/metrics").decode()
                rows, pending = (
                    sum(
                        map(
                            float, re.findall(rf"^vmagent_remotewrite_{name}\S* (\S+)$", text, re.M)
                        )
                    )
                    for name in ("block_size_rows_sum", "pending_")
                )
                return rows >= load.events and pending == 0

            peer = rates(server, load, lambda: wait_until(has_sent_all, "vmagent to send"))
    return [
        ("Ingest and push to a web service", describe(*weir)),
        ("The same with vmagent", describe(*peer)),
        ("Ratio per CPU-second (target 3)", f"{weir[0] / peer[0]:.1f}"),
    ]


def mqtt(options: argparse.Namespace, load: Load, folder: Path) -> list[Row]:
    with receivers.broker(folder, "bench") as (port, count):
        destination = f'type = "mqtt"\nurl = "mqtt://{HOST}:{port}"\ntopic = "bench"'
        with hub(options.weir, folder / "mqtt", destination) as server:
            own = replace(load, token=fetch_token(server, folder / "mqtt"))
            measured = rates(server, own, lambda: await_records(count, load.events))
    return [("Ingest and push to mosquitto", describe(*measured))]


def site_to_centre(options: argparse.Namespace, load: Load, folder: Path) -> list[Row]:
    with hub(options.weir, folder / "centre") as centre:
        login = json.loads((folder / "centre/admin.json").read_text())
        destination = f'type = "weir"\nurl = "{centre.url}"\n'
        destination += "".join(
            f'{key} = "{login[key]}"\n' for key in ("client_id", "client_secret")
        )
        with hub(options.weir, folder / "site", destination) as site:
            own = replace(load, token=fetch_token(site, folder / "site"))

            def has_sent_all() -> bool:
                time.sleep(0.1)
                return job_figure(site, own.token, "delivered") == load.events

            measured = rates(site, own, lambda: wait_until(has_sent_all, "the site to send"))
        centre_rate = load.events / centre.cpu_seconds()
        replace(load, token=fetch_token(centre, folder / "centre")).run("weir-history", centre.url)
    return [
        ("Ingest and forward to another Weir", describe(*measured)),
        ("That hub", f"{centre_rate / 1e6:.2f} M/CPU-s"),
    ]


def job_figure(server: Server, token: str, name: str) -> int:
    request = Request(
        f"{server.url}/weir/v1/jobs/bench", headers={"Authorization": f"Bearer {token}"}
    )
    with build_opener(ProxyHandler({})).open(request) as reply:
        return int(json.load(reply)[name])


def backlog(options: argparse.Namespace, load: Load, folder: Path) -> list[Row]:
    rows = []
    for events in (options.backlog // 10, options.backlog):
        data, sink = folder / f"backlog{events}", free_port()
        with hub(options.weir, data, web_destination(sink)) as server:
            own = replace(load, events=events, token=fetch_token(server, data))
            own.write(server)
            wait_until(partial(job_figure, server, own.token, "backlog_bytes"), "the spooling")
            server.wait_until_quiet()
            server.stop()
        disk = figures.bytes_in(data / "jobs") / events
        # Started anew, so that its peak memory is that of the draining.
        with (
            receivers.web_service(sink) as count,
            hub(options.weir, data, web_destination(sink)) as server,
        ):
            began = time.monotonic()
            await_records(count, events)
            rate = events / (time.monotonic() - began)
            server.stop()
        memory = server.peak_memory_bytes / 1e6
        result = f"{rate / 1e6:.2f} M/s in {memory:.0f} MB; {disk:.1f} bytes each on disk"
        rows.append((f"Draining a backlog of {events:,}", result))
    return rows


def main() -> None:
    parts = {"web": web, "mqtt": mqtt, "weir": site_to_centre, "backlog": backlog}
    parser = argparse.ArgumentParser(prog="bench/forward", description=__doc__)
    for program in ("--weir", "--load", "--vmagent"):
        parser.add_argument(program, type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--events", type=int, default=5_000_000, help="a multiple of 10,000")
    parser.add_argument("--backlog", type=int, default=50_000_000, help="a multiple of 100,000")
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    load = Load(
        options.load, 10_000, options.events, 5000, 4, seed=1, start=int(time.time()) - 6000
    )

    print("| Work | Records |\n|---|---|")
    for name in options.only or parts:
        with tempfile.TemporaryDirectory(prefix="weir-forward-") as folder:
            for row in parts[name](options, load, Path(folder)):
                print("| {} | {} |".format(*row), flush=True)


if __name__ == "__main__":
    try:
        main()
    except RaceError as error:
        sys.exit(f"bench/forward: {error}")
