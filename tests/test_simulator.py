"""The simulator source."""

import itertools
import math
from datetime import datetime

import pytest
from support.waiting import wait_until


def simulator(tag, source=""):
    return f"""
        [[source]]
        name = "sim"
        type = "simulator"
        poll = "5ms"
        {source}
        [[source.tag]]
        name = "signal"
        {tag}
    """


def scans(api, count):
    wait_until(lambda: len(api.history().get("signal", [])) >= count, f"{count} scans")
    return api.window("signal")


def test_a_sequence_steps_once_per_scan(start_hub):
    api = start_hub(simulator('signal = "sequence"\nvalues = [3, 1.5, -2]')).api
    events = scans(api, 7)[:7]
    assert [event["Value"] for event in events] == [3, 1.5, -2, 3, 1.5, -2, 3]
    assert {event["Quality"] for event in events} == {"Good"}
    assert [(s["name"], s["state"]) for s in api.status()["sources"]] == [("sim", "ok")]


@pytest.mark.parametrize(
    ("signal", "shape"),
    [("ramp", lambda phase: phase), ("sine", lambda phase: (1 + math.sin(math.tau * phase)) / 2)],
)
def test_a_periodic_signal_follows_its_shape(start_hub, signal, shape):
    tag = f'signal = "{signal}"\nmin = 10\nmax = 30\nperiod = "1s"\ndecimals = 6'
    errors = []
    for event in scans(start_hub(simulator(tag)).api, 60):
        phase = datetime.fromisoformat(event["Timestamp"]).microsecond / 1e6
        assert 10 <= event["Value"] <= 30
        errors.append(abs(event["Value"] - (10 + 20 * shape(phase))))
    # The median, since a busy machine can hold up a scan between its value and its timestamp.
    assert sorted(errors)[len(errors) // 2] < 0.2


def test_random_values_keep_to_their_range_and_decimals(start_hub):
    api = start_hub(simulator('signal = "random"\nmin = -5\nmax = 5\ndecimals = 1')).api
    values = [event["Value"] for event in scans(api, 50)]
    assert all(-5 <= value <= 5 and round(value, 1) == value for value in values)
    assert {a < b for a, b in itertools.pairwise(values)} == {True, False}


def test_a_source_creates_its_tenant_and_namespace(start_hub):
    api = start_hub(simulator("", 'tenant = "acme"\nnamespace = "gent"')).api
    api.wait_for_status("sources", "sim", state="ok")
    assert api.get("/api/v1/Tenants/acme/Namespaces/gent/Streams/signal/Data/Last")["Timestamp"]
    assert api.stream_ids() == []


def test_a_tag_whose_stream_is_deleted_gets_a_new_one(start_hub):
    api = start_hub(simulator("")).api
    old = scans(api, 1)[0]
    api.send("DELETE", "~/Streams/signal", status=204)
    assert old not in scans(api, 1)


def test_a_tag_leaves_a_stream_of_another_type_alone_and_says_so(hub):
    hub.api.create_stream("signal")
    hub.config = simulator("")
    hub.restart()
    assert "signal" in hub.api.wait_for_status("sources", "sim", state="degraded")["message"]
    assert hub.api.window("signal") == []
