import re

import jsonschema
import pytest
from prometheus_client.parser import text_string_to_metric_families
from support.client import Signup
from support.sds import event


@pytest.fixture
def document(api):
    return api.get("/weir/v1/openapi.json")


def test_the_document_has_exactly_the_routes_that_the_hub_answers(hub, document):
    visitor = hub.client(logged_in=False)
    for path, operations in document["paths"].items():
        address = re.sub(r"\{\w+\}", "x", path)
        allowed = hub.api.send("OPTIONS", address, status=405).headers["Allow"].lower().split(", ")
        others = [
            each
            for each in document["paths"]
            if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", each), address, re.I)
        ]
        assert set(allowed) == {method for each in others for method in document["paths"][each]}, (
            path
        )
        for method, operation in operations.items():
            assert operation["summary"] and "{}" not in path, (method, path)
            assert [
                each["name"] for each in operation["parameters"] if each["in"] == "path"
            ] == re.findall(r"\{(\w+)\}", path)
            assert all(re.fullmatch(r"2\d\d|default", status) for status in operation["responses"])
            refused = visitor.send(method.upper(), address, status=None).status_code == 401
            assert refused == bool(operation["security"]), (method, path)

    public = {
        path
        for path, operations in document["paths"].items()
        if not all(each["security"] for each in operations.values())
    }
    assert public == {
        "/",
        "/console/{file}",
        "/weir/v1/sign-in",
        "/healthz",
        "/identity/connect/token",
        "/identity/.well-known/openid-configuration",
    }
    assert set(re.findall(r"#/components/schemas/(\w+)", str(document))) <= set(
        document["components"]["schemas"]
    )


def test_replies_fit_their_schemas(api, document):
    api.create_stream("a", PropertyOverrides=[{"SdsTypePropertyId": "Value", "Uom": "bar"}])
    signup = Signup(api, "a")
    api.update("a", [event(1, 1)])
    api.send(
        "POST",
        "~/StreamViews/a",
        {"SourceTypeId": "Reading", "TargetTypeId": "Reading"},
        status=200,
    )
    community = api.send("POST", "/api/v1/Communities", {"Name": "c"}, status=201).json()["Id"]
    ids = {
        "tenantId": "default",
        "namespaceId": "default",
        "streamId": "a",
        "streamViewId": "a",
        "typeId": "Reading",
        "signupId": signup.id,
        "clientId": "admin",
        "roleId": "reader",
        "communityId": community,
    }
    checked = 0
    for path, operations in document["paths"].items():
        content = operations.get("get", {}).get("responses", {}).get("200", {}).get("content", {})
        if "application/json" not in content or not set(re.findall(r"\{(\w+)\}", path)) <= set(ids):
            continue
        reply = api.send(
            "GET", path.format(**ids), params={"bookmark": signup.bookmark}, status=None
        )
        schema = (
            content["application/json"]["schema"]
            if reply.ok
            else {"$ref": "#/components/schemas/Error"}
        )
        jsonschema.validate(reply.json(), schema | {"components": document["components"]})
        checked += reply.ok
    assert checked > 40


def test_metrics_are_in_the_format_of_prometheus(start_hub):
    hub = start_hub("""
        [[source]]
        name = 'a "quoted" name'
        type = "simulator"
        namespace = "other"
        tag = [{ name = "t" }]
    """)
    hub.api.write_lines("m a=1,b=2")
    hub.api.wait_for_status("sources", 'a "quoted" name', state="ok")
    credentials = tuple(hub.credentials.values())
    text = hub.client(logged_in=False).send("GET", "/metrics", auth=credentials, status=200).text
    samples = {
        (each.name, *each.labels.values()): each.value
        for family in text_string_to_metric_families(text)
        for each in family.samples
    }
    assert (
        samples["weir_streams", "default", "default"]
        == samples["weir_events_total", "default", "default"]
        == 2
    )
    assert samples["weir_source_ok", 'a "quoted" name'] == samples[("weir_store_ok",)] == 1
