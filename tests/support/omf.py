"""OMF messages."""

from typing import Any

from support.client import Client, Json

SERIES = {
    "id": "Series",
    "type": "object",
    "classification": "dynamic",
    "properties": {
        "Timestamp": {"type": "string", "format": "date-time", "isindex": True},
        "Value": {"type": "number", "format": "float64"},
    },
}


def omf_headers(kind: str, **more: str) -> dict[str, str]:
    return {"messagetype": kind, "messageformat": "JSON", "omfversion": "1.2", **more}


def send_omf(api: Client, kind: str, items: Json, status: int = 202, **headers: str) -> Any:
    """Returns the reply's body, or for a refusal what it says."""
    options: dict[str, Any] = {"status": status, "headers": omf_headers(kind, **headers)}
    if status == 202:
        return api.send("POST", "~/omf", items, **options).json()
    return api.refusal("POST", "~/omf", items, **options)
