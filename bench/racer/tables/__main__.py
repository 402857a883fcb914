"""Keyed updates against Perspective; each format by POST and by broker; a million rows."""

import argparse
import http.client
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from functools import partial
from pathlib import Path
from statistics import median

from support.broker import Broker, Subscriber
from support.rabbit import Rabbit

from racer.server import HOST, RaceError, Server, free_port, serve, wait_until
from racer.tables.workload import FORMATS, Workload, table_config

KEYS = 10_000
MANY = 5000
TABLE = "/weir/v1/tables/quotes"
Measure = Callable[[Path, str, Workload, list[bytes]], float]
Rows = Iterator[tuple[str, str]]


def hub(program: Path, folder: Path, config: str) -> AbstractContextManager[Server]:
    port, file = free_port(), folder / "weir.toml"
    file.write_text(config)
    options = f"--config={file}", f"--data={folder}/data", f"--listen={HOST}:{port}"
    return serve("Weir", [program, "serve", *options], port, "/healthz")


def post(server: Server, messages: list[bytes]) -> None:
    with closing(http.client.HTTPConnection(HOST, server.port)) as connection:
        for message in messages:
            connection.request("POST", f"{TABLE}/messages", message)
            if body := connection.getresponse().read():
                raise RaceError(f"a message was refused: {body!r}")


def finish(server: Server, workload: Workload) -> float:
    """Checks the rows, and gives the records per CPU-second from the start to a clean exit."""
    (found,) = json.loads(server.request(f"{TABLE}/rows?aggregate=sum(size)"))
    if list(found.values()) != [workload.rows, workload.sizes]:
        raise RaceError(f"the table holds {found}")
    server.stop()
    return len(workload.quotes) / server.cpu_seconds()


def by_post(program: Path, name: str, workload: Workload, messages: list[bytes]) -> float:
    with (
        tempfile.TemporaryDirectory() as folder,
        hub(program, Path(folder), table_config(name)) as server,
    ):
        post(server, messages)
        return finish(server, workload)


def by_broker(
    subscription: str,
    publish: Callable[[list[bytes]], None],
    program: Path,
    name: str,
    workload: Workload,
    messages: list[bytes],
) -> float:
    """Of a backlog, so that the publisher does not set the pace."""
    config = f"{table_config(name)}[table.subscription]\n{subscription}"

    def await_table(server: Server, key: str, value: object) -> None:
        def is_there() -> bool:
            time.sleep(0.1)
            return bool(json.loads(server.request(TABLE))[key] == value)

        wait_until(is_there, f"{key} to be {value}")

    with tempfile.TemporaryDirectory() as folder:
        with hub(program, Path(folder), config) as server:
            await_table(server, "state", "ok")
            server.stop()
        publish(messages)
        with hub(program, Path(folder), config) as server:
            await_table(server, "messages", len(messages))
            return finish(server, workload)


def race(options: argparse.Namespace, folder: Path) -> Rows:
    workload = Workload(KEYS, options.records)
    messages = workload.messages("json", MANY)
    (folder / "messages").write_bytes(b"\n".join(messages))
    script = Path(__file__).with_name("perspective.mjs")
    ours, theirs = [], []
    for _ in range(options.rounds):
        ours.append(by_post(options.weir, "json", workload, messages))
        command = ["node", script, options.perspective, folder / "messages"]
        peer = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        if (peer["rows"], peer["sizes"]) != (workload.rows, workload.sizes):
            raise RaceError(f"Perspective's table holds {peer}")
        theirs.append(options.records / peer["seconds"])
    weir, other = median(ours) / 1e6, median(theirs) / 1e6
    yield "Keyed JSON by POST", f"{weir:.2f} M; Perspective {other:.2f} M; {weir / other:.1f}x"


def formats(options: argparse.Namespace, folder: Path) -> Rows:
    single, many = Workload(KEYS, 20_000), Workload(KEYS, 500_000)
    with closing(Rabbit(folder)) as rabbit, closing(Broker(folder / "mosquitto")) as mosquitto:
        mosquitto.start()
        client = Subscriber(mosquitto)

        def to_mosquitto(topic: str, messages: list[bytes]) -> None:
            for message in messages:
                client.publish(topic, message)

        def to_rabbit(key: str, messages: list[bytes]) -> None:
            rabbit.publish(key, *messages)

        # Each run has its own key, since the subscriptions of those before it last.
        def ways(key: str) -> dict[str, Measure]:
            mqtt = f'type = "mqtt"\nurl = "mqtt://{HOST}:{mosquitto.port}"\ntopics = ["{key}"]'
            amqp = f'type = "amqp"\nbroker = "rabbitmq"\nurl = "{rabbit.url}"\n'
            amqp += 'username = "guest"\npassword = "guest"\nexchange = "amq.topic"\n'
            found: dict[str, Measure] = {"POST": by_post}
            found["MQTT"] = partial(by_broker, mqtt, partial(to_mosquitto, key))
            for protocol in ("0-9-1", "1.0"):
                keys = f'{amqp}protocol = "{protocol}"\nrouting_key = "{key}{protocol}"'
                publish = partial(to_rabbit, key + protocol)
                found[f"AMQP {protocol}"] = partial(by_broker, keys, publish)
            return found

        for name in FORMATS:
            for workload, each in ((single, 1), (many, MANY)):
                messages = workload.messages(name, each)
                rates = (
                    f"{way} {measure(options.weir, name, workload, messages) / 1e6:.3f} M"
                    for way, measure in ways(f"{name}{each}").items()
                )
                yield f"{name}, {each:,} to a message", "; ".join(rates)
        client.close()


def million(options: argparse.Namespace, folder: Path) -> Rows:
    workload = Workload(1_000_000, 3_000_000)
    messages = workload.messages("json", MANY)
    with hub(options.weir, folder, table_config("json")) as server:
        post(server, messages)
        rate = finish(server, workload) / 1e6
        yield "A million rows", f"{rate:.2f} M, in {server.peak_memory_bytes / 1e6:.0f} MB"
    began = time.monotonic()
    with hub(options.weir, folder, table_config("json")) as server:
        yield "Starting with them", f"{time.monotonic() - began:.2f} s"
        for query in (
            "rows?count=100",
            "rows?sort=bid+desc&skip=500000&count=100",
            "rows?filter=size+eq+7",
            "rows?group=venue&aggregate=avg(bid)",
            "rows",
            "rows.csv",
        ):
            before = server.cpu_seconds()
            server.request(f"{TABLE}/{query}")
            yield f"`{query}`", f"{server.cpu_seconds() - before:.2f} CPU-s"
        server.stop()


def main() -> None:
    parts = {"race": race, "formats": formats, "million": million}
    parser = argparse.ArgumentParser(prog="bench/tables", description=__doc__)
    for program in ("--weir", "--perspective"):
        parser.add_argument(program, type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--records", type=int, default=2_000_000, help="of the race")
    parser.add_argument("--rounds", type=int, default=3, help="of the race")
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()

    print("| Work | Records per CPU-second |\n|---|---|")
    for name in options.only or parts:
        with tempfile.TemporaryDirectory(prefix="weir-tables-") as folder:
            for row in parts[name](options, Path(folder)):
                print("| {} | {} |".format(*row), flush=True)


if __name__ == "__main__":
    try:
        main()
    except RaceError as error:
        sys.exit(f"bench/tables: {error}")
