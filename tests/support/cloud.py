"""Stand-ins for the clouds' MQTT front ends, written from their published rules.

Like the real ones, they speak only MQTT 3.1.1 over TLS, and close the connection on whatever they
do not allow. Each such case is kept in `violations`.
"""

import base64
import hmac
import re
import socket
import socketserver
import ssl
import struct
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from typing import Any, BinaryIO
from urllib.parse import parse_qsl, unquote

import jwt

from support.jobs import Inbox

CONNECT, PUBLISH, PING, DISCONNECT = 1, 3, 12, 14


@dataclass
class Login:
    client_id: str
    username: str | None
    password: str | None
    keep_alive: int
    common_name: str | None
    alpn: str | None
    server_name: str | None
    expiry: float = float("inf")


@dataclass
class Publication:
    topic: str
    payload: bytes
    time: float


def _text(source: BinaryIO) -> str:
    return source.read(struct.unpack(">H", source.read(2))[0]).decode()


def _packet(source: BinaryIO) -> tuple[int, BinaryIO] | None:
    if not (first := source.read(1)):
        return None
    length = shift = 0
    while True:
        byte = source.read(1)[0]
        length |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            return first[0], BytesIO(source.read(length))


class Cloud(Inbox):
    def __init__(self, tls: ssl.SSLContext) -> None:
        self.is_up = True
        self.logins: list[Login] = []
        self.publications: list[Publication] = []
        self.violations: list[str] = []
        self._sockets: dict[str, socket.socket] = {}
        tls.sni_callback = lambda connection, name, _: setattr(connection, "wanted_name", name)
        self._tls = tls
        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), self._serve)  # type: ignore[arg-type]
        self._server.daemon_threads = True
        self.port = self._server.server_address[1]
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def check_login(self, login: Login) -> None:
        raise NotImplementedError

    def check_publication(self, login: Login, topic: str, payload: bytes) -> None:
        raise NotImplementedError

    def payloads(self) -> list[bytes]:
        return [each.payload for each in self.publications[:]]

    def go_down(self) -> None:
        self.is_up = False
        for connection in list(self._sockets.values()):
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)

    def close(self) -> None:
        self.go_down()
        self._server.shutdown()
        self._server.server_close()

    def _serve(self, plain: socket.socket, *_: Any) -> None:
        if not self.is_up:
            return
        with (
            suppress(OSError, IndexError),
            self._tls.wrap_socket(plain, server_side=True) as connection,
        ):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            try:
                with connection.makefile("rb") as source:
                    self._converse(connection, source)
            except AssertionError as violation:
                self.violations.append(str(violation))

    def _converse(self, connection: ssl.SSLSocket, source: BinaryIO) -> None:
        if not (packet := _packet(source)):
            return
        login = self._read_login(connection, packet[1])
        try:
            self.check_login(login)
        except (AssertionError, jwt.PyJWTError) as refusal:
            connection.sendall(b"\x20\x02\x00\x05")
            raise AssertionError(f"refused login: {refusal}") from refusal
        self.logins.append(login)
        self._sockets[login.client_id] = connection
        connection.sendall(b"\x20\x02\x00\x00")

        while (packet := _packet(source)) and packet[0] >> 4 != DISCONNECT:
            first, body = packet
            assert self._sockets[login.client_id] is connection, "two connections for one identity"
            assert time.time() < login.expiry, "the token has expired"
            if first >> 4 == PING:
                connection.sendall(b"\xd0\x00")
                continue
            assert first & 0xF7 == PUBLISH << 4 | 2, "only publications at QoS 1, without retain"
            topic, number, payload = _text(body), body.read(2), body.read()
            self.check_publication(login, topic, payload)
            self.publications.append(Publication(topic, payload, time.monotonic()))
            connection.sendall(b"\x40\x02" + number)

    def _read_login(self, connection: ssl.SSLSocket, body: BinaryIO) -> Login:
        protocol, (level, flags, keep_alive) = _text(body), struct.unpack(">BBH", body.read(4))
        assert (protocol, level) == ("MQTT", 4), "only MQTT 3.1.1"
        assert not flags & 0x04, "no will"
        certificate: Any = connection.getpeercert()
        return Login(
            _text(body),
            _text(body) if flags & 0x80 else None,
            _text(body) if flags & 0x40 else None,
            keep_alive,
            certificate["subject"][0][0][1] if certificate else None,
            connection.selected_alpn_protocol(),
            getattr(connection, "wanted_name", None),
        )


class AzureHub(Cloud):
    """Knows the device `device`, by this key or else by its certificate."""

    KEY = base64.b64encode(bytes(range(32))).decode()

    def check_login(self, login: Login) -> None:
        assert login.client_id == "device"
        assert login.username == "localhost/device/?api-version=2021-04-12"
        assert login.keep_alive <= 1177
        if login.password is None:
            assert login.common_name == "device"
            return
        scheme, fields = login.password.split(" ")
        token = dict(field.split("=") for field in fields.split("&"))
        assert scheme == "SharedAccessSignature" and token["sr"] == "localhost%2Fdevices%2Fdevice"
        signed = hmac.digest(
            base64.b64decode(self.KEY), f"{token['sr']}\n{token['se']}".encode(), "sha256"
        )
        assert base64.b64decode(unquote(token["sig"])) == signed, "wrong signature"
        login.expiry = int(token["se"])
        assert time.time() < login.expiry

    def check_publication(self, login: Login, topic: str, payload: bytes) -> None:
        prefix, _, bag = topic.rpartition("/")
        assert prefix == "devices/device/messages/events"
        properties = dict(parse_qsl(bag))
        assert len(payload) + sum(map(len, [*properties, *properties.values()])) <= 256 * 1024
        assert len(properties["$.mid"]) <= 128


class AwsCore(Cloud):
    def check_login(self, login: Login) -> None:
        assert (login.common_name, login.server_name) == ("device", "localhost")
        assert login.username is None and 30 <= login.keep_alive <= 1200

    def check_publication(self, login: Login, topic: str, payload: bytes) -> None:
        assert topic.startswith("plant/"), "the policy does not allow it"
        assert len(payload) <= 131_072 and len(topic.encode()) <= 256 and topic.count("/") <= 7


class GoogleCore(Cloud):
    decode: Callable[[str], Any]  # Checks a token's signature and audience.

    def check_login(self, login: Login) -> None:
        assert login.client_id == "projects/plant/locations/europe-west1/registries/all/devices/dev"
        assert login.username and login.password
        assert re.fullmatch(r"[\w-]+\.[\w-]+\.[\w-]+", login.password), "strict base64url"
        assert jwt.get_unverified_header(login.password)["typ"] == "JWT"
        claims = self.decode(login.password)
        assert claims["aud"] == "plant" and claims["exp"] - claims["iat"] <= 86_400
        login.expiry = claims["exp"]

    def check_publication(self, login: Login, topic: str, payload: bytes) -> None:
        assert re.fullmatch(r"/devices/dev/events(/.+)?", topic) and len(payload) <= 256_000
