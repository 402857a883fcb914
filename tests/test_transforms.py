"""Reads through stream views and in other units, changing a stream's type, and Patch."""

import pytest
from support.client import Signup
from support.sds import at, key, member, object_type

DATA = "~/Streams/kiln/Data"
PLACE = object_type("Place", member("X", "Int32"), member("Y", "Int32"))
KILN = object_type(
    "Kiln",
    key("At", "DateTime"),
    member("Temp", "Double", Uom="degree Celsius"),
    member("Load", "NullableInt32", Uom="t"),
    member("Note", "String"),
    member("Place", PLACE),
)
EVENTS = [
    {"At": at(0), "Temp": 2.5, "Load": 2, "Note": "cold", "Place": {"X": 1, "Y": 2}},
    {"At": at(10), "Temp": 100, "Load": None, "Note": None, "Place": None},
]
WINDOW = {"startIndex": at(0), "endIndex": at(10)}


@pytest.fixture
def kiln(api):
    api.create_stream("kiln", KILN)
    api.insert("kiln", EVENTS)
    return api


def create_view(api, target, *pairs, source="Kiln"):
    """The view has the id of its target type. A pair may have an inner view as its third."""
    api.create_type(target)
    names = ["SourceId", "TargetId", "SdsStreamView"]
    properties = [dict(zip(names, pair, strict=False)) for pair in pairs]
    view = {"SourceTypeId": source, "TargetTypeId": target["Id"], "Properties": properties}
    api.send("POST", f"~/StreamViews/{target['Id']}", view, status=200)
    return target["Id"]


def whole_degrees(api):
    members = [member("Added", "Guid"), member("load", "Double"), member("Degrees", "Int16")]
    target = object_type("Whole", key("Time", "DateTime"), *members, InterpolationMode=1)
    return create_view(api, target, ("temp", "Degrees"))


NIL = "00000000-0000-0000-0000-000000000000"
WHOLE_EVENTS = [
    {"Time": at(0), "Added": NIL, "load": 2, "Degrees": 3},
    {"Time": at(10), "Added": NIL, "load": 0, "Degrees": 100},
]


def test_a_view_matches_listed_properties_then_names_then_places(kiln):
    view = whole_degrees(kiln)
    assert kiln.get(f"~/StreamViews/{view}/Map") == {
        "SourceTypeId": "Kiln",
        "TargetTypeId": "Whole",
        "Properties": [
            {"SourceId": "At", "TargetId": "Time", "Mode": 4},
            {"SourceId": "Temp", "TargetId": "Degrees", "Mode": 4 | 8 | 16},
            {"SourceId": "Load", "TargetId": "load", "Mode": 16},
            {"SourceId": "Note", "Mode": 2},
            {"SourceId": "Place", "Mode": 2},
            {"TargetId": "Added", "Mode": 1},
        ],
    }
    assert kiln.get(f"{DATA}/Transform", streamViewId=view, **WINDOW) == WHOLE_EVENTS


def test_every_read_through_a_view_has_the_target_type_and_its_modes(kiln):
    view = whole_degrees(kiln)

    def read(route, **query):
        return kiln.get(f"{DATA}/Transform{route}", streamViewId=view, **query)

    assert [read("/First"), read("/Last")] == WHOLE_EVENTS
    assert read("", filter="Degrees eq 3") == WHOLE_EVENTS[:1]
    assert read("/Interpolated", index=at(9)) == [{**WHOLE_EVENTS[0], "Time": at(9)}]
    assert read("/Sampled", sampleBy="Degrees", intervals=1, **WINDOW) == WHOLE_EVENTS
    assert read("/Summaries", **WINDOW)[0]["Summaries"]["WeightedMean"]["Degrees"] == 3


def test_a_type_with_every_property_renamed_maps_fully(kiln):
    renamed = [{**each, "Id": each["Id"] + "2"} for each in KILN["Properties"]]
    view = create_view(kiln, object_type("Renamed", *renamed))
    expected = [{name + "2": value for name, value in each.items()} for each in EVENTS]
    assert kiln.get(f"{DATA}/Transform", streamViewId=view, **WINDOW) == expected


def test_an_inner_view_maps_a_nested_object(kiln):
    spot = object_type("Spot", member("North", "NullableDouble"))
    inner = {"SourceTypeId": "Place", "TargetTypeId": "Spot"}
    inner["Properties"] = [{"SourceId": "Y", "TargetId": "North"}]
    target = object_type("Placed", key("At", "DateTime"), member("Spot", spot))
    view = create_view(kiln, target, ("Place", "Spot", inner))
    found = kiln.get(f"{DATA}/Transform", streamViewId=view, **WINDOW)
    assert [each["Spot"] for each in found] == [{"North": 2}, None]


def test_a_view_that_cannot_give_the_right_events_is_refused_by_name(kiln):
    time = key("At", "DateTime")
    kiln.update("kiln", [{"At": at(5), "Temp": 300}])
    for view, cause in [
        (create_view(kiln, object_type("Tiny", time, member("Temp", "Byte"))), at(5)),
        (create_view(kiln, object_type("Text", time, member("T", 18)), ("Temp", "T")), "String"),
        (create_view(kiln, object_type("ByLoad", key("Load", "Int32"))), "key"),
        (create_view(kiln, object_type("Other", time), source="Tiny"), "has type 'Kiln'"),
    ]:
        query = {"streamViewId": view, **WINDOW}
        assert cause in kiln.refusal("GET", f"{DATA}/Transform", params=query, status=400)
        status = 409 if view == "Other" else 400
        path = f"~/Streams/kiln/Type?streamViewId={view}"
        assert cause in kiln.refusal("PUT", path, status=status)
    assert kiln.get("~/StreamViews/Text/Map")["Properties"][1]["Mode"] == 4 | 32
    assert "lost" in kiln.refusal("GET", f"{DATA}/Transform/Last?streamViewId=lost", status=404)
    assert kiln.window("kiln")[::2] == EVENTS


def test_a_view_that_names_a_missing_property_is_not_created(kiln):
    view = {"SourceTypeId": "Kiln", "TargetTypeId": "Kiln"}
    view["Properties"] = [{"SourceId": "Temp", "TargetId": "Heat"}]
    assert "Heat" in kiln.refusal("POST", "~/StreamViews/v", view, status=400)
    assert kiln.get("~/StreamViews") == []


def test_lists_of_types_streams_and_views_take_a_filter(kiln):
    whole_degrees(kiln)
    kiln.create_stream("dryer", Name="Dryer 1")
    for kind, text, ids in [
        ("Streams", "startswith(name,'DRY') and year(ModifiedDate) gt 2000", ["dryer"]),
        ("Types", "length(Id) eq 5", ["Place", "Whole"]),
        ("StreamViews", "SourceTypeId ne 'kiln'", []),
    ]:
        assert [each["Id"] for each in kiln.get(f"~/{kind}", filter=text)] == ids
    assert "Colour" in kiln.refusal("GET", "~/Streams?filter=Colour eq 'red'", status=400)


def test_a_stream_takes_the_type_of_a_view_with_its_events_and_overrides(hub, kiln):
    stream = kiln.get("~/Streams/kiln")
    stream["Indexes"] = [{"SdsTypePropertyId": name} for name in ("Temp", "Note")]
    stream["PropertyOverrides"] = [{"SdsTypePropertyId": n, "Uom": "K"} for n in ("Temp", "Note")]
    kiln.send("PUT", "~/Streams/kiln", stream, status=204)
    kiln.send("PUT", f"~/Streams/kiln/Type?streamViewId={whole_degrees(kiln)}", status=204)
    hub.restart()

    assert hub.api.window("kiln") == WHOLE_EVENTS
    stream = hub.api.get("~/Streams/kiln")
    assert (stream["TypeId"], stream["Indexes"]) == ("Whole", [{"SdsTypePropertyId": "Degrees"}])
    assert [each["SdsTypePropertyId"] for each in stream["PropertyOverrides"]] == ["Degrees"]
    hub.api.send("PUT", "~/Streams/kiln", stream, status=204)


def in_units(api, route, units, **query):
    body = [{"SdsTypePropertyId": name, "Uom": unit} for name, unit in units.items()]
    return api.send("POST", f"{DATA}/Transform{route}", body, params=query, status=200).json()


def test_a_posted_read_converts_units_before_it_filters_or_calculates(kiln):
    units = {"temp": "°F", "Load": "kilogram"}
    found = in_units(kiln, "", units, **WINDOW)
    assert [(each["Temp"], each.get("Load")) for each in found] == [(36.5, 2000), (212, None)]
    assert in_units(kiln, "/Last", units)["Temp"] == 212
    assert in_units(kiln, "", units, filter="Temp gt 200") == found[1:]
    assert in_units(kiln, "/Summaries", units, **WINDOW)[0]["Summaries"]["Range"]["Temp"] == 175.5
    view = whole_degrees(kiln)
    assert in_units(kiln, "/Last", {"Degrees": "K"}, streamViewId=view)["Degrees"] == 373


def test_the_unit_on_the_stream_overrides_that_on_the_type(kiln):
    overrides = [{"SdsTypePropertyId": "Temp", "Uom": "kelvin"}]
    kiln.send(
        "PUT", "~/Streams/kiln", {"TypeId": "Kiln", "PropertyOverrides": overrides}, status=204
    )
    assert in_units(kiln, "/Last", {"Temp": "°C"})["Temp"] == -173.15


def test_a_conversion_that_cannot_be_made_is_refused_by_name(kiln):
    for name, unit, cause in [
        ("Temp", "meter", "Length"),
        ("Temp", "Kelvin", "letter case"),
        ("Temp", None, "Uom"),
        ("Note", "K", "no Uom"),
        ("Level", "m", "Level"),
    ]:
        body = [{"SdsTypePropertyId": name, "Uom": unit}]
        assert cause in kiln.refusal("POST", f"{DATA}/Transform/First", body, status=400)


def test_units_and_quantities_are_listed_and_found(api):
    assert len(api.get("~/Units")) == 100
    assert len(api.get("~/Units", count=1000)) > 200
    foot = api.get("~/Units/Foot")
    assert foot == {
        "Id": "foot",
        "Abbreviation": "ft",
        "Name": "foot",
        "DisplayName": "foot",
        "QuantityId": "Length",
        "ConversionFactor": 0.3048,
        "ConversionOffset": 0,
    }
    assert api.get("~/Units", filter="ConversionFactor eq 0.3048 and Abbreviation eq 'FT'") == [
        foot
    ]
    assert api.get("~/Quantities/Length/Units/foot") == foot
    assert foot in api.get("~/Quantities/length/Units")
    speed = api.get("~/Quantities/Speed")
    assert speed["BaseUom"]["Id"] == "meter per second"
    assert speed["Dimensions"] == [1, 0, -1, 0, 0, 0, 0]
    assert speed in api.get("~/Quantities")
    for path in ("Units/cubit", "Quantities/Luck", "Quantities/Mass/Units/foot"):
        api.refusal("GET", f"~/{path}", status=404)


def test_a_patch_changes_only_the_selected_properties_and_reaches_consumers(kiln):
    signup = Signup(kiln, "kiln")
    patch = [{"At": at(0), "Temp": 9, "Note": "ignored"}]
    kiln.send("PATCH", f"{DATA}?select=temp, PLACE", patch, status=204)
    patched = {**EVENTS[0], "Temp": 9, "Place": None}
    assert kiln.window("kiln") == [patched, EVENTS[1]]
    (entry,) = signup.read()
    assert (entry["operation"], entry["events"][0]["Note"]) == ("Replace", "cold")

    kiln.send("PATCH", f"{DATA}?selectExpression=At,Load", [{"At": at(10), "Load": 0}], status=204)
    assert kiln.get(f"{DATA}/Last") == {**EVENTS[1], "Load": 0}


def test_a_bad_patch_changes_nothing(kiln):
    patch = [{"At": at(0), "Temp": 9}, {"At": at(1), "Temp": 9}]
    for query, status, cause in [
        ("select=Temp", 404, at(1)),
        ("select=Tmep", 400, "Tmep"),
        ("", 400, "select"),
    ]:
        assert cause in kiln.refusal("PATCH", f"{DATA}?{query}", patch, status=status)
    assert kiln.window("kiln") == EVENTS
