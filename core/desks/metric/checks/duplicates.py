"""A double load: more repeated rows in a slot than this table has by nature."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median, median_low

from core.desks.metric.probe import Sum, aliased, listed, sum_of
from core.desks.metric.study import Study
from core.desks.metric.suggest import LOAD_STAMP, names
from core.desks.metric.timeline import spread

_LEAST_EXCESS = 0.04
_SWOLLEN = 1.2  # times a slot's usual rows
_DENSE = 0.15  # above this share of natural repeats, only rows that all come in pairs prove a second load
_SCREENED_FROM = 200_000  # rows; beyond them, only slots that have more rows than usual are searched


@dataclass(frozen=True)
class _Repeats:
    rows: int
    different: int
    paired: int  # different rows that stand an even number of times
    extra: Sum

    @property
    def share(self) -> float:
        return 1 - self.different / self.rows


def doubled(study: Study) -> list[tuple[int, Sum, str]]:
    """For each period with a double load: its side, what undoes it, and the story."""
    line, metric = study.timeline, study.metric
    if metric.measure == "distinct":
        return []
    needed = (metric.date, *metric.by, metric.roles.get("item"))
    named = [name for name, kind in study.probe.columns.items() if kind != "other"]
    compared = [name for name in named if name in needed or not names(name, LOAD_STAMP)]
    if exact := list(_doubled(study, compared, "exactly")):
        return exact
    # A second load may have given its rows new ids.
    unkeyed = [name for name in compared if name in needed or not names(name, r"\b(?:id|key|no|number)$")]
    swollen = any(line[s].rows > _SWOLLEN * line.usual_rows(s) > 0 for side in (0, 1) for s in study.slots(side))
    return list(_doubled(study, unkeyed, "in all but their ids")) if swollen and unkeyed != compared else []


def _doubled(study: Study, compared: list[str], how: str) -> Iterator[tuple[int, Sum, str]]:
    line = study.timeline
    if not (found := _repeats(study, compared)):
        return
    shares = [[found[slot].share for slot in study.slots(side) if slot in found] for side in (0, 1)]
    quiet = min(filter(None, shares), key=median, default=[0.0])
    usual = median_low(quiet)
    for side in (0, 1):
        backs: dict[int, Sum] = {}
        for slot in (slot for slot in study.slots(side) if slot in found):
            repeats, total = found[slot], line[slot].total
            if usual > _DENSE:
                if repeats.paired == repeats.different >= 8 and line[slot].rows > _SWOLLEN * line.usual_rows(slot):
                    backs[slot] = total * -0.5
            elif repeats.extra != Sum() and _stands_out(repeats, usual, spread(quiet)):
                backs[slot] = (total - repeats.extra) * (usual / (1 - usual)) - repeats.extra
        if backs:
            study.unsound.update(backs)
            extra = sum(found[s].rows / 2 if usual > _DENSE else found[s].rows - found[s].different for s in backs)
            text = f"{extra:,.0f} rows repeat others {how}, on {line.names(list(backs))}: they look loaded twice."
            yield side, sum(backs.values(), Sum()), text


def _stands_out(repeats: _Repeats, usual: float, noise: float) -> bool:
    chance = (usual * (1 - usual) / repeats.rows) ** 0.5
    return repeats.share - usual > max(_LEAST_EXCESS if usual else 0, 5 * noise, 5 * chance)


def _repeats(study: Study, compared: list[str]) -> dict[int, _Repeats]:
    line, probe = study.timeline, study.probe
    slots, also = [slot for side in (0, 1) for slot in study.slots(side) if line[slot].rows], ""
    if sum(line[slot].rows for slot in slots) > _SCREENED_FROM:
        ranked = sorted(slots, key=lambda slot: line[slot].rows / (line.usual_rows(slot) or 1))
        swollen = [slot for slot in slots if line[slot].rows > 1.02 * line.usual_rows(slot)]
        if not swollen:
            return {}
        also = " OR ".join(probe.clock.within(line.span(slot)) for slot in sorted({*swollen, *ranked[:3]}))
    columns = aliased(compared)
    groups = (
        f"SELECT slot, COUNT(*) AS n, MAX(v) AS v, MAX(w) AS w FROM {probe.rows(study.spans, columns, also)} "
        f"GROUP BY {listed('slot', columns)}"
    )
    rows = probe.ask(
        "SELECT slot, SUM(n), COUNT(*), SUM(1 - n % 2), SUM((n - 1) * v), SUM((n - 1) * w) "
        f"FROM ({groups}) AS g GROUP BY slot"
    )
    return {int(s): _Repeats(int(n), different, int(paired), sum_of(v, w)) for s, n, different, paired, v, w in rows}
