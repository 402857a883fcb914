"""A client for the hub's HTTP routes."""

import json
from typing import Any
from urllib.parse import quote

import requests

from support.sds import READING
from support.waiting import PATIENCE_SECONDS, wait_until

Json = Any


def stream_path(stream: str, rest: str = "") -> str:
    return f"~/Streams/{quote(stream, safe='')}{rest}"


class Client:
    """A path that starts with `~` lies in tenant `default`, namespace `default`.

    Every call asserts the reply's status. A body of bytes is sent as it is, any other as JSON.
    """

    def __init__(self, url: str = "", token: str | None = None) -> None:
        self.url = url
        self.token = token
        self._session = requests.Session()
        self._session.trust_env = False

    def close(self) -> None:
        self._session.close()

    def log_in(self, credentials: dict[str, str]) -> None:
        self.token = None
        form = {"grant_type": "client_credentials", **credentials}
        reply = self.send("POST", "/identity/connect/token", data=form, status=200)
        self.token = reply.json()["access_token"]

    def send(
        self, method: str, path: str, body: Json = None, *, status: int | None, **options: Any
    ) -> requests.Response:
        """With a `status` of None, any will do. The options are those of `requests`."""
        if path.startswith("~"):
            path = "/api/v1/Tenants/default/Namespaces/default" + path[1:]
        if body is not None:
            options["data"] = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        headers |= options.pop("headers", {})
        reply = self._session.request(
            method, self.url + path, headers=headers, timeout=PATIENCE_SECONDS, **options
        )
        assert status in (None, reply.status_code), (
            f"{method} {path[:200]} gave {reply.status_code}, not {status}: {reply.text[:1000]}"
        )
        return reply

    def get(self, path: str, **query: Json) -> Json:
        verbose = {"Accept-Verbosity": "verbose"}
        return self.send("GET", path, params=query, headers=verbose, status=200).json()

    def refusal(
        self, method: str, path: str, body: Json = None, *, status: int, **options: Any
    ) -> str:
        """Checks the form of an error, and returns all that it says about the cause."""
        reply = self.send(method, path, body, status=status, **options)
        assert reply.headers["Content-Type"] == "application/json"
        error = reply.json()
        assert error["Error"] and error["OperationId"] == reply.headers["Operation-Id"]
        return " ".join([error["Error"], error["Reason"], *error["Parameters"].values()])

    # Definitions

    def create_type(self, definition: Json) -> Json:
        path = f"~/Types/{quote(definition['Id'], safe='')}"
        return self.send("POST", path, definition, status=201).json()

    def create_stream(self, stream: str, definition: Json = READING, **members: Json) -> Json:
        """Also creates the type, unless it exists."""
        reply = self.send("POST", f"~/Types/{definition['Id']}", definition, status=None)
        assert reply.status_code in (200, 201), reply.text
        body = {"Id": stream, "TypeId": definition["Id"], **members}
        return self.send("POST", stream_path(stream), body, status=201).json()

    def stream_ids(self, **query: Json) -> list[str]:
        return [stream["Id"] for stream in self.get("~/Streams", **{"count": 1000, **query})]

    # Writes

    def insert(self, stream: str, events: Json) -> None:
        self.send("POST", stream_path(stream, "/Data"), events, status=204)

    def update(self, stream: str, events: Json) -> None:
        self.send("PUT", stream_path(stream, "/Data"), events, status=204)

    def replace(self, stream: str, events: Json) -> None:
        self.send("PUT", stream_path(stream, "/Data?allowCreate=false"), events, status=204)

    def remove(self, stream: str, *indexes: Json) -> None:
        self.send("DELETE", stream_path(stream, "/Data"), params={"index": indexes}, status=204)

    def remove_window(self, stream: str, start: Json, end: Json) -> None:
        bounds = {"startIndex": start, "endIndex": end}
        self.send("DELETE", stream_path(stream, "/Data"), params=bounds, status=204)

    def write_lines(self, lines: str, **query: str) -> None:
        self.send("POST", "/write", lines.encode(), params=query, status=204)

    # Reads

    def window(
        self,
        stream: str,
        start: Json = "0001-01-01T00:00:00Z",
        end: Json = "9999-12-31T23:59:59.9999999Z",
        **query: Json,
    ) -> Json:
        return self.get(stream_path(stream, "/Data"), startIndex=start, endIndex=end, **query)

    def values(self, stream: str) -> list[Json]:
        return [event["Value"] for event in self.window(stream)]

    def last(self, **selection: Json) -> Json:
        """The last event of each selected stream, by default of all."""
        return self.send("POST", "/weir/v1/last", selection or {"query": "*"}, status=200).json()

    def history(self, **selection: Json) -> dict[str, list[Json]]:
        """The events of each selected stream, by default of all."""
        reply = self.send("POST", "/weir/v1/history", selection or {"query": "*"}, status=200)
        streams: dict[str, list[Json]] = {}
        for line in map(json.loads, reply.content.splitlines()):
            streams.setdefault(line["id"], []).extend(line["events"])
        return streams

    def status(self) -> Json:
        return self.get("/weir/v1/status")

    def wait_for_status(self, kind: str, name: str, **wanted: Json) -> Json:
        """Returns the entry of "sources" or "jobs" once it has the wanted members."""

        def entry_as_wanted() -> Json:
            (entry,) = (each for each in self.status()[kind] if each["name"] == name)
            return entry if wanted.items() <= entry.items() else None

        return wait_until(entry_as_wanted, f"{name} to show {wanted}")

    def wait_for_last(self, stream: str, **wanted: Json) -> Json:
        """Returns the stream's last event once it has the wanted members."""

        def event_as_wanted() -> Json:
            event = self.last(ids=[stream]).get(stream, {})
            return event if wanted.items() <= event.items() else None

        return wait_until(event_as_wanted, f"{stream} to show {wanted}")


class Signup:
    """An active signup, and a reader's place in it."""

    def __init__(self, api: Client, *streams: str, **more: Json) -> None:
        self.api = api
        body = {"resourceType": "Stream", "resourceIds": streams, **more}
        self.id = api.send("POST", "~/signups", body, status=202).json()["id"]
        self.path = f"~/signups/{self.id}"
        self.first_bookmark = self.bookmark = api.get(self.path)["bookmark"]

    def page(self, bookmark: str) -> Json:
        return self.api.get(f"{self.path}/updates", bookmark=bookmark)

    def read(self, bookmark: str | None = None) -> list[Json]:
        """Every entry after `bookmark`, or after the previous read."""
        entries: list[Json] = []
        self.bookmark = bookmark or self.bookmark
        while True:
            page = self.page(self.bookmark)
            self.bookmark = page["bookmark"]
            if not page["data"]:
                return entries
            entries += page["data"]


def events_by_stream(entries: list[Json]) -> dict[str, list[Json]]:
    streams: dict[str, list[Json]] = {}
    for entry in entries:
        streams.setdefault(entry["resourceId"], []).extend(entry["events"])
    return streams
