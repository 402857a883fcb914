"""Short ways to write jobs, and to look at what they send."""

import json
from collections.abc import Iterable
from typing import Any

from support.client import Client
from support.hub import Hub, run_weir
from support.sds import event
from support.waiting import wait_until

BRISK = {"push_interval": '"20ms"', "retry_delay": '"20ms"', "old_data_interval": '"100ms"'}


def job(destination: str, settings: str = "", name: str = "cloud") -> str:
    """A job that is brisk unless `settings` say otherwise."""
    brisk = "".join(f"{key} = {value}\n" for key, value in BRISK.items() if key not in settings)
    return f'\n[[job]]\nname = "{name}"\n{brisk}{settings}\n[job.destination]\n{destination}\n'


def numbered(numbers: Iterable[int]) -> list[Any]:
    return [event(number, number) for number in numbers]


def values(records: list[Any]) -> list[Any]:
    return [record["value"] for record in records]


def without_ids(records: list[Any]) -> list[Any]:
    return [{name: value for name, value in each.items() if name != "id"} for each in records]


def figures(status: Any) -> list[int]:
    return [status[name] for name in ("selected", "delivered", "waiting", "parked", "lost")]


def job_status(api: Client, name: str = "cloud", **wanted: Any) -> Any:
    return api.wait_for_status("jobs", name, **wanted)


def job_message(api: Client, part: str) -> Any:
    """Returns the status of the job `cloud` once it is down with `part` in its message."""

    def as_wanted() -> Any:
        status = job_status(api, state="down")
        return status if part in status["message"] else None

    return wait_until(as_wanted, f"the job to say {part!r}")


def act(api: Client, action: str, body: Any = None, name: str = "cloud") -> Any:
    return api.send("POST", f"/weir/v1/jobs/{name}/{action}", body, status=200).json()


def command(hub: Hub, *arguments: str, status: int = 0) -> str:
    """Runs a command against the hub, and returns all that it printed."""
    result = run_weir(*arguments, f"--url={hub.url}")
    assert result.returncode == status, result.stderr
    return result.stdout + result.stderr


class Inbox:
    """The `typed` records of the messages that `payloads` gives."""

    def payloads(self) -> list[bytes]:
        raise NotImplementedError

    def records(self) -> list[Any]:
        """In order of arrival, with repeats."""
        return [record for payload in self.payloads() for record in json.loads(payload)]

    def distinct_records(self) -> list[Any]:
        """In order of first arrival. A repeated id must carry the same record."""
        distinct: dict[str, Any] = {}
        for record in self.records():
            assert distinct.setdefault(record["id"], record) == record
        return list(distinct.values())

    def wait_for(self, count: int) -> list[Any]:
        """Returns the distinct records once there are at least `count`."""
        wait_until(lambda: len(self.distinct_records()) >= count, f"{count} records")
        return self.distinct_records()
