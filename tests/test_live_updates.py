"""What the feed offers beyond CONNECT: query signups, waiting, events and snapshots."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

from support.access import READ, Member, add_access, entry
from support.client import Signup
from support.sds import event
from support.waiting import wait_until


def server_sent_events(api, path, **headers):
    reply = api.send("GET", path, headers=headers, stream=True, status=200)
    assert reply.headers["Content-Type"] == "text/event-stream"
    with reply:
        fields = {}
        for line in reply.iter_lines(chunk_size=None):
            if line:
                name, _, value = line.decode().partition(": ")
                fields[name] = value
            elif fields:
                yield fields
                fields = {}


def test_a_query_signup_picks_up_new_and_newly_matching_streams(hub):
    api = hub.api
    signup = Signup(api, "extra.v", query="pump* OR site:gent")
    api.write_lines("pump1 v=1\nfan v=1\nextra v=1")
    assert [each["resourceId"] for each in signup.read()] == ["pump1.v", "extra.v"]

    api.send("PUT", "~/Streams/fan.v/Metadata", {"Site": "Gent"}, status=200)
    hub.crash_and_restart()
    api.write_lines("pump2 v=1\nfan v=2\nvalve v=1")
    api.send("DELETE", "~/Streams/pump1.v", status=204)
    assert sorted((each["resourceId"], each["operation"]) for each in signup.read()) == [
        ("fan.v", "Update"),
        ("pump1.v", "RemoveWindow"),
        ("pump2.v", "Update"),
    ]
    assert api.get(signup.path)["query"] == "pump* OR site:gent"
    assert {each["resourceId"] for each in api.get(f"{signup.path}/resources")["resources"]} == {
        "extra.v",
        "fan.v",
        "pump2.v",
    }

    api.send("DELETE", "~/Streams/fan.v/Metadata", status=204)
    api.write_lines("fan v=3")
    assert signup.read() == []
    assert "at character" in api.refusal("POST", "~/signups", {"query": "(a"}, status=400)


def test_a_waiting_read_returns_with_the_first_change_that_is_for_it(hub):
    signup = Signup(hub.client(), "a.v")
    updates = f"{signup.path}/updates"
    assert hub.api.get(updates, bookmark=signup.bookmark, wait="0.05")["data"] == []
    assert "wait" in hub.api.refusal(
        "GET", f"{updates}?bookmark={signup.bookmark}&wait=301", status=400
    )
    with ThreadPoolExecutor() as pool:
        page = pool.submit(signup.api.get, updates, bookmark=signup.bookmark, wait=300)
        hub.api.write_lines("other v=1")
        hub.api.write_lines("a v=7")
        assert [each["events"][0]["Value"] for each in page.result()["data"]] == [7]


def test_an_event_stream_resumes_from_its_last_id_across_a_restart(hub):
    hub.api.create_stream("a")
    signup = Signup(hub.client(), "a")
    events = server_sent_events(signup.api, f"{signup.path}/events")
    assert set(next(events)) == {"id"}
    hub.api.update("a", [event(1, 1)])
    first = next(events)
    assert json.loads(first["data"]) == {
        "data": [{"resourceId": "a", "operation": "Update", "events": [event(1, 1)]}],
        "bookmark": first["id"],
    }

    hub.restart()
    assert all("data" not in each for each in events)
    hub.api.replace("a", [event(1, 2)])
    resumed = server_sent_events(
        hub.api,
        f"{signup.path}/events?bookmark={signup.first_bookmark}",
        **{"Last-Event-ID": first["id"]},
    )
    page = json.loads(next(each for each in resumed if "data" in each)["data"])
    assert [each["operation"] for each in page["data"]] == ["Replace"]
    hub.client().refusal("GET", f"{signup.path}/events?bookmark=x", status=400)


def test_revoking_reaches_an_open_event_stream(hub):
    for name in "ab":
        hub.api.create_stream(name)
    reader = Member(hub, "reader")
    events = server_sent_events(reader, Signup(reader, "a", "b").path + "/events")
    next(events)
    add_access(hub.api, "a", entry(reader, READ, denied=True))
    for name in "ab":
        hub.api.update(name, [event(1, 1)])
    assert [each["resourceId"] for each in json.loads(next(events)["data"])["data"]] == ["b"]
    hub.api.send("DELETE", reader.path, status=204)
    hub.api.update("b", [event(2, 2)])
    assert [(each["event"], json.loads(each["data"])["StatusCode"]) for each in events] == [
        ("error", 401)
    ]


def test_a_snapshot_and_its_bookmark_have_no_gap_and_no_overlap(hub):
    streams = 200
    signup = Signup(hub.api, query="*")
    done = threading.Event()

    def write():
        writer, count = hub.client(), 0
        while not done.is_set():
            count += 1
            writer.write_lines(
                "".join(f"s{n} v={count} {count}\n" for n in range(streams)), precision="s"
            )

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        try:
            wait_until(hub.api.last, "the first write")
            for _ in range(20):
                snapshot = hub.api.get(f"{signup.path}/snapshot")
                (count,) = {last["Value"] for last in snapshot["last"].values()}
                page = hub.api.get(f"{signup.path}/updates", bookmark=snapshot["bookmark"], wait=20)
                assert len(snapshot["last"]) == streams
                assert page["data"][0]["events"][0]["Value"] == count + 1
        finally:
            done.set()
        writing.result()


def test_pages_of_signups_have_a_limit(api):
    for path in ("~/signups?count=1001", Signup(api).path + "/resources?count=10001"):
        assert "count" in api.refusal("GET", path, status=400)
