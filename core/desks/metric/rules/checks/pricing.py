"""Price, volume and mix, which add up exactly to the change. Only the price effect is this cause."""

import math
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from core.desks.metric.details import CheckFigures
from core.desks.metric.reading.conditions import equal_to, label, none_of
from core.desks.metric.rules.links import list_prices
from core.desks.metric.rules.probe import aliased, commas
from core.desks.metric.rules.results import Result, needs
from core.desks.metric.rules.study import BASELINE, PERIOD, Study
from core.evidence.wording import joined

_BY_CHANCE = 5  # standard errors; more than usual, since the rows of one order are not independent
_ENOUGH_ROWS = 5
_ON_COMMON_UNITS = 0.3  # of the price effect
_SCATTER = 0.002  # of a price: less is rounding
_LEADS = 0.25  # of the price effect; an item that makes so much is named
_JUST_UNDER = 1 - 1e-9  # an engine may work out the same value a little differently


@dataclass
class Sold:
    value: float = 0
    quantity: float = 0
    squares: float = 0  # of prices, weighted by quantity
    rows: int = 0

    def add(self, other: "Sold") -> None:
        self.value += other.value
        self.quantity += other.quantity
        self.squares += other.squares
        self.rows += other.rows

    @property
    def price(self) -> float:
        return self.value / self.quantity

    @property
    def variance(self) -> float:
        return max(0, self.squares / self.quantity - self.price**2)


class _Pair(NamedTuple):
    item: str | None
    now: Sold
    before: Sold

    @property
    def effect(self) -> float:
        return (self.now.price - self.before.price) * self.now.quantity


class _Band(NamedTuple):
    """A cell's orders of about one size."""

    price: float
    quantity: float
    low: float
    high: float

    def has_the_prices_of(self, other: "_Band") -> bool:
        return math.isclose(self.low, other.low, rel_tol=_SCATTER) and math.isclose(
            self.high, other.high, rel_tol=_SCATTER
        )


Cells = dict[tuple[str | None, ...], Sold]  # the first of a key is the item, where there is one


def check(study: Study) -> Result:
    metric = study.metric
    if study.forecast or metric.measure != "sum":
        return needs("a sum of money, and an earlier period as the baseline")
    if study.probe.quantity:
        now, before = _sold(study)
    elif "prices" in metric.links and "item" in metric.roles and metric.roles.get("quantity") != metric.value:
        now, before = _sold_at_list_prices(study)
    else:
        return needs("money with a quantity or price column, or a linked table of prices")
    units = [sum(sold.quantity for sold in cells.values()) for cells in (now, before)]
    if not all(units):
        return needs("units sold in both periods")

    matched = _matched(now, before, by_item="item" in metric.roles)
    price = round(sum(pair.effect for pair in matched), 6)
    volume = (units[PERIOD] - units[BASELINE]) * sum(sold.value for sold in before.values()) / units[BASELINE]
    mix = study.compared_change - price - volume
    parts = f"Price {study.signed(price)}, volume {study.signed(volume)} and mix {study.signed(mix)}."
    text = joined(parts, _leading_item(study, matched, price))
    figures = CheckFigures(price=price, volume=volume, mix=mix)
    if study.is_material(price) and not _is_real(matched, price):
        return Result("ruled_out", f"{text} Prices vary that much from order to order.", price, figures=figures)
    result = study.cause(price, text, figures)
    if result.confirmed and study.probe.quantity and _is_a_shift_in_orders(study, before, price):
        shift = "Orders of like size were sold at the same prices as before, so the mix of orders may be what moved."
        return Result("inconclusive", f"{text} {shift}", price, figures=figures)
    return result


def _leading_item(study: Study, matched: list[_Pair], price: float) -> str:
    if "item" not in study.metric.roles:
        return "No column names the item, so a shift between items would pass for price."
    if not study.is_material(price):
        return ""
    effects: dict[str | None, float] = defaultdict(float)
    for pair in matched:
        effects[pair.item] += pair.effect
    item = max(effects, key=lambda item: effects[item] * price)
    at_old_prices = sum(pair.before.price * pair.now.quantity for pair in matched if pair.item == item)
    if not at_old_prices or abs(effects[item]) < _LEADS * abs(price):
        return ""
    return f"The price of {item} moved by {effects[item] / at_old_prices:+.1%}, which is {study.signed(effects[item])}."


def _matched(now: Cells, before: Cells, by_item: bool) -> list[_Pair]:
    """A new cell of an old item is set beside the whole item."""
    items: dict[str | None, Sold] = defaultdict(Sold)
    for key, sold in before.items() if by_item else ():
        items[key[0]].add(sold)
    pairs = ((key[0] if by_item else None, sold, before.get(key)) for key, sold in now.items())
    return [_Pair(item, sold, was or items[item]) for item, sold, was in pairs if was or item in items]


def _is_real(matched: list[_Pair], price: float) -> bool:
    """Large orders get low prices, which always looks like a cut. On the units that both periods sold, it does not."""
    # A cell of few rows cannot show how its price varies, and is taken to vary as the others do.
    wobble = fmean([was.variance / was.price**2 for _, _, was in matched if was.rows > 1 and was.price] or [0])
    effect = variance = 0.0
    for _, sold, was in matched:
        units = min(sold.quantity, was.quantity)
        scatter = was.variance if was.rows >= _ENOUGH_ROWS else wobble * max(was.price, sold.price) ** 2
        effect += (sold.price - was.price) * units
        variance += units**2 * scatter * (1 / was.rows + 1 / sold.rows)
    return effect / price >= _ON_COMMON_UNITS and abs(effect) > _BY_CHANCE * math.sqrt(variance)


def _is_a_shift_in_orders(study: Study, before: Cells, price: float) -> bool:
    """Where a day has orders at several prices, more of the cheap ones looks like a cut. By size, it does not."""
    days = len(study.slots(BASELINE))
    if not any(sold.rows > days and sold.variance > (_SCATTER * sold.price) ** 2 for sold in before.values()):
        return False
    columns = _cell_columns(study)
    rows = study.probe.rows(study.spans, columns | {"q": study.probe.quantity or ""}, also=_without_outliers(study))
    keys = commas("side, FLOOR(LN(q) / LN(2))", columns)
    sides: tuple[dict[tuple[object, ...], _Band], ...] = ({}, {})
    for value, quantity, low, high, side, *key in study.probe.groups(
        f"SELECT SUM(v), SUM(q), MIN(v / q), MAX(v / q), {keys} FROM {rows} "
        f"WHERE q > 0 AND v IS NOT NULL GROUP BY {keys}"
    ):
        sides[side][tuple(key)] = _Band(value / quantity, quantity, low, high)
    alike = [(now, was) for key, now in sides[PERIOD].items() if (was := sides[BASELINE].get(key))]
    effect = sum((now.price - was.price) * now.quantity for now, was in alike if not now.has_the_prices_of(was))
    compared = sum(now.quantity for now, _ in alike) / sum(now.quantity for now in sides[PERIOD].values())
    return effect / price < _ON_COMMON_UNITS * compared


def _cell_columns(study: Study) -> dict[str, str]:
    item = study.metric.roles.get("item")
    return aliased([*filter(None, [item]), *(name for name in study.few_valued if name != item)])


def _sold(study: Study) -> tuple[Cells, Cells]:
    """Returns and the records that stand apart are left to mix: their prices say nothing of the list."""
    probe, columns = study.probe, _cell_columns(study)
    rows = probe.rows(study.spans, columns | {"q": probe.quantity or ""}, also=_without_outliers(study))
    sides: tuple[Cells, Cells] = ({}, {})
    for side, value, quantity, squares, count, *key in probe.groups(
        f"SELECT {commas('side, SUM(v), SUM(q), SUM(v * v / NULLIF(q, 0)), COUNT(*)', columns)} FROM {rows} "
        f"WHERE q > 0 AND v IS NOT NULL GROUP BY {commas('side', columns)}"
    ):
        sides[side].setdefault(tuple(map(label, key)), Sold()).add(Sold(value, quantity, squares, count))
    return sides


def _without_outliers(study: Study) -> str:
    probe, record = study.probe, study.metric.roles.get("record")
    if not study.established.outliers:
        return ""
    if not record:
        return f"ABS({probe.value}) < {study.established.outliers.least * _JUST_UNDER!r}"
    return none_of([equal_to({record: key}, probe.columns) for key in study.established.outliers.keys])


def _sold_at_list_prices(study: Study) -> tuple[Cells, Cells]:
    probe, prices = study.probe, list_prices(study)
    columns = aliased([study.metric.roles["item"], *prices.keys])
    rows = probe.rows(study.spans, columns, also=_without_outliers(study))
    sides: tuple[Cells, Cells] = ({}, {})
    for side, slot, value, *found in probe.groups(
        f"SELECT {commas('side, slot, SUM(v)', columns)} FROM {rows} GROUP BY {commas('side, slot', columns)}"
    ):
        key = tuple(map(label, found))
        if (price := prices.at(key, int(slot))) and value and value > 0:
            sides[side].setdefault(key, Sold()).add(Sold(value, value / price, value * price, 1))
    return sides
