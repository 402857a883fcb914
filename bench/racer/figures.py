"""What is measured, against whom, and the targets."""

from dataclasses import dataclass
from pathlib import Path

from racer.server import RaceError


@dataclass(frozen=True)
class Measure:
    label: str
    peer: str
    unit: float = 1e6
    lower_is_better: bool = False
    target: float | None = None  # How many times better than the peer Weir should be.


INGEST = Measure("Ingest, line protocol (M events/CPU-s)", "VictoriaMetrics", target=4)
OMF = Measure("Ingest, OMF (M events/CPU-s)", "VictoriaMetrics, line protocol", target=3)
FEED = Measure("Change feed (M events/CPU-s)", "Redis XRANGE", target=2)
HISTORY = Measure("History of all streams (M events/CPU-s)", "VictoriaMetrics export")
LAST_VALUES = Measure("Last values (M events/CPU-s)", "VictoriaMetrics instant query")
DISK = Measure("History on disk (bytes/event)", "VictoriaMetrics", unit=1, lower_is_better=True)
DISK_WITH_INDEX = Measure(
    "With catalog or index (bytes/event)", "VictoriaMetrics", unit=1, lower_is_better=True
)
MEMORY = Measure("Peak memory during ingest (MB)", "VictoriaMetrics", lower_is_better=True)

MEASURES = (INGEST, OMF, FEED, HISTORY, LAST_VALUES, DISK, DISK_WITH_INDEX, MEMORY)

Figures = dict[Measure, float]


def bytes_in(folder: Path, pattern: str = "*") -> int:
    """The total length of the matching files at any depth. Finding nothing is a failure."""
    total = sum(path.stat().st_size for path in folder.rglob(pattern) if path.is_file())
    if total == 0:
        raise RaceError(f"found no data in {folder / pattern}")
    return total
