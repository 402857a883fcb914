"""Fixtures. Whatever one starts is stopped when its test ends, and a hub must then exit with 0."""

import itertools
import os
import shutil
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.broker import Broker, Subscriber  # noqa: E402
from support.browser import Window, start_chromium  # noqa: E402
from support.device import Device  # noqa: E402
from support.hub import Hub  # noqa: E402
from support.opcua import SCRIPTS, Certificate, Server, run_node  # noqa: E402
from support.rabbit import Rabbit  # noqa: E402
from support.web import WebService  # noqa: E402


def pytest_configure(config):
    os.environ["TSAN_OPTIONS"] = f"suppressions={Path(__file__).with_name('tsan-suppressions.txt')}"
    config.addinivalue_line(
        "markers", "heavy: needs the release build; deselect it under a sanitizer"
    )


@pytest.fixture
def cleanup():
    """Takes anything that has `close`, and returns it."""
    with ExitStack() as stack:
        yield lambda thing: stack.enter_context(closing(thing))


@pytest.fixture
def start_hub(tmp_path, cleanup):
    """Starts a hub, on a new data folder or on a copy of another."""
    numbers = itertools.count(1)

    def start(config="", *, copy_of=None, environment=None, port=0):
        hub = cleanup(Hub(tmp_path / f"hub{next(numbers)}", config, environment or {}))
        hub.fixed_port = port
        if copy_of:
            shutil.copytree(copy_of, hub.data)
        return hub.start()

    return start


@pytest.fixture
def hub(start_hub):
    return start_hub()


@pytest.fixture
def api(hub):
    return hub.api


@pytest.fixture
def stopped_broker(tmp_path, cleanup):
    return cleanup(Broker(tmp_path / "broker"))


@pytest.fixture
def broker(stopped_broker):
    stopped_broker.start()
    return stopped_broker


@pytest.fixture
def subscriber(broker, cleanup):
    return cleanup(Subscriber(broker))


@pytest.fixture
def service(cleanup):
    return cleanup(WebService())


@pytest.fixture
def device(cleanup):
    """Not yet started, so that a test can set its registers first."""
    return cleanup(Device())


@pytest.fixture(scope="session")
def node_opcua(tmp_path_factory):
    """The process, and the server's usual certificate."""
    with closing(run_node(SCRIPTS / "server.js")) as process:
        yield process, Certificate(tmp_path_factory.mktemp("opcua") / "server")


@pytest.fixture
def ua_server(node_opcua, tmp_path, cleanup):
    """Not yet started."""
    process, certificate = node_opcua
    return cleanup(Server(process, tmp_path / "server-pki", certificate))


@pytest.fixture(scope="session")
def chromium():
    with closing(start_chromium()) as driver:
        yield driver


@pytest.fixture
def open_console(chromium, cleanup):
    """Opens a window on a hub, signed in as its administrator or as `client`."""

    def open_window(hub, client=None, **options):
        window = cleanup(Window(chromium, hub.url, **options))
        window.sign_in(client or hub.api)
        return window

    return open_window


@pytest.fixture(scope="session")
def rabbit(tmp_path_factory):
    with closing(Rabbit(tmp_path_factory.mktemp("rabbit"))) as server:
        yield server
