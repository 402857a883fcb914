"""Chromium, which finds things as a user does: by role, label and text."""

import json
import shutil
from pathlib import Path
from typing import Any

from support.client import Client
from support.peer import Peer
from support.waiting import wait_until

DRIVER = Path(__file__).resolve().parents[2] / "console/test/browser.js"


def start_chromium() -> Peer:
    program = shutil.which("chromium")
    assert program, "chromium is not on the PATH"
    return Peer("node", DRIVER, program)


class Part:
    """The page, or a part of it. Every action waits for its element."""

    def __init__(self, driver: Peer, steps: list[Any]) -> None:
        self._driver = driver
        self._steps = steps

    def part(self, role: str, name: str | None = None) -> "Part":
        """A row or list item is found by some of its text, and anything else by its whole name."""
        return Part(self._driver, [*self._steps, [role, name]])

    def do(self, method: str, *arguments: Any) -> Any:
        """A method of Playwright's Locator."""
        return self._driver.call("element", self._steps, method, *arguments)

    def click(self, button: str) -> None:
        self.part("button", button).do("click")

    def follow(self, link: str) -> None:
        self.part("link", link).do("click")

    def fill(self, label: str, text: str) -> None:
        self.part("label", label).do("fill", text)

    def choose(self, label: str, value: str) -> None:
        self.part("label", label).do("selectOption", value)

    def tick(self, label: str) -> None:
        self.part("checkbox", label).do("click")

    def upload(self, label: str, file: Path) -> None:
        self.part("label", label).do("setInputFiles", str(file))

    def download(self, button: str) -> str:
        return str(self._driver.call("download", [*self._steps, ["button", button]]))

    def drag(self, start: float, end: float) -> None:
        self._driver.call("drag", self._steps, start, end)

    def see(self, *texts: str) -> None:
        for text in texts:
            self.part("text", text).do("waitFor")

    def wait_until_gone(self) -> None:
        self.do("waitFor", {"state": "hidden"})

    def text(self) -> str:
        return str(self.do("innerText"))

    def has(self, role: str, name: str) -> bool:
        return bool(self.part(role, name).do("count"))

    def figure(self, name: str) -> int:
        return int(self.part("group", name).part("strong").text().replace(",", ""))

    def cells(self) -> list[list[str]]:
        """Of a table's rows, after its heading."""
        self.do("waitFor")
        return list(self._driver.call("cells", self._steps))


class Window(Part):
    """Closing it fails on any script error, breach of the content policy or outside request."""

    def __init__(self, driver: Peer, url: str, **options: Any) -> None:
        super().__init__(driver, [])
        self.url = url
        self.dialog = self.part("dialog")
        driver.call("open", url, options)

    def page(self, method: str, *arguments: Any) -> Any:
        """A method of Playwright's Page."""
        return self._driver.call("page", method, *arguments)

    def go(self, address: str) -> None:
        self.page("goto", f"{self.url}/#/{address}")

    def sign_in(self, client: Client) -> None:
        self.page("goto", client.send("POST", "/weir/v1/sign-in/link", status=201).json()["link"])
        self.part("heading", "Overview").do("waitFor")

    def press(self, *keys: str) -> None:
        for key in keys:
            self._driver.call("press", key)

    def type(self, text: str) -> None:
        self._driver.call("type", text)

    def tab_to(self, text: str) -> None:
        def is_focused() -> bool:
            self.press("Tab")
            return bool(
                self.page("evaluate", f"document.activeElement.innerText == {json.dumps(text)}")
            )

        wait_until(is_focused, f"the focus to reach {text}")

    def close(self) -> None:
        assert self._driver.call("close") == []
