"""Triggers, store and forward, the ledger and the commands, whatever the destination."""

import json
import re
import sqlite3
import threading
from contextlib import closing
from random import Random

import pytest
from support.hub import REPOSITORY, run_weir
from support.jobs import act, command, figures, job, job_message, job_status, numbered, values
from support.sds import at, event, member, series_type
from support.sources import source
from support.waiting import wait_until
from support.web import WebService

TAG = series_type("Double", "Tag")
TAG["Properties"] += [member("Quality", "String"), member("Status", "String")]


@pytest.fixture
def start_job(start_hub, service):
    def start(settings="", definition=TAG):
        hub = start_hub(job(service.destination, settings))
        hub.api.create_stream("kiln", definition)
        return hub

    return start


def chunks(hub):
    return sorted(hub.data.glob("jobs/*/*/*/backlog-*.db"))


def test_a_deadband_holds_back_small_changes_but_never_a_correction(start_job, service):
    hub = start_job("min_change = 1")
    readings = [50, 50.4, 50.9, 51, 51, 51, 51.1, "NaN", "NaN", 51.2]
    events = [
        event(n, value) | {"Quality": "Bad" if n == 4 else "Good", "Status": "Hi" if n > 5 else ""}
        for n, value in enumerate(readings)
    ]
    hub.api.insert("kiln", events)
    job_status(hub.api, delivered=7)
    hub.crash_and_restart()

    same = {"Quality": "Good", "Status": "Hi"}
    hub.api.insert("kiln", [event(10, 51.3) | same])
    hub.api.update("kiln", [event(1, 51.25) | same])
    hub.api.remove("kiln", at(2))
    hub.api.insert("kiln", [event(11, 52.2) | same])
    assert [r["time"] for r in service.wait_for(10)] == [
        at(n) for n in (0, 3, 4, 5, 6, 7, 9, 1, 2, 11)
    ]
    assert figures(job_status(hub.api, waiting=0)) == [10, 10, 0, 0, 0]


def test_a_step_of_one_in_the_largest_integers_is_a_change(start_job, service):
    api = start_job("min_change = 1\nquote_integers = true", series_type("UInt64")).api
    numbers = [2**64 - 2, 2**64 - 2, 2**64 - 1, 0]
    api.insert("kiln", [event(second, number) for second, number in enumerate(numbers)])
    assert values(service.wait_for(3)) == [str(2**64 - 2), str(2**64 - 1), "0"]


def test_periodic_samples_go_on_while_the_destination_hangs_and_keep_both_times(start_job, service):
    released = threading.Event()
    service.answer = lambda _: released.wait(30) and 204
    api = start_job('trigger = "periodic"\nsample_interval = "20ms"').api
    api.insert("kiln", numbered([1, 2]))
    wait_until(lambda: job_status(api)["waiting"] >= 10, "ten samples")
    api.remove("kiln", at(2))
    released.set()

    wait_until(lambda: any(r.get("value") == 1 for r in service.records()), "a later sample")
    records = service.distinct_records()
    assert sorted(records, key=lambda record: record["id"]) == records
    assert {(r["time"], r["value"]) for r in records[:10]} == {(at(2), 2)}
    assert len({record["sampled"] for record in records[:10]}) == 10
    assert [record["time"] for record in records if record["op"] == "Remove"] == [at(2)]


def test_a_tag_can_name_its_job(start_job, service):
    api = start_job("streams = []").api
    api.create_stream("named", TAG)
    api.send("PUT", "~/Streams/named/Metadata", {"weir.jobs": "other|CLOUD"}, status=200)
    for stream in ("kiln", "named"):
        api.insert(stream, numbered([1]))
    assert [record["stream"] for record in service.wait_for(1)] == ["named"]


def test_a_backlog_is_kept_in_chunks_survives_a_kill_and_keeps_corrections_right(
    start_job, service
):
    service.fail()
    hub = start_job("chunk_size = 100")
    hub.api.create_stream("gone")
    hub.api.insert("gone", numbered([7]))
    hub.api.insert("kiln", numbered(range(300)))
    hub.api.replace("kiln", [event(10, 12)])
    hub.api.remove("kiln", at(11))
    hub.api.send("DELETE", "~/Streams/gone", status=204)
    wait_until(lambda: len(chunks(hub)) >= 4, "the chunks")
    down = job_status(hub.api, state="down")
    assert figures(down) == [304, 0, 304, 0, 0]
    assert down["oldest_waiting_seconds"] >= 0 and down["full_in_seconds"] > 0
    assert 'weir_job_waiting{name="cloud"} 304' in hub.api.send("GET", "/metrics", status=200).text
    hub.kill()
    with closing(sqlite3.connect(chunks(hub)[0])) as chunk:
        assert 0 < chunk.execute("SELECT sum(records) FROM batch").fetchone()[0] <= 100

    service.recover()
    hub.start()
    records = service.wait_for(304)
    assert values(records[:302]) == [7, *range(300), 12]
    assert [(r["stream"], r["op"]) for r in records[302:]] == [
        ("kiln", "Remove"),
        ("gone", "RemoveWindow"),
    ]
    assert figures(job_status(hub.api, waiting=0)) == [304, 304, 0, 0, 0]
    assert len(chunks(hub)) <= 1


def test_a_damaged_chunk_is_counted_and_the_rest_arrives(start_job, service):
    service.fail()
    hub = start_job("chunk_size = 100")
    hub.api.insert("kiln", numbered(range(400)))
    wait_until(lambda: len(chunks(hub)) == 4, "the chunks")
    hub.stop()
    chunks(hub)[1].write_bytes(b"rubbish" * 1000)
    service.recover()
    hub.start()
    status = job_status(hub.api, waiting=0)
    assert figures(status) == [400, 300, 0, 0, 100] and "damaged" in status["message"]
    assert values(service.records()) == [*range(100), *range(200, 400)]


@pytest.mark.parametrize("policy", ["drop-oldest", "drop-newest"])
def test_a_full_backlog_loses_what_its_policy_says_and_shows_when(start_job, service, policy):
    service.fail()
    settings = f'max_backlog = "256KB"\nwhen_full = "{policy}"\nchunk_size = 20'
    hub = start_job(settings, series_type("String"))
    random = Random(1)
    hub.api.insert("kiln", [event(n, random.randbytes(1000).hex()) for n in range(1000)])
    job_status(hub.api, state="down")
    wait_until(lambda: job_status(hub.api)["waiting"] < 300, "the spool")
    assert sum(path.stat().st_size for path in hub.data.glob("jobs/*/*/*/*")) < 1_000_000

    service.recover()
    status = job_status(hub.api, waiting=0)
    (loss,) = status["losses"]
    kept = status["delivered"]
    first_kept, first_lost = (1000 - kept, 0) if policy == "drop-oldest" else (0, kept)
    assert figures(status) == [1000, kept, 0, 0, 1000 - kept] and kept > 100
    assert [r["time"] for r in service.records()] == [at(first_kept + n) for n in range(kept)]
    assert (loss["start"], loss["end"]) == (at(first_lost), at(first_lost + 999 - kept))


def test_without_store_and_forward_what_fails_is_counted_as_lost(start_job, service):
    service.fail()
    api = start_job("store_and_forward = false\nmax_retries = 2").api
    api.insert("kiln", numbered(range(5)))
    assert figures(job_status(api, lost=5)) == [5, 0, 0, 0, 5]
    assert len(service.requests) == 3
    service.recover()
    api.insert("kiln", numbered([5]))
    assert values(service.wait_for(1)) == [5]


def test_a_destination_that_hangs_holds_up_no_other_job(start_hub, service, cleanup):
    stuck, released = cleanup(WebService()), threading.Event()
    stuck.answer = lambda _: released.wait(30) and 204
    api = start_hub(job(stuck.destination, name="stuck") + job(service.destination)).api
    for number in range(5):
        api.write_lines(f"kiln v={number} {number}000")
        job_status(api, delivered=number + 1)
    assert figures(job_status(api, "stuck")) == [5, 0, 5, 0, 0]
    released.set()
    assert values(stuck.wait_for(5)) == list(range(5))


def test_status_tags_tell_the_outcome_and_come_to_rest(start_job, service, tmp_path):
    names = 'ok_tag = "push.ok"\nlast_success_tag = "push.at"\nmessage_tag = "push.why"'
    api = start_job(f'{names}\npayload_log = "{tmp_path}/last.json"').api
    service.fail()
    api.insert("kiln", numbered([1]))
    api.wait_for_last("push.ok", Value=False)
    api.wait_for_last("push.why", Value="the service answered 503")
    service.recover()
    api.wait_for_last("push.why", Value="OK")
    api.wait_for_last("push.ok", Value=True)
    assert re.fullmatch(r"20\d\d-.*Z", api.wait_for_last("push.at")["Value"])

    # They are pushed themselves, and that is no success to record.
    wait_until(lambda: "push.at" in [record["stream"] for record in service.records()], "push.at")
    job_status(api, waiting=0)
    assert json.loads((tmp_path / "last.json").read_text())[-1] == service.records()[-1]
    successes = api.window("push.at")
    service.fail()
    api.insert("kiln", numbered([2]))
    api.wait_for_last("push.ok", Value=False)
    assert api.window("push.at") == successes


def test_the_commands_list_preview_test_pause_explain_and_resend(start_job, service):
    hub = start_job('description = "To the lab"\nselect = "kiln"')
    assert "Not Initialized" in command(hub, "why", "kiln")
    hub.api.insert("kiln", numbered(range(5)))
    job_status(hub.api, delivered=5)
    assert re.search(r"cloud +ok +http +5 +5 +0 +0 +0 .*\n +To the lab", command(hub, "jobs"))
    assert values(json.loads(command(hub, "jobs", "preview", "cloud"))) == [4]
    assert "answers" in command(hub, "jobs", "test", "cloud")
    assert "no job 'clod'" in command(hub, "jobs", "pause", "clod", status=1)
    hub.api.create_stream("other")
    assert "no job selects the tag" in command(hub, "why", "other")

    command(hub, "jobs", "pause", "cloud")
    hub.restart()
    hub.api.insert("kiln", numbered([5]))
    assert "stopped  job cloud: it is paused; 1 of the tag's records wait" in command(
        hub, "why", "kiln"
    )
    assert "2 record(s)" in command(
        hub, "jobs", "resend", "cloud", "--start", at(1), "--end", at(2)
    )
    assert figures(job_status(hub.api, paused=True)) == [8, 5, 3, 0, 0]

    service.fail(403)
    command(hub, "jobs", "resume", "cloud")
    job_message(hub.api, "403")
    assert "403" in command(hub, "jobs", "test", "cloud", status=1)
    assert "answered 403; 3 of the tag's records wait" in command(hub, "why", "kiln")
    service.recover()
    assert values(service.wait_for(8)) == [*range(6), 1, 2]
    assert "start" in hub.api.refusal(
        "POST", "/weir/v1/jobs/cloud/resend", {"end": at(0)}, status=400
    )


def test_only_administrators_manage_jobs(start_hub, service):
    hub = start_hub('[server]\nanonymous = "loopback"\n' + job(service.destination))
    writer = hub.client(logged_in=False)
    writer.write_lines("kiln v=1")
    for method, path in [
        ("GET", "jobs"),
        ("GET", "jobs/cloud/parked"),
        ("POST", "jobs/cloud/pause"),
        ("GET", "why/kiln.v"),
    ]:
        assert writer.send(method, f"/weir/v1/{path}", status=None).status_code in (401, 403)
    assert act(hub.api, "test")["ok"]


MQTT = 'type = "mqtt"\nurl = "mqtt://127.0.0.1:9"\n'
HTTP = 'type = "http"\nurl = "http://127.0.0.1:9"\n'
MISTAKES = {
    "no [[connection]] is called": job('connection = "none"'),
    "uses the client id": job(MQTT + 'topic = "a"\nclient_id = "x"', name="a")
    + job(MQTT + 'topic = "a"\nclient_id = "x"\nusername = "u"'),
    "none of the placeholders": job(MQTT + 'topic = "a/{tag}"'),
    "format: a destination of type mqtt": job(MQTT + 'topic = "a"', 'format = "omf"'),
    "is not a time zone": job(HTTP, 'time_zone = "Berlin"'),
    "ca_file": job(HTTP + 'ca_file = "missing.pem"'),
    "https:// or http://": job('type = "http"\nurl = "file:///horse"'),
    "its value one line": job(HTTP + 'token = "horse\\nX: y"'),
    "service connection string": job(
        'type = "azure"\nconnection_string = "SharedAccessKeyName=o;SharedAccessKey=horse"'
    ),
}


@pytest.mark.parametrize("cause", MISTAKES)
def test_a_mistake_in_a_job_is_named_with_its_line_and_no_secret(tmp_path, cause):
    (tmp_path / "weir.toml").write_text(MISTAKES[cause])
    result = run_weir("check", "--config", tmp_path / "weir.toml")
    assert result.returncode != 0 and cause in result.stderr and "horse" not in result.stderr
    assert re.search(r"weir\.toml:\d+: job", result.stderr)


def test_the_drill_loses_nothing(tmp_path):
    result = run_weir("drill", "--seconds=2", "--rate=2000", TMPDIR=str(tmp_path))
    counts = {name: int(count) for name, count in re.findall(r"^(\w+) +(\d+)", result.stdout, re.M)}
    assert result.returncode == 0, result.stderr
    assert counts["collected"] == counts["delivered"] > 0 and counts["lost"] == 0
    assert result.stdout.count("Killing") == 2 and not list(tmp_path.iterdir())


def test_a_job_that_tags_name_takes_only_those_and_why_starts_at_the_source(start_hub, service):
    tags = {"chosen": {"jobs": ["cloud"]}, "left": {}}
    hub = start_hub(source("panel", "memory", tags) + job(service.destination))
    assert re.search(r"source panel.*\nstopped +store chosen", command(hub, "why", "chosen"))
    for name in ("left", "chosen"):
        hub.api.insert(name, [event(0, 1)])
    assert [record["stream"] for record in service.wait_for(1)] == ["chosen"]


def test_a_reload_replaces_only_the_job_that_changed_and_keeps_its_backlog(
    start_hub, service, cleanup
):
    wrong = cleanup(WebService())
    wrong.fail()
    steady = job(service.destination, 'select = "other*"', "steady")
    hub = start_hub(steady + job(wrong.destination, 'select = "kiln*"'))
    hub.api.write_lines("kiln v=1 1000\nkiln v=2 2000")
    wait_until(lambda: job_status(hub.api)["backlog_bytes"], "the backlog")
    (hub.folder / "weir.toml").write_text(steady + job(service.destination, 'select = "kiln*"'))
    hub.api.send("POST", "/weir/v1/reload", status=200)
    assert values(service.wait_for(2)) == [1, 2]
    assert hub.stderr.count("job 'steady' is ok") == 1


@pytest.mark.parametrize("page", ["destinations.md", "payloads.md", "history.md"])
def test_the_examples_in_the_manual_are_valid(tmp_path, page):
    blocks = re.findall(r"```toml\n(.*?)```", (REPOSITORY / "docs" / page).read_text(), re.S)
    (tmp_path / "weir.toml").write_text("".join(blocks))
    result = run_weir("check", "--config", tmp_path / "weir.toml")
    assert blocks and result.returncode == 0, result.stderr
