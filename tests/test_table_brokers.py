"""Tables that subscribe: to RabbitMQ, to mosquitto, and to a Proton container in Qpid's place."""

import json
import subprocess
from uuid import uuid4

import pytest
from proton import Message, timestamp, ulong
from support.broker import Subscriber
from support.hub import PROGRAM
from support.pki import Authority
from support.ports import ReservedPort
from support.qpid import FakeBroker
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
from support.waiting import PATIENCE_SECONDS, wait_until

# One worker takes these, so that only one RabbitMQ is started.
on_rabbit = pytest.mark.xdist_group("rabbit")
TOPIC_FILTER = "apache.org:legacy-amqp-topic-binding:string"
DIRECT_FILTER = "apache.org:legacy-amqp-direct-binding:string"


class RabbitBus:
    def __init__(self, rabbit, protocol):
        self.key = uuid4().hex
        self.rabbit = rabbit
        self.subscription = {
            "type": "amqp",
            "broker": "rabbitmq",
            "protocol": protocol,
            "url": rabbit.url,
            "username": "guest",
            "password": "guest",
            "exchange": "amq.topic",
            "routing_key": f"{self.key}.#",
        }

    def publish(self, *bodies):
        self.rabbit.publish(f"{self.key}.north", *bodies)


class MqttBus:
    def __init__(self, broker, version):
        self.broker = broker
        self.subscription = {
            "type": "mqtt",
            "version": version,
            "url": f"mqtt://127.0.0.1:{broker.port}",
            "topics": ["plant/+"],
        }

    def publish(self, *bodies, topic="plant/north"):
        command = ["mosquitto_pub", "-h", "127.0.0.1", "-p", str(self.broker.port)]
        subprocess.run(
            [*command, "-q", "1", "-t", topic, "-l"],
            input="\n".join(bodies) + "\n",
            text=True,
            check=True,
        )


@pytest.fixture(
    params=[
        pytest.param("0-9-1", marks=on_rabbit),
        pytest.param("1.0", marks=on_rabbit),
        "5",
        "3.1.1",
    ]
)
def bus(request):
    if request.param in ("5", "3.1.1"):
        return MqttBus(request.getfixturevalue("broker"), request.param)
    return RabbitBus(request.getfixturevalue("rabbit"), request.param)


@pytest.fixture(params=["0-9-1", "1.0"])
def rabbit_bus(request, rabbit):
    return RabbitBus(rabbit, request.param)


@pytest.fixture
def qpid(cleanup):
    return cleanup(FakeBroker())


def test_bad_messages_are_set_aside_and_nothing_is_acknowledged_before_it_is_stored(hub, bus):
    table = Table(hub.api).create(subscription=bus.subscription | {"prefetch": 10}).subscribed()
    bus.publish(*["", "{bad"] * 25, *map(quote, range(30)))
    table.wait_for_values(rows_of(range(30)))
    table.wait_for(rejected=50, state="ok")

    hub.config = DISK_IS_FULL
    hub.restart()
    table.subscribed()
    bus.publish(*map(quote, range(30, 70)))
    wait_for_fault(table, "disk")
    hub.kill()
    bus.publish(*map(quote, range(70, 100)))
    hub.config = ""
    hub.start()
    table.wait_for_values(rows_of(range(100)))
    malformed, empty = table.rejected()[:2]
    assert (malformed["message"], empty["reason"]) == ("{bad", "the message is empty")
    assert "not valid JSON" in malformed["reason"] and malformed["topic"].endswith("north")


def test_a_full_table_leaves_messages_at_the_broker(api, bus):
    table = Table(api).create(subscription=bus.subscription, max_rows=3).subscribed()
    bus.publish(*map(quote, range(8)))
    wait_for_fault(table, "is full")
    assert table.values() == rows_of(range(3))
    api.send("PATCH", table.path, {"max_rows": 8}, status=200)
    table.wait_for_values(rows_of(range(8)))


def test_deleting_a_table_ends_its_subscription(api, bus):
    table = Table(api).create(subscription=bus.subscription).subscribed()
    api.send("DELETE", table.path, status=204)
    bus.publish(quote(1))
    table.create(subscription=bus.subscription).subscribed()
    bus.publish(quote(2))
    table.wait_for_values(rows_of([2]))


@on_rabbit
def test_another_binding_ends_the_old_one(api, rabbit):
    old, new = RabbitBus(rabbit, "auto"), RabbitBus(rabbit, "auto")
    table = Table(api).create(subscription=old.subscription).subscribed()
    for number, bus in enumerate((new, old)):
        bus.publish(quote(9))
        api.send("PATCH", table.path, {"subscription": bus.subscription}, status=200)
        table.subscribed()
        bus.publish(quote(number))
        table.wait_for_values(rows_of(range(number + 1)))


def test_a_preview_takes_nothing_from_the_table(hub, bus):
    listed = [*QUOTES, *columns(site="text $topic[1]")]
    table = Table(hub.api).create(listed, subscription=bus.subscription).subscribed()
    saved = hub.api.get(table.path)["settings"]
    assert "password" not in saved["subscription"]
    lines = preview(hub.client(), saved, count=3)
    assert next(lines)["messages"] == 0
    bus.publish(quote(1), "bad", quote(2))
    shown = list(lines)
    wanted = [(*row, "north") for row in rows_of([1, 2])]
    assert [tuple(row.values()) for line in shown for row in line["rows"]] == wanted
    assert [each["message"] for line in shown for each in line["rejected"]] == ["bad"]
    table.wait_for_values(wanted)


@pytest.mark.parametrize("reason", [{"idle_timeout": "1s"}, {"min_free_memory": "1000TB"}])
def test_one_that_is_not_persistent_is_dropped_and_resumes(api, broker, reason):
    bus = MqttBus(broker, "auto")
    table = Table(api).create(subscription=bus.subscription | {"persistent": False} | reason)

    def arrives(number):
        bus.publish(quote(number))
        return rows_of([number])[0] in table.values()

    wait_until(lambda: arrives(1), "the first message")
    assert table.wait_for(state="inactive")["rows"] == 1
    bus.publish(quote(2))
    wait_until(lambda: arrives(3), "a message after the next look")
    assert table.values() == rows_of([1, 3])


def test_mqtt_subscribes_again_when_the_broker_has_forgotten(api, stopped_broker, cleanup):
    broker = stopped_broker
    bus = MqttBus(broker, "auto")
    table = Table(api).create(subscription=bus.subscription)
    wait_for_fault(table, "no connection")
    for number in range(2):
        broker.start(more="persistence false")
        table.subscribed()
        bus.publish(quote(number))
        table.wait_for_values(rows_of(range(number + 1)))
        broker.stop()
        table.wait_for(state="down")

    broker.start()
    table.subscribed()
    api.send(
        "PATCH", table.path, {"subscription": bus.subscription | {"topics": ["new/#"]}}, status=200
    )
    table.subscribed()
    bus.publish(quote(2))
    cleanup(Subscriber(broker)).publish("new/a/b", quote(3).encode())
    table.wait_for_values(rows_of([0, 1, 3]))


@pytest.mark.parametrize("version", ["5", "3.1.1"])
def test_a_restart_does_not_apply_a_retained_message_again(hub, broker, subscriber, version):
    subscription = MqttBus(broker, version).subscription | {"topics": ["p/+"]}
    overlapping = {"column": QUOTES, "subscription": subscription | {"topics": ["p/+", "+/a/#"]}}
    assert "overlap" in hub.api.refusal("PUT", "/weir/v1/tables/t", overlapping, status=400)
    subscriber.publish("p/a", b'{"symbol":"a","bid":1}', retain=True)
    table = Table(hub.api).create(subscription=subscription, time_id="automatic").subscribed()

    def bids_up_to(bid):
        subscriber.publish("p/a", b'{"symbol":"a","bid":%d}' % bid)
        wait_until(lambda: hub.api.get(table.path + "/rows", filter=f"bid eq {bid}"), "the row")
        return [row["bid"] for row in hub.api.get(table.path + "/rows")]

    assert bids_up_to(2) == [1, 2]
    hub.restart()
    table.subscribed()
    assert bids_up_to(3).count(1) == 1


def test_mqtt_over_tls_with_a_login(api, stopped_broker, tmp_path):
    pki, port = Authority(tmp_path / "pki").folder, ReservedPort()
    listener = (
        f"listener {port.number} 127.0.0.1\ncertfile {pki}/server.crt\nkeyfile {pki}/server.key"
    )
    stopped_broker.start(users={"weir": "secret"}, more=listener)
    secure = {
        "type": "mqtt",
        "url": f"mqtts://localhost:{port.number}",
        "topics": ["#"],
        "username": "weir",
    }
    trusting = secure | {"ca_file": f"{pki}/ca.crt"}
    wait_for_fault(Table(api, "wary").create(subscription=secure), "certificate")
    wait_for_fault(
        Table(api, "wrong").create(subscription=trusting | {"password": "x"}), "credentials"
    )
    table = Table(api).create(subscription=trusting | {"password": "secret"}).subscribed()
    client = Subscriber(stopped_broker, ("weir", "secret"))
    for number in range(50):
        client.publish("a", quote(number).encode())
    table.wait_for_values(rows_of(range(50)))
    client.close()
    port.release()


def test_the_commands_listen_without_a_hub(broker, tmp_path):
    config = tmp_path / "weir.toml"
    url = f"mqtt://127.0.0.1:{broker.port}"
    subscription = f'[table.subscription]\ntype = "mqtt"\nurl = "{url}"\ntopics = ["#"]'

    def run(action):
        command = [PROGRAM, "tables", action, "quotes", f"--config={config}", "--count=2"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            wait_until(
                lambda: MqttBus(broker, "").publish(quote(1)) or process.poll() is not None, action
            )
            assert process.returncode == 0
            return process.communicate(timeout=PATIENCE_SECONDS)[0]

    config.write_text(f'[[table]]\nname = "quotes"\n{subscription}')
    config.write_text(f'[[table]]\nname = "quotes"\n{run("infer")}{subscription}')
    assert run("preview").splitlines() == ['{"symbol":"s001","bid":1,"topic":"plant/north"}'] * 2


@on_rabbit
def test_rabbitmq_bodies_from_a_sender_of_1_0(api, rabbit, rabbit_bus):
    table = Table(api).create(subscription=rabbit_bus.subscription).subscribed()
    rabbit.publish("elsewhere", quote(9))
    rabbit.send(
        rabbit_bus.key,
        Message(quote(0)),
        Message(quote(1).encode(), inferred=True),
        Message(json.loads(quote(2))),
    )
    table.wait_for_values(rows_of(range(3)))


@on_rabbit
def test_rabbitmq_with_an_existing_queue(api, rabbit, rabbit_bus):
    queue = f"line/{rabbit_bus.key}"
    subscription = rabbit_bus.subscription | {"exchange": None, "routing_key": None, "queue": queue}
    table = Table(api).create(subscription=subscription)
    table.wait_for(state="down")
    for number in range(2):
        with rabbit.channel() as channel:
            channel.queue_delete(queue)
            channel.queue_declare(queue, durable=True)
        rabbit.publish(queue, quote(number), exchange="")
        table.wait_for_values(rows_of(range(number + 1)))
    body = {"settings": {"subscription": subscription}}
    assert "would take messages" in api.refusal(
        "POST", "/weir/v1/table-tools/infer", body, status=400
    )


@on_rabbit
def test_rabbitmq_over_tls_and_its_refusals(hub, rabbit, rabbit_bus):
    secure = rabbit_bus.subscription | {
        "url": f"amqps://localhost:{rabbit.tls_port}",
        "virtual_host": "/",
    }
    trusting = secure | {"ca_file": f"{rabbit.authority.folder}/ca.crt"}
    table = Table(hub.api).create(subscription=trusting).subscribed()
    rabbit_bus.publish(*map(quote, range(100)))
    table.wait_for_values(rows_of(range(100)))
    raw = {"exchange": None, "routing_key": None, "address": "/topic/a", "protocol": "1.0"}
    for name, (subscription, cause) in {
        "wary": (secure, "verification failed"),
        "wrong": (trusting | {"password": "not-this-one"}, "ACCESS_REFUSED"),
        "wary-1.0": (secure | raw, "certificate verify failed"),
        "wrong-1.0": (trusting | raw | {"password": "not-this-one"}, "Authentication failed"),
        "lost": (trusting | {"exchange": "missing"}, "no exchange 'missing'"),
        "homeless": (trusting | {"virtual_host": "missing"}, "vhost missing not found"),
    }.items():
        wait_for_fault(Table(hub.api, name).create(subscription=subscription), cause)
    assert "not-this-one" not in hub.stderr + json.dumps(hub.api.get("/weir/v1/tables"))


def test_each_kind_of_broker_gets_its_own_spelling(hub, qpid):
    both = [(TOPIC_FILTER, "a.#"), (DIRECT_FILTER, "a.#")]
    cases = [
        ({"exchange": "amq.topic", "routing_key": "a.#"}, ("amq.topic", both, None, True)),
        (
            {"broker": "qpidd", "exchange": "amq.direct", "routing_key": "a.#"},
            ("amq.direct", both, None, True),
        ),
        (
            {"broker": "broker-j", "exchange": "amq.fanout", "persistent": False},
            ("amq.fanout", [], None, False),
        ),
        ({"queue": "q"}, ("q", [], None, False)),
        ({"broker": "activemq", "routing_key": "a.>"}, ("topic://a.>", [], "topic", True)),
        ({"broker": "artemis", "routing_key": "a.#"}, ("a.#", [], "topic", True)),
        ({"broker": "artemis", "queue": "q"}, ("q", [], "queue", False)),
        (
            {"broker": "rabbitmq", "address": "/topic/a", "virtual_host": "v"},
            ("/topic/a", [], None, True),
        ),
    ]
    for number, (keys, wanted) in enumerate(cases):
        Table(hub.api, f"t{number}").create(
            subscription={"type": "amqp", "url": qpid.url} | keys
        ).subscribed()
        attach = qpid.attaches[number]
        assert (attach.address, attach.filters, attach.capability, attach.is_durable) == wanted
    assert attach.hostname == "vhost:v"

    def durable_names():
        return sorted(each.names for each in qpid.attaches if each.is_durable)

    before = durable_names()
    assert len(set(before)) == 5
    hub.restart()
    wait_until(lambda: durable_names() == sorted(before * 2), "the same names again")
    assert qpid.closed_links == 0
    hub.api.send("DELETE", "/weir/v1/tables/t0", status=204)
    assert qpid.closed_links == 1 and qpid.attaches[-1].names == qpid.attaches[0].names


def test_a_qpid_broker_that_refuses_or_ignores_is_reported(api, qpid):
    amqp = {"type": "amqp", "url": qpid.url}
    ignored = amqp | {"exchange": "amq.fanout", "routing_key": "a"}
    wait_for_fault(Table(api, "ignored").create(subscription=ignored), "ignores the routing key")
    wait_for_fault(
        Table(api, "missing").create(subscription=amqp | {"queue": "missing"}), "Node not found"
    )

    body = {"settings": {"column": QUOTES, "subscription": amqp | {"queue": "q"}}}
    assert "without consuming" in api.refusal(
        "POST", "/weir/v1/table-tools/preview", body, status=400
    )
    qpid.send(Message(quote(1)))
    lines = preview(api, {"column": QUOTES, "subscription": amqp | {"queue": "browsable"}}, count=1)
    assert [row["bid"] for line in lines for row in line["rows"]] == [1]


def test_every_kind_of_amqp_body(api, qpid):
    listed = [*QUOTES, *columns(at="time", key="text $topic")]
    table = Table(api).create(
        listed, subscription={"type": "amqp", "url": qpid.url, "exchange": "amq.topic"}
    )
    table.subscribed()
    records = [json.loads(quote(number)) for number in range(7)]
    qpid.send(
        Message(quote(0), subject="a.b"),
        Message(quote(1).encode()),
        Message((quote(2) + " " * 200_000).encode(), inferred=True),
        Message(records[3] | {"bid": ulong(2**64 - 1), "at": timestamp(1_800_000_000_123)}),
        Message(records[4:5]),
        Message(records[5:], inferred=True),
        Message(None, subject="only properties"),
    )
    wanted = [(*row, None, None) for row in rows_of(range(7))]
    wanted[0], wanted[3] = (
        ("s000", 0, None, "a.b"),
        ("s003", 2**64 - 1, "2027-01-15T08:00:00.123Z", None),
    )
    table.wait_for_values(wanted)
    wait_until(lambda: qpid.accepted == 7, "every message to be accepted")
    assert [each["reason"] for each in table.rejected()] == ["the message is empty"]
