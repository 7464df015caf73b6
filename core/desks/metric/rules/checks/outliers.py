"""Single records that move the total: orders where a column names them, else rows.

Records are ranked inside the engine. From a warehouse come a few figures of that ranking, then sums of the records
that stand apart: by day, and by their key.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from core.desks.metric.case.periods import Span, moment_text
from core.desks.metric.details import CheckFigures, SingleRecord
from core.desks.metric.reading.conditions import label, segment_text
from core.desks.metric.rules.probe import Sum, aliased, commas, sum_of
from core.desks.metric.rules.results import Outliers, Result, needs
from core.desks.metric.rules.rows import rounded
from core.desks.metric.rules.study import BASELINE, PERIOD, SIDES, Study
from core.evidence.wording import capital, joined

_TOP, _ORDINARY = 26, 5  # of each period's largest records: how many make the tail, and how many may stand apart
_LEAST_TIMES, _MOST_TIMES = 2.5, 15  # the largest ordinary record, for a short tail and for a long one
_ENOUGH_RECORDS = 6
_TOLD = 3


@dataclass(frozen=True)
class _Tail:
    count: int
    largest: float  # with its sign
    ordinary: float  # the size of the largest that is taken for ordinary
    least: float


@dataclass(frozen=True)
class _Day:
    """The records of one slot and sign that stand apart."""

    side: int
    slot: int
    count: int
    total: Sum
    least: float
    usual: float | None  # in a table of totals, what the same rows hold in the other period


@dataclass(frozen=True)
class _Named:
    side: int
    name: str
    value: float
    key: str | None = None


def check(study: Study) -> Result:
    if study.forecast or study.metric.measure not in ("sum", "mean", "ratio"):
        return needs("a sum, mean or ratio of rows' values, and an earlier period as the baseline")
    if study.metric.measure == "ratio" and not study.timeline.daily and "record" not in study.metric.roles:
        return needs("a column that names each record, since these rows are already sums")
    if study.metric.weight:
        return needs("rows that are records, and these are already rates")
    tails = _tails(study)
    if sum(tail.count for tail in tails) < _ENOUGH_RECORDS:
        return needs(f"at least {_ENOUGH_RECORDS} records in the two periods")
    bar = _bar(tails, study.timeline.panel)
    top = max((tail.largest for tail in tails), key=abs)
    days = _days(study, bar) if abs(top) > bar else []
    if not days:
        return Result("ruled_out", f"No record stands apart from the rest. The largest is {study.show(top)}.", 0)
    records = sorted(_named(study, bar, days), key=lambda record: (-abs(record.value), -record.value, record.name))
    study.established.outliers = Outliers(min(day.least for day in days), [r.key for r in records if r.key is not None])
    excess = [sum((_excess(study, day) for day in days if day.side == side), Sum()) for side in SIDES]
    size = study.effect(excess[PERIOD] * -1, excess[BASELINE] * -1)
    told = "; ".join(_story(study, record) for record in records[:_TOLD])
    count = sum(day.count for day in days)
    together = f"Together, {count} such records make {study.signed(size)}." if count > 1 else ""
    text = joined(f"{capital(told)}.", f"Here, a record stands apart above {study.show(bar)}.", together)
    listing = [SingleRecord(record=r.name, value=rounded(r.value), in_baseline=r.side == BASELINE) for r in records]
    return study.cause(size, text, CheckFigures(records=listing))


def _story(study: Study, record: _Named) -> str:
    return joined(f"{record.name} is {study.show(record.value)}", "in the baseline" if record.side == BASELINE else "")


def _identity(study: Study) -> list[str]:
    record = study.metric.roles.get("record")
    return [record] if record else list(study.metric.by)


def _records(study: Study, spans: Sequence[Span]) -> str:
    probe, columns = study.probe, aliased(_identity(study))
    rows = probe.rows(spans, columns, also=f"{probe.value} IS NOT NULL")
    if "record" not in study.metric.roles:
        return rows
    grouped = "side, d0, CASE WHEN d0 IS NULL THEN t END, CASE WHEN d0 IS NULL THEN v END"  # no id: its own record
    summed = "side, d0, MIN(slot) AS slot, MIN(t) AS t, SUM(v) AS v, SUM(w) AS w"
    return f"(SELECT {summed} FROM {rows} GROUP BY {grouped}) AS k"


def _tails(study: Study) -> list[_Tail]:
    def tail(side: int) -> str:
        top = f"SELECT v FROM {_records(study, [study.spans[side]])} ORDER BY ABS(v) DESC LIMIT {_TOP}"
        ranked = f"SELECT v, ROW_NUMBER() OVER (ORDER BY ABS(v) DESC) AS n, COUNT(*) OVER () AS m FROM ({top}) AS p"
        ordinary = f"n > {_ORDINARY} OR n = m OR (m > 3 AND 4 * n > m)"  # of few, all but the top quarter
        figures = f"COUNT(*), MAX(v), MIN(v), MAX(CASE WHEN {ordinary} THEN ABS(v) END), MIN(ABS(v))"
        return f"SELECT {figures} FROM ({ranked}) AS q"

    return [
        _Tail(count, float(max(most, lowest, key=abs)), float(ordinary), float(least))
        for count, most, lowest, ordinary, least in study.probe.ask(f"{tail(PERIOD)} UNION ALL {tail(BASELINE)}")
        if count
    ]


def _bar(tails: list[_Tail], panel: bool) -> float:
    """The longer the tail of the ordinary records, the further out one must lie to stand apart."""
    ordinary = max(tail.ordinary for tail in tails)
    lengths = [tail.ordinary / tail.least for tail in tails if tail.count == _TOP and tail.least and not panel]
    times = min(max(max(lengths, default=1) ** 3, _LEAST_TIMES), _MOST_TIMES)
    return ordinary * times if ordinary else float("inf")


def _apart(study: Study, bar: float) -> str:
    """The records above the bar, as a FROM clause."""
    line, columns = study.timeline, aliased(_identity(study))
    alike = f"OVER (PARTITION BY {commas(columns)})" if columns else "OVER ()"

    def in_the_other_period(aggregate: str, value: str) -> str:
        now, before = (f"{aggregate}(CASE WHEN side = {side} THEN {value} END) {alike}" for side in SIDES)
        return f"CASE WHEN side = {PERIOD} THEN {before} ELSE {now} END"

    beside, tests = "CAST(NULL AS DOUBLE) AS usual", [f"ABS(v) > {bar!r}"]
    if line.panel or line.coarse:  # a store that is large in both periods is a segment, and no stray record
        beside = f"{in_the_other_period('AVG', 'v')} AS usual, {in_the_other_period('MAX', 'ABS(v)')} AS most"
        tests.append(f"ABS(v) > {_LEAST_TIMES} * COALESCE(most, 0)")
    if line.panel and study.established.unsound and study.established.has_double_load:  # already counted
        tests.append(f"slot NOT IN ({', '.join(map(str, sorted(study.established.unsound)))})")
    rows = f"SELECT {commas('side, slot, t, v, w', columns, beside)} FROM {_records(study, study.spans)}"
    return f"({rows}) AS a WHERE {' AND '.join(tests)}"


def _days(study: Study, bar: float) -> list[_Day]:
    found = study.probe.ask(
        f"SELECT side, slot, COUNT(*), SUM(v), SUM(w), MIN(ABS(v)), SUM(usual) FROM {_apart(study, bar)} "
        "GROUP BY side, slot, SIGN(v)"
    )
    return [
        _Day(side, int(slot), n, sum_of(v, w), float(least), None if usual is None else float(usual))
        for side, slot, n, v, w, least, usual in found
    ]


def _named(study: Study, bar: float, days: list[_Day]) -> list[_Named]:
    """A file's row is told with its time and dimensions. A warehouse's row stays in the warehouse."""
    record, identity = study.metric.roles.get("record"), _identity(study)
    if study.metric.table.connection and not record:
        names = (("one row" if d.count == 1 else f"the sum of {d.count} rows", d) for d in days)
        return [_Named(d.side, f"{name} of {study.timeline.name(d.slot)}", d.total.value) for name, d in names]
    if study.metric.table.connection:
        sql = f"SELECT side, SUM(v), d0 FROM {_apart(study, bar)} GROUP BY side, d0"
        sums = [(side, float(value), label(key)) for side, value, key in study.probe.ask(sql)]
        return [_Named(side, f"{record} {key or '(blank)'}", value, key) for side, value, key in sums]
    named = []
    for side, at, value, *rest in study.probe.ask(
        f"SELECT {commas('side, t, v', aliased(identity))} FROM {_apart(study, bar)}"
    ):
        where = dict(zip(identity, map(label, rest), strict=True))
        when = moment_text(int(at))
        key = where[record] if record else None
        row = f"one row of {when}" + (f" ({segment_text(where)})" if where else "")
        named.append(_Named(side, row if key is None else f"{record} {key} of {when}", float(value), key))
    return named


def _excess(study: Study, day: _Day) -> Sum:
    """In a table of daily totals the row would have been there anyway, with an ordinary value."""
    slot = study.timeline[day.slot]
    if not study.timeline.panel or study.metric.is_ratio or slot.rows <= day.count:
        return day.total
    if day.usual is not None:
        return day.total - Sum(day.usual)
    return day.total - (slot.total - day.total) * (day.count / (slot.rows - day.count))
