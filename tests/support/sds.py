"""Short ways to write SDS types, times and events."""

from datetime import UTC, datetime, timedelta
from typing import Any

START = datetime(2026, 3, 1, 8, tzinfo=UTC)
START_SECONDS = int(START.timestamp())


def member(name: str, sds_type: Any, **more: Any) -> dict[str, Any]:
    """A property. `sds_type` is a type, or only its code as a number or a name."""
    full = sds_type if isinstance(sds_type, dict) else {"SdsTypeCode": sds_type}
    return {"Id": name, "SdsType": full, **more}


def key(name: str, sds_type: Any, **more: Any) -> dict[str, Any]:
    return member(name, sds_type, IsKey=True, **more)


def object_type(name: str, *properties: dict[str, Any], **more: Any) -> dict[str, Any]:
    return {"Id": name, "SdsTypeCode": 1, "Properties": list(properties), **more}


def series_type(value_type: Any, name: str = "Series") -> dict[str, Any]:
    return object_type(name, key("Timestamp", "DateTime"), member("Value", value_type))


READING = series_type("Double", "Reading")


def at(second: int) -> str:
    """The time this many seconds after START, as the hub spells it."""
    return f"{START + timedelta(seconds=second):%Y-%m-%dT%H:%M:%SZ}"


def event(second: int, value: Any) -> dict[str, Any]:
    return {"Timestamp": at(second), "Value": value}
