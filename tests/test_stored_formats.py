"""Data folders that earlier releases wrote. Never make one anew: add another for a new format.

Each was left by a kill, and has the ids and credentials that the test needs in `facts.json`.
"""

import json
import tarfile

from support.hub import REPOSITORY, run_weir
from support.jobs import act, job, job_status
from support.sds import at, event
from support.web import WebService

FOR_EVER = '[feed]\nretention = "36500d"\nsignup_idle = "36500d"\n'


def test_a_folder_of_format_1_opens_whole(start_hub, cleanup, tmp_path):
    with tarfile.open(REPOSITORY / "tests/data/format-1.tar.xz") as archive:
        archive.extractall(tmp_path)
    facts = json.loads((tmp_path / "data/facts.json").read_text())
    assert run_weir("verify", "--data", tmp_path / "data").returncode == 0
    service = cleanup(WebService())
    cloud = job(service.destination, 'select = "kiln"\nmin_change = 0.5\nstatus_tags = false')
    hub = start_hub(FOR_EVER + cloud, copy_of=tmp_path / "data")
    api = hub.api

    assert api.window("kiln") == [event(1, 7), event(2, 0.1 + 0.2 + 9)]
    assert api.get("~/Streams/kiln")["Name"] == "Kiln 2"
    assert api.get("~/Streams/kiln/Metadata") == {"Site": "Gent"}
    assert api.get("~/Streams/kiln/Tags") == ["hot"]
    assert api.get("~/StreamViews/same")["TargetTypeId"] == "Reading"
    assert api.last(ids=["lots"])["lots"] == {"Line": "ä", "N": -1, "Price": 0.1, "Note": "x"}
    assert api.window("count.v") == [{"Timestamp": at(0), "Value": 9007199254740993}]
    assert api.get("/weir/v1/sources/panel/tags/target")["hi"] == 60
    api.wait_for_last("target", Value=70, Status="Hi")
    assert api.get("/weir/v1/tables/quotes/rows") == [{"symbol": "ZNC", "bid": 101.25}]

    changes = api.get(f"~/signups/{facts['signup']}/updates", bookmark=facts["bookmark"])["data"]
    assert [each["operation"] for each in changes] == ["Insert", "Remove", "Replace"]

    job_status(api, state="inactive", waiting=5)
    act(api, "resume")
    assert [(each["op"], each.get("value")) for each in service.wait_for(5)] == [
        ("Insert", 1.25),
        ("Insert", 2.5),
        ("Insert", 0.1 + 0.2 + 9),
        ("Remove", None),
        ("Replace", 7),
    ]

    reader = hub.client(logged_in=False)
    reader.log_in(facts["reader"])
    assert reader.stream_ids() == ["count.v", "kiln", "quotes", "target"]
