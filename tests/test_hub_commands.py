"""The commands that work on a running hub."""

import json
import os
import pty
import signal
import subprocess

import pytest
from support.client import Client
from support.hub import PROGRAM, run_weir
from support.sds import at, event, key, member, object_type
from support.sources import source
from support.waiting import PATIENCE_SECONDS


@pytest.fixture
def weir(hub):
    """Runs a command, which must find the administrator's credentials from the address alone."""

    def run(*arguments, fails=False, **environment):
        result = run_weir(*arguments, "--url", hub.url, **environment)
        assert result.returncode == fails, result.stderr
        if fails:
            return result.stderr
        return json.loads(result.stdout) if "--json" in arguments else result.stdout

    return run


def test_streams_lists_searches_and_writes_a_resource_file(hub, weir, tmp_path):
    hub.api.create_stream("pump 1", Name="evil\x1b[2J")
    hub.api.create_stream("fan")
    assert weir("streams").splitlines() == [
        "ID      TYPE     NAME      DESCRIPTION",
        "fan     Reading",
        "pump 1  Reading  evil?[2J",
    ]
    found = weir(
        "streams", "pum*", "--stream", "FAN", "--json", "--resource-file", tmp_path / "r.json"
    )
    assert [each["Id"] for each in found] == ["pump 1", "fan"]
    assert json.loads((tmp_path / "r.json").read_text()) == [{"id": "pump 1"}, {"id": "fan"}]
    assert weir("streams", "--search", "nothing", "--json") == []
    assert "no stream 'x'" in weir("streams", "--stream", "x", fails=True)
    assert "fan" in run_weir("streams", "--data", hub.data).stdout


def test_a_server_cannot_ask_for_another_hub_s_secret(hub, start_hub):
    other = start_hub()
    (other.data / "address").write_text(hub.url)
    result = run_weir("streams", "--url", other.url)
    assert result.returncode == 1 and "WEIR_CLIENT_ID" in result.stderr
    page = hub.api.send(
        "GET",
        "/identity/.well-known/openid-configuration",
        headers={"Origin": "http://x"},
        status=200,
    )
    assert str(hub.data) not in page.text


def test_clients_from_creation_to_deletion(hub, weir):
    lines = weir("clients", "create", "dashboard").splitlines()[1:]
    login = dict(line.split("=") for line in lines)
    assert weir("streams", "--json", **login) == []
    assert "may not administer" in weir("clients", fails=True, **login)
    weir("clients", "set", "dashboard", "--role", "writer")
    assert "dashboard      yes      writer" in weir("clients")

    secret = weir("clients", "rotate", "dashboard", "--json")["Secret"]
    refusal = weir("streams", fails=True, **login)
    assert "could not log in" in refusal and login["WEIR_CLIENT_SECRET"] not in refusal
    Client(hub.url).log_in({"client_id": login["WEIR_CLIENT_ID"], "client_secret": secret})
    weir("clients", "delete", "dashboard")
    assert [each["Id"] for each in weir("clients", "--json")] == ["admin"]


def test_sharing_with_another_tenant(hub, weir):
    hub.api.write_lines("pump v=1 1\nfan v=2 1", precision="s")
    weir("namespaces", "create", "plant", "--tenant", "acme")
    assert weir("namespaces").split() == [
        "TENANT",
        "NAMESPACE",
        "acme",
        "plant",
        "default",
        "default",
    ]
    made = weir("clients", "create", "guest", "--tenant", "acme", "--json")
    guest = {"WEIR_CLIENT_ID": made["Client"]["Id"], "WEIR_CLIENT_SECRET": made["Secret"]}
    community = weir("communities", "create", "suppliers").strip()
    weir("communities", "add-tenant", "suppliers", "acme")
    assert "name the streams" in weir("communities", "share", "suppliers", fails=True)
    assert weir("communities", "share", "suppliers", "pump*", "--json") == {
        "matched": 1,
        "changed": 1,
    }

    assert "default, acme" in weir("communities", **guest)
    assert [
        each["Id"] for each in weir("communities", "streams", "suppliers", "--json", **guest)
    ] == ["pump.v"]
    assert weir("export", "--community", community, **guest).splitlines()[1:] == [
        "pump.v,1970-01-01T00:00:01Z,1"
    ]
    assert weir("communities", "unshare", "suppliers", "*", "--json") == {
        "matched": 2,
        "changed": 1,
    }
    assert weir("streams", "--community", community, "--json", **guest) == []
    weir("communities", "delete", "suppliers")
    assert weir("communities", "--json") == []


def test_signups(hub, weir):
    hub.api.write_lines("pump v=1")
    signup = weir("signups", "create", "pump*", "--stream", "later", "--name", "n", "--json")
    assert signup["bookmark"] and "Active" in weir("signups")
    assert weir("signups", "streams", signup["id"]).split()[2:] == ["later", "no", "pump.v", "yes"]
    weir("signups", "delete", signup["id"])
    assert weir("signups", "--json") == []


def test_tail_prints_each_change_and_leaves_no_signup(hub):
    hub.api.create_stream("a")
    hub.api.update("a", [event(1, 1)])
    command = [PROGRAM, "tail", "a", "--last", "--json", "--data", hub.data]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as tail:
        try:
            assert json.loads(tail.stdout.readline()) == {
                "stream": "a",
                "operation": "Last",
                "event": event(1, 1),
            }
            hub.api.replace("a", [event(1, 2)])
            hub.api.remove_window("a", at(0), at(5))
            assert json.loads(tail.stdout.readline())["event"] == event(1, 2)
            assert json.loads(tail.stdout.readline())["window"] == [
                {"Timestamp": at(0)},
                {"Timestamp": at(5)},
            ]
        finally:
            tail.send_signal(signal.SIGINT)
        assert tail.wait(PATIENCE_SECONDS) == 0
    assert hub.api.get("~/signups") == {"signups": []}


def test_export_and_import_keep_every_value(hub, weir, tmp_path):
    state = {
        "Id": "State",
        "SdsTypeCode": "Int32Enum",
        "Properties": [{"Id": "Off", "Value": 0}, {"Id": "On", "Value": 1}],
    }
    wide = object_type(
        "Wide",
        key("Batch", "String"),
        key("At", "DateTimeOffset", Order=1),
        member("Text", "String"),
        member("Big", "UInt64"),
        member("Maybe", "NullableSingle"),
        member("List", "Int32Array"),
        member("State", state),
    )
    events = [
        {
            "Batch": "=cmd",
            "At": "2026-03-01T08:00:00.1234567+02:00",
            "Text": 'a,"b"\nc',
            "Big": 2**64 - 1,
            "Maybe": 1.234,
            "List": [1, 2],
            "State": 1,
        },
        {
            "Batch": "b",
            "At": "2026-03-01T08:00:00-05:00",
            "Text": None,
            "Big": 0,
            "Maybe": None,
            "List": None,
            "State": 7,
        },
    ]
    hub.api.create_stream("wide", wide)
    hub.api.update("wide", events)
    hub.api.write_lines('m f=-0.1,i=9007199254740993i,b=true,s="@x" 1\nm f=1e300 2', precision="s")
    before = hub.api.history()

    assert weir("export", "--output", tmp_path / "all.csv", "--json") == {"streams": 5, "events": 7}
    text = (tmp_path / "all.csv").read_text()
    assert "wide,,,'=cmd," in text and "'@x" in text and ",On\n" in text
    for name in before:
        hub.api.send("DELETE", f"~/Streams/{name}", status=204)
    hub.api.create_stream("wide", wide)
    assert weir("import", tmp_path / "all.csv", "--json") == {
        "events": 7,
        "streams": 5,
        "new_streams": 4,
    }
    assert hub.api.history() == before
    assert (
        weir("export", "m.f", "--start", "1970-01-01T00:00:02Z")
        == "Stream,Timestamp,Value\nm.f,1970-01-01T00:00:02Z,1e+300\n"
    )


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Stream,Timestamp,Value\na,2026-03-01T08:00:00Z,1.5\n", []),
        ("\ufeffKiln report\r\n\r\nVALUE;tag;Time\r\n1,5;a;01.03.2026 08:00\r\n;;\r\n", []),
        ("Stream,Timestamp,Value,Note\na,2026-03-01 08:00,1.5,x", ["--ignore-column", "note"]),
        ("Date\ta\tb\n3/1/2026 8:00:00 AM\t1.5\t\n", ["--date-order", "mdy"]),
        ("time,value\n2026/03/01 09:00,1.5", ["--stream", "a", "--time-zone", "Europe/Brussels"]),
    ],
)
def test_import_reads_a_sheet_however_it_was_saved(hub, weir, tmp_path, text, options):
    (tmp_path / "s.csv").write_text(text)
    weir("import", tmp_path / "s.csv", *options)
    assert hub.api.history() == {"a": [event(0, 1.5)]}


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("a,01/03/2026,1", "row 3: Timestamp: '01/03/2026' may have the day or the month first"),
        ("a,2026-10-25 02:30,1", "comes twice in Europe/Brussels"),
        ("a,2026-03-01,oops", "row 3: member 'Value': 'oops' is not a valid Double"),
        ("a,2026-03-01,", "row 3: Value is empty"),
        ('a,2026-03-01,"1,234"', "thousands"),
        ("new,2026-03-02,oops", "row 3: the new stream 'new' has numbers"),
        ("a/b,2026-03-01,1", "row 3: the id 'a/b'"),
    ],
)
def test_a_mistake_in_a_sheet_imports_nothing(hub, weir, tmp_path, row, words):
    hub.api.create_stream("a")
    (tmp_path / "s.csv").write_text(f"Stream,Timestamp,Value\nnew,2026-03-01,1\n{row}\n")
    assert words in weir("import", tmp_path / "s.csv", "--time-zone", "Europe/Brussels", fails=True)
    assert (hub.api.stream_ids(), hub.api.history()) == (["a"], {})


def test_a_terminal_gets_a_progress_bar(hub, tmp_path):
    hub.api.write_lines("m v=1")
    screen, terminal = pty.openpty()
    for command, label in [(["export", "-o"], b"Exporting ["), (["import"], b"Importing [")]:
        subprocess.run(
            [PROGRAM, *command, tmp_path / "m.csv", "--data", hub.data],
            stderr=terminal,
            stdout=subprocess.DEVNULL,
            check=True,
        )
        assert label in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)


def test_an_export_of_tags_imports_into_a_fresh_hub(start_hub, hub, tmp_path):
    tags = {
        "scaled": {"initial": "1.5", "scale": 2},
        "code": {"type": "string", "initial": "007"},
        "count": {"type": "uint64", "initial": str(2**64 - 1)},
        "run": {"type": "bool", "initial": "true"},
    }
    plant = start_hub(source("panel", "memory", tags))
    plant.api.wait_for_last("run")
    (tmp_path / "tags.csv").write_text(run_weir("export", "*", "--url", plant.url).stdout)
    result = run_weir("import", tmp_path / "tags.csv", "--url", hub.url)
    assert result.returncode == 0, result.stderr
    assert hub.api.history() == plant.api.history()
