"""The Modbus source, against a real pymodbus server."""

import re
import struct

import pytest
from support.client import Signup
from support.device import Device, SerialLine, modbus_source, registers
from support.hub import run_weir
from support.proxy import Proxy
from support.sources import history_of, last_values, source, status_of
from support.waiting import wait_until

LEVEL = {"level": {"register": "holding:0"}}


def first_scan(start_hub, device, tags):
    device.start()
    api = start_hub(source("plc", "modbus", tags, url=device.url)).api
    api.wait_for_status("sources", "plc", state="ok")
    return last_values(api)


@pytest.fixture(params=["tcp", "rtu+tcp", "rtu"])
def any_device(request, tmp_path, cleanup):
    line = cleanup(SerialLine(tmp_path)) if request.param == "rtu" else None
    return cleanup(Device(request.param, line))


def on_the_wire(big_endian, order):
    words = [big_endian[i : i + 2] for i in range(0, len(big_endian), 2)]
    if order in ("CDAB", "DCBA"):
        words.reverse()
    if order in ("BADC", "DCBA"):
        words = [word[::-1] for word in words]
    return registers(b"".join(words))


def test_each_area_is_read_at_its_address_on_the_wire(start_hub, any_device):
    device = any_device
    device.set("coil", 0, [1, 0])
    device.set("discrete", 0, [0, 1])
    device.set("input", 0, [11, 12])
    device.set("holding", 0, [21, 22])
    device.set("holding", 65535, [65535])
    expected = {"coil:0": True, "coil:1": False, "discrete:0": False, "discrete:1": True}
    expected |= {"input:0": 11, "input:1": 12, "holding:0": 21, "holding:1": 22}
    expected |= {"holding:65535": 65535, "00001": True, "30002": 12, "400001": 21}

    found = first_scan(start_hub, device, {name: {"register": name} for name in expected})
    assert found == expected
    assert found["coil:0"] is True


def test_a_float_is_decoded_from_each_of_the_four_layouts(start_hub, device):
    layouts = {"ABCD": "43678000", "BADC": "67430080", "CDAB": "80004367", "DCBA": "00806743"}
    device.set("holding", 0, registers(bytes.fromhex("".join(layouts.values()))))
    tags = {
        order: {"register": f"holding:{2 * place}", "type": "float32", "order": order}
        for place, order in enumerate(layouts)
    }
    assert first_scan(start_hub, device, tags) == dict.fromkeys(layouts, 231.5)


def test_every_number_type_is_decoded_in_every_byte_order(start_hub, device):
    samples = {
        "int16": (">h", -12345),
        "uint16": (">H", 54321),
        "int32": (">i", -123456789),
        "uint32": (">I", 4012345678),
        "int64": (">q", -1234567890123456789),
        "uint64": (">Q", 18364758544493064720),
        "float32": (">f", 86.308525),
        "float64": (">d", -1234.56789012345),
    }
    words, tags, expected = [], {}, {}
    for name, (layout, value) in samples.items():
        for order in ("ABCD", "BADC", "CDAB", "DCBA"):
            tag = f"{name}.{order}"
            tags[tag] = {"register": f"input:{len(words)}", "type": name, "order": order}
            expected[tag] = value
            words += on_the_wire(struct.pack(layout, value), order)
    device.set("input", 0, words)
    assert first_scan(start_hub, device, tags) == expected


def test_registers_can_hold_text_and_booleans(start_hub, device):
    device.set("holding", 0, registers(b"Lot 7\0\0\0" + b"oL t\x008" + b"\0\0\0\2"))
    tags = {
        "plain": {"register": "holding:0", "type": "string", "length": 4},
        "swapped": {"register": "holding:4", "type": "string", "length": 3, "order": "BADC"},
        "off": {"register": "holding:7", "type": "bool"},
        "on": {"register": "holding:8", "type": "bool"},
        "bit0": {"register": "holding:8", "bit": 0},
        "bit1": {"register": "holding:8", "bit": 1},
        "bit9": {"register": "holding:8", "bit": 9, "order": "BADC"},
    }
    expected = {"plain": "Lot 7", "swapped": "Lot 8", "off": False, "on": True}
    expected |= {"bit0": False, "bit1": True, "bit9": True}
    assert first_scan(start_hub, device, tags) == expected


def test_more_registers_than_one_reply_holds_are_all_read(start_hub, device):
    device.set("holding", 0, registers(struct.pack(">150I", *range(70000, 70150))))
    tags = {f"t{n}": {"register": f"holding:{2 * n}", "type": "uint32"} for n in range(150)}
    assert first_scan(start_hub, device, tags) == {f"t{n}": 70000 + n for n in range(150)}


def test_one_bad_address_spoils_no_neighbour(start_hub, device):
    device.set("holding", 100, [100])
    device.set("holding", 102, [102, 103])
    device.start()
    tags = {f"t{n}": {"register": f"holding:{n}"} for n in range(100, 104)}
    api = start_hub(modbus_source(device.port, tags)).api

    message = api.wait_for_status("sources", "plc", state="degraded")["message"]
    assert "t101" in message and "holding:101" in message and "exception 2" in message
    found = {name: (event["Value"], event["Quality"]) for name, event in api.last().items()}
    assert found == {"t100": (100, "Good"), "t102": (102, "Good"), "t103": (103, "Good")}

    # The split is remembered.
    device.call("requests", 1)
    scans = status_of(api, "plc")["scans"]
    wait_until(lambda: status_of(api, "plc")["scans"] > scans + 2, "further scans")
    assert {(at, count) for _, at, count in device.call("requests", 1)} == {
        (100, 1),
        (101, 1),
        (102, 2),
    }

    device.set("holding", 101, [101])
    api.wait_for_last("t101", Value=101, Quality="Good")
    api.wait_for_status("sources", "plc", state="ok")


def test_a_device_that_goes_down_turns_its_tags_bad_once_and_returns_unaided(start_hub, device):
    device.set("holding", 0, [7])
    device.start()
    api = start_hub(modbus_source(device.port, LEVEL)).api
    api.wait_for_last("level", Value=7, Quality="Good")
    signup = Signup(api, "level")

    device.stop()
    assert str(device.port) in api.wait_for_status("sources", "plc", state="down")["message"]
    api.wait_for_last("level", Quality="Bad")
    device.set("holding", 0, [8])
    device.start()
    api.wait_for_last("level", Value=8, Quality="Good")
    api.wait_for_status("sources", "plc", state="ok")

    assert [event["Value"] for event in api.window("level") if event["Quality"] == "Bad"] == [7]
    assert {entry["operation"] for entry in signup.read()} == {"Insert"}


def test_a_device_that_is_down_at_the_start_yields_no_zeros_and_stops_nothing(start_hub, device):
    healthy = '[[source]]\nname = "sim"\ntype = "simulator"\n[[source.tag]]\nname = "wave"\n'
    api = start_hub(modbus_source(device.port, LEVEL) + healthy).api
    api.wait_for_status("sources", "plc", state="down")
    api.wait_for_status("sources", "sim", state="ok")
    assert list(api.last()) == ["wave"]

    device.set("holding", 0, [7])
    device.start()
    assert set(wait_until(lambda: api.values("level"), "a first value")) == {7}


def test_a_device_that_falls_silent_times_out(start_hub, device, cleanup):
    device.set("holding", 0, [7])
    device.start()
    link = cleanup(Proxy(device.port))
    api = start_hub(modbus_source(link.port, LEVEL, 'timeout = "300ms"')).api
    api.wait_for_last("level", Quality="Good")

    link.swallow_replies = True
    assert "timed out" in api.wait_for_status("sources", "plc", state="down")["message"]
    assert api.last()["level"]["Quality"] == "Bad"
    link.heal()
    api.wait_for_last("level", Value=7, Quality="Good")


def test_a_float_that_is_not_a_number_is_not_good(start_hub, device):
    device.set("holding", 0, [0x7FC0, 0])
    device.start()
    tags = {"flow": {"register": "holding:0", "type": "float32"}}
    api = start_hub(modbus_source(device.port, tags)).api
    assert api.wait_for_last("flow", Value="NaN")["Quality"] == "Bad"


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, [(0, 6), (100, 1)]),
        ({"max_gap": 0}, [(0, 2), (5, 1), (100, 1)]),
        ({"max_registers": 1}, [(0, 1), (1, 1), (5, 1), (100, 1)]),
    ],
)
def test_neighbours_share_a_request_within_the_limits(start_hub, device, keys, expected):
    device.set("holding", 0, list(range(101)))
    device.start()
    tags = {f"t{n}": {"register": f"holding:{n}"} for n in (0, 1, 5, 100)}
    api = start_hub(
        source("plc", "modbus", tags, url=device.url, poll="1h", timeout="30s", **keys)
    ).api
    api.wait_for_status("sources", "plc", state="ok", scans=1, tags=4)
    assert device.call("requests", 1) == [[3, *request] for request in expected]


def test_each_group_is_polled_at_its_own_rate_and_overruns_are_counted(start_hub, device):
    device.set("holding", 0, [1, 2])
    device.start()
    device.call("delay", 1, 0, [0, 0.2])
    tags = {"fast": {"register": "holding:0"}, "slow": {"register": "holding:1", "poll": "1h"}}
    api = start_hub(modbus_source(device.port, tags, 'timeout = "30s"')).api
    wait_until(lambda: len(api.history().get("fast", [])) > 5, "several scans")
    assert api.values("slow") == [2]
    status = status_of(api, "plc")
    assert status["overruns"] > 0 and status["scan_seconds"] > 0


# The second reply is held up too, so that it comes just as the next request would go out.
@pytest.mark.parametrize("retries", [0, 1])
def test_a_late_reply_never_lands_on_other_tags(start_hub, any_device, retries):
    device = any_device
    device.set("holding", 0, [1])
    device.set("holding", 100, [2])
    device.start()
    tags = {"one": {"register": "holding:0"}, "two": {"register": "holding:100"}}
    keys = {"url": device.url, "poll": "20ms", "timeout": "200ms", "retries": retries}
    api = start_hub(source("plc", "modbus", tags, **keys)).api
    api.wait_for_status("sources", "plc", state="ok")
    device.call("delay", 1, 0, [0.3, 0.05])
    scans = status_of(api, "plc")["scans"]
    wait_until(lambda: status_of(api, "plc")["scans"] > scans + 5, "further scans")
    api.wait_for_last("two", Quality="Good")
    assert (set(api.values("one")), set(api.values("two"))) == ({1}, {2})


def test_units_share_a_line_and_a_silent_one_is_asked_less_often(start_hub, any_device):
    device = any_device
    config = ""
    for unit in (1, 2, 3):
        device.set("holding", 0, [10 * unit], unit)
        tags = {f"u{unit}": {"register": "holding:0"}}
        keys = {"url": device.url, "poll": "20ms", "timeout": "150ms" if unit == 2 else "30s"}
        config += source(f"unit{unit}", "modbus", tags, unit=unit, **keys)
    device.start()
    api = start_hub(config).api
    for unit in (1, 2, 3):
        api.wait_for_status("sources", f"unit{unit}", state="ok")
    if device.url.startswith(("tcp", "rtu+")):
        wait_until(lambda: device.call("connections") == 1, "one connection")

    device.call("silence", 2, True)
    assert "unit 2" in api.wait_for_status("sources", "unit2", state="down")["message"]
    device.call("requests", 1)
    asked = device.call("ignored", 2)
    wait_until(lambda: device.call("ignored", 2) > asked, "another try")
    assert len(device.call("requests", 1)) > 3
    device.call("silence", 2, False)
    assert "timed out" in api.wait_for_status("sources", "unit2", state="ok")["last_error"]
    for unit in (1, 3):
        assert set(history_of(api, f"u{unit}")) == {(10 * unit, "Good")}
    assert set(history_of(api, "u2")) == {(20, "Good"), (20, "Bad")}


def test_a_test_read_shows_every_interpretation_beside_its_address(device):
    device.set("holding", 10, [0x8000, 0x4367], unit=3)
    device.start()
    result = run_weir("modbus", "read", device.url, "40012", "--unit", "3", "--timeout", "30s")
    assert "holding:11 is function 3, address 11 on the wire" in result.stdout, result.stderr
    lines = result.stdout.splitlines()[2:]
    rows = {cells[0]: cells[1:] for cells in (re.split(r"\s{2,}", line) for line in lines)}
    assert rows["register"] == ["holding:10", "holding:11", "holding:12"]
    assert rows["in a manual"] == ["40011", "40012", "40013"]
    assert rows["raw"] == ["0x8000", "0x4367", "exception 2"]
    assert rows["float32 CDAB"] == ["231.5", "-", "-"]
    assert rows["int16 ABCD"] == ["-32768", "17255", "-"]

    refused = run_weir("modbus", "read", device.url, "input:10", "--unit", "3", "--timeout", "30s")
    assert refused.returncode != 0 and "exception 2" in refused.stderr
