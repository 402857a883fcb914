"""A push job to a real MQTT broker."""

import json

import pytest
from support.broker import TOPIC, Subscriber, mqtt_job
from support.jobs import act, figures, job, job_status, numbered, values, without_ids
from support.pki import Authority
from support.ports import ReservedPort
from support.proxy import Proxy
from support.sds import at, event, key, member, object_type
from support.waiting import wait_until


@pytest.fixture
def start_job(start_hub):
    """Starts a hub with the job `cloud` and the stream `kiln`."""

    def start(port, settings="", destination="", **options):
        hub = start_hub(mqtt_job(port, settings, destination), **options)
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


def test_a_new_job_starts_with_last_values_and_then_follows_the_log(hub, broker, subscriber):
    hub.api.create_stream("kiln")
    hub.api.create_stream("never written")
    hub.api.insert("kiln", numbered([0, 1]))
    hub.config = mqtt_job(broker.port)
    hub.restart()
    hub.api.insert("kiln", numbered([2]))
    first, second = subscriber.wait_for(2)
    assert without_ids([first]) == [{"stream": "kiln", "op": "Update", "time": at(1), "value": 1}]
    assert first["id"] < second["id"] and second["value"] == 2
    job_status(hub.api, delivered=2)
    hub.restart()
    assert figures(job_status(hub.api, state="ok")) == [2, 2, 0, 0, 0]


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


@pytest.mark.parametrize("version", ["5", "3.1.1"])
def test_a_value_that_the_broker_can_never_take_is_parked_and_the_rest_arrives(
    start_job, stopped_broker, cleanup, version
):
    stopped_broker.start(more="max_packet_size 256000")
    subscriber = cleanup(Subscriber(stopped_broker))
    api = start_job(stopped_broker.port, destination=f'version = "{version}"').api
    texts = ["x" * {500: 300_000, 600: 200_000}.get(number, 1000) for number in range(2000)]
    api.write_lines("\n".join(f'note v="{text}" {n}000' for n, text in enumerate(texts)))

    assert figures(job_status(api, waiting=0, state="ok")) == [2000, 1999, 0, 1, 0]
    assert values(subscriber.wait_for(1999)) == texts[:500] + texts[501:]
    (parked,) = api.get("/weir/v1/jobs/cloud/parked")
    assert parked["record"]["value"] == texts[500]
    assert ("too large" if version == "5" else "hanging up") in parked["reason"]


def test_no_message_exceeds_max_bytes(start_job, broker, subscriber):
    api = start_job(broker.port, 'max_bytes = "1KB"').api
    texts = ["x" * (3000 if number == 20 else 10) for number in range(40)]
    api.write_lines("\n".join(f'note v="{text}" {n}000' for n, text in enumerate(texts)))

    assert values(subscriber.wait_for(39)) == texts[:20] + texts[21:]
    assert max(map(len, subscriber.payloads())) <= 1000
    assert "at most 1000" in api.get("/weir/v1/jobs/cloud/parked")[0]["reason"]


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
        return not first_log_file.exists()

    first_log_file = hub.files("log/*.log")[0]
    wait_until(write_until_the_log_has_aged, "the log to be trimmed")
    hub.stop()
    broker.start()
    hub.start()
    assert values(subscriber.wait_for(len(written))) == written


def test_damage_in_the_log_is_counted_and_the_rest_arrives(start_job, broker, subscriber):
    broker.stop()
    # It is still retrying when it is killed, so its backlog is the log.
    hub = start_job(broker.port, 'retry_delay = "1h"\nstatus_tags = false')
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
    status = hub.api.wait_for_status("jobs", "cloud", delivered=99)
    assert figures(status) == [100, 99, 0, 0, 1] and "damaged" in status["message"]


def test_a_broker_that_is_down_shows_with_a_reason_and_joins_unaided(start_job, broker, subscriber):
    broker.stop()
    api = start_job(broker.port).api
    api.insert("kiln", numbered(range(3)))
    status = api.wait_for_status("jobs", "cloud", state="down")
    assert str(broker.port) in status["message"]
    assert figures(status) == [3, 0, 3, 0, 0]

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
    status = api.wait_for_status("jobs", "cloud", state="down")
    assert "authori" in status["message"].lower()
    assert figures(status) == [3, 0, 3, 0, 0]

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
    status = hub.api.wait_for_status("jobs", "cloud", state="down")
    assert "authori" in status["message"].lower()
    assert figures(status) == [3, 0, 3, 0, 0]

    hub.environment["BROKER_PASSWORD"] = "right-horse"
    hub.restart()
    assert values(subscriber.wait_for(3)) == [0, 1, 2]
    assert "horse" not in status["message"] + hub.stderr


def test_placeholders_give_each_stream_its_own_topic(start_job, broker, cleanup):
    subscriber = cleanup(Subscriber(broker, topic="#"))
    api = start_job(broker.port, destination='topic = "{job}/{field:Site}/{stream}"\nqos = 2').api
    api.create_stream("a+b#")
    api.send("PUT", "~/Streams/kiln/Metadata", {"site": "Gent/2"}, status=200)
    act(api, "pause")
    for number in range(6):
        api.insert("a+b#" if number % 2 else "kiln", numbered([number]))
    act(api, "resume")

    subscriber.wait_for(6)
    by_topic = {}
    for message in subscriber.messages:
        by_topic.setdefault(message.topic, []).extend(values(json.loads(message.payload)))
    assert by_topic == {"cloud/Gent%2F2/kiln": [0, 2, 4], "cloud/_/a%2Bb%23": [1, 3, 5]}


def test_live_first_passes_the_backlog_and_the_newest_value_stays_retained(
    start_job, broker, subscriber, cleanup
):
    broker.stop()
    settings = 'order = "live-first"\nmax_batch = 100\nmax_rate = 1000'
    api = start_job(broker.port, settings, "retain = true").api
    job_status(api, state="down")
    api.insert("kiln", numbered(range(3000)))
    wait_until(lambda: job_status(api)["backlog_bytes"], "the backlog")
    broker.start()
    job_status(api, state="ok")
    api.update("kiln", [event(2999, -1), event(5000, 5000)])

    records = subscriber.wait_for(3002)
    assert values(records).index(5000) < values(records).index(2999) < values(records).index(-1)
    assert [record["value"] for record in records if not record.get("catch_up")] == [5000]
    late = cleanup(Subscriber(broker))
    assert values(late.wait_for(1)) == [5000]


def test_jobs_share_one_socket_for_a_connection(start_hub, broker, cleanup):
    subscriber = cleanup(Subscriber(broker, topic="#"))
    url = f"mqtt://127.0.0.1:{broker.port}"
    config = f'[[connection]]\nname = "b"\ntype = "mqtt"\nurl = "{url}"\nclient_id = "shared"\n'
    for name in ("one", "two"):
        config += job(f'connection = "b"\ntopic = "{name}"', name=name)
    api = start_hub(config).api
    api.write_lines("kiln v=1")
    for name in ("one", "two"):
        job_status(api, name, delivered=1)
        assert act(api, "test", name=name)["ok"]
    wait_until(lambda: {m.topic for m in subscriber.messages} == {"one", "two"}, "both topics")
    assert broker.log().count(" as shared ") == 1


def test_tls_checks_both_sides(start_hub, stopped_broker, tmp_path, cleanup):
    authority = Authority(tmp_path / "pki")
    pki = authority.folder
    ports = {name: ReservedPort() for name in ("server", "stranger")}
    stopped_broker.start(
        more="".join(
            f"listener {port.number} 127.0.0.1\ncafile {pki}/ca.crt\nrequire_certificate true\n"
            f"certfile {pki}/{name}.crt\nkeyfile {pki}/{name}.key\n"
            for name, port in ports.items()
        )
    )
    cases = {
        "good": ("server", authority.trusted + authority.client),
        "unchecked": ("stranger", "verify = false\n" + authority.client),
        "untrusted": ("server", authority.client),
        "misnamed": ("stranger", authority.trusted + authority.client),
        "anonymous": ("server", authority.trusted),
    }
    config = "".join(
        job(
            f'type = "mqtt"\nurl = "mqtts://127.0.0.1:{ports[at].number}"\ntopic = "{name}"\n{tls}',
            name=name,
        )
        for name, (at, tls) in cases.items()
    )
    subscriber = cleanup(Subscriber(stopped_broker, topic="#"))
    api = start_hub(config).api
    api.write_lines("kiln v=1")

    for name in ("good", "unchecked"):
        job_status(api, name, delivered=1)
    assert "verify failed" in job_status(api, "untrusted", state="down", waiting=1)["message"]
    assert "host name" in job_status(api, "misnamed", state="down", waiting=1)["message"]
    job_status(api, "anonymous", state="down", waiting=1)
    wait_until(lambda: len(subscriber.messages) == 2, "both messages")
    assert {message.topic for message in subscriber.messages} == {"good", "unchecked"}
    for port in ports.values():
        port.release()
