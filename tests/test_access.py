import pytest
from support.access import (
    DELETE,
    ENTRIES,
    MANAGE,
    READ,
    WRITE,
    Member,
    add_access,
    clients_path,
    entry,
    set_access,
)
from support.client import Signup
from support.omf import SERIES, send_omf
from support.sds import READING, at, event

WINDOW = f"startIndex={at(0)}&endIndex={at(9)}"
TOKEN = "/identity/connect/token"


@pytest.fixture
def secret_stream(api):
    """Stream `open` as it comes, and stream `secret` for administrators only."""
    for name in ("open", "secret"):
        api.create_stream(name)
        api.update(name, [event(1, 1)])
    set_access(api, "secret")
    return api


def test_every_route_refuses_a_stream_that_the_client_has_no_right_to(hub, secret_stream):
    writer = Member(hub, "writer")
    hub.api.send(
        "POST",
        "~/StreamViews/v",
        {"SourceTypeId": "Reading", "TargetTypeId": "Reading"},
        status=200,
    )
    paths = hub.api.get("/weir/v1/openapi.json")["paths"]
    bodies = {
        "": {"TypeId": "Reading"},
        "Metadata": {},
        "AccessControl": {ENTRIES: []},
        "Owner": {"Type": 2, "ObjectId": writer.id},
    }
    tried = 0
    for path, operations in paths.items():
        head, found, rest = path.partition("/Streams/{streamId}")
        for method in operations if found and head.endswith("{namespaceId}") else ():
            body = [] if method == "patch" else bodies.get(rest.strip("/"), [])
            address = (
                f"~/Streams/secret{rest.replace('{key}', 'k')}?{WINDOW}&streamViewId=v&select=Value"
            )
            writer.refusal(method.upper(), address, body, status=403)
            tried += 1
    assert tried > 25
    assert hub.api.window("secret") == [event(1, 1)]


def test_bulk_routes_search_and_signups_leave_it_out(hub, secret_stream):
    writer = Member(hub, "writer")
    signups = [Signup(writer, "open", "secret"), Signup(writer, query="*")]
    for name in ("open", "secret"):
        hub.api.update(name, [event(2, 2)])

    assert writer.stream_ids() == ["open"]
    assert writer.send("GET", "~/Streams?query=secret", status=200).headers["Total-Count"] == "0"
    for selection in ({"query": "*"}, {"ids": ["open", "secret"]}):
        assert list(writer.last(**selection)) == list(writer.history(**selection)) == ["open"]
    resolved = writer.send("POST", "~/Bulk/Streams/Resolved", ["open", "secret"], status=207).json()
    assert [each["Id"] for each in resolved["Data"]] == ["open"]
    assert [each["StatusCode"] for each in resolved["ChildErrors"]] == [403]
    for signup in signups:
        assert [each["resourceId"] for each in signup.read()] == ["open"]
        assert list(writer.get(f"{signup.path}/snapshot")["last"]) == ["open"]
    hidden = writer.get(f"{signups[0].path}/resources", resourceFilter="Inaccessible")
    assert hidden["resources"] == [{"resourceId": "secret", "isAccessible": False}]


def test_bulk_writes_are_refused_whole(hub, secret_stream):
    writer = Member(hub, "writer")
    hub.api.write_lines("m v=1 1", precision="s")
    set_access(hub.api, "m.v", entry("writer", READ))
    writer.refusal("POST", "/write", b"new v=1\nm v=2", status=403)
    items = [{"containerid": name, "values": [event(5, 5)]} for name in ("open", "secret")]
    for action in ("create", "delete"):
        send_omf(writer, "data", items, 403, action=action)
        send_omf(
            writer,
            "container",
            [{"id": name, "typeid": "Reading", "name": "x"} for name in ("open", "secret")],
            403,
            action=action,
        )
    assert hub.api.stream_ids() == ["m.v", "open", "secret"]
    assert hub.api.values("open") == hub.api.values("m.v") == [1]


def test_the_three_roles(hub, secret_stream):
    reader, writer, administrator = (
        Member(hub, role) for role in ("reader", "writer", "administrator")
    )
    assert reader.values("open") == [1]
    reader.refusal("PUT", "~/Streams/open/Data", [event(2, 2)], status=403)
    reader.refusal("POST", "~/Streams/new", {"TypeId": "Reading"}, status=403)
    reader.refusal("POST", "/write", b"m v=1", status=403)
    reader.refusal("DELETE", "~/Streams/open", status=403)
    send_omf(reader, "type", [SERIES], 403)
    writer.update("open", [event(2, 2)])
    set_access(writer, "open", status=403)
    assert writer.get("~/Streams/open/AccessRights") == ["Read", "Write", "Delete"]
    for client in (reader, writer):
        client.refusal("GET", clients_path(), status=403)
        client.refusal("POST", clients_path(), {"RoleIds": ["administrator"]}, status=403)
        client.refusal("PUT", client.path, {"RoleIds": ["administrator"]}, status=403)
        client.refusal("POST", "/api/v1/Tenants/default/Namespaces/new", status=403)
    assert administrator.values("secret") == [1]
    administrator.refusal("POST", "/api/v1/Tenants/other", status=403)
    administrator.refusal("POST", clients_path(), {"HubWide": True}, status=403)
    administrator.refusal("POST", f"{clients_path()}/admin/Secrets", {}, status=403)
    administrator.refusal("DELETE", f"{clients_path()}/admin", status=403)


def test_a_tenant_sees_nothing_of_another(hub, secret_stream):
    stranger = Member(hub, "administrator", tenant="acme")
    for path in (
        "~",
        "~/Streams",
        "~/Streams/open/Data/Last",
        "~/signups",
        clients_path(),
        "/api/v1/Tenants/default/Roles",
        "/api/v1/Tenants/nowhere/Namespaces",
    ):
        stranger.refusal("GET", path, status=403)
    stranger.refusal("POST", "/weir/v1/last", {"query": "*"}, status=403)
    stranger.refusal("POST", "/write", b"m v=1", status=403)
    stranger.refusal("GET", f"{clients_path('acme')}/admin", status=404)
    stranger.write_lines("m v=1", tenant="acme")
    assert [each["Id"] for each in stranger.get("/api/v1/Tenants")] == ["acme"]
    assert 'tenant="default"' not in stranger.send("GET", "/metrics", status=200).text
    add_access(hub.api, "open", entry(stranger, READ), status=400)


def test_entries_for_clients_and_own_roles_and_a_denial_wins(hub, secret_stream):
    role = hub.api.send(
        "POST", "/api/v1/Tenants/default/Roles", {"Name": "contractors"}, status=201
    ).json()
    contractor, feeder = Member(hub, "contractors"), Member(hub)
    assert contractor.stream_ids() == []
    set_access(hub.api, "secret", entry(role["Id"], READ | WRITE), entry(feeder, WRITE))
    hub.crash_and_restart()
    contractor.url = feeder.url = hub.url

    feeder.update("secret", [event(2, 2)])
    feeder.refusal("GET", "~/Streams/secret/Data/Last", status=403)
    assert contractor.values("secret") == [1, 2]
    add_access(hub.api, "secret", entry(contractor, WRITE, denied=True))
    assert contractor.get("~/Streams/secret/AccessRights") == ["Read"]
    hub.api.send("DELETE", "/api/v1/Tenants/default/Roles/contractors", status=204)
    assert contractor.stream_ids() == []
    add_access(hub.api, "secret", entry("reader", READ))


def test_owners(hub, secret_stream):
    writer, reader = Member(hub, "writer"), Member(hub, "reader")
    writer.create_stream("mine")
    assert writer.get("~/Streams/mine/Owner") == {
        "Type": 2,
        "ObjectId": writer.id,
        "TenantId": "default",
    }
    set_access(writer, "mine")
    writer.update("mine", [event(1, 1)])
    hub.api.send("PUT", writer.path, {"RoleIds": ["reader"]}, status=200)
    writer.refusal("PUT", "~/Streams/mine/Data", [event(2, 2)], status=403)

    hub.api.send(
        "PUT", "~/Streams/mine/Owner", {"Type": "Client", "ObjectId": reader.id}, status=204
    )
    reader.update("mine", [event(2, 2)])
    assert reader.values("mine") == [1, 2]


def test_new_objects_start_with_their_collection_s_list(hub, secret_stream):
    reader, writer = Member(hub, "reader"), Member(hub, "writer")
    writer.refusal("PUT", "~/AccessControl/Streams", {ENTRIES: []}, status=403)
    hub.api.send(
        "PUT", "~/AccessControl/Streams", {ENTRIES: [entry(reader, WRITE | DELETE)]}, status=204
    )
    hub.restart()
    reader.url = writer.url = hub.url
    writer.refusal("POST", "~/Streams/new", {"TypeId": "Reading"}, status=403)
    reader.send("POST", "~/Streams/new", {"TypeId": "Reading"}, status=201)
    assert writer.stream_ids() == ["open"]


def test_types_and_views_have_lists_too(hub, secret_stream):
    writer = Member(hub, "writer")
    hub.api.send(
        "POST",
        "~/StreamViews/v",
        {"SourceTypeId": "Reading", "TargetTypeId": "Reading"},
        status=200,
    )
    for path in ("~/Types/Reading", "~/StreamViews/v"):
        hub.api.send("PUT", f"{path}/AccessControl", {ENTRIES: []}, status=204)
    hub.crash_and_restart()
    writer.url = hub.url
    for path in ("~/Types/Reading", "~/StreamViews/v"):
        writer.refusal("GET", path, status=403)
        writer.refusal("DELETE", path, status=403)
        assert writer.get(path.rpartition("/")[0]) == []
    writer.refusal("POST", "~/Types/Reading", READING, status=403)
    writer.refusal("POST", "~/Streams/new", {"TypeId": "Reading"}, status=403)
    assert writer.values("open") == [1]


def test_a_stale_version_of_a_list_is_refused(secret_stream):
    api, path = secret_stream, "~/Streams/open/AccessControl"
    version = {"If-Match": api.send("GET", path, status=200).headers["ETag"]}
    patch = [
        {
            "op": "replace",
            "path": f"/{ENTRIES.lower()}/0/AccessRights",
            "value": "Read, ManageAccessControl",
        }
    ]
    api.send("PATCH", path, patch, headers=version, status=204)
    api.refusal("PATCH", path, patch, headers=version, status=412)
    assert api.get(path)[ENTRIES][0]["AccessRights"] == READ | MANAGE
    assert "no role 'nobody'" in api.refusal(
        "PUT", path, {ENTRIES: [entry("nobody", READ)]}, status=400
    )
    assert ENTRIES in api.refusal("PUT", path, {}, status=400)


def test_taking_a_right_away_stops_tokens_and_signups_that_exist(hub, secret_stream):
    reader = Member(hub, "reader")
    signup = Signup(reader, "open")
    hub.api.update("open", [event(2, 2)])
    add_access(hub.api, "open", entry(reader, READ, denied=True))
    assert signup.read() == signup.read(signup.first_bookmark) == []
    reader.refusal("GET", "~/Streams/open/Data/Last", status=403)


@pytest.mark.parametrize(
    ("method", "rest", "body"),
    [("DELETE", "", None), ("PUT", "", {"Enabled": False}), ("DELETE", "/Secrets/1", None)],
)
def test_revoking_a_client_ends_its_tokens_and_its_logins(hub, method, rest, body):
    reader = Member(hub, "reader", Id="reader-1")
    signup = Signup(reader, "open")
    assert hub.api.send(method, reader.path + rest, body, status=None).ok
    reader.refusal("GET", f"{signup.path}/updates?bookmark={signup.bookmark}", status=401)
    reader.send(
        "POST", TOKEN, data={"grant_type": "client_credentials", **reader.credentials}, status=400
    )
    hub.api.refusal("POST", clients_path(), {"Id": "Reader-1"}, status=409)
    hub.api.send("PUT", reader.path, {"Enabled": True}, status=None)
    reader.refusal("GET", "~/Streams", status=401)


def test_a_signup_is_its_owner_s(hub):
    owner, other = Member(hub, "reader"), Member(hub, "writer")
    signup = Signup(owner, "a")
    for rest in (
        "",
        "/owner",
        "/resources",
        "/snapshot",
        f"/updates?bookmark={signup.bookmark}",
        f"/events?bookmark={signup.bookmark}",
    ):
        other.refusal("GET", signup.path + rest, status=403)
    other.refusal("DELETE", signup.path, status=403)
    assert other.get("~/signups") == {"signups": []}
    assert [each["id"] for each in hub.api.get("~/signups")["signups"]] == [signup.id]
    hub.api.refusal("GET", f"{signup.path}/updates?bookmark={signup.bookmark}", status=403)


def test_secrets_are_shown_once_and_stored_nowhere(hub):
    member = Member(hub, "reader", AccessTokenLifetime=60)
    second = hub.api.send(
        "POST", f"{member.path}/Secrets", {"Description": "next"}, status=201
    ).json()["Secret"]
    form = {"grant_type": "client_credentials", "client_id": member.id, "client_secret": second}
    assert member.send("POST", TOKEN, data=form, status=200).json()["expires_in"] == 60
    shown = str([hub.api.get(clients_path()), hub.api.get(f"{member.path}/Secrets")]) + hub.stderr
    stored = b"".join(file.read_bytes() for file in hub.data.rglob("*") if file.is_file())
    for secret in (second, member.credentials["client_secret"]):
        assert secret not in shown and secret.encode() not in stored


def test_an_administrator_cannot_lock_itself_out(api):
    admin = f"{clients_path()}/admin"
    for body in ({"Enabled": False}, {"RoleIds": ["writer"]}, {"HubWide": False}):
        api.refusal("PUT", admin, body, status=409)
    api.refusal("DELETE", admin, status=409)
    api.refusal("DELETE", f"{admin}/Secrets/1", status=409)


def test_failed_logins_are_limited_on_every_route_that_takes_a_secret(hub):
    victim, guesser = Member(hub, "writer"), hub.client(logged_in=False)
    guess = {"grant_type": "client_credentials", "client_id": victim.id, "client_secret": "guess"}
    replies = [guesser.send("POST", TOKEN, data=guess, status=None) for _ in range(25)]
    assert [reply.status_code for reply in replies[:10]] == [400] * 10
    assert next(reply for reply in replies if reply.status_code == 429).headers["Retry-After"]
    statuses = {
        guesser.send("POST", "/write", b"m v=1", auth=(victim.id, "guess"), status=None).status_code
        for _ in range(3)
    }
    assert 429 in statuses
    victim.write_lines("m v=1")
    hub.api.log_in(hub.credentials)
