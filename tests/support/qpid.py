"""A Proton container that stands in for a broker: it records how a receiver attaches."""

import threading
from dataclasses import dataclass

from proton import Condition, Data, Described, Link, Message, Terminus, symbol
from proton.handlers import MessagingHandler
from proton.reactor import ApplicationEvent, Container, EventInjector

from support.ports import ReservedPort


@dataclass
class Attach:
    address: str
    filters: list[tuple[str, str]]
    capability: str | None
    is_durable: bool
    browses: bool
    names: tuple[str, str]
    hostname: str


def _content(data: Data):
    data.rewind()
    return data.get_object() if data.next() else None


class FakeBroker(MessagingHandler):
    """Like Broker-J, it echoes only the filter that fits: `amq.topic` and `amq.direct` have one,
    and `amq.fanout` none. It refuses the address `missing`, and only `browsable` can be browsed.
    """

    def __init__(self) -> None:
        super().__init__()
        self._port = ReservedPort()
        self.url = f"amqp://127.0.0.1:{self._port.number}"
        self.attaches: list[Attach] = []
        self.accepted = 0
        self.closed_links = 0
        self._waiting: list[Message] = []
        self._link: Link | None = None
        self._events = EventInjector()
        self._listening = threading.Event()
        self._thread = threading.Thread(target=Container(self).run, daemon=True)
        self._thread.start()
        self._listening.wait()

    def send(self, *messages: Message) -> None:
        self._events.trigger(ApplicationEvent("offer", subject=messages))

    def close(self) -> None:
        self._events.trigger(ApplicationEvent("quit"))
        self._thread.join()
        self._port.release()

    def on_start(self, event) -> None:
        self._container = event.container
        self._acceptor = event.container.listen(self.url)
        event.container.selectable(self._events)
        self._listening.set()

    def on_quit(self, _event) -> None:
        self._acceptor.close()
        self._events.close()
        self._container.stop()

    def on_link_opening(self, event) -> None:
        link, wanted = event.link, event.link.remote_source
        filters = _content(wanted.filter) or {}
        self.attaches.append(
            Attach(
                wanted.address,
                [(each.descriptor, each.value) for each in filters.values()],
                _content(wanted.capabilities),
                wanted.durability != Terminus.NONDURABLE
                and wanted.expiry_policy == Terminus.EXPIRE_NEVER,
                wanted.distribution_mode == Terminus.DIST_MODE_COPY,
                (event.connection.remote_container, link.name),
                event.connection.remote_hostname,
            )
        )
        if wanted.address == "missing":
            link.condition = Condition("amqp:not-found", "Node not found: missing")
            link.source.type = Terminus.UNSPECIFIED
            self._events.trigger(ApplicationEvent("refusal", link=link))
            return
        link.source.address = wanted.address
        fitting = f"apache.org:legacy-amqp-{wanted.address.removeprefix('amq.')}-binding:string"
        applied = {
            symbol(name): Described(each.descriptor, each.value)
            for name, each in filters.items()
            if each.descriptor == fitting
        }
        if applied:
            link.source.filter.put_dict(applied)
        if wanted.address == "browsable":
            link.source.distribution_mode = wanted.distribution_mode
        self._link = link

    def on_refusal(self, event) -> None:
        event.link.close()

    def on_offer(self, event) -> None:
        self._waiting += event.subject
        self.on_sendable(event)

    def on_sendable(self, _event) -> None:
        while self._link and self._link.credit and self._waiting:
            self._link.send(self._waiting.pop(0))

    def on_link_closing(self, _event) -> None:
        self.closed_links += 1

    def on_accepted(self, _event) -> None:
        self.accepted += 1

    def on_transport_error(self, _event) -> None:
        """A hub that is killed is no fault of this one."""
