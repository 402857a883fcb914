"""The whole path with real programs: a Modbus device, the hub, mosquitto and a subscriber."""

import itertools

from support.broker import mqtt_job
from support.client import Signup, events_by_stream
from support.device import modbus_source
from support.waiting import wait_until

TAG = "boiler.level"


def steps(values):
    return [value for value, _ in itertools.groupby(values)]


def test_polled_values_reach_every_reader_across_a_crash_and_so_does_a_correction(
    start_hub, device, broker, subscriber
):
    device.set("holding", 100, [0])
    device.start()
    source = modbus_source(device.port, {TAG: {"register": "holding:100"}})
    hub = start_hub(source + mqtt_job(broker.port, 'select = "boiler.*"'))
    api = hub.api
    api.wait_for_last(TAG, Value=0)
    signup = Signup(api, TAG)

    def change_register(*values):
        for value in values:
            device.set("holding", 100, [value])
            api.wait_for_last(TAG, Value=value, Quality="Good")

    def assert_subscriber_gets(events):
        newest = events[-1]["Timestamp"]
        wait_until(lambda: any(r["time"] == newest for r in subscriber.records()), "the newest")
        arrived = [(r["stream"], r["time"], r["value"]) for r in subscriber.distinct_records()]
        assert arrived[: len(events)] == [(TAG, e["Timestamp"], e["Value"]) for e in events]

    # Changing registers appear in history, in the signup and at the subscriber.
    change_register(1, 2, 3)
    stored = api.window(TAG)
    assert steps(event["Value"] for event in stored) == [0, 1, 2, 3]
    followed = events_by_stream(signup.read())[TAG]
    assert steps(event["Value"] for event in followed)[-3:] == [1, 2, 3]
    assert_subscriber_gets(stored)

    # The broker stops, a backlog builds up, the hub is killed, and both start again.
    broker.stop()
    change_register(4, 5)
    assert api.wait_for_status("jobs", "cloud", state="down")["waiting"] > 0
    before_the_kill = api.window(TAG)
    hub.kill()
    broker.start()
    hub.start()
    change_register(6)

    # Every stored value arrives, and the old bookmark reads on without a gap or a repeat.
    stored = api.window(TAG)
    assert stored[: len(before_the_kill)] == before_the_kill
    assert steps(event["Value"] for event in stored) == [0, 1, 2, 3, 4, 5, 6]
    assert_subscriber_gets(stored)
    followed += events_by_stream(signup.read())[TAG]
    since_the_signup = stored[stored.index(followed[0]) :]
    assert followed[: len(since_the_signup)] == since_the_signup

    # One value is corrected over HTTP, and both readers see that.
    corrected = next(event for event in stored if event["Value"] == 2) | {"Value": 222}
    time = corrected["Timestamp"]
    api.replace(TAG, [corrected])
    assert api.window(TAG, time, time) == [corrected]
    assert [entry for entry in signup.read() if entry["operation"] != "Insert"] == [
        {"resourceId": TAG, "operation": "Replace", "events": [corrected]}
    ]
    (record,) = wait_until(
        lambda: [r for r in subscriber.distinct_records() if r["op"] != "Insert"], "the correction"
    )
    assert (record["op"], record["time"], record["value"]) == ("Replace", time, 222)
    assert api.wait_for_status("jobs", "cloud", state="ok")["lost"] == 0
