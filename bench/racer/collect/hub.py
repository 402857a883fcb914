"""A hub with sources, and what it has done over a stretch of time."""

import json
import time
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from racer.server import HOST, RaceError, Server, free_port, serve, wait_until


def serve_sources(program: Path, folder: Path, sources: str) -> AbstractContextManager[Server]:
    config = folder / "weir.toml"
    config.write_text('[server]\nanonymous = "loopback"\ndata = "data"\n' + sources)
    port = free_port()
    return serve(
        "Weir",
        [program, "serve", "--config", config, "--listen", f"{HOST}:{port}"],
        port,
        "/healthz",
    )


@dataclass
class Stretch:
    start: datetime
    end: datetime
    cpu_seconds: float
    overruns: int

    def events(self, hub: Server, query: str) -> dict[str, list[Any]]:
        """The values that each stream got, all of which must be Good."""
        body = {"query": query, "start": self.start.isoformat(), "end": self.end.isoformat()}
        values: dict[str, list[Any]] = {}
        for line in map(json.loads, hub.request("/weir/v1/history", json.dumps(body)).splitlines()):
            if any(event["Quality"] != "Good" for event in line["events"]):
                raise RaceError(f"{line['id']} was not always Good")
            values.setdefault(line["id"], []).extend(event["Value"] for event in line["events"])
        return values


def watch(hub: Server, seconds: int) -> Stretch:
    """From when every source is healthy. Overruns count from the start of the hub."""

    def sources() -> list[Any]:
        return list(json.loads(hub.request("/weir/v1/status"))["sources"])

    def are_healthy() -> bool:
        time.sleep(0.2)
        return all(source["state"] == "ok" for source in sources())

    wait_until(are_healthy, "the sources")
    start, cpu_seconds = datetime.now(UTC), hub.cpu_seconds()
    time.sleep(seconds)
    end, cpu_seconds = datetime.now(UTC), hub.cpu_seconds() - cpu_seconds
    for source in sources():
        if source["last_error"] or source["overflows"] or source["unstored_scans"]:
            raise RaceError(f"a source lost readings: {source}")
    return Stretch(start, end, cpu_seconds, sum(source["overruns"] for source in sources()))
