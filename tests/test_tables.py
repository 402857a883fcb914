"""What a live table does with its records, and how it is read and managed."""

import csv
import io
import json
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import websocket
from support.access import READ, Member, entry, set_access
from support.client import Signup
from support.hub import REPOSITORY, run_weir
from support.jobs import command, job
from support.tables import QUOTES, Table, Viewer, columns
from support.waiting import wait_until
from support.web import WebService

TIMED = columns(symbol="text", at="time", bid="number")
IN_FILE = """
[[table]]
name = "quotes"
id_column = "symbol"
column = [{ name = "symbol" }, { name = "bid", type = "number" }]
"""


def at(seconds):
    return f"2026-03-01T08:{seconds // 60:02}:{seconds % 60:02}Z"


def quotes(**bids):
    return [{"symbol": symbol, "bid": bid} for symbol, bid in bids.items()]


def test_an_id_inserts_or_updates_and_rows_survive_a_crash(hub):
    table = Table(hub.api).create(columns(symbol="text", bid="number", note="text"))
    table.post([{"symbol": "ZNC", "bid": 1.5, "note": "first"}, {"symbol": "ALU", "bid": 0}])
    table.post([{"symbol": "ZNC", "bid": 2}, {"symbol": "ALU", "note": "n"}, {"symbol": "ALU"}])
    assert table.values() == [("ALU", 0, "n"), ("ZNC", 2, "first")]
    table.post({"symbol": "ZNC", "note": None})

    hub.crash_and_restart()
    assert table.wait_for(state="ok")["rows"] == 2
    assert table.rows() == [
        {"symbol": "ALU", "bid": 0, "note": "n"},
        {"symbol": "ZNC", "bid": 2, "note": None},
    ]
    assert json.loads((hub.data / "tables/quotes.json").read_text())["settings"]["name"] == "quotes"


def test_several_ids_and_none(api):
    both = Table(api, "both").create(columns(a="number", b="text", v="text"), id_column=["a", "b"])
    both.post([{"a": a, "b": b, "v": f"{a}{b}"} for a, b in ((10, "x"), (9, "x"), (10, "y"))])
    both.post('{"a": 1.0e1, "b": "x", "v": "same id"}')
    assert both.values() == [(9, "x", "9x"), (10, "x", "same id"), (10, "y", "10y")]
    assert "'b' is part of the key" in both.refusal({"a": 1})

    single = Table(api, "single").create(id_column=None)
    single.post(quotes(a=1, b=2))
    assert single.values() == [("b", 2)]
    assert "none of the table's columns" in single.refusal({"other": 1})


def test_numbers_keep_their_digits(hub):
    numbers = [2**53 + 1, -(2**63), 2**64 - 1, 10**40 + 1, 0.1, 5.551115123125783e-17, 1e300]
    table = Table(hub.api).create(columns(n="number", bid="number"))
    table.post([{"n": n, "bid": bid} for n, bid in enumerate(numbers)])
    hub.restart()
    assert [bid for _, bid in table.values()] == numbers
    assert table.values(quote_integers="true", count=1) == [(0, "9007199254740993")]
    assert hub.api.get("~/Streams/quotes/Data/First")["bid"] == 2**53 + 1
    table.post([{"n": 2**53, "bid": 1}, {"n": 2**53 + 1, "bid": 2}])
    assert table.values(skip=len(numbers)) == [(2**53, 1), (2**53 + 1, 2)]


def test_last_update_time_and_age(api):
    table = Table(api).create(last_update=True)
    table.post(quotes(old=1))
    wait_until(lambda: table.rows()[0]["_LastUpdateAge"] > 0.05, "the row to age")
    table.post(quotes(young=1))
    young, old = table.rows(sort="_LastUpdateAge")
    assert (young["symbol"], old["symbol"]) == ("young", "old")
    then, now = (datetime.fromisoformat(row["_LastUpdateTime"]) for row in (old, young))
    assert then < now < datetime.now(UTC)


def test_bars_and_a_window_that_scrolls(hub):
    table = Table(hub.api).create(TIMED, time_id="at", barring="10s", window="1m")
    signup = Signup(hub.api, "quotes")
    table.post([{"symbol": "a", "at": at(second), "bid": second} for second in (1, 9, 10, 65)])
    assert table.values() == [("a", at(0), 9), ("a", at(10), 10), ("a", at(60), 65)]
    table.post({"symbol": "b", "at": at(79), "bid": 79})
    kept = [("a", at(10), 10), ("a", at(60), 65), ("b", at(70), 79)]
    assert table.values() == kept
    assert [each["operation"] for each in signup.read()][-1] == "RemoveWindow"

    table.post({"symbol": "late", "at": at(9), "bid": 0})
    table.post({"symbol": "wrong", "at": "2999-01-01T00:00:00Z", "bid": 0})
    assert table.wait_for(late=1)["rows"] == 4
    hub.crash_and_restart()
    assert table.values()[:3] == kept


def test_an_automatic_time_id_is_the_time_of_arrival(api):
    table = Table(api).create(time_id="automatic", time_id_name="Seen")
    before = datetime.now(UTC)
    table.post(quotes(a=1, b=1))
    table.post(quotes(a=2))
    first, beside, second = (datetime.fromisoformat(row["Seen"]) for row in table.rows())
    assert before <= first == beside < second <= datetime.now(UTC)


def test_local_times_around_the_changes_of_the_clocks(start_hub):
    hub = start_hub(environment={"TZ": "Asia/Tokyo"})
    local = {
        "type": "time",
        "time_zone": "Europe/Berlin",
        "time_format": "yyyy-MM-dd HH:mm:ss.ffffff",
    }
    table = Table(hub.api).create(columns(symbol="text", at=local, bid="number"), time_id="at")
    sent = {
        "2026-01-15 08:00:00.000250": "2026-01-15T07:00:00.00025Z",
        "2026-02-15 08:00:00.123456-05:00": "2026-02-15T13:00:00.123456Z",
        "2026-03-29 03:30:00": "2026-03-29T01:30:00Z",
        "2026-03-29 02:30:00": "2026-03-29T01:30:00.0000001Z",
        "2026-10-25 02:30:00": "2026-10-25T00:30:00Z",
        "2026-10-25 02:10:00": "2026-10-25T01:10:00Z",
        "2026-10-25 02:30:00.000000": "2026-10-25T01:30:00Z",
    }
    for number, text in enumerate(sent):
        table.post({"symbol": "a", "at": text, "bid": number})
    assert table.values() == [("a", time, number) for number, time in enumerate(sent.values())]
    table.wait_for(adjusted_times=4)


def test_a_full_table_refuses_or_evicts(api):
    strict = Table(api, "strict").create(max_rows=2)
    strict.post(quotes(a=1, b=1))
    assert "raise max_rows" in strict.refusal(quotes(a=2, c=1), 409)
    strict.post(quotes(b=3))
    assert strict.values() == [("a", 1), ("b", 3)]

    lenient = Table(api, "lenient").create(max_rows=2, when_full="evict")
    for symbol in "abac":
        lenient.post(quotes(**{symbol: 1}))
    assert lenient.values() == [("a", 1), ("c", 1)]
    lenient.wait_for(evicted=1, rows=2)


def test_bad_messages_are_counted_and_kept_and_change_nothing(hub):
    table = Table(hub.api).create()
    assert "record 2: column 'bid': 'high' is not a number" in table.refusal(quotes(a=1, b="high"))
    for number in range(101):
        table.refusal(f"bad {number}")
    hub.crash_and_restart()
    assert table.wait_for(rejected=102)["rows"] == 0
    assert [each["message"] for each in table.rejected()] == [f"bad {100 - n}" for n in range(100)]
    assert "not valid JSON" in command(hub, "tables", "rejected", "quotes")
    assert (
        'weir_table_rejected_total{name="quotes"} 102'
        in hub.api.send("GET", "/metrics", status=200).text
    )


@pytest.fixture
def trades(api):
    listed = columns(id="text", site={"filter": "site"}, size={"type": "number", "filter": "size"})
    listed += columns(unused={"enabled": False, "type": "number"})
    table = Table(api).create(listed, parameters={"site": "north|south", "size": ""})
    rows = [
        ("a", "north", 10),
        ("b", "south", 9),
        ("c", "north", 0.2),
        ("d", "east", 1),
        ("e", "south", None),
    ]
    table.post([{"id": id, "site": site, "size": size, "unused": "x"} for id, site, size in rows])
    return table


def test_parameters_filter_on_reading(trades):
    def ids(**query):
        return "".join(row["id"] for row in trades.rows(**query))

    assert ids() == "abce"
    assert ids(**{"param.site": "east"}) == "d"
    assert ids(**{"param.site": ["east", "north"]}) == "acd"
    assert ids(**{"param.site": ""}) == "abcde"
    assert ids(**{"param.size": "10.0|1"}) == "a"
    assert ids(filter="size ge 9 and startswith(site, 'n')") == "a"
    assert ids(sort="size desc") == "abce" and ids(sort="size") == "cbae"
    assert ids(sort="site desc,id desc", skip=1, count=2) == "bc"
    reply = trades.api.send("GET", f"{trades.path}/rows?count=1", status=200)
    assert reply.headers["Total-Count"] == "4"
    for query, cause in {
        "param.place=x": "no parameter 'place'",
        "param.size=x": "not a number",
        "sort=unused": "no column 'unused'",
        "filter=size+gt": "filter",
        "aggregate=sum(site)": "needs numbers",
        "aggregate=median(size)": "is not count, sum",
    }.items():
        assert cause in trades.api.refusal("GET", f"{trades.path}/rows?{query}", status=400)


def test_groups_with_aggregates(hub, trades):
    aggregate = "sum(size),avg(size),min(size),max(id),count(size)"
    assert trades.values(group="site", aggregate=aggregate, sort="sum(size)") == [
        ("south", 2, 9, 9, 9, "e", 1),
        ("north", 2, 10.2, 5.1, 0.2, "c", 2),
    ]
    assert trades.rows(aggregate="max(size)", filter="size gt 99") == [
        {"count": 0, "max(size)": None}
    ]
    printed = command(hub, "tables", "rows", "quotes", "--group=site", "--param=site=")
    assert printed.split() == ["\ufeffsite,count", "east,1", "north,2", "south,2"]
    assert command(hub, "tables").split()[-5:] == ["quotes", "ok", "5", "1", "0"]


def test_csv_keeps_text_as_text(api):
    table = Table(api).create()
    table.post(quotes(**{'say "a,b"': -1.5, "=1+1": None, "é": 0}))
    text = api.send("GET", f"{table.path}/rows.csv", status=200).content.decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text))) == [
        ["symbol", "bid"],
        ["'=1+1", ""],
        ['say "a,b"', "-1.5"],
        ["é", "0"],
    ]


def test_a_viewer_gets_a_snapshot_and_merged_differences(hub, cleanup):
    table = Table(hub.api).create(realtime_limit="300ms")
    table.post(quotes(a=1, b=1, low=0))
    viewer = cleanup(Viewer(table, filter="bid gt 0"))
    assert viewer.next()["columns"] == QUOTES
    assert viewer.values == [("a", 1), ("b", 1)]

    table.post([*(row for bid in range(50) for row in quotes(a=bid)), *quotes(b=0, c=3)])
    viewer.wait_for([("a", 49), ("c", 3)])
    assert [row[1:] for frame in viewer.frames[1:] for row in frame["rows"]] == [
        ["a", 49],
        ["c", 3],
    ]
    viewer.socket.ping("anyone")
    wait_until(lambda: viewer.socket.recv_frame().data == b"anyone", "the pong")

    hub.api.send("PATCH", table.path, {"column": [*QUOTES, {"name": "new"}]}, status=200)
    viewer.wait_for([("a", 49, None), ("c", 3, None)])
    hub.api.send("DELETE", table.path, status=204)
    assert "no table" in wait_until(lambda: viewer.next().get("message"), "the last frame")


def test_a_viewer_that_does_not_read_delays_nobody(hub, cleanup):
    table = Table(hub.api).create(columns(symbol="text", text="text"), realtime_limit="10ms")
    stalled, lively, forgotten = (cleanup(Viewer(table)) for _ in range(3))
    rounds = 30
    for number in range(rounds):
        wanted = [(symbol, f"{number:02}" * 100_000) for symbol in "abcde"]
        table.post([{"symbol": symbol, "text": text} for symbol, text in wanted])
        lively.wait_for(wanted)
    stalled.wait_for(wanted)
    assert len(stalled.frames) < rounds
    hub.stop()
    assert forgotten.next()["type"] == "snapshot"


def test_concurrent_writers_and_a_viewer_agree_with_a_model(hub, cleanup):
    table = Table(hub.api).create(
        columns(id="number", a="number", b="number"), realtime_limit="10ms"
    )
    viewer = cleanup(Viewer(table))

    def write(seed):
        chance, model, own = random.Random(seed), {}, Table(cleanup(hub.client()))
        for _ in range(30):
            records = [
                {"id": 4 * chance.randrange(2000) + seed}
                | {
                    name: chance.choice([None, chance.randrange(9)])
                    for name in "ab"
                    if chance.random() < 0.6
                }
                for _ in range(chance.randrange(400))
            ]
            own.post(records)
            for record in records:
                model[record["id"]] = (
                    model.get(record["id"], {"id": 0, "a": None, "b": None}) | record
                )
        return [tuple(row.values()) for row in model.values()]

    with ThreadPoolExecutor(4) as pool:
        wanted = sorted(row for rows in pool.map(write, range(4)) for row in rows)
    viewer.wait_for(wanted)
    hub.crash_and_restart()
    assert table.values() == wanted


def test_a_table_is_a_stream_that_others_follow_and_correct(start_hub, cleanup):
    listed, selected = cleanup(WebService()), cleanup(WebService())
    hub = start_hub(
        IN_FILE
        + job(f'type = "http"\nurl = "{listed.url}"', 'streams = ["quotes"]', "listed")
        + job(f'type = "http"\nurl = "{selected.url}"', 'select = "*"', "selected")
    )
    table, signup = Table(hub.api), Signup(hub.api, "quotes")
    table.post(quotes(a=1.5, b=2))
    hub.api.write_lines("m v=1")
    assert signup.read()[0]["events"] == quotes(a=1.5, b=2)
    assert [each["value"] for each in listed.wait_for(2)] == [1.5, 2]
    assert [each["stream"] for each in selected.wait_for(1)] == ["m.v"]

    hub.api.update("quotes", quotes(a=7))
    hub.api.remove("quotes", "b")
    assert table.values() == [("a", 7)]
    hub.api.send("DELETE", "~/Streams/quotes", status=204)
    table.post(quotes(c=1))
    assert table.values() == [("c", 1)]


def test_writes_to_its_stream_show_while_messages_arrive(hub, cleanup):
    table = Table(hub.api).create()
    other = cleanup(hub.client())
    with ThreadPoolExecutor(1) as pool:
        direct = pool.map(lambda n: other.update("quotes", quotes(**{f"a{n}": n})), range(200))
        for number in range(200):
            table.post(quotes(**{f"b{number}": number}))
        list(direct)
    assert table.values() == sorted((f"{kind}{n}", n) for kind in "ab" for n in range(200))


def test_rows_become_one_stream_for_each_id(hub):
    hub.api.create_stream("plant.taken")
    listed = columns(id="text", at="time", Value="number")
    table = Table(hub.api).create(listed, stream_prefix="plant.", stream_time="at")
    ids = ["a", "A", "x/y", "taken", "a"]
    table.post([{"id": id, "at": at(n), "Value": n} for n, id in enumerate(ids)])
    history = {id.split("~")[0]: events for id, events in hub.api.history(query="plant.*").items()}
    assert {id: [each["Value"] for each in events] for id, events in history.items()} == {
        "plant.a": [0, 4],
        "plant.A": [1],
        "plant.x%2Fy": [2],
        "plant.taken": [3],
    }
    assert hub.api.values("plant.taken") == []

    edited = columns(id="text", at="time", note="text")
    hub.api.send("PATCH", table.path, {"column": edited}, status=200)
    table.post({"id": "a", "at": at(9), "note": "n"})
    assert hub.api.history(ids=["plant.a"])["plant.a"][1:] == [
        {"Timestamp": at(4), "Value": 4, "note": None},
        {"Timestamp": at(9), "Value": None, "note": "n"},
    ]

    arriving = Table(hub.api, "arriving").create(
        columns(id="text", Value="number"), stream_prefix=""
    )
    arriving.post([{"id": "flow", "Value": n} for n in range(3)])
    events = hub.api.history(ids=["flow"])["flow"]
    assert [each["Value"] for each in events] == [0, 1, 2]
    assert datetime.now(UTC) - datetime.fromisoformat(events[0]["Timestamp"]) < timedelta(hours=1)


def test_a_query_gives_a_live_overview_of_streams(api):
    api.write_lines('boiler temp=20.5,mode="auto",hidden=1 1\nother v=1 1', precision="s")
    set_access(api, "boiler.hidden")
    subscription = {"type": "streams", "query": "boiler.*"}
    table = Table(api, "boiler.overview").create(
        [], subscription=subscription, realtime_limit="20ms"
    )

    def shows(*wanted):
        wait_until(
            lambda: (
                [(stream, value, text) for stream, _, value, text, *_ in table.values()]
                == list(wanted)
            ),
            f"{wanted}",
        )

    shows(("boiler.mode", None, "auto"), ("boiler.temp", 20.5, None))
    api.write_lines("boiler temp=21,on=true 2", precision="s")
    api.send("DELETE", "~/Streams/boiler.mode", status=204)
    shows(("boiler.on", 1, None), ("boiler.temp", 21, None))
    assert table.rows()[1]["time"] == "1970-01-01T00:00:02Z"


def test_editing_the_columns_keeps_the_rows_that_still_fit(hub):
    table = Table(hub.api).create(columns(symbol="text", bid="text", site="text"))
    rows = [("a", "1.50", "north"), ("b", "high", "south"), ("c", "3", None)]
    table.post([dict(zip(("symbol", "bid", "site"), row, strict=True)) for row in rows])
    edited = {"column": columns(site="text", bid="number", ask="number"), "id_column": "site"}
    assert hub.api.send("PATCH", table.path, edited, status=200).json()["dropped"] == 2
    hub.restart()
    assert table.values() == [("north", 1.5, None), ("south", None, None)]

    hub.api.send("DELETE", table.path, status=204)
    assert hub.api.stream_ids() == [] and not list((hub.data / "tables").iterdir())
    assert table.create().rows() == []


def test_a_reload_adds_changes_and_removes_tables(start_hub):
    hub = start_hub(IN_FILE)
    table = Table(hub.api)
    table.post(quotes(a=1))
    assert hub.api.get(table.path)["origin"] == "file"
    for method in ("PUT", "DELETE"):
        assert "configuration file" in hub.api.refusal(method, table.path, {}, status=409)

    def reload(config, status=200):
        (hub.folder / "weir.toml").write_text(config)
        return hub.api.send("POST", "/weir/v1/reload", status=status).text

    reload(IN_FILE + IN_FILE.replace("quotes", "more"))
    assert table.wait_for(messages=1) and Table(hub.api, "more").rows() == []
    assert "weir.toml:4: table.id_column" in reload(IN_FILE.replace('"symbol"\n', '"x"\n'), 400)
    reload(IN_FILE.replace('{ name = "symbol" },', '{ name = "symbol" }, { name = "note" },'))
    assert table.values() == [("a", None, 1)]
    assert [each["name"] for each in hub.api.get("/weir/v1/tables")] == ["quotes"]


def test_mistakes_in_the_settings_are_named(api):
    amqp = {"type": "amqp", "url": "amqp://127.0.0.1:1"}
    for settings, cause in [
        ({"column": []}, "weir tables infer"),
        ({"column": QUOTES + QUOTES}, "called 'symbol' too"),
        ({"column": columns(a="text $.a[?(")}, "not a JsonPath"),
        ({"column": columns(a="text a[["), "format": "xml"}, "not an XPath"),
        ({"column": columns(a="text"), "format": "text"}, "needs header_row"),
        ({"column": columns(a="text"), "format": "fix"}, "neither a tag's number"),
        ({"column": columns(a={"type": "time", "time_format": "yyyy-mm-dd"})}, "MM is the month"),
        ({"column": columns(a={"type": "time", "time_zone": "Mars"})}, "not a time zone"),
        ({"column": columns(a={"filter": "site"})}, "no parameter 'site'"),
        ({"time_id": "bid"}, "not of type time"),
        ({"window": "1m"}, "needs a time_id"),
        ({"windw": "1m"}, "did you mean window"),
        ({"column_file": "columns.xml"}, "only in the configuration file"),
        ({"subscription": amqp}, "either exchange"),
        ({"subscription": amqp | {"routing_key": "a"}}, "such as amq.topic"),
        (
            {"subscription": {"type": "mqtt", "url": "mqtt://127.0.0.1:1", "topics": ["a/#/b"]}},
            "last ones",
        ),
    ]:
        assert cause in api.refusal(
            "PUT", "/weir/v1/tables/t", {"column": QUOTES} | settings, status=400
        )
    api.create_stream("t")
    assert "another's" in api.refusal("PUT", "/weir/v1/tables/t", {"column": QUOTES}, status=409)
    assert api.get("/weir/v1/tables") == []


def test_rights_are_those_of_the_stream(hub, cleanup):
    table = Table(hub.api).create(realtime_limit="10ms")
    reader, writer = Member(hub, "reader"), Member(hub, "writer")
    stranger = Member(hub, "administrator", tenant="acme")
    Table(writer).post(quotes(a=1))
    Table(reader).refusal(quotes(a=2), 403)
    assert Table(reader).values() == [("a", 1)] and "settings" not in reader.get(table.path)
    for client in (writer, stranger):
        for method in ("PUT", "PATCH", "DELETE"):
            client.refusal(method, table.path, {}, status=403)
        for tool in ("infer", "preview", "save-columns", "load-columns"):
            client.refusal("POST", f"/weir/v1/table-tools/{tool}", {}, status=403)

    viewer = cleanup(Viewer(Table(reader)))
    viewer.wait_for([("a", 1)])
    set_access(hub.api, "quotes", entry("writer", READ))
    wait_until(lambda: viewer.next()["type"] == "error", "the viewer to be sent away")
    for client, status in ((reader, 403), (stranger, 404)):
        assert client.get("/weir/v1/tables") == client.status()["tables"] == []
        for rest in ("rows", "rows.csv", "rejected", "live"):
            client.refusal("GET", f"{table.path}/{rest}", status=status)
    reader.token = "wrong"
    with pytest.raises(websocket.WebSocketBadStatusException, match="401"):
        Viewer(Table(reader))


def test_the_example_is_valid_and_reads_its_sample():
    config, sample = (REPOSITORY / "examples" / name for name in ("tables.toml", "quotes.json"))
    shown = run_weir("tables", "preview", "quotes", "--config", config, "--file", sample)
    assert [json.loads(line)["bid"] for line in shown.stdout.splitlines()] == [101.25, 2450]
    assert run_weir("check", "--config", config).returncode == 0


def test_records_of_one_id_that_arrive_together_are_all_kept(api):
    table = Table(api).create(time_id="automatic")
    for first in (1, 4):
        table.post([{"symbol": "a", "bid": bid} for bid in range(first, first + 3)])
    assert [row["bid"] for row in api.get(table.path + "/rows")] == [1, 2, 3, 4, 5, 6]


def test_a_renamed_column_keeps_its_values_and_a_removed_one_is_counted(api):
    table = Table(api).create(columns(symbol="text", bid="number", ask="number"))
    table.post([{"symbol": "a", "bid": 1, "ask": 2}])
    renamed = {"column": columns(name="text symbol", price="number bid"), "id_column": ["name"]}
    api.send("PATCH", table.path, renamed, status=200)
    assert api.get(table.path + "/rows") == [{"name": "a", "price": 1}]
    api.wait_for_status("tables", "quotes", dropped=1)


def test_a_clock_that_is_an_hour_fast_does_not_empty_the_window(api):
    table = Table(api).create(columns(symbol="text", at="time"), time_id="at", window="10m")
    now = datetime.now(UTC)
    for symbol, time in [("a", now), ("fast", now + timedelta(hours=1)), ("b", now)]:
        table.post([{"symbol": symbol, "at": time.isoformat()}])
    assert [row["symbol"] for row in api.get(table.path + "/rows")] == ["a", "b", "fast"]


def test_the_streams_of_a_restricted_table_are_restricted_too(hub, api):
    table = Table(api).create(stream_prefix="q.")
    set_access(api, "quotes")
    table.post([{"symbol": "a", "bid": 1}])
    assert api.last(ids=["q.a"])["q.a"]["bid"] == 1
    assert Member(hub, "reader").last(query="*") == {}


def test_headings_are_matched_exactly_and_data_is_not_taken_for_them(api):
    both = columns(id="text", high="number T", low="number t")
    table = Table(api).create(both, format="text", header_row=True)
    api.send("POST", table.path + "/messages", b"id,T,t\na,1,2", status=204)
    assert api.get(table.path + "/rows") == [{"id": "a", "high": 1, "low": 2}]
    bare = Table(api, "bare").create(
        columns(id="text 0", v="number 1"), format="text", header_row=True
    )
    assert "looks like data" in api.refusal("POST", bare.path + "/messages", b"a,1", status=400)


def test_a_name_with_a_quote_can_be_sorted_by(api):
    table = Table(api).create([{"name": "id"}, {"name": 'Size 5"', "path": "v", "type": "number"}])
    table.post([{"id": "a", "v": 2}, {"id": "b", "v": 1}])
    assert [row["id"] for row in api.get(table.path + "/rows", sort='"Size 5"""')] == ["b", "a"]


@pytest.mark.heavy
def test_an_edit_that_is_too_large_to_carry_out_is_refused(api):
    table = Table(api).create()
    table.post([{"symbol": str(number)} for number in range(20_000)])
    wide = QUOTES + [{"name": f"c{number}"} for number in range(900)]
    assert "new name" in api.refusal("PATCH", table.path, {"column": wide}, status=413)
    assert api.wait_for_status("tables", "quotes", state="ok")["rows"] == 20_000
