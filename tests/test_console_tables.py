"""The console's Tables pages in Chromium, and the demo."""

import json
import tomllib

import pytest
from support.access import Member
from support.hub import REPOSITORY
from support.ports import ReservedPort
from support.tables import Table
from support.waiting import wait_until

pytestmark = pytest.mark.heavy

QUOTES = """
[[table]]
name = "quotes"
id_column = ["symbol"]
last_update = true
realtime_limit = "100ms"
parameters = { site = "" }
column = [
  { name = "symbol", path = "symbol", type = "text" },
  { name = "site", path = "site", type = "text", filter = "site" },
  { name = "bid, €", path = "bid", type = "number" },
]
"""


def post(hub, rows, status=204):
    hub.api.send("POST", "/weir/v1/tables/quotes/messages", rows, status=status)


def test_building_a_table_from_rabbitmq_messages(hub, open_console, rabbit, tmp_path):
    bids = iter(range(1, 10_000))

    def publish_until(condition, what):
        def step():
            bid = next(bids)
            quote = {
                "price": {"bid": bid + 0.5},
                "at": f"2026-03-01 08:{bid // 60:02}:{bid % 60:02}.250000",
            }
            rabbit.publish(
                "console.quotes",
                *(json.dumps({"symbol": name, **quote}) for name in ("CU", "<b>ZN</b>")),
            )
            return condition()

        wait_until(step, what)

    page = open_console(hub)
    page.follow("Tables")
    page.follow("Add a table")
    for label, text in {
        "Name": "quotes",
        "URL": rabbit.url,
        "Username": "guest",
        "Password": "guest",
        "Exchange": "amq.topic",
        "Routing key": "console.#",
    }.items():
        page.fill(label, text)
    page.choose("Broker", "rabbitmq")
    page.click("Generate Columns")
    publish_until(lambda: page.has("table", "Columns"), "the columns")
    assert page.part("label", "Path of column 2").do("inputValue") == "price.bid"

    page.fill("Name of column 2", "bid")
    (saved := tmp_path / "columns.xml").write_text(page.download("Save columns"))
    page.click("Remove column 2")
    page.upload("Load columns", saved)
    page.part("checkbox", "bid").do("waitFor")
    page.tick("symbol")
    page.choose("Time Id", "at")
    page.fill("Barring", "1s")
    page.fill("Window", "1h")
    page.fill("Real-time limit", "100ms")
    page.choose("Refresh period", "250ms")
    page.click("Start Preview")
    publish_until(lambda: page.has("table", "Preview"), "the preview")
    page.part("table", "Preview").see("<b>ZN</b>")
    page.click("Stop Preview")
    assert hub.api.status()["tables"] == []

    page.click("Save")
    page.see("Waiting for the first message")
    publish_until(lambda: page.has("table", "Rows"), "the rows")
    page.follow("Chart")
    page.part("figure").see("CU", "<b>ZN</b>")
    before = hub.api.get("/weir/v1/tables/quotes")["settings"]
    assert before.items() >= {"id_column": ["symbol"], "time_id": "at", "window": "1h"}.items()

    # Saving again changes nothing, and keeps the password.
    page.follow("Settings")
    page.click("Save")
    page.part("table", "Rows").do("waitFor")
    assert hub.api.get("/weir/v1/tables/quotes")["settings"] == before
    rabbit.publish("console.quotes", "not json")
    page.follow("See why")
    page.part("table", "Rejected messages").see("not json")
    page.click("Delete")
    page.dialog.click("Delete")
    page.see("No tables yet")


def test_a_reader_sorts_filters_and_groups_a_live_table(start_hub, open_console):
    hub = start_hub(QUOTES)
    sites = ["north", "o'south"]
    post(hub, [{"symbol": f"S{n:04}", "site": sites[n % 2], "bid": n} for n in range(5000)])
    page = open_console(hub, Member(hub, "reader"))
    page.go("tables/quotes")
    grid = page.part("table", "Rows")
    page.see("5,000 rows")
    assert not page.has("link", "Settings") and not page.has("button", "Delete")
    grid.do("press", "End")
    grid.see("S4999")

    def wait_for_top(*rows):
        wait_until(lambda: [row[:3] for row in grid.cells()[: len(rows)]] == list(rows), f"{rows}")

    page.follow("bid, €")
    wait_for_top(["S0000", "north", "0"])
    page.follow("bid, €")
    wait_for_top(["S4999", "o'south", "4999"])

    def ages():
        return [grid.part("row", name).do("getAttribute", "class") for name in ("S0002", "S4999")]

    def only_the_updated_row_is_fresh():
        post(hub, [{"symbol": "S0002", "bid": 9007199254740993}])
        return ages()[0] == "fresh" != ages()[1]

    wait_until(only_the_updated_row_is_fresh, "the other rows to age")
    wait_for_top(["S0002", "north", "9007199254740993"])

    for column, comparison, value in (("site", "contains", "O'S"), ("bid, €", "lt", "6")):
        page.click("Add a filter")
        page.dialog.choose("Column", column)
        page.dialog.choose("Comparison", comparison)
        page.dialog.fill("Value", value)
        page.dialog.click("Filter")
        page.dialog.wait_until_gone()
    page.page("reload")
    wait_for_top(*([f"S000{n}", "o'south", str(n)] for n in (5, 3, 1)))
    assert len(page.download("Export CSV").splitlines()) == 4
    page.follow("Remove the filter site contains 'o''s'")
    page.choose("Group by", "site")
    page.choose("Show", "sum")
    wait_for_top(["north", "2", "4"], ["o'south", "3", "9"])

    page.follow("Treemap")
    page.fill("site", "o'south")
    page.press("Enter")
    tiles = page.part("list", "Treemap")
    tiles.see("S0005")
    tiles.part("text", "S0004").wait_until_gone()

    def area(symbol):
        box = tiles.part("listitem", symbol).do("boundingBox")
        return box["width"] * box["height"]

    assert area("S0005") / area("S0001") == pytest.approx(5, rel=0.05)


def test_the_demo_shows_alarms_a_delivering_job_and_live_tables(start_hub, open_console):
    port = ReservedPort()
    config = (REPOSITORY / "examples/demo.toml").read_text().replace(":5590", f":{port.number}")
    hub = start_hub(config, port=port.number)
    page = open_console(hub)
    wait_until(lambda: page.figure("Delivered") > 0, "the job to deliver")
    assert [table["rejected"] for table in hub.api.status()["tables"]] == [0, 0]
    page.go("tables/received")
    page.part("row", "mill.bearing_vibration").see("Mill", "Hi")
    page.go("tables/power?tab=Chart")
    page.part("figure").see("kiln.drive_power")
    page.follow("Settings")
    page.see("read-only here")
    page.click("Copy as TOML")
    assert (
        tomllib.loads(page.dialog.part("text", "[[").text())["table"]
        == tomllib.loads(config)["table"][1:]
    )
    assert hub.client(logged_in=False).last()["mill.bearing_vibration"]["Status"] == "Hi"
    port.release()


def test_the_editor_asks_before_dropping_rows_and_guesses_anew(hub, open_console):
    table = Table(hub.api).create()
    table.post([{"symbol": "a", "bid": 1}])
    page = open_console(hub)
    page.go("tables/quotes?tab=Settings")
    page.page("evaluate", "window.confirm = (question) => !(window.asked = question), 0")
    page.choose("Time Id", "automatic")
    page.click("Save")
    assert "dropped" in wait_until(lambda: page.page("evaluate", "window.asked"), "the question")
    assert hub.api.get(table.path + "/rows") == [{"symbol": "a", "bid": 1}]

    page.go("tables")
    page.follow("Add a table")
    page.choose("Type", "post")
    page.choose("Format", "text")
    for sample, found in [("id;v\na;1,5\n", "2 columns"), ("id,v,w\na,1.5,2\n", "3 columns")]:
        page.fill("Sample", sample)
        page.click("Generate Columns")
        page.see(found)
