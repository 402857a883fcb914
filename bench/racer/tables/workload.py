"""Quotes of six columns, as messages of each format."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

NAMES = ("symbol", "venue", "bid", "ask", "size", "at")
TYPES = ("text", "text", "number", "number", "number", "time")
FIX_TAGS = ("55", "207", "132", "133", "134", "60")
Quote = tuple[str, str, str, str, int, int]


@dataclass(frozen=True)
class Format:
    keys: str
    paths: Sequence[str]
    record: str
    join: Callable[[list[str]], str]


FORMATS = {
    "json": Format(
        "",
        NAMES,
        '{{"symbol":"{}","venue":"{}","bid":{},"ask":{},"size":{},"at":{}}}',
        lambda records: f"[{','.join(records)}]",
    ),
    "xml": Format(
        'record_path = "quotes/q"',
        [f"@{name}" for name in NAMES],
        '<q symbol="{}" venue="{}" bid="{}" ask="{}" size="{}" at="{}"/>',
        lambda records: f"<quotes>{''.join(records)}</quotes>",
    ),
    "text": Format("", "012345", "{},{},{},{},{},{}", "\n".join),
    "fix": Format(
        'record_path = "295"',
        FIX_TAGS,
        "".join(f"{tag}={{}}\x01" for tag in FIX_TAGS),
        lambda records: f"35=i\x01295={len(records)}\x01{''.join(records)}",
    ),
}


def table_config(name: str) -> str:
    columns = "".join(
        f'{{ name = "{column}", path = "{path}", type = "{kind}", time_format = "POSIXMILLIS" }},'
        for column, path, kind in zip(NAMES, FORMATS[name].paths, TYPES, strict=True)
    )
    return (
        '[server]\nanonymous = "loopback"\n[[table]]\nname = "quotes"\nid_column = "symbol"\n'
        f'format = "{name}"\n{FORMATS[name].keys}\ncolumn = [{columns}]\n'
    )


class Workload:
    """Each key in turn, in a shuffled order."""

    def __init__(self, keys: int, records: int) -> None:
        chance = random.Random(1)
        order = chance.sample(range(keys), keys)
        self.quotes: list[Quote] = []
        for number in range(records):
            key, cents = order[number % keys], chance.randrange(1000, 99_000)
            prices = f"{cents / 100:.2f}", f"{(cents + 5) / 100:.2f}"
            size, time = chance.randrange(1, 5000), 1_800_000_000_000 + number
            self.quotes.append((f"S{key:07}", f"venue{key % 8}", *prices, size, time))
        self.rows = min(keys, records)
        self.sizes = sum(quote[4] for quote in self.quotes[-self.rows :])

    def messages(self, name: str, each: int) -> list[bytes]:
        spelling = FORMATS[name]
        records = [spelling.record.format(*quote) for quote in self.quotes]
        starts = range(0, len(records), each)
        return [spelling.join(records[start : start + each]).encode() for start in starts]
