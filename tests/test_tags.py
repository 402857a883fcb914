"""What is done to a tag's readings, and memory and health tags."""

from support.client import Signup, events_by_stream
from support.device import modbus_source
from support.hub import run_weir
from support.sources import history_of, source, status_of
from support.waiting import wait_until


def set_value(api, tag, value, status=204):
    return api.send("PUT", f"/weir/v1/tags/{tag}/value", value, status=status)


def test_a_tag_is_scaled_alarmed_and_described(start_hub, device):
    device.set("holding", 0, [12000])
    device.set("coil", 0, [1])
    device.start()
    ranges = {"raw_min": 4000, "raw_max": 20000, "scaled_min": 0, "scaled_max": 250, "clamp": True}
    facts = {"description": "Drum level", "unit": "mm", "fields": {"Area": "North", "line": 2}}
    tags = {
        "level": {"register": "40001", "hi": 200, "hihi": 240, "deadband": 0} | ranges | facts,
        "tripped": {"register": "coil:0", "invert": True, "alarm_on": True, "deadband": 0},
    }
    api = start_hub(modbus_source(device.port, tags)).api
    api.wait_for_last("level", Value=125, Raw=12000, Status="Normal")
    device.set("holding", 0, [21000])
    device.set("coil", 0, [0])
    api.wait_for_last("level", Value=250, Raw=21000, Status="HiHi", Quality="Good")
    api.wait_for_last("tripped", Value=True, Raw=False, Status="Alarm")
    device.stop()
    api.wait_for_last("level", Value=250, Status="HiHi", Quality="Bad", Reason="no communication")

    assert api.get("~/Streams/level")["Description"] == "Drum level"
    expected = {"weir.source": "plc", "weir.unit": "mm", "Area": "North", "line": "2"}
    assert expected.items() <= api.get("~/Streams/level/Metadata").items()
    assert api.stream_ids(query="Area:North") == ["level"]


def test_a_changed_tag_keeps_its_stream_and_what_users_added_to_it(start_hub, device):
    device.set("holding", 0, [0x4367, 0x8000])
    device.start()
    tags = {"t": {"register": "holding:0", "deadband": 0, "fields": {"old": "1"}}}
    api = start_hub(modbus_source(device.port, tags)).api
    api.wait_for_last("t", Value=0x4367)
    metadata = api.get("~/Streams/t/Metadata") | {"owner": "Ana"}
    api.send("PUT", "~/Streams/t/Metadata", metadata, status=200)

    change = {"type": "float32", "scale": 0.1, "fields": {"new": "2"}}
    api.send("PATCH", "/weir/v1/sources/plc/tags/t", change, status=200)
    api.wait_for_last("t", Value=23.15)
    assert api.values("t") == [0x4367, 23.15]
    own = {k: v for k, v in api.get("~/Streams/t/Metadata").items() if not k.startswith("weir.")}
    assert own == {"owner": "Ana", "new": "2"}


def test_loss_and_recovery_pass_the_deadband_and_show_in_the_health_tag(start_hub, device):
    device.set("holding", 0, [50])
    tags = {"level": {"register": "holding:0", "deadband": 5}}
    api = start_hub(modbus_source(device.port, tags, 'health_tag = "plc.ok"')).api
    api.wait_for_last("plc.ok", Value=False, Quality="Good", Status="Alarm")
    assert api.get("/weir/v1/tags/LEVEL") == {
        "name": "level",
        "source": "plc",
        "fault": "no communication",
        "last": {"Quality": "Bad", "Status": "Not Initialized"},
    }

    signup = Signup(api, "level")
    for step, is_up in ((device.start, True), (device.stop, False), (device.start, True)):
        step()
        api.wait_for_last("plc.ok", Value=is_up)
    scans = status_of(api, "plc")["scans"]
    wait_until(lambda: status_of(api, "plc")["scans"] > scans + 2, "further scans")
    assert history_of(api, "level") == [(50, "Good"), (50, "Bad"), (50, "Good")]
    assert events_by_stream(signup.read())["level"] == api.window("level")
    assert api.values("plc.ok") == [False, True, False, True]
    assert [tag["name"] for tag in api.get("/weir/v1/tags", source="plc")] == ["level", "plc.ok"]


def test_memory_tags_are_set_checked_and_kept(start_hub):
    tags = {
        "target": {"initial": 20, "hi": 70},
        "batch": {"type": "string"},
        "count": {"type": "uint64"},
        "run": {"type": "bool", "initial": False},
    }
    hub = start_hub(source("panel", "memory", tags) + source("sim", "simulator", {"wave": {}}))
    api = hub.api
    api.wait_for_last("target", Value=20, Status="Normal")
    assert api.get("/weir/v1/tags/batch")["last"]["Status"] == "Not Initialized"

    assert run_weir("tags", "set", "target", "-72.5", "--data", hub.data).returncode == 0
    for tag, value in (("target", 72.5), ("batch", "Lot 7"), ("count", 2**64 - 1), ("run", True)):
        set_value(api, tag, value)
        assert api.last()[tag]["Value"] == value
    assert "not a valid Double" in set_value(api, "target", "warm", 400).text
    set_value(api, "target", {"value": 1}, 400)
    set_value(api, "nothing", 1, 404)
    assert "never writes" in set_value(api, "wave", 1, 409).text

    hub.crash_and_restart()
    api.wait_for_status("sources", "panel", state="ok")
    expected = [(20, "Normal"), (-72.5, "Normal"), (72.5, "Hi")]
    assert history_of(api, "target", "Value", "Status") == expected
