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


def seconds(events):
    """In these streams an event's value is its second."""
    return [each["Value"] for each in events]


def test_find_gives_the_event_at_or_next_to_an_index(plant):
    for mode, on_event, between in [
        ("Exact", [10], []),
        (1, [10], [20]),
        ("next", [20], [20]),
        (3, [10], [10]),
        ("Previous", [0], [10]),
    ]:
        assert seconds(plant.get(DATA, index=at(10), searchMode=mode)) == on_event
        assert seconds(plant.get(DATA, index=at(15), searchMode=mode)) == between
    assert plant.get(DATA, index=at(30), searchMode="Next") == []
    assert seconds(plant.get(DATA, index=at(0), searchMode=2, filter="Value gt 10")) == [20]


def test_boundaries_leave_out_add_or_calculate_the_ends(plant):
    for boundary, on_events, between in [
        ("Exact", [10, 20], [10, 20]),
        ("inside", [], [10, 20]),
        (2, [0, 10, 20, 30], [0, 10, 20, 30]),
        ("ExactOrCalculated", [10, 20], [5, 10, 20, 25]),
    ]:
        assert seconds(plant.window("kiln", at(10), at(20), boundaryType=boundary)) == on_events
        assert seconds(plant.window("kiln", at(5), at(25), boundaryType=boundary)) == between
    ends = {"startBoundaryType": "Inside", "endBoundaryType": "Outside"}
    assert seconds(plant.window("kiln", at(10), at(20), **ends)) == [20, 30]
    assert plant.window("empty", at(10), at(20), boundaryType=3) == []


def test_a_range_filters_then_skips_then_counts_in_either_direction(plant):
    def read(second, **query):
        return seconds(plant.get(DATA, startIndex=at(second), **query))

    assert read(10, count=2) == [10, 20]
    assert read(20, reversed=True) == [20, 10, 0]
    assert read(20, reversed="true", boundaryType="Outside", count=2) == [30, 20]
    assert read(0, filter="Value ne 10", skip=1, count=1) == [20]
    assert seconds(plant.get(DATA, filter="Value mod 20 eq 0")) == [0, 20]


def test_only_a_range_stops_at_a_hundred_events_by_default(plant):
    plant.update("kiln", [event(second, 1) for second in range(150)])
    assert len(plant.get(DATA, startIndex=at(0))) == 100
    assert len(plant.window("kiln")) == len(plant.get(DATA, filter="Value eq 1")) == 150


def test_a_page_ends_with_a_token_unless_it_holds_the_final_event(plant):
    first = plant.window("kiln", count=2, continuationToken="")
    assert seconds(first["Results"]) == [0, 10]
    assert first["ContinuationToken"] == "2026-03-01T08:00:10.0000000Z"
    for token in (first["ContinuationToken"], "2026-03-01 09:00:10+01:00"):
        last = plant.window("kiln", count=2, continuationToken=token)
        assert last == {"Results": [event(20, 20), event(30, 30)], "ContinuationToken": None}


def test_pages_get_past_keys_that_no_index_can_spell(api):
    api.create_stream("names", object_type("Name", key("Name", "String")))
    api.create_stream("pairs", object_type("Pair", key("A", "String"), key("B", 9, Order=1)))
    for stream, events, start, end in [
        ("names", [{"Name": name} for name in ("", "a", "~key~", "~~")], "a", "~~"),
        ("pairs", [{"A": a, "B": 1} for a in ("a", "a|b", "b", "c")], "a|2", "z|0"),
    ]:
        api.insert(stream, events)
        found, token = [], ""
        while token is not None and len(found) < 9:
            page = api.window(stream, start, end, count=1, continuationToken=token, boundaryType=2)
            found += page["Results"]
            token = page["ContinuationToken"]
        assert found == events


def test_a_table_has_a_column_for_each_property_and_omits_nothing(plant):
    window = {"startIndex": at(0), "endIndex": at(10)}
    table = plant.send("GET", DATA, params={**window, "form": "table"}, status=200).json()
    assert table == {
        "Name": "kiln",
        "Columns": [{"Name": "Timestamp", "Type": "DateTime"}, {"Name": "Value", "Type": "Double"}],
        "Rows": [[at(0), 0], [at(10), 10]],
    }
    headed = plant.get(DATA, **window, form="tableh")
    assert headed["Rows"] == [["Timestamp", "Value"], *table["Rows"]]


def test_a_parameter_that_a_read_cannot_honour_is_refused_by_name(plant):
    window = f"startIndex={at(0)}&endIndex={at(30)}"
    for path, cause in [
        (f"?{window}&count=2", "continuationToken"),
        (f"?{window}&reversed=true", "reversed"),
        (f"?{window}&skip=1", "skip"),
        (f"?{window}&boundaryType=4", "ExactOrCalculated"),
        (f"?{window}&form=csv", "form"),
        (f"?{window}&filter=Valeu gt 1", "Valeu"),
        (f"?{window}&count=0&continuationToken=", "count"),
        (f"?{window}&continuationToken=later", "continuationToken"),
        (f"?index={at(0)}&index={at(10)}", "only one"),
        (f"?index={at(0)}&{window}", "startIndex"),
        (f"?endIndex={at(0)}", "startIndex"),
        ("", "startIndex"),
        (f"/Last?{window}", "startIndex"),
        (f"/Interpolated?{window}", "count"),
        (f"/Interpolated?{window}&count=2500001", "2500000"),
        (f"/Summaries?{window}&boundaryType=Inside", "boundaryType"),
        (f"/Sampled?{window}&intervals=2", "sampleBy"),
        (f"/Sampled?{window}&intervals=2&sampleBy=Level", "Level"),
    ]:
        assert cause in plant.refusal("GET", DATA + path, status=400)


def test_the_transform_routes_serve_plain_reads_too(plant):
    query = {"startIndex": at(5), "endIndex": at(25)}
    for route, more in [
        ("", query),
        ("/First", {}),
        ("/Last", {}),
        ("/Interpolated", {**query, "count": 3}),
        ("/Summaries", query),
        ("/Sampled", {**query, "intervals": 1, "sampleBy": "value"}),
    ]:
        plain = plant.get(DATA + route, **more)
        assert plain and plain == plant.get(f"{DATA}/Transform{route}", streamViewId="", **more)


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
