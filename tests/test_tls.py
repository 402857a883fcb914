import json
import re
import subprocess

import pytest
import requests
from support.client import Client
from support.hub import PROGRAM, SANITIZER_REPORT, run_weir
from support.waiting import PATIENCE_SECONDS


class Server:
    """A hub with any address and scheme. Tests reach it only through loopback."""

    def __init__(self, folder, listen, server_table="", *options):
        self.data = folder / "data"
        (folder / "weir.toml").write_text(f"[server]\n{server_table}")
        command = [
            "serve",
            f"--config={folder}/weir.toml",
            f"--data={self.data}",
            f"--listen={listen}:0",
            *options,
        ]
        self._process = subprocess.Popen([PROGRAM, *command], stderr=subprocess.PIPE, text=True)
        found = next(
            filter(
                None,
                (re.search(r"serving on (\w+)://.*:(\d+) ", line) for line in self._process.stderr),
            )
        )
        self.url = f"{found[1]}://127.0.0.1:{found[2]}"

    def client(self, certificate=None):
        client = Client(self.url)
        client._session.verify = str(certificate) if certificate else True
        client.log_in(json.loads((self.data / "admin.json").read_text()))
        return client

    def close(self):
        if self._process.poll() is None:
            self._process.terminate()
            assert not SANITIZER_REPORT.search(
                self._process.communicate(timeout=PATIENCE_SECONDS)[1]
            )
        assert self._process.returncode == 0


def make_certificate(folder, name):
    command = (
        "openssl req -x509 -newkey ed25519 -nodes -subj /CN=t -addext subjectAltName=IP:127.0.0.1"
        f" -out {name}.pem -keyout {name}.key"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)


def test_listening_beyond_loopback_turns_tls_on_with_a_certificate_that_is_kept(tmp_path, cleanup):
    server = cleanup(Server(tmp_path, "0.0.0.0"))
    certificate = server.data / "tls/certificate.pem"
    assert server.url.startswith("https:")
    assert (server.data / "tls/key.pem").stat().st_mode & 0o077 == 0
    api = server.client(certificate)
    api.write_lines("".join(f"m v={n} {n}\n" for n in range(30_000)), precision="s")
    assert [each["Value"] for each in api.history()["m.v"]] == list(range(30_000))
    assert api.get("/identity/.well-known/openid-configuration")["token_endpoint"].startswith(
        server.url
    )
    assert "m.v" in run_weir("streams", "--data", server.data).stdout

    with pytest.raises(requests.exceptions.SSLError):
        server.client()
    assert "https://" in Client(server.url.replace("https", "http")).refusal(
        "GET", "/healthz", status=400
    )
    refused = run_weir("streams", "--url", server.url, WEIR_CLIENT_ID="a", WEIR_CLIENT_SECRET="b")
    assert refused.returncode == 1 and "certificate" in refused.stderr

    before = certificate.read_text()
    server.close()
    assert cleanup(Server(tmp_path, "0.0.0.0")).client(certificate).stream_ids() == ["m.v"]
    assert certificate.read_text() == before


def test_the_user_s_certificate_is_used_and_checked(tmp_path, cleanup):
    for name in ("own", "other"):
        make_certificate(tmp_path, name)
    server = cleanup(Server(tmp_path, "127.0.0.1", 'certificate = "own.pem"\nkey = "own.key"'))
    assert server.client(tmp_path / "own.pem").stream_ids() == []
    server.close()

    for table, words in [
        ('certificate = "own.pem"\nkey = "other.key"', "other.key is not the unencrypted PEM key"),
        ('certificate = "missing.pem"\nkey = "own.key"', "missing.pem: No such file"),
        ('certificate = "own.pem"', "give both"),
    ]:
        (tmp_path / "weir.toml").write_text(
            f'[server]\ndata = "data"\nlisten = "127.0.0.1:0"\n{table}'
        )
        result = run_weir("serve", "--config", tmp_path / "weir.toml")
        assert result.returncode == 1 and words in result.stderr


def test_plain_http_beyond_loopback_only_on_request(tmp_path, cleanup):
    server = cleanup(Server(tmp_path, "0.0.0.0", "plain_http = true"))
    assert server.url.startswith("http:") and server.client().stream_ids() == []


def test_a_lost_administrator_s_secret_can_be_replaced(tmp_path, cleanup):
    server = cleanup(Server(tmp_path, "127.0.0.1"))
    old = server.client()
    server.close()
    (server.data / "admin.json").unlink()
    server = cleanup(Server(tmp_path, "127.0.0.1", "", "--reset-admin"))
    assert server.client().stream_ids() == []
    Client(server.url, old.token).refusal("GET", "~/Streams", status=401)
