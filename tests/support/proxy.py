"""A faulty link between the hub and a peer on loopback."""

import contextlib
import select
import socket
import threading


class Proxy:
    """Forwards TCP to a local port. It swallows a direction without closing anything."""

    def __init__(self, peer_port: int) -> None:
        self.swallow_requests = False
        self.swallow_replies = False
        self.swallowed = b""
        self.peer_port = peer_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._listener.getsockname()[1]
        self._sockets: list[socket.socket] = []
        self._threads = [threading.Thread(target=self._accept, daemon=True)]
        self._threads[0].start()

    def heal(self) -> None:
        """Breaks the open connections, and forwards everything on new ones."""
        self._disconnect()
        self.swallow_requests = self.swallow_replies = False

    def close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._threads[0].join()
        self._disconnect()
        for thread in self._threads:
            thread.join()
        self._listener.close()

    def _disconnect(self) -> None:
        for end in self._sockets[:]:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                near, far = self._listener.accept()[0], socket.socket()
                self._sockets += [near, far]
                self._threads.append(threading.Thread(target=self._relay, args=(near, far)))
                self._threads[-1].start()

    def _relay(self, near: socket.socket, far: socket.socket) -> None:
        with near, far, contextlib.suppress(OSError):
            far.connect(("127.0.0.1", self.peer_port))
            while True:
                for source in select.select([near, far], [], [])[0]:
                    if not (data := source.recv(65536)):
                        return
                    if self.swallow_requests if source is near else self.swallow_replies:
                        self.swallowed += data
                    else:
                        (far if source is near else near).sendall(data)
