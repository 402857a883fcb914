"""The Modbus TCP source, against a real pymodbus server."""

import struct

from support.client import Signup
from support.device import modbus_source, registers
from support.proxy import Proxy
from support.waiting import wait_until

LEVEL = {"level": {"register": "holding:0"}}


def first_scan(start_hub, device, tags):
    device.start()
    api = start_hub(modbus_source(device.port, tags)).api
    api.wait_for_status("sources", "plc", state="ok")
    events = api.last()
    assert {event["Quality"] for event in events.values()} == {"Good"}
    return {name: event["Value"] for name, event in events.items()}


def on_the_wire(big_endian, order):
    words = [big_endian[i : i + 2] for i in range(0, len(big_endian), 2)]
    if order in ("CDAB", "DCBA"):
        words.reverse()
    if order in ("BADC", "DCBA"):
        words = [word[::-1] for word in words]
    return registers(b"".join(words))


def test_each_area_is_read_at_its_address_on_the_wire(start_hub, device):
    device.set("coil", 0, [1, 0])
    device.set("discrete", 0, [0, 1])
    device.set("input", 0, [11, 12])
    device.set("holding", 0, [21, 22])
    device.set("holding", 65535, [65535])
    expected = {"coil:0": True, "coil:1": False, "discrete:0": False, "discrete:1": True}
    expected |= {"input:0": 11, "input:1": 12, "holding:0": 21, "holding:1": 22}
    expected |= {"holding:65535": 65535}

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
    }
    expected = {"plain": "Lot 7", "swapped": "Lot 8", "off": False, "on": True}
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
