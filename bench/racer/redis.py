"""Redis' turn. Only its reads are timed, so it keeps everything in memory and saves nothing."""

import re
import subprocess
from pathlib import Path

from racer import figures
from racer.load import Load
from racer.server import HOST, free_port, serve


def version(program: Path) -> str:
    match = re.search(r"v=(\S+)", subprocess.check_output([program, "--version"], text=True))
    return f"Redis {match[1] if match else '(version unknown)'}"


def measure(program: Path, load: Load, data: Path) -> figures.Figures:
    port = free_port()
    command = [str(program), "--bind", HOST, "--port", str(port), "--dir", str(data), "--save", ""]
    with serve("Redis", command, port) as server:
        load.run("redis-write", HOST, str(port))
        rate = load.read_rate(server, "redis-feed", HOST, str(port))
        server.stop()
    return {figures.FEED: rate}
