"""Sources as configuration, and what tests ask about their tags."""

import json
from typing import Any

from support.client import Client

Tags = dict[str, dict[str, Any]]


def toml_keys(keys: dict[str, Any]) -> list[str]:
    def value(given: Any) -> str:
        if isinstance(given, dict):
            return "{ " + ", ".join(toml_keys(given)) + " }"
        return json.dumps(given, ensure_ascii=False)

    return [f"{json.dumps(key)} = {value(given)}" for key, given in keys.items()]


def source(name: str, kind: str, tags: Tags, more: str = "", **keys: Any) -> str:
    """`tags` maps names to their other keys, and `more` is further lines for the source."""
    lines = ["[[source]]", *toml_keys({"name": name, "type": kind} | keys), more]
    for tag, tag_keys in tags.items():
        lines += ["[[source.tag]]", *toml_keys({"name": tag} | tag_keys)]
    return "\n".join(lines) + "\n"


def status_of(api: Client, name: str) -> Any:
    (entry,) = (each for each in api.status()["sources"] if each["name"] == name)
    return entry


def last_values(api: Client) -> dict[str, Any]:
    """Of every stream, all of which must be Good."""
    events = api.last()
    assert {name: event for name, event in events.items() if event["Quality"] != "Good"} == {}
    return {name: event["Value"] for name, event in events.items()}


def history_of(api: Client, tag: str, *members: str) -> list[tuple[Any, ...]]:
    members = members or ("Value", "Quality")
    return [tuple(event[member] for member in members) for event in api.window(tag)]
