"""The far ends of the forwarding benchmarks. They count Weir's records as those arrive."""

import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from racer.server import HOST, free_port, serve, wait_until


class Count:
    def __init__(self) -> None:
        self.records = 0

    def add(self, part_of_messages: bytes) -> None:
        # Each record of the workload has one brace, wherever the bytes are cut.
        self.records += part_of_messages.count(b"{")


@contextmanager
def web_service(port: int) -> Iterator[Count]:
    count = Count()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(204)
            self.end_headers()
            count.add(body)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer((HOST, port), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield count
        finally:
            server.shutdown()


@contextmanager
def broker(folder: Path, topic: str) -> Iterator[tuple[int, Count]]:
    """A mosquitto, and what a subscriber at QoS 1 gets from it."""
    port, count = free_port(), Count()
    settings = folder / "mosquitto.conf"
    settings.write_text(
        f"listener {port} {HOST}\nallow_anonymous true\n"
        "max_queued_messages 0\nset_tcp_nodelay true\n"
    )
    client = ["-h", HOST, "-p", str(port), "-t", topic, "-q", "1"]
    with serve("mosquitto", ["/usr/sbin/mosquitto", "-c", settings], port):
        # A retained message shows when the subscription stands.
        subprocess.run(["mosquitto_pub", *client, "-r", "-m", "{"], check=True)
        with subprocess.Popen(
            ["mosquitto_sub", *client], stdout=subprocess.PIPE, bufsize=0
        ) as subscriber:

            def read() -> None:
                while subscriber.stdout and (data := subscriber.stdout.read(1 << 20)):
                    count.add(data)

            reader = threading.Thread(target=read)
            reader.start()
            try:
                wait_until(lambda: count.records == 1, "the subscription")
                count.records = 0
                yield port, count
            finally:
                subscriber.kill()
                reader.join()
