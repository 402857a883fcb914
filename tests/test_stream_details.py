"""Metadata patches, Resolved, reference counts, and the order of lists."""

import random

import pytest
from support.access import Member
from support.omf import SERIES, send_omf
from support.sds import READING, key, member, object_type

METADATA = "~/Streams/a/Metadata"


def test_metadata_is_patched_whole_or_not_at_all(api):
    api.create_stream("a")
    api.send("PUT", METADATA, {"Site": "Gent", "Old": "1", "a/b": "2"}, status=200)
    patch = [
        {"op": "test", "path": "/site", "value": "Gent"},
        {"Op": "Replace", "Path": "/SITE", "Value": "Lyon"},
        {"op": "move", "from": "/old", "path": "/New"},
        {"op": "copy", "from": "/a~1b", "path": "/c"},
        {"op": "remove", "path": "/a~1b"},
        {"op": "add", "path": "/n", "value": 5},
    ]
    patched = {"Site": "Lyon", "New": "1", "c": "2", "n": "5"}
    assert api.send("PATCH", METADATA, patch, status=200).json() == patched

    for bad, status in [
        ({"op": "test", "path": "/Site", "value": "Gent"}, 412),
        ({"op": "remove", "path": "/nothing"}, 400),
        ({"op": "add", "path": "/Site/deep", "value": "x"}, 400),
        ({"op": "add", "path": "/k", "value": {}}, 400),
        ({"op": "add", "path": "/k"}, 400),
        ({"op": "add", "path": "no-slash", "value": "x"}, 400),
        ({"op": "swap", "path": "/Site"}, 400),
    ]:
        api.refusal(
            "PATCH", METADATA, [{"op": "add", "path": "/x", "value": "y"}, bad], status=status
        )
    api.refusal("PUT", METADATA, {}, headers={"If-Match": '"0"'}, status=412)
    assert api.get(METADATA) == patched


def test_each_metadata_value_remembers_who_changed_it(hub):
    hub.api.create_stream("a")
    hub.api.send("PUT", METADATA, {"Kept": "1", "Changed": "1"}, status=200)
    writer = Member(hub, "writer")
    writer.send("PUT", METADATA, {"Changed": "2", "Kept": "1"}, status=200)
    hub.crash_and_restart()
    changes = hub.api.get("~/Streams/a/ChangeData/Metadata")
    assert {
        name: (each["Value"], each["ChangeData"]["CreatorId"]) for name, each in changes.items()
    } == {"Kept": ("1", "admin"), "Changed": ("2", writer.id)}


def test_resolved_has_names_and_the_overrides_applied(api):
    override = {"SdsTypePropertyId": "Value", "Uom": "bar", "InterpolationMode": 1}
    api.create_stream("a", ExtrapolationMode=2, PropertyOverrides=[override])
    resolved = api.send(
        "GET", "/api/v1-preview/tenants/default/namespaces/default/streams/a/resolved", status=200
    ).json()
    assert (resolved["Resolved"], resolved["ExtrapolationMode"], resolved["PropertyOverrides"]) == (
        True,
        "Forward",
        [override],
    )
    value = resolved["Type"]["Properties"][1]
    assert (value["SdsType"]["SdsTypeCode"], value["Uom"], value["InterpolationMode"]) == (
        "Double",
        "bar",
        "StepwiseContinuousLeading",
    )

    bulk = api.send("POST", "~/Bulk/Streams/Resolved", ["A", "b"], status=207).json()
    assert bulk["Data"] == [resolved]
    assert [(each["StreamId"], each["StatusCode"]) for each in bulk["ChildErrors"]] == [("b", 404)]


def test_references_to_a_type_are_counted_and_keep_it(api):
    api.create_stream("a")
    api.create_type(object_type("Outer", key("K", "Int32"), member("Inner", READING)))
    api.send(
        "POST",
        "~/StreamViews/v",
        {"SourceTypeId": "Reading", "TargetTypeId": "Reading"},
        status=200,
    )
    assert api.get("~/Types/Reading/ReferenceCount") == {
        "SdsStream": 1,
        "SdsStreamView": 1,
        "SdsType": 1,
    }
    for user in ("~/Streams/a", "~/Types/Outer", "~/StreamViews/v"):
        assert f"'{user.rpartition('/')[2]}'" in api.refusal(
            "DELETE", "~/Types/Reading", status=409
        )
        api.send("DELETE", user, status=204)
    api.send("DELETE", "~/Types/Reading", status=204)


@pytest.mark.parametrize("order", ["id", "Id desc", "name", "NAME DESC"])
def test_pages_of_a_long_list_follow_the_order(api, order):
    chance = random.Random(1)
    streams = [
        (f"s{chance.random():.9f}", chance.choice(["pump", "Fan", "valve x"])) for _ in range(3000)
    ]
    send_omf(api, "type", [SERIES])
    send_omf(
        api, "container", [{"id": name, "typeid": "Series", "name": kind} for name, kind in streams]
    )
    assert len(api.stream_ids(query="pump", count=3000)) == sum(
        kind == "pump" for _, kind in streams
    )
    api.send("DELETE", f"~/Streams/{streams.pop(1500)[0]}", status=204)

    by_name = order.lower().startswith("name")
    streams.sort(
        key=lambda each: (each[1].lower() if by_name else "", each[0]), reverse=" " in order
    )
    wanted = [name for name, kind in streams if kind != "pump"]
    for skip, count in [(0, 5), (0, 0), (700, 100), (len(wanted) - 3, 10), (5000, 1)]:
        assert (
            api.stream_ids(query="NOT pump", orderby=order, skip=skip, count=count)
            == wanted[skip : skip + count]
        )
