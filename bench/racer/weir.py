"""Weir's turn, with its default settings: tokens are checked and writes are synced."""

import json
import subprocess
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode

from racer import figures
from racer.load import Load
from racer.server import HOST, Server, free_port, serve


def version(program: Path) -> str:
    result = subprocess.run([program, "--version"], capture_output=True, text=True)
    words = result.stdout.split()
    return f"Weir {words[-1] if words and result.returncode == 0 else '(version unknown)'}"


def measure(program: Path, load: Load, data: Path) -> figures.Figures:
    omf = _measure_omf(program, load, data / "omf")
    return _measure_line_protocol(program, load, data / "lines") | {figures.OMF: omf}


def _measure_omf(program: Path, load: Load, data: Path) -> float:
    with serve_weir(program, data) as server:
        load = replace(load, token=fetch_token(server, data))
        before = server.cpu_seconds()
        load.write(server, "write-omf", "/api/v1/Tenants/default/Namespaces/default/omf")
        server.wait_until_quiet()
        server.stop()
        rate = load.events / (server.cpu_seconds() - before)
    with serve_weir(program, data) as server:
        load.run("weir-history", server.url)
        server.stop()
    return rate


def _measure_line_protocol(program: Path, load: Load, data: Path) -> figures.Figures:
    with serve_weir(program, data) as server:
        load = replace(load, token=fetch_token(server, data))
        feed = load.run("weir-signup", server.url)
        server.wait_until_quiet()
        before = server.cpu_seconds()
        load.write(server)
        server.wait_until_quiet()
        server.stop()  # Flushes the memory table, so it is part of the ingest.
        history = data / "namespaces/default/default/history"
        result = {
            figures.INGEST: load.events / (server.cpu_seconds() - before),
            figures.MEMORY: server.peak_memory_bytes,
            figures.DISK: figures.bytes_in(history, "*.seg") / load.events,
            figures.DISK_WITH_INDEX: figures.bytes_in(history) / load.events,
        }

    with serve_weir(program, data) as server:
        position = f"--signup={feed['signup']}", f"--bookmark={feed['bookmark']}"
        result[figures.FEED] = load.read_rate(server, "weir-feed", server.url, *position)
        result[figures.HISTORY] = load.read_rate(server, "weir-history", server.url)
        result[figures.LAST_VALUES] = load.read_rate(
            server, "weir-last", server.url, passes=load.last_value_passes
        )
        server.stop()
    return result


def serve_weir(program: Path, data: Path) -> AbstractContextManager[Server]:
    port = free_port()
    command = [str(program), "serve", "--data", str(data), "--listen", f"{HOST}:{port}"]
    return serve("Weir", command, port, "/healthz")


def fetch_token(server: Server, data: Path) -> str:
    admin = json.loads((data / "admin.json").read_text())
    form = {
        "grant_type": "client_credentials",
        "client_id": admin["client_id"],
        "client_secret": admin["client_secret"],
    }
    reply = json.loads(server.request("/identity/connect/token", urlencode(form)))
    return str(reply["access_token"])
