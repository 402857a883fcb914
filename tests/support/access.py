"""Clients, tenants and access lists."""

from typing import Any

from support.client import Client, Json, stream_path
from support.hub import Hub

READ, WRITE, DELETE, MANAGE, SHARE = 1, 2, 4, 8, 16
ENTRIES = "RoleTrusteeAccessControlEntries"


def clients_path(tenant: str = "default") -> str:
    return f"/api/v1/Tenants/{tenant}/ClientCredentialClients"


class Member(Client):
    """A new client, logged in. Its `~` is still the default tenant's namespace."""

    def __init__(self, hub: Hub, *roles: str, tenant: str = "default", **members: Any) -> None:
        super().__init__(hub.url)
        if tenant != "default":
            for path in ("", "/Namespaces/default"):
                hub.api.send("POST", f"/api/v1/Tenants/{tenant}{path}", status=None)
        body = {"RoleIds": roles, **members}
        made = hub.api.send("POST", clients_path(tenant), body, status=201).json()
        self.id = made["Client"]["Id"]
        self.path = f"{clients_path(tenant)}/{self.id}"
        self.credentials = {"client_id": self.id, "client_secret": made["Secret"]}
        self.log_in(self.credentials)

    def act_in(self, community: str) -> None:
        self._session.headers["Community-Id"] = community


def entry(who: Member | str, rights: int, denied: bool = False) -> Json:
    """`who` is a client, or a role's name or id."""
    kind, name = (3, who) if isinstance(who, str) else (2, who.id)
    trustee = {"Type": kind, "ObjectId": name, "TenantId": None}
    return {"Trustee": trustee, "AccessType": int(denied), "AccessRights": rights}


def set_access(api: Client, stream: str, *entries: Json, status: int = 204) -> None:
    api.send("PUT", stream_path(stream, "/AccessControl"), {ENTRIES: entries}, status=status)


def add_access(api: Client, stream: str, new_entry: Json, status: int = 204) -> None:
    patch = [{"op": "add", "path": f"/{ENTRIES}/-", "value": new_entry}]
    api.send("PATCH", stream_path(stream, "/AccessControl"), patch, status=status)
