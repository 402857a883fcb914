"""A push job to a real MQTT broker."""

import json

import pytest
from support.broker import TOPIC, Subscriber, mqtt_job
from support.proxy import Proxy
from support.sds import at, event, key, member, object_type
from support.waiting import wait_until


def numbered(numbers):
    return [event(number, number) for number in numbers]


def values(records):
    return [record["value"] for record in records]


def without_ids(records):
    return [{name: value for name, value in each.items() if name != "id"} for each in records]


def figures(job):
    return [job[name] for name in ("selected", "delivered", "waiting", "parked", "lost")]


@pytest.fixture
def start_job(start_hub):
    """Starts a hub with the job `cloud` and the stream `kiln`."""

    def start(port, job="", destination="", **options):
        hub = start_hub(mqtt_job(port, job, destination), **options)
        hub.api.create_stream("kiln")
        return hub

    return start


def test_the_five_operations_arrive_as_typed_records_at_qos_1(start_job, broker, subscriber):
    api = start_job(broker.port).api
    api.insert("kiln", [event(0, 0), event(1, 1.5)])
    api.update("kiln", [event(2, 2)])
    api.replace("kiln", [event(0, 12)])
    api.remove("kiln", at(1))
    api.remove_window("kiln", at(2), at(9))

    assert without_ids(subscriber.wait_for(6)) == [
        {"stream": "kiln", "op": "Insert", "time": at(0), "value": 0},
        {"stream": "kiln", "op": "Insert", "time": at(1), "value": 1.5},
        {"stream": "kiln", "op": "Update", "time": at(2), "value": 2},
        {"stream": "kiln", "op": "Replace", "time": at(0), "value": 12},
        {"stream": "kiln", "op": "Remove", "time": at(1)},
        {"stream": "kiln", "op": "RemoveWindow", "time": at(2), "end": at(9)},
    ]
    assert {(m.topic, m.qos, m.retain) for m in subscriber.messages} == {(TOPIC, 1, False)}
    assert figures(api.wait_for_status("jobs", "cloud", delivered=6)) == [6, 6, 0, 0, 0]


def test_events_of_any_type_arrive_whole(start_job, broker, subscriber):
    api = start_job(broker.port).api
    time = key("At", "DateTime")
    tag = [member("Value", "String"), member("Quality", "String"), member("Lot", "Int32")]
    api.create_stream("tag", object_type("Tag", time, *tag))
    api.create_stream("pair", object_type("Pair", time, member("X", 9), member("Y", 214)))
    api.create_stream("lot", object_type("Lot", key("Number", "Int32"), member("Value", 3)))
    api.insert("tag", [{"At": at(0), "Value": 'ü"', "Quality": "Good", "Lot": 7}])
    api.insert("pair", [{"At": at(1), "X": 0, "Y": [1.5]}])
    api.insert("lot", [{"Number": 5, "Value": True}])

    tagged, pair, lot = subscriber.wait_for(3)
    assert (tagged["value"], tagged["quality"], tagged["properties"]) == ('ü"', "Good", {"Lot": 7})
    assert (pair["time"], pair["value"]) == (at(1), {"X": 0, "Y": [1.5]})
    assert (lot["key"], lot["value"]) == ({"Number": 5}, True)


def test_ids_sort_in_commit_order_across_restarts(start_job, broker, subscriber):
    hub = start_job(broker.port)
    # Times run backwards, and there are enough commits and events to add digits to both counts.
    for number in range(20):
        hub.api.insert("kiln", [event(-number, number)])
    hub.crash_and_restart()
    hub.api.insert("kiln", numbered(range(20, 300)))
    hub.restart()
    hub.api.insert("kiln", [event(-100, 300)])

    records = subscriber.wait_for(301)
    assert values(records) == list(range(301))
    assert sorted(records, key=lambda record: record["id"]) == records


def test_a_job_sends_only_its_selection_and_later_matches_join(start_job, broker, subscriber):
    api = start_job(broker.port, 'select = "boiler.*"\nstreams = ["KILN"]').api
    api.create_stream("other", Name="boiler.namesake")
    api.create_stream("boiler.new")
    for stream in ("other", "kiln", "other", "boiler.new"):
        api.update(stream, [event(0, 1)])

    assert [record["stream"] for record in subscriber.wait_for(2)] == ["kiln", "boiler.new"]
    assert figures(api.wait_for_status("jobs", "cloud", delivered=2)) == [2, 2, 0, 0, 0]


def test_a_new_job_starts_from_the_moment_it_first_runs(hub, broker, subscriber):
    hub.api.create_stream("kiln")
    hub.api.insert("kiln", numbered([1]))
    hub.config = mqtt_job(broker.port)
    hub.restart()
    hub.api.insert("kiln", numbered([2]))
    assert values(subscriber.wait_for(1)) == [2]


def test_an_inactive_job_keeps_its_backlog(start_job, broker, subscriber):
    hub = start_job(broker.port)
    hub.config = mqtt_job(broker.port, "active = false")
    hub.restart()
    hub.api.insert("kiln", numbered(range(10)))
    assert figures(hub.api.wait_for_status("jobs", "cloud", waiting=10)) == [10, 0, 10, 0, 0]
    assert subscriber.records() == []

    hub.config = mqtt_job(broker.port)
    hub.restart()
    assert values(subscriber.wait_for(10)) == list(range(10))


def test_messages_hold_at_most_max_batch_records(start_job, broker, subscriber):
    start_job(broker.port, "max_batch = 7").api.insert("kiln", numbered(range(30)))
    assert values(subscriber.wait_for(30)) == list(range(30))
    assert [len(json.loads(m.payload)) for m in subscriber.messages] == [7, 7, 7, 7, 2]


def test_only_a_single_record_may_exceed_max_bytes(start_job, broker, subscriber):
    api = start_job(broker.port, 'max_bytes = "1KB"').api
    texts = ["x" * (3000 if number == 20 else 10) for number in range(40)]
    api.write_lines("\n".join(f'note v="{text}" {n}000' for n, text in enumerate(texts)))

    assert values(subscriber.wait_for(40)) == texts
    large = [json.loads(m.payload) for m in subscriber.messages if len(m.payload) > 1000]
    assert [values(message) for message in large] == [[texts[20]]]


def test_clean_restarts_resend_nothing(start_job, broker, subscriber):
    hub = start_job(broker.port)
    hub.api.insert("kiln", numbered(range(5000)))
    hub.api.wait_for_status("jobs", "cloud", delivered=5000)
    for _ in range(3):
        hub.restart()
        assert figures(hub.api.wait_for_status("jobs", "cloud", state="ok"))[:3] == [5000, 5000, 0]

    hub.api.insert("kiln", numbered([5000]))
    subscriber.wait_for(5001)
    assert values(subscriber.records()) == list(range(5001))


def test_a_message_lost_on_a_silent_link_is_sent_again(start_job, broker, subscriber, cleanup):
    link = cleanup(Proxy(broker.port))
    api = start_job(link.port, destination='keep_alive = "5s"').api
    api.wait_for_status("jobs", "cloud", state="ok")
    link.swallow_requests = True
    api.insert("kiln", numbered(range(1000)))

    # The socket stays open, so only the missing confirmation can give the link away.
    assert figures(api.wait_for_status("jobs", "cloud", state="down")) == [1000, 0, 1000, 0, 0]
    assert b'"stream":"kiln"' in link.swallowed
    assert subscriber.records() == []

    link.heal()
    assert values(subscriber.wait_for(1000)) == list(range(1000))
    assert figures(api.wait_for_status("jobs", "cloud", waiting=0)) == [1000, 1000, 0, 0, 0]


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_only_unconfirmed_records_repeat_and_keep_their_ids(
    start_job, broker, subscriber, cleanup, ending
):
    link = cleanup(Proxy(broker.port))
    hub = start_job(link.port)
    hub.api.insert("kiln", numbered(range(5)))
    hub.api.wait_for_status("jobs", "cloud", delivered=5)
    link.swallow_replies = True
    hub.api.insert("kiln", numbered(range(5, 8)))
    first_time = subscriber.wait_for(8)
    wait_until(lambda: link.swallowed, "the broker's confirmation")
    assert figures(hub.api.wait_for_status("jobs", "cloud")) == [8, 5, 3, 0, 0]

    getattr(hub, ending)()
    link.heal()
    hub.start()
    assert figures(hub.api.wait_for_status("jobs", "cloud", waiting=0)) == [8, 8, 0, 0, 0]
    wait_until(lambda: len(subscriber.records()) >= 11, "the repeat")
    assert subscriber.records() == first_time + first_time[5:]


def test_a_backlog_outlives_the_retention_of_the_feed(start_hub, broker, subscriber):
    broker.stop()
    hub = start_hub('[feed]\nretention = "1s"\n' + mqtt_job(broker.port))
    hub.api.create_stream("kiln")
    written = []

    def write_until_the_log_has_aged():
        hub.api.insert("kiln", numbered([len(written)]))
        written.append(len(written))
        return len(hub.files("log/*.log")) >= 3

    wait_until(write_until_the_log_has_aged, "three log files")
    hub.stop()
    broker.start()
    hub.start()
    assert values(subscriber.wait_for(len(written))) == written


def test_damage_in_a_backlog_is_counted_and_the_rest_arrives(start_job, broker, subscriber):
    broker.stop()
    hub = start_job(broker.port)
    for number in range(100):
        hub.api.insert("kiln", numbered([number]))
    hub.kill()
    log = hub.files("log/*.log")[-1]
    content = bytearray(log.read_bytes())
    content[len(content) // 2] ^= 0x10
    log.write_bytes(content)
    broker.start()
    hub.start()

    assert values(subscriber.wait_for(99)) == hub.api.values("kiln")
    job = hub.api.wait_for_status("jobs", "cloud", delivered=99)
    assert figures(job) == [100, 99, 0, 0, 1] and "damaged" in job["message"]


def test_a_broker_that_is_down_shows_with_a_reason_and_joins_unaided(start_job, broker, subscriber):
    broker.stop()
    api = start_job(broker.port).api
    api.insert("kiln", numbered(range(3)))
    job = api.wait_for_status("jobs", "cloud", state="down")
    assert str(broker.port) in job["message"]
    assert figures(job) == [3, 0, 3, 0, 0]

    broker.start()
    assert values(subscriber.wait_for(3)) == [0, 1, 2]
    assert api.wait_for_status("jobs", "cloud", state="ok", delivered=3)["waiting"] == 0


def test_records_that_the_broker_forbids_wait_until_it_allows_them(
    start_job, stopped_broker, cleanup
):
    broker = stopped_broker
    broker.start(acl="topic read #")
    subscriber = cleanup(Subscriber(broker))
    api = start_job(broker.port).api
    api.insert("kiln", numbered(range(3)))
    job = api.wait_for_status("jobs", "cloud", state="down")
    assert "authori" in job["message"].lower()
    assert figures(job) == [3, 0, 3, 0, 0]

    broker.stop()
    broker.start()
    assert values(subscriber.wait_for(3)) == [0, 1, 2]


def test_a_wrong_password_keeps_the_backlog_and_no_password_is_shown(
    start_job, stopped_broker, cleanup
):
    broker = stopped_broker
    broker.start(users={"hub": "right-horse", "reader": "r"})
    subscriber = cleanup(Subscriber(broker, ("reader", "r")))
    login = 'username = "hub"\npassword = "${BROKER_PASSWORD}"'
    hub = start_job(broker.port, destination=login, environment={"BROKER_PASSWORD": "wrong-horse"})
    hub.api.insert("kiln", numbered(range(3)))
    job = hub.api.wait_for_status("jobs", "cloud", state="down")
    assert "authori" in job["message"].lower()
    assert figures(job) == [3, 0, 3, 0, 0]

    hub.environment["BROKER_PASSWORD"] = "right-horse"
    hub.restart()
    assert values(subscriber.wait_for(3)) == [0, 1, 2]
    assert "horse" not in job["message"] + hub.stderr
