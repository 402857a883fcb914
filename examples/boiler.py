#!/usr/bin/python3
"""A Modbus TCP device on 127.0.0.1:1502 whose holding registers change every second.

Registers 100 and 101 hold a temperature as a float32, and 102 holds a counter.
"""

import asyncio
import itertools
import math
import struct

from pymodbus.datastore import ModbusSequentialDataBlock, ModbusServerContext, ModbusSlaveContext
from pymodbus.server import StartAsyncTcpServer


async def change(registers: ModbusSequentialDataBlock) -> None:
    for cycle in itertools.count():
        temperature = round(80 + 5 * math.sin(cycle / 10), 1)
        high, low = struct.unpack(">HH", struct.pack(">f", temperature))
        registers.setValues(100, [high, low, cycle % 65536])
        await asyncio.sleep(1)


async def main() -> None:
    registers = ModbusSequentialDataBlock(100, [0, 0, 0])
    device = ModbusServerContext(ModbusSlaveContext(hr=registers, zero_mode=True), single=True)
    server = StartAsyncTcpServer(device, address=("127.0.0.1", 1502), allow_reuse_address=True)
    await asyncio.gather(change(registers), server)


if __name__ == "__main__":
    asyncio.run(main())
