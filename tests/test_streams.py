"""Stream definitions, with their tags and metadata."""

import pytest
from support.client import stream_path
from support.sds import READING, event, member, object_type, series_type

KILN = "~/Streams/kiln"


def test_a_stream_reads_back_as_defined_and_survives_restarts(hub):
    members = {"Name": "Kiln 2", "Description": "Shell temperature", "ExtrapolationMode": 2}
    override = {"SdsTypePropertyId": "Value", "Uom": "kelvin", "InterpolationMode": 1}
    indexes = [{"SdsTypePropertyId": "Value"}]
    created = hub.api.create_stream(
        "Kiln", Indexes=indexes, PropertyOverrides=[override], **members
    )

    assert (members | {"Id": "Kiln", "TypeId": "Reading"}).items() <= created.items()
    assert created["Indexes"] == indexes
    assert override.items() <= created["PropertyOverrides"][0].items()
    assert created["CreatedDate"] and created["ModifiedDate"]
    assert hub.api.get(f"{KILN}/Type") == hub.api.get("~/Types/Reading")
    for restart in (hub.crash_and_restart, hub.restart):
        restart()
        assert hub.api.get(KILN) == created


def test_posting_gets_an_identical_stream_and_refuses_a_different_one(api):
    created = api.create_stream("kiln")
    for same in (created, {"typeid": "READING", "name": None}):
        assert api.send("POST", KILN, same, status=200).json() == created
    api.refusal("POST", KILN, created | {"Description": "other"}, status=409)


def test_putting_replaces_the_definition_and_keeps_the_rest(api):
    api.create_type(READING)
    api.create_type(series_type("Int32"))
    api.send("PUT", KILN, {"TypeId": "Reading", "Description": "old"}, status=201)
    api.insert("kiln", [event(0, 1)])
    api.send("PUT", f"{KILN}/Tags", ["hot"], status=200)
    api.send("PUT", f"{KILN}/Metadata", {"Site": "Gent"}, status=200)

    api.send("PUT", KILN, {"TypeId": "Reading", "Name": "new"}, status=204)
    api.refusal("PUT", KILN, {"TypeId": "Series"}, status=409)
    stream = api.get(KILN)
    assert (stream["Name"], stream.get("Description")) == ("new", None)
    api.send("PUT", KILN, stream, status=204)
    assert api.values("kiln") == [1]
    assert (api.get(f"{KILN}/Tags"), api.get(f"{KILN}/Metadata")) == (["hot"], {"Site": "Gent"})


def test_a_stream_needs_a_known_type_with_a_key(api):
    api.create_type(object_type("Keyless", member("X", "Double")))
    assert "Nowhere" in api.refusal("POST", KILN, {"TypeId": "Nowhere"}, status=404)
    assert "key" in api.refusal("POST", KILN, {"TypeId": "Keyless"}, status=400)
    assert "TypeId" in api.refusal("POST", KILN, {}, status=400)
    assert api.stream_ids() == []


def test_indexes_and_overrides_must_fit_the_type(api):
    api.create_type(READING)
    for members in (
        {"Indexes": [{"SdsTypePropertyId": "Missing"}]},
        {"PropertyOverrides": [{"SdsTypePropertyId": "Missing", "Uom": "kelvin"}]},
        {"PropertyOverrides": [{"SdsTypePropertyId": "Timestamp", "InterpolationMode": 1}]},
    ):
        api.refusal("POST", KILN, {"TypeId": "Reading"} | members, status=400)


def test_ids_ignore_case_keep_their_spelling_and_may_be_odd(api):
    ids = ["Kiln 2: a\\b", "a+b", "100%", "why?#", "Überdruck", "É" * 250]
    for stream in ids:
        api.create_stream(stream)
        assert api.get(stream_path(stream.swapcase()))["Id"] == stream
    assert api.get("~/Streams/a+b")["Id"] == "a+b"
    assert sorted(api.stream_ids()) == sorted(ids)


def test_a_bad_id_is_refused(api):
    api.create_type(READING)
    for stream in ("a/b", " ", " a", "a ", "x" * 251):
        api.refusal("POST", stream_path(stream), {"TypeId": "Reading"}, status=400)
    api.refusal("POST", KILN, {"Id": "dryer", "TypeId": "Reading"}, status=400)
    assert api.stream_ids() == []


@pytest.mark.parametrize("restart", ["restart", "crash_and_restart"])
def test_deleting_takes_data_tags_and_metadata_along(hub, restart):
    api = hub.api
    api.create_stream("kiln")
    api.insert("kiln", [event(0, 1)])
    api.send("PUT", f"{KILN}/Tags", ["hot"], status=200)
    api.send("PUT", f"{KILN}/Metadata", {"Site": "Gent"}, status=200)
    hub.restart()

    api.send("DELETE", KILN, status=204)
    for route in ("DELETE ", "GET ", "GET /Tags", "GET /Metadata", "GET /Type", "GET /Data/Last"):
        method, rest = route.split(" ")
        assert "kiln" in api.refusal(method, KILN + rest, status=404)
    api.create_stream("kiln", series_type("String"))
    getattr(hub, restart)()
    assert (api.window("kiln"), api.get(f"{KILN}/Tags")) == ([], [])
    assert api.get(f"{KILN}/Metadata") == {}


@pytest.mark.parametrize(
    ("part", "first", "second", "bad"),
    [
        ("Tags", ["hot", "old"], ["hot", "zone 2"], {"a": "b"}),
        ("Metadata", {"Site": "Gent", "Old": "1"}, {"Site": "Liège"}, {"Site": ["Gent"]}),
    ],
)
def test_tags_and_metadata_are_replaced_whole_and_kept(hub, part, first, second, bad):
    api, path = hub.api, f"{KILN}/{part}"
    api.create_stream("kiln")
    for body in (first, second):
        assert api.send("PUT", path, body, status=200).json() == body
    api.refusal("PUT", path, bad, status=400)
    for restart in (hub.crash_and_restart, hub.restart):
        restart()
        assert api.get(path) == second
    assert part not in api.get(KILN)
    api.send("DELETE", path, status=204)
    assert api.get(path) == type(first)()


def test_one_metadata_value_is_found_in_any_case(api):
    api.create_stream("kiln")
    api.send("PUT", f"{KILN}/Metadata", {"Site": "Gent"}, status=200)
    assert api.get(f"{KILN}/Metadata/SITE") == "Gent"
    assert "Line" in api.refusal("GET", f"{KILN}/Metadata/Line", status=404)


def test_lists_come_in_pages_of_100_in_id_order(api):
    ids = [f"s{number:03}.v" for number in range(130)]
    api.write_lines("\n".join(f"{stream[:-2]} v=1" for stream in reversed(ids)))
    assert api.stream_ids(count=None) == ids[:100]
    assert api.stream_ids(skip=125, count=10) == ids[125:]
    assert api.stream_ids(skip=130) == []
    assert api.stream_ids(orderby="ID DESC", count=2) == [ids[-1], ids[-2]]
    for query in ("skip=-1", "count=many", "orderby=colour"):
        assert query.split("=")[0] in api.refusal("GET", f"~/Streams?{query}", status=400)
