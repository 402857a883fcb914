"""The command line of bench/race."""

import argparse
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from racer import redis, report, victoria_metrics, weir
from racer.figures import Figures
from racer.load import Load
from racer.server import RaceError


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def program(text: str) -> Path:
    return Path(text).absolute()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/race",
        description="Races Weir against VictoriaMetrics and Redis. A missed target is printed; "
        "only a failure, such as an event that does not read back, gives a non-zero exit.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--rounds", type=count, default=3, help="turns for each server, each from empty")
    add("--streams", type=count, default=10_000, help="streams, each with a value per second")
    add("--events", type=count, default=5_000_000, help="events in all; a multiple of --streams")
    add("--events-per-request", type=count, default=5_000, help="lines in a write")
    add("--connections", type=count, default=4, help="concurrent writers")
    add("--seed", type=count, default=1, help="decides the values")
    # /tmp is often in memory, where a sync costs nothing.
    add("--scratch", type=Path, default="/var/tmp", help="where the data folders go")
    for name in ("weir", "victoria-metrics", "redis", "load"):
        add(f"--{name}", type=program, metavar="PROGRAM", help="another build to use")
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--weir-only", action="store_true", help="leave out the peers")
    only.add_argument("--peers-only", action="store_true", help="leave out Weir")
    options = parser.parse_args()
    if options.events % options.streams != 0:
        parser.error("--events must be a multiple of --streams")
    return options


def race(options: argparse.Namespace) -> str:
    load = Load(
        program=options.load,
        streams=options.streams,
        events=options.events,
        events_per_request=options.events_per_request,
        connections=options.connections,
        seed=options.seed,
        # VictoriaMetrics is fastest on recent data, but hides the last 30 s from queries.
        start=int(time.time()) - options.events // options.streams - 60,
    )

    def take_turn(measure: Callable[[Path, Load, Path], Figures], server: Path) -> Figures:
        print(f"  {server.name}", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="weir-race-", dir=options.scratch) as data:
            return measure(server, load, Path(data))

    versions = []
    if not options.peers_only:
        versions += [weir.version(options.weir)]
    if not options.weir_only:
        versions += [
            victoria_metrics.version(options.victoria_metrics),
            redis.version(options.redis),
        ]

    weir_turns, peer_turns = [], []
    for number in range(1, options.rounds + 1):
        print(f"Round {number} of {options.rounds}", file=sys.stderr)
        if not options.peers_only:
            weir_turns.append(take_turn(weir.measure, options.weir))
        if not options.weir_only:
            peer_turns.append(take_turn(victoria_metrics.measure, options.victoria_metrics))
            peer_turns.append(take_turn(redis.measure, options.redis))
    return report.render(load, options.rounds, versions, weir_turns, peer_turns)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unwinding ends the servers.
    try:
        print(race(parse_options()))
    except (RaceError, OSError) as error:
        sys.exit(f"race: {error}")
    except KeyboardInterrupt:
        sys.exit("race: interrupted")
