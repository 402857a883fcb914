"""A real OPC UA server, node-opcua, and certificates for both sides."""

import hashlib
import os
import ssl
import subprocess
from pathlib import Path
from typing import Any

from support.peer import Peer
from support.ports import ReservedPort
from support.sources import Tags, source

SCRIPTS = Path(__file__).resolve().parents[1] / "opcua"
# Where scripts/collect-dependencies.sh installs it.
MODULES = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "weir/node-opcua")


def run_node(script: Path) -> Peer:
    environment = os.environ | {"NODE_PATH": str(MODULES / "node_modules")}
    return Peer("node", script, environment=environment)


class Certificate:
    """A key and its certificate, self-signed unless it has an issuer. An authority has no URI."""

    def __init__(
        self,
        stem: Path,
        uri: str | None = "urn:test:server",
        *,
        days: int = 365,
        host: str = "DNS:plc.invalid",
        issuer: "Certificate | None" = None,
    ) -> None:
        self.pem, self.key, self.der = (stem.with_suffix(end) for end in (".pem", ".key", ".der"))
        usage = "digitalSignature,nonRepudiation,keyEncipherment,dataEncipherment,keyCertSign"
        command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", str(days)]
        command += ["-subj", f"/CN={stem.name}", "-keyout", str(self.key), "-out", str(self.pem)]
        command += ["-addext", f"keyUsage={usage}"]
        if uri:
            command += ["-addext", f"subjectAltName=URI:{uri},{host}"]
            command += ["-addext", "extendedKeyUsage=clientAuth,serverAuth"]
        if issuer:
            command += ["-CA", str(issuer.pem), "-CAkey", str(issuer.key)]
        subprocess.run(command, check=True, capture_output=True)
        self.der.write_bytes(ssl.PEM_cert_to_DER_cert(self.pem.read_text()))
        self.fingerprint = fingerprint_of(self.der)


def fingerprint_of(der: Path) -> str:
    return hashlib.sha1(der.read_bytes()).hexdigest().upper()


class Server:
    """One after another of these can use the same process, which is slow to start."""

    def __init__(self, node: Peer, folder: Path, certificate: Certificate) -> None:
        self._node = node
        self._folder = folder
        self._port = ReservedPort()
        self.port = self._port.number
        self.url = f"opc.tcp://127.0.0.1:{self.port}"
        self.certificate = certificate

    def start(self, nodes: dict[str, Any], **options: Any) -> None:
        """A node is a number, or the keys that `set` takes. The options are those of server.js."""
        files = {"certificate": str(self.certificate.pem), "key": str(self.certificate.key)}
        pairs = [[n, v if isinstance(v, dict) else {"value": v}] for n, v in nodes.items()]
        place = {"port": self.port, "folder": str(self._folder)}
        self.call("start", place | files | {"nodes": pairs} | options)

    def set(self, name: str, *values: Any, **keys: Any) -> None:
        """Each value in turn. The keys are type, status, time, dimensions and uri."""
        self.call("set", [[name, {"value": value} | keys] for value in values])

    def call(self, *command: Any) -> Any:
        return self._node.call(*command)

    def stop(self) -> None:
        self.call("stop")

    def close(self) -> None:
        self.stop()
        self._port.release()


def node_tags(*names: str, **keys: Any) -> Tags:
    return {name: {"node": f"nsu=urn:plant;s={name}"} | keys for name in names}


def opcua_source(url: str, tags: Tags, name: str = "line", **keys: Any) -> str:
    """A brisk source without security, unless the keys say otherwise; None leaves one out."""
    keys = {"url": url, "security": "none", "poll": "50ms", "sampling_interval": "0s"} | keys
    return source(name, "opcua", tags, **{k: v for k, v in keys.items() if v is not None})
