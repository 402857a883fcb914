import gzip
import json

import pytest
from support.client import Signup
from support.omf import SERIES, omf_headers, send_omf
from support.sds import at, event

INDEX = {"type": "string", "format": "date-time", "isindex": True}


def dynamic(name, **properties):
    return {"id": name, "type": "object", "classification": "dynamic", "properties": properties}


def data(container, *values):
    return {"containerid": container, "values": values}


@pytest.fixture
def ab(api):
    send_omf(api, "type", [SERIES])
    send_omf(api, "container", [{"id": name, "typeid": "Series"} for name in "ab"])
    return api


def test_types_map_to_sds_codes_and_values_read_back(api):
    state = {
        "id": "State",
        "enum": {"values": [{"name": "Off", "value": 0}, {"name": "I/O", "value": 2}]},
    }
    point = {"id": "Point", "type": "object", "properties": {"X": {"type": "integer"}}}
    cases = {
        "Bool": ({"type": "Boolean"}, 3, True),
        "Int": ({"type": "integer"}, 9, -5),
        "Long": ({"type": "integer", "format": "uint64"}, 12, 2**64 - 1),
        "Short": ({"type": "number", "format": "uint16"}, 8, 7),
        "Single": ({"type": "number"}, 13, 86.308525),
        "Half": ({"type": ["null", "number"], "format": "float16", "minimum": 0}, 113, None),
        "Double": ({"type": ["number", "null"], "format": "Float64"}, 114, 0.1),
        "Text": ({"type": ["string", "null"], "enum": ["A", "B"]}, 18, "B"),
        "When": ({"type": "string", "format": "date-time"}, 16, at(5)),
        "List": ({"type": "array", "items": {"type": "integer"}}, 403, [1, 2]),
        "Map": (
            {"type": "object", "format": "dictionary", "additionalProperties": {"type": "string"}},
            402,
            {"k": "v"},
        ),
        "State": ({"reftypeid": "State", "isquality": True}, 607, 2),
        "Point": ({"reftypeid": "Point"}, 1, {"X": 3}),
    }
    wide = dynamic("line/Wide", At=INDEX, **{name: case[0] for name, case in cases.items()})
    for _ in range(2):
        assert send_omf(api, "type", [state, point, wide])["Operation-Id"]
    stored = api.get("~/Types/line.Wide")["Properties"]
    assert [(each["Id"], each["SdsType"]["SdsTypeCode"]) for each in stored] == [
        ("At", 16),
        *((name, case[1]) for name, case in cases.items()),
    ]

    send_omf(api, "container", [{"id": "line/w", "typeid": "line/Wide"}])
    value = {"At": at(0)} | {name: case[2] for name, case in cases.items()}
    send_omf(api, "data", [data("line/w", value)])
    assert api.window("line.w") == [value]


def test_keywords_become_modes_units_and_a_compound_key(api):
    flow = {
        "type": "number",
        "uom": "%",
        "name": "n",
        "interpolation": "stepwisecontinuousfollowing",
    }
    batch = {"type": "integer", "isindex": True}
    send_omf(
        api, "type", [dynamic("T", Batch=batch, Flow=flow, At=INDEX) | {"extrapolation": "forward"}]
    )
    stored = api.get("~/Types/T")
    assert stored["ExtrapolationMode"] == 2
    assert [(each["IsKey"], each["Order"]) for each in stored["Properties"]] == [
        (True, 0),
        (False, 0),
        (True, 1),
    ]
    assert {"Uom": "%", "Name": "n", "InterpolationMode": 2}.items() <= stored["Properties"][
        1
    ].items()


def test_a_container_carries_its_members_and_a_resend_changes_only_those_given(ab):
    full = {
        "id": "c",
        "typeid": "Series",
        "name": "C",
        "description": "d",
        "tags": ["gas", 5],
        "metadata": {"Site": "Gent", "Max": 1.5},
        "datasource": "plc",
        "indexes": ["Value"],
        "extrapolation": "none",
        "propertyoverrides": {"Value": {"uom": "bar", "interpolation": "discrete", "minimum": 0}},
    }
    send_omf(ab, "container", [full])
    send_omf(ab, "container", [{"id": "C", "typeid": "series", "name": "renamed"}], action="update")
    stream = ab.get("~/Streams/c")
    assert (stream["Name"], stream["Description"], stream["ExtrapolationMode"]) == (
        "renamed",
        "d",
        1,
    )
    assert stream["Indexes"] == [{"SdsTypePropertyId": "Value"}]
    assert stream["PropertyOverrides"] == [
        {"SdsTypePropertyId": "Value", "Uom": "bar", "InterpolationMode": 3}
    ]
    assert ab.get("~/Streams/c/Tags") == ["gas", "5"]
    assert ab.get("~/Streams/c/Metadata") == {"Site": "Gent", "Max": "1.5", "datasource": "plc"}


def test_data_is_an_upsert_in_order_and_reaches_signups_with_its_grouping(ab):
    signup = Signup(ab, "a", "b")
    values_first = {"Values": [{"value": 3, "timestamp": at(1)}], "ContainerId": "A"}
    send_omf(
        ab,
        "data",
        [data("a", event(1, 1), event(2, 2)), data("b", {"Timestamp": at(1)}), values_first],
    )
    send_omf(
        ab,
        "data",
        [data("a", {"Timestamp": at(2)}, {"Timestamp": at(9)}), data("gone", {})],
        action="DELETE",
    )
    assert ab.history() == {"a": [event(1, 3)], "b": [event(1, 0)]}
    assert [
        (each["resourceId"], each["operation"], len(each["events"])) for each in signup.read()
    ] == [("a", "Update", 2), ("b", "Update", 1), ("a", "Update", 1), ("a", "Remove", 2)]


def test_static_data_and_links_are_accepted_and_not_stored(ab):
    asset = {
        "id": "Asset",
        "type": "object",
        "classification": "static",
        "properties": {"N": {"type": "string", "isindex": True}},
    }
    send_omf(ab, "type", [asset], omfversion="1.1", producertoken="x")
    link = {
        "typeid": "__Link",
        "values": [{"source": {"typeid": "Asset", "index": "x"}, "target": {"containerid": "a"}}],
    }
    send_omf(
        ab, "data", [{"typeid": "Asset", "values": [{"N": "x"}]}, link, data("a", event(1, 1))]
    )
    assert [each["Id"] for each in ab.get("~/Types")] == ["Series"]
    assert ab.history() == {"a": [event(1, 1)]}


def test_deleting_is_safe_to_repeat_and_refused_while_in_use(ab):
    send_omf(
        ab,
        "type",
        [{"id": "E", "enum": ["x", "y"]}, dynamic("UsesE", At=INDEX, V={"reftypeid": "E"})],
    )
    everything = [{"id": "E"}, {"id": "UsesE"}, {"id": "Series"}]
    assert "in use by stream" in send_omf(ab, "type", everything, 409, action="delete")
    assert len(ab.get("~/Types")) == 3
    for _ in range(2):
        send_omf(
            ab, "container", [{"id": name, "typeid": "Series"} for name in "abz"], action="delete"
        )
        send_omf(ab, "type", everything, action="delete")
    assert ab.get("~/Types") == ab.stream_ids() == []


@pytest.mark.parametrize(
    ("kind", "bad", "status", "words"),
    [
        ("data", data("nowhere", event(1, 1)), 404, "item 2: there is no stream 'nowhere'"),
        (
            "data",
            data("b", event(1, 1), event(2, "x")),
            400,
            "container 'b': value 2: member 'Value'",
        ),
        ("data", data("b", {"Timestamp": "noon"}), 400, "member 'Timestamp'"),
        ("data", {"values": []}, 400, "containerid is missing"),
        ("data", {"containerid": "b"}, 400, "values is missing"),
        ("data", data("a", {"Timestamp": "2026-03-01T08:00:01.00000001Z"}), 400, "100 ns"),
        ("container", {"id": "x", "typeid": "Nothing"}, 404, "no type 'Nothing'"),
        ("container", {"id": "x"}, 400, "[1].typeid"),
        ("type", SERIES | {"name": "other"}, 409, "another definition"),
        ("type", dynamic("NoIndex", V={"type": "number"}), 400, "isindex"),
        ("type", dynamic("T", At=INDEX, V={"type": "complex"}), 400, "properties['V'].type"),
        ("type", dynamic("T", At=INDEX, V={"reftypeid": "Later"}), 404, "'Later'"),
        ("type", dynamic("__T", At=INDEX), 400, "reserved"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_applied(ab, kind, bad, status, words):
    good = {
        "data": data("a", event(1, 1)),
        "container": {"id": "new", "typeid": "Series"},
        "type": SERIES | {"id": "New"},
    }
    assert words in send_omf(ab, kind, [good[kind], bad], status)
    assert (ab.history(), ab.stream_ids(), len(ab.get("~/Types"))) == ({}, ["a", "b"], 1)


def test_bad_headers_and_bodies_are_refused_by_name(ab):
    for name, value in [
        ("messagetype", ""),
        ("omfversion", "2.0"),
        ("messageformat", "xml"),
        ("action", "merge"),
        ("compression", "zip"),
    ]:
        headers = omf_headers("data") | {name: value}
        assert name in ab.refusal("POST", "~/omf", [], status=400, headers=headers)
    for body in (b"{}", b"[", b'[{"containerid":"a","values":[]}] x', b"[1]", b""):
        for kind in ("type", "container", "data"):
            send_omf(ab, kind, body, 400)
    assert "index" in send_omf(ab, "data", [data("a", {"Value": 1})], 400, action="delete")
    send_omf(ab, "type", [SERIES | {"id": "Other"}])
    send_omf(ab, "container", [{"id": "a", "typeid": "Other"}], 409)


def test_gzip_by_either_header(ab):
    for second, headers in enumerate(
        [
            {"compression": "GZip"},
            {"Content-Encoding": "gzip"},
            {"compression": "gzip", "Content-Encoding": "gzip"},
        ]
    ):
        send_omf(
            ab, "data", gzip.compress(json.dumps([data("a", event(second, 1))]).encode()), **headers
        )
    assert ab.values("a") == [1, 1, 1]


@pytest.mark.heavy
def test_a_message_of_over_16_mb(ab):
    body = json.dumps(
        [data("ab"[second % 2], event(second, second)) for second in range(200_000)]
    ).encode()
    assert len(body) > 16 * 2**20
    send_omf(ab, "data", body)
    assert ab.values("b") == list(range(1, 200_000, 2))
