"""What the README, the docs and the examples tell a user to do works as written."""

import json
import os
import re
import signal
import subprocess
from contextlib import suppress

import pytest
from support.hub import PROGRAM, REPOSITORY, SANITIZER_REPORT, run_weir
from support.ports import ReservedPort
from support.waiting import wait_until


def code_blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


class Terminal:
    """A bash shell in a scratch copy of the examples, with free ports for the documented ones."""

    def __init__(self, folder):
        self._ports = {number: ReservedPort() for number in ("5590", "1502", "1884")}
        (folder / "examples").mkdir()
        for example in (REPOSITORY / "examples").glob("*.*"):
            copy = folder / "examples" / example.name
            copy.write_text(self._localised(example.read_text()))
            copy.chmod(example.stat().st_mode)
        (folder / "build/release").mkdir(parents=True)
        (folder / "build/release/weir").symlink_to(PROGRAM)

        self._output, self.errors = folder / "output", folder / "errors"
        with self._output.open("w") as output, self.errors.open("w") as errors:
            self._shell = subprocess.Popen(
                ["bash"],
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=errors,
                text=True,
                start_new_session=True,
            )

    def _localised(self, text):
        return re.sub(r"\b(5590|1502|1884)\b", lambda old: str(self._ports[old[0]].number), text)

    def paste(self, block):
        """Returns what the block printed."""
        start = len(self._output.read_text())
        self._shell.stdin.write(self._localised(block) + "echo; echo finished\n")
        self._shell.stdin.flush()
        wait_until(lambda: self._output.read_text()[start:].endswith("finished\n"), block)
        return self._output.read_text()[start:].removesuffix("finished\n")

    def paste_for_json(self, block):
        return [json.loads(line) for line in self.paste(block).splitlines() if line]

    def close(self):
        with suppress(ProcessLookupError):
            os.killpg(self._shell.pid, signal.SIGKILL)
        self._shell.communicate()
        for port in self._ports.values():
            port.release()


def test_the_readme_walk_through_delivers_every_value_and_the_correction(tmp_path, cleanup):
    blocks = code_blocks((REPOSITORY / "README.md").read_text(), "sh")
    start, sign_up, look, stop_broker, restart_and_correct, look_again, clean_up = blocks
    terminal = cleanup(Terminal(tmp_path))

    terminal.paste(start + sign_up)
    wait_until(
        lambda: (
            {"events", "resourceId", "stream"}
            <= {member for line in terminal.paste_for_json(look) for member in line}
            and '{"id":"boiler.temp"' in terminal.paste(look)
        ),
        "values in history, the signup and the subscriber",
    )
    assert terminal.paste_for_json(stop_broker)[-1]["state"] == "down"
    terminal.paste(restart_and_correct)
    stored = terminal.paste_for_json("""api /weir/v1/history -d '{"ids":["boiler.temp"]}'\n""")
    history = {event["Timestamp"]: event["Value"] for event in stored[0]["events"]}
    assert history[min(history, key=lambda time: time.removesuffix("Z"))] == 99.5

    def consumers_agree_with_history():
        lines = terminal.paste_for_json(look_again)
        received = {line["time"]: line["value"] for line in lines if "stream" in line}
        replaced = [line["events"] for line in lines if line.get("operation") == "Replace"]
        assert [events[0]["Value"] for events in replaced] == [99.5]
        return history.items() <= received.items()

    wait_until(consumers_agree_with_history, "every stored value at the subscriber")
    terminal.paste(clean_up)
    assert not (tmp_path / "build/walk").exists()
    assert not SANITIZER_REPORT.search(terminal.errors.read_text())


@pytest.mark.parametrize(
    "page", ["modbus.md", "opcua.md", "tags.md", "push.md", "tables.md", "table-subscriptions.md"]
)
def test_the_configurations_in_the_docs_are_valid(tmp_path, page):
    blocks = code_blocks((REPOSITORY / "docs" / page).read_text(), "toml")
    assert blocks
    (tmp_path / "weir.toml").write_text("".join(blocks))
    (tmp_path / "line1.csv").write_text("name,node\n")
    result = run_weir("check", "--config", tmp_path / "weir.toml")
    assert result.returncode == 0, result.stderr


def test_the_reference_page_is_what_the_program_declares():
    stored = (REPOSITORY / "docs/configuration.md").read_text()
    assert run_weir("settings").stdout == stored, "run: weir settings > docs/configuration.md"
