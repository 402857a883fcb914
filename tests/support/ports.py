"""Loopback ports for peers that stop and start again."""

import socket


class ReservedPort:
    """Keeps a port from other programs while its server is down; connections are refused.

    The server must bind with SO_REUSEADDR.
    """

    def __init__(self) -> None:
        self._socket = socket.socket()
        self._socket.bind(("127.0.0.1", 0))
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.number: int = self._socket.getsockname()[1]

    def is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.number)) == 0

    def release(self) -> None:
        self._socket.close()
