"""VictoriaMetrics' turn. It replies to a write before the data is on disk."""

from contextlib import AbstractContextManager
from pathlib import Path

from racer import figures
from racer.load import Load
from racer.server import HOST, Server, free_port, serve


def version(program: Path) -> str:
    noted = program.with_name(f"{program.name}.version")
    return f"VictoriaMetrics {noted.read_text().strip() if noted.exists() else '(version unknown)'}"


def measure(program: Path, load: Load, data: Path) -> figures.Figures:
    with serve_weir(program, data) as server:
        server.wait_until_quiet()
        before = server.cpu_seconds()
        load.write(server)
        server.request("/internal/force_flush")
        server.wait_until_quiet()
        server.stop()  # Writes the parts still in memory, so it is part of the ingest.
        samples = figures.bytes_in(data / "data")
        result = {
            figures.INGEST: load.events / (server.cpu_seconds() - before),
            figures.MEMORY: server.peak_memory_bytes,
            figures.DISK: samples / load.events,
            figures.DISK_WITH_INDEX: (samples + figures.bytes_in(data / "indexdb")) / load.events,
        }

    with serve_weir(program, data) as server:
        result[figures.HISTORY] = load.read_rate(server, "victoria-history", server.url)
        result[figures.LAST_VALUES] = load.read_rate(
            server, "victoria-last", server.url, passes=load.last_value_passes
        )
        server.stop()
    result[figures.OMF] = result[figures.INGEST]
    return result


def serve_weir(program: Path, data: Path) -> AbstractContextManager[Server]:
    port = free_port()
    command = [
        str(program),
        f"-storageDataPath={data}",
        f"-httpListenAddr={HOST}:{port}",
        # The defaults would drop a long workload's oldest events and refuse a wide one's queries.
        "-retentionPeriod=100y",
        "-search.maxUniqueTimeseries=100000000",
        "-search.maxQueryDuration=5m",
    ]
    return serve("VictoriaMetrics", command, port, "/health")
