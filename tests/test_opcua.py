"""The OPC UA source, against a real node-opcua server."""

import csv
import io
import json
import struct

import pytest
from support.broker import mqtt_job
from support.client import Signup, events_by_stream
from support.hub import run_weir
from support.opcua import node_tags, opcua_source
from support.proxy import Proxy
from support.sources import history_of, last_values, status_of
from support.waiting import wait_until

EARLIER = "2020-02-03T04:05:06.789Z"
GUID = "0a1b2c3d-0000-4000-8000-00aa00bb00cc"

# What the server is given for each type, and what the tag then holds.
BUILT_IN_TYPES = {
    "Boolean": (True, True),
    "SByte": (-128, -128),
    "Byte": (255, 255),
    "Int16": (-32768, -32768),
    "UInt16": (65535, 65535),
    "Int32": (-(2**31), -(2**31)),
    "UInt32": (2**32 - 1, 2**32 - 1),
    "Int64": (str(-(2**63)), -(2**63)),
    "UInt64": (str(2**64 - 1), 2**64 - 1),
    "Float": (86.3, 86.3),
    "Double": (0.1 + 0.2, 0.1 + 0.2),
    "String": ('"Öl" \n', '"Öl" \n'),
    "DateTime": (EARLIER, EARLIER),
    "Guid": (GUID, GUID),
    "ByteString": ("AQID/w==", "AQID/w=="),
    "XmlElement": ("<a/>", "<a/>"),
    "NodeId": ("ns=2;s=x", "nsu=urn:plant;s=x"),
    "ExpandedNodeId": ("ns=2;i=5", "ns=2;i=5"),
    "StatusCode": ("BadSensorFailure", "BadSensorFailure"),
    "QualifiedName": ("Pump", "0:Pump"),
    "LocalizedText": ("Läuft", "Läuft"),
}


def healthy(api, name="line"):
    api.wait_for_status("sources", name, state="ok")
    return api


@pytest.mark.parametrize("mode", ["subscribe", "poll"])
def test_every_built_in_type_arrives_alone_and_in_an_array(start_hub, ua_server, mode):
    nodes, expected = {}, {}
    for kind, (given, stored) in BUILT_IN_TYPES.items():
        nodes |= {kind: {"type": kind, "value": given}}
        nodes |= {f"{kind}s": {"type": kind, "value": [given] * 2}}
        expected |= {kind: stored, f"{kind}s": [stored] * 2}
    nodes["range"] = {"type": "ExtensionObject", "value": {"low": 1, "high": 2.5}}
    nodes["nested"] = {"type": "DataValue", "value": 4.5}
    nodes["mixed"] = {"type": "Variant", "value": [1.5]}
    ua_server.start(nodes)
    found = last_values(
        healthy(start_hub(opcua_source(ua_server.url, node_tags(*nodes), mode=mode)).api)
    )
    assert json.loads(found.pop("range")) == {"Low": 1, "High": 2.5}
    assert json.loads(found.pop("nested"))["Value"]["Body"] == 4.5
    assert [json.loads(item)["Body"] for item in found.pop("mixed")] == [1.5]
    assert found == expected


def test_changes_keep_their_order_quality_and_source_time(start_hub, ua_server):
    ua_server.start(
        {"flow": {"value": 1, "time": EARLIER}, "count": {"type": "Int64", "value": 2**53}}
    )
    tags = node_tags("flow") | node_tags("count", deadband=0.5)
    hub = start_hub(opcua_source(ua_server.url, tags))
    api = healthy(hub.api)
    ua_server.set("flow", *range(2, 40))
    ua_server.set("flow", 40, status="UncertainLastUsableValue")
    ua_server.set("flow", 0, status="BadSensorFailure")
    ua_server.set("flow", "NaN", "Infinity")
    ua_server.set("flow", 41, time=EARLIER)
    ua_server.set("count", str(2**53 + 1), type="Int64")
    last = api.wait_for_last("flow", Value=41)
    api.wait_for_last("count", Value=2**53 + 1)

    assert api.window("flow")[0]["Timestamp"] == EARLIER
    assert last["SourceTime"] == EARLIER < last["Timestamp"]
    expected = [(value, "Good", None) for value in range(1, 40)] + [
        (40, "Uncertain", "UncertainLastUsableValue"),
        (40, "Bad", "BadSensorFailure"),
        ("NaN", "Bad", "not a finite number"),
        ("Infinity", "Bad", "not a finite number"),
        (41, "Good", None),
    ]
    # The server sends its present values again to a hub that restarts.
    hub.restart()
    assert history_of(healthy(api), "flow", "Value", "Quality", "Reason") == expected
    assert ua_server.call("sessions")["open"] == 1


def test_a_queue_that_overflows_is_counted(start_hub, ua_server):
    ua_server.start({"flow": 0})
    api = healthy(start_hub(opcua_source(ua_server.url, node_tags("flow"), queue_size=3)).api)
    ua_server.set("flow", *range(1, 50))
    api.wait_for_last("flow", Value=49, Quality="Good")
    wait_until(lambda: status_of(api, "line")["overflows"] > 0, "the count")


def test_arrays_change_length_and_a_matrix_is_bad(start_hub, ua_server, broker, subscriber):
    samples = {"Float": [1.5, 2.5, 3.5], "Byte": [1, 2, 255], "Boolean": [True, False, True]}
    ua_server.start({kind: {"type": kind, "value": values} for kind, values in samples.items()})
    api = healthy(
        start_hub(opcua_source(ua_server.url, node_tags(*samples)) + mqtt_job(broker.port)).api
    )
    signup = Signup(api, *samples)
    for kind, values in samples.items():
        ua_server.set(kind, values[:1], [], type=kind)
        api.wait_for_last(kind, Value=[])
        assert api.values(kind) == [values, values[:1], []]
    fed = {tag: [e["Value"] for e in each] for tag, each in events_by_stream(signup.read()).items()}
    assert fed == {kind: [values[:1], []] for kind, values in samples.items()}
    wait_until(lambda: len(subscriber.distinct_records()) == 9, "every record")
    for kind in samples:
        pushed = [each["value"] for each in subscriber.distinct_records() if each["stream"] == kind]
        assert pushed == api.values(kind)

    ua_server.set("Float", [1, 2, 3, 4], type="Float", dimensions=[2, 2])
    assert "2 dimensions" in api.wait_for_last("Float", Quality="Bad")["Reason"]


def test_tags_resume_after_a_restart_and_a_late_node_joins(start_hub, ua_server):
    names = [f"t{n}" for n in range(10)]
    ua_server.start(dict.fromkeys(names, 1))
    api = healthy(start_hub(opcua_source(ua_server.url, node_tags(*names))).api)
    ua_server.stop()
    api.wait_for_status("sources", "line", state="down")
    # A steady value comes back with the time that it had long ago.
    ua_server.start({name: {"value": 1, "time": EARLIER} for name in names[:9]})
    for name in names[:9]:
        api.wait_for_last(name, Quality="Good")
    api.wait_for_last("t9", Quality="Bad", Reason="BadNodeIdUnknown")
    assert "t9" in api.wait_for_status("sources", "line", state="degraded")["message"]

    ua_server.set("t9", 2)
    api.wait_for_last("t9", Value=2, Quality="Good")
    assert history_of(healthy(api), "t0") == [(1, "Good"), (1, "Bad"), (1, "Good")]

    ua_server.call("remove", "t9")
    api.wait_for_last("t9", Quality="Bad")
    ua_server.set("t9", 3)
    api.wait_for_last("t9", Value=3, Quality="Good")


def test_swapped_namespaces_never_swap_values(start_hub, ua_server):
    def start(*namespaces):
        ua_server.start({}, namespaces=namespaces)
        ua_server.set("flow", 1)
        ua_server.set("flow", 666, uri="urn:other")

    start("urn:plant", "urn:other")
    tags = node_tags("flow") | {"lost": {"node": "nsu=urn:missing;s=flow"}}
    polled = opcua_source(ua_server.url, {"polled": tags["flow"]}, "poller", mode="poll")
    api = start_hub(opcua_source(ua_server.url, tags) + polled).api
    for tag in ("flow", "polled"):
        api.wait_for_last(tag, Value=1)
    ua_server.stop()
    start("urn:other", "urn:plant")
    ua_server.set("flow", 2)
    for tag in ("flow", "polled"):
        api.wait_for_last(tag, Value=2, Quality="Good")
        assert set(api.values(tag)) == {1, 2}
    assert "no namespace 'urn:missing'" in api.get("/weir/v1/tags/lost")["fault"]


@pytest.mark.parametrize("hides_limits", [False, True])
def test_long_lists_are_split_to_fit_the_server(start_hub, ua_server, hides_limits):
    nodes = {f"t{n}": n for n in range(2500 if hides_limits else 500)}
    limits = {"maxNodesPerRead": 100, "maxMonitoredItemsPerCall": 100}
    capabilities = {"maxMonitoredItemsPerSubscription": 1000}
    ua_server.start(nodes, limits=limits, capabilities=capabilities, hidesLimits=hides_limits)
    tags = node_tags(*nodes)
    polled = {f"polled.{name}": keys for name, keys in tags.items()}
    config = opcua_source(ua_server.url, tags, timeout="30s")
    config += opcua_source(ua_server.url, polled, "poller", mode="poll", poll="1h", timeout="30s")
    api = healthy(healthy(start_hub(config).api), "poller")
    assert last_values(api) == nodes | {f"polled.{name}": n for name, n in nodes.items()}
    assert ua_server.call("sessions")["made"] == 2


def test_sessions_are_closed_when_disabled_and_reused_after_a_break(start_hub, ua_server, cleanup):
    ua_server.start({"flow": 0, "steady": 50}, capabilities={"maxSessions": 3})
    link = cleanup(Proxy(ua_server.port))
    url = f"opc.tcp://127.0.0.1:{link.port}"
    api = start_hub(opcua_source(url, node_tags("flow", "steady"), health_tag="up")).api
    for _ in range(5):
        healthy(api).send("PATCH", "/weir/v1/sources/line", {"active": False}, status=200)
        api.wait_for_status("sources", "line", state="inactive")
        assert ua_server.call("sessions")["open"] == 0
        wait_until(lambda: ua_server.call("sessions")["channels"] == 0, "the connection to close")
        api.send("PATCH", "/weir/v1/sources/line", {"active": True}, status=200)

    made = healthy(api) and ua_server.call("sessions")["made"]
    for value in (1, 3, 5):
        # The server sends this one, and the hub never gets it.
        link.swallowed, link.swallow_replies = b"", True
        ua_server.set("flow", value + 0.125)
        wait_until(lambda v=value: struct.pack("<d", v + 0.125) in link.swallowed, "the change")
        link.heal()
        ua_server.set("flow", value + 1)
        api.wait_for_last("flow", Value=value + 1, Quality="Good")
        healthy(api).wait_for_last("steady", Value=50, Quality="Good")
    good = [value for value, quality in history_of(api, "flow") if quality == "Good" and value]
    assert good == [1.125, 2, 3.125, 4, 5.125, 6]
    assert {"made": made, "open": 1, "subscriptions": 1}.items() <= ua_server.call(
        "sessions"
    ).items()
    assert api.values("up")[-6:] == [False, True] * 3


def test_a_server_that_falls_silent_turns_its_tags_bad(start_hub, ua_server, cleanup):
    ua_server.start({"steady": 50})
    link = cleanup(Proxy(ua_server.port))
    url = f"opc.tcp://127.0.0.1:{link.port}"
    api = healthy(start_hub(opcua_source(url, node_tags("steady"), timeout="1s")).api)
    link.swallow_replies = True
    api.wait_for_last("steady", Quality="Bad")
    assert "timed out" in wait_until(lambda: status_of(api, "line")["last_error"], "the error")
    link.heal()
    api.wait_for_last("steady", Value=50, Quality="Good")


def test_browsing_writes_a_list_that_collects_as_it_is(start_hub, ua_server, tmp_path):
    nodes = {f"Tanks.T{n}": n for n in range(120)}
    nodes["Pump1.Flow"] = {"value": 7.5, "description": "=Flow, out", "unit": "degree_celsius"}
    nodes["Pump1.In/Out"] = nodes["Pump1.in_out"] = 1
    ua_server.start(nodes, limits={"maxNodesPerBrowse": 10}, namespaces=["urn:other", "urn:plant"])

    def browse(*options):
        result = run_weir("opcua", "browse", ua_server.url, "--security", "none", *options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    subtree = browse("--root", "nsu=urn:plant;s=Pump1", "--prefix", "p1.")
    rows = list(csv.reader(io.StringIO(subtree.removeprefix("\ufeff"))))
    assert rows == [
        ["name", "node", "description", "unit"],
        ["p1.Flow", "nsu=urn:plant;s=Pump1.Flow", "'=Flow, out", "°C"],
        ["p1.In_Out", "nsu=urn:plant;s=Pump1.In/Out", "", ""],
        ["p1.in_out_2", "nsu=urn:plant;s=Pump1.in_out", "", ""],
    ]
    (tmp_path / "all.csv").write_text(browse())
    assert ua_server.call("sessions")["open"] == 0
    api = healthy(
        start_hub(opcua_source(ua_server.url, {}, tag_file=str(tmp_path / "all.csv"))).api
    )
    found = last_values(api)
    assert len(found) == len(nodes) and found["Plant.Tanks.T119"] == 119
    assert api.get("~/Streams/Plant.Pump1.Flow")["Description"] == "=Flow, out"

    missing = run_weir("opcua", "browse", ua_server.url, "--security=none", "--root=ns=1;s=none")
    assert missing.returncode != 0 and "BadNodeIdUnknown" in missing.stderr
