"""The stream reader node, in a real Node-RED."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from support.client import Client
from support.hub import PROGRAM
from support.ports import ReservedPort
from support.reader import values_of
from support.sds import at, event
from support.waiting import PATIENCE_SECONDS, wait_until

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
NODE_RED = CACHE / "weir/node-red/node_modules/node-red/red.js"
NODES = Path(__file__).parent.parent / "integrations/node-red"

pytestmark = pytest.mark.heavy


@pytest.fixture
def node_red(tmp_path, cleanup):
    port = ReservedPort()
    settings = {
        "uiHost": "127.0.0.1",
        "uiPort": port.number,
        "nodesDir": str(NODES),
        "weirProgram": str(PROGRAM),
        "credentialSecret": False,
        "telemetry": {"enabled": False},
        "externalModules": {"palette": {"allowInstall": False}},
    }
    (tmp_path / "settings.js").write_text(f"module.exports = {json.dumps(settings)}")
    with subprocess.Popen(["node", NODE_RED, "--userDir", tmp_path]) as process:
        try:
            wait_until(port.is_listening, "Node-RED to listen")
            yield cleanup(Client(f"http://127.0.0.1:{port.number}"))
        finally:
            process.terminate()
            process.wait(PATIENCE_SECONDS)
            port.release()


def post(node_red, path, body, status):
    headers = {"Content-Type": "application/json"}
    return node_red.send("POST", path, body, headers=headers, status=status)


def deploy(node_red, name, reader):
    """GET /NAME then sends a message through the reader, and answers with what came out."""
    answer = "const {req, res, ...rest} = msg; return {res, payload: rest};"
    chain = [
        {"id": "in", "type": "http in", "url": f"/{name}", "method": "get"},
        {"id": "reader", "type": "weir-read", **reader},
        {"id": "answer", "type": "function", "func": answer},
        {"id": "out", "type": "http response"},
    ]
    for node, following in zip(chain, [*chain[1:], None], strict=True):
        node |= {"z": "tab", "wires": [[following["id"]]] if following else []}
    post(node_red, "/flows", [{"id": "tab", "type": "tab"}, *chain], 204)

    def first_answer():
        reply = node_red.send("GET", f"/{name}?topic=kept", status=None)
        return reply.ok and reply.json()

    return wait_until(first_answer, "the flow to start")


def test_the_node_picks_polls_and_cleans_up(hub, api, node_red, tmp_path):
    for stream, name in [("a", "Pump 1"), ("--b", "Pump 2"), ("c", "Fan")]:
        api.create_stream(stream, Name=name)
        api.insert(stream, [event(0, 0)])
    (tmp_path / "listed").write_text('[{"id":"c"}]')
    login = {"clientId": hub.credentials["client_id"]}
    place = {
        "url": hub.url,
        "credentials": {**login, "clientSecret": hub.credentials["client_secret"]},
    }
    chosen = {"search": "Pump 1", "streams": [{"id": "--b"}], "resourceFile": f"{tmp_path}/listed"}

    first = deploy(node_red, "changes", {**place, **chosen})
    assert values_of(first) == [("a", 0), ("--b", 0), ("c", 0)]
    assert (first["crosser"], first["payload"]) == ({"success": True}, {"topic": "kept"})
    api.insert("a", [event(1, 1)])
    api.remove("c", at(0))
    second = node_red.get("/changes")
    assert (values_of(second), second["dataRemoved"][0]["Id"]) == ([("a", 1)], "c")

    # The picker uses the stored secret, but only for the address that it was stored with.
    query = {"id": "reader", "url": hub.url, "search": "pump*", **login}
    found = post(node_red, "/weir-read/search", query, 200).json()
    assert [stream["name"] for stream in found] == ["Pump 1", "Pump 2"]
    refused = post(node_red, "/weir-read/search", {**query, "url": hub.url + "/"}, 400).json()
    assert "WEIR_CLIENT_SECRET" in refused["message"]

    polling = {**place, "search": "Pump 1", "changeBroker": False, "target": "latest"}
    for message in (deploy(node_red, "last", polling), node_red.get("/last")):
        assert [entry["Value"] for entry in message["latest"]] == [1]
    assert api.get("~/signups")["signups"] == []

    failed = deploy(node_red, "nothing", place)["crosser"]
    assert not failed["success"] and "at least one stream" in failed["message"]
