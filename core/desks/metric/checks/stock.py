"""Stock-outs: from stock levels, else from steady sellers that went to zero."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, pstdev

from core.desks.metric import suggest
from core.desks.metric.expressions import Condition, equal_to, label, number, segment_text
from core.desks.metric.links import Key, stock_levels
from core.desks.metric.probe import Sum, aliased, listed
from core.desks.metric.study import Result, Study, needs

_MOST_ITEMS = 300
_TRIFLE = 0.05  # of the change
_STEADY = 2.5  # a seller's usual day, in its own deviations: from there, a day of nothing is no accident
_SHELF = r"store|shop|branch|warehouse|site|location|region|country|market"


@dataclass(frozen=True)
class Loss:
    where: dict[str, str | None]
    side: int
    slots: list[int]
    value: float


def check(study: Study) -> Result:
    metric = study.metric
    if study.forecast or metric.measure not in ("sum", "count") or not study.timeline.daily:
        return needs("a sum or count by day, and an earlier period as the baseline")
    if "item" not in metric.roles and "stock" not in metric.roles:
        return needs("a column that names the item (--role item=COL), and at best stock levels (--role stock=COL)")
    days = _Days(study)
    if "stock" in metric.links and "item" in metric.roles:
        losses, basis = _from_linked_levels(study, days), "Stock levels show"
    elif "stock" in metric.roles and (losses := _from_own_levels(study, days)):
        basis = "Stock levels show"
    elif "item" not in metric.roles or study.timeline.coarse:
        return (
            Result("ruled_out", "Stock never ran out.", 0)
            if "stock" in metric.roles
            else needs("stock levels, or rows by day")
        )
    else:
        losses, basis = _from_steady_sellers(study, days), "With no stock level to go by, sales suggest"
    if not losses:
        has_levels = "stock" in (*metric.links, *metric.roles)
        return Result(
            "ruled_out", "Nothing that sells ran out of stock." if has_levels else "No steady seller went to zero.", 0
        )

    size = study.effect(*(Sum(sum(loss.value for loss in losses if loss.side == side)) for side in (0, 1)))
    if abs(size) < _TRIFLE * abs(study.compared_change):
        return Result("ruled_out", f"{basis} that stock-outs come to only {study.show(size, True)}.", size)
    losses = _by_item(study, losses)
    stories = [
        f"{segment_text(loss.where) or 'stock'} was out on {study.timeline.names(loss.slots)}" for loss in losses[:2]
    ]
    more = f", with {len(losses) - 2} more like them" if len(losses) > 2 else ""
    text = f"{basis} that {'; '.join(stories)}{more}. At the usual rate of sale that is {study.show(size, True)}."
    if abs(size) < sum(loss.value for loss in losses) / 3:
        return Result("ruled_out", f"{text} About as much was out in both periods.", size)
    out = [{"where": loss.where, "days": len(loss.slots), "in_baseline": bool(loss.side)} for loss in losses[:20]]
    return study.cause(size, text, out=out)


def _by_item(study: Study, losses: list[Loss]) -> list[Loss]:
    """An item that ran out in several places, as one loss named by what those places share."""
    groups: dict[tuple[int, str | None], list[Loss]] = defaultdict(list)
    for loss in losses:
        groups[loss.side, loss.where.get(study.metric.roles.get("item", ""))].append(loss)
    merged = [
        Loss(
            {name: value for name, value in group[0].where.items() if all(o.where[name] == value for o in group)},
            side,
            sorted({slot for loss in group for slot in loss.slots}),
            sum(loss.value for loss in group),
        )
        for (side, _), group in groups.items()
    ]
    return sorted(merged, key=lambda loss: (-loss.value, segment_text(loss.where)))


class _Days:
    """The days that other checks have not accounted for, each weighted by how much such a day sells."""

    def __init__(self, study: Study) -> None:
        line = study.timeline
        known = {slot for span in study.recent for slot in line.within(span) if slot not in study.unsound}
        one_item = any(c.column == study.metric.roles.get("item") for c in study.probe.conditions)
        gap = study.results["data_gap"].data.get("empty")
        sound = [s for s in sorted(known) if line.is_open(s) or (one_item and not gap and line.trades(s))]
        self.weight = {s: abs(line.expected(s).value) or 1 for s in sound if not line.holiday(s)}
        self.sides = [[slot for slot in study.slots(side) if slot in self.weight] for side in (0, 1)]
        silent = [equal_to(dict([source]), study.probe.columns) for source in study.silent]
        self.also = f"NOT COALESCE({' OR '.join(silent)}, FALSE)" if silent else "TRUE"


def _from_linked_levels(study: Study, days: _Days) -> list[Loss]:
    levels = stock_levels(study)
    names = [study.metric.roles["item"], *levels.keys]
    sales = _sales(study, days, names, [key[0] for key in levels.steps])
    return _losses(days, names, sales, lambda key, slot: (level := levels.at(key, slot)) is not None and level <= 0)


def _from_own_levels(study: Study, days: _Days) -> list[Loss]:
    probe, roles = study.probe, study.metric.roles
    names = list(dict.fromkeys([*filter(None, [roles.get("item")]), *study.few_valued]))
    columns = aliased(names)
    rows = probe.rows(study.recent, columns | {"s": number(roles["stock"], probe.columns)}, days.also)
    found = probe.groups(
        f"SELECT {listed('slot', columns)} FROM {rows} GROUP BY {listed('slot', columns)} HAVING MIN(s) <= 0"
    )
    out = {(tuple(map(label, key)), int(slot)) for slot, *key in found}
    if not out:
        return []
    sales = _sales(study, days, names, [key[0] for key, _ in out] if names else [])
    # Once a shelf is empty, a table of orders has no row to say so.
    last = {key: max(sold) for key, sold in sales.items()}

    def is_out(key: Key, slot: int) -> bool:
        latest = slot if slot in sales[key] else max((s for s in sales[key] if s < slot), default=last[key] + 1)
        return (key, latest) in out

    return _losses(days, names, sales, is_out)


def _from_steady_sellers(study: Study, days: _Days) -> list[Loss]:
    item = study.metric.roles["item"]
    shelves = [name for name in study.places if suggest.names(name, _SHELF)] or study.places
    found = [_zero_sellers(study, days, names) for names in ([item], [item, *shelves[:1]])[: 1 + bool(shelves)]]
    return max(found, key=lambda losses: sum(loss.value for loss in losses))


def _zero_sellers(study: Study, days: _Days, names: list[str]) -> list[Loss]:
    probe, columns = study.probe, aliased(names)
    if not all(days.sides):
        return []
    # Where a stock column shows goods on the shelf, a row of zero is no stock-out.
    sold = "TRUE" if "stock" in study.metric.roles else "v <> 0"
    rows = probe.rows(study.spans, columns, days.also)
    active = [
        f"COUNT(DISTINCT CASE WHEN slot IN ({listed(list(map(str, slots)))}) THEN slot END)" for slots in days.sides
    ]
    now, before = map(len, days.sides)
    lapsed = (
        f"({active[0]} < {now} AND {active[1]} >= {before * 0.8}) OR "
        f"({active[1]} < {before} AND {active[0]} >= {now * 0.8})"
    )
    candidates = probe.ask(
        f"SELECT d0, ABS(SUM(v)) AS worth FROM {rows} WHERE {sold} GROUP BY {listed(columns)} HAVING {lapsed} "
        f"ORDER BY worth DESC, d0 LIMIT {_MOST_ITEMS}"
    )
    if not candidates:
        return []
    sales = _sales(study, days, names, [label(item) for item, _ in candidates])
    steady = {key: by_slot for key, by_slot in sales.items() if _is_steady(days, by_slot)}
    zero_is_out = sold != "TRUE"
    losses = _losses(days, names, steady, lambda key, s: s not in steady[key] or (zero_is_out and not steady[key][s]))
    # A place in which every item stopped has closed. It has not run out.
    if losses and not any(condition.column == names[0] for condition in probe.conditions):
        counted = probe.ask(
            f"SELECT {listed('COUNT(DISTINCT d0)', list(columns)[1:])} FROM {rows} {'GROUP BY d1' if names[1:] else ''}"
        )
        stocked = {tuple(map(label, place)): count for count, *place in counted}
        hit = defaultdict(set)
        for loss in losses:
            hit[tuple(loss.where.values())[1:]].add(loss.where[names[0]])
        losses = [
            loss for loss in losses if len(hit[place := tuple(loss.where.values())[1:]]) < 0.8 * stocked.get(place, 0)
        ]
    return losses


def _is_steady(days: _Days, sold: dict[int, float]) -> bool:
    """It sells every day, by amounts that stay far from zero, but for one or two unbroken stretches."""
    rates = [sold[slot] / weight for slot, weight in days.weight.items() if sold.get(slot)]
    order = list(days.weight)
    stops = sum(1 for a, b in pairwise(order) if sold.get(a) and not sold.get(b))
    started = bool(sold.get(order[0]))  # or it is a new product
    if len(rates) < 4 or not started or stops > 2:
        return False
    idle = len(order) - len(rates)
    # One empty day needs a very even seller to mean anything, and a long stretch does not.
    evenness = 1.5 if idle <= stops else 1 if idle < 3 * stops else 0.6
    return fmean(rates) >= pstdev(rates) * _STEADY * evenness


def _sales(study: Study, days: _Days, names: Sequence[str], items: Sequence[str | None]) -> dict[Key, dict[int, float]]:
    probe, columns = study.probe, aliased(names)
    if names and not items:
        return {}
    wanted = tuple(sorted(set(items), key=str))
    only = Condition(names[0], "=", wanted).sql(probe.columns) if 0 < len(wanted) <= 10 * _MOST_ITEMS else "TRUE"
    rows = probe.rows(study.recent, columns, f"{only} AND {days.also}")
    sales: dict[Key, dict[int, float]] = defaultdict(dict)
    for slot, value, *key in probe.groups(
        f"SELECT {listed('slot, SUM(v)', columns)} FROM {rows} GROUP BY {listed('slot', columns)}"
    ):
        sales[tuple(map(label, key))][int(slot)] = float(value or 0)
    return dict(sales)


def _losses(
    days: _Days, names: Sequence[str], sales: dict[Key, dict[int, float]], is_out: Callable[[Key, int], bool]
) -> list[Loss]:
    """What each would have sold at its rate on the days when it was in stock, less what it did sell."""
    losses = []
    for key, sold in sales.items():
        out = {slot for slot in days.weight if is_out(key, slot)}
        stocked = [slot for slot in days.sides[1] if slot not in out] or [
            slot for slot in days.weight if slot not in out
        ]
        rate = sum(sold.get(slot, 0) for slot in stocked) / (sum(days.weight[slot] for slot in stocked) or 1)
        for side, slots in enumerate(days.sides):
            empty = [slot for slot in slots if slot in out]
            value = sum(max(0, rate * days.weight[slot] - sold.get(slot, 0)) for slot in empty)
            if value > 0:
                losses.append(Loss(dict(zip(names, key, strict=True)), side, empty, value))
    return losses
