"""A web service on loopback that answers as a test tells it to."""

import gzip
import ssl
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from support.jobs import Inbox


@dataclass
class Reply:
    status: int = 204
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: bytes  # Inflated.
    time: float
    status: int | None = None


class WebService(Inbox):
    """`answer` gives a reply, a status, or None to hang up."""

    def __init__(self, tls: ssl.SSLContext | None = None) -> None:
        self.answer: Callable[[Request], Reply | int | None] = lambda _: 204
        self.requests: list[Request] = []
        service = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_POST(self) -> None:
                body = self.rfile.read(length := int(self.headers["Content-Length"]))
                if len(body) < length:
                    return
                if "gzip" in (self.headers["Content-Encoding"], self.headers["compression"]):
                    body = gzip.decompress(body)
                request = Request(self.command, self.path, self.headers, body, time.monotonic())
                service.requests.append(request)
                reply = service.answer(request)
                if reply is None:
                    self.close_connection = True
                    return
                reply = reply if isinstance(reply, Reply) else Reply(reply)
                request.status = reply.status
                self.send_response(reply.status)
                for name, value in (
                    {"Content-Length": str(len(reply.body))} | reply.headers
                ).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.body)

            do_PUT = do_POST

            def log_message(self, format: str, *args: Any) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # type: ignore[method-assign]
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        self.destination = f'type = "http"\nurl = "{self.url}/in"\n'
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def fail(self, status: int | None = 503) -> None:
        self.answer = lambda _: status

    def recover(self) -> None:
        self.answer = lambda _: 204

    def payloads(self) -> list[bytes]:
        return [request.body for request in self.requests[:] if request.status == 204]

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
