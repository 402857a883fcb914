"""A pymodbus server, run by `Peer`. An address that was never set is refused with exception 2."""

import asyncio
import json
import logging
import sys
import time

from pymodbus.datastore import ModbusServerContext, ModbusSlaveContext, ModbusSparseDataBlock
from pymodbus.exceptions import NoSuchSlaveException
from pymodbus.framer.rtu_framer import ModbusRtuFramer
from pymodbus.server.async_io import ModbusSerialServer, ModbusTcpServer


class Unit(ModbusSlaveContext):
    def __init__(self) -> None:
        super().__init__(zero_mode=True)
        self.store = {area: ModbusSparseDataBlock({}) for area in "cdih"}
        self.is_silent = False
        self.ignored = 0
        self.requests = []
        self.delays = {}

    def validate(self, function, address, count=1):
        self.requests.append([function, address, count])
        # Blocking, since a device does one thing at a time.
        time.sleep(self.delays[address].pop() if self.delays.get(address) else 0)
        return super().validate(function, address, count)


class Units(ModbusServerContext):
    def __getitem__(self, number):
        unit = super().__getitem__(number)
        if unit.is_silent:
            unit.ignored += 1
            raise NoSuchSlaveException
        return unit


class Commands:
    def __init__(self) -> None:
        self.units = {}

    async def set(self, unit, area, address, values):
        if unit not in self.units:
            self.units[unit] = Unit()
        self.units[unit].store[area[0]].values.update(enumerate(values, address))

    async def listen(self, scheme, where):
        self.units.setdefault(1, Unit())
        context = Units(self.units, single=False)
        if scheme == "rtu":
            self.server = ModbusSerialServer(context, port=where, ignore_missing_slaves=True)
            return await self.server.start()
        self.server = ModbusTcpServer(
            context,
            framer=ModbusRtuFramer if scheme == "rtu+tcp" else None,
            address=("127.0.0.1", where),
            allow_reuse_address=True,
            ignore_missing_slaves=True,
        )
        self.task = asyncio.create_task(self.server.serve_forever())
        await asyncio.wait([self.task, self.server.serving], return_when=asyncio.FIRST_COMPLETED)
        if self.task.done():
            self.task.result()

    async def silence(self, unit, is_silent):
        self.units[unit].is_silent = is_silent

    async def ignored(self, unit):
        """How many requests it has left unanswered."""
        return self.units[unit].ignored

    async def delay(self, unit, address, seconds):
        """Holds up the next replies to reads that start at `address`, each by its time."""
        self.units[unit].delays[address] = seconds[::-1]

    async def requests(self, unit):
        """Each as function, address and count, since this was last asked."""
        requests, self.units[unit].requests = self.units[unit].requests, []
        return requests

    async def connections(self):
        return len(self.server.active_connections)


async def serve() -> None:
    commands = Commands()
    while line := await asyncio.to_thread(sys.stdin.readline):
        name, *arguments = json.loads(line)
        print("answer", json.dumps(await getattr(commands, name)(*arguments)), flush=True)


if __name__ == "__main__":
    # It logs every refused address and every closed connection as an error.
    logging.disable(logging.ERROR)
    asyncio.run(serve())
