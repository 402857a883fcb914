"""Writes in InfluxDB line protocol."""

import gzip
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from support.client import Signup
from support.sds import START_SECONDS, at, event, key, object_type, series_type

NANOSECONDS = START_SECONDS * 10**9


def last_values(api):
    return {stream: last["Value"] for stream, last in api.last().items()}


def test_every_field_type_makes_a_stream_of_its_type(api):
    fields = {
        "float": ("-1.5e3", -1500, 14),
        "whole": ("7", 7, 14),
        "int": (f"{-(2**63)}i", -(2**63), 11),
        "uint": (f"{2**64 - 1}u", 2**64 - 1, 12),
        "text": (r'"a \"b\", c=\\ é"', 'a "b", c=\\ é', 18),
        "blank": ('""', "", 18),
    }
    for number, word in enumerate(["t", "T", "true", "True", "TRUE"]):
        fields[f"yes{number}"] = (word, True, 3)
    for number, word in enumerate(["f", "F", "false", "False", "FALSE"]):
        fields[f"no{number}"] = (word, False, 3)
    api.write_lines(f"m {','.join(f'{n}={f[0]}' for n, f in fields.items())} {NANOSECONDS}")

    for name, (_, value, code) in fields.items():
        assert api.window(f"m.{name}") == [event(0, value)]
        properties = api.get(f"~/Streams/m.{name}/Type")["Properties"]
        assert [each["SdsType"]["SdsTypeCode"] for each in properties] == [16, code]


def test_points_are_updates_in_any_time_order(api):
    signup = Signup(api, "m.v")
    api.write_lines("m v=3 3\nm v=-1 1\nm v=-1 2\nm v=2 2", precision="s")
    api.write_lines("m v=1 1", precision="s")
    assert api.values("m.v") == [1, 2, 3]
    assert [entry["operation"] for entry in signup.read()] == ["Update", "Update"]


def test_precision_scales_timestamps(api):
    cases = [
        (None, NANOSECONDS + 123456789, "2026-03-01T08:00:00.1234567Z"),
        ("ns", -1, "1969-12-31T23:59:59.9999999Z"),
        ("us", NANOSECONDS // 10**3 + 1, "2026-03-01T08:00:00.000001Z"),
        ("ms", NANOSECONDS // 10**6 + 1, "2026-03-01T08:00:00.001Z"),
        ("s", START_SECONDS, at(0)),
        ("m", START_SECONDS // 60, at(0)),
        ("h", START_SECONDS // 3600, at(0)),
    ]
    for precision, timestamp, expected in cases:
        api.write_lines(f"{precision} v=1 {timestamp}", precision=precision)
        assert api.last()[f"{precision}.v"]["Timestamp"] == expected
    assert "precision" in api.refusal("POST", "/write?precision=days", b"m v=1", status=400)
    too_late = f"m v=1 {NANOSECONDS}".encode()
    assert "line 1" in api.refusal("POST", "/write?precision=s", too_late, status=400)


def test_a_point_without_a_timestamp_gets_the_present(api):
    before = datetime.now(UTC)
    api.write_lines("m v=1")
    assert before <= datetime.fromisoformat(api.last()["m.v"]["Timestamp"]) <= datetime.now(UTC)


def test_a_byte_order_mark_crlf_comments_and_blank_lines_are_passed_over(api):
    api.write_lines('\ufeffa v=1 1\r\n\r\n# note\r\nb v=2i\r\n  \nc v="x"\r\nd v="one\ntwo"\n')
    api.write_lines("")
    assert last_values(api) == {"a.v": 1, "b.v": 2, "c.v": "x", "d.v": "one\ntwo"}


def test_gzip_is_inflated_and_broken_gzip_applies_nothing(api):
    packed = gzip.compress("\n".join(f"m v={n} {n}000" for n in range(1000)).encode())
    headers = {"Content-Encoding": "gzip"}
    for broken in (packed[:-4], packed[: len(packed) // 2], b"m v=1"):
        api.refusal("POST", "/write", broken, headers=headers, status=400)
    assert api.stream_ids() == []
    two_members = packed + gzip.compress(b"\nm v=1000 1000000")
    api.send("POST", "/api/v2/write?org=o&bucket=b", two_members, headers=headers, status=204)
    assert api.values("m.v") == list(range(1001))


def test_a_stream_is_named_by_its_series_and_field(api):
    ids = {
        "plant,tag=a value": "plant,tag=a.value",
        "plant,z=1,a=2,m=3 v": "plant,a=2,m=3,z=1.v",
        "plant,a=2,a1=3 v": "plant,a=2,a1=3.v",
        "a.b c": "a.b.c",
        "a b.c": "a.b%2Ec",
        "a b%2Ec": "a.b%252Ec",
        "flow,unit=m3/h in/out": "flow,unit=m3%2Fh.in%2Fout",
        r"my\ plant,the\ tag=a\,b\=c the\ field": r"my\ plant,the\ tag=a\,b\=c.the field",
        "öfen,ort=köln wärme": "öfen,ort=köln.wärme",
    }
    api.write_lines("\n".join(f"{start}={number}" for number, start in enumerate(ids)))
    assert last_values(api) == {stream: number for number, stream in enumerate(ids.values())}


def test_the_order_of_tags_does_not_matter(api):
    api.write_lines("m,a=1,b=2 v=1 100\nm,b=2,a=1 v=2 200")
    assert last_values(api) == {"m,a=1,b=2.v": 2}


def test_different_series_never_share_a_stream(hub):
    long = "x" * 300
    starts = ["m v", "M v", "m V", f"{long}a v", f"{long}b v", f"{'é' * 300} v", r"m v\ "]
    starts += ["m,a=1,b=2 v", r"m,a=1\,b\=2 v", r"m\,a=1,b=2 v", r"\ m v"]
    numbered = list(enumerate(starts))
    hub.api.write_lines("\n".join(f"{start}={number} 100" for number, start in numbered))
    hub.restart()
    hub.api.write_lines("\n".join(f"{start}={number} 200" for number, start in numbered[::-1]))

    ids = hub.api.stream_ids()
    assert sorted(hub.api.values(stream) for stream in ids) == [[n, n] for n, _ in numbered]
    assert hub.api.values("m.v") == [0, 0]
    assert max(map(len, ids)) <= 250


def test_a_series_keeps_its_suffixed_stream_when_its_namesake_is_deleted(api):
    api.write_lines("m v=1 100\nM v=2 100")
    api.send("DELETE", "~/Streams/m.v", status=204)
    api.write_lines("M v=3 200")
    (stream,) = api.stream_ids()
    assert stream.startswith("M.v") and api.values(stream) == [2, 3]


def test_the_secret_itself_opens_only_the_write_routes(hub):
    name, secret = hub.credentials["client_id"], hub.credentials["client_secret"]
    client = hub.client(logged_in=False)
    token = {"Authorization": f"Token {name}:{secret}"}
    client.send("POST", "/api/v2/write", b"token v=1", headers=token, status=204)
    client.send("POST", "/write", b"basic v=1", auth=(name, secret), status=204)
    client.refusal("POST", "/write", b"bad v=1", auth=(name, "wrong"), status=401)
    client.refusal("GET", "~/Streams", headers=token, status=401)
    assert hub.api.stream_ids() == ["basic.v", "token.v"]


def test_a_bad_line_is_named_and_nothing_is_applied(api):
    lines = ["m", "m ", "m v", "m v=", "m =1", "m v=1,", ",a=1 v=1", "m,a v=1", "m,a= v=1"]
    lines += ["m,=1 v=1", "m v=warm", "m v=1.5i", "m v=-1u", "m v=NaN", "m v=inf", "m v=1e999"]
    lines += [f"m v={2**63}i", f"m v={2**64}u", 'm v="open', 'm v="a"b', "m v=0x10", "m v=1 noon"]
    lines += ["m v=1 1.5", "m v=1 1 1", f"m v=1 {2**63}", "m,a=1,a=2 v=1", "good v=1i"]
    for line in [*(line.encode() for line in lines), b"m\xff v=1"]:
        reply = api.send("POST", "/write", b"good v=1\n\n" + line + b"\nlater v=1", status=None)
        assert reply.status_code == 400 and "line 3" in reply.text, (line, reply.text)
    assert api.stream_ids() == []
    assert api.get("~/Types") == []


def test_a_field_that_does_not_fit_its_stream_is_refused(api):
    api.write_lines("float v=1")
    api.create_stream("byte.v", series_type("Byte"))
    api.create_stream("lots.v", object_type("Lot", key("Number", "Int32")))
    for line in ('float v="a"', "float v=true", "byte v=256i", "byte v=1.5", "lots v=1"):
        said = api.refusal("POST", "/write", f"byte v=1i\n{line}".encode(), status=400)
        assert "line 2" in said and f"{line.split()[0]}.v" in said
    api.write_lines("byte v=255i")
    assert (api.values("float.v"), api.values("byte.v")) == ([1], [255])


@pytest.mark.parametrize("times", [(101, 199), (100, 101), (-1, -2)])
def test_two_times_on_one_tick_of_a_stream_are_refused_not_merged(api, times):
    first, second = times
    lines = f"m v=1 {first}\nm v=2 900\nm v=3 {second}"
    said = api.refusal("POST", "/write", lines.encode(), status=400)
    assert "line 1" in said and "line 3" in said
    assert api.stream_ids() == []
    api.write_lines(f"m v=1 {first}\nm v=2 {first}\nother v=3 {second}")
    assert last_values(api) == {"m.v": 2, "other.v": 3}


def test_concurrent_writers_create_each_stream_once(hub):
    def write(writer):
        client = hub.client()
        for number in range(40):
            client.write_lines(
                f"m{number} v={writer} {writer}\nM{number} v=9 {writer}", precision="s"
            )

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(6)))
    found = [[each["Value"] for each in events] for events in hub.api.history().values()]
    assert sorted(found) == 40 * [list(range(6))] + 40 * [6 * [9]]
