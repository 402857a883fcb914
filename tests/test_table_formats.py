"""Each format of message, working out columns, and the column file."""

import json
import tomllib

import pytest
from support.hub import run_weir
from support.tables import Table, columns

SNAPSHOT = (
    "8=FIX.4.4|9=113|35=W|49=FEED|56=HUB|34=12|52=20260314-09:26:53.589|55=ZNC|268=2|"
    "269=0|270=101.25|271=300|269=1|270=101.5|271=120|10=192|"
)
NEWS = (
    "8=FIX.4.4|9=81|35=B|49=FEED|56=HUB|34=13|52=20260314-09:26:54|148=note|33=1|58=x|"
    "95=6|96=a|10=b|10=197|"
)
SHEET = "Symbol,Bid,At\nZNC,101.25,2026-03-14 09:26:53\nCafé,-2450.5,2026-03-15 19:00:00\n"
SHEET_ROWS = [("ZNC", 101.25, "2026-03-14T09:26:53Z"), ("Café", -2450.5, "2026-03-15T19:00:00Z")]


@pytest.fixture
def weir_on(tmp_path):
    """Runs a command on a sample file."""

    def run(action, name, content, *options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return run_weir("tables", action, "--file", tmp_path / name, *options)

    return run


def printed_rows(result):
    assert result.returncode == 0, result.stderr
    return [tuple(json.loads(line).values()) for line in result.stdout.splitlines()]


def infer(api, sample, **settings):
    body = {"settings": settings, "sample": sample}
    return api.send("POST", "/weir/v1/table-tools/infer", body, status=200).json()


def kinds(found):
    return {each["name"]: each.get("time_format", each["type"]) for each in found["column"]}


@pytest.mark.parametrize("general", [False, True], ids=["simple paths", "any JsonPath"])
def test_json_paths(api, general):
    listed = columns(
        id="text $.id",
        bid="number .price.bid",
        second="number list[1]",
        odd="text ['a.b']['it\\'s']",
        flag="number on",
        whole="text price",
        spelled="number",
    )
    table = Table(api).create(
        listed,
        record_path="plant..readings" if general else "plant.readings",
        decimal_separator=",",
    )
    record = {
        "on": True,
        "price": {"bid": 1.5},
        "list": [1, 2**64],
        "id": 7,
        "a.b": {"it's": "é\n"},
        "spelled": "1.234,5",
    }
    table.post({"other": [{}], "plant": {"readings": [record, {"id": "b", "price": None}]}})
    first, second = table.values()
    assert json.loads(first[5]) == {"bid": 1.5}
    assert first[:5] + first[6:] == ("7", 1.5, 2**64, "é\n", 1, 1234.5)
    assert second == ("b", *[None] * 6)
    assert "record_path" in table.refusal({"plant": {}})
    for bad in (
        '{"plant":',
        '{"plant": {"readings": []}} x',
        '{"a": tru}',
        '{"a": 01}',
        "1,2",
        "1],[2",
    ):
        assert "not valid JSON" in table.refusal(bad), bad
    assert "nest" in table.refusal("[" * 5000 + "]" * 5000)


def test_json_filters_named_records_lines_and_bare_values(api):
    listed = columns(id="text", site="text ^site", bid="number prices[?(@.size > 1.5)].price")
    named = Table(api, "named").create(listed, record_path="lines.*")
    prices = [{"size": 1.25, "price": 1}, {"size": 10.5, "price": 2.5}]
    named.post({"site": "north", "lines": {"x": {"id": "x", "prices": prices}, "y": {"id": "y"}}})
    assert named.values() == [("x", "north", 2.5), ("y", "north", None)]

    lines = Table(api, "lines").create()
    lines.post('\ufeff{"symbol": "a", "bid": "1"}\r\n\r\n[{"\\u0073ymbol": "b"}]\r\n')
    assert lines.values() == [("a", 1), ("b", None)]
    assert "line 2" in lines.refusal('{"symbol": "c"}\n{"symbol": }')
    assert "encoding" in lines.refusal(b'{"symbol": "\xe9"}') and "empty" in lines.refusal(" ")

    bare = Table(api, "bare").create(columns(sensor="text $topic[1]", value="number $"))
    bare.post("21.50", topic="plant/boiler")
    assert bare.values() == [("boiler", 21.5)]


def test_xml(api, tmp_path):
    listed = columns(stock="text price/@stock", price="number price", sizes="number count(//size)")
    table = Table(api).create(listed, format="xml")
    table.post('<price stock="A&amp;B"> 1.5 </price>')
    table.post('<tick><price stock="ZNC"><![CDATA[2]]></price><size/><size/></tick>')
    table.post('<?xml version="1.0" encoding="UTF-16"?><price stock="é"/>'.encode("utf-16"))
    assert table.values() == [("A&B", 1.5, 0), ("ZNC", 2, 2), ("é", None, 0)]
    assert "line 2 is not valid XML" in table.refusal("<a>\n</b>")
    assert "set record_path" in table.refusal('<a><price stock="x"/><price stock="y"/></a>')
    (tmp_path / "private").write_text("private")
    entity = f'<!DOCTYPE a [<!ENTITY e SYSTEM "file://{tmp_path}/private">]><price stock="&e;"/>'
    assert "entities" in table.refusal(entity)

    listed = columns(id="text @id", line="text ../@name", value="number m:value")
    many = Table(api, "many").create(listed, format="xml", record_path="//line/reading")
    many.post(
        '<plant xmlns="urn:a" xmlns:m="urn:m"><line name="L1"><reading id="a"><m:value>1</m:value>'
        '</reading><reading id="b"/></line></plant>'
    )
    assert many.values() == [("a", "L1", 1), ("b", "L1", None)]


def test_text(api):
    listed = columns(name="text 1", value="number 0")
    table = Table(api).create(
        listed, format="text", delimiter=";", text_qualifier="single", decimal_separator=","
    )
    table.post("1,5;'it''s; one'\r\n\r\n;;\r\n1 234,5;\"b\";more\r\n;'two\nlines'")
    assert table.values() == [('"b"', 1234.5), ("it's; one", 1.5), ("two\nlines", None)]
    assert "row 3: column 'value': '1.234' is not clearly a number" in table.refusal(
        "1;a\r\n\r\n1.234;b"
    )
    assert "is the delimiter ';'?" in table.refusal("1,a")
    assert "never closed" in table.refusal("1;'a\n2;b")

    headed = Table(api, "headed").create(format="text", header_row=True, encoding="windows-1252")
    headed.post('Prices,\n\nBID , Symbol,\n"1,234.5",Café,\n'.encode("cp1252"))
    assert headed.values() == [("Café", 1234.5)]
    assert "needs quotes" in headed.refusal("symbol,bid\na,1,5")
    assert "no row has the heading 'symbol'" in headed.refusal("symbol;bid\na;1")


@pytest.mark.parametrize("separator", ["\x01", "|", "^A"])
def test_fix(api, separator):
    def spelled(text):
        return text.replace("|", separator)

    listed = columns(side="text 269", Symbol="text", price="number 270", sent="time 52")
    book = Table(api, "book").create(listed, format="fix", record_path="268", decimal_separator=",")
    book.post(spelled(SNAPSHOT))
    sent = "2026-03-14T09:26:53.589Z"
    assert book.values() == [("0", "ZNC", 101.25, sent), ("1", "ZNC", 101.5, sent)]
    assert "the bytes sum to 193" in book.refusal(spelled(SNAPSHOT.replace("300", "301")))
    assert "BodyLength" in book.refusal(spelled(SNAPSHOT.replace("300", "30")))
    assert "announces '3' entries" in book.refusal(spelled("268=3|269=0|269=1|"))

    flat = Table(api, "flat").create(
        columns(n="number 34", data="text 96", ask="number 270#2"), format="fix"
    )
    flat.post(spelled(f"{SNAPSHOT}\r\n{NEWS}34=14|96=a=b|\n"))
    data = "a|10=b" if separator == "|" else "a\x0110=b"
    assert flat.values() == [(12, None, 101.5), (13, data, None), (14, "a=b", None)]
    assert "not as long" in flat.refusal(spelled("34=1|95=99|96=a|"))

    listed = columns(party="text 448", note="text 58")
    parties = Table(api, "parties").create(
        listed, format="fix", record_path="453", group_tags=["448", "452"]
    )
    parties.post(spelled("453=2|448=a|452=1|448=b|58=for both|"))
    assert parties.values() == [("a", "for both"), ("b", "for both")]


@pytest.mark.parametrize(
    "saved",
    [
        SHEET,
        "\ufeff" + SHEET.replace("\n", "\r\n"),
        SHEET.replace("\n", "\r"),
        SHEET.replace(",", "\t"),
        "Prices of March,,\n,,\n" + SHEET + ",,\n\n",
        "sep=;\nSymbol;Bid;At\nZNC;101,25;14.03.2026 09:26:53\nCafé;-2.450,50;15.03.2026 19:00:00",
        '"Symbol","Bid","At"\n"ZNC",101.25,3/14/2026 9:26:53 AM\n'
        'Café,"-2,450.50",3/15/2026 7:00:00 PM',
    ],
)
def test_a_sheet_gives_the_same_rows_however_it_was_saved(weir_on, saved):
    assert printed_rows(weir_on("preview", "prices.csv", saved)) == SHEET_ROWS


def test_another_encoding_is_asked_for(weir_on):
    for encoding in ("windows-1252", "utf-16"):
        assert "encoding" in weir_on("preview", "a.csv", SHEET.encode(encoding)).stderr
        named = weir_on("preview", "a.csv", SHEET.encode(encoding), f"--set=encoding={encoding}")
        assert printed_rows(named) == SHEET_ROWS


def test_columns_are_worked_out_for_each_format(api, weir_on):
    record = {"code": "007", "price": {"bid": 1}, "at": "2026-03-14T09:26:53Z", "a/b": [True]}
    sample = json.dumps({"site": "north", "readings": [record]})
    found = infer(api, sample)
    assert found["settings"] == {"record_path": "readings"} and found["doubts"] == []
    assert kinds(found) == {
        "site": "text",
        "code": "text",
        "price_bid": "number",
        "at": "time",
        "a_b_0": "text",
    }
    table = Table(api).create(found["column"], **found["settings"])
    table.post(sample)
    assert table.values() == [("north", "007", 1, "2026-03-14T09:26:53Z", "true")]

    xml = '<ticks><t id="a"><price unit="t">1.5</price></t><t id="b"><price>2</price></t></ticks>'
    assert printed_rows(weir_on("preview", "a.xml", xml)) == [("a", "t", 1.5), ("b", None, 2)]
    assert printed_rows(weir_on("preview", "a.xml", '<price stock="a">1.5</price>')) == [("a", 1.5)]

    printed = tomllib.loads(weir_on("infer", "a.fix", SNAPSHOT).stdout)
    assert printed["record_path"] == "268"
    wanted = {"SendingTime": "yyyyMMdd-HH:mm:ss", "MDEntryType": "text", "MDEntryPx": "number"}
    assert wanted.items() <= kinds(printed).items()


def test_what_is_ambiguous_is_reported_and_stays_text(api):
    found = infer(api, "day;amount;seen\n01/02/2026;1.234;1800000000123\n", format="text")
    assert kinds(found) == {"day": "text", "amount": "text", "seen": "number"}
    day, amount, seen = found["doubts"]
    assert "d/M/yyyy or M/d/yyyy" in day and "decimal_separator" in amount and "POSIXMILLIS" in seen

    found = infer(api, "day;amount\n01/02/2026;1,234\n13/02/2026;1,5", format="text")
    assert kinds(found) == {"day": "d/M/yyyy", "amount": "number"} and found["doubts"] == []
    assert found["settings"] == {"delimiter": ";", "header_row": True, "decimal_separator": ","}

    found = infer(api, "a,b\n1.5,\u22122\n(2.5),NaN", format="text")
    assert kinds(found) == {"a": "text", "b": "number"}
    assert found["doubts"] == ["column 'a' holds numbers or times, but also '(2.5)'"]


def test_columns_are_saved_and_loaded(api, weir_on, tmp_path, start_hub):
    tools = "/weir/v1/table-tools"
    listed = columns(
        **{'<a & "b">': "text ['x']"},
        at={
            "type": "time",
            "time_format": "d.M.yyyy",
            "time_zone": "Europe/Berlin",
            "enabled": False,
            "filter": "p",
        },
    )
    xml = api.send("POST", f"{tools}/save-columns", {"column": listed}, status=200).text
    for saved in (
        xml.encode(),
        xml.replace("\n", "\r\n")
        .replace("<column ", "<!-- a note --><Column ")
        .encode("utf-8-sig"),
        xml.replace("name=", "Name=").replace('"time"', '"Time"').encode("utf-16"),
    ):
        assert (
            api.send("POST", f"{tools}/load-columns", saved, status=200).json()["column"] == listed
        )
    for wrong, cause in {
        xml.replace(
            "time_zone", "timezone"
        ): ":4: column.timezone: unknown key; did you mean time_zone?",
        "<ColumnSchema/>": "expected Weir's <columns",
    }.items():
        assert cause in api.refusal("POST", f"{tools}/load-columns", wrong.encode(), status=400)

    assert weir_on("infer", "a.csv", SHEET, f"--save={tmp_path}/columns.xml").returncode == 0
    hub = start_hub("""
        [[table]]
        name = "quotes"
        format = "text"
        header_row = true
        column_file = "../columns.xml"
        time_id = "at"
    """)
    Table(hub.api).post(SHEET)
    assert Table(hub.api).values() == SHEET_ROWS
