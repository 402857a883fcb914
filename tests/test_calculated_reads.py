"""Calculated events, summaries, samples and joins."""

import pytest
from support.sds import READING, at, event, key, member, object_type, series_type

DATA = "~/Streams/s/Data"
JOINS = "~/Bulk/Streams/Data/Joins"
CONTINUOUS, LEADING, TRAILING, DISCRETE, NULLABLE_LEADING, NULLABLE_TRAILING = range(6)
PHASE = {"Id": "Phase", "SdsTypeCode": 609, "Properties": [{"Id": "Firing", "Value": 1}]}


def calculated(api, stream, *seconds):
    events = api.get(f"~/Streams/{stream}/Data/Interpolated", index=[at(s) for s in seconds])
    return [each["Value"] for each in events]


def test_each_type_of_value_is_interpolated_in_its_own_way(api):
    cases = {
        "Double": (1, 2, 1.25),
        "Single": (1, 2, 1.25),
        "Decimal": (0.1, 0.5, 0.2),
        "Int32": (0, -10, -3),
        "UInt64": (2**64 - 1, 2**64 - 5, 2**64 - 2),
        "NullableDouble": (1, None, None),
        "NullableInt32": (0, 4, 1),
        "DateTime": (at(0), at(8), at(2)),
        "TimeSpan": ("00:00:00", "04:00:00", "01:00:00"),
        "Boolean": (True, False, True),
        "String": ("a", "a", None),
        "Int32Array": ([1], [1], None),
        "Phase": (1, 1, 0),
    }
    members = [member(name, PHASE if name == "Phase" else name) for name in cases]
    api.create_stream("s", object_type("All", key("Key", "Int32"), *members))
    left, right, expected = ({name: case[i] for name, case in cases.items()} for i in range(3))
    api.insert("s", [{"Key": 0, **left}, {"Key": 4, **right}])
    first, third = api.get(f"{DATA}/Interpolated", index=[1, 3])
    assert first == {"Key": 1, **expected}
    assert third["Boolean"] is False


def test_each_mode_gives_its_events_before_between_and_after(api):
    for mode, expected in [
        (CONTINUOUS, [1, 2, None, None, 7]),
        (LEADING, [1, 1, 3, None, 7]),
        (TRAILING, [1, 3, None, 7, 7]),
        (DISCRETE, []),
        (NULLABLE_LEADING, [None, 2, 3, None, None]),
        (NULLABLE_TRAILING, [None, 2, None, 7, None]),
    ]:
        api.create_stream(f"s{mode}", series_type("NullableDouble"), InterpolationMode=mode)
        api.insert(f"s{mode}", [event(10, 1), event(20, 3), event(30, None), event(40, 7)])
        assert calculated(api, f"s{mode}", 5, 15, 25, 35, 45) == expected
        assert calculated(api, f"s{mode}", 20, 10) == [3, 1]


def test_extrapolation_says_on_which_sides_there_are_events(api):
    for mode, expected in [("All", [1, 3]), ("None", []), ("Forward", [3]), ("Backward", [1])]:
        api.create_stream(mode, ExtrapolationMode=mode)
        assert calculated(api, mode, 0, 30) == []
        api.insert(mode, [event(10, 1), event(20, 3)])
        assert calculated(api, mode, 0, 30) == expected


def test_the_most_specific_mode_wins_but_a_discrete_type_beats_all(api):
    members = [
        key("Key", "Int32"),
        member("ByStream", "Double"),
        member("ByProperty", "Double", InterpolationMode=CONTINUOUS),
        member("ByOverride", "Double", InterpolationMode=CONTINUOUS),
    ]
    modes = {
        "InterpolationMode": TRAILING,
        "PropertyOverrides": [{"SdsTypePropertyId": "byoverride", "InterpolationMode": DISCRETE}],
    }
    names = [each["Id"] for each in members]
    api.create_stream("s", object_type("T", *members, InterpolationMode=LEADING), **modes)
    api.insert("s", [dict.fromkeys(names, 2), dict.fromkeys(names, 4)])
    assert api.get(f"{DATA}/Interpolated", index=3, form="table")["Rows"] == [[3, 4, 3, 0]]

    discrete = {**READING, "InterpolationMode": DISCRETE}
    api.create_stream("d", discrete, InterpolationMode=CONTINUOUS)
    api.insert("d", [event(0, 1), event(20, 3)])
    assert calculated(api, "d", 10) == []


def test_evenly_spaced_indexes_include_both_ends(api):
    for code, start, end, count, expected in [
        ("Int32", 0, 10, 4, [0, 3, 7, 10]),
        ("Int64", -(2**63), 2**63 - 1, 3, [-(2**63), 0, 2**63 - 1]),
        ("Double", -1, 0.5, 4, [-1, -0.5, 0, 0.5]),
        ("Decimal", 1, 2, 3, [1, 1.5, 2]),
        ("Byte", 5, 9, 1, [5]),
    ]:
        api.create_stream(code, object_type(f"By{code}", key("Key", code)))
        api.insert(code, [{"Key": 1}])
        query = {"startIndex": start, "endIndex": end, "count": count}
        found = api.get(f"~/Streams/{code}/Data/Interpolated", **query)
        assert [each["Key"] for each in found] == expected


def test_nothing_is_calculated_along_a_compound_or_text_key(api):
    api.create_stream("pair", object_type("Pair", key("A", 9), key("B", 9, Order=1)))
    api.create_stream("name", object_type("Name", key("Name", "String")))
    for stream, index, cause in [("pair", "1|1", "compound"), ("name", "a", "String")]:
        for route in ("/Interpolated?count=2&", "/Summaries?", "?boundaryType=3&"):
            path = f"~/Streams/{stream}/Data{route}startIndex={index}&endIndex={index}"
            assert cause in api.refusal("GET", path, status=400)


def summaries(api, start, end, **query):
    return api.get(f"{DATA}/Summaries", startIndex=at(start), endIndex=at(end), **query)


def figures(summary, name="Value"):
    return {statistic: values[name] for statistic, values in summary["Summaries"].items()}


def test_a_summary_has_the_published_figures(api):
    api.create_stream("s")
    api.insert("s", [event(0, 10), event(3600, 20), event(10800, 40)])
    (summary,) = summaries(api, 0, 10800)
    assert (summary["Start"], summary["End"]) == (event(0, 10), event(10800, 40))
    assert summary["Summaries"]["Count"] == {"Timestamp": 3, "Value": 3}
    assert figures(summary) == {
        "Count": 3,
        "Minimum": 10,
        "Maximum": 40,
        "Range": 30,
        "Total": 45,
        "Mean": 22.5,
        "StandardDeviation": 10.606601717798213,
        "PopulationStandardDeviation": 7.5,
        "WeightedMean": 25,
        "WeightedStandardDeviation": 10,
        "WeightedPopulationStandardDeviation": 7.0710678118654755,
        "Skewness": 0,
        "Kurtosis": -2,
    }
    thirds = [figures(each) for each in summaries(api, 0, 10800, count=3)]
    assert [(each["Count"], each["Minimum"]) for each in thirds] == [(2, 10), (1, 20), (1, 40)]

    header, row = summaries(api, 0, 10800, form="tableh")["Rows"]
    cells = dict(zip(header, row, strict=True))
    assert (cells["Start"], cells["End"], cells["Mean.Value"]) == (at(0), at(10800), 22.5)

    (filtered,) = summaries(api, 0, 10800, filter="Value lt 40")
    assert (filtered["End"], figures(filtered)["Total"]) == (event(10800, 20), 35)


def test_an_undefined_figure_is_null(api):
    api.create_stream("s")
    (empty,) = summaries(api, 0, 10)
    assert (empty["Start"], set(figures(empty).values())) == (None, {0, None})
    api.insert("s", [event(second, 0.1) for second in range(11)])
    flat = figures(*summaries(api, 0, 10))
    assert (flat["Mean"], flat["StandardDeviation"], flat["Skewness"]) == (0.1, 0, None)


def test_weights_follow_the_mode_and_pass_over_nulls(api):
    modes = {CONTINUOUS: 2, LEADING: 7 / 3, TRAILING: 31 / 5}
    modes |= {NULLABLE_LEADING: 8 / 3, NULLABLE_TRAILING: 30 / 5}
    members = [member(f"M{mode}", "NullableDouble", InterpolationMode=mode) for mode in modes]
    api.create_stream("s", object_type("T", key("Timestamp", "DateTime"), *members))
    for second, value in [(0, 1), (1, 3), (3, None), (7, 7)]:
        api.insert("s", [{"Timestamp": at(second), **{f"M{mode}": value for mode in modes}}])
    (summary,) = summaries(api, 0, 7)
    for mode, mean in modes.items():
        found = figures(summary, f"M{mode}")
        assert (found["Count"], found["Total"]) == (3, 7)
        assert found["WeightedMean"] == pytest.approx(mean)


def test_summaries_cover_numbers_booleans_and_times_only(api):
    members = [member("Phase", PHASE), member("Step", 14, InterpolationMode=DISCRETE)]
    members += [member(code, code) for code in ("Boolean", "DateTime", "String")]
    api.create_stream("s", object_type("T", key("Timestamp", "DateTime"), *members))
    api.insert("s", [{"Timestamp": at(n), "Boolean": n > 0, "DateTime": at(n)} for n in (0, 4)])
    (summary,) = summaries(api, 0, 4)
    assert summary["Summaries"]["Mean"] == {"Boolean": 0.5, "DateTime": at(2)}
    assert summary["Summaries"]["Range"] == {"Boolean": 1, "DateTime": "00:00:04"}


def test_a_sample_keeps_the_ends_and_peaks_of_each_interval(api):
    api.create_stream("s")
    values = [5, 4, 9, 1, 3, 5, 5, 6, 7, 7, 8]
    api.insert("s", [event(second, value) for second, value in enumerate(values)])
    query = {"startIndex": at(0), "endIndex": at(10), "intervals": 2, "sampleBy": "VALUE"}
    kept = [event(second, values[second]) for second in (0, 2, 3, 4, 5, 10)]
    assert api.get(f"{DATA}/Sampled", **query) == kept


@pytest.fixture
def pair(api):
    api.create_stream("a", InterpolationMode=DISCRETE)
    api.create_stream("b")
    api.insert("a", [event(0, 1), event(20, 3)])
    api.insert("b", [event(10, 50), event(20, 60)])
    return api


def values_in(rows):
    return [values_in(row) if isinstance(row, list) else row and row["Value"] for row in rows]


def test_each_join_mode_lays_the_streams_side_by_side(pair):
    query = {"streams": "a,B", "startIndex": at(0), "endIndex": at(30)}
    for mode, expected in [
        ("Inner", [[3, 60]]),
        (1, [[1, None], [None, 50], [3, 60]]),
        ("interpolated", [[1, 50], [2, 50], [3, 60]]),
        ("MergeLeft", [1, 50, 3]),
        (4, [1, 50, 60]),
    ]:
        assert values_in(pair.get(JOINS, joinMode=mode, **query)) == expected
    narrowed = pair.get(JOINS, joinMode=1, filter="Value gt 1", count=1, **query)
    assert narrowed == [[None, event(10, 50)]]


def test_a_posted_join_gives_each_stream_its_own_window(pair):
    body = [
        {"StreamId": "a", "Options": {"StartIndex": at(0), "StartBoundaryType": "Inside"}},
        {"StreamId": "b", "Options": {"EndIndex": at(30), "Count": 1, "Filter": ""}},
    ]
    rows = pair.send("POST", f"{JOINS}?joinMode=outer", body, status=200).json()
    assert values_in(rows) == [[None, 50], [3, None]]


def test_a_bad_join_is_refused_by_name(pair):
    pair.create_stream("text", series_type("String"))
    for query, status, cause in [
        ("streams=a,text", 400, "one type"),
        ("streams=a,lost", 404, "lost"),
        ("streams=a,b&joinMode=Left", 400, "MergeLeft"),
        ("streams=a,b&form=table", 400, "form"),
        ("streams=" + "a," * 1001, 400, "1000"),
        ("", 400, "streams"),
    ]:
        path = f"{JOINS}?startIndex={at(0)}&endIndex={at(30)}&{query}"
        assert cause in pair.refusal("GET", path, status=status)
    body = [{"StreamId": "a", "Options": {"EndIndex": "noon"}}]
    assert "EndIndex" in pair.refusal("POST", JOINS, body, status=400)
