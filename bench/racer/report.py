"""The results as Markdown."""

import math
import os
import platform
import re
from pathlib import Path
from statistics import median

from racer.figures import MEASURES, Figures, Measure
from racer.load import Load


def render(
    load: Load, rounds: int, versions: list[str], weir: list[Figures], peers: list[Figures]
) -> str:
    lines = [
        f"{', '.join(versions)} on {_cpu_model()}, {len(os.sched_getaffinity(0))} cores.",
        f"Streams: {load.streams:,}. Events: {load.events:,}. "
        f"Per request: {load.events_per_request:,}. Connections: {load.connections}. "
        f"Seed: {load.seed}. Rounds: {rounds}.",
        "",
        "| Measure | Weir | Peer | Peer's figure | Weir's lead | Target |",
        "|---|---:|---|---:|---:|---|",
        *(_row(measure, _samples(measure, weir), _samples(measure, peers)) for measure in MEASURES),
        "",
        "Figures are medians, with the range in brackets. CPU time is the server's, user plus",
        "system. A lead under 1x means that the peer is better. The sizes on disk leave out Weir's",
        "change log and VictoriaMetrics' caches. Every event was read back and checked.",
    ]
    return "\n".join(lines)


def _samples(measure: Measure, turns: list[Figures]) -> list[float]:
    return [turn[measure] / measure.unit for turn in turns if measure in turn]


def _row(measure: Measure, weir: list[float], peer: list[float]) -> str:
    lead_text = "-"
    target_text = f"{measure.target:g}x" if measure.target else "-"
    if weir and peer:
        ratio = median(weir) / median(peer)
        lead = 1 / ratio if measure.lower_is_better else ratio
        # Rounded down, so that a narrow miss never reads as the target.
        lead_text = f"{math.floor(lead * 100) / 100:.2f}x"
        if measure.target:
            target_text += ": met" if lead >= measure.target else ": **missed**"
    cells = measure.label, _spread(weir), measure.peer, _spread(peer), lead_text, target_text
    return f"| {' | '.join(cells)} |"


def _spread(samples: list[float]) -> str:
    if not samples:
        return "-"
    middle = median(samples)
    decimals = max(0, 2 - math.floor(math.log10(middle)))
    text = f"{middle:.{decimals}f}"
    if len(samples) > 1:
        text += f" ({min(samples):.{decimals}f} to {max(samples):.{decimals}f})"
    return text


def _cpu_model() -> str:
    match = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return match[1] if match else platform.machine()
