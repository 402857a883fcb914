"""The `connect` source, copying from a real hub and from a stand-in for CONNECT."""

import json

import pytest
from support.connect import CREDENTIALS, Connect
from support.sds import at, event, key, member, object_type, series_type
from support.sources import source
from support.waiting import wait_until


def mirror(url, credentials, **settings):
    return source("copy", "connect", {}, url=url, **credentials, **settings)


def wait_for_copy(copy, original, prefix=""):
    expected = {prefix + stream: events for stream, events in original.api.history().items()}
    wait_until(lambda: copy.api.history() == expected, "the copy to equal the original")


@pytest.fixture
def plant(start_hub):
    hub = start_hub()
    hub.api.create_stream("kiln", Name="Kiln 2", InterpolationMode=1)
    hub.api.send("PUT", "~/Streams/kiln/Metadata", {"Site": "Gent"}, status=200)
    hub.api.send("PUT", "~/Streams/kiln/Tags", ["hot"], status=200)
    hub.api.insert("kiln", [event(second, second) for second in range(5)])
    return hub


def test_definitions_history_changes_and_removals_are_copied(plant, start_hub):
    lot = object_type("Lot", key("Line", "String"), key("N", 9, Order=1), member("Price", 15))
    plant.api.create_stream("lots", lot)
    plant.api.insert("lots", [{"Line": "a", "N": n, "Price": 0.1} for n in range(3)])
    plant.api.create_stream("empty")
    settings = {"search": "*", "backfill": "all", "prefix": "far.", "rescan": "50ms"}
    copy = start_hub(mirror(plant.url, plant.credentials, **settings))
    wait_for_copy(copy, plant, "far.")
    kiln = copy.api.get("~/Streams/far.kiln")
    assert (kiln["Name"], kiln["InterpolationMode"]) == ("Kiln 2", 1)
    assert copy.api.get("~/Streams/far.kiln/Metadata")["Site"] == "Gent"
    assert copy.api.get("~/Streams/far.kiln/Tags") == ["hot"]
    assert copy.api.stream_ids() == ["far.empty", "far.kiln", "far.lots"]

    plant.api.replace("kiln", [event(0, -1)])
    plant.api.remove("lots", "a|1")
    plant.api.remove_window("kiln", at(2), at(3))
    plant.api.create_stream("late")
    plant.api.insert("late", [event(0, 1), event(1, 2)])
    wait_for_copy(copy, plant, "far.")

    plant.api.send("DELETE", "~/Streams/lots", status=204)
    plant.api.send("DELETE", "~/Streams/kiln", status=204)
    plant.api.create_stream("kiln", series_type("String"))
    plant.api.insert("kiln", [event(0, "new")])
    wait_for_copy(copy, plant, "far.")


def test_backfill_says_where_a_copy_begins(plant, start_hub):
    for settings, values in [({}, [4]), ({"backfill": at(2)}, [2, 3, 4])]:
        copy = start_hub(mirror(plant.url, plant.credentials, streams=["kiln"], **settings))
        copy.api.wait_for_last("kiln", Value=4)
        assert copy.api.values("kiln") == values


def test_nothing_is_missed_across_a_kill_or_a_lost_signup(plant, start_hub):
    copy = start_hub(mirror(plant.url, plant.credentials, search="*", backfill="all"))
    wait_for_copy(copy, plant)
    copy.api.wait_for_status("sources", "copy", state="ok")
    copy.kill()
    plant.api.remove("kiln", at(1))
    plant.api.update("kiln", [event(0, -1), event(9, 9)])
    wait_for_copy(copy.start(), plant)

    copy.stop()
    (signup,) = plant.api.get("~/signups")["signups"]
    plant.api.send("DELETE", f"~/signups/{signup['id']}", status=204)
    plant.api.insert("kiln", [event(10, 10), event(11, 11)])
    wait_for_copy(copy.start(), plant)
    wait_until(lambda: "corrections" in copy.api.status()["sources"][0]["message"], "a warning")


def test_a_stream_that_is_not_a_copy_is_never_touched(plant, start_hub):
    copy = start_hub()
    copy.api.create_stream("kiln")
    copy.api.insert("kiln", [event(4, 99)])
    copy.config = mirror(plant.url, plant.credentials, search="*")
    copy.restart()
    assert "prefix" in copy.api.wait_for_status("sources", "copy", state="down")["message"]
    assert copy.api.values("kiln") == [99]
    copy.api.send("DELETE", "~/Streams/kiln", status=204)
    copy.api.wait_for_last("kiln", Value=4)


def test_streams_are_copied_from_connect(cleanup, start_hub):
    connect = cleanup(Connect())
    connect.add("tag", Name="Pump 1", Metadata={"unit": "l/min"})
    connect.write("tag", *(event(second, second + 0.5) for second in range(5)))
    login = {name.removeprefix("WEIR_").lower(): value for name, value in CREDENTIALS.items()}
    place = {"remote_tenant": "acme", "remote_namespace": "plant", "poll": "20ms"}
    copy = start_hub(mirror(connect.url, login, search="Pump 1", backfill="all", **place))
    copy.api.wait_for_last("tag", Value=4.5)
    connect.remove("tag", at(1), at(3))
    connect.write("tag", event(9, 9))
    copy.api.wait_for_last("tag", Value=9)
    assert copy.api.values("tag") == [0.5, 4.5, 9]
    assert copy.api.get("~/Streams/tag")["TypeId"] == "PI-Float32"
    assert login["client_secret"] not in copy.stderr + json.dumps(copy.api.status())


def test_other_settings_or_a_deleted_copy_bring_the_history_anew(plant, start_hub):
    copy = start_hub(mirror(plant.url, plant.credentials, search="*"))
    wait_until(lambda: copy.api.last(), "the last value")
    settings = {"search": "*", "backfill": "all"}
    copy.reload(mirror(plant.url, plant.credentials, **settings))
    wait_for_copy(copy, plant)

    copy.api.send("DELETE", "~/Streams/kiln", status=204)
    plant.api.insert("kiln", [event(5, 5)])
    wait_for_copy(copy, plant)

    copy.reload(mirror(plant.url, plant.credentials, prefix="far.", **settings))
    copy.api.send("DELETE", "~/Streams/kiln", status=204)
    wait_for_copy(copy, plant, "far.")

    other = start_hub()
    other.api.create_stream("kiln")
    other.api.insert("kiln", [event(second, -1) for second in range(6)])
    copy.reload(mirror(other.url, other.credentials, prefix="far.", **settings))
    wait_for_copy(copy, other, "far.")


def test_a_type_that_is_made_anew_is_copied_anew(plant, start_hub):
    plant.api.create_stream("lot", series_type("Double", "Lot"))
    plant.api.insert("lot", [event(0, 1)])
    copy = start_hub(mirror(plant.url, plant.credentials, search="*", backfill="all"))
    wait_for_copy(copy, plant)
    copy.stop()
    for path in ("~/Streams/lot", "~/Types/Lot"):
        plant.api.send("DELETE", path, status=204)
    plant.api.create_stream("lot", series_type("String", "Lot"))
    plant.api.insert("lot", [event(1, "text")])
    wait_for_copy(copy.start(), plant)
