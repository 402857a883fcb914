"""HTTP as odd, slow and broken clients speak it."""

import gzip
import json
import socket
import zlib

import pytest
from support.sds import READING
from support.waiting import PATIENCE_SECONDS

MIB = 1 << 20


class Connection:
    """Sends exactly the bytes that it is given."""

    def __init__(self, hub):
        self._token = hub.api.token
        self.socket = socket.create_connection(("127.0.0.1", hub.port), PATIENCE_SECONDS)
        self.input = self.socket.makefile("rb")

    def send(self, start, *headers, body=b""):
        lines = [start, "Host: 127.0.0.1", f"Authorization: Bearer {self._token}", *headers]
        self.socket.sendall("\r\n".join(lines).encode() + b"\r\n\r\n" + body)

    def reply(self):
        """The status and the body."""
        status, length = int(self.input.readline().split()[1]), 0
        while line := self.input.readline().strip():
            name, _, value = line.partition(b":")
            length = int(value) if name.lower() == b"content-length" else length
        return status, self.input.read(length)

    def close(self):
        self.input.close()
        self.socket.close()


@pytest.fixture
def connect(hub, cleanup):
    return lambda: cleanup(Connection(hub))


WRITE = "POST /write HTTP/1.1"
CHUNKED = "Transfer-Encoding: chunked"


def test_a_chunked_body_may_split_anywhere(api, connect):
    connection = connect()
    connection.send(WRITE, CHUNKED, body=b"3\r\nm v\r\n2;x=y\r\n=1\r\n1\r\n2\r\n0\r\n\r\n")
    assert connection.reply() == (204, b"")
    assert api.values("m.v") == [12]


def test_a_client_that_expects_continue_is_told_to_go_on(api, connect):
    connection = connect()
    connection.send(WRITE, "Expect: 100-continue", "Content-Length: 5")
    assert connection.reply()[0] == 100
    connection.socket.sendall(b"m v=1")
    assert connection.reply()[0] == 204
    assert api.values("m.v") == [1]


def test_pipelined_requests_are_answered_in_order_even_after_errors(connect):
    connection = connect()
    connection.send(WRITE, "Content-Length: 5", body=b"m v=1")
    connection.send("POST /nowhere HTTP/1.1", "Content-Length: 5", body=b"m v=2")
    connection.send(WRITE, "Content-Length: 1", body=b"m")
    connection.send("GET /healthz HTTP/1.1", "Connection: close")
    assert [connection.reply()[0] for _ in range(4)] == [204, 404, 400, 200]
    assert connection.input.read() == b""


def test_http_1_0_gets_a_long_reply_without_chunks(api, connect):
    api.write_lines("\n".join(f"m v={n} {n}" for n in range(20_000)), precision="s")
    connection, body = connect(), b'{"query":"*"}'
    connection.send("POST /weir/v1/history HTTP/1.0", f"Content-Length: {len(body)}", body=body)
    status, lines = connection.reply()
    assert status == 200
    assert sum(len(json.loads(line)["events"]) for line in lines.splitlines()) == 20_000


def test_an_oversized_request_is_refused_before_its_body_is_sent(connect):
    for start, header in [
        (WRITE, f"Content-Length: {64 * MIB + 1}"),
        ("POST /identity/connect/token HTTP/1.1", f"Content-Length: {MIB}"),
        ("GET /healthz HTTP/1.1", "Padding: " + "x" * 70_000),
    ]:
        connection = connect()
        connection.send(start, "Expect: 100-continue", header)
        assert connection.reply()[0] == 413


def test_an_oversized_chunked_body_is_refused(api):
    chunks = (b"x" * 4096 for _ in range(8))
    api.refusal("POST", "/identity/connect/token", data=chunks, status=413)


def test_a_body_that_inflates_past_the_limit_is_refused(api):
    packed = 193 * gzip.compress(b"\n" * MIB)
    api.refusal("POST", "/write", packed, headers={"Content-Encoding": "gzip"}, status=413)


@pytest.mark.parametrize(("name", "pack"), [("gzip", gzip.compress), ("deflate", zlib.compress)])
def test_definitions_may_be_compressed_and_an_empty_body_is_no_error(api, name, pack):
    headers = {"Content-Encoding": name}
    api.send(
        "POST", "~/Types/Reading", pack(json.dumps(READING).encode()), headers=headers, status=201
    )
    api.send("DELETE", "~/Types/Reading", headers=headers, status=204)


@pytest.mark.parametrize(
    ("start", "headers", "body"),
    [
        ("nonsense", [], b""),
        ("GET /healthz HTTP/9", [], b""),
        ("GET /api/%zz HTTP/1.1", [], b""),
        ("GET /api/v1/Tenants/%ff HTTP/1.1", [], b""),
        (WRITE, ["No colon"], b""),
        (WRITE, ["Content-Length: -5"], b"m v=1"),
        (WRITE, ["Content-Length: 5", "Content-Length: 6"], b"m v=12"),
        (WRITE, ["Content-Length: 5", "Content-Encoding: br"], b"m v=1"),
        (WRITE, [CHUNKED], b"5\r\nm v=1\r\nzz\r\n"),
    ],
)
def test_a_malformed_request_gets_400_and_applies_nothing(api, connect, start, headers, body):
    connection = connect()
    connection.send(start, *headers, body=body)
    status, error = connection.reply()
    assert status == 400 and json.loads(error)["Error"]
    assert api.stream_ids() == []


def test_a_body_of_unknown_length_is_refused_not_acknowledged_as_empty(connect):
    # RFC 9112, section 6.3: without `chunked` as the last coding, the answer must be 400.
    connection = connect()
    connection.send(WRITE, "Transfer-Encoding: gzip", body=gzip.compress(b"m v=1"))
    assert connection.reply()[0] == 400


def test_a_body_that_is_cut_short_applies_nothing(api, connect):
    connection = connect()
    connection.send(WRITE, "Content-Length: 100", body=b"m v=1\n")
    connection.socket.shutdown(socket.SHUT_WR)
    assert connection.reply()[0] == 400
    assert api.stream_ids() == []


def test_deeply_nested_json_is_refused(api):
    api.create_stream("kiln")
    nest = b"[" * 100_000 + b"]" * 100_000
    api.refusal("POST", "~/Types/Deep", b'{"Properties":%s}' % nest, status=400)
    api.refusal("POST", "~/Streams/kiln/Data", b'[{"Value":%s}]' % nest, status=400)


def test_an_unknown_route_is_404_and_a_wrong_method_405(api):
    assert "/nowhere" in api.refusal("GET", "/nowhere", status=404)
    assert api.send("GET", "/write", status=405).headers["Allow"] == "POST"


def test_every_reply_carries_an_operation_id_of_its_own(api):
    replies = [api.send("GET", "~/Streams", status=200), api.send("GET", "~/Streams/a", status=404)]
    ids = {reply.headers.get("Operation-Id") for reply in replies}
    assert None not in ids and len(ids) == 2


def test_stalled_clients_hold_up_neither_others_nor_a_clean_stop(hub, connect):
    text = "x" * 10_000
    hub.api.write_lines("\n".join(f'm v="{text}" {n}' for n in range(1500)), precision="s")
    for _ in range(20):
        connect().socket.sendall(b"GET /hea")
        connect().send(WRITE, "Content-Length: 100", body=b"half v=1\n")
    reader = connect()
    reader.send("POST /weir/v1/history HTTP/1.1", "Content-Length: 13", body=b'{"query":"*"}')
    assert reader.reply()[0] == 200

    hub.api.write_lines("whole v=1")
    hub.restart()
    assert hub.api.stream_ids() == ["m.v", "whole.v"]
