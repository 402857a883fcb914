"""Kills, damaged files and a disk that refuses writes."""

import itertools
import random
import resource
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import requests
from support.client import Signup, events_by_stream
from support.hub import Hub, run_weir
from support.sds import START_SECONDS, at, event
from support.waiting import wait_until

STREAMS = [f"s{number}.v" for number in range(10)]
COMMITS = 100
EVENTS_PER_COMMIT = 10  # In each stream.


def cut(path):
    path.write_bytes(path.read_bytes()[:-7])


def pad(path):
    path.write_bytes(path.read_bytes() + bytes(4096))


def flip(path, offset=None):
    content = bytearray(path.read_bytes())
    content[len(content) // 2 if offset is None else offset] ^= 0x10
    path.write_bytes(content)


def flip_header(path):
    flip(path, 10)


def empty(path):
    path.write_bytes(b"")


def delete(path):
    path.unlink()


class Original:
    """10,000 acknowledged values in a data folder, as a kill and as a clean stop left it."""

    def __init__(self, folder):
        hub = Hub(folder / "hub", "", {})
        try:
            self._fill(hub.start().api)
            hub.kill()
            self.killed = shutil.copytree(hub.data, folder / "killed")
            hub.start().stop()
            self.stopped = hub.data
        finally:
            hub.close()

    def _fill(self, api):
        for stream in STREAMS:
            api.create_stream(stream)
        signup = Signup(api, *STREAMS)
        self.updates = f"{signup.path}/updates"
        self.bookmark = signup.bookmark
        generator = random.Random(1)
        seconds = range(COMMITS * EVENTS_PER_COMMIT)
        self.events = {s: [event(n, generator.random()) for n in seconds] for s in STREAMS}
        for first in seconds[::EVENTS_PER_COMMIT]:
            lines = [
                f"{stream[:-2]} v={self.events[stream][n]['Value']} {START_SECONDS + n}"
                for stream in STREAMS
                for n in range(first, first + EVENTS_PER_COMMIT)
            ]
            api.write_lines("\n".join(lines), precision="s")
        # So that the signup is not in the last record of the system log.
        Signup(api)

    def without_commit(self, number):
        first = number * EVENTS_PER_COMMIT
        return {s: e[:first] + e[first + EVENTS_PER_COMMIT :] for s, e in self.events.items()}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return Original(tmp_path_factory.mktemp("original"))


@pytest.fixture
def start_damaged(start_hub, tmp_path):
    """Starts a hub on a copy of `folder`, after `harm` to its newest file of a kind."""

    def start(folder, pattern, harm):
        copy = shutil.copytree(folder, tmp_path / "copy")
        harm(max(copy.glob(pattern)))
        return start_hub(copy_of=copy)

    return start


LOG = "namespaces/default/default/log/*.log"
HISTORY = "namespaces/default/default/history/"


@contextmanager
def file_size_limit(hub, size):
    """Meanwhile, every write of the hub's that would make a file larger fails."""
    usual = resource.prlimit(hub.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(hub.pid, resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.prlimit(hub.pid, resource.RLIMIT_FSIZE, usual)


def damage(hub):
    return hub.api.status()["store"]["damage"]


def assert_goes_on_collecting(hub):
    hub.api.update(STREAMS[0], [event(5000, 1)])
    hub.crash_and_restart()
    assert hub.api.last(ids=STREAMS[:1]) == {STREAMS[0]: event(5000, 1)}


def assert_set_aside(hub, suffix):
    assert any(suffix in note for note in damage(hub)), damage(hub)
    assert any(path.stat().st_size for path in (hub.data / "damaged").glob(f"*{suffix}*.bin"))


def test_a_kill_alone_loses_nothing_and_is_no_damage(start_hub, original):
    hub = start_hub(copy_of=original.killed)
    assert hub.api.history() == original.events
    assert damage(hub) == []


def test_kills_under_concurrent_load_lose_nothing_acknowledged(hub):
    writers = range(4)
    acknowledged = {writer: [] for writer in writers}
    numbers = itertools.count()
    signup = Signup(hub.api, *(f"w{writer}.{field}" for writer in writers for field in "ab"))

    def write_until_the_kill(writer):
        client = hub.client()
        for number in numbers:
            try:
                client.write_lines(f"w{writer} a={number},b={number} {number}", precision="s")
            except requests.RequestException:
                return
            acknowledged[writer].append(number)

    generator = random.Random(2)
    for _ in range(4):
        goal = max(map(len, acknowledged.values())) + generator.randrange(10, 60)
        with ThreadPoolExecutor(len(writers)) as pool:
            results = pool.map(write_until_the_kill, writers)
            try:
                wait_until(lambda goal=goal: min(map(len, acknowledged.values())) > goal, "load")
            finally:
                hub.kill()
            list(results)
        hub.start()

        stored = hub.api.history()
        for writer in writers:
            assert stored[f"w{writer}.a"] == stored[f"w{writer}.b"], "a request was half applied"
            assert set(acknowledged[writer]) <= {e["Value"] for e in stored[f"w{writer}.a"]}
        assert events_by_stream(signup.read(signup.first_bookmark)) == stored


def test_a_log_cut_in_a_record_loses_only_that_record(start_damaged, original):
    hub = start_damaged(original.killed, LOG, cut)
    assert hub.api.history() == original.without_commit(COMMITS - 1)
    assert_set_aside(hub, ".log")
    assert_goes_on_collecting(hub)


@pytest.mark.parametrize("harm", [pad, flip_header])
def test_harm_outside_the_records_of_a_log_loses_nothing(start_damaged, original, harm):
    hub = start_damaged(original.killed, LOG, harm)
    assert hub.api.history() == original.events
    assert_goes_on_collecting(hub)


def test_a_flipped_byte_in_a_log_loses_only_its_record(start_damaged, original):
    hub = start_damaged(original.killed, LOG, flip)
    found = hub.api.history()
    assert any(found == original.without_commit(number) for number in range(1, COMMITS - 1))
    assert_set_aside(hub, ".log")

    reported = damage(hub)
    assert_goes_on_collecting(hub)
    assert damage(hub) == reported


def test_a_bookmark_is_told_of_damage_and_given_a_way_on(start_damaged, original):
    api = start_damaged(original.killed, LOG, flip).api
    bookmark, entries, refusals = original.bookmark, [], 0
    while True:
        reply = api.send("GET", original.updates, params={"bookmark": bookmark}, status=None)
        if reply.status_code == 400 and refusals == 0:
            refusals += 1
            bookmark = reply.json()["Parameters"]["Bookmark"]
        elif reply.json()["data"]:
            entries += reply.json()["data"]
            bookmark = reply.json()["bookmark"]
        else:
            break
    assert refusals == 1
    assert events_by_stream(entries) == api.history()


def test_a_bookmark_past_a_cut_is_refused_rather_than_skipping_later_writes(hub):
    hub.api.create_stream("kiln")
    signup = Signup(hub.api, "kiln")
    hub.api.insert("kiln", [event(0, 0)])
    hub.api.insert("kiln", [event(1, 1)])
    assert len(signup.read()) == 2
    hub.kill()
    cut(hub.files("log/*.log")[-1])
    hub.start()
    hub.api.insert("kiln", [event(2, 2)])
    updates = f"{signup.path}/updates?bookmark={signup.bookmark}"
    assert "damaged" in hub.api.refusal("GET", updates, status=400)


@pytest.mark.parametrize("harm", [cut, flip, empty, delete])
def test_history_in_a_checkpoint_does_not_need_its_log(start_damaged, original, harm):
    hub = start_damaged(original.stopped, "namespaces/default/default/log/0000000000000001-*", harm)
    assert hub.api.history() == original.events
    assert_goes_on_collecting(hub)


@pytest.mark.parametrize("harm", [cut, pad, flip, flip_header])
@pytest.mark.parametrize("name", ["manifest", "*.catalog"])
def test_a_harmed_manifest_or_catalog_loses_nothing(start_damaged, original, name, harm):
    hub = start_damaged(original.stopped, HISTORY + name, harm)
    assert hub.api.history() == original.events
    assert_goes_on_collecting(hub)


@pytest.mark.parametrize("harm", [empty, delete])
@pytest.mark.parametrize("name", ["manifest", "*.catalog"])
def test_a_lost_manifest_or_catalog_is_rebuilt_from_the_log(start_damaged, original, name, harm):
    hub = start_damaged(original.stopped, HISTORY + name, harm)
    assert hub.api.history() == original.events
    assert_goes_on_collecting(hub)


@pytest.mark.parametrize("harm", [cut, pad, flip_header])
def test_harm_at_either_end_of_a_segment_loses_nothing(start_damaged, original, harm):
    hub = start_damaged(original.stopped, HISTORY + "*.seg", harm)
    assert hub.api.history() == original.events
    assert_goes_on_collecting(hub)


def test_a_flipped_byte_in_a_segment_is_reported_and_never_served(start_damaged, original):
    hub = start_damaged(original.stopped, HISTORY + "*.seg", flip)
    intact = 0
    for stream, written in original.events.items():
        bounds = {"startIndex": at(0), "endIndex": at(len(written))}
        reply = hub.api.send("GET", f"~/Streams/{stream}/Data", params=bounds, status=None)
        if reply.ok:
            right = {each["Timestamp"]: each for each in written}
            assert all(right[each["Timestamp"]] == each for each in reply.json())
            intact += reply.json() == written
    assert intact > 0
    assert_set_aside(hub, ".seg")
    assert_goes_on_collecting(hub)


def test_a_flipped_byte_in_a_segment_loses_nothing_that_the_log_still_holds(
    start_damaged, original
):
    found = start_damaged(original.stopped, HISTORY + "*.seg", flip).api.history()
    assert [stream for stream in STREAMS if found.get(stream) != original.events[stream]] == []


@pytest.mark.parametrize("harm", [cut, pad, flip_header])
def test_harm_to_the_system_log_spares_clients_signups_and_history(start_damaged, original, harm):
    hub = start_damaged(original.killed, "system/*.log", harm)
    assert hub.api.history() == original.events
    assert hub.api.get(original.updates, bookmark=original.bookmark)["data"]
    assert_goes_on_collecting(hub)


@pytest.mark.parametrize("tenth", [1, 3, 5, 7, 9])
def test_a_flipped_byte_in_the_system_log_locks_nobody_out(start_damaged, original, tenth):
    hub = start_damaged(
        original.killed, "system/*.log", lambda path: flip(path, path.stat().st_size * tenth // 10)
    )
    assert hub.api.history() == original.events
    assert hub.api.get(original.updates, bookmark=original.bookmark)["data"]
    assert_set_aside(hub, ".log")
    assert_goes_on_collecting(hub)


def test_a_second_hub_on_the_same_folder_is_refused(hub):
    second = run_weir("serve", "--data", hub.data, "--listen", "127.0.0.1:0")
    assert second.returncode != 0
    assert str(hub.data) in second.stderr and "serving on" not in second.stderr
    hub.api.write_lines("kiln v=1")
    assert hub.api.values("kiln.v") == [1]


@pytest.mark.parametrize("room", [0, 30])
def test_a_failed_write_is_never_acknowledged_and_writing_resumes(hub, room):
    api = hub.api
    api.create_stream("kiln")
    signup = Signup(api, "kiln")
    api.insert("kiln", [event(0, 0)])

    # Too small even for the header of a new file.
    with file_size_limit(hub, room):
        for second in (1, 2):
            api.refusal("POST", "~/Streams/kiln/Data", [event(second, -1)], status=503)
        assert api.values("kiln") == [0]

    wait_until(
        lambda: api.send("POST", "~/Streams/kiln/Data", [event(1, 1)], status=None).ok, "204"
    )
    wait_until(lambda: api.status()["store"]["state"] == "ok", "a healthy store")
    hub.crash_and_restart()
    assert api.values("kiln") == [0, 1]
    assert events_by_stream(signup.read()) == {"kiln": [event(0, 0), event(1, 1)]}


def test_the_status_shows_that_writes_are_failing(hub):
    def shows_trouble():
        hub.api.refusal("POST", "/write", b"kiln v=1", status=503)
        return hub.api.status()["store"]["state"] != "ok"

    with file_size_limit(hub, 0):
        wait_until(shows_trouble, "the store's state to show the failures")
        assert hub.api.status()["store"]["message"]


def test_a_half_written_record_never_surfaces(hub):
    api = hub.api
    api.create_stream("kiln")
    api.insert("kiln", [event(0, 0)])
    generator = random.Random(3)
    too_many = [event(second, generator.random()) for second in range(1, 1000)]
    with file_size_limit(hub, hub.files("log/*.log")[-1].stat().st_size + 100):
        api.refusal("POST", "~/Streams/kiln/Data", too_many, status=503)

    hub.crash_and_restart()
    assert api.values("kiln") == [0]
    api.insert("kiln", too_many)


def test_a_nearly_full_disk_refuses_events_and_still_serves_reads(hub):
    hub.api.write_lines("kiln v=1")
    hub.config = '[store]\nmin_free = "1000000GB"'
    hub.restart()
    wait_until(lambda: hub.api.status()["store"]["state"] != "ok", "the alarm")
    hub.api.refusal("POST", "/write", b"kiln v=2", status=503)
    assert hub.api.values("kiln.v") == [1]
