"""Type definitions."""

import pytest
from support.sds import READING, at, key, member, object_type, series_type

TIME = key("At", "DateTime")
PHASE = {
    "Id": "Phase",
    "SdsTypeCode": 609,
    "Properties": [{"Id": "Idle", "Value": 0}, {"Id": "Firing", "Value": 1}],
}
PLACE = object_type("Place", member("X", "Double"), member("Label", "String"))


def type_ids(api, **query):
    return [each["Id"] for each in api.get("~/Types", **query)]


def nested(depth):
    inner = {"SdsTypeCode": "Double"}
    for level in range(depth):
        inner = object_type(f"Level{level}", member("Inner", inner))
    return inner


def test_a_type_reads_back_with_numeric_codes_and_survives_restarts(hub):
    temperature = member("Temp", "nullabledouble", Uom="kelvin", InterpolationMode="Discrete")
    kiln = object_type("Kiln", TIME, temperature, member("Phase", PHASE))
    created = hub.api.create_type(kiln | {"Name": "A kiln", "ExtrapolationMode": "Forward"})

    assert (created["Name"], created["SdsTypeCode"]) == ("A kiln", 1)
    assert created["ExtrapolationMode"] == 2
    assert created["CreatedDate"] and created["ModifiedDate"]
    time, temp, phase = created["Properties"]
    assert (time["Id"], time["IsKey"], time["SdsType"]["SdsTypeCode"]) == ("At", True, 16)
    assert (temp["Uom"], temp["InterpolationMode"]) == ("kelvin", 3)
    assert temp["SdsType"]["SdsTypeCode"] == 114
    members = phase["SdsType"]["Properties"]
    assert [(each["Id"], each["Value"]) for each in members] == [("Idle", 0), ("Firing", 1)]
    for restart in (hub.crash_and_restart, hub.restart):
        restart()
        assert hub.api.get("~/Types/KILN") == created


def test_posting_gets_an_identical_type_and_refuses_a_different_one(api):
    created = api.create_type(READING)
    respelled = {
        "sdstypecode": "Object",
        "description": None,
        "unknown": 1,
        "properties": [
            {"id": "Timestamp", "iskey": True, "sdstype": {"id": "x", "sdstypecode": 16}},
            {"id": "Value", "sdstype": {"id": "x", "sdstypecode": 14, "properties": []}},
        ],
    }
    for same in (READING, created, respelled):
        assert api.send("POST", "~/Types/Reading", same, status=200).json() == created
    api.refusal("POST", "~/Types/Reading", series_type("Single", "Reading"), status=409)
    assert api.get("~/Types") == [created]


def test_nested_types_become_types_of_their_own_and_can_be_named_by_id(api):
    api.create_type(object_type("First", TIME, member("Place", PLACE), member("Phase", PHASE)))
    assert type_ids(api) == ["First", "Phase", "Place"]

    references = [member("Place", {"Id": "place"}), member("Phase", {"Id": "Phase"})]
    api.create_stream("s", object_type("Second", TIME, *references))
    api.insert("s", [{"At": at(0), "Place": {"X": 1}, "Phase": "Firing"}])
    assert api.window("s") == [{"At": at(0), "Place": {"X": 1, "Label": None}, "Phase": 1}]


def test_a_nested_type_must_equal_its_namesake_or_nothing_is_created(api):
    api.create_type(PLACE)
    other = object_type("Place", member("X", "Int32"))
    outer = object_type("Outer", TIME, member("Phase", PHASE), member("Place", other))
    assert "Place" in api.refusal("POST", "~/Types/Outer", outer, status=409)
    assert type_ids(api) == ["Place"]


@pytest.mark.parametrize("base", [READING, {"Id": "Reading"}], ids=["in full", "by id"])
def test_a_base_type_contributes_its_properties_and_key(hub, base):
    hub.api.create_type(READING)
    hub.api.create_stream("s", object_type("Noted", member("Note", "String"), BaseType=base))
    events = [{"Timestamp": at(0), "Value": 1, "Note": "n"}]
    hub.api.insert("s", events)
    hub.restart()
    assert hub.api.window("s") == events
    assert hub.api.get("~/Types/Noted")["BaseType"]["Id"] == "Reading"


def test_a_type_cannot_be_deleted_while_it_is_referred_to(hub):
    api = hub.api
    api.create_stream("s", object_type("Outer", TIME, member("Place", PLACE)))
    for name in ("Outer", "Place"):
        api.refusal("DELETE", f"~/Types/{name}", status=409)
    for path in ("~/Streams/s", "~/Types/Outer", "~/Types/Place"):
        api.send("DELETE", path, status=204)
    api.refusal("DELETE", "~/Types/Place", status=404)
    hub.crash_and_restart()
    assert type_ids(api) == []
    api.create_type(object_type("Place", TIME))


BAD_TYPES = {
    "unknown code": ([TIME, member("Odd", 17)], "17"),
    "unknown code name": ([TIME, member("Odd", "Float")], "Float"),
    "property without a type": ([TIME, {"Id": "Odd"}], "SdsType"),
    "repeated property": ([TIME, member("Odd", 14), member("ODD", 14)], "ODD"),
    "slash in a property": ([TIME, member("a/b", 14)], "a/b"),
    "nullable key": ([key("Odd", "NullableInt32")], "Odd"),
    "array key": ([key("Odd", "Int32Array")], "Odd"),
    "version key": ([key("Odd", "Version")], "Odd"),
    "four keys": ([key(f"K{n}", 9, Order=n) for n in range(4)], "key"),
    "too deep": ([TIME, member("Odd", nested(20))], "16"),
    "too wide": ([TIME, *(member(f"P{n}", 14) for n in range(10_000))], "10000"),
}


@pytest.mark.parametrize("case", BAD_TYPES)
def test_a_bad_type_is_refused_with_its_cause(api, case):
    properties, cause = BAD_TYPES[case]
    assert cause in api.refusal("POST", "~/Types/Bad", object_type("Bad", *properties), status=400)
    assert type_ids(api) == []


def test_a_reference_to_a_missing_type_is_refused_by_name(api):
    outer = object_type("Outer", TIME, member("Place", {"Id": "Nowhere"}))
    reply = api.send("POST", "~/Types/Outer", outer, status=None)
    assert reply.status_code in (400, 404) and "Nowhere" in reply.text


def test_a_discrete_type_takes_no_property_modes(api):
    stepped = member("Value", "Double", InterpolationMode=1)
    bad = object_type("Bad", TIME, stepped, InterpolationMode="Discrete")
    assert "Discrete" in api.refusal("POST", "~/Types/Bad", bad, status=400)


def test_a_wide_and_deep_type_holds_events(hub):
    columns = [member(f"P{n}", "Int32") for n in range(1000)]
    hub.api.create_stream("s", object_type("Large", TIME, member("Deep", nested(10)), *columns))
    deep = 1.5
    for _ in range(10):
        deep = {"Inner": deep}
    events = [{"At": at(0), "Deep": deep} | {f"P{n}": n for n in range(1000)}]
    hub.api.insert("s", events)
    hub.restart()
    assert hub.api.window("s") == events


def test_types_are_searched_by_their_properties_and_paged(api):
    api.create_type(READING | {"Description": "One number"})
    api.create_type(object_type("Outer", TIME, member("Where", PLACE)))
    assert type_ids(api, query="number") == ["Reading"]
    assert type_ids(api, query="label") == ["Outer", "Place"]
    assert type_ids(api, query="id:p*") == ["Place"]
    assert type_ids(api, orderby="id desc", skip=1, count=1) == ["Place"]
