"""A strict stand-in for AVEVA CONNECT, written from its published documents.

It has none of Weir's own routes, and every awkward habit that a client must expect: signups that
activate slowly, small pages, omitted defaults, other spellings of times, names and operations,
expiry, and throttling.
"""

import fnmatch
import json
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from support.sds import key, member, object_type

Json = Any
PAGE = 2
CREDENTIALS = {"WEIR_CLIENT_ID": "reader", "WEIR_CLIENT_SECRET": "s3cret&="}
PI_FLOAT = object_type(
    "PI-Float32",
    key("Timestamp", 16),
    member("Value", 113),
    member("IsQuestionable", 3),
    member("SystemStateCode", 109),
)


class RefusedError(Exception):
    def __init__(self, status: int) -> None:
        self.status = status


@dataclass
class Stream:
    definition: Json
    type: Json
    metadata: dict[str, str]
    space: str
    events: dict[str, Json] = field(default_factory=dict)
    is_forbidden: bool = False


@dataclass
class Signup:
    space: str
    ids: set[str]
    looks: int = 0
    is_expired: bool = False


def terse(event: Json) -> Json:
    return {name: value for name, value in event.items() if value}


def american(event: Json) -> Json:
    time = datetime.fromisoformat(event["Timestamp"])
    return {**terse(event), "Timestamp": f"{time:%-m/%-d/%Y %-I:%M:%S %p}"}


class Connect:
    """Every stream belongs to tenant `acme`. With a `community`, the client is from another."""

    def __init__(self) -> None:
        self.streams: dict[str, Stream] = {}
        self.signups: dict[str, Signup] = {}
        self.community: str | None = None
        self.has_change_broker = True
        self.tokens: set[str] = set()
        self.unknown_routes: list[str] = []
        # Statuses to answer first, by a word in the path. A 0 lets one call through.
        self.faults: dict[str, list[int]] = {}
        self.oldest_bookmark = 0
        self._log: list[Json] = []
        self._serial = 0
        self._lock = threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def add(
        self, stream: str, sds_type: Json = PI_FLOAT, space: str = "plant", **more: Json
    ) -> None:
        metadata = more.pop("Metadata", {})
        definition = {"Id": stream, "TypeId": sds_type["Id"], **more}
        with self._lock:
            self.streams[stream] = Stream(definition, sds_type, metadata, space)

    def write(self, stream: str, *events: Json) -> None:
        with self._lock:
            self.streams[stream].events |= {each["Timestamp"]: each for each in events}
            self._record(stream, "Update", [american(each) for each in events])

    def remove(self, stream: str, *times: str) -> None:
        """One time, or the two ends of a window."""
        with self._lock:
            events = self.streams[stream].events
            for time in [time for time in events if times[0] <= time <= times[-1]]:
                del events[time]
            operation = "Delete" if len(times) == 1 else "DeleteWindow"
            self._record(stream, operation, [{"Timestamp": time} for time in times])

    def expire_bookmarks(self) -> None:
        self.oldest_bookmark = len(self._log)

    def _record(self, stream: str, operation: str, events: list[Json]) -> None:
        self._log.append({"Events": events, "Operation": operation, "ResourceId": stream})

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def reply(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                try:
                    status, result = answer(self.command, self.path, dict(self.headers), body)
                except RefusedError as refused:
                    status, result = refused.status, {"Message": f"refused with {refused.status}"}
                text = b"" if status == 204 else json.dumps(result).encode()
                self.send_response(status)
                self.send_header("Content-Length", str(len(text)))
                self.end_headers()
                self.wfile.write(text)

            do_GET = do_POST = do_DELETE = reply

            def log_message(self, *_: object) -> None:
                pass

        return Handler

    def _answer(self, method: str, target: str, headers: Json, body: str) -> tuple[int, Json]:
        address = urlsplit(target)
        query = {name: values[0] for name, values in parse_qs(address.query).items()}
        with self._lock:
            for word, statuses in self.faults.items():
                if word in address.path and statuses and (status := statuses.pop(0)):
                    raise RefusedError(status)
            if address.path == "/identity/connect/token":
                return 200, self._token(parse_qs(body))
            if headers.get("Authorization", "").removeprefix("Bearer ") not in self.tokens:
                raise RefusedError(401)
            if address.path == f"/api/v1-preview/Search/Communities/{self.community}/Streams":
                found = self._search(query, lambda _: True)
                return 200, [self._shared(stream) for stream in found]
            place = re.fullmatch(r"/api/v1/Tenants/acme/Namespaces/(\w+)/(.+)", address.path)
            if place and headers.get("Community-Id") != self.community:
                raise RefusedError(403)
            kind, *rest = [unquote(part) for part in place[2].split("/")] if place else [""]
            if place and kind == "signups":
                return self._signup_call(method, place[1], rest, query, json.loads(body or "{}"))
            if place and (kind, method) == ("Streams", "GET"):
                return 200, self._stream_call(place[1], rest, query)
            self.unknown_routes.append(address.path)
            raise RefusedError(404)

    def _token(self, form: Json) -> Json:
        if [form["client_id"][0], form["client_secret"][0]] != list(CREDENTIALS.values()):
            raise RefusedError(400)
        self._serial += 1
        self.tokens.add(f"token{self._serial}")
        return {"access_token": f"token{self._serial}", "expires_in": 3600}

    def _search(self, query: Json, is_in_scope: Callable[[Stream], bool]) -> list[Stream]:
        """A phrase is a whole field. Other words are alternatives, and each matches a word."""
        text = query["query"].lower()

        def matches(stream: Stream) -> bool:
            values = [*stream.definition.values(), *stream.metadata.values()]
            fields = [str(value).lower() for value in values]
            if text.startswith('"'):
                return re.sub(r"\\(.)", r"\1", text[1:-1]) in fields
            words = " ".join(fields).split()
            return any(fnmatch.filter(words, term) for term in text.split())

        found = [each for each in self.streams.values() if is_in_scope(each) and matches(each)]
        return found[int(query["skip"]) :][:PAGE]

    def _shared(self, stream: Stream) -> Json:
        # A host that the client must not send its secret to. Nothing listens on port 0.
        link = f"http://127.0.0.1:0/api/v1/Tenants/acme/Namespaces/{stream.space}/Streams/x"
        return {**stream.definition, "TenantId": "acme", "NamespaceId": stream.space, "Self": link}

    def _stream_call(self, space: str, path: list[str], query: Json) -> Json:
        if not path and not self.community:
            return [each.definition for each in self._search(query, lambda s: s.space == space)]
        stream = self.streams.get(path[0]) if path else None
        if not stream or stream.space != space or stream.is_forbidden:
            raise RefusedError(403 if stream and stream.is_forbidden else 404)
        events = [terse(event) for _, event in sorted(stream.events.items())]
        route = "/".join(path[1:])
        if route == "Data":
            assert query["boundaryType"] == "Inside"
            start = datetime.fromisoformat(query["startIndex"])
            return [e for e in events if datetime.fromisoformat(e["Timestamp"]) > start][:PAGE]
        answers = {
            "Resolved": {**stream.definition, "Type": stream.type},
            "Data/First": events[0] if events else None,
            "Data/Last": events[-1] if events else None,
        }
        if not self.community:
            answers |= {"": stream.definition, "Type": stream.type}
            answers |= {"Metadata": stream.metadata, "Tags": ["from connect"]}
        if route not in answers:
            raise RefusedError(403)
        return answers[route]

    def _signup_call(
        self, method: str, space: str, path: list[str], query: Json, body: Json
    ) -> tuple[int, Json]:
        if not path and self.has_change_broker:
            assert (method, body["resourceType"]) == ("POST", "Stream")
            self._serial += 1
            self.signups[f"s{self._serial}"] = Signup(space, set(body["resourceIds"]))
            return 202, {"Id": f"s{self._serial}", "SignupState": "Activating"}
        signup = self.signups.get(path[0]) if path else None
        if not signup or signup.space != space:
            raise RefusedError(404)
        if method == "DELETE":
            del self.signups[path[0]]
            return 204, None
        if len(path) == 1:
            signup.looks += 1
            if signup.looks == 1:
                return 200, {"SignupState": "Activating", "Bookmark": ""}
            return 200, {"SignupState": "Active", "Bookmark": f"{path[0]}-{len(self._log)}"}
        if signup.looks < 2 or signup.is_expired:
            raise RefusedError(400)
        if method == "POST":
            signup.ids = (signup.ids | set(body["resourcesToAdd"])) - set(body["resourcesToRemove"])
            return 202, {}
        open_ids = {name for name, s in self.streams.items() if s.space == space}
        open_ids = {name for name in open_ids & signup.ids if not self.streams[name].is_forbidden}
        if path[1] == "resources":
            closed = sorted(signup.ids - open_ids)[int(query["skip"]) :][:PAGE]
            return 200, {"Resources": [{"ResourceId": name} for name in closed]}
        if path[1] != "updates" or set(query) != {"bookmark"}:
            self.unknown_routes.append(f"{path[1]} {query}")
            raise RefusedError(404)
        owner, start = query["bookmark"].split("-")
        if owner != path[0] or int(start) < self.oldest_bookmark:
            raise RefusedError(400)
        later = enumerate(self._log[int(start) :], int(start) + 1)
        page = [(end, entry) for end, entry in later if entry["ResourceId"] in open_ids][:PAGE]
        bookmark = f"{owner}-{page[-1][0] if page else len(self._log)}"
        return 200, {"Bookmark": bookmark, "Data": [entry for _, entry in page]}
