"""History that is limited by age, in one namespace and not in another."""

from datetime import UTC, datetime

from support.hub import run_weir
from support.waiting import wait_until


def test_old_events_go_and_are_counted_where_there_is_a_limit(start_hub):
    hub = start_hub('[history]\nmax_age = "1d"\n[[history.namespace]]\nnamespace = "archive"\n')
    hub.api.send(
        "POST", "/api/v1/Tenants/default/Namespaces/archive", {"Id": "archive"}, status=201
    )
    now = int(datetime.now(UTC).timestamp())
    lines = f"kiln v=1 100\nkiln v=2 200\nkiln v=3 {now - 60}\nkiln v=4 {now}\nsteady v=5 100"
    for namespace in ("default", "archive"):
        hub.api.write_lines(lines, precision="s", namespace=namespace)
    hub.restart()

    size = wait_until(
        lambda: (s := hub.api.get("/weir/v1/history/size"))["dropped_events"] and s, "it"
    )
    assert (size["dropped_events"], size["newest_dropped"]) == (2, "1970-01-01T00:03:20Z")
    assert (hub.api.values("kiln.v"), hub.api.values("steady.v")) == ([3, 4], [5])
    assert hub.api.get("/weir/v1/history/size", namespace="archive")["dropped_events"] == 0


def test_a_size_that_is_too_small_is_refused(tmp_path):
    (tmp_path / "weir.toml").write_text('[history]\nmax_size = "20"\n')
    assert (
        "weir.toml:2: history.max_size"
        in run_weir("check", "--config", tmp_path / "weir.toml").stderr
    )
