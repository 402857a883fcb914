"""Jobs whose destination is another real Weir: as a hub, through OMF, and through line protocol."""

import json

import pytest
from support.client import Signup
from support.jobs import act, figures, job, job_status, numbered
from support.proxy import Proxy
from support.sds import at, event, key, member, object_type, series_type
from support.sources import source
from support.waiting import wait_until


def login(hub):
    return "".join(f'{name} = "{value}"\n' for name, value in hub.credentials.items())


def to_weir(hub, more="", settings="", port=None):
    url = f"http://127.0.0.1:{port or hub.port}"
    return job(
        f'type = "weir"\nurl = "{url}"\n{login(hub)}{more}', "status_tags = false\n" + settings
    )


def to_route(hub, path, payload, more=""):
    token = f'token_url = "{hub.url}/identity/connect/token"\n{login(hub)}'
    destination = f'type = "http"\nurl = "{hub.url}{path}"\n{token}{more}'
    return job(destination, f'format = "{payload}"\nstatus_tags = false')


def drained(api):
    return job_status(api, waiting=0, state="ok")


def write_varied_streams(api):
    """Returns the number of records."""
    place = object_type("Place", member("X", "Double"), member("Name", "String"))
    wide = [
        member("Place", place),
        member("Counts", "Int32Array"),
        member("Limit", "NullableInt64"),
    ]
    api.create_stream("wide", object_type("Wide", key("At", "DateTime"), *wide))
    api.create_stream("lots", object_type("Lot", key("Name", "String"), member("Value", "Boolean")))
    api.create_stream("kiln", Description="The old one")
    api.send("PUT", "~/Streams/kiln/Metadata", {"Site": "Gent"}, status=200)
    api.insert("wide", [{"At": at(0), "Place": {"X": 1.5, "Name": 'ü"'}, "Counts": [1, 2]}])
    api.insert("lots", [{"Name": "a", "Value": True}, {"Name": "b"}])
    api.remove("lots", "b")
    api.insert("kiln", [*numbered(range(4)), event(4, "NaN")])
    api.update("kiln", [event(5, 0.1)])
    api.replace("kiln", [event(0, 12)])
    api.remove("kiln", at(1))
    return 12


def test_a_centre_gets_definitions_metadata_and_all_five_operations(start_hub, hub):
    site = start_hub(to_weir(hub, 'prefix = "north."')).api
    hub.api.create_stream("north.kiln")
    signup = Signup(hub.api, "north.kiln")
    count = write_varied_streams(site)
    site.remove_window("kiln", at(2), at(3))
    assert figures(drained(site)) == [count + 1, count + 1, 0, 0, 0]
    assert hub.api.history() == {f"north.{name}": events for name, events in site.history().items()}
    operations = [entry["operation"] for entry in signup.read()]
    assert operations == ["Insert", "Update", "Replace", "Remove", "RemoveWindow"]
    assert hub.api.get("~/Streams/north.kiln")["Description"] == "The old one"

    # Without any event, and then with another type under the same id.
    site.send("PUT", "~/Streams/kiln/Metadata", {"Site": "Brugge"}, status=200)
    site.create_stream("empty")
    wait_until(lambda: "north.empty" in hub.api.stream_ids(), "the empty stream")
    assert hub.api.get("~/Streams/north.kiln/Metadata")["Site"] == "Brugge"
    act(site, "pause")
    site.insert("kiln", numbered([9]))
    site.send("DELETE", "~/Streams/kiln", status=204)
    site.create_stream("kiln", series_type("String"))
    site.insert("kiln", [event(0, "new")])
    act(site, "resume")
    assert drained(site)["parked"] == 0
    assert hub.api.values("north.kiln") == ["new"]


@pytest.mark.parametrize("order", ["strict", "live-first"])
@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_a_resent_batch_is_applied_once(start_hub, hub, cleanup, order, ending):
    link = cleanup(Proxy(hub.port))
    site = start_hub(to_weir(hub, settings=f'order = "{order}"', port=link.port))
    site.api.create_stream("kiln")
    site.api.insert("kiln", numbered([0]))
    drained(site.api)
    signup = Signup(hub.api, "kiln")
    link.swallow_replies = True
    site.api.update("kiln", numbered(range(1, 10)))
    wait_until(lambda: link.swallowed, "the centre's confirmation")

    # The next message holds the same records and more, and the centre has restarted too.
    site.api.update("kiln", numbered(range(10, 20)))
    site.kill()
    getattr(hub, ending)()
    hub.start()
    site.config = to_weir(hub, settings=f'order = "{order}"')
    site.start()
    assert figures(drained(site.api)) == [20, 20, 0, 0, 0]
    assert [e["Value"] for entry in signup.read() for e in entry["events"]] == list(range(1, 20))


def test_live_first_never_leaves_an_older_value_over_a_newer(start_hub, hub):
    site = start_hub(
        to_weir(hub, settings='order = "live-first"\nmax_rate = 1000\nmax_batch = 100')
    ).api
    site.create_stream("kiln")
    act(site, "pause")
    site.insert("kiln", numbered(range(2000)))
    wait_until(lambda: job_status(site)["backlog_bytes"], "the backlog")
    act(site, "resume")
    wait_until(lambda: job_status(site)["delivered"], "the first message")
    site.update("kiln", [event(1999, -1), event(3000, 1)])
    site.remove_window("kiln", at(1990), at(1995))
    site.remove_window("kiln", at(1998), at(3500))
    site.insert("kiln", [event(3000, 2), event(4000, 3)])
    drained(site)
    assert hub.api.history() == site.history()


def test_changes_do_not_go_round_a_ring_of_hubs(start_hub, cleanup):
    hubs = [start_hub() for _ in range(3)]
    links = [cleanup(Proxy(0)) for _ in hubs]
    # The first sends to the second, and the second and third to each other.
    for hub, target in zip(hubs, (1, 2, 1), strict=True):
        hub.config = to_weir(hubs[target], f'prefix = "{target}."', port=links[target].port)
        hub.restart()
    for hub, link in zip(hubs, links, strict=True):
        link.peer_port = hub.port
    hubs[0].api.write_lines("kiln v=1 1000")
    assert [job_status(hub.api, delivered=1)["selected"] for hub in hubs] == [1, 1, 1]
    assert [hub.api.stream_ids() for hub in hubs] == [["kiln.v"], ["1.kiln.v"], ["2.1.kiln.v"]]
    assert drained(hubs[1].api)["selected"] == 1


def test_what_the_centre_refuses_is_parked_and_is_sent_again_as_it_now_is(start_hub, hub):
    hub.api.create_stream("kiln", series_type("String"))
    site = start_hub(to_weir(hub)).api
    for stream in ("kiln", "other"):
        site.create_stream(stream)
        site.insert(stream, numbered([1, 2]))
    assert figures(drained(site)) == [4, 2, 0, 2, 0]
    assert "only a stream view can change" in site.get("/weir/v1/jobs/cloud/parked")[0]["reason"]

    hub.api.send("DELETE", "~/Streams/kiln", status=204)
    site.replace("kiln", [event(1, 10)])
    site.remove("kiln", at(2))
    drained(site)
    act(site, "parked/resend")
    assert figures(drained(site)) == [6, 6, 0, 0, 0]
    assert hub.api.history() == site.history()


def test_two_sites_cannot_mix_their_values_in_one_stream(start_hub, hub):
    for number in range(2):
        site = start_hub(to_weir(hub)).api
        site.write_lines(f"kiln v={number} 1000")
        assert drained(site)["parked"] == number
    assert "prefix" in site.get("/weir/v1/jobs/cloud/parked")[0]["reason"]
    assert hub.api.values("kiln.v") == [0]


@pytest.mark.parametrize("route", ["streams", "changes"])
def test_a_body_that_is_no_message_is_refused(api, route):
    for body in (b"", b"\x00\x01\x05short", b"\x10not zstd", json.dumps({"streams": []}).encode()):
        api.refusal("POST", f"/weir/v1/forward/{route}", body, status=400)
    api.refusal("POST", f"/weir/v1/forward/{route}", b"\xff\xff\xff\xff\x0f", status=413)


def test_omf_sends_definitions_first_and_again_if_they_are_forgotten(start_hub, hub):
    path = "/api/v1/tenants/default/namespaces/default/omf"
    site = start_hub(to_route(hub, path, "omf", "gzip = true")).api
    count = write_varied_streams(site)
    assert figures(drained(site)) == [count, count, 0, 0, 0]
    assert hub.api.history() == site.history()
    assert hub.api.get("~/Streams/kiln/Metadata") == {"Site": "Gent"}

    hub.api.send("DELETE", "~/Streams/kiln", status=204)
    site.remove_window("kiln", at(2), at(3))
    site.insert("kiln", numbered([9]))
    site.send("DELETE", "~/Streams/wide", status=204)
    assert drained(site)["omitted"] == 1
    assert (hub.api.values("kiln"), hub.api.stream_ids()) == ([9], ["kiln", "lots"])


def test_line_protocol_gives_back_the_series_that_came_in(start_hub, hub):
    site = start_hub(to_route(hub, "/write", "line")).api
    lines = [
        r"plant,line=1,tag=a\ b value=1.5,n=-3i,big=18446744073709551615u",
        r'a/b,u=% x.y=true,t="q\"\\"',
    ]
    site.write_lines("\n".join(f"{line} 1772352000000000100" for line in lines))
    assert drained(site)["delivered"] == 5
    assert hub.api.history() == site.history()

    site.create_stream("my kiln,x=1 y")
    site.insert("my kiln,x=1 y", [event(0, 1), event(1, "NaN")])
    site.remove("my kiln,x=1 y", at(0))
    site.wait_for_status("jobs", "cloud", delivered=6, omitted=2, waiting=0)
    assert hub.api.values(r"my\ kiln\,x=1\ y.value") == [1]


def test_a_site_cannot_delete_a_stream_that_is_not_from_it(start_hub, hub):
    first, second = (start_hub(to_weir(hub)).api for _ in range(2))
    first.write_lines("theirs v=1 1000")
    hub.api.write_lines("own v=2 1000")
    drained(first)
    for stream in ("theirs.v", "own.v"):
        second.create_stream(stream, series_type("String", "Text"))
        second.send("DELETE", f"~/Streams/{stream}", status=204)
    assert drained(second)["parked"] == 2
    assert (hub.api.values("theirs.v"), hub.api.values("own.v")) == ([1], [2])


def test_a_site_cannot_write_into_a_tag_of_the_centre(start_hub):
    centre = start_hub(source("panel", "memory", {"t": {"initial": "7"}}))
    centre.api.wait_for_last("t")
    site = start_hub(source("panel", "memory", {"t": {"initial": "1"}}) + to_weir(centre)).api
    job_status(site, parked=1)
    assert "prefix" in site.get("/weir/v1/jobs/cloud/parked")[0]["reason"]
    assert centre.api.values("t") == [7]
