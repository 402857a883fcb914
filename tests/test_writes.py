"""The five writes."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.client import Signup
from support.sds import at, event, key, member, object_type

DATA = "~/Streams/kiln/Data"
STORED = [event(10, 1), event(20, 2), event(30, 3)]


@pytest.fixture(params=["in memory", "in a checkpoint"])
def kiln(hub, request):
    """A client of a hub whose stream `kiln` holds STORED."""
    hub.api.create_stream("kiln")
    hub.api.insert("kiln", STORED)
    if request.param == "in a checkpoint":
        hub.restart()
    return hub.api


def test_insert_takes_any_time_order(kiln):
    kiln.insert("kiln", [event(40, 4), event(0, 0), event(15, 1.5)])
    assert kiln.values("kiln") == [0, 1, 1.5, 2, 3, 4]


def test_update_adds_or_overwrites_and_the_last_of_a_key_wins(kiln):
    kiln.update("kiln", [event(20, -1), event(5, 0.5), event(20, 22)])
    assert kiln.values("kiln") == [0.5, 1, 22, 3]


def test_replace_overwrites_and_the_last_of_a_key_wins(kiln):
    kiln.replace("kiln", [event(30, -1), event(10, 11), event(30, 33)])
    assert kiln.values("kiln") == [11, 2, 33]


def test_a_removed_key_is_gone_and_free_again(kiln):
    kiln.remove("kiln", at(30), at(10))
    assert kiln.get(f"{DATA}/First") == kiln.get(f"{DATA}/Last") == event(20, 2)
    kiln.refusal("PUT", f"{DATA}?allowCreate=False", [event(10, 0)], status=404)
    kiln.insert("kiln", [event(10, 11)])
    assert kiln.values("kiln") == [11, 2]


def test_remove_window_includes_both_ends_and_spares_later_writes(kiln):
    kiln.remove_window("kiln", at(100), at(200))
    kiln.remove_window("kiln", at(10), at(20))
    kiln.insert("kiln", [event(15, 1.5)])
    assert kiln.values("kiln") == [1.5, 3]


def test_a_refused_write_names_its_cause_and_applies_nothing(kiln):
    signup = Signup(kiln, "kiln")
    fresh = event(40, 4)
    cases = [
        ("POST", "", [fresh, event(20, 9)], 409, ["kiln", at(20)]),
        ("POST", "", [fresh, fresh], 409, ["kiln", at(40)]),
        ("PUT", "?allowCreate=false", [event(10, 9), fresh], 404, ["kiln", at(40)]),
        ("DELETE", f"?index={at(10)}&index={at(40)}", None, 404, ["kiln", at(40)]),
        ("PUT", "", [fresh, event(50, "warm")], 400, ["Value", "warm"]),
        ("PUT", "", [fresh, {"Timestamp": "noon"}], 400, ["Timestamp", "noon"]),
        ("PUT", "", [fresh, 5], 400, []),
        ("PUT", "", [fresh, None], 400, []),
        ("PUT", "", fresh, 400, ["array"]),
        ("PUT", "", b'[{"Timestamp":"2026-03-01","Value":1},', 400, []),
        ("PUT", "", b'[{"Timestamp":"2026-03-01","Value":1}] []', 400, []),
        ("PUT", "", b'[{"Timestamp":"2026-03-01","Unknown":nope}]', 400, []),
        ("PUT", "?allowCreate=perhaps", [fresh], 400, ["allowCreate"]),
        ("DELETE", f"?index={at(10)}&index=noon", None, 400, ["noon"]),
        ("DELETE", f"?startIndex={at(10)}", None, 400, ["endIndex"]),
        ("DELETE", f"?startIndex={at(30)}&endIndex={at(10)}", None, 400, []),
        ("DELETE", "", None, 400, []),
    ]
    for method, query, body, status, causes in cases:
        said = kiln.refusal(method, DATA + query, body, status=status)
        assert all(cause in said for cause in causes), (causes, said)
    assert kiln.window("kiln") == STORED
    assert signup.read() == []


def test_an_empty_array_is_accepted_and_changes_nothing(api):
    api.create_stream("kiln")
    signup = Signup(api, "kiln")
    for write in (api.insert, api.update, api.replace):
        write("kiln", [])
    assert signup.read() == []


def test_an_unknown_stream_is_named(api):
    assert "kiln" in api.refusal("POST", DATA, STORED, status=404)


def test_an_overwrite_takes_the_whole_event(api):
    api.create_stream("s", object_type("Pair", key("K", 9), member("A", 9), member("B", "String")))
    api.insert("s", [{"K": 1, "A": 1, "B": "b"}, {"K": 2, "A": 1, "B": "b"}])
    api.update("s", [{"K": 1, "A": 5}])
    api.replace("s", [{"K": 2, "B": "c"}])
    assert api.window("s", 1, 2) == [{"K": 1, "A": 5, "B": None}, {"K": 2, "A": 0, "B": "c"}]


def test_two_times_on_one_tick_are_refused_not_merged(api):
    def events(*fractions):
        return [{"Timestamp": f"2026-03-01T08:00:00.{each}Z", "Value": 1} for each in fractions]

    api.create_stream("kiln")
    for method in ("POST", "PUT"):
        assert "100 ns" in api.refusal(
            method, DATA, events("00000011", "5", "00000012"), status=400
        )
    assert api.window("kiln") == []
    api.update("kiln", events("00000011", "000000110", "00000021"))
    assert api.window("kiln") == events("0000001", "0000002")


def test_concurrent_inserts_of_one_key_are_accepted_exactly_once(hub):
    hub.api.create_stream("kiln")

    def insert_all(writer):
        client = hub.client()
        replies = (client.send("POST", DATA, [event(n, writer)], status=None) for n in range(50))
        return [reply.status_code for reply in replies]

    with ThreadPoolExecutor(6) as pool:
        by_key = list(zip(*pool.map(insert_all, range(6)), strict=True))
    assert all(sorted(statuses) == [204] + 5 * [409] for statuses in by_key)
    assert hub.api.values("kiln") == [statuses.index(204) for statuses in by_key]


@pytest.mark.parametrize("seed", [1, 2])
def test_random_writes_and_restarts_agree_with_a_dictionary(hub, seed):
    api, generator, model = hub.api, random.Random(seed), {}
    api.create_stream("kiln")
    for step in range(200):
        seconds = generator.sample(range(40), generator.randint(1, 3))
        events = [event(second, step) for second in seconds]
        present = [second in model for second in seconds]
        after = model | dict.fromkeys(seconds, step)
        low, high = min(seconds), max(seconds)
        method, query, status = generator.choice(
            [
                ("POST", {}, 409 if any(present) else 204),
                *3 * [("PUT", {}, 204)],
                ("PUT", {"allowCreate": False}, 204 if all(present) else 404),
                ("DELETE", {"index": list(map(at, seconds))}, 204 if all(present) else 404),
                ("DELETE", {"startIndex": at(low), "endIndex": at(high)}, 204),
            ]
        )
        if method == "DELETE":
            gone = seconds if "index" in query else range(low, high + 1)
            events, after = None, {s: value for s, value in model.items() if s not in gone}
        api.send(method, DATA, events, params=query, status=status)
        model = after if status == 204 else model
        if step % 15 == 14:
            generator.choice([hub.restart, hub.restart, hub.crash_and_restart])()

        expected = [event(*item) for item in sorted(model.items())]
        assert api.window("kiln") == expected, f"step {step}"
        assert api.get(f"{DATA}/Last") == (expected[-1] if expected else None), f"step {step}"
