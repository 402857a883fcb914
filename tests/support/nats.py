"""A real nats-server with JetStream, and just enough of a client."""

import base64
import binascii
import json
import os
import socket
import subprocess
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from support.jobs import Inbox
from support.ports import ReservedPort
from support.waiting import PATIENCE_SECONDS, wait_until

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weir"


class Nats(Inbox):
    """Keeps its port and its streams across `stop` and `start`. Its one stream is PLANT."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self._folder = folder
        self._port = ReservedPort()
        self.port = self._port.number
        self.url = f"nats://127.0.0.1:{self.port}"
        self.destination = {"type": "nats", "url": self.url, "subject": "plant.{stream}"}
        self.subscription = {"type": "nats", "url": self.url, "stream": "PLANT"}
        self._process: subprocess.Popen[bytes] | None = None
        self._read: list[Any] = []

    def start(self, more: str = "", *, jetstream: bool = True) -> "Nats":
        config, log = self._folder / "nats.conf", self._folder / "log"
        storage = f'jetstream {{ store_dir: "{self._folder}", sync_interval: always }}\n'
        config.write_text(f"listen: 127.0.0.1:{self.port}\n{storage * jetstream}{more}\n")
        with log.open("wb") as messages:
            self._process = process = subprocess.Popen(
                [CACHE / "nats-server/sbin/nats-server", "-c", config], stderr=messages
            )

        def is_ready() -> bool:
            assert process.poll() is None, log.read_text()
            return "Server is ready" in log.read_text()

        wait_until(is_ready, "nats-server to be ready")
        return self

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.wait()

    def close(self) -> None:
        self.stop()
        self._port.release()

    def request(self, subject: str, *bodies: str) -> list[Any]:
        with (
            socket.create_connection(("127.0.0.1", self.port), PATIENCE_SECONDS) as connection,
            connection.makefile("rb") as lines,
        ):
            text = "".join(f"PUB {subject} me {len(b.encode())}\r\n{b}\r\n" for b in bodies)
            connection.sendall(f'CONNECT {{"verbose":false}}\r\nSUB me 1\r\n{text}'.encode())
            replies: list[Any] = []
            while len(replies) < len(bodies):
                line = lines.readline()
                assert line and not line.startswith(b"-ERR"), line
                if line.startswith(b"MSG"):
                    replies.append(json.loads(lines.read(int(line.split()[-1]) + 2)))
            return replies

    def api(self, subject: str, **body: Any) -> Any:
        (reply,) = self.request(f"$JS.API.{subject}", json.dumps(body) if body else "")
        assert "error" not in reply, reply
        return reply

    def set_stream(self, action: str = "CREATE", **settings: Any) -> "Nats":
        self.api(f"STREAM.{action}.PLANT", name="PLANT", subjects=["plant.>"], **settings)
        return self

    def publish(self, *bodies: str, key: str = "north") -> None:
        assert all("seq" in reply for reply in self.request(f"plant.{key}", *bodies))

    def messages(self) -> list[tuple[str, bytes]]:
        """Subjects and bodies."""
        last = self.api("STREAM.INFO.PLANT")["state"]["last_seq"]
        wanted = [json.dumps({"seq": n + 1}) for n in range(len(self._read), last)]
        found = [each["message"] for each in self.request("$JS.API.STREAM.MSG.GET.PLANT", *wanted)]
        self._read += sorted(found, key=lambda message: message["seq"])
        return [(each["subject"], base64.b64decode(each["data"])) for each in self._read]

    def payloads(self) -> list[bytes]:
        return [body for _, body in self.messages()]

    def unacknowledged(self) -> int:
        consumers = self.api("CONSUMER.LIST.PLANT")["consumers"]
        (durable,) = (each for each in consumers if "durable_name" in each["config"])
        return int(durable["num_pending"] + durable["num_ack_pending"])


class Identity:
    """An NKey of an `operator`, `account` or `user`."""

    def __init__(self, role: str) -> None:
        self.role = role
        seed, prefix = os.urandom(32), (ord(role[0]) - ord("a")) << 3
        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        raw = self._key.public_key().public_bytes(
            serialization.Encoding.Raw, serialization.PublicFormat.Raw
        )
        self.public = _nkey(bytes([prefix]) + raw)
        self.seed = _nkey(bytes([0x90 | prefix >> 5, (prefix & 31) << 3]) + seed)

    def vouch_for(self, other: "Identity") -> str:
        limits = dict.fromkeys(("subs", "data", "payload", "conn"), -1)
        details = {"type": other.role, "version": 2, "limits": limits} | limits
        claims = {"iss": self.public, "sub": other.public, "iat": 1, "nats": details}
        parts = [{"typ": "JWT", "alg": "ed25519-nkey"}, claims]
        signed = ".".join(_base64(json.dumps(part).encode()) for part in parts)
        return f"{signed}.{_base64(self._key.sign(signed.encode()))}"

    def credentials_for(self, user: "Identity") -> str:
        parts = {"NATS USER JWT": self.vouch_for(user), "USER NKEY SEED": user.seed}
        return "".join(
            f"-----BEGIN {name}-----\n{text}\n------END {name}------\n\n"
            for name, text in parts.items()
        )


def _nkey(raw: bytes) -> str:
    checksum = binascii.crc_hqx(raw, 0).to_bytes(2, "little")
    return base64.b32encode(raw + checksum).decode().rstrip("=")


def _base64(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")
