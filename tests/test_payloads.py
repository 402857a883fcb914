"""The payloads of tags: `typed`, `scada` and Sparkplug B."""

import json

import pytest
from support.broker import Subscriber, mqtt_job
from support.jobs import act, figures, job, job_message, job_status, without_ids
from support.sds import START_SECONDS, at, event, key, member, object_type
from support.sparkplug import decode, rebirth_command
from support.waiting import wait_until
from support.web import WebService

TEXTS = [member(name, "String") for name in ("Quality", "Reason", "Status")]
TAG = object_type(
    "weir.Tag.Double",
    key("Timestamp", "DateTime"),
    member("Value", "Double"),
    *TEXTS,
    member("Raw", "NullableDouble"),
    member("SourceTime", "NullableDateTime"),
)


def write_tag(api):
    api.create_stream("boiler.temp", TAG)
    metadata = {"weir.source": "PLC1", "Area": 'N"1', "TagName": "spoof"}
    api.send("PUT", "~/Streams/boiler.temp/Metadata", metadata, status=200)
    good = event(0, 125.5) | {"Quality": "Good", "Status": "Hi", "Raw": 12000}
    bad = event(1, 3) | {"Quality": "Bad", "Reason": "timeout", "Status": "Normal"}
    api.insert("boiler.temp", [good, bad])


def test_typed_records_of_a_tag_carry_its_state_and_fields(start_hub, cleanup):
    service = cleanup(WebService())
    write_tag(start_hub(job(service.destination, "user_fields = true")).api)
    both = {"stream": "boiler.temp", "op": "Insert", "Area": 'N"1'}
    assert without_ids(service.wait_for(2)) == [
        both | {"time": at(0), "value": 125.5, "quality": "Good", "status": "Hi", "raw": 12000},
        both
        | {"time": at(1), "value": 3, "quality": "Bad", "status": "Normal", "reason": "timeout"},
    ]


def test_scada_records_have_exactly_the_seven_keys_and_then_the_fields(start_hub, cleanup):
    service = cleanup(WebService())
    settings = 'format = "scada"\nuser_fields = true\ntime_zone = "europe/berlin"'
    api = start_hub(job(service.destination, settings)).api
    write_tag(api)
    api.remove("boiler.temp", at(0))
    api.write_lines("door open=true 1782900000500000000")
    status = job_status(api, delivered=3)
    assert (figures(status), status["omitted"]) == ([3, 3, 0, 0, 0], 1)

    keys = [
        "MsgSource",
        "TagName",
        "RawValue",
        "ScaledValue",
        "Status",
        "ComStatus",
        "TimeStamp",
        "Area",
    ]
    rows = [
        ["PLC1", "boiler.temp", "12000", "125.5", "Hi", None, "2026-03-01 09:00:00", 'N"1'],
        ["PLC1", "boiler.temp", "3", "3", "Normal", "Bad", "2026-03-01 09:00:01", 'N"1'],
        ["Weir", "door.open", "true", "true", "Normal", None, "2026-07-01 12:00:00"],
    ]
    assert [list(record.items()) for record in service.records()] == [
        list(zip(keys, row, strict=False)) for row in rows
    ]


class Host(Subscriber):
    """What a Sparkplug host application sees of the node `line1`."""

    def __init__(self, broker):
        super().__init__(broker, topic="spBv1.0/plant/+/line1")

    def next(self, kind):
        """Returns the next payload, which is of that kind, and its metrics by name."""
        while (
            message := wait_until(lambda: self.messages and self.messages.pop(0), kind)
        ).topic.endswith("NCMD/line1"):
            pass
        assert (message.topic, message.qos) == (
            f"spBv1.0/plant/{kind}/line1",
            int(kind == "NDEATH"),
        )
        payload = decode(message.payload)
        return payload, {metric.name: metric for metric in payload.metrics}


@pytest.fixture
def start_node(start_hub, broker):
    def start(more=""):
        node = f'group = "plant"\nedge_node = "line1"\n{more}'
        return start_hub(mqtt_job(broker.port, 'format = "sparkplug"', node))

    return start


def test_a_sparkplug_node_is_born_sends_data_and_dies(start_node, broker, cleanup):
    host = cleanup(Host(broker))
    hub = start_node()
    birth, metrics = host.next("NBIRTH")
    assert birth.HasField("seq") and (birth.seq, metrics["bdSeq"].long_value) == (0, 0)
    assert metrics["Node Control/Rebirth"].datatype == 11

    # A new stream needs a new birth, which has its last value; older ones are then history.
    write_tag(hub.api)
    born = host.next("NBIRTH")[1]["boiler.temp"]
    assert (born.datatype, born.double_value, born.timestamp) == (
        10,
        3,
        1000 * START_SECONDS + 1000,
    )
    assert (born.properties.keys, born.properties.values[0].int_value) == (["Quality"], 0)
    data = host.next("NDATA")[0]
    assert data.seq == 1
    assert [(m.double_value, m.is_historical) for m in data.metrics] == [(125.5, True), (3, False)]
    assert "QoS 0" in job_status(hub.api, delivered=2)["caveat"]

    host.publish("spBv1.0/plant/NCMD/line1", b"\x12\xff rubbish")
    host.publish("spBv1.0/plant/NCMD/line1", rebirth_command())
    birth, metrics = host.next("NBIRTH")
    assert (birth.seq, metrics["bdSeq"].long_value) == (0, 0) and "boiler.temp" in metrics
    hub.kill()
    death, metrics = host.next("NDEATH")
    assert not death.HasField("seq") and metrics["bdSeq"].long_value == 0


def test_a_sparkplug_node_waits_for_its_primary_host(start_node, broker, cleanup):
    host = cleanup(Host(broker))

    def announce(online, time):
        state = json.dumps({"online": online, "timestamp": time}).encode()
        host.publish("spBv1.0/STATE/scada", state, retain=True)

    api = start_node('primary_host = "scada"').api
    api.write_lines("pump count=-2i")
    assert figures(job_message(api, "not online")) == [1, 0, 1, 0, 0] and host.messages == []
    announce(True, 1)
    host.next("NBIRTH")
    assert host.next("NDATA")[1]["pump.count"].long_value == 2**64 - 2

    announce(False, 2)
    act(api, "resume")
    host.next("NDEATH")
    announce(True, 3)
    assert host.next("NBIRTH")[1]["bdSeq"].long_value == 1
