"""Values and keys of every type, from JSON to the disk and back."""

import json
import random
import struct
from decimal import Decimal

import pytest
from support.client import Signup, events_by_stream
from support.sds import at, event, key, member, object_type, series_type

NO_GUID = "00000000-0000-0000-0000-000000000000"
GUID = "0f6d3c1e-52b7-4e0a-8a43-6f1b9d2c7e55"
FIRST_TIME, LAST_TIME = "0001-01-01T00:00:00Z", "9999-12-31T23:59:59.9999999Z"

# By code: the name, and values in ascending order.
SCALARS = {
    3: ("Boolean", [False, True]),
    4: ("Char", ["A", "z", "é"]),
    5: ("SByte", [-128, 0, 127]),
    6: ("Byte", [0, 128, 255]),
    7: ("Int16", [-(2**15), 0, 2**15 - 1]),
    8: ("UInt16", [0, 2**15, 2**16 - 1]),
    9: ("Int32", [-(2**31), 0, 2**31 - 1]),
    10: ("UInt32", [0, 2**31, 2**32 - 1]),
    11: ("Int64", [-(2**63), 0, 2**53 + 1, 2**63 - 1]),
    12: ("UInt64", [0, 2**63, 2**64 - 1]),
    13: ("Single", [-3.4028235e38, -0.1, 0, 1e-45, 86.308525]),
    14: ("Double", [-1.7976931348623157e308, -0.1, 0, 5e-324, 0.1 + 0.2]),
    15: ("Decimal", [-10.5, -2, 0, 0.001, 9.99, 10, 79228162514264337593543950335]),
    16: ("DateTime", [FIRST_TIME, "1969-12-31T23:59:59.25Z", at(0), LAST_TIME]),
    18: ("String", ["a", 'a "quoted" \\ line\n', "ab", "b|c", "é", "🔥"]),
    19: ("Guid", [NO_GUID, GUID, "ffffffff-ffff-ffff-ffff-ffffffffffff"]),
    20: ("DateTimeOffset", ["2026-03-01T09:00:00.5+05:30", "2026-03-01T01:00:00-08:00"]),
    21: ("TimeSpan", ["-1.02:03:04", "00:00:00", "00:00:01.1234567", "400.00:00:00"]),
    22: ("Version", ["1.2", "1.2.3.4"]),
}
NAMES = {name: code for code, (name, _) in SCALARS.items()}
INTEGERS = range(5, 13)


def assert_kept(hub, streams):
    """`streams` maps ids to a value type and values. Checks memory, the log and a checkpoint."""
    signup = Signup(hub.api, *streams)
    written = {}
    for stream, (value_type, values) in streams.items():
        hub.api.create_stream(stream, series_type(value_type, f"{stream}Series"))
        written[stream] = [event(second, value) for second, value in enumerate(values)]
        hub.api.insert(stream, written[stream])
    assert {stream: hub.api.window(stream) for stream in streams} == written
    for restart in (hub.crash_and_restart, hub.restart):
        restart()
        assert {stream: hub.api.window(stream) for stream in streams} == written
    assert events_by_stream(signup.read()) == written


def test_every_scalar_keeps_its_extremes(hub):
    assert_kept(hub, {name: (code, values) for code, (name, values) in SCALARS.items()})


def test_every_nullable_tells_null_from_zero(hub):
    nullables = {
        name: (100 + code, [None, *values, None])
        for code, (name, values) in SCALARS.items()
        if name not in ("String", "Version")
    }
    assert_kept(hub, nullables | {"String": ("String", [None, "", "\0"])})


def test_every_array_tells_null_from_empty(hub):
    assert_kept(hub, {name: (200 + code, [v, [], None]) for code, (name, v) in SCALARS.items()})


def test_every_enum_holds_its_members(hub):
    streams = {}
    for code in INTEGERS:
        largest = SCALARS[code][1][-1]
        members = [{"Id": "None", "Value": 0}, {"Id": "Most", "Value": largest}]
        for form, values in ((600, [0, largest]), (700, [0, None, largest])):
            enum = {"Id": f"E{form + code}", "SdsTypeCode": form + code, "Properties": members}
            streams[enum["Id"]] = (enum, values)
    assert_kept(hub, streams)


def test_objects_and_collections_nest(hub):
    def collection(name, code, *arguments):
        return {"Id": name, "SdsTypeCode": code, "GenericArguments": list(arguments)}

    text, number = {"SdsTypeCode": "String"}, {"SdsTypeCode": "Int64"}
    place = object_type("Place", member("X", "Double"), member("Tags", "StringArray"))
    here, nowhere = {"X": 1.5, "Tags": ["a", None]}, {"X": 0, "Tags": None}
    numbers = collection("Numbers", "IList", number)
    assert_kept(
        hub,
        {
            "object": (place, [here, nowhere, None]),
            "array": (collection("Places", "Array", place), [[here, None, nowhere], []]),
            "list": (numbers, [[2**63 - 1, 0], None]),
            "enumerable": (collection("Rows", "IEnumerable", numbers), [[[1], [], [2, 3]]]),
            "dictionary": (collection("Map", "IDictionary", text, place), [{"a": here}, {}]),
        },
    )


def test_doubles_are_kept_bit_for_bit(hub):
    generator = random.Random(5)
    noise = [struct.unpack("d", generator.randbytes(8))[0] for _ in range(3000)]
    finite = [value for value in noise if value - value == 0]
    decimals = [round(generator.uniform(-500, 500), 2) for _ in range(3000)]
    mixed = [*decimals[:500], "NaN", "Infinity", "-Infinity", 1e300, 1 / 3, *decimals[500:]]
    assert_kept(hub, {"noise": (14, finite), "decimals": (14, decimals), "mixed": (14, mixed)})


def test_decimals_keep_all_their_digits_and_zero_its_sign(hub):
    cases = {"Decimal": "1.2345678901234567890123456789", "Double": "-0.0"}
    for name, digits in cases.items():
        hub.api.create_stream(name, series_type(name, name))
        hub.api.insert(name, f'[{{"Timestamp":"{at(0)}","Value":{digits}}}]'.encode())
    hub.restart()
    reply = hub.api.send("POST", "/weir/v1/last", {"query": "*"}, status=200)
    last = json.loads(reply.text, parse_float=Decimal, parse_int=Decimal)
    assert last["Decimal"]["Value"] == Decimal(cases["Decimal"])
    assert last["Double"]["Value"].is_signed()


def test_other_spellings_are_understood(api):
    phase = {"Id": "Phase", "SdsTypeCode": 609, "Properties": [{"Id": "Firing", "Value": 1}]}
    cases = [
        ("DateTime", "2026-03-01T09:30:00+01:30", at(0)),
        ("DateTime", "2026-03-01 08:00:00", at(0)),
        ("DateTime", "2024-02-29", "2024-02-29T00:00:00Z"),
        ("DateTime", "2026-03-01T08:00:00.2500000Z", "2026-03-01T08:00:00.25Z"),
        ("DateTime", "2026-03-01T08:00:00.123456789Z", "2026-03-01T08:00:00.1234567Z"),
        ("Int32", "246", 246),
        ("UInt64", str(2**64 - 1), 2**64 - 1),
        ("NullableDouble", "", None),
        ("Single", 86.30852508544922, 86.308525),
        ("Single", "-Infinity", "-Infinity"),
        ("Guid", GUID.upper(), GUID),
        (phase, "firing", 1),
    ]
    for number, (value_type, written, read) in enumerate(cases):
        api.create_stream(f"s{number}", series_type(value_type, f"T{number}"))
        api.insert(f"s{number}", [{"TIMESTAMP": at(0), "value": written, "Unknown": [1]}])
        assert api.window(f"s{number}") == [event(0, read)]


def test_an_unconvertible_value_is_refused_by_name(api):
    cases = {SCALARS[c][0]: [SCALARS[c][1][0] - 1, SCALARS[c][1][-1] + 1, 1.5] for c in INTEGERS}
    cases |= {
        "Boolean": ["maybe", []],
        "Char": ["ab"],
        "Single": [1e39],
        "Double": ["warm", {}, [1]],
        "Decimal": [10**30, "NaN"],
        "DateTime": ["2026-02-29T00:00:00Z", "2026-03-01T25:00:00Z", "0001-01-01T00:00:00+01:00"],
        "String": [{}, ["a"]],
        "Guid": [GUID[:-1], 5],
        "TimeSpan": ["00:61:00", "soon"],
        "Version": ["one"],
        "Int32Array": [1, ["a"], [[1]], [2**31]],
    }
    for name, values in cases.items():
        api.create_stream(name, series_type(name, name))
        for value in values:
            path = f"~/Streams/{name}/Data"
            reply = api.send("POST", path, [event(0, value)], status=None)
            assert reply.status_code == 400 and "Value" in reply.text, (name, value, reply.text)
    assert api.last() == {}


def test_missing_members_take_defaults_which_only_verbose_reads_show(api):
    defaults = {"Boolean": False, "Int32": 0, "Double": 0, "Decimal": 0, "String": None}
    defaults |= {"DateTime": FIRST_TIME, "Guid": NO_GUID, "TimeSpan": "00:00:00"}
    defaults |= {"NullableInt32": None, "Int32Array": None}
    properties = [member(name, name) for name in defaults]
    api.create_stream("s", object_type("All", *properties, key("Key", "Int32")))
    api.insert("s", [{}, {"Key": 1, "NullableInt32": 0, "String": "", "Int32Array": []}])

    assert api.window("s", 0, 0) == [defaults | {"Key": 0}]
    assert api.send("GET", "~/Streams/s/Data?startIndex=0&endIndex=1", status=200).json() == [
        {"Key": 0},
        {"Key": 1, "NullableInt32": 0, "String": "", "Int32Array": []},
    ]


@pytest.mark.parametrize("name", [name for name in NAMES if name != "Version"])
def test_every_key_type_orders_finds_and_removes(hub, name):
    api = hub.api
    keys = SCALARS[NAMES[name]][1]
    events = [{"Key": each, "Rank": rank} for rank, each in enumerate(keys)]
    api.create_stream("s", object_type("Keyed", member("Rank", "Int32"), key("Key", name)))
    api.insert("s", events[1::2][::-1])
    hub.restart()
    api.insert("s", events[::2][::-1])

    assert api.window("s", keys[0], keys[-1]) == events
    assert api.window("s", keys[1], keys[1]) == events[1:2]
    assert api.get("~/Streams/s/Data/First") == events[0]
    assert api.get("~/Streams/s/Data/Last") == events[-1]
    api.refusal("POST", "~/Streams/s/Data", events[1:2], status=409)
    api.remove("s", keys[0])
    api.remove_window("s", keys[-1], keys[-1])
    hub.restart()
    assert api.window("s", keys[0], keys[-1]) == events[1:-1]


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("Decimal", b"1.5", b"1.50"),
        ("Double", b"0.0", b"-0.0"),
        ("DateTimeOffset", b'"2026-03-01T08:00:00Z"', b'"2026-03-01T09:00:00+01:00"'),
    ],
)
def test_two_spellings_of_one_key_are_one_key(api, name, one, other):
    api.create_stream("s", object_type("Keyed", key("Key", name)))
    api.insert("s", b'[{"Key":%s}]' % one)
    api.refusal("POST", "~/Streams/s/Data", b'[{"Key":%s}]' % other, status=409)


def test_a_compound_key_compares_its_parts_by_order(hub):
    api = hub.api
    parts = [key("At", 16, Order=3), key("Line", "String", Order=1), key("Lot", "Int32", Order=2)]
    api.create_stream("s", object_type("Batch", *parts, member("Value", "Int32")))
    keys = [(line, lot, at(n)) for line in ("a", "ab", "b") for lot in (-1, 2, 10) for n in (0, 1)]
    events = [{"Line": a, "Lot": b, "At": c, "Value": n} for n, (a, b, c) in enumerate(keys)]
    indexes = ["|".join(map(str, each)) for each in keys]
    api.insert("s", random.Random(6).sample(events, len(events)))
    signup = Signup(api, "s")
    hub.restart()

    assert api.window("s", indexes[0], indexes[-1]) == events
    assert api.window("s", indexes[3], indexes[8]) == events[3:9]
    api.remove("s", indexes[0])
    api.remove_window("s", indexes[2], indexes[-2])
    assert api.window("s", indexes[0], indexes[-1]) == [events[1], events[-1]]
    assert signup.read()[0]["events"] == [{"Line": "a", "Lot": -1, "At": at(0)}]
    api.refusal("DELETE", "~/Streams/s/Data?index=a|2", status=400)
