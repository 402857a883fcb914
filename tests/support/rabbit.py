"""A real RabbitMQ that speaks AMQP 0-9-1 and 1.0, with and without TLS."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pika
import proton
from pika.adapters.blocking_connection import BlockingChannel
from proton.utils import BlockingConnection

from support.pki import Authority
from support.ports import ReservedPort
from support.waiting import wait_until

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "weir"
# RABBITMQ_SERVER names another release's script, such as that of version 4.
SERVER = Path(os.environ.get("RABBITMQ_SERVER", CACHE / "rabbitmq/sbin/rabbitmq-server"))
STARTING_SECONDS = 180


class Rabbit:
    """Its login is guest and guest. It is slow to start, so tests share it."""

    def __init__(self, folder: Path) -> None:
        self._ports = plain, secure, mapper, cluster = [ReservedPort() for _ in range(4)]
        self.port, self.tls_port = plain.number, secure.number
        self.url = f"amqp://127.0.0.1:{self.port}"
        self.authority = Authority(folder / "pki")
        (folder / "plugins").write_text("[rabbitmq_amqp1_0].\n")
        (folder / "rabbitmq.conf").write_text(f"""
listeners.tcp.1 = 127.0.0.1:{self.port}
listeners.ssl.1 = 127.0.0.1:{self.tls_port}
ssl_options.certfile = {folder}/pki/server.crt
ssl_options.keyfile = {folder}/pki/server.key
""")
        environment = os.environ | {
            "HOME": str(folder),
            "PATH": f"{SERVER.parent}:{os.environ['PATH']}",
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": str(mapper.number),
            "RABBITMQ_DIST_PORT": str(cluster.number),
            "RABBITMQ_NODENAME": "weir@localhost",
            "RABBITMQ_CONF_ENV_FILE": str(folder / "none"),
            "RABBITMQ_CONFIG_FILE": str(folder / "rabbitmq.conf"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(folder / "data"),
            "RABBITMQ_LOG_BASE": str(folder / "log"),
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none"
            " -kernel inet_dist_use_interface {127,0,0,1}",
        }
        self._processes = []
        # The port mapper first, or the broker would start one that outlives it.
        for command, port in (("epmd", mapper), (SERVER, plain)):
            with (folder / "output").open("ab") as output:
                process = subprocess.Popen(
                    command, env=environment, stdout=output, stderr=output, start_new_session=True
                )
            self._processes.append(process)
            try:
                wait_until(
                    lambda process=process, port=port: process.poll() or port.is_listening(),
                    f"{command} to listen",
                    STARTING_SECONDS,
                )
                assert process.poll() is None, (folder / "output").read_text()
            except AssertionError:
                self.close()
                raise

    @contextmanager
    def channel(self) -> Iterator[BlockingChannel]:
        with pika.BlockingConnection(pika.ConnectionParameters("127.0.0.1", self.port)) as link:
            yield link.channel()

    def publish(self, routing_key: str, *bodies: bytes | str, exchange: str = "amq.topic") -> None:
        """Over 0-9-1. Returns once the broker has routed them."""
        with self.channel() as channel:
            channel.tx_select()
            for body in bodies:
                channel.basic_publish(exchange, routing_key, body)
            channel.tx_commit()

    def send(self, routing_key: str, *messages: proton.Message) -> None:
        """Over 1.0, to amq.topic."""
        link = BlockingConnection(self.url, user="guest", password="guest", allowed_mechs="PLAIN")
        sender = link.create_sender(f"/exchange/amq.topic/{routing_key}")
        for message in messages:
            sender.send(message)
        link.close()

    def close(self) -> None:
        for process in self._processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        for port in self._ports:
            port.release()
