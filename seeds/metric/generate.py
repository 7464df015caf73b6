"""Writes the demo's invented sales, with one case of each cause, and the investigations that came before.

    python -m seeds.metric.generate

The table holds no label: a cause shows only in its figures.
"""

import csv
import gzip
import io
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import product
from pathlib import Path

REGIONS = {"North": 1.0, "South": 1.2, "East": 0.8, "West": 0.9}
CHANNELS = {"Store": 1.0, "Online": 0.7}
PRODUCTS = {
    "Kettle": (30, 39.0),
    "Toaster": (24, 45.0),
    "Blender": (16, 79.0),
    "Grinder": (20, 29.0),
}  # units a day, price
WEEKDAYS = (0.9, 0.9, 0.95, 1.0, 1.15, 1.3, 0.8)


@dataclass(frozen=True)
class Sale:
    date: date
    region: str
    channel: str
    product: str
    units: int
    price: float
    stock: int


Change = Callable[[Sale], Iterable[Sale]]


def week(number: int, first: int = 1, last: int = 7) -> list[date]:
    return [date.fromisocalendar(2026, number, day) for day in range(first, last + 1)]


def on(days: Sequence[date], change: Change, **where: str) -> Change:
    chosen = set(days)
    return lambda sale: (
        change(sale) if sale.date in chosen and all(getattr(sale, k) == v for k, v in where.items()) else [sale]
    )


def scaled(units: float = 1, price: float = 1) -> Change:
    return lambda sale: [replace(sale, units=round(sale.units * units), price=round(sale.price * price, 2))]


def sold_out(sale: Sale) -> list[Sale]:
    return [replace(sale, units=0, stock=0)]


def missing(_sale: Sale) -> list[Sale]:
    return []


def twice(sale: Sale) -> list[Sale]:
    return [sale, sale]


def sales(first: date, last: date, changes: Sequence[Change] = (), seed: int = 1) -> list[Sale]:
    chance, rows = random.Random(seed), []
    for day in (first + timedelta(n) for n in range((last - first).days + 1)):
        mood = WEEKDAYS[day.weekday()] * chance.gauss(1, 0.02)
        for region, channel, name in product(REGIONS, CHANNELS, PRODUCTS):
            units, price = PRODUCTS[name]
            sold = round(units * REGIONS[region] * CHANNELS[channel] * mood * chance.gauss(1, 0.08))
            rows.append(Sale(day, region, channel, name, sold, price, 10 * chance.randint(8, 16)))
    for change in changes:
        rows = [changed for sale in rows for changed in change(sale)]
    return rows


def as_csv(rows: Iterable[Sale], leave_out: Sequence[str] = ()) -> bytes:
    text = io.StringIO()
    names = [name for name in (*Sale.__dataclass_fields__, "revenue") if name not in leave_out]
    writer = csv.DictWriter(text, names, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(vars(sale) | {"revenue": f"{sale.units * sale.price:.2f}"} for sale in rows)
    return text.getvalue().encode()


@dataclass(frozen=True)
class Story:
    period: str
    where: str
    cause: str
    change: Change
    note: str | None = None  # of the analyst who confirmed it; none where nobody has yet
    direction: str = "fall"
    unreliable: str = ""


def _late_monday(number: int, unreliable: str = "") -> Story:
    change = on(week(number, 1, 1), missing, region="West", channel="Online")
    return Story(
        f"{week(number)[0]}", "region=West", "data_gap", change, "The web feed came a day late.", unreliable=unreliable
    )


def _short_of(number: int, name: str, days: int, note: str | None) -> Story:
    return Story(
        f"2026-W{number:02}",
        "region=South",
        "stockout",
        on(week(number, 8 - days), sold_out, region="South", product=name),
        note,
    )


_SINCE_W19 = [day for number in range(19, 52) for day in week(number)]
STORIES = [
    _short_of(7, "Blender", 4, "The depot ran out of blenders."),
    _short_of(10, "Toaster", 5, "A delivery of toasters was refused."),
    _short_of(13, "Blender", 4, None),
    Story("2026-W13", "region=South", "stockout", on(week(13, 6, 6), sold_out, region="South", product="Grinder")),
    Story("2026-W14", "", "calendar", on([date(2026, 4, 3), date(2026, 4, 6)], missing), "Closed for a holiday."),
    Story(
        "2026-W19", "region=North", "pricing", on(_SINCE_W19, scaled(price=0.65), region="North", product="Toaster"),
        "Toasters were marked down for good.",
    ),
    Story("2026-W22", "", "data_gap", on(week(22, 3, 6), missing, region="East"), "The East's tills were offline."),
    Story(
        "2026-W25", "region=North", "data_gap", on(week(25, 2, 2), twice, region="North"),
        "A retry loaded the day twice.", "rise",
    ),
    Story(
        "2026-W28", "region=East", "outlier",
        on(week(28, 3, 3), scaled(25), region="East", channel="Store", product="Blender"),
        "A hotel group bought in bulk.", "rise",
    ),
    _short_of(30, "Kettle", 5, "Kettles were held at the port."),
    Story("2026-W33", "region=East", "competitor", on(week(33), scaled(0.8), region="East"), "Trade came back after."),
    _short_of(35, "Blender", 3, "The depot ran out of blenders again."),
    Story(
        "2026-W38", "region=North", "event", on(week(38), scaled(0.7), region="North", channel="Store"),
        "Roadworks kept shoppers away.",
    ),
    Story("2026-W41", "", "segment", on(week(41), scaled(0.4), region="East", channel="Online"), "Nobody found why."),
    Story("2026-W47", "region=South", "normal_variation", scaled()),
    Story("2026-W50", "", "partial_period", on(week(50, 4), missing)),
    _late_monday(17),
    _late_monday(27),
    _late_monday(37, "The West's web feed often lands a day late after a weekend."),
    _late_monday(44),
]  # fmt: skip
EVENTS = [
    ("competitor", week(33)[0], week(33)[-1], "region=East", "Hearthware ran 30% off in the East"),
    ("other", week(38)[0], week(38)[-1], "region=North & channel=Store", "Roadworks closed the high street"),
    ("price_change", week(19)[0], "", "region=North", "Toasters were marked down by 35%"),
    ("competitor", week(13)[0], week(13)[3], "region=West", "Hearthware opened a shop in the West"),
]


def demo_sales() -> list[Sale]:
    return sales(week(2)[0], week(50)[-1], [story.change for story in STORIES])


def _write(path: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(","), *rows])


def main(folder: Path) -> None:
    (folder / "examples" / "sales.csv.gz").write_bytes(gzip.compress(as_csv(demo_sales()), mtime=0))
    _write(folder / "events.csv", "kind,starts,ends,segment,text", EVENTS)
    _write(folder / "formats.csv", "audience,lines", [("Finance head", 2), ("Analyst", "")])
    confirmed = []
    for story in (story for story in STORIES if story.note):
        ended = date.fromisoformat(f"{story.period}-7" if "W" in story.period else story.period)
        ruled_out = "; ".join(c for c in ("data_gap", "calendar", "outlier", "pricing", "stockout") if c != story.cause)
        facts = story.period, story.where, story.direction, story.cause, ruled_out, ended + timedelta(2)
        confirmed.append(("revenue", *facts, story.unreliable, story.note))
    _write(
        folder / "investigations.csv",
        "metric,period,where,direction,cause,ruled_out,confirmed_on,unreliable,note",
        confirmed,
    )


if __name__ == "__main__":
    main(Path(__file__).parent)
