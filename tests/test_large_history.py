"""History that is many times the size of the 32 MiB that the hub keeps in memory."""

import random
import re
from pathlib import Path

import pytest
from support.sds import START_SECONDS, at, event

MIB = 1 << 20
STREAMS = 500
SECONDS_PER_REQUEST = 100
# At 16 bytes an event, this fills the memory table about ten times.
REQUESTS = 400


def resident_bytes(hub):
    return (
        int(re.search(r"VmRSS:\s+(\d+) kB", Path(f"/proc/{hub.pid}/status").read_text())[1]) << 10
    )


@pytest.mark.heavy
def test_memory_does_not_grow_with_history(hub):
    generator = random.Random(4)
    values = [[generator.random() for _ in range(SECONDS_PER_REQUEST)] for _ in range(STREAMS)]
    # Each request fills in the leading digits of the times.
    template = "".join(
        f"s{stream} v={values[stream][second]} @{second:02}\n"
        for second in range(SECONDS_PER_REQUEST)
        for stream in range(STREAMS)
    ).encode()

    resident = []
    for request in range(REQUESTS):
        body = template.replace(b"@", b"%d" % (START_SECONDS // 100 + request))
        hub.api.send("POST", "/write?precision=s", body, status=204)
        resident.append(resident_bytes(hub))

    # Peaks, since memory rises and falls with every flush and merge.
    early, late = max(resident[: REQUESTS // 3]), max(resident[-REQUESTS // 3 :])
    assert late < early + 32 * MIB, f"{early // MIB} MiB early, {late // MIB} MiB late"

    # Old history takes corrections, and all of it reads back after a kill.
    hub.api.replace("s7.v", [event(5, -1)])
    hub.api.remove_window("s7.v", at(10), at(19_999))
    hub.crash_and_restart()
    assert resident_bytes(hub) < early + 32 * MIB
    corrected = values[7] * REQUESTS
    corrected[5] = -1
    del corrected[10:20_000]
    assert hub.api.values("s7.v") == corrected
    for stream in (0, STREAMS - 1):
        assert hub.api.values(f"s{stream}.v") == values[stream] * REQUESTS
    end = REQUESTS * SECONDS_PER_REQUEST - 1
    assert hub.api.last() == {f"s{n}.v": event(end, values[n][-1]) for n in range(STREAMS)}
    assert len(hub.files("history/*.seg")) > 0
