"""Reads of one stream, reads of many, and the status."""

import pytest
from support.sds import START_SECONDS, at, event, key, object_type

DATA = "~/Streams/kiln/Data"


@pytest.fixture
def plant(api):
    for stream in ("kiln", "dryer", "empty"):
        api.create_stream(stream)
    api.insert("kiln", [event(second, second) for second in (20, 0, 30, 10)])
    api.insert("dryer", [event(15, 1.5)])
    return api


def test_a_window_includes_both_ends(plant):
    assert plant.window("kiln", at(10), at(20)) == [event(10, 10), event(20, 20)]
    assert plant.window("kiln", "2026-03-01T09:00:10+01:00", at(10)) == [event(10, 10)]
    assert plant.window("kiln", "2026-03-01T08:00:10.0000001Z", at(19)) == []


def test_a_bad_window_is_refused_by_name(plant):
    for bounds, cause in [((at(20), at(10)), "startIndex"), ((at(0), "noon"), "noon")]:
        query = dict(zip(["startIndex", "endIndex"], bounds, strict=True))
        assert cause in plant.refusal("GET", DATA, params=query, status=400)


def test_first_and_last_go_by_key_and_are_null_for_an_empty_stream(plant):
    assert plant.get(f"{DATA}/First") == event(0, 0)
    assert plant.get(f"{DATA}/Last") == event(30, 30)
    for end in ("First", "Last"):
        assert plant.send("GET", f"~/Streams/empty/Data/{end}", status=200).text == "null"


def test_defaults_are_left_out_unless_the_reader_asks_for_verbose(plant):
    for verbosity, expected in [
        (None, {"Timestamp": at(0)}),
        ("non-verbose", {"Timestamp": at(0)}),
        ("Verbose", event(0, 0)),
    ]:
        headers = {"Accept-Verbosity": verbosity}
        assert plant.send("GET", f"{DATA}/First", headers=headers, status=200).json() == expected


def test_routes_ignore_case_version_trailing_slashes_and_unknown_or_empty_parameters(plant):
    path = "/API/v1-preview/tenants/DEFAULT/namespaces/Default/streams/KILN/data/"
    found = plant.get(path, STARTINDEX=at(30), endindex=at(30), filter="", boundary_type="x")
    assert found == [event(30, 30)]


def test_a_read_that_is_not_supported_is_refused_rather_than_answered_wrongly(plant):
    window = f"{DATA}?startIndex={at(0)}&endIndex={at(30)}"
    for name, value in {"filter": "Value gt 1", "count": 2, "form": "table"}.items():
        assert name in plant.refusal("GET", window, params={name: value}, status=400)


def test_a_long_history_comes_whole(hub):
    count = 30_000
    lines = "\n".join(f"long v={n} {START_SECONDS + n}" for n in range(count))
    hub.api.write_lines(lines, precision="s")
    hub.restart()
    expected = [event(n, n) for n in range(count)]
    assert hub.api.window("long.v") == expected
    assert hub.api.history() == {"long.v": expected}
    assert hub.api.window("long.v", at(8190), at(16390)) == expected[8190:16391]


def test_last_gives_one_event_for_each_selected_stream_that_has_any(plant):
    assert plant.last(query="*") == {"kiln": event(30, 30), "dryer": event(15, 1.5)}
    assert plant.last(ids=["KILN", "kiln", "empty", "unknown"]) == {"kiln": event(30, 30)}
    assert plant.last(ids=[]) == {}
    plant.remove_window("kiln", at(10), at(99))
    assert plant.last(query="k*") == {"kiln": event(0, 0)}


def test_history_gives_an_inclusive_window_of_each_selected_stream(plant):
    assert plant.history(query="*", start=at(10), end=at(20)) == {
        "kiln": [event(10, 10), event(20, 20)],
        "dryer": [event(15, 1.5)],
    }
    assert plant.history(ids=["kiln", "unknown"], start=at(0), end=at(0)) == {"kiln": [event(0, 0)]}
    assert plant.history(query="*", start=at(40), end=at(50)) == {}


def test_history_by_time_passes_over_streams_with_other_keys(plant):
    plant.create_stream("lots", object_type("Lot", key("Number", "Int32")))
    plant.insert("lots", [{"Number": 1}, {"Number": 2}])
    assert list(plant.history(query="*", start=at(0), end=at(0))) == ["kiln"]
    assert plant.history(ids=["lots"], start=2, end=9) == {"lots": [{"Number": 2}]}


def test_a_bad_selection_is_refused_by_name(plant):
    for route, body, cause in [
        ("last", {}, "query"),
        ("last", {"ids": "kiln"}, "ids"),
        ("last", b"{", "JSON"),
        ("history", {"query": "*", "start": "noon", "end": at(0)}, "start"),
        ("history", {"query": "nothing", "start": at(1), "end": at(0)}, "start"),
    ]:
        assert cause in plant.refusal("POST", f"/weir/v1/{route}", body, status=400)


def test_the_status_of_a_bare_hub_is_empty_and_healthy(api):
    status = api.status()
    assert (status["sources"], status["jobs"], status["tables"]) == ([], [], [])
    assert (status["store"]["state"], status["store"]["damage"]) == ("ok", [])
