"""Signups, bookmarks and updates."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.client import Signup, events_by_stream
from support.sds import START_SECONDS, at, event
from support.waiting import wait_until

NEW = {"name": "kiln feed", "resourceType": "Stream", "resourceIds": ["kiln"]}


@pytest.fixture
def signup(api):
    """It follows `kiln` and `fan`, but not `other`."""
    for stream in ("kiln", "fan", "other"):
        api.create_stream(stream)
    return Signup(api, "kiln", "fan")


def entry(stream, operation, *events):
    return {"resourceId": stream, "operation": operation, "events": list(events)}


def resources(signup, **query):
    found = signup.api.get(f"{signup.path}/resources", **query)["resources"]
    return {each["resourceId"]: each["isAccessible"] for each in found}


def updates_refusal(api, signup, bookmark, status=400):
    return api.refusal("GET", f"{signup.path}/updates?bookmark={bookmark}", status=status)


def test_the_first_get_activates_a_signup(hub):
    api, client_id = hub.api, hub.credentials["client_id"]
    created = api.send("POST", "~/Signups/", NEW, status=202).json()
    path = f"~/signups/{created['id']}"
    assert (created["signupState"], created["type"]) == ("Activating", "Stream")
    assert (created["name"], created["communityId"]) == ("kiln feed", None)
    assert created["owner"] == {"type": "Client", "objectId": client_id, "tenantId": "default"}
    assert created["createdDate"] and "expiredDate" not in created and not created.get("bookmark")
    api.refusal("GET", f"{path}/updates?bookmark=x", status=400)
    api.refusal("POST", f"{path}/resources", {"resourcesToAdd": ["fan"]}, status=400)

    active = api.get(path)
    assert active["signupState"] == "Active"
    assert re.fullmatch(r"[\w.~-]{1,4096}", active["bookmark"], re.ASCII)
    assert api.get(f"{path}/owner") == {"Type": 2, "ObjectId": client_id, "TenantId": "default"}


def test_signups_are_listed_renamed_and_deleted(hub):
    api = hub.api
    signups = [Signup(api) for _ in range(3)]
    renamed = api.send("PUT", signups[1].path, {"Name": "second"}, status=200).json()
    assert renamed["name"] == "second" and renamed["modifiedDate"] != renamed["createdDate"]
    page = api.send("GET", "~/signups?skip=1&count=1", status=200)
    assert (page.json(), page.headers["Total-Count"]) == ({"signups": [renamed]}, "3")
    assert "bookmark" not in renamed

    api.send("DELETE", signups[0].path, status=204)
    hub.crash_and_restart()
    assert api.get("~/signups")["signups"][0] == renamed
    for rest in ("", "/owner", "/resources", f"/updates?bookmark={signups[0].bookmark}"):
        api.refusal("GET", signups[0].path + rest, status=404)


def test_a_bad_request_is_refused_by_name(api, signup):
    for method, path, body, cause in [
        ("POST", "~/signups", NEW | {"resourceType": "Asset"}, "resourceType"),
        ("POST", "~/signups", NEW | {"resourceIds": "kiln"}, "resourceIds"),
        ("GET", "~/signups?count=1001", None, "count"),
        ("GET", f"{signup.path}/resources?count=10001", None, "count"),
        ("GET", f"{signup.path}/resources?resourceFilter=Some", None, "resourceFilter"),
    ]:
        assert cause in api.refusal(method, path, body, status=400)
    assert len(api.get("~/signups")["signups"]) == 1


def test_the_five_operations_come_in_commit_order_grouped_as_written(api, signup):
    api.insert("kiln", [event(5, 911.5), event(6, 0)])
    api.update("fan", [event(5, 1450)])
    api.update("other", [event(5, 1)])
    api.replace("kiln", [event(6, 912)])
    api.send("PUT", "~/Streams/kiln/Tags", ["hot"], status=200)
    api.remove("kiln", at(5), at(6))
    api.remove_window("fan", at(100), at(200))

    reply = api.send("GET", f"{signup.path}/updates?bookmark={signup.bookmark}", status=200)
    assert reply.json()["data"] == [
        entry("kiln", "Insert", event(5, 911.5), event(6, 0)),
        entry("fan", "Update", event(5, 1450)),
        entry("kiln", "Replace", event(6, 912)),
        entry("kiln", "Remove", {"Timestamp": at(5)}, {"Timestamp": at(6)}),
        entry("fan", "RemoveWindow", {"Timestamp": at(100)}, {"Timestamp": at(200)}),
    ]


def test_events_keep_the_order_in_which_they_were_written(api, signup):
    events = [event(3, 3), event(1, 1), event(2, 2)]
    api.insert("kiln", events)
    assert signup.read() == [entry("kiln", "Insert", *events)]


def test_reading_removes_nothing_and_a_new_bookmark_means_from_now(api, signup):
    api.insert("kiln", [event(0, 0)])
    first = signup.read()
    now = api.get(signup.path)["bookmark"]
    late = Signup(api, "kiln")
    api.insert("kiln", [event(1, 1)])

    second = [entry("kiln", "Insert", event(1, 1))]
    assert signup.read() == signup.read(now) == late.read() == second
    assert signup.read() == []
    assert signup.read(signup.first_bookmark) == first + second


def test_parallel_readers_see_the_same_order_while_writers_write(hub, signup):
    def write(writer):
        client = hub.client()
        for number in range(50):
            client.update("kiln", [event(number % 5, 100 * writer + number)])

    def follow():
        client, entries, bookmark = hub.client(), [], signup.first_bookmark

        def has_all():
            nonlocal bookmark
            page = client.get(f"{signup.path}/updates", bookmark=bookmark)
            entries.extend(page["data"])
            bookmark = page["bookmark"]
            return len(entries) >= 150

        wait_until(has_all, "every change")
        return entries

    with ThreadPoolExecutor(6) as pool:
        readers = [pool.submit(follow) for _ in range(3)]
        list(pool.map(write, range(3)))
    entries = signup.read()
    assert [reader.result() for reader in readers] == 3 * [entries]
    applied = {each["Timestamp"]: each for each in events_by_stream(entries)["kiln"]}
    assert hub.api.window("kiln") == list(applied.values())


def test_a_large_backlog_comes_in_pages_of_whole_entries(api):
    streams = [f"s{number}.v" for number in range(20)]
    signup = Signup(api, *streams)
    text = "x" * 1000
    for first in (0, 400):
        seconds = range(START_SECONDS + first, START_SECONDS + first + 400)
        lines = (f'{stream[:-2]} v="{text}" {second}' for second in seconds for stream in streams)
        api.write_lines("\n".join(lines), precision="s")

    assert 0 < len(signup.page(signup.bookmark)["data"]) < 40
    entries = signup.read()
    assert [len(each["events"]) for each in entries] == 40 * [400]
    assert events_by_stream(entries) == {s: [event(n, text) for n in range(800)] for s in streams}


def test_a_bookmark_is_valid_for_one_signup_only(api, signup):
    bookmark = signup.bookmark
    altered = bookmark[:5] + ("A" if bookmark[5] != "A" else "B") + bookmark[6:]
    for bad in (Signup(api, "kiln", "fan").bookmark, "", "nonsense", bookmark[:-1], altered):
        assert "bookmark" in updates_refusal(api, signup, bad)


def test_a_missing_stream_is_inaccessible_until_it_is_created(api):
    api.create_stream("kiln")
    signup = Signup(api, "kiln", "KILN", "later")
    assert resources(signup) == {"kiln": True, "later": False}
    assert resources(signup, resourceFilter="Accessible") == {"kiln": True}
    assert resources(signup, resourceFilter="inaccessible") == {"later": False}
    page = api.send("GET", f"{signup.path}/resources?skip=1&count=1", status=200)
    assert (len(page.json()["resources"]), page.headers["Total-Count"]) == (1, "2")

    api.create_stream("later")
    api.insert("later", [event(0, 1)])
    assert resources(signup) == {"kiln": True, "later": True}
    assert signup.read() == [entry("later", "Insert", event(0, 1))]


def test_an_added_stream_reports_from_then_on_and_a_removed_one_stops(hub, signup):
    api, path = hub.api, f"{signup.path}/resources"
    api.insert("other", [event(0, 0)])
    api.insert("kiln", [event(0, 0)])
    assert api.send("POST", path, {"resourcesToAdd": ["other", "kiln"]}, status=202).text == ""
    partial = api.send("POST", path, {"ResourcesToRemove": ["FAN", "x"]}, status=207).json()
    assert partial["invalidResourcesToRemove"] == ["x"] and not partial["failedResourceIds"]
    hub.crash_and_restart()
    api.insert("other", [event(1, 1)])
    api.insert("fan", [event(1, 1)])

    assert resources(signup) == {"kiln": True, "other": True}
    assert events_by_stream(signup.read()) == {"kiln": [event(0, 0)], "other": [event(1, 1)]}


@pytest.mark.parametrize("restart", ["crash_and_restart", "restart"])
def test_deleting_a_stream_removes_its_whole_window(hub, signup, restart):
    api = hub.api
    api.insert("kiln", [event(0, 1)])
    api.send("DELETE", "~/Streams/kiln", status=204)
    assert resources(signup)["kiln"] is False
    api.create_stream("kiln")
    api.insert("kiln", [event(0, 2)])
    getattr(hub, restart)()

    everything = ("0001-01-01T00:00:00Z", "9999-12-31T23:59:59.9999999Z")
    assert signup.read() == [
        entry("kiln", "Insert", event(0, 1)),
        entry("kiln", "RemoveWindow", *({"Timestamp": end} for end in everything)),
        entry("kiln", "Insert", event(0, 2)),
    ]


def test_signups_and_bookmarks_survive_kills(hub, signup):
    entries = [entry("kiln", "Insert", event(number, number)) for number in range(3)]
    for each in entries:
        hub.api.insert("kiln", each["events"])
        hub.crash_and_restart()
        assert signup.read() == [each]
    assert signup.read(signup.first_bookmark) == entries


def test_only_the_owner_reads_a_signup_and_an_administrator_sees_all(start_hub):
    hub = start_hub('[server]\nanonymous = "loopback"')
    admin, local = hub.api, hub.client(logged_in=False)
    admins, locals_ = Signup(admin, "kiln"), Signup(local, "kiln")

    updates_refusal(local, admins, admins.bookmark, status=403)
    updates_refusal(admin, locals_, locals_.bookmark, status=403)
    for method, rest in [("GET", ""), ("PUT", ""), ("DELETE", ""), ("POST", "/resources")]:
        local.refusal(method, admins.path + rest, {"name": "mine"}, status=403)
    assert [each["id"] for each in local.get("~/signups")["signups"]] == [locals_.id]
    assert {each["id"] for each in admin.get("~/signups")["signups"]} == {admins.id, locals_.id}


def test_an_old_bookmark_gets_a_clear_error_while_a_polling_reader_goes_on(start_hub):
    hub = start_hub('[feed]\nretention = "3s"')
    api = hub.api
    api.create_stream("kiln")
    signup = Signup(api, "kiln")
    api.insert("kiln", [event(0, 0)])
    changes = signup.read()
    (first_file,) = hub.files("log/*.log")

    def log_is_trimmed():
        assert signup.read() == []
        old = api.send(
            "GET", f"{signup.path}/updates?bookmark={signup.first_bookmark}", status=None
        )
        assert old.status_code == 400 or old.json()["data"] == changes, "a silent gap"
        return old.status_code == 400

    wait_until(log_is_trimmed, "the old bookmark to expire")
    assert "expired" in updates_refusal(api, signup, signup.first_bookmark)
    api.insert("kiln", [event(1, 1)])
    assert signup.read() == [entry("kiln", "Insert", event(1, 1))]

    # A log file goes only once its events are in a checkpoint, which a clean stop makes.
    hub.restart()
    wait_until(lambda: not first_file.exists(), "the oldest log file to go")
    hub.crash_and_restart()
    assert api.values("kiln") == [0, 1]


def test_the_size_cap_never_removes_the_newest_hour(start_hub):
    hub = start_hub('[feed]\nmax_size = "1KB"')
    signup = Signup(hub.api, "m.v")
    # Each restart makes a checkpoint and a new log file, after which only the hour holds the old.
    for _ in range(4):
        hub.api.write_lines("\n".join(f"m v={n / 7} {n}" for n in range(1000)), precision="s")
        hub.restart()
    assert sum(path.stat().st_size for path in hub.files("log/*.log")) > 2000
    assert len(events_by_stream(signup.read())["m.v"]) == 4000


def test_an_idle_signup_expires_for_good_while_a_used_one_lives(start_hub):
    hub = start_hub('[feed]\nsignup_idle = "2s"')
    api = hub.api
    used, idle = Signup(api), Signup(api)

    def states():
        return {each["id"]: each["signupState"] for each in api.get("~/signups")["signups"]}

    def idle_one_has_expired():
        used.read()
        return states()[idle.id] == "Expired"

    wait_until(idle_one_has_expired, "the idle signup to expire")
    assert states()[used.id] == "Active"
    hub.config = ""
    hub.crash_and_restart()
    expired = api.get(idle.path)
    assert expired["signupState"] == "Expired" and expired["expiredDate"]
    assert not expired["bookmark"]
    assert "expired" in updates_refusal(api, idle, idle.bookmark)
