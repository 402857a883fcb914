"""A real mosquitto, and a subscriber that misses nothing while either is away."""

import os
import pwd
import subprocess
import threading
from pathlib import Path
from uuid import uuid4

import paho.mqtt.client as mqtt

from support.jobs import Inbox, job
from support.ports import ReservedPort
from support.waiting import PATIENCE_SECONDS, wait_until

TOPIC = "plant/data"


class Broker:
    """Keeps its port, sessions and queued messages across `stop` and `start`."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self._folder = folder
        self._port = ReservedPort()
        self.port = self._port.number
        self._process: subprocess.Popen[bytes] | None = None

    def start(
        self, acl: str = "pattern readwrite #", users: dict[str, str] | None = None, more: str = ""
    ) -> None:
        """With `users`, names and passwords, nobody else is let in. `more` is settings."""
        folder = self._folder
        (folder / "acl").write_text(acl + "\n")
        (folder / "passwords").write_text("")
        for name, password in (users or {}).items():
            command = ["mosquitto_passwd", "-b", f"{folder}/passwords", name, password]
            subprocess.run(command, check=True)
        settings = [
            f"listener {self.port} 127.0.0.1",
            # As root it would otherwise become a user who cannot reach the folder.
            f"user {pwd.getpwuid(os.getuid()).pw_name}",
            f"allow_anonymous {'false' if users else 'true'}",
            f"password_file {folder}/passwords",
            f"acl_file {folder}/acl",
            "persistence true",
            f"persistence_location {folder}/",
            "max_queued_messages 0",
            "set_tcp_nodelay true",
            more,
        ]
        (folder / "mosquitto.conf").write_text("\n".join(settings) + "\n")
        with (folder / "stderr").open("ab") as messages:
            self._process = process = subprocess.Popen(
                ["/usr/sbin/mosquitto", "-c", folder / "mosquitto.conf"], stderr=messages
            )

        def is_ready() -> bool:
            assert process.poll() is None, (folder / "stderr").read_text()
            return self._port.is_listening()

        wait_until(is_ready, "mosquitto to listen")

    def log(self) -> str:
        return (self._folder / "stderr").read_text()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.terminate()
            process.wait(PATIENCE_SECONDS)

    def close(self) -> None:
        self.stop()
        self._port.release()


class Subscriber(Inbox):
    """A persistent QoS 1 session, which reconnects by itself."""

    def __init__(
        self, broker: Broker, login: tuple[str, str] | None = None, topic: str = TOPIC
    ) -> None:
        self.messages: list[mqtt.MQTTMessage] = []
        subscribed = threading.Event()
        self._client = client = mqtt.Client(f"subscriber-{uuid4()}", clean_session=False)
        if login:
            client.username_pw_set(*login)
        client.reconnect_delay_set(0.05, 0.2)
        client.on_connect = lambda *_: client.subscribe(topic, qos=1)
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _client, _data, message: self.messages.append(message)
        client.connect("127.0.0.1", broker.port)
        client.loop_start()
        wait_until(subscribed.is_set, "the subscription")

    def payloads(self) -> list[bytes]:
        return [message.payload for message in self.messages[:]]

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        self._client.publish(topic, payload, qos=1, retain=retain)

    def close(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()


def mqtt_job(port: int, settings: str = "", destination: str = "", name: str = "cloud") -> str:
    """The configuration of a brisk job, with further lines for its two tables."""
    topic = "" if "topic" in destination or "edge_node" in destination else f'topic = "{TOPIC}"\n'
    return job(
        f'type = "mqtt"\nurl = "mqtt://127.0.0.1:{port}"\n{topic}{destination}', settings, name
    )
