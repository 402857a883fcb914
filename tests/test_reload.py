"""Changing sources while the hub runs: by reloading the file, and through the API."""

import os
import re
import signal
import threading
from contextlib import suppress

import pytest
import requests
from support.broker import mqtt_job
from support.hub import run_weir
from support.sources import history_of, source, status_of
from support.waiting import wait_until

COUNTER = {"signal": "sequence", "values": list(range(2000))}
SOURCES = "/weir/v1/sources"


def simulator(name, *tags, **keys):
    return source(name, "simulator", dict.fromkeys(tags, COUNTER), **({"poll": "20ms"} | keys))


def test_a_reload_touches_only_what_changed(start_hub, stopped_broker):
    steady = simulator("steady", "s") + mqtt_job(stopped_broker.port, 'select = "s"')
    hub = start_hub(simulator("edited", "kept", "dropped") + simulator("gone", "g") + steady)
    api = hub.api
    for tag in ("s", "dropped", "g"):
        api.wait_for_last(tag, Quality="Good")
    waiting = wait_until(lambda: api.status()["jobs"][0]["waiting"], "a backlog")

    # The same value in other words is no change.
    changed = steady.replace("20ms", "0.02s") + simulator("edited", "kept", "new")
    report = hub.reload('[feed]\nretention = "1h"\n' + changed + simulator("added", "a"))
    assert "[feed]" in report.pop("warnings")[0]
    assert report == {"added": ["added"], "changed": ["edited"], "removed": ["gone"]}
    for tag in ("new", "a"):
        api.wait_for_last(tag, Quality="Good")
    for tag in ("dropped", "g"):
        api.wait_for_last(tag, Quality="Bad", Reason="no longer collected")
    assert {quality for _, quality in history_of(api, "kept")} == {"Good"}
    counted = api.values("s")
    assert counted == list(range(len(counted)))
    job = api.status()["jobs"][0]
    assert job["waiting"] >= waiting and job["lost"] == 0


@pytest.mark.parametrize("way", ["api", "command", "signal"])
def test_a_faulty_file_changes_nothing_and_a_good_one_applies(start_hub, way):
    hub = start_hub(simulator("first", "a"))

    def reload_by_way():
        earlier = len(hub.stderr)
        if way == "api":
            return hub.api.send("POST", "/weir/v1/reload", status=None).text
        if way == "command":
            result = run_weir("reload", "--data", hub.data)
            return result.stdout + result.stderr
        os.kill(hub.pid, signal.SIGHUP)
        return wait_until(lambda: re.search("(SIGHUP|reloaded) .*\n", hub.stderr[earlier:]), "it")[
            0
        ]

    hub.rewrite(simulator("second", "b") + "perod = 1")
    assert "weir.toml:10: source.tag.perod: unknown key; did you mean period?" in reload_by_way()
    assert [each["name"] for each in hub.api.status()["sources"]] == ["first"]
    hub.rewrite(simulator("second", "b"))
    assert "added" in reload_by_way()
    hub.api.wait_for_last("b", Quality="Good")
    assert [each["name"] for each in hub.api.status()["sources"]] == ["second"]


def test_sources_and_tags_are_made_changed_and_deleted_through_the_api(hub, device):
    device.set("holding", 0, [7, 8])
    device.start()
    api, plc = hub.api, f"{SOURCES}/plc"
    settings = {"name": "plc", "type": "modbus", "url": device.url, "poll": "20ms", "unit": 1}
    made = api.send(
        "PUT", plc, settings | {"tag": [{"name": "a", "register": "40001"}]}, status=201
    )
    assert made.json() == {"settings": settings, "tags": 1, "origin": "api"}
    api.send("PUT", f"{plc}/tags/b", {"register": "holding:1", "scale": 2}, status=201)
    api.wait_for_last("b", Value=16)
    api.send("PATCH", f"{plc}/tags/b", {"scale": None, "unit": "m"}, status=200)
    api.wait_for_last("b", Value=8)

    for method, path, body, status, words in [
        ("PATCH", plc, {"pol": "1s"}, 400, "did you mean poll?"),
        ("PATCH", plc, {"type": "memory"}, 400, "unknown key"),
        ("PATCH", plc, {"tag_file": "tags.csv"}, 400, "unknown key"),
        ("PATCH", plc, {"name": "other"}, 400, "the path's"),
        ("PATCH", plc, {"tag": [{}]}, 400, "needs a name"),
        ("PATCH", f"{SOURCES}/none", {}, 404, "no source"),
        ("PUT", f"{SOURCES}/none", {}, 400, "type"),
        ("PUT", f"{plc}/tags/c", {"register": "1"}, 400, "tag 'c': register"),
        ("PUT", f"{SOURCES}/m", {"type": "memory", "tag": [{"name": "A"}]}, 400, "source 'plc'"),
        ("DELETE", f"{plc}/tags/c", None, 404, "no tag"),
    ]:
        assert words in api.refusal(method, path, body, status=status)

    api.send("PATCH", plc, {"active": False}, status=200)
    api.wait_for_last("b", Quality="Bad", Reason="the source is inactive")
    wait_until(lambda: device.call("connections") == 0, "the connection to close")
    api.send("PUT", plc, settings, status=200)
    api.wait_for_last("a", Quality="Good")

    hub.crash_and_restart()
    assert api.get(SOURCES) == [{"settings": settings, "tags": 2, "origin": "api"}]
    assert api.get(f"{plc}/tags/b") == {"name": "b", "register": "holding:1", "unit": "m"}
    api.send("DELETE", f"{plc}/tags/a", status=204)
    api.wait_for_last("a", Value=7, Quality="Bad")
    api.send("DELETE", plc, status=204)
    hub.restart()
    assert api.get(SOURCES) == [] and not list((hub.data / "sources").iterdir())
    assert api.last()["b"]["Value"] == 8


def test_only_administrators_manage_sources(start_hub):
    hub = start_hub('[server]\nanonymous = "loopback"\n' + source("m", "memory", {"t": {}}))
    writer = hub.client(logged_in=False)
    writer.send("PUT", "/weir/v1/tags/t/value", 1, status=204)
    for method, path in [
        ("POST", "/weir/v1/reload"),
        ("GET", SOURCES),
        ("GET", f"{SOURCES}/m/tags"),
        ("PUT", f"{SOURCES}/n"),
        ("DELETE", f"{SOURCES}/m/tags/t"),
        ("GET", "/weir/v1/tag-list"),
        ("POST", "/weir/v1/tag-list"),
    ]:
        writer.send(method, path, status=403)


def test_the_newer_of_the_file_and_the_api_wins(start_hub):
    def memory(**tags):
        return source("m", "memory", tags)

    hub = start_hub(memory(a={"hi": 1}, b={"hi": 1}, c={}))
    api, tags = hub.api, f"{SOURCES}/m/tags"

    def limits():
        return {tag["name"]: tag.get("hi") for tag in api.get(tags)}

    for name in "abde":
        api.send("PUT", f"{tags}/{name}", {"hi": 2}, status=None)
    api.send("DELETE", f"{tags}/c", status=204)
    assert "configuration file" in api.refusal("DELETE", f"{SOURCES}/m", status=409)
    assert (hub.folder / "weir.toml").read_text() == hub.config
    hub.restart()
    assert limits() == {"a": 2, "b": 2, "d": 2, "e": 2}

    hub.reload(memory(a={"hi": 1}, b={"hi": 3}, c={}, d={"hi": 3}))
    assert limits() == {"a": 2, "b": 3, "d": 3, "e": 2}
    hub.reload(memory(a={"hi": 1}, b={"hi": 1}, c={}))
    assert limits() == {"a": 2, "b": 1, "e": 2}

    report = hub.reload(memory(a={"hi": 1}) + source("other", "memory", {"e": {}}))
    assert "'e'" in report["warnings"][0] and limits() == {"a": 2}
    assert api.get(f"{SOURCES}/m")["origin"] == "file and api"
    api.send("DELETE", f"{SOURCES}/m/changes", status=204)
    assert limits() == {"a": 1} and api.get(f"{SOURCES}/m")["origin"] == "file"


def test_a_save_is_whole_after_a_kill_and_an_emptied_file_is_restored(hub):
    def version(number):
        return {"type": "memory", "tag": [{"name": f"t{n}", "hi": number} for n in range(50)]}

    saved = [0]
    hub.api.send("PUT", f"{SOURCES}/m", version(0), status=201)

    def keep_saving(client):
        with suppress(requests.RequestException):
            while True:
                client.send("PUT", f"{SOURCES}/m", version(saved[-1] + 1), status=200)
                saved.append(saved[-1] + 1)

    for _ in range(4):
        saver = threading.Thread(target=keep_saving, args=[hub.client()])
        saver.start()
        wanted = len(saved) + 2
        wait_until(lambda wanted=wanted: len(saved) > wanted, "some saves")
        hub.kill()
        saver.join()
        hub.start()
        found = [tag["hi"] for tag in hub.api.get(f"{SOURCES}/m/tags")]
        assert found in ([saved[-1]] * 50, [saved[-1] + 1] * 50)

    hub.stop()
    file = hub.data / "sources/m.json"
    good, earlier = file.read_text(), len(hub.stderr)
    file.write_text("")
    hub.start()
    assert "using the last good copy" in hub.stderr[earlier:]
    assert file.read_text() == good and status_of(hub.api, "m")["tags"] == 50


def test_tags_that_are_removed_while_the_hub_is_stopped_turn_bad(start_hub):
    panel = source("panel", "memory", {"target": {"initial": "5"}})
    tag = COUNTER | {"description": "Kept", "fields": {"area": "North"}}
    hub = start_hub(panel + source("one", "simulator", {"a": tag}, health_tag="one.ok"))
    for name in ("a", "one.ok", "target"):
        hub.api.wait_for_last(name, Quality="Good")
    hub.rewrite("")
    hub.crash_and_restart()
    qualities = {name: event["Quality"] for name, event in hub.api.last().items()}
    assert qualities == {"a": "Bad", "one.ok": "Bad", "target": "Good"}
    assert hub.api.get("~/Streams/a")["Description"] == "Kept"
    assert hub.api.get("~/Streams/a/Metadata")["area"] == "North"


def test_new_limits_apply_to_the_value_that_a_memory_tag_has(start_hub):
    hub = start_hub(source("panel", "memory", {"a": {"hi": 90}}))
    hub.api.send("PUT", "/weir/v1/tags/a/value", 50, status=204)
    hub.reload(source("panel", "memory", {"a": {"hi": 40}}))
    hub.api.wait_for_last("a", Value=50, Status="Hi", Quality="Good")


def test_the_deleted_stream_of_a_steady_tag_is_made_again(start_hub):
    steady = {"signal": "sequence", "values": [5], "deadband": 0.5}
    api = start_hub(source("one", "simulator", {"a": steady}, poll="20ms")).api
    api.wait_for_last("a")
    api.send("DELETE", "~/Streams/a", status=204)
    api.wait_for_last("a", Value=5)
