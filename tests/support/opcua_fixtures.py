"""Fixtures for the tests of OPC UA, which import them."""

from contextlib import closing

import pytest

from support.opcua import SCRIPTS, Certificate, Server, run_node


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    """The process, and the server's usual certificate."""
    with closing(run_node(SCRIPTS / "server.js")) as process:
        yield process, Certificate(tmp_path_factory.mktemp("opcua") / "server")


@pytest.fixture
def server(node, tmp_path, cleanup):
    """Not yet started."""
    process, certificate = node
    return cleanup(Server(process, tmp_path / "server-pki", certificate))
