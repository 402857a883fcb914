"""A pymodbus server for unit 1 on the port given as its argument. It ends with its input.

Each input line is `[area, address, values]`, and is answered once applied. An address that was
never set is refused with exception 2.
"""

import asyncio
import json
import logging
import sys

from pymodbus.datastore import ModbusServerContext, ModbusSlaveContext, ModbusSparseDataBlock
from pymodbus.server.async_io import ModbusTcpServer


async def serve(port: int, preset: list[str]) -> None:
    areas = {"coil": "co", "discrete": "di", "input": "ir", "holding": "hr"}
    blocks = {name: ModbusSparseDataBlock({}) for name in areas.values()}

    def apply(line: str) -> None:
        area, address, values = json.loads(line)
        blocks[areas[area]].values.update(enumerate(values, address))

    for line in preset:
        apply(line)
    unit = ModbusSlaveContext(zero_mode=True)
    unit.store = {name[0]: block for name, block in blocks.items()}
    context = ModbusServerContext({1: unit}, single=False)
    server = ModbusTcpServer(context, address=("127.0.0.1", port), allow_reuse_address=True)
    task = asyncio.create_task(server.serve_forever())
    await asyncio.wait([task, server.serving], return_when=asyncio.FIRST_COMPLETED)
    if task.done():
        task.result()
    print("ok", flush=True)
    while line := await asyncio.to_thread(sys.stdin.readline):
        apply(line)
        print("ok", flush=True)


if __name__ == "__main__":
    # It logs every refused address and every closed connection as an error.
    logging.disable(logging.ERROR)
    asyncio.run(serve(int(sys.argv[1]), sys.argv[2:]))
