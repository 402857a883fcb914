"""Certificates, trust and logins, against a real node-opcua server."""

import shutil

from support.hub import run_weir
from support.opcua import Certificate, fingerprint_of, node_tags, opcua_source
from support.sources import status_of
from support.waiting import wait_until

POLICIES = ["Basic256Sha256", "Aes128_Sha256_RsaOaep", "Aes256_Sha256_RsaPss"]
MODES = {"encrypt": "SignAndEncrypt", "sign": "Sign"}


def secure_source(ua_server, name="line", **keys):
    tags = {f"{name}.flow": node_tags("flow")["flow"]}
    return opcua_source(ua_server.url, tags, name, **({"security": None} | keys))


def message_with(api, words, name="line"):
    def message():
        text = status_of(api, name)["message"]
        return words in text and text

    return wait_until(message, f"{name} to say {words}")


def start_trusting(start_hub, ua_server, certificate, config, tmp_path, **options):
    """A hub that the server trusts, and that has `certificate` in its trust list."""
    run_weir("opcua", "certificate", "--data", tmp_path / "prepared")
    ua_server.call("trust", "application", str(tmp_path / "prepared/opcua/certificate.der"))
    trusted = tmp_path / "prepared/opcua/trusted"
    trusted.mkdir(parents=True)
    shutil.copy(certificate.pem, trusted)
    return start_hub(config, copy_of=tmp_path / "prepared", **options)


def test_both_sides_must_trust_and_errors_say_which_does_not(start_hub, ua_server, tmp_path):
    ua_server.start({"flow": 1}, trustsEveryone=False, policies=["None", *POLICIES])
    hub = start_hub(secure_source(ua_server, timeout="2s"))
    assert ua_server.certificate.fingerprint in message_with(hub.api, "Weir does not trust")

    def trust(*options):
        return run_weir("opcua", "trust", ua_server.url, "--data", hub.data, *options)

    refused = trust("--fingerprint", "00" * 20)
    assert refused.returncode != 0 and ua_server.certificate.fingerprint in refused.stdout
    assert not (hub.data / "opcua/trusted").exists()
    assert trust("--fingerprint", ua_server.certificate.fingerprint.lower()).returncode == 0

    own = hub.data / "opcua/certificate.der"
    fingerprint = fingerprint_of(own)
    assert fingerprint in message_with(hub.api, "does not trust Weir's certificate")
    assert ua_server.call("sessions")["made"] == 0 and hub.api.last() == {}
    ua_server.call("trust", "application", str(own))
    hub.restart()
    hub.api.wait_for_last("line.flow", Value=1)
    assert ua_server.call("sessions")["security"] == [["SignAndEncrypt", "Aes256_Sha256_RsaPss"]]
    assert fingerprint in run_weir("opcua", "certificate", "--data", hub.data).stdout
    assert (hub.data / "opcua/identity.pem").stat().st_mode & 0o077 == 0

    ua_server.stop()
    ua_server.certificate = Certificate(tmp_path / "changed")
    ua_server.start({"flow": 2})
    assert ua_server.certificate.fingerprint in message_with(hub.api, "Weir does not trust")
    assert set(hub.api.values("line.flow")) == {1}

    renewed = run_weir("opcua", "certificate", "--renew", "--data", hub.data).stdout
    assert fingerprint not in renewed and fingerprint_of(own) in renewed


def test_every_policy_and_mode_works_and_expiry_is_warned_of(start_hub, ua_server, tmp_path):
    ua_server.start({"flow": 1}, policies=POLICIES, modes=list(MODES.values()))
    ways = {f"{mode}-{policy}": (mode, policy) for mode in MODES for policy in POLICIES}
    config = "".join(
        secure_source(ua_server, name, security=mode, policy=policy, timeout="30s")
        for name, (mode, policy) in ways.items()
    )
    own = Certificate(tmp_path / "old", "urn:test:hub", days=20)
    config += secure_source(ua_server, "old", certificate=str(own.der), private_key=str(own.key))
    config += secure_source(ua_server, "open", security="none")
    api = start_trusting(start_hub, ua_server, ua_server.certificate, config, tmp_path).api

    for name in [*ways, "old"]:
        api.wait_for_last(f"{name}.flow", Value=1, Quality="Good")
    used = {tuple(pair) for pair in ua_server.call("sessions")["security"]}
    assert used == {(MODES[mode], policy) for mode, policy in ways.values()}
    assert own.fingerprint in message_with(api, "expires at", "old")
    assert "it offers encrypt" in message_with(api, "does not offer", "open")


def test_a_server_without_security_is_not_used_by_default(start_hub, ua_server):
    ua_server.start({"flow": 1}, policies=["None"], modes=["None"])
    api = start_hub(secure_source(ua_server)).api
    assert "it offers none" in message_with(api, 'does not offer security = "encrypt"')
    assert ua_server.call("sessions")["made"] == 0


def test_logins_by_password_and_certificate(start_hub, ua_server, tmp_path):
    ua_server.start({"flow": 1}, users={"ana": "hunter2"})
    user, stranger = (
        Certificate(tmp_path / "ana", "urn:ana"),
        Certificate(tmp_path / "eve", "urn:e"),
    )
    ua_server.call("trust", "user", str(user.der))
    logins = {
        "password": {"username": "ana", "password": "${PASSWORD}"},
        "open": {"username": "ana", "password": "${PASSWORD}", "security": "none"},
        "key": {"user_certificate": str(user.pem), "user_key": str(user.key)},
        "wrong": {"username": "ana", "password": "hunter3"},
        "stranger": {"user_certificate": str(stranger.pem), "user_key": str(stranger.key)},
        "anonymous": {},
    }
    config = "".join(secure_source(ua_server, name, **keys) for name, keys in logins.items())
    hub = start_trusting(
        start_hub,
        ua_server,
        ua_server.certificate,
        config,
        tmp_path,
        environment={"PASSWORD": "hunter2"},
    )
    for name in ("password", "open", "key"):
        hub.api.wait_for_last(f"{name}.flow", Value=1, Quality="Good")
    for name in ("wrong", "stranger", "anonymous"):
        message_with(hub.api, "cannot log in", name)

    hub.api.send("PATCH", "/weir/v1/sources/password", {"poll": "1s"}, status=200)
    shown = [hub.api.status(), hub.api.get("/weir/v1/sources"), hub.stderr]
    assert "hunter" not in str(shown) + (hub.data / "sources/password.json").read_text()
    command = ["opcua", "browse", ua_server.url, "--data", hub.data, "--username", "ana"]
    assert "Plant.flow" in run_weir(*command, WEIR_SOURCE_PASSWORD="hunter2").stdout


def test_an_authority_vouches_only_for_the_host_that_it_named(start_hub, ua_server, tmp_path):
    authority = Certificate(tmp_path / "authority", None)
    ua_server.certificate = Certificate(tmp_path / "issued", host="IP:127.0.0.1", issuer=authority)
    ua_server.start({"flow": 1})
    config = secure_source(ua_server)
    config += secure_source(ua_server, "alias").replace("127.0.0.1", "localhost")
    api = start_trusting(start_hub, ua_server, authority, config, tmp_path).api
    api.wait_for_last("line.flow", Value=1)
    assert "hostname mismatch" in message_with(api, "Weir does not trust", "alias")
