import pytest
from support.access import READ, SHARE, WRITE, Member, add_access, entry, set_access
from support.client import Signup
from support.sds import event

COMMUNITIES = "/api/v1-preview/Communities"


class Sharing:
    """Tenant `default` shares stream `shared`, and not `private`, with a reader of `acme`."""

    def __init__(self, hub):
        self.host = api = hub.api
        for name in ("shared", "private"):
            api.create_stream(name, Name=f"the {name} one")
            api.update(name, [event(1, 1)])
        self.guest = Member(hub, "writer", tenant="acme")
        community = api.send("POST", COMMUNITIES, {"Name": "suppliers"}, status=201).json()
        self.id, self.role = community["Id"], community["MemberRoleId"]
        self.path = f"{COMMUNITIES}/{self.id}"
        self.search = f"/api/v1-preview/Search/Communities/{self.id}/Streams"
        api.send("PUT", f"{self.path}/Tenants/acme", status=200)
        add_access(api, "shared", entry(self.role, READ))
        self.guest.act_in(self.id)


@pytest.fixture
def sharing(hub):
    return Sharing(hub)


def test_a_member_finds_the_community_its_role_and_its_streams(hub, sharing):
    guest = sharing.guest
    assert [each["Id"] for each in guest.get(COMMUNITIES)] == [sharing.id]
    older = guest.get(f"/api/v1/tenants/acme/communities/{sharing.id}")
    assert [each["Id"] for each in older["Tenants"]] == ["default", "acme"]
    (role,) = (each for each in guest.get("/api/v1/Tenants/acme/Roles") if each["CommunityId"])
    assert (role["Id"], role["RoleTypeId"]) == (
        sharing.role,
        "f79a55da-7c76-4600-a809-0f62ca9971d9",
    )

    (found,) = guest.get(sharing.search, query="one")
    assert (found["Id"], found["TenantId"], found["NamespaceId"], found["CommunityId"]) == (
        "shared",
        "default",
        "default",
        sharing.id,
    )
    assert guest.get(found["Self"].removeprefix(hub.url) + "/Data/Last") == event(1, 1)
    assert guest.get("~/Streams/shared/Resolved")["Type"]["Id"] == "Reading"
    assert guest.get(f"{sharing.path}/Summary") == {"TotalStreams": 1, "StreamsContributed": 0}
    assert guest.stream_ids() == list(guest.last()) == list(guest.history()) == ["shared"]


def test_search_spans_namespaces_and_pages_by_link(hub, sharing):
    other = "/api/v1/Tenants/default/Namespaces/other"
    hub.api.send("POST", other, status=201)
    hub.api.send(
        "PATCH",
        f"{other}/AccessControl/Streams",
        [
            {
                "op": "add",
                "path": "/RoleTrusteeAccessControlEntries/-",
                "value": entry(sharing.role, READ),
            }
        ],
        status=204,
    )
    hub.api.write_lines("a v=1\nb v=1", namespace="other")
    found, address = [], f"{sharing.search}?pageSize=2&orderBy=id desc"
    while address:
        reply = sharing.guest.send("GET", address.removeprefix(hub.url), status=200)
        found.append([(each["NamespaceId"], each["Id"]) for each in reply.json()])
        address = reply.links.get("next", {}).get("url")
    assert found == [[("default", "shared"), ("other", "b.v")], [("other", "a.v")]]


def test_a_member_can_do_nothing_else(hub, sharing):
    guest = sharing.guest
    add_access(hub.api, "shared", entry(sharing.role, READ | WRITE))
    for path in (
        "~/Streams/private",
        "~/Streams/missing",
        "~/Types",
        "~/Types/Reading",
        "~/Streams/shared/AccessControl",
        "~/Streams/shared/Owner",
    ):
        guest.refusal("GET", path, status=403)
    guest.refusal("PUT", "~/Streams/shared/Data", [event(2, 2)], status=403)
    guest.refusal("POST", "/write", b"m v=1", status=403)
    guest.refusal("DELETE", sharing.path, status=403)
    guest.refusal("GET", "~/Streams/shared", headers={"Community-Id": None}, status=403)

    outsider = Member(hub, "administrator", tenant="rival")
    outsider.act_in(sharing.id)
    outsider.refusal("GET", "~/Streams/shared", status=403)
    outsider.refusal("GET", sharing.search, status=404)
    outsider.refusal("PUT", f"{sharing.path}/Tenants/rival", status=404)
    assert outsider.get(COMMUNITIES) == []
    roleless = Member(hub, tenant="acme")
    roleless.refusal("GET", sharing.search, status=403)


def test_a_signup_follows_what_is_shared_until_it_is_unshared(hub, sharing):
    guest = sharing.guest
    signup = Signup(guest, "shared", "private")
    assert guest.get(signup.path)["communityId"] == sharing.id
    for name in ("shared", "private"):
        hub.api.update(name, [event(2, 2)])
    hub.crash_and_restart()
    guest.url = hub.url
    assert [(each["resourceId"], each["events"]) for each in signup.read()] == [
        ("shared", [event(2, 2)])
    ]

    set_access(hub.api, "shared")
    hub.api.update("shared", [event(3, 3)])
    assert signup.read() == guest.get(sharing.search) == []
    assert not any(
        each["isAccessible"] for each in guest.get(f"{signup.path}/resources")["resources"]
    )


def test_a_signup_needs_the_header_that_it_was_made_with(hub, sharing):
    local = Member(hub, "reader")
    plain = Signup(local, "private")
    local.act_in(sharing.id)
    through = Signup(local, "shared")
    assert [each["id"] for each in local.get("~/signups")["signups"]] == [through.id]
    local.refusal("GET", plain.path, status=403)
    assert "Community-Id" in local.refusal(
        "GET", through.path, headers={"Community-Id": None}, status=403
    )


@pytest.mark.parametrize("rest", ["", "/Tenants/acme"])
def test_leaving_or_deleting_the_community_ends_access(hub, sharing, rest):
    signup = Signup(sharing.guest, "shared")
    hub.api.send("DELETE", sharing.path + rest, status=204)
    sharing.guest.refusal("GET", f"{signup.path}/updates?bookmark={signup.bookmark}", status=403)
    sharing.guest.refusal("GET", "~/Streams/shared/Data/Last", status=403)


def test_the_right_to_share_allows_only_sharing(hub, sharing):
    sharer = Member(hub, "reader")
    add_access(sharer, "private", entry(sharing.role, READ), status=403)
    add_access(hub.api, "private", entry(sharer, SHARE))
    add_access(sharer, "private", entry(sharer, WRITE), status=403)
    add_access(sharer, "private", entry(sharing.role, READ))
    assert sharing.guest.values("private") == [1]
