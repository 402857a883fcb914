"""Tenants and namespaces."""

from support.client import Signup

ACME = "/api/v1/Tenants/acme"


def test_the_first_start_creates_the_default_tenant_and_namespace(api):
    assert api.get("/api/v1/Tenants/default")["Id"] == "default"
    assert [each["Id"] for each in api.get("/api/v1/Tenants/default/Namespaces")] == ["default"]


def test_creating_is_repeatable_and_survives_a_kill(hub):
    api = hub.api
    api.refusal("POST", f"{ACME}/Namespaces/Gent", status=404)
    for status in (201, 200):
        api.send("POST", ACME, status=status)
        api.send("POST", f"{ACME}/Namespaces/Gent", status=status)
    hub.crash_and_restart()
    assert api.get(f"{ACME}/Namespaces/gent")["Id"] == "Gent"


def test_namespaces_share_nothing(hub):
    api = hub.api
    api.send("POST", ACME, status=201)
    api.send("POST", f"{ACME}/Namespaces/default", status=201)
    signup = Signup(api, "kiln.v")
    api.write_lines('kiln v="there"', tenant="acme")
    api.write_lines("kiln v=1")
    hub.restart()

    assert api.values("kiln.v") == [1]
    there = api.send("POST", "/weir/v1/last?tenant=acme", {"query": "*"}, status=200).json()
    assert there["kiln.v"]["Value"] == "there"
    assert [entry["events"][0]["Value"] for entry in signup.read()] == [1]
    api.refusal("GET", f"{ACME}/Namespaces/default/signups/{signup.id}", status=404)


def test_an_unknown_tenant_or_namespace_is_named(api):
    assert "acme" in api.refusal("GET", f"{ACME}/Namespaces/default/Streams", status=404)
    assert "gent" in api.refusal("POST", "/write?namespace=gent", b"m v=1", status=404)


def test_an_id_that_is_no_folder_name_is_refused(api):
    for name in ("a%2Fb", "%20", "a%00b", "x" * 300):
        api.refusal("POST", f"/api/v1/Tenants/{name}", status=400)
        api.refusal("POST", f"/api/v1/Tenants/default/Namespaces/{name}", status=400)
