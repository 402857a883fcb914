"""`weir backup`, `weir restore` and `weir verify`."""

import json
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support.access import Member
from support.client import Signup
from support.hub import run_weir
from support.jobs import job, job_status, numbered, values
from support.waiting import wait_until
from support.web import WebService


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "backups"


def weir(*arguments, status=0):
    result = run_weir(*arguments)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


def back_up(hub, archive):
    weir("backup", archive, "--data", hub.data)
    return max(archive.glob("2*"))


def flip_byte(path, offset):
    content = bytearray(path.read_bytes())
    content[offset] ^= 0xFF
    path.write_bytes(content)


def test_a_restored_hub_has_its_history_signups_and_backlog(start_hub, service, archive, tmp_path):
    service.fail()
    config = job(service.destination, "status_tags = false")
    hub = start_hub(config)
    hub.api.create_stream("a")
    signup = Signup(hub.api, "a")
    hub.api.insert("a", numbered(range(3)))
    hub.restart()
    hub.api.insert("a", numbered([3]))
    wait_until(lambda: job_status(hub.api, waiting=4)["backlog_bytes"], "the backlog")
    back_up(hub, archive)
    assert not list(hub.data.glob("snapshot-*"))
    hub.api.insert("a", numbered([4]))
    signup.read()
    hub.stop()

    weir("restore", archive, "--data", tmp_path / "restored")
    service.recover()
    signup.api = api = start_hub(config, copy_of=tmp_path / "restored").api
    api.insert("a", numbered([5]))
    assert api.values("a") == [0, 1, 2, 3, 5]
    assert values(service.wait_for(5)) == [0, 1, 2, 3, 5]
    late = api.refusal("GET", f"{signup.path}/updates?bookmark={signup.bookmark}", status=400)
    assert "restored" in late
    entries = signup.read(signup.first_bookmark)
    assert [event["Value"] for entry in entries for event in entry["events"]] == [0, 1, 2, 3, 5]


def test_each_backup_under_load_is_one_moment(start_hub, service, archive, tmp_path):
    service.fail()
    config = job(service.destination, "status_tags = false\nmin_change = 0.5\nchunk_size = 50")
    hub = start_hub(config)
    done, written = threading.Event(), []

    def keep_writing():
        client = hub.client()
        while not done.is_set():
            client.write_lines(f"a v={len(written)} {len(written)}", precision="s")
            written.append(len(written))

    least = []
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(keep_writing)
        try:
            for _ in range(4):
                wait_until(lambda: len(written) > max(least, default=0) + 30, "more writes")
                least.append(len(written))
                back_up(hub, archive)
        finally:
            done.set()
        writing.result()
    hub.stop()

    for number, backup in enumerate(sorted(archive.glob("2*"))):
        assert "are whole" in weir("verify", backup)
        weir("restore", backup, "--data", tmp_path / f"restored{number}")
        with closing(WebService()) as receiver:
            restored = start_hub(
                config.replace(service.destination, receiver.destination),
                copy_of=tmp_path / f"restored{number}",
            )
            kept = restored.api.values("a.v")
            assert len(kept) >= least[number] and kept == written[: len(kept)]
            assert values(receiver.wait_for(len(kept))) == kept
            assert job_status(restored.api, waiting=0)["lost"] == 0
            restored.stop()


def test_unchanged_files_are_shared_and_any_backup_can_go(hub, archive, start_hub, tmp_path):
    hub.api.write_lines("a v=1 1000")
    hub.stop()
    first = back_up(hub, archive)
    hub.start().api.write_lines("a v=2 2000")
    second = back_up(hub, archive)
    (segment,) = first.glob("**/*.seg")
    assert segment.samefile(second / segment.relative_to(first))
    assert os.stat(second).st_mode & 0o077 == 0
    shutil.rmtree(first)
    weir("restore", archive, "--data", tmp_path / "restored")
    assert start_hub(copy_of=tmp_path / "restored").api.values("a.v") == [1, 2]


def test_mistakes_are_refused_and_change_nothing(hub, archive, tmp_path):
    assert "no data folder" in weir("backup", archive, "--data", tmp_path / "none", status=1)
    assert "inside" in weir("backup", hub.data / "copies", "--data", hub.data, status=1)
    assert "no backup" in weir("restore", tmp_path, "--data", tmp_path / "new", status=1)
    backup = back_up(hub, archive)
    assert "not empty" in weir("restore", backup, "--data", hub.data, status=1)
    assert "weir restore" in weir("serve", "--data", backup, "--listen=127.0.0.1:0", status=1)
    Member(hub, "writer").refusal("POST", "/weir/v1/snapshots", status=403)

    flip_byte(backup / "admin.json", 3)
    assert "admin.json is not as it was" in weir("verify", backup, status=1)
    half = tmp_path / "half"
    assert "admin.json is damaged" in weir("restore", backup, "--data", half, status=1)
    assert "not fully restored" in weir("serve", "--data", half, "--listen=127.0.0.1:0", status=1)

    listing = json.loads((backup / "backup.json").read_text())
    listing["files"][0]["path"] = "../outside"
    (backup / "backup.json").write_text(json.dumps(listing))
    assert "out of the folder" in weir("restore", backup, "--data", tmp_path / "new", status=1)


def test_a_snapshot_that_was_left_goes_at_the_next_start(hub):
    left = hub.data / hub.api.send("POST", "/weir/v1/snapshots", status=201).json()["folder"]
    assert (left / "backup.json").exists()
    hub.restart()
    assert not left.exists()


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("namespaces/*/*/log/*.log", "incomplete record"),
        ("namespaces/*/*/history/*.seg", "some history"),
        ("namespaces/*/*/history/manifest", "one of two copies"),
        ("namespaces/*/*/history/*.catalog.copy", "one of two copies"),
        ("system/*.log", "is damaged from byte"),
        ("jobs/**/backlog-*.db", "record(s) of a backlog"),
    ],
)
def test_verify_names_the_damaged_place(start_hub, service, pattern, words):
    service.fail()
    hub = start_hub(job(service.destination, "status_tags = false"))
    for value in range(3):
        hub.api.write_lines(
            "\n".join(f"a v={value + n / 7} {100 * value + n}00" for n in range(99))
        )
    wait_until(lambda: job_status(hub.api)["backlog_bytes"], "the backlog")
    assert "are whole" in weir("verify", "--data", hub.data)
    hub.stop()
    victim = min(hub.data.glob(pattern))
    flip_byte(victim, -20)
    before = victim.read_bytes()
    report = weir("verify", "--data", hub.data, status=1)
    assert str(victim.relative_to(hub.data)) in report and "1 damaged place" in report
    assert words in report
    assert victim.read_bytes() == before


def test_verify_notices_a_missing_file(hub):
    hub.api.write_lines("a v=1 1000")
    hub.stop()
    hub.files("history/*.seg")[0].unlink()
    assert ".seg is missing" in weir("verify", "--data", hub.data, status=1)
