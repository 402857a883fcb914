"""Measures the Modbus and OPC UA sources and prints a Markdown table."""

import argparse
import sys
import tempfile
from pathlib import Path

from racer.collect import modbus, opcua
from racer.server import RaceError


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/collect", description=__doc__)
    parser.add_argument("--weir", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--only", choices=["modbus", "opcua"])
    parser.add_argument("--seconds", type=int, default=60, help="of each measurement; default 60")
    parser.add_argument("--devices", type=int, default=100, help="of 1,000 tags each; default 100")
    options = parser.parse_args()

    print("| Figure | Measured |\n|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        rows: list[tuple[str, str]] = []
        if options.only != "opcua":
            rows += modbus.measure(
                options.weir, Path(scratch, "modbus"), options.devices, options.seconds
            )
        if options.only != "modbus":
            rows += opcua.measure(options.weir, Path(scratch, "opcua"), options.seconds)
    for figure, measured in rows:
        print(f"| {figure} | {measured} |")


try:
    main()
except RaceError as error:
    sys.exit(f"bench/collect: {error}")
