"""`weir read` against a real hub."""

import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.access import READ, Member, entry, set_access
from support.hub import PROGRAM
from support.reader import Reader, credentials_of, values_of, warnings_of
from support.sds import START_SECONDS, at, event, key, member, object_type, series_type
from support.waiting import PATIENCE_SECONDS


@pytest.fixture
def read(hub, cleanup):
    return lambda *more: cleanup(Reader(credentials_of(hub), "--url", hub.url, *more))


@pytest.fixture
def pumps(api):
    api.create_stream("p1", Name="Pump 1", Description="Throughput")
    api.create_stream("p2", Name="Pump 2 (north)")
    api.create_stream("empty", Name="Pump")
    api.send("PUT", "~/Streams/p1/Metadata", {"unit": "l/min"}, status=200)
    api.insert("p1", [event(0, 5), event(10, 0)])
    api.insert("p2", [event(0, 2)])
    return api


def once(reader):
    (line,) = reader.finish()
    return json.loads(line)


def signups(api):
    return api.get("~/signups")["signups"]


def test_one_read_gives_the_last_value_of_each_stream_that_has_one(pumps, read):
    assert once(read("--stream", "P1", "--stream", "empty")) == {
        "crosser": {"success": True},
        "data": [
            {
                "Description": "Throughput",
                "Id": "p1",
                "Metadata": {"unit": "l/min"},
                "Name": "Pump 1",
                "Properties": ["Timestamp", "Value"],
                "Timestamp": at(10),
                "TypeId": "Reading",
                "Value": 0,
            }
        ],
    }
    assert signups(pumps) == []


def test_a_search_is_exact_unless_it_has_wildcards_fields_or_operators(pumps, read):
    for search, ids in [
        ("Pump 1", ["p1"]),
        ("pump 2 (north)", ["p2"]),
        ("l/min", ["p1"]),
        ("pum*", ["p1", "p2"]),
        ("name:pump", ["p1", "p2"]),
        ("pump AND (NOT 1)", ["p2"]),
    ]:
        assert [stream for stream, _ in values_of(once(read("--search", search)))] == ids


def test_the_three_ways_of_selecting_combine_without_duplicates(pumps, read, tmp_path):
    listed = tmp_path / "resources.json"
    listed.write_text('[{"id":"P2"},{"Id":"p1"},{"id":"lost"}]', encoding="utf-8-sig")
    message = once(read("--search", "Pump 1", "--stream", "p1", "--resource-file", listed))
    assert values_of(message) == [("p1", 0), ("p2", 2)]
    assert "'lost'" in warnings_of(message)


def test_a_listing_is_a_resource_file(pumps, read, tmp_path):
    (listing,) = read("--search", "pump AND (NOT 1)", "--list").finish()
    assert [stream["name"] for stream in json.loads(listing)] == ["Pump 2 (north)", "Pump"]
    (tmp_path / "listed").write_text(listing)
    assert values_of(once(read("--resource-file", tmp_path / "listed"))) == [("p2", 2)]


def test_a_mistake_is_named_and_fails_the_command(pumps, read, tmp_path):
    listed = tmp_path / "resources.json"
    listed.write_text('[{"name":"p1"}]')
    for arguments, cause in [
        ([], "at least one stream"),
        (["--search", "nothing"], "no stream"),
        (["--stream", "lost", "--interval", "1s"], "'lost'"),
        (["--resource-file", listed], "[0].id"),
        (["--stream", "p1", "--state", listed], "not the state"),
        (["--stream", "p1", "--interval", "soon"], "--interval"),
        (["--stream", "p1", "--format", "xml"], "jsonl"),
        (["--stream", "p1", "--target-property", "crosser"], "crosser"),
    ]:
        reader = read(*arguments)
        reader.finish(status=1)
        assert cause in reader.stderr
    assert signups(pumps) == []


def test_later_polls_give_each_change_once_and_keep_the_rest_of_the_message(pumps, read):
    reader = read("--search", "p*", "--stdin", "--target-property", "v")
    reader.send('{"price": 1.10, "v": 1, "vRemoved": [], "nested": {"a": [null]}}')
    line = reader.line()
    assert line.startswith('{"price":1.10,"nested":{"a": [null]},"crosser":{"success":true},"v":[')
    assert len(json.loads(line)["v"]) == 2
    assert reader.poll()["v"] == []

    pumps.insert("p1", [event(20, 1), event(30, 2)])
    pumps.remove("p1", at(0), at(10))
    pumps.insert("empty", [event(5, 3)])
    pumps.remove_window("p2", at(0), at(60))
    message = reader.poll()
    assert [entry["Value"] for entry in message["v"]] == [1, 2, 3]
    assert message["vRemoved"] == [
        {"Id": "p1", "Operation": "Remove", "Start": at(0), "End": at(0), "Before": 2},
        {"Id": "p1", "Operation": "Remove", "Start": at(10), "End": at(10), "Before": 2},
        {"Id": "p2", "Operation": "RemoveWindow", "Start": at(0), "End": at(60), "Before": 3},
    ]
    reader.send("[1]")
    assert "not a JSON object" in reader.message()["crosser"]["message"]
    assert len(signups(pumps)) == 1
    assert reader.finish() == []
    assert signups(pumps) == []


def test_without_the_change_broker_every_poll_gives_last_values(pumps, read):
    reader = read("--stream", "p1", "--stream", "p2", "--stdin", "--no-change-broker")
    assert reader.values() == reader.values() == [("p1", 0), ("p2", 2)]
    pumps.insert("p1", [event(20, 1), event(30, 2)])
    pumps.send("DELETE", "~/Streams/p2", status=204)
    message = reader.poll()
    assert (values_of(message), "'p2'" in warnings_of(message)) == ([("p1", 2)], True)
    assert signups(pumps) == []


def test_a_timer_polls_until_a_signal_and_then_the_signup_goes(pumps, read):
    reader = read("--stream", "p2", "--interval", "20ms", "--format", "jsonl")
    assert reader.message()["Value"] == 2
    pumps.remove("p2", at(0))
    assert reader.message() == {"Id": "p2", "Operation": "Remove", "Start": at(0), "End": at(0)}
    reader.process.send_signal(signal.SIGINT)
    assert reader.finish() == []
    assert signups(pumps) == []


def test_value_and_quality_come_from_any_type(api, read):
    time = key("At", "DateTime")
    quality = member("Code", "UInt32", IsQuality=True)
    for stream, members, stored in [
        ("flag", [time, member("On", "Boolean")], {}),
        ("wide", [key("N", 9), key("M", 18, Order=1), member("A", 9), member("B", 18)], {"M": "x"}),
        ("bad", [time, member("value", 14), member("Quality", 18)], {"Quality": "Bad"}),
        ("good", [time, member("Value", 14), member("Quality", 18)], {"Quality": "Good"}),
        ("ua", [time, member("Value", 13), quality], {"Value": 0.1, "Code": 0x40000000}),
    ]:
        api.create_stream(stream, object_type(stream, *members))
        api.insert(stream, [{"At": at(0), **stored}])
    entries = once(read("--search", "*"))["data"]
    assert [(e["Timestamp"], e["Value"], e.get("Quality")) for e in entries] == [
        (at(0), False, None),
        ("0|x", {"A": 0, "B": None}, None),
        (at(0), 0, "Bad"),
        (at(0), 0, None),
        (at(0), 0.1, "Uncertain"),
    ]


def test_csv_keeps_text_as_text_and_has_the_removals(api, read):
    api.create_stream("=a,b", series_type("String"))
    api.create_stream("n")
    api.insert("=a,b", [event(0, '=1+"2"')])
    api.insert("n", [event(0, -1.5)])
    reader = read("--search", "*", "--stdin", "--format", "csv")
    reader.send("{}")
    lines = [reader.line() for _ in range(3)]
    api.remove_window("n", at(0), at(9))
    reader.send("{}")
    assert list(csv.reader(lines + reader.finish())) == [
        ["Id", "Timestamp", "Value", "Quality", "Operation", "End"],
        ["'=a,b", at(0), '\'=1+"2"', "", "", ""],
        ["n", at(0), "-1.5", "", "", ""],
        ["n", at(0), "", "", "RemoveWindow", at(9)],
    ]


def test_a_stream_is_followed_through_creation_deletion_and_a_new_type(pumps, read):
    reader = read("--stream", "p1", "--stream", "late", "--stdin")
    assert "'late'" in warnings_of(reader.poll())
    pumps.create_stream("late")
    pumps.insert("late", [event(0, 7)])
    pumps.insert("p1", [event(20, 1)])
    pumps.send("DELETE", "~/Streams/p1", status=204)
    pumps.create_stream("p1", series_type("String"))
    pumps.insert("p1", [event(0, "new")])
    message = reader.poll()
    assert values_of(message) == [("late", 7), ("p1", 1), ("p1", "new")]
    assert [(each["Id"], each["Before"]) for each in message["dataRemoved"]] == [("p1", 2)]


def test_state_carries_on_after_a_restart_and_follows_a_new_selection(hub, pumps, read, tmp_path):
    state = ["--state", tmp_path / "state.json"]
    assert values_of(once(read("--search", "Pump 1", *state))) == [("p1", 0)]
    pumps.insert("p1", [event(20, 1), event(30, 2)])
    hub.crash_and_restart()
    assert values_of(once(read("--search", "Pump 1", *state))) == [("p1", 1), ("p1", 2)]

    pumps.send("DELETE", "~/Streams/p1", status=204)
    assert once(read("--search", "Pump 1", *state))["dataRemoved"][0]["Id"] == "p1"
    assert once(read("--stream", "p2", *state)) == once(read("--stream", "p2"))
    assert len(signups(pumps)) == 1
    assert hub.credentials["client_secret"] not in state[1].read_text()


def test_state_does_not_move_past_output_that_could_not_be_written(hub, pumps, read, tmp_path):
    arguments = ["--stream", "p1", "--state", str(tmp_path / "state.json")]
    once(read(*arguments))
    pumps.insert("p1", [event(20, 1)])
    closed, output = os.pipe()
    os.close(closed)
    command = [PROGRAM, "read", "--url", hub.url, *arguments]
    failed = subprocess.run(command, stdout=output, env=os.environ | credentials_of(hub))
    os.close(output)
    assert failed.returncode == 1
    assert values_of(once(read(*arguments))) == [("p1", 1)]


def test_a_lost_signup_is_replaced_and_the_gap_filled_from_history(pumps, read):
    reader = read("--search", "p*", "--stdin")
    reader.poll()
    pumps.insert("p1", [event(20, 1), event(30, 2)])
    pumps.insert("empty", [event(0, 3), event(1, 4)])
    pumps.send("DELETE", f"~/signups/{signups(pumps)[0]['id']}", status=204)
    message = reader.poll()
    assert values_of(message) == [("p1", 1), ("p1", 2), ("empty", 3), ("empty", 4)]
    assert "corrections" in warnings_of(message)
    pumps.insert("p2", [event(9, 9)])
    assert reader.values() == [("p2", 9)]


def test_a_backlog_of_many_pages_comes_whole_and_in_order(api, read):
    api.write_lines(f"a v=-1 {START_SECONDS}\nb v=-1 {START_SECONDS}", precision="s")
    reader = read("--search", "*", "--stdin")
    reader.poll()
    for part in range(3):
        numbers = range(part * 14_000, (part + 1) * 14_000)
        api.write_lines("\n".join(f"a v={n} {START_SECONDS + n}" for n in numbers), precision="s")
    assert reader.values() == [("a.v", n) for n in range(42_000)]


def test_the_python_example_follows_a_stream(hub, pumps, cleanup):
    example = Path(__file__).parent.parent / "examples/follow.py"
    with subprocess.Popen(
        [sys.executable, "-u", example, hub.url, "p1"],
        env=os.environ | credentials_of(hub),
        stdout=subprocess.PIPE,
        text=True,
    ) as consumer:
        try:
            assert "p1" in consumer.stdout.readline()
            pumps.insert("p1", [event(20, 1.5)])
            assert consumer.stdout.readline() == f"p1 Insert {[event(20, 1.5)]}\n"
        finally:
            consumer.terminate()
            consumer.wait(PATIENCE_SECONDS)


def test_a_removed_window_is_not_taken_for_the_end_of_a_type(api, read):
    api.create_stream("a")
    api.insert("a", [event(1, 1)])
    reader = read("--stream", "a", "--stdin")
    assert reader.values() == [("a", 1)]
    api.remove_window("a", at(0), at(1))
    api.insert("a", [event(2, 2)])
    for name, value in [("Boolean", True), ("String", "s")]:
        api.send("DELETE", "~/Streams/a", status=204)
        api.create_stream("a", object_type(name, key("N", "Int32"), member("X", name)))
        api.insert("a", [{"N": 1, "X": value}])
    message = reader.poll()
    assert values_of(message) == [("a", 2), ("a", "s")]
    assert [each["Start"] for each in message["dataRemoved"]] == [at(0), "0001-01-01T00:00:00Z"]
    assert "had the type 'Boolean' for a while" in warnings_of(message)


def test_what_a_short_ban_hid_is_read_afterwards(hub, api, cleanup):
    api.create_stream("a")
    api.insert("a", [event(1, 1)])
    login = credentials_of(Member(hub, "reader"))
    reader = cleanup(Reader(login, "--url", hub.url, "--stream", "a", "--stdin"))
    assert reader.values() == [("a", 1)]
    set_access(api, "a")
    api.insert("a", [event(2, 2)])
    assert "forbidden" in warnings_of(reader.poll())
    set_access(api, "a", entry("reader", READ))
    api.insert("a", [event(3, 3)])
    message = reader.poll()
    assert values_of(message)[:2] == [("a", 2), ("a", 3)]
    assert "can be read again" in warnings_of(message)
