"""`weir read` against a strict stand-in for CONNECT."""

import json

import pytest
from support.connect import CREDENTIALS, Connect
from support.reader import Reader, values_of, warnings_of
from support.sds import READING, at, event

PROBE = "/Bulk/Streams/Described"


@pytest.fixture
def connect(cleanup):
    server = cleanup(Connect())
    server.add("a/b c", Name="Pump 1", Metadata={"unit": "l/min"})
    server.add("b", READING, Name="Pump 2")
    server.add("empty", Name="Pump 3")
    server.write("a/b c", event(0, 86.308525))
    server.write("b", event(0, 0))
    yield server
    assert all(route.endswith(PROBE) for route in server.unknown_routes)


@pytest.fixture
def read(connect, cleanup):
    def start(*more, place=("--tenant", "acme", "--namespace", "plant"), login=CREDENTIALS):
        return cleanup(Reader(login, "--url", connect.url, "--stdin", *place, *more))

    return start


def test_last_values_and_then_changes_come_despite_its_habits(connect, read):
    reader = read("--search", "pum*")
    first, second = reader.poll()["data"]
    assert (first["Value"], first["Metadata"]) == (86.308525, {"unit": "l/min"})
    assert (first["TypeId"], second["Value"]) == ("PI-Float32", 0)

    noon, midnight = 4 * 3600, 16 * 3600
    connect.write("b", event(noon, 0), event(midnight, 1))
    connect.remove("b", at(0))
    connect.write("empty", {**event(1, 2), "IsQuestionable": True})
    connect.write("empty", {**event(2, None), "SystemStateCode": 246})
    connect.remove("a/b c", at(0), at(5))
    message = reader.poll()
    assert [(e["Timestamp"], e["Value"], e.get("Quality")) for e in message["data"]] == [
        (at(noon), 0, None),
        (at(midnight), 1, None),
        (at(1), 2, "Uncertain"),
        (at(2), None, "Bad"),
    ]
    removals = [(each["Operation"], each["Before"]) for each in message["dataRemoved"]]
    assert removals == [("Remove", 2), ("RemoveWindow", 4)]
    assert reader.values() == []
    reader.finish()
    assert connect.signups == {}


def test_a_plain_search_is_sent_as_a_phrase(read):
    assert read("--search", "Pump 2").values() == [("b", 0)]


def test_many_streams_are_read_side_by_side_and_keep_their_order(connect, read):
    for n in range(40):
        connect.add(f"many{n}")
        connect.write(f"many{n}", event(0, n + 1))
    assert read("--search", "many*").values() == [(f"many{n}", n + 1) for n in range(40)]


def test_throttling_is_retried_and_a_refused_token_is_renewed(connect, read):
    connect.faults = {"token": [503], "Last": [429], "updates": [408, 502]}
    reader = read("--stream", "b")
    assert reader.values() == [("b", 0)]
    connect.tokens.clear()
    connect.write("b", event(1, 1))
    assert reader.values() == [("b", 1)]


def test_after_a_failed_poll_the_next_carries_on_from_the_same_place(connect, read):
    connect.faults = {"Last": [409]}
    reader = read("--stream", "b")
    assert reader.poll() == {
        "crosser": {"success": False, "message": "stream 'b': refused with 409"}
    }
    assert reader.values() == [("b", 0)]
    for second in (1, 2, 3):
        connect.write("b", event(second, second))
    connect.faults = {"updates": [0, 403]}
    assert reader.poll()["crosser"]["success"] is False
    assert reader.values() == [("b", 1), ("b", 2), ("b", 3)]
    assert len(connect.signups) == 1


def test_a_wrong_secret_fails_without_being_shown(read):
    reader = read("--stream", "b", login={**CREDENTIALS, "WEIR_CLIENT_SECRET": "guess"})
    message = reader.poll()["crosser"]["message"]
    reader.finish(status=1)
    assert "could not log in" in message and "guess" not in message + reader.stderr


def test_a_missing_or_forbidden_stream_is_reported_and_stops_no_other(connect, read, tmp_path):
    connect.streams["a/b c"].is_forbidden = True
    arguments = ["--search", "pump*", "--stream", "lost", "--state", tmp_path / "state"]
    reader = read(*arguments)
    message = reader.poll()
    assert values_of(message) == [("b", 0)]
    assert "'a/b c'" in warnings_of(message) and "'lost'" in warnings_of(message)
    assert reader.values() == []
    reader.finish()

    connect.streams["a/b c"].is_forbidden = False
    reader = read(*arguments)
    assert values_of(reader.poll()) + values_of(reader.poll()) == [("a/b c", 86.308525)]


@pytest.mark.parametrize("loss", ["bookmark", "signup", "vanished"])
def test_after_expiry_it_signs_up_again_and_fills_the_gap(connect, read, loss):
    reader = read("--search", "pump*")
    reader.poll()
    (old,) = connect.signups
    connect.write("b", *(event(second, second) for second in range(1, 6)))
    connect.write("empty", event(1, 6), event(2, 7))
    if loss == "bookmark":
        connect.expire_bookmarks()
    elif loss == "signup":
        connect.signups[old].is_expired = True
    else:
        connect.signups.clear()
    message = reader.poll()
    assert [value for _, value in values_of(message)] == [1, 2, 3, 4, 5, 6, 7]
    assert "corrections" in warnings_of(message)
    assert len(connect.signups) == 1 and old not in connect.signups
    connect.write("b", event(9, 9))
    assert reader.values() == [("b", 9)]


def test_a_gap_of_over_an_hour_is_warned_of_and_not_left_to_the_broker(connect, read, tmp_path):
    state = tmp_path / "state"
    reader = read("--stream", "b", "--state", state)
    reader.poll()
    reader.finish()
    saved = json.loads(state.read_text())
    saved["namespaces"][0]["polled"] = at(5)
    state.write_text(json.dumps(saved))
    connect.streams["b"].events[at(9)] = event(9, 9)  # As if the broker had dropped it.
    message = read("--stream", "b", "--state", state).poll()
    assert (values_of(message), "60 minutes" in warnings_of(message)) == ([("b", 9)], True)


def places(message):
    return [(entry["Tenant"], entry["Namespace"], entry["Id"]) for entry in message["data"]]


def test_several_namespaces_have_a_signup_each(connect, read):
    connect.add("far", space="mine", Name="Pump 9")
    connect.write("far", event(0, 1))
    reader = read("--search", "pump*", place=("--tenant", "acme", "--namespace", "plant,mine"))
    assert places(reader.poll())[1:] == [("acme", "plant", "b"), ("acme", "mine", "far")]
    connect.write("far", event(1, 2))
    assert reader.values() == [("far", 2)]
    assert len(connect.signups) == 2


def test_shared_streams_are_found_through_their_community(connect, read):
    connect.community = "partners"
    connect.add("far", space="mine")
    connect.write("far", event(0, 1))
    reader = read("--search", "Pump 2", "--stream", "FAR", place=("--community", "partners"))
    assert places(reader.poll()) == [("acme", "plant", "b"), ("acme", "mine", "far")]
    connect.write("far", event(1, 2))
    assert reader.values() == [("far", 2)]
    reader.finish()
    assert connect.signups == {}


def test_a_server_without_a_change_broker_still_gives_last_values(connect, read):
    connect.has_change_broker = False
    assert "no Change Broker" in read("--stream", "b").poll()["crosser"]["message"]
    assert read("--stream", "b", "--no-change-broker").values() == [("b", 0)]
