"""Jobs and tables on a real NATS server, and on librdkafka's mock of Kafka."""

import json

import pytest
from support import kafka as protocol
from support.hub import run_weir
from support.jobs import act, figures, job, job_message, job_status, numbered, values
from support.kafka import Kafka
from support.nats import Identity, Nats
from support.pki import Authority
from support.proxy import Proxy
from support.sds import event, series_type
from support.tables import (
    DISK_IS_FULL,
    QUOTES,
    Table,
    columns,
    preview,
    quote,
    rows_of,
    wait_for_fault,
)
from support.waiting import wait_until

# librdkafka starts C11 threads, which ThreadSanitizer does not know and crashes on.
on_kafka = pytest.mark.heavy


@pytest.fixture
def stopped_nats(tmp_path, cleanup):
    return cleanup(Nats(tmp_path / "nats"))


@pytest.fixture
def nats(stopped_nats):
    return stopped_nats.start().set_stream()


@pytest.fixture
def kafka(cleanup):
    return cleanup(Kafka())


@pytest.fixture(params=["nats", pytest.param("kafka", marks=on_kafka)])
def bus(request):
    return request.getfixturevalue(request.param)


def bus_job(bus, settings="", name="cloud", **destination):
    keys = bus.destination | destination
    return job("\n".join(f"{key} = {json.dumps(keys[key])}" for key in keys), settings, name)


def by_stream(records):
    found = {}
    for record in records:
        found.setdefault(record["stream"], []).append(record["value"])
    return found


def test_a_job_keeps_each_streams_order_through_an_outage_and_a_crash(start_hub, bus):
    hub = start_hub(bus_job(bus, "max_batch = 7", timeout="2s"))
    streams = [f"kiln{n}" for n in range(8)]
    for stream in streams:
        hub.api.create_stream(stream)

    def update(numbers):
        for stream in streams:
            hub.api.update(stream, numbered(numbers))

    update(range(20))
    job_status(hub.api, delivered=160)
    assert len(bus.records()) == 160
    bus.stop()
    update(range(20, 40))
    job_status(hub.api, state="down")
    hub.crash_and_restart()
    bus.start()
    update(range(40, 60))
    hub.crash_and_restart()

    assert figures(job_status(hub.api, delivered=480, state="ok")) == [480, 480, 0, 0, 0]
    assert by_stream(bus.distinct_records()) == {s: list(range(60)) for s in streams}
    for key, body in bus.messages():
        assert {record["stream"] for record in json.loads(body)} == {key.removeprefix("plant.")}


def test_nats_drops_what_is_sent_again_but_not_what_another_job_sends(start_hub, nats, cleanup):
    proxy = cleanup(Proxy(nats.port))
    hub = start_hub(
        bus_job(nats, url=f"nats://127.0.0.1:{proxy.port}") + bus_job(nats, name="other")
    )
    hub.api.create_stream("kiln")
    job_status(hub.api, state="ok")
    proxy.swallow_replies = True
    hub.api.insert("kiln", numbered([1]))
    wait_until(lambda: len(nats.records()) == 2, "both jobs' messages")
    assert job_status(hub.api)["delivered"] == 0
    hub.kill()
    proxy.heal()
    hub.start()
    job_status(hub.api, delivered=1)
    assert values(nats.records()) == [1, 1]


def test_a_streams_id_stays_one_level_of_a_subject(start_hub, nats):
    api = start_hub(bus_job(nats)).api
    api.create_stream("a..b >")
    api.insert("a..b >", numbered([1]))
    job_status(api, delivered=1)
    assert [subject for subject, _ in nats.messages()] == ["plant.a%2E%2Eb%20%3E"]


def test_records_wait_while_the_nats_stream_is_missing_or_full(start_hub, stopped_nats):
    nats = stopped_nats.start()
    api = start_hub(bus_job(nats, "max_batch = 1")).api
    api.create_stream("kiln")
    api.insert("kiln", numbered(range(5)))
    job_message(api, "no stream takes the subject")
    nats.set_stream(max_msgs=2, discard="new")
    assert job_message(api, "maximum messages exceeded")["delivered"] == 2
    nats.set_stream("UPDATE")
    assert figures(job_status(api, delivered=5)) == [5, 5, 0, 0, 0]
    assert values(nats.records()) == list(range(5))


def assert_only_it_is_parked(start_hub, bus, config, bad, reason):
    """Its neighbours in its stream, and those in others, all arrive."""
    hub = start_hub(config)
    act(hub.api, "pause")
    wanted = {f"note{n}": ["a", "b", "c"] for n in range(8)}
    for stream, texts in (wanted | {"note5": ["a", "b", bad, "c"]}).items():
        hub.api.create_stream(stream, series_type("String"))
        hub.api.insert(stream, [event(*each) for each in enumerate(texts)])
    act(hub.api, "resume")
    assert figures(job_status(hub.api, delivered=24)) == [25, 24, 0, 1, 0]
    (parked,) = hub.api.get("/weir/v1/jobs/cloud/parked")
    assert parked["record"]["value"] == bad and reason in parked["reason"]
    assert by_stream(bus.distinct_records()) == wanted


@pytest.mark.parametrize("limit", ["server", "stream"])
def test_a_record_too_large_for_nats_is_parked(start_hub, stopped_nats, limit):
    nats = stopped_nats.start("max_payload: 8000" if limit == "server" else "")
    nats.set_stream(max_msg_size=8000 if limit == "stream" else -1)
    assert_only_it_is_parked(start_hub, nats, bus_job(nats), "x" * 9000, "maximum allowed")


@on_kafka
@pytest.mark.parametrize(
    ("error", "reason"), [(protocol.TOO_LARGE, "too large"), (protocol.INVALID_RECORD, "validate")]
)
def test_kafka_refuses_a_whole_batch_and_one_record_is_parked(start_hub, kafka, error, reason):
    kafka.judge = lambda request: error if b"poison" in request else 0
    config = bus_job(kafka, compression="none")
    assert_only_it_is_parked(start_hub, kafka, config, "poison", reason)
    assert protocol.INIT_PRODUCER_ID in kafka.requests
    assert {len(each) for each in kafka.partitions.values()} == {1}
    assert len(set.union(*kafka.partitions.values())) > 1


@on_kafka
def test_records_wait_while_the_kafka_topic_is_missing_or_forbidden(start_hub, kafka):
    kafka.set_topic_error(protocol.UNKNOWN_TOPIC)
    kafka.judge = lambda request: protocol.TOPIC_FORBIDDEN
    api = start_hub(bus_job(kafka)).api
    api.create_stream("a#b+c")
    api.insert("a#b+c", numbered([1]))
    job_message(api, "Unknown topic")
    kafka.set_topic_error(0)
    job_message(api, "authorization failed")
    kafka.judge = lambda request: 0
    assert figures(job_status(api, delivered=1)) == [1, 1, 0, 0, 0]
    assert [key for key, _ in kafka.messages()] == ["a#b+c"]


@on_kafka
def test_the_hub_stops_while_kafka_leaves_it_waiting(start_hub, kafka):
    hub = start_hub(bus_job(kafka, timeout="5m"))
    hub.api.create_stream("kiln")
    job_status(hub.api, state="ok")
    attempts = []
    kafka.judge = lambda request: attempts.append(kafka.stop()) or 0
    hub.api.insert("kiln", numbered([1]))
    wait_until(lambda: attempts, "the message")
    hub.stop()
    kafka.judge = lambda request: 0
    kafka.start()
    job_status(hub.start().api, delivered=1)
    assert values(kafka.distinct_records()) == [1]


def assert_only_the_right_login_works(start_hub, bus, right, wrong):
    """`wrong` gives, for a part of each complaint, the keys that differ; None leaves one out."""
    logins = [{k: v for k, v in (right | keys).items() if v} for _, keys in wrong]
    hub = start_hub(
        bus_job(bus, **right)
        + "".join(bus_job(bus, name=f"job{n}", **keys) for n, keys in enumerate(logins))
    )
    hub.api.create_stream("kiln")
    hub.api.insert("kiln", numbered([1]))
    job_status(hub.api, delivered=1)
    for number, (part, _) in enumerate(wrong):

        def complains(name=f"job{number}", part=part):
            status = job_status(hub.api, name, state="down", delivered=0, parked=0)
            return part in status["message"]

        wait_until(complains, f"a job to say {part!r}")
    table = Table(hub.api).create(columns(stream="text"), subscription=bus.subscription | right)
    table.wait_for_values([("kiln",)])
    wait_for_fault(
        Table(hub.api, "t").create(subscription=bus.subscription | logins[0]), wrong[0][0]
    )
    assert "s3cret" not in hub.stderr + json.dumps([hub.api.status(), hub.api.get(table.path)])


def secure_login(url, pki):
    files = {"ca_file": "ca.crt", "certificate_file": "device.crt", "key_file": "device.key"}
    login = {"url": url, "username": "weir", "password": "s3cret"}
    return login | {key: f"{pki}/{name}" for key, name in files.items()}


def test_nats_over_tls_with_a_login(start_hub, nats, tmp_path):
    pki = Authority(tmp_path / "pki").folder
    nats.stop()
    nats.start(f"""
        tls {{ cert_file: "{pki}/server.crt", key_file: "{pki}/server.key",
               ca_file: "{pki}/ca.crt", verify: true }}
        authorization {{ users: [{{ user: weir, password: s3cret }},
          {{ user: guest, password: s3cret, permissions: {{ publish: {{ deny: ">" }} }} }}] }}""")
    wrong = [
        ("Authorization Violation", {"password": "s3cret2"}),
        ("lacks permission", {"username": "guest"}),
        ("issuer", {"ca_file": None}),
        ("NATS at", {"certificate_file": None, "key_file": None}),
    ]
    right = secure_login(f"tls://127.0.0.1:{nats.port}", pki)
    assert_only_the_right_login_works(start_hub, nats, right, wrong)


def test_nats_with_a_token(start_hub, nats):
    nats.stop()
    nats.start("authorization { token: s3cret }")
    wrong = [
        ("Authorization Violation", {"token": "s3cret2"}),
        ("Secure Connection not available", {"url": f"tls://127.0.0.1:{nats.port}"}),
    ]
    assert_only_the_right_login_works(start_hub, nats, {"token": "s3cret"}, wrong)


def test_nats_with_a_credentials_file(start_hub, stopped_nats, tmp_path):
    operator, account = Identity("operator"), Identity("account")
    stopped_nats.start(
        f'operator: "{operator.vouch_for(operator)}"\nresolver: MEMORY\n'
        f'resolver_preload {{ {account.public}: "{operator.vouch_for(account)}" }}',
        jetstream=False,
    )
    config = ""
    for name, issuer in {"known": account, "cloud": Identity("account")}.items():
        (tmp_path / name).write_text(issuer.credentials_for(Identity("user")))
        config += bus_job(stopped_nats, name=name, credentials_file=str(tmp_path / name))
    api = start_hub(config).api
    job_status(api, "known", state="ok")
    job_message(api, "Authorization Violation")


@on_kafka
def test_kafka_over_tls_with_a_login(start_hub, kafka, tmp_path):
    authority = Authority(tmp_path / "pki")
    kafka.tls, kafka.login = authority.server_context(needs_client=True), ("weir", "s3cret")
    wrong = [
        ("wrong password", {"password": "s3cret2"}),
        ("certificate verify failed", {"ca_file": None}),
        ("Kafka at", {"certificate_file": None, "key_file": None}),
    ]
    right = secure_login(f"kafkas://127.0.0.1:{kafka.port}", authority.folder)
    assert_only_the_right_login_works(start_hub, kafka, right, wrong)


def test_a_certificate_for_another_host_is_refused_unless_told_otherwise(start_hub, bus, tmp_path):
    authority = Authority(tmp_path / "pki")
    pki = authority.folder
    if isinstance(bus, Kafka):
        bus.tls, url = authority.server_context("stranger"), f"kafkas://127.0.0.1:{bus.port}"
    else:
        bus.stop()
        bus.start(f'tls {{ cert_file: "{pki}/stranger.crt", key_file: "{pki}/stranger.key" }}')
        url = f"tls://127.0.0.1:{bus.port}"
    wary = bus_job(bus, url=url, ca_file=f"{pki}/ca.crt")
    api = start_hub(wary + bus_job(bus, name="careless", url=url, verify=False)).api
    job_message(api, "SSL handshake")
    job_status(api, "careless", state="ok")


def test_a_table_acknowledges_only_what_is_stored_and_keeps_the_order(hub, bus):
    bus.publish("{bad", *map(quote, range(30)))
    table = Table(hub.api).create(subscription=bus.subscription | {"prefetch": 20})
    table.wait_for_values(rows_of(range(30)))
    wait_until(lambda: bus.unacknowledged() == 0, "the acknowledgements")
    assert [each["message"] for each in table.rejected()] == ["{bad"]

    hub.config = DISK_IS_FULL
    hub.restart()
    table.subscribed()
    bus.publish('{"symbol": "s030", "bid": -1}', quote(31))
    wait_for_fault(table, "disk")
    hub.kill()
    assert bus.unacknowledged() == 2
    # This corrects a message that the dead hub was given.
    bus.publish(quote(30), *map(quote, range(32, 100)))
    hub.config = ""
    hub.start()
    wait_until(lambda: bus.unacknowledged() == 0, "the acknowledgements")
    assert table.values() == rows_of(range(100))
    assert len(table.rejected()) == 1


def test_a_table_goes_on_after_an_outage(api, bus):
    table = Table(api).create(subscription=bus.subscription | {"timeout": "2s"})
    for number in range(2):
        bus.publish(quote(number))
        table.wait_for_values(rows_of(range(number + 1)))
        bus.stop()
        table.wait_for(state="down")
        bus.start()


def test_a_preview_shows_what_is_new_and_takes_nothing(hub, bus):
    listed = [*QUOTES, *columns(site="text $topic[1]")]
    table = Table(hub.api).create(listed, subscription=bus.subscription)
    bus.publish(quote(0))
    wait_until(lambda: table.values() and bus.unacknowledged() == 0, "the first message")
    saved = hub.api.get(table.path)["settings"]
    hub.config = DISK_IS_FULL  # So that the table itself takes nothing.
    hub.restart()

    lines = preview(hub.client(), saved, count=2)
    assert next(lines)["messages"] == 0
    bus.publish(quote(1), quote(2))
    shown = [tuple(row.values()) for line in lines for row in line["rows"]]
    assert shown == [(*row, "north") for row in rows_of([1, 2])]
    assert bus.unacknowledged() == 2


def test_a_table_that_is_deleted_and_made_again_begins_anew(api, bus):
    subscription = {key: value for key, value in bus.subscription.items() if key != "group"}
    table = Table(api).create(subscription=subscription)
    # The second is read only once the first is acknowledged.
    for number in range(2):
        bus.publish(quote(number))
        table.wait_for_values(rows_of(range(number + 1)))
    api.send("DELETE", table.path, status=204)
    table.create(subscription=subscription).wait_for_values(rows_of(range(2)))


def test_a_work_queue_is_read_by_subject_and_cannot_be_previewed(api, stopped_nats):
    nats = stopped_nats.start()
    table = Table(api).create(subscription=nats.subscription | {"subject": "plant.north"})
    wait_for_fault(table, "stream not found")
    nats.set_stream(retention="workqueue").publish(quote(1), key="south")
    nats.publish(quote(2))
    table.wait_for_values(rows_of([2]))
    settings = {"name": "look", "column": QUOTES, "id_column": ["symbol"]}
    body = {"settings": settings | {"subscription": nats.subscription}}
    assert "work queue" in api.refusal("POST", "/weir/v1/table-tools/preview", body, status=400)
    wait_until(lambda: nats.api("STREAM.INFO.PLANT")["state"]["messages"] == 1, "one to be left")


@on_kafka
def test_a_commit_that_kafka_refuses_is_reported(api, kafka):
    kafka.fail_next(protocol.OFFSET_COMMIT, protocol.GROUP_FORBIDDEN)
    kafka.publish(quote(1))
    table = Table(api).create(subscription=kafka.subscription)
    wait_for_fault(table, "Group authorization failed")
    wait_until(lambda: kafka.unacknowledged() == 0, "the next commit")
    assert protocol.JOIN_GROUP not in kafka.requests


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ('type = "nats"\nurl = "nats://a"\nsubject = "a.*"', "cannot hold * or >"),
        ('type = "nats"\nurl = "nats://a"\nsubject = "a b"', "cannot hold spaces"),
        ('type = "nats"\nurl = "tls://a,nats://b"\nsubject = "a"', "such as tls://"),
        ('type = "nats"\nurl = "nats://a"\nsubject = "a"\ntoken = "t"\nusername = "u"', "only one"),
        ('type = "kafka"\nurl = "a:9092"\ntopic = "a"', "such as kafka://"),
        ('type = "kafka"\nurl = "kafka://a"\ntopic = "a/{stream}"', "a Kafka topic has"),
    ],
)
def test_bad_settings_are_named(tmp_path, keys, complaint):
    (tmp_path / "weir.toml").write_text(job(keys))
    result = run_weir("check", "--config", tmp_path / "weir.toml")
    assert result.returncode != 0 and complaint in result.stderr and "weir.toml:" in result.stderr
