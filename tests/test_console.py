"""The console in Chromium, against real devices and brokers."""

import csv
import io
import json
import struct
import tomllib
from urllib.parse import parse_qs, quote

import pytest
from support.access import Member
from support.broker import TOPIC
from support.browser import Window
from support.client import Signup
from support.device import registers
from support.hub import run_weir
from support.jobs import job, job_status
from support.ports import ReservedPort
from support.sds import at, event
from support.waiting import wait_until
from support.web import WebService

pytestmark = pytest.mark.heavy

SIMULATOR = """
[[source]]
name = "kiln"
type = "simulator"
poll = "200ms"
tag = [{ name = "kiln.heat", signal = "sequence", values = [950], unit = "°C", hi = 900 }]
"""
MARKUP = "<img src=x onerror=alert(1)> & 'q' #?%"


def add_source(page, kind, name, url):
    page.go("new-source")
    page.choose("Type", kind)
    page.fill("Name", name)
    page.fill("URL", url)
    page.click("Save")
    page.see("No tags yet")


def test_from_an_empty_hub_to_delivered_modbus_data(
    hub, open_console, device, broker, subscriber, tmp_path
):
    device.set("holding", 10, [*registers(struct.pack(">f", 231.5))[::-1], 42, 43])
    device.start()
    page = open_console(hub)
    page.see("Add a source", "Add a push job")
    add_source(page, "modbus", "plc", device.url)

    page.follow("Test read")
    page.fill("Register", "40011")
    page.click("Read")
    page.part("row", "float32").click("231.5")
    page.dialog.fill("Name", "plc.volts")
    page.dialog.click("Save")
    hub.api.wait_for_last("plc.volts", Value=231.5)

    sheet = tmp_path / "tags.csv"
    sheet.write_text("Boiler tags\r\nname;register;unit;hi\r\nplc.Kühler;40013;°C;4x\r\n", "cp1252")
    page.follow("Import")
    page.upload("Choose a file", sheet)
    page.see("is not in the encoding UTF-8")
    page.choose("Encoding", "windows-1252")
    page.see("nothing can be imported", "column hi")
    assert not page.has("button", "Apply")
    sheet.write_text(
        "Boiler tags\r\nname;register;unit;hi\r\nplc.Kühler;40013;°C;40,5\r\n", "cp1252"
    )
    page.upload("Choose a file", sheet)
    page.see("1 to add, 0 to change")
    assert "plc.Kühler" not in hub.api.stream_ids()
    page.click("Apply")
    page.part("table", "Tags").part("row", "plc.Kühler").see("42 °C", "Good", "Hi")

    page.follow("Push jobs")
    page.follow("Add a push job")
    page.fill("Name", "cloud")
    page.fill("Push interval", "often")
    page.follow("Destination")
    page.choose("Type", "mqtt")
    page.fill("URL", f"mqtt://127.0.0.1:{broker.port}")
    page.fill("Topic", TOPIC)
    page.click("Save")
    page.see("is not a duration")
    assert page.part("label", "Push interval").do("getAttribute", "aria-invalid") == "true"
    page.fill("Push interval", "100ms")
    page.follow("Destination")
    page.click("Test the connection")
    page.see("The destination answers")
    page.follow("Data")
    page.fill("Select", "plc.v*")
    page.see(f"1 record to {TOPIC}", '"value": 231.5')
    page.follow("Advanced")
    page.fill("Retry delay", "50ms")
    page.fill("Old data interval", "100ms")
    page.click("Save")
    assert subscriber.wait_for(1)[0]["value"] == 231.5

    page.follow("Overview")
    broker.stop()
    page.see("Job cloud: ", "Check that the destination is running")
    wait_until(lambda: page.figure("Waiting") >= 3, "the backlog to grow")
    page.follow("Check the destination")
    page.follow("Status")
    page.fill("Tag", "plc.volts")
    page.click("Follow it")
    page.see("Stops here", "of the tag's records wait")
    selected = page.figure("Selected")
    broker.start()
    wait_until(
        lambda: page.figure("Delivered") >= selected and page.figure("Waiting") == 0,
        "the backlog to drain",
    )
    assert page.figure("Lost") == 0
    subscriber.wait_for(selected)


def test_trusting_and_browsing_an_opc_ua_server(hub, open_console, ua_server):
    nodes = {"Pump1.Flow": 12.5, "Pump1.Motor.Speed": 1450, "Tank.Level": 3, "Tank.Spare": 0}
    ua_server.start(nodes)
    page = open_console(hub)
    add_source(page, "opcua", "line", ua_server.url)
    page.follow("Browse the server")
    page.follow("Review certificates")
    page.see("Not trusted", ua_server.certificate.fingerprint)
    page.click("Trust this certificate")
    page.part("button", "Trust this certificate").wait_until_gone()

    page.follow("Browse")
    page.click("Open Plant")
    page.tick("Pump1")
    page.click("Open Tank")
    page.tick("Level")
    page.click("Add the ticked nodes")
    page.see("Added 3 tags")
    page.part("row", "line.Plant.Pump1.Motor.Speed").see("1450", "Good")
    page.part("row", "line.Plant.Pump1.Flow").click("Edit")
    page.see("More settings")
    page.part("text", "More settings").do("click")
    page.dialog.fill("Scale", "2")
    page.dialog.click("Save")
    hub.api.wait_for_last("line.Plant.Pump1.Flow", Value=25)
    page.part("row", "line.Plant.Tank.Level").click("Remove")
    page.dialog.click("Remove")
    page.see("2 tags")


def test_searching_correcting_and_exporting_streams(hub, open_console, tmp_path):
    api = hub.api
    api.write_lines("\n".join(f"bulk v{number:04}={number}" for number in range(3000)))
    api.write_lines('odd count=9007199254740993i,note="=1+1" 1772352000', precision="s")
    api.create_stream(MARKUP)
    api.update(MARKUP, [event(number, number + 0.5) for number in range(3)])
    signup = Signup(api, MARKUP)
    api.write_lines('almost time="2026-13-45T99:00:00Z"')
    page = open_console(hub, timezoneId="Asia/Kolkata")
    page.follow("Streams")
    page.see("3,004 streams", MARKUP, "2026-13-45T99:00:00Z")
    page.part("table", "Streams").do("press", "End")
    page.part("row", "bulk.v2999").see("2999")

    page.fill("Search streams", "odd")
    page.see("2 streams")
    page.page("reload")
    page.part("row", "odd.count").see("9007199254740993", "2026-03-01 13:30:00.000 UTC+05:30")
    page.choose("Times", "utc")
    page.see("2026-03-01 08:00:00.000 UTC")
    page.click("Tick all")
    rows = list(csv.reader(io.StringIO(page.download("Export CSV").removeprefix("\ufeff"))))
    assert rows[0] == ["Stream", "Timestamp", "Value"]
    assert sorted(row[2] for row in rows[1:]) == ["'=1+1", "9007199254740993"]
    (resources := tmp_path / "resources.json").write_text(page.download("Resource file"))
    listed = run_weir("read", f"--url={hub.url}", f"--resource-file={resources}", "--list")
    assert sorted(each["id"] for each in json.loads(listed.stdout)) == ["odd.count", "odd.note"]

    page.go("streams/odd.count")
    page.click("Correct")
    page.dialog.fill("Value", "9007199254740995")
    page.dialog.click("Save")
    api.wait_for_last("odd.count", Value=9007199254740995)

    page.go(f"streams/{quote(MARKUP, safe='')}")
    page.part("row", "1.5").click("Correct")
    page.dialog.fill("Value", "high")
    page.dialog.click("Save")
    page.dialog.part("alert").see("Value")
    page.dialog.fill("Value", "7.25")
    page.dialog.click("Save")
    page.part("table", "Events").see("7.25")
    page.part("row", "2.5").click("Remove")
    page.dialog.click("Remove")
    page.see("Removed")
    assert api.values(MARKUP) == [0.5, 7.25]
    assert [each["operation"] for each in signup.read()] == ["Replace", "Remove"]
    page.click("Edit")
    page.dialog.fill("Metadata", "area = <b>North</b>")
    page.dialog.click("Save")
    page.see("<b>North</b>")
    assert api.stream_ids(query="area:*North*") == [MARKUP]


def test_a_trend_zooms_from_years_to_milliseconds_and_can_be_bookmarked(hub, open_console):
    middle = 1_700_000_000_000
    times = [middle + 86_400_000 * day for day in range(-999, 1000)] + [middle + 1, middle + 2]
    hub.api.write_lines(
        "\n".join(f"m a={time % 7},b={time % 5} {time}" for time in times), precision="ms"
    )
    page = open_console(hub, timezoneId="UTC")
    page.follow("Streams")
    page.tick("m.a")
    page.tick("m.b")
    page.follow("Trend")
    page.click("All")
    page.see("2021-02-18 22:13:20.000 UTC to 2026-08-09 22:13:20.000 UTC")
    for _ in range(17):
        page.click("Zoom in")
    page.part("figure", "Chart of m.a, m.b, 10 points").do("waitFor")

    def window():
        query = parse_qs(page.page("url").partition("?")[2])
        return query["from"][0], query["to"][0]

    assert [time[:18] for time in window()] == ["2023-11-14T22:13:1", "2023-11-14T22:13:2"]
    before = window()
    page.page("reload")
    page.part("figure").drag(0.4, 0.7)
    wait_until(lambda: before[0] < window()[0] < window()[1] < before[1], "the drag to zoom in")


def test_parked_records_and_resending(start_hub, open_console, cleanup):
    service = cleanup(WebService())
    service.answer = lambda request: 400 if b"13.5" in request.body else 204
    hub = start_hub(job(f'type = "http"\nurl = "{service.url}"', 'select = "a"'))
    hub.api.create_stream("a")
    hub.api.update("a", [event(1, 1), event(2, 13.5)])
    page = open_console(hub, timezoneId="UTC")
    page.see("the destination refused 1 record")
    page.follow("See why")
    page.part("table", "Parked records").see("400", "13.5")
    service.recover()
    page.click("Send again")
    job_status(hub.api, delivered=2, parked=0)
    page.click("Pause")
    page.see("Paused")
    page.click("Resend history")
    page.dialog.fill("From", at(0)[:16])
    page.dialog.click("Resend")
    page.see("Queued 2 records")
    page.click("Resume")
    wait_until(lambda: page.figure("Delivered") == 4, "the history to be resent")


def test_editing_a_job_changes_only_what_was_edited(hub, open_console, cleanup):
    service = cleanup(WebService())
    destination = {"type": "http", "url": service.url, "username": "u"}
    settings = {
        "name": "cloud",
        "streams": [],
        "min_change": 0.5,
        "store_and_forward": False,
        "destination": destination,
    }
    secrets = {"password": "hush", "headers": {"X-Key": "hush"}}
    path = "/weir/v1/jobs/cloud/settings"
    hub.api.send("PUT", path, settings | {"destination": destination | secrets}, status=201)
    page = open_console(hub)
    page.go("jobs/cloud")
    page.fill("Description", MARKUP)
    page.click("Save")
    page.see("Saved cloud")
    assert hub.api.get(path)["settings"] == settings | {"description": MARKUP}
    page.follow("Destination")
    page.click("Test the connection")
    page.see("The destination answers")
    assert service.requests[-1].headers["X-Key"] == "hush"

    page.go("new-job")
    page.fill("Name", "Cloud")
    page.click("Save")
    page.see("The name Cloud is taken")


def test_a_signup_shows_its_lag_and_its_changes_without_being_read(hub, open_console):
    api = hub.api
    api.create_stream("a")
    owner = Member(hub, "reader")
    signup = Signup(owner, "a", name="historian")
    signup.read()
    page = open_console(hub)
    page.follow("Signups")
    page.part("row", "historian").see("Active", owner.id, "Up to date")
    page.follow("historian")
    page.see("Waiting for a change")
    api.insert("a", [event(1, 1), event(2, 2)])
    api.replace("a", [event(1, 5)])
    api.remove("a", at(2))
    api.remove_window("a", at(0), at(9))
    page.see("RemoveWindow", "4 commits")
    operations = [row[0] for row in page.part("table", "Changes").cells()]
    assert operations == ["RemoveWindow", "Remove", "Replace", "Insert", "Insert"]
    page.follow("Overview")
    wait_until(lambda: len(api.get("~/signups")["signups"]) == 1, "the view's own signup to go")


def test_managing_access_and_a_secret_that_is_shown_once(hub, open_console):
    hub.api.create_stream("a")
    guest = Member(hub, "reader", tenant="acme")
    page = open_console(hub)
    page.follow("Access")

    def add(tab, button, label, text):
        page.follow(tab)
        page.click(button)
        page.dialog.fill(label, text)
        page.dialog.click("Add")
        page.dialog.wait_until_gone()
        page.part("main").see(text)

    add("Roles", "Add a role", "Name", "contractors")
    page.part("row", "administrator").see("Built in")
    add("Namespaces", "Add a namespace", "Id", "plant2")
    add("Communities", "Add a community", "Name", "suppliers")
    add("Communities", "Add a tenant", "Tenant", "acme")

    page.follow("Clients")
    page.click("Add a client")
    page.dialog.fill("Name", "dashboard")
    assert page.part("checkbox", "reader").do("isChecked")
    page.dialog.tick("contractors")
    page.dialog.click("Save")
    login = {
        "client_id": page.part("label", "Client id").text(),
        "client_secret": page.part("label", "Secret").text(),
    }
    client = hub.client()
    client.log_in(login)
    page.dialog.click("Close")
    page.part("row", "dashboard").see("reader, contractors")
    page.part("row", "dashboard").click("Secrets")
    page.dialog.see("Never")
    assert login["client_secret"] not in page.page(
        "evaluate", "document.body.innerText + JSON.stringify(localStorage)"
    )
    page.press("Escape")
    page.part("row", "dashboard").click("Delete")
    page.dialog.click("Delete")
    page.part("row", "dashboard").wait_until_gone()
    client.refusal("GET", "/weir/v1/me", status=401)

    page.go("streams/a")
    page.tick("suppliers")
    (community,) = guest.get("/api/v1/Communities")
    wait_until(
        lambda: guest.get(f"/api/v1/Search/Communities/{community['Id']}/Streams"), "the share"
    )
    page.choose("Namespace", "plant2")
    page.see("No streams yet")


def test_objects_of_the_file_are_read_only_and_copy_as_toml(
    start_hub, open_console, cleanup, tmp_path
):
    service = cleanup(WebService())
    destination = f'type = "http"\nurl = "{service.url}"\nusername = "$${{me}}"\npassword = "hush"'
    hub = start_hub(SIMULATOR + job(destination))
    page = open_console(hub)
    copied = ""
    for address, field in (
        ("sources/kiln?tab=Settings", "Poll"),
        ("jobs/cloud?tab=Destination", "URL"),
    ):
        page.go(address)
        page.see("read-only here")
        assert page.part("label", field).do("isDisabled")
        assert not page.has("button", "Save") and not page.has("button", "Delete")
        page.click("Copy as TOML")
        copied += page.dialog.part("text", "[[").text() + "\n"
        page.press("Escape")
    original = tomllib.loads(hub.config)
    del original["job"][0]["destination"]["password"]
    assert tomllib.loads(copied) == original


def test_a_reader_sees_no_control_that_it_may_not_use(start_hub, open_console, cleanup):
    service = cleanup(WebService())
    hub = start_hub(SIMULATOR + job(f'type = "http"\nurl = "{service.url}"'))
    reader = Member(hub, "reader")
    page = open_console(hub, reader)
    for address, text in {
        "sources": "simulator",
        "sources/kiln": "950",
        "jobs": "http",
        "jobs/cloud": "Last success",
        "streams/kiln.heat": "From the source",
        "access": "your role does not include it",
    }.items():
        page.go(address)
        page.see(text)
        words = set(page.part("main").text().split())
        assert not words & {
            "Add",
            "Edit",
            "Delete",
            "Correct",
            "Remove",
            "Pause",
            "Resend",
            "Settings",
            "TOML",
        }
        assert not page.has("link", "Access") and not page.has("alert", None)
    hub.api.send("DELETE", reader.path, status=204)
    page.see("Your session has ended")


def test_by_keyboard_on_a_dark_tablet_through_a_restart(start_hub, chromium, cleanup):
    port = ReservedPort()
    hub = start_hub(SIMULATOR, port=port.number)
    tablet = {"viewport": {"width": 768, "height": 1024}, "hasTouch": True, "colorScheme": "dark"}
    page = cleanup(Window(chromium, hub.url, **tablet))
    page.go("sign-in?code=stale")
    page.see("has been used or has expired")
    page.go("streams?search=heat")
    page.part("label", "Client id").do("focus")
    page.type("admin")
    page.press("Tab")
    page.type("wrong\n")
    page.see("is not known to this hub")
    page.press("Control+A")
    page.type(hub.credentials["client_secret"] + "\n")
    page.part("row", "kiln.heat").see("950 °C", "Hi")
    page.tab_to("kiln.heat")
    page.press("Enter")
    page.see("Correct")
    page.tab_to("Correct")
    page.press("Enter")
    page.dialog.see("Correct an event")
    page.press("Escape")
    page.dialog.wait_until_gone()
    assert page.page("evaluate", "getComputedStyle(document.body).colorScheme") == "dark"
    assert page.page(
        "evaluate", "(main => main.scrollWidth <= main.clientWidth)(document.querySelector('main'))"
    )

    hub.stop()
    page.see("The hub has not answered since")
    hub.start()
    page.part("text", "The hub has not answered since").wait_until_gone()
    page.click("Sign out")
    page.see("Sign in to Weir")
    port.release()
