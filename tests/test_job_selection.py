"""What a job sends while its selection, or its streams, change."""

import pytest
from support.jobs import act, figures, job, job_status, numbered, values
from support.sds import event
from support.sources import source

HELD = 'push_interval = "1h"\nstatus_tags = false\n'


def sent(service, count):
    return [(record["stream"], record["value"]) for record in service.wait_for(count)]


def memory(**tags):
    return source("panel", "memory", tags)


def set_tag(hub, tag, value):
    hub.api.send("PUT", f"/weir/v1/tags/{tag}/value", value, status=204)


def start_held(start_hub, service, select):
    """A job that has had its first push, and will not have the next by itself."""
    first = memory(first={"initial": "0", "jobs": ["cloud"]})
    hub = start_hub(first + job(service.destination, f'{HELD}select = "{select}"'))
    hub.api.wait_for_last("first")
    act(hub.api, "resume")
    service.wait_for(1)
    return hub


@pytest.mark.parametrize("way", ["reload", "kill"])
def test_what_waited_under_the_earlier_selection_is_sent(start_hub, service, way):
    hub = start_held(start_hub, service, "a.*")
    hub.api.write_lines("a v=1 1000\na v=2 2000\nb v=3 1000\nb v=4 2000")
    config = job(service.destination, 'select = "b.*"')
    if way == "reload":
        hub.reload(config)
    else:
        hub.rewrite(config)
        hub.crash_and_restart()
    assert sent(service, 4)[1:] == [("a.v", 1), ("a.v", 2), ("b.v", 4)]
    assert figures(job_status(hub.api, waiting=0)) == [4, 4, 0, 0, 0]


def test_a_stream_is_sent_up_to_the_moment_that_it_stops_matching(start_hub, service):
    hub = start_held(start_hub, service, "area:North")
    hub.api.create_stream("a")
    hub.api.send("PUT", "~/Streams/a/Metadata", {"area": "North"}, status=200)
    job_status(hub.api, waiting=0)
    hub.api.insert("a", numbered([1, 2]))
    hub.api.send("PUT", "~/Streams/a/Metadata", {"area": "South"}, status=200)
    hub.api.insert("a", numbered([3]))
    act(hub.api, "resume")
    job_status(hub.api, waiting=0)
    assert set(values(service.records())[1:]) == {1, 2}


def test_a_steady_tag_that_joins_a_job_is_sent(start_hub, service):
    tags = memory(a={"initial": "1"}, b={"initial": "2"})
    hub = start_hub(tags + job(service.destination, 'select = "a"'))
    service.wait_for(1)
    job_status(hub.api, waiting=0)
    hub.restart()
    hub.api.send("PATCH", "/weir/v1/sources/panel/tags/b", {"jobs": ["cloud"]}, status=200)
    assert sent(service, 2) == [("a", 1), ("b", 2)]


def test_removing_the_last_tag_that_names_a_job_sends_it_nothing_else(start_hub, service):
    named = {"initial": "1", "jobs": ["cloud"]}
    hub = start_hub(memory(public=named, secret={"initial": "2"}) + job(service.destination))
    service.wait_for(1)
    hub.reload(memory(secret={"initial": "2"}) + job(service.destination))
    hub.restart()
    set_tag(hub, "secret", 3)
    assert figures(job_status(hub.api, waiting=0)) == [1, 1, 0, 0, 0]


def test_a_job_that_takes_everything_goes_on_when_a_tag_names_it(start_hub, service):
    hub = start_hub(memory(a={}, b={}) + job(service.destination))
    hub.reload(memory(a={"jobs": ["cloud"]}, b={}) + job(service.destination))
    set_tag(hub, "b", 3)
    assert sent(service, 1) == [("b", 3)]


def test_a_removed_job_is_warned_of_and_keeps_what_it_has_not_sent(start_hub, service):
    hub = start_held(start_hub, service, "a.*")
    hub.api.write_lines("a v=1 1000\na v=2 2000")
    (warning,) = hub.reload("")["warnings"]
    assert "'cloud' is removed with 2 record(s) unsent" in warning
    hub.reload(job(service.destination, 'select = "a.*"'))
    assert values(service.wait_for(3)) == [0, 1, 2]


def test_a_periodic_job_sends_an_update_that_corrects(start_hub, service):
    hub = start_hub(job(service.destination, 'trigger = "periodic"\nsample_interval = "1h"'))
    hub.api.create_stream("a")
    for second, value in [(1, 1), (2, 2), (1, 99), (3, 3)]:
        hub.api.update("a", [event(second, value)])
    job_status(hub.api, waiting=0)
    assert [each["value"] for each in service.records() if "sampled" not in each] == [99]


def test_a_removed_event_from_the_future_leaves_the_deadband_working(start_hub, service):
    api = start_hub(job(service.destination, "min_change = 5.0")).api
    api.write_lines("a v=1 4102444800", precision="s")
    api.remove("a.v", "2100-01-01T00:00:00Z")
    for value in (1, 2, 3, 9):
        api.write_lines(f"a v={value}")
    assert [each.get("value") for each in service.wait_for(4)] == [1, None, 1, 9]


def test_a_destination_that_refuses_everything_is_not_ok(start_hub, service):
    service.fail(400)
    api = start_hub(job(service.destination)).api
    api.create_stream("a")
    api.insert("a", numbered(range(10)))
    job_status(api, state="degraded", parked=10)
    service.recover()
    api.insert("a", numbered([10]))
    job_status(api, state="ok", delivered=1)
