"""librdkafka's mock cluster, behind a front that adds TLS, SASL PLAIN, refusals and outages."""

import contextlib
import ctypes
import socket
import ssl
import struct
import threading
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_size_t, c_void_p

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition

from support.jobs import Inbox
from support.waiting import PATIENCE_SECONDS

# The protocol's numbers, of requests and then of errors.
PRODUCE, OFFSET_COMMIT, JOIN_GROUP, SASL_HANDSHAKE, API_VERSIONS = 0, 8, 11, 17, 18
INIT_PRODUCER_ID, SASL_AUTHENTICATE = 22, 36
UNKNOWN_TOPIC, TOO_LARGE, TOPIC_FORBIDDEN, GROUP_FORBIDDEN = 3, 10, 29, 30
LOGIN_FAILED, INVALID_RECORD = 58, 87
PARTITIONS = 3

library = ctypes.CDLL("librdkafka.so.1")
library.rd_kafka_new.restype = library.rd_kafka_mock_cluster_new.restype = c_void_p
library.rd_kafka_conf_new.restype = c_void_p
library.rd_kafka_mock_cluster_bootstraps.restype = c_char_p


class Kafka(Inbox):
    """One broker with the topic `plant`. The test's own clients go past the front."""

    def __init__(self) -> None:
        self.tls: ssl.SSLContext | None = None
        self.login: tuple[str, str] | None = None
        # Gives the error for a request to produce, or 0.
        self.judge: Callable[[bytes], int] = lambda request: 0
        self.requests: set[int] = set()

        config = c_void_p(library.rd_kafka_conf_new())
        library.rd_kafka_conf_set_log_cb(config, None)
        self._handle = c_void_p(library.rd_kafka_new(0, config, None, c_size_t(0)))
        self._cluster = c_void_p(library.rd_kafka_mock_cluster_new(self._handle, 1))
        assert library.rd_kafka_mock_topic_create(self._cluster, b"plant", PARTITIONS, 1) == 0
        address = library.rd_kafka_mock_cluster_bootstraps(self._cluster).decode()
        self._mock_port = int(address.split(":")[1])
        self._client = {"bootstrap.servers": address, "log_level": 0}
        self._producer = Producer(self._client | {"linger.ms": 0})
        self._reader = self._consumer("reader")
        self._reader.assign(
            [TopicPartition("plant", n, OFFSET_BEGINNING) for n in range(PARTITIONS)]
        )
        self._read: list[tuple[str, bytes]] = []
        self.partitions: dict[str, set[int]] = {}

        self._is_up = True
        self._sockets: list[socket.socket] = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._listener.getsockname()[1]
        self.url = f"kafka://127.0.0.1:{self.port}"
        self.destination = {"type": "kafka", "url": self.url, "topic": "plant"}
        self.subscription = {"type": "kafka", "url": self.url, "topics": ["plant"], "group": "own"}
        self._threads = [threading.Thread(target=self._accept)]
        self._threads[0].start()

    def start(self) -> None:
        self._is_up = True

    def stop(self) -> None:
        self._is_up = False
        for end in self._sockets[:]:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._threads[0].join()
        self.stop()
        for thread in self._threads:
            thread.join()
        self._listener.close()
        self._reader.close()
        del self._producer
        library.rd_kafka_mock_cluster_destroy(self._cluster)
        library.rd_kafka_destroy(self._handle)

    def fail_next(self, request: int, error: int) -> None:
        errors = (c_int * 1)(error)
        library.rd_kafka_mock_push_request_errors_array(self._cluster, request, c_size_t(1), errors)

    def set_topic_error(self, error: int) -> None:
        library.rd_kafka_mock_topic_set_error(self._cluster, b"plant", error)

    def publish(self, *bodies: str, key: str = "north") -> None:
        for body in bodies:
            self._producer.produce("plant", body, key)
        assert self._producer.flush(PATIENCE_SECONDS) == 0

    def messages(self) -> list[tuple[str, bytes]]:
        """Keys and bodies, up to the end of each partition."""
        ends = self._ends(self._reader)
        while len(self._read) < sum(ends):
            message = self._reader.poll(PATIENCE_SECONDS)
            assert message is not None and not message.error()
            self._read.append((message.key().decode(), message.value()))
            self.partitions.setdefault(self._read[-1][0], set()).add(message.partition())
        return self._read

    def payloads(self) -> list[bytes]:
        return [body for _, body in self.messages()]

    def unacknowledged(self) -> int:
        with contextlib.closing(self._consumer("own")) as consumer:
            partitions = [TopicPartition("plant", n) for n in range(PARTITIONS)]
            committed = consumer.committed(partitions, PATIENCE_SECONDS)
            return sum(self._ends(self._reader)) - sum(max(each.offset, 0) for each in committed)

    def _consumer(self, group: str) -> Consumer:
        own = {"group.id": group, "enable.auto.commit": False, "fetch.wait.max.ms": 10}
        return Consumer(self._client | own)

    def _ends(self, consumer: Consumer) -> list[int]:
        partitions = (TopicPartition("plant", n) for n in range(PARTITIONS))
        return [consumer.get_watermark_offsets(each, PATIENCE_SECONDS)[1] for each in partitions]

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                self._sockets.append(near)
                self._threads.append(threading.Thread(target=self._serve, args=(near,)))
                self._threads[-1].start()

    def _serve(self, raw: socket.socket) -> None:
        with contextlib.ExitStack() as stack, contextlib.suppress(OSError, struct.error):
            near = stack.enter_context(raw).dup()
            near.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            near = stack.enter_context(self.tls.wrap_socket(near, True) if self.tls else near)
            far = stack.enter_context(socket.create_connection(("127.0.0.1", self._mock_port)))
            self._sockets.append(far)
            requests, replies = (stack.enter_context(end.makefile("rb")) for end in (near, far))
            is_known = self.login is None
            while self._is_up:
                request = requests.read(struct.unpack(">i", requests.read(4))[0])
                (kind,) = struct.unpack_from(">h", request)
                self.requests.add(kind)
                if kind == SASL_HANDSHAKE:
                    reply = request[4:8] + struct.pack(">hih5s", 0, 1, 5, b"PLAIN")
                elif kind == SASL_AUTHENTICATE:
                    is_known = request.endswith("\0".join(("", *(self.login or ()))).encode())
                    error = 0 if is_known else LOGIN_FAILED
                    reply = request[4:8] + struct.pack(">hh14si", error, 14, b"wrong password", 0)
                elif is_known or kind == API_VERSIONS:
                    if kind == PRODUCE and (error := self.judge(request)):
                        self.fail_next(PRODUCE, error)
                    far.sendall(struct.pack(">i", len(request)) + request)
                    reply = replies.read(struct.unpack(">i", replies.read(4))[0])
                    reply = self._as_own(kind, reply)
                else:
                    return
                near.sendall(struct.pack(">i", len(reply)) + reply)

    def _as_own(self, kind: int, reply: bytes) -> bytes:
        """Names the front as the broker, and adds SASL to the requests that it knows."""
        if kind == API_VERSIONS and reply[4:6] == b"\0\0":
            count = struct.unpack_from(">i", reply, 6)[0] + 2
            added = struct.pack(">i6h", count, SASL_HANDSHAKE, 0, 1, SASL_AUTHENTICATE, 0, 0)
            return reply[:6] + added + reply[10:]
        mock, own = (b"127.0.0.1" + struct.pack(">i", n) for n in (self._mock_port, self.port))
        return reply.replace(mock, own)
