"""Live tables, through the API."""

import json
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import urlencode

import websocket

from support.client import Client, Json
from support.waiting import PATIENCE_SECONDS, wait_until


def columns(**specs: str | dict[str, Any]) -> list[Json]:
    """Each is `type`, `type path`, or the keys themselves."""
    return [
        {"name": name} | (spec if isinstance(spec, dict) else _type_and_path(spec))
        for name, spec in specs.items()
    ]


def _type_and_path(spec: str) -> dict[str, str]:
    return dict(zip(("type", "path"), spec.split(" ", 1), strict=False))


QUOTES = columns(symbol="text", bid="number")
DISK_IS_FULL = '[store]\nmin_free = "100000TB"'


class Table:
    def __init__(self, api: Client, name: str = "quotes") -> None:
        self.api = api
        self.name = name
        self.path = f"/weir/v1/tables/{name}"

    def create(self, column: list[Json] = QUOTES, **settings: Json) -> "Table":
        """The id is the first column, unless the settings say otherwise."""
        usual = {"column": column, "id_column": [each["name"] for each in column[:1]] or None}
        self.api.send("PUT", self.path, usual | settings, status=201)
        return self

    def subscribed(self) -> "Table":
        self.wait_for(state="ok")
        return self

    def post(self, message: Json, **query: str) -> None:
        """Text and bytes are sent as they are."""
        self.api.send("POST", f"{self.path}/messages", _body(message), params=query, status=204)

    def refusal(self, message: Json, status: int = 400) -> str:
        return self.api.refusal("POST", f"{self.path}/messages", _body(message), status=status)

    def rows(self, **query: Json) -> list[Json]:
        return list(self.api.get(f"{self.path}/rows", **query))

    def values(self, **query: Json) -> list[tuple[Json, ...]]:
        return [tuple(row.values()) for row in self.rows(**query)]

    def rejected(self) -> list[Json]:
        return list(self.api.get(f"{self.path}/rejected"))

    def wait_for(self, **figures: Json) -> Json:
        return self.api.wait_for_status("tables", self.name, **figures)

    def wait_for_values(self, wanted: list[tuple[Json, ...]]) -> None:
        wait_until(lambda: self.values() == wanted, f"the rows {wanted}")


def quote(number: int) -> str:
    return json.dumps({"symbol": f"s{number:03}", "bid": number})


def rows_of(numbers: Iterable[int]) -> list[tuple[Json, ...]]:
    return [(f"s{number:03}", number) for number in numbers]


def wait_for_fault(table: Table, part: str) -> None:
    wait_until(
        lambda: part in table.wait_for(state="down")["message"], f"the table to say {part!r}"
    )


def preview(api: Client, settings: Json, **options: Json) -> Iterator[Json]:
    """The lines, of which the first comes once the subscription is granted."""
    body = {"settings": settings, "refresh": "10ms", **options}
    reply = api.send("POST", "/weir/v1/table-tools/preview", body, stream=True, status=None)
    assert reply.ok, reply.text
    return map(json.loads, reply.iter_lines(chunk_size=None))


def _body(message: Json) -> Json:
    return message.encode() if isinstance(message, str) else message


class Viewer:
    """Follows a table as a browser does."""

    def __init__(self, table: Table, **query: str) -> None:
        self.socket = websocket.create_connection(
            f"{table.api.url.replace('http', 'ws')}{table.path}/live?{urlencode(query)}",
            subprotocols=["weir.v1", f"bearer.{table.api.token}"],
            timeout=PATIENCE_SECONDS,
            http_no_proxy=["127.0.0.1"],
            skip_utf8_validation=True,
        )
        self.frames: list[Json] = []
        self._rows: dict[int, tuple[Json, ...]] = {}

    @property
    def values(self) -> list[tuple[Json, ...]]:
        return sorted(self._rows.values())

    def next(self) -> Json:
        frame = json.loads(self.socket.recv())
        self.frames.append(frame)
        if frame["type"] == "snapshot":
            self._rows.clear()
        for number in frame.get("removed", []):
            self._rows.pop(number, None)
        self._rows |= {number: tuple(values) for number, *values in frame.get("rows", [])}
        return frame

    def wait_for(self, wanted: list[tuple[Json, ...]]) -> None:
        wait_until(lambda: not self.next()["more"] and self.values == wanted, "the viewer's rows")

    def close(self) -> None:
        self.socket.shutdown()
